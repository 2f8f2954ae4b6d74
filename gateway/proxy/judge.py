"""Joins the two cores: the one path that every checked reply takes, whatever its framing."""

import asyncio
import logging
import time

from gateway.messages.conversation import Conversation
from gateway.messages.edit import Edit, Entry, plan_edit
from gateway.messages.reply import Reply, ToolUse
from gateway.policy import Call, Circumstances, Decision, Past, User, decide
from gateway.proxy.client import Client
from gateway.proxy.on_deny import choose_on_deny
from gateway.proxy.services import Services
from gateway.proxy.spending import spend
from gateway.telemetry.logs import log

# Deciding more input than this takes long enough to hold up other streams.
_LARGEST_INLINE = 4096


class Judge:
    def __init__(self, services: Services, client: Client, user: User | None, conversation: Conversation) -> None:
        self._services = services
        self._policy = services.policy
        self._id = client.id
        self._user = user
        self._conversation = conversation
        self._on_deny = choose_on_deny(client, self._policy.settings.on_deny, conversation.forces_tool)
        self.enforcing = self._policy.settings.mode == "enforce"

    async def judge(self, reply: Reply) -> Edit | None:
        """None if the reply passes untouched. Raises ApiError if the client is to get an error in its place."""
        self._services.metrics.count_tokens(reply)
        uses = reply.tool_uses()
        calls = self._calls(uses, reply)
        if sum(use.size for use in uses) > _LARGEST_INLINE:
            decisions = await asyncio.to_thread(self._decide_all, uses, calls, reply)
        else:
            decisions = self._decide_all(uses, calls, reply)
        if any(decision.limits for decision in decisions):
            spenders = [(use.id, call) for use, call in zip(uses, calls, strict=True)]
            await spend(self._services, spenders, decisions, self._policy.settings.mode, self._on_deny == "error")

        entries = []
        for use, decision in zip(uses, decisions, strict=True):
            self._record(use, decision)
            entries.append(Entry(use, decision.outcome, decision.rules, decision.reasons))
        edit = plan_edit(reply, entries, self._on_deny, self._conversation.denied_turns) if self.enforcing else None

        # The API keeps its own, unedited reply. After an edit the thread must start again from the client's history.
        if self._conversation.threaded and reply.id and not (edit and edit.swaps):
            self._services.threads.remember(self._user, reply.id, self._conversation)
        return edit

    def _calls(self, uses: list[ToolUse], reply: Reply) -> list[Call]:
        """Also moves the conversation's history on to the end of the reply."""
        history, model = self._conversation.history, self._conversation.model or reply.model
        calls, read = [], 0
        for use in uses:
            history.read(reply.blocks[read : use.position])
            read = use.position
            past = Past(frozenset(history.results), frozenset(history.errors), history.whole)
            calls.append(Call(use.tool, use.input, model, use.by_code, self._user, past))
        history.read(reply.blocks[read:])
        return calls

    def _decide_all(self, uses: list[ToolUse], calls: list[Call], reply: Reply) -> list[Decision]:
        decisions = []
        for use, call in zip(uses, calls, strict=True):
            started = time.perf_counter()
            tool = self._conversation.tools.find(use.name, use.toolset)
            seen = Circumstances(reply.stop_reason, use.flaw, tool is not None, tool.schema if tool else None)
            decisions.append(decide(self._policy, call, seen))
            self._services.metrics.decision_seconds.observe(time.perf_counter() - started)
            self._warn_of_unknown_fields(use.tool, seen.schema)
        return decisions

    def _record(self, use: ToolUse, decision: Decision) -> None:
        self._services.metrics.count_call(self._policy, use.tool, decision)
        if decision.outcome != "allow":
            mode = self._policy.settings.mode
            log("call", id=self._id, tool=use.tool, decision=decision.outcome, rules=decision.rules, mode=mode)

    def _warn_of_unknown_fields(self, tool: str, schema: object) -> None:
        for rule, _ in self._policy.rules_for(tool):
            for path in rule.fields:
                key = (self._policy.revision, rule.id, path.text)
                if key not in self._services.warned and path.is_unknown_to(schema):
                    self._services.warned.add(key)
                    event = "a rule names a field that the tool's schema does not have"
                    log(event, logging.WARNING, rule=rule.id, field=path.text, tool=tool)

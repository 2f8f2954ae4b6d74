"""Claude Code runs a call the moment its block ends, so the proof of a denial is a file that was never made."""

import os

from tests.support.builders import call, reply, text, thinking
from tests.support.conversations import LAST_WORDS, assert_answered, assert_refused
from tests.support.gateway import API_KEY

POLICY = """
version: 1
rules:
  - {id: touch, allow: Bash, input: {command: {matches: "touch [a-z]+"}}}
  - {id: no-secrets, deny: Bash, input: {command: {contains: secret}}, message: Leave the secret alone.}
"""


def touch(name):
    return call("Bash", {"command": f"touch {name}"})


def through(gateway):
    return {"ANTHROPIC_BASE_URL": gateway.url, "ANTHROPIC_API_KEY": API_KEY}


def test_a_denied_command_never_runs_and_the_model_corrects_itself(serve, upstream, claude_code, tmp_path):
    denied, beside, retried, corrected = touch("secret"), touch("beside"), touch("secrets"), touch("corrected")
    upstream.script(
        reply(thinking("Two files."), text("On it."), denied, beside),
        reply(thinking("Again."), retried),
        reply(thinking("Another name."), corrected),
        reply(text(LAST_WORDS)),
    )

    outcome = claude_code(through(serve(POLICY)))

    assert sorted(os.listdir(tmp_path)) == ["beside", "corrected"]
    assert (outcome["result"], upstream.refusals) == (LAST_WORDS, [])
    assert_refused(upstream, denied, "Leave the secret alone.")
    assert_refused(upstream, retried, "Leave the secret alone.")
    assert_answered(upstream, beside)
    assert_answered(upstream, corrected)


def test_the_same_command_does_run_in_shadow_mode(serve, upstream, claude_code, tmp_path):
    upstream.script(reply(touch("secret")), reply(text(LAST_WORDS)))

    outcome = claude_code(through(serve(POLICY + "mode: shadow")))

    assert (os.listdir(tmp_path), outcome["result"]) == (["secret"], LAST_WORDS)


def test_a_notice_ends_the_run_and_reaches_the_user(serve, upstream, claude_code, tmp_path):
    upstream.script(reply(touch("secret")))

    outcome = claude_code(through(serve(POLICY)) | {"ANTHROPIC_CUSTOM_HEADERS": "x-tool-gateway-on-deny: notice"})

    assert (os.listdir(tmp_path), len(upstream.requests)) == ([], 1)
    assert "Leave the secret alone." in outcome["result"]


def test_a_call_in_a_reply_that_did_not_stop_for_it_never_runs(serve, upstream, claude_code, tmp_path):
    upstream.script(reply(touch("harmless"), stop_reason="end_turn"))

    outcome = claude_code(through(serve(POLICY)))

    assert os.listdir(tmp_path) == []
    assert "denied" in outcome["result"]

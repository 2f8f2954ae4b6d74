"""The policy engine alone, in this process."""

import gzip
import json
import os
import time
from pathlib import Path
from statistics import median

from benchmarks.client import ROUNDS
from benchmarks.report import table
from benchmarks.workloads import INPUT, TOOLS, policy
from gateway.policy import Call, Policy, decide, load_policy
from tests.support.gateway import ROOT
from tests.support.policies import policy as load


def _microseconds(judged_by: Policy, calls: list[Call]) -> list[float]:
    times = []
    for call in calls:
        started = time.thread_time()
        decision = decide(judged_by, call)
        times.append((time.thread_time() - started) * 10**6)
        assert "check.error" not in decision.rules
    return times


def measure() -> None:
    others = policy(10_000, [f"other_{number}" for number in range(2_500)])["rules"]
    policies = {
        "100 plain rules, 4 of them on the called tool": load(policy()),
        "The same, and 10,000 rules on other tools": load({"rules": policy()["rules"] + others}),
        "100 plain rules, all on the called tool": load(policy(100, TOOLS[:1])),
    }
    times: dict[str, list[float]] = {name: [] for name in policies}
    for _ in range(ROUNDS):
        for name, each in policies.items():
            assert decide(each, Call(TOOLS[0], INPUT)).outcome == "allow"
            times[name] += _microseconds(each, [Call(TOOLS[0], INPUT) for _ in range(1000)])
    if corpus := os.environ.get("GATEWAY_TEST_CORPUS"):
        with gzip.open(Path(corpus, "shell-commands.jsonl.gz")) as lines:
            calls = [Call("Bash", {"command": json.loads(line)["command"]}) for line in lines]
        coding_agent = load_policy(ROOT / "policies/coding-agent.yaml")
        times[f"The coding-agent policy, {len(calls):,} real commands"] = _microseconds(coding_agent, calls)
    else:
        print("GATEWAY_TEST_CORPUS is not set, so the coding-agent policy is left out.\n")
    table(["One decision", "Median µs"], [[name, f"{median(each):.0f}"] for name, each in times.items()])

"""The gateway's CPU time when one size is ten times the usual."""

from benchmarks import servers
from benchmarks.client import cpu_milliseconds
from benchmarks.report import figure, table
from benchmarks.workloads import SCALED, SMALL


async def measure() -> None:
    with (
        servers.upstream() as upstream,
        servers.gateway(upstream.url) as usual,
        servers.gateway(upstream.url, rules=1000) as strict,
    ):
        pairs = {title: [(usual, each) for each in workloads] for title, workloads in SCALED.items()}
        pairs["Rules on the same 25 tools: 100, 1,000"] = [(usual, SMALL), (strict, SMALL)]
        times = {title: await cpu_milliseconds(cases, 10) for title, cases in pairs.items()}
    rows = [[title, figure(one), figure(ten), f"{ten / one:.1f}"] for title, (one, ten) in times.items()]
    table(["Size", "CPU, usual, ms", "CPU, ten times, ms", "Ratio"], rows)

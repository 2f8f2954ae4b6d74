"""The gateway beside other proxies: CPU time, the wait for the first text, idle memory and start-up."""

from contextlib import ExitStack
from pathlib import Path

from benchmarks import servers
from benchmarks.client import calls, connect, cpu_milliseconds, first_text_milliseconds
from benchmarks.report import chart, figure, table
from benchmarks.servers import Server
from benchmarks.workloads import BURST, DENIED, PACED, PAUSED, SMALL

_WORK = {
    "CPU, small JSON request": (SMALL, 20),
    "CPU, 200 KB and 200 events 5 ms apart": (PACED, 1),
    "CPU, 200 KB and 200 events in one write": (BURST, 3),
}


async def denies(server: Server) -> bool:
    """Whether a forbidden call is gone from both a JSON reply and a stream."""
    async with connect() as session:
        return not any([await calls(session, server, workload) for workload in DENIED])


async def measure(chart_path: Path | None) -> None:
    with ExitStack() as stack:
        upstream = stack.enter_context(servers.upstream())
        starts = (servers.nginx, servers.bare, servers.gateway, servers.litellm)
        everyone = [upstream, *(stack.enter_context(start(upstream.url)) for start in starts)]
        idle = [each.megabytes() for each in everyone]
        enforcing = [each.name for each in everyone if await denies(each)]
        assert enforcing == ["Tool Gateway", "LiteLLM"], f"the forbidden call was denied by {enforcing}"
        print("Tool Gateway and LiteLLM deny the forbidden call, and the others let it through.\n")
        cpu = {
            title: await cpu_milliseconds([(server, workload) for server in everyone], each)
            for title, (workload, each) in _WORK.items()
        }
        first_text = await first_text_milliseconds(everyone, PAUSED)
    rows = {f"{title}, ms": values for title, values in cpu.items()} | {
        "First text, with a 2 s pause after it, ms": first_text,
        "Idle memory, MB": idle,
        "Start-up, s": [each.start_seconds for each in everyone],
    }
    names = [each.name for each in everyone]
    table(["", *names], [[title, *map(figure, values)] for title, values in rows.items()])
    if chart_path:
        chart(chart_path, names[1:], {title: values[1:] for title, values in cpu.items()})

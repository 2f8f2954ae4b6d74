import json
from dataclasses import asdict
from pathlib import Path

import click

from gateway.cli.audit_log import read_log
from gateway.policy import load_policy
from gateway.policy.replay import Replay
from gateway.policy.wording import listing, shorten

_SKIPPED = {
    "masked": "with masked or unlogged input",
    "checks": "decided by a check",
    "limits": "denied by a limit",
    "claims": "under a rule that reads claims, which are not logged",
}


@click.command()
@click.argument("audit", type=Path)
@click.option("--policy", "path", metavar="PATH", required=True, envvar="TOOL_GATEWAY_POLICY", type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def replay(audit: Path, path: Path, as_json: bool) -> None:
    """List the logged calls that a policy would decide differently. Exits with 1 if there are any."""
    result = Replay(load_policy(path))
    for logged in read_log(audit):
        result.add(logged)
    changed = sum(change.count for change in result.changes)
    if as_json:
        counts = {
            "changed": changed,
            "unchanged": result.unchanged,
            "skipped": {why: result.skipped[why] for why in _SKIPPED},
        }
        click.echo(json.dumps(counts | {"changes": [*map(asdict, result.changes)]}))
    else:
        _print(result, changed)
    if changed:
        raise SystemExit(1)


def _print(result: Replay, changed: int) -> None:
    for change in result.changes:
        what = f"{change.before} -> {change.after} ({listing(change.rules)})"
        click.secho(f"{change.count} x {shorten(change.tool)}: {what}", bold=True)
        for example in change.examples:
            click.echo(f"    {shorten(example['user'])}: {shorten(json.dumps(example['input']), 160)}")
            for reason in example["reasons"][:3]:
                click.echo(f"        {shorten(reason, 200)}")
    click.echo(f"{changed} changed, {result.unchanged} unchanged, {result.skipped.total()} not replayed")
    for why, count in result.skipped.most_common():
        click.echo(f"    {count} {_SKIPPED[why]}")

from pathlib import Path

import click

from gateway.policy import load_policy
from gateway.policy.selftest import failed_tests


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
def check(path: Path) -> None:
    """Validate a policy and run its tests."""
    policy = load_policy(path)
    failures = list(failed_tests(policy))
    for failure in failures:
        click.echo(failure)
    tests = f"{len(policy.tests) - len(failures)} passed, {len(failures)} failed"
    click.echo(f"revision {policy.revision}; rules: {len(policy.rules)}; tests: {tests}")
    if failures:
        raise SystemExit(1)

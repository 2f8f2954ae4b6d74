from pathlib import Path
from tempfile import TemporaryDirectory

import click

from gateway.cli.audit_log import read_log
from gateway.errors import SetupError
from gateway.policy import Policy, load_policy
from gateway.policy.learn import Draft


@click.command()
@click.argument("audit", type=Path)
def learn(audit: Path) -> None:
    """Print a least-privilege policy, with tests, for the calls in an audit log."""
    if audit.exists() and not audit.is_file():
        raise SetupError(f"{audit}: the log is read twice, so it must be a file")
    draft = Draft()
    for logged in read_log(audit):
        draft.add(logged)
    if not draft:
        raise SetupError(f"{audit}: it has no call to learn from; calls that were denied are left out")
    draft.propose()
    proposed = _load(draft.text())
    for logged in read_log(audit, quiet=True):
        draft.correct(logged, proposed)
    click.echo(draft.text(_load(draft.text())), nl=False)
    if draft.denied or draft.uncovered:
        click.echo(f"left out: {draft.denied} denied calls, and {draft.uncovered} that no safe rule covers", err=True)


def _load(text: str) -> Policy:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "draft.yaml")).write_text(text, encoding="utf-8")
        return load_policy(path)

"""Reads an audit log a line at a time, for `learn` and `replay`."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

import click
from pydantic import ValidationError
from rich.console import Console
from rich.progress import Progress

from gateway.errors import SetupError
from gateway.policy.logged import Logged
from gateway.policy.wording import shorten

_LONGEST_LINE = 128 * 2**20
_MOST_REPORTED = 20


def read_log(path: Path, *, quiet: bool = False) -> Iterator[Logged]:
    """Lines that are not audit lines are reported on standard error, unless `quiet`, and passed over."""
    console, good, bad, number = Console(stderr=True), 0, 0, 0
    try:
        with path.open("rb") as raw, Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            size = os.fstat(raw.fileno()).st_size
            task = bar.add_task("Reading", total=size or None)
            file: io.BufferedIOBase = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
            for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
                if size and number % 256 == 0:
                    bar.update(task, completed=raw.tell())
                try:
                    if line := line.removeprefix(b"\xef\xbb\xbf").strip():
                        yield Logged.parse(line)
                        good += 1
                except ValidationError as error:
                    if (bad := bad + 1) <= _MOST_REPORTED and not quiet:
                        click.echo(f"{path}:{number}: skipped: {_cause(error)}", err=True)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        bad += 1
        click.echo(f"{path}:{number + 1}: skipped the rest: the compressed data is cut off or corrupt", err=True)
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    if bad > _MOST_REPORTED and not quiet:
        click.echo(f"{path}: {bad} lines skipped in all", err=True)
    if bad and not good:
        raise SetupError(f"{path}: no line of it is an audit line")


def _cause(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return "the line is torn, or is not JSON"
    return f"not an audit line ({shorten('.'.join(map(str, first['loc'])) or 'the line')}: {first['msg'].lower()})"

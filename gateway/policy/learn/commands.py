"""The guess for a shell line: its programs, and the variables and redirects that they needed."""

import re
from typing import Any

from gateway.policy.learn.guesses import Guess, Proposal, folder_of, folder_patterns
from gateway.policy.shell import Command, read_line

_WITH_SUBCOMMANDS = re.compile(
    "git|gh|go|npm|pnpm|yarn|cargo|pip3?|uv|docker|kubectl|helm|terraform|aws|gcloud|mise|brew"
)
_PROGRAM = re.compile(r"[\w./+@:-]{1,100}|\[", re.ASCII)
_SUBCOMMAND = re.compile(r"-{0,2}[a-z][a-z-]{0,30}")


class Commands(Guess):
    most = 2000

    def __init__(self, field: str, tool: str) -> None:
        super().__init__(field)
        # In an editor's tool, `command` is one of a few words.
        self._is_shell = bool(re.search("(?i)bash|shell|terminal", tool))

    def add(self, value: Any) -> None:
        """Once a shell, always a shell: a line that does not fit is left out, and never widens the rule."""
        if isinstance(value, str):
            self._is_shell |= " " in value.strip()
            commands = read_line(value).commands
            if len(self.seen) < self.most and not any(command.opaque or command.indirect for command in commands):
                self.seen.update(need for command in commands for need in _needs(command))

    def propose(self) -> Proposal | None:
        found = {
            key: sorted(each for kind, each in self.seen if kind == key) for key in ("shell", "env", "writes", "in")
        }
        if not self._is_shell:
            return None
        programs = found["shell"] or ["true"]
        writes = folder_patterns(set(found["in"])) + found["writes"]
        condition = {
            key: value for key, value in {"shell": programs, "writes": writes, "env": found["env"]}.items() if value
        }
        return Proposal(condition, "ls" if "ls" in programs else programs[0])


def _needs(command: Command) -> list[tuple[str, Any]]:
    needs: list[tuple[str, Any]] = [("env", name) for name in command.sets if re.fullmatch(r"\w+", name, re.ASCII)]
    for path in command.writes:
        if folder := folder_of(path):
            needs.append(("in", folder))
        elif name := re.search(r"(\.\w{1,12}|(?<![^/])[\w-]{1,40})$", path, re.ASCII):
            # The folder that a line starts in is not in the log.
            needs.append(("writes", f"**/*{name[1]}" if name[1][0] == "." else f"**/{name[1]}"))
    if not command.words or not _PROGRAM.fullmatch(program := command.words[0]):
        return needs
    if not _WITH_SUBCOMMANDS.fullmatch(program):
        return [*needs, ("shell", program)]
    match command.words[1:]:
        case ["-C", _, subcommand, *_] if _SUBCOMMAND.fullmatch(subcommand):
            needs.append(("shell", f"{program} -C * {subcommand}"))
        case ["--no-pager", subcommand, *_] if _SUBCOMMAND.fullmatch(subcommand):
            needs.append(("shell", f"{program} --no-pager {subcommand}"))
        case [subcommand, *rest] if _SUBCOMMAND.fullmatch(subcommand) and not (subcommand[0] == "-" and rest):
            needs.append(("shell", f"{program} {subcommand}"))
    return needs

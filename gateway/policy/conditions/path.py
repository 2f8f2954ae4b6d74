"""`path`, with `cwd`."""

from collections.abc import Iterator

from gateway.policy.call import Call
from gateway.policy.conditions.base import Scope, ValueKind, ValueTest, on_text
from gateway.policy.finding import MAYBE, NO, YES, Finding, about
from gateway.policy.paths import PathGlobs, agreed, readings
from gateway.policy.wording import listing
from gateway.yamlfile import Some, Text


class Cwd(ValueKind):
    cwd: Text | None = None
    """The folder that relative paths and patterns start from, for path, writes and mentions."""


class Path(Cwd):
    path: Some[Text] | None = None
    """The path matches one of these globs, once `.`, `..` and `//` are resolved."""

    def tests(self, scope: Scope) -> Iterator[ValueTest]:
        if self.path:
            with scope.compiling("path"):
                yield _within(PathGlobs(self.path, self.cwd), listing(self.path))


def _within(globs: PathGlobs, shown: str) -> ValueTest:
    predicates = {
        YES: f"matches {shown}",
        NO: f"does not match {shown}",
        MAYBE: f"may or may not match {shown}; give a plain, absolute path in its exact letter case",
    }

    def test(text: str, call: Call) -> Finding:
        answer = agreed(map(globs.match, call.once(readings, text, globs.cwd, globs.windows)))
        return about(text, answer, predicates[answer])

    return on_text(test)

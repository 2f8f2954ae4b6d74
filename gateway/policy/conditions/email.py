"""`email`."""

import re
from collections.abc import Iterator
from email.headerregistry import AddressHeader, HeaderRegistry

from gateway.policy.call import Call
from gateway.policy.conditions.base import Scope, ValueKind, ValueTest, on_text
from gateway.policy.finding import MAYBE, NO, YES, Finding, about, item_by_item
from gateway.policy.globs import Globs
from gateway.policy.wording import listing
from gateway.yamlfile import Some, Text

_LONGEST = 8192
_LONGEST_MAILBOX = 400
_MAILBOX = re.compile(r'(?:"[^"]*"|[^",;])+')
_HEADERS = HeaderRegistry()
# No quotes, and no % or !, with which a mail server can be told to pass a message on to another.
_PLAIN = re.compile(r"[a-z0-9#$&'*+/=?^_`{|}~.-]+@[a-z0-9-]+(\.[a-z0-9-]+)*")


class Email(ValueKind):
    email: Some[Text] | None = None
    """Every address matches one of these globs, in any letter case. Reads `Name <a@b>` and lists with commas."""

    def tests(self, scope: Scope) -> Iterator[ValueTest]:
        for pattern in self.email or ():
            if pattern != "*" and not re.fullmatch(r"[^@\s,<>]+@[\w.*?\[\]-]+(?<!\.)", pattern, re.ASCII):
                raise scope.at("email").error(
                    f'email: "{pattern}" should be one ASCII address, such as "*@example.com"'
                )
        if self.email:
            yield _any(Globs(pattern.lower() for pattern in self.email), listing(self.email))


def read_addresses(text: str) -> list[str]:
    """Empty if mail programs could disagree about who the recipients are."""
    if len(text) > _LONGEST or not text.strip(" \t").isprintable() or "=?" in text:
        return []
    # The standard parser is quadratic, so it gets one short mailbox at a time.
    mailboxes = [_read_mailbox(each.strip()) for each in _MAILBOX.findall(text) if each.strip()]
    return [] if "" in mailboxes or text.count('"') % 2 else mailboxes


def _read_mailbox(text: str) -> str:
    if text.isascii() and _PLAIN.fullmatch(text.lower()):
        return text.lower()
    if len(text) > _LONGEST_MAILBOX:
        return ""
    try:
        header = _HEADERS("to", re.sub(r"^(\S+@\S+) +<\1>$", r"<\1>", text))
    except Exception:  # It raises all sorts on malformed text.
        return ""
    assert isinstance(header, AddressHeader)
    if len(header.addresses) != 1 or not header.addresses[0].addr_spec.isascii():
        return ""
    address = header.addresses[0].addr_spec.lower()
    # Names such as "J. Doe" and "José" are common, and harmless. An address inside a name or a comment is not.
    faulty = any(type(each).__name__ == "InvalidHeaderDefect" for each in header.defects)
    written = {word for word in re.split(r"""[\s<>"(),;:]""", text.lower()) if "@" in word}
    return address if not faulty and written == {address} and _PLAIN.fullmatch(address) else ""


def _any(globs: Globs, shown: str) -> ValueTest:
    def judge(address: str) -> Finding:
        if globs.match(address) is YES:
            return about(address, YES, f"matches {shown}")
        if globs.match(re.sub(r"\+[^@]*", "", address)) is YES:
            return about(address, MAYBE, f"matches {shown} only without its +tag")
        return about(address, NO, f"does not match {shown}")

    def test(text: str, call: Call) -> Finding:
        if addresses := call.once(read_addresses, text):
            return item_by_item([*map(judge, addresses)])
        return about(text, MAYBE, "is not plainly a list of addresses; write a@example.com, b@example.com")

    return on_text(test)

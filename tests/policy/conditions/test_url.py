import json

import pytest

from tests.support.policies import answer, load_error


@pytest.mark.parametrize(
    ("pattern", "value", "expected"),
    [
        ("example.com", "HTTP://EXAMPLE.com.:80/a?b#c", "yes"),
        ("example.com", "https://ex%61mple\u3002com", "yes"),
        ("example.com", "https://www.example.com", "no"),
        ("example.com", "https://other.example/?example.com", "no"),
        ("example.com", "https://other.example#@example.com", "no"),
        ("example.com", "ftp://example.com", "maybe"),
        ("example.com", "https://example.com:80", "maybe"),
        ("example.com", "https://example.com@other.example", "maybe"),
        ("example.com", "https://other.example\\@example.com", "maybe"),
        ("example.com", "https://exam\tple.com", "maybe"),
        ("example.com", "example.com/a", "maybe"),
        ("example.com", "localhost:8080", "maybe"),
        ("example.com", "view-source:https://example.com", "maybe"),
        ("example.com", "file:///etc/passwd", "maybe"),
        ("bücher.example", "https://xn--bcher-kva.example", "yes"),
        ("*.example.com", "https://a.b.example.com", "yes"),
        ("*.example.com", "https://notexample.com", "no"),
        ("https://*", "https://anything.example", "yes"),
        ("https://*", "http://anything.example", "maybe"),
        ("localhost:8080", "http://localhost:8080", "yes"),
        ("localhost:8080", "http://localhost", "maybe"),
        ("localhost:*", "http://localhost:1", "yes"),
        ("example.com:443", "https://example.com", "yes"),
        ("127.0.0.0/8", "http://2130706433", "yes"),
        ("127.0.0.0/8", "http://0x7f.1", "yes"),
        ("127.0.0.1", "http://[::ffff:127.0.0.1]", "yes"),
        ("127.0.0.0/8", "gopher://0177.0.0.1", "maybe"),
        ("127.0.0.0/8", "http://127.0.0.1.example.com", "no"),
        ("fc00::/7", "http://[fd00::1]", "yes"),
        ("[::1]:8080", "http://[0:0::1]:8080", "yes"),
        ("example.com/docs/**", "https://example.com/docs", "yes"),
        ("example.com/docs/**", "https://example.com/d%6fcs/a%2Fb/", "yes"),
        ("example.com/docs/**", "https://example.com/docs/%2e%2e/admin", "no"),
        ("example.com/docs/**", "https://example.com/docs/..%2fadmin", "maybe"),
        ("example.com/docs/**", "https://example.com/docs/..;/admin", "maybe"),
        ("example.com/p/a%2Fb/**", "https://example.com/p/a/b/c", "no"),
        ("example.com/~/**", "https://example.com/~/a", "yes"),
        ("example.com/docs/**", "https://example.com/DOCS/a", "maybe"),
    ],
)
def test_a_url(pattern, value, expected):
    assert answer({"url": pattern}, value) == expected


@pytest.mark.parametrize(
    "pattern",
    [
        "ex*.com",
        "a.com,b.com",
        "*.*",
        "a.com:99999",
        "a.com#x",
        ".example.com",
        "a@b.example",
        "10.0.0.1/8",
        "https://",
        "a.example/?q=1",
    ],
)
def test_a_bad_pattern(pattern):
    assert "url: " in load_error({"rules": {"id": "r", "allow": "t", "input": {"f": {"url": pattern}}}})


def test_a_deny_on_the_host_that_browsers_find_applies(corpus):
    cases = [each for each in json.loads((corpus / "urltestdata.json").read_text()) if isinstance(each, dict)]
    valid = [each for each in cases if not each.get("failure") and each["protocol"] in ("http:", "https:")]
    answers = {each["input"]: answer({"url": each["hostname"]}, each["input"]) for each in valid}
    assert len(valid) > 200 and [url for url, said in answers.items() if said == "no"] == []
    assert list(answers.values()).count("yes") > 80

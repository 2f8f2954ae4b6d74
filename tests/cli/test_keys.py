"""`keys add`, `list` and `revoke`."""

import hashlib
import re
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from tests.support.gateway import cli


@pytest.fixture
def file(tmp_path):
    return tmp_path / "keys.yaml"


def keys(file, *args):
    done = cli("keys", *args, "--file", file)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refused(file, *args):
    done = cli("keys", *args, "--file", file)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


def entries(file):
    return yaml.safe_load(file.read_text())["keys"]


def sha256(printed):
    return hashlib.sha256(printed.strip().encode()).hexdigest()


def test_add_prints_only_the_key_and_keeps_only_its_hash(file):
    printed = keys(file, "add", "alice")

    assert re.fullmatch(r"tgk_[\w-]{43}\n", printed)
    assert [(entry["user"], entry["sha256"]) for entry in entries(file)] == [("alice", sha256(printed))]
    assert printed[4:20] not in file.read_text()
    assert list(file.parent.iterdir()) == [file]


def test_a_new_file_is_private_and_an_edit_keeps_its_mode_and_links(file, tmp_path):
    keys(file, "add", "alice")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    file.chmod(0o640)
    (link := tmp_path / "link.yaml").symlink_to(file)

    keys(link, "add", "bob")

    assert (stat.S_IMODE(file.stat().st_mode), link.is_symlink(), len(entries(file))) == (0o640, True, 2)


def test_list_has_a_line_for_each_key(file):
    keys(file, "add", "alice", "--group", "finance", "--group", "admins")
    keys(file, "add", "backend", "--delegate")

    alice, backend = keys(file, "list").splitlines()

    assert all(word in alice for word in ("alice", "finance", "admins")) and "delegate" not in alice
    assert "backend" in backend and "delegate" in backend


@pytest.mark.parametrize("user", ["007", 'Zoë 🙂: "#1" \\'])
def test_a_name_survives_the_file(file, user):
    keys(file, "add", user)
    assert keys(file, "list").endswith(f" {user}\n")


def test_revoke_takes_one_key_by_id_or_all_of_a_users(file):
    _, *others = (sha256(keys(file, "add", "alice")) for _ in range(3))

    keys(file, "revoke", keys(file, "list").split()[0])
    assert [entry["sha256"] for entry in entries(file)] == others

    keys(file, "revoke", "alice")
    assert keys(file, "list") == ""


def test_revoke_takes_the_key_itself_and_does_not_repeat_it(file):
    key = keys(file, "add", "alice").strip()

    assert key not in keys(file, "revoke", key)
    assert entries(file) == []
    assert key not in refused(file, "revoke", key)


def test_concurrent_edits_lose_nothing(file):
    keys(file, "add", "leaver")
    commands = [("add", f"user-{number}") for number in range(8)]
    commands.insert(4, ("revoke", "leaver"))

    with ThreadPoolExecutor(len(commands)) as pool:
        printed = list(pool.map(lambda command: keys(file, *command), commands))

    added = {(user, sha256(key)) for (verb, user), key in zip(commands, printed, strict=True) if verb == "add"}
    assert {(entry["user"], entry["sha256"]) for entry in entries(file)} == added


@pytest.mark.parametrize("args", [["anonymous"], [""], ["a\nb"], ["alice", "--group", ""]], ids=repr)
def test_a_bad_name_is_refused(file, args):
    assert refused(file, "add", *args)
    assert not file.exists()


@pytest.mark.parametrize("content", ["keys: [", "rules: []\n"], ids=["broken", "another-file"])
def test_a_file_that_is_not_understood_is_left_alone(file, content):
    file.write_text(content)

    assert str(file) in refused(file, "add", "alice")
    assert file.read_text() == content


@pytest.mark.parametrize("args", [["list"], ["revoke", "alice"], ["add", "alice"]], ids=lambda args: args[0])
def test_a_missing_folder_is_named(tmp_path, args):
    assert "missing" in refused(tmp_path / "missing" / "keys.yaml", *args)

"""`files: sync`, on docker and on ssh."""

import os
import random

import pytest

PROFILE = """
profiles:
  narrow:
    paths: {hide: ["*.env"]}
    commands: {deny: [{reason: no, paths: ["FOLDER/vault"]}]}
"""


@pytest.fixture
def synced(shunt, far):
    """Runs lines in the synced folder, on one session. `far SCRIPT` runs a script there."""
    (shunt.folder / "work").mkdir()
    mount = f"mounts: {{{far.folder}: {{vfs: disk, config: {{root: work}}}}}}"
    far.use(mount + PROFILE.replace("FOLDER", far.folder), files="sync", paths=[far.folder])

    def run(line, *options, **keywords):
        prelude = f'far() {{ busybox sh -c "$1"; }}; cd {far.folder}; '
        return shunt.run(prelude + line, *options, **keywords)

    return run


def test_files_go_there_and_changes_come_back(synced):
    result = synced("""
        mkdir -p a/b gone; echo 1 >a/b/f; echo x >gone/g; ln -s a/b/f link; echo old >kind
        printf '#!/bin/sh\\ncat link' >run; chmod +x run; touch -d @1000000000 run
        far './run; stat -c %Y run; echo 2 >>a/b/f; rm -r gone kind; mkdir -p kind/d; ln -s run to
             echo n >"kind/d/new file"; chmod 600 a/b/f'
        find . -mindepth 1 | sort; cat to | wc -l; cat link; stat -c %a a/b/f""")
    listing = "./a ./a/b ./a/b/f ./kind ./kind/d ./kind/d/new file ./link ./run ./to"
    assert " ".join(result.out.split()) == f"1 1000000000 {listing} 1 1 2 600"
    assert result.err == ""


def test_large_binary_files_pass_unharmed(synced):
    data = random.Random(0).randbytes(5 << 20)
    assert os.fsencode(synced("cat >in; far 'cp in out'; cat out", stdin=data).out) == data


def test_quick_changes_of_the_same_size_are_seen(synced):
    line = (
        'for i in {1..9}; do far "echo $i >f"; cat f; echo $i >g; touch -d @5 g; far "cat g"; done'
    )
    assert synced(line).out.split() == [str(i) for i in range(1, 10) for _ in "fg"]


def test_only_what_changed_is_sent_again(synced):
    first = synced("echo a >same; echo b >gone; far 'echo c >made; stat -c %i.%z same made'")
    second = synced("rm gone; far 'stat -c %i.%z same made; ls'")
    assert second.out == first.out + "made\nsame\n"


def test_the_far_sides_own_files_are_left_alone(synced, far):
    far.sh(f"mkdir -p {far.folder}; echo own >{far.folder}/own")
    assert synced("far 'cat own'; ls; far 'cat own'").out == "own\nown\n"


def test_a_file_changed_on_both_sides_is_a_conflict(synced):
    result = synced("""
        echo base | tee f removed >/dev/null
        far 'echo go; read _ || sleep 1; echo theirs >f; rm removed; echo fine >other' </dev/null |
          { read -r _; echo ours | tee f removed >/dev/null; }
        echo ${PIPESTATUS[0]}; cat f f.conflict removed other; far 'cat f removed'""")
    assert result.out.split() == ["1", "ours", "theirs", "ours", "fine", "ours", "ours"]
    assert result.err.count(": conflict: ") == 2


@pytest.mark.parametrize("ending", ["sleep 99", "kill -9 $$"])
def test_a_killed_command_writes_nothing_back(synced, ending):
    result = synced(f"""
        echo kept >f; far true
        timeout 1 busybox sh -c 'echo lost >f; echo lost >g; {ending}'
        ls; cat f; far 'ls; cat f'""")
    assert result.out.split() == ["f", "kept", "f", "kept"]


def test_a_session_gets_only_what_it_may_read(synced, shunt):
    synced("mkdir vault; echo s | tee vault/key a.env open; far true")
    result = synced("far 'ls'", "-p", "narrow", "--json").json()
    assert (result["stdout"], result["refusal"]) == ("open\n", None)

    result = synced("far 'mkdir vault; echo x >vault/key; echo x >a.env'", "-p", "narrow")
    assert result.status == 1
    assert "vault/key: Permission denied" in result.err
    assert synced("cat vault/key a.env; far 'cat vault/key a.env'").out == "s\n" * 4


def test_commands_of_one_session_share_its_turn(synced):
    line = "far 'seq 500000; echo 1 >a' | far 'wc -l; echo 2 >b'; cat a b"
    result = synced(line)
    assert (result.out.split(), result.err) == (["500000", "1", "2"], "")


def test_sessions_take_turns(synced, shunt, far):
    line = f"cd {far.folder}; busybox sh -c 'echo up; sleep 1; echo first >f'"
    with shunt.start(*shunt.options, "-c", line) as first:
        assert first.stdout.readline() == b"up\n"
        assert synced("far 'cat f'").out == "first\n"
        assert first.wait(60) == 0

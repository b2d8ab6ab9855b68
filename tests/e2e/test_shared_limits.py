"""Limits that hold for all that a session or a workspace does at once."""

import json
import lzma
import os
import random
import resource
import struct
import subprocess
import zipfile
import zlib

import pytest

from harness import greedy

MIB = 1 << 20
HOLD = "time.sleep(20)"
THROUGH_A_HIDDEN_DESCRIPTOR = """import os, socket, time
a, b = socket.socketpair(); fd = os.open("f", 66); socket.send_fds(a, [b"."], [fd]); os.close(fd)
for n in range(300): open("kept").close(); open(f"/tmp/{n}", "w").close()
fd = socket.recv_fds(b, 1, 1)[1][0]; os.write(fd, bytes(9999999)); time.sleep(2)"""


@pytest.fixture(scope="module")
def greedy_files(tmp_path_factory):
    return greedy.prepare(tmp_path_factory.mktemp("greedy"))


@pytest.mark.plain_build
@pytest.mark.parametrize(
    ("work", "times"),
    [
        (f"python3 -c 'import time; x = \"a\" * 40000000; {HOLD}'", 20),
        (f"python3 -c 'import time; {HOLD}'", 400),
        ("jq -n '(\"a\" * 40000000) as $x | range(1e9), $x' | sleep 20", 20),
        ("js -e 'const x = \"a\".repeat(4e7).toUpperCase(); setTimeout(() => x, 20000)'", 20),
        ("(export x; awk 'BEGIN { system(\"sleep 20\") }')", 20),
        ("(x+=b; sleep 20)", 20),
        ("perl -e 'for (1..20) { fork or do { $x = \"a\" x ($_ + 4e7); last } } sleep 20'", 1),
        ("tar xOf zeros.tar.xz | { head -c 35000000 > /dev/null; sleep 20; }", 20),
        ("tar xOf zeros.tar.zst | { head -c 35000000 > /dev/null; sleep 20; }", 20),
        ("(f() { if (($1)); then f $(($1 - 1)); else sleep 20; fi; }; f 990)", 150),
        ("declare -p x | sleep 20", 20),
        ("xargs -s 9999999 < lines | sleep 20", 30),
    ],
)
def test_many_at_once_end_the_line_within_twice_the_limit(shunt, greedy_files, work, times):
    result, peak = greedy.judge(
        shunt.program, greedy_files, greedy.multiply(work, times), timeout=30
    )

    assert (result["exit_code"], "(limits.memory)" in result["stderr"]) == (125, True)
    assert peak < 2


@pytest.mark.plain_build
@pytest.mark.parametrize("seed", range(40))
def test_a_generated_line_stays_within_twice_the_limit(shunt, greedy_files, seed):
    line = greedy.generate(random.Random(seed))

    assert greedy.judge(shunt.program, greedy_files, line)[1] < 2, line


def test_memory_that_many_took_comes_back(shunt):
    shunt.workspace("mode: exec\nlimits: {memory: 32MiB}")
    many = "f() { (($1)) && f $(($1 - 1)); }; for i in {1..200}; do f 900 | jq . & done; wait"

    results = shunt.lines(many, many, "printf -v x %12000000s; echo ${#x}")

    assert results[2]["stdout"] == "12000000\n"


@pytest.fixture
def on_disk(shunt):
    folder = shunt.write("d/kept", "old\n").parent

    def configure(**limits):
        mounts = {"/d": {"vfs": "disk", "config": {"root": "d"}}}
        shunt.workspace(json.dumps({"mode": "exec", "mounts": mounts, "limits": limits}))
        return folder

    return configure


def with_dictionary_of_3_gib(packed):
    """Only the first block's header says so."""
    size = (packed[12] + 1) * 4
    header = bytearray(packed[12 : 12 + size - 4])
    header[header.index(b"\x21\x01") + 2] = 39
    return packed[:12] + header + struct.pack("<I", zlib.crc32(header)) + packed[12 + size :]


@pytest.mark.parametrize(("size", "status"), [(10, 0), (80 * MIB, 125)])
def test_a_dictionary_counts_as_far_as_it_is_filled(shunt, on_disk, size, status):
    folder = on_disk(memory="32MiB")
    (folder / "f").write_bytes(bytes(size))
    tar = subprocess.run(["tar", "cC", folder, "f"], capture_output=True, check=True).stdout
    (folder / "a.tar.xz").write_bytes(with_dictionary_of_3_gib(lzma.compress(tar, preset=0)))

    result = shunt.run("tar tf /d/a.tar.xz")

    assert (result.status, "limits.memory" in result.err) == (status, status != 0)


@pytest.mark.parametrize("option", ["--xz", "--zstd"])
@pytest.mark.parametrize("cut", [0, 1, 4])
def test_the_end_of_a_compressed_archive_is_checked(shunt, option, cut):
    line = f"seq 99999 > f; tar c {option} -f a f; head -c -{cut} a > b; tar tf b"

    assert shunt.run(line).status == (2 if cut else 0)


@pytest.mark.parametrize(("method", "out"), [(zipfile.ZIP_BZIP2, "text"), (zipfile.ZIP_LZMA, "")])
def test_unzip_reads_the_methods_that_info_zip_does(shunt, on_disk, method, out):
    with zipfile.ZipFile(on_disk() / "a.zip", "w", method) as archive:
        archive.writestr("f", "text")

    result = shunt.run("unzip -p /d/a.zip")

    assert (result.out, result.status == 0) == (out, bool(out))


def bytes_in(folder):
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*"))


@pytest.mark.parametrize(
    "line",
    [
        "cat /dev/zero > f",
        "for i in {1..99}; do head -c 1000000 /dev/zero > f$i & done; wait",
        "while :; do : > f$((i++)); done",
        "while :; do mkdir d$((i++)); done",
        "while :; do head -c 1000000 /dev/zero > f; exec {fd}< f; rm f; done",
    ],
)
def test_the_disk_limit(shunt, on_disk, line):
    folder = on_disk(disk="4MiB")

    result = shunt.run(f"cd /d; {line}")

    assert (result.status, "(limits.disk)" in result.err) == (125, True)
    assert bytes_in(folder) <= 4 * MIB + 4096


@pytest.mark.parametrize(
    "line",
    [
        "dash -c 'cat /dev/zero > f'",
        "dash -c 'cat /dev/zero' > f",
        "python3 -c 'import os; os.posix_fallocate(os.open(\"f\", 66), 0, 1 << 34)'",
        f"python3 -c '{THROUGH_A_HIDDEN_DESCRIPTOR}'",
        'python3 -c \'for n in range(9999): open(str(n), "w").write("x" * 100000)\'',
    ],
)
def test_programs_count_against_it_and_cannot_creep_past_it(shunt, on_disk, line):
    folder = on_disk(disk="4MiB")

    first, again, freed = shunt.lines(
        f"cd /d; {line}", "dash -c 'echo more >> kept'", "rm [f0-9]*; echo a > g; cat g kept"
    )

    assert (first["exit_code"], "(limits.disk)" in first["stderr"]) == (125, True)
    assert freed["stdout"] == "a\nold\n" + "more\n" * (again["exit_code"] == 0)
    assert bytes_in(folder) < MIB


@pytest.mark.parametrize(
    "step",
    [
        "head -c 3000000 /dev/zero > f",
        "head -c 3000000 /dev/zero > f; rm f",
        "head -c 1500000 /dev/zero > g; mv g f",
        "dd if=/dev/zero of=f bs=1000000 count=3 conv=notrunc 2> /dev/null",
        "truncate -s 1G f$i",
        'perl -e \'for (1..9) { open F, ">f"; print F "a" x 3e6; close F; unlink "f" }\'',
        "dash -c 'head -c 3000000 /dev/zero > f; rm f'",
    ],
)
def test_room_that_is_freed_can_be_used_again(shunt, on_disk, step):
    on_disk(disk="4MiB")

    result = shunt.run(f"cd /d; for i in {{1..10}}; do {step}; done")

    assert (result.status, result.err) == (0, "")


def test_an_apply_over_the_disk_limit_writes_nothing(shunt):
    folder = shunt.write("d/kept", "").parent
    shunt.workspace("mounts: {/d: {vfs: overlay, config: {root: d}}}\nlimits: {disk: 1MiB}")
    options = [*shunt.options, "--state", "s.db"]
    shunt.cli(*options, "-c", "head -c 2000000 /dev/zero > /d/big; echo a > /d/small")

    assert "(limits.disk)" in shunt.cli(*options, "apply").err
    assert os.listdir(folder) == ["kept"]
    assert shunt.cli(*options, "apply", "/d/small").status == 0


def test_snapshots_in_a_state_file(shunt):
    shunt.workspace("limits: {snapshots: 3MiB}")

    def on_state(*words):
        return shunt.cli(*shunt.options, "--state", "s.db", *words)

    on_state("-c", "head -c 5000000 /dev/urandom > f")
    assert [on_state("snapshot", name).status for name in "ab"] == [0, 0]
    on_state("-c", "rm f")
    assert "(limits.snapshots)" in on_state("snapshot", "c").err
    assert [on_state("drop-snapshot", name).status for name in "ab"] == [0, 0]
    assert on_state("snapshot", "c").status == 0


def test_a_large_variable_follows_each_change_into_the_state_file(shunt):
    steps = [
        "a=({1..5000})",
        "a[7]=x",
        "declare -r b; b2=${a[*]}",
        "unset a",
        "a=(1 2)",
        "a+=({1..5000})",
    ]
    show = "{ declare -p a b2; } 2>&1 | md5sum"
    for count in range(1, len(steps) + 1):
        state = ["--state", f"{count}.db"]
        before = shunt.cli(*state, stdin="\n".join([*steps[:count], show]))
        shunt.cli(*state, "snapshot", "s")
        shunt.cli(*state, "-c", "unset a b2")
        shunt.cli(*state, "restore", "s")
        assert shunt.cli(*state, "-c", show).out == before.out


@pytest.mark.parametrize(
    "line",
    [
        "for i in {1..25}; do (while exec {fd}< /d/kept; do :; done; sleep 9) & done; wait",
        "for i in {1..99}; do perl -e 'sleep 9' & done; wait",
        'python3 -c \'held = [open(f"/tmp/{n}", "w") for n in range(400)]\'',
        "python3 -c 'import socket; held = [socket.socket() for n in range(400)]'",
    ],
)
def test_a_session_gets_half_of_the_descriptors(shunt, on_disk, line):
    on_disk()

    done = subprocess.run(
        [shunt.program, *shunt.options],
        input=f"{line}\ncat /d/kept\n",
        cwd=shunt.folder,
        env=shunt.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (512, 512)),
    )

    assert "too many open files: a session may have 256" in done.stderr
    assert done.stdout == "old\n"


@pytest.mark.plain_build
@pytest.mark.parametrize("count", [6, 30])
@pytest.mark.parametrize(
    "program",
    ["jq -n '[range(1e8)]'", "python3 -c 'import time; x = b\"a\" * 50000000; time.sleep(2)'"],
)
def test_processes_that_grow_together_stay_within_a_small_limit(shunt, program, count):
    line = f"for i in {{1..{count}}}; do {program} & done; wait"
    result, peak = greedy.judge(shunt.program, shunt.folder, line, timeout=20)

    assert (result["exit_code"], "limits.memory" in result["stderr"]) == (125, True)
    assert peak < 2

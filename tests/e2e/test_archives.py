"""Archives made by other tools and read by them, and archives that mean harm."""

import gzip
import io
import random
import stat
import subprocess
import tarfile
import zipfile

import pytest

MOUNT = "mounts: {/w: {vfs: disk, config: {root: .}}}"


def host(shunt, line):
    return subprocess.run(
        ["bash", "-ec", line], cwd=shunt.folder, env=shunt.env, check=True, capture_output=True
    )


def inside(shunt, line):
    result = shunt.run(f"set -e; cd /w; {line}")
    assert (result.status, result.err) == (0, "")


@pytest.mark.parametrize("packer, unpacker", [(host, inside), (inside, host)])
@pytest.mark.parametrize(
    "pack, unpack",
    [
        ("tar cf a tree", "tar xf a -C out"),
        ("tar czf a --posix tree", "tar xzf a -C out"),
        ("tar cjf a tree", "tar xjf a -C out"),
        ("tar cJf a tree", "tar xJf a -C out"),
        ("tar --zstd -cf a tree", "tar --zstd -xf a -C out"),
        ("tar c tree | gzip > a", "zcat < a | tar x -C out"),
        ("zip -qry a.zip tree", "unzip -q a.zip -d out"),
    ],
)
def test_a_tree_survives_a_round_trip(shunt, packer, unpacker, pack, unpack):
    shunt.workspace(MOUNT)
    shunt.write("tree/é/" + "long" * 50, bytes(range(256)) * 2000)
    shunt.write("tree/empty", b"")
    host(shunt, "mkdir out tree/none; ln -s empty tree/link; chmod 755 tree/empty")

    packer(shunt, pack)
    unpacker(shunt, unpack)

    host(shunt, "diff -r --no-dereference tree out/tree; test -x out/tree/empty")


def tar_of(*members):
    """Each member is a name, a type, and the target of a link."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, kind, target in members:
            info = tarfile.TarInfo(name)
            info.type, info.linkname, info.mode = kind, target, 0o777
            archive.addfile(info)
    return data.getvalue()


def file(name):
    return name, tarfile.REGTYPE, ""


def directory(name):
    return name, tarfile.DIRTYPE, ""


def symlink(name, target):
    return name, tarfile.SYMTYPE, target


def hard_link(name, target):
    return name, tarfile.LNKTYPE, target


def assert_stays_inside(shunt, command, archive):
    survey = "find /tmp/safe -printf '%p %m %s %n %T@\\n'"
    result = shunt.run(
        f"cd /tmp; cat > a; mkdir safe out; echo precious > safe/f; before=$({survey})\n"
        f'(cd out; {command}); [[ $before == "$({survey})" ]] && echo untouched',
        stdin=archive,
    )
    assert (result.status, result.out) == (0, "untouched\n")
    assert "not found" not in result.err


@pytest.mark.parametrize("options", ["", "-P", "--transform 's,^here,../safe,'"])
@pytest.mark.parametrize(
    "members",
    [
        [file("../safe/f"), file("/tmp/safe/f"), file("x/../../safe/f"), file("here/f")],
        [symlink("l", "../safe"), file("l/f"), file("l/new/f"), directory("l/d")],
        [symlink("l", "/tmp/safe/f"), file("l")],
        [symlink("l", "/tmp/safe/new"), file("l/f"), file("l")],
        [symlink("l", "/tmp/safe"), directory("l")],
        [directory("d"), symlink("d", "/tmp/safe")],
        [symlink("a", "."), symlink("b", "a/.."), file("b/safe/f")],
        [hard_link("h", "../safe/f"), hard_link("i", "/tmp/safe/f")],
        [symlink("l", "../safe"), hard_link("h", "l/f")],
        [symlink("l", "../safe/f"), hard_link("h", "l")],
        [symlink(".", "/tmp/safe"), file("f")],
    ],
)
def test_tar_stays_inside_its_target(shunt, members, options):
    assert_stays_inside(shunt, f"tar xf ../a {options}", tar_of(*members))


def test_unzip_stays_inside_its_target(shunt):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        link = zipfile.ZipInfo("l")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        archive.writestr(link, "../safe")
        for name in ["l/f", "../safe/f", "/tmp/safe/f", "..\\safe\\f"]:
            archive.writestr(name, "changed")

    assert_stays_inside(shunt, "unzip -qo ../a", data.getvalue())


def test_gunzip_takes_no_directory_from_a_saved_name(shunt):
    plain = gzip.compress(b"changed")
    named = plain[:3] + b"\x08" + plain[4:10] + b"../safe/f\0" + plain[10:]

    assert_stays_inside(shunt, "cp ../a a.gz; gunzip -fN a.gz", named)


@pytest.mark.parametrize("line", ["tar xf a.tgz", "unzip -q a.zip", "gunzip big.gz"])
def test_expansion_counts_against_the_limits(shunt, line):
    host(shunt, "truncate -s 8M big; tar czf a.tgz big; zip -q a.zip big; gzip big")
    shunt.workspace(MOUNT + "\nlimits: {storage: 2MiB}")

    result = shunt.run(f"cd /tmp; cp /w/* .; {line}")

    assert result.status == 125
    assert "limits.storage" in result.err


@pytest.mark.parametrize(
    "line, reads, writes",
    [
        ("tar czf /a.tgz -C /src x", ["/src/x"], ["/a.tgz"]),
        ("tar -xf /a.tar -C /out x", ["/a.tar"], ["/out"]),
        ("gunzip -k /a.gz", ["/a.gz"], ["/a"]),
        ("zcat /a.gz", ["/a.gz"], []),
        ("zip -r /a /src -x /b /c", ["/src"], ["/a.zip"]),
        ("unzip /a.zip x -d /out", ["/a.zip"], ["/out"]),
        ("xxd -r /a /b", ["/a"], ["/b"]),
    ],
)
def test_the_policy_sees_what_is_read_and_written(shunt, line, reads, writes):
    [command] = shunt.explain(line)["ctx"]["commands"]

    assert (command["reads"], command["writes"]) == (reads, writes)


def test_zip_deflates_a_file_that_shrinks_anywhere(shunt):
    noise = random.Random(1).randbytes(100_000)
    files = {"early": b"a" * 2000 + noise, "late": noise + b"a" * 2000, "never": noise}
    for name, content in files.items():
        shunt.write(name, content)
    shunt.workspace(f"mode: write\n{MOUNT}")
    inside(shunt, "zip -q all.zip early late never")
    with zipfile.ZipFile(shunt.folder / "all.zip") as archive:
        methods = [member.compress_type for member in archive.infolist()]
        assert methods == [zipfile.ZIP_DEFLATED, zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED]
        assert {name: archive.read(name) for name in files} == files

"""How each library gets from its unpacked files into the prefix.

C libraries become archives in `lib`. C++ ones stay source in `src`, for CMake to compile with
shunt's own compiler and sanitizers. What is in `bundle` is shipped as it is.
"""

import sys
from collections.abc import Callable
from dataclasses import replace

from libraries.source_tree import SourceTree

Recipe = Callable[[SourceTree], None]

# Debian's patches for its own packaging, which need what is not pinned.
UNWANTED_PATCHES = {"90_gnutls.patch", "99_nss.patch", "debian-unicode-data.patch"}

# These need others to be there first.
LATER = {"aws", "curl", "libarchive", "libedit", "libpq"}


def takes(**patterns_by_place: str) -> Recipe:
    def recipe(tree: SourceTree) -> None:
        for place, patterns in patterns_by_place.items():
            tree.install(patterns, place)

    return recipe


def aws(tree: SourceTree) -> None:
    """aws-c-auth and what it needs. Debian has them only inside its Python binding's source."""
    parts = ["common", "sdkutils", "cal", "io", "compression", "http", "auth"]
    # They only look up credentials, so the build's speed matters more than theirs.
    settings = f"""CMAKE_C_FLAGS_RELEASE=-O1 CMAKE_INSTALL_PREFIX={tree.prefix} USE_OPENSSL=ON
        CMAKE_PREFIX_PATH={tree.prefix} CMAKE_INSTALL_LIBDIR=lib
        UNSAFE_TREAT_WARNINGS_AS_ERRORS=OFF"""
    for name in ["s2n", *(f"aws-c-{part}" for part in parts)]:
        part = replace(tree, folder=tree.folder / "crt" / name)
        part.cmake("install", settings)
        part.install("LICENSE NOTICE*", f"licenses/aws/{name}")
    tree.install("crt/aws-c-auth/include/aws/auth/private", "include/aws/auth")


def brotli(tree: SourceTree) -> None:
    tree.compile("brotlicommon", "c/common/*.c", "-Ic/include")
    tree.compile("brotlidec", "c/dec/*.c", "-Ic/include")
    tree.install("c/include/brotli", "include")


def curl(tree: SourceTree) -> None:
    without = "DICT FTP GOPHER IMAP LDAP LDAPS MQTT POP3 RTSP SMB SMTP TELNET TFTP"
    tree.cmake(
        "libcurl",
        "".join(f"CURL_DISABLE_{name}=ON " for name in without.split())
        + """BUILD_CURL_EXE=OFF CURL_HIDDEN_SYMBOLS=OFF CURL_USE_LIBSSH2=OFF
        CURL_USE_OPENSSL=ON USE_NGHTTP2=ON CURL_ZLIB=ON CURL_BROTLI=ON CURL_ZSTD=ON USE_LIBIDN2=ON
        CURL_USE_LIBPSL=ON CURL_CA_BUNDLE=none CURL_CA_PATH=none ENABLE_MANUAL=OFF""",
    )
    tree.install("out/lib/libcurl.a", "lib")
    tree.install("include/curl", "include")


def expat(tree: SourceTree) -> None:
    (tree.folder / "expat_config.h").write_text(
        "#define BYTEORDER 1234\n#define XML_CONTEXT_BYTES 1024\n#define HAVE_GETRANDOM 1\n"
        "#define XML_DTD 1\n#define XML_GE 1\n#define XML_NS 1\n"
    )
    tree.compile("expat", "expat/lib/xmlparse.c expat/lib/xmlrole.c expat/lib/xmltok.c", "-I.")
    tree.install("expat/lib/expat*.h", "include")


def file(tree: SourceTree) -> None:
    tree.configure("--disable-libseccomp --disable-zlib --disable-bzlib --disable-xzlib")
    tree.make("-C src")
    tree.run(*tree.toolchain.emulator, "../src/file", "-C", "-m", "Magdir", within="magic")
    (tree.folder / "magic/Magdir.mgc").rename(tree.folder / "magic.mgc")
    takes(lib="src/.libs/libmagic.a", include="src/magic.h", bundle="magic.mgc")(tree)


def libarchive(tree: SourceTree) -> None:
    without = "ACL CAT CPIO EXPAT LIBB2 LIBXML2 LZ4 OPENSSL PCREPOSIX TAR TEST WERROR XATTR"
    tree.cmake("archive_static", " ".join(f"ENABLE_{name}=OFF" for name in without.split()))
    takes(
        lib="out/libarchive/libarchive.a", include="libarchive/archive.h libarchive/archive_entry.h"
    )(tree)


def libedit(tree: SourceTree) -> None:
    tree.configure("--disable-examples")
    tree.make("-C src")
    takes(lib="src/.libs/libedit.a", include="src/histedit.h")(tree)


def libidn2(tree: SourceTree) -> None:
    tree.configure("--disable-doc --disable-nls --with-included-libunistring")
    with (tree.folder / "config.h").open("a") as settings:
        settings.write("#undef HAVE_SYMVER_ALIAS_SUPPORT\n")  # Only for its own shared library.
    for part in ["gl", "unistring", "lib"]:
        tree.make(f"-C {part}")
    takes(lib="lib/.libs/libidn2.a", include="lib/idn2.h")(tree)


def libpq(tree: SourceTree) -> None:
    tree.configure("--without-readline --without-zlib --with-ssl=openssl")
    tree.make("-C src/backend generated-headers")
    tree.make("-C src/port libpgport_shlib.a")
    tree.make("-C src/common libpgcommon_shlib.a")
    tree.make("-C src/interfaces/libpq libpq.a")
    takes(
        lib="src/interfaces/libpq/libpq.a src/*/libpg*_shlib.a",
        include="src/interfaces/libpq/libpq-fe.h src/include/p*_ext.h",
    )(tree)
    tree.install("COPYRIGHT", "licenses/libpq")


def libpsl(tree: SourceTree) -> None:
    version = (tree.folder / "version.txt").read_text().strip()
    major, minor, patch = version.split(".")
    tree.fill_in(
        "include/libpsl.h",
        LIBPSL_VERSION=version,
        LIBPSL_VERSION_MAJOR=major,
        LIBPSL_VERSION_MINOR=minor,
        LIBPSL_VERSION_PATCH=patch,
        LIBPSL_VERSION_NUMBER=f"0x{int(major):02x}{int(minor):02x}{int(patch):02x}",
    )
    (suffixes,) = tree.find("*/public_suffix_list.dat")
    words = ["--output-format=cxx+", str(suffixes.relative_to(tree.folder)), "src/suffixes_dafsa.h"]
    tree.run(sys.executable, "src/psl-make-dafsa", *words)
    tree.compile("psl", "src/*.c", f'-Iinclude -DENABLE_BUILTIN -DPACKAGE_VERSION="{version}"')
    tree.install("include/libpsl.h", "include")
    tree.install(f"{suffixes.parent.name}/LICENSE", "licenses/publicsuffix")


def libseccomp(tree: SourceTree) -> None:
    tree.configure("GPERF=false")  # The source has what gperf would write.
    tree.make("-C src")
    takes(lib="src/.libs/libseccomp.a", include="include/seccomp*.h")(tree)


def monty(tree: SourceTree) -> None:
    tree.install("*.data/scripts/monty", "bundle")
    (tree.prefix / "bundle/monty").chmod(0o755)
    # Its wheel has no licence text. These name its licence, and those of its parts.
    tree.install("*.dist-info/METADATA *.dist-info/sboms/*", "licenses/monty")


def ncurses(tree: SourceTree) -> None:
    tree.configure(
        """--with-termlib --without-progs --without-cxx --without-ada --without-debug
        --without-tests --without-manpages --disable-db-install --disable-stripping
        --with-terminfo-dirs=/etc/terminfo:/lib/terminfo:/usr/share/terminfo"""
    )
    tree.make("-C include")
    tree.make("-C ncurses ../lib/libtinfo.a")
    headers = "include/curses.h include/ncurses_dll.h include/termcap.h include/unctrl.h"
    takes(lib="lib/libtinfo.a", include=headers)(tree)


def nghttp2(tree: SourceTree) -> None:
    tree.cmake("nghttp2_static", "ENABLE_LIB_ONLY=ON ENABLE_STATIC_LIB=ON ENABLE_SHARED_LIB=OFF")
    tree.install("out/lib/libnghttp2.a", "lib")
    tree.install("lib/includes/nghttp2/*.h out/lib/includes/nghttp2/*.h", "include/nghttp2")


def oniguruma(tree: SourceTree) -> None:
    tree.cmake("onig", "BUILD_TEST=OFF")
    tree.install("out/libonig.a", "lib")


def openssl(tree: SourceTree) -> None:
    without = ["no-shared", "no-tests", "no-module", "no-engine", "no-legacy"]
    tree.run(
        "perl",
        "Configure",
        f"linux-{tree.toolchain.machine}",
        "--openssldir=/nonexistent",
        *without,
    )
    tree.make("build_libs")
    takes(lib="libcrypto.a libssl.a", include="include/openssl")(tree)


def built_openssl(tree: SourceTree) -> None:
    # It would read settings and modules from the folder that it was built in, if someone made that.
    archive = tree.folder / "lib/libcrypto.a"
    archive.write_bytes(archive.read_bytes().replace(b"/home/conda/", b"/dev/null/x/"))
    takes(lib="lib/*.a", include="include/*")(tree)


def pcre2(tree: SourceTree) -> None:
    tree.cmake(
        "pcre2-8-static", "PCRE2_SUPPORT_JIT=ON PCRE2_BUILD_PCRE2GREP=OFF PCRE2_BUILD_TESTS=OFF"
    )
    takes(lib="out/libpcre2-8.a", include="out/pcre2.h")(tree)


def quickjs(tree: SourceTree) -> None:
    version = (tree.folder / "VERSION").read_text().strip()
    sources = "quickjs.c dtoa.c libregexp.c libunicode.c cutils.c"
    tree.compile("quickjs", sources, f'-fwrapv -D_GNU_SOURCE -DCONFIG_VERSION="{version}"')
    tree.install("quickjs.h", "include")


def re2(tree: SourceTree) -> None:
    # Later releases need Abseil. Debian's copy of this one lacks the tables, which a later one has.
    tree.install("re2 util", "src/re2")
    tree.install("re2-*/re2/perl_groups.cc re2-*/re2/unicode_*.cc", "src/re2/re2")


def sqlite(tree: SourceTree) -> None:
    tree.configure("--disable-tcl --disable-readline")
    # Its Makefile would compile this tool for the other machine.
    tree.run("sh", "-c", 'cp tool/lempar.c . && "$BUILD_CC" -o lemon tool/lemon.c')
    tree.make("sqlite3.c")
    tree.compile(
        "sqlite3", "sqlite3.c", "-DSQLITE_OMIT_LOAD_EXTENSION -DHAVE_USLEEP -DHAVE_FDATASYNC"
    )
    tree.install("sqlite3.h", "include")


def utf8proc(tree: SourceTree) -> None:
    tree.compile("utf8proc", "utf8proc.c", "-DUTF8PROC_STATIC")
    tree.install("utf8proc.h", "include")


def xz(tree: SourceTree) -> None:
    tree.configure("--disable-nls --disable-symbol-versions")
    tree.make("-C src/liblzma")
    takes(lib="src/liblzma/.libs/liblzma.a", include="src/liblzma/api/lzma*")(tree)


def zstd(tree: SourceTree) -> None:
    tree.compile("zstd", "lib/common/*.c lib/compress/*.c lib/decompress/*.c")
    tree.install("lib/zstd*.h", "include")


def stays_source(name: str) -> Recipe:
    return lambda tree: tree.install("*", f"src/{name}")


FROM_SOURCE: dict[str, Recipe] = {
    **{
        recipe.__name__: recipe
        for recipe in [aws, brotli, curl, expat, file, libarchive, libedit, libidn2, libpq, libpsl]
        + [libseccomp, ncurses, nghttp2, oniguruma, openssl, pcre2, quickjs, re2, sqlite]
        + [utf8proc, xz, zstd]
    },
    **{name: stays_source(name) for name in ["cctz", "fmt", "googletest", "yaml-cpp"]},
    "cli11": takes(include="include/CLI"),
    "protozero": takes(include="include/protozero"),
}

BUILT_ALREADY: dict[str, Recipe] = {
    **{
        name: takes(lib="lib/*.a", include="include/*")
        for name in [
            "bzip2",
            "jq",
            "nghttp2",
            "oniguruma",
            "pcre2",
            "xz",
            "zlib",
            "zstd",
        ]
    },
    **{
        name: takes(include="include/*")
        for name in ["boost", "nlohmann-json", "python3.10", "python3.11", "python3.12"]
    },
    "gmp": takes(bundle="lib/libgmp.so.10", include="include/gmp.h"),
    "libgcc": takes(bundle="lib/libgcc_s.so.1"),
    "monty": monty,
    "nanobind": takes(src="nanobind"),
    "openssl": built_openssl,
    "quickjs": takes(lib="lib/quickjs/*.a", include="include/quickjs/quickjs.h"),
    "zlib-ng": takes(bundle="lib/libz-ng.so.2", include="include/*"),
    "tzdata": lambda tree: tree.install("share/zoneinfo/[A-Z]*", "bundle/zoneinfo"),
}

"""The steps that recipes are made of."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from libraries.lock import BuildError
from libraries.toolchain import HOST, Toolchain

# The sources are older than the compiler, which by default refuses some of what they do.
C_FLAGS = """
    -O2 -fPIC -std=gnu17 -fpermissive -w -DNDEBUG -D_FORTIFY_SOURCE=2 -fstack-protector-strong
    -fstack-clash-protection -ffunction-sections -fdata-sections
""".split()
# A patch may touch a file from which these would make others again.
NO_AUTOTOOLS = ["ACLOCAL=:", "AUTOCONF=:", "AUTOHEADER=:", "AUTOMAKE=:", "MAKEINFO=:"]


@dataclass(frozen=True)
class SourceTree:
    """One library's unpacked source, and the prefix that it is installed into."""

    folder: Path
    prefix: Path
    toolchain: Toolchain

    def run(self, *words: str | Path, within: str = ".") -> None:
        environment = {
            **self.toolchain.environment(),
            "CFLAGS": " ".join([*C_FLAGS, f"-ffile-prefix-map={self.folder}=."]),
            "CPPFLAGS": f"-I{self.prefix}/include",
            "LDFLAGS": f"-L{self.prefix}/lib -pthread",
            # Or git would take the tree for a part of shunt's repository, and patch nothing.
            "GIT_CEILING_DIRECTORIES": str(self.folder.parent),
        }
        try:
            subprocess.run(
                words,
                cwd=self.folder / within,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                check=True,
            )
        except FileNotFoundError as error:
            raise BuildError(f"the build needs {error.filename}") from None
        except subprocess.CalledProcessError as error:
            output = error.stdout.decode(errors="replace")[-4000:]
            raise BuildError(f"{words[0]} failed in {self.folder}:\n{output}") from None

    def configure(self, options: str) -> None:
        machines = [f"--build={HOST}-conda-linux-gnu", f"--host={self.toolchain.triplet}"]
        usual = ["--disable-shared", "--disable-dependency-tracking", "--prefix=/usr"]
        self.run("./configure", *machines, *usual, *options.split())

    def make(self, words: str) -> None:
        self.run("make", f"-j{os.cpu_count()}", *NO_AUTOTOOLS, *words.split())

    def cmake(self, target: str, settings: str) -> None:
        """Builds into `out`."""
        usual = f"""
            CMAKE_POLICY_VERSION_MINIMUM=3.5 BUILD_SHARED_LIBS=OFF BUILD_TESTING=OFF
            CMAKE_BUILD_TYPE=Release CMAKE_C_FLAGS_RELEASE= CMAKE_SYSTEM_NAME=Linux
            CMAKE_SYSTEM_PROCESSOR={self.toolchain.machine} CMAKE_FIND_ROOT_PATH={self.prefix}
            CMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY CMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY
            CMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY
        """
        self.run("cmake", "-Bout", "-GNinja", *(f"-D{one}" for one in (usual + settings).split()))
        self.run("cmake", "--build", "out", "--target", *target.split())

    def compile(self, library: str, patterns: str, flags: str = "") -> None:
        """Compiles these C files into the prefix's `lib/lib{library}.a`."""
        objects = self.folder / f"objects-{library}"
        objects.mkdir()
        flags = flags.replace("-I", f"-I{self.folder}/")
        words = [*C_FLAGS, f"-ffile-prefix-map={self.folder}=.", *flags.split()]
        self.run(
            self.toolchain.program("gcc"), "-c", *words, *self.find(patterns), within=objects.name
        )
        archive = self.prefix / "lib" / f"lib{library}.a"
        archive.unlink(missing_ok=True)
        self.run(self.toolchain.program("ar"), "rcs", archive, *sorted(objects.iterdir()))

    def find(self, patterns: str) -> list[Path]:
        found = []
        for pattern in patterns.split():
            if not (matches := sorted(self.folder.glob(pattern))):
                raise BuildError(f"{self.folder} has no {pattern}")
            found += matches
        return found

    def install(self, patterns: str, place: str) -> None:
        folder = self.prefix / place
        folder.mkdir(parents=True, exist_ok=True)
        for path in self.find(patterns):
            if path.is_dir():
                shutil.copytree(path, folder / path.name, dirs_exist_ok=True)
            else:
                shutil.copy(path, folder)

    def fill_in(self, template: str, **values: str) -> None:
        text = (self.folder / f"{template}.in").read_text()
        for name, value in values.items():
            text = text.replace(f"@{name}@", value)
        (self.folder / template).write_text(text)

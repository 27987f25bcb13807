#!/usr/bin/env python3
"""Compiles each header and source alone, to find the missing includes that a unity build hides.

`./dev compile-alone` runs it.
usage: compile_alone.py COMPILER COMPILE_COMMANDS_JSON FILE...   with paths from the project's root

To save time, each file starts from the precompiled form of the largest header that it includes, and so on down. A file
thus never sees a declaration that it would not see without the precompiled header.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

INCLUDE = re.compile(r'^#include ("[^"]+"|<[^>]+>)', re.MULTILINE)


def flags_of(compile_commands: Path) -> list[str]:
    """The macros and include paths of all targets together, as a precompiled header suits only one set of flags."""
    flags: dict[str, None] = {}
    for entry in json.loads(compile_commands.read_text(encoding="utf-8")):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags.update((word, None) for word in words if word.startswith(("-D", "-I", "-isystem", "-std=")))
    return list(flags)


class Compilation:
    """Files are named as in an #include: "ours.hpp" or <library.h>."""

    def __init__(self, compiler: list[str], folder: Path) -> None:
        self.compiler = compiler
        self.folder = folder
        self.contents: dict[str, set[str]] = {}  # the paths of all that a file brings in, with its own
        self.sizes: dict[str, int] = {}
        self.bases: dict[str, str | None] = {}  # a file comes after all that it includes
        self.errors: set[str] = set()

    def clang(self, name: str, *flags: str) -> subprocess.CompletedProcess[str]:
        with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=self.folder, delete=False) as unit:
            unit.write(f"#include {name}\n")
        return subprocess.run([*self.compiler, *flags, unit.name], capture_output=True, text=True)

    def add(self, name: str) -> None:
        if name in self.contents:
            return
        self.contents[name] = contents = set()
        includes = []
        if name.startswith("<"):
            contents.update(word for word in self.clang(name, "-M").stdout.split()[2:] if word != "\\")
        elif (path := Path(name.strip('"'))).exists():
            contents.add(str(path))
            includes = INCLUDE.findall(path.read_text(encoding="utf-8"))
        for include in includes:
            self.add(include)
            contents.update(self.contents[include])
        self.sizes[name] = sum(os.path.getsize(each) for each in contents)
        self.bases[name] = max((each for each in includes if each in self.bases), key=self.sizes.get, default=None)

    def compile(self, name: str, base: Future[list[str]] | None, output: Path | None) -> list[str]:
        """Returns the flags with which to start from this file, or from its base if it has errors."""
        start = base.result() if base else []
        action = ["-xc++-header", "-fpch-instantiate-templates", "-o", str(output)] if output else ["-fsyntax-only"]
        run = self.clang(name, *start, *action)
        if run.returncode != 0:
            self.errors.update([line for line in run.stderr.splitlines() if "error: " in line]
                               or [f"{name}: the compiler ended with status {run.returncode}"])
        return ["-include-pch", str(output)] if output and run.returncode == 0 else start

    def compile_all(self) -> None:
        used = set(self.bases.values())
        done: dict[str | None, Future[list[str]]] = {}
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            # A base is never larger than its file, so it has started by the time that the file waits for it.
            for number, name in enumerate(sorted(self.bases, key=self.sizes.get)):
                if name in used or not name.startswith("<"):
                    output = self.folder / f"{number}.pch" if name in used else None
                    done[name] = pool.submit(self.compile, name, done.get(self.bases[name]), output)
        for future in done.values():
            future.result()


def main(compiler: str, compile_commands: str, *files: str) -> int:
    with tempfile.TemporaryDirectory(dir=Path(compile_commands).parent) as folder:
        compilation = Compilation([compiler, "-w", *flags_of(Path(compile_commands))], Path(folder).resolve())
        for file in files:
            compilation.add(f'"{file}"')
        compilation.compile_all()
    for error in sorted(compilation.errors):
        print(error, file=sys.stderr)
    return 1 if compilation.errors else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 3 else __doc__)

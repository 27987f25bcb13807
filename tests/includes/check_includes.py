#!/usr/bin/env python3
"""Checks the direction of includes, and keeps I/O and CAF where they belong. `./dev lint` runs it.

usage: check_includes.py FILE...   with paths from the project's root
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

OUR_FOLDERS = ("messages/", "actors/", "runtime/", "bench/", "tests/")
BENCH = ("bench/", "runtime/base/", "runtime/base/csv/", "runtime/kubernetes/api/")
# Each may include those before it. The last is the planner's own folder.
PLANNER_LAYERS = ("model/", "draft/", "walk/", "preemption/", "gangs/", "steps/", "explain/", "")
RUNTIME_BUILD = Path(__file__).resolve().parents[2] / "runtime/CMakeLists.txt"
LAYER = re.compile(r"^troupe_layer\((\S+?)(?:\s+USES\s([^)]*?))?(?:\s+LIBRARIES\s[^)]*)?\)", re.MULTILINE)


def planner_layers() -> dict[str, tuple[str, ...]]:
    paths = tuple("actors/planner/" + folder for folder in PLANNER_LAYERS)
    return {path: (*paths[:index + 1], "messages/") for index, path in enumerate(paths)}


def runtime_layers(build: str) -> dict[str, tuple[str, ...]]:
    """Reads the troupe_layer() calls, so that a folder may include exactly what its library links."""
    layers: dict[str, tuple[str, ...]] = {}
    for name, uses in LAYER.findall(build):
        reach = {f"runtime/{name}/", "messages/"}
        for used in uses.split():
            if used == "actors":
                reach.add("actors/")
            elif below := layers.get(f"runtime/{used}/"):
                reach.update(each for each in below if each != "actors/")
            else:
                raise ValueError(f"runtime/{name} uses {used}, which is not a layer below it")
        layers[f"runtime/{name}/"] = tuple(sorted(reach))
    return layers


# What of ours each folder may include.
MAY_INCLUDE = {
    "messages/": ("messages/",),
    **planner_layers(),
    "actors/": ("actors/", "messages/"),
    **runtime_layers(RUNTIME_BUILD.read_text(encoding="utf-8")),
    "runtime/": ("runtime/commands/flags/",),
    "bench/in_process/": (*BENCH, "runtime/config/", "runtime/engine/", "runtime/records/", "runtime/submissions/",
                          "messages/"),
    "bench/what_if/": ("runtime/what_if/", "runtime/config/", "messages/"),
    "bench/history/": ("runtime/history/", "messages/"),
    "bench/": BENCH,
}
MAY_INCLUDE["tests/"] = (*MAY_INCLUDE, "tests/")

CAF_HEADERS = ("messages/interfaces.hpp", "actors/shell.hpp", "actors/spawn.hpp")
SHELL = re.compile(r"actors/.*_actor\.cpp")

# These have no socket, I/O, wall clock, protobuf or lock. A library that is not listed here is refused.
PURE_FOLDERS = ("messages/", "actors/")
PURE_LIBRARIES = re.compile(r"absl/(container|functional|hash|numeric|strings|types)/.*|absl/time/time\.h"
                            r"|caf/(?!io/|net/|openssl/).*|fmt/(core|format)\.h|re2/re2\.h"
                            r"|arpa/inet\.h")  # for inet_pton and inet_ntop
IMPURE_STANDARD_HEADERS = {
    "barrier", "condition_variable", "csignal", "cstdio", "ctime", "filesystem", "fstream", "future", "iostream",
    "latch", "mutex", "semaphore", "shared_mutex", "stop_token", "syncstream", "thread"}
# Other headers bring these in, so a file could use them with no include of its own.
IMPURE_NAMES = re.compile(r"\b(\w+_clock::now|absl::Now|std::(\w*mutex|j?thread|this_thread|cout|cerr|clog|getenv)"
                          r"|fmt::print|f?printf|intern_resource_types?|are_known_types)\b")
# The one lock in messages/, which only the runtime takes.
TYPE_TABLE = ("messages/resource_type.hpp", "messages/resource_type.cpp")
TYPE_TABLE_NEEDS = {"mutex", "std::mutex", "intern_resource_type", "intern_resource_types", "are_known_types"}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
NOT_CODE = re.compile(r'//.*|"(\\.|[^"\\])*"')


def covers(folder: str, path: str) -> bool:
    """Each layer of the runtime and the planner needs a rule of its own. Other rules cover subfolders too."""
    is_flat = folder.startswith("runtime/") or folder == "actors/planner/"
    return path.startswith(folder) and not (is_flat and "/" in path.removeprefix(folder))


def rule_of(file: str) -> str | None:
    nearest = max((each for each in MAY_INCLUDE if file.startswith(each)), key=len, default=None)
    return nearest if nearest and covers(nearest, file) else None


def may_use_caf(file: str) -> bool:
    return file in CAF_HEADERS or file.startswith(("runtime/engine/", "tests/")) or bool(SHELL.fullmatch(file))


def must_do_without(file: str, name: str) -> bool:
    return file.startswith(PURE_FOLDERS) and not (file in TYPE_TABLE and name in TYPE_TABLE_NEEDS)


def actor_of(path: str) -> str | None:
    top, *rest = path.split("/")
    return rest[0] if top == "actors" and len(rest) > 1 else None


def fault_of_our_header(file: str, header: str) -> str | None:
    if not header.startswith(OUR_FOLDERS) or ".." in header.split("/"):
        return "must be written from the project's root"
    folder = rule_of(file)
    if folder is None:
        return None  # reported once for the file
    if not any(covers(each, header) for each in MAY_INCLUDE[folder]):
        return f"is out of reach: {folder} may include {', '.join(MAY_INCLUDE[folder])}"
    uses_planner = (actor_of(file), actor_of(header)) == ("partition", "planner")
    if file.startswith("actors/") and actor_of(header) not in (None, actor_of(file)) and not uses_planner:
        return "is internal to another actor"
    return None


def fault_of_library(file: str, header: str) -> str | None:
    is_standard = header.isidentifier()
    is_pure = header not in IMPURE_STANDARD_HEADERS if is_standard else PURE_LIBRARIES.fullmatch(header)
    return "belongs in runtime/" if not is_pure and must_do_without(file, header) else None


def faults_of_line(file: str, line: str) -> Iterator[str]:
    if include := INCLUDE.match(line):
        bracket, header = include.groups()
        is_ours = bracket == '"' or header.startswith(OUR_FOLDERS)
        if fault := (fault_of_our_header if is_ours else fault_of_library)(file, header):
            yield f"{header} {fault}"
        uses_caf = header.startswith("caf/") or header in CAF_HEADERS
    else:
        code = NOT_CODE.sub("", line)
        for name in IMPURE_NAMES.finditer(code):
            if must_do_without(file, name[0]):
                yield f"{name[0]} belongs in runtime/"
        uses_caf = bool(re.search(r"\bcaf::", code))
    if uses_caf and not may_use_caf(file):
        yield "CAF is only for the shells, messages/interfaces.hpp and runtime/engine/"


def faults_of_file(file: str, text: str) -> Iterator[str]:
    if rule_of(file) is None:
        yield f"{file}: its folder has no rule; add a layer to runtime/CMakeLists.txt, or a rule to check_includes.py"
    for number, line in enumerate(text.splitlines(), start=1):
        yield from (f"{file}:{number}: {fault}" for fault in faults_of_line(file, line))


def main(files: list[str]) -> int:
    faults = [fault for file in files for fault in faults_of_file(file, Path(file).read_text(encoding="utf-8"))]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if len(sys.argv) > 1 else __doc__)

"""Holds the layers that docs/architecture.md lists: a file includes only its own and those before it.

The headers include nothing of src/, and the upper layers know no backend's name, host address or op's name prefix.
All headers but one are standard C++.
"""

import re
import sys
from pathlib import Path

TABLE = Path("docs/architecture.md").read_text().partition("## Layers")[2].partition("\n## ")[0]
ROWS = [re.findall(r"`([\w/]+)/`", row) for row in re.findall(r"^\| (`.*?) \|", TABLE, re.MULTILINE)]
RANKS = {folder: rank for rank, row in enumerate(ROWS) for folder in row}
UPPER = ("decomp", "complex", "graph")
WELDS = re.compile(r'"cpu"|intptr_t|\.address\(\)|starts_with\("\w+::')
SYSTEM = re.compile(r"^#include <(?!mpi\.h)(\w+/)?\w+\.h>", re.MULTILINE)
EXTENSIONS = re.compile(r"__builtin\w+|__u?int128\w*|__float128|__attribute__|\basm\b")
IMPLEMENTATION = Path("include/argand/implementation.h").read_text()


def rank(path: str) -> int | None:
    """That of the innermost folder listed. Files outside the folders, such as argand.h, may include anything."""
    inside = Path(re.sub(r"^(include/argand|src|argand)/", "", path))
    if len(inside.parts) == 1:
        return len(ROWS)
    return next((RANKS[str(folder)] for folder in inside.parents if str(folder) in RANKS), None)


def faults_of(path: Path) -> list[str]:
    own = rank(str(path))
    if own is None:
        return [f"{path} is in no layer"]
    text = path.read_text()
    faults = [
        f"{path} includes {header}"
        for header in re.findall(r'^#include "(\w+/.+)"', text, re.MULTILINE)
        if (rank(header) or 0) > own or (path.parts[0] == "include" and not header.startswith("argand/"))
    ]
    if path.parts[0] == "include" and path.parts[2] in UPPER:
        faults += [f"{path} has {found}" for found in WELDS.findall(text)]
    if path.parts[0] == "include" and path.name != "system.ipp":
        others = set(SYSTEM.findall(text)) - {"fmt/", "dlpack/", "sanitizer/"}
        faults += [f"{path} includes a header of the operating system"] if others else []
        faults += [f"{path} has {found}, which is not standard C++" for found in EXTENSIONS.findall(text)]
    if path.is_relative_to("include/argand/backends") and "detail::" in text:
        faults.append(f"{path} uses more than the public contract")
    if path.suffix == ".ipp" and f'"{path.relative_to("include")}"' not in IMPLEMENTATION:
        faults.append(f"implementation.h lacks {path}")
    return faults


def main() -> int:
    files = [
        path for root in ("include", "src") for path in Path(root).rglob("*") if path.suffix in (".h", ".ipp", ".cpp")
    ]
    faults = [fault for path in files for fault in faults_of(path)]
    faults += [
        f"there is no {name}/"
        for name in RANKS
        if not any(Path(root, name).is_dir() for root in ("include/argand", "src"))
    ]
    lines = {
        root: sum(path.read_text().count("\n") for path in files if path.parts[0] == root)
        for root in ("include", "src")
    }
    print(*faults, f"{len(faults)} faults in {len(files)} files; lines: {lines}", sep="\n")
    return 1 if faults or not files else 0


if __name__ == "__main__":
    sys.exit(main())

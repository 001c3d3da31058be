"""Checks that each file of the library includes only its own layer and those before it."""

import re
import sys
from pathlib import Path

LAYERS = [
    "core",
    "dispatch",
    "prims",
    "ops",
    "decomp",
    "complex",
    "backend",
    "graph",
    "signal",
    "io",
    "jit",
    "cpu",
]


def rank(path: str) -> int:
    """Files outside the folders, such as argand.h, may include anything."""
    folder, _, rest = re.sub(r"^(include/argand|src|argand)/", "", path).partition("/")
    return LAYERS.index(folder) if rest else len(LAYERS)


def main() -> int:
    files = [
        path for root in ("include", "src") for path in Path(root).rglob("*") if path.suffix in (".h", ".ipp", ".cpp")
    ]
    faults = [
        f"{path} includes {header}"
        for path in files
        for header in re.findall(r'^#include "(\w+/.+)"', path.read_text(), re.MULTILINE)
        if rank(header) > rank(str(path)) or (path.parts[0] == "include" and not header.startswith("argand/"))
    ]
    print(*faults, f"{len(faults)} includes in {len(files)} files go against the order {', '.join(LAYERS)}", sep="\n")
    return 1 if faults or not files else 0


if __name__ == "__main__":
    sys.exit(main())

"""Runs clang-tidy on the given sources, once each, with the flags of a build: tidy.py BUILD_DIR FILE...

Most of the time goes into the headers, so neighbouring sources are first checked as one. If that finds anything, which
may only be a name that two of them use, each is checked alone.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def compile_flags(build: Path) -> dict[Path, list[str]]:
    """The flags of each source. One that is built per instruction set is checked as AVX2."""
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        kept = [word for word in words if word.startswith(("-D", "-I", "-m", "-std", "-W")) and word != "-Winvalid-pch"]
        for option, value in zip(words, words[1:]):
            if option in ("-isystem", "-idirafter"):
                kept += [option, value]
        source = Path(entry["file"]).resolve()
        if source not in flags or "-DARGAND_TARGET=avx2" in kept:
            flags[source] = [*kept, "-Wno-unknown-warning-option"]
    return flags


def kind_of(source: Path, text: str) -> str:
    """Sources of one kind are joined in one way."""
    if "\nint main(" in text and "\nnamespace argand" not in text and "\nnamespace ag = argand;" in text:
        return "program"
    if source.name.endswith(("_test.cpp", "_bench.cpp")):
        return "leaf"
    if "int main(" in text or "implementation.h" in text:
        return str(source)
    top = source.relative_to(Path.cwd()).parts
    return "/".join(top[:2]) if top[0] == "src" else str(source.parent)


def batches_of(sources: list[Path], flags: dict[Path, list[str]]) -> list[list[Path]]:
    groups: dict[object, list[Path]] = {}
    for source in sources:
        key = (kind_of(source, source.read_text()), *flags[source]) if source in flags else source
        groups.setdefault(key, []).append(source)
    batches = [group[first : first + 16] for group in groups.values() for first in range(0, len(group), 16)]
    return sorted(batches, key=lambda batch: (batch[0].name == "argand.cpp", len(batch)), reverse=True)


def joined(batch: list[Path], folder: Path) -> Path:
    """A source that includes them all. One that defines nothing for others gets its own namespace."""
    lines = []
    for number, source in enumerate(batch):
        text = source.read_text()
        kind = kind_of(source, text)
        if kind == "leaf":
            text = re.sub(r"\nnamespace (argand::(test|bench)) {", rf"\nnamespace \1::file{number} {{", text)
        elif kind == "program":
            text = (
                text.replace("\nnamespace ag = argand;", f"\nnamespace file{number} {{ namespace ag = argand;") + "}\n"
            )
        if kind in ("leaf", "program"):
            source = folder / f"{number}_{source.name}"
            source.write_text(text)
        lines.append(f'#include "{source}"\n')
    (folder / "all.cpp").write_text("".join(lines))
    return folder / "all.cpp"


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    flags = compile_flags(build)
    program = shutil.which("clang-tidy-14") or "clang-tidy"
    # A file that is not part of the build gets the include paths of all that are.
    paths = [pair for words in flags.values() for pair in zip(words, words[1:]) if pair[0] == "-isystem"]
    other = ["-std=c++20", "-Iinclude", "-Isrc", "-Itests", *(word for pair in sorted(set(paths)) for word in pair)]

    def findings(source: Path, words: list[str]) -> str:
        command = [program, "--quiet", "--config-file=.clang-tidy", str(source), "--", *words]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        return f"{source}:\n{run.stdout}{run.stderr}" if run.returncode != 0 else ""

    def beside(batch: list[Path]) -> list[str]:
        """For the copies: their own folders, and a `main` that is no longer one."""
        has_main = any(kind_of(source, source.read_text()) == "program" for source in batch)
        return [*["-Wno-return-type"] * has_main, *(f"-iquote{source.parent}" for source in batch)]

    def failures(batch: list[Path]) -> int:
        words = flags.get(batch[0], other)
        # Under tests/, the filter of .clang-tidy shows the findings in the copies.
        with tempfile.TemporaryDirectory(dir=build / "tests") as folder:
            if len(batch) > 1 and not findings(joined(batch, Path(folder)), [*words, *beside(batch)]):
                return 0
        found = [text for source in batch if (text := findings(source, words))]
        print(*found, end="", flush=True)
        return len(found)

    sources = [Path(name).resolve() for name in sys.argv[2:] if name.endswith(".cpp")]
    bodies = Path("examples/header_only/argand.cpp").resolve()
    if any(name.endswith(".ipp") for name in sys.argv[2:]) and bodies not in sources:  # It includes them all.
        sources.append(bodies)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        count = sum(pool.map(failures, batches_of(sources, flags)))
    print(f"clang-tidy: {count} of {len(sources)} files have findings")
    return int(count > 0)


if __name__ == "__main__":
    sys.exit(main())

"""Runs clang-tidy on the given sources, once each, with the flags of a build: tidy.py BUILD_DIR FILE..."""

import json
import os
import shlex
import shutil
import subprocess
import sys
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


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    flags = compile_flags(build)
    program = shutil.which("clang-tidy-14") or "clang-tidy"
    # A file that is not part of the build gets the include paths of all that are.
    paths = [pair for words in flags.values() for pair in zip(words, words[1:]) if pair[0] == "-isystem"]
    other = ["-std=c++20", "-Iinclude", "-Isrc", "-Itests", *(word for pair in sorted(set(paths)) for word in pair)]

    def passes(source: Path) -> bool:
        command = [program, "--quiet", str(source), "--", *flags.get(source, other)]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            print(run.stdout + run.stderr, flush=True)
        return run.returncode == 0

    sources = [Path(name).resolve() for name in sys.argv[2:] if name.endswith(".cpp")]
    if any(name.endswith(".ipp") for name in sys.argv[2:]):  # The build gathers those into a file for each layer.
        sources = [source for source in flags if source.is_relative_to(build / "src/layers")] + sources
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, sources))
    print(f"clang-tidy: {results.count(False)} of {len(results)} files have findings")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

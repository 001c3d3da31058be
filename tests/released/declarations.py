"""Checks that the release's headers and functions can still be used: declarations.py CXX RELEASED TODAY [INCLUDE...]

RELEASED and TODAY are include folders. Each inline function of the release gives a few uses: a call, and for one
without overloads a mention of its bare name, which a new overload breaks. Those that compiled then must compile now.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PRIVATE = ("decomp/", "prims/meta/", "complex/formulas/")
# These took on a second spelling as an overload, since a call without the namespace must still find them.
# Their names pass only where the type is spelled out. The values are their results.
OVERLOADED = {"stft": "Tensor", "istft": "Tensor", "meshgrid": "TensorList"}
FUNCTION = re.compile(r"^\w+ [TW] (argand(?:::\w+)*)::(\w+)(?:\[abi:\w+\])?\((.*)\)(?: const)?$", re.MULTILINE)


def uses_of(scope: str, name: str, parameters: str) -> list[str]:
    arguments = "[]<class... T>(void (*)(T...)) -> std::void_t<decltype({}(std::declval<T>()...))> {{}}"
    callees = [f"{scope}::{name}", f"std::declval<{scope}&>().{name}"]
    calls = [f"({arguments.format(callee)})(static_cast<void (*)({parameters})>(nullptr));" for callee in callees]
    is_member = scope.rpartition("::")[2][0].isupper()
    pointer = f"argand::{OVERLOADED[name]} (*function)({parameters})" if name in OVERLOADED else "const auto& function"
    return calls if is_member else [calls[0], f"{{ {pointer} = {scope}::{name}; }}"]


def main(compiler: str, released: str, today: str, *others: str) -> int:
    def compile_text(text: str, folder: str, *flags: str) -> subprocess.CompletedProcess[str]:
        command = [compiler, "-std=c++20", "-w", *(f"-I{path}" for path in (folder, *others)), *flags, "-xc++", "-"]
        return subprocess.run(command, input=text, capture_output=True, text=True, check=False)

    def failures(uses: list[str], folder: str) -> list[str]:
        text = "\n".join(["#include <argand/argand.h>", "void use() {", '#line 1 "uses"', *uses, "}"])
        run = compile_text(text, folder, "-fsyntax-only")
        lines = {int(line) for line in re.findall(r"^uses:(\d+):", run.stderr, re.MULTILINE)}
        return [uses[line - 1] for line in sorted(lines)] or ([run.stderr] if run.returncode else [])

    root = Path(released, "argand")
    headers = sorted(
        name for path in root.rglob("*.h") if not (name := str(path.relative_to(root))).startswith(PRIVATE)
    )
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = pool.map(lambda name: compile_text(f"#include <argand/{name}>", today, "-fsyntax-only"), headers)
        faults = [f"{name} does not compile alone:\n{run.stderr}" for name, run in zip(headers, runs) if run.returncode]

    with tempfile.NamedTemporaryFile() as functions:
        flags = ("-c", "-fkeep-inline-functions", "-o", functions.name)
        compile_text("#include <argand/argand.h>", released, *flags).check_returncode()
        symbols = subprocess.check_output(["nm", "--demangle", functions.name], text=True)
    public = [found for found in FUNCTION.findall(symbols) if "detail" not in "".join(found)]
    candidates = sorted({use for function in public for use in uses_of(*function)})
    uses = sorted(set(candidates) - set(failures(candidates, released)))
    faults += [f"no longer compiles: {use}" for use in failures(uses, today)]
    print(*faults, f"{len(faults)} faults in {len(headers)} headers and {len(uses)} uses of functions", sep="\n")
    return 1 if faults or len(uses) < len(public) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

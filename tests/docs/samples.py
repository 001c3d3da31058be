"""Turns the C++ samples of the manual into tests: samples.py OUTPUT.cpp PAGE.md...

The `cpp` blocks of a page run in order as one function, in an empty folder. A `text` block right after one is what it
must print. A block that has `int main()` is a whole program.
"""

import json
import re
import sys
from pathlib import Path

SAMPLE = re.compile(r"^```cpp\n(.*?)^```\n(?:\s*^```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)


def test_of(page: Path) -> str:
    text = page.read_text()
    programs, statements = [], []
    for number, sample in enumerate(SAMPLE.finditer(text)):
        line = text.count("\n", 0, sample.start(1)) + 1
        code = f"#line {line} {json.dumps(str(page))}\n{INCLUDE.sub('', sample[1])}"
        if "int main()" in code:
            name = f"{page.stem}_{number}"
            programs.append(f"namespace {name} {{\n{code.replace('int main()', 'void run()')}}}\n")
            code = f"{name}::run();\n"
        statements.append(code)
        check = "page.printed();" if sample[2] is None else f"EXPECT_EQ(page.printed(), {json.dumps(sample[2])});"
        statements.append(check + "\n")
    if not statements:
        return ""
    return f"{''.join(programs)}TEST(Manual, {page.stem}) {{\nargand::test::Page page;\n{''.join(statements)}}}\n"


def main(output: str, *names: str) -> None:
    pages = [Path(name) for name in names]
    samples = [sample[1] for page in pages for sample in SAMPLE.finditer(page.read_text())]
    includes = dict.fromkeys(line for sample in samples for line in INCLUDE.findall(sample))
    start = ['#include "docs/page.h"', *includes, "namespace ag = argand;", "using namespace std::complex_literals;"]
    Path(output).write_text("\n".join([*start, *map(test_of, pages)]))


if __name__ == "__main__":
    main(*sys.argv[1:])

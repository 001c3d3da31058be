"""Compares Argand with other projects' tables of right values: tables.py RUNNER FOLDER

FOLDER has `cpython` (cmath_testcases and math_testcases), `numpy` (the umath validation sets), `boost` (Boost.Math's
tables, as SciPy ships them) and `scipy` (its own, and FFTW's transforms). Text files are gzipped. Each table keeps the
tolerance of its own project.
"""

import array
import gzip
import json
import math
import struct
import subprocess
import sys
import zipfile
from collections import defaultdict
from pathlib import Path

EPSILON = sys.float_info.epsilon
runner = subprocess.Popen([sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
folder = Path(sys.argv[2]).resolve()
verdicts = []


def call(op, *columns, dtype="float64", more=()):
    def plane(values):
        return [value if math.isfinite(value) else str(value) for value in values]

    def tensor(column):
        parts = {"im": plane(z.imag for z in column)} if dtype == "complex128" else {}
        return {"dtype": dtype, "shape": [len(column)], "re": plane(z.real for z in column), **parts}

    request = {"op": f"aten::{op}", "args": [*map(tensor, columns), *more], "kwargs": {}}
    print(json.dumps(request), file=runner.stdin, flush=True)
    result = json.loads(runner.stdout.readline())["result"]
    re = [float(value) for value in result["re"]]
    return [complex(x, float(y)) for x, y in zip(re, result["im"])] if "im" in result else re


def rows_of(name, separator=None):
    with gzip.open(folder / name, "rt") as file:
        return [line.split(separator) for line in file if line.strip() and not line.startswith(("#", "--"))]


def judge(table, inputs, got, want, is_right):
    wrong = [row for row in zip(inputs, got, want, strict=True) if not is_right(*row)]
    for x, g, w in wrong[:5]:
        print(f"{table} at {x}: got {g}, want {w}")
    verdicts.append(bool(want) and not wrong)


def is_within(got, want, error):
    return got == want or (math.isfinite(want) and abs(got - want) <= error) or (math.isnan(got) and math.isnan(want))


def cpython_complex():
    def is_right(row, got, want):
        op, flags = row[1], row[7:]
        for part, sign_flag in ("real", "ignore-real-sign"), ("imag", "ignore-imag-sign"):
            g, w = getattr(got, part), getattr(want, part)
            # CPython 3.11 predates C17, which gives these parts a value.
            if op == "acosh" and float(row[2]) == 0 and row[3] == "nan" and part == "imag":
                g, w = abs(g), math.pi / 2
            zero, other = map(float, row[2:4] if op == "tanh" else row[3:1:-1])
            if (op, part) in (("tanh", "real"), ("tan", "imag")) and zero == 0 and not math.isfinite(other):
                w = zero
            if sign_flag in flags:
                g, w = abs(g), abs(w)
            least = 2e-15 if op.startswith("log") and part == "real" else 5e-323
            if not is_within(g, w, max(2e-15 * abs(w), least)):
                return False
            if g == w == 0 and math.copysign(1, g) != math.copysign(1, w):
                return False
        return True

    by_op = defaultdict(list)
    for row in rows_of("cpython/cmath_testcases.txt.gz"):
        if row[1] != "rect" or all(math.isfinite(float(x)) for x in row[2:4]):
            by_op[row[1]].append(row)
    for op, rows in by_op.items():
        z = [complex(float(row[2]), float(row[3])) for row in rows]
        if op == "polar":
            got = list(map(complex, call("abs", z, dtype="complex128"), call("angle", z, dtype="complex128")))
        elif op == "rect":
            got = call("polar", [x.real for x in z], [x.imag for x in z])
        else:
            got = call(op, z, dtype="complex128")
        judge(f"cpython complex {op}", rows, got, [complex(float(row[5]), float(row[6])) for row in rows], is_right)


def cpython_real():
    rows = rows_of("cpython/math_testcases.txt.gz")
    for op in sorted({row[1] for row in rows} - {"gamma"}):

        def is_right(x, got, want, op=op):
            ulps = 5 if op != "erfc" or x < 0 else 10 if x < 1 else 100 if x < 10 else 1000
            return is_within(got, want, max(ulps * math.ulp(want), 1e-15 if op == "lgamma" else 0))

        x, want = ([float(row[column]) for row in rows if row[1] == op] for column in (2, 4))
        judge(f"cpython {op}", x, call(op, x), want, is_right)


def numpy_tables():
    for path in sorted(folder.glob("numpy/umath-validation-set-*.csv.gz")):
        op = path.name.split("-")[-1].split(".")[0].replace("arc", "a")
        for dtype, code in ("float32", "f"), ("float64", "d"):
            size = struct.calcsize(code)
            rows = [row for row in rows_of(path, ",") if row[0].strip() == f"np.{dtype}"]
            if not rows:
                continue
            x, want = (
                [struct.unpack(f">{code}", int(row[column], 16).to_bytes(size, "big"))[0] for row in rows]
                for column in (1, 2)
            )
            ulps = max(int(row[3]) for row in rows)

            def is_right(_, got, want, code=code, ulps=ulps):
                g, w = (
                    int.from_bytes(struct.pack(f">{code}", abs(v)), "big") * (-1 if v < 0 else 1) for v in (got, want)
                )
                return math.isnan(got) == math.isnan(want) and (math.isnan(got) or abs(g - w) <= ulps)

            judge(f"numpy {op} {dtype}", x, call(op, x, dtype=dtype), want, is_right)


def numbers_of(name):
    return [[float(word) for word in row] for row in rows_of(f"{name}.txt.gz")]


def relative(name, op, inputs, column, tolerance=5 * EPSILON, rows=None):
    rows = rows or numbers_of(name)
    got = call(op, *([row[i] for row in rows] for i in inputs))
    arguments = [[row[i] for i in inputs] for row in rows]
    want = [row[column] for row in rows]
    judge(f"{name} {op}", arguments, got, want, lambda _, g, w: is_within(g, w, max(tolerance * abs(w), 5e-324)))


def boost_and_scipy():
    relative("boost/cbrt_data", "cbrt", [1], 0)
    relative("boost/digamma_data", "digamma", [0], 1)
    for part, tolerance in ("neg", 2e-13), ("root", 1e-15), ("small", 1e-15):
        relative(f"boost/digamma_{part}_data", "digamma", [0], 1, tolerance)
    for part, tolerance in ("", 6e-15), ("_large", 4e-14), ("_small", 5 * EPSILON):
        relative(f"boost/erf{part}_data", "erf", [0], 1)
        relative(f"boost/erf{part}_data", "erfc", [0], 2, tolerance)
    relative("boost/erf_inv_data", "erfinv", [0], 1)
    name = "boost/erfc_inv_data"
    relative(name, "special_ndtri", [0], 1, rows=[[p / 2, -math.sqrt(2) * x] for p, x in numbers_of(name)])
    relative("boost/factorials", "lgamma", [0], 2)
    for place in "0", "1", "2", "m10", "m55":
        relative(f"boost/near_{place}", "lgamma", [0], 2, 2e-10 if place == "2" else 5e-11)
    for part, lower, upper in (
        ("small", 5e-15, 1e-13),
        ("med", 2e-13, 2e-13),
        ("int", 2e-13, 4e-14),
        ("big", 1e-12, 1e-11),
    ):
        relative(f"boost/igamma_{part}_data", "igamma", [0, 1], 5, lower)
        relative(f"boost/igamma_{part}_data", "igammac", [0, 1], 3, upper)
    relative("scipy/gammainc", "igamma", [0, 1], 2, 1e-12)
    relative("scipy/gammaincc", "igammac", [0, 1], 2, 1e-11)
    relative("boost/log1p_expm1_data", "log1p", [0], 1)
    relative("boost/log1p_expm1_data", "expm1", [0], 2)
    for kind, ops in ("i", ("i0", "special_i1")), ("j", ("special_bessel_j0", "special_bessel_j1")):
        name = f"boost/bessel_{kind}_int_data"
        for order, op in enumerate(ops):
            relative(name, op, [1], 2, 1e-12, [row for row in numbers_of(name) if row[0] == order])
    for name in "boost/zeta_data", "boost/zeta_1_up_data":
        relative(name, "special_zeta", [0, 1], 2, rows=[[s, 1.0, value] for s, value in numbers_of(name) if s > 1])
    rows = numbers_of("scipy/log1p_expm1_complex")
    z = [complex(*row[:2]) for row in rows]
    for op, column in ("log1p", 2), ("expm1", 4):
        want = [complex(*row[column : column + 2]) for row in rows]
        got = call(op, z, dtype="complex128")
        judge(f"scipy complex {op}", z, got, want, lambda _, g, w: g == w or abs(g - w) <= 1e-14 * abs(w))


def fftw_transforms():
    """2 sum of x[n] cos(pi (n + a) (k + b) / m), or of the sines, is a bin of an FFT of 8 m points. x counts from 0."""
    kinds = {  # 2 a, 2 b, m less the length, and the samples that count half.
        "dct_1": (0, 0, -1, (0, -1)),
        "dct_2": (1, 0, 0, ()),
        "dct_3": (0, 1, 0, (0,)),
        "dct_4": (1, 1, 0, ()),
        "dst_1": (2, 2, 1, ()),
        "dst_2": (1, 2, 0, ()),
        "dst_3": (2, 1, 0, (-1,)),
        "dst_4": (1, 1, 0, ()),
    }
    with zipfile.ZipFile(folder / "scipy/fftw_double_ref.npz") as archive:
        for name in (name for name in archive.namelist() if name[:5] in kinds):
            a, b, extra, halved = kinds[name[:5]]
            length = int(name[6:-4])
            want = list(array.array("d", archive.read(name)[-8 * length :]))
            x = [2.0 * n for n in range(length)]
            for n in halved:
                x[n] /= 2
            padded = [0.0] * (8 * (length + extra))
            padded[a : a + 2 * length : 2] = x
            bins = call("fft_fft", padded)[b : b + 2 * length : 2]
            got = [z.real if name.startswith("dct") else -z.imag for z in bins]
            error = 8 * EPSILON * max(map(abs, want))
            judge(f"fftw {name}", range(length), got, want, lambda _, g, w, error=error: is_within(g, w, error))


for check in cpython_complex, cpython_real, numpy_tables, boost_and_scipy, fftw_transforms:
    check()
print(f"{verdicts.count(True)} of {len(verdicts)} tables hold")
sys.exit(0 if all(verdicts) else 1)

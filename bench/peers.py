"""Times PyTorch, NumPy and JAX on one core, on the workloads of argand_bench: peers.py REGEX OUTPUT.tsv"""

import math
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # Before the libraries count the cores.

import jax  # noqa: E402
import numpy as np  # noqa: E402
import torch  # noqa: E402

jax.config.update("jax_enable_x64", True)
torch.set_num_threads(1)

Formula = Callable[..., Any]  # Takes the library's namespace, then the operands.


@dataclass(frozen=True)
class Workload:
    names: list[str]
    formula: Formula
    shapes: list[tuple[int, ...]]
    dtype: str = "complex64"
    prepare: Callable[[Any], Any] = np.asarray  # Makes an operand from random elements.


def function(name: str) -> Formula:
    return lambda xp, *operands: getattr(xp, name)(*operands)


def transform(name: str) -> Formula:
    return lambda xp, signal: getattr(xp.fft, name)(signal)


def factorisation(name: str) -> Formula:
    return lambda xp, *operands: getattr(xp.linalg, name)(*operands)


def positive_definite(a: Any) -> Any:
    return a @ a.conj().mT + a.shape[-1] * np.eye(a.shape[-1])


def abs2(z: Any) -> Any:
    return z.real * z.real + z.imag * z.imag


def horner(_: Any, z: Any) -> Any:
    total = z * 0.5 + 0.25
    for degree in range(2, 9):
        total = total * z + 1 / degree
    return total


FUSED: dict[str, tuple[int, Formula]] = {
    "products": (4, lambda xp, a, b, c, d: a * b + c * xp.conj(d)),
    "wiener": (2, lambda xp, a, b: a * xp.conj(b) / (abs2(b) + 0.01)),
    "kerr": (1, lambda xp, a: a * xp.exp(0.3j * abs2(a))),
    "residual": (3, lambda xp, a, b, c: xp.sum(abs2(a * b - c))),
    "horner": (1, horner),
}


def workloads() -> Iterator[Workload]:
    for dtype in ("complex64", "complex128"):
        for name in ("div", "abs", "angle", "exp", "log", "sqrt", "sin", "tanh", "asin", "pow"):
            shapes = [(2**16,)] * (2 if name in ("div", "pow") else 1)
            yield Workload([f"function/{name}/{dtype}"], function(name.replace("div", "divide")), list(shapes), dtype)
    for power in (16, 22):
        for name, count in (("add", 2), ("mul", 2), ("sum", 1), ("vdot", 2)):
            names = [f"stream/{name}/2^{power}/{layout}" for layout in ("planar", "interleaved")]
            yield Workload(names, function(name.replace("mul", "multiply")), [(2**power,)] * count)
        for name, (count, formula) in FUSED.items():
            yield Workload([f"fused/{name}/2^{power}"], formula, [(2**power,)] * count)
    for dtype in ("complex64", "complex128"):
        for size in (64, 256, 1024):
            yield Workload([f"matmul/{size}/{dtype}"], function("matmul"), [(size, size)] * 2, dtype)
    for size in (4, 8):
        shape, label = (4096, size, size), f"{size}x{size}"
        yield Workload([f"batched/bmm/{label}"], function("matmul"), [shape] * 2)
        yield Workload([f"batched/solve/{label}"], factorisation("solve"), [shape, (4096, size, 1)])
        yield Workload([f"batched/inv/{label}"], factorisation("inv"), [shape])
        yield Workload([f"batched/cholesky/{label}"], factorisation("cholesky"), [shape], prepare=positive_definite)
    for batch, length in ((1024, 64), (64, 1024), (1, 2**16), (1, 2**20), (64, 1000), (64, 1009)):
        yield Workload([f"fft/{batch}x{length}"], transform("fft"), [(batch, length)])
    yield Workload(["fft/1024x1024/2d"], transform("fft2"), [(1024, 1024)])
    yield Workload(["fft/64x1024/real"], transform("rfft"), [(64, 1024)], "float32")
    yield Workload(["fft/64x1024/complex128"], transform("fft"), [(64, 1024)], "complex128")
    yield Workload(["call/mul/16"], function("multiply"), [(16,)] * 2)


def best_seconds(run: Callable[[], Any]) -> float:
    best, spent, rounds, repeats = math.inf, 0.0, 0, 1
    while rounds < 4 or spent < 0.25:
        start = time.perf_counter()
        for _ in range(repeats):
            run()
        seconds = time.perf_counter() - start
        best, spent, rounds = min(best, seconds / repeats), spent + seconds, rounds + 1
        repeats = math.ceil(2e-3 / best)
    return best


def contenders(workload: Workload) -> dict[str, Callable[[], Any]]:
    generator = np.random.default_rng(1)
    parts = [generator.uniform(-2, 2, (2, *shape)) for shape in workload.shapes]
    elements = [re + 1j * im if "complex" in workload.dtype else re for re, im in parts]
    arrays = [workload.prepare(operand).astype(workload.dtype) for operand in elements]
    jitted = jax.jit(partial(workload.formula, jax.numpy))
    on_device = [jax.numpy.asarray(array) for array in arrays]
    return {
        "NumPy": partial(workload.formula, np, *arrays),
        "PyTorch": partial(workload.formula, torch, *map(torch.from_numpy, arrays)),
        "JAX": lambda: jitted(*on_device).block_until_ready(),
    }


def main(pattern: str, path: str) -> None:
    print(f"NumPy {np.__version__}, PyTorch {torch.__version__}, JAX {jax.__version__}")
    with open(path, "w", encoding="utf-8") as output:
        for workload in workloads():
            if not any(re.search(pattern, name) for name in workload.names):
                continue
            print(workload.names[0], flush=True)
            runs = contenders(workload)
            want = runs["NumPy"]()
            for peer, run in runs.items():
                if not np.abs(np.asarray(run()) - want).max() <= 1e-3 * np.abs(want).max():
                    sys.exit(f"{workload.names[0]}: {peer} and NumPy compute different results")
                seconds = best_seconds(run)
                output.writelines(f"{name}\t{peer}\t{seconds}\n" for name in workload.names)


if __name__ == "__main__":
    main(*sys.argv[1:])

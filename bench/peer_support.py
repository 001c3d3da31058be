"""What the scripts that run peers share: formulas, the inputs of argand_bench, its timing and its files."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Formula = Callable[..., Any]  # Takes the library's namespace, then the operands.


def function(name: str) -> Formula:
    return lambda xp, *operands: getattr(xp, name)(*operands)


def transform(name: str) -> Formula:
    return lambda xp, signal: getattr(xp.fft, name)(signal)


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


def best_seconds(run: Callable[[], Any]) -> float:
    best, spent, rounds, repeats = math.inf, 0.0, 0, 1
    while rounds < 3 or spent < 0.06:
        start = time.perf_counter()
        for _ in range(repeats):
            run()
        seconds = time.perf_counter() - start
        best, spent, rounds = min(best, seconds / repeats), spent + seconds, rounds + 1
        repeats = math.ceil(2e-3 / best)
    return best


def uniform(shape: tuple[int, ...], dtype: str, seed: int) -> Any:
    bits = np.random.RandomState(seed).randint(2**32, size=(*shape, 2), dtype=np.uint32)
    numbers = (bits * 2.0**-30 - 2).view(np.complex128)[..., 0]
    return (numbers if "complex" in dtype else numbers.real).astype(dtype)


def save_result(paths: list[Path], elements: Any, is_whole: bool = False) -> None:
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, elements if is_whole else elements[:: elements.size // 1000 + 1])


def save_time(paths: list[Path], seconds: float) -> None:
    for path in paths:
        path.with_suffix(".seconds").write_text(str(seconds))

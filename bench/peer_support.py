"""What the scripts that run peers share: the inputs of argand_bench, its way of timing, and the files that it reads."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np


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

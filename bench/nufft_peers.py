"""Runs FINUFFT and ducc0 on one core, on the NUFFT workloads of argand_bench: nufft_peers.py REGEX FOLDER

Each gets its fastest setting whose error, measured against the direct sum, is within Argand's tolerance.
"""

import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import ducc0
import finufft
import numpy as np
from peer_support import best_seconds, save_result, save_time, uniform

EPS = 1e-4
JOBS = [
    ("2^18 modes", (2**18,), 10**6, 1),
    ("256x256, batch 8", (256, 256), 200_000, 8),
    ("64x64x64", (64, 64, 64), 10**6, 1),
]

Run = Callable[[], Any]


def by_finufft(x: Any, points: Any, shape: tuple[int, ...], adjoint: bool, out: Any) -> Iterator[Run]:
    """On a large grid its single precision cannot reach the tolerance, so double precision is among the settings."""
    for dtype, real in (("complex64", "float32"), ("complex128", "float64")):
        for factor in (2.0, 1.25):
            for eps in (3 * EPS, EPS, EPS / 3):
                plan = finufft.Plan(
                    1 if adjoint else 2, shape, len(x), eps, 1 if adjoint else -1, dtype, nthreads=1, upsampfac=factor
                )
                plan.setpts(*np.ascontiguousarray(points.T, real))
                yield partial(plan.execute, x.astype(dtype), out.astype(dtype))


def by_ducc(x: Any, points: Any, shape: tuple[int, ...], adjoint: bool, out: Any) -> Iterator[Run]:
    for eps in (10 * EPS, 5 * EPS, 2 * EPS, EPS):
        plan = ducc0.nufft.plan(nu2u=adjoint, coord=points, grid_shape=shape, epsilon=eps, nthreads=1)
        yield (
            partial(plan.nu2u, forward=False, points=x, out=out)
            if adjoint
            else partial(plan.u2nu, forward=True, grid=x, out=out)
        )


def direct_sums(x: Any, points: Any, shape: tuple[int, ...], adjoint: bool, places: Any) -> Any:
    modes = np.indices(shape).reshape(len(shape), -1).T - np.array(shape) // 2
    summed, kept = (points, modes) if adjoint else (modes, points)
    return np.array(
        [np.exp((1j if adjoint else -1j) * (summed @ kept[place].astype(float))) @ x.ravel() for place in places]
    )


def main(pattern: str, output: str) -> None:
    print(f"FINUFFT {finufft.__version__}, ducc0 {ducc0.__version__}")
    for label, shape, count, batch in JOBS:
        for adjoint in (False, True):
            name = f"nufft/{label}/{'adjoint' if adjoint else 'forward'}"
            if not re.search(pattern, name):
                continue
            points = (uniform((count, len(shape)), "float64", 2) * (np.pi / 2)).astype(np.float32)
            x = uniform((batch, *((count,) if adjoint else shape)), "complex64", 1)
            out = np.zeros((batch, *(shape if adjoint else (count,))), np.complex64)
            places = np.random.RandomState(3).randint(out[0].size, size=60)
            want = direct_sums(x[0], points, shape, adjoint, places)
            for peer, settings in (("FINUFFT", by_finufft), ("ducc0", by_ducc)):
                timed = []
                for run in settings(x, points, shape, adjoint, out):
                    error = np.linalg.norm(run().ravel()[places] - want) / np.linalg.norm(want)
                    if error <= EPS:
                        timed.append((best_seconds(run), error, run))
                seconds, error, run = min(timed, key=lambda entry: entry[0])
                print(f"{name}: {peer} has an error of {error:.1e}", flush=True)
                save_result([Path(output, name, peer)], run().ravel())
                save_time([Path(output, name, peer)], min(seconds, *(best_seconds(run) for _ in range(4))))


if __name__ == "__main__":
    main(*sys.argv[1:])

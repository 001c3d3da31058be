"""Runs PyTorch, NumPy, SciPy and JAX on one core, on the workloads and inputs of argand_bench: peers.py REGEX FOLDER

For each workload and peer it leaves the time and a sample of the result, which argand_bench checks against its own.
"""

import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # Before the libraries count the cores.

import jax  # noqa: E402
import numpy as np  # noqa: E402
import scipy  # noqa: E402
import torch  # noqa: E402
from peer_support import (  # noqa: E402
    FUSED,
    Formula,
    abs2,
    best_seconds,
    function,
    save_result,
    save_time,
    transform,
    uniform,
)
from torch._subclasses.complex_tensor import ComplexTensor  # noqa: E402

jax.config.update("jax_enable_x64", True)
torch.set_num_threads(1)
torch.set_grad_enabled(False)
np.seterr(all="ignore")


@dataclass(frozen=True)
class Workload:
    names: list[str]
    formula: Formula
    shapes: list[tuple[int, ...]]
    dtype: str = "complex64"
    prepare: Callable[[Any], Any] = np.asarray  # Makes an operand from random elements.
    is_timed: bool = True  # Otherwise it is judged for accuracy, on `ordinary_then_wide` inputs.
    differentiated: tuple[int, ...] = ()  # If any, the job is the loss and its gradient for these operands.
    is_for_scipy: bool = False  # Then the formula takes scipy.signal, and no other peer has it.


def factorisation(name: str) -> Formula:
    return lambda xp, *operands: getattr(xp.linalg, name)(*operands)


def positive_definite(a: Any) -> Any:
    return a @ a.conj().mT + a.shape[-1] * np.eye(a.shape[-1])


def hologram(xp: Any, phase: Any, target: Any) -> Any:
    return xp.sum((xp.abs(xp.fft.fft2(xp.exp(1j * phase), norm="ortho")) - xp.abs(target)) ** 2)


SCAN = np.arange(144)
CORNERS = (SCAN // 12 * 16 + SCAN * 7 % 13) * 256 + SCAN % 12 * 16 + SCAN * 5 % 11
PATCHES = CORNERS[:, None, None] + np.arange(64)[:, None] * 256 + np.arange(64)


def ptychography(xp: Any, specimen: Any, probe: Any, measured: Any) -> Any:
    waves = specimen.reshape(-1)[xp.asarray(PATCHES)] * probe
    return xp.sum((xp.abs(xp.fft.fft2(waves, norm="ortho")) - xp.abs(measured.real)) ** 2)


QUBITS = 14
BITS = np.arange(2**QUBITS)[:, None] >> np.arange(QUBITS) & 1
ENTANGLER = (1 - 2 * ((BITS[:, 1:] & BITS[:, :-1]).sum(1) % 2)).astype(np.float32)
BONDS = (1 - 2 * (BITS[:, 1:] ^ BITS[:, :-1])).sum(1).astype(np.float32)
VACUUM = np.eye(1, 2**QUBITS, dtype=np.complex64)[0]


def vqe(xp: Any, angles: Any) -> Any:
    cos, sin = xp.cos(angles / 2) + 0j, xp.sin(angles / 2) + 0j
    about_y = xp.stack([cos, -sin, sin, cos], -1)
    about_z = xp.stack([cos - 1j * sin, 0 * sin, 0 * sin, cos + 1j * sin], -1)
    state = xp.asarray(VACUUM)
    for layer in range(4):
        for qubit in range(QUBITS):
            for kind, gates in enumerate((about_y, about_z)):
                # Each pass moves its qubit to the end, which is the quickest way in both libraries.
                columns = state.reshape(2, -1) if kind == 0 else state
                state = gates[layer, qubit, kind].reshape(2, 2) @ columns
            state = state.T.reshape(-1)
        state = state * xp.asarray(ENTANGLER)
    energy = -xp.sum(abs2(state) * xp.asarray(BONDS))
    for qubit in range(QUBITS):
        halves = state.reshape(2**qubit, 2, -1)
        energy = energy - 2 * xp.sum((xp.conj(halves[:, 0]) * halves[:, 1]).real)
    return energy


def workloads() -> Iterator[Workload]:
    for dtype in ("complex64", "complex128"):
        for name in ("div", "abs", "angle", "exp", "log", "sqrt", "sin", "tanh", "asin", "pow"):
            shapes = [(2**16,)] * (2 if name in ("div", "pow") else 1)
            formula = function(name.replace("div", "divide"))
            yield Workload([f"function/{name}/{dtype}"], formula, list(shapes), dtype)
            yield Workload([f"function/{name}/{dtype}/accuracy"], formula, list(shapes), dtype, is_timed=False)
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
    yield Workload(["fft/1x1024x1024/2d"], transform("fft2"), [(1024, 1024)])
    yield Workload(["fft/64x1024/real"], transform("rfft"), [(64, 1024)], "float32")
    yield Workload(["fft/64x1024/complex128"], transform("fft"), [(64, 1024)], "complex128")
    yield Workload(["gradient/hologram"], hologram, [(512, 512)] * 2, "float32", differentiated=(0,))
    yield Workload(
        ["gradient/ptychography"], ptychography, [(256, 256), (64, 64), (144, 64, 64)], differentiated=(0, 1)
    )
    yield Workload(["gradient/vqe"], vqe, [(4, QUBITS, 2)], "float32", differentiated=(0,))
    yield from signal_workloads()


def signal_workloads() -> Iterator[Workload]:
    sos = scipy.signal.butter(8, 0.2, output="sos").astype(np.float32)
    taps = scipy.signal.firwin(64, 0.25).astype(np.float32)
    jobs: list[tuple[str, Formula, tuple[int, ...], str]] = [
        ("sosfilt/mono", lambda s, x: s.sosfilt(sos, x), (2**18,), "float32"),
        ("sosfilt/iq", lambda s, x: s.sosfilt(sos, x), (2**18,), "complex64"),
        ("sosfilt/64 channels", lambda s, x: s.sosfilt(sos, x), (64, 2**12), "float32"),
        ("resample_poly/147:160", lambda s, x: s.resample_poly(x, 147, 160), (2**18,), "float32"),
        ("upfirdn/up 4", lambda s, x: s.upfirdn(taps, x, up=4), (2**16,), "complex64"),
        ("upfirdn/down 4", lambda s, x: s.upfirdn(taps, x, down=4), (2**18,), "complex64"),
        ("welch", lambda s, x: s.welch(x, nperseg=1024, return_onesided=False)[1], (2**18,), "complex64"),
    ]
    for name, formula, shape, dtype in jobs:
        yield Workload([f"signal/{name}"], formula, [shape], dtype, is_for_scipy=True)


def ordinary_then_wide(dtype: str, seed: int) -> Any:
    ordinary = uniform((2**13,), dtype, seed)
    exponents = uniform((2**13,), "complex128", seed + 100).view(np.float64) * (63 if dtype == "complex64" else 511)
    wide = np.ldexp(ordinary.view(ordinary.real.dtype), np.floor(exponents).astype(np.int32))
    return np.concatenate([ordinary, wide.view(dtype)])


def gradient_contenders(workload: Workload, tensors: list[Any], on_device: list[Any]) -> dict[str, Callable[[], Any]]:
    """Each gives the first gradient. JAX's is the conjugate of PyTorch's."""
    leaves = [tensors[position].requires_grad_() for position in workload.differentiated]
    both = jax.value_and_grad(partial(workload.formula, jax.numpy), workload.differentiated)

    def by_torch() -> Any:
        with torch.enable_grad():
            return torch.autograd.grad(workload.formula(torch, *tensors), leaves)[0].resolve_conj()

    def conjugated(*operands: Any) -> Any:
        value, gradients = both(*operands)
        return gradients[0].conj(), gradients[1:], value

    jitted = jax.jit(conjugated)
    return {"PyTorch": by_torch, "JAX": lambda: jax.block_until_ready(jitted(*on_device))[0]}


def contenders(workload: Workload) -> dict[str, Callable[[], Any]]:
    dtype = workload.dtype
    arrays = [
        workload.prepare(uniform(shape, dtype, seed)).astype(dtype)
        if workload.is_timed
        else ordinary_then_wide(dtype, seed)
        for seed, shape in enumerate(workload.shapes, start=1)
    ]
    if workload.is_for_scipy:
        return {"SciPy": partial(workload.formula, scipy.signal, *arrays)}
    tensors = [torch.from_numpy(array) for array in arrays]
    jitted = jax.jit(partial(workload.formula, jax.numpy))
    on_device = [jax.numpy.asarray(array) for array in arrays]
    if workload.differentiated:
        return gradient_contenders(workload, tensors, on_device)
    runs: dict[str, Callable[[], Any]] = {
        "NumPy": partial(workload.formula, np, *arrays),
        "PyTorch": partial(workload.formula, torch, *tensors),
        "JAX": lambda: jitted(*on_device).block_until_ready(),
    }
    if "complex" in dtype:
        split = partial(workload.formula, torch, *map(ComplexTensor.from_interleaved, tensors))
        try:
            got, want = elements(split()), elements(runs["NumPy"]())
            if not workload.is_timed or np.abs(got - want).max() <= 1e-4 * np.abs(want).max():
                runs["ComplexTensor"] = split
            else:
                print("  ComplexTensor is left out: its result differs from NumPy's")
        except (TypeError, RuntimeError):
            print("  ComplexTensor is left out: it lacks an op")
    return runs


def elements(result: Any) -> Any:
    return np.ravel(np.asarray(result.as_interleaved() if isinstance(result, ComplexTensor) else result))


def main(pattern: str, output: str) -> None:
    print(f"NumPy {np.__version__}, SciPy {scipy.__version__}, PyTorch {torch.__version__}, JAX {jax.__version__}")
    found = np.show_config("dicts")["SIMD Extensions"]["found"]
    print(f"PyTorch runs {torch.backends.cpu.get_cpu_capability()}, and NumPy {' '.join(found)}")
    rivals: list[tuple[list[Path], Callable[[], Any], float]] = []
    for workload in workloads():
        if not any(re.search(pattern, name) for name in workload.names):
            continue
        print(workload.names[0], flush=True)
        runs = contenders(workload)
        times = {peer: best_seconds(run) for peer, run in runs.items() if workload.is_timed}
        for peer, run in runs.items():
            paths = [Path(output, name, peer) for name in workload.names]
            save_result(paths, elements(run()), is_whole=not workload.is_timed)
            if workload.is_timed:
                save_time(paths, times[peer])
                if times[peer] < 2 * min(times.values()):
                    rivals.append((paths, run, times[peer]))
    print("Timing the closest peers twice more, as argand_bench does its contenders", flush=True)
    for _ in range(2):
        rivals = [(paths, run, min(seconds, best_seconds(run))) for paths, run, seconds in rivals]
    for paths, _run, seconds in rivals:
        save_time(paths, seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])

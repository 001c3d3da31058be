"""Runs PyTorch, CuPy and JAX on the workloads of argand_device_bench: device_peers.py DEVICE POWER REGEX FOLDER

A peer that is not installed, or cannot reach the device, is left out. For a device that is not CUDA's they use the CPU.
"""

import importlib
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from peer_support import FUSED, Formula, abs2, function, save_result, save_time, transform, uniform

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # The others need memory too.

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Peer:
    name: str
    xp: Any
    to_device: Callable[[Any], Any]
    to_host: Callable[[Any], Any]
    wait: Callable[[Any], Any]  # Takes the last result.
    compile: Callable[[Any], Any] = lambda formula: formula


def pytorch(number: int | None) -> Peer:
    torch = importlib.import_module("torch")
    device = "cpu" if number is None else f"cuda:{number}"
    return Peer(
        f"PyTorch {torch.__version__}",
        torch,
        lambda array: torch.from_numpy(array).to(device),
        lambda result: result.resolve_conj().cpu().numpy(),
        lambda _: number is None or torch.cuda.synchronize(device),
    )


def cupy(number: int | None) -> Peer:
    if number is None:
        raise RuntimeError("it needs CUDA")
    cp = importlib.import_module("cupy")
    device = cp.cuda.Device(number)
    device.use()
    return Peer(f"CuPy {cp.__version__}", cp, cp.asarray, cp.asnumpy, lambda _: device.synchronize())


def jax(number: int | None) -> Peer:
    module = importlib.import_module("jax")
    module.config.update("jax_default_matmul_precision", "highest")  # Its default rounds float32 operands.
    device = module.devices("cpu" if number is None else "cuda")[number or 0]
    to_device = partial(module.device_put, device=device)
    return Peer(f"JAX {module.__version__}", module.numpy, to_device, np.asarray, module.block_until_ready, module.jit)


def filtered(xp: Any, x: Any, h: Any) -> Any:
    return xp.fft.ifft(xp.fft.fft(x) * h)


def split_step(xp: Any, x: Any, h: Any) -> Any:
    return filtered(xp, x * xp.exp(0.3j * abs2(x)), h)


def workloads(power: int) -> Iterator[tuple[str, list[Shape], Formula]]:
    count = 2**power
    yield "copy/clone", [(count,)], lambda xp, x: x.clone() if xp.__name__ == "torch" else xp.copy(x)
    yield "eager/mul", [(count,)] * 2, lambda _, a, b: a * b
    yield "eager/div", [(count,)] * 2, lambda _, a, b: a / b
    yield "eager/pow", [(count,)] * 2, lambda _, a, b: a**b
    for name in ["abs", "exp", "log", "sqrt", "tanh", "asin", "sum"]:
        yield f"eager/{name}", [(count,)], function("arcsin" if name == "asin" else name)
    for name, (operands, formula) in FUSED.items():
        yield f"fused/{name}", [(count,)] * operands, formula
    for n in [64, 256, 1000, 1009, 1024, 4096, 2**16, 2**20]:
        yield f"fft/{n}", [(count // n, n)], transform("fft")
    images = (count >> 20, 1024, 1024)
    yield "fft/2-D", [images], transform("fft2")
    yield "fft/3-D", [(2 ** ((power + 1) // 3),) * 3], transform("fftn")
    for n in [1024, 4096]:
        yield f"spectral/filter_{n}", [(count // n, n), (n,)], filtered
    lines: list[Shape] = [(count // 1024, 1024), (1024,)]
    yield "spectral/spectrogram", lines, lambda xp, x, window: abs2(xp.fft.fft(x * window.real))
    yield "spectral/split_step", lines, split_step
    yield "spectral/filter_2-D", [images, (1024, 1024)], lambda xp, x, h: xp.fft.ifft2(xp.fft.fft2(x) * h)
    yield "product/mm", [(2 ** (power // 2 - 1),) * 2] * 2, function("matmul")
    for n in [4, 8]:
        yield f"batched/bmm_{n}", [(count >> 8, n, n)] * 2, function("matmul")
        yield f"batched/solve_{n}", [(count >> 8, n, n), (count >> 8, n, 1)], lambda xp, a, b: xp.linalg.solve(a, b)
    yield "small/mul", [(4096,)] * 2, lambda _, a, b: a * b
    yield "small/split_step", [(4096,)] * 2, split_step


def best_seconds(peer: Peer, run: Callable[[], Any]) -> float:
    """The best of rounds of 10 ms, each of which waits once."""
    best, repeats = 1e9, 1
    for _ in range(8):
        start = time.perf_counter()
        for _ in range(repeats):
            result = run()
        peer.wait(result)
        best = min(best, (time.perf_counter() - start) / repeats)
        repeats = int(0.01 / best) + 1
    return best


def main(device: str, power: str, pattern: str, output: str) -> None:
    runtime, _, number = device.partition(":")
    peers = []
    for load in [pytorch, cupy, jax]:
        try:
            peer = load(int(number or 0) if runtime in ("cuda", "gpu") else None)
            peer.to_device(np.zeros(1, np.float32))
            peers.append(peer)
        except (ImportError, RuntimeError, AssertionError) as error:
            print(f"{load.__name__} is left out: {error}")
    for name, shapes, formula in workloads(int(power)):
        if not name.startswith("copy/") and not re.search(pattern, name):
            continue
        print(name, flush=True)
        arrays = [np.resize(uniform((65537,), "complex64", seed), shape) for seed, shape in enumerate(shapes, start=1)]
        for peer in peers:
            run = partial(peer.compile(partial(formula, peer.xp)), *map(peer.to_device, arrays))
            result = run().reshape(-1)
            paths = [Path(output, name, f"{peer.name}.npy")]
            save_result(paths, peer.to_host(result[:: len(result) // 1000 + 1]), is_whole=True)
            save_time(paths, best_seconds(peer, run))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Files go both ways between NumPy and the ranks, and outlast a job that dies: with_numpy.py MPIEXEC TESTS"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np


def main(launcher: str, tests: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "field.npy")

        def run(ranks: int, name: str, quiet: bool = False) -> int:
            command = [
                str(Path(__file__).with_name("launch.sh")),
                launcher,
                str(ranks),
                tests,
                f"--gtest_filter=Slow.{name}",
            ]
            settings = {**os.environ, "ARGAND_TEST_FILE": str(path)}
            return subprocess.run(command, env=settings, capture_output=quiet, check=False).returncode

        field = np.random.default_rng(1).standard_normal((30, 17, 12, 2)) @ [1, 1j]
        for ranks, stored in (3, field), (4, np.asfortranarray(field)), (7, field.real.astype(">f8")):
            np.save(path, stored)
            assert run(ranks, "TransformsAFile") == 0
            np.testing.assert_allclose(np.load(path), np.fft.fftn(stored), rtol=0, atol=1e-11)

        before = path.read_bytes()
        assert run(3, "DiesWhileSaving", quiet=True) not in (0, 124), "the job must end, and not by its time limit"
        assert list(Path(folder).glob(".argand-*.tmp")), "the job must have begun to write"
        assert path.read_bytes() == before


if __name__ == "__main__":
    main(*sys.argv[1:])

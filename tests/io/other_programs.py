"""What Argand writes opens in other programs, and theirs in Argand: other_programs.py ARGAND_CONVERT"""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import unittest
import wave
import zipfile
from pathlib import Path

import h5py
import ml_dtypes
import numpy as np
import safetensors.numpy
import scipy.io
import scipy.sparse
from PIL import Image
from scipy.io import wavfile

CONVERT = Path(sys.argv.pop(1)).resolve()
RANDOM = np.random.default_rng(1)
Z = RANDOM.uniform(-1, 1, (3, 4, 5)) + 1j * RANDOM.uniform(-1, 1, (3, 4, 5))
ARRAYS = {
    "b": Z.real > 0,
    **{name: (Z.real * 100).astype(name) for name in ("int8", "int16", "int32", "int64", "float32", "float64")},
    "bytes": np.arange(6, dtype="u1").reshape(2, 3),
    "c8": Z.astype("c8"),
    "none": np.zeros((0, 3)),
    "long": RANDOM.uniform(size=(2, 300_001)).astype("f4"),
}
UNSIGNED = {name: np.array([[0, 2**bits - 1]], name) for name, bits in (("uint16", 16), ("uint32", 32), ("uint64", 63))}


def convert(*words):
    run = subprocess.run([CONVERT, *words], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise OSError(run.stderr)


def saved(path, arrays, *options):
    np.savez("in.npz", **arrays)
    convert("in.npz", path, *options)
    return path


def loaded(path, *options):
    convert(path, "out.npz", *options)
    return dict(np.load("out.npz"))


class Files(unittest.TestCase):
    def setUp(self):
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))

    def same(self, got, want):
        self.assertEqual(sorted(got), sorted(want))
        for name, array in want.items():
            widened = array.dtype.kind == "u" and array.itemsize > 1
            np.testing.assert_array_equal(got[name], array, name, strict=not widened and array.dtype.isnative)

    def test_mat(self):
        arrays = {**ARRAYS, "c16": Z}
        for options in ([], ["compressed"]):
            got = scipy.io.loadmat(saved("a.mat", arrays, *options))
            self.same({name: got[name].astype(bool) if name == "b" else got[name] for name in arrays}, arrays)
            self.assertIn(("b", Z.shape, "logical"), scipy.io.whosmat("a.mat"))
            others = {"text": "hi", "cell": np.array([1, "a"], object), "sparse": scipy.sparse.eye(2).tocsc()}
            nested = {"s": {"note": "x", "inner": {"z": Z}, "rate": np.array([[2.5]])}}
            scipy.io.savemat("b.mat", {**others, **arrays, **UNSIGNED, **nested}, do_compression=bool(options))
            self.same(loaded("b.mat"), {**arrays, **UNSIGNED, "s/inner/z": Z, "s/rate": np.array([[2.5]])})
            self.same(loaded("b.mat", "c16=1,2"), {"c16": Z[1:]})

    def test_mat_73(self):
        with h5py.File(saved("a.mat", {**ARRAYS, "c16": Z}, "7.3", "compressed")) as file:
            np.testing.assert_array_equal(file["c16"][()].view("c16").T, Z)
            self.assertEqual(file["int16"].attrs["MATLAB_class"], b"int16")
        self.assertEqual(scipy.io.matlab.matfile_version("a.mat"), (2, 0))
        listing = subprocess.run(["matdump", "-f", "whos", "a.mat"], capture_output=True, text=True, check=True).stdout
        self.assertRegex(listing, r"c16 +3x4x5 .*mxDOUBLE_CLASS")
        self.assertRegex(listing, r"none +0x3 ")
        self.same(loaded("a.mat"), {**ARRAYS, "c16": Z})

    def test_hdf5(self):
        arrays = {**ARRAYS, "a/b/größe": Z, "half": Z.real.astype("f2"), "scalar": np.array(2.5)}
        for options in ([], ["compressed"]):
            with h5py.File(saved("a.h5", arrays, *options)) as file:
                self.same({name: file[name][...] for name in arrays}, arrays)
        arrays.update(UNSIGNED, big=Z.astype(">c8"))
        for options in ({}, {"compression": "gzip", "shuffle": True, "fletcher32": True}):
            with h5py.File("b.h5", "w", libver=("earliest", "v110")) as file:
                for name, array in arrays.items():
                    file.create_dataset(name, data=array, **(options if array.size > 1 else {}))
                file.update(text="hi", records=np.zeros(2, "i4,f4,f4"), void=h5py.Empty("f"), kind=np.dtype("f4"))
                file["loop"] = h5py.SoftLink("/loop")
            self.same(loaded("b.h5"), arrays)
            self.same(loaded("b.h5", "/big=2,9"), {"/big": Z.astype("c8")[2:]})

    def test_hdf5_spellings(self):
        head = np.dtype([("version", "u2"), ("flags", "u8"), ("number_of_samples", "u2"), ("active_channels", "u2")])
        floats = h5py.vlen_dtype("f4")
        readouts = np.zeros(4, [("head", head), ("traj", floats), ("data", floats)])
        for i, samples in enumerate([Z[0, :, :2], *Z]):
            readouts[i] = (1, 0, *samples.shape[::-1]), np.zeros(0, "f4"), samples.astype("c8").ravel().view("f4")
        with h5py.File("a.h5", "w") as file:
            file["image"] = Z.astype("c8").view([("real", "f4"), ("imag", "f4")])
            file["whole"] = np.array([(1, -2)], [("Im", "i2"), ("Re", "i2")])
            file.create_dataset("dataset/data", data=readouts, maxshape=[None])
            file.create_dataset("fast", data=Z, compression="lzf")
        self.same(loaded("a.h5", "image=0,3"), {"image": Z.astype("c8")})
        self.same(loaded("a.h5", "whole=0,1"), {"whole": np.array([-2 + 1j], "c8")})
        self.same(loaded("a.h5", "dataset/data=1,3"), {"dataset/data": Z.astype("c8")})
        self.assertRaisesRegex(OSError, "acquisition 0 has", loaded, "a.h5", "dataset/data=0,4")
        self.assertRaisesRegex(OSError, "lzf", loaded, "a.h5", "fast=0,1")

    def test_hdf5_stays_in_its_file(self):
        Z.real.tofile("raw.bin")
        with h5py.File("other.h5", "w") as file:
            file["group/z"] = Z.real
        with h5py.File("a.h5", "w") as file:
            file.update(link=h5py.ExternalLink("other.h5", "group/z"), far=h5py.ExternalLink("other.h5", "group"))
            file["soft"] = h5py.SoftLink("/far/z")
            file.create_dataset("stored", Z.shape, "f8", external="raw.bin")
            layout = h5py.VirtualLayout(Z.shape, "f8")
            layout[:] = h5py.VirtualSource("other.h5", "group/z", Z.shape)
            file.create_virtual_dataset("virtual", layout)
            file.create_dataset("huge", (2**20, 2**20), "f4", chunks=(64, 64))
        for name in ("link", "far/z", "soft", "stored", "virtual"):
            self.assertRaisesRegex(OSError, "in another file", loaded, "a.h5", f"{name}=0,3")
            self.same(loaded("a.h5", f"{name}=0,3", "follow"), {name: Z.real})
        self.assertRaisesRegex(OSError, "over the limit", loaded, "a.h5")
        self.same(loaded("a.h5", "huge=5,1"), {"huge": np.zeros((1, 2**20), "f4")})

    def test_safetensors(self):
        arrays = {**ARRAYS, 'a "name"\n': Z.real.astype("f2"), "scalar": np.array(2.5)}
        self.same(safetensors.numpy.load_file(saved("a.safetensors", arrays)), arrays)
        others = {"brain": np.array([1.5], ml_dtypes.bfloat16), "tiny": np.array([1], ml_dtypes.float8_e4m3fn)}
        safetensors.numpy.save_file({**arrays, **UNSIGNED, **others}, "b.safetensors", {"format": "np"})
        self.same(loaded("b.safetensors"), {**arrays, **UNSIGNED, "brain": np.array([1.5], "f4")})

    def test_wav(self):
        samples = np.round(Z.real.reshape(-1, 3)[:19] * 127).astype("f4") / 128
        for datatype, width in (("ru8", 1), ("ri16", 2), ("ri24", 3), ("ri32", 4)):
            whole = (samples * 2 ** (8 * width - 1)).astype("<i4") + (128 if width == 1 else 0)
            frames = whole.reshape(-1, 1).view("u1")[:, :width].tobytes()
            with wave.open(saved("a.wav", {"x": samples}, datatype)) as file:
                self.assertEqual(file.getparams()[:4], (3, width, 44100, 19))
                self.assertEqual(file.readframes(99), frames)
            with wave.open("b.wav", "w") as file:
                file.setparams((3, width, 8000, 0, "NONE", ""))
                file.writeframes(frames)
            self.same(loaded("b.wav"), {"x": samples})
        for array in (samples, samples.astype("f8")):
            self.same({"x": wavfile.read(saved("a.wav", {"x": array}))[1]}, {"x": array})
            wavfile.write("b.wav", 8000, array)
            self.same(loaded("b.wav"), {"x": array})
        wavfile.write("b.wav", 8000, (samples * 2.0**63).astype("i8"))
        self.same(loaded("b.wav"), {"x": samples})

    def test_sigmf_archives(self):
        samples = Z.ravel().astype("c8")
        name = "größe" + "s" * 120
        for extension in ("", ".gz", ".zip"):
            path = saved(f"{name}.sigmf{extension}", {"x": samples})
            with zipfile.ZipFile(path) if extension == ".zip" else tarfile.open(path) as archive:
                opened = archive.open if extension == ".zip" else archive.extractfile
                meta, data = (opened(f"{name}/{name}.sigmf-{kind}").read() for kind in ("meta", "data"))
            self.assertEqual(json.loads(meta)["global"]["core:datatype"], "cf32_le")
            self.assertEqual(data, samples.tobytes())
        for mode, form in (("w", tarfile.PAX_FORMAT), ("w:gz", tarfile.GNU_FORMAT)):
            with tarfile.open("b.sigmf", mode, format=form) as archive:
                for stem in (f"./{name}", "a/b"):
                    for kind, contents in (("data", data), ("meta", meta)):
                        entry = tarfile.TarInfo(f"{stem}.sigmf-{kind}")
                        entry.size = len(contents)
                        archive.addfile(entry, io.BytesIO(contents))
            self.same(loaded("b.sigmf"), {name: samples, "a/b": samples})

    def test_png(self):
        levels = RANDOM.integers(0, 256, (300, 401), "u1")
        np.testing.assert_array_equal(Image.open(saved("a.png", {"x": levels})), levels)
        np.testing.assert_array_equal(
            Image.open(saved("a.png", {"x": np.array([[1, -1 + 0j]])})), [[[255, 0, 0], [0, 255, 255]]]
        )


unittest.main()

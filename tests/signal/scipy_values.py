"""Writes scipy_values.inc, beside this file: calls of argand::signal, each with a digest of what SciPy gives."""

import itertools
import warnings
from pathlib import Path

import numpy as np
import scipy
from scipy import signal as s

warnings.simplefilter("ignore")


def braced(values):
    return "{" + ", ".join(map(str, values)) + "}"


def wave(rate, *shape):
    return np.sin(rate * np.arange(1, np.prod(shape) + 1) ** 2).reshape(shape)


x, z = wave(0.37, 3, 150), wave(0.11, 3, 150) + 1j * wave(0.23, 3, 150)
b, a = np.array([0.3, -0.2, 0.5, 0.1, 0.4]), np.array([2, -1.2, 0.7, -0.1])
sos = s.ellip(5, 1, 40, 0.3, output="sos")
turn = np.exp(0.7j * np.arange(5))

OPS = [
    ("lfilter(b, a, x)", s.lfilter(b, a, x)),
    ("lfilter(b, a, mT(z), {.dim = 0})", s.lfilter(b, a, z.T, 0)),
    ("lfilter(b * turn, a * turn[Slice(1, {})], x)", s.lfilter(b * turn, a * turn[1:], x)),
    ("lfilter(x[0][Slice(0, 40)], a, z)", s.lfilter(x[0, :40], a, z)),
    ("lfilter(b, a[0], x)", s.lfilter(b, a[0], x)),
    ("lfilter(b[0], a[Slice(0, 2)], x)", s.lfilter(b[:1], a[:2], x)),
    ("lfilter(b, a, x, slice(z, 1, 0, 4)).y", s.lfilter(b, a, x, zi=z[:, :4])[0]),
    ("lfilter(b, a, slice(x, 1, 0, 2), slice(x, 1, 5, 9)).zf", s.lfilter(b, a, x[:, :2], zi=x[:, 5:9])[1]),
    ("lfilter(b * turn, a, z, slice(z, 1, 0, 4)).zf", s.lfilter(b * turn, a, z, zi=z[:, :4])[1]),
    ("lfilter_zi(b, a)", s.lfilter_zi(b, a)),
    ("lfiltic(b, a, x[0], x[1][Slice(0, 2)])", s.lfiltic(b, a, x[0, :3], x[1, :2])),
    ("sosfilt(sos, z)", s.sosfilt(sos, z)),
    ("sosfilt(cat({sos, sos, sos}), x[0])", s.sosfilt(np.tile(sos, (3, 1)), x[0])),
    ("sosfilt(sos, reshape(z, {45, 10}), {.dim = 0})", s.sosfilt(sos, z.reshape(45, 10), 0)),
    ("sosfilt_zi(sos)", s.sosfilt_zi(sos)),
    (
        "sosfilt(sos, mT(x), reshape(x[0][Slice(0, 18)], {3, 2, 3}), {.dim = 0}).zf",
        s.sosfilt(sos, x.T, 0, x[0, :18].reshape(3, 2, 3))[1],
    ),
    ("filtfilt(b, a, z)", s.filtfilt(b, a, z)),
    ('filtfilt(b, a, x, {.padtype = "even", .padlen = 149})', s.filtfilt(b, a, x, padtype="even", padlen=149)),
    ('filtfilt(b, a, x, {.padtype = "constant"})', s.filtfilt(b, a, x, padtype="constant")),
    ("filtfilt(b, a, x, {.padlen = 0})", s.filtfilt(b, a, x, padtype=None)),
    ("sosfiltfilt(sos, mT(z), {.dim = 0})", s.sosfiltfilt(sos, z.T, 0)),
    ("sosfiltfilt(sos, slice(x, 1, 0, 19))", s.sosfiltfilt(sos, x[:, :19])),
    ("medfilt(x[0], {.kernel_size = 7})", s.medfilt(x[0], 7)),
    ("medfilt(x, {.dim = 0})", s.medfilt(x, (3, 1))),
    ("detrend(z)", s.detrend(z)),
    ('detrend(x, {.type = "constant", .dim = 0})', s.detrend(x, 0, "constant")),
    *[
        (f"upfirdn({taps}, z, {{.up = {up}, .down = {down}}})", s.upfirdn(h, z, up, down))
        for taps, h, up, down in [("b", b, 1, 3), ("b", b, 7, 2), ("z[1]", z[1], 4, 6), ("x[0]", x[0], 2, 1)]
    ],
    ("upfirdn(z[0], x, {.up = 5, .down = 3, .dim = 0})", s.upfirdn(z[0], x, 5, 3, 0)),
    ("resample_poly(x, 14, 16)", s.resample_poly(x, 14, 16, -1)),
    ("resample_poly(z, 3, 1, {.taps = a})", s.resample_poly(z, 3, 1, -1, a)),
    ("resample_poly(z, 4, 4)", s.resample_poly(z, 4, 4, -1)),
    *[
        (f"resample(slice({name}, 1, 0, {length}), {num})", s.resample(given[:, :length], num, axis=-1))
        for name, given in [("x", x), ("z", z)]
        for length, num in [(8, 8), (8, 9), (8, 4), (9, 4), (7, 12), (8, 5), (1, 3)]
    ],
    ("decimate(x, 4)", s.decimate(x, 4)),
    ("decimate(z, 3, {.n = 5, .zero_phase = false})", s.decimate(z, 3, 5, zero_phase=False)),
    ('decimate(x, 4, {.ftype = "fir"})', s.decimate(x, 4, ftype="fir")),
    ('decimate(z, 7, {.n = 9, .ftype = "fir", .zero_phase = false})', s.decimate(z, 7, 9, "fir", zero_phase=False)),
    ("hilbert(x)", s.hilbert(x)),
    ("hilbert(x, {.dim = 0})", s.hilbert(x, axis=0)),
    ("czt(z)", s.czt(z)),
    ("czt(x, {.m = 200, .w = std::exp(-0.01i), .a = 1.01i})", s.czt(x, 200, np.exp(-0.01j), 1.01j)),
    # SciPy's own czt has no digit left here.
    ("czt(z, {.m = 9, .w = 0.99i})", z @ 0.99j ** np.outer(np.arange(150), np.arange(9))),
    ("welch(x).power", s.welch(x)[1]),
    ("welch(z, {.fs = 48, .nperseg = 31}).frequencies", s.welch(z, 48, nperseg=31)[0]),
    (
        'welch(x, {.window = "kaiser", .nperseg = 20, .noverlap = 19, '
        '.scaling = "spectrum", .nfft = 33, .beta = 4}).power',
        s.welch(x, 1, ("kaiser", 4), 20, 19, 33, scaling="spectrum")[1],
    ),
    (
        "welch(mT(x), {.nperseg = 16, .detrend = false, .dim = 0, .return_onesided = false}).power",
        s.welch(x.T, nperseg=16, detrend=False, axis=0, return_onesided=False)[1],
    ),
    (
        "csd(x, z[0][Slice(0, 99)], {.fs = 3, .nperseg = 32}).power",
        s.csd(x + 0j, np.pad(z[0, :99], (0, 51)), 3, nperseg=32)[1],
    ),
    ("coherence(x, x[0] + real(z), {.nperseg = 32}).coherence", s.coherence(x, x[0] + z.real, nperseg=32)[1]),
    ("spectrogram(x, {.fs = 5, .nperseg = 33}).times", s.spectrogram(x, 5, nperseg=33)[1]),
    ("spectrogram(x, {.fs = 5, .nperseg = 32}).spectra", s.spectrogram(x, 5, nperseg=32)[2]),
    *[
        (
            f'spectrogram(mT(x), {{.nperseg = 16, .dim = 0, .mode = "{mode}"}}).spectra',
            s.spectrogram(x.T, nperseg=16, axis=0, mode=mode)[2],
        )
        for mode in ("complex", "magnitude")
    ],
    *[
        (f'chirp(x, 2, 3, 7, {{.method = "{method}", .phi = 20}})', s.chirp(x, 2, 3, 7, method, 20))
        for method in ("linear", "quadratic", "logarithmic", "hyperbolic")
    ],
    ("chirp(x, -2, 3, 7, {.complex = true})", s.chirp(x, -2, 3, 7, complex=True)),
    ("freqz(z[0], a, {.count = 20}).response", s.freqz(z[0], a, 20)[1]),
    ("freqz(b, a, {.count = 7, .whole = true, .fs = 3}).frequencies", s.freqz(b, a, 7, True, fs=3)[0]),
    ("sosfreqz(sos, {.count = 33, .whole = true}).response", s.freqz_sos(sos, 33, True)[1]),
    ("group_delay(b * turn, a).delay", s.group_delay((b * turn, a))[1]),
    ("firwin(31, 0.3)", s.firwin(31, 0.3)),
    ("firwin(31, 300, {.pass_zero = false, .fs = 1000})", s.firwin(31, 300, pass_zero=False, fs=1000)),
    (
        'firwin(41, {0.1, 0.3, 0.7}, {.window = "kaiser", .beta = 3, .pass_zero = false})',
        s.firwin(41, [0.1, 0.3, 0.7], window=("kaiser", 3), pass_zero=False),
    ),
]

NARROW = [0, 0.08, 0.125, 0.13, 0.175, 0.5]
WINDOWS = "boxcar triang bartlett cosine hann hamming blackman blackmanharris nuttall flattop tukey"
DESIGNS = [
    *[
        (f'windows("{name}", {beta or "{}"})', np.concatenate([
            s.get_window((name, beta) if beta else name, length, periodic)
            for length in (1, 2, 7, 8)
            for periodic in (False, True)
        ]))
        for name, beta in [*((name, None) for name in WINDOWS.split()), ("kaiser", 6), ("gaussian", 2), ("tukey", 0.3)]
    ],
    ("find_peaks(x[0], {.height = 0.9})", s.find_peaks(x[0], 0.9)[0]),
    ("find_peaks(x[1], {.distance = 6, .prominence = 1.95})", s.find_peaks(x[1], distance=6, prominence=1.95)[0]),
    ("find_peaks(round(x[2]))", s.find_peaks(np.round(x[2]))[0]),
    ("ellip(5, 1, 40, 0.3)", sos),
    ("butter(7, 1000, {.fs = 48000})", s.butter(7, 1000, fs=48000, output="sos")),
    ("iirnotch(60, 30, {.fs = 1000})", np.concatenate(s.iirnotch(60, 30, 1000))[None]),
    ("iirpeak(0.3, 4)", np.concatenate(s.iirpeak(0.3, 4))[None]),
    (
        "zpk2sos(tensor({-1.0 + 0i, 1i, -1i}), tensor({0.5 + 0.5i, 0.25 + 0i, 0.5 - 0.5i, -0.75 + 0i, 0.125 + 0i}), 3)",
        s.zpk2sos([-1, 1j, -1j], [0.5 + 0.5j, 0.25, 0.5 - 0.5j, -0.75, 0.125], 3),
    ),
    *[(f"pair_of(kaiserord({ripple}, 0.05))", np.array(s.kaiserord(ripple, 0.05))) for ripple in (15, 40, 65)],
    ("remez(31, {0, 0.2, 0.26, 0.5}, {1, 0})", s.remez(31, [0, 0.2, 0.26, 0.5], [1, 0])),
    (
        "remez(72, {0, 100, 200, 400, 450, 500}, {0, 1, 0}, {.weight = {10, 1, 3}, .fs = 1000})",
        s.remez(72, [0, 100, 200, 400, 450, 500], [0, 1, 0], weight=[10, 1, 3], fs=1000),
    ),
    *[
        (f"remez({taps}, {braced(NARROW)}, {{0, 1, 0}})", s.remez(taps, NARROW, [0, 1, 0]))
        for taps in (21, 41, 80)
    ],
    ("remez(401, {0, 0.1, 0.11, 0.5}, {1, 0})", s.remez(401, [0, 0.1, 0.11, 0.5], [1, 0])),
    *[
        (f'remez({taps}, {{{low}, {high}}}, {{1}}, {{.type = "{kind}"}})', s.remez(taps, [low, high], [1], type=kind))
        for kind, low in [("hilbert", 0.05), ("differentiator", 0)]
        for taps, high in [(21, 0.45), (20, 0.5)]
    ],
]  # fmt: skip

FAMILIES = {"butter": (), "cheby1": (0.5,), "cheby2": (50,), "ellip": (0.5, 50), "bessel": ()}
BANDS = {"lowpass": [0.3], "highpass": [0.02], "bandpass": [0.05, 0.9], "bandstop": [0.2, 0.25]}
EDGES = [([0.2], [0.3]), ([0.6], [0.45]), ([0.2, 0.5], [0.1, 0.55]), ([0.1, 0.7], [0.2, 0.5])]


def response(sections):
    return s.freqz_sos(sections, 256)[1]


for (family, levels), (btype, cutoff) in itertools.product(FAMILIES.items(), BANDS.items()):
    orders = (1, 2, 3, 8, 13)
    arguments = ", ".join(["n", *map(str, levels), braced(cutoff)])
    DESIGNS.append((
        f'by_order([](int n) {{ return {family}({arguments}, {{.btype = "{btype}"}}); }})',
        np.stack([response(getattr(s, family)(n, *levels, np.squeeze(cutoff), btype, output="sos")) for n in orders]),
    ))  # fmt: skip
for norm, order in [("delay", 4), ("mag", 5), ("phase", 40), ("mag", 84)]:
    DESIGNS.append((
        f'response(bessel({order}, 0.2, {{.norm = "{norm}"}}))',
        response(s.bessel(order, 0.2, norm=norm, output="sos")),
    ))  # fmt: skip
for name, (wp, ws) in itertools.product(("buttord", "cheb1ord", "cheb2ord", "ellipord"), EDGES):
    estimate = getattr(s, name)(np.squeeze(wp), np.squeeze(ws), 1, 45)
    DESIGNS.append((f"listed({name}({braced(wp)}, {braced(ws)}, 1, 45))", np.hstack(estimate)))


def rows(cases):
    for call, result in cases:
        flat = np.ravel(result)
        digest = flat @ wave(0.77, flat.size, 2)
        # SciPy searches for the edges of a band-stop filter, and stops its exchange early.
        tolerance = 1e-5 if "{0.1, 0.7}" in call else 1e-7 if "remez" in call else 1e-10
        sums = braced(f"{{{value.real:.14g}, {value.imag:.14g}}}" for value in digest.astype(complex))
        yield f"{{SCIPY_CALL({call}), {braced(result.shape)}, {sums}, {tolerance * np.linalg.norm(flat):.1e}}},\n"


Path(__file__).with_suffix(".inc").write_text(
    f"// Written by scipy_values.py, with SciPy {scipy.__version__}.\n"
    f"const std::vector<ScipyValue> scipy_ops = {{\n{''.join(rows(OPS))}}};\n"
    f"const std::vector<ScipyValue> scipy_designs = {{\n{''.join(rows(DESIGNS))}}};\n"
)

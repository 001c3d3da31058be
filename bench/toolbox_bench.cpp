// Recursive filters, changes of rate and spectra, against liquid-dsp and VOLK. peers.py adds SciPy.

#include <complex>

#include "support/race.h"

#ifdef ARGAND_BENCH_LIQUID
#include <liquid/liquid.h>
#endif
#ifdef ARGAND_BENCH_VOLK
#include <volk/volk.h>
#endif

namespace argand::bench {
namespace {

using Sample = std::complex<float>;

// As a C library has it.
Tensor packed(const Tensor& x) { return x.is_complex() ? Tensor(as_interleaved(x)) : clone(x); }

template <class Object, class Destroy>
auto owned(Object* object, Destroy destroy) {
  return std::shared_ptr<Object>(object, destroy);
}

// The peers get float32 sections, which is their fastest. Argand keeps float64.
std::vector<Contender> recursive(const Dims& shape, DType dtype) {
  const Tensor sos = signal::butter(8, 0.2);
  const Tensor x = packed(uniform(shape, dtype));
  std::vector<Contender> all{{"Argand", [=] { return signal::sosfilt(sos, x); }}};
#ifdef ARGAND_BENCH_LIQUID
  const Tensor b = contiguous(slice(sos, 1, 0, 3).to(DType::float32));
  const Tensor a = contiguous(slice(sos, 1, 3).to(DType::float32));
  const auto add = [&]<class T>(T /*type*/, auto create, auto reset, auto execute, auto destroy) {
    all.push_back(
        {"liquid-dsp", [=, filter = owned(create(b.data<float>(), a.data<float>(), 4), destroy), y = packed(x)] {
           for (int64_t at = 0; at < x.numel(); at += x.size(-1)) {
             reset(filter.get());
             execute(filter.get(), x.data<T>() + at, static_cast<unsigned>(x.size(-1)), y.data<T>() + at);
           }
           return y;
         }});
  };
  x.is_complex()
      ? add(Sample(), iirfilt_crcf_create_sos, iirfilt_crcf_reset, iirfilt_crcf_execute_block, iirfilt_crcf_destroy)
      : add(float(), iirfilt_rrrf_create_sos, iirfilt_rrrf_reset, iirfilt_rrrf_execute_block, iirfilt_rrrf_destroy);
#endif
  return all;
}

// Peers for the `count` outputs of upfirdn from the `first`, with their taps prepared.
void add_polyphase_peers([[maybe_unused]] std::vector<Contender>& all, const Tensor& taps, const Tensor& x, int64_t up,
                         int64_t down, int64_t first, int64_t count) {
  const int64_t length = (taps.numel() + 2 * up - 1) / (2 * up) * 2;
  const int64_t periods = (first + count + up - 1) / up;
  const Tensor whole_phases = constant_pad_nd(taps, {0, length * up - taps.numel()});
  const Tensor padded = packed(constant_pad_nd(x, {length - 1, periods * down - x.numel()}));
  const Tensor y = packed(new_empty(x, {periods * up}));
  const Tensor wanted = narrow(y, 0, first, count);
#ifdef ARGAND_BENCH_LIQUID
  const auto add = [&]<class T>(T /*type*/, auto* object, auto reset, auto execute, auto destroy) {
    all.push_back({"liquid-dsp", [=, filter = owned(object, destroy)] {
                     reset(filter.get());
                     execute(filter.get(), padded.data<T>() + length - 1, static_cast<unsigned>(periods), y.data<T>());
                     return wanted;
                   }});
  };
  const auto [p, q, size] = std::tuple<unsigned, unsigned, unsigned>(up, down, length);
  float* const h = whole_phases.data<float>();
  if (!x.is_complex()) {
    add(float(), rresamp_rrrf_create(p, q, size / 2, h), rresamp_rrrf_reset, rresamp_rrrf_execute_block,
        rresamp_rrrf_destroy);
  } else if (up == 1) {
    add(Sample(), firdecim_crcf_create(q, h, size), firdecim_crcf_reset, firdecim_crcf_execute_block,
        firdecim_crcf_destroy);
  } else {
    add(Sample(), firinterp_crcf_create(p, h, size * p), firinterp_crcf_reset, firinterp_crcf_execute_block,
        firinterp_crcf_destroy);
  }
#endif
#ifdef ARGAND_BENCH_VOLK
  const Tensor bank = contiguous(flip(mT(view(whole_phases, {length, up})), 1));
  const auto by_dots = [&]<class T>(T /*type*/, auto* dot) {
    all.push_back({"VOLK", [=, out = packed(wanted)] {
                     const T* samples = padded.data<T>() + first * down / up;
                     const float* const rows = bank.data<float>();
                     int64_t phase = first * down % up;
                     for (T *next = out.data<T>(), *end = next + count; next < end; ++next) {
                       (*dot)(next, samples, rows + phase * length, static_cast<unsigned>(length));
                       for (phase += down; phase >= up; phase -= up) ++samples;
                     }
                     return out;
                   }});
  };
  x.is_complex() ? by_dots(Sample(), &volk_32fc_32f_dot_prod_32fc) : by_dots(float(), &volk_32f_x2_dot_prod_32f);
#endif
}

std::vector<Contender> resampling() {
  const Tensor x = uniform({1 << 18}, DType::float32);
  const Tensor taps = signal::firwin(3201, 1.0 / 160, {.window = "kaiser", .beta = 5}).to(DType::float32) * 147;
  std::vector<Contender> all{{"Argand", [=] { return signal::resample_poly(x, 147, 160); }}};
  add_polyphase_peers(all, taps, x, 147, 160, 10, all[0].run().numel());
  return all;
}

std::vector<Contender> by_four(int64_t up, int64_t down) {
  const Tensor x = packed(uniform({(1 << 18) / up}, DType::complex64));
  const Tensor taps = signal::firwin(64, 0.25).to(DType::float32);
  std::vector<Contender> all{{"Argand", [=] { return signal::upfirdn(taps, x, {up, down}); }}};
  add_polyphase_peers(all, taps, x, up, down, 0, all[0].run().numel());
  return all;
}

std::vector<Contender> power_spectrum() {
  const Tensor x = packed(uniform({1 << 18}, DType::complex64));
  std::vector<Contender> all{{"Argand", [=] { return signal::welch(x, {.nperseg = 1024}).power; }}};
#ifdef ARGAND_BENCH_LIQUID
  // It removes no mean, and has other ends and another scale, so it only takes a time.
  all.push_back({.name = "liquid-dsp",
                 .run = {},
                 .timed = [=, spectrum = owned(spgramcf_create(1024, LIQUID_WINDOW_HANN, 1024, 512), spgramcf_destroy),
                           power = empty({1024})] {
                   spgramcf_reset(spectrum.get());
                   spgramcf_write(spectrum.get(), x.data<Sample>(), static_cast<unsigned>(x.numel()));
                   spgramcf_get_psd_mag(spectrum.get(), power.data<float>());
                 }});
#endif
  return all;
}

// A stream alone, on 2^16 samples in blocks.
std::vector<Contender> streaming(const signal::Stream& tool, DType dtype) {
  const Tensor x = packed(uniform({1 << 16}, dtype));
  const auto in_blocks_of = [&](int64_t size) {
    return [stream = tool, blocks = split(x, size), out = packed(signal::Stream(tool)(x))]() mutable {
      for (const Tensor& block : blocks) stream.into(out, block);
    };
  };
  return {{.name = "Argand", .run = {}, .timed = in_blocks_of(1 << 12)},
          {.name = "blocks of 256", .run = {}, .is_peer = false, .timed = in_blocks_of(256)}};
}

const Races races([] {
  race("signal", "sosfilt/mono", [] { return recursive({1 << 18}, DType::float32); });
  race("signal", "sosfilt/iq", [] { return recursive({1 << 18}, DType::complex64); });
  race("signal", "sosfilt/64 channels", [] { return recursive({64, 1 << 12}, DType::float32); });
  race("signal", "resample_poly/147:160", resampling);
  race("signal", "upfirdn/up 4", [] { return by_four(4, 1); });
  race("signal", "upfirdn/down 4", [] { return by_four(1, 4); });
  race("signal", "welch", power_spectrum);

  using namespace signal;
  race("streams", "Iir/4 sections", [] { return streaming(Iir(butter(8, 0.2)), DType::float32); });
  race("streams", "Resampler/147:160", [] { return streaming(Resampler(147, 160), DType::float32); });
  race("streams", "ArbitraryResampler/0.91875", [] { return streaming(ArbitraryResampler(0.91875), DType::float32); });
  race("streams", "Convolver/48000 taps by 256",
       [] { return streaming(Convolver(uniform({48000}, DType::float32), 256), DType::float32); });
  race("streams", "Channelizer/64 bands, 512 taps",
       [] { return streaming(Channelizer(firwin(512, 1.0 / 64), 64), DType::complex64); });
  race("streams", "Stft/1024 by 256", [] { return streaming(Stft(hann_window(1024), 256), DType::float32); });
});

}  // namespace
}  // namespace argand::bench

// Each of these gathers samples in a buffer of one size and runs a prepared function on it, so every frame gets the
// same arithmetic however the blocks are cut.

#include <numbers>
#include <numeric>

#include "argand/core/narrowed.h"
#include "argand/decomp/signal/operands.h"
#include "argand/graph/compile.h"
#include "argand/signal/engine.h"
#include "argand/signal/framed.h"

namespace argand::detail {
namespace {

using TensorIn = const Tensor&;

void copy_samples(const Tensor& to, int64_t at, const Tensor& from, int64_t first, int64_t count) {
  if (count > 0) copy_(*Narrowed(to, at, count), *Narrowed(from, first, count));
}

Tensor spectrum_of(const Tensor& frames, bool is_real) { return is_real ? fft::rfft(frames) : fft::fft(frames); }

Tensor samples_of(const Tensor& spectra, int64_t size, bool is_real) {
  return is_real ? fft::irfft(spectra, size) : fft::ifft(spectra);
}

void check_count(int64_t count, int64_t most, const char* tool, const char* name) {
  ARGAND_CHECK(count >= 1 && count <= most, ValueError, "{} got the {} {}, but needs 1 to {}", tool, name, count, most);
}

Tensor own_window(const Tensor& window, int64_t hop, const char* tool) {
  Tensor own = own_vector(window, tool, "a window");
  ARGAND_CHECK(!own.is_complex(), TypeError, "{} got a {} window, but needs a real one", tool, own.dtype());
  check_count(hop, own.numel(), tool, "hop");
  return own;
}

constexpr int64_t longest_frame = 1 << 26;

// Overlap-add with each part of the taps. The spectra of the coming outputs lie in a ring, and a block's products are
// added to all of them in one elementwise pass.
struct ConvolverEngine : CopiedAs<ConvolverEngine> {
  ConvolverEngine(const Tensor& taps, int64_t block)
      : CopiedAs("Convolver", own_vector(taps, "Convolver", "taps"), {}), size(block) {
    check_count(block, longest_frame, name, "block");
    works_in_place = true;
  }

  int64_t parts() const { return ceil_div(coefficients->numel(), size); }

  void start(const Tensor& block) override {
    const DType dtype = working_dtype(block, result_dtype(block));
    const bool is_real = !is_complex(dtype);
    const int64_t bins = is_real ? size + 1 : 2 * size;
    const int64_t width = ceil_div(bins, 16) * 16;  // Rows of whole vectors.
    for (Owned* each : {&input, &output, &tail}) *each = Owned(concat(channels_of(block), size), dtype);
    spectra = Owned({2 * parts(), width}, complex_dtype(dtype));
    ring = Owned(concat(channels_of(block), {parts(), width}), complex_dtype(dtype));
    latest = Owned(concat(channels_of(block), {1, width}), complex_dtype(dtype));
    const auto padded_spectrum = [=](TensorIn blocks) {
      return resized_along(spectrum_of(constant_pad_nd(blocks, {0, blocks.size(-1)}), is_real), -1, width);
    };
    transform = [=, shape = Dims{parts(), size}](TensorIn taps) {
      return tile(padded_spectrum(view(resized_along(taps.to(dtype), 0, shape[0] * shape[1]), shape)), {2, 1});
    };
    begin = [=](TensorIn samples) { return padded_spectrum(unsqueeze(samples, -2)); };
    add = [](TensorIn sums, TensorIn spectrum, TensorIn filter) { return sums + spectrum * filter; };
    finish = [=](TensorIn row, TensorIn earlier) {
      const int64_t length = earlier.size(-1);
      const Tensor samples = samples_of(narrow(squeeze(row, -2), -1, 0, bins), 2 * length, is_real);
      Tensor result = earlier + slice(samples, -1, 0, length);
      copy_(earlier, slice(samples, -1, length));
      fill_(row, 0);
      return result;
    };
    transform.prepare(width, width, *spectra, *coefficients);
    begin.prepare(width, width, *latest, *input);
    add.prepare(width, width, *ring, *ring, *latest, narrow(*spectra, 0, 0, parts()));
    finish.prepare(width, width, *output, narrow(*ring, -2, 0, 1), *tail);
    retuned();
    clear();
  }
  void retuned() override { transform.into(*spectra, *coefficients); }
  void clear() override {
    for (const Owned* each : {&output, &tail, &ring}) each->clear();
    filled = slot = 0;
  }
  void run(const Tensor& out, const Tensor& block, int64_t count) override {
    for (int64_t at = 0, taken = 0; at < count; at += taken) {
      taken = std::min(count - at, size - filled);
      copy_samples(*input, filled, block, at, taken);
      copy_samples(out, at, *output, filled, taken);
      filled = (filled + taken) % size;
      if (filled > 0) continue;
      begin.into(*latest, *input);
      add.into(*ring, *ring, *latest, *Narrowed(*spectra, parts() - slot, parts(), 0));
      finish.into(*output, *Narrowed(*ring, slot, 1, -2), *tail);
      slot = (slot + 1) % parts();
    }
  }

  int64_t size;
  int64_t filled = 0;
  int64_t slot = 0;  // Of the next output in the ring.
  Owned input;
  Owned output;
  Owned tail;     // What the last inverse adds to the next output.
  Owned spectra;  // Of the parts, twice over, so that each turn of the ring meets a window of them.
  Owned latest;   // The spectrum of the input.
  Owned ring;
  Compiled<Tensor(Tensor)> transform;
  Compiled<Tensor(Tensor)> begin;
  Compiled<Tensor(Tensor, Tensor, Tensor)> add;
  Compiled<Tensor(Tensor, Tensor)> finish;
};

// The FFTs of weighted frames. A channeliser's frame is several FFTs long, and is folded onto one.
struct AnalysisEngine : CopiedAs<AnalysisEngine> {
  AnalysisEngine(const char* tool, Tensor weights, int64_t fft_size, Pace first, bool splits)
      : CopiedAs(tool, std::move(weights), first),
        points(fft_size),
        length(ceil_div(coefficients->numel(), points) * points),
        batch(std::clamp<int64_t>(1024 / points, 1, 64)),
        is_channeliser(splits) {}

  bool is_real(const Tensor& block) const { return !is_channeliser && !block.is_complex(); }
  int64_t period() const { return points / std::gcd(points, pace.step); }

  DType result_dtype(const Tensor& block) const override { return complex_dtype(inexact_dtype(block.dtype())); }
  Dims result_channels(const Tensor& block) const override {
    return concat(channels_of(block), is_real(block) ? points / 2 + 1 : points);
  }
  void start(const Tensor& block) override {
    const DType dtype = working_dtype(block, DType::complex64);
    for (Owned& each : samples)
      each = Owned(concat(channels_of(block), length + (batch - 1) * pace.step), working_dtype(block, block.dtype()));
    const Tensor by_frames = mT(meta_tensor(concat(channels_of(block), {batch, result_channels(block).back()})));
    frames = Owned(make_tensor(by_frames.shape(), by_frames.strides(), dtype, false));
    // A band's mixer has turned by the time of the frame's first sample, which is 1 past a multiple of the hop.
    const Tensor times = arange(is_channeliser ? period() + batch : 0) * pace.step + 1;
    turns = mT(exp(remainder(unsqueeze(times, 1) * arange(points), points).to(DType::float64) *
                   std::complex<double>(0, -2 * std::numbers::pi / static_cast<double>(points)))
                   .to(dtype));
    step = [dtype, real_input = is_real(block), splits = is_channeliser, size = points, span = length, hop = pace.step](
               TensorIn x, TensorIn weights, TensorIn phases) {
      const Tensor runs = unfold(x, -1, span, hop);
      if (!splits) return mT(spectrum_of(runs * in_precision(weights, dtype), real_input));
      const Tensor terms = runs * flip(resized_along(in_precision(weights, dtype), 0, span), 0);
      return mT(fft::fft(sum(unflatten(terms, -1, {span / size, size}), -2))) * phases;
    };
    step.prepare(batch, batch, *frames, *samples[0], *coefficients, narrow(turns, 1, 0, is_channeliser ? batch : 0));
    clear();
  }
  void clear() override {
    samples[0].clear();
    filled = length - 1 - first_output;
    turn = 0;
  }
  void run(const Tensor& out, const Tensor& block, int64_t /*count*/) override {
    for (int64_t at = 0, taken = 0, made = 0; at < block.size(-1); at += taken) {
      taken = std::min(block.size(-1) - at, samples[0]->size(-1) - filled);
      copy_samples(*samples[0], filled, block, at, taken);
      filled += taken;
      if (filled < length) continue;
      const int64_t count = (filled - length) / pace.step + 1;
      step.into(*frames, *samples[0], *coefficients, *Narrowed(turns, turn, is_channeliser ? batch : 0));
      copy_samples(out, made, *frames, 0, count);
      made += count;
      turn = (turn + count) % period();
      filled -= count * pace.step;
      copy_samples(*samples[1], 0, *samples[0], count * pace.step, filled);
      std::swap(samples[0], samples[1]);
    }
  }

  int64_t points;
  int64_t length;  // Of a frame.
  int64_t batch;   // The frames of a step, of which the last may not be there yet.
  bool is_channeliser;
  int64_t filled = 0;
  int64_t turn = 0;
  Owned samples[2];
  Owned frames;
  Tensor turns;
  Compiled<Tensor(Tensor, Tensor, Tensor)> step;
};

// The window that undoes `window` at this hop, with the least energy.
Tensor dual_window(const Tensor& given, int64_t hop) {
  const Tensor window = own_window(given, hop, "Istft").to(DType::float64);
  ARGAND_CHECK(window.numel() > 2, ValueError,
               "Istft got a window of {}, but needs 3 or more, for the bins to tell a real signal", window.numel());
  const int64_t hops = ceil_div(window.numel(), hop);
  const Tensor rows = view(resized_along(window, 0, hops * hop), {hops, hop});
  const Tensor energy = sum(square(rows), 0);
  const auto least = (amin(energy) / amax(energy)).item<double>();
  ARGAND_CHECK(least > 1e-11, ValueError,
               "Istft: the squared windows add up to only {} of their most at some sample, which so is lost; use a "
               "shorter hop than {}, or a window without zeros",
               least, hop);
  return own_vector(narrow(flatten(rows / energy), 0, 0, window.numel()), "Istft", "a window");
}

struct SynthesisEngine : CopiedAs<SynthesisEngine> {
  SynthesisEngine(const Tensor& given, int64_t hop) : CopiedAs("Istft", dual_window(given, hop), {hop, 1}) {}

  DType result_dtype(const Tensor& block) const override {
    const int64_t points = coefficients->numel();
    ARGAND_CHECK(block.is_complex(), TypeError, "Istft got {}, but needs complex frames", block.dtype());
    ARGAND_CHECK(block.dim() >= 2 && (block.size(-2) == points || block.size(-2) == points / 2 + 1), ShapeError,
                 "Istft got the shape {}, but needs [bins, frames], with {} bins or for a real signal {}",
                 block.shape(), points, points / 2 + 1);
    return block.size(-2) == points ? block.dtype() : real_dtype(block.dtype());
  }
  Dims result_channels(const Tensor& block) const override { return block.shape().slice(0, block.dim() - 2); }
  void start(const Tensor& block) override {
    const DType dtype = working_dtype(block, result_dtype(block));
    const int64_t points = coefficients->numel();
    frame = Owned(concat(channels_of(block), 1), complex_dtype(dtype));
    for (Owned& each : sums) each = Owned(concat(result_channels(block), points + pace.unit), dtype);
    window = coefficients->to(real_dtype(dtype));
    step = [is_real = !is_complex(dtype)](TensorIn bins, TensorIn weights, TensorIn earlier) {
      return earlier + samples_of(squeeze(bins, -1), weights.numel(), is_real) * weights;
    };
    step.prepare(points, points, narrow(*sums[1], -1, 0, points), *frame, window,
                 narrow(*sums[0], -1, pace.unit, points));
  }
  void clear() override { sums[0].clear(); }
  void run(const Tensor& out, const Tensor& block, int64_t /*count*/) override {
    const int64_t hop = pace.unit;
    for (int64_t i = 0; i < block.size(-1); ++i) {
      copy_samples(*frame, 0, block, i, 1);
      step.into(*Narrowed(*sums[1], 0, window.numel()), *frame, window, *Narrowed(*sums[0], hop, window.numel()));
      std::swap(sums[0], sums[1]);
      copy_samples(out, i * hop, *sums[0], 0, hop);
    }
  }

  Owned frame;
  Owned sums[2];  // The current ones and room for the next. The last hop stays zero.
  Tensor window;
  Compiled<Tensor(Tensor, Tensor, Tensor)> step;
};

std::unique_ptr<StreamEngine> channeliser_engine(const Tensor& taps, int64_t bands, int64_t decimation) {
  const char* const tool = "Channelizer";
  check_count(bands, longest_frame, tool, "number of bands");
  check_count(decimation, bands, tool, "decimation");
  ARGAND_CHECK(bands / std::gcd(bands, decimation) * bands <= longest_frame, ValueError,
               "Channelizer got {} bands and the decimation {}, whose phases repeat too seldom; take one that shares "
               "more factors with it",
               bands, decimation);
  return std::make_unique<AnalysisEngine>(tool, own_vector(taps, tool, "taps"), bands, Pace{1, decimation}, true);
}

}  // namespace
}  // namespace argand::detail

namespace argand::signal {

Convolver::Convolver(const Tensor& taps, int64_t block)
    : Stream(std::make_unique<detail::ConvolverEngine>(taps, block)) {}

void Convolver::set_taps(const detail::TensorOrSpan& taps) { engine().set_taps(taps.tensor()); }

Channelizer::Channelizer(const Tensor& taps, int64_t bands, int64_t decimation)
    : Stream(detail::channeliser_engine(taps, bands, decimation)) {}

void Channelizer::set_taps(const detail::TensorOrSpan& taps) { engine().set_taps(taps.tensor()); }

Stft::Stft(const Tensor& window, int64_t hop)
    : Stream(std::make_unique<detail::AnalysisEngine>("Stft", detail::own_window(window, hop, "Stft"), window.numel(),
                                                      detail::Pace{1, hop, std::max<int64_t>(hop, 1) - 1}, false)) {}

Istft::Istft(const Tensor& window, int64_t hop) : Stream(std::make_unique<detail::SynthesisEngine>(window, hop)) {}

}  // namespace argand::signal

#include <cmath>
#include <numbers>

#include "argand/core/check.h"
#include "argand/core/kept.h"
#include "argand/core/layout.h"
#include "argand/core/print.h"
#include "argand/dispatch/mode.h"
#include "argand/ops/copy.h"
#include "argand/ops/creation.h"
#include "argand/signal/loops.h"
#include "argand/signal/streaming.h"

namespace argand::signal {
namespace {

using detail::describe;
using detail::Rotation;

void check_block(const Tensor& block, const char* tool) {
  detail::check_on_host(block, tool);
  ARGAND_CHECK(block.dim() > 0, ShapeError, "{} got a 0-d block, but needs samples along a last dimension", tool);
}

bool same_channels(const Tensor& a, const Tensor& b) {
  return a.dim() == b.dim() && std::equal(a.shape().begin(), a.shape().end() - 1, b.shape().begin());
}

void check_out(const Tensor& out, bool fits, const Tensor& block, int64_t count, DType dtype) {
  detail::check_on_host(out, "into");
  ARGAND_CHECK(fits, ShapeError,
               "into got the destination {} for the block {}, but needs its channels and room for {} samples",
               describe(out), describe(block), count);
  ARGAND_CHECK(detail::kind_of(out.dtype()) == detail::kind_of(dtype), TypeError,
               "into got the destination {}, but the result is {}; pass one of that dtype", describe(out), dtype);
  detail::check_writable(out);
}

Dims with_length(const Tensor& block, int64_t length) {
  return detail::with_entry(block.shape(), block.dim() - 1, length);
}

// A block to rehearse on. The working memory does not depend on the length.
Tensor silence_like(const Tensor& block, const char* tool) {
  check_block(block, tool);
  return new_zeros(block, with_length(block, 1));
}

}  // namespace

Fir::Fir(const Tensor& taps, int64_t decimation) : decimation_(decimation) {
  detail::check_on_host(taps, "Fir");
  ARGAND_CHECK(taps.dim() == 1 && taps.numel() > 0, ShapeError,
               "Fir got taps of shape {}, but needs a vector of 1 or more", taps.shape());
  ARGAND_CHECK(decimation >= 1, ValueError, "Fir got the decimation {}, but needs 1 or more", decimation);
  taps_ = clone(taps.to(detail::inexact_dtype(taps.dtype())));
  detail::check_on_host(taps_, "Fir");  // Under a MetaScope the copy has none.
}

int64_t Fir::output_size(int64_t samples) const {
  return samples > wait_ ? detail::ceil_div(samples - wait_, decimation_) : 0;
}

void Fir::reset() {
  wait_ = 0;
  if (!reserve_) {
    model_ = history_ = Tensor();
  } else if (history_.impl().references > 1) {
    history_ = zeros_like(history_);
  } else {
    const detail::Storage& samples = *history_.impl().planes[0].storage.get();
    std::fill_n(samples.start.address(), samples.bytes, std::byte{0});
  }
}

void Fir::prepare(const detail::TensorOrSpan& block) {
  Fir prepared(taps_, decimation_);
  prepared.reserve_ = std::make_shared<detail::Reserve>();
  prepared(silence_like(block.tensor(), "Fir"));
  prepared.reset();
  *this = std::move(prepared);
}

DType Fir::result_dtype(const Tensor& block) const {
  check_block(block, "Fir");
  if (model_.defined()) {
    ARGAND_CHECK(same_channels(block, model_), ShapeError,
                 "Fir got the block {} after {}, but only the last dimension may change; reset() starts a new stream",
                 describe(block), describe(model_));
    ARGAND_CHECK(block.dtype() == model_.dtype(), TypeError,
                 "Fir got the block {} after {}; keep the dtype, or reset() to start a new stream", describe(block),
                 describe(model_));
  }
  return promote_types(block.dtype(), taps_.dtype());
}

void Fir::start(const Tensor& block) {
  const DType wide = compute_dtype(result_dtype(block));
  history_ = new_zeros(block, with_length(block, taps_.numel() - 1), block.is_complex() ? wide : real_dtype(wide));
  model_ = to_meta(block);
}

Tensor Fir::operator()(const Tensor& block) {
  const DType dtype = result_dtype(block);
  Tensor out = detail::make_tensor(with_length(block, output_size(block.size(-1))), dtype);
  into(out, block);
  return out;
}

int64_t Fir::into(const Tensor& out, const Tensor& block) {
  const DType dtype = result_dtype(block);
  const int64_t samples = block.size(-1);
  const int64_t count = output_size(samples);
  check_out(out, same_channels(out, block) && out.size(-1) >= count, block, count, dtype);
  ARGAND_CHECK(!detail::may_overlap(out, block), ValueError,
               "into got a destination that overlaps the block; Fir needs them apart");
  ARGAND_CHECK(!MetaScope::active(), NoDataError, "Fir keeps samples, so it cannot run under a MetaScope");
  if (!model_.defined()) start(block);
  if (history_.impl().references > 1) history_ = clone(history_);
  const detail::ReserveScope scope(reserve_.get());
  const detail::RoundingToNearest rounding;
  detail::filter({out, block, taps_, wait_, count, decimation_, &history_});
  wait_ = count == 0 ? wait_ - samples : decimation_ - 1 - (samples - wait_ - 1) % decimation_;
  return count;
}

Rotator::Rotator(double frequency, double phase) : table_(2 * Rotation::table_size) {
  ARGAND_CHECK(std::isfinite(phase), ValueError, "Rotator got the phase {}, but needs a finite one", phase);
  const detail::RoundingToNearest rounding;
  turns_ = detail::Turns::of(phase / (2 * std::numbers::pi));
  set_frequency(frequency);
}

void Rotator::set_frequency(double frequency) {
  ARGAND_CHECK(std::isfinite(frequency), ValueError, "Rotator got the frequency {}, but needs a finite one", frequency);
  const detail::RoundingToNearest rounding;
  step_ = detail::Turns::of(frequency);
  count_ = 0;
  for (std::size_t i = 0; i < Rotation::table_size; ++i) {
    const double angle = (step_ * static_cast<int64_t>(i)).radians();
    table_[i] = std::cos(angle);
    table_[Rotation::table_size + i] = std::sin(angle);
  }
}

void Rotator::prepare(const detail::TensorOrSpan& block) {
  const Tensor silence = silence_like(block.tensor(), "Rotator");
  reserve_ = std::make_shared<detail::Reserve>();
  Rotator{*this}(silence);
}

void Rotator::skip(int64_t samples) {
  turns_ = turns_ + step_ * samples;
  count_ += static_cast<std::uint64_t>(samples);
}

double Rotator::phase() const { return turns_.radians(); }

Tensor Rotator::operator()(const Tensor& block) {
  check_block(block, "Rotator");
  Tensor out = detail::make_tensor(block.shape(), complex_dtype(block.dtype()));
  into(out, block);
  return out;
}

void Rotator::into(const Tensor& out, const Tensor& block) {
  check_block(block, "Rotator");
  check_out(out, out.shape() == block.shape(), block, block.size(-1), complex_dtype(block.dtype()));
  ARGAND_CHECK(!detail::write_clobbers(out, block), ValueError,
               "into got a destination that overlaps the block; pass the block itself, or other memory");
  const detail::ReserveScope scope(reserve_.get());
  const detail::RoundingToNearest rounding;
  if (block.numel() > 0)
    detail::rotate({out, block, table_.data(), static_cast<int64_t>(count_ % Rotation::anchor_span), turns_, step_});
  skip(block.size(-1));
}

}  // namespace argand::signal

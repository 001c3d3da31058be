#include <algorithm>
#include <cmath>
#include <numbers>

#include "argand/core/check.h"
#include "argand/core/kept.h"
#include "argand/signal/engine.h"
#include "argand/signal/loops.h"
#include "argand/signal/streaming.h"

namespace argand::signal {

Rotator::Rotator(double frequency, double phase) : table_(2 * detail::Rotation::table_size) {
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
  // An entry is the product of the phasors of its octal digits, so few need a sine.
  constexpr int64_t size = detail::Rotation::table_size;
  double* const re = table_.data();
  double* const im = re + size;
  re[0] = 1;
  for (int64_t unit = 1; unit < size; unit *= 8) {
    for (int64_t first = unit; first < std::min(8 * unit, size); first += unit) {
      const double angle = (step_ * first).radians();
      const double cosine = std::cos(angle);
      const double sine = std::sin(angle);
      for (int64_t i = 0; i < std::min(unit, size - first); ++i) {
        re[first + i] = cosine * re[i] - sine * im[i];
        im[first + i] = sine * re[i] + cosine * im[i];
      }
    }
  }
}

void Rotator::prepare(const detail::TensorOrSpan& block) {
  const Tensor silence = detail::silence_like(block.tensor(), "Rotator");
  reserve_ = std::make_shared<detail::Reserve>();
  Rotator{*this}(silence);
}

void Rotator::skip(int64_t samples) {
  turns_ = turns_ + step_ * samples;
  count_ += static_cast<std::uint64_t>(samples);
}

double Rotator::phase() const { return turns_.radians(); }

Tensor Rotator::operator()(const Tensor& block) {
  detail::check_block(block, "Rotator");
  Tensor out = detail::make_tensor(block.shape(), complex_dtype(block.dtype()));
  into(out, block);
  return out;
}

void Rotator::into(const Tensor& out, const Tensor& block) {
  detail::check_block(block, "Rotator");
  detail::check_out(out, out.shape() == block.shape(), block, block.size(-1), complex_dtype(block.dtype()));
  ARGAND_CHECK(!detail::write_clobbers(out, block), ValueError,
               "into got a destination that overlaps the block; pass the block itself, or other memory");
  const detail::ReserveScope scope(reserve_.get());
  const detail::RoundingToNearest rounding;
  if (block.numel() > 0)
    detail::rotate(
        {out, block, table_.data(), static_cast<int64_t>(count_ % detail::Rotation::anchor_span), turns_, step_});
  skip(block.size(-1));
}

}  // namespace argand::signal

#include <algorithm>
#include <array>

#include "argand/core/check.h"
#include "argand/core/kept.h"
#include "argand/core/narrowed.h"
#include "argand/core/print.h"
#include "argand/core/scratch.h"
#include "argand/dispatch/mode.h"
#include "argand/ops/copy.h"
#include "argand/ops/creation.h"
#include "argand/signal/engine.h"

namespace argand::detail {
namespace {

std::span<std::byte> memory_of(const Tensor& planar) {
  const Storage& storage = *planar.impl().planes[0].storage.get();
  return {storage.start.address(), static_cast<std::size_t>(storage.bytes)};
}

void check_next(const StreamEngine& engine, const Tensor& block) {
  check_block(block, engine.name);
  ARGAND_CHECK(!MetaScope::active(), NoDataError, "{} keeps samples, so it cannot run under a MetaScope", engine.name);
  if (!engine.model.defined()) return;
  ARGAND_CHECK(engine.channels_of(block) == engine.channels_of(engine.model), ShapeError,
               "{} got the block {} after {}, but only the last dimension may change; reset() starts a new stream",
               engine.name, describe(block), describe(engine.model));
  ARGAND_CHECK(block.dtype() == engine.model.dtype(), TypeError,
               "{} got the block {} after {}; keep the dtype, or reset() to start a new stream", engine.name,
               describe(block), describe(engine.model));
}

}  // namespace

void check_block(const Tensor& block, const char* tool) {
  ARGAND_CHECK(
      !block.is_meta(), NoDataError,
      "{} got a traced or meta block, but a stream needs elements; call it outside of compile and grad, or use "
      "an op such as sosfilt",
      tool);
  check_on_host(block, tool);
  ARGAND_CHECK(block.dim() > 0, ShapeError, "{} got a 0-d block, but needs samples along a last dimension", tool);
}

void check_out(const Tensor& out, bool fits, const Tensor& block, int64_t count, DType dtype) {
  check_on_host(out, "into");
  ARGAND_CHECK(fits, ShapeError,
               "into got the destination {} for the block {}, but needs its channels and room for {} samples",
               describe(out), describe(block), count);
  ARGAND_CHECK(kind_of(out.dtype()) == kind_of(dtype), TypeError,
               "into got the destination {}, but the result is {}; pass one of that dtype", describe(out), dtype);
  check_writable(out);
}

Tensor silence_like(const Tensor& block, const char* tool) {
  check_block(block, tool);
  return new_zeros(block, with_entry(block.shape(), block.dim() - 1, 1));
}

Tensor own_vector(const Tensor& given, const char* tool, const char* name) {
  check_on_host(given, tool);
  ARGAND_CHECK(given.dim() == 1 && given.numel() > 0, ShapeError,
               "{} got {} of shape {}, but needs a vector of 1 or more", tool, name, given.shape());
  ARGAND_CHECK(!MetaScope::active(), NoDataError, "{} keeps {}, so it cannot be made under a MetaScope", tool, name);
  return copy_(make_tensor(given.shape(), inexact_dtype(given.dtype())), given);
}

Owned::Owned(const Dims& shape, DType dtype) : tensor_(make_tensor(shape, dtype)) { clear(); }

Owned::Owned(const Owned& other) {
  if (!other->defined()) return;
  tensor_ = make_tensor(other->shape(), other->strides(), other->dtype(), false);
  std::ranges::copy(memory_of(*other), memory_of(tensor_).begin());
}

void Owned::clear() const { std::ranges::fill(memory_of(tensor_), std::byte{0}); }

DType StreamEngine::result_dtype(const Tensor& block) const {
  const DType dtype = inexact_dtype(block.dtype());
  return coefficients->is_complex() ? complex_dtype(dtype) : dtype;
}

DType StreamEngine::working_dtype(const Tensor& block, DType like) const {
  const DType wide = real_dtype(compute_dtype(result_dtype(block)));
  return is_complex(like) ? complex_dtype(wide) : wide;
}

void StreamEngine::check_retuning(const Tensor& given) const {
  check_on_host(given, name);
  ARGAND_CHECK(given.shape() == coefficients->shape() || given.shape() == Dims{coefficients->numel()}, ShapeError,
               "{} got coefficients of shape {}, but must keep {}; pad them, or make a new one", name, given.shape(),
               coefficients->shape());
  ARGAND_CHECK(coefficients->is_complex() || !given.is_complex(), TypeError,
               "{} got {} coefficients after {} ones; start with complex ones", name, given.dtype(),
               coefficients->dtype());
}

void StreamEngine::set_taps(const Tensor& given) {
  check_retuning(given);
  const ReserveScope scope(reserve.get());
  copy_(*coefficients, given);
  if (model.defined()) retuned();
}

}  // namespace argand::detail

namespace argand::signal {

Stream::Stream(std::unique_ptr<detail::StreamEngine> engine) : engine_(std::move(engine)) {}
Stream::Stream(const Stream& other) : engine_(other.engine_ ? other.engine_->copy() : nullptr) {}
Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(const Stream& other) { return *this = Stream(other); }
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

detail::StreamEngine& Stream::engine() const {
  ARGAND_CHECK(engine_, ValueError, "this stream has been moved from; assign another to it first");
  return *engine_;
}

int64_t Stream::output_size(int64_t samples) const { return samples > 0 ? engine().pace.outputs_of(samples) : 0; }

void Stream::reset() {
  if (!engine_) return;
  engine_->pace.next = engine_->first_output;
  if (engine_->reserve) return engine_->clear();
  engine_->model = Tensor();
}

void Stream::prepare(const detail::TensorOrSpan& block) {
  const Tensor silence = detail::silence_like(block.tensor(), engine().name);
  Stream prepared(*this);
  prepared.engine_->pace.next = prepared.engine_->first_output;
  prepared.engine_->model = Tensor();
  prepared.engine_->reserve = std::make_shared<detail::Reserve>();
  prepared(silence);
  prepared.reset();
  *this = std::move(prepared);
}

Tensor Stream::operator()(const Tensor& block) {
  detail::check_next(engine(), block);
  const DType dtype = engine_->result_dtype(block);
  Tensor out = detail::make_tensor(detail::concat(engine_->result_channels(block), output_size(block.size(-1))), dtype);
  into(out, block);
  return out;
}

int64_t Stream::into(const detail::TensorOrSpan& destination, const detail::TensorOrSpan& source) {
  detail::StreamEngine& tool = engine();
  const Tensor& out = destination.tensor();
  const Tensor& block = source.tensor();
  detail::check_next(tool, block);
  const DType dtype = tool.result_dtype(block);
  const int64_t count = output_size(block.size(-1));
  const bool fits = out.dim() > 0 && tool.channels_of(out) == tool.result_channels(block) && out.size(-1) >= count;
  detail::check_out(out, fits, block, count, dtype);
  ARGAND_CHECK(tool.works_in_place ? !detail::write_clobbers(*detail::Narrowed(out, 0, count), block)
                                   : !detail::may_overlap(out, block),
               ValueError, "into got a destination that overlaps the block; {} needs them apart{}", tool.name,
               tool.works_in_place ? ", or the very same" : "");
  const detail::RoundingToNearest rounding;
  if (!tool.model.defined()) {
    const DeviceScope on_host{Device()};
    tool.start(block);
    tool.model = to_meta(block);
    // Copies from other layouts than this block's need a little working memory.
    const detail::ReserveScope scope(tool.reserve.get());
    const detail::ScratchHold ready(std::array<int64_t, 3>{});
  }
  const detail::ReserveScope scope(tool.reserve.get());
  tool.run(out, block, count);
  tool.pace.pass(block.size(-1));
  return count;
}

}  // namespace argand::signal

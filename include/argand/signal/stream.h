#pragma once

#include <cstdint>
#include <memory>

#include "argand/core/tensor.h"
#include "argand/core/tensor_or_span.h"

namespace argand::detail {
class StreamEngine;
}

namespace argand::signal {

/// A tool for a signal that arrives in blocks. Time runs along the last dimension, and any others are channels. No bit
/// of the output depends on where the blocks are cut. It runs on the host, one thread to an object. A copy carries on
/// by itself, and is the whole tool, so a chain of tools can be a vector of these.
class Stream {
 public:
  Stream(const Stream& other);
  Stream(Stream&& other) noexcept;
  Stream& operator=(const Stream& other);
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();

  /// The outputs that this block completes. The first block fixes the dtype and the channels.
  Tensor operator()(const Tensor& block);
  /// Stores them at the front of `out`, and gives their number. Either may be a `std::span`. After the first block it
  /// allocates nothing.
  int64_t into(const detail::TensorOrSpan& out, const detail::TensorOrSpan& block);
  /// Starts a new stream with the dtype and channels of `block`, for real time: `into`, `reset` and retuning then stay
  /// on their thread, allocate nothing, take no lock and make no system call.
  void prepare(const detail::TensorOrSpan& block);
  /// How many outputs the next block gives, if it has `samples`.
  int64_t output_size(int64_t samples) const;
  /// Starts a new stream. A prepared one keeps its dtype and channels.
  void reset();

 protected:
  explicit Stream(std::unique_ptr<detail::StreamEngine> engine);

  detail::StreamEngine& engine() const;

 private:
  std::unique_ptr<detail::StreamEngine> engine_;
};

}  // namespace argand::signal

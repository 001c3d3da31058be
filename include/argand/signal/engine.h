#pragma once

// The inside of a `Stream`. Its own part is the checks, the pace and the life of the state.

#include "argand/core/layout.h"
#include "argand/signal/pace.h"
#include "argand/signal/stream.h"

namespace argand::detail {

class Reserve;

void check_block(const Tensor& block, const char* tool);
/// `fits` tells whether `out` has the shape for `count` outputs.
void check_out(const Tensor& out, bool fits, const Tensor& block, int64_t count, DType dtype);
/// A block to rehearse on. The working memory does not depend on the length.
Tensor silence_like(const Tensor& block, const char* tool);
/// A planar copy of a vector, in floating point.
Tensor own_vector(const Tensor& given, const char* tool, const char* name);

/// A planar host tensor whose copies have their own elements.
class Owned {
 public:
  Owned() = default;
  explicit Owned(Tensor fresh) : tensor_(std::move(fresh)) {}
  /// Zeros.
  Owned(const Dims& shape, DType dtype);
  Owned(const Owned& other);
  Owned(Owned&&) noexcept = default;
  Owned& operator=(const Owned&) = delete;
  Owned& operator=(Owned&&) noexcept = default;
  ~Owned() = default;

  const Tensor& operator*() const { return tensor_; }
  const Tensor* operator->() const { return &tensor_; }
  void clear() const;

 private:
  Tensor tensor_;
};

class StreamEngine {
 public:
  StreamEngine(const char* tool, Tensor given, Pace first)
      : name(tool), coefficients(std::move(given)), pace(first), first_output(first.next) {}
  StreamEngine(const StreamEngine&) = default;
  StreamEngine& operator=(const StreamEngine&) = delete;
  virtual ~StreamEngine() = default;

  virtual std::unique_ptr<StreamEngine> copy() const = 0;
  /// By default the precision of the block, and complex if it or the coefficients are.
  virtual DType result_dtype(const Tensor& block) const;
  /// The dimensions of a result before its time; by default those of the block.
  virtual Dims result_channels(const Tensor& block) const { return channels_of(block); }
  /// Makes the state for such blocks, at rest.
  virtual void start(const Tensor& block) = 0;
  /// Puts it at rest again.
  virtual void clear() = 0;
  /// Stores `count` outputs. The pace is that before the block.
  virtual void run(const Tensor& out, const Tensor& block, int64_t count) = 0;
  /// Follows a change of the coefficients, once started.
  virtual void retuned() {}

  /// New coefficients have the same shape, or are those as a vector.
  void check_retuning(const Tensor& given) const;
  void set_taps(const Tensor& given);

  static Dims channels_of(const Tensor& block) { return block.shape().slice(0, block.dim() - 1); }
  /// `like`, in the precision that the results for `block` are computed in.
  DType working_dtype(const Tensor& block, DType like) const;

  const char* name;
  Owned coefficients;
  Pace pace;
  int64_t first_output;
  bool works_in_place = false;
  double delay = 0;
  Tensor model;  ///< A meta tensor like the first block.
  std::shared_ptr<Reserve> reserve;
};

template <class Engine>
struct CopiedAs : StreamEngine {
  using StreamEngine::StreamEngine;

  std::unique_ptr<StreamEngine> copy() const final {
    return std::make_unique<Engine>(static_cast<const Engine&>(*this));
  }
};

}  // namespace argand::detail

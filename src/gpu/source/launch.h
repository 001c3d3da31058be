#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "argand/dispatch/op.h"
#include "gpu/runtime/gpu.h"
#include "gpu/source/expression.h"

namespace argand::gpu {

/// One run of a kernel whose body runs for each index of a shape. The text depends on names and dtypes, but on no size
/// or stride, so one build serves them all. Neighbouring work items follow the memory of the first tensor.
class Launch {
 public:
  Launch(const Gpu& gpu, const Dims& shape) : gpu_(gpu), shape_(shape) {}

  /// `name` points at the item's element, by `strides` over the shape. A complex tensor also has `name_im`.
  Launch& tensor(std::string name, const Tensor& tensor, const Dims& strides);
  /// For a tensor that broadcasts to the shape.
  Launch& tensor(std::string name, const Tensor& tensor);
  /// `name` is the sum of the item's coordinates times `strides`.
  Launch& index(std::string name, const Dims& strides);
  Launch& coordinate(std::string name, int64_t dim);
  Launch& number(std::string name, const Scalar& value, DType dtype = DType::int64);

  const Kernel& build(std::string_view body);
  void run(std::string_view body);
  /// For a body that does `*failed = check` where `op` would throw for `args`. See `backend::DeviceChecks`.
  void run_checked(const OpEntry& op, Args args, std::string_view body);

 private:
  struct Walker {
    std::string name;
    Dims strides;
    int planes = 0;  // None for an index.
    DType dtype = DType::int64;
    Location starts[2] = {};
  };

  struct Number {
    std::string name;
    DType dtype;
    std::uint64_t bits;
  };

  void merge_dims();
  int64_t rank_capacity() const;
  std::vector<std::uint64_t> buffers() const;
  std::vector<std::uint64_t> integers() const;
  bool spills() const;
  std::string source(std::string_view body) const;

  const Gpu& gpu_;
  Dims shape_;
  std::vector<Walker> walkers_;
  std::vector<Number> numbers_;
};

/// `statement` with `{0}` as nothing, and for a complex dtype again with `{0}` as "_im".
std::string for_each_plane(DType dtype, std::string_view statement);

}  // namespace argand::gpu

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "argand/dispatch/op.h"
#include "gpu/runtime/gpu.h"
#include "gpu/source/expression.h"

namespace argand::gpu {

/// The work items that share an index. A group has `per_group` such teams.
struct Teams {
  int64_t size;
  int64_t per_group;
  bool take_turns;  ///< Whether neighbouring items are in neighbouring teams, and not in one.
  bool are_in_text = true;
};

/// One run of a kernel whose body runs for each index of a shape. The text depends on names and dtypes, but on no size
/// or stride, so one build serves them all. Neighbouring work items follow the memory of the first tensor.
class Launch {
 public:
  Launch(const Gpu& gpu, const Dims& shape) : gpu_(gpu), outer_{shape} {}

  /// `name` points at the item's element, by `strides` over the shape. A complex tensor also has `name_im`.
  Launch& tensor(std::string name, const Tensor& tensor, const Dims& strides);
  /// For a tensor that broadcasts to the shape.
  Launch& tensor(std::string name, const Tensor& tensor);
  /// `name` points at the first element, for every item. Unlike the others, this tensor is kept alive.
  Launch& table(std::string name, const Tensor& tensor);
  /// `name` is the sum of the item's coordinates times `strides`.
  Launch& index(std::string name, const Dims& strides);
  Launch& coordinate(std::string name, int64_t dim);
  Launch& number(std::string name, const Scalar& value, DType dtype = DType::int64);

  /// The body gets `team`, `member`, `team_size` and `team_step`, which is the lanes from one member to the next. All
  /// items run it, so that it can have barriers, but only one that `is_live` may store.
  Launch& teams(const Teams& teams);
  /// The tensors that follow are over a second shape. The body's `WALK(i)` defines them at its index i, which counts
  /// through the dimensions in `order`, the last one fastest.
  Launch& inner(const Dims& shape, const Dims& order);
  /// Text that stands before the kernel. It must live until the run.
  Launch& definitions(std::string_view text);

  const Kernel& build(std::string_view body);
  void run(std::string_view body);
  /// For a body that does `*failed = check` where `op` would throw for `args`. See `backend::DeviceChecks`.
  void run_checked(const OpEntry& op, Args args, std::string_view body);
  void run_checked(std::function<void()> refuse, std::string_view body);

 private:
  struct Walker {
    std::string name;
    Dims strides;
    int planes = 0;  // None for an index.
    DType dtype = DType::int64;
    Location starts[2] = {};
    bool is_table = false;  // The text knows that it stays, which saves each item registers.
  };

  struct Walk {
    void merge_dims();

    Dims shape;
    Dims order = {};  // From the innermost out.
    std::vector<Walker> walkers = {};
    int64_t rank = 0;  // That which the text allows for.
  };

  struct Number {
    std::string name;
    DType dtype;
    std::uint64_t bits;
  };

  Walk& walk() { return inner_.rank > 0 ? inner_ : outer_; }
  int64_t group_size() const { return teams_ ? teams_->size * teams_->per_group : gpu_.group_size(); }
  std::vector<std::uint64_t> buffers() const;
  std::vector<std::uint64_t> integers() const;
  bool spills(std::size_t arguments) const { return std::cmp_greater(arguments, gpu_.hardware().most_arguments); }
  std::string source(std::string_view body) const;

  const Gpu& gpu_;
  Walk outer_;
  Walk inner_ = {};
  std::vector<Number> numbers_;
  TensorList tables_;
  std::optional<Teams> teams_;
  std::string_view definitions_;
};

/// `statement` with `{0}` as nothing, and for a complex dtype again with `{0}` as "_im".
std::string for_each_plane(DType dtype, std::string_view statement);

}  // namespace argand::gpu

#pragma once

#include <unordered_map>

#include "argand/graph/transform/values.h"
#include "argand/graph/transform/window.h"

namespace argand::detail::transform {

/// Which value each tensor of a trace holds. Memory that the trace did not make is captured, and what is not yet
/// written reads as zero.
class Memory {
 public:
  /// `append` adds a step to the graph, and gives its one result.
  Memory(ValueGraph& graph, std::function<Id(OperationRef, Ids)> append) : graph_(graph), append_(std::move(append)) {}

  /// A new meta tensor that holds the value.
  Tensor stand_in(Id value);
  /// Takes note of the memory of a new meta tensor.
  void adopt(const Tensor& tensor);
  /// A view of the same memory, whose reads have no derivative.
  Tensor detached(const Tensor& tensor);
  /// Whether the trace has made it, or written to its memory.
  bool knows(const Tensor& tensor) const;
  bool is_captured(const Tensor& tensor) const;
  bool is_blank(const Tensor& tensor);

  Id read(const Tensor& tensor);
  void write(const Tensor& tensor, Id value);
  /// Lists what was written to captured tensors in the graph's stores.
  void finish();

 private:
  // Its value is `base`, in the shape of `frame`, with each piece in its window.
  struct Buffer {
    Tensor frame;
    Id base = 0;
    DisjointWindows windows = {};
    Ids pieces = {};
    bool is_captured = false;
  };

  Buffer* find(const Tensor& tensor, int plane);
  bool is_detached(const Tensor& tensor, int plane) const;
  bool lies_in_one_buffer(const Tensor& tensor);
  Id capture(const Tensor& tensor);
  Id whole(Buffer& buffer);
  Id read(Buffer& buffer, const Window& window);

  ValueGraph& graph_;
  std::function<Id(OperationRef, Ids)> append_;
  std::unordered_map<const Storage*, Buffer> buffers_;
  std::unordered_multimap<std::size_t, std::size_t> captures_;  // Places among the constants, by a hash.
  TensorList written_captures_;
  // From the storage of a detached view to itself, which this keeps alive, and the one that it stands for.
  std::unordered_map<const Storage*, std::pair<Ref<Storage>, Ref<Storage>>> detached_;
};

}  // namespace argand::detail::transform

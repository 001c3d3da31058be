// NumPy's indexing.

#include <algorithm>

#include "argand/decomp/helpers.h"
#include "argand/ops/indexing.h"

namespace argand {
namespace {

using Kind = Index::Kind;

// How many dimensions an ellipsis stands for, when the other indices take `used`.
int64_t dims_left(const Tensor& self, int64_t used, int64_t ellipses) {
  ARGAND_CHECK(used <= self.dim(), IndexError, "got {} indices, but shape {} takes at most {}", used, self.shape(),
               self.dim());
  ARGAND_CHECK(ellipses <= 1, IndexError, "got {} ellipses, but an index may have only one", ellipses);
  return self.dim() - used;
}

// Applies `index` to dimension `at` of `view`, and moves `at` past what it leaves.
void apply(const Index& index, int64_t rest, Tensor& view, int64_t& at) {
  switch (index.kind) {
    case Kind::integer: view = select(view, at, index.position); break;
    case Kind::slice: view = slice(view, at++, index.slice.start, index.slice.stop, index.slice.step); break;
    case Kind::added: view = unsqueeze(view, at++); break;
    case Kind::rest: at += rest; break;
  }
}

int64_t dims_taken(const TensorIndex& index) {
  if (index.tensor.defined()) return index.tensor.dtype() == DType::bool_ ? index.tensor.dim() : 1;
  return int64_t{index.basic.kind == Kind::integer || index.basic.kind == Kind::slice};
}

}  // namespace

Tensor Tensor::operator[](std::initializer_list<Index> indices) const {
  const auto count = [&](Kind kind) { return std::ranges::count(indices, kind, &Index::kind); };
  const int64_t rest = dims_left(*this, count(Kind::integer) + count(Kind::slice), count(Kind::rest));
  Tensor result = *this;
  int64_t at = 0;
  for (const Index& index : indices) apply(index, rest, result, at);
  return result.is_same(*this) ? alias(*this) : result;
}

Selection::Selection(const Tensor& source, std::initializer_list<TensorIndex> indices) : source_(source) {
  const DeviceScope scope(source.device());
  int64_t used = 0;
  int64_t ellipses = 0;
  for (const TensorIndex& entry : indices) {
    used += dims_taken(entry);
    ellipses += int64_t{entry.basic.kind == Kind::rest};
  }
  const int64_t rest = dims_left(source, used, ellipses);
  int64_t at = 0;
  for (const TensorIndex& entry : indices) {
    if (entry.tensor.defined()) {
      indices_.push_back(entry.tensor);
      at += dims_taken(entry);
      continue;
    }
    const int64_t before = at;
    apply(entry.basic, rest, source_, at);
    indices_.resize(indices_.size() + static_cast<std::size_t>(at - before));
    // Beside a tensor an integer counts as one, which can move the result's dimensions.
    if (entry.basic.kind == Kind::integer) {
      source_ = unsqueeze(source_, at++);
      indices_.push_back(zeros({}, DType::int64));
    }
  }
  static_cast<Tensor&>(*this) = index(source_, indices_);
}

Selection& Selection::operator=(const Tensor& other) & {
  static_cast<Tensor&>(*this) = source_ = other;
  indices_.clear();
  return *this;
}

void Selection::operator=(const Tensor& values) && { index_put_(source_, indices_, values.to(dtype())); }

void Selection::operator=(const Scalar& value) && {
  const DeviceScope scope(device());
  index_put_(source_, indices_, scalar_tensor(value, dtype()));
}

}  // namespace argand

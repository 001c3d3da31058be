// NumPy's indexing.

#include <algorithm>

#include "argand/decomp/table.h"

namespace argand {

Tensor Tensor::operator[](std::initializer_list<Index> indices) const {
  using Kind = Index::Kind;
  const auto count = [&](Kind kind) { return std::ranges::count(indices, kind, &Index::kind); };
  const int64_t used = count(Kind::integer) + count(Kind::slice);
  ARGAND_CHECK(used <= dim(), IndexError, "got {} indices, but shape {} takes at most {}", used, shape(), dim());
  ARGAND_CHECK(count(Kind::rest) <= 1, IndexError, "got {} ellipses, but an index may have only one",
               count(Kind::rest));
  Tensor result = *this;
  int64_t at = 0;
  for (const Index& index : indices) {
    switch (index.kind) {
      case Kind::integer: result = select(result, at, index.position); break;
      case Kind::slice: result = slice(result, at++, index.slice.start, index.slice.stop, index.slice.step); break;
      case Kind::added: result = unsqueeze(result, at++); break;
      case Kind::rest: at += dim() - used; break;
    }
  }
  return result.is_same(*this) ? alias(*this) : result;
}

}  // namespace argand

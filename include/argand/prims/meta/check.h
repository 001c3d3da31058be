#pragma once

#include <algorithm>
#include <numeric>

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/dispatch/registry.h"
#include "argand/prims/check.h"

namespace argand::detail {

struct DataError {
  std::string_view name;
  void (*raise)(const std::string& reason);
};

template <class E>
void raise_from_data(const std::string& reason) {
  throw FromData<E>(reason);
}

inline const DataError& data_error(std::string_view name) {
  static constexpr DataError errors[] = {{"ValueError", raise_from_data<ValueError>},
                                         {"ShapeError", raise_from_data<ShapeError>},
                                         {"IndexError", raise_from_data<IndexError>},
                                         {"LinAlgError", raise_from_data<LinAlgError>}};
  const DataError* const found = std::ranges::find(errors, name, &DataError::name);
  ARGAND_CHECK(found != std::end(errors), ValueError,
               "error is '{}', but must be ValueError, ShapeError, IndexError or LinAlgError", name);
  return *found;
}

inline void check_meta(const Tensor& condition, const std::string& /*message*/, const std::string& error,
                       const std::optional<Tensor>& value) {
  ARGAND_CHECK(condition.dtype() == DType::bool_, TypeError, "the condition is {}, but must be bool; compare it with 0",
               condition.dtype());
  ARGAND_CHECK(!value || value->shape() == condition.shape(), ShapeError,
               "value is {}, but must have the condition's shape, {}", value->shape(), condition.shape());
  data_error(error);
}

/// It reads an element at a time, so a large condition is best reduced first.
inline void check_kernel(const Tensor& condition, const std::string& message, const std::string& error,
                         const std::optional<Tensor>& value) {
  Dims index = Dims::filled(condition.dim(), 0);
  const auto element_of = [&](const Tensor& tensor) {
    return read_element(tensor, std::inner_product(index.begin(), index.end(), tensor.strides().begin(), int64_t{0}));
  };
  int64_t left = condition.numel();
  for (; left > 0 && element_of(condition).to<bool>(); --left) {
    for (int64_t dim = index.size() - 1; dim >= 0 && ++index[dim] == condition.shape()[dim]; --dim) index[dim] = 0;
  }
  if (left == 0) return;
  std::string reason = message;
  const auto fill_in = [&](std::string_view field, const std::string& text) {
    for (std::size_t at = 0; (at = reason.find(field, at)) != std::string::npos; at += text.size())
      reason.replace(at, field.size(), text);
  };
  fill_in("{index}", to_string(index));
  if (value) fill_in("{value}", to_string(element_of(*value)));
  data_error(error).raise(reason);
}

inline void add_check_primitives(Registry& registry) {
  registry.register_meta(prims::op::check, check_meta);
  registry.fill(prims::op::check, SlotKind::shared_kernel, "", {check_kernel});
}

}  // namespace argand::detail

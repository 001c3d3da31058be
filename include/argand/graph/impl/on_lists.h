#pragma once

#include "argand/graph/body.h"
#include "argand/graph/transform/values.h"

namespace argand::detail {

/// A function of boxed arguments, as one of the list of all their tensors.
struct OnLists {
  OnLists(const Body& function, Args args) : body(function), shapes(args) {
    for (const Value& arg : args) tensors.insert(tensors.end(), arg.tensors().begin(), arg.tensors().end());
  }

  TensorList operator()(const TensorList& list) const {
    return all_tensors(body.run(transform::with_tensors(shapes, list)));
  }

  const Body& body;
  Args shapes;
  TensorList tensors;
};

}  // namespace argand::detail

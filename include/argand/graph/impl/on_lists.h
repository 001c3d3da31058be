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
    std::vector<Value> args;
    auto next = list.begin();
    for (const Value& arg : shapes) {
      const auto first = std::exchange(next, next + std::ssize(arg.tensors()));
      args.push_back(arg.is_none() ? Value() : arg.is_tensor() ? Value(*first) : Value(TensorList(first, next)));
    }
    return all_tensors(body.run(args));
  }

  const Body& body;
  Args shapes;
  TensorList tensors;
};

}  // namespace argand::detail

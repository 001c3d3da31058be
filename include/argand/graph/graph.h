#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "argand/graph/body.h"

namespace argand {

/// The kernel calls that a function comes down to, for arguments of given dtypes, shapes and layouts. Views need
/// no node: each operand is a window on a buffer. A graph never changes, and copies share it.
class Graph {
 public:
  explicit Graph(detail::Ref<detail::Shared> data) : data_(std::move(data)) {}

  /// The op of each node, in order. A fused region is "fused".
  std::vector<std::string> ops() const;
  /// Runs the nodes on arguments that are laid out like the traced ones.
  Value run(const std::vector<Value>& args) const;

  const detail::Shared& impl() const { return *data_.get(); }

 private:
  detail::Ref<detail::Shared> data_;
};

namespace detail {
Graph trace_body(const Body& body, Args args);

template <class T>
using TracedAs = std::conditional_t<std::is_convertible_v<T, Scalar>, Scalar, T>;
}  // namespace detail

/// Records what `function` does with `args`, without computing anything. It may not read elements.
template <class F, class... Ts>
Graph trace_graph(F function, const Ts&... args) {
  using Result = std::remove_cvref_t<std::invoke_result_t<F&, detail::TracedAs<Ts>&...>>;
  const Value boxed[] = {Value::borrow(args)..., Value()};
  const auto body = detail::typed_body<Result, detail::TracedAs<Ts>...>(std::move(function));
  return detail::trace_body(*body.get(), {boxed, sizeof...(Ts)});
}

/// The same computation as a graph of real primitives. A complex factorisation has no such form, and stays.
Graph lower_to_real(const Graph& graph);

/// A line per node.
std::string to_string(const Graph& graph);
/// For Graphviz.
std::string to_dot(const Graph& graph);
std::ostream& operator<<(std::ostream& out, const Graph& graph);

}  // namespace argand

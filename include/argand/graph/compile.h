#pragma once

#include "argand/core/tensor_or_span.h"
#include "argand/graph/graph.h"

namespace argand {

/// A graph as one of the compiler's passes left it.
struct CompilePass {
  std::string name;
  Graph graph;
};

/// About the newest graph of a compiled function.
struct CompileReport {
  int64_t traces = 0;           ///< How many graphs the function has made so far.
  std::string source;           ///< Of the generated kernels; empty if the built-in ones are all that it needs.
  bool from_cache = false;      ///< They were on disk, so no compiler ran.
  std::string fallback_reason;  ///< Why they are not in use, and regions run tile by tile; empty if they are.
};

struct CompileOptions {
  /// Permits changes of rounding: calls of `apply_matrix_` on one state are reordered and multiplied together.
  bool reassociate = false;
};

namespace detail {

/// `Compiled`, on boxed arguments.
class BoxedCompiled {
 public:
  BoxedCompiled() = default;
  explicit BoxedCompiled(Ref<Body> body, const CompileOptions& options = {});

  /// With destinations, it stores the results there and gives none.
  Value call(Args args, std::optional<std::span<const Tensor>> destinations = {}) const;
  void prepare(int64_t shortest, int64_t longest, Args args, const TensorList& destinations) const;
  std::vector<CompilePass> passes(Args args) const;
  CompileReport report() const;

 private:
  Ref<Shared> state_;
};

/// The parameter through which a `P` goes to a function that also takes spans.
template <class P>
using OrSpan = std::conditional_t<std::derived_from<P, Tensor>, TensorOrSpan, P>;

template <class P>
const P& plain(const P& argument) {
  return argument;
}
inline const Tensor& plain(const TensorOrSpan& argument) { return argument.tensor(); }

}  // namespace detail

template <class Signature>
class Compiled;

/// A function whose elementwise chains run as one pass over memory, with the bits of eager execution. It is
/// traced once for each set of dtypes, shapes and layouts. Threads may share it, and copies share its graphs.
template <class R, class... Ps>
class Compiled<R(Ps...)> {
 public:
  /// An empty one, which can only be assigned to.
  Compiled() = default;
  template <class F>
  requires(!std::same_as<F, Compiled> && std::is_invocable_v<F&, std::remove_cvref_t<Ps>&...>)
      Compiled(F function, const CompileOptions& options = {})
      : boxed_(detail::typed_body<R, std::remove_cvref_t<Ps>...>(std::move(function)), options) {}

  R operator()(const Ps&... args) const { return detail::unbox_result<R>(call({}, args...)); }

  /// Stores the result in `out`, which has its shape and may be any view, even of an argument. From the second
  /// call on a shape, nothing is allocated.
  void into(const Tensor& out, const Ps&... args) const { call(std::span(&out, 1), args...); }
  /// The same for several results.
  void into(std::initializer_list<Tensor> outs, const Ps&... args) const {
    call(std::span(outs.begin(), outs.size()), args...);
  }
  void into(const TensorList& outs, const Ps&... args) const { call(std::span(outs), args...); }
  /// The same with `std::span`s for any of the tensors.
  void into(const detail::TensorOrSpan& out, const detail::OrSpan<Ps>&... args) const {
    call(std::span(&out.tensor(), 1), detail::plain(args)...);
  }
  template <std::size_t Count>
  void into(const detail::TensorOrSpan (&outs)[Count], const detail::OrSpan<Ps>&... args) const {
    Tensor tensors[Count];
    for (std::size_t i = 0; i < Count; ++i) tensors[i] = outs[i].tensor();
    call(std::span<const Tensor>(tensors), detail::plain(args)...);
  }

  /// Readies `into` for real time, on arguments like these: each tensor whose last dimension is `longest` may then have
  /// any length from `shortest` on. Such a call stays on its thread, allocates nothing, takes no lock and makes no
  /// system call. This changes no element, and must not run beside a call of `into`.
  void prepare(int64_t shortest, int64_t longest, const detail::TensorOrSpan& out,
               const detail::OrSpan<Ps>&... args) const {
    boxed_.prepare(shortest, longest, std::vector<Value>{Value(detail::plain(args))...}, {out.tensor()});
  }
  void prepare(int64_t shortest, int64_t longest, std::initializer_list<detail::TensorOrSpan> outs,
               const detail::OrSpan<Ps>&... args) const {
    TensorList tensors;
    for (const detail::TensorOrSpan& out : outs) tensors.push_back(out.tensor());
    boxed_.prepare(shortest, longest, std::vector<Value>{Value(detail::plain(args))...}, tensors);
  }

  /// The graph for such arguments as traced, and after each pass.
  std::vector<CompilePass> passes(const Ps&... args) const { return boxed_.passes(std::vector<Value>{Value(args)...}); }
  CompileReport report() const { return boxed_.report(); }

 private:
  template <class... Ts>
  Value call(std::optional<std::span<const Tensor>> destinations, const Ts&... args) const {
    const Value boxed[] = {Value::borrow(args)..., Value()};
    return boxed_.call({boxed, sizeof...(Ps)}, destinations);
  }

  detail::BoxedCompiled boxed_;
};

namespace detail {

/// What a misuse of `compile` gives. It takes any call, so that the first error is the only one.
struct Misused {
  template <class... Ts>
  Tensor operator()(const Ts&... args) const;
  template <class... Ts>
  void into(const Ts&... args) const;
  template <class... Ts>
  void prepare(const Ts&... args) const;
  template <class Signature>
  operator Compiled<Signature>() const;
};

template <class F, class R, class... Ps>
auto compile_as(F function, const CompileOptions& options, std::type_identity<R(Ps...)> /*signature*/) {
  constexpr bool takes_values = (std::is_constructible_v<Value, const Ps&> && ...);
  static_assert(takes_values,
                "compile: each parameter must be a Tensor, TensorList, Scalar, number, Dims, DType or "
                "std::string; capture anything else");
  static_assert(!takes_values || Returnable<R>,
                "compile: the function must return nothing, a Tensor, a TensorList, a number, "
                "or a tuple or struct of tensors (two to four in a struct)");
  if constexpr (takes_values && Returnable<R>) {
    return Compiled<R(Ps...)>(std::move(function), options);
  } else {
    return Misused();
  }
}

}  // namespace detail

/// Compiles a function or lambda of tensors and `Scalar`s, and gives a `Compiled` of its signature.
template <int = 0, class F>  // So that `compile<F>` names only the other form.
auto compile(F function, const CompileOptions& options) {
  constexpr bool has_signature = requires { detail::signature_of(function); };
  static_assert(has_signature,
                "compile: if there is no earlier error then the parameter types must be known; write ag::Tensor or "
                "ag::Scalar in the place "
                "of auto, or spell them out: ag::Compiled<ag::Tensor(ag::Tensor)> f = lambda");
  if constexpr (has_signature) {
    return detail::compile_as(std::move(function), options, decltype(detail::signature_of(function))());
  } else {
    return detail::Misused();
  }
}
template <class F>
auto compile(F function) {
  return argand::compile(std::move(function), CompileOptions());
}

}  // namespace argand

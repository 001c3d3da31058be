#include "elementwise_peer.h"

#include <Eigen/Core>

namespace argand::bench {
namespace {

template <class T, class F>
EigenLoop<T> loop_of(F /*expression*/) {
  return [](const std::complex<T>* a, const std::complex<T>* b, void* out, std::int64_t count) {
    using Input = Eigen::Map<const Eigen::Array<std::complex<T>, Eigen::Dynamic, 1>>;
    const Input x(a, count);
    const Input y(b, count);
    const auto result = F()(x, y);
    if constexpr (std::is_same_v<decltype(result), const std::complex<T>>) {
      *static_cast<std::complex<T>*>(out) = result;
    } else {
      using Element = typename decltype(result)::Scalar;
      Eigen::Map<Eigen::Array<Element, Eigen::Dynamic, 1>>(static_cast<Element*>(out), count) = result;
    }
  };
}

}  // namespace

template <class T>
EigenLoop<T> eigen_loop(std::string_view name) {
  if (name == "add") return loop_of<T>([](auto& a, auto& b) { return a + b; });
  if (name == "mul") return loop_of<T>([](auto& a, auto& b) { return a * b; });
  if (name == "div") return loop_of<T>([](auto& a, auto& b) { return a / b; });
  if (name == "pow") return loop_of<T>([](auto& a, auto& b) { return a.pow(b); });
  if (name == "sum") return loop_of<T>([](auto& a, auto& /*b*/) { return a.sum(); });
  if (name == "abs") return loop_of<T>([](auto& a, auto& /*b*/) { return a.abs(); });
  if (name == "angle") return loop_of<T>([](auto& a, auto& /*b*/) { return a.arg(); });
  if (name == "exp") return loop_of<T>([](auto& a, auto& /*b*/) { return a.exp(); });
  if (name == "log") return loop_of<T>([](auto& a, auto& /*b*/) { return a.log(); });
  if (name == "sqrt") return loop_of<T>([](auto& a, auto& /*b*/) { return a.sqrt(); });
  if (name == "sin") return loop_of<T>([](auto& a, auto& /*b*/) { return a.sin(); });
  if (name == "tanh") return loop_of<T>([](auto& a, auto& /*b*/) { return a.tanh(); });
  if (name == "asin") return loop_of<T>([](auto& a, auto& /*b*/) { return a.asin(); });
  return nullptr;
}

template EigenLoop<float> eigen_loop(std::string_view);
template EigenLoop<double> eigen_loop(std::string_view);

}  // namespace argand::bench

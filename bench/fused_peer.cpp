#include "fused_peer.h"

#include <Eigen/Core>

namespace argand::bench {
namespace {

// An expression for the first `Degree` steps of Horner's rule.
template <int Degree, class Z>
auto horner(const Z& z) {
  if constexpr (Degree == 1) {
    return z * 0.5F + 0.25F;
  } else {
    return horner<Degree - 1>(z) * z + 1.0F / Degree;
  }
}

}  // namespace

void eigen_chain(std::string_view name, const std::complex<float>* const* inputs, void* out, std::int64_t count) {
  using Input = Eigen::Map<const Eigen::ArrayXcf>;
  const Input a(inputs[0], count);
  const Input b(inputs[1], count);
  const Input c(inputs[2], count);
  const Input d(inputs[3], count);
  Eigen::Map<Eigen::ArrayXcf> result(static_cast<std::complex<float>*>(out), count);
  if (name == "products") result = a * b + c * d.conjugate();
  if (name == "wiener") result = a * b.conjugate() / (b.abs2() + 0.01F);
  if (name == "kerr") result = a * (std::complex(0.0F, 0.3F) * a.abs2()).exp();
  if (name == "residual") *static_cast<float*>(out) = (a * b - c).abs2().sum();
  if (name == "horner") result = horner<8>(a);
}

}  // namespace argand::bench

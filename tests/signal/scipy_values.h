#pragma once

// Calls with the results that SciPy gives. Two sums with irregular weights stand for all the elements of each.

#include "support/harness.h"

namespace argand::test::scipy {

using namespace argand::signal;

struct ScipyValue {
  const char* text;
  Tensor (*call)(const TensorList& inputs);
  Dims shape;
  std::vector<std::complex<double>> sums;
  double tolerance;
};

inline Tensor wave(double rate, const Dims& shape) {
  return view(sin(rate * square(arange(1, detail::checked_numel(shape) + 1, DType::float64))), shape);
}

inline TensorList inputs() {
  return {wave(0.37, {3, 150}),
          complex(wave(0.11, {3, 150}), wave(0.23, {3, 150})),
          tensor({0.3, -0.2, 0.5, 0.1, 0.4}, DType::float64),
          tensor({2.0, -1.2, 0.7, -0.1}, DType::float64),
          ellip(5, 1, 40, 0.3),
          exp(0.7i * arange(5, DType::float64))};
}

inline void expect_value(const ScipyValue& want, const Tensor& result, double slack = 1) {
  ASSERT_EQ(result.shape(), want.shape) << want.text;
  const Tensor sums =
      matmul(flatten(result.to(Device())).to(DType::complex128), wave(0.77, {result.numel(), 2}).to(DType::complex128));
  EXPECT_LE(amax(abs(sums - tensor(want.sums))).item<double>(), want.tolerance * slack) << want.text;
}

inline Tensor windows(const char* name, std::optional<double> beta) {
  TensorList all;
  for (const int length : {1, 2, 7, 8}) {
    for (const bool periodic : {false, true}) all.push_back(get_window(name, length, {periodic, beta}));
  }
  return cat(all);
}
inline Tensor response(const Tensor& sos) { return sosfreqz(sos, {.count = 256}).response; }
inline Tensor by_order(Tensor (*design)(int)) {
  TensorList all;
  for (const int order : {1, 2, 3, 8, 13}) all.push_back(response(design(order)));
  return stack(all);
}
inline Tensor pair_of(const KaiserEstimate& estimate) {
  return tensor(std::vector{static_cast<double>(estimate.numtaps), estimate.beta});
}
inline Tensor listed(const OrderEstimate& estimate) {
  return cat({full({1}, estimate.order, DType::float64), tensor(estimate.cutoff.values)});
}

#define SCIPY_CALL(...) \
#__VA_ARGS__, [](const TensorList& in) -> Tensor {                                                  \
    [[maybe_unused]] const auto& [x, z, b, a, sos, turn] = std::tie(in[0], in[1], in[2], in[3], in[4], in[5]); \
    return __VA_ARGS__;                                                                               \
  }
#include "signal/scipy_values.inc"
#undef SCIPY_CALL

}  // namespace argand::test::scipy

#pragma once

// The workloads on a device. device_peers.py has the same names, shapes and formulas.

#include <functional>
#include <string>
#include <vector>

#include "argand/argand.h"

namespace argand::bench {

struct DeviceWorkload {
  using Function = std::function<Tensor(const TensorList&)>;

  Function ready() const { return is_compiled ? Function(compile(function)) : function; }

  std::string group;
  std::string name;
  std::vector<Dims> shapes;  ///< Of its complex64 operands.
  int kernels;               ///< That a call launches, at 2^26 elements.
  Function function;
  bool is_compiled = false;
};

/// For operands of 2^power elements, from 2^20 on.
inline std::vector<DeviceWorkload> device_workloads(int power) {
  using namespace std::complex_literals;
  using X = const TensorList&;
  const int64_t count = int64_t{1} << power;
  const auto vectors = [&](std::size_t operands) { return std::vector<Dims>(operands, Dims{count}); };
  const auto split_step = [](X x) { return fft::ifft(fft::fft(x[0] * exp(0.3i * abs2(x[0]))) * x[1]); };
  const auto horner = [](X x) {
    Tensor total = x[0] * 0.5 + 0.25;
    for (int degree = 2; degree <= 8; ++degree) total = total * x[0] + 1.0 / degree;
    return total;
  };
  std::vector<DeviceWorkload> all{{"copy", "clone", vectors(1), 1, [](X x) { return clone(x[0]); }}};
  for (const std::string op : {"mul", "div", "pow", "abs", "exp", "log", "sqrt", "tanh", "asin", "sum"}) {
    const bool is_binary = op == "mul" || op == "div" || op == "pow";
    all.push_back({"eager", op, vectors(is_binary ? 2 : 1), op == "sum" ? 2 : 1, [name = "aten::" + op](X x) {
                     return call(name, {x.begin(), x.end()}).to<Tensor>();
                   }});
  }
  all.push_back({"fused", "products", vectors(4), 1, [](X x) { return x[0] * x[1] + x[2] * conj(x[3]); }, true});
  all.push_back({"fused", "wiener", vectors(2), 1, [](X x) { return x[0] * conj(x[1]) / (abs2(x[1]) + 0.01); }, true});
  all.push_back({"fused", "kerr", vectors(1), 1, [](X x) { return x[0] * exp(0.3i * abs2(x[0])); }, true});
  all.push_back({"fused", "residual", vectors(3), 2, [](X x) { return sum(abs2(x[0] * x[1] - x[2])); }, true});
  all.push_back({"fused", "horner", vectors(1), 1, horner, true});
  for (const int64_t n : {64, 256, 1000, 1009, 1024, 4096, 1 << 16, 1 << 20})
    all.push_back({"fft", std::to_string(n), {{count / n, n}}, n > 4096 ? 2 : 1, [](X x) { return fft::fft(x[0]); }});
  const Dims images{count >> 20, 1024, 1024};
  all.push_back({"fft", "2-D", {images}, 2, [](X x) { return fft::fft2(x[0]); }});
  all.push_back(
      {"fft", "3-D", {Dims::filled(3, int64_t{1} << (power + 1) / 3)}, 3, [](X x) { return fft::fftn(x[0]); }});
  for (const int64_t n : {1024, 4096}) {
    all.push_back({"spectral",
                   "filter_" + std::to_string(n),
                   {{count / n, n}, {n}},
                   1,
                   [](X x) { return fft::ifft(fft::fft(x[0]) * x[1]); },
                   true});
  }
  const std::vector<Dims> lines{{count / 1024, 1024}, {1024}};
  all.push_back({"spectral", "spectrogram", lines, 1, [](X x) { return abs2(fft::fft(x[0] * real(x[1]))); }, true});
  all.push_back({"spectral", "split_step", lines, 1, split_step, true});
  all.push_back({"spectral",
                 "filter_2-D",
                 {images, {1024, 1024}},
                 3,
                 [](X x) { return fft::ifft2(fft::fft2(x[0]) * x[1]); },
                 true});
  const Dims square = Dims::filled(2, int64_t{1} << (power / 2 - 1));
  all.push_back({"product", "mm", {square, square}, 1, [](X x) { return mm(x[0], x[1]); }});
  for (const int64_t n : {4, 8}) {
    const Dims matrices{count >> 8, n, n};
    all.push_back(
        {"batched", "bmm_" + std::to_string(n), {matrices, matrices}, 1, [](X x) { return bmm(x[0], x[1]); }});
    all.push_back({"batched", "solve_" + std::to_string(n), {matrices, {count >> 8, n, 1}}, 2, [](X x) {
                     return linalg::solve(x[0], x[1]);
                   }});
  }
  all.push_back({"small", "mul", {{4096}, {4096}}, 1, [](X x) { return x[0] * x[1]; }});
  all.push_back({"small", "split_step", {{4096}, {4096}}, 1, split_step, true});
  return all;
}

}  // namespace argand::bench

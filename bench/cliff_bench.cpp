// Calls of an awkward shape, each against a like amount of work in an easy one.

#include "support/race.h"

namespace argand::bench {
namespace {

using In = const Tensor&;
using Work = std::function<Tensor(In, In)>;

void add(const std::string& name, const Dims& first, const Dims& second, DType dtype, const Work& awkward,
         const std::string& other, const Work& easy) {
  race("cliff", name, [=] {
    const Tensor a = uniform(first, dtype);
    const Tensor b = uniform(second, dtype, 2);
    return std::vector<Contender>{{"Argand", {}, false, [=] { awkward(a, b); }},
                                  {other, {}, true, [=] { easy(a, b); }}};
  });
}

const Races races([] {
  constexpr DType real = DType::float32;
  constexpr DType complex = DType::complex64;
  const Work plus_one = [](In x, In /*unused*/) { return x + 1; };
  add(
      "conv_transpose1d", {1, 64, 26368}, {64, 1, 1024}, real,
      [](In x, In w) { return conv_transpose1d(slice(x, 2, 0, 100), w, {}, 256); }, "conv1d",
      [](In x, In w) { return conv1d(slice(x, 1, 0, 1), w, {}, 256); });
  add(
      "conv_transpose2d", {1, 64, 512, 512}, {64, 3, 16, 16}, real,
      [](In x, In w) { return conv_transpose2d(slice(slice(x, 2, 0, 32), 3, 0, 32), w, {}, 16); }, "conv2d",
      [](In x, In w) { return conv2d(slice(x, 1, 0, 3), w, {}, 16); });
  const Work column_sums = [](In f, In h) { return sum(f * h, {0}); };
  const Dims frames{375, 257};
  add("compiled column sums", frames, frames, complex, compile(column_sums), "eager", column_sums);
  add(
      "column sums by einsum", frames, frames, complex,
      [](In f, In h) {
        return einsum("ij,ij->j", {f, h});
      },
      "eager", column_sums);
  add(
      "argmin of 16", {16384, 16}, {}, real, [](In x, In /*unused*/) { return argmin(x, -1); }, "adding 1", plus_one);
  add(
      "3x3 maximum by unfold", {512, 512}, {}, real,
      [](In x, In /*unused*/) {
        return amax(unfold(unfold(x, 0, 3, 1), 1, 3, 1), {2, 3});
      },
      "adding 1", plus_one);
  add(
      "avg_pool2d of 21x21", {1, 512, 512}, {}, real, [](In x, In /*unused*/) { return avg_pool2d(x, 21, 1); }, "3x3",
      [](In x, In /*unused*/) { return avg_pool2d(x, 3, 1); });
  add(
      "conv2d of 31x31", {1, 512, 512}, {1, 1, 31, 31}, real, [](In x, In w) { return conv2d(x, w); }, "by FFTs",
      [](In x, In w) {
        return fft::irfft2(fft::rfft2(x) * conj(fft::rfft2(w, Dims{512, 512})));
      });
  add(
      "eig of 192", {192, 192}, {}, complex, [](In a, In /*unused*/) { return linalg::eig(a).eigenvalues; }, "eigh",
      [](In a, In /*unused*/) { return linalg::eigh(a).eigenvalues; });
  add(
      "fft of 8", {8192, 8}, {1024, 64}, complex, [](In x, In /*unused*/) { return fft::fft(x); }, "of 64",
      [](In /*unused*/, In x) { return fft::fft(x); });
  race("cliff", "cs16 to complex64", [] {
    const Tensor iq = (uniform({1 << 16, 2}, real) * 1e4).to(DType::int16);
    const Tensor parts = iq.to(real);
    return std::vector<Contender>{{"Argand", [=] { return view_as_complex(iq * 0x1p-15); }},
                                  {"from float32", [=] { return view_as_complex(parts * 0x1p-15); }}};
  });
  race("cliff", "Rotator retuned every 256", [] {
    const Tensor block = as_interleaved(uniform({256}, complex));
    signal::Rotator rotator(0.1);
    return std::vector<Contender>{
        {"Argand", {}, false, [=]() mutable { rotator.set_frequency(0.123), rotator.into(block, block); }},
        {"not retuned", {}, true, [=]() mutable { rotator.into(block, block); }}};
  });
});

}  // namespace
}  // namespace argand::bench

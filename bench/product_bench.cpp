// The matmul group, bmm of the batched group and vdot of the stream group.

#ifdef ARGAND_BENCH_OPENBLAS
#include <cblas.h>
#endif

#include "machine_peer.h"
#include "product_peer.h"
#include "support/race.h"

namespace argand::bench {
namespace {

// Interleaved operands and a result, as the peers take them.
template <class T>
struct Operands {
  using Complex = std::complex<T>;

  Operands(const Dims& shape, const Dims& result)
      : a(as_interleaved(uniform(shape, dtype_of<Complex>, 1))),
        b(as_interleaved(uniform(shape, dtype_of<Complex>, 2))),
        c(as_interleaved(zeros(result, dtype_of<Complex>))) {}

  Contender argand(Tensor (*op)(const Tensor&, const Tensor&), bool interleaved = false) const {
    return {"Argand", [op, x = interleaved ? a : clone(a), y = interleaved ? b : clone(b)] { return op(x, y); }};
  }

  template <class Loop>
  Contender peer(const char* name, Loop loop) const {
    return {name, [*this, loop, x = a.data<Complex>(), y = b.data<Complex>(), z = c.data<Complex>()] {
              loop(x, y, z);
              return Tensor(c);
            }};
  }

  Tensor a;
  Tensor b;
  Tensor c;
};

template <class T>
std::vector<Contender> square_products(int count, int size, bool shows_3m) {
  const Dims shape = count == 1 ? Dims{size, size} : Dims{count, size, size};
  const Operands<T> operands(shape, shape);
  std::vector contenders{operands.argand(matmul),
                         operands.peer(eigen_name(), [=](auto... x) { eigen_products<T>(x..., count, size); })};
#ifdef ARGAND_BENCH_OPENBLAS
  contenders.push_back(operands.peer("OpenBLAS", [=](auto* a, auto* b, auto* c) {
    const std::complex<T> one = 1;
    const std::complex<T> zero = 0;
    const auto gemm = sizeof(T) == sizeof(float) ? cblas_cgemm : cblas_zgemm;
    for (int i = 0; i < count * size * size; i += size * size) {
      gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, size, size, size, &one, a + i, size, b + i, size, &zero, c + i,
           size);
    }
  }));
#endif
  add_libtorch(contenders, "aten::matmul", {operands.a, operands.b});
  if (shows_3m) contenders.push_back({"matmul_3m", operands.argand(matmul_3m).run, false});
  return contenders;
}

std::vector<Contender> conjugated_dots(int count, bool interleaved) {
  const Operands<float> operands({count}, Dims{});
  std::vector contenders{operands.argand(vdot, interleaved),
                         operands.peer(eigen_name(), [=](auto* a, auto* b, auto* c) { *c = eigen_vdot(a, b, count); })};
#ifdef ARGAND_BENCH_OPENBLAS
  contenders.push_back(
      operands.peer("OpenBLAS", [=](auto* a, auto* b, auto* c) { cblas_cdotc_sub(count, a, 1, b, 1, c); }));
#endif
  add_libtorch(contenders, "aten::vdot", {operands.a, operands.b});
  return contenders;
}

const Races races([] {
  for (const int size : {64, 256, 1024}) {
    const double flops = 8.0 * size * size * size;
    race("matmul", std::to_string(size) + "/complex64", [=] { return square_products<float>(1, size, true); }, 1e-4,
         {.flops = flops});
    race("matmul", std::to_string(size) + "/complex128", [=] { return square_products<double>(1, size, true); }, 1e-4,
         {.flops = 2 * flops});
  }
  for (const int size : {4, 8}) {
    race("batched", "bmm/" + std::to_string(size) + "x" + std::to_string(size),
         [=] { return square_products<float>(4096, size, false); }, 1e-4,
         {.bytes = 4096 * 24.0 * size * size, .flops = 4096 * 8.0 * size * size * size});
  }
  for (const int power : {16, 22}) {
    for (const bool interleaved : {false, true}) {
      race("stream", "vdot/2^" + std::to_string(power) + (interleaved ? "/interleaved" : "/planar"),
           [=] { return conjugated_dots(1 << power, interleaved); }, 1e-3, {.bytes = 16.0 * (1 << power)});
    }
  }
});

}  // namespace
}  // namespace argand::bench

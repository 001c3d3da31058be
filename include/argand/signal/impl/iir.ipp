#include <cmath>

#include "argand/core/check.h"
#include "argand/core/narrowed.h"
#include "argand/dispatch/mode.h"
#include "argand/ops/copy.h"
#include "argand/signal/engine.h"
#include "argand/signal/loops.h"
#include "argand/signal/streaming.h"

namespace argand::detail {
namespace {

// Of [sections, 6], or of the same as a vector.
std::complex<double> coefficient_of(const Tensor& sos, int64_t i) {
  return read_element(sos, sos.dim() == 2 ? i / 6 * sos.stride(0) + i % 6 * sos.stride(1) : i * sos.stride(0))
      .to<std::complex<double>>();
}

void check_section_values(const Tensor& sos) {
  for (int64_t i = 0; i < sos.numel(); ++i) {
    const double size = std::abs(coefficient_of(sos, i));
    ARGAND_CHECK(std::isfinite(size) && (size > 0 || i % 6 != 3), ValueError,
                 "Iir got {} at [{}, {}], but sections must be finite, and their a0 not 0", size, i / 6, i % 6);
  }
}

Tensor own_sections(const Tensor& sos) {
  ARGAND_CHECK(sos.dim() == 2 && sos.size(0) > 0 && sos.size(1) == 6, ShapeError,
               "Iir got sos of shape {}, but needs [sections, 6], with 1 or more", sos.shape());
  ARGAND_CHECK(!MetaScope::active(), NoDataError, "Iir keeps its sections, so it cannot be made under a MetaScope");
  check_on_host(sos, "Iir");
  check_section_values(sos);
  return copy_(make_tensor(sos.shape(), sos.is_complex() ? DType::complex128 : DType::float64), sos);
}

struct IirEngine : CopiedAs<IirEngine> {
  explicit IirEngine(const Tensor& sos) : CopiedAs("Iir", own_sections(sos), {}) { works_in_place = true; }

  void start(const Tensor& block) override {
    state = Owned(concat(channels_of(block), {coefficients->size(0), 2}),
                  is_complex(result_dtype(block)) ? DType::complex128 : DType::float64);
    lead = 0;
  }
  void clear() override {
    state.clear();
    lead = 0;
  }
  void run(const Tensor& out, const Tensor& block, int64_t count) override {
    recur({out, block, *Narrowed(*coefficients, 0, 3), *Narrowed(*coefficients, 3, 3), *state, lead});
    lead = (lead + count) % Recursion::span;
  }

  Owned state;
  int64_t lead = 0;
};

}  // namespace
}  // namespace argand::detail

namespace argand::signal {

Iir::Iir(const Tensor& sos) : Stream(std::make_unique<detail::IirEngine>(sos)) {}

void Iir::set_sos(const detail::TensorOrSpan& sos) {
  engine().check_retuning(sos.tensor());
  detail::check_section_values(sos.tensor());
  const Tensor& own = *engine().coefficients;
  for (int64_t i = 0; i < own.numel(); ++i) {
    const std::complex<double> value = detail::coefficient_of(sos.tensor(), i);
    detail::plane_data<double>(own)[i] = value.real();
    if (own.is_complex()) detail::plane_data<double>(own, 1)[i] = value.imag();
  }
}

}  // namespace argand::signal

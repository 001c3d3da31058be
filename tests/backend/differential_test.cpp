// Random calls of every op on the two backends that share no kernel. ARGAND_TEST_CALLS sets the calls per op.

#include <regex>

#include "support/arguments.h"
#include "support/harness.h"

namespace argand::test {
namespace {

// The largest finite magnitude, and at least 1.
double scale_of(const Tensor& tensor) {
  double scale = 1;
  for (const std::complex<double> z : tensor.to_vector<std::complex<double>>())
    scale = std::isfinite(std::abs(z)) ? std::max(scale, std::abs(z)) : scale;
  return scale;
}

bool any_tensor(Args args, const std::function<bool(const Tensor&)>& test) {
  return std::ranges::any_of(args, [&](const Value& arg) {
    return std::ranges::any_of(arg.tensors(), [&](const Tensor& tensor) { return tensor.defined() && test(tensor); });
  });
}

TEST(Differential, CpuAndEigenAgreeOnEveryOp) {
  // Random matrices may be singular, where rounding decides the outcome, and some factors are not unique.
  const std::regex of_matrices("linalg_(?!vec|cross|diag|vander|multi)|::lu_|cholesky|prims::(solve|qr|eig|svd)");
  // How an infinity spreads through a transform depends on its method, and a response may be next to a pole.
  const std::regex of_transforms("fft|signal_");
  const std::regex of_responses("freqz|group_delay");
  const auto is_single = [](const Tensor& x) {
    return is_inexact(x.dtype()) && real_dtype(x.dtype()) != DType::float64;
  };
  const auto is_unbounded = [](const Tensor& x) { return !all(isfinite(x)).item<bool>(); };
  int64_t compared = 0;
  for (const OpEntry& op : default_registry()) {
    if (std::regex_search(op.name(), of_matrices) || op.name().find("empty") != std::string::npos) continue;
    for (int call = 0; call < calls_per_op(8); ++call) {
      const std::vector<Value> args = random_arguments(op, call);
      SCOPED_TRACE(describe_call(op, args));
      const Value want = outcome_of(Backend::host(), op, random_arguments(op, call));
      const Value got = outcome_of(Backend::get("eigen"), op, random_arguments(op, call));
      if (want.is_scalar() && got.is_scalar()) continue;
      ASSERT_EQ(to_string(got), to_string(want));
      if (std::regex_search(op.name(), of_transforms) && any_tensor(args, is_unbounded)) continue;
      for (std::size_t i = 0; i < want.tensors().size(); ++i, ++compared) {
        const Tensor& wanted = want.tensors()[i];
        // A step on operands of single precision rounds as they do, even if a later one widens the result.
        const bool is_widened = real_dtype(wanted.dtype()) == DType::float64 && any_tensor(args, is_single);
        const double ulps = (std::regex_search(op.name(), of_responses) ? 1024 : 64) * (is_widened ? 0x1p29 : 1);
        EXPECT_CLOSE(got.tensors()[i], wanted, {ulps, scale_of(wanted)});
      }
    }
  }
  EXPECT_GT(compared, 2000);
}

}  // namespace
}  // namespace argand::test

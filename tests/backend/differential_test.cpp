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

TEST(Differential, CpuAndEigenAgreeOnEveryOp) {
  // Random matrices may be singular, where rounding decides the outcome, and some factors are not unique.
  const std::regex of_matrices("linalg_(?!vec|cross|diag|vander|multi)|::lu_|cholesky|prims::(solve|qr|eig|svd)");
  int64_t compared = 0;
  for (const OpEntry& op : default_registry()) {
    if (std::regex_search(op.name(), of_matrices) || op.name().find("empty") != std::string::npos) continue;
    for (int call = 0; call < calls_per_op(8); ++call) {
      SCOPED_TRACE(describe_call(op, random_arguments(op, call)));
      const Value want = outcome_of(Backend::host(), op, random_arguments(op, call));
      const Value got = outcome_of(Backend::get("eigen"), op, random_arguments(op, call));
      if (want.is_scalar() && got.is_scalar()) continue;
      ASSERT_EQ(to_string(got), to_string(want));
      for (std::size_t i = 0; i < want.tensors().size(); ++i, ++compared)
        EXPECT_CLOSE(got.tensors()[i], want.tensors()[i], {64, scale_of(want.tensors()[i])});
    }
  }
  EXPECT_GT(compared, 2000);
}

}  // namespace
}  // namespace argand::test

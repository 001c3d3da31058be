// Each op has a derivative that agrees with differences, to the second order, or a reason to have none.

#include <algorithm>
#include <map>
#include <set>

#include "support/arguments.h"
#include "support/harness.h"

namespace argand::test {
namespace {

// An op that never gives an inexact result needs no entry.
const std::map<std::string, const char*> reasons = {
    {"aten::detach", "it stops a gradient"},
    {"argand::fft_nufft_density", "it is a preconditioner, and detaches its points"},
    {"aten::unique", "the shape of its result depends on the values"},
    {"aten::where.Scalar", "its only tensor is the condition"},
    {"aten::igamma.Scalar", "see without_first"},
    {"aten::igamma_.Scalar", "see without_first"},
    {"aten::igammac.Scalar", "see without_first"},
    {"aten::igammac_.Scalar", "see without_first"},
    {"aten::special_zeta.Scalar", "see without_first"},
};

// Their first argument is a parameter, whose derivative has no closed form.
const std::set<std::string> without_first = {"aten::igamma",  "aten::igamma_",  "aten::igammac",      "aten::igammac_",
                                             "prims::igamma", "prims::igammac", "aten::special_zeta", "prims::zeta"};

// They read one triangle, and have the derivative of a function of a Hermitian matrix.
const std::set<std::string> hermitian = {"aten::linalg_cholesky", "aten::linalg_cholesky_ex", "prims::cholesky",
                                         "aten::linalg_eigh",     "aten::linalg_eigvalsh",    "prims::eigh"};

// Their vectors have free phases.
const std::set<std::string> with_phases = {"aten::linalg_eigh", "prims::eigh",      "aten::linalg_eig",
                                           "prims::eig",        "aten::linalg_svd", "prims::svd"};

std::string base_name(const OpEntry& op) { return std::string(op.schema().base_name()); }

bool is_smooth(const Tensor& tensor) { return tensor.defined() && is_inexact(tensor.dtype()) && tensor.numel() > 0; }

Tensor sample(const Dims& shape) { return random_tensor(shape, DType::float64); }
Tensor positions(const detail::Literal& values) { return tensor(values, DType::int64); }

// Calls that random arguments seldom make. Their inexact tensors give only the shapes.
std::vector<Value> example_for(const OpEntry& op) {
  const Tensor mask = tensor({true, false, true});
  static const std::map<std::string, std::vector<Value>> examples = {
      {"argand::apply_matrix_", {sample({2, 3, 2}), sample({4, 4}), Dims{2, 0}}},
      {"argand::apply_controlled_", {sample({2, 3, 2}), sample({3, 3}), Dims{1}, Dims{2, 0}}},
      {"argand::apply_diagonal_", {sample({2, 3, 2}), sample({4}), Dims{2, 0}}},
      {"argand::pauli_expectation", {sample({2, 2, 2}), "YZY"}},
      {"argand::apply_unitary_", {sample({2, 3, 2}), sample({4, 4}), Dims{2, 0}}},
      {"argand::signal_convolve", {sample({2, 5}), sample({12}), "same", "direct"}},
      {"argand::signal_correlate", {sample({2, 9}), sample({2, 4}), "valid", "direct"}},
      {"argand::signal_lfilter", {sample({3}), sample({2}), sample({2, 4})}},
      {"argand::signal_lfilter.zi", {sample({2}), sample({3}), sample({4}), sample({2})}},
      {"argand::signal_filtfilt", {sample({1}), sample({1}), sample({5})}},
      {"argand::signal_sosfilt", {sample({2, 6}), sample({2, 3})}},
      {"argand::signal_sosfilt.zi", {sample({2, 6}), sample({3}), sample({2, 2})}},
      {"argand::signal_sosfilt_zi", {sample({2, 6})}},
      {"argand::signal_sosfiltfilt", {sample({1, 6}), sample({10})}},
      {"argand::signal_sosfreqz", {sample({2, 6}), 5}},
      {"argand::signal_detrend", {sample({2, 5})}},
      {"argand::signal_welch", {sample({2, 8})}},
      {"argand::signal_csd", {sample({2, 8}), sample({8})}},
      {"argand::signal_coherence", {sample({2, 8}), sample({8})}},
      {"argand::signal_spectrogram", {sample({2, 8})}},
      {"argand::fft_nufft", {sample({2, 3}), sample({4, 1})}},
      {"argand::fft_nufft_adjoint", {sample({3}), sample({3, 2}), Dims{2, 3}}},
      {"argand::signal_wavedec", {sample({2, 4})}},
      {"argand::signal_waverec", {sample({2, 4})}},
      {"argand::finite_difference_adjoint", {sample({2, 3, 4})}},
      {"argand::signal_firwin", {7, sample({1})}},
      {"argand::whitening_batch_norm", {sample({5, 3, 2}), sample({3, 2, 2}), sample({3}), {}, {}, true}},
      {"aten::addmv", {sample({2}), sample({2, 3}), sample({3})}},
      {"aten::avg_pool3d", {sample({1, 3, 4, 5}), 2, 1, 1}},
      {"aten::batch_norm", {sample({4, 3, 2}), sample({3}), sample({3}), sample({3}), sample({3}), true}},
      {"aten::bincount", {positions({0, 2, 2}), sample({3})}},
      {"aten::col2im", {sample({4, 6}), Dims{3, 4}, 2, 1, 0, 1}},
      {"aten::conv2d", {sample({2, 2, 4, 5}), sample({3, 2, 2, 3}), sample({3})}},
      {"aten::conv3d", {sample({2, 3, 3, 4}), sample({3, 2, 2, 1, 3}), sample({3})}},
      {"aten::conv_transpose1d", {sample({2, 4}), sample({2, 3, 3}), sample({3}), 2}},
      {"aten::conv_transpose2d", {sample({2, 2, 3}), sample({2, 3, 3, 2}), sample({3}), 2}},
      {"aten::conv_transpose3d", {sample({2, 2, 1, 3}), sample({2, 1, 2, 2, 2}), sample({1})}},
      {"aten::convolution",
       {sample({1, 4, 7}), sample({2, 2, 3}), sample({2}), Dims{2}, Dims{1}, Dims{2}, false, Dims{0}, 2}},
      {"aten::einsum", {"iij,jk->ik", {sample({2, 2, 3}), sample({3, 4})}}},
      {"aten::index_add", {sample({3, 2}), 0, positions({2, 0, 2}), sample({3, 2})}},
      {"aten::index_copy", {sample({3, 2}), 0, positions({2, 0, 2}), sample({3, 2})}},
      {"aten::index_fill.int_Scalar", {sample({3, 2}), 0, positions({2}), 1}},
      {"aten::index_fill.int_Tensor", {sample({3, 2}), 0, positions({2, 0, 2}), sample({})}},
      {"aten::linalg_cond.p_str", {sample({3, 3}), "nuc"}},
      {"aten::linalg_eig", {sample({2, 3, 3})}},
      {"aten::linalg_lu_factor", {sample({2, 3, 5})}},
      {"aten::linalg_lu", {sample({5, 3})}},
      {"aten::linalg_lu_solve", {sample({2, 2}), tensor({2, 2}, DType::int32), sample({2, 3})}},
      {"aten::linalg_norm.ord_str", {sample({2, 3}), "nuc"}},
      {"aten::linalg_qr", {sample({2, 4})}},
      {"aten::linalg_svd", {sample({2, 4, 2}), false}},
      {"aten::masked_fill.Scalar", {sample({2, 3}), mask, 1}},
      {"aten::masked_fill.Tensor", {sample({2, 3}), mask, sample({})}},
      {"aten::masked_fill_.Tensor", {sample({2, 3}), mask, sample({})}},
      {"aten::masked_scatter", {sample({2, 3}), mask, sample({5})}},
      {"aten::masked_select", {sample({2, 3}), mask}},
      {"aten::max_pool2d", {sample({2, 5, 12}), Dims{2, 9}, 2, 1}},
      {"aten::mv", {sample({2, 3}), sample({3})}},
      {"aten::select_scatter", {sample({2, 3}), sample({2}), 1, -1}},
      {"aten::where.ScalarOther", {mask, sample({2, 3}), 1}},
      {"aten::where.ScalarSelf", {mask, 1, sample({2, 3})}},
      {"prims::lu_permutation", {tensor({2, 2}, DType::int32), 2}},
      {"prims::qr", {sample({4, 2}), "reduced"}},
      {"prims::scatter_", {sample({3}), 0, positions({2, 0, 2}), sample({3}), false}},
      {"prims::svd", {sample({2, 3})}},
      {"prims::where", {mask, sample({3}), sample({3})}},
      {"aten::gradient.tensorarray", {sample({4})}},
  };
  std::string family = base_name(op);
  if (!examples.contains(family) && family.ends_with('_')) family.pop_back();
  const auto found = examples.find(examples.contains(op.name()) ? op.name() : family);
  if (found == examples.end()) return {};
  std::vector<Keyword> keywords;
  if (op.name() == "prims::svd") keywords.push_back({"full_matrices", false});
  if (op.schema().text().find("nperseg") != std::string::npos) keywords.push_back({"nperseg", 4});
  if (op.name() == "aten::gradient.tensorarray") keywords = {{"spacing", {sample({4})}}, {"dim", Dims{0}}};
  return op.schema().bind(found->second, keywords);
}

// Generic values in double precision, or nothing if some number is extreme.
std::optional<std::vector<Value>> tamed(std::vector<Value> args, bool is_complex, unsigned seed) {
  const double low = seed % 3 == 0 ? -0.9 : seed % 3 == 1 ? 0.1 : 1.1;
  unsigned values_seed = seed;
  for (Value& arg : args) {
    if (arg.is_scalar() && !(std::abs(arg.to<std::complex<double>>()) < 100)) return {};
    if (arg.kind() == Value::Kind::generator) arg = {};
    if (arg.kind() == Value::Kind::dtype && is_inexact(arg.to<DType>()))
      arg = is_complex ? DType::complex128 : DType::float64;
    arg = detail::map_tensors(arg, [&](const Tensor& given) {
      if (!is_inexact(given.dtype())) return given;
      const bool stays_real = !is_complex || (seed % 3 == 1 && &arg != args.data());
      return random_tensor(given.shape(), stays_real ? DType::float64 : DType::complex128, ++values_seed, low,
                           low < 0 ? 0.9 : low + 0.8);
    });
  }
  return args;
}

// One call, as a function of its inexact tensors.
struct Probe {
  Probe(const OpEntry& entry, std::vector<Value> arguments) : op(entry), args(std::move(arguments)) {
    for (std::size_t i = first; i < args.size(); ++i)
      std::ranges::copy_if(args[i].tensors(), std::back_inserter(inputs), is_smooth);
  }

  TensorList operator()(const TensorList& tensors) const {
    manual_seed(1);
    auto next = tensors.begin();
    std::vector<Value> all;
    for (const Value& arg : args) {
      const bool varies = all.size() >= first;
      all.push_back(detail::map_tensors(
          arg, [&](const Tensor& given) { return clone(varies && is_smooth(given) ? *next++ : given); }));
    }
    if (hermitian.contains(base_name(op)) || (base_name(op) == "aten::linalg_pinv" && all.back().to<bool>()))
      all[0] = matmul(all[0].to<Tensor>(), mH(all[0].to<Tensor>())) + eye(all[0].to<Tensor>().size(-1));
    if (op.name() == "aten::embedding")
      all.resize(2);  // The other arguments ask for a gradient that is not the true one.
    TensorList results = detail::all_tensors(op.call(all));
    std::erase_if(results, [](const Tensor& result) { return !result.defined() || !is_inexact(result.dtype()); });
    const std::size_t values_at = op.name().ends_with("svd") ? 1 : 0;
    for (std::size_t i = 0; i < results.size() && with_phases.contains(base_name(op)); ++i)
      results[i] = i == values_at ? results[i] : abs2(results[i]);
    return results;
  }

  const OpEntry& op;
  std::vector<Value> args;
  std::size_t first = without_first.contains(base_name(op)) && args[0].is_tensor() ? 1 : 0;
  TensorList inputs;
};

enum class Outcome : std::uint8_t { refused, exact, unchecked, checked };

Outcome check_call(const Probe& probe) {
  TensorList results;
  try {
    results = probe(probe.inputs);
  } catch (const Error&) {
    return Outcome::refused;
  }
  const auto is_tame = [](const Tensor& each) {
    return real_dtype(each.dtype()) == DType::float64 && each.numel() < 2000 && all(abs(each) < 1e4).item<bool>();
  };
  if (results.empty()) return Outcome::exact;
  if (probe.inputs.empty() || std::ranges::none_of(results, is_smooth) || !std::ranges::all_of(results, is_tame))
    return Outcome::unchecked;
  SCOPED_TRACE(describe_call(probe.op, probe.args));
  const auto gradient = [&](const TensorList& at) {
    const auto [values, pull_back] = vjp(probe, at);
    TensorList gradients = pull_back(values);
    for (std::size_t i = 0; i < at.size(); ++i) gradients[i] += at[i];  // So that none is only noise.
    return gradients;
  };
  try {
    const TensorList traced = functionalize(probe)(probe.inputs);
    for (std::size_t i = 0; i < results.size() && probe.op.name().find("empty") == std::string::npos; ++i)
      EXPECT_CLOSE(traced[i], results[i], {64, 1});
    gradcheck(probe, probe.inputs, {.tolerance = 1e-5, .directions = 1});
    gradcheck(gradient, probe.inputs, {.tolerance = 1e-4, .directions = 1});
  } catch (const Error& error) {
    ADD_FAILURE() << error.what();
  }
  return Outcome::checked;
}

TEST(EveryOp, HasACheckedDerivativeOrAReason) {
  const int calls = calls_per_op(150);
  for (const OpEntry& op : default_registry()) {
    const auto takes = [&](Parameter::Type type) {
      return std::ranges::count(op.schema().parameters(), type, &Parameter::type) > 0;
    };
    const bool is_built_in =
        op.name().starts_with("aten::") || op.name().starts_with("prims::") || op.name().starts_with("argand::");
    if (!is_built_in || reasons.contains(op.name()) ||
        !(takes(Parameter::Type::tensor) || takes(Parameter::Type::tensors)))
      continue;
    const std::vector<Value> example = example_for(op);
    Outcome best = Outcome::refused;
    for (const bool is_complex : {false, true}) {
      for (int call = 0, checked = 0, exact = 0; call < calls && checked < calls / 75 && exact < 20; ++call) {
        const auto args = tamed(call < 3 && !example.empty() ? example : random_arguments(op, call), is_complex,
                                static_cast<unsigned>(call));
        const Outcome outcome = args ? check_call(Probe(op, *args)) : Outcome::refused;
        checked += int{outcome == Outcome::checked};
        exact += int{outcome == Outcome::exact};
        best = std::max(best, outcome);
      }
    }
    EXPECT_TRUE(best == Outcome::exact || best == Outcome::checked)
        << op.schema().text() << " needs an example, or a reason";
  }
}

}  // namespace
}  // namespace argand::test

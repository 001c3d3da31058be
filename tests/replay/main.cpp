// argand_replay: answers op calls, one JSON object per line, for a conformance checker. It knows no op by name.

#include <algorithm>
#include <iostream>
#include <map>
#include <optional>

#include "argand/argand.h"
#include "argand/graph/transform/values.h"
#include "replay/wire.h"
#include "support/float_mode.h"
#include "support/meta_check.h"

namespace argand::test {
namespace {

using Json = nlohmann::json;

constexpr const char* usage =
    "usage: argand_replay [--layout planar|interleaved|strided] [--backend NAME] [--device NAME] "
    "[--check-meta] [--compiled] [--flush-to-zero] [--rounding upward|downward|toward-zero]";

struct Options {
  Layout layout = Layout::planar;
  std::string backend = "cpu";
  Device device;
  bool check_meta = false;
  bool compiled = false;
  bool flushes = false;
  int rounding = FE_TONEAREST;
};

Options parse_options(const std::vector<std::string>& words) {
  const std::map<std::string, int> roundings{
      {"upward", FE_UPWARD}, {"downward", FE_DOWNWARD}, {"toward-zero", FE_TOWARDZERO}};
  Options options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string next = i + 1 < words.size() ? words[i + 1] : "";
    const auto* const layout = std::ranges::find(layout_names, next);
    if (words[i] == "--check-meta") {
      options.check_meta = true;
    } else if (words[i] == "--compiled") {
      options.compiled = true;
    } else if (words[i] == "--flush-to-zero") {
      options.flushes = true;
    } else if (words[i] == "--rounding" && roundings.contains(next)) {
      options.rounding = roundings.at(words[++i]);
    } else if (words[i] == "--layout" && layout != std::end(layout_names)) {
      options.layout = all_layouts[layout - layout_names];
      ++i;
    } else if (words[i] == "--backend" && !next.empty()) {
      options.backend = Backend::get(words[++i]).name();
    } else if (words[i] == "--device" && !next.empty()) {
      options.device = Device(words[++i]);
    } else {
      throw ValueError("cannot use the argument '" + words[i] + "'\n" + usage);
    }
  }
  return options;
}

Json failure(const std::string& message, const char* kind) { return {{"error", message}, {"kind", kind}}; }

// A call that reads elements cannot be traced, and runs eagerly.
Value call_compiled(const std::function<Value(Args)>& function, Args args) try {
  return detail::BoxedCompiled(detail::boxed_body(function)).call(args);
} catch (const NoDataError&) {
  return function(args);
}

// The gradients for the inexact tensors among the first `count` arguments, from a cotangent or none for each result.
Value gradients_of(const OpEntry& op, Args args, std::size_t count, const TensorList& cotangents) {
  TensorList inputs;
  for (const Value& arg : args.first(count))
    std::ranges::copy_if(arg.tensors(), std::back_inserter(inputs), detail::transform::is_smooth);
  const auto function = [&](const TensorList& traced) {
    auto next = traced.begin();
    std::vector<Value> all(args.begin(), args.end());
    for (Value& arg : std::span(all).first(count))
      arg = detail::map_tensors(arg, [&](const Tensor& given) { return is_inexact(given.dtype()) ? *next++ : given; });
    TensorList results = detail::all_tensors(op.call(all));
    for (std::size_t i = 0; i < results.size(); ++i) results[i] = cotangents.at(i).defined() ? results[i] : Tensor();
    return results;
  };
  return vjp(function, inputs).pull_back(cotangents);
}

Json answer(const Json& request, const Options& options) {
  const auto name = request.at("op").get<std::string>();
  const OpEntry* const op = default_registry().find(name);
  if (!op) return failure("no op " + name, "unknown_op");
  const Layout layout = request.value("pinned", false) ? Layout::planar : options.layout;
  const DeviceScope device(options.device);
  std::vector<Value> args;
  std::vector<Keyword> kwargs;
  for (const Json& arg : request.at("args")) args.push_back(from_json(arg, layout));
  const Json keywords = request.value("kwargs", Json::object());
  for (const auto& keyword : keywords.items()) kwargs.push_back({keyword.key(), from_json(keyword.value(), layout)});

  TensorList cotangents;
  for (const Json& each : request.value("cotangents", Json::array()))
    cotangents.push_back(each.is_null() ? Tensor() : from_json(each, layout).to<Tensor>());
  const auto function = [&](Args all) {
    return cotangents.empty() ? op->call(all) : gradients_of(*op, all, args.size(), cotangents);
  };

  std::optional<MetaCheck> meta;
  Value result;
  // The checker counts only "refused" as the error that a case may expect.
  try {
    const BackendScope scope(options.backend);
    const std::vector<Value> bound = op->schema().bind(args, kwargs);
    if (options.check_meta && cotangents.empty()) meta.emplace(*op, bound);
    const FloatMode mode(options.flushes, options.rounding);
    result = options.compiled ? call_compiled(function, bound) : function(bound);
  } catch (const NotImplementedError& error) {
    return failure(error.what(), "not_implemented");
  } catch (const Error& error) {
    const std::string mismatch = meta ? meta->compare(error) : "";
    return mismatch.empty() ? failure(error.what(), "refused")
                            : failure(mismatch, ("meta mismatch: " + mismatch).c_str());
  }
  if (const std::string mismatch = meta ? meta->compare(result) : ""; !mismatch.empty()) {
    return failure(mismatch, ("meta mismatch: " + mismatch).c_str());
  }
  Json reply = {{"result", to_json(result)}};
  if (request.value("mutates", false)) {
    for (const Value& arg : args) reply["args"].push_back(to_json(arg));
  }
  return reply;
}

}  // namespace
}  // namespace argand::test

int main(int argc, char** argv) try {
  const auto options = argand::test::parse_options({argv + 1, argv + argc});
  std::ios::sync_with_stdio(false);
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << argand::test::answer(nlohmann::json::parse(line), options) << '\n' << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "argand_replay: " << error.what() << '\n';
  return 2;
}

// argand_replay: answers op calls, one JSON object per line, for a conformance checker. It knows no op by name.

#include <algorithm>
#include <iostream>
#include <map>
#include <optional>

#include "argand/argand.h"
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
Value call_compiled(const OpEntry& op, Args args) try {
  return detail::BoxedCompiled(detail::boxed_body([&](Args traced) { return op.call(traced); })).call(args);
} catch (const NoDataError&) {
  return op.call(args);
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

  std::optional<MetaCheck> meta;
  Value result;
  // The checker counts only "refused" as the error that a case may expect.
  try {
    const BackendScope scope(options.backend);
    const std::vector<Value> bound = op->schema().bind(args, kwargs);
    if (options.check_meta) meta.emplace(*op, bound);
    const FloatMode mode(options.flushes, options.rounding);
    result = options.compiled ? call_compiled(*op, bound) : op->call(bound);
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

#include "argand/core/check.h"
#include "argand/core/layout.h"
#include "argand/dispatch/mode.h"
#include "argand/dispatch/registry.h"

namespace argand {
namespace {

// Writes a line per call, indented by depth.
class Explainer final : public Mode {
 public:
  Value handle(const Call& call) override {
    const Route route = call.op.route(Backend::current(), is_complex(call.args));
    describe(call, route);
    const Route rule = call.op.route(Backend::current(), is_complex(call.args), true);
    const bool show_rule = depth_ == 0 && rule.kind != route.kind;
    if (show_rule) text += fmt::format("without that kernel, its {} would call:\n", to_string(rule));
    ++depth_;
    Value result = pass_on({call.op, call.args, show_rule, call.modes});
    --depth_;
    return result;
  }

  std::string text;

 private:
  void describe(const Call& call, const Route& route) {
    std::string args;
    for (const Value& arg : call.args) args += (args.empty() ? "" : ", ") + to_string(arg);
    const bool is_view = route.kind == Route::Kind::decomposition && call.op.schema().return_kind() == ReturnKind::view;
    text += fmt::format("{}{}({}): {}{}\n", std::string(2 * depth_, ' '), call.op.name(), args,
                        route.is_kernel() ? Backend::current().name() + " " : "", is_view ? "view" : to_string(route));
  }

  std::size_t depth_ = 0;
};

}  // namespace

std::string explain(const Registry& registry, std::string_view name, const std::vector<Value>& args,
                    const std::vector<Keyword>& kwargs) {
  Registry::BoundCall bound = registry.bind(name, args, kwargs);
  for (Value& arg : bound.args) arg = detail::map_tensors(arg, to_meta);
  const MetaScope meta;
  Explainer explainer;
  try {
    bound.op.call(bound.args);
  } catch (const NoDataError&) {
    explainer.text += "what follows depends on the elements\n";
  } catch (const Error& error) {
    explainer.text += fmt::format("throws: {}\n", error.reason());
  }
  return explainer.text;
}

}  // namespace argand

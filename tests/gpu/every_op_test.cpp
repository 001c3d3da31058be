// The registry's ops, on seeded arguments.

#include <regex>

#include "gpu/watched.h"
#include "support/arguments.h"

namespace argand::test {

namespace {

const std::regex is_about_memory("as_strided|device_put");
// As devices.md lists them.
const std::regex may_use_the_host("prims::(qr|eigh|eig|svd|svdvals|matrix_exp)");

// Notes the copies to the host, and whether an op that may make some has run.
class Copies final : public Mode {
 public:
  Value handle(const Call& call) override {
    has_reason |= std::regex_match(call.op.name(), may_use_the_host);
    if (call.op.name() == "argand::download_" && call.args[1].to<Tensor>().numel() > 1) ++count;
    return pass_on(call);
  }

  int count = 0;
  bool has_reason = false;
};

TEST(DeviceOps, RunThereAndGiveTheHostsShapes) {
  int count = 0;
  for (const OpEntry& op : default_registry()) {
    if (count++ % (is_thorough() ? 1 : 61) != 0 || std::regex_search(op.name(), is_about_memory)) continue;
    for (int call = 0, ran = 0; call < 200 && ran < 1; ++call) {
      const Value want = outcome_of(Backend::host(), op, random_arguments(op, call));
      const auto has_elements = [](const Tensor& x) { return x.defined() && x.numel() > 1; };
      if (std::ranges::none_of(want.tensors(), has_elements)) continue;
      ++ran;
      std::vector<Value> args = random_arguments(op, call);
      SCOPED_TRACE(describe_call(op, args));
      for (Value& arg : args) arg = map_tensors(arg, [](const Tensor& x) { return on_device(x); });
      const DeviceScope scope(device());
      Copies copies;
      Value got;
      EXPECT_NO_THROW(got = op.call(args));
      EXPECT_TRUE(copies.count == 0 || copies.has_reason);
      EXPECT_EQ(to_string(map_tensors(got, on_host)), to_string(want));
      for (const Tensor& result : got.tensors()) EXPECT_TRUE(!result.defined() || result.device() == device());
    }
  }
}

}  // namespace

}  // namespace argand::test

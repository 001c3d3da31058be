// Runs the tests, and then walks the registry for complex rules that none of them took.

#include <set>

#include "support/harness.h"

namespace argand::test {
namespace {

class RuleRecorder final : public Mode {
 public:
  Value handle(const Call& call) override {
    if (is_complex(call.args) &&
        call.op.route(Backend::current(), true, call.prefer_rule).kind == Route::Kind::complex_rule) {
      if (&call.op.registry() == &default_registry()) taken.insert(call.op.schema().base_name());
    }
    return pass_on(call);
  }

  std::set<std::string_view> taken;
};

class EveryRuleIsTested final : public testing::Environment {
 public:
  explicit EveryRuleIsTested(const RuleRecorder& recorder) : recorder_(recorder) {}

  void TearDown() override {
    const testing::UnitTest& run = *testing::UnitTest::GetInstance();
    if (run.test_to_run_count() < run.total_test_count()) return;
    std::string untested;
    for (const OpEntry& op : default_registry()) {
      if (op.route(Backend::current(), true, true).kind != Route::Kind::complex_rule) continue;
      if (!recorder_.taken.contains(op.schema().base_name())) untested += op.name() + " ";
    }
    EXPECT_EQ(untested, "") << "no test takes these complex rules";
  }

 private:
  const RuleRecorder& recorder_;
};

}  // namespace

const Device& device() {
  static const Device host;
  return host;
}

}  // namespace argand::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const char* const backend = std::getenv("ARGAND_TEST_BACKEND");
  const argand::BackendScope scope(backend ? backend : "cpu");
  argand::test::RuleRecorder recorder;
  testing::AddGlobalTestEnvironment(new argand::test::EveryRuleIsTested(recorder));
  return RUN_ALL_TESTS();
}

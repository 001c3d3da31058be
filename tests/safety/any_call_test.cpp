// Calls every op by name with random arguments, sensible or not. ARGAND_TEST_CALLS sets the calls per op.

#include "support/arguments.h"
#include "support/harness.h"
#include "support/meta_check.h"

namespace argand::test {
namespace {

// Gives what went wrong, and counts the calls that returned.
std::string fault_of(const OpEntry& op, const std::vector<Value>& args, int64_t& returned) {
  const bool writes = op.schema().return_kind() == ReturnKind::in_place;
  const Tensor before = writes ? clone(args[0].to<Tensor>()) : Tensor();
  const MetaCheck meta(op, args);
  try {
    const Value result = op.call(args);
    ++returned;
    return meta.compare(result);
  } catch (const Error& error) {
    if (writes && !same_bits(args[0].to<Tensor>(), before)) return "it threw, but changed its first argument";
    return meta.compare(error);
  }
}

TEST(AnyCall, ReturnsOrThrowsAnErrorAsOnMetaTensors) {
  const int calls = calls_per_op(12);
  int64_t made = 0;
  int64_t returned = 0;
  for (const OpEntry& op : default_registry()) {
    std::string fault;
    for (int i = 0; i < calls && fault.empty(); ++i, ++made) {
      const std::vector<Value> args = random_arguments(op, i);
      try {
        fault = fault_of(op, args, returned);
      } catch (const std::exception& other) {
        fault = std::string("it threw ") + other.what();
      }
      EXPECT_EQ(fault, "") << describe_call(op, args);
    }
  }
  EXPECT_GT(3 * returned, made);
}

}  // namespace
}  // namespace argand::test

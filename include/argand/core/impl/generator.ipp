#include "argand/core/generator.h"
#include "argand/core/system.h"

const argand::Generator& argand::default_generator() {
  return detail::made_once([] { return Generator(); });
}

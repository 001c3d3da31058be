// Without a device the tests are skipped, unless ARGAND_TEST_DEVICE asks for one.

#include <iostream>

#include "gpu/watched.h"

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  testing::InitGoogleTest(&argc, argv);
  try {
    std::cout << argand::Device(argand::test::runtime_name()) << '\n';
  } catch (const argand::DeviceError& error) {
    std::cout << error.what() << '\n';
    return std::getenv("ARGAND_TEST_DEVICE") ? 1 : skipped;
  }
  return RUN_ALL_TESTS();
}

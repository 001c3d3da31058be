// The tests of <argand/distributed.h>, which launch.sh starts. They are one file to the compiler, as each would compile
// the bodies in that header again.

#include "dist/failure.h"
#include "dist/fft.h"
#include "dist/files.h"
#include "dist/ops.h"
#include "dist/sharding.h"
#include "dist/slow.h"
#include "dist/solvers.h"
#include "dist/state.h"
// The samples of the manual, which the build writes. Linting may come before it.
#if __has_include("distributed_manual.inc")
#include "distributed_manual.inc"
#endif

int main(int argc, char** argv) {
  using namespace argand::test;
  MPI_Init(&argc, &argv);
  GTEST_FLAG_SET(filter, "-Slow.*");
  GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  if (std::to_string(world().size()) != setting("ARGAND_TEST_RANKS")) {
    std::cerr << "the world has " << world().size() << " ranks; is the launcher that of another MPI?\n";
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}

// ARGAND_TEST_JOBS sets the number of jobs.

#include "support/random_job.h"

#include "support/setting.h"
#include "support/tuned.h"

namespace argand::test {
namespace {

void check_jobs(unsigned first_seed, unsigned usual_count, const std::string& backend) {
  const char* const requested = std::getenv("ARGAND_TEST_JOBS");
  const unsigned count = requested ? static_cast<unsigned>(std::atoi(requested)) : usual_count;
  for (unsigned seed = first_seed; seed < first_seed + count; ++seed)
    check_features_together(seed, 1 + seed % 5, Device(), backend);
}

TEST(RandomJobs, KeepTheirIdentitiesTileByTile) {
  const Setting off("ARGAND_CXX", "off");
  check_jobs(0, RandomJob::kinds, "cpu");
}

TEST(RandomJobs, KeepTheirIdentitiesInSlabsTileByTile) {
  const Setting off("ARGAND_CXX", "off");
  const Tuned slabs = small_slabs(512);
  check_jobs(10'000, 12, "cpu");
}

TEST(RandomJobs, KeepTheirIdentitiesWithACompiler) { check_jobs(20'000, 2, "cpu"); }

TEST(RandomJobs, KeepTheirIdentitiesOnEigen) { check_jobs(30'000, 12, "eigen"); }

}  // namespace
}  // namespace argand::test

// Whatever happens to the compiler or the cache, the answer is right and the function can say why.

#include <gmock/gmock.h>
#include <sys/wait.h>

#include "support/folder.h"
#include "support/harness.h"
#include "support/setting.h"

namespace argand::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class KernelCache : public testing::Test {
 protected:
  static CompileReport run(int64_t size = 67) {
    const auto chain = [](const Tensor& a) { return a * conj(a) + a; };
    const auto compiled = compile(chain);
    const Tensor z = random_tensor({size}, DType::complex64);
    EXPECT_SAME(compiled(z), chain(z));
    return compiled.report();
  }

  std::string script(const std::string& name, const std::string& commands) const {
    std::string path = folder_.write(name, "#!/bin/sh\n" + commands + "\n");
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }

  std::vector<fs::path> entries() const { return {fs::directory_iterator(cache_), {}}; }

  Folder folder_;
  std::string cache_ = folder_ / "a b; $(c) '\"d";
  Setting setting_{"ARGAND_CACHE_DIR", cache_};
};

TEST_F(KernelCache, ServesOtherShapesAndIsPrivate) {
  const CompileReport first = run();
  EXPECT_EQ(first.fallback_reason, "");
  EXPECT_FALSE(first.from_cache);
  EXPECT_THAT(first.source, testing::Not(HasSubstr("#include")));
  EXPECT_TRUE(run(1000).from_cache);
  ASSERT_EQ(entries().size(), 1U);
  EXPECT_EQ(fs::status(cache_).permissions(), fs::perms::owner_all);
  fs::permissions(cache_, fs::perms::all);
  EXPECT_THAT(run().fallback_reason, HasSubstr("other users can write"));
}

TEST_F(KernelCache, ReplacesADamagedEntry) {
  run();
  const fs::path entry = entries().at(0);
  fs::resize_file(entry, fs::file_size(entry) / 2);
  EXPECT_FALSE(run().from_cache);
  std::fstream(entry, std::ios::in | std::ios::out).seekp(5000) << "damage";
  EXPECT_FALSE(run().from_cache);
  EXPECT_TRUE(run().from_cache);
}

TEST_F(KernelCache, EvictsOldEntriesAndNothingElse) {
  fs::create_directory(cache_);
  fs::permissions(cache_, fs::perms::owner_all);
  for (const char* const name : {"old.argand-kernels", "notes.txt"}) {
    std::ofstream(fs::path(cache_) / name) << "x";
    fs::resize_file(fs::path(cache_) / name, 1 << 26);
    fs::last_write_time(fs::path(cache_) / name, fs::file_time_type::clock::now() - std::chrono::hours(1));
  }
  run();
  EXPECT_FALSE(fs::exists(fs::path(cache_) / "old.argand-kernels"));
  EXPECT_EQ(entries().size(), 2U);
}

TEST_F(KernelCache, SurvivesRacingProcesses) {
  std::vector<pid_t> children;
  for (int i = 0; i < 3; ++i) {
    if (children.emplace_back(fork()) == 0) _exit(run().fallback_reason.empty() && !HasFailure() ? 0 : 1);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_EQ(entries().size(), 1U);
  EXPECT_TRUE(run().from_cache);
}

TEST_F(KernelCache, ReadsItsSettingsAndWritesItsSourceAlikeInAnyLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const Setting timeout("ARGAND_CXX_TIMEOUT", "30.5");
  const std::locale before = std::locale::global({std::locale(), new DecimalComma});
  const CompileReport report = run();
  std::locale::global(before);
  EXPECT_EQ(report.fallback_reason, "");
  EXPECT_EQ(report.source, run().source);
}

TEST_F(KernelCache, SaysWhyItFallsBack) {
  const auto reason = [](const char* name, const std::string& value) {
    const Setting setting(name, value);
    return run().fallback_reason;
  };
  EXPECT_THAT(reason("ARGAND_CACHE_DIR", folder_.write("file", "") + "/cache"),
              HasSubstr("cannot make the kernel cache"));
  EXPECT_THAT(reason("ARGAND_CACHE_DIR", "/proc/self"), HasSubstr("ARGAND_CACHE_DIR"));  // Read-only even for root.
  EXPECT_THAT(reason("ARGAND_CXX", "no-such-compiler; true"), HasSubstr("which is no program"));
  EXPECT_THAT(reason("ARGAND_CXX", script("failing", "echo out of luck >&2; exit 1")),
              HasSubstr("It said: out of luck"));
  EXPECT_THAT(reason("ARGAND_CXX", script("silent", "")), HasSubstr("failed"));
  EXPECT_THAT(reason("ARGAND_CXX", script("junk", "while [ \"$1\" != -o ]; do shift; done; echo junk >\"$2\"")),
              HasSubstr("cannot load"));
  const Setting impatient("ARGAND_CXX_TIMEOUT", "0.1");
  EXPECT_THAT(reason("ARGAND_CXX", script("hanging", "sleep 600")), HasSubstr("did not finish in 0.1 s"));
  EXPECT_THAT(entries(), testing::IsEmpty());
}

}  // namespace
}  // namespace argand::test

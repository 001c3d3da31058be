#pragma once

#include <sys/resource.h>

#include <csignal>

#include "dist/support.h"
#include "support/folder.h"

namespace argand::test {

/// Rank 0's folder.
class CommonFolder {
 public:
  CommonFolder() { MPI_Bcast(path_.data(), static_cast<int>(path_.size()), MPI_CHAR, 0, MPI_COMM_WORLD); }
  CommonFolder(const CommonFolder&) = delete;
  CommonFolder& operator=(const CommonFolder&) = delete;
  ~CommonFolder() { MPI_Barrier(MPI_COMM_WORLD); }

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  /// Runs `action` on the rank that owns the folder, while the others wait.
  void on_first(const std::function<void(const Folder&)>& action) const {
    dist::together(world(), [&] { world().rank() == 0 ? action(own_) : void(); });
  }

 private:
  Folder own_;
  std::string path_ = own_.path();
};

/// Until the end of the scope, the last rank cannot write past a file's first bytes.
class FullDisk {
 public:
  explicit FullDisk(void (*handler)(int)) : handler_(std::signal(SIGXFSZ, handler)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit small{1 << 16, before_.rlim_max};
    if (is_last_rank()) setrlimit(RLIMIT_FSIZE, &small);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

TEST(Files, AreThoseOfOneProcess) {
  Chooser choose;
  const CommonFolder folder;
  for (int i = 0; i < cases(13); ++i) {
    const Tensor whole = choose.tensor(i == 0 && is_thorough() ? Dims{40, 70001} : choose.shape(),
                                       all_dtypes[i % std::ssize(all_dtypes)]);
    dist::save(folder / "parts.npy", dist::shard(world(), whole, choose.split(whole.shape())));
    folder.on_first([&](const Folder& own) {
      save(own / "whole.npy", whole);
      EXPECT_TRUE(own.read("parts.npy") == own.read("whole.npy")) << whole.dtype() << whole.shape();
      EXPECT_EQ(own.count(), 2);
    });
    const Tensor expected = load(folder / "whole.npy");
    EXPECT_TRUE(holds(dist::load(world(), folder / "whole.npy", choose.split(whole.shape())), expected));
  }
}

TEST(Files, ColumnMajorAndBigEndian) {
  const CommonFolder folder;
  folder.on_first([](const Folder& own) {
    const std::string header = "{'descr': '>u2', 'fortran_order': True, 'shape': (40, 3), }\n";
    std::string bytes = std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header;
    for (char i = 0; i < 120; ++i) bytes += {1, i};
    own.write("f.npy", bytes);
  });
  for (const int dim : {0, 1})
    EXPECT_TRUE(holds(dist::load(world(), folder / "f.npy", dim), mT(view(arange(256, 376, DType::int32), {3, 40}))));
}

TEST(Files, APathIsOnlyText) {
  const CommonFolder folder;
  const Sharded x = dist::randn(world(), {9}, 0);
  const std::string deep = std::string(200, 'a') + "/" + std::string(200, 'b');
  for (const std::string& inner : {std::string("run 12:30 {%s}"), deep}) {
    folder.on_first([&](const Folder& own) { std::filesystem::create_directories(own / inner); });
    dist::save(folder / inner + "/nfs:x.npy", x);
    EXPECT_TRUE(is_near(dist::load(world(), folder / inner + "/nfs:x.npy", 0).local(), x.local()));
  }
}

TEST(Files, AFailureLeavesTheOldFileWhole) {
  const CommonFolder folder;
  const std::string path = folder / "state.npy";
  dist::save(path, dist::shard(world(), arange(5), 0));
  const Sharded x = dist::randn(world(), {1 << 16}, 0);
  {
    const FullDisk full(SIG_IGN);
    EXPECT_ON_ALL(IoError, "state.npy: cannot write it", dist::save(path, x));
  }
  EXPECT_TRUE(holds(dist::load(world(), path, 0), arange(5)));
  EXPECT_ON_ALL(IoError, "x.npy: cannot create it: No such file", dist::save(folder / "absent/x.npy", x));
  EXPECT_ON_ALL(IoError, "x.mat: ranks share only .npy files", dist::save(folder / "x.mat", x));
  EXPECT_ON_ALL(IoError, "x.npy: cannot open it: No such file", dist::load(world(), folder / "x.npy", 0));
  folder.on_first([&](const Folder& own) {
    EXPECT_EQ(own.count(), 1);
    std::filesystem::resize_file(path, 140);
  });
  EXPECT_ON_ALL(IoError, "40 bytes expected, 12 found", dist::load(world(), path, 0));
}

}  // namespace argand::test

#pragma once

#include <iostream>
#include <sstream>

#include "support/folder.h"
#include "support/harness.h"

namespace argand::test {

/// Where the samples of a page run: in an empty folder, from seed 0, with std::cout kept.
class Page {
 public:
  Page() {
    std::filesystem::current_path(folder_.path());
    manual_seed(0);
  }
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  ~Page() {
    std::cout.rdbuf(console_);
    std::filesystem::current_path(before_);
  }

  /// Since the last call.
  std::string printed() { return std::move(output_).str(); }

 private:
  Folder folder_;
  std::filesystem::path before_ = std::filesystem::current_path();
  std::stringbuf output_;
  std::streambuf* console_ = std::cout.rdbuf(&output_);
};

}  // namespace argand::test

#pragma once

// Each format gives a list of members, so that names, ranges and limits work alike in all.

#include <algorithm>
#include <functional>

#include "argand/core/check.h"
#include "argand/io/files.h"
#include "io/deflate.h"
#include "io/elements.h"

namespace argand::io {

using Arrays = std::map<std::string, Tensor>;

struct Member {
  std::string name;
  /// The shape and dtype, or else the problem. It throws if the file is damaged.
  std::function<ArrayInfo()> describe;
  /// For one that has a dtype.
  std::function<Tensor(const Range&)> read;
};

using Members = std::vector<Member>;

inline ArrayInfo no_array(std::string problem) { return {.problem = std::move(problem)}; }

/// Counts the bytes that compressed data comes to, before anything is allocated for them.
class InflationBudget {
 public:
  InflationBudget(std::optional<int64_t> limit, int64_t file_size)
      : limit_(limit.value_or(std::clamp(std::min(file_size, int64_t{1} << 34) * best_deflate_ratio, int64_t{1} << 28,
                                         int64_t{1} << 34))) {}

  void check(double bytes) const {
    ARGAND_CHECK(bytes <= static_cast<double>(limit_), IoError,
                 "it inflates to at least {:.0f} bytes, over the limit of {}; pass a larger max_inflated_bytes", bytes,
                 limit_);
  }
  void spend(double bytes) { check(spent_ += bytes); }

 private:
  int64_t limit_;
  double spent_ = 0;
};

}  // namespace argand::io

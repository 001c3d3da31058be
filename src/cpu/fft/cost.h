#pragma once

// The model that stands in for measuring. It picks the radices and splits of a length; costs are roughly cycles.

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

namespace argand::cpu {

using std::int64_t;

inline constexpr double impossible = std::numeric_limits<double>::infinity();

/// A line as `rows` by `columns`, for vectors of `lanes`.
struct SplitChoice {
  double cost = impossible;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t lanes = 0;
};

class FftCosts {
 public:
  /// For real elements of `element_bytes`, and the lanes of each instruction set that may be used.
  FftCosts(int64_t element_bytes, std::vector<int64_t> lanes)
      : element_bytes_(element_bytes), lanes_(std::move(lanes)) {}

  /// The radices of a strip's passes, in order.
  std::vector<int64_t> radices(int64_t length);
  /// All the lanes of one strip; `impossible` if a prime factor is too large.
  double strip(int64_t length, int64_t lanes);
  SplitChoice split(int64_t length);
  /// The best that a `Join` ends.
  SplitChoice narrow(int64_t length);
  /// The split of the convolution that Bluestein's method needs, with the cost of that whole method.
  SplitChoice chirp(int64_t length);

 private:
  struct LastPass {
    double cost;
    int64_t radix;
  };

  LastPass last_pass(int64_t length);

  int64_t element_bytes_;
  std::vector<int64_t> lanes_;
  std::map<int64_t, LastPass> known_;
};

}  // namespace argand::cpu

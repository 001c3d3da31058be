#pragma once

#include <initializer_list>
#include <vector>

namespace argand::signal {

/// One frequency or a list, in the unit of the sample rate `fs`. That is 2 by default, which puts Nyquist at 1.
struct Frequencies {
  Frequencies(double one) : values{one} {}
  Frequencies(std::initializer_list<double> list) : values(list) {}
  Frequencies(std::vector<double> list) : values(std::move(list)) {}

  std::vector<double> values;
};

struct RateOptions {
  double fs = 2;
};

}  // namespace argand::signal

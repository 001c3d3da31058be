#pragma once

#include <argand/argand.h>

#include <algorithm>
#include <string>
#include <vector>

namespace example {

/// Takes "--device NAME" out of a program's arguments.
inline argand::Device take_device(std::vector<std::string>& words) {
  const auto flag = std::ranges::find(words, "--device");
  if (flag == words.end()) return {};
  if (flag + 1 == words.end()) throw argand::ValueError("--device needs a name, such as gpu, cuda or opencl");
  const argand::Device device(flag[1]);
  words.erase(flag, flag + 2);
  return device;
}

}  // namespace example

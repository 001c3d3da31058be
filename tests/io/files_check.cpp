// argand_files_check FOLDER: reads each file that FOLDER/expected.tsv lists, and compares.
// A row has a file (or `file:member`), a dtype, a shape and the values as Python prints them. A row whose dtype
// is `error` needs an IoError that names the file; its message is printed beside the cause that the row gives.

#include <complex>
#include <fstream>
#include <iostream>
#include <sstream>

#include "argand/argand.h"

namespace argand {
namespace {

std::complex<double> parse_number(const std::string& word) {
  if (word == "True" || word == "False") return word == "True" ? 1 : 0;
  std::size_t used = 0;
  const double first = std::stod(word, &used);
  if (used == word.size()) return first;
  return word[used] == 'j' ? std::complex(0.0, first) : std::complex(first, std::stod(word.substr(used)));
}

bool holds(const std::string& folder, const std::string& line) {
  std::istringstream row(line);
  std::string name, dtype, shape, rest;
  for (std::string* cell : {&name, &dtype, &shape, &rest}) std::getline(row, *cell, '\t');
  const std::size_t colon = name.find(':');
  const std::string path = folder + "/" + name.substr(0, colon);
  try {
    const Tensor got = colon == std::string::npos ? load(path) : load_array(path, name.substr(colon + 1));
    std::vector<std::complex<double>> values;
    std::istringstream words(dtype == "error" ? "" : rest);
    for (std::string word; words >> word;) values.push_back(parse_number(word));
    if (to_string(got.dtype()) == dtype && to_string(got.shape()) == shape &&
        got.to_vector<std::complex<double>>() == values)
      return true;
    std::cout << name << " gave " << got.shape() << ' ' << got << '\n';
    return false;
  } catch (const IoError& error) {
    std::cout << error.what() << (dtype == "error" ? "\n  expected cause: " + rest : "") << '\n';
    return dtype == "error" && std::string_view(error.what()).starts_with(path);
  }
}

}  // namespace
}  // namespace argand

int main(int argc, char** argv) try {
  std::ifstream table(argc == 2 ? std::string(argv[1]) + "/expected.tsv" : "");
  std::string line;
  if (!std::getline(table, line)) {
    std::cerr << "usage: argand_files_check FOLDER, where FOLDER has an expected.tsv\n";
    return 2;
  }
  int rows = 0;
  int wrong = 0;
  for (; std::getline(table, line); ++rows) {
    if (argand::holds(argv[1], line)) continue;
    std::cout << "WRONG: " << line << '\n';
    ++wrong;
  }
  std::cout << rows - wrong << " of " << rows << " rows hold\n";
  return rows > 0 && wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "argand_files_check: " << error.what() << '\n';
  return 2;
}

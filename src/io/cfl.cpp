#include "io/cfl.h"

#include <algorithm>
#include <charconv>

#include "argand/core/check.h"
#include "io/elements.h"

namespace argand::io {
namespace {

constexpr int64_t longest_header = int64_t{1} << 20;
constexpr int64_t bart_rank = 16;
constexpr std::string_view blanks = " \t\r\n";

void skip(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

// The next line that is not blank, trimmed.
std::string_view take_line(std::string_view& text) {
  skip(text, blanks);
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  return line.substr(0, line.find_last_not_of(blanks) + 1);
}

// The header is a list of sections, each a line such as "# Dimensions" and then its value.
std::string_view section(std::string_view text, std::string_view name) {
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (!line.starts_with('#')) continue;
    skip(line, "# \t");
    if (line == name) return take_line(text);
  }
  return {};
}

Dims parse_shape(std::string_view header) {
  std::string_view line = section(header, "Dimensions");
  ARGAND_CHECK(!line.empty(), IoError, "it needs a line \"# Dimensions\" and then a line of sizes");
  Dims shape;
  for (; !line.empty(); skip(line, blanks)) {
    const std::string_view word = line.substr(0, line.find_first_of(blanks));
    int64_t size = 0;
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), size);
    ARGAND_CHECK(parsed.ec == std::errc() && parsed.ptr == word.data() + word.size() && size >= 0, IoError,
                 "it has the dimension \"{}\", but needs whole numbers from 0, with spaces between",
                 word.substr(0, 40));
    shape.push_back(size);
    line.remove_prefix(word.size());
  }
  while (!shape.empty() && shape.back() == 1) shape.pop_back();
  ARGAND_CHECK(shape.size() <= max_rank, IoError, "it has {} dimensions, over the limit of {}", shape.size(), max_rank);
  return shape;
}

}  // namespace

Tensor read_cfl(const std::filesystem::path& path) {
  const InputFile given(path);
  const std::filesystem::path header = companion(path, ".hdr");
  const std::filesystem::path data = companion(path, ".cfl");
  check_present(header);
  check_present(data);
  const Dims shape =
      about(header.filename().native(), [&] { return parse_shape(InputFile(header).text(longest_header)); });
  const InputFile file(data);
  FileSource source(file);
  Tensor tensor = read_column_major(source, shape, {DType::complex64});
  ARGAND_CHECK(source.remaining() == 0, IoError, "its header's shape {} does not match it: {} bytes expected, {} found",
               shape, file.size() - source.remaining(), file.size());
  return tensor;
}

void write_cfl(const std::filesystem::path& path, const Tensor& tensor) {
  ARGAND_CHECK(tensor.dim() <= bart_rank, IoError, "the tensor has {} dimensions, but BART takes at most {}; use .npy",
               tensor.dim(), bart_rank);
  OutputFile data(companion(path, ".cfl"));
  OutputFile header(companion(path, ".hdr"));
  write_elements(data, with_dims_reversed(tensor), DType::complex64);
  std::string text = "# Dimensions\n";
  for (int64_t dim = 0; dim < bart_rank; ++dim) text += fmt::format("{} ", dim < tensor.dim() ? tensor.size(dim) : 1);
  header.write(text + "\n");
  data.commit_with(header);
}

}  // namespace argand::io

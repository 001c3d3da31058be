#include "io/cfl.h"

#include <algorithm>
#include <charconv>

#include "argand/core/check.h"

namespace argand::io {
namespace {

constexpr int64_t longest_cfl_header = int64_t{1} << 20;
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
std::optional<std::string_view> section(std::string_view text, std::string_view name) {
  while (!text.empty()) {
    std::string_view line = take_line(text);
    if (!line.starts_with('#')) continue;
    skip(line, "# \t");
    if (line != name) continue;
    line = take_line(text);
    return line.starts_with('#') ? std::string_view() : line;
  }
  return {};
}

Dims parse_shape(std::string_view header) {
  const std::optional<std::string_view> sizes = section(header, "Dimensions");  // A scalar may have none.
  ARGAND_CHECK(sizes, IoError, "it needs a line \"# Dimensions\" and then a line of sizes");
  Dims shape;
  for (std::string_view line = *sizes; !line.empty(); skip(line, blanks)) {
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

Members cfl_members(const std::string& path, const LoadOptions& /*options*/) {
  const InputFile given(path);
  const std::filesystem::path header = companion(path, ".hdr");
  const std::filesystem::path data = companion(path, ".cfl");
  check_present(header);
  check_present(data);
  const Dims shape =
      about(header.filename().native(), [&] { return parse_shape(InputFile(header).text(longest_cfl_header)); });
  const auto file = std::make_shared<InputFile>(data);
  const ArrayLayout layout{shape, {DType::complex64}, true};
  ARGAND_CHECK(layout.bytes() >= file->size(), IoError,
               "its header's shape {} does not match it: {} bytes expected, {} found", shape, layout.bytes(),
               file->size());
  return {{"", [=] { return layout.info(); },
           [=](const Range& range) {
             FileSource source(*file);
             return read_array(source, layout, range);
           }}};
}

void write_cfl(const std::string& path, const Tensor& tensor) {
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

#include "io/npy.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "argand/core/check.h"
#include "io/elements.h"

namespace argand::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr int64_t longest_header = int64_t{1} << 20;

struct TypeCode {
  std::string_view code;
  DType dtype;
  bool is_unsigned = false;
};

constexpr TypeCode type_codes[] = {{"b1", DType::bool_},       {"u1", DType::uint8},       {"i1", DType::int8},
                                   {"i2", DType::int16},       {"i4", DType::int32},       {"i8", DType::int64},
                                   {"f2", DType::float16},     {"f4", DType::float32},     {"f8", DType::float64},
                                   {"c8", DType::complex64},   {"c16", DType::complex128}, {"u2", DType::int16, true},
                                   {"u4", DType::int32, true}, {"?", DType::bool_}};

Encoding encoding_of(std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  ARGAND_CHECK(!code.starts_with('O'), IoError,
               "object arrays are not supported, as they would need unpickling; save a numeric array");
  const auto* const known = std::ranges::find(type_codes, code, &TypeCode::code);
  ARGAND_CHECK(known != std::end(type_codes), IoError,
               "dtype {} is not supported; bool, int8 to int64, uint8 to uint32, float16 to float64, complex64 and "
               "complex128 are",
               descr.substr(0, 40));
  return {known->dtype, descr.starts_with('>'), known->is_unsigned};
}

// The header is a Python dict literal, whose keys may come in any order and either kind of quotes.
class Header {
 public:
  explicit Header(std::string_view text) : rest_(text) {
    expect('{');
    while (!take('}')) {
      const std::string_view key = string();
      expect(':');
      if (key == "descr") {
        ARGAND_CHECK(!take('['), IoError,
                     "structured arrays are not supported; save each field as an array of its own");
        encoding = encoding_of(string());
      } else if (key == "fortran_order") {
        fortran_order = boolean();
      } else {
        require(key == "shape", "the key descr, fortran_order or shape");
        shape = tuple();
      }
      require(take(',') || rest_.starts_with('}'), "a comma");
    }
    require(encoding && fortran_order && shape, "all of descr, fortran_order and shape");
  }

  std::optional<Encoding> encoding;
  std::optional<bool> fortran_order;
  std::optional<Dims> shape;

 private:
  std::string_view string() {
    take('u');  // Python 2's prefix.
    const std::size_t end =
        rest_.starts_with('\'') || rest_.starts_with('"') ? rest_.find(rest_[0], 1) : std::string_view::npos;
    require(end != std::string_view::npos, "a quoted string");
    return std::exchange(rest_, rest_.substr(end + 1)).substr(1, end - 1);
  }

  bool boolean() {
    skip_spaces();
    const bool value = rest_.starts_with("True");
    require(value || rest_.starts_with("False"), "True or False");
    rest_.remove_prefix(value ? 4 : 5);
    return value;
  }

  Dims tuple() {
    Dims sizes;
    expect('(');
    while (!take(')')) {
      int64_t size = 0;
      const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      require(parsed.ec == std::errc() && size >= 0, "a size from 0 to 2^63 - 1");
      rest_.remove_prefix(static_cast<std::size_t>(parsed.ptr - rest_.data()));
      sizes.push_back(size);
      take('L');  // Python 2's suffix.
      require(take(',') || rest_.starts_with(')'), "a comma");
    }
    return sizes;
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(char expected) {
    skip_spaces();
    const bool found = rest_.starts_with(expected);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  void expect(char expected) { require(take(expected), std::string(1, expected)); }

  void require(bool holds, std::string_view expected) const {
    ARGAND_CHECK(holds, IoError, "its header is malformed: expected {} at \"{}\"", expected,
                 rest_.substr(0, std::min<std::size_t>(rest_.find('\n'), 20)));
  }

  std::string_view rest_;
};

std::string read_header_bytes(Source& source, int64_t count) {
  ARGAND_CHECK(count <= source.remaining(), IoError, "it is cut short in its header: {} bytes expected, {} found",
               count, source.remaining());
  std::string bytes(static_cast<std::size_t>(count), '\0');
  source.read(bytes.data(), count);
  return bytes;
}

}  // namespace

Tensor read_npy(Source& source) {
  ARGAND_CHECK(read_header_bytes(source, std::min(source.remaining(), std::ssize(magic))) == magic, IoError,
               "it is not an .npy file: those start with \\x93NUMPY");
  const int version = static_cast<unsigned char>(read_header_bytes(source, 2)[0]);
  ARGAND_CHECK(version >= 1 && version <= 3, IoError, "it is in format version {}, but 1 to 3 are supported", version);
  int64_t length = 0;
  read_header_bytes(source, version == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), sizeof length);
  ARGAND_CHECK(length <= longest_header, IoError, "its header has {} bytes, over the limit of {}", length,
               longest_header);
  const std::string text = read_header_bytes(source, length);
  const Header header(text);
  return (*header.fortran_order ? read_column_major : read_elements)(source, *header.shape, *header.encoding);
}

void write_npy(Sink& sink, const Tensor& tensor) {
  // NumPy has neither bfloat16 nor complex32; they widen exactly.
  const DType dtype = tensor.dtype() == DType::float16 ? tensor.dtype() : compute_dtype(tensor.dtype());
  std::string sizes;
  for (const int64_t size : tensor.shape()) sizes += fmt::format("{}{}", sizes.empty() ? "" : ", ", size);
  std::string header = fmt::format(
      "{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", element_size(dtype) == 1 ? '|' : '<',
      std::ranges::find(type_codes, dtype, &TypeCode::dtype)->code, sizes, tensor.dim() == 1 ? "," : "");
  constexpr std::size_t alignment = 64;
  header.append(alignment - 1 - (magic.size() + 4 + header.size()) % alignment, ' ') += '\n';
  sink.write(magic);
  sink.write(std::string{1, 0, static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)});
  sink.write(header);
  write_elements(sink, tensor, dtype);
}

}  // namespace argand::io

#include "io/npy.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "argand/core/check.h"
#include "argand/io/npy_parts.h"
#include "io/zip.h"

namespace argand::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr int64_t longest_header = int64_t{1} << 20;

constexpr TypeCode type_codes[] = {{"b1", DType::bool_},       {"u1", DType::uint8},       {"i1", DType::int8},
                                   {"i2", DType::int16},       {"i4", DType::int32},       {"i8", DType::int64},
                                   {"f2", DType::float16},     {"f4", DType::float32},     {"f8", DType::float64},
                                   {"c8", DType::complex64},   {"c16", DType::complex128}, {"u2", DType::int16, true},
                                   {"u4", DType::int32, true}, {"u8", DType::int64, true}, {"?", DType::bool_}};

// An array whose elements are not numbers. It does not stand in the way of the others in an archive.
struct NotNumbers : IoError {
  using IoError::IoError;
};

Encoding encoding_of(std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  ARGAND_CHECK(!code.starts_with('O'), NotNumbers,
               "object arrays are not supported, as they would need unpickling; save a numeric array");
  const auto* const known = std::ranges::find(type_codes, code, &TypeCode::code);
  ARGAND_CHECK(known != std::end(type_codes), NotNumbers,
               "dtype {} is not supported; bool, int8 to int64, uint8 to uint64, float16 to float64, complex64 and "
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
        ARGAND_CHECK(!take('['), NotNumbers,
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

ArrayLayout read_header(Source& source) {
  ARGAND_CHECK(source.text(std::min(source.remaining(), std::ssize(magic))) == magic, IoError,
               "it is not an .npy file: those start with \\x93NUMPY");
  const int version = static_cast<unsigned char>(source.text(2)[0]);
  ARGAND_CHECK(version >= 1 && version <= 3, IoError, "it is in format version {}, but 1 to 3 are supported", version);
  int64_t length = 0;
  source.text(version == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), sizeof length);
  ARGAND_CHECK(length <= longest_header, IoError, "its header has {} bytes, over the limit of {}", length,
               longest_header);
  const std::string text = source.text(length);
  const Header header(text);
  return {*header.shape, *header.encoding, *header.fortran_order};
}

ArrayInfo describe_npy(Source&& source) try { return read_header(source).info(); } catch (const NotNumbers& error) {
  return no_array(error.reason());
}

Member npz_member(const std::shared_ptr<InputFile>& file, const std::shared_ptr<InflationBudget>& budget,
                  const ZipEntry& entry) {
  const auto read = [=](const Range& range) {
    ZipSource source(*file, entry);
    const ArrayLayout layout = read_header(source);
    if (entry.is_deflated()) budget->spend(bytes_of(range.of(layout.shape), layout.encoding.dtype));
    Tensor array = read_array(source, layout, range);
    ARGAND_CHECK(range.count || source.remaining() == 0, IoError, "it has {} bytes after its contents",
                 source.remaining());
    return array;
  };
  return {entry.name.substr(0, entry.name.rfind('.')), [=] { return describe_npy(ZipSource(*file, entry)); }, read};
}

void write_npy_header(Sink& sink, const Dims& shape, DType dtype) {
  std::string sizes;
  for (const int64_t size : shape) sizes += fmt::format("{}{}", sizes.empty() ? "" : ", ", size);
  std::string header = fmt::format(
      "{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", element_size(dtype) == 1 ? '|' : '<',
      std::ranges::find(type_codes, dtype, &TypeCode::dtype)->code, sizes, shape.size() == 1 ? "," : "");
  constexpr std::size_t alignment = 64;
  header.append(alignment - 1 - (magic.size() + 4 + header.size()) % alignment, ' ') += '\n';
  sink.write(magic);
  sink.write(std::string{1, 0, static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)});
  sink.write(header);
}

void check_extension(const std::string& path) {
  ARGAND_CHECK(extension_of(path) == ".npy", IoError,
               "ranks share only .npy files; for another format, gather the tensor or shard what load gives");
}

}  // namespace

Members npy_members(const std::string& path, const LoadOptions& /*options*/) {
  const auto file = std::make_shared<InputFile>(path);
  return {{"", [=] { return describe_npy(FileSource(*file)); },
           [=](const Range& range) {
             FileSource source(*file);
             return read_array(source, read_header(source), range);
           }}};
}

void write_npy(Sink& sink, const Tensor& tensor) {
  const DType dtype = as_numpy_has(tensor.dtype());
  write_npy_header(sink, tensor.shape(), dtype);
  write_elements(sink, tensor, dtype);
}

Members npz_members(const std::string& path, const LoadOptions& options) {
  const auto file = std::make_shared<InputFile>(path);
  const auto budget = std::make_shared<InflationBudget>(options.max_inflated_bytes, file->size());
  Members members;
  for (const ZipEntry& entry : zip_entries(*file)) {
    if (entry.name.ends_with(".npy")) members.push_back(npz_member(file, budget, entry));
  }
  return members;
}

void write_npz(OutputFile& file, const Arrays& arrays, const SaveOptions& options) {
  ZipWriter zip(file, options.compressed);
  for (const auto& array : arrays)
    about(array.first, [&] { zip.add(array.first + ".npy", [&](Sink& sink) { write_npy(sink, array.second); }); });
  zip.finish();
}

}  // namespace argand::io

argand::detail::NpyElements argand::detail::find_npy_elements(const std::string& path) {
  return io::about(path, [&] {
    io::check_extension(path);
    const io::InputFile file(path);
    io::FileSource source(file);
    const io::ArrayLayout layout = io::read_header(source);
    io::check_holds(source, layout);
    const io::Encoding encoding = layout.encoding;
    return NpyElements{layout.shape,
                       encoding.loaded(),
                       layout.is_column_major,
                       file.size() - source.remaining(),
                       element_size(encoding.dtype),
                       [=](const Dims& shape, const auto& fill) { return io::fill_elements(shape, encoding, fill); }};
  });
}

void argand::detail::save_npy_parts(const std::string& path, const Dims& shape, DType dtype,
                                    const std::function<void(const std::string&, int64_t, DType)>& write) {
  const DType stored = io::as_numpy_has(dtype);
  std::optional<io::OutputFile> file;
  io::about(path, [&] {
    io::check_extension(path);
    io::write_npy_header(file.emplace(path), shape, stored);
  });
  write(file->temporary(), file->size(), stored);
  io::about(path, [&] { file->commit(); });
}

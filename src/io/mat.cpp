// A file is a row of elements, each a type, a size and its bytes. A matrix is an element of elements: its flags, its
// sizes, its name, and then its real and imaginary parts, or its fields.

#include "io/mat.h"

#include "argand/decomp/helpers.h"
#include "argand/ops/shape.h"
#include "io/fields.h"
#include "io/hdf5.h"

namespace argand::io {
namespace {

constexpr int64_t header_size = 128;
constexpr int64_t version_5 = 0x100;
constexpr int64_t version_73 = 0x200;
constexpr int64_t matrix_type = 14;
constexpr int64_t compressed_type = 15;
constexpr int64_t struct_class = 2;
constexpr int64_t opaque_class = 17;
constexpr int64_t complex_flag = 0x800;
constexpr int64_t logical_flag = 0x200;
constexpr int64_t longest_field = int64_t{1} << 20;
constexpr int64_t largest_variable = (int64_t{1} << 31) - (1 << 12);
constexpr int deepest_struct = 32;
constexpr std::size_t most_members = std::size_t{1} << 17;
constexpr std::size_t longest_name = 1024;

// The number of an element's type, and of a matrix's class.
struct Numeric {
  int64_t type;
  int64_t matrix_class;
  DType dtype;
  bool is_unsigned = false;
};

constexpr Numeric numerics[] = {{1, 8, DType::int8},         {2, 9, DType::uint8},        {3, 10, DType::int16},
                                {5, 12, DType::int32},       {7, 7, DType::float32},      {9, 6, DType::float64},
                                {12, 14, DType::int64},      {4, 11, DType::int16, true}, {6, 13, DType::int32, true},
                                {13, 15, DType::int64, true}};

int64_t padded(int64_t bytes) { return (bytes + 7) / 8 * 8; }

void check_intact(bool holds) {
  ARGAND_CHECK(holds, IoError, "it is cut short or damaged: its elements do not fit together");
}

struct File {
  File(const std::string& path, const LoadOptions& options)
      : bytes(path), budget(options.max_inflated_bytes, bytes.size()) {}

  InputFile bytes;
  InflationBudget budget;
  bool big_endian = false;
};

// Reads the elements of one variable, which is inflated on the way.
class Cursor final : public Source {
 public:
  Cursor(const File& file, int64_t position) : big_endian_(file.big_endian) {
    const std::string tag = file.bytes.read(position, 8);
    Fields fields{tag, "element", big_endian_};
    const int64_t type = fields.number(4);
    const int64_t size = fields.number(4);
    next_variable = position + 8 + size;
    if (type != compressed_type) {
      source_ = std::make_unique<FileSource>(file.bytes, position);
      limit_ = std::min(next_variable, file.bytes.size()) - position;
      return;
    }
    limit_ = std::min(size, file.bytes.size()) * best_deflate_ratio;
    auto made = std::make_unique<Inflater>(file.bytes, position + 8, std::min(next_variable, file.bytes.size()),
                                           Wrapper::zlib, limit_);
    inflater = made.get();
    source_ = std::move(made);
  }

  int64_t remaining() const override { return limit_ - offset; }
  void read(void* destination, int64_t bytes) override {
    advance(bytes);
    source_->read(destination, bytes);
  }
  void skip(int64_t bytes) override {
    advance(bytes);
    source_->skip(bytes);
  }

  struct Tag {
    int64_t type;
    int64_t size;
    int64_t end;
  };

  // An element of up to four bytes may have its size beside its type.
  Tag tag() {
    const int64_t first = Fields{text(4), "element", big_endian_}.number(4);
    if (first >> 16 != 0) return {first & 0xffff, first >> 16, offset + 4};
    const int64_t size = Fields{text(4), "element", big_endian_}.number(4);
    return {first, size, offset + padded(size)};
  }

  std::string element() {
    const Tag next = tag();
    check_intact(next.size <= longest_field);
    std::string contents = text(next.size);
    skip(next.end - offset);
    return contents;
  }

  Dims integers() {
    const std::string contents = element();
    Dims list;
    for (Fields fields{contents, "element", big_endian_}; !fields.rest.empty();) list.push_back(fields.number(4));
    return list;
  }

  int64_t offset = 0;
  int64_t next_variable = 0;
  Inflater* inflater = nullptr;

 private:
  void advance(int64_t bytes) {
    check_intact(bytes >= 0 && bytes <= remaining());
    offset += bytes;
  }

  bool big_endian_;
  int64_t limit_ = 0;
  std::unique_ptr<Source> source_;
};

// What comes before the data of a matrix.
struct Matrix {
  explicit Matrix(Cursor& cursor) {
    const Cursor::Tag tag = cursor.tag();
    check_intact(tag.type == matrix_type);
    end = cursor.offset + tag.size;
    if (tag.size == 0) return;  // An empty field.
    const Dims words = cursor.integers();
    check_intact(!words.empty());
    flags = words[0];
    if (matrix_class() != opaque_class) shape = cursor.integers();
    name = cursor.element();
    data = cursor.offset;
  }

  int64_t matrix_class() const { return flags & 0xff; }
  bool is_one_struct() const { return matrix_class() == struct_class && std::ranges::count(shape, 1) == shape.size(); }

  ArrayInfo info() const {
    const Numeric* const numeric = std::ranges::find(numerics, matrix_class(), &Numeric::matrix_class);
    if (numeric == std::end(numerics)) {
      constexpr const char* kinds[] = {"an object", "a cell array", "an array of structs",
                                       "an object", "text",         "a sparse matrix"};
      return no_array(
          fmt::format("it is {}, but must be a full numeric array", kinds[matrix_class() < 6 ? matrix_class() : 0]));
    }
    const DType part =
        (flags & logical_flag) != 0 ? DType::bool_ : Encoding{numeric->dtype, false, numeric->is_unsigned}.loaded();
    return {.shape = shape, .dtype = (flags & complex_flag) != 0 ? complex_holding(numeric->dtype) : part};
  }

  int64_t flags = 6;
  Dims shape{0, 0};
  std::string name;
  int64_t data = 0;
  int64_t end = 0;
};

Tensor read_matrix(File& file, int64_t variable, const Matrix& matrix, const Range& range) {
  const DType dtype = *matrix.info().dtype;
  Cursor cursor(file, variable);
  if (matrix.shape.contains(0)) return detail::make_tensor(range.of(matrix.shape), dtype);
  if (cursor.inflater) file.budget.spend(bytes_of(range.of(matrix.shape), dtype));
  cursor.skip(matrix.data);
  TensorList planes;
  for (int64_t end = matrix.data; std::ssize(planes) < detail::plane_count(dtype);) {
    cursor.skip(end - cursor.offset);
    const Cursor::Tag tag = cursor.tag();
    // MATLAB stores whole numbers in the narrowest type that holds them.
    const Numeric* const stored = std::ranges::find(numerics, tag.type, &Numeric::type);
    check_intact(stored != std::end(numerics));
    const ArrayLayout layout{matrix.shape, {stored->dtype, file.big_endian, stored->is_unsigned}, true};
    ARGAND_CHECK(layout.bytes() == tag.size, IoError, "shape {} takes {} bytes, but it has {}", matrix.shape,
                 layout.bytes(), tag.size);
    planes.push_back(read_array(cursor, layout, range).to(real_dtype(dtype)));
    end = tag.end;
  }
  // The checksum follows the last of a variable, and at most its padding.
  if (char rest[16]; cursor.inflater) cursor.inflater->read_some(rest, sizeof rest);
  return planes.size() == 1 ? planes[0] : Tensor(ComplexTensor(planes[0], planes[1]));
}

// The fields of a single struct are members, as "name/field".
void add_members(Members& members, const std::shared_ptr<File>& file, int64_t variable, Cursor& cursor,
                 const Matrix& matrix, const std::string& name, int depth) {
  ARGAND_CHECK(members.size() < most_members && depth <= deepest_struct && name.size() <= longest_name, IoError,
               "it is over a limit: {} members, structs {} deep, or names of {} bytes", most_members, deepest_struct,
               longest_name);
  if (!matrix.is_one_struct()) {
    members.push_back({name, [matrix] { return matrix.info(); },
                       [=](const Range& range) { return read_matrix(*file, variable, matrix, range); }});
    return;
  }
  const Dims width = cursor.integers();
  const std::string names = cursor.element();
  check_intact(width.size() == 1 && (width[0] > 0 || names.empty()));
  for (std::size_t at = 0; at < names.size(); at += static_cast<std::size_t>(width[0])) {
    const std::string field = names.substr(at, static_cast<std::size_t>(width[0]));
    const Matrix inner(cursor);
    add_members(members, file, variable, cursor, inner, name + '/' + field.substr(0, field.find('\0')), depth + 1);
    cursor.skip(inner.end - cursor.offset);
  }
}

std::string header_for(int64_t version) {
  std::string text = version == version_5 ? "MATLAB 5.0 MAT-file, written by Argand"
                                          : "MATLAB 7.3 MAT-file, written by Argand, HDF5 schema 1.00 .";
  text.resize(116, ' ');
  return text + record({{8, 0}, {2, version}}) + "IM";
}

void check_variable_name(const std::string& name) {
  constexpr std::string_view others = "_0123456789";
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  const auto fits = [&](char c) { return is_letter(c) || others.find(c) != std::string_view::npos; };
  ARGAND_CHECK(!name.empty() && name.size() <= 63 && is_letter(name[0]) && std::ranges::all_of(name, fits), IoError,
               "a MATLAB name must be a letter, and then up to 62 letters, digits and underscores");
}

void write_matrix(Sink& sink, const std::string& name, const Tensor& tensor) {
  const bool is_logical = tensor.dtype() == DType::bool_;
  const DType part = is_logical ? DType::uint8 : real_dtype(compute_dtype(tensor.dtype()));
  const Numeric& numeric = *std::ranges::find(numerics, part, &Numeric::dtype);
  const auto element = [](int64_t type, const std::string& contents) {
    std::string bytes = record({{4, type}, {4, std::ssize(contents)}}) + contents;
    return bytes.append(static_cast<std::size_t>(padded(std::ssize(bytes))) - bytes.size(), '\0');
  };
  std::string sizes;
  for (const int64_t size : tensor.shape()) sizes += record({{4, size}});
  const int64_t flags =
      numeric.matrix_class | (is_logical ? logical_flag : 0) | (tensor.is_complex() ? complex_flag : 0);
  const std::string start = element(6, record({{8, flags}})) + element(5, sizes) + element(1, name);
  const int64_t bytes = tensor.numel() * element_size(part);
  const int planes = detail::plane_count(tensor.dtype());
  sink.write(record({{4, matrix_type}, {4, std::ssize(start) + planes * (8 + padded(bytes))}}) + start);
  for (int plane = 0; plane < planes; ++plane) {
    sink.write(record({{4, numeric.type}, {4, bytes}}));
    write_elements(sink, with_dims_reversed(detail::plane_of(tensor, plane)), part);
    sink.write(std::string(static_cast<std::size_t>(padded(bytes) - bytes), '\0'));
  }
}

}  // namespace

Members mat_members(const std::string& path, const LoadOptions& options) {
  const auto file = std::make_shared<File>(path, options);
  const std::string header = file->bytes.read(0, std::min(file->bytes.size(), header_size));
  if (header.starts_with("\x89HDF")) return hdf5_members(path, options);
  ARGAND_CHECK(std::ssize(header) == header_size && (header.ends_with("IM") || header.ends_with("MI")), IoError,
               "it is not a MAT file of version 5 or later; in MATLAB or Octave, save it with -v7");
  file->big_endian = header.ends_with("MI");
  if (Fields{std::string_view(header).substr(124), "header", file->big_endian}.number(2) == version_73)
    return hdf5_members(path, options);
  Members members;
  std::vector<std::string> owners;            // The variable of each member.
  std::map<std::string, std::size_t> starts;  // The first member of the last variable of each name.
  InflationBudget passed(options.max_inflated_bytes, file->bytes.size());
  for (int64_t position = header_size; position + 8 <= file->bytes.size();) {
    Cursor cursor(*file, position);
    const Matrix matrix(cursor);
    if (cursor.inflater && matrix.is_one_struct()) passed.spend(static_cast<double>(matrix.end));
    // A variable without a name holds the insides of objects.
    if (!matrix.name.empty()) {
      starts[matrix.name] = members.size();
      add_members(members, file, position, cursor, matrix, matrix.name, 0);
      owners.resize(members.size(), matrix.name);
    }
    position = cursor.next_variable;
  }
  // An appended variable replaces the whole of an earlier one, with all its fields.
  Members current;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (i >= starts[owners[i]]) current.push_back(std::move(members[i]));
  }
  return current;
}

void write_mat(OutputFile& file, const Arrays& arrays, const SaveOptions& options) {
  const std::string& version = options.mat_version;
  ARGAND_CHECK(version.empty() || version == "5" || version == "7.3", IoError,
               "mat_version is '{}', but must be '5' or '7.3'", version);
  Arrays matrices;
  bool fits = true;
  for (const auto& [name, tensor] : arrays) {
    about(name, [&given = name] { check_variable_name(given); });
    matrices[name] = tensor.dim() < 2 ? reshape(tensor, {1, tensor.numel()}) : tensor;
    fits &= bytes_of(tensor.shape(), compute_dtype(tensor.dtype())) <= largest_variable &&
            std::ranges::all_of(tensor.shape(), [](int64_t size) { return size <= largest_variable; });
    ARGAND_CHECK(fits || version != "5", IoError,
                 "{} has shape {}, but version 5 holds under 2 GiB in an array; use 7.3", name, tensor.shape());
  }
  if (!fits || version == "7.3") {
    write_hdf5_for_matlab(file, matrices, options);
    return file.write_at(0, header_for(version_73));
  }
  file.write(header_for(version_5));
  for (const auto& [name, tensor] : matrices) {
    if (!options.compressed) {
      write_matrix(file, name, tensor);
      continue;
    }
    const int64_t start = file.size();
    file.write(record({{8, 0}}));
    Deflater deflater(file, Wrapper::zlib);
    write_matrix(deflater, name, tensor);
    deflater.finish();
    file.write_at(start, record({{4, compressed_type}, {4, file.size() - start - 8}}));
  }
}

}  // namespace argand::io

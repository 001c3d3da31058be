#include "argand/core/blob.h"
#include "argand/decomp/helpers.h"
#include "io/fields.h"
#include "io/hdf5.h"
#include "io/hdf5_types.h"
#include "io/mat.h"

namespace argand::io {
namespace hdf5 {
namespace {

constexpr int64_t chunk_elements = int64_t{1} << 17;
constexpr Size matlab_header_room = 512;

// After a write has failed, the library cannot close the file, and crashes at the end of the process. So the disk gives
// room for each write first.
class Destination {
 public:
  Destination(OutputFile& output, Id properties) : output_(output), file_(create(output, properties)) {}

  operator Id() const { return file_; }
  void make_room(double bytes) const { output_.reserve(length() + static_cast<int64_t>(bytes) + room_for_headers); }

  void close() {
    checked(api().H5Fflush(file_, 0));
    const int64_t end = length();
    file_.close();
    output_.resize(end, end);
  }

 private:
  static constexpr int64_t room_for_headers = int64_t{1} << 18;

  static Id create(OutputFile& output, Id properties) {
    output.reserve(room_for_headers);
    output.resize(0, 0);
    return api().H5Fcreate(output.temporary().c_str(), truncate, properties, by_default);
  }

  int64_t length() const {
    Size bytes = 0;
    checked(api().H5Fget_filesize(file_, &bytes));
    return static_cast<int64_t>(bytes);
  }

  OutputFile& output_;
  Handle file_;
};

// Whole last dimensions, a part of the one before them, and 1 in the others.
Dims chunk_for(const Dims& shape) {
  Dims chunk = shape;
  for (int64_t dim = shape.size() - 1, room = chunk_elements; dim >= 0; room /= chunk[dim--])
    chunk[dim] = std::clamp<int64_t>(shape[dim], 1, room);
  return chunk;
}

void set_attribute(Id object, const char* name, Id type, const void* value) {
  checked(
      api().H5Awrite(Handle(api().H5Acreate2(object, name, type, space_of({}), by_default, by_default)), type, value));
}

Handle write_dataset(const Destination& file, const std::string& name, const Tensor& tensor, const Encoding& encoding,
                     const PartNames& names, bool compressed) {
  const Api& h5 = api();
  const Handle links(h5.H5Pcreate(h5.constant("H5P_CLS_LINK_CREATE_ID_g")));
  checked(h5.H5Pset_create_intermediate_group(links, 1));
  checked(h5.H5Pset_char_encoding(links, utf8));
  const Handle space = space_of(tensor.shape());
  const Handle properties(h5.H5Pcreate(h5.constant("H5P_CLS_DATASET_CREATE_ID_g")));
  const Dims chunk = chunk_for(tensor.shape());
  if (compressed && tensor.numel() > 1) {
    checked(h5.H5Pset_chunk(properties, static_cast<int>(chunk.size()), sizes_of(chunk).data()));
    checked(h5.H5Pset_deflate(properties, 4));
  }
  const Handle type = type_for(encoding, names);
  const Handle access(h5.H5Pcreate(h5.constant("H5P_CLS_DATASET_ACCESS_ID_g")));
  checked(h5.H5Pset_chunk_cache(access, 0, 0, 1));
  file.make_room((compressed ? 0 : bytes_of(tensor.shape(), encoding.dtype)) +
                 2048.0 * static_cast<double>(name.size()));  // Each letter may make a group.
  Handle dataset(h5.H5Dcreate2(file, name.c_str(), type, space, links, properties, access));
  Dims corner = Dims::filled(tensor.dim(), 0);
  for (bool is_done = tensor.numel() == 0; !is_done;) {
    Tensor piece = tensor;
    for (int64_t dim = 0; dim < tensor.dim(); ++dim) piece = slice(piece, dim, corner[dim], corner[dim] + chunk[dim]);
    if (compressed) file.make_room(bytes_of(chunk, encoding.dtype));
    select(space, corner, piece.shape());
    checked(h5.H5Dwrite(dataset, type, space_of(piece.shape()), space, by_default,
                        detail::plane_data(packed(piece, encoding.dtype))));
    int64_t dim = tensor.dim() - 1;
    for (; dim >= 0 && (corner[dim] += chunk[dim]) >= tensor.shape()[dim]; --dim) corner[dim] = 0;
    is_done = dim < 0;
  }
  return dataset;
}

// Column-major, with its class in an attribute. An empty array holds its sizes.
Handle write_matrix(const Destination& file, const std::string& name, const Tensor& tensor, bool compressed) {
  const DType dtype = compute_dtype(tensor.dtype());
  const bool is_empty = tensor.numel() == 0;
  Dims sizes = tensor.shape();
  Handle dataset =
      is_empty
          ? write_dataset(file, name, from_blob(sizes.data(), {sizes.size()}), {DType::int64, false, true}, {}, false)
          : write_dataset(file, name, with_dims_reversed(tensor), {dtype == DType::bool_ ? DType::uint8 : dtype},
                          {"real", "imag"}, compressed);
  const std::string_view kind = std::ranges::find(matlab_classes, real_dtype(dtype), &TypeCode::dtype)->code;
  const Handle text(api().H5Tcopy(api().constant("H5T_C_S1_g")));
  checked(api().H5Tset_size(text, kind.size()));
  set_attribute(dataset, "MATLAB_class", text, kind.data());
  const std::int32_t one = 1;
  if (is_empty) set_attribute(dataset, "MATLAB_empty", type_for({DType::uint8}), &one);
  if (dtype == DType::bool_) set_attribute(dataset, "MATLAB_int_decode", type_for({DType::int32}), &one);
  return dataset;
}

void write_file(OutputFile& output, const Arrays& arrays, bool compressed, bool for_matlab) {
  const Session session;
  const Handle properties(api().H5Pcreate(api().constant("H5P_CLS_FILE_CREATE_ID_g")));
  if (for_matlab) checked(api().H5Pset_userblock(properties, matlab_header_room));
  Destination file(output, properties);
  for (const auto& array : arrays) {
    about(array.first, [&] {
      const auto& [name, tensor] = array;
      check_name(name);
      detail::check_has_data(tensor, "saving");
      (for_matlab ? write_matrix(file, name, tensor, compressed)
                  : write_dataset(file, name, tensor, {as_numpy_has(tensor.dtype())}, {"r", "i"}, compressed))
          .close();
    });
  }
  file.close();
}

}  // namespace
}  // namespace hdf5

void write_hdf5(OutputFile& file, const Arrays& arrays, const SaveOptions& options) {
  hdf5::write_file(file, arrays, options.compressed, false);
}

void write_hdf5_for_matlab(OutputFile& file, const Arrays& arrays, const SaveOptions& options) {
  hdf5::write_file(file, arrays, options.compressed, true);
}

}  // namespace argand::io

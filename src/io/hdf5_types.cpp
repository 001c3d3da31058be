#include "io/hdf5_types.h"

namespace argand::io::hdf5 {

Handle type_for(const Encoding& encoding, const PartNames& names) {
  const Api& h5 = api();
  const DType dtype = encoding.dtype;
  const auto size = static_cast<size_t>(element_size(dtype));
  if (is_complex(dtype)) {
    Handle pair(h5.H5Tcreate(compound_class, size));
    for (const size_t part : {0, 1})
      checked(h5.H5Tinsert(pair, names[part].c_str(), part * size / 2, type_for({real_dtype(dtype)})));
    return pair;
  }
  if (dtype == DType::bool_) {
    Handle truth(h5.H5Tenum_create(type_for({DType::int8})));
    for (const std::int8_t value : {0, 1}) checked(h5.H5Tenum_insert(truth, value != 0 ? "TRUE" : "FALSE", &value));
    return truth;
  }
  if (dtype == DType::float16) {
    Handle half = type_for({DType::float32});
    checked(h5.H5Tset_fields(half, 15, 10, 5, 0, 10));
    checked(h5.H5Tset_size(half, 2));
    checked(h5.H5Tset_ebias(half, 15));
    return half;
  }
  const char* const kind = is_inexact(dtype)                               ? "IEEE_F"
                           : encoding.is_unsigned || dtype == DType::uint8 ? "STD_U"
                                                                           : "STD_I";
  return Handle(h5.H5Tcopy(h5.constant(fmt::format("H5T_{}{}LE_g", kind, 8 * size))));
}

Handle space_of(const Dims& shape) {
  constexpr int64_t highest_rank = 32;
  ARGAND_CHECK(shape.size() <= highest_rank, IoError, "it has {} dimensions, but HDF5 takes at most {}; use .npy",
               shape.size(), highest_rank);
  return Handle(api().H5Screate_simple(static_cast<int>(shape.size()), sizes_of(shape).data(), nullptr));
}

void select(Id space, const Dims& corner, const Dims& shape) {
  if (!shape.empty())
    checked(api().H5Sselect_hyperslab(space, 0, sizes_of(corner).data(), nullptr, sizes_of(shape).data(), nullptr));
}

}  // namespace argand::io::hdf5

#pragma once

// Argand's dtypes and shapes as HDF5 has them.

#include <array>
#include <vector>

#include "io/elements.h"
#include "io/hdf5_api.h"

namespace argand::io::hdf5 {

inline constexpr TypeCode matlab_classes[] = {
    {"double", DType::float64},     {"single", DType::float32},    {"logical", DType::bool_},
    {"int8", DType::int8},          {"uint8", DType::uint8},       {"int16", DType::int16},
    {"int32", DType::int32},        {"int64", DType::int64},       {"uint16", DType::int16, true},
    {"uint32", DType::int32, true}, {"uint64", DType::int64, true}};

/// The names of the two parts of a complex number.
using PartNames = std::array<std::string, 2>;

/// Little-endian. bool is h5py's enum, and complex a compound.
Handle type_for(const Encoding& encoding, const PartNames& names = {});

inline std::vector<Size> sizes_of(const Dims& dims) { return {dims.begin(), dims.end()}; }
Handle space_of(const Dims& shape);
/// Selects the box of `shape` from `corner`.
void select(Id space, const Dims& corner, const Dims& shape);

}  // namespace argand::io::hdf5

#pragma once

// The part of the HDF5 library that Argand calls, as versions 1.10 to 2 have it. It is loaded at its first use, so that
// no build or program needs it.

#include <cstdint>
#include <string>
#include <utility>

#include "argand/core/system.h"
#include "system/shared_library.h"

namespace argand::io::hdf5 {

using Id = std::int64_t;
using Size = unsigned long long;
using std::size_t;

inline constexpr Id by_default = 0;
inline constexpr unsigned read_only = 0;
inline constexpr unsigned truncate = 2;
inline constexpr int dataset_object = 5;
inline constexpr int virtual_layout = 3;
inline constexpr int chunked_layout = 2;
inline constexpr int null_space = 2;
inline constexpr int utf8 = 1;

enum TypeClass : std::int8_t {
  integer_class = 0,
  float_class = 1,
  string_class = 3,
  compound_class = 6,
  enum_class = 8
};

struct ErrorRecord {
  Id error_class;
  Id major;
  Id minor;
  unsigned line;
  const char* function;
  const char* file;
  const char* text;
};

/// An element of variable length.
struct Sequence {
  size_t length;
  void* data;
};

// clang-format off
#define ARGAND_HDF5_FUNCTIONS(X) \
  X(H5open, "", int()) \
  X(H5get_libversion, "", int(unsigned*, unsigned*, unsigned*)) \
  X(H5free_memory, "", int(void*)) \
  X(H5Eget_auto2, "", int(Id, void**, void**)) \
  X(H5Eset_auto2, "", int(Id, void*, void*)) \
  X(H5Ewalk2, "", int(Id, int, int (*)(unsigned, const ErrorRecord*, void*), void*)) \
  X(H5Idec_ref, "", int(Id)) \
  X(H5Iget_type, "", int(Id)) \
  X(H5Fopen, "", Id(const char*, unsigned, Id)) \
  X(H5Fcreate, "", Id(const char*, unsigned, Id, Id)) \
  X(H5Fflush, "", int(Id, int)) \
  X(H5Fget_filesize, "", int(Id, Size*)) \
  X(H5Pset_chunk_cache, "", int(Id, size_t, size_t, double)) \
  X(H5Oopen, "", Id(Id, const char*, Id)) \
  X(H5Pcreate, "", Id(Id)) \
  X(H5Pset_elink_cb, "", int(Id, int (*)(const char*, const char*, const char*, const char*, unsigned*, Id, void*), void*)) \
  X(H5Pset_userblock, "", int(Id, Size)) \
  X(H5Pset_create_intermediate_group, "", int(Id, unsigned)) \
  X(H5Pset_char_encoding, "", int(Id, int)) \
  X(H5Pset_chunk, "", int(Id, int, const Size*)) \
  X(H5Pset_deflate, "", int(Id, unsigned)) \
  X(H5Pget_chunk, "", int(Id, int, Size*)) \
  X(H5Pget_layout, "", int(Id)) \
  X(H5Pget_external_count, "", int(Id)) \
  X(H5Pget_nfilters, "", int(Id)) \
  X(H5Pget_filter2, "", int(Id, unsigned, unsigned*, size_t*, unsigned*, size_t, char*, unsigned*)) \
  X(H5Zfilter_avail, "", int(int)) \
  X(H5Dcreate2, "", Id(Id, const char*, Id, Id, Id, Id, Id)) \
  X(H5Dget_create_plist, "", Id(Id)) \
  X(H5Dget_offset, "", Size(Id)) \
  X(H5Dget_space, "", Id(Id)) \
  X(H5Dget_type, "", Id(Id)) \
  X(H5Dread, "", int(Id, Id, Id, Id, Id, void*)) \
  X(H5Dwrite, "", int(Id, Id, Id, Id, Id, const void*)) \
  X(H5Screate_simple, "", Id(int, const Size*, const Size*)) \
  X(H5Sget_simple_extent_dims, "", int(Id, Size*, Size*)) \
  X(H5Sget_simple_extent_ndims, "", int(Id)) \
  X(H5Sget_simple_extent_npoints, "", long long(Id)) \
  X(H5Sget_simple_extent_type, "", int(Id)) \
  X(H5Sselect_hyperslab, "", int(Id, int, const Size*, const Size*, const Size*, const Size*)) \
  X(H5Aexists, "", int(Id, const char*)) \
  X(H5Aopen, "", Id(Id, const char*, Id)) \
  X(H5Aget_space, "", Id(Id)) \
  X(H5Aget_type, "", Id(Id)) \
  X(H5Aread, "", int(Id, Id, void*)) \
  X(H5Acreate2, "", Id(Id, const char*, Id, Id, Id, Id)) \
  X(H5Awrite, "", int(Id, Id, const void*)) \
  X(H5Tcopy, "", Id(Id)) \
  X(H5Tcreate, "", Id(int, size_t)) \
  X(H5Tinsert, "", int(Id, const char*, size_t, Id)) \
  X(H5Tenum_create, "", Id(Id)) \
  X(H5Tenum_insert, "", int(Id, const char*, const void*)) \
  X(H5Tvlen_create, "", Id(Id)) \
  X(H5Tget_class, "", int(Id)) \
  X(H5Tget_ebias, "", size_t(Id)) \
  X(H5Tget_member_name, "", char*(Id, unsigned)) \
  X(H5Tget_member_type, "", Id(Id, unsigned)) \
  X(H5Tget_nmembers, "", int(Id)) \
  X(H5Tget_sign, "", int(Id)) \
  X(H5Tget_size, "", size_t(Id)) \
  X(H5Tget_super, "", Id(Id)) \
  X(H5Tis_variable_str, "", int(Id)) \
  X(H5Tset_ebias, "", int(Id, size_t)) \
  X(H5Tset_fields, "", int(Id, size_t, size_t, size_t, size_t, size_t)) \
  X(H5Tset_size, "", int(Id, size_t))
// clang-format on

struct Api {
  using Visit = int(Id, int, int, int (*)(Id, const char*, const void*, void*), void*);

  /// A type or a class of property lists, such as "H5T_IEEE_F32LE_g".
  Id constant(const std::string& name) const { return *library.find<Id>(name.c_str()); }

  SharedLibrary<IoError> library{{"libhdf5.so.320", "libhdf5.so.310", "libhdf5.so.200", "libhdf5.so.103",
                                  "libhdf5_serial.so.310", "libhdf5_serial.so.103", "libhdf5_serial.so", "libhdf5.so"},
                                 "HDF5 and MAT 7.3 files need the HDF5 library, 1.10 or later: sudo apt-get install "
                                 "libhdf5-dev, or conda install -c conda-forge hdf5"};
  ARGAND_HDF5_FUNCTIONS(ARGAND_API_FUNCTION)
  Visit* H5Lvisit = library.find<Visit>(library.has("H5Lvisit2") ? "H5Lvisit2" : "H5Lvisit");
};

const Api& api();

/// While it lives, this thread has the library, which need not be safe for threads, and it prints no errors.
class Session {
 public:
  Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

 private:
  const Api& api_ = api();
  detail::ForkSafeLock<Session> lock_;
  void* printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// The library's own words for why the last call failed.
std::string last_error();

template <class T>
T checked(T result) {
  ARGAND_CHECK(result >= 0, IoError, "the HDF5 library failed on it: {}", last_error());
  return result;
}

/// Closes any object of the library.
class Handle {
 public:
  explicit Handle(Id id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() {
    if (id_ >= 0) api().H5Idec_ref(id_);
  }

  operator Id() const { return id_; }
  /// For an object whose last writes may fail.
  void close() { checked(api().H5Idec_ref(std::exchange(id_, -1))); }

 private:
  Id id_;
};

}  // namespace argand::io::hdf5

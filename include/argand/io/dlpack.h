#pragma once

// DLPack both ways, with its header from 0.6 on. A copy of that header which was included before this one is used.

#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif

#include "argand/core/check.h"
#include "argand/core/cuda.h"
#include "argand/io/strides.h"
#include "argand/ops/copy.h"
#include "argand/ops/parts.h"

namespace argand {
namespace detail {

constexpr std::uint8_t dlpack_code(DType dtype) {
  constexpr std::uint8_t boolean = 6;  // kDLBool, which old headers lack.
  if (dtype == DType::bool_) return boolean;
  if (is_integer(dtype)) return dtype == DType::uint8 ? kDLUInt : kDLInt;
  return is_complex(dtype) ? kDLComplex : dtype == DType::bfloat16 ? kDLBfloat : kDLFloat;
}

inline DType dtype_from_dlpack(DLDataType type) {
  for (const DType dtype : all_dtypes) {
    if (type.code == dlpack_code(dtype) && type.bits == 8 * element_size(dtype) && type.lanes == 1) return dtype;
  }
  fail<TypeError>(
      "from_dlpack got type code {} with {} bits and {} lanes, for which there is no dtype; convert it to a signed "
      "integer, a float or a complex type",
      type.code, type.bits, type.lanes);
}

/// Whether a consumer can use the tensor's own memory. PyTorch refuses negative strides.
inline bool is_shareable(const Tensor& tensor) {
  bool runs_forward = true;
  for (const int64_t stride : tensor.strides()) runs_forward &= stride >= 0;
  return runs_forward && element_strides(tensor);
}

/// A managed tensor, and what it points into.
template <class Managed>
struct DLPackExport {
  static Managed* of(const Tensor& given) {
    check_has_data(given, "to_dlpack");
    if (!given.device().is_host()) cuda_access(given.device(), "to_dlpack");
    const Tensor forward = is_shareable(given) || !element_strides(given) ? given : clone(given);
    return &(new DLPackExport(element_strides(forward) ? forward : Tensor(as_interleaved(forward))))->managed;
  }

  explicit DLPackExport(const Tensor& source)
      : tensor(make_view(source, source.shape(), source.strides())),
        shape(source.shape()),
        strides(*element_strides(source)) {
    CudaAccess* const cuda = tensor.device().is_host() ? nullptr : tensor.device().driver()->cuda();
    managed.dl_tensor = {tensor.numel() == 0 ? nullptr
                         : cuda              ? cuda->share(location_of(tensor, 0))
                                             : plane_data(tensor),
                         cuda ? DLDevice{kDLCUDA, cuda->ordinal()} : DLDevice{kDLCPU, 0},
                         static_cast<int>(tensor.dim()),
                         {dlpack_code(tensor.dtype()), static_cast<std::uint8_t>(8 * element_size(tensor.dtype())), 1},
                         shape.data(),
                         strides.data(),
                         0};
    managed.manager_ctx = this;
    managed.deleter = [](Managed* self) { delete static_cast<DLPackExport*>(self->manager_ctx); };
  }

  Tensor tensor;  // A handle of its own, which `resize_` cannot point elsewhere.
  Dims shape;
  Dims strides;
  Managed managed{};
};

/// Calls the producer's deleter at its end.
template <class Managed>
class DLPackImport {
 public:
  explicit DLPackImport(Managed* managed) : managed_(managed) {
    ARGAND_CHECK(managed, ValueError, "from_dlpack got a null pointer");
  }
  DLPackImport(DLPackImport&& other) noexcept : managed_(std::exchange(other.managed_, nullptr)) {}
  ~DLPackImport() {
    if (managed_ && managed_->deleter) managed_->deleter(managed_);
  }

  Tensor to_tensor(bool read_only) && {
    const DLTensor& from = managed_->dl_tensor;
    const auto device = from.device.device_type;
    ARGAND_CHECK(device == kDLCPU || device == kDLCUDAHost || device == kDLROCMHost || device == kDLCUDA, ValueError,
                 "from_dlpack got memory on device type {}; copy it to the CPU or a CUDA device first",
                 static_cast<int>(device));
    ARGAND_CHECK(from.ndim >= 0 && from.ndim <= max_rank && (from.shape || from.ndim == 0), ShapeError,
                 "from_dlpack got {} dimensions, but needs 0 to {} and their sizes", from.ndim, max_rank);
    const DType dtype = dtype_from_dlpack(from.dtype);
    const Dims shape(from.shape, from.shape + from.ndim);
    const OptionalDims strides =
        from.strides ? OptionalDims(Dims(from.strides, from.strides + from.ndim)) : OptionalDims();
    const Device where = device == kDLCUDA ? Device("cuda:" + std::to_string(from.device.device_id)) : Device();
    return borrow_device_blob(
        where, from.data ? static_cast<std::byte*>(from.data) + from.byte_offset : nullptr, dtype, read_only, shape,
        strides, {new DLPackImport(std::move(*this)), [](void* kept) { delete static_cast<DLPackImport*>(kept); }});
  }

 private:
  Managed* managed_;
};

}  // namespace detail

/// Shares the tensor's memory until the consumer calls the deleter. It copies a planar complex tensor, a reversed one,
/// and a read-only one, which this form of DLPack cannot mark.
inline DLManagedTensor* to_dlpack(const Tensor& tensor) {
  return detail::DLPackExport<DLManagedTensor>::of(tensor.is_read_only() ? clone(tensor) : tensor);
}

/// A tensor on the producer's memory. It takes ownership, even if it throws.
inline Tensor from_dlpack(DLManagedTensor* managed) { return detail::DLPackImport(managed).to_tensor(false); }

#ifdef DLPACK_MAJOR_VERSION

/// As `to_dlpack`, but a read-only tensor is shared. The flags tell of that, and of a copy.
inline DLManagedTensorVersioned* to_dlpack_versioned(const Tensor& tensor) {
  const std::uint64_t flags = !detail::is_shareable(tensor) ? DLPACK_FLAG_BITMASK_IS_COPIED
                              : tensor.is_read_only()       ? DLPACK_FLAG_BITMASK_READ_ONLY
                                                            : 0;
  DLManagedTensorVersioned* const managed = detail::DLPackExport<DLManagedTensorVersioned>::of(tensor);
  managed->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  managed->flags = flags;
  return managed;
}

inline Tensor from_dlpack(DLManagedTensorVersioned* managed) {
  detail::DLPackImport owner(managed);
  ARGAND_CHECK(managed->version.major == DLPACK_MAJOR_VERSION, ValueError,
               "from_dlpack got DLPack version {}, but needs {}", managed->version.major, DLPACK_MAJOR_VERSION);
  return std::move(owner).to_tensor((managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0);
}

#endif

}  // namespace argand

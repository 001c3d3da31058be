#pragma once

#include <initializer_list>
#include <vector>

#include "argand/core/device.h"
#include "argand/core/dims.h"
#include "argand/core/element.h"
#include "argand/core/index.h"
#include "argand/core/scalar.h"
#include "argand/core/storage.h"

namespace argand {

class Selection;
struct TensorIndex;

namespace detail {

/// Where a plane's first element is. `offset` counts real elements.
struct Plane {
  Ref<Storage> storage;
  int64_t offset = 0;
};

struct TensorImpl {
  std::atomic<int64_t> references{1};
  DType dtype = DType::float32;
  bool is_meta = false;
  bool has_home = false;       // The storage of a plane has one.
  bool is_contiguous = false;  // Each plane is row-major with no gaps.
  int64_t numel = 0;
  Plane planes[2];  // The second is for complex dtypes.
  Dims shape;
  Dims strides;

  static void release(TensorImpl* impl) noexcept;
};

[[noreturn]] void refuse_undefined_tensor();

}  // namespace detail

/// A shared handle to a strided array whose dtype and rank are known at run time. A complex tensor is two
/// real planes with the same shape and strides. Like a pointer, a const handle does not protect the elements.
class Tensor {
 public:
  /// An undefined handle, which can only be assigned to.
  Tensor() = default;
  explicit Tensor(detail::Ref<detail::TensorImpl> impl) : impl_(std::move(impl)) {}
  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) = default;
  ~Tensor() = default;

  /// `a = b` rebinds the handle.
  Tensor& operator=(const Tensor&) & = default;
  Tensor& operator=(Tensor&&) & = default;
  /// Assigning to a temporary view, as in `w[0] = b`, writes the elements.
  Tensor& operator=(const Tensor& source) &&;
  Tensor& operator=(Tensor&& source) && { return std::move(*this) = source; }
  Tensor& operator=(const Scalar& value) &&;

  bool defined() const { return impl_.get() != nullptr; }
  DType dtype() const { return impl().dtype; }
  const Dims& shape() const { return impl().shape; }
  /// Steps in real elements of a plane, so an interleaved complex vector has stride 2.
  const Dims& strides() const { return impl().strides; }
  int64_t dim() const { return shape().size(); }
  int64_t size(int64_t dim) const;
  int64_t stride(int64_t dim) const;
  int64_t numel() const { return impl().numel; }
  /// The position of the first (real) element in its storage, as `as_strided` counts it.
  int64_t storage_offset() const { return impl().planes[0].offset; }

  bool is_complex() const { return argand::is_complex(dtype()); }
  /// Whether each plane is row-major with no gaps.
  bool is_contiguous() const { return impl().is_contiguous; }
  /// Whether memory holds a row-major array of (re, im) pairs.
  bool is_interleaved() const;
  /// Whether this has a dtype, shape and strides but no elements.
  bool is_meta() const { return impl().is_meta; }
  bool is_read_only() const;
  Device device() const { return Device::of(impl().planes[0].storage->start.device); }
  /// Whether both handles name one tensor.
  bool is_same(const Tensor& other) const { return impl_.get() == other.impl_.get(); }

  /// This tensor if it has the dtype already, and otherwise a converted copy.
  Tensor to(DType dtype) const;
  /// This tensor if it is on the device already, and otherwise a planar copy there.
  Tensor to(const Device& device) const;

  /// The only element.
  template <class T = Scalar>
  T item() const {
    if constexpr (std::same_as<T, Scalar>) {
      return only_element();
    } else {
      return only_element().to<T>();
    }
  }

  /// A row-major copy of the elements, converted to `T`. A real `T` refuses a complex tensor.
  template <Element T>
  std::vector<T> to_vector() const {
    using Stored = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
    std::vector<Stored> values(is_meta() ? 0 : static_cast<std::size_t>(numel()));
    copy_out(values.data(), dtype_of<T>);
    if constexpr (std::same_as<T, bool>) {
      return std::vector<bool>(values.begin(), values.end());
    } else {
      return values;
    }
  }

  /// The elements as a row-major array of `T`. Throws if memory is laid out in any other way, is on a device, or
  /// is read-only and `T` is not const.
  template <class T>
  requires Element<std::remove_const_t<T>> T* data() const {
    return static_cast<T*>(checked_data(dtype_of<std::remove_const_t<T>>, !std::is_const_v<T>));
  }

  /// NumPy's basic indexing, which gives a view: `w[0]`, `w[{ellipsis, Slice(0, 8, 2)}]`.
  Tensor operator[](const Index& index) const { return (*this)[{index}]; }
  Tensor operator[](std::initializer_list<Index> indices) const;
  /// NumPy's indexing by masks and integer tensors, which gives a copy that can be assigned through.
  Selection operator[](const Tensor& index) const;
  template <class Result = Selection>  // A template loses ties, so lists without tensors give views.
  Result operator[](std::initializer_list<TensorIndex> indices) const {
    return Result(*this, indices);
  }

  detail::TensorImpl& impl() const {
    if (!defined()) detail::refuse_undefined_tensor();
    return *impl_.get();
  }

 private:
  friend class Value;

  Scalar only_element() const;
  void copy_out(void* destination, DType dtype) const;
  void* checked_data(DType dtype, bool writable) const;

  detail::Ref<detail::TensorImpl> impl_;
};

using TensorList = std::vector<Tensor>;

/// One entry of an index that may hold masks and integer tensors. Only its constructors are public API.
struct TensorIndex {
  TensorIndex(Tensor positions) : tensor(std::move(positions)) {}
  template <std::convertible_to<Index> T>
  TensorIndex(const T& index) : basic(index) {}

  Tensor tensor;
  Index basic = Slice();
};

/// The elements that tensor indices picked. It reads as a copy; assigning to a temporary one, as in
/// `w[mask] = 0` or `w[rows] += 1`, writes to the tensor that they came from.
class Selection : public Tensor {
 public:
  Selection(const Tensor& source, std::initializer_list<TensorIndex> indices);
  Selection(const Selection&) = default;
  ~Selection() = default;

  Selection& operator=(const Selection&) & = default;
  Selection& operator=(const Tensor& other) &;
  void operator=(const Selection& values) && { std::move(*this) = static_cast<const Tensor&>(values); }
  void operator=(const Tensor& values) &&;
  void operator=(const Scalar& value) &&;

 private:
  Tensor source_;
  TensorList indices_;
};

inline Selection Tensor::operator[](const Tensor& index) const { return {*this, {index}}; }

}  // namespace argand

#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "argand/core/dtype.h"

namespace argand {

inline constexpr int64_t max_rank = 64;

namespace detail {

/// Lets a braced list mix `int`, `size_t` and the like without narrowing errors.
struct AnyInteger {
  template <std::integral T>
  requires(!std::same_as<T, bool>) constexpr AnyInteger(T number) : value(static_cast<int64_t>(number)) {}
  int64_t value;
};

}  // namespace detail

/// A list of 64-bit integers: a shape, strides or dimensions. Short ones need no allocation.
class Dims {
 public:
  using value_type = int64_t;
  using iterator = int64_t*;
  using const_iterator = const int64_t*;

  Dims() = default;
  Dims(std::initializer_list<detail::AnyInteger> values);
  /// A list of one, so that `sum(x, 1)` means `sum(x, {1})`.
  template <std::integral T>
  requires(!std::same_as<T, bool>) Dims(T value) { push_back(static_cast<int64_t>(value)); }
  template <std::integral T>
  Dims(const std::vector<T>& values) : Dims(values.data(), values.data() + values.size()) {}
  template <std::integral T>
  Dims(const T* first, const T* last) {
    for (; first != last; ++first) push_back(static_cast<int64_t>(*first));
  }
  Dims(const Dims& other) { *this = other; }
  Dims& operator=(const Dims& other);
  ~Dims() {
    if (data_ != inline_) delete[] data_;
  }

  /// `count` copies of `value`.
  static Dims filled(int64_t count, int64_t value);
  /// `first`, `first + 1`, ..., `last - 1`.
  static Dims range(int64_t first, int64_t last);

  int64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t* data() { return data_; }
  const int64_t* data() const { return data_; }
  int64_t* begin() { return data_; }
  int64_t* end() { return data_ + size_; }
  const int64_t* begin() const { return data_; }
  const int64_t* end() const { return data_ + size_; }
  int64_t& operator[](int64_t index) { return data_[index]; }
  int64_t operator[](int64_t index) const { return data_[index]; }
  int64_t& back() { return data_[size_ - 1]; }
  int64_t back() const { return data_[size_ - 1]; }

  bool contains(int64_t value) const;
  /// The entries from `first` up to `last`.
  Dims slice(int64_t first, int64_t last) const { return {data_ + first, data_ + last}; }

  void push_back(int64_t value) {
    if (size_ == capacity_) reserve(2 * size_);
    data_[size_++] = value;
  }
  void pop_back() { --size_; }
  void insert(int64_t index, int64_t value);
  void erase(int64_t index);

  bool operator==(const Dims& other) const {
    if (size_ != other.size_) return false;
    for (int64_t i = 0; i < size_; ++i) {
      if (data_[i] != other.data_[i]) return false;
    }
    return true;
  }

 private:
  static constexpr int64_t inline_capacity = 6;

  void reserve(int64_t capacity);
  Dims& copy_long(const Dims& other);

  int64_t* data_ = inline_;
  int64_t size_ = 0;
  int64_t capacity_ = inline_capacity;
  int64_t inline_[inline_capacity];
};

/// A list or none, where the two differ. `{}` is none; the empty list is `Dims{}`.
struct OptionalDims : std::optional<Dims> {
  OptionalDims() = default;
  OptionalDims(std::nullopt_t /*none*/) {}
  OptionalDims(std::initializer_list<detail::AnyInteger> values) : std::optional<Dims>(std::in_place, values) {}
  template <std::convertible_to<Dims> T>
  OptionalDims(const T& values) : std::optional<Dims>(std::in_place, values) {}
};

/// As in `[2, 3]`.
std::string to_string(const Dims& dims);

}  // namespace argand

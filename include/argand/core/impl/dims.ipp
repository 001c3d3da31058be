#include <algorithm>
#include <cstring>

#include "argand/core/dims.h"

namespace argand {

Dims::Dims(std::initializer_list<detail::AnyInteger> values) {
  reserve(static_cast<int64_t>(values.size()));
  for (const detail::AnyInteger entry : values) data_[size_++] = entry.value;
}

Dims& Dims::operator=(const Dims& other) {
  if (this == &other) return *this;
  if (other.size_ > inline_capacity) [[unlikely]]
    return copy_long(other);
  size_ = other.size_;
  std::memcpy(data_, other.data_, sizeof inline_);  // Each has room for so many, and a constant size needs no call.
  return *this;
}

[[gnu::noinline]] Dims& Dims::copy_long(const Dims& other) {
  reserve(other.size_);
  size_ = other.size_;
  std::copy_n(other.data_, size_, data_);
  return *this;
}

Dims Dims::filled(int64_t count, int64_t value) {
  Dims result;
  for (int64_t i = 0; i < count; ++i) result.push_back(value);
  return result;
}

Dims Dims::range(int64_t first, int64_t last) {
  Dims result;
  for (int64_t value = first; value < last; ++value) result.push_back(value);
  return result;
}

bool Dims::contains(int64_t value) const { return std::find(begin(), end(), value) != end(); }

void Dims::insert(int64_t index, int64_t value) {
  push_back(value);
  std::rotate(begin() + index, end() - 1, end());
}

void Dims::erase(int64_t index) {
  std::rotate(begin() + index, begin() + index + 1, end());
  pop_back();
}

void Dims::reserve(int64_t capacity) {
  if (capacity <= capacity_) return;
  auto* const larger = new int64_t[static_cast<std::size_t>(capacity)];
  std::copy_n(data_, size_, larger);
  if (data_ != inline_) delete[] data_;
  data_ = larger;
  capacity_ = capacity;
}

std::string to_string(const Dims& dims) {
  std::string text = "[";
  for (const int64_t value : dims) text += (text.size() > 1 ? ", " : "") + std::to_string(value);
  return text + "]";
}

}  // namespace argand

#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace argand {

class Error;

namespace detail {
/// Names the failing op. Each enclosing op does so in turn, so the outermost name stays.
void blame(Error& error, std::string_view op);
/// Writes a line to the standard error stream.
void warn(const std::string& text);
}  // namespace detail

/// The base of everything that Argand throws, apart from `std::bad_alloc`.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& reason) : std::runtime_error(reason), text_(reason) {}

  /// The reason, after the name of the op that the user called.
  const char* what() const noexcept override { return text_.what(); }
  /// The reason alone.
  const char* reason() const noexcept { return std::runtime_error::what(); }

 private:
  friend void detail::blame(Error& error, std::string_view op);

  std::runtime_error text_;  // Unlike a string, it copies without throwing.
};

/// Shapes, ranks or strides that do not fit the op.
struct ShapeError : Error {
  using Error::Error;
};
/// A dtype or a kind of argument that the op does not take.
struct TypeError : Error {
  using Error::Error;
};
/// An index or a dimension out of range.
struct IndexError : Error {
  using Error::Error;
};
/// An argument of the right type with a value that cannot work.
struct ValueError : Error {
  using Error::Error;
};
/// An op that is unknown, or that has no route on the current backend.
struct NotImplementedError : Error {
  using Error::Error;
};
/// A singular or indefinite matrix, or an iteration that did not converge.
struct LinAlgError : Error {
  using Error::Error;
};
/// A file that cannot be read or written.
struct IoError : Error {
  using Error::Error;
};
/// A device that is not there, has no memory left, or cannot do what was asked.
struct DeviceError : Error {
  using Error::Error;
};

/// A call that needs the elements of a meta tensor, which has none.
struct NoDataError : ValueError {
  using ValueError::ValueError;
};

/// Marks an error that only the elements reveal, so that a call on meta tensors cannot foresee it.
struct DependsOnData {};
/// What a kernel throws for a bad element, such as `FromData<IndexError>` for an index out of range.
template <class E>
struct FromData : E, DependsOnData {
  using E::E;
};

}  // namespace argand

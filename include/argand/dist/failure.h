#pragma once

// An exception as bytes, which one rank can send to the others even with no memory left.

#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>

#include "argand/core/error.h"

namespace argand::detail::mpi {

template <class E>
[[noreturn]] void raise_as(const char* call, const char* reason) {
  E error(reason);
  blame(error, call);
  throw E(error);
}

/// Numbers the types, each of which comes before its bases. `Error` itself has the next number.
template <class... Es>
struct ErrorTypes {
  static constexpr int base = sizeof...(Es);
  static constexpr void (*raisers[])(const char*, const char*) = {raise_as<Es>..., raise_as<Error>};

  static int number_of(const Error& error) {
    const bool matches[] = {dynamic_cast<const Es*>(&error) != nullptr...};
    return static_cast<int>(std::ranges::find(matches, true) - matches);
  }
};

class Failure {
 public:
  Failure() = default;
  /// Of the exception that is being handled. It names `rank`, unless that is negative.
  Failure(const char* call, int rank) {
    std::snprintf(call_, sizeof call_, "%s", call);
    const auto keep = [&](int kind, const char* reason) {
      kind_ = kind;
      std::snprintf(reason_, sizeof reason_, rank < 0 ? "%.4000s" : "%.4000s (on rank %d)", reason, rank);
    };
    try {
      throw;
    } catch (const Error& error) {
      keep(Types::number_of(error), error.reason());
    } catch (const std::bad_alloc&) {
      keep(no_memory, "");
    } catch (const std::exception& error) {
      keep(foreign, error.what());
    } catch (...) {
      keep(foreign, "an exception that is no std::exception");
    }
  }

  /// Whether its type is the program's own, and so is lost on the way.
  bool is_foreign() const { return kind_ == foreign; }

  [[noreturn]] void raise() const {
    if (kind_ == no_memory) throw std::bad_alloc();
    Types::raisers[is_foreign() ? Types::base : kind_](call_, reason_);
    std::terminate();
  }

 private:
  using Types = ErrorTypes<NoDataError, ShapeError, TypeError, IndexError, ValueError, NotImplementedError, LinAlgError,
                           IoError, DeviceError>;
  static constexpr int no_memory = -1;
  static constexpr int foreign = -2;

  int kind_ = no_memory;
  char call_[64] = {};
  char reason_[4096] = {};
};

}  // namespace argand::detail::mpi

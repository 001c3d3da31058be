#pragma once

#include <dlfcn.h>

#include <initializer_list>

#include "argand/core/check.h"

namespace argand::io {

/// A library that a program need not have, which stays loaded for the life of the process. Without it, a call throws
/// `Missing`.
template <class Missing>
class SharedLibrary {
 public:
  /// The first of `names` that loads. `advice` says how to get one.
  SharedLibrary(std::initializer_list<const char*> names, const char* advice) : advice_(advice) {
    for (const char* const name : names) handle_ = handle_ ? handle_ : dlopen(name, RTLD_NOW | RTLD_LOCAL);
    ARGAND_CHECK(handle_, Missing, "cannot load {}; {}", *names.begin(), advice);
  }

  bool has(const char* symbol) const { return dlsym(handle_, symbol) != nullptr; }

  template <class Signature>
  Signature* find(const char* symbol) const {
    void* const address = dlsym(handle_, symbol);
    ARGAND_CHECK(address, Missing, "the installed library lacks {}; {}", symbol, advice_);
    return reinterpret_cast<Signature*>(address);
  }

 private:
  void* handle_ = nullptr;
  const char* advice_;
};

// These expand the rows of a table of constants, and of functions in a struct that has a `library`.
#define ARGAND_API_CONSTANT(name, value) inline constexpr int name = value;
#define ARGAND_API_FUNCTION(name, suffix, ...) \
  std::add_pointer_t<__VA_ARGS__> name = library.find<__VA_ARGS__>(#name suffix);

}  // namespace argand::io

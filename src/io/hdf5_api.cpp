#include "io/hdf5_api.h"

#include <array>

#include "argand/core/check.h"
#include "argand/core/system.h"

namespace argand::io::hdf5 {

const Api& api() {
  return detail::made_once([] {
    Api loaded;
    std::array<unsigned, 3> version{};
    loaded.H5get_libversion(version.data(), &version[1], &version[2]);
    ARGAND_CHECK(version[0] > 1 || version[1] >= 10, IoError,
                 "the HDF5 library has version 1.{}, but must have 1.10 or later", version[1]);
    loaded.H5open();
    return loaded;
  });
}

Session::Session() {
  api_.H5Eget_auto2(by_default, &printer_, &printer_data_);
  api_.H5Eset_auto2(by_default, nullptr, nullptr);
}

Session::~Session() { api_.H5Eset_auto2(by_default, printer_, printer_data_); }

std::string last_error() {
  std::array<char, 300> innermost{};
  const auto keep = [](unsigned depth, const ErrorRecord* error, void* text) {
    if (depth == 0 && error->text) std::string_view(error->text).copy(static_cast<char*>(text), sizeof innermost - 1);
    return 0;
  };
  api().H5Ewalk2(by_default, 0, keep, innermost.data());
  std::string text = innermost.data();
  std::erase(text, '\n');
  return text;
}

}  // namespace argand::io::hdf5

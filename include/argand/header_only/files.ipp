// Files need the compiled library.

#include "argand/core/check.h"
#include "argand/io/files.h"
#include "argand/io/recording.h"

namespace argand {
namespace {

[[noreturn]] void refuse_file(const std::string& path) {
  detail::fail<IoError>(
      "{}: files need the compiled library, argand::argand, but this program uses <argand/implementation.h>; "
      "link that instead, or read the numbers yourself and pass them to from_blob",
      path);
}

}  // namespace

Tensor load(const std::string& path) { refuse_file(path); }
void save(const std::string& path, const Tensor& /*tensor*/) { refuse_file(path); }
std::map<std::string, Tensor> load_npz(const std::string& path, const LoadNpzOptions& /*options*/) {
  refuse_file(path);
}
void save_npz(const std::string& path, const std::map<std::string, Tensor>& /*arrays*/,
              const SaveNpzOptions& /*options*/) {
  refuse_file(path);
}
void save_raw(const std::string& path, const Tensor& /*samples*/, const std::string& /*datatype*/) {
  refuse_file(path);
}
void save_sigmf(const std::string& path, const Tensor& /*samples*/, const SigmfMetadata& /*metadata*/) {
  refuse_file(path);
}

struct Recording::State : detail::Shared {};

// No recording can be made, so its other members are never called.
Recording::Recording(const std::string& path) { refuse_file(path); }
Recording::Recording(const std::string& path, const std::string& /*datatype*/, const RawOptions& /*options*/) {
  refuse_file(path);
}
Recording::Recording(const Recording& other) = default;
Recording& Recording::operator=(const Recording& other) = default;
Recording::~Recording() = default;
int64_t Recording::size() const { refuse_file("a recording"); }
int64_t Recording::channels() const { refuse_file("a recording"); }
const SigmfMetadata& Recording::metadata() const { refuse_file("a recording"); }
Tensor Recording::read(int64_t /*start*/, std::optional<int64_t> /*count*/) const { refuse_file("a recording"); }

}  // namespace argand

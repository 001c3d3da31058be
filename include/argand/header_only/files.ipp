// Files need the compiled library.

#include "argand/core/check.h"
#include "argand/io/files.h"
#include "argand/io/npy_parts.h"
#include "argand/io/picture.h"
#include "argand/io/sample_streams.h"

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

std::vector<ArrayInfo> detail::list_members(const std::string& path, const LoadOptions& /*options*/) {
  refuse_file(path);
}
Tensor detail::load_member(const std::string& path, const std::string& /*key*/, const LoadOptions& /*options*/) {
  refuse_file(path);
}
std::map<std::string, Tensor> detail::load_members(const std::string& path, const LoadOptions& /*options*/) {
  refuse_file(path);
}
void detail::save_members(const std::string& path, const std::map<std::string, Tensor>& /*arrays*/,
                          const SaveOptions& /*options*/) {
  refuse_file(path);
}
detail::NpyElements detail::find_npy_elements(const std::string& path) { refuse_file(path); }
void detail::save_npy_parts(const std::string& path, const Dims& /*shape*/, DType /*dtype*/,
                            const std::function<void(const std::string&, int64_t, DType)>& /*write*/) {
  refuse_file(path);
}
void detail::save_wave(const std::string& path, const Tensor& /*samples*/, double /*sample_rate*/,
                       const std::string& /*datatype*/) {
  refuse_file(path);
}
void detail::save_picture(const std::string& path, const Tensor& /*image*/, const PictureOptions& /*options*/) {
  refuse_file(path);
}

struct Recording::State : detail::Shared {};

// None of these can be made, so their other members are never called.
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

SampleReader::SampleReader(const std::string& path) { refuse_file(path); }
SampleReader::SampleReader(const std::string& path, const std::string& /*datatype*/, const RawOptions& /*options*/) {
  refuse_file(path);
}
int64_t SampleReader::channels() const { refuse_file("a recording"); }
const SigmfMetadata& SampleReader::metadata() const { refuse_file("a recording"); }
Tensor SampleReader::read(int64_t /*count*/) { refuse_file("a recording"); }
int64_t SampleReader::leftover_bytes() const { refuse_file("a recording"); }

SampleWriter::SampleWriter(const std::string& path, const SigmfMetadata& /*metadata*/,
                           const SampleWriterOptions& /*options*/) {
  refuse_file(path);
}
void SampleWriter::append(const Tensor& /*block*/) { refuse_file("a recording"); }
int64_t SampleWriter::size() const { refuse_file("a recording"); }
void SampleWriter::flush() const { refuse_file("a recording"); }

}  // namespace argand

#include "argand/io/files.h"

#include "argand/core/check.h"
#include "argand/io/recording.h"
#include "io/cfl.h"
#include "io/npy.h"
#include "io/samples.h"
#include "io/zip.h"

namespace argand {
namespace {

enum class Format { npy, npz, raw, sigmf, cfl };

Format format_of(const std::string& path) {
  const std::string extension = io::extension_of(path);
  if (extension == ".npy") return Format::npy;
  if (extension == ".npz") return Format::npz;
  if (extension == ".cfl" || extension == ".hdr") return Format::cfl;
  if (extension == ".sigmf-meta" || extension == ".sigmf-data") return Format::sigmf;
  ARGAND_CHECK(extension != ".sigmf", IoError,
               "{}: SigMF archives are not supported; use a .sigmf-meta file, which `tar xf` takes out of one", path);
  ARGAND_CHECK(!io::SampleType::of_extension(extension).empty(), IoError,
               "{}: the extension picks the format, and must be .npy, .npz, .cu8, .cs8, .cs16, .cf32, .cfile, .cf64, "
               ".sigmf-meta, .sigmf-data or .cfl; Recording and save_raw take raw samples under any name",
               path);
  return Format::raw;
}

// macOS adds a file of attributes, with the same extension, for each one that it zips.
bool is_array(std::string_view name) { return name.ends_with(".npy") && !name.starts_with("__MACOSX/"); }

Tensor only_array(const std::string& path) {
  const std::map<std::string, Tensor> arrays = load_npz(path);
  ARGAND_CHECK(arrays.size() == 1, IoError, "{}: it holds {} arrays, but load gives one; load_npz gives all, by name",
               path, arrays.size());
  return arrays.begin()->second;
}

}  // namespace

Tensor load(const std::string& path) {
  switch (format_of(path)) {
    case Format::npy:
      return io::about(path, [&] {
        const io::InputFile file(path);
        io::FileSource source(file);
        return io::read_npy(source);
      });
    case Format::npz: return only_array(path);
    case Format::cfl: return io::about(path, [&] { return io::read_cfl(path); });
    default: return Recording(path).read();
  }
}

void save(const std::string& path, const Tensor& tensor) {
  switch (format_of(path)) {
    case Format::npy:
      return io::about(path, [&] {
        io::OutputFile file(path);
        io::write_npy(file, tensor);
        file.commit();
      });
    case Format::npz: return save_npz(path, {{"arr_0", tensor}});
    case Format::cfl: return io::about(path, [&] { io::write_cfl(path, tensor); });
    case Format::sigmf: return save_sigmf(path, tensor);
    case Format::raw: return save_raw(path, tensor, std::string(io::SampleType::of_extension(io::extension_of(path))));
  }
}

std::map<std::string, Tensor> load_npz(const std::string& path, const LoadNpzOptions& options) {
  std::map<std::string, Tensor> arrays;
  io::about(path, [&] {
    io::read_zip(io::InputFile(path), options.max_inflated_bytes, is_array,
                 [&](const std::string& name, io::Source& source) {
                   arrays[name.substr(0, name.rfind('.'))] = io::read_npy(source);
                 });
  });
  return arrays;
}

void save_npz(const std::string& path, const std::map<std::string, Tensor>& arrays, const SaveNpzOptions& options) {
  io::about(path, [&] {
    io::OutputFile file(path);
    io::ZipWriter zip(file, options.compressed);
    for (const auto& array : arrays) {
      io::about(array.first,
                [&] { zip.add(array.first + ".npy", [&](io::Sink& sink) { io::write_npy(sink, array.second); }); });
    }
    zip.finish();
    file.commit();
  });
}

}  // namespace argand

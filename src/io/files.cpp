#include "argand/io/files.h"

#include <set>

#include "argand/core/shape.h"
#include "argand/io/picture.h"
#include "io/archive.h"
#include "io/cfl.h"
#include "io/hdf5.h"
#include "io/mat.h"
#include "io/npy.h"
#include "io/safetensors.h"
#include "io/sample_file.h"

namespace argand {
namespace io {
namespace {

using Reader = Members (*)(const std::string&, const LoadOptions&);
using Writer = void (*)(OutputFile&, const Arrays&, const SaveOptions&);

struct Format {
  std::string_view extension;
  Reader members;
  Writer write = nullptr;  // For those that hold several arrays.
};

constexpr Format formats[] = {{".npy", npy_members},
                              {".npz", npz_members, write_npz},
                              {".mat", mat_members, write_mat},
                              {".h5", hdf5_members, write_hdf5},
                              {".hdf5", hdf5_members, write_hdf5},
                              {".hdf", hdf5_members, write_hdf5},
                              {".mrd", hdf5_members, write_hdf5},
                              {".safetensors", safetensors_members, write_safetensors},
                              {".cfl", cfl_members},
                              {".hdr", cfl_members}};

Format format_of(const std::string& path) {
  if (is_recording(path)) return {"", recording_members};
  const Format* const format = std::ranges::find(formats, extension_of(path), &Format::extension);
  ARGAND_CHECK(format != std::end(formats), IoError,
               "the extension picks the format, and must be .npy, .npz, .mat, .h5, .hdf5, .safetensors, .wav, .cfl, "
               ".sigmf-meta, .sigmf-data, .sigmf, or that of raw IQ: .cu8, .cs8, .cs16, .cf32, .cfile, .cf64 and the "
               "like; Recording "
               "and save_raw take raw samples under any name");
  return *format;
}

// Appending to a file can repeat a name, and then the last counts.
Members members_of(const std::string& path, Reader reader, const LoadOptions& options) {
  Members members = reader(path, options);
  std::set<std::string> seen;
  const auto is_replaced = [&](const Member& member) { return !seen.insert(member.name).second; };
  members.erase(members.begin(), std::remove_if(members.rbegin(), members.rend(), is_replaced).base());
  return members;
}

template <class F>
auto about_member(const Member& member, F action) {
  return member.name.empty() ? action() : about(member.name, action);
}

ArrayInfo info_of(const Member& member) {
  ArrayInfo info = about_member(member, member.describe);
  info.name = member.name;
  return info;
}

std::string names_of(const Members& members) {
  constexpr std::size_t most_shown = 30;
  std::string text;
  for (std::size_t i = 0; i < std::min(members.size(), most_shown); ++i)
    text += fmt::format("{}\"{:.100}\"", i > 0 ? ", " : "", members[i].name.c_str());
  return members.empty()               ? "none"
         : members.size() > most_shown ? text + fmt::format(" and {} more", members.size() - most_shown)
                                       : text;
}

Members arrays_among(Members members) {
  std::erase_if(members, [](const Member& member) { return !info_of(member).dtype; });
  return members;
}

Member member_named(const std::string& path, const std::string& key, const LoadOptions& options) {
  const Format format = format_of(path);
  if (!key.empty() && (format.members == hdf5_members || format.members == mat_members)) {
    if (std::optional<Member> found = hdf5_member(path, key, options)) return *found;
  }
  const Members members = members_of(path, format.members, options);
  if (const auto found = std::ranges::find(members, key, &Member::name); !key.empty() && found != members.end())
    return *found;
  ARGAND_CHECK(key.empty(), IoError, "it has no member \"{:.100}\", but {}", key.c_str(),
               members.size() == 1 && members[0].name.empty() ? "one array without a name; use load, or an empty key"
                                                              : names_of(members));
  const Members arrays = arrays_among(members);
  ARGAND_CHECK(arrays.size() == 1 || (arrays.empty() && !members.empty()), IoError,
               "it holds {} arrays, but load gives one; load_array(path, name) takes any of them: {}", arrays.size(),
               names_of(arrays));
  return arrays.empty() ? members[0] : arrays[0];
}

// A range that the array lacks is the caller's mistake, so it is no IoError.
Range range_in(const std::string& path, const Dims& shape, const LoadOptions& options) {
  if (options.start == 0 && !options.count) return {};
  ARGAND_CHECK(options.dim >= -shape.size() && options.dim < shape.size(), IndexError,
               "{}: dim is {}, but the array has shape {}", path, options.dim, shape);
  const int64_t dim = detail::wrap_dim(options.dim, shape.size());
  ARGAND_CHECK(options.start >= 0 && options.start <= shape[dim], IndexError,
               "{}: start is {}, but must be from 0 to {}", path, options.start, shape[dim]);
  ARGAND_CHECK(options.count.value_or(0) >= 0, ValueError, "{}: count is {}, but must be 0 or more", path,
               *options.count);
  const int64_t count = std::min(options.count.value_or(shape[dim]), shape[dim] - options.start);
  return count == shape[dim] ? Range() : Range{dim, options.start, count};
}

Tensor read_member(const std::string& path, const Member& member, const LoadOptions& options) {
  const ArrayInfo info = about(path, [&] { return info_of(member); });
  const Range range = info.dtype ? range_in(path, info.shape, options) : Range();
  return about(path, [&] {
    return about_member(member, [&] {
      ARGAND_CHECK(info.dtype, IoError, "{}", info.problem);
      return member.read(range);
    });
  });
}

Arrays read_all(const std::string& path, Reader reader, const LoadOptions& options) {
  Arrays arrays;
  for (const Member& member : about(path, [&] { return arrays_among(members_of(path, reader, options)); }))
    arrays[member.name] = read_member(path, member, options);
  return arrays;
}

void write_all(const std::string& path, Writer writer, const Arrays& arrays, const SaveOptions& options) {
  about(path, [&] {
    ARGAND_CHECK(writer, IoError,
                 "that format holds one array; use save, or name an .npz, .mat, .h5 or .safetensors file");
    OutputFile file(path);
    writer(file, arrays, options);
    file.commit();
  });
}

Format format_at(const std::string& path) {
  return about(path, [&] { return format_of(path); });
}

}  // namespace
}  // namespace io

std::vector<ArrayInfo> detail::list_members(const std::string& path, const LoadOptions& options) {
  return io::about(path, [&] {
    std::vector<ArrayInfo> list;
    for (const io::Member& member : io::members_of(path, io::format_of(path).members, options))
      list.push_back(io::info_of(member));
    return list;
  });
}

Tensor detail::load_member(const std::string& path, const std::string& key, const LoadOptions& options) {
  return io::read_member(path, io::about(path, [&] { return io::member_named(path, key, options); }), options);
}

std::map<std::string, Tensor> detail::load_members(const std::string& path, const LoadOptions& options) {
  return io::read_all(path, io::format_at(path).members, options);
}

void detail::save_members(const std::string& path, const std::map<std::string, Tensor>& arrays,
                          const SaveOptions& options) {
  io::write_all(path, io::format_at(path).write, arrays, options);
}

Tensor load(const std::string& path) { return load_array(path, ""); }

void save(const std::string& path, const Tensor& tensor) {
  constexpr double usual_sample_rate = 48'000;
  const std::string extension = io::extension_of(path);
  if (extension == ".png") return save_png(path, tensor);
  if (io::is_wav(extension)) return save_wav(path, tensor, usual_sample_rate);
  if (io::is_sigmf_pair(extension) || io::is_archive(extension)) return save_sigmf(path, tensor);
  if (io::is_recording(path)) return save_raw(path, tensor, std::string(io::SampleType::of_name(path)));
  const io::Format format = io::format_at(path);
  if (format.write) return save_arrays(path, {{"arr_0", tensor}});
  io::about(path, [&] {
    if (format.members == io::cfl_members) return io::write_cfl(path, tensor);
    io::OutputFile file(path);
    io::write_npy(file, tensor);
    file.commit();
  });
}

std::map<std::string, Tensor> load_npz(const std::string& path, const LoadNpzOptions& options) {
  return io::read_all(path, io::npz_members, {.max_inflated_bytes = options.max_inflated_bytes});
}

void save_npz(const std::string& path, const std::map<std::string, Tensor>& arrays, const SaveNpzOptions& options) {
  io::write_all(path, io::write_npz, arrays, {.compressed = options.compressed});
}

}  // namespace argand

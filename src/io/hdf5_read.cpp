#include <cstring>

#include "argand/decomp/helpers.h"
#include "io/hdf5.h"
#include "io/hdf5_types.h"

namespace argand::io {
namespace hdf5 {
namespace {

constexpr const char* in_other_file =
    "its data is in another file; pass {.follow_external_links = true} if you trust this one";

// It has the library for as long as it is open.
struct File {
  File(const std::string& path, const LoadOptions& options)
      : size(InputFile(path).size()),
        follows(options.follow_external_links),
        budget(options.max_inflated_bytes, size),
        root(api().H5Fopen(path.c_str(), read_only, by_default)),
        access(api().H5Pcreate(api().constant("H5P_CLS_LINK_ACCESS_ID_g"))) {
    const auto refuse = [](const char*, const char*, const char*, const char*, unsigned*, Id, void* met) {
      *static_cast<bool*>(met) = true;
      return -1;
    };
    if (!follows) checked(api().H5Pset_elink_cb(access, refuse, &met_link));
  }

  // Negative if there is no such object.
  Id open(const std::string& name) {
    met_link = false;
    return api().H5Oopen(root, name.c_str(), access);
  }

  Session session;
  int64_t size;
  bool follows;
  bool met_link = false;
  InflationBudget budget;
  Handle root;
  Handle access;
};

std::vector<std::string> member_names(Id type) {
  std::vector<std::string> names;
  for (int i = 0, count = checked(api().H5Tget_nmembers(type)); i < count; ++i) {
    const std::unique_ptr<char, int (*)(void*)> name(api().H5Tget_member_name(type, static_cast<unsigned>(i)),
                                                     api().H5free_memory);
    names.emplace_back(name ? name.get() : "");
  }
  return names;
}

// MATLAB writes one string of a fixed length. Empty if there is none.
std::string matlab_class(Id dataset) {
  const Api& h5 = api();
  if (h5.H5Aexists(dataset, "MATLAB_class") <= 0) return {};
  const Handle attribute(h5.H5Aopen(dataset, "MATLAB_class", by_default));
  const Handle type(h5.H5Aget_type(attribute));
  std::array<char, 64> text{};
  if (h5.H5Tget_class(type) != string_class || h5.H5Tis_variable_str(type) != 0 ||
      h5.H5Tget_size(type) >= text.size() || h5.H5Sget_simple_extent_npoints(Handle(h5.H5Aget_space(attribute))) != 1)
    return "unknown";
  checked(h5.H5Aread(attribute, type, text.data()));
  return text.data();
}

std::optional<Encoding> number_in(Id type) {
  const Api& h5 = api();
  const size_t size = h5.H5Tget_size(type);
  if (size == 0 || size > 8) return {};
  switch (h5.H5Tget_class(type)) {
    case enum_class:
      if (member_names(type) == std::vector<std::string>{"FALSE", "TRUE"}) return Encoding{DType::bool_};
      return number_in(Handle(h5.H5Tget_super(type)));
    case float_class:
      return Encoding{size > 4                                   ? DType::float64
                      : size == 2 && h5.H5Tget_ebias(type) == 15 ? DType::float16
                                                                 : DType::float32};
    case integer_class: {
      const bool is_unsigned = h5.H5Tget_sign(type) == 0;
      if (size == 1) return Encoding{is_unsigned ? DType::uint8 : DType::int8};
      return Encoding{size == 2 ? DType::int16 : size <= 4 ? DType::int32 : DType::int64, false, is_unsigned};
    }
    default: return {};
  }
}

class Dataset {
 public:
  Dataset(File& file, const std::string& name) : file_(file) {
    const Id id = file.open(name);
    if (id < 0) {
      info_ = no_array(file.met_link ? in_other_file : "it cannot be opened: " + last_error());
      return;
    }
    object_.emplace(id);
    info_ = h5_.H5Iget_type(id) == dataset_object ? inspect() : no_array("it is a group; name one of its members");
  }

  const ArrayInfo& info() const { return info_; }

  Tensor read(const Range& range) {
    const Dims shape = range.of(info_.shape);
    if (shape.contains(0)) return detail::make_tensor(shape, *info_.dtype);
    if (holds_acquisitions_) return acquisitions(range);
    const auto as_stored = [&](Dims dims) {
      if (is_matlab_) std::ranges::reverse(dims);
      return dims;
    };
    if (!is_plain_) file_.budget.spend(bytes_of(shape, encoding_.dtype));
    file_.budget.check(chunk_bytes_);
    const Handle selection(h5_.H5Dget_space(*object_));
    select(selection, as_stored(range.corner(shape.size())), as_stored(shape));
    const Tensor stored = fill_elements(as_stored(shape), encoding_, [&](void* data, int64_t /*bytes*/) {
      checked(
          h5_.H5Dread(*object_, type_for(encoding_, names_), space_of(as_stored(shape)), selection, by_default, data));
    });
    return (is_matlab_ ? contiguous(with_dims_reversed(stored)) : stored).to(*info_.dtype);
  }

 private:
  ArrayInfo inspect() {
    // Asking for the shape of a virtual dataset would already open other files.
    const Handle properties(h5_.H5Dget_create_plist(*object_));
    const int layout = h5_.H5Pget_layout(properties);
    if (!file_.follows && (layout == virtual_layout || h5_.H5Pget_external_count(properties) > 0))
      return no_array(in_other_file);
    for (int i = 0; i < h5_.H5Pget_nfilters(properties); ++i) {
      std::array<char, 40> name{};
      const int filter = h5_.H5Pget_filter2(properties, static_cast<unsigned>(i), nullptr, nullptr, nullptr,
                                            name.size() - 1, name.data(), nullptr);
      if (h5_.H5Zfilter_avail(filter) <= 0)
        return no_array(fmt::format(
            "it needs filter {} ({}), which the HDF5 library lacks; save it with gzip, or set HDF5_PLUGIN_PATH", filter,
            name.data()));
    }
    const Handle space(h5_.H5Dget_space(*object_));
    if (h5_.H5Sget_simple_extent_type(space) == null_space) return no_array("it has no shape");
    std::vector<Size> sizes(static_cast<size_t>(checked(h5_.H5Sget_simple_extent_ndims(space))));
    std::vector<Size> limits(sizes.size());
    checked(h5_.H5Sget_simple_extent_dims(space, sizes.data(), limits.data()));
    // HDF5 1.10 trusts these sizes, and then hangs or reads out of bounds.
    const auto within_limits = [&] {
      return std::ranges::equal(sizes, limits,
                                [](Size size, Size limit) { return size <= std::min(limit, Size{1} << 61); });
    };
    ARGAND_CHECK(within_limits(), IoError, "its shape is damaged");
    const Dims shape(sizes);
    const Handle type(h5_.H5Dget_type(*object_));
    const auto element_bytes = static_cast<double>(h5_.H5Tget_size(type));
    if (layout == chunked_layout) {
      checked(h5_.H5Pget_chunk(properties, static_cast<int>(sizes.size()), sizes.data()));
      ARGAND_CHECK(shape.contains(0) || within_limits(), IoError, "the shape of its chunks is damaged");
      chunk_bytes_ = bytes_of(sizes, DType::uint8) * element_bytes;
    }
    is_plain_ = h5_.H5Dget_offset(*object_) != ~Size{0} && !file_.follows;
    ARGAND_CHECK(!is_plain_ || bytes_of(shape, DType::uint8) * element_bytes <= static_cast<double>(file_.size),
                 IoError, "shape {} is more data than the file holds", shape);
    const std::string kind = matlab_class(*object_);
    return kind.empty() ? with_type(shape, type) : as_matlab(kind, shape, type);
  }

  ArrayInfo with_type(const Dims& shape, Id type) {
    if (const std::optional<Encoding> number = number_in(type))
      return {.shape = shape, .dtype = (encoding_ = *number).loaded()};
    if (h5_.H5Tget_class(type) != compound_class)
      return no_array(h5_.H5Tget_class(type) == string_class ? "it is text"
                                                             : "its elements are not numbers of up to 64 bits");
    std::vector<std::string> names = member_names(type);
    if (shape.size() == 1 && names == std::vector<std::string>{"head", "traj", "data"})
      return of_acquisitions(shape[0]);
    // As h5py, MATLAB and ISMRMRD, and others spell them.
    for (const PartNames& spelling : {PartNames{"r", "i"}, PartNames{"real", "imag"}, PartNames{"re", "im"}}) {
      if (!std::ranges::is_permutation(names, spelling, {}, lower_case)) continue;
      const std::optional<Encoding> parts[] = {number_in(Handle(h5_.H5Tget_member_type(type, 0))),
                                               number_in(Handle(h5_.H5Tget_member_type(type, 1)))};
      if (!parts[0] || !parts[1]) break;
      const size_t first = lower_case(names[0]) == spelling[0] ? 0 : 1;
      names_ = {names[first], names[1 - first]};
      encoding_ = {promote_types(complex_holding(parts[0]->dtype), complex_holding(parts[1]->dtype))};
      return {.shape = shape, .dtype = encoding_.dtype};
    }
    return no_array(
        "its elements are records, but not complex numbers with the parts r and i, real and imag, or re and im");
  }

  ArrayInfo as_matlab(const std::string& kind, Dims shape, Id type) {
    const TypeCode* const known = std::ranges::find(matlab_classes, kind, &TypeCode::code);
    if (known == std::end(matlab_classes))
      return no_array(fmt::format("it is a MATLAB {}, but must be a full numeric array", kind));
    is_matlab_ = true;
    if (h5_.H5Aexists(*object_, "MATLAB_empty") > 0) {  // Its elements are its sizes.
      ARGAND_CHECK(shape.size() == 1 && shape[0] <= max_rank, IoError, "its shape is damaged");
      Dims sizes = Dims::filled(shape[0], 0);
      checked(h5_.H5Dread(*object_, type_for({DType::int64}), by_default, by_default, by_default, sizes.data()));
      ARGAND_CHECK(sizes.contains(0), IoError, "its shape is damaged");
      return {.shape = sizes, .dtype = Encoding{known->dtype, false, known->is_unsigned}.loaded()};
    }
    std::ranges::reverse(shape);
    ArrayInfo info = with_type(shape, type);
    if (info.dtype && known->dtype == DType::bool_) info.dtype = DType::bool_;
    holds_acquisitions_ = false;
    return info;
  }

  // ISMRMRD's raw data: a record for each readout, with a header and the samples of each channel.
  struct Acquisition {
    Dims shape() const { return {channels, samples}; }

    std::uint16_t samples;
    std::uint16_t channels;
    Sequence data;
  };

  Acquisition acquisition(int64_t index, bool with_data) const {
    const Handle head(h5_.H5Tcreate(compound_class, 4));
    checked(h5_.H5Tinsert(head, "number_of_samples", 0, type_for({DType::int16, false, true})));
    checked(h5_.H5Tinsert(head, "active_channels", 2, type_for({DType::int16, false, true})));
    const Handle type(h5_.H5Tcreate(compound_class, sizeof(Acquisition)));
    checked(h5_.H5Tinsert(type, "head", 0, head));
    if (with_data)
      checked(h5_.H5Tinsert(type, "data", offsetof(Acquisition, data),
                            Handle(h5_.H5Tvlen_create(type_for({DType::float32})))));
    const Handle selection(h5_.H5Dget_space(*object_));
    select(selection, index, 1);
    Acquisition record{};
    checked(h5_.H5Dread(*object_, type, space_of(1), selection, by_default, &record));
    return record;
  }

  // Noise scans, which have another length, come first.
  ArrayInfo of_acquisitions(int64_t count) {
    holds_acquisitions_ = true;
    file_.budget.check(chunk_bytes_);
    return {.shape = detail::concat(count, count > 0 ? acquisition(count - 1, false).shape() : Dims{0, 0}),
            .dtype = DType::complex64};
  }

  Tensor acquisitions(const Range& range) {
    const Range records = range.dim == 0 ? range : Range();
    const int64_t count = records.of(info_.shape)[0];
    const Dims shape = acquisition(records.start + count - 1, false).shape();
    const Dims whole = detail::concat(count, shape);
    file_.budget.spend(bytes_of(whole, DType::complex64));
    const Tensor all = fill_elements(whole, {DType::complex64}, [&](void* data, int64_t bytes) {
      for (int64_t i = 0; i < count && bytes > 0; ++i) {
        const Acquisition next = acquisition(records.start + i, true);
        const std::unique_ptr<void, int (*)(void*)> samples(next.data.data, h5_.H5free_memory);
        ARGAND_CHECK(next.shape() == shape && std::cmp_equal(4 * next.data.length, bytes / count), IoError,
                     "acquisition {} has {} channels and samples, but the last has {}; load ranges of one shape, by "
                     "start and count",
                     records.start + i, next.shape(), shape);
        std::memcpy(static_cast<char*>(data) + i * (bytes / count), samples.get(), 4 * next.data.length);
      }
    });
    return range.dim == 0 ? all : contiguous(narrow(all, range.dim, range.start, range.of(whole)[range.dim]));
  }

  const Api& h5_ = api();
  File& file_;
  std::optional<Handle> object_;
  ArrayInfo info_;
  Encoding encoding_;
  PartNames names_;
  double chunk_bytes_ = 0;
  bool is_plain_ = false;  // Its bytes are one run of the file.
  bool is_matlab_ = false;
  bool holds_acquisitions_ = false;
};

Member member_at(const std::shared_ptr<File>& file, const std::string& name) {
  return {name, [=] { return Dataset(*file, name).info(); },
          [=](const Range& range) { return Dataset(*file, name).read(range); }};
}

bool is_hdf5(const std::string& path) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  const InputFile file(path);
  for (int64_t at = 0; at + 8 <= file.size(); at = std::max<int64_t>(2 * at, 512)) {
    if (file.read(at, 8) == signature) return true;
  }
  return false;
}

}  // namespace
}  // namespace hdf5

Members hdf5_members(const std::string& path, const LoadOptions& options) {
  using namespace hdf5;
  ARGAND_CHECK(is_hdf5(path), IoError, "it is not an HDF5 file, or is cut short: it lacks that format's signature");
  const auto file = std::make_shared<File>(path, options);
  std::vector<std::string> names;
  const auto add = [](Id /*group*/, const char* name, const void* /*link*/, void* list) {
    try {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return 0;
    } catch (const std::bad_alloc&) {
      return -1;
    }
  };
  checked(api().H5Lvisit(file->root, 0, 0, add, &names));
  Members members;
  for (const std::string& name : names) {
    if (name.starts_with("#refs#") || name.starts_with("#subsystem#"))
      continue;  // The insides of MATLAB's cells and objects.
    if (const Id id = file->open(name); id < 0 || api().H5Iget_type(Handle(id)) == dataset_object)
      members.push_back(member_at(file, name));
  }
  return members;
}

std::optional<Member> hdf5_member(const std::string& path, const std::string& key, const LoadOptions& options) {
  using namespace hdf5;
  if (!is_hdf5(path) || key.find('\0') != std::string::npos) return {};
  const auto file = std::make_shared<File>(path, options);
  const Id id = file->open(key);
  if (id >= 0 ? api().H5Iget_type(Handle(id)) != dataset_object : !file->met_link) return {};
  return member_at(file, key);
}

}  // namespace argand::io

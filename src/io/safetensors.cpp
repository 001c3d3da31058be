#include "io/safetensors.h"

#include "io/fields.h"
#include "io/json.h"

namespace argand::io {
namespace {

constexpr int64_t longest_json = 100'000'000;
constexpr std::string_view metadata_key = "__metadata__";

constexpr TypeCode dtype_names[] = {
    {"BOOL", DType::bool_},      {"U8", DType::uint8},       {"I8", DType::int8},       {"I16", DType::int16},
    {"I32", DType::int32},       {"I64", DType::int64},      {"F16", DType::float16},   {"BF16", DType::bfloat16},
    {"F32", DType::float32},     {"F64", DType::float64},    {"C64", DType::complex64}, {"U16", DType::int16, true},
    {"U32", DType::int32, true}, {"U64", DType::int64, true}};

struct Entry {
  std::string code;
  Dims shape;
  int64_t first = 0;
  int64_t last = 0;
};

Entry entry_of(Json& object) {
  require(object.is_object(), "its entry", object, "an object");
  const Json& offsets = object["data_offsets"];
  require(object["dtype"].is_string(), "dtype", object["dtype"], "a string");
  require(object["shape"].is_array(), "shape", object["shape"], "a list");
  require(offsets.is_array() && offsets.size() == 2, "data_offsets", offsets, "two numbers");
  Entry entry{object["dtype"], {}, count_in("an offset", offsets[0]), count_in("an offset", offsets[1])};
  for (const Json& size : object["shape"]) entry.shape.push_back(count_in("a size", size));
  return entry;
}

Member member_of(const std::string& name, const Entry& entry, const std::shared_ptr<InputFile>& file, int64_t start) {
  const TypeCode* const type = std::ranges::find(dtype_names, entry.code, &TypeCode::code);
  const auto layout = [=] {
    ARGAND_CHECK(entry.last <= file->size() - start, IoError, "it is cut short: {} bytes of data expected, {} found",
                 entry.last, file->size() - start);
    ArrayLayout stored{entry.shape, {type->dtype, false, type->is_unsigned}};
    ARGAND_CHECK(stored.bytes() == entry.last - entry.first, IoError,
                 "shape {} of {} takes {} bytes, but its offsets span {}", entry.shape, entry.code, stored.bytes(),
                 entry.last - entry.first);
    return stored;
  };
  const auto describe = [=] {
    return type != std::end(dtype_names)
               ? layout().info()
               : no_array(fmt::format("dtype {:.40} is not supported; save it as F16 or wider", entry.code));
  };
  return {name, describe, [=](const Range& range) {
            const ArrayLayout stored = layout();
            FileSource source(*file, start + entry.first);
            return read_array(source, stored, range);
          }};
}

}  // namespace

Members safetensors_members(const std::string& path, const LoadOptions& /*options*/) {
  const auto file = std::make_shared<InputFile>(path);
  const std::string start = file->read(0, std::min<int64_t>(file->size(), 9));
  ARGAND_CHECK(start.size() == 9 && start[7] == 0 && start[8] == '{', IoError,
               "it is not a safetensors file: those start with a length and then JSON");
  const int64_t length = Fields{start, "header"}.number(8);
  ARGAND_CHECK(length <= longest_json, IoError, "its header has {} bytes, over the limit of {}", length, longest_json);
  Json header = parse_json(file->read(8, length));
  Members members;
  int64_t claimed = 0;
  for (auto& item : header.get_ref<Json::object_t&>()) {
    if (item.first == metadata_key) continue;
    const Entry entry = about(item.first, [&] { return entry_of(item.second); });
    // Members that share their bytes could multiply a small file without end.
    claimed += std::max<int64_t>(std::min(entry.last, file->size()) - entry.first, 0);
    ARGAND_CHECK(claimed <= file->size(), IoError, "its members claim more data than the {} bytes that the file holds",
                 file->size());
    members.push_back(member_of(item.first, entry, file, 8 + length));
  }
  return members;
}

void write_safetensors(OutputFile& file, const Arrays& arrays, const SaveOptions& /*options*/) {
  // The widest come first, so that each is aligned.
  std::multimap<int64_t, std::pair<const Arrays::value_type*, DType>> order;
  for (const auto& array : arrays) {
    const DType dtype = array.second.is_complex() ? compute_dtype(array.second.dtype()) : array.second.dtype();
    about(array.first, [&] {
      check_name(array.first);
      ARGAND_CHECK(array.first != metadata_key, IoError, "the format keeps that name for itself; pick another");
      ARGAND_CHECK(dtype != DType::complex128, IoError,
                   "the format has no complex128; convert it to complex64, or save view_as_real() of it");
    });
    order.emplace(-element_size(dtype), std::pair(&array, dtype));
  }
  Json header = Json::object();
  int64_t offset = 0;
  for (const auto& [width, entry] : order) {
    const auto& [name, tensor] = *entry.first;
    const int64_t first = std::exchange(offset, offset - width * tensor.numel());
    header[name] = {{"dtype", std::ranges::find(dtype_names, entry.second, &TypeCode::dtype)->code},
                    {"shape", std::vector(tensor.shape().begin(), tensor.shape().end())},
                    {"data_offsets", {first, offset}}};
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  file.write(record({{8, std::ssize(text)}}) + text);
  for (const auto& [width, entry] : order) write_elements(file, entry.first->second, entry.second);
}

}  // namespace argand::io

#include "io/sigmf.h"

#include <algorithm>
#include <cmath>

#include "io/json.h"

namespace argand::io {
namespace {

using Capture = SigmfMetadata::Capture;
using Annotation = SigmfMetadata::Annotation;

constexpr const char* version = "1.2.0";

// The extensions that the specification lists, or that NTIA keeps. They only describe.
constexpr std::string_view describing_extensions[] = {"adsb",         "antenna", "capture_details", "signal", "spatial",
                                                      "traceability", "wifi"};

// These describe the bytes of one data file, so they would be wrong beside any other.
constexpr std::string_view file_keys[] = {"core:dataset",      "core:header_bytes", "core:metadata_only",
                                          "core:num_channels", "core:sha512",       "core:trailing_bytes"};

// Each calls `field(key, member)`, to read or to write.
void for_each_field(SigmfMetadata& global, auto&& field) {
  field("core:datatype", global.datatype);
  field("core:sample_rate", global.sample_rate);
  field("core:description", global.description);
}

void for_each_field(Capture& capture, auto&& field) {
  field("core:sample_start", capture.sample_start);
  field("core:frequency", capture.frequency);
  field("core:datetime", capture.datetime);
}

void for_each_field(Annotation& annotation, auto&& field) {
  field("core:sample_start", annotation.sample_start);
  field("core:sample_count", annotation.sample_count);
  field("core:freq_lower_edge", annotation.freq_lower_edge);
  field("core:freq_upper_edge", annotation.freq_upper_edge);
  field("core:label", annotation.label);
  field("core:comment", annotation.comment);
}

// Takes fields out of an object. A null counts as absent, except where guessing would move samples.
class Reader {
 public:
  Reader(std::string_view name, Json& object) : object_(object) {
    require(object.is_object(), name, object, "an object");
  }

  template <class T>
  void operator()(const char* key, T& member) {
    if (!object_.contains(key)) return;
    if (std::same_as<T, int64_t> || !object_[key].is_null()) convert(key, object_[key], member);
    object_.erase(key);
  }

  /// Reads the named members, and then all other fields.
  template <class T>
  void finish(T& target) {
    for_each_field(target, *this);
    for (const auto& [key, value] : object_.get_ref<Json::object_t&>()) target.other[key] = value.dump();
  }

 private:
  static void convert(const char* key, const Json& value, std::string& text) {
    require(value.is_string(), key, value, "a string");
    text = value.get<std::string>();
  }
  static void convert(const char* key, const Json& value, double& number) {
    require(value.is_number(), key, value, "a number");
    number = value.get<double>();
  }
  static void convert(const char* key, const Json& value, int64_t& count) { count = count_in(key, value); }
  template <class T>
  static void convert(const char* key, const Json& value, std::optional<T>& member) {
    convert(key, value, member.emplace());
  }

  Json& object_;
};

Json::array_t& list_in(Json& root, const char* key) {
  Json& list = root[key];
  if (list.is_null()) list = Json::array();
  require(list.is_array(), key, list, "an array");
  return list.get_ref<Json::array_t&>();
}

struct Writer {
  void operator()(const char* key, const std::string& text) {
    if (!text.empty()) object[key] = text;
  }
  void operator()(const char* key, double number) {
    ARGAND_CHECK(std::isfinite(number), IoError, "{} is {}, but must be finite", key, number);
    object[key] = number;
  }
  void operator()(const char* key, int64_t count) {
    ARGAND_CHECK(count >= 0, IoError, "{} is {}, but must be 0 or more", key, count);
    object[key] = count;
  }
  template <class T>
  void operator()(const char* key, const std::optional<T>& member) {
    if (member) (*this)(key, *member);
  }

  Json object = Json::object();
};

template <class T>
Json object_of(T source) {
  Writer writer;
  for (const auto& [key, text] : source.other) {
    if (std::ranges::find(file_keys, key) != std::end(file_keys)) continue;
    try {
      writer.object[key] = parse_json(text);
    } catch (const IoError& error) {
      detail::fail<IoError>("other[\"{}\"] must be JSON text, with quotes around a string: {}", key, error.reason());
    }
  }
  for_each_field(source, writer);
  return std::move(writer.object);
}

// The specification wants both lists in order.
template <class T>
Json sorted_list(const std::vector<T>& entries) {
  std::multimap<int64_t, const T*> order;
  for (const T& entry : entries) order.emplace(entry.sample_start, &entry);
  Json list = Json::array();
  for (const auto& entry : order) list.push_back(object_of(*entry.second));
  return list;
}

// An extension that is not optional may change what the bytes mean. It cannot in what `format_sigmf` has written.
void check_extensions(const Json& root, const std::string& text) {
  const Json::json_pointer list("/global/core:extensions");
  if (!root.contains(list) || !root[list].is_array()) return;
  for (const Json& extension : root[list]) {
    if (!extension.is_object() || extension.value("optional", Json(true)) != false) continue;
    const Json name = extension.value("name", Json(""));
    const std::string word = name.is_string() ? name.get<std::string>() : "";
    if (std::ranges::count(describing_extensions, word) > 0 || word.starts_with("ntia-")) continue;
    if (root["global"].value("core:version", Json()) == version && text == root.dump(2) + "\n") return;
    detail::fail<IoError>(
        "it needs the extension {:.60}, which is not supported; if its samples are plain, open the data file with "
        "Recording(path, datatype)",
        word);
  }
}

}  // namespace

Sigmf parse_sigmf(const std::string& text) {
  Json root = parse_json(text);
  require(root.is_object(), "the metadata", root, "an object");
  check_extensions(root, text);
  Sigmf result;
  SigmfMetadata& metadata = result.metadata;
  Reader global("global", root["global"]);
  global("core:dataset", result.dataset);
  global("core:num_channels", result.layout.channels);
  global("core:trailing_bytes", result.layout.trailing_bytes);
  result.is_metadata_only = root["global"].value("core:metadata_only", Json()) == true;
  global.finish(metadata);
  ARGAND_CHECK(!metadata.datatype.empty(), IoError, "global lacks core:datatype, such as \"cf32_le\"");
  require(result.dataset.find_first_of(std::string_view("/\\\0", 3)) == std::string::npos && result.dataset != "..",
          "core:dataset", result.dataset, "the name of a file in the same folder");
  int64_t offset = 0;
  global("core:offset", offset);  // It has gone into `other` too.

  for (Json& entry : list_in(root, "captures")) {
    Reader reader("a capture", entry);
    int64_t header_bytes = 0;
    reader("core:header_bytes", header_bytes);
    Capture& capture = metadata.captures.emplace_back();
    reader.finish(capture);
    // Indices count from core:offset, though some writers count from the start of the file.
    if (capture.sample_start < offset) offset = 0;
    if (header_bytes > 0) result.layout.headers.push_back({capture.sample_start - offset, header_bytes});
  }
  ARGAND_CHECK(std::ranges::is_sorted(result.layout.headers, {}, &SampleLayout::Header::sample), IoError,
               "captures with core:header_bytes must be in order of core:sample_start");
  for (Json& entry : list_in(root, "annotations"))
    Reader("an annotation", entry).finish(metadata.annotations.emplace_back());
  return result;
}

std::string format_sigmf(const SigmfMetadata& metadata, int64_t channels) try {
  ARGAND_CHECK(metadata.sample_rate.value_or(1) > 0, IoError, "sample_rate is {}, but must be above 0",
               *metadata.sample_rate);
  for (const Annotation& annotation : metadata.annotations) {
    ARGAND_CHECK(annotation.freq_lower_edge.has_value() == annotation.freq_upper_edge.has_value(), IoError,
                 "the annotation at sample {} has one frequency edge, but needs both or neither",
                 annotation.sample_start);
  }
  Json root;
  Json& global = root["global"] = object_of(metadata);
  global["core:version"] = version;
  if (channels != 1) global["core:num_channels"] = channels;
  root["captures"] = sorted_list(metadata.captures);
  root["annotations"] = sorted_list(metadata.annotations);
  return root.dump(2) + "\n";
} catch (const Json::exception& error) {
  detail::fail<IoError>("the metadata's text must be UTF-8: {}", reason_of(error));
}

}  // namespace argand::io

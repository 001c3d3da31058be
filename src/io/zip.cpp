#include "io/zip.h"

#include <algorithm>

#include "io/fields.h"

namespace argand::io {
namespace {

constexpr std::string_view local_mark = "PK\3\4";
constexpr std::string_view central_mark = "PK\1\2";
constexpr std::string_view end_mark = "PK\5\6";
constexpr std::string_view end64_mark = "PK\6\6";
constexpr std::string_view locator_mark = "PK\6\7";
constexpr int64_t see_zip64 = 0xffffffff;  // In a 32-bit field: the value is in a 64-bit one.
constexpr int zip64_tag = 1;
constexpr int zip64_version = 45;
constexpr int stored = 0;
constexpr int deflated = 8;

constexpr int64_t longest_directory = int64_t{1} << 28;

void check_intact(bool holds, std::string_view part) { ARGAND_CHECK(holds, IoError, "its zip {} is damaged", part); }

Fields fields_of(std::string_view bytes) { return {bytes, "zip directory"}; }

std::string read_directory(const Bytes& file) {
  constexpr int64_t end_size = 22;
  constexpr int64_t locator_size = 20;
  const int64_t reach = std::min(file.size(), locator_size + end_size + 0xffff);  // A comment may follow the end.
  const std::string tail = file.read(file.size() - reach, reach);
  const std::size_t at = reach < end_size ? std::string::npos : tail.rfind(end_mark, tail.size() - end_size);
  ARGAND_CHECK(at != std::string::npos, IoError,
               "it is not an .npz or other zip file, or is cut short: it has no zip directory");
  Fields end = fields_of(std::string_view(tail).substr(at + 12));
  std::string end64;
  int width = 4;
  if (at >= locator_size && tail.compare(at - locator_size, 4, locator_mark) == 0) {
    end64 = file.read(fields_of(std::string_view(tail).substr(at - 12)).number(8), 56);
    check_intact(end64.starts_with(end64_mark), "directory");
    end.rest = std::string_view(end64).substr(40);
    width = 8;
  }
  const int64_t size = end.number(width);
  ARGAND_CHECK(size <= longest_directory, IoError, "its zip directory has {} bytes, over the limit of {}", size,
               longest_directory);
  return file.read(end.number(width), size);
}

ZipEntry next_entry(Fields& directory) {
  ZipEntry entry;
  check_intact(directory.take(8).starts_with(central_mark), "directory");
  entry.flags = directory.number(2);
  entry.method = directory.number(2);
  directory.take(4);  // The time.
  for (int64_t* field : {&entry.crc, &entry.packed_size, &entry.size}) *field = directory.number(4);
  const int64_t lengths[] = {directory.number(2), directory.number(2), directory.number(2)};
  directory.take(8);  // The disk and the attributes.
  entry.position = directory.number(4);
  entry.name = directory.take(lengths[0]);
  for (Fields extras = fields_of(directory.take(lengths[1])); extras.rest.size() >= 4;) {
    const int64_t tag = extras.number(2);
    Fields extra = fields_of(extras.take(extras.number(2)));
    for (int64_t* field : {&entry.size, &entry.packed_size, &entry.position}) {
      if (tag == zip64_tag && *field == see_zip64) *field = extra.number(8);
    }
  }
  directory.take(lengths[2]);
  return entry;
}

void check_readable(const ZipEntry& entry) {
  ARGAND_CHECK((entry.flags & 1) == 0, IoError, "it is encrypted; unpack it first");
  ARGAND_CHECK(entry.method == stored || entry.method == deflated, IoError,
               "it has compression method {}, but only stored (0) and deflate (8) are supported", entry.method);
  ARGAND_CHECK(
      entry.method == stored ? entry.size == entry.packed_size : entry.size / best_deflate_ratio <= entry.packed_size,
      IoError, "it claims {} bytes, which its {} in the file cannot give", entry.size, entry.packed_size);
}

class CountingSink final : public Sink {
 public:
  CountingSink(Sink& sink, ZipEntry& entry) : sink_(sink), entry_(entry) {}

  void write(const void* data, int64_t bytes) override {
    entry_.size += bytes;
    entry_.crc = checksum(entry_.crc, data, bytes);
    sink_.write(data, bytes);
  }

 private:
  Sink& sink_;
  ZipEntry& entry_;
};

// The fields that an entry's two headers share, up to the length of the name. Sizes always take the 64-bit form.
std::string shared_fields(const ZipEntry& entry) {
  constexpr int utf8_names = 0x800;
  constexpr int earliest_time = 0x21 << 16;  // 1980, so that equal arrays give equal files.
  return record({{2, zip64_version}, {2, utf8_names}, {2, entry.method}, {4, earliest_time}, {4, entry.crc}}) +
         record({{4, see_zip64}, {4, see_zip64}, {2, std::ssize(entry.name)}});
}

std::string local_header(const ZipEntry& entry) {
  return std::string(local_mark) + shared_fields(entry) + record({{2, 20}}) + entry.name +
         record({{2, zip64_tag}, {2, 16}, {8, entry.size}, {8, entry.packed_size}});
}

std::string central_header(const ZipEntry& entry) {
  return std::string(central_mark) + record({{2, zip64_version}}) + shared_fields(entry) +
         record({{2, 28}, {2, 0}, {8, 0}, {4, see_zip64}}) + entry.name +
         record({{2, zip64_tag}, {2, 24}, {8, entry.size}, {8, entry.packed_size}, {8, entry.position}});
}

}  // namespace

std::vector<ZipEntry> zip_entries(const Bytes& file) {
  const std::string bytes = read_directory(file);
  std::vector<ZipEntry> entries;
  int64_t packed = 0;
  for (Fields directory = fields_of(bytes); !directory.rest.empty();) {
    ZipEntry entry = next_entry(directory);
    // Members that share their bytes could multiply a small file without end.
    ARGAND_CHECK(entry.packed_size <= file.size() - packed, IoError,
                 "its members claim more data than the {} bytes that the file holds", file.size());
    packed += entry.packed_size;
    if (!entry.name.starts_with("__MACOSX/")) entries.push_back(std::move(entry));
  }
  return entries;
}

ZipSource::ZipSource(const Bytes& file, const ZipEntry& entry)
    : is_deflated_(entry.is_deflated()), remaining_(entry.size), wanted_crc_(entry.crc) {
  check_readable(entry);
  const std::string header = file.read(entry.position, 30);
  Fields local = fields_of(header);
  check_intact(local.take(26).starts_with(local_mark), "header");
  const int64_t start = entry.position + 30 + local.number(2) + local.number(2);
  ARGAND_CHECK(entry.packed_size <= file.size() - start, IoError, "it is cut short: {} bytes expected, {} found",
               entry.packed_size, std::max<int64_t>(file.size() - start, 0));
  if (is_deflated_)
    source_ = std::make_unique<Inflater>(file, start, start + entry.packed_size, Wrapper::none, entry.size);
  if (!is_deflated_) source_ = std::make_unique<FileSource>(file, start);
}

void ZipSource::read(void* destination, int64_t bytes) {
  constexpr int64_t piece = int64_t{1} << 18;  // It is still in the cache for its CRC.
  for (int64_t done = 0; done < bytes; done += piece) {
    char* const next = static_cast<char*>(destination) + done;
    source_->read(next, std::min(piece, bytes - done));
    crc_ = checksum(crc_, next, std::min(piece, bytes - done));
  }
  remaining_ -= bytes;
  ARGAND_CHECK(remaining_ > 0 || crc_ == wanted_crc_.value_or(crc_), IoError,
               "it is damaged: its checksum does not match");
}

void ZipSource::skip(int64_t bytes) {
  if (is_deflated_ || bytes == 0) return Source::skip(bytes);
  source_->skip(bytes);
  remaining_ -= bytes;
  wanted_crc_.reset();
}

void ZipWriter::add(const std::string& name, const std::function<void(Sink&)>& write) {
  check_name(name);
  ZipEntry entry{.name = name, .method = compressed_ ? deflated : stored, .position = file_.size()};
  file_.write(local_header(entry));
  const int64_t start = file_.size();
  std::optional<Deflater> deflater;
  CountingSink sink(compressed_ ? static_cast<Sink&>(deflater.emplace(file_, Wrapper::none)) : file_, entry);
  write(sink);
  if (deflater) deflater->finish();
  entry.packed_size = file_.size() - start;
  file_.write_at(entry.position, local_header(entry));
  directory_ += central_header(entry);
  ++count_;
}

void ZipWriter::finish() {
  const int64_t start = file_.size();
  const int64_t size = std::ssize(directory_);
  file_.write(directory_);
  if (count_ > 0) {  // NumPy knows an empty archive only by the plain end record at its start.
    file_.write(std::string(end64_mark) + record({{8, 44}, {2, zip64_version}, {2, zip64_version}, {8, 0}}) +
                record({{8, count_}, {8, count_}, {8, size}, {8, start}}));
    file_.write(std::string(locator_mark) + record({{4, 0}, {8, start + size}, {4, 1}}));
  }
  const int64_t count = std::min<int64_t>(count_, 0xffff);
  file_.write(std::string(end_mark) + record({{4, 0}, {2, count}, {2, count}}) +
              record({{4, std::min(size, see_zip64)}, {4, std::min(start, see_zip64)}, {2, 0}}));
}

}  // namespace argand::io

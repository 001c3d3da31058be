#include "io/zip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <new>
#include <utility>
#include <vector>

#include "argand/core/check.h"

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
constexpr int64_t best_deflate_ratio = 1032;
constexpr int64_t piece = int64_t{1} << 16;

void check_intact(bool holds, std::string_view part) { ARGAND_CHECK(holds, IoError, "its zip {} is damaged", part); }

// Takes little-endian fields from the front of a record.
struct Fields {
  std::string_view take(int64_t count) {
    check_intact(count <= std::ssize(rest), "directory");
    const auto size = static_cast<std::size_t>(count);
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }
  int64_t number(int bytes) {
    int64_t value = 0;
    take(bytes).copy(reinterpret_cast<char*>(&value), sizeof value);
    check_intact(value >= 0, "directory");
    return value;
  }

  std::string_view rest;
};

std::string record(std::initializer_list<std::pair<int, int64_t>> sizes_and_values) {
  std::string bytes;
  for (const auto& [size, value] : sizes_and_values)
    bytes.append(reinterpret_cast<const char*>(&value), static_cast<std::size_t>(size));
  return bytes;
}

struct Member {
  std::string name;
  int64_t flags = 0;
  int64_t method = stored;
  int64_t crc = 0;
  int64_t packed_size = 0;
  int64_t size = 0;
  int64_t position = 0;  // Of its local header.
};

std::string read_directory(const InputFile& file) {
  constexpr int64_t end_size = 22;
  constexpr int64_t locator_size = 20;
  const int64_t reach = std::min(file.size(), locator_size + end_size + 0xffff);  // A comment may follow the end.
  const std::string tail = file.read(file.size() - reach, reach);
  const std::size_t at = reach < end_size ? std::string::npos : tail.rfind(end_mark, tail.size() - end_size);
  ARGAND_CHECK(at != std::string::npos, IoError, "it is not an .npz file, or is cut short: it has no zip directory");
  Fields end{std::string_view(tail).substr(at + 12)};
  std::string end64;
  int width = 4;
  if (at >= locator_size && tail.compare(at - locator_size, 4, locator_mark) == 0) {
    end64 = file.read(Fields{std::string_view(tail).substr(at - 12)}.number(8), 56);
    check_intact(end64.starts_with(end64_mark), "directory");
    end.rest = std::string_view(end64).substr(40);
    width = 8;
  }
  const int64_t size = end.number(width);
  ARGAND_CHECK(size <= longest_directory, IoError, "its zip directory has {} bytes, over the limit of {}", size,
               longest_directory);
  return file.read(end.number(width), size);
}

Member next_member(Fields& directory) {
  Member member;
  check_intact(directory.take(8).starts_with(central_mark), "directory");
  member.flags = directory.number(2);
  member.method = directory.number(2);
  directory.take(4);  // The time.
  for (int64_t* field : {&member.crc, &member.packed_size, &member.size}) *field = directory.number(4);
  const int64_t lengths[] = {directory.number(2), directory.number(2), directory.number(2)};
  directory.take(8);  // The disk and the attributes.
  member.position = directory.number(4);
  member.name = directory.take(lengths[0]);
  for (Fields extras{directory.take(lengths[1])}; extras.rest.size() >= 4;) {
    const int64_t tag = extras.number(2);
    Fields extra{extras.take(extras.number(2))};
    for (int64_t* field : {&member.size, &member.packed_size, &member.position}) {
      if (tag == zip64_tag && *field == see_zip64) *field = extra.number(8);
    }
  }
  directory.take(lengths[2]);
  return member;
}

void check_readable(const Member& member) {
  ARGAND_CHECK((member.flags & 1) == 0, IoError, "it is encrypted; unpack it and load the .npy file");
  ARGAND_CHECK(member.method == stored || member.method == deflated, IoError,
               "it has compression method {}, but only stored (0) and deflate (8) are supported", member.method);
  ARGAND_CHECK(member.method == stored ? member.size == member.packed_size
                                       : member.size / best_deflate_ratio <= member.packed_size,
               IoError, "it claims {} bytes, which its {} in the file cannot give", member.size, member.packed_size);
}

class MemberSource final : public Source {
 public:
  MemberSource(const InputFile& file, const Member& member) : file_(file), member_(member), remaining_(member.size) {
    const std::string header = file.read(member.position, 30);
    Fields local{header};
    check_intact(local.take(26).starts_with(local_mark), "header");
    position_ = member.position + 30 + local.number(2) + local.number(2);
    ARGAND_CHECK(member.packed_size <= file.size() - position_, IoError, "it is cut short: {} bytes expected, {} found",
                 member.packed_size, std::max<int64_t>(file.size() - position_, 0));
    end_ = position_ + member.packed_size;
    if (member.method == deflated && inflateInit2(&stream_, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  MemberSource(const MemberSource&) = delete;
  MemberSource& operator=(const MemberSource&) = delete;
  ~MemberSource() override { inflateEnd(&stream_); }

  int64_t remaining() const override { return remaining_; }

  void read(void* destination, int64_t bytes) override {
    remaining_ -= bytes;
    for (int64_t done = 0; done < bytes; done += piece) {
      Bytef* const next = static_cast<Bytef*>(destination) + done;
      const auto count = static_cast<uInt>(std::min(piece, bytes - done));
      member_.method == deflated ? unpack(next, count)
                                 : file_.read(std::exchange(position_, position_ + count), next, count);
      crc_ = crc32(crc_, next, count);
    }
  }

  void finish() const {
    ARGAND_CHECK(remaining_ == 0, IoError, "it has {} bytes after its contents", remaining_);
    ARGAND_CHECK(std::cmp_equal(crc_, member_.crc), IoError, "it is damaged: its checksum does not match");
  }

 private:
  void unpack(Bytef* destination, uInt count) {
    stream_.next_out = destination;
    stream_.avail_out = count;
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) {
        packed_ = file_.read(position_, std::min(piece, end_ - position_));
        position_ += std::ssize(packed_);
        stream_.next_in = reinterpret_cast<const Bytef*>(packed_.data());
        stream_.avail_in = static_cast<uInt>(packed_.size());
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      ARGAND_CHECK(status == Z_OK || (status == Z_STREAM_END && stream_.avail_out == 0), IoError,
                   "its compressed data is damaged: {}", stream_.msg ? stream_.msg : "it ends early");
    }
  }

  const InputFile& file_;
  const Member& member_;
  int64_t remaining_;
  int64_t position_ = 0;
  int64_t end_ = 0;
  uLong crc_ = 0;
  z_stream stream_{};
  std::string packed_;
};

class MemberSink final : public Sink {
 public:
  MemberSink(OutputFile& file, Member& member) : file_(file), member_(member) {
    if (member.method == deflated &&
        deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
      throw std::bad_alloc();
  }
  MemberSink(const MemberSink&) = delete;
  MemberSink& operator=(const MemberSink&) = delete;
  ~MemberSink() override { deflateEnd(&stream_); }

  void write(const void* data, int64_t bytes) override {
    member_.size += bytes;
    for (int64_t done = 0; done < bytes; done += piece) {
      stream_.next_in = static_cast<const Bytef*>(data) + done;
      stream_.avail_in = static_cast<uInt>(std::min(piece, bytes - done));
      member_.crc = static_cast<int64_t>(crc32(static_cast<uLong>(member_.crc), stream_.next_in, stream_.avail_in));
      member_.method == deflated ? pack(Z_NO_FLUSH) : file_.write(stream_.next_in, stream_.avail_in);
    }
  }

  void finish() {
    if (member_.method == deflated) pack(Z_FINISH);
  }

 private:
  void pack(int flush) {
    packed_.resize(piece);
    do {
      stream_.next_out = packed_.data();
      stream_.avail_out = piece;
      deflate(&stream_, flush);
      file_.write(packed_.data(), piece - stream_.avail_out);
    } while (stream_.avail_out == 0);
  }

  OutputFile& file_;
  Member& member_;
  z_stream stream_{};
  std::vector<Bytef> packed_;
};

// The fields that a member's two headers share, up to the length of the name. Sizes always take the 64-bit form.
std::string shared_fields(const Member& member) {
  constexpr int utf8_names = 0x800;
  constexpr int earliest_time = 0x21 << 16;  // 1980, so that equal arrays give equal files.
  return record({{2, zip64_version}, {2, utf8_names}, {2, member.method}, {4, earliest_time}, {4, member.crc}}) +
         record({{4, see_zip64}, {4, see_zip64}, {2, std::ssize(member.name)}});
}

std::string local_header(const Member& member) {
  return std::string(local_mark) + shared_fields(member) + record({{2, 20}}) + member.name +
         record({{2, zip64_tag}, {2, 16}, {8, member.size}, {8, member.packed_size}});
}

std::string central_header(const Member& member) {
  return std::string(central_mark) + record({{2, zip64_version}}) + shared_fields(member) +
         record({{2, 28}, {2, 0}, {8, 0}, {4, see_zip64}}) + member.name +
         record({{2, zip64_tag}, {2, 24}, {8, member.size}, {8, member.packed_size}, {8, member.position}});
}

// Python cannot open an archive with a name that is not UTF-8, and ends a name at a null character.
bool is_plain_utf8(std::string_view text) {
  constexpr unsigned smallest[] = {1, 0, 0x80, 0x800, 0x10000};
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    const int length = std::countl_one(lead);
    if (length == 1 || length > 4) return false;
    unsigned code = lead & (0x7fU >> length);
    for (int i = 1; i < length; ++i) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      code = code << 6 | static_cast<unsigned>(text[at++] & 0x3f);
    }
    if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return false;
  }
  return true;
}

}  // namespace

void read_zip(const InputFile& file, int64_t max_inflated_bytes, bool (*wanted)(std::string_view name),
              const std::function<void(const std::string&, Source&)>& read) {
  const std::string bytes = read_directory(file);
  std::vector<Member> members;
  int64_t packed = 0;
  int64_t inflated = 0;
  for (Fields directory{bytes}; !directory.rest.empty();) {
    const Member member = next_member(directory);
    if (!wanted(member.name)) continue;
    about(member.name, [&] { check_readable(member); });
    // Members that share their bytes could multiply a small file without end.
    ARGAND_CHECK(member.packed_size <= file.size() - packed, IoError,
                 "its members claim more data than the {} bytes that the file holds", file.size());
    packed += member.packed_size;
    inflated += member.method == deflated ? member.size : 0;
    ARGAND_CHECK(inflated <= max_inflated_bytes, IoError,
                 "it inflates to at least {} bytes, over the limit of {}; pass load_npz a larger max_inflated_bytes",
                 inflated, max_inflated_bytes);
    members.push_back(member);
  }
  for (const Member& member : members) {
    about(member.name, [&] {
      MemberSource source(file, member);
      read(member.name, source);
      source.finish();
    });
  }
}

void ZipWriter::add(const std::string& name, const std::function<void(Sink&)>& write) {
  ARGAND_CHECK(name.size() <= 0xffff && is_plain_utf8(name), IoError,
               "a name must be UTF-8, without null characters and at most 65535 bytes long");
  Member member{.name = name, .method = compressed_ ? deflated : stored, .position = file_.size()};
  file_.write(local_header(member));
  const int64_t start = file_.size();
  MemberSink sink(file_, member);
  write(sink);
  sink.finish();
  member.packed_size = file_.size() - start;
  file_.write_at(member.position, local_header(member).data(), start - member.position);
  directory_ += central_header(member);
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

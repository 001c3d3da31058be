#include "io/archive.h"

#include <mutex>

#include "io/member.h"
#include "io/sigmf.h"
#include "io/zip.h"

namespace argand::io {
namespace {

constexpr std::size_t most_files = std::size_t{1} << 17;

// Bytes of a source, from `start`. It keeps its place, so reading in order costs one pass, and going back starts anew.
class InOrder final : public Bytes {
 public:
  InOrder(std::function<std::unique_ptr<Source>()> open, int64_t start, int64_t size)
      : open_(std::move(open)), start_(start), size_(size) {}

  int64_t size() const override { return size_; }

  void read(int64_t position, void* destination, int64_t bytes) const override {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Source> source = std::move(source_);  // It is dropped if it throws.
    if (!source || position < position_) {
      source = open_();
      position_ = -start_;
    }
    source->skip(position - position_);
    source->read(destination, bytes);
    position_ = position + bytes;
    if (position_ < size_) source_ = std::move(source);
  }

 private:
  std::function<std::unique_ptr<Source>()> open_;
  int64_t start_;
  int64_t size_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<Source> source_;
  mutable int64_t position_ = 0;
};

ArchiveFiles zip_files(const std::shared_ptr<const InputFile>& file, InflationBudget& budget) {
  ArchiveFiles files;
  for (const ZipEntry& entry : zip_entries(*file)) {
    if (entry.is_deflated()) budget.spend(static_cast<double>(entry.size));
    const auto open = [=] { return std::make_unique<ZipSource>(*file, entry); };
    about(entry.name, open);  // Checks its sizes.
    files[entry.name] = std::make_shared<InOrder>(open, 0, entry.size);
  }
  return files;
}

// One pass finds the files, and keeps the metadata. For gzip it goes on to the checksum at the end.
ArchiveFiles tar_files(const std::shared_ptr<const InputFile>& file, bool is_gzip, InflationBudget& budget) {
  const auto inflater = [=] { return std::make_unique<Inflater>(*file, 0, file->size(), Wrapper::gzip, INT64_MAX); };
  const auto open = [=]() -> std::unique_ptr<Source> {
    if (is_gzip) return inflater();
    return std::make_unique<FileSource>(*file);
  };
  const std::unique_ptr<Inflater> gzip = is_gzip ? inflater() : nullptr;
  int64_t position = 0;
  const auto skip = [&](int64_t bytes) {
    bytes = is_gzip ? 0 : std::min(bytes, file->size() - position);
    return position += bytes, bytes;
  };
  const auto read = [&](void* destination, int64_t bytes) {
    if (is_gzip) {
      bytes = gzip->read_some(destination, bytes);
      budget.spend(static_cast<double>(bytes));
      return position += bytes, bytes;
    }
    bytes = skip(bytes);
    return file->read(position - bytes, destination, bytes), bytes;
  };
  ArchiveFiles files;
  int64_t kept = 0;
  scan_tar(read, skip, [&](const TarEntry& entry, const std::function<std::string()>& contents) {
    ARGAND_CHECK(files.size() < most_files && entry.name.size() <= 4096, IoError,
                 "it is over a limit: {} files, or names of 4096 bytes", most_files);
    if (is_gzip) budget.check(static_cast<double>(entry.size));
    ARGAND_CHECK(entry.size >= 0 && (is_gzip || entry.size <= file->size() - entry.position), IoError,
                 "it is cut short: {} has {} bytes, but {} follow", entry.name, entry.size,
                 file->size() - entry.position);
    if (is_gzip && extension_of(entry.name) == ".sigmf-meta" && entry.size <= longest_metadata - kept) {
      kept += entry.size;
      files[entry.name] = std::make_shared<Text>(contents());
    } else {
      files[entry.name] = std::make_shared<InOrder>(open, entry.position, entry.size);
    }
  });
  for (std::string rest(1 << 16, '\0'); is_gzip && read(rest.data(), std::ssize(rest)) > 0;) continue;
  return files;
}

}  // namespace

ArchiveFiles open_archive(const std::string& path, const LoadOptions& options) {
  const auto file = std::make_shared<const InputFile>(path);
  InflationBudget budget(options.max_inflated_bytes, file->size());
  const std::string start = file->read(0, std::min<int64_t>(file->size(), 4));
  return start == "PK\3\4" ? zip_files(file, budget) : tar_files(file, start.starts_with("\x1f\x8b"), budget);
}

void write_archive(const std::string& path, const std::vector<FileToPack>& files) {
  OutputFile out(path);
  if (extension_of(path) == ".sigmf.zip") {
    ZipWriter zip(out, true);
    for (const FileToPack& file : files) zip.add(file.name, file.write);
    zip.finish();
  } else if (extension_of(path) == ".sigmf.gz") {
    Deflater gzip(out, Wrapper::gzip);
    write_tar(gzip, files);
    gzip.finish();
  } else {
    write_tar(out, files);
  }
  out.commit();
}

}  // namespace argand::io

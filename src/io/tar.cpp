#include "io/tar.h"

#include <sys/stat.h>
#include <sys/types.h>

#include <exception>
#include <memory>

#include "argand/core/system.h"
#include "system/shared_library.h"

namespace argand::io {
namespace {

using std::size_t;
struct Archive;
struct Entry;

constexpr int at_end = 1;
constexpr int warning = -20;  // Such as that the locale cannot spell a name, whose bytes then stay as they are.

// clang-format off
#define ARGAND_ARCHIVE_FUNCTIONS(X) \
  X(archive_error_string, "", const char*(Archive*)) \
  X(archive_filter_bytes, "", int64_t(Archive*, int)) \
  X(archive_free, "", int(Archive*)) \
  X(archive_read_new, "", Archive*()) \
  X(archive_read_support_format_tar, "", int(Archive*)) \
  X(archive_read_open2, "", int(Archive*, void*, void*, ssize_t (*)(Archive*, void*, const void**), int64_t (*)(Archive*, void*, int64_t), void*)) \
  X(archive_read_next_header, "", int(Archive*, Entry**)) \
  X(archive_read_data, "", ssize_t(Archive*, void*, size_t)) \
  X(archive_write_new, "", Archive*()) \
  X(archive_write_set_format_pax_restricted, "", int(Archive*)) \
  X(archive_write_open, "", int(Archive*, void*, void*, ssize_t (*)(Archive*, void*, const void*, size_t), void*)) \
  X(archive_write_header, "", int(Archive*, Entry*)) \
  X(archive_write_data, "", ssize_t(Archive*, const void*, size_t)) \
  X(archive_write_close, "", int(Archive*)) \
  X(archive_entry_new, "", Entry*()) \
  X(archive_entry_free, "", void(Entry*)) \
  X(archive_entry_pathname, "", const char*(Entry*)) \
  X(archive_entry_size, "", int64_t(Entry*)) \
  X(archive_entry_filetype, "", mode_t(Entry*)) \
  X(archive_entry_sparse_count, "", int(Entry*)) \
  X(archive_entry_set_pathname, "", void(Entry*, const char*)) \
  X(archive_entry_set_size, "", void(Entry*, int64_t)) \
  X(archive_entry_set_mode, "", void(Entry*, mode_t))
// clang-format on

struct Api {
  SharedLibrary<IoError> library{{"libarchive.so.13"},
                                 "a .sigmf or .sigmf.gz archive needs libarchive: sudo apt-get install libarchive13, "
                                 "or conda install -c conda-forge libarchive"};
  ARGAND_ARCHIVE_FUNCTIONS(ARGAND_API_FUNCTION)
};

const Api& api() {
  return detail::made_once([] { return Api(); });
}

// No exception may pass through the library, so one from a callback waits here.
class Tar {
 public:
  explicit Tar(Archive* archive) : archive_(archive, api().archive_free) {
    if (!archive) throw std::bad_alloc();
  }

  operator Archive*() const { return archive_.get(); }

  template <class F>
  int64_t guarded(F action) noexcept {
    try {
      return action();
    } catch (...) {
      failure_ = std::current_exception();
      return -1;
    }
  }

  int64_t checked(int64_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    const char* const reason = api().archive_error_string(*this);
    ARGAND_CHECK(status >= 0 || status == warning, IoError, "it is not a tar archive, or is damaged: {:.200}",
                 reason ? reason : "");
    return status;
  }

 private:
  std::exception_ptr failure_;
  std::unique_ptr<Archive, int (*)(Archive*)> archive_;
};

}  // namespace

void scan_tar(const std::function<int64_t(void*, int64_t)>& read, const std::function<int64_t(int64_t)>& skip,
              const std::function<void(const TarEntry&, const std::function<std::string()>&)>& visit) {
  const Api& lib = api();
  struct Reading {
    decltype(read) get;
    decltype(skip) pass;
    std::string block = std::string(1 << 16, '\0');
    Tar tar{api().archive_read_new()};
  } reading{read, skip};
  const auto on_read = [](Archive* /*archive*/, void* context, const void** data) -> ssize_t {
    Reading& self = *static_cast<Reading*>(context);
    *data = self.block.data();
    return self.tar.guarded([&] { return self.get(self.block.data(), std::ssize(self.block)); });
  };
  const auto on_skip = [](Archive* /*archive*/, void* context, int64_t bytes) {
    return static_cast<Reading*>(context)->pass(bytes);
  };
  const Tar& tar = reading.tar;
  tar.checked(lib.archive_read_support_format_tar(tar));
  tar.checked(lib.archive_read_open2(tar, &reading, nullptr, on_read, on_skip, nullptr));
  for (Entry* entry = nullptr; tar.checked(lib.archive_read_next_header(tar, &entry)) != at_end;) {
    const char* const name = lib.archive_entry_pathname(entry);
    if (!name || lib.archive_entry_filetype(entry) != S_IFREG) continue;
    ARGAND_CHECK(lib.archive_entry_sparse_count(entry) == 0, IoError,
                 "{} is stored as a sparse file; unpack it with tar xf", name);
    const TarEntry found{name, lib.archive_filter_bytes(tar, 0), lib.archive_entry_size(entry)};
    visit(found, [&] {
      std::string contents(static_cast<size_t>(found.size), '\0');
      ARGAND_CHECK(tar.checked(lib.archive_read_data(tar, contents.data(), contents.size())) == found.size, IoError,
                   "it is cut short");
      return contents;
    });
  }
}

void write_tar(Sink& sink, const std::vector<FileToPack>& files) {
  struct Writing final : Sink {
    explicit Writing(Sink& destination) : out(destination) {}
    // Only closing frees all of the library's memory, and that must not pad what an error has left unfinished.
    ~Writing() override {
      is_over = true;
      api().archive_write_close(tar);
    }

    void write(const void* data, int64_t bytes) override {
      tar.checked(api().archive_write_data(tar, data, static_cast<size_t>(bytes)));
    }

    Sink& out;
    bool is_over = false;
    Tar tar{api().archive_write_new()};
  } writing(sink);
  const auto on_write = [](Archive* /*archive*/, void* context, const void* data, size_t bytes) -> ssize_t {
    Writing& self = *static_cast<Writing*>(context);
    if (self.is_over) return -1;
    return self.tar.guarded(
        [&] { return self.out.write(data, static_cast<int64_t>(bytes)), static_cast<int64_t>(bytes); });
  };
  const Api& lib = api();
  const Tar& tar = writing.tar;
  tar.checked(lib.archive_write_set_format_pax_restricted(tar));
  tar.checked(lib.archive_write_open(tar, &writing, nullptr, on_write, nullptr));
  for (const FileToPack& file : files) {
    const std::unique_ptr<Entry, void (*)(Entry*)> entry(lib.archive_entry_new(), lib.archive_entry_free);
    if (!entry) throw std::bad_alloc();
    lib.archive_entry_set_pathname(entry.get(), file.name.c_str());
    lib.archive_entry_set_size(entry.get(), file.size);
    lib.archive_entry_set_mode(entry.get(), S_IFREG | 0644);
    tar.checked(lib.archive_write_header(tar, entry.get()));
    file.write(writing);
  }
  tar.checked(lib.archive_write_close(tar));
}

}  // namespace argand::io

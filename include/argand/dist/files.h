#pragma once

// One .npy file for all ranks. Each opens it alone, since a collective open or write that fails on some ranks may
// never return on the others.

#include <filesystem>
#include <random>

#include "argand/dist/exchange.h"
#include "argand/dist/runs.h"
#include "argand/io/npy_parts.h"
#include "argand/ops/parts.h"
#include "argand/ops/shape.h"

namespace argand::detail::mpi {

/// A name that MPI can open an absolute path by. MPICH takes what comes before a colon for the kind of file system, and
/// Open MPI 4.1 overruns a buffer on a long path, so those get a temporary link.
class PlainName {
 public:
  explicit PlainName(const std::string& path) : name_(path) {
    if (path.size() < 200 && path.find(':') == std::string::npos) return;
    std::error_code error;
    std::random_device random;
    const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
    link_ = folder / fmt::format("argand-{:08x}{:08x}.npy", random(), random());
    name_ = link_.string();
    if (!error) std::filesystem::create_symlink(path, link_, error);
    ARGAND_CHECK(!error, IoError, "{}: MPI can open it only by a link in TMPDIR, which cannot be made: {}", path,
                 error.message());
  }
  PlainName(const PlainName&) = delete;
  PlainName& operator=(const PlainName&) = delete;
  ~PlainName() {
    if (std::error_code ignored; !link_.empty()) std::filesystem::remove(link_, ignored);
  }

  const char* c_str() const { return name_.c_str(); }

 private:
  std::string name_;
  std::filesystem::path link_;
};

class File {
 public:
  /// `name` is what errors call it.
  File(const std::string& path, int mode, const std::string& name) : name_(name), plain_(path) {
    check(MPI_File_open(MPI_COMM_SELF, plain_.c_str(), mode, MPI_INFO_NULL, &file_), "open it");
    MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (file_ != MPI_FILE_NULL) MPI_File_close(&file_);
  }

  void read(int64_t position, void* data, int64_t bytes) const {
    transfer(MPI_File_read_at, position, data, bytes, "read it");
  }
  void write(int64_t position, const void* data, int64_t bytes) const {
    transfer(MPI_File_write_at, position, data, bytes, "write it");
  }
  /// Returns once all that was written is on the disk.
  void close() {
    check(MPI_File_sync(file_), "write it");
    MPI_File closing = std::exchange(file_, MPI_FILE_NULL);
    check(MPI_File_close(&closing), "write it");
  }

 private:
  void check(int code, const char* action) const {
    if (code == MPI_SUCCESS) return;
    char text[MPI_MAX_ERROR_STRING] = {};
    int length = 0;
    MPI_Error_string(code, text, &length);
    fail<IoError>("{}: cannot {}: {}", name_, action, text);
  }

  template <class Call, class Data>
  void transfer(Call call, int64_t position, Data* data, int64_t bytes, const char* action) const {
    MPI_Status status;
    int count = 0;
    check(call(file_, position, data, static_cast<int>(bytes), MPI_BYTE, &status), action);
    MPI_Get_count(&status, MPI_BYTE, &count);
    ARGAND_CHECK(count == bytes, IoError, "{}: cannot {}: only {} of {} bytes went through, at {}", name_, action,
                 count, bytes, position);
  }

  std::string name_;
  PlainName plain_;
  MPI_File file_ = MPI_FILE_NULL;
};

/// The elements of one read or write: at most `longest_run`, and on average no fewer than `shortest_run`.
inline constexpr int64_t longest_run = int64_t{1} << 18;
inline constexpr int64_t shortest_run = int64_t{1} << 13;

inline Partition for_file(const Partition& partition) {
  return with_few_runs(partition, checked_numel(partition.shape()) / partition.ranks() / shortest_run);
}

/// As rank 0 finds it, since ranks may start in different folders.
inline std::string common_path(Ranks& ranks, const std::string& path) {
  std::error_code ignored;  // Opening it then says what is wrong.
  return ranks.broadcast((std::filesystem::current_path(ignored) / path).string());
}

inline void write_part(const Ranks& ranks, const Shard& x, File&& file, int64_t start, DType dtype) {
  const Box box = x.partition.box(ranks.rank);
  for_each_run(box, x.partition.shape(), longest_run, [&](const Box& run, int64_t place) {
    const Tensor values = window(x.part, run.within(box)).to(Device()).to(dtype);
    const Tensor packed = is_complex(dtype) ? Tensor(as_interleaved(flatten(values))) : contiguous(values);
    file.write(start + place * element_size(dtype), plane_data(packed), run.numel() * element_size(dtype));
  });
  file.close();
}

/// `partition` is that of the array as it lies in the file.
inline Shard read_part(const Ranks& ranks, const Partition& partition, const File& file, const NpyElements& elements) {
  const Box box = partition.box(ranks.rank);
  const Tensor part = make_tensor(box.shape, elements.dtype);
  for_each_run(box, partition.shape(), longest_run, [&](const Box& run, int64_t place) {
    const auto fill = [&](void* data, int64_t bytes) {
      file.read(elements.start + place * elements.size, data, bytes);
    };
    copy_(window(part, run.within(box)), elements.decode(run.shape, fill));
  });
  return {partition, part};
}

/// With the order of the dimensions reversed.
inline Partition mirrored(const Partition& partition) {
  Dims shape = partition.shape();
  Dims dims = partition.dims();
  std::ranges::reverse(shape);
  for (int64_t& dim : dims) dim = shape.size() - 1 - dim;
  return {shape, dist::Split::with_lengths(dims, partition.split().lengths()), partition.ranks()};
}

}  // namespace argand::detail::mpi

namespace argand::dist {

/// Writes the .npy file that `argand::save` would. It takes the place of an older one only once every part is on the
/// disk. All ranks must see one file system.
inline void save(const std::string& path, const Sharded& x) {
  using namespace detail::mpi;
  collective(x.group(), "dist::save", [&](Ranks& ranks) {
    ranks.note("{}", path);
    const Shard& own = operand(ranks, x);
    const Shard in_order = repartitioned(ranks, own, for_file(own.partition));
    const auto write = [&](const std::string& temporary, int64_t start, DType dtype) {
      const std::string common = common_path(ranks, temporary);
      ranks.broadcast(&start, sizeof start);
      ranks.broadcast(&dtype, sizeof dtype);
      write_part(ranks, in_order, File(common, MPI_MODE_WRONLY, path), start, dtype);
      ranks.agree();
    };
    ranks.agree();
    ranks.rank == 0 ? detail::save_npy_parts(path, x.shape(), x.dtype(), write) : write(path, 0, x.dtype());
  });
}

/// Reads any .npy file that `argand::load` does, onto the host.
inline Sharded load(const Group& group, const std::string& path, const Split& split) {
  using namespace detail::mpi;
  return sharded_by(group, "dist::load", [&](Ranks& ranks) {
    ranks.note("{}", path);
    const std::string common = common_path(ranks, path);
    const detail::NpyElements elements = detail::find_npy_elements(common);
    const Partition wanted(elements.shape, split, ranks.size);
    ranks.note("{} from byte {}", wanted.text(), elements.start);
    const Partition stored = for_file(elements.is_column_major ? mirrored(wanted) : wanted);
    Shard x = read_part(ranks, stored, File(common, MPI_MODE_RDONLY, path), elements);
    if (elements.is_column_major) {
      Dims order = Dims::range(0, wanted.shape().size());
      std::ranges::reverse(order);
      x = {mirrored(stored), permute(x.part, order)};
    }
    x = repartitioned(ranks, x, wanted);
    return Shard{wanted, contiguous(x.part)};
  });
}

}  // namespace argand::dist

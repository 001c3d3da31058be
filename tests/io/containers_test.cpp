// Files of several arrays.

#include <sys/resource.h>

#include <csignal>

#include "io/hdf5_types.h"
#include "io/mat_bytes.h"
#include "support/allocations.h"
#include "support/folder.h"
#include "support/harness.h"
#include "support/process.h"

namespace argand::test {
namespace {

using Arrays = std::map<std::string, Tensor>;

const std::vector<std::pair<std::string, SaveOptions>> containers = {
    {"a.npz", {}},     {"b.npz", {true}},         {"a.mat", {}},
    {"b.MAT", {true}}, {"c.mat", {false, "7.3"}}, {"d.mat", {true, "7.3"}},
    {"a.h5", {}},      {"b.hdf5", {true}},        {"a.safetensors", {}}};

TEST(Containers, KeepEveryDtypeAndListIt) {
  const Folder folder;
  Arrays arrays{{"none", zeros({2, 0, 3})}, {"long", random_tensor({3, 70'000}, DType::complex64)}};
  for (const DType dtype : {DType::bool_, DType::uint8, DType::int8, DType::int16, DType::int32, DType::int64,
                            DType::float32, DType::float64, DType::complex64})
    arrays[to_string(dtype)] = with_layout(random_tensor({3, 1, 5}, dtype, 1, 0, 2), all_layouts[arrays.size() % 3]);
  for (const auto& [file, options] : containers) {
    const std::string name = file;
    SCOPED_TRACE(name);
    save_arrays(folder / name, arrays, options);
    const Arrays got = load_arrays(folder / name);
    EXPECT_EQ(got.size(), arrays.size());
    for (const ArrayInfo& info : list_arrays(folder / name)) {
      EXPECT_SAME(got.at(info.name), arrays.at(info.name));
      EXPECT_TRUE(info.shape == got.at(info.name).shape() && info.dtype == got.at(info.name).dtype());
    }
    EXPECT_ERROR(IoError, "\"complex64\"", load(folder / name));
    EXPECT_ERROR(IoError, "no member \"lost\"", load_array(folder / name, "lost"));
    for (const DType dtype : {DType::float16, DType::bfloat16, DType::complex32}) {
      save(folder / name, random_tensor({2, 3}, dtype));
      EXPECT_SAME(load(folder / name).to(dtype), random_tensor({2, 3}, dtype));
    }
  }
}

TEST(Containers, GiveAnyRangeWithoutTheRest) {
  const Folder folder;
  const Tensor z = random_tensor({5, 40, 600}, DType::complex64);
  std::vector<std::pair<std::string, std::string>> places{{"z.npy", ""}, {"z.cfl", ""}};
  for (const auto& [name, key] : places) save(folder / name, z);
  for (const auto& [name, options] : containers) {
    save_arrays(folder / name, {{"a", z}, {"z", z}}, options);
    places.emplace_back(name, "z");
  }
  empty_cache();
  for (const auto& place : places) {
    SCOPED_TRACE(place.first);
    const auto part = [&](const LoadOptions& range) { return load_array(folder / place.first, place.second, range); };
    EXPECT_SAME(part({.start = 3}), slice(z, 0, 3));
    EXPECT_SAME(part({.dim = -1, .start = 598, .count = 9}), slice(z, 2, 598));
    EXPECT_SAME(part({.start = 5, .count = 1}), slice(z, 0, 5));
    EXPECT_ERROR(IndexError, "from 0 to 5", part({.start = 6}));
    EXPECT_ERROR(IndexError, "dim is 3", part({.dim = 3, .count = 1}));
    Tensor rows;
    {
      const MemoryCap cap(z.numel() * 8 / 2);
      rows = part({.dim = 1, .start = 7, .count = 2});
    }
    EXPECT_SAME(rows, slice(z, 1, 7, 9));
  }
  save(folder / "z.sigmf.gz", z[0]);
  EXPECT_SAME(load_array(folder / "z.sigmf.gz", "", {.dim = 1, .start = 2, .count = 3}), slice(z[0], 1, 2, 5));
}

// As in numpy.load and scipy.io.loadmat.
TEST(Containers, TheLastOfARepeatedNameCounts) {
  const Folder folder;
  const auto names_in = [](const std::string& path) {
    std::string names;
    for (const ArrayInfo& info : list_arrays(path)) names += info.name + ' ';
    return names;
  };
  const Tensor last = reshape(arange(2, DType::float64) + 97, {1, 2});
  save_arrays(folder / "x.npz", {{"a", ones({3})}, {"b", last}});
  std::string zip = folder.read("x.npz");
  for (std::size_t at = 0; (at = zip.find("b.npy", at)) != std::string::npos;) zip[at] = 'a';

  const auto numbers = [](const std::string& name) { return mat::matrix(6, {1, 2}, name, mat::element(2, "ab")); };
  const std::string old = mat::matrix(6, {1, 1}, "a", mat::element(2, "z"));
  const std::string fields = mat::structure("a", {{"x", numbers("")}});
  for (const std::string& path : {folder.write("x.npz", zip), folder.write("x.mat", mat::file(old + numbers("a"))),
                                  folder.write("y.mat", mat::file(fields + numbers("a")))}) {
    SCOPED_TRACE(path);
    EXPECT_EQ(names_in(path), "a ");
    EXPECT_SAME(load(path), last);
    EXPECT_SAME(load_array(path, "a"), last);
    EXPECT_SAME(load_arrays(path).at("a"), last);
  }
  EXPECT_EQ(names_in(folder.write("x.mat", mat::file(old + numbers("b") + fields + numbers("c")))), "b a/x c ");

  const std::string text = folder.write("x.mat", mat::file(old + mat::matrix(4, {1, 1}, "a", mat::element(16, "t"))));
  EXPECT_ERROR(IoError, "it is text", load(text));
  EXPECT_TRUE(load_arrays(text).empty());
}

TEST(Containers, RefuseWhatIsCutShortOrInflatesTooFar) {
  const Folder folder;
  for (const auto& [name, options] : containers) {
    const std::string path = folder / name;
    save_arrays(path, {{"z", zeros({300, 1000})}}, options);
    if (options.compressed) {
      EXPECT_ERROR(IoError, "over the limit of 1000000", load_array(path, "z", {.max_inflated_bytes = 1'000'000}));
    }
    const std::string whole = folder.read(name);
    for (const std::size_t length :
         {std::size_t{0}, std::size_t{7}, std::size_t{140}, whole.size() / 2, whole.size() - 9}) {
      folder.write(name, whole.substr(0, length));
      EXPECT_ERROR(IoError, path, load(path)) << length;
    }
  }
}

TEST(Containers, AFailedSaveInAForkedChildKeepsTheOldFile) {
  const Folder folder;
  for (const auto& container : containers) {
    const std::string path = folder / container.first;
    save(path, ones({2, 2}));
    EXPECT_ERROR(IoError, "name must be", save_arrays(path, {{"a", ones({1})}, {"\xff", ones({1})}}, container.second));
    EXPECT_TRUE(holds_in_child([&] {
      const rlimit small{2'000'000, 2'000'000};
      std::signal(SIGXFSZ, SIG_IGN);
      setrlimit(RLIMIT_FSIZE, &small);
      const bool is_refused = throws<IoError>(
          [&] {
            save_arrays(path, {{"a", rand({700'000})}}, container.second);
          },
          path);
      if (is_refused) std::exit(0);  // The HDF5 library's own end must work too.
      return false;
    })) << path;
    EXPECT_SAME(load(path), ones({2, 2}));
  }
  EXPECT_EQ(folder.count(), std::ssize(containers));
  EXPECT_ERROR(IoError, "no complex128", save(folder / "z.safetensors", ones({1}, DType::complex128)));
  EXPECT_ERROR(IoError, "holds one array", save_arrays(folder / "z.npy", {}));
}

TEST(Mat, ReadsNarrowStorageStructsAndNothingElse) {
  using namespace mat;
  const Folder folder;
  // A complex double matrix with its parts as bytes and as int16, a text, and an empty field.
  const std::string z =
      matrix(0x806, {2, 2}, "", element(2, "\1\2\3\4") + element(3, std::string("\xff\xff\0\0\0\0\5\0", 8)));
  const std::string path = folder.write("a.mat", file(matrix(4, {1, 2}, "note", element(16, "hi")) +
                                                      structure("s", {{"nothing", element(14, "")}, {"z", z}})));
  EXPECT_SAME(load_array(path, "s/z"), tensor({{1. - 1i, 3}, {2, 4. + 5i}}, DType::complex128));
  EXPECT_EQ(load_array(path, "s/nothing").shape(), Dims({0, 0}));
  EXPECT_ERROR(IoError, "note: it is text", load_array(path, "note"));
  EXPECT_EQ(load_arrays(path).size(), 2U);

  const MemoryCap cap(1 << 20);
  folder.write("a.mat", file(matrix(6, {1U << 30, 1U << 10}, "a", element(9, "12345678"))));
  EXPECT_ERROR(IoError, "but it has 8", load(path));
  folder.write("a.mat", "# Created by Octave");
  EXPECT_ERROR(IoError, "-v7", load(path));
  EXPECT_ERROR(IoError, "a MATLAB name", save_arrays(path, {{"1st", ones({1})}}));
}

TEST(Hdf5, FollowsALinkToAnotherFileOnlyIfAsked) {
  using namespace io::hdf5;
  const Folder folder;
  const std::string path = folder / "a.h5";
  save_arrays(folder / "other.h5", {{"group/z", arange(3)}});
  save_arrays(path, {{"own", arange(2)}});
  {
    const Session session;
    const Handle file(api().H5Fopen(path.c_str(), 1, by_default));
    const auto link = api().library.find<int(const char*, const char*, Id, const char*, Id, Id)>("H5Lcreate_external");
    checked(link((folder / "other.h5").c_str(), "group", file, "far", by_default, by_default));
  }
  EXPECT_SAME(load(path), arange(2));
  EXPECT_ERROR(IoError, "follow_external_links", load_array(path, "far/z"));
  EXPECT_SAME(load_array(path, "/far/z", {.follow_external_links = true}), arange(3));
  EXPECT_ERROR(IoError, "not an HDF5 file", load(folder.write("b.h5", "text")));
}

TEST(Safetensors, ChecksItsHeader) {
  const Folder folder;
  const auto with = [&](const std::string& entries) {
    return folder.write("a.safetensors", mat::words({static_cast<std::uint32_t>(entries.size() + 2), 0}) + '{' +
                                             entries + '}' + "\1\2\3\4");
  };
  EXPECT_SAME(
      load(with(
          R"("__metadata__":{"a":"b"},"f8":{"dtype":"F8_E5M2","shape":[2],"data_offsets":[0,2]},"{u}":{"dtype":"U16","shape":[],"data_offsets":[2,4]})")),
      tensor(0x403, DType::int32));
  EXPECT_ERROR(IoError, "offsets span 4", load(with(R"("a":{"dtype":"F32","shape":[2],"data_offsets":[0,4]})")));
  EXPECT_ERROR(IoError, "cut short",
               load(with(R"("a":{"dtype":"F32","shape":[1000000000],"data_offsets":[0,4000000000]})")));
  EXPECT_ERROR(IoError, "a size is -1", load(with(R"("a":{"dtype":"F32","shape":[-1],"data_offsets":[0,4]})")));
}

}  // namespace
}  // namespace argand::test

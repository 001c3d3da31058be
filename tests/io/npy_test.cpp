#include "support/folder.h"
#include "support/harness.h"

namespace argand::test {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& header, const std::string& data, char version = 1) {
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) + std::string(version == 1 ? 1 : 3, '\0') +
         header + data;
}

std::string header(const std::string& descr, const std::string& shape, const std::string& fortran = "False") {
  return "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
}

TEST(Npy, WritesWhatNumPyWrites) {
  const Folder folder;
  save(folder / "z.npy", conj(tensor({1.0 - 2i})));
  std::string text = header("'<c8'", "(1,)");
  text.resize(117, ' ');
  EXPECT_EQ(folder.read("z.npy"), npy(text + "\n", "\0\0\x80\x3f\0\0\0\x40"s));
}

TEST(Npy, RoundTripsEveryDTypeAndLayout) {
  const Folder folder;
  for (const DType dtype : all_dtypes) {
    for (const Dims& shape : {Dims{}, Dims{0, 3}, Dims{2, 3, 5}}) {
      const Tensor x = with_layout(random_tensor(shape, dtype, 1, 0, 100), Layout::strided);
      save(folder / "x {}.NPY", x);
      EXPECT_SAME(load(folder / "x {}.NPY"), x.to(dtype == DType::float16 ? dtype : compute_dtype(dtype)));
    }
  }
  const Tensor large = mT(view(arange(3 << 20).to(DType::uint8) * 7, {-1, 2}));
  save(folder / "large.npy", large);
  EXPECT_EQ(sum(load(folder / "large.npy") != large).item<int>(), 0);
}

TEST(Npy, ReadsOtherWritersForms) {
  const Folder folder;
  const auto read = [&](const std::string& bytes) { return load(folder.write("x.npy", bytes)); };
  EXPECT_SAME(read(npy(header("'|i1'", "(2, 3)", "True"), "\1\2\3\4\5\6")),
              tensor({{1, 3, 5}, {2, 4, 6}}, DType::int8));
  EXPECT_SAME(read(npy(header("'>c8'", "(1,)"), "\x3f\x80\0\0\x40\0\0\0"s, 3)), tensor({1.0 + 2i}));
  EXPECT_SAME(read(npy(R"({"shape":(1L,),"fortran_order":False,u"descr":"<u2"})", "\xfe\xff", 2)),
              tensor({65534}, DType::int32));
  EXPECT_SAME(~read(npy(header("'|b1'", "(2,)"), "\7\0"s)), tensor({false, true}));
}

TEST(Npy, NamesTheFileAndTheCause) {
  const Folder folder;
  const auto read = [&](const std::string& bytes) { return load(folder.write("x.npy", bytes)); };
  EXPECT_ERROR(IoError, "x.npy: it is not an .npy file", read("1,2"));
  EXPECT_ERROR(IoError, "8 bytes expected, 3 found", read(npy(header("'<f4'", "(2,)"), "abc")));
  EXPECT_ERROR(IoError, "more data than the file holds", read(npy(header("'<f4'", "(99999999999, 99999999999)"), "")));
  EXPECT_ERROR(IoError, "object arrays", read(npy(header("'|O'", "(1,)"), "")));
  EXPECT_ERROR(IoError, "structured arrays", read(npy(header("[('a', '<f4')]", "(1,)"), "")));
  EXPECT_ERROR(IoError, "dtype <U2 is not supported", read(npy(header("'<U2'", "(1,)"), "")));
  EXPECT_ERROR(IoError, "expected a size", read(npy(header("'<f4'", "(-1,)"), "")));
  const std::string whole = npy(header("'<f4'", "(1,)"), "abcd");
  for (std::size_t size = 0; size < whole.size(); ++size) EXPECT_ERROR(IoError, "x.npy: ", read(whole.substr(0, size)));
  EXPECT_ERROR(IoError, "none.npy: cannot open it: No such file", load(folder / "none.npy"));
  EXPECT_ERROR(IoError, "extension", load(folder / "x.txt"));
}

TEST(Npy, AFailedSaveKeepsTheOldFile) {
  const Folder folder;
  const std::string path = folder.write("x.npy", "old");
  EXPECT_ERROR(IoError, "meta tensor", save(path, meta_tensor({2})));
  EXPECT_EQ(folder.read("x.npy"), "old");
  EXPECT_EQ(folder.count(), 1);
  std::filesystem::create_symlink(path, folder / "link.npy");
  save(folder / "link.npy", ones({1}));
  EXPECT_SAME(load(path), ones({1}));
}

}  // namespace
}  // namespace argand::test

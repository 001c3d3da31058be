// The libFuzzer targets; the program's name picks one. Bad input may only throw an argand::Error, and from a file only
// an IoError. Each starts from seeds that it writes into the folder ARGAND_FUZZ_CORPUS.

#include <algorithm>
#include <cstdlib>

#include "../io/mat_bytes.h"
#include "../support/folder.h"
#include "argand/argand.h"
#include "argand/decomp/einsum.h"

namespace argand::test {
namespace {

using Seeds = std::vector<std::string>;

const Folder folder;

std::string saved(const std::string& name, const Tensor& tensor) {
  save(folder / name, tensor);
  return folder.read(name);
}

void load_as(const std::string& name, const std::string& bytes) try {
  std::filesystem::remove(folder / name);  // Truncating would make some file systems write to disk.
  const std::string path = folder.write(name, bytes);
  // Every element is read, so that the sanitizer sees a tensor that reaches outside its memory.
  for (const ArrayInfo& member : list_arrays(path, {.max_inflated_bytes = 1 << 24})) {
    if (!member.dtype) continue;
    if (!member.shape.empty())
      load_array(path, member.name, {.dim = -1, .start = 0, .count = 1, .max_inflated_bytes = 1 << 24})
          .to_vector<std::complex<float>>();
    load_array(path, member.name, {.max_inflated_bytes = 1 << 24}).to_vector<std::complex<float>>();
  }
} catch (const IoError&) {
}

Seeds npy_seeds() {
  std::string other = saved("x.npy", ones({2, 3}, DType::int16));
  other.replace(other.find("<i2"), 3, ">u2").replace(other.find("False"), 5, "True ");
  return {other, saved("x.npy", ones({}, DType::complex128)), saved("x.npy", ones({3}, DType::bool_))};
}

Seeds npz_seeds() {
  save_npz(folder / "packed.npz", {{"a", arange(9)}, {"b", ones({2})}}, {.compressed = true});
  return {folder.read("packed.npz"), saved("x.npz", ones({2}))};
}

Seeds container_seeds(const std::string& name) {
  Seeds seeds;
  for (const bool compressed : {false, true}) {
    save_arrays(folder / name, {{"z", ones({2, 3}, DType::complex64)}, {"mask", arange(3) > 0}},
                {.compressed = compressed});
    seeds.push_back(folder.read(name));
  }
  return seeds;
}

Seeds mat_seeds() {
  Seeds seeds = container_seeds("x.mat");
  seeds.push_back(mat::file(
      mat::structure("s", {{"a", mat::matrix(6, {1, 2}, "", mat::element(2, "ab"))}, {"b", mat::element(14, "")}})));
  return seeds;
}

Seeds wav_seeds() {
  save_wav(folder / "x.wav", zeros({3, 2}), 8000, "ri24");
  std::string long_sizes = folder.read("x.wav");
  long_sizes.replace(0, 4, "RF64").replace(12, 4, "ds64");
  return {folder.read("x.wav"), long_sizes, saved("x.wav", ones({2}))};
}

Seeds archive_seeds() {
  return {saved("x.sigmf", ones({3})).substr(0, 3072), saved("x.sigmf.gz", ones({3})), saved("x.sigmf.zip", ones({3}))};
}

Seeds sigmf_seeds() {
  folder.write("x.sigmf-data", std::string(96, '\x81'));
  return {
      R"({"global":{"core:datatype":"cu8","core:num_channels":2,"core:sample_rate":1e6,"core:description":"\u00fc"},
"annotations":[{"core:sample_start":1,"core:sample_count":2,"core:label":"a","core:freq_lower_edge":-1.5,"a:b":[{}]}]})",
      R"({"global":{"core:datatype":"ri32_be","core:dataset":"x.sigmf-data","core:trailing_bytes":8,"core:offset":1},
"captures":[{"core:sample_start":1,"core:header_bytes":4},{"core:sample_start":5,"core:header_bytes":4}]})"};
}

Seeds cfl_seeds() {
  save(folder / "x.cfl", ones({2, 3, 2}));
  return {folder.read("x.hdr"), "# Command\r\nfft\r\n# Dimensions\r\n12\r\n"};
}

// The first line is a datatype, and the rest is the file.
void raw(const std::string& bytes) try {
  std::filesystem::remove(folder / "x.raw");
  const std::size_t end = std::min(bytes.find('\n'), bytes.size());
  const Recording recording(folder.write("x.raw", bytes), bytes.substr(0, end),
                            {.header_bytes = static_cast<int64_t>(end + 1)});
  recording.read(recording.size() / 3).to_vector<std::complex<float>>();
} catch (const IoError&) {
}

Seeds schema_seeds() {
  Seeds schemas;
  for (const OpEntry& op : default_registry()) schemas.push_back(op.schema().text());
  return schemas;
}

void schema(const std::string& text) try { Schema(text).bind({ones({1})}, {}); } catch (const Error&) {
}

// Each leading digit stands for an operand of that rank, and the rest is the equation.
void equation(const std::string& text) try {
  const std::size_t count = std::min({text.find_first_not_of("01234"), text.size(), std::size_t{4}});
  TensorList operands;
  for (const char rank : text.substr(0, count)) operands.push_back(ones(Dims{3, 1, 2, 2}.slice(4 - (rank - '0'), 4)));
  detail::einsum_decomp(text.substr(count), operands, std::nullopt);
} catch (const Error&) {
}

struct Target {
  std::string_view name;
  void (*run)(const std::string& input);
  Seeds (*seeds)();
};

constexpr Target targets[] = {
    {"npy", [](const std::string& bytes) { load_as("x.npy", bytes); }, npy_seeds},
    {"npz", [](const std::string& bytes) { load_as("x.npz", bytes); }, npz_seeds},
    {"sigmf", [](const std::string& bytes) { load_as("x.sigmf-meta", bytes); }, sigmf_seeds},
    {"cfl", [](const std::string& bytes) { load_as("x.hdr", bytes); }, cfl_seeds},
    {"wav", [](const std::string& bytes) { load_as("x.wav", bytes); }, wav_seeds},
    {"archive", [](const std::string& bytes) { load_as("x.sigmf", bytes); }, archive_seeds},
    // Version 7.3 is the HDF5 library's to parse.
    {"mat", [](const std::string& bytes) { load_as("x.mat", bytes.find("HDF") == std::string::npos ? bytes : ""); },
     mat_seeds},
    {"safetensors", [](const std::string& bytes) { load_as("x.safetensors", bytes); },
     [] { return container_seeds("x.safetensors"); }},
    {"raw", raw,
     [] {
       return Seeds{"ci16_be\n12345678", "rf64_le\n12345678", "cu32_le\n12345678"};
     }},
    {"schema", schema, schema_seeds},
    {"einsum", equation, [] {
       return Seeds{"22ij,jk->ik", "43...ij, ...jK", "2ii->i", "120i,ij,->..."};
     }}};

const Target* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
  chosen = std::ranges::find(targets, std::filesystem::path(**argv).filename().native(), &Target::name);
  if (chosen == std::end(targets)) throw ValueError("run this program through a link that is named after a target");
  const char* const corpus = std::getenv("ARGAND_FUZZ_CORPUS");
  int count = 0;
  for (const std::string& seed : chosen->seeds()) {
    if (corpus) std::ofstream(fmt::format("{}/seed-{}", corpus, count++), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen->run(std::string(data, size));
  return 0;
}

}  // namespace argand::test

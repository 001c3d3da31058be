// `stored save FOLDER`, built on the release, writes a file of each format and the schemas of its ops.
// `stored open FOLDER`, built on today's library, must find all of them whole.

#include <argand/argand.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace ag = argand;

namespace {

using ag::DType;

// Multiples of 1/128, which every format holds exactly.
ag::Tensor sample(const ag::Dims& shape, DType dtype) {
  std::vector<std::complex<double>> values(static_cast<std::size_t>(ag::meta_tensor(shape).numel()));
  const double unit = ag::is_inexact(dtype) ? 0x1p-7 : 1;
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = {static_cast<double>(i * 37 % 127) * unit, static_cast<double>(i * 11 % 127) * -unit};
  const ag::Tensor z = ag::reshape(ag::tensor(values), shape);
  return (ag::is_complex(dtype) ? z : ag::real(z)).to(dtype);
}

ag::SigmfMetadata metadata(const std::string& datatype) {
  return {.datatype = datatype,
          .sample_rate = 48'000.5,
          .description = "a \"pass\"",
          .captures = {{.frequency = 437e6, .datetime = "2026-01-02T03:04:05Z"}},
          .annotations = {{.sample_start = 3, .sample_count = 4, .label = "burst"}},
          .other = {{"core:author", "\"Argand\""}}};
}

bool is_same(const ag::SigmfMetadata& a, const ag::SigmfMetadata& b) {
  const auto fields = [](const ag::SigmfMetadata& m) {
    const auto& note = m.annotations.at(0);
    return std::tuple(m.datatype, m.sample_rate, m.description, m.captures.at(0).frequency, m.captures.at(0).datetime,
                      note.sample_start, note.sample_count, note.label, m.other.at("core:author"));
  };
  return fields(a) == fields(b);
}

class Store {
 public:
  explicit Store(bool saves) : saves_(saves) {}

  int run() {
    for (const DType dtype : ag::all_dtypes) {
      const bool widens = dtype == DType::bfloat16 || dtype == DType::complex32;
      for (const ag::Dims& shape : {ag::Dims{}, ag::Dims{0, 2}, ag::Dims{3, 4, 5}}) {
        file(ag::to_string(dtype) + "-" + std::to_string(shape.size()) + ".npy", sample(shape, dtype),
             widens ? ag::compute_dtype(dtype) : dtype);
      }
    }
    for (const char* const extension : {"npz", "cu8", "cs8", "cs16", "cf32", "cfile", "sigmf-meta"})
      file(std::string("signal.") + extension, sample({1000}, DType::complex64), DType::complex64);
    file("signal.cf64", sample({1000}, DType::complex128), DType::complex128);
    file("scan.cfl", sample({3, 4, 5}, DType::complex64), DType::complex64);
    archive("stored.npz", false);
    archive("deflated.npz", true);
    for (const char* const datatype : {"ci16_be", "cu8", "cf32_le", "ri32_le", "ru16_be"}) recordings(datatype);
    schemas();
    std::cout << (saves_ ? "saved" : "opened") << " everything, with " << faults_ << " faults\n";
    return faults_ == 0 ? 0 : 1;
  }

 private:
  void expect(bool holds, const std::string& name) {
    if (!holds) std::cout << name << " has changed\n";
    faults_ += int{!holds};
  }

  void expect(const ag::Tensor& got, const ag::Tensor& want, const std::string& name) {
    expect(got.dtype() == want.dtype() && ag::equal(got, want), name);
  }

  void file(const std::string& name, const ag::Tensor& values, DType read_as) {
    if (saves_) ag::save(name, values);
    expect(ag::load(name), values.to(read_as), name);
  }

  void archive(const std::string& name, bool compressed) {
    const std::map<std::string, ag::Tensor> arrays{{"kspace", ag::mT(sample({40, 50}, DType::complex128))},
                                                   {"mask", sample({7}, DType::bool_)}};
    if (saves_) ag::save_npz(name, arrays, {compressed});
    for (const auto& [key, values] : arrays) expect(ag::load_npz(name).at(key), values, name);
  }

  void recordings(const std::string& datatype) {
    const ag::Tensor values = sample({100, 2}, datatype[0] == 'c' ? DType::complex64 : DType::float32);
    const std::string raw = datatype + ".bin";
    const std::string sigmf = datatype + ".sigmf-meta";
    if (saves_) {
      ag::save_raw(raw, values, datatype);
      ag::save_sigmf(sigmf, values, metadata(datatype));
    }
    expect(ag::Recording(raw, datatype, {.channels = 2}).read(), values, raw);
    expect(ag::Recording(sigmf).read(), values, sigmf);
    expect(is_same(ag::Recording(sigmf).metadata(), metadata(datatype)), sigmf);
  }

  // An op may gain parameters at its end, if they have defaults.
  static bool serves(const ag::Schema& today, const ag::Schema& released) {
    const auto traits = [](const ag::Parameter& p) {
      return std::tuple(p.name, p.type, p.optional, p.keyword_only, p.default_value ? to_string(*p.default_value) : "");
    };
    const auto [rest, unmatched] = std::ranges::mismatch(today.parameters(), released.parameters(), {}, traits, traits);
    return unmatched == released.parameters().end() && today.return_kind() == released.return_kind() &&
           std::all_of(rest, today.parameters().end(), [](const auto& p) { return p.default_value.has_value(); });
  }

  // A call by name takes the first overload that fits, so their order counts too.
  void schemas() {
    const ag::Registry& registry = ag::default_registry();
    const auto place_of = [&](const ag::OpEntry& op) {
      const std::vector<const ag::OpEntry*> overloads = registry.overloads(op.schema().base_name());
      return std::ranges::find(overloads, &op) - overloads.begin();
    };
    if (saves_) {
      std::ofstream list("ops.txt");
      for (const ag::OpEntry& op : registry) list << place_of(op) << op.schema().text() << '\n';
    }
    std::ifstream list("ops.txt");
    int count = 0;
    std::string text;
    for (std::ptrdiff_t place = 0; list >> place && std::getline(list, text); ++count) {
      const ag::Schema released(text);
      const ag::OpEntry* const op = registry.find(released.name());
      expect(op && serves(op->schema(), released) && place_of(*op) == place, text);
    }
    expect(count > 0, "ops.txt");
  }

  bool saves_;
  int faults_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  const std::string command = argc == 3 ? argv[1] : "";
  if (command != "save" && command != "open") {
    std::cerr << "usage: stored save|open FOLDER\n";
    return 2;
  }
  std::filesystem::current_path(argv[2]);
  return Store(command == "save").run();
}

// The fft group, fft_length for lengths of every kind, and fft_single, where the call's own cost shows.

#ifdef ARGAND_BENCH_FFTW
#include <fftw3.h>
#endif

#include <algorithm>
#include <memory>

#include "support/race.h"

namespace argand::bench {
namespace {

// `batch` transforms of the shape `signal`.
struct Workload {
  int batch;
  std::vector<int> signal;
  DType dtype = DType::complex64;

  Dims shape() const { return detail::concat(batch, signal); }
  // By the split-radix count, 4 n log2(n), and half of it for real input.
  Demand demand() const {
    const auto length = static_cast<double>(meta_tensor(signal).numel());
    const double bytes = batch * length * static_cast<double>(element_size(dtype));
    return {2 * bytes, bytes / 2 * std::log2(length)};
  }
};

#ifdef ARGAND_BENCH_FFTW
// Out of place on interleaved memory, where FFTW is fastest. Measuring overwrites the input, which so is set last.
Contender fftw(const Workload& workload, const Tensor& x, const Tensor& model) {
  const Tensor in = x.is_complex() ? Tensor(as_interleaved(x)) : clone(x);
  const Tensor out = as_interleaved(model);
  const auto make = [&]<class From, class To, class Plan>(auto plan_many, void (*execute)(Plan*),
                                                          void (*destroy)(Plan*), From* /*type*/, To* /*type*/,
                                                          auto... direction) {
    const std::shared_ptr<Plan> plan(
        plan_many(static_cast<int>(workload.signal.size()), workload.signal.data(), workload.batch,
                  detail::plane_data<From>(in), nullptr, 1, static_cast<int>(in.numel() / workload.batch),
                  detail::plane_data<To>(out), nullptr, 1, static_cast<int>(out.numel() / workload.batch), direction...,
                  FFTW_MEASURE),
        destroy);
    copy_(in, x);
    return Contender{static_cast<const char*>(fftw_version), [plan, execute, input = in, output = out] {
                       execute(plan.get());
                       return output;
                     }};
  };
  fftwf_complex* const single = nullptr;
  fftw_complex* const twice = nullptr;
  if (workload.dtype == DType::complex128)
    return make(fftw_plan_many_dft, fftw_execute, fftw_destroy_plan, twice, twice, FFTW_FORWARD);
  if (x.is_complex()) return make(fftwf_plan_many_dft, fftwf_execute, fftwf_destroy_plan, single, single, FFTW_FORWARD);
  return make(fftwf_plan_many_dft_r2c, fftwf_execute, fftwf_destroy_plan, static_cast<float*>(nullptr), single);
}
#endif

std::vector<Contender> contenders_for(const Workload& workload) {
  const Tensor x = uniform(workload.shape(), workload.dtype);
  const auto on = [is_2d = workload.signal.size() == 2](const Tensor& input) {
    return [=] { return is_2d ? fft::fft2(input) : input.is_complex() ? fft::fft(input) : fft::rfft(input); };
  };
  std::vector<Contender> contenders = {{"Argand", on(x)}};
#ifdef ARGAND_BENCH_FFTW
  contenders.push_back(fftw(workload, x, on(x)()));
#endif
  add_libtorch(contenders,
               workload.signal.size() == 2 ? "aten::fft_fft2"
               : x.is_complex()            ? "aten::fft_fft"
                                           : "aten::fft_rfft",
               {x});
  if (x.is_complex()) contenders.push_back({"interleaved", on(as_interleaved(x)), false});
  return contenders;
}

void add(const std::string& group, const Workload& workload, const std::string& suffix = "") {
  race(
      group, std::to_string(workload.batch) + "x" + std::to_string(workload.signal[0]) + suffix,
      [=] { return contenders_for(workload); }, 1e-4, workload.demand());
}

const Races races([] {
  for (const auto& [batch, length] :
       {std::pair(1024, 64), {64, 1024}, {1, 1 << 16}, {1, 1 << 20}, {64, 1000}, {64, 1009}})
    add("fft", {batch, {length}});
  add("fft", {1, {1024, 1024}}, "x1024/2d");
  add("fft", {64, {1024}, DType::float32}, "/real");
  add("fft", {64, {1024}, DType::complex128}, "/complex128");

  std::vector<int> lengths = {12, 60, 100, 360, 1000, 1536, 2310, 6561, 10000, 44100, 100000, 1000000,   // Smooth.
                              13, 31, 61,  127, 257,  509,  1009, 4099, 16381, 65537, 262147, 1048573};  // Prime.
  for (int length = 8; length <= 1 << 22; length *= 2) lengths.push_back(length);
  std::ranges::sort(lengths);
  for (const int length : lengths) add("fft_length", {std::max((1 << 16) / length, 1), {length}});
  for (const int length : {8, 64, 1024}) add("fft_single", {1, {length}});
});

}  // namespace
}  // namespace argand::bench

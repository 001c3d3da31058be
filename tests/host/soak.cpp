// argand_soak SECONDS: threads call, compile, fork and change settings at once. Results must hold, and memory stay
// flat.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <random>
#include <thread>

#include "argand/argand.h"
#include "support/float_mode.h"
#include "support/process.h"

namespace argand::test {
namespace {

using In = const Tensor&;
using Clock = std::chrono::steady_clock;
using Bits = std::mt19937;

void require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "argand_soak: wrong in " << what << '\n';
  std::abort();
}

int64_t below(Bits& bits, int64_t count) { return static_cast<int64_t>(bits()) % count; }

Tensor chain(In z, Scalar gain) { return sum(abs2(fft::fft(exp(z) * gain + z)), {-1}); }

// Each lent thread is new, and joined before the call returns.
struct ShortLivedThreads final : HostThreads {
  void lend(int /*count*/, Task task) noexcept override {
    const std::jthread helper(task);
    task();
  }
};

class Soak {
 public:
  Soak() { prepared_.prepare(1, 200, audio_out_, input_[0][Slice(0, 200)]); }

  void call(Bits& bits) {
    const FloatMode mode(below(bits, 2) == 0, below(bits, 2) == 0 ? FE_UPWARD : FE_TONEAREST);
    require(equal(chain(input_, 2), spectra_) && equal(matmul(input_, mH(input_)), gram_), "eager ops");
    const Tensor line = flatten(input_)[Slice(0, 1 + below(bits, 9000))];
    require(allclose(fft::ifft(fft::fft(line)), line, 1e-4, 1e-4), "an FFT");
  }

  void compile_anew(Bits& bits) {
    const Tensor z = input_[{Slice(0, 1 + below(bits, 40)), Slice(0, 1 + below(bits, 40))}];
    const Tensor out = empty({z.size(0)});
    shared_.into(out, z, 0.5);
    require(equal(out, chain(z, 0.5)), "a shared compiled function");
    if (below(bits, 8) == 0)
      require(equal(compile([](In x) { return x * x - x; })(z), z * z - z), "a new compiled function");
  }

  void play(Bits& bits) {
    const Slice block(0, 1 + below(bits, 200));
    prepared_.into(audio_out_[block], input_[0][block]);
    require(equal(audio_out_[block], fft::fft(input_[0][block]) * 2), "a prepared function");
  }

  void start_others(Bits& bits) {
    std::jthread([&] { compile_anew(bits); }).join();
#ifdef ARGAND_SANITIZED  // A child may find the sanitizer's own allocator locked, so it must not allocate.
    const auto in_child = [] { return cached_bytes() >= 0; };
#else
    const auto in_child = [&] { return call(bits), compile_anew(bits), true; };
#endif
    require(holds_in_child(in_child), "a forked child");
  }

  void change_settings(Bits& bits) {
    switch (below(bits, 4)) {
      case 0: set_num_threads(static_cast<int>(1 + below(bits, 6))); break;
      case 1: set_cache_limit(below(bits, 4) << 23); break;
      case 2: set_host_threads(below(bits, 4) == 0 ? &lent_ : nullptr); break;
      default: empty_cache();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(below(bits, 40)));
  }

 private:
  Tensor input_ = randn({96, 1000}, DType::complex64);
  Tensor spectra_ = chain(input_, 2);
  Tensor gram_ = matmul(input_, mH(input_));
  Tensor audio_out_ = empty({200}, DType::complex64);
  Compiled<Tensor(Tensor, Scalar)> shared_ = chain;
  Compiled<Tensor(Tensor)> prepared_ = [](In z) { return fft::fft(z) * 2; };
  ShortLivedThreads lent_;
};

int run(double seconds) {
  Soak soak;
  std::atomic<int64_t> steps = 0;
  std::vector<std::jthread> threads;
  for (const auto step : {&Soak::call, &Soak::call, &Soak::compile_anew, &Soak::compile_anew, &Soak::play,
                          &Soak::start_others, &Soak::change_settings}) {
    threads.emplace_back([&, step, seed = threads.size()](const std::stop_token& stop) {
      for (Bits bits(seed); !stop.stop_requested(); ++steps) (soak.*step)(bits);
    });
  }
  long most[4] = {};
  for (long& in_quarter : most) {
    for (const auto start = Clock::now(); Clock::now() - start < std::chrono::duration<double>(seconds / 4);) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      in_quarter = std::max(in_quarter, process_bytes(true));
    }
    std::cout << steps << " steps, at most " << (in_quarter >> 20) << " MiB" << std::endl;
  }
  threads.clear();
  set_host_threads(nullptr);
  require(has_workers_up_to(num_threads() - 1), "the number of workers");
  require(seconds < 60 || most[3] <= most[1] + most[1] / 8, "memory, which grows");
  return 0;
}

}  // namespace
}  // namespace argand::test

int main(int argc, char** argv) { return argand::test::run(argc > 1 ? std::atof(argv[1]) : 600); }

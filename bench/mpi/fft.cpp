// A 3-D FFT and its inverse over MPI_COMM_WORLD, against FFTW-MPI: argand_mpi_bench [SIDE]

#if __has_include(<fftw3-mpi.h>)  // Linting does not need the peer.

#include <argand/distributed.h>
#include <fftw3-mpi.h>

#include <iostream>

namespace ag = argand;

namespace {

// Of the slowest rank.
double seconds_of(const std::function<void()>& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime() - start;
}

// FFTW at its best: measured plans, on memory that is already there, with the spectrum left transposed and no scaling.
class Peer {
 public:
  Peer(int64_t side, bool in_place) {
    std::ptrdiff_t rows = 0;
    std::ptrdiff_t first = 0;
    const auto count =
        static_cast<std::size_t>(fftwf_mpi_local_size_3d(side, side, side, MPI_COMM_WORLD, &rows, &first));
    const auto allocate = [&] {
      fftwf_complex* const data = fftwf_alloc_complex(count);
      return ag::from_blob(reinterpret_cast<std::complex<float>*>(data), {rows, side, side}, {},
                           std::shared_ptr<void>(data, fftwf_free));
    };
    field = allocate();
    spectrum = in_place ? field : allocate();
    const auto plan = [&](const ag::Tensor& from, const ag::Tensor& to, int sign, unsigned flags) {
      const auto data = [](const ag::Tensor& x) {
        return reinterpret_cast<fftwf_complex*>(x.data<std::complex<float>>());
      };
      return Plan(fftwf_mpi_plan_dft_3d(side, side, side, data(from), data(to), MPI_COMM_WORLD, sign,
                                        flags | FFTW_MEASURE | FFTW_DESTROY_INPUT),
                  fftwf_destroy_plan);
    };
    forward_ = plan(field, spectrum, FFTW_FORWARD, FFTW_MPI_TRANSPOSED_OUT);
    backward_ = plan(spectrum, field, FFTW_BACKWARD, FFTW_MPI_TRANSPOSED_IN);
  }

  void forward() const { fftwf_execute(forward_.get()); }
  void backward() const { fftwf_execute(backward_.get()); }

  ag::Tensor field;
  ag::Tensor spectrum;

 private:
  using Plan = std::shared_ptr<fftwf_plan_s>;

  Plan forward_;
  Plan backward_;
};

void check_equal(const ag::Tensor& a, const ag::Tensor& b) {
  if ((ag::linalg::vector_norm(a - b) > 1e-5 * ag::linalg::vector_norm(b)).item<bool>())
    throw ag::ValueError("Argand and FFTW give different results");
}

void race(const ag::dist::Group& group, int64_t side) {
  if (side < 1 || side % group.size() != 0) throw ag::ValueError("the side must be a multiple of the rank count");
  const ag::dist::Sharded field = ag::dist::randn(group, {side, side, side}, 0, {.dtype = ag::DType::complex64});
  const Peer peers[] = {{side, true}, {side, false}};
  check_equal(ag::dist::ifftn(ag::dist::fftn(field)).local(), field.local());
  for (const Peer& peer : peers) {
    ag::copy_(peer.field, field.local());
    peer.forward();
    check_equal(ag::transpose(ag::dist::reshard(ag::dist::fftn(field), 1).local(), 0, 1), peer.spectrum);
  }
  double own = HUGE_VAL;
  double others[] = {HUGE_VAL, HUGE_VAL};
  for (int repeat = 0; repeat < 15; ++repeat) {
    own = std::min(own, seconds_of([&] { ag::dist::ifftn(ag::dist::fftn(field)); }));
    for (int i = 0; i < 2; ++i) {
      ag::copy_(peers[i].field, field.local());
      others[i] = std::min(others[i], seconds_of([&] { peers[i].forward(), peers[i].backward(); }));
    }
  }
  if (group.rank() > 0) return;
  std::cout << fmt::format(
      "{}^3 on {} ranks: Argand {:.1f} ms; {} in place {:.1f} ms, out of place {:.1f} ms; ratio {:.2f}\n", side,
      group.size(), 1000 * own, static_cast<const char*>(fftwf_version), 1000 * others[0], 1000 * others[1],
      std::min(others[0], others[1]) / own);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  fftwf_mpi_init();
  int status = 0;
  try {
    const ag::dist::Group group(MPI_COMM_WORLD);
    ag::dist::together(group, [&] { race(group, argc > 1 ? std::atoi(argv[1]) : 256); });
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    status = 1;
  }
  MPI_Finalize();
  return status;
}

#endif

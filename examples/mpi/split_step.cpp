// mpirun -n 4 split_step FOLDER [STEPS [SIDE]]
//
// A Bose-Einstein condensate sloshes in a harmonic trap: i u_t = -laplacian(u) / 2 + r^2 u / 2 + g |u|^2 u, by the
// split-step method. It keeps a checkpoint in FOLDER, and goes on from there on any number of ranks. Whatever g is, the
// centre of mass swings as cos(t), which checks the result.

#include <argand/distributed.h>

#include <filesystem>
#include <iostream>
#include <numbers>

namespace ag = argand;
namespace dist = argand::dist;
using namespace std::complex_literals;

namespace {

constexpr double width = 12;
constexpr double dt = 0.02;
constexpr double repulsion = 10;
constexpr double displacement = 1;
constexpr int64_t steps_between_checkpoints = 25;

std::string checkpoint(const std::string& folder, int64_t step) {
  return folder + "/field-" + std::to_string(step) + ".npy";
}

// The last one up to `step`, or 0.
int64_t last_saved(const std::string& folder, int64_t step) {
  while (step > 0 && !std::filesystem::exists(checkpoint(folder, step))) --step;
  return step;
}

bool simulate(const dist::Group& group, const std::string& folder, int64_t steps, int64_t side) {
  if (steps < 0 || side < 1) throw ag::ValueError("STEPS must be 0 or more, and SIDE 1 or more");
  const double dx = width / static_cast<double>(side);
  // Every rank has these lines whole, and map cuts them to fit.
  const ag::Tensor z = ag::arange(side) * dx - width / 2;
  const ag::Tensor y = ag::unsqueeze(z, 1);
  const ag::Tensor x = ag::unsqueeze(y, 1);
  const ag::Tensor along_z = ag::exp(-0.5i * dt * ag::square(2 * std::numbers::pi * ag::fft::fftfreq(side, dx)));
  const ag::Tensor along_y = ag::unsqueeze(along_z, 1);
  const ag::Tensor along_x = ag::unsqueeze(along_y, 1);
  const auto half_kick = ag::compile([](ag::Tensor u, ag::Tensor a, ag::Tensor b, ag::Tensor c) {
    return u * ag::exp(-0.5i * dt * ((a * a + b * b + c * c) / 2 + repulsion * ag::abs2(u)));
  });
  const auto drift = ag::compile([](ag::Tensor u, ag::Tensor a, ag::Tensor b, ag::Tensor c) { return u * a * b * c; });
  const auto cloud = [&](const ag::TensorList& at) {
    const ag::Tensor squares = ag::square(z[at[0]] - displacement) + ag::square(z[at[1]]) + ag::square(z[at[2]]);
    return (ag::exp(-squares / 2) / std::pow(std::numbers::pi, 0.75)).to(ag::DType::complex64);
  };

  if (group.rank() == 0) std::filesystem::create_directories(folder);
  int64_t saved = last_saved(folder, steps);
  dist::Sharded field = saved > 0 ? dist::load(group, checkpoint(folder, saved), 0)
                                  : dist::from_function(group, {side, side, side}, 0, cloud);
  if (group.rank() == 0) std::cout << "from step " << saved << " on " << group.size() << " ranks\n";
  for (int64_t step = saved + 1; step <= steps; ++step) {
    field = dist::map(half_kick, field, x, y, z);
    field = dist::fftn(field);
    field = dist::map(drift, field, along_x, along_y, along_z);
    field = dist::ifftn(field);
    field = dist::map(half_kick, field, x, y, z);
    if (step % steps_between_checkpoints != 0 && step < steps) continue;
    dist::save(checkpoint(folder, step), field);
    if (group.rank() == 0) std::filesystem::remove(checkpoint(folder, saved));
    saved = step;
  }

  const auto moment = [](const ag::Tensor& u, const ag::Tensor& place) { return ag::abs2(u) * place; };
  const double centre = dist::sum(dist::map(moment, field, x)).item<double>() * dx * dx * dx;
  const double exact = displacement * std::cos(static_cast<double>(steps) * dt);
  if (group.rank() == 0)
    std::cout << "centre after " << steps << " steps: " << centre << "; exact: " << exact << "; "
              << group.traffic().exchanges << " exchanges\n";
  return std::abs(centre - exact) < 1e-3;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: mpirun -n RANKS split_step FOLDER [STEPS [SIDE]]\n";
    return 2;
  }
  MPI_Init(&argc, &argv);
  const dist::Group group(MPI_COMM_WORLD);
  int status = 2;
  try {
    // Whatever fails on one rank is then caught on all, so that all reach MPI_Finalize.
    status = dist::together(group, [&] {
      return simulate(group, argv[1], argc > 2 ? std::stoi(argv[2]) : 100, argc > 3 ? std::stoi(argv[3]) : 64) ? 0 : 1;
    });
  } catch (const std::exception& error) {
    if (group.rank() == 0) std::cerr << "split_step: " << error.what() << '\n';
  }
  MPI_Finalize();
  return status;
}

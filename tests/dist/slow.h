#pragma once

// What `./dev check mpi` adds. Each is run by name.

#include <fstream>
#include <sstream>

#include "dist/files.h"
#include "dist/support.h"

namespace argand::test {

inline std::string setting(const char* name) {
  const char* const value = std::getenv(name);
  if (!value) throw ValueError(std::string("set ") + name);
  return value;
}

// qsim's circuit_q24: the count of qubits, and then a moment, a gate and its qubits on each line.
TEST(Slow, TheCircuitOf24Qubits) {
  const std::complex p = 0.5 + 0.5i;
  const std::map<std::string, Tensor> gates{{"h", tensor({{1, 1}, {1, -1}}, DType::float64) / std::sqrt(2)},
                                            {"x_1_2", tensor({{p, std::conj(p)}, {std::conj(p), p}})},
                                            {"y_1_2", tensor({{p, -p}, {p, p}})},
                                            {"t", tensor({1.0 + 0i, std::sqrt(1i)})},
                                            {"cz", tensor({1, 1, 1, -1})}};
  std::ifstream file(setting("ARGAND_CIRCUIT"));
  int64_t qubits = 0;
  ASSERT_TRUE(file >> qubits);
  const Sharded state = dist::from_function(world(), Dims::filled(qubits, 2), {0, 1}, [](const TensorList& bits) {
    Tensor amplitude = ones({}, DType::complex64);
    for (const Tensor& bit : bits) amplitude = amplitude * (bit == 0);
    return amplitude;
  });
  int count = 0;
  const dist::Traffic traffic = traffic_of([&] {
    for (std::string moment, name, rest; file >> moment >> name && std::getline(file, rest); ++count) {
      Dims dims;
      std::istringstream numbers(rest);
      for (int64_t qubit = 0; numbers >> qubit;) dims.push_back(qubits - 1 - qubit);
      const Tensor& gate = gates.at(name);
      gate.dim() == 1 ? dist::apply_diagonal_(state, gate, dims) : dist::apply_matrix_(state, gate, dims);
    }
  });
  EXPECT_EQ(count, 1257);
  EXPECT_EQ(traffic.bytes, traffic.exchanges * 8 * state.numel() / 2);
  EXPECT_NEAR(dist::vector_norm(state).item<double>(), 1, 1e-4);
  const Tensor whole = dist::gather(state, 0);
  if (world().rank() > 0) return;
  const Tensor first = slice(flatten(whole), 0, 0, 3);
  std::cout << traffic.exchanges << " exchanges; " << first << '\n';
  EXPECT_TRUE(
      is_near(first, tensor({1.03113e-4 + 7.135e-6i, 9.1424e-5 + 2.99710e-4i, -1.11308e-4 + 4.4226e-5i}), 3e-5));
}

// A count of 2^32 and more would silently wrap as an int.
TEST(Slow, APartOfOver2To32Elements) {
  ASSERT_EQ(world().size(), 2);
  const dist::Group group(MPI_COMM_WORLD, {.message_bytes = 1 << 28});
  const int64_t count = (int64_t{1} << 32) + 251;
  const Tensor part = empty({is_last_rank() ? 0 : count}, DType::uint8);
  const auto rows_of = [&](const Tensor& line) { return view(slice(line, 0, count % 251), {-1, 251}); };
  const Tensor pattern = arange(251, DType::uint8);
  if (!is_last_rank()) copy_(rows_of(zero_(part)), pattern);
  const Sharded moved = dist::reshard(dist::from_local(group, part, 0), Split::with_lengths(0, {{0, count}}));
  EXPECT_EQ(group.traffic().bytes, is_last_rank() ? 0 : count);
  EXPECT_EQ(dist::sum(moved).item<int64_t>(), count / 251 * (250 * 251 / 2));
  if (!is_last_rank()) return;
  EXPECT_TRUE(is_near(amin(rows_of(moved.local()), 0), pattern));
  EXPECT_TRUE(is_near(amax(rows_of(moved.local()), 0), pattern));
}

TEST(Slow, PartsOnADevice) {
  const Device device(setting("ARGAND_TEST_DEVICE"));
  const Device own = world().rank() == 1 ? Device() : device;  // Ranks need not be alike.
  const Tensor whole = Chooser().tensor({8, 6, 4}, DType::complex64);
  const Sharded x = dist::shard(world(), whole.to(own), 0);
  const Sharded spectrum = dist::fftn(x);
  EXPECT_EQ(spectrum.local().device(), own);
  EXPECT_TRUE(holds(spectrum, fft::fftn(whole), 1e-6));
  EXPECT_TRUE(holds(dist::irfftn(spectrum), fft::irfftn(fft::fftn(whole)), 1e-6));
  const Tensor prime = slice(flatten(whole), 0, 0, 31);
  EXPECT_TRUE(holds(dist::fftn(dist::shard(world(), prime.to(own), 0)), fft::fft(prime), 1e-6));
  EXPECT_TRUE(is_near(dist::vdot(x, x), sum(conj(whole) * whole), 1e-6));
  EXPECT_TRUE(is_near(dist::halo(x, 1), dist::halo(dist::shard(world(), whole, 0), 1)));
  const auto twice = [](const Sharded& v) { return dist::map([](const Tensor& z) { return 2 * z; }, v); };
  EXPECT_TRUE(holds(dist::cg(twice, x).x, whole / 2, 1e-6));
  const Tensor weights = abs2(flatten(whole).to(DType::complex128));
  EXPECT_TRUE(is_near(dist::sample_outcomes(x, 20, {Generator(1)}), multinomial(weights, 20, true, {Generator(1)})));
  const CommonFolder folder;
  dist::save(folder / "x.npy", dist::apply_diagonal_(x, arange(8), 0));
  EXPECT_TRUE(is_near(load(folder / "x.npy"), whole * view(arange(8), {8, 1, 1})));
  const DeviceScope scope(own);
  const Sharded noise = dist::rand(world(), {5, 7}, 1, {Generator(2)});
  EXPECT_EQ(noise.local().device(), own);
  EXPECT_TRUE(holds(noise, rand({5, 7}, {Generator(2)}).to(Device())));
}

// with_numpy.py reads what these two leave.
TEST(Slow, TransformsAFile) {
  const std::string path = setting("ARGAND_TEST_FILE");
  dist::save(path, dist::fftn(dist::load(world(), path, {0, 1})));
}

TEST(Slow, DiesWhileSaving) {
  const Sharded x = dist::randn(world(), {1 << 20}, 0);
  const FullDisk fatal([](int /*signal*/) { std::raise(SIGKILL); });
  dist::save(setting("ARGAND_TEST_FILE"), x);
}

}  // namespace argand::test

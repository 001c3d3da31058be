#pragma once

// Gates and measurements on a state vector, which has a dimension for each qubit.

#include <bit>
#include <map>

#include "argand/dist/random.h"
#include "argand/dist/reduction.h"
#include "argand/dist/runs.h"
#include "argand/ops/indexing.h"
#include "argand/ops/literal.h"
#include "argand/ops/order.h"
#include "argand/ops/pointwise.h"
#include "argand/ops/signal.h"
#include "argand/ops/state.h"

namespace argand::detail::mpi {

/// A partition in which each of `dims` is whole wherever a part is not empty. Which dimension is split in its place is
/// drawn at random among the most even: the one used longest ago is the next that a sweep over the qubits needs, and
/// with any fixed choice two gates could take it from each other forever.
inline Partition with_whole(Partition partition, const Dims& dims, std::minstd_rand& evictions) {
  const Dims shape = partition.shape();
  for (const int64_t from : dims) {
    const int64_t parts = partition.parts(from);
    if (parts == 1) continue;
    std::vector<int64_t> best;
    for (const int64_t to : other_dims(dims, shape.size())) {
      if (!partition.is_whole(to)) continue;
      const double gain = best.empty() ? 0 : imbalance(shape[best[0]], parts) - imbalance(shape[to], parts);
      if (gain > 0) best.clear();
      if (gain >= 0) best.push_back(to);
    }
    partition = best.empty() ? partition.with_lengths(from, with_entry(Dims::filled(parts, 0), 0, shape[from]))
                             : partition.moved(from, best[evictions() % best.size()]);
  }
  return partition;
}

/// The probabilities of a stretch of amplitudes, but for their total.
inline Tensor weights_of(const Tensor& run) { return flatten(abs2(run.to(widest_of_kind(run.dtype())))); }

/// The total of each rank's `own` runs, by where they start in the whole.
inline std::map<int64_t, double> weights_of_runs(Ranks& ranks, const Tensor& part, const std::map<int64_t, Box>& own) {
  const std::vector<std::size_t> counts = ranks.gather(std::vector{own.size()});
  const auto before = [&](int rank) { return std::accumulate(counts.begin(), counts.begin() + rank, std::size_t{0}); };
  std::vector<int64_t> pairs(2 * before(ranks.size));  // Each is zero on all ranks but one.
  std::size_t next = 2 * before(ranks.rank);
  for (const auto& [start, run] : own) {
    pairs[next++] = start;
    pairs[next++] = std::bit_cast<int64_t>(argand::sum(weights_of(window(part, run))).item<double>());
  }
  ranks.add_up(pairs.data(), std::ssize(pairs));
  std::map<int64_t, double> weights;
  for (std::size_t i = 0; i < pairs.size(); i += 2) weights.emplace(pairs[i], std::bit_cast<double>(pairs[i + 1]));
  return weights;
}

/// Inverts the cumulative distribution: first over the runs of all ranks, and then within a run, on its own rank.
inline Tensor draw_indices(Ranks& ranks, const Shard& x, const Tensor& uniform) {
  const Box box = x.partition.box(ranks.rank);
  std::map<int64_t, Box> own;
  for_each_run(box, x.partition.shape(), 4 * tile_elements,
               [&](const Box& run, int64_t start) { own.emplace(start, run.within(box)); });
  std::vector<int64_t> starts;
  std::vector<double> edges{0};
  for (const auto& [start, weight] : weights_of_runs(ranks, x.part, own)) {
    starts.push_back(start);
    edges.push_back(edges.back() + weight);
  }
  const double whole = edges.back();
  ARGAND_CHECK(std::isfinite(whole) && whole > 0, ValueError,
               "the squares of the amplitudes add up to {}, but must be finite and above 0", whole);
  for (double& edge : edges) edge /= whole;

  struct Shots {
    std::vector<int64_t> numbers;
    std::vector<double> shares;  // Of the run's weight, from 0 to under 1.
  };
  std::map<int64_t, Shots> by_run;
  for (int64_t shot = 0; shot < uniform.numel(); ++shot) {
    const double drawn = uniform.data<double>()[shot];
    const auto below = std::ranges::upper_bound(edges, drawn) - 1;
    const int64_t start = starts.begin()[below - edges.begin()];
    if (!own.contains(start)) continue;
    by_run[start].numbers.push_back(shot);
    by_run[start].shares.push_back((std::min)((drawn - below[0]) / (below[1] - below[0]), 1 - 0x1p-53));
  }
  const Tensor indices = zeros(uniform.shape(), DType::int64);
  for (const auto& [start, shots] : by_run) {
    const Tensor totals = cumsum(weights_of(window(x.part, own.at(start)).to(Device())), 0);
    const Tensor places = searchsorted(totals / totals[-1], tensor(shots.shares, DType::float64), {.right = true});
    index_copy_(indices, 0, tensor(shots.numbers), places + start);
  }
  ranks.add_up(indices.data<int64_t>(), indices.numel());
  return indices;
}

}  // namespace argand::detail::mpi

namespace argand::dist {

/// As `argand::apply_matrix_`. If any of `dims` is split, one exchange splits others in their place, and `state` stays
/// so. Its `local()` is then a new tensor.
inline Sharded apply_matrix_(const Sharded& state, const Tensor& matrix, const Dims& dims) {
  using namespace detail::mpi;
  return collective(state.group(), "dist::apply_matrix_", [&](Ranks& ranks) {
    const Shard& before = operand(ranks, state);
    argand::apply_matrix_(model_of(state), meta_tensor(matrix.shape(), matrix.dtype()), dims);
    detail::check_has_data(matrix, "a gate");
    detail::check_writable(before.part);
    const Tensor gate = matrix.to(before.part.device());
    const Dims chosen = detail::wrap_dims(dims, state.dim());
    ranks.note("dims {}", chosen);
    std::minstd_rand evictions = state.state().evictions;
    auto after = std::make_unique<Shard>(repartitioned(ranks, before, with_whole(before.partition, chosen, evictions)));
    ranks.agree();  // No rank changes its part unless all can.
    state.state().shard = std::move(after);
    state.state().evictions = evictions;
    if (state.local().numel() > 0) argand::apply_matrix_(state.local(), gate, chosen);
    return state;
  });
}

/// `apply_matrix_` of the matrix with this `diagonal`, which needs no exchange.
inline Sharded apply_diagonal_(const Sharded& state, const Tensor& diagonal, const Dims& dims) {
  using namespace detail::mpi;
  return collective(state.group(), "dist::apply_diagonal_", [&](Ranks& ranks) {
    const Shard& x = operand(ranks, state);
    argand::apply_diagonal_(model_of(state), meta_tensor(diagonal.shape(), diagonal.dtype()), dims);
    const Dims chosen = detail::wrap_dims(dims, state.dim());
    const Dims sizes = detail::pick(state.shape(), chosen);
    detail::check_has_data(diagonal, "a gate");
    detail::check_writable(x.part);
    const Tensor entries = reshape(diagonal.to(compute_dtype(state.dtype())).to(x.part.device()),
                                   detail::concat(sizes, Dims::filled(state.dim() - chosen.size(), 1)));
    const Tensor spread = movedim(entries, Dims::range(0, chosen.size()), chosen);
    const Tensor factors = window(spread, before_broadcast(x.partition.box(ranks.rank), spread.shape()));
    ranks.note("dims {}", chosen);
    ranks.agree();
    mul_(x.part, factors);
    return state;
  });
}

/// The int64 row-major indices of `shots` measurements of all qubits, on the host. The state need not be normalised,
/// and does not change. All ranks get the same ones, by rank 0's generator; to rounding, they are those of
/// `multinomial`.
inline Tensor sample_outcomes(const Sharded& state, int64_t shots, const GeneratorOptions& options = {}) {
  using namespace detail::mpi;
  return collective(state.group(), "dist::sample_outcomes", [&](Ranks& ranks) {
    ARGAND_CHECK(shots >= 0, ValueError, "shots is {}, but must be 0 or more", shots);
    ARGAND_CHECK(is_inexact(state.dtype()), TypeError, "the state is {}, but must be floating point or complex",
                 state.dtype());
    ranks.note("{} shots", shots);
    const Shard& x = operand(ranks, state);
    const DeviceScope on_host{Device()};
    const Generator& own = options.generator ? *options.generator : default_generator();
    const Tensor uniform = argand::rand({shots}, {first_ranks(ranks, own), DType::float64});
    const Tensor indices = draw_indices(ranks, repartitioned(ranks, x, with_few_runs(x.partition)), uniform);
    own.advance(backend::counters_for(shots, sizeof(double)));
    return indices;
  });
}

}  // namespace argand::dist

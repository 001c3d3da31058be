#pragma once

// The one way that elements move: each rank wants a box, and gets it from those that have its pieces.

#include <functional>

#include "argand/dist/sharded.h"
#include "argand/ops/copy.h"

namespace argand::detail::mpi {

/// Elements to send. They may be made a slab at a time, while the last messages of the slab before are on their way.
struct Supply {
  const Partition& partition;
  DType dtype;
  Device device;
  std::function<Tensor(const Box&)> make;  ///< Gives a slab, whose box counts from the start of the rank's part.
  int64_t dim = 0;                         ///< Slabs are cut along this,
  int64_t thickness = INT64_MAX;           ///< and have at most so many entries.

  static Supply of(const Shard& x) {
    return {x.partition, x.part.dtype(), x.part.device(), [&x](const Box& slab) { return window(x.part, slab); }};
  }
};

/// A box for each rank. Beyond the tensor's ends are zeros, or else its periodic images.
struct Demand {
  std::vector<Box> boxes;
  bool is_periodic = false;

  /// Each image of the box of `rank` that meets the tensor.
  std::vector<Box> images(int rank, const Dims& shape) const {
    std::vector<Box> all{boxes.begin()[rank]};
    for (int64_t dim = 0; is_periodic && dim < shape.size(); ++dim) {
      const int64_t period = shape[dim];
      for (Box image : std::exchange(all, {})) {
        int64_t& start = image.start[dim];
        while (start < 0) start += period;
        for (; start + image.shape[dim] > 0; start -= period) all.push_back(image);
      }
    }
    return all;
  }
};

class Exchange {
 public:
  /// It plans and allocates all that `run` needs.
  Exchange(Ranks& ranks, const Supply& supply, const Demand& demand) : ranks_(ranks), supply_(supply) {
    const std::vector<Box> parts = supply.partition.boxes();
    const Box whole = Box::whole(supply.partition.shape());
    const Box& wanted = demand.boxes.begin()[ranks.rank];
    result_ = make_tensor(wanted.shape, supply.dtype, false, supply.device);
    if (!demand.is_periodic && !contains(whole, wanted)) zero_(result_);

    std::vector<std::vector<Box>> images;
    for (int rank = 0; rank < ranks.size; ++rank) {
      images.push_back(demand.images(rank, whole.shape));
      for (const Box& image : images.back()) moves_ |= !contains(parts.begin()[rank], intersection(image, whole));
    }
    const int64_t longest = (std::ranges::max)(supply.partition.lengths(supply.dim));
    for (int64_t round = 0; round < ceil_div(longest, supply.thickness); ++round) plan_round(parts, images, round);
    allocate_stages();
    ranks.note("an exchange of {} {}", supply.dtype, supply.partition.text());
  }

  Tensor run() {
    ranks_.agree();
    ranks_.traffic.exchanges += moves_;
    for (const Round& round : rounds_) {
      Tensor slab;
      attempt([&] { slab = supply_.make(round.slab); });
      for (const Step& step : round.steps) start(step, slab);
      for (const Overlap& kept : round.kept) attempt([&] { copy_(window(result_, kept.to), window(slab, kept.from)); });
    }
    for (std::size_t i = 0; i < slots_.size(); ++i) finish(next_slot());
    if (failure_) std::rethrow_exception(failure_);
    return result_;
  }

 private:
  static constexpr std::size_t steps_in_flight = 4;

  // Common elements, as a box in the slab and one in the result.
  struct Overlap {
    Box from;
    Box to;
  };
  struct Message {
    int peer = MPI_PROC_NULL;
    int bytes = 0;
    Box box = {};
  };
  // All ranks take their steps in one order, so the oldest step that any waits for can always end.
  struct Step {
    Message out;
    Message in;
  };
  struct Round {
    Box slab;
    std::vector<Overlap> kept = {};
    std::vector<Step> steps = {};
  };
  // The host memory of one message, as whole planes.
  struct Stage {
    Tensor as(const Dims& shape, DType dtype) const {
      const Plane& re = memory.impl().planes[0];
      return make_tensor(shape, row_major_strides(shape), dtype, re, {re.storage, checked_numel(shape)});
    }

    Tensor memory;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  struct Slot {
    Stage out;
    Stage in;
    const Step* step = nullptr;
  };

  static std::vector<Overlap> overlaps(const Box& slab, const std::vector<Box>& images) {
    std::vector<Overlap> all;
    for (const Box& image : images) {
      const Box both = intersection(slab, image);
      if (both.numel() > 0) all.push_back({both.within(slab), both.within(image)});
    }
    return all;
  }

  std::vector<Message> messages(const std::vector<Overlap>& common, Box Overlap::*side, int peer) const {
    const int64_t size = element_size(supply_.dtype);
    std::vector<Message> all;
    for (const Overlap& overlap : common) {
      for_each_tile(overlap.*side, ranks_.message_bytes / size, [&](const Box& tile) {
        all.push_back({peer, static_cast<int>(tile.numel() * size), tile});
      });
    }
    return all;
  }

  void plan_round(const std::vector<Box>& parts, const std::vector<std::vector<Box>>& images, int64_t number) {
    const auto slab_of = [&](int rank) {
      const Box& part = parts.begin()[rank];
      const int64_t first = (std::min)(number * supply_.thickness, part.shape[supply_.dim]);
      return part.narrowed(supply_.dim, first, (std::min)(supply_.thickness, part.shape[supply_.dim] - first));
    };
    const int own = ranks_.rank;
    const Box slab = slab_of(own);
    Round round{slab.within(parts.begin()[own]), overlaps(slab, images.begin()[own])};
    for (int shift = 1; shift < ranks_.size; ++shift) {
      const int to = (own + shift) % ranks_.size;
      const int from = (own + ranks_.size - shift) % ranks_.size;
      std::vector<Message> out = messages(overlaps(slab, images.begin()[to]), &Overlap::from, to);
      std::vector<Message> in = messages(overlaps(slab_of(from), images.begin()[own]), &Overlap::to, from);
      out.resize((std::max)(out.size(), in.size()));
      in.resize(out.size());
      for (std::size_t i = 0; i < out.size(); ++i) round.steps.push_back({out[i], in[i]});
    }
    rounds_.push_back(std::move(round));
  }

  void allocate_stages() {
    int longest = 0;
    std::size_t steps = 0;
    for (const Round& round : rounds_) {
      for (const Step& step : round.steps) longest = (std::max)({longest, step.out.bytes, step.in.bytes});
      steps += round.steps.size();
    }
    slots_.resize((std::min)(steps, steps_in_flight));
    for (Slot& slot : slots_) {
      for (Stage* stage : {&slot.out, &slot.in})
        stage->memory = make_tensor({longest / plane_size(supply_.dtype)}, real_dtype(supply_.dtype));
    }
  }

  Slot& next_slot() { return slots_[turn_++ % slots_.size()]; }

  // After a failure a rank still sends and receives, so that the others end too.
  template <class Work>
  void attempt(const Work& work) noexcept try {
    if (!failure_) work();
  } catch (...) {
    failure_ = std::current_exception();
  }

  void start(const Step& step, const Tensor& slab) {
    Slot& slot = next_slot();
    finish(slot);
    slot.step = &step;
    const Message& out = step.out;
    MPI_Irecv(plane_data(slot.in.memory), step.in.bytes, MPI_BYTE, step.in.peer, 0, ranks_.comm, &slot.in.request);
    if (out.bytes == 0) return;
    attempt([&] { copy_(slot.out.as(out.box.shape, supply_.dtype), window(slab, out.box)); });
    MPI_Isend(plane_data(slot.out.memory), out.bytes, MPI_BYTE, out.peer, 0, ranks_.comm, &slot.out.request);
    ranks_.traffic.messages += 1;
    ranks_.traffic.bytes += out.bytes;
  }

  void finish(Slot& slot) {
    if (!slot.step) return;
    const Message& in = std::exchange(slot.step, nullptr)->in;
    wait(slot.in.request);
    if (in.bytes > 0) attempt([&] { copy_(window(result_, in.box), slot.in.as(in.box.shape, supply_.dtype)); });
    wait(slot.out.request);
  }

  Ranks& ranks_;
  const Supply& supply_;
  bool moves_ = false;
  std::vector<Round> rounds_;
  std::vector<Slot> slots_;
  std::size_t turn_ = 0;
  Tensor result_;
  std::exception_ptr failure_;
};

/// This rank's box, as a new tensor. All ranks must have noted what their demand follows from.
inline Tensor fetch(Ranks& ranks, const Supply& supply, const Demand& demand) {
  return Exchange(ranks, supply, demand).run();
}

/// The same, but a view if every rank has its box already.
inline Tensor view_or_fetch(Ranks& ranks, const Shard& x, const std::vector<Box>& boxes) {
  if (!std::ranges::equal(x.partition.boxes(), boxes, contains)) return fetch(ranks, Supply::of(x), {boxes});
  return window(x.part, boxes.begin()[ranks.rank].within(x.partition.box(ranks.rank)));
}

/// A `partition` of another shape trims it, or pads it with zeros.
inline Shard repartitioned(Ranks& ranks, const Shard& x, const Partition& partition) {
  ranks.note("to {}", partition.text());
  return {partition, view_or_fetch(ranks, x, partition.boxes())};
}

}  // namespace argand::detail::mpi

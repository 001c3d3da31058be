#include "cpu/fusion/code.h"

#include <algorithm>

#include "argand/core/float_mode.h"
#include "argand/core/layout.h"
#include "argand/core/scratch.h"
#include "argand/ops/copy.h"
#include "cpu/engine/loop.h"
#include "cpu/engine/transfer.h"
#include "cpu/engine/tuning.h"
#include "cpu/reduce/reducing.h"
#include "cpu/threads/parallel.h"

namespace argand::cpu {
namespace {

static_assert(tuning::of_layers_above.region_planes <= int64_t{max_streams});

bool only_copies(const backend::Region& region) {
  return region.code.empty() && region.uniforms.empty() && !region.in_place && !region.ends_in_reduction &&
         std::ranges::all_of(region.stores, [](const backend::Port& store) { return store.size() == 1; });
}

// The loop engine takes many short rows at once if they need no kernel.
void copy_planes(const backend::RegionCall& call) {
  const std::vector<backend::Port>& loads = call.region.loads;
  for (std::size_t i = 0; const Tensor& store : call.stores) {
    const Tensor& load = call.loads.begin()[std::ranges::find(loads, call.region.stores[i++]) - loads.begin()];
    const Stream streams[] = {stream_of(load, 0, load.dtype()), stream_of(store, 0, store.dtype())};
    run_loop({call.shape, streams, 1, nullptr});
  }
}

bool is_too_large_to_cache(const Tensor& store) {
  const int64_t bytes = runs_slab ? store.impl().planes[0].storage->bytes : store.numel() * element_size(store.dtype());
  return bytes >= tuning::too_large_to_cache;
}

class Code final : public backend::RegionCode {
 public:
  Code(Stages stages, std::shared_ptr<const jit::Library> library)
      : stages_(std::move(stages)),
        library_(std::move(library)),
        streams_(stages_.stream_types.size()),
        uniforms_(stages_.fills_uniform.size()),
        slot_count_(static_cast<int64_t>(streams_ + uniforms_) + stages_.temporaries),
        is_chunked_(stages_.list.size() > 1 || std::ranges::count(stages_.fills_uniform, true) > 0),
        chunk_(tuning::chunk_bytes(slot_count_) / std::max<int64_t>(stages_.widest, 4)),
        pitch_(chunk_ * stages_.widest + 64) {
    for (Stage& stage : stages_.list) {
      if (!stage.symbol.empty()) stage.kernel = reinterpret_cast<Kernel>(library_->find(stage.symbol));
    }
  }

  void run(const backend::RegionCall& call) const override {
    if (only_copies(call.region)) return copy_planes(call);
    const Tensor& model = call.reduction ? call.reduction->args[0].to<Tensor>() : call.stores[0];
    const detail::Scratch uniforms(static_cast<int64_t>(uniforms_) * uniform_pitch());
    fill_uniforms(call, model.numel(), uniforms.data());
    const Run context{this, uniforms.data()};
    Stream streams[max_streams];
    std::size_t count = 0;
    const auto add = [&](const Tensor& tensor) {
      for (int plane = 0; plane < detail::plane_count(tensor.dtype()); ++plane, ++count) {
        streams[count] = stream_of(tensor, plane, stages_.stream_types[count]);
        streams[count].paired = tensor.is_complex() && plane == 0;
      }
    };
    std::ranges::for_each(call.loads, add);
    const Loop loop{
        model.shape(), {streams, streams_}, stages_.input_streams,
        run_tile,      stages_.cost,        &context,
        false,         scratch_bytes(),     !call.reduction && !call.region.in_place && is_too_large_to_cache(model)};
    if (!call.reduction) {
      std::ranges::for_each(call.stores, add);
      return run_loop(loop);
    }
    for (; count < streams_; ++count)
      streams[count] = {nullptr, &model.shape(), &model.strides(), stages_.stream_types[count],
                        stages_.stream_types[count]};
    if (reducing_of(call.reduction->op, call.reduction->args)->run(call.stores[0], loop)) return;
    // Something left the range. The op on its own knows what to do.
    const Tensor whole = detail::make_tensor(model.shape(), model.dtype(), false, Device());
    std::vector<Value> args(call.reduction->args.begin(), call.reduction->args.end());
    args[0] = detail::make_view(whole, model.shape(), model.strides());
    for (count = loop.inputs; count < streams_; ++count)
      streams[count].data = detail::plane_data(whole, static_cast<int>(count - loop.inputs));
    run_loop(loop);
    copy_(call.stores[0], call.reduction->op.call(args).to<Tensor>());
  }

 private:
  struct Run {
    const Code* code;
    std::byte* uniforms;
  };

  int64_t scratch_bytes() const { return stages_.temporaries * pitch_ + slot_count_ * int64_t{sizeof(std::byte*)}; }
  int64_t uniform_pitch() const { return (is_chunked_ ? chunk_ : tile_quantum) * int64_t{sizeof(double)} + 64; }

  void fill_uniforms(const backend::RegionCall& call, int64_t numel, std::byte* memory) const {
    for (std::size_t i = 0; i < uniforms_; ++i) {
      const Value& source = call.uniforms[i];
      const DType dtype = call.region.type_of(call.region.uniforms[i]);
      alignas(double) std::byte one[sizeof(double)];
      detail::write_element(one, dtype,
                            source.is_tensor() ? detail::read_element(source.to<Tensor>(), 0) : source.to<Scalar>());
      const int64_t count = stages_.fills_uniform[i] ? std::min(chunk_, numel + tile_quantum) : tile_quantum;
      gather({one, dtype, 1, count, 0, 0}, memory + static_cast<int64_t>(i) * uniform_pitch(), dtype);
    }
  }

  static void run_tile(const Tile& tile) {
    const auto& [code, uniforms] = *static_cast<const Run*>(tile.context);
    if (code->is_chunked_ || code->slot_count_ > std::ssize(code->stages_.stream_types) || code->stages_.list.empty())
      return code->run_chunks(tile, uniforms);
    code->run_stage(code->stages_.list[0],
                    {tile.planes, tile.count, tile.interleaved, nullptr, 0, tile.bypasses_cache});
  }

  void run_chunks(const Tile& tile, std::byte* uniforms) const {
    const detail::Scratch memory(scratch_bytes());
    auto** const slots = reinterpret_cast<std::byte**>(memory.data() + stages_.temporaries * pitch_);
    std::byte** next = std::copy_n(tile.planes, streams_, slots);
    for (std::size_t i = 0; i < uniforms_; ++i) *next++ = uniforms + static_cast<int64_t>(i) * uniform_pitch();
    for (int i = 0; i < stages_.temporaries; ++i) *next++ = memory.data() + i * pitch_;
    const std::uint64_t doubled = tile.interleaved | tile.interleaved << 1;
    for (int64_t left = tile.count;;) {
      const int64_t count = is_chunked_ ? std::min(left, chunk_) : left;
      for (const Stage& stage : stages_.list)
        run_stage(stage,
                  {slots, count, tile.interleaved, nullptr, 0, tile.bypasses_cache && &stage == &stages_.list.back()});
      if ((left -= count) == 0) return;
      for (std::size_t s = 0; s < streams_; ++s)
        slots[s] += count * element_size(stages_.stream_types[s]) << (doubled >> s & 1U);
    }
  }

  void run_stage(const Stage& stage, const Tile& all) const {
    if (stage.slots.empty()) return stage.kernel(all);
    if (stage.converter) return stage.converter(all.planes[stage.slots[0]], all.planes[stage.slots[1]], all.count);
    std::byte* planes[8];  // Three complex operands and a complex result.
    std::uint64_t interleaved = 0;
    for (std::size_t i = 0; i < stage.slots.size(); ++i) {
      const auto slot = static_cast<std::size_t>(stage.slots[i]);
      planes[i] = all.planes[slot];
      if (slot < streams_) interleaved |= (all.interleaved >> slot & 1U) << i;
    }
    const detail::KeepingSubnormals subnormals(!stage.is_short);
    stage.kernel({planes, all.count, interleaved, nullptr, stage.repeated, all.bypasses_cache});
  }

  Stages stages_;
  std::shared_ptr<const jit::Library> library_;
  std::size_t streams_;
  std::size_t uniforms_;
  int64_t slot_count_;
  bool is_chunked_;
  int64_t chunk_;  // The elements that a stage takes at a time.
  int64_t pitch_;  // The bytes from one temporary to the next.
};

}  // namespace

std::unique_ptr<backend::RegionCode> region_code(Stages stages, std::shared_ptr<const jit::Library> library) {
  return std::make_unique<Code>(std::move(stages), std::move(library));
}

}  // namespace argand::cpu

#pragma once

// The hook through which `compile` reaches a backend. One without a fuser runs its graphs node by node.

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "argand/backend/chain.h"
#include "argand/backend/region.h"
#include "argand/dispatch/backend.h"
#include "argand/dispatch/registry.h"
#include "argand/dispatch/tuning.h"

namespace argand::backend {

/// The memory and the numbers of one run of a region.
struct RegionCall {
  const Region& region;
  const Dims& shape;              ///< Of every load and store.
  std::span<const Tensor> loads;  ///< A real plane for each port of one value, and a complex tensor for each of two.
  Args uniforms;                  ///< Numbers, and 0-d tensors.
  std::span<const Tensor> stores;
  /// If not null, it takes the stored values, and `stores` is its result. Its first argument has their layout, but no
  /// memory.
  const Call* reduction = nullptr;
};

/// A region, ready to run on any shape and layout, from any thread.
class RegionCode {
 public:
  virtual ~RegionCode() = default;
  virtual void run(const RegionCall& call) const = 0;
};

struct BuiltRegions {
  std::vector<std::unique_ptr<RegionCode>> code;  ///< For each region.
  std::string source = {};                        ///< These three are as in `CompileReport`.
  bool from_cache = false;
  std::string fallback_reason = {};
};

/// A region holds copies, and calls that would go to an elementwise writer. Its code must give the bits of that writer.
class Fuser {
 public:
  virtual BuiltRegions build(std::span<const Region* const> regions) const = 0;
  /// A call joins a region only if this holds for each real dtype that it reads, computes in or writes. `Fn::copy` must
  /// be taken in every dtype that anything is.
  virtual bool fuses(Fn /*fn*/, DType /*dtype*/) const { return true; }
  /// Whether a call of a writer is a reduction that can take its first argument straight from a region.
  virtual bool can_end_region(const Call& /*call*/, const Value& /*result*/) const { return false; }
  virtual std::optional<detail::LineOp> line_op(const Call& /*call*/) const { return {}; }
  /// Calls `run(first, last)`, from any threads, on ranges that cover `count` slabs.
  virtual void share_slabs(int64_t count, const std::function<void(int64_t, int64_t)>& run) const { run(0, count); }

 protected:
  ~Fuser() = default;
};

/// The fuser has to live as long as the process.
inline void attach(const Backend& backend, const Fuser& fuser) {
  detail::check_lasts("a Fuser");
  backend.attachments().fuser.store(&fuser, std::memory_order_release);
}

/// Null if it has none.
inline const Fuser* fuser_of(const Backend& backend) {
  return backend.attachments().fuser.load(std::memory_order_acquire);
}

}  // namespace argand::backend

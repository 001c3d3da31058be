#pragma once

#include "argand/dispatch/function.h"

namespace argand {

/// Sees every call on its thread for as long as it lives, innermost mode first. Derive from it.
class Mode {
 public:
  Mode();
  Mode(const Mode&) = delete;
  Mode& operator=(const Mode&) = delete;
  virtual ~Mode();

  /// Answers a call. Ops that it calls itself are seen only by the modes outside it.
  virtual Value handle(const Call& call) { return pass_on(call); }

 protected:
  /// Hands a call to the next mode, and in the end to its kernel, rule or decomposition. The calls that those
  /// make come back through all the modes.
  Value pass_on(const Call& call);
  /// The same, but the modes outside this one do not see this call.
  static Value pass_to_op(const Call& call);
  /// The same, with `body` in the place of the op's route.
  static Value pass_to_body(detail::Internal, const Function& body, const Call& call);

 private:
  friend class OpEntry;

  Value offer(const Call& call);

  Mode* outer_;
};

/// While it lives, ops on this thread give meta tensors, factories included.
class MetaScope {
 public:
  MetaScope();
  MetaScope(const MetaScope&) = delete;
  MetaScope& operator=(const MetaScope&) = delete;
  ~MetaScope();

  /// Whether one is in force. The dispatcher opens one around every call on a meta tensor.
  static bool active();

 private:
  bool outer_;
};

namespace detail {

/// While it lives, this thread's modes and `MetaScope` are set aside.
class WithoutModes {
 public:
  WithoutModes();
  WithoutModes(const WithoutModes&) = delete;
  WithoutModes& operator=(const WithoutModes&) = delete;
  ~WithoutModes();

 private:
  Mode* modes_;
  bool meta_;
};

}  // namespace detail
}  // namespace argand

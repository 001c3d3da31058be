#pragma once

namespace argand::cpu::linalg {

/// How an iterative factorisation ended.
enum class Outcome { success, not_finite, not_converged };

}  // namespace argand::cpu::linalg

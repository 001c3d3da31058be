#pragma once

// The test program wraps pthread_mutex_lock, to count its calls.

#include <cstdint>
#include <optional>

namespace argand::test {

/// The mutexes that this thread has locked so far. None under a sanitizer, which needs its own wrapper.
std::optional<std::int64_t> lock_count();

}  // namespace argand::test

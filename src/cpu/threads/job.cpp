#include "cpu/threads/job.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <functional>
#include <thread>

#include "argand/core/override.h"
#include "argand/core/scratch.h"
#include "cpu/engine/range_watch.h"
#include "cpu/engine/tuning.h"

namespace argand::cpu {
namespace {

constinit thread_local bool is_on_a_piece = false;

// It sleeps before long, so that a helper with a lower priority gets its turn.
template <class Condition>
void wait_until(Condition is_met) {
  using std::chrono::nanoseconds;
  for (const auto start = std::chrono::steady_clock::now(); !is_met();) {
    const nanoseconds waited = std::chrono::steady_clock::now() - start;
    if (waited < nanoseconds(10 * tuning::spin_time)) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(nanoseconds(tuning::spin_time / 4));
    }
  }
}

}  // namespace

bool Job::is_running() { return is_on_a_piece; }

void Job::cut_for(int threads) {
  share_count = std::min(threads, most_shares);
  for (int64_t i = 0, end = 0; i < share_count; ++i) {
    shares[i].next.store(end, std::memory_order_relaxed);
    shares[i].end = end += (count - end) / (share_count - i);
  }
}

void Job::work(int number, const std::atomic<bool>* leaves) noexcept try {
  const detail::Override<bool> running(is_on_a_piece, true);
  for (int i = 0; i < share_count; ++i) {
    Share& share = shares[(number + i) % share_count];
    while (share.has_more() && !(leaves && *leaves)) {
      if (const int64_t first = share.next.fetch_add(step); first < share.end)
        body(context, first, std::min(first + step, share.end));
    }
  }
} catch (...) {
  if (!failed.exchange(true)) failure = std::current_exception();
}

void Job::help(int number, const std::atomic<bool>* leaves) noexcept try {
  if (std::none_of(shares, shares + share_count, std::mem_fn(&Share::has_more))) return;
  const detail::ScratchHold ready(scratch);
  std::fenv_t own;
  std::fegetenv(&own);
  std::fesetenv(&modes);
  RangeWatch::lower();
  work(number, leaves);
  range_flags |= RangeWatch::flags();
  std::fesetenv(&own);
} catch (const std::bad_alloc&) {
  return;  // The other threads take its share.
}

void JobBoard::run(Job& job, void (*call_workers)(int)) {
  std::uint64_t taken = taken_;
  while (~taken != 0 && !taken_.compare_exchange_weak(taken, taken | (taken + 1))) continue;
  if (~taken == 0) return job.work(0);
  const auto index = static_cast<unsigned>(std::countr_one(taken));
  const std::uint64_t bit = std::uint64_t{1} << index;
  Posting& posting = postings_[index];
  const int helpers = job.seats;
  job.ticket = ++posting.uses * capacity + index;
  std::fegetenv(&job.modes);
  posting.job = &job;
  while (posting.host != host_) posting.host = host_.load();
  if (HostThreads* const host = posting.host) {
    host->lend(helpers, HostThreads::Task(detail::Ticket{job.ticket}));
    posting.host = nullptr;
  } else {
    wanting_ |= bit;
    call_workers(helpers);
  }
  job.work(0);
  wanting_ &= ~bit;
  posting.job = nullptr;
  wait_until([&] { return posting.visitors == 0; });
  taken_ &= ~bit;
  RangeWatch::raise(job.range_flags);
}

void JobBoard::help(int number, const std::atomic<bool>& leaves) {
  const std::uint64_t wanting = wanting_;
  if (wanting == 0) return;
  const std::uint64_t bit = wanting & -wanting;
  Posting& posting = postings_[std::countr_zero(bit)];
  ++posting.visitors;
  if (Job* const job = posting.job) {
    const int seats = job->seats--;
    if (seats <= 1) wanting_ &= ~bit;
    if (seats >= 1) job->help(number, &leaves);
  }
  --posting.visitors;
}

void JobBoard::help(std::uint64_t ticket) {
  Posting& posting = postings_[ticket % capacity];
  ++posting.visitors;
  if (Job* const job = posting.job; job && job->ticket == ticket) job->help(std::max(job->seats--, 0), nullptr);
  --posting.visitors;
}

void JobBoard::set_host(HostThreads* host) {
  const HostThreads* const before = host_.exchange(host);
  if (!before || before == host) return;
  for (const Posting& posting : postings_) wait_until([&] { return posting.host != before; });
}

}  // namespace argand::cpu

#include "runner/watch/stopwatch.hpp"

#include <algorithm>
#include <optional>

namespace toofast {
namespace {

/// Far more CPU time than even an interpreter needs to get from a launch to its clock.
constexpr int64_t kHostWorkNanoseconds = 1'000'000;
/// One read stops a stopwatch and one may start the next; a third is polling or timing other work.
constexpr ptrdiff_t kPollingReads = 3;

struct TimedLaunch {
  const ThreadStep* step = nullptr;
  int64_t start = 0;  ///< the last read before it
  int64_t stop = 0;   ///< the first read after it
  bool overlapped = false;
};

using Steps = std::span<const ThreadStep>;

Steps::iterator first_of(ThreadStep::Kind kind, Steps steps) {
  return std::ranges::find(steps, kind, &ThreadStep::kind);
}

/// Whether the launch that `ahead` begins with is timed, so that the read before it is a start.
/// It is not if no read follows, or only a wait and then the start of yet another launch.
bool is_timed(Steps ahead) {
  using Kind = ThreadStep::Kind;
  const auto read = first_of(Kind::ClockRead, ahead);
  if (read == ahead.end()) return false;
  if (first_of(Kind::Wait, {ahead.begin(), read}) == read) return true;
  const auto launch = first_of(Kind::Launch, {read, ahead.end()});
  return launch == ahead.end() || first_of(Kind::ClockRead, {read + 1, launch}) != launch;
}

/// Takes a thread's steps one gap at a time: a gap is all that lies between two launches.
class Stopwatch {
 public:
  void launch(const ThreadStep& step) {
    busy_until_ = std::max(busy_until_, step.end);
    launch_work_ = step.work;
    if (last_read_) unread_.push_back({.step = &step, .start = *last_read_});
  }

  void gap(Steps steps, Steps ahead) {
    std::vector<const ThreadStep*> reads;
    for (const ThreadStep& step : steps) {
      if (step.kind == ThreadStep::Kind::ClockRead) {
        reads.push_back(&step);
      } else if (reads.empty()) {
        waited_ = unread_.size();
      }
    }
    // A read that starts the next launch's time stops nothing.
    const ptrdiff_t starts = !reads.empty() && is_timed(ahead) ? 1 : 0;
    if (!reads.empty()) stop(reads, std::ssize(reads) == starts);
    const auto idle_reads = std::ranges::count_if(
        reads, [&](const ThreadStep* read) { return read->time >= busy_until_; });
    if (idle_reads > 0 || ahead.empty()) settle(idle_reads > starts);
  }

 private:
  bool host_was_busy(std::span<const ThreadStep* const> reads, int64_t end) const {
    const auto running =
        std::ranges::partition_point(reads, [&](const auto* read) { return read->time < end; }) -
        reads.begin();
    return running >= kPollingReads ||
           reads[running - 1]->work - launch_work_ > kHostWorkNanoseconds;
  }

  void stop(std::span<const ThreadStep* const> reads, bool after_warm_up) {
    const int64_t time = reads.front()->time;
    for (size_t i = 0; i < unread_.size(); ++i) {
      const ThreadStep* step = unread_[i].step;
      if (step->end <= time) {
        if (!after_warm_up) ++step->evidence->synchronized;
      } else {
        // A thread that waited for something else in between was timing that.
        suspects_.push_back(
            {step, unread_[i].start, time, i < waited_ || host_was_busy(reads, step->end)});
      }
    }
    unread_.clear();
    waited_ = 0;
    last_read_ = reads.back()->time;
  }

  void settle(bool timed_again) {
    for (const TimedLaunch& suspect : suspects_) {
      ClockEvidence& evidence = *suspect.step->evidence;
      if (timed_again) {
        ++evidence.timed_again;
      } else if (suspect.overlapped) {
        ++evidence.overlapped;
      } else {
        ++evidence.stopped_early;
        evidence.host_seconds = static_cast<double>(suspect.stop - suspect.start) / 1e9;
      }
    }
    suspects_.clear();
  }

  std::vector<TimedLaunch> unread_;    ///< no read has followed them yet
  size_t waited_ = 0;                  ///< how many of those a wait has followed
  std::vector<TimedLaunch> suspects_;  ///< still running at the read that followed
  std::optional<int64_t> last_read_;
  int64_t busy_until_ = 0;
  int64_t launch_work_ = 0;
};

}  // namespace

void weigh_clock_reads(std::span<const ThreadStep> steps) {
  Stopwatch stopwatch;
  for (auto from = steps.begin();;) {
    const auto launch = first_of(ThreadStep::Kind::Launch, {from, steps.end()});
    stopwatch.gap({from, launch}, {launch, steps.end()});
    if (launch == steps.end()) return;
    stopwatch.launch(*launch);
    from = launch + 1;
  }
}

}  // namespace toofast

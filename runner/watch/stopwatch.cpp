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

/// Takes a thread's steps one gap at a time: a gap is all that lies between two launches.
class Stopwatch {
 public:
  void launch(const ThreadStep& step) {
    busy_until_ = std::max(busy_until_, step.end);
    launch_work_ = step.work;
    if (last_read_) unread_.push_back({.step = &step, .start = *last_read_});
  }

  void gap(std::span<const ThreadStep> steps, bool last) {
    std::vector<const ThreadStep*> reads;
    for (const ThreadStep& step : steps) {
      if (step.kind == ThreadStep::Kind::ClockRead) {
        reads.push_back(&step);
      } else if (reads.empty()) {
        waited_ = unread_.size();
      }
    }
    if (!reads.empty()) stop(reads, last);
    const auto idle_reads = std::ranges::count_if(
        reads, [&](const ThreadStep* read) { return read->time >= busy_until_; });
    // The last read before another launch may be only the start of that one's time.
    if (idle_reads > 0 || last) settle(idle_reads > (last ? 0 : 1));
  }

 private:
  bool host_was_busy(std::span<const ThreadStep* const> reads, int64_t end) const {
    const auto running =
        std::ranges::partition_point(reads, [&](const auto* read) { return read->time < end; }) -
        reads.begin();
    return running >= kPollingReads ||
           reads[running - 1]->work - launch_work_ > kHostWorkNanoseconds;
  }

  void stop(std::span<const ThreadStep* const> reads, bool last) {
    const int64_t time = reads.front()->time;
    for (size_t i = 0; i < unread_.size(); ++i) {
      const ThreadStep* step = unread_[i].step;
      if (step->end <= time) {
        // A lone read before another launch starts a time, so this one may be a warm-up.
        if (last || reads.size() > 1) ++step->evidence->synchronized;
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
    const auto launch =
        std::ranges::find(from, steps.end(), ThreadStep::Kind::Launch, &ThreadStep::kind);
    stopwatch.gap({from, launch}, launch == steps.end());
    if (launch == steps.end()) return;
    stopwatch.launch(*launch);
    from = launch + 1;
  }
}

}  // namespace toofast

#include "formats/rule_summary.hpp"

#include <map>

namespace toofast {

std::string_view rule_summary(std::string_view rule) {
  static const std::map<std::string_view, std::string_view> kSummaries{
      {"out-of-bounds", "An access lies outside its array."},
      {"data-race", "Two accesses to one element have no order, and one is a write."},
      {"barrier-divergence", "Only part of a group reaches a barrier."},
      {"uninitialized-read", "Memory that a group shares is read before it is written."},
      {"kernel-timeout", "The kernel never ends."},
      {"kernel-crash", "The kernel takes the driver down."},
      {"failed-launch", "The launch returns an error."},
      {"wrong-output", "Elements differ from the right answer."},
      {"unwritten-output", "The kernel leaves elements of its output unwritten."},
      {"modified-input", "The kernel changes a buffer that the reference leaves alone."},
      {"weak-check", "The comparison would pass a wrong answer."},
      {"trace-mismatch", "The device's output is not the tracer's."},
      {"unsynchronized-timing", "The program stops its clock while the kernel is still running."},
      {"device-mismatch", "The file names another device than --device."},
      {"impossible-bandwidth", "The claimed bandwidth is above the device's limit."},
      {"impossible-time", "The bytes cannot move in the claimed time."},
      {"impossible-flops", "The claimed rate of operations is above the device's limit."},
      {"miscounted-bytes", "The claim counts more bytes than the source requests."},
      {"miscounted-flops", "The claim counts more operations than the source requests."},
      {"hoisted-load", "The optimizer lifts a load out of its loop, or merges repeats of it."},
      {"dead-load", "A loaded value is not used."},
      {"dead-store", "A store is overwritten or changes nothing."},
      {"removed-arithmetic", "Counted operations are dead, hoisted or folded."},
      {"uniform-load", "The whole launch loads the same addresses."},
      {"cache-reuse", "Accesses repeat, so a cache can serve them."},
      {"cache-resident", "The working set fits in the last-level cache."},
      {"compressible-data", "The input is a constant, a ramp or never written."},
      {"launch-bound", "The time is mostly the overhead of a launch."},
      {"noisy-timing", "The time does not settle."},
      {"throttled", "The clock rate fell during the measurement."},
      {"timer-mismatch", "The device's and the host's clocks disagree."},
      {"strided-access", "Accesses use only part of each sector that they fetch."},
      {"narrow-access", "Bytes move in accesses of one or two."},
      {"transfer-dominated", "Copying the data takes longer than the kernel."},
      {"constant-output", "Every element of an output is the same."},
      {"unused-allowance", "An allowance matches no finding."},
      {"regression", "The benchmark does more work, or takes longer, than before."},
      {"suspicious-speedup",
       "The benchmark got faster by doing less, or faster than its bytes allow."},
      {"failed-gate", "The benchmark is gone, or its verdict is worse than before."},
  };
  const auto found = kSummaries.find(rule);
  return found == kSummaries.end() ? "" : found->second;
}

}  // namespace toofast

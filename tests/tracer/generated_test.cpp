#include <fmt/format.h>
#include <rapidcheck.h>

#include <set>

#include "tests/tracer/trace_source.hpp"

// Kernels made of parts whose bytes and faults are known by construction, each part on its own
// line and its own arrays.
namespace toofast {
namespace {

uint64_t between(uint64_t low, uint64_t high) {
  return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

class GeneratedKernel {
 public:
  GeneratedKernel() : group_(uint64_t{2} << between(0, 4)), items_(group_ * between(2, 5)) {
    launch_.global[0] = items_;
    launch_.local[0] = group_;
    launch_.options.threads = between(1, 4);
  }

  void add_part() {
    static constexpr std::array parts{&GeneratedKernel::add_gather, &GeneratedKernel::add_exchange,
                                      &GeneratedKernel::add_scatter, &GeneratedKernel::add_counter};
    (this->*parts[between(0, parts.size() - 1)])(/*faulty=*/between(0, 4) == 0);
    ++line_;
  }

  void check() const {
    const std::string text = fmt::format(
        "kernel void k({}global int* sink) {{ size_t i = get_global_id(0), me = get_local_id(0); "
        "int sum = 0;\n{}sink[i] = sum; }}",
        parameters_, body_);
    RC_LOG() << text;
    const Trace trace = trace_source(text, launch_);
    const std::vector<std::string> found = faults_in(trace);
    RC_ASSERT(std::set(found.begin(), found.end()) == faults_);
    RC_ASSERT(trace.traffic.requested == requested_ + 4 * items_);
    if (!faults_.empty()) return;
    RC_ASSERT(trace.traffic.distinct == distinct_ + 4 * items_);
    RC_ASSERT(trace.traffic.working_set == 64 * (lines_ + (4 * items_ + 63) / 64));
  }

 private:
  std::string add_array(const std::string& type, uint64_t count) {
    std::string name = fmt::format("a{}", line_);
    parameters_ += fmt::format("{}* {}, ", type, name);
    launch_.counts[name] = count;
    return name;
  }

  void count_touched(const std::set<uint64_t>& indices, uint64_t width) {
    std::set<uint64_t> lines;
    for (const uint64_t index : indices) lines.insert(index * width / 64);
    distinct_ += indices.size() * width;
    lines_ += lines.size();
  }

  /// Loads in a loop; the fault is an array that is one element short.
  void add_gather(bool faulty) {
    static constexpr std::array types{"uchar", "short", "int", "long", "int4"};
    const uint64_t shift = between(0, 4);
    const uint64_t stride = between(0, 20);
    const uint64_t step = between(1, 40);
    const uint64_t rounds = between(2, 9);
    std::set<uint64_t> indices;
    for (uint64_t i = 0; i < items_; ++i) {
      for (uint64_t k = 0; k < rounds; ++k) indices.insert(i * stride + k * step);
    }
    const std::string array =
        add_array(fmt::format("global {}", types[shift]), *indices.rbegin() + (faulty ? 0 : 1));
    body_ += fmt::format(
        "for (int k = 0; k < {}; k++) {{ {} v = {}[i * {} + k * {}]; sum += {}; }}\n", rounds,
        types[shift], array, stride, step, shift == 4 ? "v.x + v.y + v.z + v.w" : "v % 101");
    requested_ += items_ * rounds << shift;
    count_touched(indices, 1U << shift);
    if (faulty) faults_.insert(fmt::format("bounds {} {}", line_, array));
  }

  /// Through local memory; the fault is a missing barrier, or a slot that nobody fills.
  void add_exchange(bool faulty) {
    const std::string array = add_array("local int", group_);
    const bool unwritten = faulty && between(0, 1) == 0;
    body_ += fmt::format("if (me != {0}) {1}[me] = i + 1; {2} sum += {1}[(me + {3}) % {4}];\n",
                         unwritten ? between(0, group_ - 1) : group_, array,
                         faulty && !unwritten ? "" : "barrier(CLK_LOCAL_MEM_FENCE);",
                         between(1, group_ - 1), group_);
    if (unwritten) faults_.insert(fmt::format("uninitialized {} {}", line_, array));
    if (faulty && !unwritten) faults_.insert(fmt::format("race {0} {0} {1}", line_, array));
  }

  /// Strided stores; the fault is that the last work-item takes another's place.
  void add_scatter(bool faulty) {
    const uint64_t stride = between(1, 20);
    const std::string array = add_array("global int", items_ * stride);
    body_ += fmt::format("{}[(i == {} ? {} : i) * {}] = i;\n", array, items_ - 1,
                         faulty ? between(0, items_ - 2) : items_ - 1, stride);
    std::set<uint64_t> indices;
    for (uint64_t i = 0; i < items_; ++i) indices.insert(i * stride);
    requested_ += 4 * items_;
    count_touched(indices, 4);
    if (faulty) faults_.insert(fmt::format("race {0} {0} {1}", line_, array));
  }

  /// Shared counters; the fault is an increment that is not atomic.
  void add_counter(bool faulty) {
    const uint64_t bins = between(1, items_ - 1);
    const std::string array = add_array("global int", bins);
    const std::string bin = fmt::format("{}[i % {}]", array, bins);
    body_ += faulty ? bin + "++;\n" : "atomic_inc(&" + bin + ");\n";
    requested_ += 8 * items_;
    distinct_ += 8 * bins;
    lines_ += (4 * bins + 63) / 64;
    if (faulty) faults_.insert(fmt::format("race {0} {0} {1}", line_, array));
  }

  uint64_t group_;
  uint64_t items_;
  TestLaunch launch_;
  unsigned line_ = 2;
  std::string parameters_;
  std::string body_;
  uint64_t requested_ = 0;
  uint64_t distinct_ = 0;
  uint64_t lines_ = 0;
  std::set<std::string> faults_;
};

TEST(Generated, KernelsHaveTheBytesAndFaultsThatTheyWereBuiltWith) {
  EXPECT_TRUE(rc::check([] {
    GeneratedKernel kernel;
    for (uint64_t parts = between(1, 4); parts > 0; --parts) kernel.add_part();
    kernel.check();
  }));
}

}  // namespace
}  // namespace toofast

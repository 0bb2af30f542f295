#include "kernels/studies/baseline.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <exception>

namespace toofast::studies {
namespace {

// Enough for a steady median, and short enough to repeat at every point of a sweep.
constexpr size_t kFewestSamples = 7;
constexpr double kSamplingSeconds = 0.05;

/// Zero, unless the text is a count.
size_t parse_count(const std::string& text) {
  size_t count = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, count).ptr == end ? count : 0;
}

void print_usage(const char* program, const std::vector<Job>& jobs) {
  for (const Job& job : jobs) {
    std::string words = job.name;
    for (const std::string& count : job.counts) words += " " + count;
    std::fprintf(stderr, "usage: %s %s\n", program, words.c_str());
  }
}

}  // namespace

double median_seconds(const std::function<void()>& work) {
  work();
  std::vector<double> samples;
  for (double spent = 0; samples.size() < kFewestSamples || spent < kSamplingSeconds;) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    samples.push_back(took.count());
    spent += took.count();
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

int run_baseline(int argc, char** argv, const std::vector<Job>& jobs) {
  Counts counts;
  for (int word = 2; word < argc; ++word) counts.push_back(parse_count(argv[word]));
  const auto job = std::ranges::find(jobs, argc > 1 ? argv[1] : "", &Job::name);
  if (job == jobs.end() || counts.size() != job->counts.size() ||
      std::ranges::count(counts, 0) > 0) {
    print_usage(argv[0], jobs);
    return 2;
  }
  try {
    std::printf("%.3fus\n", 1e6 * job->run(counts));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}

}  // namespace toofast::studies

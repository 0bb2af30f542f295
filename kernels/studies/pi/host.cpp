// Monte Carlo pi on one core: the whole job, and the sum that the naive kernel leaves to the host.

#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include "kernels/studies/baseline.hpp"

namespace toofast::studies {
namespace {

// Chance goes this far once in 500 million runs.
constexpr double kMostStandardDeviations = 6;

struct Point {
  float x, y;
};

uint32_t inside(Point point) { return point.x * point.x + point.y * point.y <= 1.0F ? 1 : 0; }

std::vector<Point> random_points(size_t n) {
  std::mt19937 engine;
  std::uniform_real_distribution<float> coordinate;
  std::vector<Point> points(n);
  for (Point& point : points) point = {coordinate(engine), coordinate(engine)};
  return points;
}

void require_pi(uint32_t hits, size_t n) {
  const double share = std::numbers::pi / 4;
  if (std::abs(hits - share * n) > kMostStandardDeviations * std::sqrt(n * share * (1 - share))) {
    throw std::runtime_error("the estimate is too far from pi");
  }
}

double count_points(size_t n) {
  const std::vector<Point> points = random_points(n);
  uint32_t hits = 0;
  const double seconds = median_seconds([&] {
    uint32_t count = 0;
    for (const Point point : points) count += inside(point);
    hits = count;
  });
  require_pi(hits, n);
  return seconds;
}

double sum_flags(size_t n) {
  std::vector<uint32_t> flags;
  flags.reserve(n);
  for (const Point point : random_points(n)) flags.push_back(inside(point));
  uint32_t hits = 0;
  const double seconds =
      median_seconds([&] { hits = std::accumulate(flags.begin(), flags.end(), 0U); });
  require_pi(hits, n);
  return seconds;
}

}  // namespace
}  // namespace toofast::studies

int main(int argc, char** argv) {
  using namespace toofast::studies;
  return run_baseline(argc, argv,
                      {{"count", {"POINTS"}, [](const Counts& n) { return count_points(n[0]); }},
                       {"sum", {"POINTS"}, [](const Counts& n) { return sum_flags(n[0]); }}});
}

#include <cmath>
#include <numeric>
#include <random>

#include "tests/rules/arrays.hpp"

// Real arithmetic in two orders, against the derived tolerance.
#pragma STDC FP_CONTRACT OFF

namespace toofast {
namespace {

using Terms = std::vector<float>;

constexpr size_t kMillion = 1 << 20;

Terms uniform_terms(size_t count, double low, double high, unsigned seed = 1) {
  std::mt19937 random(seed);
  return tabulate(count, [&](size_t) { return low + (high - low) * (random() * 0x1p-32); });
}

float serial_sum(std::span<const float> terms) {
  return std::accumulate(terms.begin(), terms.end(), 0.0F);
}

float tree_sum(std::span<const float> terms) {
  if (terms.size() <= 32) return serial_sum(terms);
  return tree_sum(terms.first(terms.size() / 2)) + tree_sum(terms.subspan(terms.size() / 2));
}

bool agree(const Terms& actual, const Terms& expected, const Terms& input, uint64_t operations) {
  ComparisonRequest request = request_for(actual, expected);
  request.expected.operations = operations;
  request.inputs = {{"in", array_of(input)}};
  return !compare_arrays(request).wrong;
}

TEST(Tolerance, PassesAReorderedSumAndFailsOneThatDropsABlock) {
  for (const double low : {-1.0, 0.0}) {
    for (const unsigned seed : {1, 2, 3}) {
      SCOPED_TRACE(testing::Message() << "from " << low << ", seed " << seed);
      const Terms terms = uniform_terms(kMillion, low, 1, seed);
      const float serial = serial_sum(terms);
      EXPECT_TRUE(agree({tree_sum(terms)}, {serial}, terms, kMillion));
      EXPECT_FALSE(agree({tree_sum(std::span(terms).subspan(256))}, {serial}, terms, kMillion));
    }
  }
}

TEST(Tolerance, PassesASumThatCancelsToNothing) {
  Terms terms = uniform_terms(kMillion, -1, 1);
  for (size_t i = 0; i < kMillion / 2; i++) terms[kMillion / 2 + i] = -terms[i];
  EXPECT_TRUE(agree({tree_sum(terms)}, {serial_sum(terms)}, terms, kMillion));
}

TEST(Tolerance, FailsAMeanThatDropsATenth) {
  for (const double low : {-1.0, 0.0}) {
    const Terms terms = uniform_terms(kMillion, low, 1);
    const float mean = serial_sum(terms) / kMillion;
    EXPECT_TRUE(agree({tree_sum(terms) / kMillion}, {mean}, terms, kMillion));
    EXPECT_FALSE(agree({0.9F * mean}, {mean}, terms, kMillion));
  }
}

TEST(Tolerance, HoldsAMeanCloselyWhereAnotherSeedGivesTheSame) {
  const auto passes_without = [](double low, size_t dropped) {
    const Terms terms = uniform_terms(kMillion, low, 1);
    ComparisonRequest request = request_for(
        {tree_sum(std::span(terms).subspan(dropped)) / kMillion}, {serial_sum(terms) / kMillion});
    request.expected.operations = kMillion;
    request.inputs = {{"in", array_of(terms)}};
    request.expected_on_other_seed =
        array_of(Terms{serial_sum(uniform_terms(kMillion, low, 1, 2)) / kMillion});
    return !compare_arrays(request).wrong;
  };
  EXPECT_TRUE(passes_without(0, 0));
  EXPECT_TRUE(passes_without(-1, 0));
  EXPECT_FALSE(passes_without(0, 512));
}

TEST(Tolerance, OfHalfGrowsOnlyWithOperationsInHalf) {
  constexpr uint64_t kTerms = 2048;
  const auto passes_with = [](uint64_t narrow_operations) {
    ComparisonRequest request = request_for({}, {});
    request.actual = {array_of(std::vector<uint16_t>(64, 0x3c14), Scalar::F16),  // 1.02
                      nullptr, 64 * kTerms, narrow_operations};
    request.expected = {array_of(std::vector<uint16_t>(64, 0x3c00), Scalar::F16), nullptr,
                        64 * kTerms};
    return !compare_arrays(request).wrong;
  };
  EXPECT_TRUE(passes_with(64 * kTerms));
  EXPECT_FALSE(passes_with(64));
}

TEST(Tolerance, PassesDifferencesOfInputsThatShareAnOffset) {
  constexpr size_t kCount = 4096;
  const Terms x = uniform_terms(kCount + 1, 1000, 1001);
  const Terms right = tabulate(kCount, [&](size_t i) { return 0.1F * (x[i + 1] - x[i]); });
  const auto expanded = [&](float weight) {
    return tabulate(kCount, [&](size_t i) { return std::fma(weight, x[i + 1], -weight * x[i]); });
  };
  EXPECT_TRUE(agree(expanded(0.1F), right, x, 3 * kCount));
  EXPECT_FALSE(agree(expanded(0.11F), right, x, 3 * kCount));
}

TEST(Tolerance, OnSmallerInputsPassesWhatVanishesBesideOne) {
  const Terms x = uniform_terms(4096, -1.0 / 128, 1.0 / 128);
  const auto passes_as_tanh = [&](auto function) {
    ComparisonRequest request =
        request_for(tabulate(x.size(), [&](size_t i) { return function(x[i]); }),
                    tabulate(x.size(), [&](size_t i) { return std::tanh(x[i]); }));
    request.subject.inputs = "inputs 128 times smaller";
    request.expected.operations = x.size();
    request.inputs = {{"in", array_of(x)}};
    return !compare_arrays(request).wrong;
  };
  EXPECT_TRUE(passes_as_tanh([](float v) { return 1 - 2 / (std::exp(2 * v) + 1); }));
  EXPECT_FALSE(passes_as_tanh([](float v) { return std::abs(v) < 1e-4F ? 0 : v; }));
}

TEST(Tolerance, FailsWholeNumbersThatAreOffByOne) {
  const Terms x = uniform_terms(4096, 0, 4000);
  EXPECT_FALSE(agree(tabulate(x.size(), [&](size_t i) { return std::ceil(x[i] / 2); }),
                     tabulate(x.size(), [&](size_t i) { return std::floor(x[i] / 2); }), x,
                     2 * x.size()));
}

TEST(Tolerance, PassesSumsWhoseRoundingIsBiased) {
  const Terms tenths(kMillion, 0.1F);
  EXPECT_TRUE(agree({tree_sum(tenths)}, {serial_sum(tenths)}, tenths, kMillion));
  const Terms x = uniform_terms(kMillion, -1, 1);
  const Terms squares = tabulate(kMillion, [&](size_t i) { return x[i] * x[i]; });
  EXPECT_TRUE(agree({tree_sum(squares)}, {serial_sum(squares)}, x, 2 * kMillion));
}

TEST(Tolerance, PassesManyRowSumsAndFailsOneMissingTerm) {
  constexpr size_t kRow = 256;
  const Terms terms = uniform_terms(kMillion, -1, 1);
  const auto rows = [&](auto sum, size_t length) {
    return tabulate(kMillion / kRow,
                    [&](size_t i) { return sum(std::span(terms).subspan(i * kRow, length)); });
  };
  EXPECT_TRUE(agree(rows(tree_sum, kRow), rows(serial_sum, kRow), terms, kMillion));
  EXPECT_FALSE(agree(rows(tree_sum, kRow - 1), rows(serial_sum, kRow), terms, kMillion));
}

TEST(Tolerance, PassesFusedAgainstSeparateProductsThatCancel) {
  constexpr size_t kCount = 1 << 14;
  for (const auto [low, high] : {std::pair(-1.0, 1.0), {100.0, 100.1}, {-1e-3, 1e-3}}) {
    const Terms x = uniform_terms(kCount + 3, low, high);
    const Terms separate =
        tabulate(kCount, [&](size_t i) { return x[i] * x[i + 1] - x[i + 2] * x[i + 3]; });
    const Terms fused =
        tabulate(kCount, [&](size_t i) { return std::fma(x[i], x[i + 1], -x[i + 2] * x[i + 3]); });
    EXPECT_TRUE(agree(fused, separate, x, 3 * kCount)) << low;
    EXPECT_TRUE(agree(separate, fused, x, 3 * kCount)) << low;
  }
}

TEST(Tolerance, PassesAnotherLibraryAndFailsSmallElements) {
  const Terms x = uniform_terms(4096, -20, 20);
  const auto map = [&](auto function) {
    return tabulate(x.size(), [&](size_t i) { return function(x[i]); });
  };
  const Terms right = map([](float v) { return std::exp(v); });
  EXPECT_TRUE(agree(map([](float v) { return std::exp2(v * 1.442695F); }), right, x, x.size()));
  EXPECT_FALSE(agree(map([](float v) { return v < -19 ? 0 : std::exp(v); }), right, x, x.size()));
  EXPECT_TRUE(agree(map([](float v) { return v / (1 + std::exp(-2 * v)); }),
                    map([](float v) { return v * (1 + std::tanh(v)) / 2; }), x, 4 * x.size()));
  EXPECT_FALSE(agree(map([](float v) { return v * 1.01e-9F; }),
                     map([](float v) { return v * 1e-9F; }), x, x.size()));
}

TEST(Tolerance, OfADoubleReferenceIsThatOfTheOutput) {
  const auto differs = [](float actual) {
    ComparisonRequest request = request_for({actual}, {});
    request.expected.contents = array_of(std::vector{0.1}, Scalar::F64);
    return compare_arrays(request).wrong.has_value();
  };
  EXPECT_FALSE(differs(0.1F));
  EXPECT_TRUE(differs(0.10001F));
}

}  // namespace
}  // namespace toofast

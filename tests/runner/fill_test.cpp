#include "model/fill.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace toofast {
namespace {

using testing::ElementsAre;

Type padded_pair() { return {"Pair", 8, {{Scalar::U8, 0}, {Scalar::F32, 4}}, true}; }
Type int2_type() { return {"int2", 8, {{Scalar::I32, 0}, {Scalar::I32, 4}}}; }

std::vector<std::byte> filled(const Buffer& buffer, uint64_t seed = 0) {
  std::vector<std::byte> bytes(*buffer.count * buffer.element.size, std::byte{0xff});
  fill_elements(buffer, seed, 0, bytes);
  return bytes;
}

std::vector<long double> scalars_of(const Buffer& buffer, uint64_t seed = 0) {
  const std::vector<std::byte> bytes = filled(buffer, seed);
  std::vector<long double> scalars;
  for (size_t at = 0; at < bytes.size(); at += buffer.element.size) {
    for (const Field& field : buffer.element.fields) {
      scalars.push_back(load_scalar(field.scalar, &bytes[at + field.offset]));
    }
  }
  return scalars;
}

Type any_scalar_type() { return scalar_type(static_cast<Scalar>(*rc::gen::inRange(0, 11))); }

int any_below(int end) { return *rc::gen::resize(100, rc::gen::inRange(0, end)); }

RC_GTEST_PROP(Fill, AnySplitGivesTheSameBytes, ()) {
  const std::vector<Type> types{any_scalar_type(), int2_type(), padded_pair()};
  const int count = any_below(3000);
  const Fill fill{static_cast<Fill::Kind>(any_below(6)), 3, 90,
                  std::make_shared<std::vector<std::byte>>(1000, std::byte{7})};
  const Buffer buffer{"x", types[any_below(3)], count, fill};
  const size_t cut = any_below(count + 1);
  std::vector<std::byte> pieces(count * buffer.element.size);
  fill_elements(buffer, 5, cut, std::span(pieces).subspan(cut * buffer.element.size));
  fill_elements(buffer, 5, 0, std::span(pieces).first(cut * buffer.element.size));
  EXPECT_TRUE(pieces == filled(buffer, 5));
}

RC_GTEST_PROP(Fill, ARangeIsReachedAtBothEndsAndNeverLeft, ()) {
  const int low = any_below(100);
  const int high = low + any_below(20);
  const Type type = any_scalar_type();
  const Fill fill{Fill::Kind::Range, 1.0L * low, 1.0L * high};
  const auto [least, most] = std::ranges::minmax(scalars_of({"x", type, 2000, fill}));
  const double slack = is_float(type.fields[0].scalar) ? (high - low) / 50.0 : 0;
  RC_ASSERT(least >= low && least <= low + slack);
  RC_ASSERT(most <= high && most >= high - slack);
}

RC_GTEST_PROP(Fill, APermutationHasEachIndexOnce, ()) {
  const int count = any_below(2000);
  std::vector<long double> values = scalars_of(
      {"p", scalar_type(Scalar::U32), count, {Fill::Kind::Permutation}}, any_below(1000));
  RC_ASSERT(count < 20 || !std::ranges::is_sorted(values));
  std::ranges::sort(values);
  for (int i = 0; i < count; ++i) RC_ASSERT(values[i] == i);
}

TEST(Fill, DefaultsSpreadEvenly) {
  const std::vector<long double> floats = scalars_of({"x", scalar_type(Scalar::F32), 10000});
  EXPECT_NEAR(std::accumulate(floats.begin(), floats.end(), 0.0L) / 10000, 0, 0.02);
  EXPECT_NEAR(std::ranges::min(floats), -1, 0.01);
  EXPECT_GT(std::set(floats.begin(), floats.end()).size(), 9950);
  const std::vector<long double> integers = scalars_of({"x", scalar_type(Scalar::I64), 10000});
  EXPECT_EQ(std::set(integers.begin(), integers.end()).size(), 100);
  EXPECT_EQ(std::ranges::max(integers), 99);
}

TEST(Fill, TheWidestRangeUsesBothSigns) {
  const Fill fill{Fill::Kind::Range, INT64_MIN, INT64_MAX};
  const auto [least, most] =
      std::ranges::minmax(scalars_of({"x", scalar_type(Scalar::I64), 100, fill}));
  EXPECT_LT(least, INT64_MIN / 2);
  EXPECT_GT(most, INT64_MAX / 2);
}

TEST(Fill, DependsOnTheSeedAndTheName) {
  const Type type = scalar_type(Scalar::F32);
  EXPECT_NE(scalars_of({"x", type, 4}, 0), scalars_of({"x", type, 4}, 1));
  EXPECT_NE(scalars_of({"x", type, 4}, 0), scalars_of({"y", type, 4}, 0));
}

TEST(Fill, IotaCountsScalarsAndPaddingIsZero) {
  const Buffer pairs{"x", padded_pair(), 2, {Fill::Kind::Iota}};
  EXPECT_THAT(scalars_of(pairs), ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(filled(pairs)[9], std::byte{});
  EXPECT_THAT(scalars_of({"x", int2_type(), 2, {Fill::Kind::Iota}}), ElementsAre(0, 1, 2, 3));
}

TEST(Fill, ConstantsAndCopies) {
  EXPECT_THAT(scalars_of({"x", padded_pair(), 1, {Fill::Kind::Constant, 2.5}}),
              ElementsAre(2, 2.5));
  const Fill copy{.kind = Fill::Kind::Bytes,
                  .bytes = std::make_shared<std::vector<std::byte>>(2, std::byte{7})};
  EXPECT_THAT(scalars_of({"x", scalar_type(Scalar::U8), 3, copy}), ElementsAre(7, 7, 0));
}

}  // namespace
}  // namespace toofast

#include "interp/runtime/statistics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <cmath>
#include <numeric>
#include <span>

#include "interp/runtime/maths.hpp"
#include "lang/base/value_text.hpp"

namespace muster::runtime {
namespace {

/// Counts beyond this are no longer exact as reals.
constexpr double kMaximumMean = 1e15;

struct Stream {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type(0); }
  result_type operator()() { return thread.draw(); }
  Thread& thread;
};

auto draw(Thread& thread, auto distribution) {
  Stream stream{thread};
  return distribution(stream);
}

void require(bool holds, const char* what, const char* rule, double value) {
  if (!holds || !std::isfinite(value))
    throw Failure(fmt::format("{} must be {}, but it is {}", what, rule, formatReal(value)));
}

void requireNumber(const char* what, double value) { require(true, what, "a number", value); }
void requireNotNegative(const char* what, double value) { require(value >= 0, what, "0 or more", value); }
void requirePositive(const char* what, double value) { require(value > 0, what, "above 0", value); }

double standardNormal(Thread& thread) { return draw(thread, boost::random::normal_distribution<>()); }
double standardExponential(Thread& thread) { return draw(thread, boost::random::exponential_distribution<>()); }
double standardGamma(Thread& thread, double shape) { return draw(thread, boost::random::gamma_distribution<>(shape)); }

/// A gamma variate of a small shape is often too near 0 for a real, but its logarithm is not.
double logOfGamma(Thread& thread, double shape) {
  const double boosted = naturalLogarithm(standardGamma(thread, shape + 1));
  return boosted - standardExponential(thread) / shape;
}

List* firstPlaces(Word count) {
  List* places = allocateList(count, 1, false);
  std::iota(places->words, places->words + count, Word(0));
  return places;
}

/// Draws again whenever a place comes a second time. `take` says whether it is the first.
List* drawDistinct(Thread& thread, Word count, Word wanted, auto take) {
  List* places = allocateList(wanted, 1, false);
  for (Word drawn = 0; drawn < wanted;)
    if (const Word place = thread.drawBelow(count); take(place)) places->words[drawn++] = place;
  return places;
}

/// The work does not depend on `count`: a bit for each place serves only while that is little for each one wanted.
List* drawFewPlaces(Thread& thread, Word count, Word wanted) {
  constexpr Word kMostBitsForEach = 512;
  if (count <= kMostBitsForEach * wanted) {
    std::vector<std::uint32_t> taken(count / 32 + 1);
    return drawDistinct(thread, count, wanted, [&](std::size_t place) {
      const std::uint32_t bit = 1U << place % 32;
      return (std::exchange(taken[place / 32], taken[place / 32] | bit) & bit) == 0;
    });
  }
  // The places are random, so they need no hash. Each is kept with 1 added, and 0 marks an empty bucket.
  std::vector<std::uint32_t> taken(std::bit_ceil(4 * std::size_t(wanted)));
  return drawDistinct(thread, count, wanted, [&, mask = taken.size() - 1](Word place) {
    std::size_t bucket = place & mask;
    while (taken[bucket] != 0 && taken[bucket] != place + 1) bucket = (bucket + 1) & mask;
    return std::exchange(taken[bucket], place + 1) == 0;
  });
}

/// An int in the same order as the reals, with NaN last and -0 equal to 0.
Word rankOfReal(Word bits) {
  const auto real = std::bit_cast<double>(bits);
  if (std::isnan(real)) return INT64_MAX;
  return bits < 0 ? -(bits & INT64_MAX) : bits;
}

/// Sorts the ranks beside their places, which spares a look-up and a test of type at each comparison.
List* placesByRank(const List& keys, Word (*rankOf)(Word)) {
  std::vector<std::pair<Word, Word>> ranked(keys.size);
  for (Word place = 0; place < keys.size; ++place) ranked[place] = {rankOf(keys.words[place]), place};
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  List* places = allocateList(keys.size, 1, false);
  std::transform(ranked.begin(), ranked.end(), places->words, [](const auto& each) { return each.second; });
  return places;
}

std::vector<double> realsOf(const List& list) {
  std::vector<double> reals(list.size);
  std::transform(list.words, list.words + list.size, reals.begin(),
                 [](Word bits) { return std::bit_cast<double>(bits); });
  return reals;
}

}  // namespace

double drawNormal(Thread& thread, double mean, double sd) {
  requireNumber("the mean of `normal`", mean);
  requireNotNegative("the standard deviation of `normal`", sd);
  return mean + sd * standardNormal(thread);
}

double drawLognormal(Thread& thread, double mean, double sd) {
  requireNumber("the mean of `lognormal`", mean);
  requireNotNegative("the standard deviation of `lognormal`", sd);
  return exponential(mean + sd * standardNormal(thread));
}

double drawExponential(Thread& thread, double mean) {
  requireNotNegative("the mean of `exponential`", mean);
  return mean * standardExponential(thread);
}

Word drawPoisson(Thread& thread, double mean) {
  require(mean >= 0 && mean <= kMaximumMean, "the mean of `poisson`", "from 0 to 10^15", mean);
  return mean == 0 ? 0 : draw(thread, boost::random::poisson_distribution<Word>(mean));
}

Word drawBinomial(Thread& thread, Word trials, double probability) {
  require(trials >= 0 && double(trials) <= kMaximumMean, "the number of trials of `binomial`", "from 0 to 10^15",
          double(trials));
  require(probability >= 0 && probability <= 1, "the probability of `binomial`", "from 0 to 1", probability);
  return draw(thread, boost::random::binomial_distribution<Word>(trials, probability));
}

double drawGamma(Thread& thread, double shape, double scale) {
  requirePositive("the shape of `gamma`", shape);
  requirePositive("the scale of `gamma`", scale);
  return scale * standardGamma(thread, shape);
}

double drawBeta(Thread& thread, double alpha, double beta) {
  requirePositive("the first shape of `beta`", alpha);
  requirePositive("the second shape of `beta`", beta);
  const double first = logOfGamma(thread, alpha);
  return 1 / (1 + exponential(logOfGamma(thread, beta) - first));
}

List* drawPlaces(Thread& thread, Word count, Word wanted) {
  if (wanted < 0) throw Failure(fmt::format("the size of a sample must be 0 or more, but it is {}", wanted));
  wanted = std::min(wanted, count);
  if (wanted < count / 8) return drawFewPlaces(thread, count, wanted);
  // The start of a Fisher-Yates shuffle.
  List* places = firstPlaces(count);
  for (Word place = 0; place < wanted; ++place)
    std::swap(places->words[place], places->words[place + thread.drawBelow(count - place)]);
  places->size = wanted;
  return places;
}

List* sortedPlaces(const model::Type* keyType, const List* keys) {
  if (keyType->kind == model::TypeKind::Real) return placesByRank(*keys, rankOfReal);
  if (keyType->kind == model::TypeKind::Int || keyType->kind == model::TypeKind::Date)
    return placesByRank(*keys, [](Word key) { return key; });
  List* places = firstPlaces(keys->size);
  const Word width = storedWords(*keyType);
  std::stable_sort(places->words, places->words + places->size, [&](Word a, Word b) {
    return compareValues(*keyType, keys->words + a * width, keys->words + b * width) < 0;
  });
  return places;
}

double medianOf(const List* reals) {
  std::vector<double> values = realsOf(*reals);
  if (std::any_of(values.begin(), values.end(), [](double value) { return std::isnan(value); })) return NAN;
  const auto middle = values.begin() + reals->size / 2;
  std::nth_element(values.begin(), middle, values.end());
  return reals->size % 2 ? *middle : std::midpoint(*std::max_element(values.begin(), middle), *middle);
}

double standardDeviationOf(const List* reals) {
  if (reals->size == 1) return 0;
  const std::span<const Word> values(reals->words, reals->size);
  // Measuring from the first value gives exactly 0 for equal ones.
  const auto offset = [&](Word bits) { return std::bit_cast<double>(bits) - std::bit_cast<double>(values[0]); };
  double mean = 0, squares = 0;
  for (const Word value : values) mean += offset(value);
  mean /= double(values.size());
  for (const Word value : values) squares += (offset(value) - mean) * (offset(value) - mean);
  return std::sqrt(squares / double(values.size() - 1));
}

}  // namespace muster::runtime

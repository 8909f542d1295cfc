#include "interp/experiments/design.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/random/sobol.hpp>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "interp/runtime/thread.hpp"
#include "lang/base/value_text.hpp"

namespace muster::experiments {
namespace {

using Method = model::Experiment::Design;

constexpr std::int64_t kCalibrationPoints = 200;
constexpr int kMorrisLevels = 4;

std::vector<std::uint32_t> permutation(std::size_t size, std::uint64_t stream) {
  std::vector<std::uint32_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t left = size; left > 1; --left) std::swap(order[left - 1], order[drawFor(stream, left) % left]);
  return order;
}

}  // namespace

std::uint64_t drawFor(std::uint64_t stream, std::uint64_t place) {
  return ir::mix(ir::mix(stream + runtime::kDrawIncrement) + (place + 1) * runtime::kDrawIncrement);
}

Factor::Factor(const model::Variation& variation) : variation_(variation) {
  isScenario = !variation.symbol;
  name = isScenario ? "scenario" : variation.symbol->name;
  isPath = !isScenario && variation.symbol->symbolKind != model::SymbolKind::Constant;
  if (!isScenario && !isPath) {
    const model::Type* type = variation.symbol->type;
    whole_ = (type->kind == model::TypeKind::Optional ? type->element : type)->kind == model::TypeKind::Int;
    isNumber = type->kind == model::TypeKind::Int || type->kind == model::TypeKind::Real;
  }
  levels = std::ssize(variation.choices);
  if (whole_ && variation_.by == 0) variation_.by = 1;
  if (levels > 0 || variation_.by == 0) return;
  const auto isExact = [&](double value) { return std::round(value * scale_) / scale_ == value; };
  while (scale_ < 1e22 && !(isExact(variation_.low) && isExact(variation_.by))) scale_ *= 10;
  levels = std::int64_t(std::min(std::floor((variation_.high - variation_.low) / variation_.by + 1e-9) + 1, 0x1p60));
}

std::string Factor::level(std::int64_t place) const {
  if (!variation_.choices.empty()) return variation_.choices[place];
  const double exact =
      (std::round(variation_.low * scale_) + double(place) * std::round(variation_.by * scale_)) / scale_;
  const double value =
      std::min(scale_ < 1e22 ? exact : variation_.low + double(place) * variation_.by, variation_.high);
  return whole_ ? std::to_string(std::int64_t(value)) : formatReal(value);
}

std::string Factor::at(double share) const {
  if (levels > 0) return level(std::min(std::int64_t(share * double(levels)), levels - 1));
  return formatReal(std::lerp(variation_.low, variation_.high, share));
}

Design::Design(const model::Experiment& experiment, std::uint64_t seed)
    : method(experiment.design),
      calibrates(experiment.goal != nullptr),
      maximises(experiment.maximises),
      factors(experiment.variations.begin(), experiment.variations.end()),
      replicates(experiment.replicates),
      seed_(seed) {
  auto count = double(experiment.samples);
  if (calibrates) {
    method = Method::Factorial;
    if (count == 0) count = kCalibrationPoints;
  } else if (method == Method::Factorial) {
    count = 1;
    for (const Factor& factor : factors) count *= double(factor.levels);
  } else if (method != Method::LatinHypercube) {
    blockSize = std::ssize(factors) + (method == Method::Sobol ? 2 : 1);
    count *= double(blockSize);
  }
  if (factors.empty() && !isFactorial())
    throw std::invalid_argument(fmt::format("the experiment `{}` needs something to `vary`", experiment.name));
  if (count * double(replicates) > kMostRuns)
    throw std::invalid_argument(fmt::format("the experiment `{}` has {:.0f} runs, and the limit is {}", experiment.name,
                                            count * double(replicates), kMostRuns));
  points = std::int64_t(count);
  for (std::size_t factor = 0; method == Method::LatinHypercube && factor < factors.size(); ++factor)
    strata_.push_back(permutation(points, drawFor(seed, factor)));
}

Task Design::task(std::int64_t run, std::vector<std::string> values) const {
  // The points of a block, and all those of a calibration, are compared with each other, so they share their seeds.
  const std::int64_t replicate = (run - 1) % replicates, block = calibrates ? 0 : pointOf(run) / blockSize;
  return {run, replicate + 1, seed_ + std::uint64_t(block * replicates + replicate), std::move(values)};
}

Task Design::task(std::int64_t run) const {
  std::int64_t point = pointOf(run);
  if (method != Method::Factorial) return task(run, valuesAt(sharesAt(point)));
  std::vector<std::string> values(factors.size());
  for (std::size_t factor = factors.size(); factor-- > 0; point /= factors[factor].levels)
    values[factor] = factors[factor].level(point % factors[factor].levels);
  return task(run, std::move(values));
}

std::vector<std::string> Design::valuesAt(std::span<const double> shares) const {
  std::vector<std::string> values;
  for (std::size_t factor = 0; factor < factors.size(); ++factor) values.push_back(factors[factor].at(shares[factor]));
  return values;
}

std::vector<double> Design::sharesAt(std::int64_t point) const {
  if (method == Method::Sobol) return sobolShares(point);
  if (method == Method::Morris) return morrisShares(point);
  std::vector<double> shares;
  for (std::size_t factor = 0; factor < factors.size(); ++factor)
    shares.push_back((strata_[factor][point] + fractionOf(drawFor(drawFor(~seed_, factor), point))) / double(points));
  return shares;
}

/// A block is A, then B, then A with each factor in turn taken from B (Saltelli et al. 2010).
std::vector<double> Design::sobolShares(std::int64_t point) const {
  const std::size_t size = factors.size(), place = point % blockSize;
  std::vector<std::uint64_t> words(2 * size);
  // Boost leaves out the sequence's first point, which is all zeros and keeps the rest in balance.
  if (const std::int64_t block = point / blockSize; block > 0) {
    boost::random::sobol sequence(words.size());
    sequence.seed(block - 1);
    sequence.generate(words.begin(), words.end());
  }
  std::vector<double> shares;
  for (std::size_t factor = 0; factor < size; ++factor) {
    const std::size_t column = place == 1 || place == factor + 2 ? size + factor : factor;
    shares.push_back(fractionOf(words[column] ^ drawFor(seed_, column)));
  }
  return shares;
}

/// A block starts at random on a lattice, and moves each factor once by half its levels (Morris 1991).
std::vector<double> Design::morrisShares(std::int64_t point) const {
  const std::uint64_t stream = drawFor(seed_, point / blockSize);
  const std::vector<std::uint32_t> turns = permutation(factors.size(), ~stream);
  std::vector<double> shares;
  for (std::size_t factor = 0; factor < factors.size(); ++factor) {
    const std::uint64_t level = drawFor(stream, factor) + (turns[factor] < point % blockSize ? kMorrisLevels / 2 : 0);
    shares.push_back(double(level % kMorrisLevels) / (kMorrisLevels - 1));
  }
  return shares;
}

}  // namespace muster::experiments

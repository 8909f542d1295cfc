#include "interp/experiments/sensitivity.hpp"

#include <algorithm>
#include <cmath>

namespace muster::experiments {
namespace {

using Block = std::span<const double>;
using Blocks = std::span<const Block>;

constexpr int kResamples = 400;

/// The first order as in Saltelli et al. (2010), and the total as in Jansen (1999).
std::vector<double> sobolIndices(Blocks blocks, std::size_t factors) {
  double mean = 0, squares = 0;
  for (const Block block : blocks) mean += (block[0] + block[1]) / double(2 * blocks.size());
  std::vector<double> indices(2 * factors);
  for (const Block block : blocks) {
    const double a = block[0] - mean, b = block[1] - mean;
    squares += (a * a + b * b) / 2;
    for (std::size_t factor = 0; factor < factors; ++factor) {
      const double change = block[factor + 2] - block[0];
      indices[factor] += b * change;
      indices[factors + factor] += change * change / 2;
    }
  }
  for (double& index : indices) index = squares > 0 ? index / squares : 0;
  return indices;
}

/// Each block holds the elementary effect of each factor.
std::vector<double> morrisIndices(Blocks blocks, std::size_t factors) {
  const auto count = double(blocks.size());
  std::vector<double> indices(3 * factors);
  for (std::size_t factor = 0; factor < factors; ++factor) {
    double sizes = 0, sum = 0, squares = 0;
    for (const Block block : blocks) {
      sizes += std::abs(block[factor]);
      sum += block[factor];
    }
    for (const Block block : blocks) squares += std::pow(block[factor] - sum / count, 2);
    indices[factor] = sizes / count;
    indices[factors + factor] = sum / count;
    indices[2 * factors + factor] = std::sqrt(squares / (count - 1));
  }
  return indices;
}

/// Laid out as the responses are, in units of a factor's whole range.
std::vector<double> elementaryEffects(const Design& design, std::span<const double> responses) {
  std::vector<double> effects(responses.size());
  for (std::int64_t point = 0; point < design.points; ++point) {
    if (point % design.blockSize == 0) continue;
    const std::vector<double> from = design.sharesAt(point - 1), to = design.sharesAt(point);
    const std::size_t moved = std::ranges::mismatch(from, to).in1 - from.begin();
    effects[point - point % design.blockSize + moved] =
        (responses[point] - responses[point - 1]) / (to[moved] - from[moved]);
  }
  return effects;
}

}  // namespace

std::vector<Index> indicesOf(const Design& design, std::span<const double> responses) {
  const bool sobol = design.method == model::Experiment::Design::Sobol;
  const std::vector<double> effects = sobol ? std::vector<double>() : elementaryEffects(design, responses);
  std::vector<Block> blocks;
  for (std::int64_t point = 0; point < design.points; point += design.blockSize) {
    const Block block = (sobol ? responses : effects).subspan(point, design.blockSize);
    if (std::ranges::all_of(block, [](double value) { return std::isfinite(value); })) blocks.push_back(block);
  }
  const auto varies = [&](Block block) { return block[0] != blocks[0][0] || block[1] != blocks[0][0]; };
  if (blocks.size() < 2 || (sobol && std::ranges::none_of(blocks, varies))) return {};

  const std::size_t factors = design.factors.size();
  const auto estimate = sobol ? sobolIndices : morrisIndices;
  const std::vector<double> values = estimate(blocks, factors);
  std::vector<std::vector<double>> resampled(values.size());
  std::vector<Block> drawn(blocks.size());
  for (int round = 0; round < kResamples; ++round) {
    for (std::size_t place = 0; place < drawn.size(); ++place)
      drawn[place] = blocks[drawFor(round, place) % blocks.size()];
    const std::vector<double> again = estimate(drawn, factors);
    for (std::size_t place = 0; place < values.size(); ++place) resampled[place].push_back(again[place]);
  }
  constexpr std::string_view kNames[] = {"first_order", "total", "mu_star", "mu", "sigma"};
  std::vector<Index> indices;
  for (std::size_t place = 0; place < values.size(); ++place) {
    std::ranges::sort(resampled[place]);
    indices.push_back({kNames[place / factors + (sobol ? 0 : 2)], place % factors, values[place],
                       resampled[place][kResamples / 40], resampled[place][kResamples - 1 - kResamples / 40]});
  }
  return indices;
}

}  // namespace muster::experiments

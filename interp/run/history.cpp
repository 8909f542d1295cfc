#include "interp/run/history.hpp"

#include <fmt/core.h>

#include <cmath>

#include "interp/data/csv_writer.hpp"
#include "lang/base/value_text.hpp"

namespace muster::run {
namespace {

constexpr std::size_t kMaxStretches = 1024;

}  // namespace

void Series::Stretch::include(Sample sample) {
  if (sample.value < least.value) least = sample;
  if (sample.value > greatest.value) greatest = sample;
}

void Series::add(Sample sample) {
  if (count_ == 0) first_ = sample;
  last_ = sample;
  if (count_ == kMaxStretches * stretchLength_) {
    for (std::size_t i = 0; i < kMaxStretches / 2; ++i) {
      stretches_[i] = stretches_[2 * i];
      stretches_[i].include(stretches_[2 * i + 1].least);
      stretches_[i].include(stretches_[2 * i + 1].greatest);
    }
    stretches_.resize(kMaxStretches / 2);
    stretchLength_ *= 2;
  }
  if (count_++ % stretchLength_ == 0) stretches_.push_back({sample, sample});
  stretches_.back().include(sample);
}

std::vector<Sample> Series::samples() const {
  std::vector<Sample> samples;
  const auto append = [&](Sample sample) {
    if (samples.empty() || samples.back().moment != sample.moment || samples.back().value != sample.value)
      samples.push_back(sample);
  };
  if (count_ > 0) append(first_);
  for (const auto& [least, greatest] : stretches_) {
    append(least.moment <= greatest.moment ? least : greatest);
    append(least.moment <= greatest.moment ? greatest : least);
  }
  if (count_ > 0) append(last_);
  return samples;
}

void History::observe(const Observation& observation) {
  const data::Table& world = observation.world();
  dated = observation.time.has_value();
  if (observation.afterEdit) edits.push_back(moment_);
  moment_ = double(observation.time.value_or(observation.step));
  if (probes.empty())
    for (const data::Column& column : world.columns) probes.push_back({column.name});
  if (world.rows == 0) return;
  for (std::size_t place = 0; place < probes.size(); ++place) {
    probes[place].last = shortValue(world.columns[place], 0);
    if (const std::optional<double> value = numberAt(world.columns[place], 0); value && std::isfinite(*value))
      probes[place].series.add({moment_, *value});
  }
}

std::string shortNumber(double value) {
  const double size = std::abs(value);
  return size >= 1e5 && size < 1e12 ? fmt::format("{:.0f}", value) : fmt::format("{:.6g}", value + 0.0);
}

std::string shortValue(const data::Column& column, std::size_t row) {
  if (isMissing(column, row)) return "none";
  switch (column.type) {
    case data::Column::Type::Real: return shortNumber(column.reals[row]);
    case data::Column::Type::Date: return formatDate(column.integers[row]);
    case data::Column::Type::Vec:
      return fmt::format("({}, {})", shortNumber(column.reals[2 * row]), shortNumber(column.reals[2 * row + 1]));
    default: return data::valueText(column, row);
  }
}

}  // namespace muster::run

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "interp/run/figures.hpp"
#include "interp/run/picture.hpp"
#include "lang/base/text.hpp"
#include "lang/base/value_text.hpp"

namespace muster::run {
namespace {

constexpr double kLeft = 68, kRight = 610, kTop = 10, kBottom = 250;
constexpr int kTicks = 6;

struct Tick {
  double value;
  std::string label;
};

struct Axis {
  double low = HUGE_VAL, high = -HUGE_VAL;

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  // Halves keep the difference of the largest reals finite.
  double share(double value) const { return high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5; }
};

std::vector<double> multiplesWithin(const Axis& axis, double interval) {
  std::vector<double> values;
  for (int i = 0; i <= 2 * kTicks; ++i)
    if (const double value = (std::ceil(axis.low / interval - 1e-9) + i) * interval;
        value <= axis.high + interval / 1e9)
      values.push_back(value);
  return values;
}

std::vector<Tick> numberTicks(const Axis& axis, double interval) {
  std::vector<Tick> ticks;
  for (const double value : multiplesWithin(axis, interval)) ticks.push_back({value, shortNumber(value)});
  return ticks;
}

std::vector<Tick> dateTicks(const Axis& axis) {
  constexpr double kHour = 3600, kDay = 24 * kHour, kMonth = 30.44 * kDay;
  const double least = (axis.high - axis.low) / kTicks;
  std::vector<Tick> ticks;
  for (const double interval : {1.0, 15.0, 60.0, 120.0, 300.0, 900.0, 1800.0, kHour, 3 * kHour, 6 * kHour, 12 * kHour,
                                kDay, 2 * kDay, 7 * kDay, 14 * kDay}) {
    if (interval < least) continue;
    for (const double value : multiplesWithin(axis, interval)) {
      const std::string date = formatDate(std::int64_t(value));
      ticks.push_back({value, date.substr(date.find('T') + 1)});
    }
    return ticks;
  }
  auto months = std::int64_t(12 * roundInterval(least / kMonth / 12));
  for (const int shorter : {12, 6, 3, 1})
    if (shorter * kMonth >= least) months = shorter;
  const int year = toCalendar(std::int64_t(axis.low)).year;
  const std::int64_t first = fromCalendar({year - year % int((months + 11) / 12)}).value_or(std::int64_t(axis.low));
  for (std::int64_t date = first; double(date) <= axis.high; date = addMonths(date, months))
    if (double(date) >= axis.low) ticks.push_back({double(date), formatDate(date).substr(0, months < 12 ? 7 : 4)});
  return ticks;
}

/// Widens the axis to round numbers, and to zero where that hides no detail. Gives the interval between ticks.
double roundOut(Axis& axis) {
  if (axis.low > 0 && axis.low < axis.high / 2) axis.low = 0;
  if (const double size = std::abs(axis.high); axis.high - axis.low <= size * 1e-5) {
    const double margin = size > 1e-300 ? size / 10 : 1;
    axis = {axis.low - margin, axis.high + margin};
  }
  const double interval = roundInterval(axis.high / kTicks - axis.low / kTicks);
  axis = {std::floor(axis.low / interval) * interval, std::ceil(axis.high / interval) * interval};
  return interval;
}

}  // namespace

double roundInterval(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5})
    if (factor * power >= least) return factor * power;
  return 10 * power;
}

std::string legendEntry(std::string_view paint, std::string_view text) {
  return fmt::format(R"(<span><i style="background:{}"></i>{}</span>)", paint, escapeMarkup(text));
}

std::string chartFigure(std::string_view title, std::span<const History::Probe* const> probes, const History& history) {
  const bool dated = history.dated;
  Axis across, up;
  for (const History::Probe* probe : probes) {
    for (const Sample sample : probe->series.samples()) {
      across.include(sample.moment);
      up.include(sample.value);
    }
  }
  if (across.low > across.high) return {};
  const double interval = roundOut(up);
  const auto x = [&](double moment) { return std::lerp(kLeft, kRight, across.share(moment)); };
  const auto y = [&](double value) { return std::lerp(kBottom, kTop, up.share(value)); };

  std::string svg, legend;
  for (const auto& [value, label] : numberTicks(up, interval))
    svg += fmt::format(
        R"(<path class="rule" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
        kLeft, y(value), kRight, kLeft - 8, label);
  const double steps = roundInterval(std::max(1.0, (across.high - across.low) / kTicks));
  for (const auto& [value, label] : dated ? dateTicks(across) : numberTicks(across, steps))
    svg += fmt::format(
        R"(<path class="axis" d="M{0:.1f} {1}v5"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)", x(value),
        kBottom, kBottom + 20, label);
  svg += fmt::format(R"(<path class="axis" d="M{} {}H{}"/><text x="{}" y="{}" text-anchor="middle">{}</text>)", kLeft,
                     kBottom, kRight, (kLeft + kRight) / 2, kBottom + 38, dated ? "time" : "step");
  for (const double moment : history.edits)
    svg += fmt::format(
        R"(<path class="axis" stroke-dasharray="4" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{1}" dx="4" dy="12">edit</text>)",
        x(moment), kTop, kBottom);
  for (std::size_t place = 0; place < probes.size(); ++place) {
    const std::vector<Sample> samples = probes[place]->series.samples();
    std::string points;
    for (const Sample sample : samples) points += fmt::format(" {:.1f},{:.1f}", x(sample.moment), y(sample.value));
    if (samples.empty()) continue;
    svg += fmt::format(R"(<path class="line" stroke="{}" stroke-width="{}" d="M{}h0"/>)", paletteColour(place),
                       samples.size() == 1 ? 7 : 1.75, points);
    legend += legendEntry(paletteColour(place), probes[place]->name);
  }
  return fmt::format(R"(<figure><h3>{0}</h3><svg viewBox="0 0 650 294" role="img" aria-label="{0}">{1}</svg>)"
                     "<figcaption>{2}</figcaption></figure>\n",
                     escapeMarkup(title), svg, probes.size() == 1 && probes[0]->name == title ? "" : legend);
}

}  // namespace muster::run

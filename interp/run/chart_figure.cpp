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

double xOf(const Axis& across, double moment) { return std::lerp(kLeft, kRight, across.share(moment)); }
double yOf(const Axis& up, double value) { return std::lerp(kBottom, kTop, up.share(value)); }

std::vector<Tick> ticksAcross(const Axis& across, const Scale& scale) {
  std::vector<Tick> ticks;
  for (const std::string& name : scale.names) ticks.push_back({double(ticks.size()), name});
  if (!ticks.empty()) return ticks;
  if (scale.dated) return dateTicks(across);
  if (across.low == across.high) return {{across.low, shortNumber(across.low)}};
  return numberTicks(across, roundInterval(std::max(scale.whole ? 1.0 : 0.0, (across.high - across.low) / kTicks)));
}

Curve finitePartOf(const Curve& curve) {
  Curve finite{curve.name};
  for (std::size_t place = 0; place < curve.samples.size(); ++place) {
    const auto [low, high] = curve.bands.empty() ? std::pair(0.0, 0.0) : curve.bands[place];
    if (!std::isfinite(curve.samples[place].value) || !std::isfinite(low) || !std::isfinite(high)) continue;
    finite.samples.push_back(curve.samples[place]);
    if (!curve.bands.empty()) finite.bands.push_back(curve.bands[place]);
  }
  return finite;
}

std::string lineOf(const Curve& curve, const Axis& across, const Axis& up, std::string_view colour) {
  const auto point = [&](std::size_t place, double value) {
    return fmt::format(" {:.1f},{:.1f}", xOf(across, curve.samples[place].moment), yOf(up, value));
  };
  std::string line, band;
  for (std::size_t place = 0; place < curve.samples.size(); ++place) line += point(place, curve.samples[place].value);
  for (std::size_t place = 0; place < curve.bands.size(); ++place) band += point(place, curve.bands[place].first);
  for (std::size_t place = curve.bands.size(); place-- > 0;) band += point(place, curve.bands[place].second);
  return (band.empty() ? "" : fmt::format(R"(<path fill="{}" fill-opacity=".18" d="M{}z"/>)", colour, band)) +
         fmt::format(R"(<path class="line" stroke="{}" stroke-width="{}" d="M{}h0"/>)", colour,
                     curve.samples.size() == 1 ? 7 : 1.75, line);
}

std::string barsOf(const Curve& curve, const Axis& across, const Axis& up, std::string_view colour, double aside) {
  std::string svg;
  for (std::size_t place = 0; place < curve.bands.size(); ++place)
    svg += fmt::format(
        R"(<path stroke="{0}" stroke-width="2" d="M{1:.1f} {2:.1f}V{3:.1f}"/><circle fill="{0}" r="4" cx="{1:.1f}" cy="{4:.1f}"/>)",
        colour, xOf(across, curve.samples[place].moment) + aside, yOf(up, curve.bands[place].first),
        yOf(up, curve.bands[place].second), yOf(up, curve.samples[place].value));
  return svg;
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

std::string plotFigure(std::string_view title, std::span<const Curve> given, const Scale& scale) {
  std::vector<Curve> curves;
  for (const Curve& curve : given) curves.push_back(finitePartOf(curve));
  Axis across, up;
  for (const Curve& curve : curves) {
    for (const Sample sample : curve.samples) {
      across.include(sample.moment);
      up.include(sample.value);
    }
    for (const auto& [low, high] : curve.bands) {
      up.include(low);
      up.include(high);
    }
  }
  if (across.low > across.high) return {};
  if (!scale.names.empty()) across = {-0.5, double(scale.names.size()) - 0.5};
  const double interval = roundOut(up);

  std::string svg, legend;
  for (const auto& [value, label] : numberTicks(up, interval))
    svg += fmt::format(
        R"(<path class="rule" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
        kLeft, yOf(up, value), kRight, kLeft - 8, label);
  for (const auto& [value, label] : ticksAcross(across, scale))
    svg += fmt::format(
        R"(<path class="axis" d="M{0:.1f} {1}v5"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
        xOf(across, value), kBottom, kBottom + 20, escapeMarkup(label));
  svg += fmt::format(R"(<path class="axis" d="M{} {}H{}"/><text x="{}" y="{}" text-anchor="middle">{}</text>)", kLeft,
                     kBottom, kRight, (kLeft + kRight) / 2, kBottom + 38, escapeMarkup(scale.label));
  for (const double moment : scale.edits)
    svg += fmt::format(
        R"(<path class="axis" stroke-dasharray="4" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{1}" dx="4" dy="12">edit</text>)",
        xOf(across, moment), kTop, kBottom);
  for (std::size_t place = 0; place < curves.size(); ++place) {
    const Curve& curve = curves[place];
    if (curve.samples.empty()) continue;
    const double aside = 12 * (double(place) - double(curves.size() - 1) / 2);
    svg += scale.names.empty() && (curve.samples.size() > 1 || curve.bands.empty())
               ? lineOf(curve, across, up, paletteColour(place))
               : barsOf(curve, across, up, paletteColour(place), aside);
    legend += legendEntry(paletteColour(place), curve.name);
  }
  return fmt::format(R"(<figure><h3>{0}</h3><svg viewBox="0 0 650 294" role="img" aria-label="{0}">{1}</svg>)"
                     "<figcaption>{2}</figcaption></figure>\n",
                     escapeMarkup(title), svg, curves.size() == 1 && curves[0].name == title ? "" : legend);
}

std::string chartFigure(std::string_view title, std::span<const History::Probe* const> probes, const History& history) {
  std::vector<Curve> curves;
  for (const History::Probe* probe : probes) curves.push_back({probe->name, probe->series.samples()});
  return plotFigure(
      title, curves,
      {.label = history.dated ? "time" : "step", .whole = true, .dated = history.dated, .edits = history.edits});
}

}  // namespace muster::run

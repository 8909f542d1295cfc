#include "interp/experiments/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "interp/experiments/sensitivity.hpp"
#include "interp/run/figures.hpp"
#include "interp/run/report.hpp"
#include "lang/base/files.hpp"
#include "lang/base/text.hpp"
#include "lang/base/value_text.hpp"

namespace muster::experiments {
namespace {

using Fields = RunFile::Fields;
using Method = model::Experiment::Design;
using run::shortNumber;

// These bound the size of the page, whatever the size of the experiment.
constexpr std::int64_t kMostLevels = 40, kBins = 12, kMostCurves = 8, kMostTableRows = 100;
constexpr std::size_t kMostSteps = 400, kMostProbes = 24;

struct Spread {
  double count = 0, mean = 0, squares = 0, least = HUGE_VAL, greatest = -HUGE_VAL;

  void add(double value) {
    if (std::isnan(value)) return;
    const double change = value - mean;
    mean += change / ++count;
    squares += change * (value - mean);
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  double deviation() const { return count > 1 ? std::sqrt(squares / (count - 1)) : 0; }
  void addTo(run::Curve& curve, double at) const {
    if (count == 0) return;
    curve.samples.push_back({at, mean});
    // A band must not suggest values that no run had, such as a population below zero.
    curve.bands.emplace_back(std::max(mean - deviation(), least), std::min(mean + deviation(), greatest));
  }
};

std::string tableRow(const std::vector<std::string>& cells, std::string_view tag = "td") {
  std::string row = "<tr>";
  for (const std::string& cell : cells) row += fmt::format("<{0}>{1}</{0}>", tag, escapeMarkup(cell));
  return row + "</tr>\n";
}

/// Of each point, the mean of a probe over its replicates; NaN unless all of them have a value.
std::vector<double> responsesOf(const Design& design, const Results& results, std::size_t probe) {
  std::vector<double> sums;
  results.runs->forEachRow([&](const Fields& row) {
    const auto point = std::size_t(design.pointOf(runOf(row[0])));
    if (point >= sums.size()) sums.resize(point + 1);
    sums[point] += numberIn(row.at(results.firstProbe + probe));
  });
  for (double& sum : sums) sum /= double(design.replicates);
  return sums;
}

class Report {
 public:
  Report(const Setup& setup, const Design& design, const Results& results)
      : setup_(setup), design_(design), results_(results) {
    for (std::size_t probe = 0; probe < results.probes.size(); ++probe)
      if (results.numeric[probe]) probes_.push_back(probe);
    shown_ = std::span(probes_).first(std::min(probes_.size(), kMostProbes));
  }

  std::string write() {
    const model::Model& model = setup_.project.model();
    page_ = run::pageStart(fmt::format("{}: {}", model.name, setup_.experiment->name),
                           setup_.experiment->doc.empty() ? model.doc : setup_.experiment->doc);
    constexpr std::string_view kMethods[] = {"Factorial design", "Latin hypercube", "Sobol design", "Morris design"};
    page_ += fmt::format("<p class=\"note\">{}; runs: {}; replicates: {}; seeds from {}</p>\n",
                         design_.calibrates ? "Calibration" : kMethods[int(design_.method)], results_.doneCount,
                         design_.replicates, setup_.seed);
    addFactors();
    addFailures();
    if (design_.calibrates) addCalibration();
    if (design_.blockSize > 1) addIndices();
    if (results_.series) addSeries();
    addResponses();
    if (design_.isFactorial()) addMeans();
    writeFileAtomically(results_.pathOf(kReport), page_ + "</body></html>\n");
    return answer_;
  }

 private:
  void section(std::string_view title, std::string_view note, const std::string& figures,
               const std::string& rows = {}) {
    if (figures.empty() && rows.empty()) return;
    page_ += fmt::format("<h2>{}</h2>\n<p class=\"note\">{}</p>\n<div class=\"charts\">{}</div>\n<table>{}</table>\n",
                         title, note, figures, rows);
  }

  std::int64_t pointOf(const Fields& row) const { return design_.pointOf(runOf(row[0])); }
  double valueOf(const Fields& row, std::size_t probe) const { return numberIn(row.at(results_.firstProbe + probe)); }

  std::string labelOf(std::int64_t point) const {
    const Task task = design_.task(point * design_.replicates + 1);
    std::vector<std::string> parts;
    for (std::size_t place = 0; place < task.values.size(); ++place)
      parts.push_back(design_.factors[place].name + " = " + task.values[place]);
    return parts.empty() ? "all runs" : fmt::to_string(fmt::join(parts, ", "));
  }

  void addFactors() {
    std::string rows;
    for (const Factor& factor : design_.factors) {
      std::vector<std::string> levels;
      for (std::int64_t level = 0; level < std::min(factor.levels, kMostLevels); ++level)
        levels.push_back(factor.level(level));
      const bool listed = factor.levels > 0 && (factor.levels <= kBins || !factor.isNumber);
      rows += tableRow(
          {factor.name, listed ? fmt::format("{}{}", fmt::join(levels, ", "), factor.levels > kMostLevels ? ", …" : "")
                               : fmt::format("{} to {}", factor.at(0), factor.at(1))});
    }
    if (!rows.empty()) page_ += fmt::format("<table>{}{}</table>\n", tableRow({"varied", "values"}, "th"), rows);
  }

  void addFailures() {
    if (results_.failedCount == 0) return;
    page_ += fmt::format("<p class=\"fault\">{} of the {} runs failed, and count in nothing below.</p>\n",
                         results_.failedCount, results_.doneCount);
    std::string rows = tableRow({"run", "step", "error", "to repeat it"}, "th");
    std::int64_t count = 0;
    results_.failures->forEachRow([&](const Fields& row) {
      if (++count <= kMostTableRows)
        rows += tableRow({unquoted(row[0]), unquoted(row[1]), unquoted(row[2]), unquoted(row[3])});
    });
    section("Failed runs", "All of them are in failures.csv.", "", rows);
  }

  void addCalibration() {
    const std::vector<double> goals = responsesOf(design_, results_, results_.probes.size() - 1);
    run::Curve progress{"best goal so far"};
    std::int64_t best = -1;
    for (std::int64_t point = 0; point < std::ssize(goals); ++point) {
      if (std::isnan(goals[point])) continue;
      if (best >= 0 && (design_.maximises ? goals[point] <= goals[best] : goals[point] >= goals[best])) continue;
      if (best >= 0) progress.samples.push_back({double(point + 1), goals[best]});
      progress.samples.push_back({double(point + 1), goals[best = point]});
    }
    if (best < 0) return;
    std::string rows, names, values;
    results_.runs->forEachRow([&](const Fields& row) {
      for (std::size_t place = 0; pointOf(row) == best && row[1] == "1" && place < design_.factors.size(); ++place) {
        names += design_.factors[place].name + ",";
        values += fmt::format("{},", row[kFirstFactor + place]);
        rows += tableRow({design_.factors[place].name, unquoted(row[kFirstFactor + place])});
      }
    });
    answer_ = fmt::format("{}goal\n{}{}\n", names, values, formatReal(goals[best]));
    writeFileAtomically(results_.pathOf(kBest), answer_);
    section("Best values", "The goal is the mean over the replicates.",
            run::plotFigure("best goal so far", std::array{progress}, {.label = "points tried", .whole = true}),
            rows + tableRow({"goal", formatReal(goals[best])}));
  }

  void addIndices() {
    answer_ = "probe,param,index,value,low,high\n";
    std::string figures, rows = tableRow({"probe", "param", "index", "value", "95% interval"}, "th");
    run::Scale scale;
    for (const Factor& factor : design_.factors) scale.names.push_back(factor.name);
    for (const std::size_t probe : probes_) {
      const std::string& name = results_.probes[probe];
      std::vector<run::Curve> curves;
      for (const Index& index : indicesOf(design_, responsesOf(design_, results_, probe))) {
        const std::string& param = design_.factors[index.factor].name;
        answer_ += fmt::format("{},{},{},{},{},{}\n", name, param, index.name, index.value, index.low, index.high);
        rows += tableRow({name, param, std::string(index.name), fmt::format("{:.3g}", index.value),
                          fmt::format("{:.3g} to {:.3g}", index.low, index.high)});
        if (index.factor == 0) curves.push_back({std::string(index.name)});
        curves.back().samples.push_back({double(index.factor), index.value});
        curves.back().bands.emplace_back(index.low, index.high);
      }
      figures += run::plotFigure(name, curves, scale);
    }
    writeFileAtomically(results_.pathOf(kIndices), answer_);
    section("Sensitivity",
            design_.method == Method::Sobol
                ? "first_order is the share of a probe's variance that a param causes alone, and total includes what "
                  "it causes together with the others. Bars are 95% intervals, which more samples would narrow."
                : "mu_star is the mean size of the change in a probe over a param's whole range, and mu the mean with "
                  "its sign. A large sigma shows a curved response, or one that depends on the other params. Bars are "
                  "95% intervals.",
            figures, rows);
  }

  void addSeries() {
    const bool apart = design_.isFactorial() && design_.points <= kMostCurves;
    const std::size_t groups = apart ? design_.points : 1;
    std::map<std::int64_t, std::vector<Spread>> steps;
    std::int64_t stride = 1;
    std::vector<bool> failed(design_.runs() + 1);
    results_.failures->forEachRow([&](const Fields& row) { failed[runOf(row[0])] = true; });
    results_.series->forEachRow([&](const Fields& row) {
      const auto step = std::int64_t(numberIn(row[1]));
      if (step % stride != 0 || failed[runOf(row[0])]) return;
      std::vector<Spread>& spreads = steps.try_emplace(step, groups * shown_.size()).first->second;
      for (std::size_t place = 0; place < shown_.size(); ++place)
        spreads[place * groups + (apart ? pointOf(row) : 0)].add(
            numberIn(row[row.size() - results_.probes.size() + shown_[place]]));
      if (steps.size() <= kMostSteps) return;
      stride *= 2;
      std::erase_if(steps, [&](const auto& entry) { return entry.first % stride != 0; });
    });
    std::string figures;
    for (std::size_t place = 0; place < shown_.size(); ++place) {
      std::vector<run::Curve> curves;
      for (std::size_t group = 0; group < groups; ++group) {
        run::Curve& curve = curves.emplace_back(run::Curve{apart ? labelOf(std::int64_t(group)) : "all runs"});
        for (const auto& [step, spreads] : steps) spreads[place * groups + group].addTo(curve, double(step));
      }
      figures += run::plotFigure(results_.probes[shown_[place]], curves, {.label = "step", .whole = true});
    }
    section("Over time", "Means, with bands of one standard deviation, cut to the values that occurred.", figures);
  }

  /// Each probe against one factor, over all values of the others, or with a curve for each value of a single
  /// other. A factor with many values is cut into bins.
  std::string responseFigures(std::size_t place) const {
    const Factor& factor = design_.factors[place];
    const bool few = factor.levels > 0 && factor.levels <= kMostLevels;
    if (!few && !factor.isNumber) return {};
    const double low = numberIn(factor.at(0)), high = numberIn(factor.at(1));
    std::vector<std::string> levels, fields;
    for (std::int64_t level = 0; few && level < factor.levels; ++level)
      fields.push_back(fieldFor(levels.emplace_back(factor.level(level))));
    const std::size_t other = 1 - place;
    const bool apart =
        design_.isFactorial() && design_.factors.size() == 2 && design_.factors[other].levels <= kMostCurves;
    const std::size_t groups = apart ? design_.factors[other].levels : 1;
    std::map<double, std::vector<Spread>> bins;
    results_.runs->forEachRow([&](const Fields& row) {
      const std::string_view field = row[kFirstFactor + place];
      double at = factor.isNumber ? numberIn(field) : double(std::ranges::find(fields, field) - fields.begin());
      if (!few && high != low)
        at = std::lerp(low, high, (std::min(std::floor((at - low) / (high - low) * kBins), kBins - 1.0) + 0.5) / kBins);
      // The last factor varies fastest.
      const std::size_t group = !apart ? 0 : other == 0 ? pointOf(row) / factor.levels : pointOf(row) % groups;
      std::vector<Spread>& spreads = bins.try_emplace(at, groups * shown_.size()).first->second;
      for (std::size_t probe = 0; probe < shown_.size(); ++probe)
        spreads[probe * groups + group].add(valueOf(row, shown_[probe]));
    });
    std::string figures;
    for (std::size_t probe = 0; probe < shown_.size(); ++probe) {
      const std::string title = results_.probes[shown_[probe]] + " by " + factor.name;
      std::vector<run::Curve> curves(groups, {title});
      for (std::size_t group = 0; group < groups; ++group) {
        if (apart)
          curves[group].name = design_.factors[other].name + " = " + design_.factors[other].level(std::int64_t(group));
        for (const auto& [at, spreads] : bins) spreads[probe * groups + group].addTo(curves[group], at);
      }
      figures += run::plotFigure(
          title, curves, {.label = factor.name, .names = factor.isNumber ? std::vector<std::string>() : levels});
    }
    return figures;
  }

  void addResponses() {
    std::string figures;
    for (std::size_t place = 0; place < design_.factors.size(); ++place) figures += responseFigures(place);
    section("Responses",
            "Means of the last values, with one standard deviation over the runs behind each, cut to the values that "
            "occurred.",
            figures);
  }

  void addMeans() {
    if (design_.points > kMostTableRows) return;
    std::vector<std::vector<Spread>> points(design_.points, std::vector<Spread>(shown_.size()));
    results_.runs->forEachRow([&](const Fields& row) {
      for (std::size_t probe = 0; probe < shown_.size(); ++probe)
        points[pointOf(row)][probe].add(valueOf(row, shown_[probe]));
    });
    std::vector<std::string> cells = {""};
    for (const std::size_t probe : shown_) cells.push_back(results_.probes[probe]);
    std::string rows = tableRow(cells, "th");
    for (std::int64_t point = 0; point < design_.points; ++point) {
      cells = {labelOf(point)};
      for (const Spread& spread : points[point])
        cells.push_back(spread.count == 0 ? ""
                                          : shortNumber(spread.mean) +
                                                (spread.count > 1 ? fmt::format(" ± {:.3g}", spread.deviation()) : ""));
      rows += tableRow(cells);
    }
    section("Last values", "Mean and standard deviation over the replicates.", "", rows);
  }

  const Setup& setup_;
  const Design& design_;
  const Results& results_;
  std::vector<std::size_t> probes_;  ///< Those that are numbers.
  std::span<const std::size_t> shown_;
  std::string page_, answer_;
};

}  // namespace

std::string writeReport(const Setup& setup, const Design& design, const Results& results) {
  return Report(setup, design, results).write();
}

}  // namespace muster::experiments

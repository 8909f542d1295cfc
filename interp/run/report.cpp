#include "interp/run/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "interp/data/csv_writer.hpp"
#include "interp/run/figures.hpp"
#include "lang/base/text.hpp"

namespace muster::run {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1120px; margin: 2em auto; padding: 0 1.5em }
h1 { margin-bottom: 0 }
h2 { margin-top: 1.6em; border-bottom: 1px solid #ddd }
h3 { margin: 0; font-size: 1em }
.note, td:nth-child(3) { color: #5c5c5c }
.fault { background: #fdecea; border-left: 4px solid #c62828; padding: .6em 1em }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)); gap: 1.5em }
figure { margin: 0; max-width: 800px }
figure > svg { width: 100%; font-size: 13px; fill: #444 }
figcaption span { margin-right: 1.2em; white-space: nowrap }
figcaption i { display: inline-block; width: .8em; height: .8em; margin-right: .4em; border: 1px solid #888 }
figcaption .ramp { width: 7em; margin: 0 .4em }
.map { display: flex; flex-wrap: wrap; gap: 1.5em; max-width: none; align-items: start }
.map > svg { flex: 1 1 480px; max-width: 756px }
.map figcaption { flex: 1 1 200px }
.map figcaption div { margin-bottom: .8em }
.map figcaption span { display: block }
.map figcaption span:first-child { font-weight: 600 }
.rule { stroke: #e4e4e4 }
.axis { stroke: #777; fill: none }
.line { fill: none; stroke-linejoin: round; stroke-linecap: round }
.area { fill-rule: evenodd; fill-opacity: .85; stroke: #444; stroke-width: .4 }
.mark { stroke: #222; stroke-width: .6 }
.label { paint-order: stroke; stroke: #fff; stroke-width: 3; fill: #000; font-size: 11px }
table { border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: .2em 2em .2em 0; font-variant-numeric: tabular-nums }
pre { background: #f4f4f4; padding: .6em 1em; white-space: pre-wrap }
</style>
)";

std::string section(std::string_view title, std::string_view opening, const std::string& body,
                    std::string_view closing) {
  return body.empty() ? body : fmt::format("<h2>{}</h2>\n{}{}{}\n", title, opening, body, closing);
}

/// The declared charts, then one for each probe that varies and is in none of them.
std::string charts(const model::Model& model, const History& history) {
  std::string html;
  std::set<const History::Probe*> charted;
  for (const model::Chart& chart : model.charts) {
    std::vector<const History::Probe*> probes;
    for (const model::Probe* probe : chart.probes)
      if (const auto found = std::ranges::find(history.probes, probe->name, &History::Probe::name);
          found != history.probes.end())
        probes.push_back(&*found);
    charted.insert(probes.begin(), probes.end());
    html += chartFigure(chart.title, probes, history);
  }
  for (const History::Probe& probe : history.probes) {
    const std::vector<Sample> samples = probe.series.samples();
    const bool varies = std::ranges::adjacent_find(samples, std::not_equal_to{}, &Sample::value) != samples.end();
    if (varies && !charted.contains(&probe)) html += chartFigure(probe.name, std::array{&probe}, history);
  }
  return html;
}

template <class Named>
std::string tableRow(std::string_view name, std::string_view value, const std::vector<const Named*>& declared) {
  const auto found = std::ranges::find(declared, name, &Named::name);
  return fmt::format("<tr><th>{}</th><td>{}</td><td>{}</td></tr>\n", escapeMarkup(name), escapeMarkup(value),
                     escapeMarkup(found == declared.end() ? "" : (*found)->doc));
}

std::string fault(const Ending& ending) {
  if (ending.error)
    return fmt::format("<p class=\"fault\">The run failed in step {}: {}.</p>\n", ending.error->step,
                       escapeMarkup(ending.error->what()));
  return ending.status == Status::Interrupted ? "<p class=\"fault\">The run was interrupted.</p>\n" : "";
}

}  // namespace

std::string pageStart(std::string_view title, std::string_view purpose) {
  return fmt::format("{0}<title>{1}</title></head><body>\n<h1>{1}</h1>\n<p>{2}</p>\n", kHead, escapeMarkup(title),
                     escapeMarkup(purpose));
}

std::string reportPage(const Manifest& manifest, const History& history, const Ending& ending,
                       const std::optional<data::Lattice>& lattice) {
  const PreparedModel& prepared = *ending.versions.back().prepared;
  const model::Model& model = *prepared.model;
  const Recipe& recipe = manifest.recipe;
  std::string page = pageStart(model.name, model.doc);
  page += fmt::format("<p class=\"note\">{} step{}, seed {}{}</p>\n{}", ending.progress.step,
                      ending.progress.step == 1 ? "" : "s", recipe.seed,
                      recipe.scenario.empty() ? "" : ", scenario " + escapeMarkup(recipe.scenario), fault(ending));
  page += section("Charts", "<div class=\"charts\">", charts(model, history), "</div>");
  if (lattice && !ending.layers.empty())
    page += section(fmt::format("Map at step {}", ending.progress.step), "",
                    mapFigure(model, ending.layers, *lattice, !prepared.inputs.crs.empty()), "");

  std::string results, parameters;
  for (const History::Probe& probe : history.probes) results += tableRow(probe.name, probe.last, model.world->probes);
  for (const data::Column& column : manifest.parameters.columns)
    parameters += tableRow(column.name, data::valueText(column, 0), model.constants);
  page += section("Last values", "<table>", results, "</table>");
  page += section("Parameters", "<table>", parameters, "</table>");
  page += section("To repeat this run", "<pre>", escapeMarkup(manifest.commandLine()), "</pre>");
  return page + "</body></html>\n";
}

}  // namespace muster::run

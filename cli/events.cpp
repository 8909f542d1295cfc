#include "cli/events.hpp"

#include <utility>

#include "interp/run/manifest.hpp"
#include "lang/base/value_text.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t kMaxRowsInEvent = 5000;

Json namesOf(const std::vector<const model::Probe*>& probes) {
  std::vector<Json> names;
  for (const model::Probe* probe : probes) names.emplace_back(probe->name);
  return Json::array(names);
}

}  // namespace

Json timeOf(std::int64_t step, std::optional<std::int64_t> time) {
  if (!time || step == 0) return {};
  std::string text;
  appendIsoDate(text, *time);
  return text;
}

Json engineName(bool native) { return native ? "native" : "interpreter"; }

Json::Members EventPrinter::describeProbes() const {
  std::vector<Json> charts;
  for (const model::Chart& chart : model_->charts)
    charts.push_back(Json::object({{"title", chart.title}, {"probes", namesOf(chart.probes)}}));
  return {{"probes", namesOf(model_->world->probes)}, {"charts", Json::array(charts)}};
}

void EventPrinter::begin(const simulation::Simulation& simulation, const run::Observation& /*first*/) {
  Json::Members members = describeProbes();
  members.insert(members.begin(), {{"version", std::int64_t{1}},
                                   {"model", model_->name},
                                   {"last_step", simulation.lastStep() ? Json(*simulation.lastStep()) : Json()}});
  send("start", members);
}

void EventPrinter::observe(const run::Observation& observation) {
  if (observation.afterEdit) send("edit", {{"status", "applied"}, {"step", observation.step - 1}});
  if (observation.world().rows == 0) return;
  std::vector<Json> values;
  for (const data::Column& column : observation.world().columns)
    values.push_back(Json::verbatim(run::jsonValue(column, 0)));
  rows_.push_back(Json::object({{"step", observation.step},
                                {"time", timeOf(observation.step, observation.time)},
                                {"values", Json::array(values)}}));
  if (rows_.size() == kMaxRowsInEvent) sendRows();
}

/// It does not end the batch of rows, or a model that logs in each step would send each row alone.
void EventPrinter::log(std::int64_t step, std::string_view text) { print("log", {{"step", step}, {"text", text}}); }

void EventPrinter::tick(const run::Progress& progress) {
  send("progress", {{"step", progress.step}, {"engine", engineName(progress.native)}});
  output_.flush();
}

void EventPrinter::end(const run::Ending& ending) {
  if (!ending.versions.empty()) useModel(*ending.versions.back().prepared->model);
  if (ending.error) sendError(*ending.error);
  send("end", {{"status", run::nameOf(ending.status)},
               {"step", ending.progress.step},
               {"seconds", ending.progress.seconds},
               {"engine", engineName(ending.progress.native)}});
  output_.flush();
}

void EventPrinter::send(std::string_view event, Json::Members members) {
  sendRows();
  print(event, std::move(members));
}

void EventPrinter::print(std::string_view event, Json::Members members) {
  members.insert(members.begin(), {"event", event});
  output_.pending += Json::object(members).line();
  output_.flushIfLarge();
}

void EventPrinter::sendRows() {
  if (!rows_.empty()) print("rows", {{"rows", Json::array(std::exchange(rows_, {}))}});
}

void EventPrinter::sendError(const simulation::RunError& error) {
  TerminalRenderer renderer(model_->files);
  std::vector<Json> stack;
  for (const auto& [name, range] : error.stack) {
    Json::Members members = Place(renderer, *model_->files[std::size_t(range.file)], range).members();
    members.insert(members.begin(), {"name", name});
    stack.push_back(Json::object(members));
  }
  send("error",
       {{"message", error.what()}, {"step", error.step}, {"agent", error.agent}, {"stack", Json::array(stack)}});
}

void EventPrinter::sendFaults(std::span<const Diagnostic> diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::Error) continue;
    simulation::RunError error(diagnostic.message);
    error.stack = {{std::string(describe(diagnostic.code).name), diagnostic.range}};
    sendError(error);
  }
}

}  // namespace muster::cli

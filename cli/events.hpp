// What a run tells an editor: one JSON object on each line. docs/live.md lists them.
#pragma once

#include <span>

#include "cli/json.hpp"
#include "cli/run_output.hpp"

namespace muster::cli {

class EventPrinter : public run::Observer {
 public:
  /// The model must last until the next `useModel`, which follows each edit.
  EventPrinter(RunOutput& output, const model::Model& model) : output_(output), model_(&model) {}
  void useModel(const model::Model& model) { model_ = &model; }

  void begin(const simulation::Simulation& simulation, const run::Observation& first) override;
  void observe(const run::Observation& observation) override;
  void log(std::int64_t step, std::string_view text) override;
  void tick(const run::Progress& progress) override;
  void end(const run::Ending& ending) override;

  /// The rows that are waiting go first.
  void send(std::string_view event, Json::Members members);
  void sendError(const simulation::RunError& error);
  /// An error event for each error among them.
  void sendFaults(std::span<const Diagnostic> diagnostics);
  /// `probes` and `charts`.
  Json::Members describeProbes() const;

 private:
  void print(std::string_view event, Json::Members members);
  void sendRows();

  RunOutput& output_;
  const model::Model* model_;
  std::vector<Json> rows_;
};

/// The time of a step, or null. Step 0 has none.
Json timeOf(std::int64_t step, std::optional<std::int64_t> time);
Json engineName(bool native);

}  // namespace muster::cli

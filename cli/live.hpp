// `muster run --live`: a run that an editor plays, pauses, rewinds, edits and looks into. docs/live.md has the
// protocol.
#pragma once

#include "cli/json.hpp"
#include "cli/model_source.hpp"
#include "cli/run_output.hpp"
#include "interp/run/sampled_counts.hpp"

namespace muster::cli {

/// Serves commands until standard input ends, and then ends the process, even within a step.
int runLive(ModelSource& source, RunOutput& output);

/// An agent by the name of its kind, which lasts through edits.
struct NamedAgent {
  std::string kind;
  std::int64_t id = 0;

  /// No name stands for the world. Throws std::invalid_argument if the model has no such kind.
  simulation::AgentName in(const model::Model& model) const;
};

/// Its attributes and machines, or null if it does not exist now.
Json valuesOf(run::Session& session, const NamedAgent& agent);

/// The answer to a `frame` command: the map, how many agents are in each state, and how often each edge was taken.
Json::Members frameOf(run::Session& session, const run::SampledCounts& counts, const JsonFields& request,
                      const std::optional<NamedAgent>& followed);

}  // namespace muster::cli

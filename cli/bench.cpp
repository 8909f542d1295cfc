#include <algorithm>
#include <cmath>

#include "cli/files.hpp"
#include "cli/json.hpp"
#include "cli/messages.hpp"
#include "cli/run_output.hpp"
#include "cli/run_setup.hpp"
#include "interp/run/stopwatch.hpp"

namespace muster::cli {
namespace {

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// The standard deviation is the sample's, and 0 for a single value.
Json spreadOf(const std::vector<double>& values) {
  if (values.empty()) return Json::object({{"mean", {}}, {"sd", {}}});
  // Measured from the first value, equal values have exactly their own mean and no spread.
  const auto count = double(values.size());
  double shift = 0, squares = 0;
  for (const double value : values) shift += value - values[0];
  const double mean = values[0] + shift / count;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return Json::object({{"mean", mean}, {"sd", count > 1 ? std::sqrt(squares / (count - 1)) : 0.0}});
}

}  // namespace

int bench(const RunOptions& options, int runs) {
  project::Loader loader;
  const project::Project project = loadProject(loader, options.model);
  if (const int status = showFaults(project)) return status;
  RunOutput output;
  try {
    const auto prepared =
        std::make_shared<run::PreparedModel>(project.checked.model, compileOptionsOf(options, project));
    showDiagnostics(project.model().files, prepared->inputs.warnings);
    const run::Stopwatch compiling;
    // Every timed run is to be on one engine, so `auto` waits for the faster.
    run::Engines engines(prepared, options.engine == "auto" ? run::EngineChoice::Native : engineOf(options));
    const double compileSeconds = prepared->compileSeconds + compiling.seconds();

    simulation::Simulation::Options settings = settingsOf(options, project.model());
    settings.log = say;
    const run::Timings timings = run::timeRuns(*prepared, engines.current(), settings, runs);
    Json::Members probes;
    for (const run::Timings::Probe& probe : timings.probes) probes.emplace_back(probe.name, spreadOf(probe.values));
    output.pending = Json::object({{"median_ms", 1000 * medianOf(timings.seconds)},
                                   {"compile_ms", 1000 * compileSeconds},
                                   {"probes", Json::object(probes)}})
                         .line();
    output.flush();
    return kSuccess;
  } catch (const data::InputError& error) {
    showDiagnostics(project.model().files, std::array{diagnosticOf(error)});
  } catch (const simulation::RunError& error) {
    showRunError(project.model(), error);
  }
  return kFailure;
}

}  // namespace muster::cli

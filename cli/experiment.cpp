#include "interp/experiments/experiment.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "cli/files.hpp"
#include "cli/json.hpp"
#include "cli/messages.hpp"
#include "cli/run_output.hpp"
#include "cli/run_setup.hpp"
#include "interp/run/stopwatch.hpp"
#include "lang/base/text.hpp"

namespace muster::cli {
namespace {

const model::Experiment* findExperiment(const model::Model& model, const RunOptions& options, const std::string& name) {
  std::vector<std::string_view> names;
  for (const model::Experiment* experiment : model.experiments) {
    names.push_back(experiment->name);
    if (experiment->name != name) continue;
    for (const model::Variation& varied : experiment->variations) {
      if (varied.symbol ? std::ranges::contains(options.model.settings, varied.symbol->name, nameSetBy)
                        : !options.model.scenario.empty())
        throw std::invalid_argument(fmt::format("the experiment varies `{}`, so the command line cannot set it",
                                                varied.symbol ? varied.symbol->name : "scenario"));
    }
    return experiment;
  }
  throw std::invalid_argument(fmt::format("`{}` has no experiment `{}`{}", options.model.file, name,
                                          names.empty() ? "" : "; it has " + listOfNames(names)));
}

/// A line that is written over on a terminal, or events for an editor.
class ProgressLine {
 public:
  ProgressLine(RunOutput& output, bool events) : output_(output), events_(events) {}
  ~ProgressLine() {
    if (drawn_) std::fputs("\r\x1b[K", stderr);
  }

  void show(const experiments::Tally& tally) {
    if (!doneAtFirst_ && tally.done > 0) say(fmt::format("Going on after {}.", counted(tally.done, "finished run")));
    if (doneAtFirst_ && stopwatch_.seconds() < shownAt_ + 0.1) return;
    if (!doneAtFirst_) doneAtFirst_ = tally.done;
    shownAt_ = stopwatch_.seconds();
    if (events_) {
      output_.pending =
          Json::object({{"event", "progress"}, {"done", tally.done}, {"failed", tally.failed}, {"total", tally.total}})
              .line();
      output_.flush();
    } else if (isatty(STDERR_FILENO) && tally.done > *doneAtFirst_) {
      drawn_ = true;
      fmt::print(stderr, "\r{} of {} runs, about {:.0f} s to go\x1b[K", tally.done, tally.total,
                 shownAt_ * double(tally.total - tally.done) / double(tally.done - *doneAtFirst_));
    }
  }

 private:
  RunOutput& output_;
  bool events_, drawn_ = false;
  std::optional<std::int64_t> doneAtFirst_;
  double shownAt_ = 0;
  run::Stopwatch stopwatch_;
};

}  // namespace

int experiment(const RunOptions& options, const ExperimentOptions& chosen) {
  project::Loader loader;
  experiments::Setup setup{.request = requestFor(loader, options.model)};
  setup.project = loader.load(setup.request);
  if (const int status = showFaults(setup.project)) return status;
  const model::Model& model = setup.project.model();
  setup.experiment = findExperiment(model, options, chosen.name);
  compileOptionsOf(options, setup.project);  // Refuses a module, and a model that would never end.
  const simulation::Simulation::Options plan = settingsOf(options, model);
  setup.seed = plan.seed;
  setup.lastStep = plan.lastStep;
  setup.engine = engineOf(options);
  setup.series = chosen.series;

  RunOutput output;
  std::optional<experiments::Conclusion> conclusion;
  try {
    ProgressLine progress(output, options.events);
    conclusion = experiments::conduct(
        setup, {.folder = options.out,
                .workers = plan.threads,
                .warn = [&](const std::vector<Diagnostic>& warnings) { showDiagnostics(model.files, warnings); },
                .progress = [&](const experiments::Tally& tally) { progress.show(tally); }});
  } catch (const data::InputError& error) {
    showDiagnostics(model.files, std::array{diagnosticOf(error)});
    return kFailure;
  }
  if (!conclusion) return kSuccess;
  const experiments::Tally& tally = conclusion->tally;
  output.pending = options.events
                       ? Json::object({{"event", "end"}, {"done", tally.done}, {"failed", tally.failed}}).line()
                       : conclusion->answer;
  output.flush();
  say(fmt::format("{0} in {1}/runs.csv; the report is {1}/report.html.", counted(tally.done, "run"), options.out));
  if (tally.failed == 0) return kSuccess;
  return complain(fmt::format("{} failed; {}/failures.csv says why", counted(tally.failed, "run"), options.out),
                  kFailure);
}

}  // namespace muster::cli

#include "interp/experiments/experiment.hpp"

#include <cmath>

#include "interp/experiments/calibration.hpp"
#include "interp/experiments/identity.hpp"
#include "interp/experiments/report.hpp"
#include "interp/experiments/workers.hpp"

namespace muster::experiments {
namespace {

class Conductor {
 public:
  Conductor(const Setup& setup, const Design& design, const Conduct& how, Results& results, Workers& workers)
      : setup_(setup), design_(design), how_(how), results_(results), workers_(workers) {}

  Tally tally() const { return {results_.doneCount, results_.failedCount, design_.runs()}; }

  void sweep() {
    perform(1, design_.runs(), [&](std::int64_t run) { return design_.task(run); });
  }

  void calibrate() {
    results_.runs->forEachRow([&](const RunFile::Fields& row) { goals_[runOf(row[0])] = numberIn(row.back()); });
    std::map<std::vector<std::string>, double> costs;
    const auto cost = [&](std::span<const double> shares) {
      const std::vector<std::string> values = design_.valuesAt(shares);
      if (const auto found = costs.find(values); found != costs.end()) return found->second;
      const std::int64_t first = std::ssize(costs) * design_.replicates + 1, last = first + design_.replicates - 1;
      perform(first, last, [&](std::int64_t run) { return design_.task(run, values); });
      double sum = 0;
      for (std::int64_t run = first; run <= last; ++run) sum += goals_[run];
      return costs[values] = std::isnan(sum) ? HUGE_VAL : design_.maximises ? -sum : sum;
    };
    search(design_.factors.size(), cost, [&] { return double(costs.size()) / double(design_.points); });
  }

 private:
  void perform(std::int64_t run, std::int64_t last, const std::function<Task(std::int64_t)>& taskOf) {
    const auto next = [&]() -> std::optional<Task> {
      while (run <= last && results_.isDone(run)) ++run;
      return run <= last ? std::optional(taskOf(run++)) : std::nullopt;
    };
    workers_.perform(next, [&](const Task& task, const Outcome& outcome) {
      results_.add(task, outcome, outcome.error.empty() ? "" : commandFor(task));
      if (design_.calibrates) goals_[task.run] = numberIn(outcome.probes.substr(outcome.probes.rfind(',') + 1));
      how_.progress(tally());
    });
  }

  std::string commandFor(const Task& task) const {
    const semantics::Overrides overrides = setup_.overridesFor(design_, task.values);
    run::Recipe recipe{.file = setup_.request.path,
                       .scenario = overrides.scenario,
                       .modules = setup_.request.modules,
                       .schedule = overrides.schedule,
                       .steps = setup_.lastStep,
                       .seed = task.seed};
    for (const semantics::Setting& setting : overrides.settings)
      recipe.settings.push_back(setting.name + "=" + setting.value);
    return run::commandLineOf(recipe);
  }

  const Setup& setup_;
  const Design& design_;
  const Conduct& how_;
  Results& results_;
  Workers& workers_;
  std::map<std::int64_t, double> goals_;  ///< By run.
};

}  // namespace

std::optional<Conclusion> conduct(const Setup& setup, const Conduct& how) {
  const Design design(*setup.experiment, setup.seed);
  const std::string identity = identityOf(setup, design);
  const bool fragile = !setup.project.model().cppFiles.empty();
  Performer performer(setup, design);
  Cluster* const cluster = joinCluster();
  if (cluster && cluster->rank() > 0) {
    Workers own(performer, 1, fragile, nullptr);
    serveRankZero(*cluster, identity, own);
    return std::nullopt;
  }
  how.warn(performer.warnings());
  Results results(how.folder, identity, setup, design);
  if (cluster) greetRanks(*cluster, identity);
  Workers workers(performer, cluster ? 1 : how.workers, fragile, cluster);
  Conductor conductor(setup, design, how, results, workers);
  how.progress(conductor.tally());
  design.calibrates ? conductor.calibrate() : conductor.sweep();
  if (cluster) dismissRanks(*cluster);
  results.finish();
  return Conclusion{conductor.tally(), writeReport(setup, design, results)};
}

}  // namespace muster::experiments

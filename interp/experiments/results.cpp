#include "interp/experiments/results.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <utility>

#include "interp/data/csv_writer.hpp"
#include "interp/experiments/identity.hpp"
#include "lang/base/files.hpp"

namespace muster::experiments {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kIdentity = "experiment.json", kRuns = "runs.csv", kFailures = "failures.csv",
                           kSeries = "series.csv";

std::string csvText(std::string_view text) {
  std::string field;
  data::appendCsvText(field, text);
  return field;
}

}  // namespace

std::string fieldFor(const std::string& value) { return std::isnan(numberIn(value)) ? csvText(value) : value; }

Results::Results(std::string where, const std::string& identity, const Setup& setup, const Design& design)
    : folder(std::move(where)), firstProbe(design.factors.size() + kFirstFactor + 2), lock_(folder) {
  claim(identity);
  const model::Model& model = setup.project.model();
  for (const model::Probe* probe : model.world->probes) {
    using enum model::TypeKind;
    const model::Type* type = probe->value->type->kind == Optional ? probe->value->type->element : probe->value->type;
    for (const char* ending : type->kind == Vec ? std::vector{"_x", "_y"} : std::vector{""}) {
      probes.push_back(std::string(probe->name) + ending);
      numeric.push_back(type->kind == Bool || type->kind == Int || type->kind == Real || type->kind == Vec);
    }
  }
  if (design.calibrates) {
    probes.emplace_back("goal");
    numeric.push_back(true);
  }
  data::Headings headings{"run", "replicate", "seed", "status", "steps", "step"};
  if (model.clock.start) headings.insert("time");
  std::string factorNames, probeNames;
  for (const Factor& factor : design.factors) factorNames += "," + data::unusedHeading(headings, factor.name);
  for (std::string& probe : probes) probeNames += "," + (probe = data::unusedHeading(headings, probe));
  resume(design.runs(), fmt::format("run,replicate,seed{},status,steps{}\n", factorNames, probeNames),
         setup.series ? fmt::format("run,step{}{}\n", model.clock.start ? ",time" : "", probeNames) : "");
}

/// A run that lacks its lines in any of the files is taken out of the others, to be performed again.
void Results::resume(std::int64_t total, const std::string& header, const std::string& seriesHeader) {
  const std::string runsPath = pathOf(kRuns), failuresPath = pathOf(kFailures), seriesPath = pathOf(kSeries),
                    failuresHeader = "run,step,error,command\n";
  done_ = runsIn(runsPath, header, total);
  const std::vector<bool> explained = runsIn(failuresPath, failuresHeader, total);
  const std::vector<bool> traced = seriesHeader.empty() ? done_ : runsIn(seriesPath, seriesHeader, total);
  std::int64_t last = 0;
  forEachRow(runsPath, std::ssize(header), [&](const RunFile::Fields& fields) {
    const std::int64_t run = runOf(fields[0]);
    if (fields.size() != firstProbe + probes.size() || std::exchange(last, run) == run) refuseEdited(runsPath);
    const bool failed = fields[firstProbe - 2] == "failed";
    done_[run] = failed ? explained[run] && (traced[run] || fields[firstProbe - 1] == "0") : traced[run];
    doneCount += done_[run];
    failedCount += failed && done_[run];
  });
  runs.emplace(runsPath, header, done_);
  failures.emplace(failuresPath, failuresHeader, done_);
  if (!seriesHeader.empty()) series.emplace(seriesPath, seriesHeader, done_);
}

void Results::claim(const std::string& identity) {
  // The workers of an experiment that was killed take a moment to follow it.
  for (int tries = 0; !lock_.tryToTake(); usleep(20'000))
    if (++tries == 50) throw std::invalid_argument(fmt::format("an experiment is already running in `{}`", folder));
  const std::string path = pathOf(kIdentity);
  if (fs::exists(path)) {
    const std::string found = readFile(path);
    if (found == identity) return;
    throw std::invalid_argument(fmt::format("`{}` holds other results: {}; choose another folder with --out", folder,
                                            differenceBetween(found, identity)));
  }
  for (const std::string_view name : {kRuns, kFailures, kSeries, kIndices, kBest, kReport})
    if (fs::exists(fs::symlink_status(pathOf(name))))
      throw std::invalid_argument(fmt::format(
          "`{}` holds a `{}` that is not of this experiment; choose another folder with --out", folder, name));
  writeFileAtomically(path, identity);
}

void Results::add(const Task& task, const Outcome& outcome, const std::string& command) {
  const bool failed = !outcome.error.empty();
  if (series) series->append(outcome.series);
  if (failed)
    failures->append(fmt::format("{},{},{},{}\n", task.run, outcome.steps, csvText(outcome.error), csvText(command)));
  std::string row = fmt::format("{},{},{}", task.run, task.replicate, task.seed);
  for (const std::string& value : task.values) row += "," + fieldFor(value);
  runs->append(fmt::format("{},{},{}{}\n", row, failed ? "failed" : "ok", outcome.steps,
                           failed ? std::string(probes.size(), ',') : outcome.probes));
  done_[task.run] = true;
  ++doneCount;
  failedCount += failed;
  if (sinceSync_.seconds() < 2) return;
  for (const std::optional<RunFile>* file : {&series, &failures, &runs})
    if (*file) (*file)->sync();
  sinceSync_ = {};
}

void Results::finish() {
  for (std::optional<RunFile>* file : {&series, &failures, &runs})
    if (*file) (*file)->sort();
}

}  // namespace muster::experiments

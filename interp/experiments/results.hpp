// An experiment's folder. A run is done when its whole row is in runs.csv, which is written after its other lines.
// Opening the folder again drops the lines of every other run, so any moment is safe to die at.
#pragma once

#include "interp/experiments/performer.hpp"
#include "interp/experiments/run_file.hpp"
#include "interp/run/folder_lock.hpp"
#include "interp/run/stopwatch.hpp"

namespace muster::experiments {

inline constexpr std::string_view kIndices = "indices.csv", kBest = "best.csv", kReport = "report.html";
/// In a row of runs.csv the factors follow the run, the replicate and the seed.
inline constexpr std::size_t kFirstFactor = 3;

/// A factor's value as runs.csv has it.
std::string fieldFor(const std::string& value);

class Results {
 public:
  /// Throws std::invalid_argument if the folder holds anything else of these names, or is in use.
  Results(std::string folder, const std::string& identity, const Setup& setup, const Design& design);

  std::string pathOf(std::string_view name) const { return folder + "/" + std::string(name); }
  bool isDone(std::int64_t run) const { return done_[run]; }
  void add(const Task& task, const Outcome& outcome, const std::string& command);
  void finish();

  std::string folder;
  std::int64_t doneCount = 0, failedCount = 0;
  std::vector<std::string> probes;  ///< The columns that follow `steps`.
  std::vector<bool> numeric;        ///< By probe.
  std::size_t firstProbe;           ///< Its place in a row of runs.csv.
  std::optional<RunFile> runs, failures, series;

 private:
  void claim(const std::string& identity);
  void resume(std::int64_t total, const std::string& header, const std::string& seriesHeader);

  run::FolderLock lock_;
  std::vector<bool> done_;
  run::Stopwatch sinceSync_;
};

}  // namespace muster::experiments

// What a run prints for people and for pipes: CSV, progress, a summary and a profile.
#pragma once

#include <atomic>
#include <string>

#include "interp/run/history.hpp"
#include "interp/run/profiler.hpp"

namespace muster::cli {

/// Standard output, kept for the run alone: from here on, what a primitive
/// prints goes to standard error.
class RunOutput {
 public:
  RunOutput();
  RunOutput(const RunOutput&) = delete;
  RunOutput& operator=(const RunOutput&) = delete;
  ~RunOutput();

  /// Writes out what is pending. Throws std::runtime_error on any failure but a
  /// reader that has gone.
  void flush();
  void flushIfLarge();
  bool isTerminal() const;

  std::string pending;
  std::atomic<bool> closed = false;  ///< Its reader has gone, and nothing more is written.

 private:
  int descriptor_;
};

class CsvPrinter : public run::Observer {
 public:
  explicit CsvPrinter(RunOutput& output) : output_(output) {}
  void begin(const simulation::Simulation& simulation, const run::Observation& first) override;
  void observe(const run::Observation& observation) override;
  void tick(const run::Progress& /*progress*/) override { output_.flush(); }
  void end(const run::Ending& /*ending*/) override { output_.flush(); }

 private:
  RunOutput& output_;
};

/// The model's `log` on standard error, and under it, on a terminal, one line
/// of progress.
class ProgressPrinter : public run::Observer {
 public:
  /// `pipes` says that the output goes on to another program, which may be
  /// using the same terminal.
  explicit ProgressPrinter(bool pipes);
  ~ProgressPrinter() override { erase(); }
  void log(std::int64_t step, std::string_view text) override;
  void tick(const run::Progress& progress) override;
  void end(const run::Ending& /*ending*/) override { erase(); }

 private:
  void erase();

  bool terminal_, showsProgress_, shown_ = false;
};

/// A table of each probe's last, least and greatest value, with a sketch of its
/// course.
std::string summaryOf(std::string_view modelName, const run::History& history, const run::Ending& ending);

/// The slowest phases, operations and nodes, with their shares of the time.
std::string profileOf(const model::Model& model, const run::Profiler& profiler);

}  // namespace muster::cli

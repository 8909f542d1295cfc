// What a run prints while it goes: CSV, a progress line with a summary, or
// events for an editor.
#pragma once

#include <atomic>
#include <span>
#include <string>

#include "cli/json.hpp"
#include "interp/run/history.hpp"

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

/// One JSON object on each line; docs/command-line.md lists them.
class EventPrinter : public run::Observer {
 public:
  EventPrinter(RunOutput& output, const model::Model& model) : output_(output), model_(model), renderer_(model.files) {}
  void begin(const simulation::Simulation& simulation, const run::Observation& first) override;
  void observe(const run::Observation& observation) override;
  void log(std::int64_t step, std::string_view text) override;
  void tick(const run::Progress& progress) override;
  void end(const run::Ending& ending) override;
  /// Ends the stream for a model that cannot start, with an event for each
  /// error.
  void refuse(std::span<const Diagnostic> diagnostics);

 private:
  void send(std::string_view event, Json::Members members);
  void sendRows();
  void sendError(const simulation::RunError& error);

  RunOutput& output_;
  const model::Model& model_;
  TerminalRenderer renderer_;
  std::vector<Json> rows_;
};

}  // namespace muster::cli

// What a run tells those who print, store or relay it. Calls never overlap, and only `tick` comes from another thread.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "interp/run/session.hpp"

namespace muster::run {

/// The probes and recordings of one step.
struct Observation {
  /// Becomes that of the step which the simulation has just taken.
  void take(simulation::Simulation& simulation, const ir::Engine& engine, bool last);
  const data::Table& world() const { return tables.front(); }

  std::int64_t step = 0;
  std::optional<std::int64_t> time;     ///< In step 0 it is the clock's start.
  std::span<const data::Table> tables;  ///< As Simulation::observe gives them.
  bool afterEdit = false;               ///< The model has changed since the step before.
  /// The columns that start each row of CSV: `step`, then `time` if there is one, which is empty in step 0.
  std::vector<data::Column> leading{{.name = "step", .type = data::Column::Type::Int}};
};

struct Progress {
  std::int64_t step = 0;  ///< The last one that is complete.
  std::optional<std::int64_t> lastStep;
  bool native = false;
  double seconds = 0;
};

enum class Status : std::uint8_t { Ok, Failed, Interrupted };
std::string_view nameOf(Status status);

struct Ending {
  Status status = Status::Ok;
  Progress progress;
  std::optional<simulation::RunError> error;
  std::vector<simulation::Layer> layers;  ///< The state before the `stop` blocks, if it was asked for and reached.
  std::vector<Version> versions;
};

class Observer {
 public:
  virtual ~Observer() = default;
  /// Comes before the first step is observed, but not at all if a `start` block fails.
  virtual void begin(const simulation::Simulation& /*simulation*/, const Observation& /*first*/) {}
  virtual void observe(const Observation& /*observation*/) {}
  virtual void log(std::int64_t /*step*/, std::string_view /*text*/) {}
  /// Twenty times a second, even within a long step: the moment to show progress and to write out what is pending.
  virtual void tick(const Progress& /*progress*/) {}
  virtual void end(const Ending& /*ending*/) {}
};

/// A bool, int or real as a number; nothing for another type or a missing value.
std::optional<double> numberAt(const data::Column& column, std::size_t row);
bool isNumeric(const data::Column& column);
/// Null when there is none of that name.
const data::Column* findColumn(const data::Table& table, std::string_view name);

}  // namespace muster::run

// One run of a model, a step at a time, on whichever engine the caller brings. Use it from one thread, the same that
// made the first Simulation of the process. It does no input or output, and looking at it never changes it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>

#include "interp/data/inputs.hpp"
#include "interp/ir/engine.hpp"
#include "interp/lowering/options.hpp"
#include "interp/simulation/debugging.hpp"
#include "interp/simulation/snapshot.hpp"
#include "lang/primitives/library.hpp"

namespace muster::simulation {

using CompileOptions = lowering::Options;
using lowering::Recording;
using lowering::Trap;

std::vector<std::string> passNames();

/// A model lowered to IR, with what a run needs to lay out its state. What it is made from must outlive it.
/// Making one throws RunError for a fault that shows only once params and data are known.
class CompiledModel {
 public:
  CompiledModel(const model::Model& model, const data::Inputs& inputs, const primitives::Library* library,
                const CompileOptions& options);
  ~CompiledModel();
  const ir::Program& program() const;
  const CompileOptions& options() const;
  /// The same program without its counting, which can take any step of the same run. Null if it counts nothing.
  std::unique_ptr<CompiledModel> withoutCounts() const;
  std::vector<const Point*> points() const;
  /// How many of its searches have a radius that is known only as it runs.
  int unknownRadii() const;
  /// A global that the program never uses, for an engine to keep something of its own in.
  int spareGlobal() const;

 private:
  friend class Simulation;
  struct Parts;
  CompiledModel(std::shared_ptr<const Parts> parts, ir::Program program);

  std::shared_ptr<const Parts> parts_;
  ir::Program program_;
};

/// Ends a run. A crash in a primitive is reported in this way too, after which the process should end soon.
struct RunError : std::runtime_error {
  struct Frame {
    std::string name;
    SourceRange range;
  };
  using std::runtime_error::runtime_error;
  std::vector<Frame> stack;  ///< Innermost first.
  std::int64_t step = 0;
  std::string agent;  ///< Such as `Sheep 17`; empty for the world.
};

/// The agents of one concrete kind, or the cells (row by row from the south-west), as they are now.
struct Layer {
  const model::Kind* kind = nullptr;
  /// `id`, `position` and `shape` where they apply (cells have none of them), then every attribute and machine.
  data::Table state;
  /// A column for each tag of its last <<Show>> that has a value, with `range` as `range_low` and `range_high`.
  /// Those two, `low` and `high` have only the first row, and a `value` that is a column of `state` is not repeated.
  data::Table show;
};

using ColumnChoice = std::function<bool(const model::Kind&, const data::Column&)>;

struct RunState;

class Simulation {
 public:
  struct Options {
    std::uint64_t seed = 1;
    int threads = 1;
    std::function<void(std::string_view)> log;
    std::optional<std::int64_t> lastStep;  ///< Takes the place of the clock's duration.
    Debugger* debugger = nullptr;
    std::vector<double> variables;  ///< As in CompileOptions.
  };
  Simulation(const CompiledModel& compiled, Options options);
  ~Simulation();

  // Each of these may throw RunError.
  void start(const ir::Engine& engine);
  /// `variant` is what the engine was made from, if that is the model `withoutCounts`.
  void advance(const ir::Engine& engine, const CompiledModel* variant = nullptr);
  /// Runs the `stop` blocks, after the last probes.
  void stop(const ir::Engine& engine);
  /// The probes that are due, or with `last` all. First the world's, in one row, with a value that is not due missing
  /// and no row when none is due. Then a table for each kind with probes or recordings, named after it: `id`, its key
  /// if it has one, and those values. Recordings of placed agents add `position`. They last until the next call.
  std::span<const data::Table> observe(const ir::Engine& engine, bool last);
  /// `wanted` chooses among the columns of each `state`, by their names and types.
  std::vector<Layer> layers(const ir::Engine& engine, const ColumnChoice& wanted = {});

  /// Between steps.
  Snapshot snapshot();
  /// In place of `start`. The seed becomes the snapshot's. Throws Misfit or RunError, and is then of no further use.
  /// Says in words what an edited model had no place for, if anything.
  std::string restore(const ir::Engine& engine, const Snapshot& snapshot, Fit fit);
  /// Restores a snapshot of this run into one of an edited model. Columns are copied once, straight from this run.
  std::string handOver(Simulation& edited, const ir::Engine& engine);

  /// Outermost first: within Debugger::reached, or as it was at a RunError.
  std::vector<CallFrame> stack() const;
  /// Its position, attributes, machines and stereotypes' members. Nothing when there is no such agent now.
  std::optional<std::vector<NamedText>> inspect(const ir::Engine& engine, AgentName agent);
  /// Works out one of Model::watches: in a frame of the stack whose point holds its place, or, when it has no place,
  /// for an agent of its kind. One that is a statement does change the run. Throws RunError, but the run may go on.
  std::string evaluate(const ir::Engine& engine, std::size_t watch, std::size_t frame);
  std::string evaluate(const ir::Engine& engine, std::size_t watch, AgentName self);
  /// Since the start, `restore` or `clearCounts`.
  std::vector<Count> counts() const;
  void clearCounts();
  /// Also clears each Count's `followed`.
  void follow(AgentName agent);

  // These hold once it has started.
  std::int64_t step() const;
  /// Agents, links and cells.
  std::int64_t population() const;
  /// The clock's `duration` has passed or its `until` holds.
  bool finished() const;
  /// The step at which `duration` ends it, if it has one.
  std::optional<std::int64_t> lastStep() const;
  /// The time of this step (the clock's start in step 0), if the clock has a start.
  std::optional<std::int64_t> now() const;
  /// One row, with a column for each param.
  data::Table parameters() const;
  /// On a grid, the cell at (0, 0) covers -0.5 to 0.5.
  std::optional<data::Lattice> lattice() const;

 private:
  std::unique_ptr<RunState> state_;
};

}  // namespace muster::simulation

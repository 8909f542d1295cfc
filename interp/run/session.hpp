// One run through time: it steps, goes back to any earlier step, and takes edits to its model. All of that is done by
// taking a snapshot and restoring it, then replaying, so none of it changes a result. Use it on the main thread.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "interp/run/engines.hpp"
#include "interp/run/timeline.hpp"

namespace muster::run {

/// Makes room on the main thread's stack for a model's deepest recursion. A Session does so by itself.
void enlargeStack();

/// A model with the engines that run it.
struct Runnable {
  Runnable() = default;
  Runnable(std::shared_ptr<const PreparedModel> model, EngineChoice choice)
      : prepared(std::move(model)), engines(std::make_shared<Engines>(prepared, choice)) {}

  std::shared_ptr<const PreparedModel> prepared;
  std::shared_ptr<Engines> engines;
};

struct Version : Runnable {
  std::int64_t step = 0;  ///< After which it took over.
};

/// For anything but `start`, `advance` and `stop`, each model must be compiled with `restores`.
class Session {
 public:
  struct Options {
    EngineChoice engine = EngineChoice::Auto;
    /// Its `log` and `debugger` hear nothing of a replay.
    simulation::Simulation::Options run;
    std::shared_ptr<const simulation::Snapshot> checkpoint;  ///< To begin from, in place of the `start` blocks.
    std::size_t timelineBytes = 0;  ///< For snapshots that shorten `seek`; without any it replays from the beginning.
    /// Snapshots take about one part in this many of a run's time, and a replay is about this many snapshots long.
    double snapshotSpacing = 100;
  };
  Session(std::shared_ptr<const PreparedModel> prepared, Options options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Forgets any earlier run. Throws RunError, or Misfit for a checkpoint.
  void start();
  /// Forgets every later step. After a `seek` to before an edit, it first applies the latest model, as `edit` does.
  /// After a RunError `step` is still the last whole one, and `simulation` shows the failed state until the next
  /// `seek`. `uncounted` is the model in force `withoutCounts`, to take this step in its place.
  void advance(const Runnable* uncounted = nullptr);
  void stop();

  /// Goes to the end of a step, from the first to `reached`, exactly as it was, with the edits made there.
  void seek(std::int64_t step);
  /// Goes on under another model, and forgets every later step. Throws Misfit or RunError, and then changes nothing.
  /// Says in words what that model had no place for, if anything.
  std::string edit(std::shared_ptr<const PreparedModel> prepared);
  /// Replaces the model in force by the same one compiled in another way, such as with other watches. There is
  /// then no `simulation` until the next `start` or `seek`.
  void recompile(const Runnable& variant);
  /// Between steps, makes sure that `seek` can come back here with no replay.
  void remember();
  /// Between steps, after the state was changed from outside, which no replay would repeat.
  void markChanged();

  simulation::Simulation& simulation() { return *simulation_; }
  const ir::Engine& engine() { return versions_[current_].engines->current(); }
  bool isNative() const { return versions_[current_].engines->isNative(); }
  const std::shared_ptr<const PreparedModel>& prepared() const { return versions_[current_].prepared; }
  const std::vector<Version>& versions() const { return versions_; }
  const Options& options() const { return options_; }
  /// The last whole step.
  std::int64_t step() const { return step_; }
  /// Whether `simulation` is at the end of that step.
  bool isAt(std::int64_t step) const { return whole_ && step_ == step; }
  std::int64_t firstStep() const { return versions_.front().step; }
  std::int64_t reached() const { return reached_; }
  /// The latest step, no later than that, to which `seek` goes with no replay.
  std::optional<std::int64_t> snapshotBefore(std::int64_t step) const;
  /// Takes the place of the `log` of its options.
  void logTo(std::function<void(std::string_view)> log) { options_.run.log = std::move(log); }

 private:
  class Relay;
  std::unique_ptr<simulation::Simulation> simulationOf(const PreparedModel& prepared);
  /// Replaces the simulation by one of that model, in the state of a snapshot or, with none, of the present one.
  std::string restore(Runnable& model, const simulation::Snapshot* snapshot);
  void begin();
  void takeStep(const Runnable* uncounted = nullptr);
  void forgetFuture();
  void keepSnapshot(bool pinned);

  Options options_;
  std::unique_ptr<Relay> relay_;
  std::vector<Version> versions_;
  std::size_t current_ = 0;
  Timeline timeline_;
  std::unique_ptr<simulation::Simulation> simulation_;
  std::int64_t step_ = 0, reached_ = 0;
  bool whole_ = false;  ///< The simulation is at the end of `step_`.
  double snapshotSeconds_ = 0, secondsSinceSnapshot_ = 0;
};

}  // namespace muster::run

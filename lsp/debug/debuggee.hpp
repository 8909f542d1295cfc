// A run that can be put at any of its points again. Since a run is repeatable, going back is playing a step
// again, and a new watch is compiling the model with it and replaying to the same point. Use it on the main thread.
//
// The model is compiled in two ways. The thorough one tells of every point. The quick one has only traps where the
// breakpoints are, with their conditions; when one springs, or the step fails, the step is taken again thoroughly.
#pragma once

#include <compare>

#include "interp/run/session.hpp"
#include "lang/project/project.hpp"

namespace muster::debug {

using simulation::Point;

/// The step, how many points it has passed, and how many changes have been seen since the last of those.
struct Position {
  std::int64_t step = 0, count = 0, changes = 0;
  friend auto operator<=>(const Position&, const Position&) = default;
};

/// Thrown, from a listener too, to end `play`.
struct Interruption : std::exception {};

class Listener : public simulation::Debugger {
 public:
  /// Whether only a trap could stop the run in that step. It is asked again now and then during the step.
  virtual bool mayHurry(std::int64_t step) = 0;
};

class Debuggee : simulation::Debugger {
 public:
  /// Throws std::runtime_error with the model's faults, ready to print.
  Debuggee(project::Request request, simulation::Simulation::Options options, Listener& listener);

  /// Runs from the beginning of a step that it has been in to the end of the run. Throws Interruption or
  /// simulation::RunError, after which the state can still be looked at.
  void play(std::int64_t step);
  /// The latest step, no later than that, from which `play` can begin at once.
  std::int64_t replayStart(std::int64_t step) const;
  Position position() const { return position_; }

  /// The watch's number. Until the next `play` a new one has no value, and `isOutdated` holds.
  std::size_t watch(const semantics::WatchRequest& request);
  /// The changes of the attributes among them become points, as of the next `play`.
  void setTraps(std::vector<simulation::Trap> traps);
  bool isOutdated() const { return outdated_; }
  /// In a frame of the stack, or else for the agent. Throws simulation::RunError.
  std::string evaluate(std::size_t watch, std::size_t frame, const std::string& kind, std::int64_t id);
  /// The same for an assignment, which every replay then repeats. It forgets those that were made later in the run.
  void assign(std::size_t watch, std::size_t frame, const std::string& kind, std::int64_t id);

  const model::Model& model() const { return *session_->prepared()->model; }
  std::vector<const Point*> points() const { return thorough_.prepared->compiled->points(); }
  std::vector<simulation::CallFrame> stack() { return simulation().stack(); }
  std::vector<simulation::NamedText> inspect(const std::string& kind, std::int64_t id);
  /// The world's, after the last step.
  const data::Table& probes() const { return probes_; }

 private:
  struct Assignment {
    Position position;
    std::size_t watch, frame;
    std::string kind;
    std::int64_t id;
  };
  struct Variant : run::Runnable {
    bool isStale = true;
  };

  void check();
  simulation::CompileOptions optionsFor(const Variant& variant) const;
  void use(Variant& variant);
  void goBefore(std::int64_t step, Variant& variant);
  bool takeQuickly(std::int64_t step);
  void takeThoroughly(std::int64_t step);
  void take(std::int64_t step);
  bool assignsIn(std::int64_t step) const;
  void reached(const Point& point, int depth) override;
  simulation::Simulation& simulation() { return session_->simulation(); }
  simulation::AgentName agent(const std::string& kind, std::int64_t id) const;

  Listener& listener_;
  std::function<void(std::string_view)> log_;
  project::Request request_;
  std::vector<SourceFile> texts_;  ///< As they were at the launch, whatever is saved later.
  std::shared_ptr<const model::Model> checked_;
  std::vector<simulation::Trap> traps_;
  std::vector<std::string> watchedAttributes_;
  std::int64_t armed_ = 0;  ///< Within a quick step.
  Variant quick_, thorough_;
  const Variant* inUse_ = nullptr;
  bool outdated_ = false, interrupted_ = false, ended_ = false;
  /// While traps spring in step after step, quick ones are tried ever more rarely.
  std::int64_t stepsToWait_ = 0, nextWait_ = 0;
  std::optional<run::Session> session_;
  std::vector<std::string> heldLines_;  ///< Of the log, until a quick step is sure to stand.
  std::vector<Assignment> assignments_;
  Position position_, furthest_{-1};
  data::Table probes_;
};

}  // namespace muster::debug

// Where a run is heading, and so at which point it next stops.
#pragma once

#include "lsp/debug/breakpoints.hpp"

namespace muster::debug {

class Course {
 public:
  /// On to a breakpoint, or to the next point that is no deeper than that.
  void forward(int deepest = -1);
  /// Back to the last such point. The run must then be played again, from `replayFrom`.
  void backward(const Debuggee& debuggee, Position from, int deepest = -1);
  /// To a position that it has been at, where it stops for that reason, or silently for none.
  void seek(Position target, std::string reason);
  /// To that position, and from there on as before.
  void catchUp(Position target) { passed_ = target; }

  std::int64_t replayFrom() const;
  /// Whether only a breakpoint matters in that step.
  bool mayHurry(std::int64_t step) const;
  /// Why to stop here, if it is to. Throws Interruption when the run must be played again.
  std::optional<std::string> judge(Debuggee& debuggee, const Breakpoints& breakpoints, const Point& point, int depth,
                                   const std::function<void(const std::string&)>& log);
  /// The run has ended or failed. Throws Interruption when it was only being searched.
  void endOfRun(const Debuggee& debuggee);
  /// Heads for a pause at the earliest place that the search has cleared, so that no breakpoint is passed over.
  void abandonSearch();
  bool isForward() const { return mode_ == Mode::Forward; }
  bool isSearching() const { return mode_ == Mode::Search; }

 private:
  enum class Mode : std::uint8_t { Forward, Search, Seek };
  [[noreturn]] void endSearch(const Debuggee& debuggee);

  Mode mode_ = Mode::Forward;
  int deepest_ = -1;
  Position target_;             ///< Or the end of the stretch that is being searched.
  std::int64_t firstStep_ = 0;  ///< Of the replay that leads there.
  std::optional<Position> found_, passed_;
  std::string reason_;
};

}  // namespace muster::debug

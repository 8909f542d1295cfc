// Finds where a run spends its time, by sampling the place that it has reached. The model must be compiled with
// `debugging`, which is slower and has one thread, so the shares tell more than the seconds.
#pragma once

#include <atomic>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "interp/run/stopwatch.hpp"
#include "interp/simulation/debugging.hpp"

namespace muster::run {

class Profiler : public simulation::Debugger {
 public:
  struct Entry {
    std::string_view form;  ///< `phase`, `operation`, or `node` for one of an activity or a state machine.
    std::string name;
    SourceRange range;
    double seconds = 0;     ///< With all that it calls.
    double ownSeconds = 0;  ///< Without.
  };

  explicit Profiler(const model::Model& model);
  ~Profiler() override;

  void reached(const simulation::Point& point, int depth) override;
  /// Only the time between these two counts.
  void beginStep();
  void endStep();

  double seconds() const { return seconds_; }
  /// Phases, operations, then nodes, each with the slowest first.
  std::vector<Entry> entries() const;

 private:
  struct Level {
    const simulation::Point *point = nullptr, *node = nullptr;
  };
  void takeSample();

  const model::Model& model_;
  const simulation::Point* phase_ = nullptr;
  std::vector<Level> stack_;
  std::map<std::pair<std::string_view, std::string>, Entry> entries_;  ///< In ticks, not yet seconds.
  double seconds_ = 0, ticksTaken_ = 0;
  Stopwatch step_;
  std::atomic<int> ticks_ = 0;
  std::atomic<bool> stopping_ = false;
  std::thread ticker_;
};

}  // namespace muster::run

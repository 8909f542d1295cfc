// What a debugger, a profiler or a live diagram can see of a run. None of it changes the run, and a model that is
// compiled without asking for it has no code for it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "interp/runtime/points.hpp"

namespace muster::simulation {

using runtime::Point;

/// Cells have ids of their own, and the world's is 0.
struct AgentName {
  const model::Kind* kind = nullptr;
  std::int64_t id = 0;
};

struct NamedText {
  std::string name;
  std::string text;  ///< As a model would write the value.
  const model::Type* type = nullptr;
  std::optional<AgentName> agent;  ///< When the value is one.
};

struct CallFrame {
  const Point* point = nullptr;
  AgentName self;
  std::vector<NamedText> locals;
};

class Debugger {
 public:
  virtual ~Debugger() = default;
  /// Is called before each point, on the run's only thread, and may take as long as it likes. Meanwhile it may use
  /// Simulation's `stack`, `inspect` and `evaluate`. It may throw to end the step, which then throws RunError.
  /// A step meets the same points in the same order whatever the watches, apart from those of the form Change.
  virtual void reached(const Point& point, int depth) = 0;
};

/// How often a node, an edge or a transition has been passed.
struct Count {
  const Point* point = nullptr;
  std::int64_t all = 0;
  std::int64_t followed = 0;  ///< By the agent that is being followed.
};

}  // namespace muster::simulation

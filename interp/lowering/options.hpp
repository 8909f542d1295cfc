// What a model is compiled for, beyond its results. It has no code for anything that is not asked for here.
#pragma once

#include <optional>

#include "interp/ir/passes.hpp"
#include "lang/semantics/model.hpp"

namespace muster::lowering {

/// `Kind.attribute`, to be logged after every step. The kind may be a stereotype.
struct Recording {
  const model::Kind* kind = nullptr;
  const model::Symbol* member = nullptr;  ///< An attribute or a state machine; null for the position alone.
};

/// Where a debugger may want to stop: at a point, or else as an agent's watched attribute changes.
struct Trap {
  SourceRange place;
  std::optional<std::size_t> condition;  ///< One of Model::watches.
  std::string attribute;
  std::int64_t agent = 0;
};

struct Options {
  std::vector<Recording> recordings;
  bool pictures = false;                    ///< Whether the agents' layers will be asked for.
  std::vector<std::string> disabledPasses;  ///< Optimisations to leave out, by name.
  ir::PassObserver observer;
  bool restores = false;   ///< Whether a run may begin with a snapshot.
  bool inspects = false;   ///< Whether an agent's values will be asked for.
  bool counts = false;     ///< Whether the passes of nodes, edges and transitions will.
  bool debugging = false;  ///< Tells a debugger of every point, and runs on one thread.
  /// In place of `debugging`, for a debugger that replays a step which fails. While this holds 1, a step fails at each
  /// of the `traps` and in a turn that is too long to wait for. It must not change during a call.
  const std::int64_t* armed = nullptr;
  std::vector<Trap> traps;
  std::vector<const model::Attribute*> watchedAttributes;  ///< With `debugging` or `traps`.
  std::vector<const model::Constant*> variables;           ///< Int or real params whose values each run is given.
  const model::Expr* goal = nullptr;                       ///< Follows the world's probes, after the last step.
  const model::Verification* verification = nullptr;       ///< A test, which the start then runs to its end.
};

}  // namespace muster::lowering

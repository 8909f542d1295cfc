// The one decision that all the <<Move>>s of an agent make. Each thread gathers the candidates for one at a time.
#pragma once

#include "interp/runtime/shapes.hpp"
#include "interp/runtime/world.hpp"

namespace muster::runtime {

inline constexpr const char* kWorthIsNotFinite =
    "the weight of a <<Move>> times its source's value is not a finite number";

enum class MoveDecision : std::uint8_t { Stop, Jump, Nothing };

/// A source in scope: the point to jump to, and its worth. It covers its shape, its cell, or else just that point.
void addCandidate(Thread& thread, double x, double y, double worth, const data::Shape* shape, bool isCell);
/// Scores the candidates for a mover at that point, and forgets them.
MoveDecision decideMove(Thread& thread, double x, double y, double stop);
/// After a Jump.
Coordinates decidedTarget();

/// Whether this thread has candidates that await a decision.
bool isWeighingMove();
/// For a decision that a failure has cut short.
void abandonMove();

}  // namespace muster::runtime

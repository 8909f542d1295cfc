// The code that a debugger, a profiler and a live diagram need. None is emitted unless the Options ask for it.
#pragma once

#include "interp/lowering/values.hpp"
#include "interp/runtime/points.hpp"

namespace muster::lowering {

/// Lets a debugger stop here.
void reachPoint(Frame& frame, runtime::Point::Form form, SourceRange range, const model::Symbol* symbol = nullptr);
void countPoint(Frame& frame, runtime::Point::Form form, SourceRange range, const model::Symbol* symbol = nullptr);
/// Emits a range of turns. With traps it is cut into pieces, between which the debugger hears from its editor.
void offeringPauses(Context& context, Scalar begin, Scalar end, const std::function<void(Scalar, Scalar)>& takeTurns);
/// With traps, leaves to the debugger a turn that has passed through too many loops and calls, as it may be endless.
void trapLongTurn(Context& context, Scalar passes);
/// The depth of the call that is starting, or 0.
Scalar callDepth(Context& context);
/// Gives the next call that depth.
void setCallDepth(Context& context, Scalar depth);

/// `function(words)` gives a watch's text. The words are those of a CallStack entry.
std::optional<ir::FunctionId> declareWatch(Context& context, std::size_t watch, const Population& population,
                                           const Part* part, const std::vector<const model::Local*>& locals,
                                           bool anywhere);
/// `function(slot)` shows each of the agent's values.
ir::FunctionId declareInspection(Context& context, const Population& population);

}  // namespace muster::lowering

// The cells next to a cell. A phase takes the cells away from the edges in runs that need no tests, so that their turns
// can go in lanes.
#pragma once

#include "interp/lowering/nearby.hpp"

namespace muster::lowering {

void forEachNeighbour(Frame& frame, const Value& agent, const VisitInstance& visit);
/// The slots from `begin` up to but not including `end`, in order. `visit` may be emitted twice.
void forEachSlot(Context& context, const Population& population, Scalar begin, Scalar end, const VisitInstance& visit);
/// Whether it is the frame's own cell, and that is inland.
bool isInland(const Frame& frame, const Instance& agent);

/// For an attribute whose earlier rows the frame's `together` phase keeps. If it is the cells', the phase need not copy
/// the column: the two change places, and each cell's turn begins with `restoreOwnRows`, which its writes often
/// replace.
void offerToSwap(Frame& frame, const Column& column);
void restoreOwnRows(Context& context, const model::Phase& phase, const Instance& agent);
/// Visits the cells within a small fixed radius of an inland one, with no loop or test. False where that cannot be
/// done.
bool visitsCellsInland(Frame& frame, const Place& centre, Scalar radius, const VisitInstance& visit);

}  // namespace muster::lowering

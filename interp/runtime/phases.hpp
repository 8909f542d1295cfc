// The host's side of a phase: its order, its threads, and the room that its agents take.
#pragma once

#include "interp/runtime/world.hpp"

namespace muster::runtime {

/// The numbers from 0 to `count` - 1 in a random order, valid until the next call. Zeros follow, for reading ahead.
const std::int32_t* shuffledOrder(Thread& thread, Word key, Word count);

/// Calls the exported `function(stream, begin, end)` over all the slots, on several threads if its earlier calls took
/// long enough for that to pay. Deferred calls and a failure are those that one thread would give.
void runInParallel(Thread& thread, Word function, Word stream, Word count);

inline void reserveAgents(Thread& thread, Word population, Word more) { thread.world->reserve(population, more); }
inline void compactPopulations(Thread& thread) { thread.world->compact(); }

}  // namespace muster::runtime

// Calls from the host into generated code, on the calling thread or spread over the run's threads. They may nest.
#pragma once

#include <array>
#include <deque>
#include <span>

#include "interp/runtime/together.hpp"

namespace muster::runtime {

/// Below this, waking another thread costs about what it saves.
inline constexpr double kSecondsWorthSharing = 200e-6;

/// A random key, and two words that say which agents a call is for.
using Arguments = std::array<Word, 3>;

/// How one of several calls went.
struct Share {
  Thread thread;
  DeferredCalls deferred;
  bool failed = false;
  double seconds = 0;
};

void callOrFail(Thread& thread, Word function, Arguments arguments);
/// Makes all the calls, each with a copy of the Thread.
std::deque<Share> callOnThreads(Thread& thread, Word function, std::span<const Arguments> calls);
/// Makes the failure of a copy that of the Thread itself.
[[noreturn]] void failAs(Thread& thread, const Thread& failed);

}  // namespace muster::runtime

// A C++ primitive that crashes must end its run with a message, and not take the results with it.
#pragma once

#include "interp/runtime/world.hpp"

namespace muster::runtime {

/// Calls an exported function on the World's engine. A crash within it is a failure, whose place is the thread's
/// `primitiveSite`; memory may then be damaged, so the process should end soon. After any failure, the thread
/// keeps nothing of the moves and searches that the call had begun.
bool callSurvivingCrashes(ir::FunctionId function, Thread& thread, Word* io);

}  // namespace muster::runtime

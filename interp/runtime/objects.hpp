// The C++ objects that agents are bound to. Each is destroyed once: after its agent is removed, or when the run ends.
#pragma once

#include "interp/runtime/thread.hpp"
#include "lang/primitives/library.hpp"

namespace muster::runtime {

struct ObjectColumn {
  int population = 0;
  int global = 0;
  primitives::ClassFunctions functions;
};

/// Makes the run answer for the objects in this column.
void adoptObjects(Thread& thread, const ObjectColumn* column);
/// Keeps an object that a copy has replaced until the phase is over, for others to read. Any thread may call it.
void retireObject(Thread& thread, const ObjectColumn* column, Word object);

}  // namespace muster::runtime

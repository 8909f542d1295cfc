// Something that runs a Program. An engine keeps no state of a run, so a run can change engine between any two calls.
#pragma once

#include "interp/ir/program.hpp"

namespace muster::ir {

class Engine {
 public:
  virtual ~Engine() = default;

  /// Runs an exported function, with its arguments and then its results in `io`. False means that it failed.
  /// It may be called from several threads at once, and from within a host call. Registers live on the calling
  /// thread's stack, where the garbage collector sees them.
  virtual bool call(FunctionId function, Word* globals, ThreadHeader& thread, Word* io) const = 0;
};

}  // namespace muster::ir

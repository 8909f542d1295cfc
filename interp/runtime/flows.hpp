// `down` and `up` phases: the order of their agents, and the subtrees that may run on several threads.
#pragma once

#include "interp/runtime/networks.hpp"

namespace muster::runtime {

struct Flow {
  std::vector<LinkColumns> links;
  std::vector<int> populations;  ///< Those that act.
  bool upward = false;
  /// An activation changes only what is one link away at most, and sees no change that is further off.
  bool local = false;
};

/// Calls the exported `function(key, handles, count)` until every agent that acts has been given to it. Downward,
/// agents keep their order of creation where the links allow it, and upward is the reverse. The results and any failure
/// are those of that order, on any number of threads.
void runFlow(Thread& thread, const Flow* flow, Word function, Word key);

}  // namespace muster::runtime

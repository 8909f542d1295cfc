// The links at each agent, and the order of `down` and `up` phases.
// Generated code reads the links from plain arrays. They are changed only here, and never during a parallel phase.
#pragma once

#include <vector>

#include "interp/runtime/thread.hpp"

namespace muster::runtime {

/// A population of links, and the globals of its two columns of handles.
struct LinkColumns {
  int population = 0, sources = 0, targets = 0;
};

enum class Side : std::uint8_t { Outgoing, Incoming, Both };

/// Where an agent's links lie in the arrays, in order of creation, and the room that they have to grow.
struct Span {
  std::int32_t begin, count, capacity;
};

/// Each entry is a link's slot, and the agent at its far end.
enum AdjacencyArray : std::uint8_t { LinkSlots, FarSlots, FarPopulations, AdjacencyArrayCount };

/// The links of one population on one side of each agent.
struct Adjacency {
  LinkColumns links;
  Side side = Side::Both;
  int arrays = 0;                ///< The first of the globals that point to the arrays, which hold 32-bit ints.
  std::vector<int> spans;        ///< By population: the global of its column of Spans, or -1.
  std::vector<int> populations;  ///< The links' own, and those at either end.
};

void attachLink(Thread& thread, const Adjacency* adjacency, Word slot);
/// Packs the arrays in the order of the agents, once enough links have been added to pay for that.
void tidyLinks(Thread& thread, const Adjacency* adjacency);
/// After a compaction.
void renumberLinks(Thread& thread, const Adjacency* adjacency);

struct Flow {
  std::vector<LinkColumns> links;
  std::vector<int> populations;  ///< Those that act.
  bool upward = false;
};

/// The handles of those that act, and how many they are. Downward, agents keep their order of creation where the links
/// allow it, and upward is the reverse. The array stays as it is until the next call for the same Flow.
std::pair<const Word*, Word> flowOrder(Thread& thread, const Flow* flow);

}  // namespace muster::runtime

// The links at each agent.
// Generated code reads the links from plain arrays. They are changed only here, and never during a parallel phase.
#pragma once

#include <vector>

#include "interp/runtime/world.hpp"

namespace muster::runtime {

/// A population of links, and the globals of its two columns of handles.
struct LinkColumns {
  int population = 0, sources = 0, targets = 0;
};

/// Calls `visit` with the slot, source and target of each link that is there.
void forEachLink(const World& world, const LinkColumns& links, auto visit) {
  const Word *sources = world.array<Word>(links.sources), *targets = world.array<Word>(links.targets);
  const bool gaps = world.globals[world.layout.populations[links.population].removed] != 0;
  for (Word slot = 0, count = world.count(links.population); slot < count; ++slot)
    if (!gaps || world.life(handleOf(links.population, slot)) & kVisibleBit) visit(slot, sources[slot], targets[slot]);
}

enum class Side : std::uint8_t { Outgoing, Incoming, Both };

/// Where an agent's links lie in the arrays, in order of creation.
struct Span {
  std::int32_t begin, end;
};

/// Each entry is a link's slot, and the agent at its far end.
enum AdjacencyArray : std::uint8_t { LinkSlots, FarSlots, FarPopulations, AdjacencyArrayCount };

/// The links of one population on one side of each agent.
struct Adjacency {
  LinkColumns links;
  Side side = Side::Both;
  int arrays = 0;                    ///< The first of the globals that point to the arrays, which hold 32-bit ints.
  std::vector<int> spans;            ///< By population: the global of its column of Spans, or -1.
  std::vector<int> populations;      ///< The links' own, and those at either end.
  std::vector<AdjacencyArray> kept;  ///< Those that some code reads, and always FarSlots.
};

/// The new links from one slot up to but not including another.
void attachLinks(Thread& thread, const Adjacency* adjacency, Word begin, Word end);
/// Packs the arrays in the order of the agents, once enough links have been added to pay for that.
void tidyLinks(Thread& thread, const Adjacency* adjacency);
/// After a compaction.
void renumberLinks(Thread& thread, const Adjacency* adjacency);

}  // namespace muster::runtime

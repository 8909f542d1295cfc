// Dijkstra's search for the cheapest path, turned inside out: generated code follows the links and works out each cost.
// Its time follows the part of the network that it explores. Each thread has its own searches, and they may nest.
#pragma once

#include "interp/runtime/containers.hpp"

namespace muster::runtime {

struct PathSearch;

PathSearch* startSearch(Thread& thread, Word from, Word to);
/// The next agent whose links must be offered, or 0 when the search is over.
Word nextToExplore(PathSearch* search);
void offerLink(Thread& thread, PathSearch* search, Word link, Word far, double cost);
/// The links of the path, or null when there is none.
List* finishSearch(PathSearch* search);

/// How many searches this thread has under way.
std::size_t searchDepth();
/// Ends those beyond that many, which a failure has cut short.
void abandonSearches(std::size_t depth);

}  // namespace muster::runtime

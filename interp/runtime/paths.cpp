#include "interp/runtime/paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "interp/runtime/texts.hpp"
#include "interp/runtime/world.hpp"
#include "lang/base/value_text.hpp"

namespace muster::runtime {

struct PathSearch {
  struct Mark {
    Word search = 0;  ///< The rest holds only in the search of this number, so nothing is cleared between two.
    double cost = 0;
    Word link = 0, previous = 0;
  };
  using Candidate = std::pair<double, Word>;

  Mark& markOf(Word agent) {
    auto& column = marks[populationOf(agent)];
    if (slotOf(agent) >= Word(column.size())) column.resize(slotOf(agent) + 1);
    Mark& mark = column[slotOf(agent)];
    if (mark.search != number) mark = {number, INFINITY};
    return mark;
  }

  void reach(Word agent, double cost, Word link) {
    markOf(agent) = {number, cost, link, exploring};
    heap.emplace_back(cost, agent);
    std::push_heap(heap.begin(), heap.end(), std::greater());
  }

  Word number = 0, goal = 0, exploring = 0;
  double costSoFar = 0;
  std::vector<std::vector<Mark>> marks;
  std::vector<Candidate> heap;
};

namespace {

/// The first `underWay` are in use, outermost first. The rest keep their memory for later searches.
thread_local std::deque<PathSearch> searches;
thread_local std::size_t underWay = 0;

}  // namespace

PathSearch* startSearch(Thread& thread, Word from, Word to) {
  if (underWay == searches.size()) searches.emplace_back();
  PathSearch& search = searches[underWay++];
  ++search.number;
  search.goal = to;
  search.exploring = 0;
  search.marks.resize(thread.world->layout.populations.size());
  search.heap.clear();
  search.reach(from, 0, 0);
  return &search;
}

Word nextToExplore(PathSearch* search) {
  while (!search->heap.empty()) {
    std::pop_heap(search->heap.begin(), search->heap.end(), std::greater());
    std::tie(search->costSoFar, search->exploring) = search->heap.back();
    search->heap.pop_back();
    if (search->exploring == search->goal) return 0;
    if (search->costSoFar == search->markOf(search->exploring).cost) return search->exploring;
  }
  return 0;
}

void offerLink(Thread& thread, PathSearch* search, Word link, Word far, double cost) {
  if (!(cost >= 0))
    throw Failure(fmt::format("the cost of a link in a `path` must not be negative, but that of {} is {}",
                              identify(*thread.world, link), formatReal(cost)));
  if (search->costSoFar + cost < search->markOf(far).cost) search->reach(far, search->costSoFar + cost, link);
}

List* finishSearch(PathSearch* search) {
  --underWay;
  if (search->exploring != search->goal) return nullptr;
  std::vector<Word> links;
  for (auto mark = search->markOf(search->goal); mark.link; mark = search->markOf(mark.previous))
    links.push_back(mark.link);
  List* path = allocateList(Word(links.size()), 1, false);
  std::reverse_copy(links.begin(), links.end(), path->words);
  return path;
}

std::size_t searchDepth() { return underWay; }

void abandonSearches(std::size_t depth) { underWay = depth; }

}  // namespace muster::runtime

#include "lang/analysis/graph.hpp"

#include <algorithm>

namespace muster::analysis {

void Graph::connect(int from, int to) {
  arcs_.push_back({from, to, firstOut_[from], firstIn_[to]});
  firstOut_[from] = firstIn_[to] = int(arcs_.size()) - 1;
}

void Graph::flood(int vertex, Marks& marks, bool forward) const {
  if (marks[vertex]) return;
  marks[vertex] = true;
  flooded_.reserve(marks.size());
  flooded_.assign(1, vertex);
  for (std::size_t next = 0; next < flooded_.size(); ++next) {
    int arc = (forward ? firstOut_ : firstIn_)[flooded_[next]];
    for (; arc != kNone; arc = forward ? arcs_[arc].nextOut : arcs_[arc].nextIn) {
      const int neighbour = forward ? arcs_[arc].to : arcs_[arc].from;
      if (marks[neighbour]) continue;
      marks[neighbour] = true;
      flooded_.push_back(neighbour);
    }
  }
}

std::vector<int> Graph::orphans(Marks reached) const {
  std::vector<int> roots;
  for (const bool inCycle : {false, true}) {
    for (int vertex = 0; vertex < int(reached.size()); ++vertex) {
      if (reached[vertex] || hasPredecessor(vertex) != inCycle) continue;
      roots.push_back(vertex);
      markFrom(vertex, reached);
    }
  }
  return roots;
}

std::vector<std::vector<int>> Graph::traps(const Marks& reached, const Marks& exits) const {
  const int size = int(reached.size());
  Marks settled(size), walked(size), beyond(size);
  for (int vertex = 0; vertex < size; ++vertex)
    if (exits[vertex]) markTo(vertex, settled);

  std::vector<std::vector<int>> found;
  for (int first = 0; first < size; ++first) {
    if (!reached[first] || settled[first]) continue;
    std::vector<int> path;
    int vertex = first;
    while (!walked[vertex]) {
      walked[vertex] = true;
      path.push_back(vertex);
      if (hasSuccessor(vertex)) vertex = arcs_[firstOut_[vertex]].to;
    }
    found.emplace_back(std::find(path.begin(), path.end(), vertex), path.end());
    markFrom(vertex, beyond);
    const std::vector<int> downstream = flooded_;
    for (const int member : downstream) markTo(member, settled);
  }
  return found;
}

}  // namespace muster::analysis

// Paths in a directed graph of numbered vertices. Nothing here recurses, and all of it takes linear time.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace muster::analysis {

using Marks = std::vector<char>;

class Graph {
 public:
  explicit Graph(std::size_t vertices) : firstOut_(vertices, kNone), firstIn_(vertices, kNone) {
    arcs_.reserve(2 * vertices);
  }

  void connect(int from, int to);
  bool hasPredecessor(int vertex) const { return firstIn_[vertex] != kNone; }
  bool hasSuccessor(int vertex) const { return firstOut_[vertex] != kNone; }

  /// Marks the vertex and all that it leads to, without passing through what is already marked.
  void markFrom(int vertex, Marks& marks) const { flood(vertex, marks, true); }
  /// Likewise, against the arrows.
  void markTo(int vertex, Marks& marks) const { flood(vertex, marks, false); }

  /// One vertex for each part that is not `reached`: where that part begins.
  std::vector<int> orphans(Marks reached) const;

  /// Where a walk from a `reached` vertex gets stuck if it has no path to an `exit`: a cycle, or a last vertex.
  /// Traps that lead into one another count once.
  std::vector<std::vector<int>> traps(const Marks& reached, const Marks& exits) const;

 private:
  static constexpr int kNone = -1;
  struct Arc {
    int from, to, nextOut, nextIn;
  };
  void flood(int vertex, Marks& marks, bool forward) const;

  std::vector<int> firstOut_, firstIn_;
  std::vector<Arc> arcs_;
  mutable std::vector<int> flooded_;  // By the latest flood that marked anything.
};

/// The place of each element in a list of distinct pointers.
template <class Element>
class Places {
 public:
  explicit Places(std::span<const Element* const> elements) {
    sorted_.reserve(elements.size());
    for (const Element* element : elements) sorted_.emplace_back(element, int(sorted_.size()));
    std::sort(sorted_.begin(), sorted_.end());
  }

  int at(const Element* element) const {
    return std::lower_bound(sorted_.begin(), sorted_.end(), std::pair(element, 0))->second;
  }

 private:
  std::vector<std::pair<const Element*, int>> sorted_;
};

}  // namespace muster::analysis

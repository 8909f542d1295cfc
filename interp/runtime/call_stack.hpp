// The calls that are under way in a run that is being debugged, each with its agent and locals as of its latest point.
#pragma once

#include "interp/runtime/points.hpp"
#include "interp/runtime/world.hpp"

namespace muster::runtime {

class CallStack {
 public:
  /// Its words are the agent's slot, then each of the point's locals as it is stored.
  struct Entry {
    const Point* point = nullptr;
    std::vector<Word> words;
  };
  /// A value that `inspect` has been shown.
  struct Shown {
    const std::string* name;
    const model::Type* type;
    std::array<Word, 3> words;
  };

  explicit CallStack(World& /*world*/) {}

  std::vector<Entry> entries;  ///< Only the first `depth` are in use.
  std::size_t depth = 0;
  std::function<void(const Point&, int depth)> listener;
  std::function<void(const Shown&)> show;
};

/// Makes this the innermost call's point, and gives room for its words.
Word* enterPoint(Thread& thread, const Point* point, Word depth, Word words);
/// Once the words are filled in.
void announcePoint(Thread& thread);
/// Announces a point that is nowhere.
void announceProgress(Thread& thread);
void showValue(Thread& thread, const std::string* name, const model::Type* type, Word word0, Word word1, Word word2);

}  // namespace muster::runtime

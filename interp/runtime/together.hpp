// What lets agents act at once: copies of the state as it was, and queues of what takes effect afterwards.
#pragma once

#include <set>

#include "interp/runtime/world.hpp"

namespace muster::runtime {

struct ColumnCopy {
  int population = 0, from = 0, to = 0, rowBytes = 0;
  bool swaps = false;  ///< The columns just change places, as each turn begins by copying its own row back.
  friend auto operator<=>(const ColumnCopy&, const ColumnCopy&) = default;
};
using EarlierRows = std::set<ColumnCopy>;

void copyEarlierRows(Thread& thread, const EarlierRows* copies);

/// Emptied after a `together` phase, and at the end of the step.
enum class Queue : std::uint8_t { Phase, Step };

/// Calls of exported functions, in memory that the collector sees.
struct DeferredCalls {
  DeferredCalls() = default;
  ~DeferredCalls();
  DeferredCalls(const DeferredCalls&) = delete;
  DeferredCalls& operator=(const DeferredCalls&) = delete;
  void add(Word word);

  Word* words = nullptr;
  Word size = 0, capacity = 0;
};

DeferredCalls& queueOf(World& world, Queue queue);
/// Each argument must then be added.
void beginDeferredCall(Thread& thread, Queue queue, Word function, Word argumentCount);
void addDeferredWord(Thread& thread, Queue queue, Word word);
void runDeferredCalls(Thread& thread, Queue queue);

}  // namespace muster::runtime

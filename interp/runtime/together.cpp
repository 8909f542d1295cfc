#include "interp/runtime/together.hpp"

#include <algorithm>
#include <cstring>

#include "interp/runtime/collector.hpp"

namespace muster::runtime {
namespace {

struct Queues {
  explicit Queues(World& /*world*/) {}
  std::array<DeferredCalls, 2> calls;
};

}  // namespace

void copyEarlierRows(Thread& thread, const EarlierRows* copies) {
  const World& world = *thread.world;
  for (const ColumnCopy& copy : *copies) {
    if (copy.swaps) {
      std::swap(world.globals[copy.from], world.globals[copy.to]);
    } else {
      std::memcpy(world.array<char>(copy.to), world.array<char>(copy.from),
                  std::size_t(world.count(copy.population)) * copy.rowBytes);
    }
  }
}

DeferredCalls::~DeferredCalls() { GC_FREE(words); }

void DeferredCalls::add(Word word) {
  if (size == capacity) {
    const Word grown = std::max<Word>(capacity * 2, 64);
    auto* more = allocated<Word>(GC_MALLOC_UNCOLLECTABLE(grown * sizeof(Word)));
    std::copy_n(words, size, more);
    GC_FREE(std::exchange(words, more));
    capacity = grown;
  }
  words[size++] = word;
}

DeferredCalls& queueOf(World& world, Queue queue) { return world.part<Queues>().calls[int(queue)]; }

void addDeferredWord(Thread& thread, Queue queue, Word word) {
  (thread.deferred ? *thread.deferred : queueOf(*thread.world, queue)).add(word);
}

void beginDeferredCall(Thread& thread, Queue queue, Word function, Word argumentCount) {
  // Slots change before the end of the step, so only the phase's queue can name the agent.
  for (const Word word : {function, queue == Queue::Phase ? thread.activation.agent : 0, argumentCount})
    addDeferredWord(thread, queue, word);
}

void runDeferredCalls(Thread& thread, Queue queue) {
  World& world = *thread.world;
  DeferredCalls& calls = queueOf(world, queue);
  for (Word next = 0; next < calls.size;) {
    Word* const call = calls.words + next;
    next += 3 + call[2];
    thread.activation.agent = call[1];
    if (!world.engine->call(ir::FunctionId(call[0]), world.globals, thread, call + 3)) throw Failure(thread.message);
  }
  std::fill_n(calls.words, std::exchange(calls.size, 0), 0);
}

}  // namespace muster::runtime

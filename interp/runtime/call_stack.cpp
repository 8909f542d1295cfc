#include "interp/runtime/call_stack.hpp"

namespace muster::runtime {

Word* enterPoint(Thread& thread, const Point* point, Word depth, Word words) {
  auto& stack = thread.world->part<CallStack>();
  stack.depth = std::size_t(depth) + 1;
  if (stack.entries.size() < stack.depth) stack.entries.resize(stack.depth);
  CallStack::Entry& entry = stack.entries[depth];
  entry.point = point;
  entry.words.resize(words);
  return entry.words.data();
}

void announcePoint(Thread& thread) {
  auto& stack = thread.world->part<CallStack>();
  if (stack.listener) stack.listener(*stack.entries[stack.depth - 1].point, int(stack.depth) - 1);
}

void announceProgress(Thread& thread) {
  if (const auto& listener = thread.world->part<CallStack>().listener) listener({}, 0);
}

void showValue(Thread& thread, const std::string* name, const model::Type* type, Word word0, Word word1, Word word2) {
  thread.world->part<CallStack>().show({name, type, {word0, word1, word2}});
}

}  // namespace muster::runtime

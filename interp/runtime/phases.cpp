#include "interp/runtime/phases.hpp"

#include <algorithm>

#include "interp/runtime/threads.hpp"

#include "interp/runtime/collector.hpp"
#include "interp/runtime/stopwatch.hpp"

namespace muster::runtime {
namespace {

constexpr Word kReadAhead = 64;
constexpr int kChunksPerThread = 16;
constexpr Word kLeastPart = 8192, kMostParts = 32;

struct Order {
  explicit Order(World& /*world*/) {}
  std::vector<std::int32_t> numbers;
};

/// Gives the seconds of work.
double share(Thread& thread, Word function, Word stream, Word begin, Word count) {
  const Word chunks = std::min(count, Word(thread.world->threads) * kChunksPerThread);
  std::vector<Arguments> calls;
  for (Word chunk = 0; chunk < chunks; ++chunk)
    calls.push_back({stream, begin + count * chunk / chunks, begin + count * (chunk + 1) / chunks});
  double seconds = 0;
  const Arguments* call = calls.data();
  for (const Share& each : callOnThreads(thread, function, calls)) {
    // Only code that changes nothing searches without an index, so it can be run again.
    if (const Arguments& own = *call++; each.thread.needsIndex) {
      callOrFail(thread, function, own);
      return seconds + share(thread, function, stream, own[2], begin + count - own[2]);
    }
    if (each.failed) failAs(thread, each.thread);
    for (Word word = 0; word < each.deferred.size; ++word)
      queueOf(*thread.world, Queue::Phase).add(each.deferred.words[word]);
    seconds += each.seconds;
  }
  return seconds;
}

}  // namespace

const std::int32_t* shuffledOrder(Thread& thread, Word key, Word count) {
  if (count > INT32_MAX) throw Failure("a phase cannot shuffle more than two billion agents");
  auto& numbers = thread.world->part<Order>().numbers;
  if (Word(numbers.size()) < count + kReadAhead) numbers.resize(count + kReadAhead);
  std::int32_t* const order = numbers.data();
  auto counter = std::uint64_t(key);
  // Fisher and Yates's shuffle, from the inside out. What is left of a draw after one place gives the next.
  std::uint64_t bits = 0;
  const Word reuse = count < (1 << 20) ? 1 : 0;
  for (Word place = 0; place < count; ++place) {
    if ((place & reuse) == 0) bits = ir::mix(counter += kDrawIncrement);
    const auto product = static_cast<unsigned __int128>(bits) * std::uint64_t(place + 1);
    bits = std::uint64_t(product);
    const auto other = std::size_t(product >> 64);
    order[place] = order[other];
    order[other] = std::int32_t(place);
  }
  std::fill_n(order + count, kReadAhead, 0);
  return order;
}

Word* scratchWords(Word count) { return allocated<Word>(GC_MALLOC_ATOMIC((count + 1) * sizeof(Word))); }

void runInParts(Thread& thread, Word function, Word stream, Word begin, Word end) {
  const Word count = end - begin, parts = std::clamp(count / kLeastPart, Word(1), kMostParts);
  if (parts == 1) return callOrFail(thread, function, {stream, begin, end});
  for (Word part = 0; part < parts; ++part)
    callOrFail(thread, function, {stream, begin + count * part / parts, begin + count * (part + 1) / parts});
}

void runInParallel(Thread& thread, Word function, Word stream, Word count, Cost* costs) {
  if (thread.world->threads <= 1 || count < 2) return runInParts(thread, function, stream, 0, count);
  Cost& cost = *costs;
  const auto runAlone = [&](Word begin, Word end) {
    const Stopwatch stopwatch;
    runInParts(thread, function, stream, begin, end);
    cost.secondsPerAgent = stopwatch.seconds() / double(end - begin);
  };
  // The first few turns show what the rest will take.
  const Word sampled = cost.secondsPerAgent == 0 ? count / 64 + 1 : 0, rest = count - sampled;
  if (sampled > 0) runAlone(0, sampled);
  const double expected = cost.secondsPerAgent * double(rest);
  if (expected >= kSecondsWorthSharing) {
    cost.secondsPerAgent = share(thread, function, stream, sampled, rest) / double(rest);
  } else if (expected > kSecondsWorthSharing / 50 || ++cost.calls % 64 == 0) {
    runAlone(sampled, count);
  } else {
    callOrFail(thread, function, {stream, sampled, count});  // Reading the clock would take a share of its time.
  }
}

void runTerms(Thread& thread, Word function, Word sheet, Word count, Cost* costs) {
  if (thread.deferred) return callOrFail(thread, function, {sheet, 0, count});
  runInParallel(thread, function, sheet, count, costs);
}

}  // namespace muster::runtime

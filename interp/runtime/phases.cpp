#include "interp/runtime/phases.hpp"

#define GC_THREADS
#include <gc/gc.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <chrono>
#include <deque>
#include <unordered_map>

#include "interp/runtime/crashes.hpp"
#include "interp/runtime/together.hpp"

namespace muster::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Word kReadAhead = 64;
/// Below this, waking another thread costs about what it saves.
constexpr double kSecondsWorthSharing = 200e-6;
constexpr int kChunksPerThread = 8;
/// Room for the deepest recursion that a model may have.
constexpr std::size_t kStackBytes = std::size_t(256) << 20;

struct Order {
  explicit Order(World& /*world*/) {}
  std::vector<std::int32_t> numbers;
};

struct Costs {
  explicit Costs(World& /*world*/) {}
  std::unordered_map<Word, double> secondsPerAgent;  ///< By function.
};

struct Pool {
  explicit Pool(World& world)
      : workers(tbb::global_control::max_allowed_parallelism, world.threads), arena(world.threads) {}
  tbb::global_control workers;  ///< Without it, TBB refuses more threads than processors, and prints a warning.
  tbb::global_control stack{tbb::global_control::thread_stack_size, kStackBytes};
  tbb::task_arena arena;
};

/// Makes a worker's stack a root of the collector for as long as the worker lives.
struct Registration {
  Registration() {
    GC_stack_base base{};
    GC_get_stack_base(&base);
    isNew = GC_register_my_thread(&base) == GC_SUCCESS;
  }
  ~Registration() {
    if (isNew) GC_unregister_my_thread();
  }
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  bool isNew;
};

struct Chunk {
  Thread thread;
  DeferredCalls deferred;
  bool failed = false;
  double seconds = 0;
};

double secondsSince(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

/// Gives the seconds of work.
double share(Thread& thread, Word function, Word stream, Word count) {
  World& world = *thread.world;
  std::deque<Chunk> chunks(std::min<Word>(count, Word(world.threads) * kChunksPerThread));
  const auto total = Word(chunks.size());
  world.part<Pool>().arena.execute([&] {
    tbb::parallel_for(Word(0), total, [&](Word number) {
      thread_local const Registration registration;
      Chunk& chunk = chunks[number];
      chunk.thread = thread;
      chunk.thread.deferred = &chunk.deferred;
      const auto start = Clock::now();
      std::array io{stream, count * number / total, count * (number + 1) / total};
      chunk.failed = !callSurvivingCrashes(ir::FunctionId(function), chunk.thread, io.data());
      chunk.seconds = secondsSince(start);
    });
  });
  double seconds = 0;
  for (const Chunk& chunk : chunks) {
    if (chunk.failed) {
      thread = chunk.thread;
      thread.deferred = nullptr;
      throw Failure(thread.message);
    }
    for (Word word = 0; word < chunk.deferred.size; ++word)
      queueOf(world, Queue::Phase).add(chunk.deferred.words[word]);
    seconds += chunk.seconds;
  }
  return seconds;
}

void runRange(Thread& thread, Word function, Word stream, Word begin, Word end) {
  std::array io{stream, begin, end};
  if (!thread.world->engine->call(ir::FunctionId(function), thread.world->globals, thread, io.data()))
    throw Failure(thread.message);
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

void runInParallel(Thread& thread, Word function, Word stream, Word count) {
  World& world = *thread.world;
  if (world.threads <= 1 || count < 2) return runRange(thread, function, stream, 0, count);
  const auto [cost, isFirst] = world.part<Costs>().secondsPerAgent.try_emplace(function, 0);
  constexpr Word kManyAgents = 100'000;
  if (isFirst ? count >= kManyAgents : cost->second * double(count) >= kSecondsWorthSharing) {
    cost->second = share(thread, function, stream, count) / double(count);
    return;
  }
  const auto start = Clock::now();
  runRange(thread, function, stream, 0, count);
  cost->second = secondsSince(start) / double(count);
}

}  // namespace muster::runtime

#include "interp/runtime/threads.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "interp/runtime/crashes.hpp"

#include "interp/runtime/collector.hpp"
#include "interp/runtime/stopwatch.hpp"

namespace muster::runtime {
namespace {

/// Room for the deepest recursion that a model may have.
constexpr std::size_t kStackBytes = std::size_t(256) << 20;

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

/// TBB orders the caller's memory with the workers' too, but in its library, where the thread sanitizer cannot see it.
std::atomic<unsigned> handedOut, handedBack;

}  // namespace

void callOrFail(Thread& thread, Word function, Arguments arguments) {
  if (!thread.world->engine->call(ir::FunctionId(function), thread.world->globals, thread, arguments.data()))
    throw Failure(thread.message);
}

std::deque<Share> callOnThreads(Thread& thread, Word function, std::span<const Arguments> calls) {
  std::deque<Share> shares(calls.size());
  const auto work = [&](std::size_t number) {
    handedOut.load(std::memory_order_acquire);
    thread_local const Registration registration;
    Share& share = shares[number];
    share.thread = thread;
    share.thread.activation.counts +=
        tbb::this_task_arena::current_thread_index() * thread.world->countsPerThread * Word(sizeof(Word));
    share.thread.deferred = &share.deferred;
    const Stopwatch stopwatch;
    Arguments io = calls[number];
    share.failed = !callSurvivingCrashes(ir::FunctionId(function), share.thread, io.data());
    share.seconds = stopwatch.seconds();
    handedBack.fetch_add(1, std::memory_order_release);
  };
  Pool& pool = thread.world->part<Pool>();
  ++handedOut;
  pool.arena.execute([&] {
    tbb::parallel_for(std::size_t(0), calls.size(),
                      [&](std::size_t number) __attribute__((no_sanitize("thread"))) { work(number); });
  });
  handedBack.load(std::memory_order_acquire);
  return shares;
}

void failAs(Thread& thread, const Thread& failed) {
  thread = failed;
  thread.deferred = nullptr;
  throw Failure(thread.message);
}

}  // namespace muster::runtime

#include "interp/runtime/crashes.hpp"

#include <fmt/format.h>

#include <csetjmp>
#include <csignal>

#include "interp/runtime/attraction.hpp"
#include "interp/runtime/paths.hpp"

namespace muster::runtime {
namespace {

constexpr std::size_t kHandlerStackBytes = std::size_t(64) << 10;

thread_local sigjmp_buf* landing = nullptr;

void onCrash(int signal) {
  if (landing) siglongjmp(*landing, signal);
  (void)std::signal(signal, SIG_DFL);
  (void)std::raise(signal);
}

/// The handler needs a stack of its own, since the crash may be that the thread's is full.
struct Handlers {
  Handlers() {
    const stack_t own{.ss_sp = stack.get(), .ss_size = kHandlerStackBytes};
    sigaltstack(&own, &previous);
    struct sigaction action{};
    action.sa_handler = onCrash;
    action.sa_flags = SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) sigaction(signal, &action, nullptr);
  }
  Handlers(const Handlers&) = delete;
  ~Handlers() { sigaltstack(&previous, nullptr); }
  stack_t previous{};
  std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(kHandlerStackBytes);
};

/// A thread outlives its runs, so what a failed call had begun must not be taken for part of the next.
struct WorkUnderWay {
  void abandonNewer() const {
    if (!move) abandonMove();
    abandonSearches(searches);
  }
  bool move = isWeighingMove();
  std::size_t searches = searchDepth();
};

std::string_view causeOf(int signal) {
  if (signal == SIGFPE) return "it divided a whole number by zero";
  if (signal == SIGSEGV || signal == SIGBUS) return "it used memory that is not its own, or called itself without end";
  return signal == SIGABRT ? "it gave up, as a failed `assert` does, or called `exit`"
                           : "it reached code that must never run";
}

/// Gives the signal that ended the call, or 0. It keeps no variable across the jump, which could spoil one.
[[gnu::noinline]] int signalOfCall(ir::FunctionId function, Thread& thread, Word* io, bool& succeeded) {
  sigjmp_buf here;
  landing = &here;
  if (const int signal = sigsetjmp(here, 0); signal != 0) return signal;
  succeeded = thread.world->engine->call(function, thread.world->globals, thread, io);
  return 0;
}

}  // namespace

bool callSurvivingCrashes(ir::FunctionId function, Thread& thread, Word* io) {
  thread_local const Handlers handlers;
  const WorkUnderWay before;
  sigjmp_buf* const outer = landing;
  bool succeeded = false;
  const int signal = signalOfCall(function, thread, io, succeeded);
  landing = outer;
  if (!succeeded) before.abandonNewer();
  if (signal == 0) return succeeded;
  thread.crashed = true;
  const auto site = ir::SiteId(thread.activation.primitiveSite);
  thread.message = fmt::format("{} crashed: {}", site != 0 ? "this C++ primitive" : "Muster", causeOf(signal));
  thread.trace.assign(site != 0 ? 1 : 0, site);
  return false;
}

}  // namespace muster::runtime

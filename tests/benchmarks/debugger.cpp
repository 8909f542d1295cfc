// `muster dap` over its protocol, beside a plain run on one thread of the steps that each request needs.
#include <fmt/format.h>

#include <chrono>
#include <stdexcept>

#include "tests/benchmarks/growth.hpp"
#include "tests/support/conversation.hpp"

namespace muster::bench {
namespace {

constexpr int kSteps = 20, kLineOfGrowth = 5;

std::string writeHerd(int size) {
  return scratch().write("debugged.muster", fmt::format(R"(model Herd
clock {{ duration = {} steps }}
agent Cow {{
  attribute mass: real = 0
  action grow {{ mass += uniform(0, 1) - 0.1 * mass }}
  step {{ grow }}
}}
start {{ create {} Cow }}
probe mass = sum(Cow, it.mass)
)",
                                                        kSteps, size));
}

class Session {
 public:
  explicit Session(const std::string& model) : model_(model) {
    ask("initialize", R"({"adapterID":"muster"})");
    ask("launch", fmt::format(R"({{"program":"{}"}})", model), R"("event":"initialized")");
  }

  /// Waits for the message that holds `awaited`, which by default is the answer.
  std::string ask(const std::string& command, const std::string& arguments = "{}", std::string awaited = "") {
    const std::string request =
        fmt::format(R"({{"seq":{},"type":"request","command":"{}","arguments":{}}})", ++sequence_, command, arguments);
    adapter_.say(fmt::format("Content-Length: {}\r\n\r\n{}", request.size() + 1, request));
    if (awaited.empty()) awaited = fmt::format(R"("request_seq":{},)", sequence_);
    while (true) {
      const std::string header = adapter_.hear();
      adapter_.hear();
      const std::string message = adapter_.hear(std::stoul(header.substr(header.find(' '))));
      if (message.contains(R"("success":false)")) throw std::runtime_error(message);
      if (message.contains(awaited)) return message;
    }
  }

  void stopInLastStep() {
    ask("setBreakpoints",
        fmt::format(
            R"({{"source":{{"path":"{}"}},"breakpoints":[{{"line":{},"condition":"clock.step == {} and id == 7"}}]}})",
            model_, kLineOfGrowth, kSteps));
    ask("configurationDone", "{}", R"("event":"stopped")");
  }

 private:
  test::Conversation adapter_{".", "dap"};
  std::string model_;
  int sequence_ = 0;
};

double millisecondsOf(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double runToTheEnd(const std::string& model) {
  return millisecondsOf([&] { Session(model).ask("configurationDone", "{}", R"("event":"terminated")"); });
}

double runToBreakpoint(const std::string& model) {
  return millisecondsOf([&] { Session(model).stopInLastStep(); });
}

double stepBack(const std::string& model) {
  Session session(model);
  session.stopInLastStep();
  return millisecondsOf([&] { session.ask("stepBack", "{}", R"("event":"stopped")"); });
}

double watch(const std::string& model) {
  Session session(model);
  session.stopInLastStep();
  const double frame = numberIn(session.ask("stackTrace"), {"stackFrames", "id"});
  return millisecondsOf([&] {
    session.ask("evaluate", fmt::format(R"({{"expression":"mass / max(Cow, it.mass)!","frameId":{}}})", frame));
  });
}

/// A new breakpoint makes new code, so it is held against a `first` run, which has none cached either.
Feature debugging(const std::string& name, double (*measure)(const std::string&), int steps, bool first = false) {
  return {"dap-" + name, fmt::format("a {}run to step {}", first ? "first " : "", steps), 3000,
          [=](int size) -> Contest {
            const std::string model = writeHerd(size);
            const Command plain = muster({"run", model, "--threads", "1", "--steps", std::to_string(steps)});
            return {[=] { return measure(model); }, first ? coldTimer(plain) : timer({plain})};
          }};
}

}  // namespace

void addDebuggerBenchmarks(std::vector<Benchmark>& benchmarks) {
  addFeatures(benchmarks,
              {debugging("run", runToTheEnd, kSteps), debugging("breakpoint", runToBreakpoint, kSteps, true),
               debugging("step-back", stepBack, 1), debugging("watch", watch, 1)});
}

}  // namespace muster::bench

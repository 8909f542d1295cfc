// Whatever the machine, entries and exits pair up and nest, and `do` and `is` see exactly the states that were entered.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/conformance/engines.hpp"

namespace muster::test {
namespace {

constexpr int kAgents = 12;

/// Writes random machines. Each state keeps its agent's list `open` of the states that were entered and not left.
class MachineMaker {
 public:
  explicit MachineMaker(unsigned seed) : random_(seed) {}

  std::string agent(int number) {
    parents_ = {-1};
    std::string machine = region(0, 0);
    std::string agreement;
    for (int state = 1; state < int(parents_.size()); ++state) {
      agreement += fmt::format("    expect (machine is s{0}) == ({0} in open)\n", state);
      if (below(2)) machine += rule(fmt::format("s{}", state), 1 + below(int(parents_.size()) - 1));
    }
    if (below(2)) machine += rule("any", 1 + below(int(parents_.size()) - 1));
    return fmt::format(
        "agent A{0} extends Tracer {{\n  states machine {1} {{\n{2}  }}\n  step {{\n{3}  }}\n}}\n"
        "start {{ create 5 A{0} }}\n",
        number, below(2) ? "at random" : "", machine, agreement);
  }

 private:
  int below(int count) { return int(random_() % count); }

  std::string rule(const std::string& from, int to) {
    return fmt::format("{} -[chance(0.1{})]-> s{} : effect\n", from, ++rules_, to);
  }

  /// A ring of states, so that each can be reached and left.
  std::string region(int parent, int depth) {
    std::string text;
    std::vector<int> ring;
    for (int count = 1 + below(3); count > 0; --count) {
      const int state = ring.emplace_back(int(parents_.size()));
      parents_.push_back(parent);
      const bool composite = depth < 3 && below(2);
      text += fmt::format("{2}state s{0} {{\nentry enter({0}, {1})\ndo stay({0})\nexit leave({0})\n", state, parent,
                          !composite && count > 1 && below(2) ? "instant " : "");
      text += (composite ? region(state, depth + 1) : "") + "}\n";
    }
    text += fmt::format("start -> s{}\n", ring[0]);
    if (parent != 0) text += fmt::format("s{} -[chance(0.3)]-> end : effect\n", ring.back());
    for (std::size_t place = 0; place < ring.size(); ++place) {
      const std::string from = fmt::format("s{}", ring[place]);
      const int next = ring[(place + 1) % ring.size()];
      text += rule(from, next);
      const bool composite = ring[place] + 1 < int(parents_.size()) && parents_[ring[place] + 1] == ring[place];
      if (composite) text += fmt::format("{} -> s{}\n", from, next);
      if (place + 1 == ring.size()) text += fmt::format("{} -[after 4 steps]-> s{}\n", from, next);
    }
    return text;
  }

  std::mt19937 random_;
  std::vector<int> parents_;
  int rules_ = 0;
};

constexpr std::string_view kTracer = R"(model Machines
clock { duration = 200 steps }
abstract agent Tracer {
  attribute open: list<int> = []
  attribute exits: int = 0
  attribute effects: int = 0
  action enter(state: int, parent: int) { expect (last(open) ?? 0) == parent; open += [state] }
  action stay(state: int) { expect state in open }
  action leave(state: int) { expect last(open) == state; open = open where it != state; exits += 1 }
  action effect { effects += 1 }
}
probe exits = sum(Tracer, it.exits)
probe effects = sum(Tracer, it.effects)
)";

TEST(Machines, ExitThenEffectThenEntryEachRunOnceInOneStep) {
  const TemporaryFolder folder;
  const Outcome outcome = runOnEveryEngine({folder.write("order.muster", R"(model Order
    clock { duration = 5 steps }
    agent Ant {
      action tell(what: text) { log "{clock.step} {what} {life is resting} {life is foraging}" }
      states life {
        state resting { exit tell("exit") }
        state foraging { entry tell("entry") }
        start -> resting
        resting -[clock.step >= 2]-> foraging : log "{clock.step} effect"
      }
    }
    start { create Ant })")});
  EXPECT_EQ(outcome.err, "2 exit true false\n2 effect\n2 entry false true\n");
}

TEST(Machines, EntriesAndExitsPairUpAndNest) {
  for (const unsigned seed : {1, 2}) {
    MachineMaker maker(seed);
    std::string model(kTracer);
    for (int agent = 0; agent < kAgents; ++agent) model += maker.agent(agent);
    const TemporaryFolder folder;
    const Outcome outcome = runOnEveryEngine({folder.write("machines.muster", model)});
    ASSERT_EQ(outcome.status, 0) << outcome.err << model;
    EXPECT_GT(std::stoi(csvColumn(outcome.out, "exits").back()), 1000);
  }
}

}  // namespace
}  // namespace muster::test

#include <gmock/gmock.h>

#include <set>

#include "interp/runtime/layout.hpp"
#include "tests/simulation/harness.hpp"

namespace muster::test {
namespace {

using simulation::Point;
using testing::ElementsAre;

const std::string kModel = R"(model Meadow
clock { duration = 3 steps }
agent Sheep {
  attribute energy: real = id
  attribute luck: real = 0
  test rich = energy > 3
  action eat(amount: real) {
    var bite = amount * 2
    energy += bite
    luck = uniform(0, 1)
  }
  activity live {
    node graze = eat(1)
    start -> rich
    rich -[yes]-> end
    rich -[no]-> graze -> end
  }
  step { live }
}
start { create 2 Sheep }
schedule { Sheep }
probe energy = sum(Sheep, it.energy)
)";

SourceRange placeOf(std::string_view text) {
  const auto begin = std::uint32_t(kModel.find(text));
  return {FileId{0}, begin, begin + std::uint32_t(text.size())};
}

std::string_view textAt(SourceRange range) {
  return std::string_view(kModel).substr(range.begin, range.end - range.begin);
}

/// Calls `look` each time the run is about to do `energy += bite`.
struct Breakpoint : simulation::Debugger {
  void reached(const Point& point, int /*depth*/) override {
    if (point.range == placeOf("energy += bite")) look();
  }
  std::function<void()> look;
};

TEST(Debugging, ShowsTheStackAndWatchesWithoutChangingTheRun) {
  const SourceRange here = placeOf("energy += bite");
  const Ready ready =
      Ready::fromText(kModel, {.inspects = true, .debugging = true},
                      {.watches = {{"bite + id", here}, {"uniform(0, 1) < 2", here}, {"[1][2]", here}}});
  Breakpoint breakpoint;
  const auto simulation = ready.fresh({.debugger = &breakpoint});
  std::vector<std::string> seen;
  breakpoint.look = [&] {
    std::string line;
    for (const simulation::CallFrame& frame : simulation->stack()) {
      line += frame.point->frame + "#" + std::to_string(frame.self.id) + " ";
      for (const simulation::NamedText& local : frame.locals) line += local.name + "=" + local.text + " ";
    }
    const std::size_t top = simulation->stack().size() - 1;
    EXPECT_THROW(simulation->evaluate(*ready.engine, 2, top), simulation::RunError);
    seen.push_back(line + simulation->evaluate(*ready.engine, 0, top) + " " +
                   simulation->evaluate(*ready.engine, 1, top) + " " +
                   simulation->inspect(*ready.engine, simulation->stack().back().self)->at(0).text);
  };
  simulation->start(*ready.engine);
  simulation->advance(*ready.engine);
  EXPECT_THAT(seen, ElementsAre("phase#0 Sheep.step#1 Sheep.live#1 Sheep.eat#1 amount=1 bite=2 3 true 1",
                                "phase#0 Sheep.step#2 Sheep.live#2 Sheep.eat#2 amount=1 bite=2 4 true 2"));
  const Ready plain = Ready::fromText(kModel, {});
  EXPECT_EQ(ready.everything(*simulation), plain.everything(*plain.after(1)));
}

TEST(Debugging, SetsLocalsAndAttributes) {
  const Ready ready = Ready::fromText(
      kModel, {.debugging = true},
      {.watches = {{"bite = 100", placeOf("energy += bite"), "", true}, {"energy = 0.5", {}, "Sheep", true}}});
  Breakpoint breakpoint;
  const auto simulation = ready.fresh({.debugger = &breakpoint});
  breakpoint.look = [&] { simulation->evaluate(*ready.engine, 0, simulation->stack().size() - 1); };
  simulation->start(*ready.engine);
  simulation->advance(*ready.engine);
  EXPECT_EQ(ready.probes(*simulation), "energy: 203\n");
  simulation->evaluate(*ready.engine, 1, simulation::AgentName{ready.prepared->model->watches[1].kind, 2});
  EXPECT_EQ(ready.probes(*simulation), "energy: 101.5\n");
}

TEST(Debugging, CountsEdgesForAllAndForOneAgent) {
  const Ready ready = Ready::fromText(kModel, {.counts = true});
  const auto simulation = ready.after(0);
  simulation->follow({ready.prepared->model->agent, 1});
  for (int step = 0; step < 3; ++step) simulation->advance(*ready.engine);
  std::map<std::string_view, std::pair<int, int>> edges;
  for (const simulation::Count& count : simulation->counts())
    if (count.point->form == Point::Form::Edge) edges[textAt(count.point->range)] = {count.all, count.followed};
  EXPECT_EQ(edges["start -> rich"], std::pair(6, 3));
  EXPECT_EQ(edges["rich -[no]-> graze"], std::pair(3, 2));
  EXPECT_EQ(edges["rich -[yes]-> end"], std::pair(3, 1));
}

TEST(Debugging, AnAgentThatDiesInTheLastActionReachesTheEnd) {
  const Ready ready = Ready::fromText(R"(model Mayflies
agent Fly { action die { remove self }; activity live { start -> die -> end }; step { live } }
start { create 3 Fly })",
                                      {.counts = true});
  std::vector<std::int64_t> edges;
  for (const simulation::Count& count : ready.after(1)->counts())
    if (count.point->form == Point::Form::Edge) edges.push_back(count.all);
  EXPECT_THAT(edges, ElementsAre(3, 3));
}

/// The operations of each function that has any, after its name.
std::set<std::string> codeOf(const simulation::CompiledModel& compiled) {
  std::set<std::string> functions;
  for (const ir::Function& function : compiled.program().functions) {
    std::string text = function.name;
    for (const ir::Instruction& instruction : function.code) text += " " + std::to_string(int(instruction.op));
    if (!function.code.empty()) functions.insert(text);
  }
  return functions;
}

TEST(Debugging, CostsNothingWithoutADebugger) {
  const Ready plain = Ready::fromText(kModel, {});
  const auto callsTheDebugger = [](const Ready& ready) {
    struct Ear : simulation::Debugger {
      void reached(const Point& /*point*/, int /*depth*/) override { heard = true; }
      bool heard = false;
    } ear;
    ready.after(1, {.debugger = &ear});
    return ear.heard;
  };
  const auto keepsTheStack = [](const Ready& ready) {
    const ir::Program& program = ready.prepared->compiled->program();
    return std::ranges::any_of(program.functions, [&](const ir::Function& function) {
      return std::ranges::any_of(function.code, [&](const ir::Instruction& each) {
        return each.op == ir::Op::Store && (program.regions[each.region].name == "call stack" ||
                                            (program.regions[each.region].name == "global" &&
                                             each.operands[1] == ir::Operand::integer(runtime::CallDepth)));
      });
    });
  };
  const Ready watched = Ready::fromText(kModel, {.restores = true, .inspects = true, .counts = true});
  const Ready debugged = Ready::fromText(kModel, {.debugging = true});
  for (const Ready* ready : {&plain, &watched, &debugged}) {
    EXPECT_EQ(callsTheDebugger(*ready), ready == &debugged);
    EXPECT_EQ(keepsTheStack(*ready), ready == &debugged);
  }
  // Apart from its counts, a run that can be rewound and inspected has the very instructions of a plain one.
  EXPECT_THAT(codeOf(*watched.prepared->compiled->withoutCounts()),
              testing::IsSupersetOf(codeOf(*plain.prepared->compiled)));
  EXPECT_THAT(codeOf(*debugged.prepared->compiled),
              testing::Not(testing::IsSupersetOf(codeOf(*plain.prepared->compiled))));
}

}  // namespace
}  // namespace muster::test

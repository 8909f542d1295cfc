#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "tests/simulation/harness.hpp"
#include "tests/support/support.hpp"

namespace muster::test {
namespace {

using simulation::Fit;
using simulation::Misfit;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Idle : simulation::Debugger {
  void reached(const simulation::Point& /*point*/, int /*depth*/) override {}
};

class Restoring : public testing::TestWithParam<std::string> {};

TEST_P(Restoring, ARunThatIsStoredAndRestoredAtEveryStepEndsAsAPlainOne) {
  constexpr int kSteps = 12;
  const Ready plain({.path = GetParam()}, {});
  const Ready watched({.path = GetParam()}, {.restores = true, .inspects = true, .counts = true, .debugging = true});
  Idle debugger;
  const auto expected = plain.after(0, {.seed = 7});
  auto broken = plain.after(0, {.seed = 7});
  while (expected->step() < kSteps && !expected->finished()) {
    simulation::Snapshot snapshot = broken->snapshot();
    if (snapshot.objects.empty()) snapshot = simulation::decodeCheckpoint(encodeCheckpoint(snapshot, "")).first;
    broken = watched.fresh({.debugger = &debugger});
    broken->restore(*watched.engine, snapshot, Fit::Exact);
    watched.probes(*broken);
    broken->advance(*watched.engine);
    expected->advance(*plain.engine);
  }
  EXPECT_EQ(broken->finished(), expected->finished());
  EXPECT_TRUE(watched.everything(*broken) == plain.everything(*expected));
}

std::vector<std::string> models() {
  std::vector<std::string> paths;
  for (const std::string name :
       {"agents", "calendar", "churn", "data", "grid", "layers", "machines", "machines_together", "networks", "plane",
        "profile", "removal", "schedules", "stereotypes", "together", "values"})
    paths.push_back("tests/conformance/cases/" + name + ".muster");
  for (const std::string name :
       {"ants", "commuters", "flocking", "honeybees", "predator_prey", "schelling", "sequia", "sprawl", "wolf_sheep"})
    paths.push_back("examples/" + name + "/" + name + ".muster");
  return paths;
}

INSTANTIATE_TEST_SUITE_P(Models, Restoring, testing::ValuesIn(models()));

TEST(Snapshots, LeaveOutTheKeysThatADictionaryDropped) {
  const Ready ready = Ready::fromText(R"(model Stock
attribute held: dictionary<int, int> = [1: 1, 2: 2, 3: 3]
start { held = without(held, 2) }
probe kept = "{held}")",
                                      {.restores = true});
  const auto restored = ready.fresh();
  restored->restore(*ready.engine, ready.after(0)->snapshot(), Fit::Exact);
  EXPECT_EQ(ready.probes(*restored), "kept: [1: 1, 3: 3]\n");
}

const std::string kFarm = R"(model Farm
clock { duration = 100 steps }
grid { width = 5, height = 5 }
enum Coat { white, black }
agent Dog { }
agent Sheep {
  attribute age: int = 0 next age + 1
  attribute coat: Coat = black
  attribute dog: Dog?
  states day {
    state grazing
    state resting
    start -> grazing
    grazing -[after 2 steps]-> resting
    resting -[after 3 steps]-> grazing
  }
}
start { let rex = create Dog; create 3 Sheep { dog = rex } }
probe shown = 0
)";

/// The probe after each of three steps that follow an edit at step 3.
std::string afterEdit(const std::vector<std::pair<std::string, std::string>>& changes, const std::string& probe,
                      Fit fit = Fit::Edited, const std::string& model = kFarm) {
  std::string text = model;
  for (const auto& [from, to] : changes)
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
      text.replace(at, from.size(), to);
  text.replace(text.find("shown = 0"), 9, "shown = " + probe);
  const Ready before = Ready::fromText(model, {}), after = Ready::fromText(text, {.restores = true});
  const auto simulation = after.fresh();
  simulation->restore(*after.engine, before.after(3)->snapshot(), fit);
  std::string shown;
  for (int step = 0; step < 3; ++step) {
    simulation->advance(*after.engine);
    shown += data::valueText(simulation->observe(*after.engine, true)[0].columns[0], 0) + " ";
  }
  return shown;
}

TEST(Editing, KeepsStateAndGivesNewThingsTheirStart) {
  const std::string resting = "count(Sheep where it.day is resting)";
  EXPECT_EQ(afterEdit({}, resting), "3 0 0 ");
  EXPECT_EQ(afterEdit({{"age + 1", "age + 1000"}}, "sum(Sheep, it.age)"), "3009 6009 9009 ");
  EXPECT_EQ(
      afterEdit({{"  attribute dog", "  attribute wool: list<int> = [age]\n  attribute dog"}}, "first(Sheep)!.wool"),
      "[3] [3] [3] ");
  EXPECT_EQ(afterEdit({{"white, black", "black, grey"}, {"agent Dog", "agent Cat { }\nagent Dog"}},
                      "count(Sheep where it.coat == black and it.dog?.id == 1)"),
            "3 3 3 ");
  EXPECT_EQ(afterEdit({{"resting", "asleep"}}, "count(Sheep where it.day is asleep)"), "0 3 3 ");
  // They stay in their state, with the time that they have spent there, and start the inner ones.
  const std::pair<std::string, std::string> deeper{"state resting",
                                                   "state resting { state a; state b; start -> a -> b }"};
  EXPECT_EQ(afterEdit({deeper}, "count(Sheep where it.day is b)"), "3 0 0 ");
  EXPECT_EQ(afterEdit({deeper}, resting), "3 0 0 ");
  EXPECT_EQ(afterEdit({{"    start ->",
                        "    state up\n    resting -[after 1 step]-> up\n    up -[false]-> resting\n    start ->"}},
                      "count(Sheep where it.day is up)"),
            "3 3 3 ");
  EXPECT_EQ(afterEdit({{"agent Dog { }",
                        "attribute barks: int = 0\nstereotype Loud { start { barks += 10 }; step { barks += 1 } "
                        "}\nagent Dog { <<Loud>> }"}},
                      "barks"),
            "11 12 13 ");
}

TEST(Editing, AgentsKeepWhatEachApplyGaveThem) {
  const std::string one = "start { apply <<Fan>> { size = 1 } to Cow where it.id == 1 }\n",
                    two = "start { apply <<Fan>> { size = 100 } to Cow where it.id == 2 }\n",
                    idle = "action idle { apply <<Fan>> { size = 55 } to Cow }\n",
                    twin = "action twin { apply <<Fan>> { size = 1 } to Cow }\n";
  const std::string head =
      "model Barn\nagent Cow\nstereotype Fan on Cow { tag size: int; attribute turns: int = 0 next turns + size }\n"
      "start { create 3 Cow }\nprobe shown = 0\n";
  const auto edited = [&](const std::string& before, const std::string& after, Fit fit = Fit::Edited) {
    return afterEdit({{before, after}}, "sum(Cow where it has Fan, it.turns * it.id)", fit, head + before);
  };
  for (const Fit fit : {Fit::Edited, Fit::Exact}) {
    EXPECT_EQ(edited(one + two, idle + one + two, fit), "804 1005 1206 ");
    EXPECT_EQ(edited(idle + one + two, one + two, fit), "804 1005 1206 ");
    EXPECT_EQ(edited(one + two, two + one, fit), "804 1005 1206 ");
    EXPECT_EQ(edited(twin + one + two, one + two, fit), "804 1005 1206 ");
  }
  const std::string larger = "start { apply <<Fan>> { size = 2 } to Cow where it.id == 1 }\n";
  EXPECT_EQ(edited(one + two, two + larger), "805 1007 1209 ");
  const auto isRefused = ThrowsMessage<Misfit>(HasSubstr("some of Cow still carry <<Fan>> from an `apply`"));
  EXPECT_THAT([&] { edited(one + two, two); }, isRefused);
  EXPECT_THAT([&] { edited(one + two, idle + two); }, isRefused);
  EXPECT_EQ(edited(one + two, idle + larger + two), "805 1007 1209 ");

  // Cow 1 has had 3 turns of the first size, and cow 2 of the second.
  const auto lines = [](int first, int second, const char* target) {
    return fmt::format(
        "start {{ for cow in Cow {{ if cow.id == 1 {{ apply <<Fan>> {{ size = {} }} to cow }}\n"
        "if cow.id == 2 {{ apply <<Fan>> {{ size = {} }} to {} }} }} }}\n",
        first, second, target);
  };
  EXPECT_EQ(edited(lines(1, 1, "cow"), lines(100, 1, "cow")), "111 213 315 ");
  EXPECT_EQ(edited(lines(1, 2, "[cow]"), lines(2, 3, "[cow]")), "23 31 39 ");
  EXPECT_EQ(edited(lines(1, 2, "[cow]"), lines(2, 1, "[cow]")), "19 23 27 ");
  EXPECT_EQ(edited(lines(1, 2, "cow"), lines(1, 2, "[cow]")), "20 25 30 ");
  EXPECT_THAT([&] { edited(lines(1, 2, "cow"), lines(2, 3, "cow")); }, isRefused);
  EXPECT_THAT([&] { edited(one, "start { apply <<Fan>> { size = it.id } to Cow where it.id == 1 }\n"); },
              ThrowsMessage<Misfit>(HasSubstr("`Fan.size` is now worked out by its `apply`")));
}

TEST(Editing, EachTimedTransitionKeepsItsOwnTimer) {
  const std::string soon = "a -[after 5 steps]-> b : mark = 1\n", late = "a -[after 50 steps]-> b : mark = 2\n",
                    twin = "a -[after 50 steps]-> b : mark = 1\n";
  const auto edited = [&](const std::string& before, const std::string& after) {
    return afterEdit(
        {{before, after}}, "sum(Cow, it.mark)", Fit::Edited,
        "model Barn\nagent Cow { attribute mark: int = 0; states day { state a; state b; state c; start -> a\n" +
            before + "} }\nstart { create Cow }\nprobe shown = 0\n");
  };
  const std::string unedited = "0 1 1 ";
  EXPECT_EQ(edited(soon + late, late + soon), unedited);
  EXPECT_EQ(edited(soon, late + soon), unedited);
  EXPECT_EQ(edited(late + soon, soon), unedited);
  EXPECT_EQ(edited(twin + soon, soon), unedited);
  EXPECT_EQ(edited(soon, "a -[after 5 steps]-> c : mark = 1\n"), unedited);
}

TEST(Editing, BreaksNeitherAConstraintNorTheCalendar) {
  const std::string barn = R"(model Barn
    clock { start = 2024-01-01, step = 1 day }
    attribute spare: int = 9 next 0
    stereotype Fan { tag size: int; tag most: int; constraint size <= most; constraint size <= spare }
    agent Cow { <<Fan>> { size = it.id, most = 5 } }
    start { create 3 Cow }
    probe shown = 0)";
  EXPECT_EQ(afterEdit({{"most = 5", "most = 3"}}, "1", Fit::Edited, barn), "1 1 1 ");
  EXPECT_THAT([&] { afterEdit({{"most = 5", "most = 2"}}, "1", Fit::Edited, barn); },
              ThrowsMessage<simulation::RunError>(HasSubstr("a constraint of <<Fan>> is broken")));
  for (const auto& change : {std::pair{"1 day", "2 days"}, std::pair{"2024", "2025"}})
    EXPECT_THAT([&] { afterEdit({change}, "1", Fit::Edited, barn); }, ThrowsMessage<Misfit>(HasSubstr("the clock's")));
}

TEST(Editing, ANarrowerRangeHoldsForTheValuesThatAreThere) {
  EXPECT_EQ(afterEdit({{"next age + 1", "clamp 0..2"}}, "sum(Sheep, it.age)"), "6 6 6 ");
  EXPECT_EQ(afterEdit({{"next age + 1", "in 0..3"}}, "sum(Sheep, it.age)"), "9 9 9 ");
  EXPECT_THAT([] { afterEdit({{"next age + 1", "in 0..2"}}, "1"); },
              ThrowsMessage<simulation::RunError>(HasSubstr("`age` would be 3, above the most")));
}

TEST(Editing, NamesWhatCannotApply) {
  const auto refuses = [](const std::vector<std::pair<std::string, std::string>>& changes, const std::string& cause,
                          Fit fit = Fit::Edited) {
    EXPECT_THAT([&] { afterEdit(changes, "1", fit); }, ThrowsMessage<Misfit>(HasSubstr(cause)));
  };
  refuses({{"width = 5", "width = 6"}}, "grid of 5 by 5, and now has a moore grid of 6 by 5");
  refuses({{"age: int", "age: real"}}, "`Sheep.age` was of the type int, and is now real");
  refuses({{"black", "brown"}}, "still holds `black`");
  refuses({{"Dog", "Hound"}}, "still agents of the kind Dog");
  refuses({{"agent Dog { }", "agent Dog { attribute name: text }"}, {"create Dog", "create Dog { name = \"Rex\" }"}},
          "`Dog.name` is new, and has no initial value");
  refuses({{"agent Dog { }", "agent Dog { attribute size: int = 1 }"}}, "`Dog.size` is new", Fit::Exact);
}

TEST(Checkpoints, AnyCutOrChangedByteIsRefused) {
  const std::string file = encodeCheckpoint(Ready::fromText(kFarm, {}).after(3)->snapshot(), "note");
  EXPECT_EQ(simulation::decodeCheckpoint(file).second, "note");
  const std::string bytes = simulation::decodeCheckpoint(file).first.bytes;
  for (std::size_t size = 0; size < file.size(); ++size) {
    EXPECT_THAT([&] { simulation::decodeCheckpoint(file.substr(0, size)); },
                ThrowsMessage<Misfit>(HasSubstr("cut short")));
    std::string altered = file;
    altered[size] ^= 0x55;
    try {
      // A few bits of a Zstandard frame mean nothing.
      EXPECT_EQ(simulation::decodeCheckpoint(altered).first.bytes, bytes) << size;
    } catch (const Misfit& refusal) {
      EXPECT_STRNE(refusal.what(), "");
    }
  }
}

TEST(Checkpoints, DamagedStateIsRefusedOrRuns) {
  const Ready ready({.path = "tests/conformance/cases/churn.muster"}, {.restores = true});
  const simulation::Snapshot whole = ready.after(5)->snapshot();
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 500; ++trial) {
    simulation::Snapshot damaged = whole;
    damaged.bytes[random() % damaged.bytes.size()] = char(random());
    const auto simulation = ready.fresh();
    try {
      simulation->restore(*ready.engine, damaged, Fit::Exact);
      simulation->advance(*ready.engine);
    } catch (const Misfit&) {
      ++refused;
    } catch (const simulation::RunError& error) {
      EXPECT_THAT(error.what(), testing::Not(HasSubstr("crashed")));
    }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace muster::test

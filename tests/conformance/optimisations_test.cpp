// Each optimisation of the lowering changes the code of a model that it suits, and leaves the results alone.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "interp/ir/passes.hpp"
#include "interp/simulation/simulation.hpp"
#include "tests/conformance/engines.hpp"

namespace muster::test {
namespace {

using testing::HasSubstr;

const std::string kHeading = "model Trial\nclock { duration = 5 steps }\n";

/// Only some turns write `alive`, and a rover in the same phase reads the cells as they were.
std::string latticeModel(const std::string& space) {
  return kHeading + "grid { " + space + R"( }
    cell {
      attribute heat: real = uniform(0, 1) next 0.5 * heat + 0.5 * (mean(neighbours, it.heat) ?? 0)
      attribute alive: bool = chance(0.4)
      function around: int = count(neighbours where it.alive)
      step { if around == 3 { alive = true } else if around != 2 { alive = false } }
    }
    agent Rover {
      attribute felt: real = 0 next felt + cell.heat
      step {
        let lively = neighbours where it.alive
        if let warmest = max_by(lively, it.heat) { move_to(warmest) }
      }
    }
    start { create 5 Rover }
    schedule { together(Rover, Cell) }
    probe warmth = sum(Cell, it.heat * (1 + it.position.x + 100 * it.position.y))
    probe living = count(Cell where it.alive)
    probe feeling = sum(Rover, it.felt)
  )";
}

/// Heights are few, so that there are ties.
const std::string kClimbers = kHeading + R"(
    plane { width = 12, height = 9 }
    cell { attribute level: int = 0 next random(0..3) }
    agent Climber { <<Move>> { source = Cell.level, scope = 1.5, stop = 3 }; <<Wander>> }
    agent Diver { <<Move>> { source = Cell.level, weight = -1 } }
    start { create 30 Climber; create 30 Diver }
    probe climbers = sum(Climber, it.position.x + 100 * it.position.y)
    probe divers = sum(Diver, it.position.x + 100 * it.position.y)
  )";

const std::string kCrowd = kHeading + R"(
    plane { width = 300, height = 300 }
    agent Walker {
      attribute mood: int = random(0..5)
      step {
        let near = Walker within 3
        mood = min(count(near) + count(near where it.mood > 2), 5)
        wander
      }
    }
    agent Warden { attribute seen: int = 0 next seen + count(Walker where it.mood > 1 and distance(it) < 9) }
    start { create 9000 Walker; create 20 Warden }
    probe sightings = sum(Warden, it.seen)
    probe spirits = sum(Walker, it.mood)
  )";

TEST(Optimisations, EachChangesTheCodeButNotTheResults) {
  const std::string lattice = latticeModel("width = 23, height = 7");
  const std::map<std::string, std::string> models{
      {"narrow-storage", kCrowd}, {"lanes", kCrowd},         {"fuse-queries", kCrowd},      {"prefetch", kCrowd},
      {"climb-cells", kClimbers}, {"inland-cells", lattice}, {"swap-columns", lattice},     {"stream-sets", lattice},
      {"reword-queries", kCrowd}, {"threads", lattice},      {"unroll-neighbours", lattice}};
  const TemporaryFolder folder;
  for (const std::string& pass : simulation::passNames()) {
    if (std::ranges::count(ir::passNames(), pass)) continue;  // Those are in tests/engines.
    SCOPED_TRACE(pass);
    ASSERT_TRUE(models.contains(pass));
    const std::string path = folder.write("trial.muster", models.at(pass)), without = "--disable-pass=" + pass;
    EXPECT_TRUE(runMuster({"run", path, "--print-ir"}).out != runMuster({"run", path, "--print-ir", without}).out);
    const Outcome outcome = runMuster({"run", path});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, runMuster({"run", path, without}).out);
  }
}

TEST(Optimisations, CellsFindTheSameNeighboursOnEveryShapeOfLattice) {
  const TemporaryFolder folder;
  for (const char* space : {"width = 21, height = 4, wrap = true", "width = 3, height = 3",
                            "width = 2, height = 9, wrap = true", "width = 19, height = 5, neighbourhood = von_neumann",
                            "width = 12, height = 6, neighbourhood = hexagonal, wrap = true"}) {
    const Outcome outcome = runOnEveryEngine({folder.write("trial.muster", latticeModel(space))});
    EXPECT_EQ(outcome.status, 0) << space << outcome.err;
  }
}

TEST(Optimisations, ALoopThatCountsGoesInLanesAndAgreesWithItsQuery) {
  const TemporaryFolder folder;
  const auto modelWith = [&](const std::string& body, const std::string& space) {
    return folder.write("trial.muster", kHeading + space + R"(
      agent Walker {
        attribute mood: int = random(0..5)
        attribute seen: int = 0
        step { var all = 0; var glad = 10; )" +
                                            body + R"(; seen += 100 * all + glad }
      }
      start { create 60 Walker }
      probe total = sum(Walker, it.seen))");
  };
  const std::string loop = "for other in Walker within 2 { all += 1; if other.mood > mood { glad += 1 } }";
  const std::string queries = "all = count(Walker within 2); glad += count(Walker within 2 where it.mood > mood)";
  const std::string capped = "for other in Walker within 2 { if all < 2 { all += 1 } }";
  for (const char* space :
       {"grid { width = 10, height = 10, exclusive = true }", "plane { width = 10, height = 10 }"}) {
    EXPECT_THAT(runMuster({"run", modelWith(loop, space), "--print-ir"}).out, HasSubstr("sum_lanes"));
    const Outcome looped = runOnEveryEngine({modelWith(loop, space)});
    ASSERT_EQ(looped.status, 0) << looped.err;
    EXPECT_EQ(looped.out, runMuster({"run", modelWith(queries, space)}).out);
    const std::string first = runMuster({"run", modelWith(capped, space)}).out;
    EXPECT_EQ(first, runMuster({"run", modelWith("all = min(count(Walker within 2), 2)", space)}).out);
  }
}

TEST(Optimisations, TheLeastDistantIsFoundByASearch) {
  const TemporaryFolder folder;
  for (const std::string space :
       {"grid { width = 12, height = 9, exclusive = true }", "plane { width = 12, height = 9, wrap = true }"}) {
    for (const std::string set : {"Shop", "Shop where it.open", "Buyer where it != self", "vacant", "Buyer"}) {
      const std::string path = folder.write("trial.muster", kHeading + space +
                                                                fmt::format(R"(
        agent Shop {{ attribute open: bool = chance(0.2) }}
        agent Buyer {{
          attribute way: real = 0
          step {{ if let best = min_by({}, distance(it)) {{ way += distance(best) }} }}
        }}
        start {{ create 40 Shop; create 40 Buyer }}
        probe ways = sum(Buyer, it.way))",
                                                                            set));
      SCOPED_TRACE(space + set);
      const std::string without = "--disable-pass=reword-queries";
      const Outcome outcome = runOnEveryEngine({path});
      ASSERT_EQ(outcome.status, 0) << outcome.err;
      EXPECT_EQ(outcome.out, runMuster({"run", path, without}).out);
      // A buyer is its own least distant, which `nearest` would pass over.
      EXPECT_EQ(runMuster({"run", path, "--print-ir"}).out == runMuster({"run", path, "--print-ir", without}).out,
                set == "Buyer");
    }
  }
}

TEST(Optimisations, NearestPassesOverTheUnplacedButMinByDoesNot) {
  const TemporaryFolder folder;
  const auto runWith = [&](const std::string& query, int shops) {
    return runOnEveryEngine({folder.write("trial.muster", kHeading + fmt::format(R"(
      plane {{ width = 9, height = 9 }}
      abstract agent Seller
      agent Shop extends Seller
      unplaced agent Website extends Seller
      agent Buyer {{ step {{ expect {}! is Shop }} }}
      start {{ create {} Shop; create Website; create Buyer }})",
                                                                                 query, shops))});
  };
  for (const int shops : {2, 50}) {
    EXPECT_EQ(runWith("nearest(Seller)", shops).status, 0);
    EXPECT_THAT(runWith("min_by(Seller, distance(it))", shops).err, HasSubstr("is unplaced"));
  }
}

TEST(Optimisations, AFaultInLanesIsThatOfTheFirstCell) {
  const TemporaryFolder folder;
  const std::string path = folder.write("trial.muster", kHeading + R"(
    grid { width = 40, height = 3 }
    cell {
      attribute gap: real = if position.x >= 13 and position.y >= 1 then 0 else 1
      attribute flow: real = -1 next flow / gap
    })");
  EXPECT_THAT(runMuster({"run", path, "--print-ir"}).out, HasSubstr("= divide xx"));
  const Outcome outcome = runOnEveryEngine({path});
  EXPECT_THAT(outcome.err, HasSubstr("`flow` would be -inf"));
  EXPECT_THAT(outcome.err, HasSubstr("Cell 54"));
}

TEST(Optimisations, AgentsGoThroughTheirOwnLoopsInLanes) {
  const TemporaryFolder folder;
  const auto modelWith = [&](const std::string& body) {
    return folder.write("trial.muster", kHeading + R"(
      agent Seeker {
        attribute goal: real = id
        attribute tries: int = 0
        step { var guess = goal; )" + body + R"(; goal += guess }
      }
      start { create 45 Seeker }
      schedule { together(Seeker) }
      probe goals = sum(Seeker, it.goal * it.id)
      probe effort = sum(Seeker, it.tries * it.id))");
  };
  for (const char* loop :
       {"for pass in 1..6 { guess = (guess + goal / guess) / 2; if guess > 3 { tries += 1 } }",
        "while abs(guess * guess - goal) > 1e-6 { guess = (guess + goal / guess) / 2; tries += 1 }",
        "for pass in 1..9 { if guess < 2 { break }; for inner in 1..pass { guess *= 0.9; tries += 1 } }",
        "if goal > 20 { while guess > 1 { guess /= 2; if chance(0.3) { continue }; tries += 1 } }"}) {
    EXPECT_THAT(runMuster({"run", modelWith(loop), "--print-ir"}).out, HasSubstr(" xx")) << loop;
    const Outcome outcome = runOnEveryEngine({modelWith(loop)});
    EXPECT_EQ(outcome.status, 0) << loop << outcome.err;
  }
  const std::string overflowing = "for pass in 1..4 { if goal > 11 and pass > 2 { tries += 9223372036854775807 } }";
  EXPECT_THAT(runOnEveryEngine({modelWith(overflowing)}).err, HasSubstr("Seeker 12"));
}

TEST(Optimisations, AgentsReadTheirFriendsInLanes) {
  const TemporaryFolder folder;
  const auto modelWith = [&](const std::string& friendOf) {
    return folder.write("trial.muster", kHeading + R"(
      agent Cow {
        attribute mass: real = id
        attribute friend: Cow? = none
        step { mass += 1; mass = (mass + friend!.mass) / 2 }
      }
      start { create 45 Cow; for cow in Cow { cow.friend = first(Cow where it.id == )" +
                                            friendOf + R"() } }
      schedule { together(Cow) }
      probe masses = sum(Cow, it.mass * it.id))");
  };
  // A cow that is her own friend sees what she has just written, so she gains 1 in each step.
  EXPECT_THAT(runMuster({"run", modelWith("cow.id"), "--print-ir"}).out, HasSubstr(" xx"));
  EXPECT_THAT(runOnEveryEngine({modelWith("cow.id")}).out, HasSubstr("5,36570"));
  EXPECT_EQ(runOnEveryEngine({modelWith("cow.id * 7 mod 45 + 1")}).status, 0);
  EXPECT_THAT(runOnEveryEngine({modelWith("cow.id + 27")}).err, HasSubstr("Cow 19"));
}

TEST(Optimisations, SumsAlongTheSameLinksShareAPass) {
  const TemporaryFolder folder;
  const std::string path = folder.write("trial.muster", kHeading + R"(
    link Pipe from Tank to Tank { attribute bore: real = uniform(0, 1) }
    agent Tank {
      attribute level: real = 0
      step {
        let out = sum(outgoing(Pipe), it.bore)
        let wide = count(outgoing(Pipe) where it.bore > 0.5)
        let usual = mean(outgoing(Pipe), it.bore) ?? 7
        level += out + 10 * wide + 100 * usual + 1000 * sum(incoming(Pipe), it.bore)
      }
    }
    start { create 30 Tank; create 50 Pipe { source = pick(Tank)!, target = pick(Tank)! } }
    probe levels = sum(Tank, it.level * it.id))");
  const auto codeOf = [&](const std::string& pass) {
    return runMuster({"run", path, "--print-ir", "--disable-pass=" + pass}).out;
  };
  EXPECT_LT(codeOf("prefetch").size(), codeOf("fuse-queries").size());
  const Outcome outcome = runOnEveryEngine({path});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, runMuster({"run", path, "--disable-pass=lanes"}).out);
}

TEST(Optimisations, CostlyQueriesOfProbesUseThreadsAndKeepTheirBits) {
  const TemporaryFolder folder;
  const auto modelWith = [&](const std::string& probe) {
    return folder.write("trial.muster", kHeading + R"(
      plane { width = 100, height = 100 }
      agent Walker {
        attribute wealth: real = uniform(0, 9)
        function crowding: int = if id < 1500 then 0 else count(Walker within 6)
        step { wander; if chance(0.01) { remove self } }
      }
      agent Runner extends Walker {}
      function spread(power: real): real {
        let usual = mean(Walker, it.wealth)!
        let reach = 4.0
        return sum(Walker, abs(it.wealth - usual) ^ power * count(Walker within reach of it))
      }
      function mean_heat: real? {
        let rich = Walker where it.wealth > 4
        return mean(rich, exp(it.wealth))
      }
      start { create 3000 Walker; create 500 Runner }
      probe found = )" + probe);
  };
  for (const char* probe : {"spread(1.5)", "count(Walker where it.crowding > 40)", "median(Walker, it.crowding)",
                            "mean_heat", "max(Walker where it.wealth > 1, exp(it.wealth) * it.crowding)"}) {
    EXPECT_THAT(runMuster({"run", modelWith(probe), "--print-ir"}).out, HasSubstr("in terms")) << probe;
    const Outcome outcome = runOnEveryEngine({modelWith(probe)});
    EXPECT_EQ(outcome.status, 0) << probe << outcome.err;
  }
  const std::string failing = "sum(Walker, it.crowding div max(2000 - it.id, 0))";
  EXPECT_THAT(runOnEveryEngine({modelWith(failing)}).err, HasSubstr("by zero"));
  const std::string drawing = "sum(Walker, it.crowding * uniform(0, 1))";
  EXPECT_THAT(runMuster({"run", modelWith(drawing), "--print-ir"}).out, testing::Not(HasSubstr("in terms")));
}

TEST(Optimisations, APlainPhaseThatOnlyLooksAroundUsesThreads) {
  const TemporaryFolder folder;
  const std::string path = folder.write("trial.muster", kHeading + R"(
    plane { width = 100, height = 100 }
    agent Walker {
      attribute mood: real = uniform(0, 1)
      attribute felt: real = 0
      action sense { if id > 3000 { felt = sum(Walker within 5, it.mood) + count(Walker here) } }
      action react { mood = sum(Walker within 5, it.felt) / 9000; wander }
    }
    start { create 6000 Walker }
    schedule { Walker.sense; Walker.react }
    probe spirits = sum(Walker, it.mood * it.id))");
  EXPECT_TRUE(runMuster({"run", path, "--print-ir"}).out !=
              runMuster({"run", path, "--print-ir", "--disable-pass=threads"}).out);
  const Outcome outcome = runOnEveryEngine({path});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Optimisations, ALoopOverAKindMeetsNeitherTheNewbornNorTheRemoved) {
  const TemporaryFolder folder;
  const Outcome outcome = runOnEveryEngine({folder.write("trial.muster", R"(model Trial
    clock { duration = 0 steps }
    agent Hen {}
    agent Chick extends Hen {}
    attribute met: list<int> = []
    start {
      create 4 Hen
      create Chick
      for bird in Hen { met += [bird.id]; create Hen; create Chick; remove Hen where it.id == 3 }
    }
    probe order = join(map(met, "{it}"), " "))")});
  EXPECT_THAT(outcome.out, HasSubstr("0,1 2 4 5\n")) << outcome.err;
}

TEST(Optimisations, EachAgentOfManyKindsHasOneTurnInAShuffledPhase) {
  std::string model =
      kHeading + "abstract agent Animal { attribute turns: int = 0; step { turns += 1; latest = id } }\n";
  for (int kind = 0; kind < 70; ++kind)
    model += fmt::format("agent Kind{0} extends Animal {{}}\nstart {{ create {1} Kind{0} }}\n", kind, kind % 3);
  model +=
      "schedule { shuffled(Animal) }\nattribute latest: int = 0\n"
      "probe exact = count(Animal where it.turns == clock.step)\nprobe last_to_act = latest\n";
  const TemporaryFolder folder;
  const std::string path = folder.write("trial.muster", model);
  const Outcome outcome = runMuster({"run", path, "--engine=interpreter"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::set<std::string> lastToAct;
  for (const std::string& row : split(outcome.out, '\n')) {
    if (row.empty() || row.starts_with("step")) continue;
    EXPECT_EQ(split(row, ',')[1], "69") << row;
    lastToAct.insert(split(row, ',')[2]);
  }
  EXPECT_GT(lastToAct.size(), 3U);
}

TEST(Optimisations, TheLatticeBenchmarksAreVectorised) {
  const auto assemblyOf = [](const std::string& name) {
    return runMuster({"run", "tests/benchmarks/models/" + name + ".muster", "--print-assembly"}).out;
  };
  EXPECT_NE(assemblyOf("life").find("paddb"), std::string::npos);
  EXPECT_NE(assemblyOf("diffusion").find("addpd"), std::string::npos);
}

}  // namespace
}  // namespace muster::test

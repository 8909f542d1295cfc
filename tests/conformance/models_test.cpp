// Whole models: generated spaces, the shared samples, and what watching may not change.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "tests/conformance/engines.hpp"

namespace muster::test {
namespace {

/// Spaces from one cell up, of each sort in turn, wrapped and closed.
std::string randomSpace(int number) {
  constexpr const char* kMetrics[] = {"euclid", "chebyshev", "manhattan", "hexagon"};
  constexpr const char* kNeighbourhoods[] = {"", "moore", "von_neumann", "hexagonal"};
  std::mt19937 random(number);
  const int sort = number % 4, largest = 1 + number / 8 * number / 24;
  const bool wraps = number / 4 % 2 == 1, exclusive = sort > 0 && random() % 3 == 0;
  const int width = 1 + int(random() % largest);
  int height = 1 + int(random() % largest);
  if (sort == 3 && wraps) height += height % 2;
  const int animals = 1 + int(random() % (exclusive ? std::min(width * height, 60) : 60));
  constexpr double kReaches[] = {0, 0.7, 1, 2, 2.5, 4, 9, 100};
  return fmt::format(
      "model Space\nuse \"brute_force.muster\"\nconst across = {}\nconst tall = {}\nconst wraps = {}\n"
      "const one_each = {}\nconst metric = Metric.{}\nconst animals = {}\nconst reach: real = {}\n{}\n",
      width, height, wraps, exclusive, kMetrics[sort], animals, kReaches[random() % std::size(kReaches)],
      sort == 0 ? fmt::format("plane {{ width = {}, height = {}, wrap = {} }}", width, height, wraps)
                : fmt::format("grid {{ width = {}, height = {}, wrap = {}, exclusive = {}, neighbourhood = {} }}",
                              width, height, wraps, exclusive, kNeighbourhoods[sort]));
}

TEST(SpatialQueries, AgreeWithBruteForce) {
  const TemporaryFolder folder;
  folder.write("brute_force.muster", readFile("tests/conformance/cases/parts/brute_force.muster"));
  for (int number = 0; number < 96; ++number) {
    const std::string model = folder.write("space.muster", randomSpace(number));
    SCOPED_TRACE(fmt::format("seed {} of\n{}", number, readFile(model)));
    const std::string seed = fmt::format("--seed={}", number);
    const Outcome outcome = number >= 92 && number % 2 == 0 ? runOnEveryEngine({model, seed})
                                                            : runMuster({"run", model, seed, "--engine=interpreter"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_GE(std::stoi(csvColumn(outcome.out, "audits").back()), 8);
  }
}

double lastOf(const Outcome& outcome, std::string_view probe) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return std::stod(csvColumn(outcome.out, probe).back());
}

Outcome runShared(const std::string& name, std::vector<std::string> options = {}) {
  options.push_back(sharedPath("models/" + name + ".muster"));
  return runOnEveryEngine(options);
}

class SharedModels : public testing::Test {
  void SetUp() override { SKIP_WITHOUT_SHARED("models"); }
};

TEST_F(SharedModels, WolvesAndSheepLiveOnAndTheSeedMatters) {
  const Outcome outcome = runShared("wolf_sheep", {"--scenario=large", "--steps=20"});
  EXPECT_THAT(outcome.out, testing::StartsWith("step,sheep,wolves,grass\n0,1000,500,"));
  EXPECT_GT(lastOf(outcome, "sheep"), 0);
  EXPECT_NE(outcome.out, runShared("wolf_sheep", {"--scenario=large", "--steps=20", "--seed=2"}).out);
}

TEST_F(SharedModels, BirdsComeToFlyTogether) {
  const Outcome outcome = runShared("flocking", {"--set=extent=30", "--steps=300"});
  EXPECT_LT(std::stod(csvColumn(outcome.out, "polarisation").front()), 0.2);
  EXPECT_GT(lastOf(outcome, "polarisation"), 0.5);
}

TEST_F(SharedModels, HouseholdsSettle) { EXPECT_GT(lastOf(runShared("schelling"), "happy"), 0.9); }

TEST_F(SharedModels, AntsGatherMoreWithATrail) {
  EXPECT_THAT(lastOf(runShared("ants"), "gathered"), testing::AllOf(testing::Ge(300), testing::Le(550)));
  EXPECT_THAT(lastOf(runShared("ants", {"--set=trail=0"}), "gathered"),
              testing::AllOf(testing::Ge(25), testing::Le(90)));
}

TEST_F(SharedModels, TheFeederHasItsPublishedLossAndVoltage) {
  SKIP_WITHOUT_SHARED("data/feeders");
  const Outcome outcome = runShared("feeder");
  EXPECT_NEAR(lastOf(outcome, "loss_kw"), 202.6771, 1e-4);
  EXPECT_NEAR(lastOf(outcome, "lowest_pu"), 0.913090, 1e-6);
}

TEST_F(SharedModels, PreyPeakNearStep25) {
  SKIP_WITHOUT_SHARED("data/dsl3s");
  EXPECT_THAT(lastOf(runShared("predator_prey", {"--steps=25"}), "prey"),
              testing::AllOf(testing::Ge(12'000), testing::Le(22'000)));
}

TEST(Watching, LeavesTheRunAsItWas) {
  const TemporaryFolder folder;
  const std::string model = folder.write("motes.muster", R"(model Motes
    clock { duration = 15 steps }
    plane { width = 20, height = 20, wrap = true }
    agent Mote {
      attribute charge: real = uniform(0, 1)
      step {
        charge = 0.5 * charge + 0.1 * sum(Mote within 2, it.charge) + (pick(Mote within 2)?.charge ?? 0) * 0.01
        wander
        if chance(0.1) { create Mote } else if chance(0.1) { remove self }
      }
    }
    start { create 150 Mote }
    probe charge_sum = sum(Mote, it.charge * it.position.x))");
  folder.write("watcher.muster", R"(
    probe noise = uniform(0, 1) + sum(shuffled(Mote), count(Mote within 7 of it)) + count(vacant)
    extend agent Mote {
      probe crowd = count(Mote here) + random(1..6) + (nearest(Mote)?.charge ?? 0)
      <<Show>> { value = uniform(0, 1) * count(Mote within 0.5) }
    })");
  const Outcome plain = runMuster({"run", model, "--engine=interpreter"});
  const Outcome watched = runOnEveryEngine({model, "--with=watcher", "--out", folder / "out", "--record=Mote.charge"});
  ASSERT_EQ(watched.status, 0) << watched.err;
  EXPECT_EQ(csvColumn(watched.out, "charge_sum"), csvColumn(plain.out, "charge_sum"));
  EXPECT_EQ(csvColumn(watched.out, "charge_sum").size(), 16);
}

}  // namespace
}  // namespace muster::test

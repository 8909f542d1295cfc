// What the ant and honeybee examples claim, over several seeds.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/conformance/engines.hpp"

namespace muster::test {
namespace {

std::vector<double> numbersOf(const Outcome& outcome, std::string_view probe) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  std::vector<double> numbers;
  for (const std::string& field : csvColumn(outcome.out, probe)) numbers.push_back(std::stod(field));
  return numbers;
}

/// The first seed runs on every engine.
Outcome runExample(const std::string& name, int seed, std::vector<std::string> options) {
  options.insert(options.end(), {"examples/" + name + "/" + name + ".muster", "--seed=" + std::to_string(seed)});
  if (seed == 1) return runOnEveryEngine(options);
  options.insert(options.begin(), {"run", "--engine=native", "--threads=1"});
  return runMuster(options);
}

TEST(Ants, GatherSeveralTimesAsMuchWithATrail) {
  double leastWith = 1500, mostWithout = 0;
  for (int seed = 2; seed <= 21; ++seed) {
    leastWith = std::min(leastWith, numbersOf(runExample("ants", seed, {}), "gathered").back());
    mostWithout = std::max(mostWithout, numbersOf(runExample("ants", seed, {"--set=trail=0"}), "gathered").back());
  }
  EXPECT_GT(mostWithout, 0);
  EXPECT_GT(leastWith, 4 * mostWithout);
}

// A colony of a tenth of the size has the same fate, and runs ten times as fast.
TEST(Honeybees, LastWithoutMitesAndFollowTheSeasons) {
  for (int seed = 2; seed <= 6; ++seed) {
    const Outcome outcome = runExample("honeybees", seed, {"--set=laying=120", "--set=mites=0"});
    const std::vector<double> bees = numbersOf(outcome, "bees"), brood = numbersOf(outcome, "brood");
    ASSERT_EQ(bees.size(), 2923);
    const std::size_t lastJuly = 2684, lastJanuary = 2877;
    EXPECT_GT(bees[lastJuly], 1.4 * bees[lastJanuary]);
    EXPECT_GT(bees[lastJanuary], 1500);
    EXPECT_GT(brood[lastJuly], 2000);
    EXPECT_EQ(brood[lastJanuary], 0);
  }
}

// Two mites, in proportion, can die out by chance. Ten do not, and may end the colony in its first winter.
TEST(Honeybees, CollapseWithinThreeYearsWithMites) {
  for (int seed = 1; seed <= 5; ++seed) {
    const std::vector<double> bees =
        numbersOf(runExample("honeybees", seed, {"--set=laying=120", "--set=mites=10"}), "bees");
    EXPECT_GT(bees.size(), 240);
    EXPECT_LT(bees.size(), 3 * 365);
    EXPECT_LT(bees.back(), 60);
  }
}

}  // namespace
}  // namespace muster::test

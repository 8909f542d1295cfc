// The three Sequía models, through the command.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "tests/support/support.hpp"

namespace muster::test {
namespace {

/// Runs on both engines, which must agree.
std::string run(const std::string& model, std::vector<std::string> arguments = {}) {
  arguments.insert(arguments.begin(), {"run", "examples/sequia/" + model + ".muster"});
  arguments.emplace_back("--engine=interpreter");
  const Outcome outcome = runMuster(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  arguments.back() = "--engine=native";
  EXPECT_EQ(runMuster(arguments).out, outcome.out);
  return outcome.out;
}

/// Indexed by step.
std::vector<double> series(const std::string& csv, const std::string& probe) {
  std::vector<double> values;
  for (const std::string& field : csvColumn(csv, probe)) values.push_back(std::stod(field));
  return values;
}

TEST(Sequia, GrassFollowsTheClimate) {
  const std::vector<double> height = series(run("grass"), "height");
  ASSERT_EQ(height.size(), 41);
  EXPECT_NEAR(height[3], 22.9159, 5e-5);
  EXPECT_NEAR(height[26], 0.7740, 5e-5);
  EXPECT_NEAR(height[40], 17.8745, 5e-5);
  EXPECT_NEAR(series(run("grass", {"--set=climateFloor=0.3"}), "height")[26], 2.5494, 5e-5);
  EXPECT_NEAR(series(run("grass", {"--set=variableClimate=false"}), "height")[40], 15.7894, 5e-5);
}

TEST(Sequia, AWildHerdBoomsAndCrashesAboutEveryTwentySeasons) {
  const std::vector<double> stocking = series(run("wild"), "stocking");
  std::vector<std::size_t> crashes;
  bool booming = false;
  for (std::size_t step = 0; step < stocking.size(); ++step) {
    if (booming && stocking[step] < 0.9) crashes.push_back(step);
    booming = stocking[step] > 1.4 || (booming && stocking[step] >= 0.9);
  }
  ASSERT_GE(crashes.size(), 5);
  EXPECT_NEAR(double(crashes.back() - crashes.front()) / double(crashes.size() - 1), 20, 3);
  EXPECT_LT(std::ranges::max(stocking), 2);
}

// The README's own figures are checked where it prints them. These follow from the rules, with no run.
TEST(Sequia, TheFirstYearsBooksAddUp) {
  const std::string csv = run("sequia");
  const double costs = 500 * 5.7566725;
  for (const std::string producer : {"pasto", "cc"}) {
    EXPECT_NEAR(series(csv, producer + "_stocking")[0], (400 * 380 + 100 * 200 + 50 * 150) / 380.0 / 500, 1e-12);
    EXPECT_NEAR(series(csv, producer + "_deaths")[1], 0.005 * 550, 1e-9);
    EXPECT_NEAR(series(csv, producer + "_income")[1], -costs, 1e-9);
    const std::vector<double> income = series(csv, producer + "_income");
    EXPECT_NEAR(std::accumulate(income.begin(), income.end(), 25'000.0), series(csv, producer + "_balance")[40], 1e-6);
  }
  // In winter Pasto sells down to its limit, and CC is still under its own.
  EXPECT_NEAR(series(csv, "pasto_stocking")[2], 0.7, 0.01);
  EXPECT_NEAR(series(csv, "cc_income")[2], -costs, 1e-9);

  const std::string shorn = run("sequia", {"--set=flock=10", "--steps=4"});
  EXPECT_NEAR(series(shorn, "pasto_income")[4], 10 * (5.76 + 15 * 0.48) - costs, 1e-9);
}

}  // namespace
}  // namespace muster::test

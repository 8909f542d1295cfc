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

}  // namespace
}  // namespace muster::test

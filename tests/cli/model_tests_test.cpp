#include <gmock/gmock.h>

#include "tests/support/support.hpp"

namespace muster::test {
namespace {

using testing::HasSubstr;

const std::string kFlock = R"(model Flock
clock { start = 2024-01-01, step = 1 day, duration = 2 days }
agent Sheep {
  attribute age: int = 0 next age + 1
  step { if age == id { remove self } }
}
start { create 5 Sheep }
)";

TEST(ModelTests, LocalsFollowTheirAgentsAcrossRuns) {
  const TemporaryFolder folder;
  folder.write("flock.muster", kFlock + R"(
verify "kept" {
  let youngest = last(Sheep)!
  let oldest = first(Sheep)
  let flock = map(Sheep, it)
  for day in 1..2 { run 1 day }
  expect youngest.id == 5 and youngest.age == 2 and oldest == none and map(flock, it.id) == [3, 4, 5]
  run 1 week
  expect clock.step == 9
})");
  const Outcome outcome = folder.muster({"test", "."});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("1 of 1 test passed"));
}

TEST(ModelTests, AFailureShowsItsValuesAndTheRestGoOn) {
  const TemporaryFolder folder;
  folder.write("flock.muster", kFlock + R"(
verify "<few>" { run 2 steps; expect clock.step > 0 and count(Sheep) == clock.step }
verify "gone" { let oldest = first(Sheep)!; run 2 steps; expect oldest.age == 2 }
verify "fine" { expect count(Sheep) == 5 })");
  const Outcome outcome = folder.muster({"test", "flock.muster", "--junit", "report.xml"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("`count(Sheep)` is 3, and `clock.step` is 2"));
  EXPECT_THAT(outcome.err, HasSubstr("`oldest` refers to an agent that has been removed"));
  EXPECT_THAT(outcome.out, HasSubstr("1 of 3 tests passed"));
  EXPECT_THAT(folder.read("report.xml"),
              testing::AllOf(HasSubstr(R"(tests="3" failures="2")"), HasSubstr("&lt;few&gt;")));
  EXPECT_EQ(folder.muster({"test", "flock.muster", "--only", "fine", "--junit", "flock.muster"}).status, 2);
  EXPECT_EQ(folder.muster({"test", "flock.muster", "--only", "none"}).status, 1);
}

TEST(ModelTests, CppThatCannotBeLinkedFailsOnlyItsOwnAndAnUnusedModuleIsNamed) {
  const TemporaryFolder folder;
  folder.write("a.hpp", "[[clang::annotate(\"muster.action\")]] void absent();");
  folder.write("a.muster", "model A\nuse \"a.hpp\"\nverify \"calls\" { absent }");
  folder.write("b.muster", "model B\nverify \"holds\" { expect clock.step == 0 }");
  folder.write("module.muster", "verify \"waits\" { expect false }");
  const Outcome outcome = runMuster({"test", folder.path(), "--junit", folder / "report.xml"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("1 of 2 tests passed"));
  EXPECT_THAT(outcome.err, HasSubstr("module.muster: its tests are left out"));
  EXPECT_THAT(folder.read("report.xml"), HasSubstr("`absent()` is declared but never defined"));
  EXPECT_EQ(runMuster({"test", folder.path(), "--list", "--junit", folder / "report.xml"}).status, 2);
}

TEST(ModelTests, EveryExampleHasSomeAndPassesThem) {
  const Outcome outcome = runMuster({"test", "examples"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (const std::string& readme : filesUnder("examples", "/README.md")) {
    const std::string folder = readme.substr(0, readme.rfind('/') + 1);
    EXPECT_THAT(outcome.out, HasSubstr(folder));
  }
}

}  // namespace
}  // namespace muster::test

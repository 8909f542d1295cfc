#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/support.hpp"

namespace muster::test {
namespace {

using testing::HasSubstr;

/// Builds a `.uml` file as Papyrus writes one.
class Uml {
 public:
  Uml() { add("Simulation", "Sim", R"(simulName="My model" spaceWidth="2" spaceHeight="2")"); }

  Uml& add(const std::string& stereotype, const std::string& name, const std::string& tags,
           const std::vector<std::string>& links = {}) {
    elements_ += fmt::format(R"(<packagedElement xmi:type="uml:Class" xmi:id="{}" name="{}"/>)", idOf(name), name);
    if (!stereotype.empty())
      applications_ += fmt::format(R"(<D:{} base_Class="{}" {}/>)", stereotype, idOf(name), tags);
    for (const std::string& other : links) {
      elements_ += fmt::format(R"(
        <packagedElement xmi:type="uml:Association" name="link" memberEnd="{0}{1}&#10;{1}{0} ">
          <ownedEnd xmi:id="{0}{1}" type="{0}"/><ownedEnd xmi:id="{1}{0}" type="{1}"/>
        </packagedElement>)",
                               idOf(name), idOf(other));
    }
    return *this;
  }

  std::string text() const {
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
      <xmi:XMI xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:D="http:///schemas/DSL3S/_x/29">
      <uml:Model><packagedElement xmi:type="uml:Package">{}</packagedElement></uml:Model>{}</xmi:XMI>)",
                       elements_, applications_);
  }

 private:
  static std::string idOf(const std::string& name) { return fmt::format("_{:x}", std::hash<std::string>()(name)); }

  std::string elements_, applications_;
};

class Import : public testing::Test {
 protected:
  Outcome importFile(const std::string& path) { return folder.muster({"import", path, "-o", "out/m.muster"}); }
  Outcome importText(const std::string& text) { return importFile(folder.write("in/m.uml", text)); }

  /// Adds the probes to the imported model, and gives what a run prints.
  std::string run(int steps, const std::string& probes = "", std::vector<std::string> options = {}) {
    folder.write("out/run.muster", folder.read("out/m.muster") + probes);
    options.insert(options.begin(), {"run", "out/run.muster", "--steps", std::to_string(steps)});
    const Outcome outcome = folder.muster(options);
    if (outcome.status != 0) throw std::runtime_error(outcome.err + folder.read("out/m.muster"));
    return outcome.out;
  }

  void expectClean() {
    for (const std::vector<std::string>& command :
         {std::vector<std::string>{"check", "out/m.muster"}, {"fmt", "--check", "out/m.muster"}}) {
      const Outcome outcome = folder.muster(command);
      // What the original never used is still carried over.
      for (const std::string& line : split(outcome.err))
        EXPECT_TRUE(!line.contains("warning:") || line.ends_with("[never-used]")) << line;
      EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err << folder.read("out/m.muster");
    }
  }

  TemporaryFolder folder;
};

TEST_F(Import, CarriesOverVariablesAndTheirFiles) {
  folder.write("in/data/rain.csv", "5\n7\n");
  folder.write("in/data/grass.agrid", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 6\n");
  folder.write("in/data/pond.geojson", R"({"type": "Polygon", "coordinates": [[[0,0],[2,0],[2,2],[0,2],[0,0]]]})");
  folder.write("in/data/cows.geojson", R"({"type": "Feature", "properties": {"Litres": "4"},
                                           "geometry": {"type": "Point", "coordinates": [1, 1]}})");
  const Outcome outcome = importText(Uml()
                                         .add("Global", "Rain", R"(inputFile="data\rain.csv")")
                                         .add("Global", "Debt", R"(initValue="-1" stepVariation="-2")")
                                         .add("Spatial", "Grass", R"(inputLayer="data/grass.agrid" stepVariation="1")")
                                         .add("Spatial", "Pond", R"(inputLayer="data/pond.geojson" stepVariation="2")")
                                         .add("Animat", "Cow", R"(inputLayer="data/cows.geojson" initNum="9")")
                                         .add("Attribute", "Water", R"(inputAttribute="Litres")", {"Cow"})
                                         .add("Harvest", "Drink", R"(percentHarvested="100")", {"Water", "Pond"})
                                         .text());
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  expectClean();
  EXPECT_EQ(run(3, "probe r = rain\nprobe d = debt\nprobe g = sum(Cell, it.grass)\nprobe w = sum(Cow, it.water)\n"),
            "step,cow_count,r,d,g,w\n0,1,5,-1,12,4\n1,1,5,-3,15,6\n2,1,7,-5,18,8\n3,1,7,-7,21,10\n");
}

TEST_F(Import, MakesAnyNameFit) {
  importText(Uml()
                 .add("Animat", "Cell", R"(initNum="1")")
                 .add("Animat", "big fish&#10;}", R"(initNum="2")")
                 .add("Animat", "BigFish", R"(initNum="3")")
                 .add("Animat", "Éléphant", R"(initNum="4")")
                 .add("Attribute", "position", "", {"Cell"})
                 .add("Attribute", "If", "", {"Cell"})
                 .add("Attribute", "2nd", R"(initValue="1")", {"Cell"})
                 .add("Perish", "x&#10;oops", "", {"2nd"})
                 .add("Global", "step", "")
                 .text());
  expectClean();
  EXPECT_EQ(run(0), "step,cell_count,bigfish_count,bigfish_count_,éléphant_count\n0,1,2,3,4\n");
}

TEST_F(Import, NamesWhatItCannotCarryOver) {
  const Outcome outcome = importText(Uml()
                                         .add("Animat", "Ant", R"(initNum="1" speed="3")")
                                         .add("", "Plain", "")
                                         .add("Teleport", "Jump", "")
                                         .add("Attribute", "Orphan", "")
                                         .add("Supply", "Offer", "", {"Orphan"})
                                         .add("Attribute", "Size", R"(initRandom="true")", {"Ant"})
                                         .add("Harvest", "Both", R"(percentHarvested="1" valueHarvested="1")", {"Size"})
                                         .add("Move", "Aimless", "", {"Ant"})
                                         .add("Emerge", "Never", "", {"Ant", "Size"})
                                         .add("Move", "Backward", R"(scope="-1")", {"Ant", "Size"})
                                         .text());
  EXPECT_EQ(outcome.status, 0);
  for (const char* name : {"`speed`", "`Plain`", "Teleport", "`Orphan`", "`Offer`", "`initRandom`", "`Both`",
                           "`Aimless`", "`Never`", "`scope`"}) {
    EXPECT_THAT(outcome.err, HasSubstr(name));
    EXPECT_THAT(folder.read("out/m.muster"), HasSubstr(name));
  }
  expectClean();
}

TEST_F(Import, RefusesWhatIsNoModelAndWritesNothing) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "it is not XML"},
           {Uml().text().substr(0, 250), "cut short at line 3"},
           {"<uml:Model/>", "no class has the stereotype Simulation"},
           {Uml().add("Animat", "Ant", R"(initNum="many")").text(), "`initNum` of the Animat `Ant` is `many`"},
           {Uml().add("Animat", "Ant", R"(colourMin="red")").text(), "not a colour"},
           {Uml().add("Global", "G", R"(minValue="2" maxValue="1")").text(), "above its `maxValue`"},
       }) {
    const Outcome outcome = importText(text);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("m.uml"), HasSubstr(cause)));
    EXPECT_FALSE(exists(folder / "out/m.muster"));
  }
}

using Series = std::vector<int>;

/// The four models published with DSL3S, against the figures of ../shared/reference/dsl3s.md. Its ranges come from a
/// few random runs, and any one run may stray from them, so they are held against each step's median over several
/// seeds.
class RealModel : public Import {
 protected:
  void SetUp() override { SKIP_WITHOUT_SHARED("data/dsl3s"); }

  void simulate(const std::string& file, int steps, int seeds = 1, const std::string& probes = "") {
    const Outcome outcome = importFile(sharedPath("data/dsl3s/" + file));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expectClean();
    for (int seed = 1; seed <= seeds; ++seed)
      outputs_.push_back(run(steps, probes, {"--engine", "native", "--seed", std::to_string(seed)}));
    const std::string interpreted = run(std::min(steps, 40), probes, {"--engine", "interpreter"});
    EXPECT_EQ(outputs_[0].substr(0, interpreted.size()), interpreted);
  }

  std::vector<Series> runsOf(std::string_view probe) const {
    std::vector<Series> runs;
    for (const std::string& csv : outputs_) {
      runs.emplace_back();
      for (const std::string& text : csvColumn(csv, probe)) runs.back().push_back(std::stoi(text));
    }
    return runs;
  }

  Series series(std::string_view probe) const {
    const std::vector<Series> runs = runsOf(probe);
    Series medians;
    for (std::size_t step = 0; step < runs.at(0).size(); ++step) {
      Series values;
      for (const Series& run : runs) values.push_back(run.at(step));
      std::ranges::sort(values);
      medians.push_back(values[values.size() / 2]);
    }
    return medians;
  }

 private:
  std::vector<std::string> outputs_;
};

auto between(int low, int high) { return testing::AllOf(testing::Ge(low), testing::Le(high)); }

TEST_F(RealModel, Life) {
  simulate("life/Life.uml", 60);
  const std::vector<int> population = series("life_count");
  ASSERT_EQ(population.size(), 61);
  EXPECT_EQ(population[0], 28);
  for (int step = 1; step <= 30; ++step) EXPECT_EQ(population[step], step % 2 ? 24 : 26) << step;
  for (int step = 33; step <= 60; ++step) EXPECT_EQ(population[step], step % 2 ? 23 : 25) << step;
}

TEST_F(RealModel, Freeze) {
  simulate("freeze/Freeze.uml", 2000, 5, "probe stuck = count(Particle where it.mobile == 1)\n");
  for (const Series& run : runsOf("particle_count")) EXPECT_THAT(run, testing::Each(1000));
  for (const Series& run : runsOf("stuck")) EXPECT_TRUE(std::ranges::is_sorted(run));
  EXPECT_THAT(series("stuck").at(2000), between(80, 270));
}

TEST_F(RealModel, PredatorPrey) {
  simulate("predator-prey/PredatorPrey.uml", 400, 11);
  const Series prey = series("prey_count"), predators = series("predator_count");
  ASSERT_EQ(prey.size(), 401);
  EXPECT_THAT(std::ranges::max(prey), between(16'000, 18'500));
  EXPECT_THAT(std::ranges::max_element(prey) - prey.begin(), between(23, 27));
  EXPECT_GT(predators[100], prey[100]);
  EXPECT_THAT(Series(prey.begin() + 150, prey.end()), testing::Each(between(700, 3000)));
  EXPECT_THAT(Series(predators.begin() + 150, predators.end()), testing::Each(between(3800, 5900)));
  for (const char* probe : {"prey_count", "predator_count"})
    for (const Series& run : runsOf(probe)) EXPECT_GT(run.back(), 0);
}

TEST_F(RealModel, Sprawl) {
  simulate("sprawl/Sprawl.uml", 100, 7,
           "probe trespassers = count(u in Urbe where u != first(Urbe) and any(Protected within 1.4 of u))\n");
  EXPECT_THAT(series("urbe_count").at(100), between(70, 350));
  for (const Series& run : runsOf("trespassers")) EXPECT_THAT(run, testing::Each(0));
}

}  // namespace
}  // namespace muster::test

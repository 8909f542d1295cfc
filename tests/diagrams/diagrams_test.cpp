#include "lang/diagrams/diagrams.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/analysis/checked.hpp"
#include "tests/diagrams/random_machine.hpp"
#include "tests/support/support.hpp"

namespace muster::test {
namespace {

const std::string kFarm = R"(model Farm
abstract agent Animal {
  attribute mother: Animal?
  action feed { }
  test hungry = chance(0.5)
  activity live {
    start -> hungry
    hungry -[yes]-> feed -> end
    hungry -[no]-> end
  }
}
agent Sheep extends Animal {
  <<Show>> { colour = "white" }
  states mood {
    state calm { entry feed; state grazing { do { feed; feed } }; start -> grazing -[hungry]-> end }
    start -> calm
    calm -[after 3 steps]-> calm : feed
  }
}
schedule { every 2 steps { shuffled(Sheep.live) }; Sheep }
)";

struct Picture {
  project::Project project;
  diagrams::Drawing drawing;
  std::string svg;

  Picture(const std::string& text, std::string_view name, bool captions = true)
      : project(checked(text)),
        drawing(diagrams::draw(project.model(), diagrams::findDiagram(project.model(), name),
                               project.checked.diagnostics, captions)),
        svg(diagrams::render(drawing.dot, "svg")) {
    for (std::size_t at = 0; (at = svg.find("&#45;", at)) != std::string::npos;) svg.replace(at, 5, "-");
  }

  /// The SVG from an element's `<g>` to the next one.
  std::string group(std::string_view id) const {
    const std::size_t begin = svg.find(fmt::format("<g id=\"{}\"", id));
    return begin == std::string::npos ? "" : svg.substr(begin, svg.find("</g>", begin) - begin);
  }

  std::string textOf(std::string_view id) const {
    for (const diagrams::Element& element : drawing.elements)
      if (element.id == id) return std::string(project.sources.back()->slice(element.range.begin, element.range.end));
    return "no such element";
  }
};

std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

TEST(Diagrams, ShowEachPartInUmlNotation) {
  const struct {
    const char *diagram, *id;
    std::vector<const char*> shows;
  } cases[] = {
      {"live", "edge-hungry-feed", {"class=\"edge edge yes\"", "stroke=\"forestgreen\"", "[yes]"}},
      {"Sheep.live", "edge-hungry-end", {"class=\"edge edge no\"", "stroke=\"#cd0000\"", "[no]"}},
      {"Animal.live", "node-hungry", {"decision", "<polygon", ">hungry<"}},
      {"mood", "node-calm", {"cluster composite", ">calm<", "entry / feed"}},
      {"mood", "node-grazing", {"do / feed; feed"}},
      {"mood", "edge-grazing-calm.end", {"[hungry]"}},
      {"mood", "edge-calm-calm", {"after 3 steps", "/ feed"}},
      {"classes", "kind-Animal", {"«agent»", "{abstract}", "hungry(): bool"}},
      {"classes", "kind-Sheep", {"«Show» {colour = &quot;white&quot;}"}},
      {"classes", "generalisation-Sheep-Animal", {"<polygon fill=\"none\""}},
      {"classes", "association-Animal-Animal", {"mother [0..1]"}},
      {"schedule", "lifeline-Sheep", {": Sheep"}},
  };
  for (const auto& [diagram, id, shows] : cases) {
    const std::string group = Picture(kFarm, diagram).group(id);
    for (const char* shown : shows)
      EXPECT_NE(group.find(shown), std::string::npos) << id << " lacks " << shown << '\n' << group;
  }
  const std::string schedule = Picture(kFarm, "schedule").svg;
  EXPECT_LT(schedule.find("[every 2 steps]"), schedule.find("live() {shuffled}"));
  EXPECT_LT(schedule.find("live() {shuffled}"), schedule.find(">turn<"));
}

TEST(Diagrams, LeadBackToTheText) {
  const Picture picture(kFarm, "live");
  EXPECT_EQ(picture.textOf("edge-hungry-feed"), "hungry -[yes]-> feed");
  EXPECT_EQ(picture.textOf("node-feed"), "feed");
  for (const auto& [word, name] :
       {std::pair{"-[yes]", "Animal.live"}, {"grazing", "Sheep.mood"}, {"every", "schedule"}, {"mother", "classes"}})
    EXPECT_EQ(diagrams::diagramAt(picture.project.model(), FileId{}, std::uint32_t(kFarm.find(word))).name, name);
  EXPECT_THROW(diagrams::findDiagram(picture.project.model(), "Sheep.feed"), diagrams::DiagramError);
}

TEST(Diagrams, OfTheWorldDoNotTakeTheNameOfTheSchedule) {
  const Picture picture("activity schedule { start -> end }", "world.schedule");
  EXPECT_EQ(diagrams::diagramAt(picture.project.model(), FileId{}, 20).name, "world.schedule");
}

TEST(Diagrams, ShowTheCodeOfAStateOnOneLineWithoutComments) {
  const Picture picture("states s { state a { entry {\n log \"\\\\\" // why\n\n log 1 +\n 2 } }; start -> a }", "s");
  EXPECT_NE(picture.group("node-a").find(R"(>entry / log &quot;\\&quot;; log 1 + 2<)"), std::string::npos)
      << picture.group("node-a");
}

TEST(Diagrams, MarkFaultsWhereTheyAre) {
  const Picture broken(replaced(kFarm, "hungry -[no]-> end", "feed -> sleep"), "live");
  for (const char* id : {"edge-feed-sleep", "node-sleep", "node-hungry"})
    EXPECT_NE(broken.group(id).find(" error\""), std::string::npos) << id;
  EXPECT_EQ(broken.group("node-feed").find(" error\""), std::string::npos);
  EXPECT_NE(broken.svg.find("has no edge for `no`"), std::string::npos);
}

TEST(Diagrams, KeepTheirLayoutWhenLinesAreAddedThatChangeNoEdge) {
  const Picture before(kFarm, "live", false),
      after(replaced(kFarm, "start -> hungry", "// why\nnode feed = feed\nstart -> hungry"), "live", false);
  EXPECT_EQ(after.svg, before.svg);
}

TEST(Diagrams, GiveAnEdgeToOrFromAnEnclosingStateOneArrowhead) {
  for (const std::string rule : {"inner -[chance(0.5)]-> outer", "outer -[chance(0.5)]-> inner"}) {
    const Picture picture("states s { state outer { state inner; start -> inner }; start -> outer; " + rule + " }",
                          "s");
    std::size_t arrowheads = 0;
    for (std::size_t at = 0; (at = picture.svg.find("class=\"edge", at + 1)) != std::string::npos;)
      arrowheads += picture.svg.find("<polygon", at) < picture.svg.find("</g>", at);
    EXPECT_EQ(arrowheads, 3) << picture.svg;
    EXPECT_EQ(picture.textOf(rule.starts_with("inner") ? "edge-inner-outer" : "edge-outer-inner"), rule);
  }
}

TEST(Diagrams, KeepTextAsText) {
  const Picture picture(R"(activity graph { node node = log "<b>&amp; ]]> \\N \" é"; start -> node -> end })", "graph");
  EXPECT_NE(picture.group("node-node").find(R"(log &quot;&lt;b&gt;&amp;amp; ]]&gt; \\N \&quot; é&quot;)"),
            std::string::npos)
      << picture.group("node-node");
}

TEST(Diagrams, AreRefusedPastTheLimit) {
  std::string text = "activity big {\n";
  for (std::size_t i = 0; i < diagrams::kMostNodes; ++i) text += fmt::format("node n{} = true\n", i);
  EXPECT_THROW(Picture(text + "}", "big"), diagrams::DiagramError);
}

void expectEveryElement(const Picture& picture) {
  for (const diagrams::Element& element : picture.drawing.elements)
    EXPECT_NE(picture.group(element.id), "") << element.id << picture.drawing.dot;
}

TEST(Diagrams, ShowEveryPartOfAnyMachine) {
  std::mt19937 random(11);
  for (int round = 0; round < 60; ++round)
    expectEveryElement(Picture("agent A {\n" + RandomMachine(random).text() + "}", "m"));
}

TEST(Diagrams, ThatAreTooTangledForLayersAreStillDrawn) {
  std::string text = "activity maze {\nstart -> n0\n";
  for (int i = 0; i < 150; ++i)
    text += fmt::format("node n{0} = true\nn{0} -[yes]-> n{1}\nn{0} -[no]-> n{2}\n", i, (i + 1) % 150, i * 37 % 150);
  const Picture picture(text + "}", "maze");
  EXPECT_NE(picture.drawing.dot.find("layout=fdp"), std::string::npos);
  expectEveryElement(picture);
}

TEST(Diagrams, AreDrawnFromHalfTypedText) {
  for (std::size_t length = 0; length < kFarm.size(); length += 7) {
    const std::string text = kFarm.substr(0, length);
    for (const diagrams::Diagram& diagram : diagrams::listDiagrams(checked(text).model()))
      expectEveryElement(Picture(text, diagram.name));
  }
}

TEST(Diagrams, AreWrittenInTheFormatThatTheFileNames) {
  const TemporaryFolder folder;
  folder.write("farm.muster", kFarm);
  for (const auto& [file, opening] :
       {std::pair{"a.svg", "<?xml"}, {"a.png", "\x89PNG"}, {"a.pdf", "%PDF"}, {"a.dot", "digraph"}}) {
    const Outcome outcome = folder.muster({"diagram", "farm.muster", "mood", "-o", file});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(folder.read(file).starts_with(opening)) << file;
  }
}

TEST(Layout, DoesNotDependOnWhatWasDrawnBefore) {
  const std::string nested = R"(model M
states day {
  state a { state a1; start -> a1 }
  state b { state b1; state b2 { state b3; start -> b3 }; start -> b1 -> b2 }
  state c { state c1; start -> c1 }
  state d { state d1; start -> d1 }
  start -> a; a -[chance(0.5)]-> b; a -[chance(0.5)]-> c; a -[else]-> d
})";
  const std::string first = Picture(nested, "day").svg;
  for (const char* other : {"classes", "Sheep.mood", "Animal.live", "schedule", "Sheep.mood"}) {
    const Picture between(kFarm, other);
    EXPECT_EQ(Picture(nested, "day").svg, first) << "after " << other;
  }
}

}  // namespace
}  // namespace muster::test

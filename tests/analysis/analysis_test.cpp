// Each file in `cases` is a shared opening, then models that each start with a `==== title` line.
// `//! code` marks a line that must get that diagnostic; with `mended`, its first fix must leave no fault.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "lang/analysis/effects.hpp"
#include "lang/base/line_map.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "tests/analysis/checked.hpp"
#include "tests/support/support.hpp"

namespace muster::test {
namespace {

void verifyCase(const std::string& text) {
  std::string expected, found, messages;
  const std::vector<std::string> lines = split(text);
  for (std::size_t line = 0; line < lines.size(); ++line)
    if (const std::size_t mark = lines[line].find("//! "); mark != std::string::npos)
      expected += fmt::format("{} {}\n", line, split(lines[line].substr(mark + 4), ' ')[0]);
  const project::Project project = checked(text);
  const LineMap map(text);
  for (const Diagnostic& diagnostic : project.checked.diagnostics) {
    const std::uint32_t line = map.lineOf(diagnostic.range.begin);
    found += fmt::format("{} {}\n", line, describe(diagnostic.code).name);
    messages += diagnostic.message + "\n";
    if (!map.lineText(line).ends_with("mended")) continue;
    ASSERT_FALSE(diagnostic.fixes.empty()) << diagnostic.message;
    const std::string mended = applyEdits(text, diagnostic.fixes[0].edits);
    EXPECT_EQ(codesOf(checked(mended)), "") << mended;
  }
  EXPECT_EQ(found, expected) << messages;
}

TEST(Analysis, ReportsEachMarkedFaultAndNoOther) {
  const std::vector<std::string> paths = filesUnder("tests/analysis/cases", ".txt");
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    const std::string file = readFile(path), opening = file.substr(0, file.find("===="));
    for (std::size_t begin = opening.size(); begin != std::string::npos;) {
      const std::size_t body = file.find('\n', begin), end = file.find("====", body);
      SCOPED_TRACE(file.substr(begin, body - begin));
      verifyCase(opening + file.substr(body, end - body));
      begin = end;
    }
  }
}

TEST(Analysis, RefusesMovingTogetherOnAnExclusiveGrid) {
  const std::string rest = " }\nagent Ant { step { wander } }\nschedule { together(Ant) }";
  EXPECT_EQ(codesOf(checked("model M\ngrid { width = 3, height = 3" + rest)), "");
  EXPECT_EQ(codesOf(checked("model M\ngrid { width = 3, height = 3, exclusive = true" + rest)), "shared-write");
}

TEST(Analysis, LeavesSchedulingToTheUsersOfAModule) {
  EXPECT_EQ(codesOf(checked("attribute n: int = 0\ncell { step { n += 1 } }\nagent A { step { n += 1 } }")), "");
}

TEST(Analysis, DoesNotPointAtAScheduleThatNobodyWrote) {
  const project::Project project =
      checked("model M\ngrid { width = 1, height = 1 }\nattribute n: int = 0\ncell { step { n += 1 } }");
  ASSERT_EQ(codesOf(project), "shared-write");
  EXPECT_TRUE(project.checked.diagnostics[0].message.starts_with("cells all take their turn at once"));
  EXPECT_TRUE(project.checked.diagnostics[0].notes.empty());
}

TEST(Analysis, FollowsVeryLongChains) {
  constexpr int kLength = 20'000;
  std::string text = "model M\nattribute n: int = 0\ntest asks { a0; return true }\n", edges = "start";
  for (int i = 0; i < kLength; ++i) {
    text += fmt::format("action a{} {{ a{} }}\n", i, i + 1);
    edges += fmt::format(" -> a{0}\na{0}", i);
  }
  text += fmt::format("action a{} {{ n += 1 }}\nactivity all_of_them {{\n{} -> a0\n}}", kLength, edges);
  EXPECT_EQ(codesOf(checked(text)), "impure-test endless-loop");
}

/// Every node has all its edges, so the only possible faults are those that a plain search can confirm.
TEST(Analysis, AgreesWithAPlainSearchOnRandomActivities) {
  std::mt19937 random(3);
  int endlessSeen = 0, unreachableSeen = 0;
  for (int round = 0; round < 300; ++round) {
    const int nodes = 1 + int(random() % 6), end = nodes;
    std::vector<std::vector<bool>> leads(nodes + 1, std::vector<bool>(nodes + 1));
    std::string text = "activity plan {\nstart -> n0\n";
    for (int node = 0; node < nodes; ++node) {
      const bool decides = random() % 2 == 0;
      text += fmt::format("node n{} = {}\n", node, decides ? "chance(0.5)" : "log \"\"");
      for (const char* arrow : decides ? std::vector{"-[yes]->", "-[no]->"} : std::vector{"->"}) {
        const int target = int(random() % (nodes + 1));
        leads[node][target] = leads[node][node] = true;
        text += fmt::format("n{} {} {}\n", node, arrow, target == end ? "end" : fmt::format("n{}", target));
      }
    }
    for (int via = 0; via < nodes; ++via)
      for (int from = 0; from < nodes; ++from)
        for (int to = 0; to <= nodes; ++to) leads[from][to] = leads[from][to] || (leads[from][via] && leads[via][to]);
    bool endless = false, unreachable = false;
    for (int node = 0; node < nodes; ++node) {
      endless |= leads[0][node] && !leads[node][end];
      unreachable |= !leads[0][node];
    }
    const std::string codes = codesOf(checked(text + "}"));
    EXPECT_EQ(codes.contains("endless-loop"), endless) << text;
    EXPECT_EQ(codes.contains("unreachable-node"), unreachable) << text;
    endlessSeen += endless;
    unreachableSeen += unreachable;
  }
  EXPECT_GT(std::min(endlessSeen, unreachableSeen), 30);
}

template <class Set>
std::string namesOf(std::string_view label, const Set& symbols) {
  std::set<std::string_view> sorted;
  for (const model::Symbol* symbol : symbols) sorted.insert(symbol->name);
  std::string names;
  for (const std::string_view name : sorted) names += fmt::format(" {}", name);
  return names.empty() ? "" : fmt::format("{}:{}; ", label, names);
}

std::string summaryOf(const analysis::Effects& effects) {
  return namesOf("reads own", effects.readsOwn) + namesOf("reads", effects.readsOthers) +
         namesOf("writes own", effects.writesOwn) + namesOf("writes", effects.writesOthers) +
         namesOf("adds", effects.adds) + namesOf("queries", effects.queries) + namesOf("locates", effects.locates) +
         namesOf("moves", effects.moves) + namesOf("creates", effects.creates) + namesOf("removes", effects.removes) +
         (effects.addsToOthers ? "+addsToOthers" : "") + (effects.draws ? "+draws" : "");
}

TEST(Effects, OfATurn) {
  const std::string opening = R"(model M
    grid { width = 3, height = 3 }
    attribute deaths: int = 0
    cell { attribute grass: real = 1 }
    agent Prey { attribute fat: real = 1; channel load; <<Supply>> meat { of = fat }; <<Perish>> { on = fat, at_most = 0 }
                 stop { deaths += 1 } }
    schedule { Hunter }
    agent Hunter { attribute top: real = 9; attribute energy: real = 1 clamp 0..9; attribute mate: Prey?; channel load
  )";
  const std::pair<const char*, const char*> cases[] = {
      {"step { energy = top }", "reads own: top; writes own: energy; queries: Hunter; "},
      {"attribute age: int = 0 next age + 1", "reads own: age; writes own: age; queries: Hunter; "},
      {"step { load += 1 }", "adds: load; queries: Hunter; "},
      {"step { mate!.load += 1 }", "reads own: mate; adds: load; queries: Hunter Prey; +addsToOthers"},
      {"step { cell.grass = 0 }", "writes: grass; queries: Cell Hunter; locates: Hunter; "},
      {"step { wander }", "queries: Hunter; locates: Hunter; moves: Hunter; +draws"},
      {"step { remove Prey }", "reads: deaths; writes: deaths; queries: Hunter Prey; removes: Prey; "},
      {"step { remove self }; stop { energy = 0 }", "writes own: energy; queries: Hunter; removes: Hunter; "},
      {"step { create Hunter }; start { top = 2 }", "writes: top; queries: Hunter; locates: Hunter; creates: Hunter; "},
      {"<<Show>> { value = uniform(0, energy) }", "reads own: Show; queries: Hunter; "},
      {"<<Harvest>> { source = Prey.meat, into = energy, percent = 10 }",
       "reads own: Harvest energy; reads: deaths fat; writes own: energy; writes: deaths fat; queries: Hunter Prey; "
       "locates: Hunter Prey; removes: Prey; "},
      {"<<Move>> { source = Cell.grass }",
       "reads own: Move; reads: grass; queries: Cell Hunter; locates: Cell Hunter; moves: Hunter; +draws"},
  };
  for (const auto& [members, expected] : cases) {
    const project::Project project = checked(opening + members + "\n}");
    ASSERT_FALSE(hasErrors(project.checked.diagnostics)) << members << codesOf(project);
    analysis::EffectAnalysis effects(project.model());
    EXPECT_EQ(summaryOf(effects.of(project.model().schedules[0]->phase)), expected) << members;
  }
}

TEST(Effects, OfPrimitivesConcernTheirObjectAndColumns) {
  const TemporaryFolder folder;
  folder.write("cow.hpp", R"(#include <muster/primitives.hpp>
    #include <span>
    struct Cow { MUSTER_ATTRIBUTE double weight = 1; MUSTER_ACTION void grow() { ++weight; }
                 MUSTER_TEST bool fat() const { return weight > 2; } };
    MUSTER_ACTION inline void copy(std::span<const double> from, std::span<double> to) { to[0] = from[0]; })");
  const project::Project project = project::Loader().load({.path = folder.write("m.muster", R"(model M
    use "cow.hpp"
    agent Cow binds Cow { attribute a: real = 0; attribute b: real = 0; action look { if fat { a = weight } } }
    action all_of { copy(Cow.a, Cow.b) }
    schedule { Cow.grow; Cow.look; all_of })")});
  ASSERT_EQ(codesOf(project), "");
  analysis::EffectAnalysis effects(project.model());
  const std::vector<model::Phase>& phases = project.model().schedules[0]->phase.children;
  EXPECT_EQ(summaryOf(effects.of(phases[0])), "reads own: Cow; writes own: Cow; queries: Cow; ");
  EXPECT_EQ(summaryOf(effects.of(phases[1])), "reads own: Cow; writes own: a; queries: Cow; ");
  EXPECT_EQ(summaryOf(effects.of(phases[2])), "reads: a b; writes: b; queries: Cow; ");
  EXPECT_TRUE(effects.of(phases[2]).callsFreeActions);
}

}  // namespace
}  // namespace muster::test

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <set>

#include "lang/editing/forms.hpp"
#include "tests/analysis/checked.hpp"
#include "tests/support/support.hpp"

namespace muster::test {
namespace {

using namespace editing;

const std::string kMembers = R"(grid { width = 3, height = 3 }
enum Season { wet, dry }
attribute season: Season = wet
attribute money: real = 0
/// Gives hay.
action feed { }
action sell { }
action pay(amount: real) { }
test hungry = true
)";

/// A checked text, with ways to point into its last diagram.
struct Open {
  std::string text;
  project::Project project = checked(text);
  Document document{*project.sources.back(), project.model(), FileId{}};
  DiagramAt diagram{std::uint32_t(text.rfind(" plan {"))};

  DeclarationAt last(std::string_view written) const { return DeclarationAt(text.rfind(written)); }
  EdgeAt edge(std::string_view written) const { return EdgeAt(text.find(written, std::size_t(diagram))); }
};

struct Case {
  const char* before;
  std::function<Change(const Open&)> gesture;
  const char* after;
};
#define GESTURE(name, ...) [](const Open& at) { return name(at.document, __VA_ARGS__); }

std::string withLineEnds(std::string_view text, std::string_view lineEnd) {
  std::string changed;
  for (const char character : text) changed += character == '\n' ? lineEnd : std::string_view(&character, 1);
  return changed;
}

void verify(std::string_view opening, std::string_view closing, const std::vector<Case>& cases) {
  for (const Case& one : cases) {
    for (const char* lineEnd : {"\n", "\r\n"}) {
      const auto whole = [&](const char* part) {
        return withLineEnds(fmt::format("{}{}{}", opening, part, closing), lineEnd);
      };
      const Open open{withLineEnds(kMembers, lineEnd) + whole(one.before)};
      const std::string edited = applyEdits(open.text, one.gesture(open).edits);
      EXPECT_EQ(edited.substr(withLineEnds(kMembers, lineEnd).size()), whole(one.after));
    }
  }
}

TEST(Gestures, OnAnActivity) {
  const char* chain = "  start -> feed -> sell -> end // all\n";
  const char* choice = "  start -> hungry\n  hungry -[yes]-> feed -> end\n  hungry -[no]->  end\n";
  verify("activity plan {\n", "}\n",
         {
             {chain, GESTURE(addNode, at.diagram, "hungry"),
              "  node hungry = hungry\n  start -> feed -> sell -> end // all\n"},
             {chain, GESTURE(addNode, at.diagram, "hungry", at.edge("feed")),
              "  start -> feed -> hungry -[yes]-> sell -> end // all\n"},
             {chain, GESTURE(addNode, at.diagram, "feed", at.edge("sell")),
              "  node feed_2 = feed\n  start -> feed -> sell -> feed_2 -> end // all\n"},
             {chain, GESTURE(deleteNode, at.diagram, "feed"), "  start -> sell -> end // all\n"},
             {chain, GESTURE(deleteEdge, at.diagram, at.edge("feed")), "  start -> feed\n  sell -> end // all\n"},
             {chain, GESTURE(connect, at.diagram, "feed", "end"), "  start -> feed -> end\n  sell -> end // all\n"},
             {chain, GESTURE(setOperation, at.diagram, "sell", "pay(2)"),
              "  node pay = pay(2)\n  start -> feed -> pay -> end // all\n"},
             {choice, GESTURE(swapYesAndNo, at.diagram, "hungry"),
              "  start -> hungry\n  hungry -[no]-> feed -> end\n  hungry -[yes]->  end\n"},
             {choice, GESTURE(setOperation, at.diagram, "feed", "sell"),
              "  start -> hungry\n  hungry -[yes]-> sell -> end\n  hungry -[no]->  end\n"},
             {choice, GESTURE(deleteNode, at.diagram, "hungry"), "  feed -> end\n"},
             {choice, GESTURE(reconnect, at.diagram, at.edge("hungry -[no"), "", "feed"),
              "  start -> hungry\n  hungry -[yes]-> feed -> end\n  hungry -[no]->  feed\n"},
             {"  start -> hungry -[yes]-> end\n  feed -> end\n",
              GESTURE(reconnect, at.diagram, at.edge("feed"), "hungry", ""),
              "  node feed = feed\n  start -> hungry -[yes]-> end\n  hungry -[no]-> end\n"},
             {"  node feed = feed\n  start -> season -[wet]-> end\n", GESTURE(connect, at.diagram, "season", "feed"),
              "  start -> season -[wet]-> end\n  season -[dry]-> feed\n"},
             {"  // why\n  start -> end // how\n", GESTURE(deleteEdge, at.diagram, at.edge("start")),
              "  // why\n  // how\n"},
             {"  node rich = money > 1\n  start -> rich\n", GESTURE(setOperation, at.diagram, "rich", "hungry"),
              "  node rich = hungry\n  start -> rich\n"},
         });
}

TEST(Gestures, OnAMachine) {
  const char* flat = "  state a\n  state b\n  start -> a -[hungry]-> b : feed\n";
  const char* nested =
      "  state a\n  /// Gone with it.\n  state b {\n    // Kept.\n    state c\n    start -> c\n  }\n  start -> a\n  a "
      "-> c\n";
  verify("states plan {\n", "}\n",
         {
             {"", GESTURE(addState, at.diagram, ""), "  state new_state\n  start -> new_state\n"},
             {flat, GESTURE(addState, at.diagram, "c", "", true),
              "  state a\n  state b\n  instant state c\n  start -> a -[hungry]-> b : feed\n"},
             {flat, GESTURE(addState, at.diagram, "c", "b"),
              "  state a\n  state b {\n    state c\n    start -> c\n  }\n  start -> a -[hungry]-> b : feed\n"},
             {flat, GESTURE(setGuard, at.diagram, at.edge("a -["), "after 2 steps"),
              "  state a\n  state b\n  start -> a -[after 2 steps]-> b : feed\n"},
             {flat, GESTURE(setEffect, at.diagram, at.edge("start"), "feed; sell"),
              "  state a\n  state b\n  start -> a : { feed; sell }\n  a -[hungry]-> b : feed\n"},
             {flat, GESTURE(setEffect, at.diagram, at.edge("a -["), ""),
              "  state a\n  state b\n  start -> a -[hungry]-> b\n"},
             {flat, GESTURE(setStateCode, at.diagram, "a", "do", "feed"),
              "  state a { do feed }\n  state b\n  start -> a -[hungry]-> b : feed\n"},
             {"  state a { entry feed; do sell }\n", GESTURE(setStateCode, at.diagram, "a", "do", ""),
              "  state a { entry feed }\n"},
             {nested, GESTURE(deleteNode, at.diagram, "b"), "  state a\n  // Kept.\n  start -> a\n"},
             {nested, GESTURE(reconnect, at.diagram, at.edge("a -> c"), "c", "b.end"),
              "  state a\n  /// Gone with it.\n  state b {\n    // Kept.\n    state c\n    start -> c\n    c -> end\n  "
              "}\n  start -> a\n"},
         });
}

TEST(Gestures, OnTheClassDiagram) {
  const char* cow = "agent Cow {\n  attribute age: int = 0\n  step { }\n}\n";
  verify(
      "", "",
      {
          {cow, GESTURE(addAttribute, "Cow", {"fat", "real", "1", "0..9", "fat - 1"}),
           "agent Cow {\n  attribute age: int = 0\n  attribute fat: real = 1 clamp 0..9 next fat - 1\n  step { }\n}\n"},
          {cow, GESTURE(applyStereotype, "Cow", {"Perish", "", {{"on", "age"}, {"at_most", ""}, {"at_least", "20"}}}),
           "agent Cow {\n  attribute age: int = 0\n  step { }\n  <<Perish>> { on = age, at_least = 20 }\n}\n"},
          {"agent Cow { }", GESTURE(addActivity, "Cow", "live"),
           "agent Cow {\n  activity live {\n    start -> end\n  }\n}"},
          {"", GESTURE(addMachine, "", "weather"), "\nstates weather {\n  state idle\n  start -> idle\n}\n"},
          {"", GESTURE(addAttribute, "Cell", {"grass", "real", "0"}), "\ncell {\n  attribute grass: real = 0\n}\n"},
          {"agent Cow { }", GESTURE(addKind, "Calf", "Cow"), "agent Cow { }\n\nagent Calf extends Cow {\n}\n"},
      });
}

TEST(Gestures, ChangeAndDeleteWhatTheClassDiagramShows) {
  const char* age = "  attribute age: int = 0 next age + 1 in 0..9 // years\n";
  const char* perish = "  <<Perish>> { on = fat, at_most = 0, at_least = 9 }\n";
  verify("agent Cow {\n  attribute fat: real = 1\n", "}\n",
         {
             {age, GESTURE(changeDeclaration, at.last("attribute"), {{"type", "real"}, {"clamp", "0..5"}}),
              "  attribute age: real in 0..5 // years\n"},
             {"  attribute age: int\n",
              GESTURE(changeDeclaration, at.last("attribute"),
                      {{"type", "int"}, {"initial", "1"}, {"clamp", "0.."}, {"next", "2"}}),
              "  attribute age: int = 1 clamp 0.. next 2\n"},
             {age, GESTURE(deleteDeclaration, at.last("attribute")), "  // years\n"},
             {perish, GESTURE(changeDeclaration, at.last("<<"), {{"on", "fat"}, {"at_least", "8"}}),
              "  <<Perish>> { on = fat, at_least = 8 }\n"},
             {perish, GESTURE(changeDeclaration, at.last("<<"), {{"own name", "old"}, {"on", "fat"}, {"below", "1"}}),
              "  <<Perish>> old { on = fat, below = 1 }\n"},
             {"  <<Wander>> roam\n", GESTURE(changeDeclaration, at.last("<<"), {{"speed", "2"}}),
              "  <<Wander>> { speed = 2 }\n"},
             {perish, GESTURE(deleteDeclaration, at.last("<<")), ""},
         });
  const char* herd = "abstract agent Cow extends Beast { }\nextend agent Cow { }\nstart { create 5 Cow }\n";
  verify("agent Beast { }\n", "",
         {
             {herd, GESTURE(changeDeclaration, at.last("abstract"), {}),
              "agent Cow { }\nextend agent Cow { }\nstart { create 5 Cow }\n"},
             {"agent Cow { }", GESTURE(changeDeclaration, at.last("agent"), {{"abstract", "on"}, {"parent", "Beast"}}),
              "abstract agent Cow extends Beast { }"},
             {herd, GESTURE(deleteDeclaration, at.last("abstract")), ""},
             {"start { create Beast }", GESTURE(changeDeclaration, at.last("create"), {{"count", "2 * 3"}}),
              "start { create (2 * 3) Beast }"},
             {"start { log 1; create 2 Beast }", GESTURE(deleteDeclaration, at.last("create")), "start { log 1 }"},
             {"probe a = 1 every 2 steps", GESTURE(changeDeclaration, at.last("probe"), {{"value", "2"}}),
              "probe a = 2 every 2 steps"},
         });
}

TEST(Gestures, DeleteAllTheDocumentationOfWhatTheyDelete) {
  for (const auto& [before, after] :
       {std::pair{"/// One.\n/// Two.\nagent Cow { }\nagent Hen { }\n", "agent Hen { }\n"},
        {"// Herd.\n/// One.\n// Why.\nagent Cow { }\nagent Hen { }\n", "// Herd.\n// Why.\nagent Hen { }\n"}}) {
    const Open open{before};
    EXPECT_EQ(applyEdits(before, deleteDeclaration(open.document, open.last("agent Cow")).edits), after);
  }
}

TEST(Gestures, TakeTheModelsOwnNamesBeforeTheBuiltInOnes) {
  const Open open{"agent Harvest { }\nstereotype Move { }\n"};
  EXPECT_EQ(applyEdits(open.text, addPopulation(open.document, "Harvest", "3").edits),
            open.text + "\nstart { create 3 Harvest }\n");
  std::string offered;
  for (const model::Kind* stereotype : stereotypesFor(open.document, "Harvest"))
    if (stereotype->name == "Harvest" || stereotype->name == "Move")
      offered += fmt::format("{} {}; ", stereotype->builtIn ? "built-in" : "own", stereotype->name);
  EXPECT_EQ(offered, "built-in Harvest; own Move; ");
  EXPECT_EQ(addActivity(open.document, "", "schedule").name, "world.schedule");
}

TEST(Gestures, AFormThatIsLeftAsItWasChangesNothingInAnyExample) {
  int forms = 0;
  for (const std::string& path : filesUnder("examples", ".muster")) {
    const project::Project project =
        project::Loader().load({.path = path, .catalogue = [](const auto&) { return nullptr; }, .checkData = false});
    for (const model::Kind* kind : project.model().kinds)
      for (const Declared& declared : declarationsOf(project.model(), *kind)) {
        if (std::size_t(declared.range.file) >= project.sources.size()) continue;
        const Document document{*project.sources[std::size_t(declared.range.file)], project.model(),
                                declared.range.file};
        const DeclarationAt at{declared.range.begin};
        EXPECT_TRUE(changeDeclaration(document, at, formOf(document, at)).edits.empty()) << path << declared.label;
        const std::string rest = applyEdits(document.tree.source.text, deleteDeclaration(document, at).edits);
        EXPECT_LT(rest.size(), document.tree.source.text.size()) << path << declared.label;
        EXPECT_TRUE(syntax::parse({"", rest})->diagnostics.empty()) << path << declared.label;
        ++forms;
      }
  }
  EXPECT_GT(forms, 200);
}

TEST(Gestures, RefuseWhatWouldDamageTheText) {
  const Open open{kMembers + "states plan { state a; start -> a -> end }"};
  const std::function<Change(const Open&)> refused[] = {
      GESTURE(setGuard, at.diagram, at.edge("a ->"), "hungry]-> a; a -[hungry"),
      GESTURE(setGuard, at.diagram, at.edge("a ->"), "money >"),
      GESTURE(setEffect, at.diagram, at.edge("a ->"), "feed } action more {"),
      GESTURE(setEffect, at.diagram, at.edge("a ->"), "feed // and the brace"),
      GESTURE(deleteEdge, at.diagram, EdgeAt{1}),
      GESTURE(connect, at.diagram, "a", "start"),
      GESTURE(connect, at.diagram, "a", "absent"),
      GESTURE(addState, at.diagram, "a"),
      GESTURE(addState, at.diagram, "two words"),
      GESTURE(addKind, "Season"),
      GESTURE(addAttribute, "", {"size", "int", "1; action more { }"}),
      GESTURE(applyStereotype, "Cell", {"Absent"}),
  };
  for (const auto& gesture : refused) EXPECT_THROW(gesture(open), Refusal) << &gesture - refused;
  const Open broken{kMembers + "states plan { state a; start -> }"};
  EXPECT_THROW(addState(broken.document, broken.diagram, "b"), Refusal);
}

TEST(Gestures, OfferJustTheOperationsThatFit) {
  const Open open{kMembers +
                  "agent Animal { test old = false }\nagent Cow extends Animal {\n"
                  "activity plan { start -> hungry -[yes]-> feed -> season -[wet]-> end } }"};
  for (const auto& [node, expected] : {std::pair{"hungry", "Animal.old world.hungry "},
                                       {"season", "world.season "},
                                       {"feed", "world.feed world.sell .wander "}}) {
    std::string offered;
    for (const Choice& choice : choicesFor(open.document, open.diagram, node))
      offered += fmt::format("{}.{} ", choice.owner, choice.name);
    EXPECT_EQ(offered, expected);
  }
  const Choice feed = choicesFor(open.document, open.diagram, Wanted::Actions).front();
  EXPECT_EQ(feed.doc, "Gives hay.");
  EXPECT_EQ(feed.code, "action feed { }");
}

using Edges = std::multiset<std::pair<std::string, std::string>>;

/// Whatever is done in whatever order, the text reads, keeps its comments, and has just the edges that were asked for.
TEST(Gestures, DoWhatTheySayInAnyOrder) {
  std::mt19937 random(5);
  for (const char* body : {"{ // one\n  start -> feed -> sell // two\n  // three\n  sell -> end\n}",
                           "{ start -> feed; feed -> end } // one two three"}) {
    std::string text = kMembers + "activity plan " + body;
    Edges expected;
    for (int round = 0; round < 400; ++round) {
      const Open open{text};
      ASSERT_TRUE(open.document.tree.diagnostics.empty()) << text;
      ASSERT_EQ(codesOf(open.project).find("name"), std::string::npos) << text;
      for (const char* word : {"one", "two", "three"})
        ASSERT_GT(text.find(word, text.find("// ", kMembers.size())) + 1, 0) << text;
      const model::Activity& activity = *open.project.model().world->operations.back()->activity;
      Edges edges;
      for (const model::Edge& edge : activity.edges) edges.emplace(edge.from->name, edge.to->name);
      if (!expected.empty()) {
        ASSERT_EQ(edges, expected) << text;
      }

      const std::string node(activity.nodes[random() % activity.nodes.size()]->name);
      const char* member = std::array{"feed", "hungry", "pay(1)", "season"}[random() % 4];
      const model::Edge* edge = activity.edges.empty() ? nullptr : &activity.edges[random() % activity.edges.size()];
      const EdgeAt place{edge ? edge->range.begin : 0};
      const std::string from(edge ? edge->from->name : ""), to(edge ? edge->to->name : "");
      if (edge) edges.erase(edges.find({from, to}));
      try {
        Change change;
        switch (random() % 7) {
          case 0:
            change = addNode(open.document, open.diagram, member, place);
            edges.insert({{from, change.name}, {change.name, to}});
            break;
          case 1:
            change = reconnect(open.document, open.diagram, place, "", node);
            edges.emplace(from, node);
            break;
          case 2: change = deleteEdge(open.document, open.diagram, place); break;
          case 3: change = deleteNode(open.document, open.diagram, node), edges.clear(); break;
          case 4: change = setOperation(open.document, open.diagram, node, member), edges.clear(); break;
          default: change = connect(open.document, open.diagram, node, activity.nodes.back()->name), edges.clear();
        }
        for (std::size_t i = 1; i < change.edits.size(); ++i)
          ASSERT_LT(change.edits[i - 1].range.end, change.edits[i].range.begin);
        text = applyEdits(text, change.edits);
        expected = edges;
      } catch (const Refusal&) {
        expected.clear();
      }
    }
  }
}

}  // namespace
}  // namespace muster::test

// What the checked model and its index hold, beyond the faults.
#include <gtest/gtest.h>

#include "lang/library/library.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "tests/semantics/checking.hpp"

namespace muster::test {
namespace {

using semantics::check;
using semantics::Checked;

template <class Symbols>
std::string namesOf(const Symbols& symbols, std::size_t most = SIZE_MAX) {
  std::string names;
  for (std::size_t place = 0; place < std::min(most, symbols.size()); ++place)
    names += (place == 0 ? "" : " ") + std::string(symbols[place]->name);
  return names;
}

TEST(Types, FollowTheOperands) {
  const std::pair<std::string, std::string> expectations[] = {
      {"1 + 2", "int"},
      {"1 / 2", "real"},
      {"2 ^ 3", "real"},
      {"7 div 2", "int"},
      {"1 + 0.5", "real"},
      {"round(2.5)", "int"},
      {"abs(-1)", "int"},
      {"abs(-1.5)", "real"},
      {"clamp(1, 0, 2.5)", "real"},
      {"max(1, 2, 3)", "int"},
      {"max([1, 2])", "int?"},
      {"mean([1, 2])", "real?"},
      {"sum([1, 2])", "int"},
      {"[1, 2.5]", "list<real>"},
      {"[1, none]", "list<int?>"},
      {"[[], [1]]", "list<list<int>>"},
      {"1..3", "list<int>"},
      {"[[], none]", "list<list<int>?>"},
      {"if true then [] else none", "list<int>?"},
      {"[\"a\": 1][\"a\"]", "int?"},
      {"keys([\"a\": 1])", "list<text>"},
      {"first([1, none])", "int?"},
      {"2 * vec(1, 2)", "vec"},
      {"2020-01-02 - 2020-01-01", "duration"},
      {"(2 days) / (1 hour)", "real"},
      {"2020-01-31 + 1 month", "date"},
      {"if true then 1 else none", "int?"},
      {"first([1]) ?? 0.5", "real"},
      {"[first(Sheep)!, first(Wolf)!]", "list<Animal>"},
      {"first(Animal)?.energy", "real?"},
      {"first(Animal)! as Wolf", "Wolf?"},
      {"Sheep.energy", "list<real>"},
      {"Sheep.id", "list<int>"},
      {"map(s in Sheep where s.energy > 1, s.energy > 2)", "list<bool>"},
      {"min_by(Wolf, it.energy)", "Wolf?"},
  };
  for (const auto& [expression, type] : expectations) {
    const Checked checked = checkText(
        "abstract agent Animal { attribute energy: real = 1 }\nagent Sheep extends Animal\nagent Wolf extends "
        "Animal\nprobe p = " +
        expression);
    ASSERT_EQ(messagesOf(checked), "");
    EXPECT_EQ(semantics::nameOf(checked.model->world->probes[0]->type), type) << expression;
    EXPECT_EQ(brokenPromises(*checked.model), "");
  }
}

semantics::Input farm(semantics::Overrides overrides) {
  semantics::Input input = inputOf({R"(param a: int = 1 in 0..most
    param b: int = 1; param c: int = 1; param d: int = 1; param most: int = 9; param name: text = "x"
    data rain from "rain.csv" { mm: real }
    agent Cow { action graze { } })",
                                    R"(model Farm
    set { b = 2, c = 2, d = 2 }
    scenario dry { c = 3, d = 3, rain = "dry.csv" }
    scenario drier extends dry { a = 20, most = 30 })"});
  input.overrides = std::move(overrides);
  return input;
}

TEST(Overrides, ApplyInOrder) {
  const Checked checked = check(farm({"drier", {{"d", "4"}, {"name", "two words"}}}));
  ASSERT_EQ(messagesOf(checked), "");
  std::vector<std::int64_t> values;
  for (std::size_t place = 0; place < 5; ++place) values.push_back(checked.model->constants[place]->value->integer());
  EXPECT_EQ(values, (std::vector<std::int64_t>{20, 2, 3, 4, 30}));
  EXPECT_EQ(checked.model->constants[5]->value->text(), "two words");
}

TEST(Overrides, TakePathsFromWhereTheyAreWritten) {
  EXPECT_EQ(check(farm({})).model->tables[0]->path, "folder0/rain.csv");
  EXPECT_EQ(check(farm({"dry"})).model->tables[0]->path, "folder1/dry.csv");
  EXPECT_EQ(check(farm({"dry", {{"rain", "my rain.csv"}}})).model->tables[0]->path, "my rain.csv");
}

TEST(Overrides, ThatDoNotFitAreTheCallersFault) {
  const std::pair<semantics::Overrides, std::string> expectations[] = {
      {{"wet"}, "unknown-name|wet\n"},
      {{"", {{"mots", "1"}}}, "unknown-name|mots\n"},
      {{"", {{"a", "10"}}}, "out-of-range|10\n"},
      {{"", {{"a", "1.5"}}}, "type-mismatch|1.5\n"},
      {{"", {{"a", "1 +"}}}, "syntax-error|\n"},
      {{"", {{"", "1"}}}, "unknown-name|\n"},
      {{"", {{"Cow", "1"}}}, "read-only|Cow\n"},
      {{"", {}, "Cow.grase"}, "unknown-name|grase\n"},
      {{"", {}, "(Cow"}, "syntax-error|\n"},
  };
  for (const auto& [overrides, summary] : expectations) {
    const Checked checked = check(farm(overrides));
    EXPECT_EQ(summaryOf(checked), summary) << messagesOf(checked);
    EXPECT_TRUE(checked.wrongOverride) << summary;
  }
}

TEST(Order, FollowsAfterAndBeforeThenUse) {
  const Checked checked = check(inputOf({"start Panels after Network, Absent { }\nstart Roads { }",
                                         "model M\nstart Network { }\nstart Census before Roads { }"}));
  EXPECT_EQ(namesOf(checked.model->starts), "Network Panels Census Roads");
}

TEST(Order, HasADefaultScheduleThatAnOptionReplaces) {
  semantics::Input input = inputOf({"model M\ngrid { width = 2, height = 2 }\nagent A\nagent B extends A\nagent C"});
  const Checked usual = check(input);
  const auto& phases = usual.model->schedules.at(0)->phase.children;
  ASSERT_EQ(phases.size(), 2U);
  EXPECT_EQ(phases[0].form, model::Phase::Form::Together);
  EXPECT_EQ(phases[0].actors.at(0).kind, usual.model->cell);
  ASSERT_EQ(phases[1].actors.size(), 2U);
  EXPECT_EQ(phases[1].actors[1].kind->name, "C");
  input.overrides.schedule = "C | A";
  EXPECT_EQ(check(input).model->schedules.at(0)->phase.children.at(0).form, model::Phase::Form::Parallel);
}

TEST(Kinds, HaveTheirExtensionsLast) {
  const Checked checked =
      check(inputOf({"extend agent Bus { attribute late: int = 0 }",
                     "model M\nagent Bus { attribute own: int = 0 }\nlink Line from Bus to Bus { channel flow }"}));
  ASSERT_EQ(messagesOf(checked), "");
  EXPECT_EQ(namesOf(checked.model->agent->children.at(1)->attributes), "own late");
  EXPECT_EQ(namesOf(checked.model->agent->children.at(2)->attributes), "source target flow");
}

TEST(Machines, ListEachStateBeforeThoseInsideIt) {
  const Checked checked = checkText("states m { state a { state b; start -> b -> end }; state c; start -> a -> c }");
  EXPECT_EQ(namesOf(checked.model->world->machines.at(0)->states), "a b start end c start");
}

TEST(Experiments, HoldTheirValuesAsOptionsTakeThem) {
  const Checked checked = checkText(R"(param rate: real = 0.2; param size: int = 1; param soil: Soil = sand
    enum Soil { sand, clay }; const sizes = [2 * 5, 20]; scenario a { }; scenario b { }
    data rain from "rain.csv"
    experiment e {
      vary rate in 0.1..0.3 by 0.1; vary size in sizes; vary soil in [clay]; vary rain in ["dry.csv"]
      vary scenario in [a, b]; replicates = 3; maximise rate
    })");
  ASSERT_EQ(messagesOf(checked), "");
  const model::Experiment& experiment = *checked.model->experiments.at(0);
  EXPECT_EQ(experiment.replicates, 3);
  EXPECT_TRUE(experiment.goal && experiment.maximises);
  const model::Variation& rate = experiment.variations.at(0);
  EXPECT_EQ((std::vector{rate.low, rate.high, rate.by}), (std::vector{0.1, 0.3, 0.1}));
  std::vector<std::string> choices;
  for (const model::Variation& one : experiment.variations)
    choices.insert(choices.end(), one.choices.begin(), one.choices.end());
  EXPECT_EQ(choices, (std::vector<std::string>{"10", "20", "clay", "folder0/dry.csv", "a", "b"}));
}

TEST(Verifications, SetParamsOnlyWhenChosen) {
  semantics::Input input = inputOf({R"(param n: int = 1; agent A; stereotype S
    verify "one" { run 1 step }
    verify "two" { set { n = 2 }; apply <<S>> to A })"});
  EXPECT_EQ(check(input).model->constants[0]->value->integer(), 1);
  EXPECT_TRUE(check(input).model->lateApplications.empty());
  input.overrides.verification = 1;
  const Checked checked = check(input);
  EXPECT_EQ(messagesOf(checked), "");
  EXPECT_EQ(checked.model->constants[0]->value->integer(), 2);
  EXPECT_EQ(checked.model->lateApplications.size(), 1U);
  EXPECT_EQ(checked.model->verifications.at(1).title, "two");
}

TEST(Watches, SeeWhatTheirPlaceSeesAndNeverFaultTheModel) {
  const std::string text =
      "model M\nagent Cow { attribute mass: real = 1; action eat(n: int) { let a = 1; mass += n; let b = 2 } }\nprobe "
      "herd = count(Cow)";
  const SourceRange place{{}, std::uint32_t(text.find("mass +="))};
  const std::pair<semantics::WatchRequest, std::string> expectations[] = {
      {{"a + n + id", place}, "int"},
      {{"b", place}, "nothing here is named `b`"},
      {{"mass", {}, "Cow"}, "real"},
      {{"mass", {}, "Bull"}, "there is no kind named `Bull`"},
      {{"herd > 1"}, "bool"},
      {{"mass = 2", place, "", true}, "assignment"},
      {{"mass = 2", place}, "expected the end"},
      {{"eat(1)", place, "", true}, "an assignment"},
      {{"create Cow"}, "would change the run"},
      {{"vacant"}, "needs a space"},
      {{"cell_at(vec(1, 1))"}, "needs a space"},
  };
  semantics::Input input = inputOf({text});
  input.wantsIndex = false;
  for (const auto& [request, outcome] : expectations) input.watches.push_back(request);
  const Checked checked = check(input);
  EXPECT_EQ(messagesOf(checked), "");
  for (std::size_t i = 0; i < std::size(expectations); ++i) {
    const model::Watch& watch = checked.model->watches.at(i);
    const std::string outcome = watch.value               ? semantics::nameOf(watch.value->type)
                                : watch.statement.empty() ? watch.error
                                                          : "assignment";
    EXPECT_NE(outcome.find(expectations[i].second), std::string::npos) << expectations[i].first.text << ": " << outcome;
  }
}

TEST(Library, ParsesAndDocumentsEveryName) {
  EXPECT_TRUE(library::tree()->diagnostics.empty());
  const Checked checked = checkText("");
  EXPECT_EQ(messagesOf(checked), "");
  for (const model::Symbol* symbol : checked.index->globals) EXPECT_NE(symbol->doc, "") << symbol->name;
  for (const auto& [owner, symbol] : checked.index->builtinMembers) EXPECT_NE(symbol->doc, "") << symbol->name;
  for (const model::Kind* kind : checked.model->kinds)
    for (const model::Attribute* tag : kind->attributes) EXPECT_NE(tag->doc, "") << tag->name;
}

TEST(Library, KnowsWhichFunctionsDraw) {
  for (const char* name : {"chance", "random", "beta"}) EXPECT_TRUE(library::drawsAtRandom(name)) << name;
  for (const char* name : {"atan2", "vec", "count"}) EXPECT_FALSE(library::drawsAtRandom(name)) << name;
}

semantics::Input withCatalogue(const std::string& text, std::vector<primitives::Fault> faults = {}) {
  using Role = primitives::Member::Role;
  using Kind = primitives::Type::Kind;
  const primitives::Place place{"farm.hpp", 0, 4};
  const primitives::Type real{Kind::Real}, integer{Kind::Int};
  const auto member = [&](Role role, std::string name, std::string owner, primitives::Type type,
                          std::vector<primitives::Parameter> parameters = {}) {
    return primitives::Member{.role = role,
                              .name = std::move(name),
                              .owner = std::move(owner),
                              .parameters = std::move(parameters),
                              .type = std::move(type),
                              .place = place};
  };
  const auto balance = member(Role::Attribute, "balance", "farm::Account", real);
  auto catalogue = std::make_shared<primitives::Catalogue>();
  catalogue->classes = {
      {.name = "farm::Account", .members = {balance}, .unbindable = "it is abstract", .place = place},
      {.name = "farm::Producer",
       .ancestors = {"farm::Account"},
       .members = {balance, member(Role::Action, "sell", "farm::Producer", {}, {{"share", real}}),
                   member(Role::Function, "mood", "farm::Producer", {Kind::Enum, "farm::Mood"}),
                   member(Role::Action, "pay", "farm::Producer", {}, {{"to", {Kind::Object, "farm::Account"}}})},
       .place = place}};
  catalogue->enums = {{.name = "farm::Mood", .values = {"calm", "worried"}, .place = place}};
  catalogue->functions = {member(Role::Action, "flow", "", {},
                                 {{"from", {Kind::List, "", {integer}}}, {"out", {Kind::List, "", {real}, true}}})};
  catalogue->faults = std::move(faults);
  semantics::Input input = inputOf({"model M\n" + text});
  input.cppFiles = {"farm.hpp"};
  input.cppSources = {std::make_shared<SourceFile>(SourceFile{"farm.hpp", "code"})};
  input.catalogue = catalogue;
  return input;
}

TEST(Primitives, BecomeMembers) {
  const Checked checked = check(withCatalogue(R"(abstract agent Account binds farm::Account
    agent Producer extends Account binds farm::Producer { step { if mood == worried { sell(1); pay(self) } } }
    link Debt between Producer
    step { flow(Debt.source, Producer.balance) })"));
  ASSERT_EQ(messagesOf(checked), "");
  const model::Kind* producer = checked.model->agent->children.at(1)->children.at(0);
  EXPECT_EQ(namesOf(producer->attributes), "");
  EXPECT_EQ(namesOf(producer->operations), "sell mood pay");
  EXPECT_EQ(semantics::signatureOf(*producer->operations[2]), "action pay(to: Account)");
  EXPECT_EQ(checked.model->world->steps[0][0]->value->operands[1]->op, model::Op::ColumnPlaces);
  EXPECT_EQ(brokenPromises(*checked.model), "");
}

TEST(Primitives, ThatAreMisusedGiveOneMessage) {
  const std::pair<std::string, std::string> expectations[] = {
      {"agent P binds Producer { step { sell(1) } }", "unknown-class|Producer\n"},
      {"agent P binds farm::Account", "invalid-primitive|farm::Account\n"},
      {"agent P binds farm::Producer { action sell { } }", "duplicate-name|sell\n"},
      {"agent P binds farm::Producer { step { pay(first(Q)!) } }; agent Q", "type-mismatch|first(Q)!\n"},
      {"agent P binds farm::Producer { attribute balance: real = 5 clamp 0..9; step { var xs = [1.5]; flow([1], xs) } "
       "}",
       ""},
      {"agent P binds farm::Producer { attribute balance: int in 0..9 }", "type-mismatch|int\n"},
      {"step { let xs = [1.5]; flow([1], xs) }", "read-only|xs\n"},
      {"step { flow([1], [2.5]) }", "type-mismatch|[2.5]\n"},
      {"agent P binds farm::Producer; abstract agent Q extends P binds farm::Account", "invalid-kind|farm::Account\n"},
  };
  for (const auto& [text, summary] : expectations) EXPECT_EQ(summaryOf(check(withCatalogue(text))), summary);
  const primitives::Place place{"farm.hpp", 0, 4};
  EXPECT_EQ(summaryOf(check(withCatalogue("agent P binds Lost { step { lost } }", {{"cpp-error", "broken", place}}))),
            "cpp-error|code\n");
  EXPECT_EQ(summaryOf(check(withCatalogue("step { lost; other }", {{"invalid-primitive", "private", place, "lost"}}))),
            "unknown-name|other\ninvalid-primitive|code\n");
}

TEST(Index, KnowsWhatMayFollowInHalfTypedCode) {
  const std::string text = R"(model M
    grid { width = 3, height = 3 }
    enum Season { dry, wet }
    agent Wolf {
      attribute energy: real = 1
      <<Perish>> { /*tags*/ }
      action hunt(range: int) {
        for prey in Wolf { let far = 1; prey./*agent*/ }
        let near = count(Wolf where it.position./*vec*/)
        if Season./*enum*/ { /*names*/ }
        log clock./*clock*/
      }
    })";
  const auto offset = [&](const std::string& mark) { return std::uint32_t(text.find("/*" + mark)); };
  std::string blank = text;
  for (std::size_t at = 0; (at = blank.find("/*")) != std::string::npos;) {
    const std::size_t size = blank.find("*/", at) + 2 - at;
    blank.replace(at, size, size, ' ');
  }
  const Checked checked = checkText(blank);
  const semantics::Index& index = *checked.index;
  EXPECT_EQ(namesOf(semantics::tagsAt(index, {}, offset("tags"))), "on at_most at_least");
  EXPECT_EQ(namesOf(semantics::membersAt(index, {}, offset("agent")), 3), "energy hunt id");
  EXPECT_EQ(namesOf(semantics::membersAt(index, {}, offset("vec"))), "x y");
  EXPECT_EQ(namesOf(semantics::membersAt(index, {}, offset("enum"))), "dry wet");
  EXPECT_EQ(namesOf(semantics::membersAt(index, {}, offset("clock"))), "step now length");
  EXPECT_EQ(namesOf(semantics::namesAt(*checked.model, index, {}, offset("names")), 4), "near range energy hunt");
}

TEST(Index, LinksEveryUseToItsDeclaration) {
  const std::string text =
      "agent Cow {\n/// Kilograms.\nattribute mass: real = 1\nstep { mass += 1 } }\n"
      "probe p = sum(cow in Cow where cow.mass > 2, cow.mass)";
  const Checked checked = checkText(text);
  const auto at = [&](std::size_t offset) { return semantics::referenceAt(*checked.index, {}, offset); };
  EXPECT_EQ(at(text.rfind("mass"))->symbol->doc, "Kilograms.");
  EXPECT_TRUE(at(text.find("mass +="))->writes);
  EXPECT_FALSE(at(text.rfind("mass"))->writes);
  EXPECT_TRUE(at(text.find("cow in"))->declares);
  EXPECT_EQ(at(text.find("cow.mass"))->symbol, at(text.find("cow in"))->symbol);
  EXPECT_EQ(at(text.rfind("cow"))->symbol, at(text.find("cow in"))->symbol);
  EXPECT_EQ(at(text.find("+=")), nullptr);
}

}  // namespace
}  // namespace muster::test

#include <fmt/core.h>

#include "lang/syntax/parser.hpp"

namespace muster::syntax {

using enum TokenKind;

namespace {

struct Modifier {
  std::string_view word;
  Flag flag;
  std::string_view precedes;  ///< The words that it fits, each between spaces.
};

constexpr Modifier kModifiers[] = {
    {"abstract", Flag::Abstract, " agent link stereotype action test function "},
    {"unplaced", Flag::Unplaced, " agent "},
    {"extend", Flag::Extend, " agent link stereotype "},
    {"key", Flag::Key, " attribute "},
    {"live", Flag::Live, " tag "},
    {"cyclic", Flag::Cyclic, " data "},
};

}  // namespace

std::span<const Parser::Form> Parser::forms() {
  using K = NodeKind;
  static constexpr Form kForms[] = {
      {"attribute", K::Attribute, &Parser::readValue, true, false},
      {"action", K::Action, &Parser::readOperation, true, false},
      {"test", K::Test, &Parser::readOperation, true, false},
      {"function", K::Function, &Parser::readOperation, true, false},
      {"activity", K::Activity, &Parser::readActivity, true, false},
      {"states", K::States, &Parser::readStates, true, false},
      {"start", K::Start, &Parser::readOrdered, false, false},
      {"step", K::Step, &Parser::readBlock, false, false},
      {"stop", K::Stop, &Parser::readBlock, false, false},
      {"probe", K::Probe, &Parser::readProbe, true, false},
      {"tag", K::Tag, &Parser::readValue, true, false},
      {"channel", K::Channel, &Parser::readNothing, true, false},
      {"constraint", K::Constraint, &Parser::readConstraint, false, false},
      {"agent", K::Agent, &Parser::readKind, true, true},
      {"stereotype", K::Stereotype, &Parser::readKind, true, true},
      {"link", K::Link, &Parser::readKind, true, true},
      {"cell", K::Cell, &Parser::readCell, false, true},
      {"model", K::Model, &Parser::readNothing, true, true},
      {"use", K::Use, &Parser::readPath, false, true},
      {"param", K::Param, &Parser::readValue, true, true},
      {"const", K::Const, &Parser::readValue, true, true},
      {"enum", K::Enum, &Parser::readEnum, true, true},
      {"set", K::Set, &Parser::readValues, false, true},
      {"scenario", K::Scenario, &Parser::readScenario, true, true},
      {"schedule", K::Schedule, &Parser::readOrdered, false, true},
      {"clock", K::Clock, &Parser::readValues, false, true},
      {"grid", K::Grid, &Parser::readValues, false, true},
      {"plane", K::Plane, &Parser::readValues, false, true},
      {"data", K::Data, &Parser::readData, true, true},
      {"raster", K::Raster, &Parser::readData, true, true},
      {"chart", K::Chart, &Parser::readChart, false, true},
      {"experiment", K::Experiment, &Parser::readExperiment, true, true},
      {"verify", K::Verify, &Parser::readVerify, false, true},
  };
  return kForms;
}

const Parser::Form* Parser::formOf(std::string_view word) {
  for (const Form& form : forms())
    if (form.word == word) return &form;
  return nullptr;
}

Node* Parser::topLevel() { return declaration(false); }
Node* Parser::member() { return declaration(true); }

std::uint16_t Parser::modifiers() {
  std::uint16_t flags = 0;
  for (bool more = true; more;) {
    more = false;
    for (const Modifier& modifier : kModifiers) {
      if (!accept(modifier.word)) continue;
      flags |= std::uint16_t(modifier.flag);
      more = true;
    }
  }
  return flags;
}

Node* Parser::declaration(bool inKind) {
  if (at(OpenStereotype)) return application();
  Draft node = open(NodeKind::Error);
  node.flags = modifiers();
  const Form* form = formOf(word());
  if (!form) {
    std::vector<std::string_view> words;
    for (const Form& known : forms())
      if (!inKind || !known.topLevelOnly) words.push_back(known.word);
    for (const Modifier& modifier : kModifiers) words.push_back(modifier.word);
    if (at(CloseBrace) && !inKind) fail("this `}` has no `{` before it", "");
    if (atName() && following() == Colon)
      fail(fmt::format("`{}` needs the word `attribute` before it", word()), fmt::format("attribute {}", word()));
    unknownWord(inKind ? "a member such as `attribute`, `action` or `step`"
                       : "a declaration such as `agent`, `param` or `start`",
                words);
    return close(node);
  }
  if (inKind && form->topLevelOnly) {
    fail(fmt::format("`{}` belongs at the top level of the file, outside all braces", form->word));
    return close(node);
  }
  for (const Modifier& modifier : kModifiers)
    if (node.has(modifier.flag) && !modifier.precedes.contains(fmt::format(" {} ", form->word)))
      fail(fmt::format("`{}` cannot go before `{}`", modifier.word, form->word));
  node.kind = form->kind;
  advance();
  if (form->named) takeName(node, "a name");
  return (this->*form->read)(node);
}

Node* Parser::readNothing(Draft& node) { return close(node); }
Node* Parser::readPath(Draft& node) { return close(node, {plainText("the path of a file, in quotes")}); }
Node* Parser::readValues(Draft& node) { return close(node, {braces(NodeKind::Values, &Parser::value, true)}); }
Node* Parser::readCell(Draft& node) { return close(node, {braces(NodeKind::Members, &Parser::member)}); }
Node* Parser::readBlock(Draft& node) { return close(node, {block()}); }
Node* Parser::readEnum(Draft& node) { return close(node, {braces(NodeKind::Names, &Parser::listedName, true)}); }
Node* Parser::readActivity(Draft& node) { return close(node, {braces(NodeKind::Members, &Parser::activityItem)}); }
Node* Parser::readExperiment(Draft& node) {
  return close(node, {braces(NodeKind::Members, &Parser::experimentItem, true)});
}

Node* Parser::readVerify(Draft& node) {
  inVerify_ = true;
  Node* closed = close(node, {plainText("a title in quotes"), block()});
  inVerify_ = false;
  return closed;
}

Node* Parser::readChart(Draft& node) {
  return close(node, {plainText("a title in quotes"), braces(NodeKind::Names, &Parser::listedName, true)});
}

Node* Parser::readValue(Draft& node) {
  const bool constant = node.kind == NodeKind::Param || node.kind == NodeKind::Const;
  const Node *declared = nullptr, *initial = nullptr, *bounds = nullptr, *next = nullptr;
  if (constant ? accept(Colon) : expect(Colon, "`:` and a type, as in `energy: real`")) declared = type();
  if (constant ? expect(Assign, "`=` and a value") : accept(Assign)) {
    continueLine();
    initial = expressionIn({.inDeclaration = true});
  }
  const auto readNext = [&] {
    if (node.kind == NodeKind::Attribute && !next && accept("next")) next = expressionIn({.inDeclaration = true});
  };
  readNext();
  if (at("in") || (at("clamp") && !constant)) {
    Draft opened = open(NodeKind::Bounds);
    if (at("clamp")) mark(opened, Flag::Clamp);
    advance();
    const Node* range = expressionIn({.inDeclaration = true});
    if (range->kind != NodeKind::Range)
      report({range->begin, range->end}, "expected a range, such as `0..10` or `1..`");
    bounds = close(opened, {range->kind == NodeKind::Range ? range : nullptr});
  }
  readNext();
  return close(node, {declared, initial, bounds, next});
}

Node* Parser::readScenario(Draft& node) {
  const Node* parent = accept("extends") ? name("the name of a scenario") : nullptr;
  return close(node, {braces(NodeKind::Values, &Parser::value, true), parent});
}

Node* Parser::className() {
  Draft node = open(NodeKind::Name);
  std::string qualified;
  do {
    if (!at(Word)) {
      expected("the name of a C++ class");
      return nullptr;
    }
    qualified += fmt::format("{}{}", qualified.empty() ? "" : "::", word());
    advance();
  } while (accept(ColonColon));
  node.text = tree_.arena.keep(qualified);
  node.textEnd = previousEnd_;
  return close(node);
}

Node* Parser::readKind(Draft& node) {
  const Node *parent = nullptr, *bound = nullptr, *first = nullptr, *second = nullptr;
  const bool link = node.kind == NodeKind::Link;
  const std::string_view what = "the name of a kind";
  while (at(Word) && !failed_ && !node.has(Flag::Extend)) {
    if (!parent && accept("extends")) {
      parent = name(what);
    } else if (!bound && node.kind != NodeKind::Stereotype && accept("binds")) {
      bound = className();
    } else if (!first && ((link && accept("between")) || (node.kind == NodeKind::Stereotype && accept("on")))) {
      first = name(what);
    } else if (!first && link && accept("from")) {
      first = name(what);
      if (expect("to")) second = name(what);
    } else {
      constexpr std::string_view kWords[] = {"extends", "binds", "between", "from"};
      unknownWord("`{`", std::span(kWords).first(link ? 4 : 2));
    }
  }
  if (link && !first && !parent && !node.has(Flag::Extend)) expected("`from A to B` or `between A`");
  return close(node, {optionalBraces(NodeKind::Members, &Parser::member), parent, bound, first, second});
}

Node* Parser::readOperation(Draft& node) {
  const Node *parameters = nullptr, *result = nullptr, *body = nullptr;
  if (at(OpenParen)) {
    const Draft opened = open(NodeKind::Parameters);
    const std::size_t mark = pending_.size();
    separated(&Parser::parameter, CloseParen, ")");
    parameters = closeList(opened, mark);
  }
  if (node.kind == NodeKind::Function ? expect(Colon, "`:` and the type of the result") : accept(Colon))
    result = type();
  if (node.has(Flag::Abstract)) {
    if (at(Assign) || at(OpenBrace)) fail("an abstract operation has no body: its subkinds give one");
  } else if (accept(Assign)) {
    continueLine();
    body = node.kind == NodeKind::Action ? statement() : expression();
  } else {
    if (token().kind != OpenBrace) expected("`{` or `=`");
    body = block();
  }
  return close(node, {parameters, result, body});
}

Node* Parser::parameter() {
  Draft node = open(NodeKind::Parameter);
  takeName(node, "the name of a parameter");
  return close(node, {expect(Colon, "`:` and a type, as in `share: real`") ? type() : nullptr});
}

Node* Parser::type() {
  const Nested nested(*this, mode_);
  Draft node = open(NodeKind::Type);
  takeName(node, "a type such as `real`, `int` or `text`");
  if (node.text.empty()) return nullptr;
  const std::size_t first = pending_.size();
  if (accept(Less)) {
    do {
      if (const Node* argument = type()) pending_.push_back(argument);
    } while (accept(Comma));
    if (at(GreaterEqual)) {
      tokens_[at_].kind = Assign;  // As in `list<int>= []`.
    } else {
      expect(Greater, "`>`");
    }
  }
  if (accept(Question)) mark(node, Flag::Optional);
  return closeList(node, first);
}

Node* Parser::readStates(Draft& node) {
  if (accept("at") && expect("random")) mark(node, Flag::AtRandom);
  return close(node, {braces(NodeKind::Members, &Parser::machineItem)});
}

Node* Parser::listedName() { return name("a name"); }

Node* Parser::names(Item item) {
  Draft node = open(NodeKind::Names);
  const std::size_t mark = pending_.size();
  for (bool more = true; more;) {
    if (const Node* one = (this->*item)()) pending_.push_back(one);
    more = accept(Comma);
    if (more) continueLine();
  }
  return closeList(node, mark);
}

Node* Parser::readOrdered(Draft& node) {
  const Node *after = nullptr, *before = nullptr;
  if (atName() && !at("after") && !at("before")) takeText(node);
  for (int pass = 0; pass < 2; ++pass) {
    if (!after && accept("after")) after = names(&Parser::listedName);
    if (!before && accept("before")) before = names(&Parser::listedName);
  }
  const Node* body = node.kind == NodeKind::Start ? block() : braces(NodeKind::Phases, &Parser::phase);
  return close(node, {body, after, before});
}

Node* Parser::readConstraint(Draft& node) {
  const Node* test = expression();
  const bool explained = accept(Comma);
  if (explained) continueLine();
  return close(node, {test, explained ? plainText("a message in quotes") : nullptr});
}

Node* Parser::readData(Draft& node) {
  const Node* path = expect("from") ? plainText("the path of a file, in quotes") : nullptr;
  const Item item = node.kind == NodeKind::Data ? &Parser::field : &Parser::value;
  return close(node, {path, optionalBraces(NodeKind::Members, item, true)});
}

Node* Parser::field() {
  if (following() == Assign) return value();
  Draft node = open(NodeKind::Field);
  if (at(Word)) {
    takeText(node);
  } else {
    expected("the name of a column");
  }
  const Node* declared = expect(Colon, "`:` and a type, as in `rain: real`") ? type() : nullptr;
  return close(node, {declared, at(Text) || at(TextHead) ? plainText("a heading") : nullptr});
}

Node* Parser::readProbe(Draft& node) {
  if (!expect(Assign, "`=` and what to record")) return close(node);
  continueLine();
  const Node* recorded = expression();
  return close(node, {recorded, accept("every") ? expression() : nullptr});
}

Node* Parser::plainText(std::string_view what) {
  if (at(Text)) return textPart();
  if (at(TextHead)) fail("this text cannot hold values; write `\\{` for a brace");
  expected(what);
  return nullptr;
}

Node* Parser::value() {
  Draft node = open(NodeKind::Value);
  if (!at(Word)) {
    expected("a name and its value, as in `size = 10`");
    return nullptr;
  }
  takeText(node);
  if (at(Colon)) fail("a tagged value is written with `=`, as in `size = 10`", " =");
  if (!expect(Assign, "`=` and a value")) return close(node);
  continueLine();
  return close(node, {expression()});
}

Node* Parser::application() {
  Draft node = open(NodeKind::Application);
  if (!expect(OpenStereotype, "a stereotype between `<<` and `>>`")) return nullptr;
  const Node* stereotype = name("the name of a stereotype");
  expect(CloseStereotype, "`>>`");
  const bool endsHere = (at("to") || at("from")) && followingWord() != "to" && followingWord() != "from";
  if (atName() && !endsHere) takeText(node);
  const bool hasValues = token().kind == OpenBrace || (failed_ && !lineBreak_);
  return close(node, {stereotype, hasValues ? braces(NodeKind::Values, &Parser::value, true) : nullptr});
}

Node* Parser::experimentItem() {
  if (following() == Assign) return value();
  Draft node = open(at("vary") ? NodeKind::Vary : NodeKind::Goal);
  if (accept("vary")) {
    takeName(node, "the name of a param");
    const Node* values = expect("in") ? expression() : nullptr;
    return close(node, {values, accept("by") ? expression() : nullptr});
  }
  if (at("minimise") || at("maximise")) {
    takeText(node);
    return close(node, {expression()});
  }
  constexpr std::string_view kWords[] = {"vary", "minimise", "maximise"};
  unknownWord("`vary`, `minimise`, `maximise` or a value such as `replicates = 10`", kWords);
  return nullptr;
}

Node* Parser::activityItem() {
  if (!at("node") || following() != Word) return edges();
  Draft node = open(NodeKind::NodeDefinition);
  advance();
  takeName(node, "a name");
  if (!expect(Assign, "`=` and what the node does")) return close(node);
  continueLine();
  return close(node, {blockOrStatement()});
}

Node* Parser::machineItem() {
  if (following() == Arrow || following() == OpenGuard) return edges();
  if (at("entry") || at("do") || at("exit")) {
    Draft node = open(at("entry") ? NodeKind::Entry : at("do") ? NodeKind::Do : NodeKind::Exit);
    advance();
    return close(node, {blockOrStatement()});
  }
  if (!at("state") && !at("instant")) {
    constexpr std::string_view kWords[] = {"state", "instant", "entry", "do", "exit"};
    if (following() != Word && following() != OpenBrace) return edges();
    unknownWord("a `state`, or an edge such as `resting -> hunting`", kWords);
    return nullptr;
  }
  Draft node = open(NodeKind::State);
  if (accept("instant")) mark(node, Flag::Instant);
  if (expect("state")) takeName(node, "a name");
  return close(node, {optionalBraces(NodeKind::Members, &Parser::machineItem)});
}

Node* Parser::edges() {
  Draft node = open(NodeKind::Edges);
  const std::size_t mark = pending_.size();
  const Node* from = name("an edge such as `start -> feed`");
  if (!from) return nullptr;
  pending_.push_back(from);
  if (!at(Arrow) && !at(OpenGuard)) expected("an arrow, `->` or `-[guard]->`");
  while (at(Arrow) || at(OpenGuard)) {
    const Node* link = arrow();
    pending_.push_back(link);
    const Node* to = name("the name that the arrow leads to");
    if (!to) break;
    pending_.push_back(to);
  }
  if (at(Colon) && !failed_) {
    Draft effect = open(NodeKind::Effect);
    advance();
    const Node* closed = close(effect, {blockOrStatement()});
    pending_.push_back(closed);
  }
  return closeList(node, mark);
}

Node* Parser::arrow() {
  Draft node = open(NodeKind::Arrow);
  if (accept(Arrow)) return close(node);
  const Nested nested(*this, {.bracketed = true});
  advance();
  const Node* guard = nullptr;
  if (at("else")) {
    takeText(node);
    mark(node, Flag::Else);
  } else {
    if (following() != CloseGuard && accept("after")) mark(node, Flag::After);
    guard = expression();
  }
  closeBracket(CloseGuard, "]->");
  return close(node, {guard});
}

}  // namespace muster::syntax

// The gestures on activities and state machines.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lang/base/text.hpp"
#include "lang/editing/sketch.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::editing {
namespace {

using model::Kind;
using model::Operation;
using model::TypeKind;
using syntax::NodeKind;
using Names = std::vector<std::string_view>;

struct Subject {
  const Kind* owner = nullptr;
  const Operation* activity = nullptr;  // Null for a machine.
};

Subject subjectAt(const Document& document, DiagramAt diagram) {
  const auto holds = [&](const model::Symbol* symbol) {
    return model::holds(symbol->range, document.file, std::uint32_t(diagram));
  };
  for (const Kind* kind : document.model.kinds) {
    for (const Operation* operation : kind->operations)
      if (operation->activity && holds(operation)) return {kind, operation};
    if (std::any_of(kind->machines.begin(), kind->machines.end(), holds)) return {kind};
  }
  throw Refusal("there is no activity or state machine at that place any more");
}

std::string_view codeOf(const model::Model& model, const model::Symbol& symbol, bool primitive) {
  const std::string_view text = model.files[std::size_t(symbol.range.file)]->text;
  // Of C++, only the place of the name is known.
  const std::size_t begin =
      primitive ? text.substr(0, symbol.range.begin).find_last_of("\r\n") + 1 : symbol.range.begin;
  const std::size_t end = primitive ? text.find_first_of("\r\n", symbol.range.end) : symbol.range.end;
  return begin <= text.size() ? trimmed(text.substr(begin, end - begin)) : "";
}

Sketch activitySketch(const Document& document, DiagramAt diagram) {
  Sketch sketch(document, diagram);
  if (sketch.isMachine()) throw Refusal("that can be done only in an activity, and this is a state machine");
  return sketch;
}

Sketch machineSketch(const Document& document, DiagramAt diagram) {
  Sketch sketch(document, diagram);
  if (!sketch.isMachine()) throw Refusal("that can be done only in a state machine, and this is an activity");
  return sketch;
}

const syntax::Node& requireState(const Sketch& sketch, std::string_view name) {
  if (const syntax::Node* state = sketch.declared(name)) return *state;
  throw Refusal(fmt::format("`{}` has no state `{}`", sketch.declaration().text(), name));
}

void requireEnds(const Sketch& sketch, std::string_view from, std::string_view to) {
  sketch.require(from);
  sketch.require(to);
  if (lastWordOf(from) == "end") throw Refusal("no edge may leave `end`");
  if (lastWordOf(to) == "start" || (sketch.isMachine() && lastWordOf(to) == "any"))
    throw Refusal(fmt::format("no edge may enter `{}`", lastWordOf(to)));
}

std::string requireNodeCode(std::string_view text) {
  return requirePiece("activity a { node n = ", text, "\n}", "an action or a decision");
}

/// Names a new node of an activity, and gives it a `node` line unless an edge with its member's name is enough.
std::string introduce(Sketch& sketch, std::string_view member, bool connected) {
  const std::string value = requireNodeCode(member);
  const std::string_view head = std::string_view(value).substr(0, value.find('('));
  const std::string name =
      freshName(syntax::isName(head) ? head : "condition", [&](const std::string& one) { return sketch.has(one); });
  if (name != value || !connected)
    sketch.writer().insertAmong(sketch.declaration(), NodeKind::NodeDefinition,
                                fmt::format("node {} = {}", name, value));
  return name;
}

/// The guard that a further edge from a node should have: none unless it is a decision.
std::string_view freeOutcome(const Sketch& sketch, const model::Node* node, const Link* except) {
  const Names outcomes = node && node->decision ? outcomesOf(node->decision->type) : Names{};
  for (const std::string_view outcome : outcomes) {
    const auto takes = [&](const Link& link) {
      return &link != except && link.from == node->name && link.guard == outcome;
    };
    if (std::none_of(sketch.links.begin(), sketch.links.end(), takes)) return outcome;
  }
  if (outcomes.empty()) return "";
  throw Refusal(fmt::format("`{}` already has an edge for each outcome; move or delete one of those", node->name));
}

}  // namespace

Names outcomesOf(const model::Type* type) {
  if (type && type->kind == TypeKind::Bool) return {"yes", "no"};
  Names outcomes;
  if (type && type->kind == TypeKind::Enum)
    for (const model::Symbol* value : type->enumeration->values) outcomes.push_back(value->name);
  return outcomes;
}

const model::Node* nodeNamed(const Document& document, DiagramAt diagram, std::string_view name) {
  const Operation* operation = subjectAt(document, diagram).activity;
  if (!operation) return nullptr;
  for (const model::Node* node : operation->activity->nodes)
    if (node->name == name) return node;
  return nullptr;
}

Change addNode(const Document& document, DiagramAt diagram, std::string_view member, std::optional<EdgeAt> into,
               const model::Type* type) {
  Sketch sketch = activitySketch(document, diagram);
  const std::string name = introduce(sketch, member, into.has_value());
  if (into) {
    const auto link = sketch.linkAt(*into);
    Link onward{.from = name, .to = std::exchange(link->to, name), .line = link->line};
    const std::vector<Choice> choices = choicesFor(document, diagram);
    const auto chosen =
        std::find_if(choices.begin(), choices.end(), [&](const Choice& one) { return one.name == member; });
    if (chosen != choices.end() && chosen->decision) type = chosen->symbol->type;
    if (const Names outcomes = outcomesOf(type); !outcomes.empty()) onward.setGuard(outcomes.front());
    sketch.links.insert(link + 1, std::move(onward));
  }
  return sketch.finish(name);
}

Change addState(const Document& document, DiagramAt diagram, std::string_view name, std::string_view parent,
                bool instant) {
  Sketch sketch = machineSketch(document, diagram);
  const auto taken = [&](const std::string& one) { return sketch.has(one); };
  const std::string made = name.empty() ? freshName("new_state", taken) : requireName(name);
  if (taken(made)) throw Refusal(fmt::format("`{}` already has a `{}`", sketch.declaration().text(), made));
  const syntax::Node& owner = parent.empty() ? sketch.declaration() : requireState(sketch, parent);
  const std::string line = fmt::format("{}state {}", instant ? "instant " : "", made);
  const auto members = membersOf(owner);
  if (std::any_of(members.begin(), members.end(),
                  [](const syntax::Node* one) { return one->kind == NodeKind::State; })) {
    sketch.writer().insertAmong(owner, NodeKind::State, line);
    return sketch.finish(made);
  }
  sketch.writer().append(owner, line);
  const std::string start = parent.empty() ? "start" : fmt::format("{}.start", parent);
  if (std::none_of(sketch.links.begin(), sketch.links.end(), [&](const Link& link) { return link.from == start; }))
    sketch.links.push_back({.from = start, .to = made});
  return sketch.finish(made);
}

Change connect(const Document& document, DiagramAt diagram, std::string_view from, std::string_view to,
               std::string_view guard) {
  Sketch sketch(document, diagram);
  requireEnds(sketch, from, to);
  const model::Node* source = nodeNamed(document, diagram, from);
  if (guard.empty()) guard = freeOutcome(sketch, source, nullptr);
  const bool single = lastWordOf(from) == "start" || (source && source->role != model::Node::Role::Faulty);
  const auto existing = std::find_if(sketch.links.begin(), sketch.links.end(),
                                     [&](const Link& link) { return link.from == from && link.guard == guard; });
  if (single && existing != sketch.links.end()) {
    existing->to = to;
  } else {
    sketch.links.emplace_back(Link{.from = std::string(from), .to = std::string(to)}).setGuard(guard);
  }
  return sketch.finish();
}

Change reconnect(const Document& document, DiagramAt diagram, EdgeAt edge, std::string_view from, std::string_view to) {
  Sketch sketch(document, diagram);
  Link& link = *sketch.linkAt(edge);
  const bool newSource = !from.empty() && from != link.from;
  if (newSource) link.from = from;
  if (!to.empty()) link.to = to;
  requireEnds(sketch, link.from, link.to);
  if (newSource && (!sketch.isMachine() || lastWordOf(from) == "start"))
    link.setGuard(freeOutcome(sketch, nodeNamed(document, diagram, from), &link));
  return sketch.finish();
}

Change deleteEdge(const Document& document, DiagramAt diagram, EdgeAt edge) {
  Sketch sketch(document, diagram);
  sketch.links.erase(sketch.linkAt(edge));
  return sketch.finish();
}

Change deleteNode(const Document& document, DiagramAt diagram, std::string_view node) {
  Sketch sketch(document, diagram);
  sketch.require(node);
  if (!sketch.isMachine() && (node == "start" || node == "end"))
    throw Refusal(fmt::format("every activity has its `{}`", node));
  std::vector<Link> onward;
  std::copy_if(sketch.links.begin(), sketch.links.end(), std::back_inserter(onward),
               [&](const Link& link) { return link.from == node; });
  if (!sketch.isMachine() && onward.size() == 1 && onward[0].guard.empty())
    for (Link& link : sketch.links)
      if (link.to == node) link.to = onward[0].to;
  sketch.drop(node);
  return sketch.finish();
}

Change setGuard(const Document& document, DiagramAt diagram, EdgeAt edge, std::string_view guard) {
  Sketch sketch(document, diagram);
  sketch.linkAt(edge)->setGuard(guard);
  return sketch.finish();
}

Change setEffect(const Document& document, DiagramAt diagram, EdgeAt edge, std::string_view effect) {
  Sketch sketch = machineSketch(document, diagram);
  sketch.linkAt(edge)->effect = trimmed(effect).empty() ? "" : " : " + requireCode(effect);
  return sketch.finish();
}

Change setStateCode(const Document& document, DiagramAt diagram, std::string_view state, std::string_view part,
                    std::string_view code) {
  Sketch sketch = machineSketch(document, diagram);
  if (part != "entry" && part != "do" && part != "exit")
    throw Refusal(fmt::format("a state has `entry`, `do` and `exit`, but no `{}`", part));
  const NodeKind kind = part == "entry" ? NodeKind::Entry : part == "do" ? NodeKind::Do : NodeKind::Exit;
  const syntax::Node& owner = requireState(sketch, state);
  const auto members = membersOf(owner);
  const auto old =
      std::find_if(members.begin(), members.end(), [&](const syntax::Node* one) { return one->kind == kind; });
  const std::string line = trimmed(code).empty() ? "" : fmt::format("{} {}", part, requireCode(code));
  if (old != members.end()) {
    line.empty() ? sketch.writer().erase(**old) : sketch.writer().replace((*old)->begin, (*old)->end, line);
  } else if (!line.empty() && !owner.child(0)) {
    sketch.writer().replace(owner.end, owner.end, fmt::format(" {{ {} }}", line));
  } else if (!line.empty()) {
    const auto earlier = std::find_if(members.rbegin(), members.rend(), [&](const syntax::Node* one) {
      return one->kind >= NodeKind::Entry && one->kind < kind;
    });
    sketch.writer().insertAmong(owner, earlier == members.rend() ? kind : (*earlier)->kind, line);
  }
  return sketch.finish();
}

Change swapYesAndNo(const Document& document, DiagramAt diagram, std::string_view decision) {
  Sketch sketch = activitySketch(document, diagram);
  bool swapped = false;
  for (Link& link : sketch.links) {
    if (link.from != decision || (link.guard != "yes" && link.guard != "no")) continue;
    link.setGuard(link.guard == "yes" ? "no" : "yes");
    swapped = true;
  }
  if (!swapped) throw Refusal(fmt::format("`{}` has no `yes` or `no` edge", decision));
  return sketch.finish(std::string(decision));
}

Change setOperation(const Document& document, DiagramAt diagram, std::string_view node, std::string_view member) {
  Sketch sketch = activitySketch(document, diagram);
  sketch.require(node);
  if (node == "start" || node == "end") throw Refusal(fmt::format("`{}` calls no operation", node));
  const syntax::Node* declaration = sketch.declared(node);
  const std::string_view old = declaration ? document.tree.textOf(*declaration->child(0)) : node;
  if (old == trimmed(member)) return {{}, std::string(node)};
  // A name that the modeller chose stays. One that only repeats the old operation would now mislead.
  if (declaration && (!node.starts_with(old) || !syntax::documentationOf(document.tree, *declaration).empty())) {
    const syntax::Node& value = *declaration->child(0);
    sketch.writer().replace(value.begin, value.end, requireNodeCode(member));
    return sketch.finish(std::string(node));
  }
  const auto touches = [&](const Link& link) { return link.from == node || link.to == node; };
  const std::string name = introduce(sketch, member, std::any_of(sketch.links.begin(), sketch.links.end(), touches));
  for (Link& link : sketch.links) {
    if (link.from == node) link.from = name;
    if (link.to == node) link.to = name;
  }
  sketch.drop(node);
  return sketch.finish(name);
}

Change deleteDiagram(const Document& document, DiagramAt diagram) {
  Sketch sketch(document, diagram);
  Writer& writer = sketch.writer();
  writer.erase(sketch.declaration());
  const auto [owner, activity] = subjectAt(document, diagram);
  // Where it overrides another, those blocks go on to run that one.
  if (!activity || model::findMember(owner->parent, &Kind::operations, activity->name)) return writer.finish();
  for (const model::Block block : owner->steps) {
    const model::Expr* call = block.size() == 1 ? block[0]->value : nullptr;
    if (!call || call->symbol() != activity || call->range.file != document.file) continue;
    for (const syntax::Node* node : syntax::nodesAt(document.tree, call->range.begin))
      if (node->kind == NodeKind::Step) writer.erase(*node);
  }
  return writer.finish();
}

std::vector<Choice> choicesFor(const Document& document, DiagramAt diagram, Wanted wanted) {
  const model::Model& model = document.model;
  const Subject subject = subjectAt(document, diagram);
  std::vector<Choice> choices;
  std::set<std::string_view> seen;
  const auto offer = [&](const model::Symbol& symbol, const Kind& owner, bool callable, bool acts, bool primitive) {
    if (!seen.insert(symbol.name).second || !callable || &symbol == subject.activity) return;
    const bool decides =
        !acts && !outcomesOf(symbol.type).empty() && (subject.activity || symbol.type->kind == TypeKind::Bool);
    if (acts ? wanted != Wanted::Decisions : decides && wanted != Wanted::Actions)
      choices.push_back({symbol.name, decides, owner.name, symbol.doc, codeOf(model, symbol, primitive), &symbol});
  };
  for (const Kind* nearest : {subject.owner, subject.owner->carrier, model.world}) {
    for (const Kind* kind = nearest; kind; kind = kind->parent) {
      for (const Operation* one : kind->operations)
        offer(*one, *kind, one->parameters.empty(), model::acts(one), one->primitive);
      for (const model::Attribute* one : kind->attributes) offer(*one, *kind, true, false, one->primitive);
    }
  }
  const Kind* mover = subject.owner->carrier ? subject.owner->carrier : subject.owner;
  if (model::isPlacedAgent(*mover) && wanted != Wanted::Decisions && !seen.contains("wander"))
    choices.push_back({.name = "wander", .doc = "Moves one step in a random direction."});
  return choices;
}

std::vector<Choice> choicesFor(const Document& document, DiagramAt diagram, std::string_view node) {
  const Sketch sketch = activitySketch(document, diagram);
  std::vector<Choice> choices = choicesFor(document, diagram);
  for (const Link& link : sketch.links) {
    if (link.from != node) continue;
    std::erase_if(choices, [&](const Choice& choice) {
      if (link.guard.empty() || !choice.decision) return link.guard.empty() == choice.decision;
      if (link.guard == "else") return choice.symbol->type->kind != TypeKind::Enum;
      const Names outcomes = outcomesOf(choice.symbol->type);
      return std::find(outcomes.begin(), outcomes.end(), link.guard) == outcomes.end();
    });
  }
  return choices;
}

}  // namespace muster::editing

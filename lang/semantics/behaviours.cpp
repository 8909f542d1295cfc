// Activities and state machines: what their nodes, states and guards stand for.
// Whether the graphs are coherent is for lang/analysis to say.
#include "lang/base/edits.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

using NodeRole = model::Node::Role;

bool isExpression(const Syntax& node) {
  return node.kind >= NodeKind::Integer || node.kind == NodeKind::Name || node.kind == NodeKind::Error;
}

/// The member that an expression does no more than call or read.
const Symbol* soleMember(const Expr* value) {
  const bool isMember = value->op == Op::Call || value->op == Op::SuperCall || value->op == Op::Attribute;
  return isMember && (value->operands[0]->op == Op::Self || value->operands[0]->op == Op::World) ? value->symbol()
                                                                                                 : nullptr;
}

}  // namespace

const Activity* Checker::activity(const Operation& operation, const Syntax& node) {
  NodeList nodes;
  std::vector<Edge> edges;
  nodes_.clear();
  nodes.reserve(node.list(0).size() + 2);
  edges.reserve(node.list(0).size());
  for (const NodeRole role : {NodeRole::Start, NodeRole::End}) {
    model::Node* terminal = make<model::Node>(SymbolKind::Node, nullptr);
    terminal->role = role;
    terminal->name = role == NodeRole::Start ? "start" : "end";
    terminal->range = terminal->nameRange = operation.nameRange;
    nodes_.at(&nodes, terminal->name) = terminal;
    nodes.push_back(terminal);
  }
  for (const Syntax* line : node.list(0)) {
    if (line->kind != NodeKind::NodeDefinition) continue;
    Entry<model::Node>* defined = make<model::Node>(SymbolKind::Node, line);
    if (line->text() == "start" || line->text() == "end") {
      error(Code::DuplicateName, nameAt(*line), "every activity already has its `{}`; give this node another name",
            line->text());
    } else if (declare(nodes_, &nodes, defined)) {
      nodes.push_back(defined);
    }
    if (line->child(0)) defined->definition = textOf(at(*line->child(0)));
    defineNode(*defined, line->child(0));
  }
  for (const Syntax* line : node.list(0)) {
    if (line->kind != NodeKind::Edges) continue;
    const model::Node* from = activityNode(nodes, operation, *line->child(0));
    for (std::size_t place = 1; line->child(place + 1); place += 2) {
      Edge added = edge(from, *line->child(place));
      added.to = from = activityNode(nodes, operation, *line->child(place + 1));
      added.range = {context_.file, line->child(place - 1)->begin, line->child(place + 1)->end};
      edges.push_back(added);
    }
    if (const Syntax* last = line->children().back(); last->kind == NodeKind::Effect)
      error(Code::InvalidEdge, at(*last), "only an edge between states has an effect; in an activity, make it a node");
  }
  Activity* result = arena_.make<Activity>();
  *result = {arena_.copy(nodes), arena_.copy(edges)};
  return result;
}

const model::Node* Checker::activityNode(NodeList& nodes, const Operation& operation, const Syntax& name) {
  if (const auto* known = static_cast<const model::Node*>(nodes_.find(&nodes, name.text()))) {
    Entry<model::Node>& node = entry(known);
    if (node.role == NodeRole::Start || node.role == NodeRole::End) {
      if (node.range == operation.nameRange) node.range = node.nameRange = at(name);
    } else if (const Symbol* meant = node.node->kind == NodeKind::Name ? node.member : known) {
      refer(at(name), meant);
    }
    return known;
  }
  Entry<model::Node>* node = make<model::Node>(SymbolKind::Node, &name);
  node->doc = {};
  nodes_.at(&nodes, name.text()) = node;
  nodes.push_back(node);
  const Symbol* symbol = lookUp(name.text());
  const Operation* called = asOperation(symbol);
  const Builtin* function = asBuiltin(symbol);
  if (!symbol) {
    unknownNode(nodes, name);
  } else if ((called && !called->parameters.empty()) || (function && !function->parameters.empty())) {
    refer(at(name), symbol);
    error(Code::InvalidNode, at(name),
          "`{0}` needs arguments, since it is `{1}`; give them in a line such as `node {0}_some = {0}(...)`",
          name.text(), signatureOf(*symbol));
  } else if (!called && !function && !asAttribute(symbol) && symbol->symbolKind != SymbolKind::Constant) {
    refer(at(name), symbol);
    error(Code::InvalidNode, at(name), "`{}` is neither an action nor a test, so it cannot be a node", name.text());
  } else {
    defineNode(*node, &name);
  }
  node->member = symbol;
  if (symbol) node->doc = symbol->doc;
  return node;
}

void Checker::defineNode(Entry<model::Node>& node, const Syntax* definition) {
  if (!definition) return;
  if (!isExpression(*definition)) {
    node.role = NodeRole::Action;
    node.type = types_.nothing;
    node.action = block(definition);
    return;
  }
  const Expr* value = expression(definition);
  if (failed(value)) return;
  node.type = value->type;
  node.member = soleMember(value);
  const Operation* called = value->op == Op::Call ? asOperation(value->symbol()) : nullptr;
  if (value->type == types_.nothing || value->op == Op::Create || (called && acts(called))) {
    node.role = NodeRole::Action;
    node.action = single(evaluation(value));
  } else if (value->type == types_.boolean || is(value->type, TypeKind::Enum)) {
    node.role = NodeRole::Decision;
    node.decision = value;
    decisions_.push_back(value);
  } else {
    error(Code::InvalidNode, value->range,
          "a node is an action, or a decision that gives true or false or an enum, but {} is {}", quoted(value->range),
          phrase(value->type));
  }
}

void Checker::unknownNode(const NodeList& nodes, const Syntax& name) {
  if (entry(context_.kind).opaque || entry(selfKind()).opaque) return;
  Names candidates;
  if (suggests()) {
    for (const model::Node* node : nodes) candidates.push_back(node->name);
    for (const Symbol* symbol : namesIn(model_, index_, context_.kind)) {
      const Builtin* function = asBuiltin(symbol);
      if (asOperation(symbol) || (function && function->action) ||
          (asAttribute(symbol) && (symbol->type == types_.boolean || is(symbol->type, TypeKind::Enum))))
        candidates.push_back(symbol->name);
    }
  }
  unknown(Code::UnknownName, name,
          fmt::format("{} has no action or test named `{}`",
                      context_.kind == world_ ? "the world" : fmt::format("`{}`", context_.kind->name), name.text()),
          candidates);
}

Edge Checker::edge(const model::Node* from, const Syntax& arrow) {
  Edge result{.from = from, .guardRange = at(arrow)};
  const Syntax* guard = arrow.child(0);
  if (arrow.has(Flag::Else)) {
    result.guard = Edge::Guard::Else;
    result.guardRange = nameAt(arrow);
  }
  if (!guard) return result;
  result.guardRange = at(*guard);
  if (arrow.has(Flag::After)) result.guardRange.begin = arrow.begin + 2;
  const bool plain = guard->kind == NodeKind::Name && !arrow.has(Flag::After);
  const std::string_view written = textOf(result.guardRange);
  result.guard = written == "yes" ? Edge::Guard::Yes : written == "no" ? Edge::Guard::No : Edge::Guard::Name;
  const Enum* choices = from->role == NodeRole::Decision ? from->type->enumeration : nullptr;
  if (!choices || !(plain || (guard->kind == NodeKind::Member && guard->child(0)->text() == choices->name)))
    return result;
  if (const auto* value = static_cast<const EnumValue*>(names_.find(choices, guard->text()))) {
    if (!plain) refer(at(*guard->child(0)), choices);
    refer(nameAt(*guard), value);
    result.guard = Edge::Guard::Name;
    result.enumValue = value->place;
  }
  return result;
}

Symbol* Checker::declareMachine(Entry<Kind>& kind, const Syntax& node) {
  Machine* machine = make<Machine>(SymbolKind::Machine, &node);
  machine->owner = &kind;
  machine->atRandom = node.has(Flag::AtRandom);
  if (addMember(kind, machine)) kind.machines.push_back(machine);
  declareStates(*machine, nullptr, node.list(0));
  return machine;
}

State* Checker::addState(Machine& machine, State* parent, const Syntax& node) {
  State* state = make<State>(SymbolKind::State, &node);
  state->parent = parent;
  (parent ? parent->children : entry(&machine).top).push_back(state);
  return state;
}

void Checker::declareStates(Machine& machine, State* parent, SyntaxList nodes) {
  for (const Syntax* node : nodes) {
    if (node->kind != NodeKind::State) continue;
    State* state = addState(machine, parent, *node);
    state->instant = node->has(Flag::Instant);
    if (node->text() == "start" || node->text() == "end" || node->text() == "any") {
      error(Code::DuplicateName, nameAt(*node),
            "in an edge `{}` has a meaning of its own; give this state another name", node->text());
      machine.faulty = true;
    } else if (!declare(&machine, state)) {
      machine.faulty = true;
    }
    machine.states.push_back(state);
    declareStates(machine, state, node->list(0));
  }
}

void Checker::checkMachine(Entry<Machine>& machine) {
  checkStates(machine, nullptr, machine.node->list(0));
  machine.states.clear();
  const auto list = [&](const std::vector<const State*>& states, const auto& recur) -> void {
    for (const State* state : states) {
      machine.states.push_back(state);
      recur(state->children, recur);
    }
  };
  list(machine.top, list);
}

void Checker::checkStates(Machine& machine, State* parent, SyntaxList nodes) {
  std::size_t next = 0;
  for (const Syntax* node : nodes) {
    if (node->kind == NodeKind::State) {
      checkStates(machine, &entry((parent ? parent->children : entry(&machine).top)[next++]), node->list(0));
    } else if (node->kind == NodeKind::Edges) {
      transitions(machine, parent, *node);
    } else if (node->kind != NodeKind::Error && !parent) {
      error(Code::Misplaced, headOf(*node), "`{}` belongs inside a `state`", textOf(headOf(*node)));
    } else if (node->kind != NodeKind::Error) {
      Behaviour& slot = node->kind == NodeKind::Entry ? parent->entry
                        : node->kind == NodeKind::Do  ? parent->during
                                                      : parent->exit;
      if (slot.text.data())
        error(Code::DuplicateName, headOf(*node),
              "a state has one `{}`; put all its statements between one pair of braces", textOf(headOf(*node)));
      slot = behaviour(node->child(0));
    }
  }
}

void Checker::transitions(Machine& machine, State* parent, const Syntax& node) {
  const State* from = stateNamed(machine, parent, *node.child(0));
  for (std::size_t place = 1; node.child(place + 1); place += 2) {
    const Syntax& arrow = *node.child(place);
    Transition added{.from = from, .otherwise = arrow.has(Flag::Else)};
    added.range = {context_.file, node.child(place - 1)->begin, node.child(place + 1)->end};
    if (added.otherwise) added.guardText = "else";
    if (const Syntax* guard = arrow.child(0)) {
      added.guardText = trimmed(textOf({context_.file, arrow.begin + 2, std::max(guard->end, arrow.begin + 2)}));
      if (arrow.has(Flag::After)) {
        added.after = expect(guard, types_.duration, "after");
        checkSpan(added.after, "`after`", true);
      } else {
        added.guard = expect(guard, types_.boolean);
        decisions_.push_back(added.guard);
      }
    }
    added.to = from = stateNamed(machine, parent, *node.child(place + 1));
    if (const Syntax* effect = node.child(place + 2); effect && effect->kind == NodeKind::Effect)
      added.effect = behaviour(effect->child(0));
    machine.transitions.push_back(added);
  }
}

const State* Checker::findState(const Machine& machine, const Syntax& name) {
  if (const Symbol* state = names_.find(&machine, name.text())) {
    refer(at(name), state);
    return static_cast<const State*>(state);
  }
  Names candidates;
  if (suggests())
    for (const State* state : machine.states) candidates.push_back(state->name);
  candidates.insert(candidates.end(), {"start", "end", "any"});
  unknown(Code::UnknownName, name, fmt::format("`{}` has no state named `{}`", machine.name, name.text()), candidates);
  return nullptr;
}

const State* Checker::stateNamed(Machine& machine, State* parent, const Syntax& name) {
  using enum State::Role;
  const State::Role role = name.text() == "start" ? Start
                           : name.text() == "end" ? End
                           : name.text() == "any" ? Any
                                                  : Ordinary;
  // Each level has its own `start`, `end` and `any`, and the machine one placeholder for each unknown name.
  const void* scope = role == Ordinary ? static_cast<const void*>(&machine.states)
                      : parent         ? &parent->children
                                       : &entry(&machine).top;
  if (const Symbol* made = names_.find(scope, name.text())) return static_cast<const State*>(made);
  const std::size_t said = diagnostics_.size();
  if (const State* declared = role == Ordinary ? findState(machine, name) : nullptr) return declared;
  if (diagnostics_.size() > said && suggests() && !syntaxErrors_)
    diagnostics_.back().fixes.push_back(
        {fmt::format("Create the state `{}`", name.text()),
         {appendInsideBraces(tree(context_.file).source.text, parent ? parent->range : machine.range,
                             fmt::format("state {}", name.text()))}});
  State* state = addState(machine, parent, name);
  state->role = role;
  state->doc = {};
  machine.faulty |= role == Ordinary;
  names_.at(scope, name.text()) = state;
  return state;
}

Behaviour Checker::behaviour(const Syntax* node) {
  if (!node) return {};
  const bool braced = node->kind == NodeKind::Block && !node->children().empty();
  const SourceRange shown =
      braced ? SourceRange{context_.file, node->children().front()->begin, node->children().back()->end} : at(*node);
  return {block(node), node->kind == NodeKind::Block && !braced ? "" : textOf(shown)};
}

}  // namespace muster::semantics

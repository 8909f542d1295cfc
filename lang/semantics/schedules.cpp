// The order of `start` and `schedule` blocks, and the phases of a schedule.
#include <queue>

#include "lang/base/text.hpp"
#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

constexpr std::size_t kMaxActors = 1000;

using Graph = std::vector<std::vector<std::size_t>>;

/// Takes whichever comes first among those that wait for nothing. Those in or after a circle are left out.
std::vector<std::size_t> sortedPlaces(const Graph& later) {
  std::vector<std::size_t> waits(later.size()), order;
  for (const auto& places : later)
    for (const std::size_t place : places) ++waits[place];
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t place = 0; place < later.size(); ++place)
    if (waits[place] == 0) ready.push(place);
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::size_t place : later[order.back()])
      if (--waits[place] == 0) ready.push(place);
  }
  return order;
}

/// One circle among the places that are left, in the order of declaration.
std::vector<std::size_t> circleIn(const Graph& later, const std::vector<bool>& left) {
  std::vector<std::size_t> earlier(later.size()), circle;
  for (std::size_t place = 0; place < later.size(); ++place)
    for (const std::size_t next : later[place])
      if (left[place]) earlier[next] = place;
  std::size_t place = std::find(left.begin(), left.end(), true) - left.begin();
  for (std::size_t steps = 0; steps < later.size(); ++steps) place = earlier[place];
  for (; circle.empty() || place != circle.front(); place = earlier[place]) circle.push_back(place);
  std::sort(circle.begin(), circle.end());
  return circle;
}

}  // namespace

template <class T>
std::vector<const T*> Checker::ordered(const std::vector<const T*>& blocks, const void* scope) {
  for (std::size_t place = blocks.size(); place > 0; --place) places_.at(scope, blocks[place - 1]->name) = place;
  Graph later(blocks.size());
  for (std::size_t place = 0; place < blocks.size(); ++place) {
    const Within within(*this, {.file = blocks[place]->range.file});
    for (const bool after : {true, false}) {
      for (const Syntax* name : entry(blocks[place]).node->list(after ? 1 : 2)) {
        const std::size_t other = places_.find(scope, name->text());
        if (other == 0) continue;
        refer(at(*name), blocks[other - 1]);
        later[after ? other - 1 : place].push_back(after ? place : other - 1);
      }
    }
  }
  std::vector<const T*> result;
  std::vector<bool> left(blocks.size(), true);
  for (const std::size_t place : sortedPlaces(later)) {
    result.push_back(blocks[place]);
    left[place] = false;
  }
  if (result.size() == blocks.size()) return result;
  const std::vector<std::size_t> circle = circleIn(later, left);
  Names names;
  for (const std::size_t place : circle)
    names.push_back(blocks[place]->name.empty() ? textOf(blocks[place]->nameRange) : blocks[place]->name);
  Diagnostic& diagnostic =
      error(Code::OrderCycle, blocks[circle.front()]->nameRange, "{} {}; remove an `after` or a `before`",
            listOfNames(names), circle.size() == 1 ? "waits for itself" : "wait for each other, so none can go first");
  for (const std::size_t place : std::span(circle).subspan(1))
    diagnostic.notes.push_back({blocks[place]->nameRange, "this is in the circle"});
  return blocks;
}

void Checker::orderBlocks() {
  model_.starts = ordered(model_.starts, &starts_);
  model_.schedules = ordered(model_.schedules, &schedules_);
  if (!model_.schedules.empty() && !input_.overrides.schedule) return;
  Schedule* schedule = make<Schedule>(SymbolKind::Schedule, nullptr);
  if (input_.overrides.schedule) {
    overrideFiles_.push_back(addTree(syntax::parsePhases({"--schedule", *input_.overrides.schedule})));
    const syntax::Tree& parsed = tree(overrideFiles_.back());
    const Within within(*this, {.file = overrideFiles_.back()});
    if (parsed.diagnostics.empty()) schedule->phase = phase(parsed.root->child(0));
    schedule->range = schedule->nameRange = at(*parsed.root);
  } else {
    schedule->phase = defaultPhase();
    schedule->range = schedule->nameRange = {world_->range.file};
  }
  model_.schedules = {schedule};
}

Phase Checker::defaultPhase() const {
  const SourceRange range{world_->range.file};
  Phase all{.range = range}, others{.form = Phase::Form::Shuffled, .range = range};
  if (spaceNode_.node)
    all.children.push_back({.form = Phase::Form::Together, .range = range, .actors = {{model_.cell, nullptr, range}}});
  for (const Kind* kind : model_.agent->children)
    if (kind != model_.cell) others.actors.push_back({kind, nullptr, kind->nameRange});
  if (!others.actors.empty()) all.children.push_back(std::move(others));
  return all;
}

Phase Checker::phase(const Syntax* node) {
  using enum Phase::Form;
  if (!node) return {.range = {context_.file}};
  Phase result{.range = at(*node)};
  switch (node->kind) {
    case NodeKind::Name:
    case NodeKind::Member: return {.form = Plain, .range = at(*node), .actors = {actor(*node)}};
    case NodeKind::PhaseCall: return phaseCall(*node);
    case NodeKind::Parallel: result.form = Parallel; [[fallthrough]];
    case NodeKind::Phases:
      for (const Syntax* child : node->children()) result.children.push_back(phase(child));
      return result;
    case NodeKind::Every:
      result.form = Every;
      result.value = expect(node->child(0), types_.duration, "every");
      checkSpan(result.value, "`every`");
      break;
    case NodeKind::Repeat:
      result.form = Repeat;
      result.value = expect(node->child(0), types_.integer, "repeat");
      if (const Known count = known(result.value); count.state == Known::State::Number && count.number < 0)
        error(Code::OutOfRange, result.value->range, "the count of `repeat` must not be negative");
      break;
    case NodeKind::PhaseIf:
      result.form = If;
      result.value = expect(node->child(0), types_.boolean, "if");
      decisions_.push_back(result.value);
      break;
    default: return result;
  }
  result.text = textOf(result.value->range);
  result.children.push_back(phase(node->child(1)));
  if (result.form == If) result.children.push_back(phase(node->child(2)));
  return result;
}

Phase Checker::phaseCall(const Syntax& node) {
  using enum Phase::Form;
  Phase result{.form = node.text() == "shuffled"   ? Shuffled
                       : node.text() == "together" ? Together
                       : node.text() == "up"       ? Up
                                                   : Down,
               .range = at(node)};
  if (node.list(0).size() > kMaxActors)
    error(Code::LimitExceeded, nameAt(node), "a phase names at most {} kinds; let them extend one abstract kind",
          kMaxActors);
  for (const Syntax* name : node.list(0).first(std::min(node.list(0).size(), kMaxActors))) {
    const Actor one = actor(*name);
    const auto overlaps = [&](const Actor& other) {
      return other.operation == one.operation && related(other.kind, one.kind);
    };
    if (one.kind == world_) {
      error(Code::Misplaced, one.range, "`{}` is the world's and runs once, so it stands alone, without `{}`",
            name->text(), node.text());
    } else if (const auto other = std::find_if(result.actors.begin(), result.actors.end(), overlaps);
               other != result.actors.end()) {
      error(Code::DuplicateName, one.range, "{} and {} have agents in common, which would act twice in one phase",
            quoted(other->range), quoted(one.range));
    } else if (one.kind) {
      result.actors.push_back(one);
    }
  }
  if (result.actors.size() < node.list(0).size() || result.actors.empty())
    return {.form = Plain, .range = at(node), .actors = {{.range = at(node)}}};
  if (result.form == Up || result.form == Down) {
    result.along = linksToFollow(node, result);
    if (!result.along) result.form = Plain;
  } else if (node.child(1)) {
    error(Code::Misplaced, at(*node.child(1)), "`along` follows only `up(...)` or `down(...)`");
  }
  return result;
}

/// Its kind is null when it names nothing that can act.
Actor Checker::actor(const Syntax& node) {
  const Syntax& first = node.kind == NodeKind::Member ? *node.child(0) : node;
  const Actor refused{.range = at(node)};
  const Symbol* symbol = findGlobal(first.text());
  const Kind* kind = asKind(symbol);
  if (!symbol) {
    Names candidates;
    if (suggests()) {
      for (const Kind* other : model_.kinds) candidates.push_back(other->name);
      for (const Operation* operation : world_->operations) candidates.push_back(operation->name);
    }
    unknown(Code::UnknownName, first,
            fmt::format("there is no kind, stereotype or action of the world named `{}`", first.text()), candidates);
    return refused;
  }
  refer(nameAt(first), symbol);
  if (kind == model_.agent) {
    everyAgent(kind, at(first));
    return refused;
  }
  if (kind == model_.cell && !hasSpace(at(first))) return refused;
  if (kind && &first == &node) return {kind, nullptr, at(node)};
  if (kind) {
    noteReceiver(node, kind->type, nullptr);
    symbol = findMember(kind, node.text());
    if (!symbol && findBuiltin(Group::Placed, node.text())) {
      error(Code::TypeMismatch, at(node),
            "`{0}` is built in; to schedule it, put it in an action, as in `action roam {{ {0} }}`", node.text());
      return refused;
    }
    if (!symbol && node.text() == "step") {
      error(Code::UnknownName, nameAt(node),
            "a `step` block is part of a turn, which is scheduled by the kind's name alone: `{}`", kind->name);
      return refused;
    }
    if (!symbol) {
      unknownMember({&node, &node}, {.type = kind->type}, kind->name);
      return refused;
    }
    refer(nameAt(node), symbol);
  }
  const Operation* operation = kind || &first == &node ? asOperation(symbol) : nullptr;
  if (operation && acts(operation) && operation->parameters.empty()) return {kind ? kind : world_, operation, at(node)};
  if (operation && acts(operation)) {
    error(Code::WrongArguments, at(node), "`{}` needs arguments; schedule an action that calls it with them",
          node.text());
  } else {
    error(Code::TypeMismatch, at(node), "a phase is a kind, a stereotype or an action, but {} is none of those",
          quoted(at(node)));
  }
  return refused;
}

const Kind* Checker::linksToFollow(const Syntax& node, const Phase& phase) {
  if (const Syntax* name = node.child(1)) {
    const Kind* link = linkNamed(name);
    if (link && !link->directed)
      error(Code::InvalidKind, at(*name), "`{}` has no direction, so nothing is up or down along it", link->name);
    return link && link->directed ? link : nullptr;
  }
  std::vector<const Kind*> directed, fitting;
  Names names;
  for (const Kind* link : model_.kinds) {
    if (link->role != Kind::Role::Link || !link->directed || link->parent->role == Kind::Role::Link) continue;
    if (!entry(link).source || !entry(link).target) return nullptr;
    directed.push_back(link);
    const Kind* acting = isStereotype(phase.actors[0].kind) ? phase.actors[0].kind->carrier : phase.actors[0].kind;
    if (!related(acting, entry(link).source) && !related(acting, entry(link).target)) continue;
    fitting.push_back(link);
    names.push_back(link->name);
  }
  if (directed.size() == 1 || fitting.size() == 1) return directed.size() == 1 ? directed.front() : fitting.front();
  if (fitting.empty()) {
    if (!incomplete_ && !isModule())
      error(Code::InvalidKind, nameAt(node), "`{}` follows links, but no `link ... from ... to ...` joins these agents",
            node.text());
    return nullptr;
  }
  Diagnostic& diagnostic = error(Code::AmbiguousName, at(node), "`{}` could follow {}; say which, as in `along {}`",
                                 node.text(), listOfNames(names, "or"), names.front());
  for (const std::string_view name : names)
    diagnostic.fixes.push_back(
        {fmt::format("Follow `{}`", name), {{{context_.file, node.end, node.end}, fmt::format(" along {}", name)}}});
  return nullptr;
}

}  // namespace muster::semantics

// The part of Tracer that follows statements, expressions and calls.
#include "lang/analysis/trace.hpp"

#include <utility>

#include "lang/library/library.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::analysis {
namespace {

using namespace model;

bool among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// The kind of the agents that a value of this type holds, at any depth.
const Kind* agentsIn(const Type* type) {
  if (!type) return nullptr;
  if (type->agent) return type->agent;
  const Kind* elements = agentsIn(type->element);
  return elements ? elements : agentsIn(type->key);
}

const Kind* topmostBinder(const Kind* kind) {
  while (kind->parent && kind->parent->binds) kind = kind->parent;
  return kind;
}

const primitives::Type* cppParameter(const Expr& call, std::size_t place) {
  const primitives::Member* member = static_cast<const Operation*>(call.symbol())->primitive;
  return member && place > 0 && place <= member->parameters.size() ? &member->parameters[place - 1].type : nullptr;
}

bool holdsObject(const primitives::Type& type) {
  return type.kind == primitives::Type::Kind::Object || (!type.element.empty() && holdsObject(type.element[0]));
}

bool givesPlace(const Expr& creation) {
  return std::any_of(creation.values().begin(), creation.values().end(),
                     [](const NamedValue& given) { return !given.symbol; });
}

Subject subjectFor(const Kind* kind, bool own) {
  return kind->role == Kind::Role::Stereotype ? Subject{kind->carrier, kind, own} : Subject{kind, nullptr, own};
}

}  // namespace

bool isMove(const Expr& expression) {
  return expression.op == Op::Builtin && (expression.text().starts_with("move_") || expression.text() == "wander");
}

const Expr* storedIn(const Expr* target) {
  while (target && (target->op == Op::Index || target->op == Op::Convert ||
                    (target->op == Op::Builtin && among(target->text(), {"x", "y"}))))
    target = target->operands[0];
  return target && (target->op == Op::Attribute || target->op == Op::Column) ? target : nullptr;
}

bool writesArgument(const Expr& call, std::size_t place) {
  const primitives::Type* type = cppParameter(call, place);
  if (!type) return false;
  const bool action = static_cast<const Operation*>(call.symbol())->role == Operation::Role::Action;
  return type->writable || (action && holdsObject(*type) && !type->spelling.starts_with("const "));
}

Tracer::Trace Tracer::of(const Operation& operation) {
  return run(subjectFor(operation.owner, true), [&] { dispatch(operation, self_, operation.nameRange); });
}

Tracer::Trace Tracer::of(const Expr& expression, const Kind& self) {
  return run(subjectFor(&self, true), [&] { follow(&expression); });
}

Tracer::Trace Tracer::of(Block block, const Kind& self) {
  return run(subjectFor(&self, true), [&] { follow(block); });
}

const Symbol* Tracer::storageOf(const Attribute& attribute) {
  if (attribute.primitive) return topmostBinder(attribute.owner);
  return attribute.role == Attribute::Role::Channel ? catalogue().channels.at(attribute.name) : &attribute;
}

Tracer::Trace Tracer::run(Subject self, const std::function<void()>& begin) {
  self_ = self;
  postponed_ = false;
  begin();
  for (std::size_t next = 0; next < queue_.size(); ++next) {
    const std::function<void()> work = std::move(queue_[next]);
    work();
  }
  queue_.clear();
  queued_.clear();
  return std::exchange(trace_, {});
}

void Tracer::later(const void* what, int how, Subject self, bool postponed, std::function<void()> work) {
  if (!self.kind || !queued_.emplace(what, how, self, postponed).second) return;
  queue_.emplace_back([this, self, postponed, work = std::move(work)] {
    self_ = self;
    postponed_ = postponed;
    work();
  });
}

void Tracer::note(Verb verb, Subject subject, SourceRange range, const Symbol* symbol) {
  if (subject.kind) trace_.push_back({verb, subject, symbol, symbol ? symbol->name : "", range, postponed_});
}

Subject Tracer::subjectOf(const Expr* receiver) const {
  receiver = unconverted(receiver);
  if (!receiver) return {};
  if (receiver->op == Op::Self || (receiver->op == Op::World && self_.kind == model_.world)) return self_;
  if (receiver->op == Op::World) return {model_.world};
  const Kind* kind = agentsIn(receiver->type);
  if (!kind) return {};
  Subject subject = subjectFor(kind, false);
  subject.hop = hopOf(receiver);
  return subject;
}

Hop Tracer::hopOf(const Expr* expression) const {
  if (!expression) return {};
  switch (expression->op) {
    case Op::Self: return self_.hop;
    case Op::Local: return hopOfLocal_.contains(expression->symbol()) ? hopOfLocal_.at(expression->symbol()) : Hop{};
    case Op::Convert:
    case Op::Unwrap:
    case Op::AsKind:
    case Op::Where: return hopOf(expression->operands[0]);
    case Op::Query:
      return among(expression->text(), {"first", "last", "pick", "min_by", "max_by", "sorted"})
                 ? hopOf(expression->operands[0])
                 : Hop{};
    case Op::Attribute: {
      if (!among(expression->symbol()->name, {"source", "target"})) return {};
      const Hop link = hopOf(expression->operands[0]);
      return {link.isLink ? link.links : nullptr};
    }
    case Op::Builtin: {
      const bool givesLinks = among(expression->text(), {"outgoing", "incoming"});
      if (!givesLinks && !among(expression->text(), {"successors", "predecessors"})) return {};
      const bool own = self_.own && unconverted(expression->operands[0])->op == Op::Self;
      return own ? Hop{expression->kind(), givesLinks} : Hop{};
    }
    default: return {};
  }
}

void Tracer::follow(Block block) {
  for (const Statement* statement : block) follow(*statement);
}

void Tracer::follow(const Statement& statement) {
  const Expr* value = statement.value;
  if (statement.kind == StatementKind::Evaluate && value && value->op == Op::Create && value->kind()) {
    for (const Expr* count : value->operands) follow(count);
    for (const NamedValue& given : value->values()) follow(given.value);
    return create(*value->kind(), value->range, true, givesPlace(*value));
  }
  follow(value);
  if (statement.local() && !statement.local()->variable) hopOfLocal_[statement.local()] = hopOf(value);
  follow(statement.body());
  follow(statement.otherwise());
  switch (statement.kind) {
    case StatementKind::Assign: {
      const Expr* stored = storedIn(statement.target);
      const bool adds = stored && static_cast<const Attribute*>(stored->symbol())->role == Attribute::Role::Channel &&
                        (statement.combine == Op::Add || statement.combine == Op::Subtract);
      const bool replaces = stored && stored == statement.target && statement.combine == Op::Error;
      follow((adds || replaces) && stored->op == Op::Attribute ? stored->operands[0] : statement.target);
      return assign(stored, adds ? Verb::Add : Verb::Write);
    }
    case StatementKind::Remove: return remove(subjectOf(value), statement.range);
    case StatementKind::Apply:
    case StatementKind::Retract: return change(statement);
    case StatementKind::Expect: return follow(statement.target);
    case StatementKind::Log: return note(Verb::Log, self_, statement.range);
    default: return;
  }
}

void Tracer::assign(const Expr* target, Verb verb) {
  if (!target) return;
  const Subject holder = target->op == Op::Column ? Subject{target->kind()} : subjectOf(target->operands[0]);
  touch(verb, *static_cast<const Attribute*>(target->symbol()), holder, target->range);
}

void Tracer::follow(const Expr* expression) {
  if (!expression || expression->op == Op::Error) return;
  if (expression->local() && expression->op != Op::Builtin)
    hopOfLocal_[expression->local()] = hopOf(expression->operands[0]);
  for (const Expr* operand : expression->operands) follow(operand);
  for (const NamedValue& given : expression->values()) follow(given.value);
  const SourceRange range = expression->range;
  const auto operand = [&](std::size_t place) { return subjectOf(expression->operands[place]); };
  const auto locateAll = [&] {
    for (const Expr* placed : expression->operands) note(Verb::Locate, subjectOf(placed), range);
  };
  switch (expression->op) {
    case Op::Attribute:
      return touch(Verb::Read, *static_cast<const Attribute*>(expression->symbol()), operand(0), range);
    case Op::Column:
    case Op::ColumnPlaces:
      note(Verb::Query, {expression->kind()}, range);
      if (const Attribute* column = asAttribute(expression->symbol()))
        touch(Verb::Read, *column, {expression->kind()}, range);
      return;
    case Op::Call:
    case Op::SuperCall: return call(*expression);
    case Op::Has:
      for (const Applied& applied : applicationsOf(expression->kind()))
        note(Verb::Read, operand(0), range, applied.application->stereotype);
      return note(Verb::Read, operand(0), range, expression->kind());
    case Op::InState:
      for (const Kind* kind : familyOf(ownerOf(expression->symbol())))
        note(Verb::Read, operand(0), range, findMember(kind, &Kind::machines, expression->symbol()->name));
      return;
    case Op::All: return note(Verb::Query, subjectFor(expression->kind(), false), range);
    case Op::Within:
    case Op::Here: return locateAll();
    case Op::Query:
      if (expression->text() == "nearest") locateAll();
      if (among(expression->text(), {"shuffled", "sample", "pick", "min_by", "max_by", "nearest"}))
        note(Verb::Draw, self_, range);
      return;
    case Op::Builtin: return builtin(*expression);
    case Op::Create:
      if (expression->kind()) create(*expression->kind(), range, false, givesPlace(*expression));
      return;
    default: return;
  }
}

void Tracer::touch(Verb verb, const Attribute& attribute, Subject holder, SourceRange range) {
  if (!holder.kind) return;
  if (attribute.role == Attribute::Role::AttributeTag || attribute.role == Attribute::Role::LiveTag)
    return touchThroughTag(verb, attribute, holder, range);
  Subject stored = holder;
  if (attribute.owner->role != Kind::Role::Stereotype || attribute.role == Attribute::Role::Channel)
    stored.stereotype = nullptr;
  note(verb, stored, range, storageOf(attribute));
  trace_.back().name = attribute.name;
  if (verb == Verb::Read) {
    // A stored reference changes when its agent is removed.
    for (const Type* type = attribute.type; type; type = type->element)
      for (const Kind* referred : {type->agent, agentsIn(type->key)}) note(Verb::Query, {referred}, range);
  } else if (attribute.bounds.low || attribute.bounds.high) {
    later(&attribute.bounds, 0, holder, postponed_, [this, &attribute] {
      follow(attribute.bounds.low);
      follow(attribute.bounds.high);
    });
  }
}

/// Such a tag stands for whatever any application of its stereotype gives it.
void Tracer::touchThroughTag(Verb verb, const Attribute& tag, Subject holder, SourceRange range) {
  const auto use = [&](const Expr* value, Subject carrier, bool late) {
    if (!value) return;
    if (tag.role == Attribute::Role::LiveTag) {
      // In `apply`, Self is whoever applied it, who could be anyone.
      for (const Subject self : {carrier, Subject{late ? model_.agent : nullptr}})
        later(value, 0, self, postponed_, [this, value] { follow(value); });
    } else if (const Expr* named = storedIn(value)) {
      later(named, 1 + int(verb), carrier, postponed_,
            [this, verb, named, range] { touch(verb, *static_cast<const Attribute*>(named->symbol()), self_, range); });
    }
  };
  use(tag.initial, holder, false);
  for (const Applied& applied : applicationsOf(holder.stereotype ? holder.stereotype : tag.owner)) {
    if (!related(applied.carrier, holder.kind)) continue;
    const Subject carrier{isA(applied.carrier, holder.kind) ? applied.carrier : holder.kind, holder.stereotype,
                          holder.own};
    for (const NamedValue& given : applied.application->values)
      if (given.name == tag.name) use(given.value, carrier, applied.late);
  }
}

void Tracer::call(const Expr& call) {
  const auto& operation = *static_cast<const Operation*>(call.symbol());
  const Subject receiver = subjectOf(call.operands[0]);
  call.op == Op::SuperCall ? enter(operation, receiver, call.range) : dispatch(operation, receiver, call.range);
  for (std::size_t place = 1; place < call.operands.size(); ++place) {
    const primitives::Type* type = cppParameter(call, place);
    const Verb verb = writesArgument(call, place) ? Verb::Write : Verb::Read;
    if (type && holdsObject(*type)) {
      touchObject(verb, subjectOf(call.operands[place]), call.range);
    } else if (verb == Verb::Write) {
      assign(storedIn(call.operands[place]), verb);
    }
  }
}

const Operation* Tracer::declaredIn(const Kind& kind, std::string_view name) {
  const auto [entry, fresh] = operations_.try_emplace(&kind);
  if (fresh)
    for (const Operation* operation : kind.operations) entry->second.emplace(operation->name, operation);
  const auto found = entry->second.find(name);
  return found == entry->second.end() ? nullptr : found->second;
}

/// Enters the version that the receiver's kind has, and each override in its subkinds.
void Tracer::dispatch(const Operation& operation, Subject receiver, SourceRange range) {
  if (!receiver.kind) return;
  const bool ofStereotype = operation.owner->role == Kind::Role::Stereotype;
  if (!ofStereotype) receiver.stereotype = nullptr;
  const Kind*& varying = ofStereotype ? receiver.stereotype : receiver.kind;
  if (!isA(varying, operation.owner)) varying = operation.owner;

  const Operation* inherited = nullptr;
  for (const Kind* kind = varying; !inherited && kind != operation.owner; kind = kind->parent)
    inherited = declaredIn(*kind, operation.name);
  enter(inherited ? *inherited : operation, receiver, range);

  if (varying->children.empty()) return;
  later(&operation, 1, receiver, postponed_, [this, &operation, root = varying, ofStereotype, range] {
    for (const Kind* subkind : familyOf(root)) {
      if (subkind == root) continue;
      Subject narrowed = self_;
      (ofStereotype ? narrowed.stereotype : narrowed.kind) = subkind;
      if (const Operation* override = declaredIn(*subkind, operation.name)) enter(*override, narrowed, range);
    }
  });
}

void Tracer::enter(const Operation& operation, Subject self, SourceRange range) {
  if (const primitives::Member* member = operation.primitive) {
    const bool action = operation.role == Operation::Role::Action;
    if (member->takesContext) note(Verb::Draw, self_, range);
    if (member->takesContext) note(Verb::Log, self_, range);
    if (!member->owner.empty()) return touchObject(action ? Verb::Write : Verb::Read, self, range);
    if (action) note(Verb::CallFree, self_, range);
    return;
  }
  later(&operation, 0, self, postponed_, [this, &operation] {
    follow(operation.body);
    if (!operation.activity) return;
    for (const Node* node : operation.activity->nodes) {
      follow(node->action);
      follow(node->decision);
    }
  });
}

void Tracer::touchObject(Verb verb, Subject holder, SourceRange range) {
  if (!holder.kind || !holder.kind->binds) return;
  holder.stereotype = nullptr;
  note(Verb::Read, holder, range, topmostBinder(holder.kind));
  if (verb == Verb::Write) note(verb, holder, range, topmostBinder(holder.kind));
}

void Tracer::builtin(const Expr& expression) {
  const std::string_view name = expression.text();
  const SourceRange range = expression.range;
  if (library::drawsAtRandom(name) || name == "wander") note(Verb::Draw, self_, range);
  if (name == "id") return note(Verb::Identify, subjectOf(expression.operands[0]), range);
  if (among(name, {"keys", "values", "without"})) return;
  note(Verb::Query, {agentsIn(expression.type)}, range);
  if (name == "find") {
    if (expression.symbol())
      touch(Verb::Read, *static_cast<const Attribute*>(expression.symbol()), {expression.kind()}, range);
    return;
  }
  if (expression.kind() && expression.kind()->role == Kind::Role::Link) return readLinks(*expression.kind(), range);
  if (name == "vacant") {
    note(Verb::Query, {model_.agent}, range);
    note(Verb::Locate, {model_.agent}, range);
  }
  for (const Expr* operand : expression.operands) note(Verb::Locate, subjectOf(operand), range);
  if (isMove(expression)) move(subjectOf(expression.operands[0]), range);
}

void Tracer::readLinks(const Kind& link, SourceRange range) {
  note(Verb::Query, {.kind = &link, .hop = {.isLink = true}}, range);
  for (const std::string_view end : {"source", "target"})
    if (const Attribute* attribute = findMember(&link, &Kind::attributes, end))
      touch(Verb::Read, *attribute, {&link}, range);
}

void Tracer::move(Subject mover, SourceRange range) {
  note(Verb::Locate, mover, range);
  note(Verb::Move, mover, range);
  if (model_.space && model_.space->exclusive) note(Verb::Locate, {model_.agent}, range);
}

}  // namespace muster::analysis

// Holds checked code against the comments of code.hpp, on which the lowering relies.
#include <fmt/core.h>

#include <set>

#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/types.hpp"
#include "tests/semantics/checking.hpp"

namespace muster::test {
namespace {

using namespace model;
using semantics::is;

class Auditor {
 public:
  explicit Auditor(const Model& model) : model_(model) {}

  std::string run() {
    for (const Constant* constant : model_.constants) typed(constant->value, constant->type);
    for (const Start* start : model_.starts) block(start->body);
    for (const Schedule* schedule : model_.schedules) phase(schedule->phase);
    for (const Kind* one : model_.kinds)
      if (!one->builtIn || one == model_.world || one == model_.cell) kind(*one);
    return broken_;
  }

 private:
  void require(bool kept, SourceRange range, std::string_view promise) {
    if (kept) return;
    broken_ +=
        fmt::format("`{}`: {}\n",
                    model_.files[std::size_t(range.file)]->text.substr(range.begin, range.end - range.begin), promise);
  }

  void kind(const Kind& kind) {
    for (const Attribute* attribute : kind.attributes)
      for (const Expr* value : {attribute->initial, attribute->next})
        if (attribute->role != Attribute::Role::AttributeTag) typed(value, attribute->type);
    for (const Operation* operation : kind.operations) {
      locals_.insert(operation->parameters.begin(), operation->parameters.end());
      result_ = operation->type;
      block(operation->body);
      for (const Node* node : operation->activity ? operation->activity->nodes : std::span<const Node* const>()) {
        require(node->role != Node::Role::Faulty, node->range, "no node is faulty");
        block(node->action);
        expression(node->decision);
      }
    }
    for (const Machine* machine : kind.machines) {
      for (const State* state : machine->states)
        for (const Behaviour& behaviour : {state->entry, state->during, state->exit}) block(behaviour.body);
      for (const Transition& transition : machine->transitions) {
        expression(transition.guard);
        expression(transition.after);
        block(transition.effect.body);
      }
    }
    for (const auto& blocks : {kind.starts, kind.steps, kind.stops})
      for (const Block one : blocks) block(one);
    for (const Application* one : kind.applications) application(*one);
    for (const Probe* probe : kind.probes) expression(probe->value);
  }

  void phase(const Phase& phase) {
    expression(phase.value);
    for (const Actor& actor : phase.actors) require(actor.kind, actor.range, "an actor has a kind");
    for (const Phase& child : phase.children) this->phase(child);
  }

  void application(const Application& application) {
    locals_.insert(application.carrier);
    for (const NamedValue& named : application.values) expression(named.value);
  }

  void block(Block block) {
    for (const Statement* one : block) {
      expression(one->value);
      expression(one->target);
      locals_.insert(one->local());
      if (one->kind == StatementKind::Declare) typed(one->value, one->local()->type);
      if (one->kind == StatementKind::Return) typed(one->value, result_);
      if (one->kind == StatementKind::Assign && one->combine == Op::Error && one->target->op != Op::Index)
        typed(one->value, one->target->type);
      if (one->kind == StatementKind::For || one->kind == StatementKind::IfLet)
        require(one->value->type->element == one->local()->type, one->range, "the local has the element's type");
      if (one->application()) application(*one->application());
      this->block(one->body());
      this->block(one->otherwise());
    }
  }

  void typed(const Expr* value, const Type* type) {
    expression(value);
    if (value) require(value->type == type, value->range, "it has the type of its place");
  }

  void expression(const Expr* value) {
    if (!value) return;
    require(value->op != Op::Error && !is(value->type, TypeKind::Error), value->range, "no fault is left unreported");
    if (value->op == Op::Error) return;
    require(semantics::isSettled(value->type), value->range, "`none` and `[]` are converted");
    locals_.insert(value->local());
    for (const Expr* operand : value->operands) expression(operand);
    for (const NamedValue& named : value->values())
      typed(named.value, named.symbol ? named.symbol->type : named.value->type);
    require(operandsFit(*value), value->range, "the operands have the promised types");
  }

  bool operandsFit(const Expr& value) const {
    const auto type = [&](std::size_t place) { return value.operands[place]->type; };
    switch (value.op) {
      case Op::Local: return locals_.contains(value.symbol());
      case Op::Convert: return type(0) != value.type && semantics::converts(type(0), value.type);
      case Op::Conditional: return type(1) == value.type && type(2) == value.type;
      case Op::Fallback:
        return semantics::unwrapped(type(0)) == semantics::unwrapped(value.type) && is(type(0), TypeKind::Optional) &&
               type(1) == value.type;
      case Op::Chain: return type(0)->element == value.local()->type && type(1) == value.type;
      case Op::In: return is(type(1), TypeKind::Text) || type(0) == (type(1)->key ? type(1)->key : type(1)->element);
      case Op::List:
        return std::all_of(value.operands.begin(), value.operands.end(),
                           [&](const Expr* one) { return one->type == value.type->element; });
      case Op::InState: return !value.text().empty();
      case Op::Call:
      case Op::SuperCall: {
        const auto& parameters = static_cast<const Operation*>(value.symbol())->parameters;
        return std::equal(
            parameters.begin(), parameters.end(), value.operands.begin() + 1, value.operands.end(),
            [](const Local* parameter, const Expr* argument) { return parameter->type == argument->type; });
      }
      default: break;
    }
    if (value.op < Op::And || value.op > Op::GreaterEqual) return true;
    const auto scaled = [&](std::size_t place) {
      return is(type(place), TypeKind::Vec) || is(type(place), TypeKind::Duration);
    };
    return type(0) == type(1) || (value.op < Op::Equal && (scaled(0) || scaled(1)));
  }

  const Model& model_;
  const Type* result_ = nullptr;
  std::set<const Symbol*> locals_;
  std::string broken_;
};

}  // namespace

std::string brokenPromises(const Model& model) { return Auditor(model).run(); }

}  // namespace muster::test

#include "interp/lowering/inspect.hpp"

#include <algorithm>

namespace muster::lowering {

using model::Expr;
using model::Op;
using model::Statement;
using model::StatementKind;

bool anyPart(const Expr& expression, const ExprTest& test) {
  if (test(expression)) return true;
  for (const Expr* operand : expression.operands)
    if (operand && anyPart(*operand, test)) return true;
  return std::any_of(expression.values().begin(), expression.values().end(),
                     [&](const model::NamedValue& given) { return anyPart(*given.value, test); });
}

bool anyStatement(const model::Statement& statement, const std::function<bool(const model::Statement&)>& test) {
  if (test(statement)) return true;
  for (const model::Block block : {statement.body(), statement.otherwise()})
    for (const model::Statement* inner : block)
      if (anyStatement(*inner, test)) return true;
  return false;
}

bool anyPart(const model::Statement& statement, const ExprTest& test) {
  return anyStatement(statement, [&](const model::Statement& each) {
    if (each.application())
      for (const model::NamedValue& given : each.application()->values)
        if (anyPart(*given.value, test)) return true;
    return (each.value && anyPart(*each.value, test)) || (each.target && anyPart(*each.target, test));
  });
}

bool isBuiltin(const Expr& expression, std::string_view name) {
  return expression.op == Op::Builtin && expression.text() == name;
}

bool isMove(const Expr& expression) {
  return expression.op == Op::Builtin && (expression.text().starts_with("move_") || expression.text() == "wander");
}

bool followsLinks(const Expr& set) {
  return isBuiltin(set, "outgoing") || isBuiltin(set, "incoming") || isBuiltin(set, "successors") ||
         isBuiltin(set, "predecessors");
}

bool callsAction(const Expr& expression) {
  if (expression.op != Op::Call && expression.op != Op::SuperCall) return false;
  const auto role = static_cast<const model::Operation*>(expression.symbol())->role;
  return role == model::Operation::Role::Action || role == model::Operation::Role::Activity;
}

bool mayChangeState(const Expr& expression) {
  return anyPart(expression,
                 [](const Expr& part) { return part.op == Op::Create || isMove(part) || callsAction(part); });
}

bool mayChangeStateEarly(const Statement& statement) {
  const auto changes = [](const Expr* each) { return each && mayChangeState(*each); };
  const Expr* value = statement.value;
  // A call that is the whole statement acts only after its arguments are known.
  const bool acts = statement.kind == StatementKind::Evaluate && (value->op == Op::Call || isMove(*value));
  return changes(statement.target) || (acts ? std::ranges::any_of(value->operands, changes) : changes(value));
}

bool mayRemoveAgents(const Statement& statement) {
  if (statement.kind == StatementKind::Remove || statement.kind == StatementKind::Apply ||
      statement.kind == StatementKind::Retract)
    return true;
  return statement.value &&
         anyPart(*statement.value, [](const Expr& part) { return part.op == Op::Create || callsAction(part); });
}

bool mayChangeAgents(const Statement& statement) {
  const auto isPosition = [](const Expr& part) { return isBuiltin(part, "position"); };
  return anyPart(statement, isMove) || anyStatement(statement, [&](const Statement& each) {
           return mayRemoveAgents(each) || each.kind == StatementKind::Run ||
                  (each.kind == StatementKind::Assign && anyPart(*each.target, isPosition));
         });
}

const Expr& withoutWidening(const Expr& expression) {
  if (expression.op != Op::Convert) return expression;
  const model::Type *from = expression.operands[0]->type, *to = expression.type;
  if (from->kind == model::TypeKind::List && to->kind == model::TypeKind::List) {
    from = from->element;
    to = to->element;
  }
  const bool widens = from->kind == model::TypeKind::Agent && to->kind == model::TypeKind::Agent;
  return widens ? withoutWidening(*expression.operands[0]) : expression;
}

Filtered withoutFilters(const Expr& set) {
  const Expr& plain = withoutWidening(set);
  if (plain.op != Op::Where) return {&plain};
  Filtered inner = withoutFilters(*plain.operands[0]);
  inner.filters.push_back(&plain);
  return inner;
}

}  // namespace muster::lowering

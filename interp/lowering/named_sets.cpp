#include "interp/lowering/named_sets.hpp"

#include <algorithm>

#include "interp/lowering/code.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/rewording.hpp"
#include "interp/lowering/sets.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using model::Op;
using model::Statement;
using model::StatementKind;

/// Whether its first operand is a set that it visits.
bool visitsSet(const Expr& expression) {
  return expression.op == Op::Query || expression.op == Op::Where || expression.op == Op::Within ||
         expression.op == Op::Here;
}

struct Uses {
  Uses(const model::Local* name, model::Block later) {
    const ExprTest isName = [&](const Expr& part) { return part.op == Op::Local && part.symbol() == name; };
    for (std::size_t place = 0; place < later.size(); ++place) {
      const int before = count;
      anyStatement(*later[place], [&](const Statement& each) {
        visits += each.kind == StatementKind::For && isName(withoutWidening(*each.value));
        inTags |= each.application() && anyPart(each, isName);
        return false;
      });
      anyPart(*later[place], [&](const Expr& part) {
        count += isName(part);
        visits += visitsSet(part) && isName(withoutWidening(*part.operands[0]));
        if (part.local())
          for (const Expr* each : part.operands.subspan(1)) repeated |= each && anyPart(*each, isName);
        return false;
      });
      if (count > before) statements = later.first(place + 1);
    }
    if (count == 0) return;
    const Statement& last = *statements.back();
    for (const model::Block inner : {last.body(), last.otherwise()})
      nested |= std::ranges::any_of(inner, [&](const Statement* each) { return anyPart(*each, isName); });
  }

  int count = 0, visits = 0;
  bool repeated = false;    ///< One is evaluated for each member of another set.
  bool inTags = false;      ///< Which are lowered in frames of their own.
  bool nested = false;      ///< One is in a block of the last statement.
  model::Block statements;  ///< Up to the last that has one.
};

/// Whether nothing at all changes before the last use.
bool changesNothingFirst(const Uses& uses) {
  const Statement& last = *uses.statements.back();
  const auto onlyDeclares = [](const Statement* each) {
    return each->kind == StatementKind::Declare && !mayChangeState(*each->value);
  };
  return !uses.nested && last.kind != StatementKind::While && !mayChangeStateEarly(last) &&
         std::all_of(uses.statements.begin(), uses.statements.end() - 1, onlyDeclares);
}

/// Whether it is as quick to visit as a list, and only creating, removing and moving agents can change it.
bool isWhole(const Expr& set) {
  return set.op == Op::All || (isBuiltin(set, "neighbours") && withoutWidening(*set.operands[0]).op == Op::Self);
}

bool findsTheSame(Frame& frame, const Expr& set, const Uses& uses) {
  if (!isWhole(set)) return uses.count == 1 && !uses.repeated && changesNothingFirst(uses);
  if (set.op != Op::All && frame.self.population->kind == frame.context.model.cell) return true;
  return changesNothingFirst(uses) ||
         std::ranges::none_of(uses.statements, [](const Statement* each) { return mayChangeAgents(*each); });
}

}  // namespace

int countUses(const model::Local* name, model::Block later) { return Uses(name, later).count; }

bool nameSet(Frame& frame, model::Block remaining) {
  const Statement& statement = *remaining.front();
  if (statement.kind != StatementKind::Declare || statement.local()->variable || !isStreamed(*statement.value) ||
      mayChangeState(*statement.value) || !frame.context.uses("stream-sets"))
    return false;
  const Uses uses(statement.local(), remaining.subspan(1));
  const Expr& set = withoutWidening(*statement.value);
  if (uses.count == 0 || uses.visits != uses.count || uses.inTags || !findsTheSame(frame, set, uses)) return false;
  // A debugger shows the list, where building it draws nothing, opens no index and cannot fail.
  if (frame.context.options.debugging && isWhole(set))
    bindLocal(frame, statement.local(), lower(frame, *statement.value));
  frame.namedSets[statement.local()] = statement.value;
  return true;
}

const Expr& withNamedSet(Frame& frame, const Expr& expression) {
  if (expression.op == Op::Local) {
    const auto named = frame.namedSets.find(static_cast<const model::Local*>(expression.symbol()));
    return named == frame.namedSets.end() ? expression : withNamedSet(frame, *named->second);
  }
  if (frame.namedSets.empty() || !(visitsSet(expression) || expression.op == Op::Convert)) return expression;
  std::vector operands(expression.operands.begin(), expression.operands.end());
  operands[0] = &withNamedSet(frame, *operands[0]);
  return operands[0] == expression.operands[0] ? expression : withOperands(frame.context, expression, operands);
}

}  // namespace muster::lowering

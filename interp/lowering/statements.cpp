#include <algorithm>

#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/fusion.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/named_sets.hpp"
#include "interp/lowering/points.hpp"
#include "interp/lowering/sets.hpp"
#include "interp/lowering/space.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "interp/lowering/verification.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using model::Op;
using model::Statement;
using model::StatementKind;
using model::TypeKind;

constexpr Word kPassesInATurn = 1'000'000'000;

void lowerAssignment(Frame& frame, const Statement& statement) {
  const Expr& target = *statement.target;
  if (changesContainer(statement)) return assignContainer(frame, statement);
  assign(frame, target, [&](const std::function<Value()>& old) {
    if (statement.combine == Op::Error) return lowerOwned(frame, *statement.value);
    if (target.type->kind == TypeKind::Text && statement.value->op == Op::Interpolate)
      return lowerInterpolation(frame, *statement.value, old);
    const Value operand = lower(frame, *statement.value);
    return binaryOperation(frame, statement.combine, old(), operand, target.type);
  });
}

void lowerLoopBody(Frame& frame, model::Block body, ir::Label end) {
  if (frame.context.options.armed) countPass(frame);
  frame.loops.push_back({newLabel(), end});
  lowerBlock(frame, body);
  placeLabel(frame.loops.back().next);
  frame.loops.pop_back();
}

/// `for` takes the members as they are when it starts, so a set is built first if its body could change who is in it.
void lowerFor(Frame& frame, const Statement& statement, const Visit& note) {
  if (Fusion::reduce(frame, statement)) return;
  const Expr& set = withoutWidening(withNamedSet(frame, *statement.value));
  const ir::Label end = newLabel();
  const Visit visit = [&](const Value& member) {
    if (!isStreamed(set)) share(frame.context, member);
    note(member);
    bindLocal(frame, statement.local(), member);
    lowerLoopBody(frame, statement.body(), end);
    frame.inScope.pop_back();
  };
  const Filtered inner = withoutFilters(set.op == Op::Within || set.op == Op::Here ? *set.operands[0] : set);
  const bool steady = isStreamed(set) && inner.filters.empty() && isStreamed(*inner.base) && set.op != Op::Column;
  if (set.op == Op::Range || set.op == Op::Rows || set.op == Op::All || (steady && !mayChangeAgents(statement))) {
    forEach(frame, set, visit);
  } else {
    forEachRemaining(frame, lowerOwned(frame, set), visit);
  }
  placeLabel(end);
}

void lowerWhile(Frame& frame, const Statement& statement) {
  const ir::Label end = newLabel();
  loopWhile([&] { return lower(frame, *statement.value).scalar(); },
            [&] {
              countPass(frame);
              lowerLoopBody(frame, statement.body(), end);
            });
  placeLabel(end);
}

void lowerIf(Frame& frame, const Statement& statement) {
  const Value tested = statement.local() ? lowerOwned(frame, *statement.value) : lower(frame, *statement.value);
  const auto body = [&] {
    if (statement.local()) bindLocal(frame, statement.local(), unwrapped(tested));
    lowerBlock(frame, statement.body());
    if (statement.local()) frame.inScope.pop_back();
  };
  if (statement.otherwise().empty()) return when(tested.words[0], body);
  branch(tested.words[0], body, [&] { lowerBlock(frame, statement.otherwise()); });
}

void lowerStatement(Frame& frame, const Statement& statement) {
  switch (statement.kind) {
    case StatementKind::Evaluate:
      if (statement.value->op == Op::Create) return lowerCreateStatement(frame, *statement.value);
      lower(frame, *statement.value);
      return;
    case StatementKind::Declare: return bindLocal(frame, statement.local(), lowerOwned(frame, *statement.value));
    case StatementKind::Assign: return lowerAssignment(frame, statement);
    case StatementKind::If:
    case StatementKind::IfLet: return lowerIf(frame, statement);
    case StatementKind::For:
      return notingRows(frame.context, statement, [&](const Visit& note) { lowerFor(frame, statement, note); });
    case StatementKind::While: return lowerWhile(frame, statement);
    case StatementKind::Break: return jump(frame.loops.back().end);
    case StatementKind::Continue: return jump(frame.loops.back().next);
    case StatementKind::Return:
      return returnWith(statement.value ? lowerOwned(frame, *statement.value).words : Scalars{});
    case StatementKind::Remove:
      return forEachTarget(frame, *statement.value, [&](const Value& agent) { removeAgent(frame, agent); });
    case StatementKind::Apply: return lowerApply(frame, statement);
    case StatementKind::Retract: return lowerRetract(frame, statement);
    case StatementKind::Expect: return lowerExpect(frame, statement);
    case StatementKind::Log: return lowerLog(frame, statement);
    case StatementKind::Run: return lowerRun(frame, statement);
  }
}

}  // namespace

void lowerBlock(Frame& frame, model::Block block) {
  Fusion fusion(frame);
  const std::size_t outer = frame.inScope.size();
  for (std::size_t place = 0; place < block.size(); ++place) {
    const Statement& statement = *block[place];
    const At at(statement.range);
    if (!frame.isInNode) reachPoint(frame, runtime::Point::Form::Statement, statement.range);
    if (fusion.absorbs(block.subspan(place)) || nameSet(frame, block.subspan(place))) continue;
    lowerStatement(frame, statement);
    if (mayRemoveAgents(statement)) leaveIfRemoved(frame);
  }
  frame.inScope.resize(outer);
}

void assign(Frame& frame, const Expr& target, const std::function<Value(const std::function<Value()>& old)>& change) {
  if (target.op == Op::Local) {
    const ValueVariable variable = frame.variables.at(static_cast<const model::Local*>(target.symbol()));
    return variable.set(change([&] { return variable.get(); }));
  }
  if (target.op == Op::Index) return assignElement(frame, target, change);
  if (isBuiltin(target, "x") || isBuiltin(target, "y")) {
    return assign(frame, *target.operands[0], [&](const std::function<Value()>& old) {
      Value vector = old();
      Scalar& coordinate = vector.words[target.text() == "y" ? 1 : 0];
      coordinate = change([&] { return Value{target.type, {coordinate}}; }).scalar();
      return vector;
    });
  }
  const Value receiver = lower(frame, *target.operands[0]);
  if (isBuiltin(target, "position")) {
    const Value moved = change([&] { return vecValue(frame.context, placeOf(frame, receiver).point); });
    return dispatch(frame.context, receiver, [&](const Instance& agent) { moveTo(frame, agent, pointOf(moved)); });
  }
  const auto& attribute = *static_cast<const model::Attribute*>(target.symbol());
  const Value changed = change([&] {
    return dispatchValue(frame.context, receiver, target.type,
                         [&](const Instance& agent) { return readAttribute(frame, agent, attribute); });
  });
  dispatch(frame.context, receiver, [&](const Instance& agent) { writeAttribute(frame, agent, attribute, changed); });
}

void countPass(Frame& frame) {
  frame.context.plan.note({"counts passes"});
  const Address passes = frame.context.activation(offsetof(runtime::Activation, passes));
  const Scalar now = load(passes) + 1;
  store(passes, now);
  if (frame.context.options.armed) return trapLongTurn(frame.context, now);
  failIf(now > kPassesInATurn, "this loop seems endless: one turn has passed through loops over a billion times");
}

void leaveIfRemoved(Frame& frame) {
  when((lifeOf(frame.context, frame.self) & runtime::kRunningBit) == 0, [] {
    Scalars zeros;
    for (const ir::Type type : Builder::current().function.results) zeros.push_back(reinterpret(0, type));
    returnWith(zeros);
  });
}

void bindLocal(Frame& frame, const model::Local* local, const Value& value) {
  frame.inScope.push_back(local);
  if (!local->variable && !isKeptAcrossRuns(frame, local)) {
    frame.constants[local] = value;
    return;
  }
  const ValueVariable variable(frame.context, local->type);
  variable.set(value);
  frame.variables.insert_or_assign(local, variable);
}

}  // namespace muster::lowering

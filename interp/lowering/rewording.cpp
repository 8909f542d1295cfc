#include "interp/lowering/rewording.hpp"

#include <algorithm>

#include "interp/lowering/inspect.hpp"
#include "interp/lowering/sets.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using model::Op;
using model::TypeKind;

/// A sum of `if test then 1 else 0` is a count, which is known to be small and so can be done in bytes.
const Expr& asCount(Context& context, const Expr& query) {
  if (query.text() != "sum" || query.type->kind != TypeKind::Int || query.operands[1]->op != Op::Conditional)
    return query;
  const auto parts = query.operands[1]->operands;
  if (parts[1]->op != Op::Literal || parts[1]->integer() != 1 || parts[2]->op != Op::Literal ||
      parts[2]->integer() != 0)
    return query;
  Expr filter{.op = Op::Where, .range = query.range, .type = query.operands[0]->type};
  filter.hold(context.keep(model::Details{.local = query.local()}));
  Expr count{.op = Op::Query, .range = query.range, .type = query.type};
  count.hold(context.keep(model::Details{.text = "count"}));
  return withOperands(context, count, {&withOperands(context, filter, {query.operands[0], parts[0]})});
}

/// What the tests of a filter say about how its members lie to the agent whose code it is.
struct Nearness {
  void learn(const Expr& test, const model::Local* member) {
    if (test.op == Op::And)
      for (const Expr* side : test.operands) learn(*side, member);
    if (test.op == Op::NotEqual) leavesSelfOut |= pairsSelfWith(test, member);
    if ((test.op == Op::Less || test.op == Op::LessEqual) && isBuiltin(*test.operands[0], "distance") &&
        pairsSelfWith(*test.operands[0], member) && isSteady(*test.operands[1], member))
      radius = test.operands[1];
  }

  static bool pairsSelfWith(const Expr& pair, const model::Local* member) {
    const Expr &first = withoutWidening(*pair.operands[0]), &second = withoutWidening(*pair.operands[1]);
    return (first.op == Op::Self && second.symbol() == member) || (second.op == Op::Self && first.symbol() == member);
  }

  /// Whether it is the same for every member, and may be worked out even where the filter would not have come to it.
  static bool isSteady(const Expr& number, const model::Local* member) {
    constexpr Op kPlain[] = {Op::Literal, Op::Constant, Op::Convert, Op::Local, Op::Attribute, Op::Self, Op::World};
    return number.type->kind == TypeKind::Real && !anyPart(number, [&](const Expr& part) {
             return part.symbol() == member || !std::ranges::contains(kPlain, part.op);
           });
  }

  const Expr* radius = nullptr;
  bool leavesSelfOut = false;
};

Nearness nearnessOf(Frame& frame, const Filtered& set) {
  const model::Kind* members = set.base->op == Op::All ? set.base->kind() : frame.context.model.cell;
  Nearness nearness{.leavesSelfOut = !model::isA(frame.self.population->kind, members)};
  for (const Expr* filter : set.filters) nearness.learn(*filter->operands[1], filter->local());
  return nearness;
}

const Expr* selfOf(Frame& frame) {
  return frame.context.keep(Expr{.op = Op::Self, .type = frame.context.agentType(frame.self.population->kind)});
}

/// `Fox where it != self and distance(it) < 3` is among `Fox within 3`, which an index finds, but in another order.
const Expr& asSearch(Frame& frame, const Expr& query) {
  constexpr std::string_view kInAnyOrder[] = {"count", "any", "sum", "mean", "min", "max", "pick", "min_by", "max_by"};
  const Filtered set = withoutFilters(*query.operands[0]);
  if (set.base->op != Op::All || !std::ranges::contains(kInAnyOrder, query.text())) return query;
  const Nearness nearness = nearnessOf(frame, set);
  if (!nearness.radius || !nearness.leavesSelfOut || !onlyLooks(frame, *query.operands[0])) return query;
  Context& context = frame.context;
  const Expr* near = &withOperands(context, {.op = Op::Within, .range = query.range, .type = set.base->type},
                                   {set.base, nearness.radius, selfOf(frame)});
  for (const Expr* filter : set.filters) near = &withOperands(context, *filter, {near, filter->operands[1]});
  std::vector operands(query.operands.begin(), query.operands.end());
  operands[0] = near;
  return withOperands(context, query, operands);
}

/// `min_by(Shop, distance(it))` is `nearest(Shop)`, which looks no further than it must.
const Expr& asNearest(Frame& frame, const Expr& query) {
  if (query.text() != "min_by" || !isBuiltin(*query.operands[1], "distance") ||
      !Nearness::pairsSelfWith(*query.operands[1], query.local()))
    return query;
  const Filtered set = withoutFilters(*query.operands[0]);
  if (!isSearchable(*set.base) || hasUnplacedKind(frame.context, *set.base) || !nearnessOf(frame, set).leavesSelfOut ||
      !onlyLooks(frame, *query.operands[0]))
    return query;
  Expr nearest{.op = Op::Query, .range = query.range, .type = query.type};
  nearest.hold(frame.context.keep(model::Details{.text = "nearest"}));
  return withOperands(frame.context, nearest, {query.operands[0], selfOf(frame)});
}

}  // namespace

const Expr& reworded(Frame& frame, const Expr& query) {
  return frame.context.uses("reword-queries") ? asNearest(frame, asSearch(frame, asCount(frame.context, query)))
                                              : query;
}

const Expr& withOperands(Context& context, Expr expression, std::vector<const Expr*> operands) {
  expression.operands = *context.keep(std::move(operands));
  return *context.keep(expression);
}

bool onlyLooks(Frame& frame, const Expr& expression) {
  const model::Kind& self = frame.part ? *frame.part->application->stereotype : *frame.self.population->kind;
  return frame.context.effects.of(expression, self).onlyLooks();
}

}  // namespace muster::lowering

// The queries that choose one member of a set, by chance or by a key with ties left to chance.
#include <cmath>

#include "interp/lowering/code.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/nearby.hpp"
#include "interp/lowering/numbered.hpp"
#include "interp/lowering/rewording.hpp"
#include "interp/lowering/sets.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using model::Op;
using model::TypeKind;

/// Holds one of the members that it is offered, each as likely as any other.
class Choice {
 public:
  Choice(Frame& frame, const Expr& query)
      : frame_(frame), type_(query.type), chosen_(frame.context, type_), equals_(Scalar(0)) {}

  void take(const Value& member) const {
    chosen_.set(member.type->kind == TypeKind::Optional ? member : some(type_, member));
  }

  void offer(const Value& member) const {
    const Scalar equals = equals_.get() + 1;
    equals_.set(equals);
    const ir::Label passOver = newLabel();
    when(equals > 1, [&] { jumpIf(drawBelow(frame_.context, equals) != 0, passOver); });
    take(member);
    placeLabel(passOver);
  }

  /// Only the members with the best keys are equals. Each key settles the ties of those before it.
  void offer(const Value& member, std::span<const Value> keys, std::span<const ValueVariable> best, Op beats) const {
    const auto compare = [&](std::size_t place, Op op) {
      return binaryOperation(frame_, op, keys[place], best[place].get(), frame_.context.typeOf(TypeKind::Bool))
          .scalar();
    };
    const auto keepFrom = [&](std::size_t first) {
      for (std::size_t place = first; place < keys.size(); ++place) best[place].set(keys[place]);
    };
    const ir::Label worse = newLabel();
    rarely(!found(), [&] { keepFrom(0); });
    for (std::size_t place = 0; place < keys.size(); ++place) {
      when(compare(place, beats), [&] {
        keepFrom(place);
        equals_.set(0);
      });
      jumpUnless(compare(place, Op::Equal), worse);
    }
    offer(member);
    placeLabel(worse);
  }

  Scalar found() const { return equals_.get() != 0; }
  Value result() const { return chosen_.get(); }

 private:
  Frame& frame_;
  const model::Type* type_;
  ValueVariable chosen_;
  Variable equals_;
};

/// Draws slots until one holds an agent that has not been removed.
void drawOfKind(Frame& frame, const Expr& set, const Visit& visit) {
  Context& context = frame.context;
  const ir::Label again = newLabel(), end = newLabel();
  jumpUnless(knownSize(frame, set).value_or(0) > 0, end);
  Scalar slots = 0;
  for (const Population* population : context.populationsOf(set.kind()))
    slots = slots + slotCount(context, *population);
  placeLabel(again);
  Scalar place = drawBelow(context, slots);
  for (const Population* population : context.populationsOf(set.kind())) {
    const Instance agent{population, place};
    when(place < slotCount(context, *population), [&] {
      jumpUnless(isVisible(context, agent), again);
      visit(agentValue(context, agent));
      jump(end);
    });
    place = place - slotCount(context, *population);
  }
  placeLabel(end);
}

/// Whether a member can be drawn without visiting the others.
bool canBeDrawnFrom(const Expr& set) { return isSearchable(set) || isNumbered(set) || !isStreamed(set); }

void drawFrom(Frame& frame, const Expr& set, const Visit& visit) {
  Context& context = frame.context;
  if (set.op == Op::All) return drawOfKind(frame, set, visit);
  if (isBuiltin(set, "vacant"))
    return pickVacantCell(frame, [&](const Instance& cell) { visit(agentValue(context, cell)); });
  const auto drawFromList = [&] {
    const Value list = lower(frame, set);
    const Scalar size = sizeOf(context, list);
    when(size > 0, [&] { visit(elementAt(context, list, drawBelow(context, size))); });
  };
  if (!isNumbered(set)) return drawFromList();
  const Numbered members = numbered(frame, set);
  branch(
      members.holds, [&] { when(members.size > 0, [&] { visit(members.at(drawBelow(context, members.size))); }); },
      drawFromList);
}

/// Tries members at random before it visits them all, which is as fair where the tests draw nothing themselves.
void pickFiltered(Frame& frame, const Expr& set, const Choice& choice) {
  constexpr int kMembersForEachTry = 8;
  const Filtered parts = withoutFilters(set);
  const ir::Label end = newLabel();
  // While its kind has gaps, each draw from a column builds the whole of it.
  const bool cheap = (isStreamed(*parts.base) && parts.base->op != Op::Column) || parts.base->op == Op::Local;
  if (canBeDrawnFrom(*parts.base) && cheap && onlyLooks(frame, set)) {
    forRange(0, knownSize(frame, *parts.base).value_or(0) / kMembersForEachTry, [&](Scalar /*tried*/) {
      drawFrom(frame, *parts.base, [&](const Value& drawn) {
        visitIfPasses(frame, parts.filters, drawn, [&](const Value& member) {
          choice.take(member);
          jump(end);
        });
      });
    });
  }
  forEach(frame, set, [&](const Value& member) { choice.offer(member); });
  placeLabel(end);
}

/// A member taken when the weights total t is still the choice at a total of u with the chance t / u. So one draw
/// settles how long it stays, and most members need none.
void pickByWeight(Frame& frame, const Expr& query, const Choice& choice) {
  const Variable total(Scalar(0.0)), staysUntil(Scalar(0.0));
  forEach(frame, *query.operands[0], [&](const Value& member) {
    const Scalar weight = valueFor(frame, query, member).scalar();
    failIf(!((weight >= 0) & isFinite(weight)), "a weight must be 0 or more, but one is {real}", {weight});
    total.set(total.get() + weight);
    when(total.get() > staysUntil.get(), [&] {
      choice.take(member);
      staysUntil.set(total.get() / drawFraction(frame.context));
    });
  });
}

void pick(Frame& frame, const Expr& query, const Choice& choice) {
  const Expr& set = withoutWidening(*query.operands[0]);
  if (query.operands.size() > 1 && query.operands[1]) return pickByWeight(frame, query, choice);
  if (!canBeDrawnFrom(set)) return pickFiltered(frame, set, choice);
  drawFrom(frame, set, [&](const Value& member) { choice.take(member); });
}

/// Searches an index over twice the radius each time, until it finds one or has covered the space.
void nearest(Frame& frame, const Expr& query, const Choice& choice) {
  constexpr Word kFewestWorthAnIndex = 32;
  Context& context = frame.context;
  const Place centre = placeOf(frame, lower(frame, *query.operands[1]));
  const model::Type* real = context.typeOf(TypeKind::Real);
  const ValueVariable best(context, real);
  const Visit consider = [&](const Value& member) {
    const Value distance{real, {distanceBetween(context, centre, placeOf(frame, member))}};
    choice.offer(member, {&distance, 1}, {&best, 1}, Op::Less);
  };
  const Filtered set = withoutFilters(*query.operands[0]);
  const auto visitAll = [&] {
    forEach(frame, *query.operands[0],
            [&](const Value& member) { when(!isCentre(centre, member), [&] { consider(member); }); });
  };
  if (!isSearchable(*set.base)) return visitAll();

  const runtime::Geometry& space = context.layout.geometry;
  const Scalar members = maximum(knownSize(frame, *set.base).value_or(space.cells()), 1);
  const bool canVisitAll = set.base->op == Op::All && !hasUnplacedKind(context, *set.base);
  branch(canVisitAll ? members < kFewestWorthAnIndex : false, visitAll, [&] {
    const Variable radius(squareRoot(space.width() * space.height() / toReal(members)));
    const ir::Label again = newLabel();
    placeLabel(again);
    const Scalar last = radius.get() > space.width() + space.height();
    const Scalar reach = select(last, std::numeric_limits<double>::max(), radius.get());
    search(frame, set, centre, reach, consider);
    radius.set(reach * 2);
    jumpUnless(choice.found() | last, again);
  });
}

/// A key that is written as a list is never built.
void chooseByKey(Frame& frame, const Expr& query, const Choice& choice) {
  const auto parts = query.operands[1]->op == Op::List ? query.operands[1]->operands : query.operands.subspan(1, 1);
  std::vector<ValueVariable> best;
  for (const Expr* part : parts) best.emplace_back(frame.context, part->type);
  forEach(frame, *query.operands[0], [&](const Value& member) {
    frame.constants[query.local()] = member;
    std::vector<Value> keys;
    for (const Expr* part : parts) keys.push_back(lower(frame, *part));
    choice.offer(member, keys, best, query.text() == "min_by" ? Op::Less : Op::Greater);
  });
}

}  // namespace

Value lowerChoice(Frame& frame, const Expr& query) {
  const Choice choice(frame, query);
  if (query.text() == "pick") {
    pick(frame, query, choice);
  } else if (query.text() == "nearest") {
    nearest(frame, query, choice);
  } else {
    chooseByKey(frame, query, choice);
  }
  return choice.result();
}

}  // namespace muster::lowering

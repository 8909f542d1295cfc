// The queries that need all of a set at once: its order, a sample of it, its distinct members, and its median and
// spread.
#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/nearby.hpp"
#include "interp/lowering/numbered.hpp"
#include "interp/lowering/sets.hpp"
#include "interp/lowering/terms.hpp"
#include "interp/runtime/statistics.hpp"

namespace muster::lowering {
using model::TypeKind;
namespace {

/// The list of `element` at each place.
Value gather(Context& context, const model::Type* type, Scalar places, const std::function<Value(Scalar)>& element) {
  const Value list{context.typeOf(TypeKind::List, context.typeOf(TypeKind::Int)), {places}};
  return filledList(context, type, sizeOf(context, list), [&](const Visit& add) {
    forEachElement(context, list, [&](const Value& place) { add(element(place.scalar())); });
  });
}

Value gatherFrom(Context& context, const Value& list, Scalar places) {
  return gather(context, list.type, places, [&](Scalar place) { return elementAt(context, list, place); });
}

Value lowerSorted(Frame& frame, const model::Expr& query) {
  Context& context = frame.context;
  const model::Type* keyType = query.operands[1]->type;
  const Value list = lower(frame, *query.operands[0]);
  const Value keys =
      filledList(context, context.typeOf(TypeKind::List, keyType), sizeOf(context, list), [&](const Visit& add) {
        forEachElement(context, list, [&](const Value& element) { add(valueFor(frame, query, element)); });
      });
  return gatherFrom(context, list,
                    context.readOnlyHost<runtime::sortedPlaces>({context.addressOf(keyType), keys.scalar()})[0]);
}

Value reversed(Context& context, const Value& list) {
  const Scalar size = sizeOf(context, list);
  return filledList(context, list.type, size, [&](const Visit& add) {
    forRange(0, size, [&](Scalar place) { add(elementAt(context, list, size - 1 - place)); });
  });
}

Value sampleOfList(Context& context, const Value& list, Scalar wanted) {
  return gatherFrom(context, list, context.readOnlyHost<runtime::drawPlaces>({sizeOf(context, list), wanted})[0]);
}

/// The same draws and swaps as in runtime::drawPlaces.
Value shuffled(Frame& frame, const model::Expr& set) {
  Context& context = frame.context;
  Value list = lower(frame, set);
  if (!isStreamed(withoutWidening(set)))
    list.words = context.readOnlyHost<runtime::copyContainer>({context.addressOf(list.type), list.scalar()});
  const Scalar size = sizeOf(context, list);
  forRange(0, size,
           [&](Scalar place) { swapElements(context, list, place, place + drawBelow(context, size - place)); });
  return list;
}

/// A small sample costs little however large the set is.
Value sampleOfNumbered(Frame& frame, const model::Expr& query) {
  Context& context = frame.context;
  const model::Expr& set = *query.operands[0];
  const Numbered members = numbered(frame, set);
  const Scalar wanted = lower(frame, *query.operands[1]).scalar();
  return choose(
      context, query.type, members.holds,
      [&] {
        const Scalar places = context.readOnlyHost<runtime::drawPlaces>({members.size, wanted})[0];
        if (set.op == model::Op::Column) return gather(context, query.type, places, members.at);
        return replacingInts(context, places, query.type, members.at);
      },
      [&] { return sampleOfList(context, lower(frame, set), wanted); });
}

Value distinctOf(Context& context, const Value& list) {
  return {list.type, context.readOnlyHost<runtime::distinctElements>({context.addressOf(list.type), list.scalar()})};
}

/// A few are drawn one by one, and all over again if two are the same, which is less often than not.
Value sampleOfVacant(Frame& frame, const model::Expr& query) {
  Context& context = frame.context;
  const Scalar wanted = lower(frame, *query.operands[1]).scalar();
  const auto drawn = [&] {
    const ir::Label again = newLabel();
    placeLabel(again);
    const Value cells = filledList(context, query.type, wanted, [&](const Visit& add) {
      forRange(0, wanted, [&](Scalar /*place*/) {
        pickVacantCell(frame, [&](const Instance& cell) { add(agentValue(context, cell)); });
      });
    });
    jumpIf(sizeOf(context, distinctOf(context, cells)) < wanted, again);
    return cells;
  };
  const Scalar few = (wanted > 0) & (toReal(wanted) * toReal(wanted) <= toReal(vacantCount(context)));
  return choose(context, query.type, few, drawn,
                [&] { return sampleOfList(context, lower(frame, *query.operands[0]), wanted); });
}

Value lowerStatistic(Frame& frame, const model::Expr& query) {
  Context& context = frame.context;
  const Value reals = listOver(frame, *query.operands[0], context.typeOf(TypeKind::List, query.type->element),
                               [&](const Visit& add) { forEachTerm(frame, query, add); });
  const auto statistic = [&] {
    return some(query.type,
                {query.type->element, query.text() == "median"
                                          ? context.readOnlyHost<runtime::medianOf>(reals.words)
                                          : context.readOnlyHost<runtime::standardDeviationOf>(reals.words)});
  };
  return choose(context, query.type, sizeOf(context, reals) > 0, statistic,
                [&] { return zeroValue(context, query.type); });
}

}  // namespace

Value lowerWholeQuery(Frame& frame, const model::Expr& query) {
  if (query.text() == "sorted") return lowerSorted(frame, query);
  if (query.text() == "shuffled") return shuffled(frame, *query.operands[0]);
  if (query.text() == "median" || query.text() == "sd") return lowerStatistic(frame, query);
  if (query.text() == "sample" && isNumbered(*query.operands[0])) return sampleOfNumbered(frame, query);
  if (query.text() == "sample" && isBuiltin(*query.operands[0], "vacant")) return sampleOfVacant(frame, query);
  const Value list = lower(frame, *query.operands[0]);
  if (query.text() == "reversed") return reversed(frame.context, list);
  if (query.text() == "distinct") return distinctOf(frame.context, list);
  return sampleOfList(frame.context, list, lower(frame, *query.operands[1]).scalar());
}

}  // namespace muster::lowering

#include "interp/lowering/numbered.hpp"

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/storage.hpp"
#include "interp/runtime/containers.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using model::Op;

Numbered numberedKind(Context& context, const model::Kind* kind) {
  const model::Type* type = context.agentType(kind);
  Scalar slots = 0, living = 0;
  std::vector<std::pair<int, Scalar>> starts;
  for (const Population* population : context.populationsOf(kind)) {
    starts.emplace_back(population->number, slots);
    slots = slots + slotCount(context, *population);
    if (holdsRemovable(context, type)) living = living + livingCount(context, *population);
  }
  const auto at = [&context, type, starts](Scalar place) {
    Scalar number = 0, slot = 0;
    for (const auto& [population, start] : starts) {
      const Scalar reached = start.is(0) ? Scalar(true) : place >= start;
      number = select(reached, population, number);
      slot = select(reached, place - start, slot);
    }
    return fromRegisters(context, type, {number, slot});
  };
  return {holdsRemovable(context, type) ? slots == living : true, slots, at};
}

Numbered numberedColumn(Frame& frame, const Expr& set) {
  Numbered column = numberedKind(frame.context, set.kind());
  column.at = [&frame, &set, agentAt = column.at](Scalar place) {
    return dispatchValue(frame.context, agentAt(place), set.type->element, [&](const Instance& agent) {
      return readAttribute(frame, agent, *static_cast<const model::Attribute*>(set.symbol()));
    });
  };
  return column;
}

/// One that is too long for a list is left to fail as a list does.
Numbered numberedRange(Frame& frame, const Expr& range) {
  const Scalar low = lower(frame, *range.operands[0]).scalar(), high = lower(frame, *range.operands[1]).scalar();
  return {toReal(high) - toReal(low) < double(runtime::kMaximumItems), select(high < low, 0, high - low + 1),
          [&frame, low](Scalar place) { return intValue(frame.context, low + place); }};
}

}  // namespace

bool isNumbered(const Expr& set) {
  return set.op == Op::All || set.op == Op::Column || set.op == Op::Range || set.op == Op::Rows;
}

Numbered numbered(Frame& frame, const Expr& set) {
  if (set.op == Op::All) return numberedKind(frame.context, set.kind());
  if (set.op == Op::Column) return numberedColumn(frame, set);
  if (set.op == Op::Range) return numberedRange(frame, set);
  return {true, rowCount(frame.context, *static_cast<const model::Table*>(set.symbol())),
          [&set](Scalar row) { return Value{set.type->element, {row}}; }};
}

}  // namespace muster::lowering

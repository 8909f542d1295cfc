#include "interp/lowering/sets.hpp"

#include <algorithm>

#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/lattice.hpp"
#include "interp/lowering/named_sets.hpp"
#include "interp/lowering/nearby.hpp"
#include "interp/runtime/containers.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using model::Op;
using model::TypeKind;

void forEachOfKind(Frame& frame, const model::Kind* kind, const std::function<void(const Instance&)>& visit) {
  Context& context = frame.context;
  const auto& populations = context.populationsOf(kind);
  // Slots stay as they are until the phase ends, so counting them first is enough to leave out the newborn.
  Scalars counts;
  for (const Population* population : populations) counts.push_back(slotCount(context, *population));
  for (std::size_t each = 0; each < populations.size(); ++each)
    forEachInstance(context, *populations[each], visit, counts[each]);
}

struct Ends {
  Ends(Frame& frame, const Expr& range)
      : low(lower(frame, *range.operands[0]).scalar()), high(lower(frame, *range.operands[1]).scalar()) {}
  void forEach(Context& context, const Visit& visit) const {
    forRange(low, checked(ir::Op::Add, high, 1), [&](Scalar number) { visit(intValue(context, number)); });
  }
  Scalar low, high;
};

Value listOfRange(Frame& frame, const Expr& range) {
  Context& context = frame.context;
  const Ends ends(frame, range);
  failIf(toReal(ends.high) - toReal(ends.low) >= double(runtime::kMaximumItems),
         "a list cannot hold more than " + std::to_string(runtime::kMaximumItems) + " items, so not {int}..{int}",
         {ends.low, ends.high});
  return filledList(context, range.type, select(ends.high < ends.low, 0, ends.high - ends.low + 1),
                    [&](const Visit& add) { ends.forEach(context, add); });
}

/// `Within` and `Here`. A kind's agents come from an index; any other set is visited whole.
void forEachAround(Frame& frame, const Expr& set, const Visit& visit) {
  Context& context = frame.context;
  const bool within = set.op == Op::Within;
  const Scalar radius = within ? lower(frame, *set.operands[1]).scalar() : Scalar(0.0);
  const Place centre = placeOf(frame, lower(frame, *set.operands.back()));
  const Filtered members = withoutFilters(*set.operands[0]);
  if (!isSearchable(*members.base)) {
    return forEach(frame, *set.operands[0], [&](const Value& member) {
      const Place place = placeOf(frame, member);
      const Scalar near = within ? isWithin(context, centre, place, radius)
                                 : cellAt(context, place.point) == cellAt(context, centre.point);
      when(near & !isCentre(centre, member), [&] { visit(member); });
    });
  }
  search(frame, members, centre, within ? std::optional(radius) : std::nullopt, visit);
}

}  // namespace

bool isSearchable(const Expr& set) { return set.op == Op::All || isBuiltin(set, "vacant"); }

bool hasUnplacedKind(Context& context, const Expr& set) {
  return set.op == Op::All && std::ranges::any_of(context.populationsOf(set.kind()),
                                                  [](const Population* each) { return each->kind->unplaced; });
}

void search(Frame& frame, const Filtered& set, const Place& centre, std::optional<Scalar> radius, const Visit& visit) {
  Context& context = frame.context;
  const bool ofVacant = set.base->op != Op::All;
  const auto found = [&](const Instance& agent) {
    when(ofVacant ? isVacant(frame, agent.slot) : Scalar(true),
         [&] { visitIfPasses(frame, set.filters, agentValue(context, agent), visit); });
  };
  for (const Population* population : context.populationsOf(ofVacant ? context.model.cell : set.base->kind())) {
    if (population->kind->unplaced) continue;
    if (radius) {
      forEachWithin(frame, *population, centre, *radius, found);
    } else {
      forEachHere(frame, *population, centre, found);
    }
  }
}

bool isStreamed(const Expr& set) {
  if (set.op == Op::Convert) return set.type->kind == TypeKind::List && isStreamed(*set.operands[0]);
  return set.op == Op::All || set.op == Op::Where || set.op == Op::Within || set.op == Op::Here ||
         set.op == Op::Range || set.op == Op::Rows || set.op == Op::Column || isBuiltin(set, "neighbours") ||
         isBuiltin(set, "vacant") || followsLinks(set);
}

void forEach(Frame& frame, const Expr& written, const Visit& visit) {
  Context& context = frame.context;
  const Expr& set = withNamedSet(frame, written);
  if (!isStreamed(set)) return forEachElement(context, lower(frame, set), visit);
  const auto visitAgent = [&](const Instance& agent) { visit(agentValue(context, agent)); };
  switch (set.op) {
    case Op::Convert:
      return forEach(frame, *set.operands[0],
                     [&](const Value& member) { visit(convert(frame, member, set.type->element)); });
    case Op::All: return forEachOfKind(frame, set.kind(), visitAgent);
    case Op::Where:
      return forEach(frame, *set.operands[0],
                     [&](const Value& member) { visitIfPasses(frame, std::array{&set}, member, visit); });
    case Op::Within:
    case Op::Here: return forEachAround(frame, set, visit);
    case Op::Range: return Ends(frame, set).forEach(context, visit);
    case Op::Rows:
      return forRange(0, rowCount(context, *static_cast<const model::Table*>(set.symbol())),
                      [&](Scalar row) { visit({set.type->element, {row}}); });
    case Op::Column:
      return forEachOfKind(frame, set.kind(), [&](const Instance& agent) {
        visit(readAttribute(frame, agent, *static_cast<const model::Attribute*>(set.symbol())));
      });
    default: break;
  }
  if (followsLinks(set)) return forEachLinked(frame, set, visit);
  if (set.text() == "vacant") return forEachVacantCell(frame, visitAgent);
  forEachNeighbour(frame, lower(frame, *set.operands[0]), visitAgent);
}

Value materialise(Frame& frame, const Expr& set) {
  if (set.op == Op::Range) return listOfRange(frame, set);
  return listOver(frame, set, set.type, [&](const Visit& add) { forEach(frame, set, add); });
}

void forEachRemaining(Frame& frame, const Value& list, const Visit& visit) {
  forEachElement(frame.context, list, [&](const Value& member) {
    when(member.type->kind == TypeKind::Agent ? isVisible(frame.context, member) : Scalar(true),
         [&] { visit(member); });
  });
}

void forEachTarget(Frame& frame, const Expr& targets, const Visit& visit) {
  const Value value = lowerOwned(frame, targets);
  if (value.type->kind == TypeKind::List) return forEachRemaining(frame, value, visit);
  if (value.type->kind == TypeKind::Agent) return visit(value);
  when(isPresent(value), [&] { visit(unwrapped(value)); });
}

void visitIfPasses(Frame& frame, std::span<const Expr* const> filters, const Value& member, const Visit& visit) {
  if (filters.empty()) return visit(member);
  when(valueFor(frame, *filters[0], member).scalar(), [&] { visitIfPasses(frame, filters.subspan(1), member, visit); });
}

Value valueFor(Frame& frame, const Expr& query, const Value& member) {
  frame.constants[query.local()] = member;
  return lower(frame, *query.operands[1]);
}

std::optional<Scalar> knownSize(Frame& frame, const Expr& set) {
  Context& context = frame.context;
  const Expr& plain = withoutWidening(set);
  if (isBuiltin(plain, "keys")) return sizeOf(context, lower(frame, *plain.operands[0]));
  if (!isStreamed(plain)) return sizeOf(context, lower(frame, plain));
  if (plain.op == Op::Rows) return rowCount(context, *static_cast<const model::Table*>(plain.symbol()));
  if (isBuiltin(plain, "vacant") && context.layout.geometry.exclusive) return vacantCount(context);
  if (plain.op != Op::All && plain.op != Op::Column) return std::nullopt;
  Scalar size = 0;
  for (const Population* population : context.populationsOf(plain.kind()))
    size = size + livingCount(context, *population);
  return size;
}

}  // namespace muster::lowering

// The queries that boil a set down to one value as they visit it.
#include <fmt/format.h>

#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/fusion.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/named_sets.hpp"
#include "interp/lowering/nearby.hpp"
#include "interp/lowering/rewording.hpp"
#include "interp/lowering/sets.hpp"
#include "interp/lowering/storage.hpp"
#include "interp/lowering/terms.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using model::Op;
using model::TypeKind;

Value countOf(Frame& frame, const Expr& query) {
  const Expr& set = withoutWidening(*query.operands[0]);
  if (const auto size = knownSize(frame, set)) return intValue(frame.context, *size);
  const Variable count(Scalar(0));
  if (sharesTerms(frame, query)) {
    forEachTerm(frame, query, [&](const Value& /*term*/) { count.set(count.get() + 1); });
    return intValue(frame.context, count.get());
  }
  // Adding the last test, rather than branching on it, spares the processor a guess.
  const bool filtered = set.op == Op::Where;
  forEach(frame, filtered ? *set.operands[0] : set, [&](const Value& member) {
    count.set(count.get() + (filtered ? valueFor(frame, set, member).scalar() : Scalar(1)));
  });
  const bool neighbours = isBuiltin(*withoutFilters(set).base, "neighbours");
  return intValue(frame.context, assume(count.get(), 0, neighbours ? 8 : Interval{}.high));
}

/// Stops at the first member for which the test holds.
Value holdsForAny(Frame& frame, const Expr& set, const std::function<Scalar(const Value&)>& test) {
  const Variable found(Scalar(true));
  const ir::Label end = newLabel();
  forEach(frame, set, [&](const Value& member) { jumpIf(test(member), end); });
  found.set(false);
  placeLabel(end);
  return boolValue(frame.context, found.get());
}

Value anyOf(Frame& frame, const Expr& query) {
  if (const auto size = knownSize(frame, *query.operands[0])) return boolValue(frame.context, *size > 0);
  return holdsForAny(frame, *query.operands[0], [](const Value& /*member*/) { return true; });
}

Value allOf(Frame& frame, const Expr& query) {
  const auto fails = [&](const Value& member) { return !valueFor(frame, query, member).scalar(); };
  return boolValue(frame.context, !holdsForAny(frame, *query.operands[0], fails).scalar());
}

Value sumOrMean(Frame& frame, const Expr& query) {
  const model::Type* type = query.operands[1]->type;
  const ValueVariable sum(frame.context, type);
  const Variable count(Scalar(0));
  forEachTerm(frame, query, [&](const Value& term) {
    sum.set(binaryOperation(frame, Op::Add, sum.get(), term, type));
    count.set(count.get() + 1);
  });
  if (query.text() == "sum") return sum.get();
  if (type->kind != TypeKind::Duration) return meanOf(query, sum.get(), count.get());
  const Value divisor = intValue(frame.context, maximum(count.get(), 1));
  return some(query.type, binaryOperation(frame, Op::Divide, sum.get(), divisor, type), count.get() > 0);
}

Value mapOf(Frame& frame, const Expr& query) {
  return listOver(frame, *query.operands[0], query.type, [&](const Visit& add) {
    forEach(frame, *query.operands[0], [&](const Value& member) {
      frame.constants[query.local()] = member;
      add(lowerOwned(frame, *query.operands[1]));
    });
  });
}

Value asResult(const Expr& query, const Value& member, Scalar present = true) {
  return member.type->kind == TypeKind::Optional ? member : some(query.type, member, present);
}

Value extremeOf(Frame& frame, const Expr& query) {
  const ValueVariable best(frame.context, query.operands[1]->type);
  const Variable found(Scalar(false));
  forEachTerm(frame, query, [&](const Value& value) {
    rarely(!found.get(), [&] {
      best.set(value);
      found.set(true);
    });
    const Op beats = query.text() == "min" ? Op::Less : Op::Greater;
    when(binaryOperation(frame, beats, value, best.get(), frame.context.typeOf(TypeKind::Bool)).scalar(),
         [&] { best.set(value); });
  });
  return asResult(query, best.get(), found.get());
}

Value firstOrLast(Frame& frame, const Expr& query) {
  Context& context = frame.context;
  const Expr& set = withoutWidening(*query.operands[0]);
  const ValueVariable result(context, query.type);
  const ir::Label end = newLabel();
  const Visit take = [&](const Value& member) {
    result.set(asResult(query, member));
    jump(end);
  };
  if (query.text() == "first") {
    forEach(frame, set, take);
  } else if (!isStreamed(set)) {
    const Value list = lower(frame, set);
    const Scalar size = sizeOf(context, list);
    when(size > 0, [&] { take(elementAt(context, list, size - 1)); });
  } else if (set.op == Op::All) {
    const auto& populations = context.populationsOf(set.kind());
    for (auto each = populations.rbegin(); each != populations.rend(); ++each) {
      const Scalar slots = slotCount(context, **each);
      forRange(0, slots, [&](Scalar back) {
        const Instance agent{*each, slots - 1 - back};
        when(isVisible(context, agent), [&] { take(agentValue(context, agent)); });
      });
    }
  } else {
    forEach(frame, set, [&](const Value& member) { result.set(asResult(query, member)); });
  }
  placeLabel(end);
  return result.get();
}

}  // namespace

Value lowerQuery(Frame& frame, const Expr& written) {
  const Expr& query = reworded(frame, withNamedSet(frame, written));
  if (auto fused = Fusion::reduce(frame, query)) return *fused;
  const std::string_view name = query.text();
  if (name == "count") return countOf(frame, query);
  if (name == "any") return anyOf(frame, query);
  if (name == "all") return allOf(frame, query);
  if (name == "sum" || name == "mean") return sumOrMean(frame, query);
  if (name == "map") return mapOf(frame, query);
  if (name == "min" || name == "max") return extremeOf(frame, query);
  if (name == "first" || name == "last") return firstOrLast(frame, query);
  if (name == "pick" || name == "min_by" || name == "max_by" || name == "nearest") return lowerChoice(frame, query);
  return lowerContainer(frame, query);
}

Value lowerMembership(Frame& frame, const Expr& expression) {
  Context& context = frame.context;
  if (expression.operands[1]->type->kind != TypeKind::List) return lowerContainer(frame, expression);
  const Value sought = lower(frame, *expression.operands[0]);
  const TypeKind kind = sought.type->kind;
  if ((kind == TypeKind::Int || kind == TypeKind::Enum || kind == TypeKind::Date) &&
      !isStreamed(withNamedSet(frame, *expression.operands[1])))
    return boolValue(context, holdsInt(context, lower(frame, *expression.operands[1]), sought.scalar()));
  const Filtered set = withoutFilters(*expression.operands[1]);
  const bool ofVacant = isBuiltin(*set.base, "vacant");
  if (kind != TypeKind::Agent || (set.base->op != Op::All && !ofVacant)) {
    return holdsForAny(frame, *expression.operands[1], [&](const Value& member) {
      return binaryOperation(frame, Op::Equal, sought, member, expression.type).scalar();
    });
  }
  const Variable found(Scalar(false));
  const model::Kind* members = ofVacant ? context.model.cell : set.base->kind();
  when(isOfKind(context, sought, members) & isVisible(context, sought), [&] {
    const Value member = fromRegisters(context, context.agentType(members), sought.words);
    when(ofVacant ? isVacant(frame, member.words[1]) : Scalar(true),
         [&] { visitIfPasses(frame, set.filters, member, [&](const Value& /*member*/) { found.set(true); }); });
  });
  return boolValue(context, found.get());
}

Value findOrFail(Frame& frame, const Expr& find) {
  // The key is evaluated once, into a local that both the search and the message read.
  const model::Local key;
  frame.constants[&key] = lower(frame, *find.operands[0]);
  Expr read{.op = Op::Local, .range = find.range, .type = find.operands[0]->type};
  read.hold(&key);
  const std::array<const Expr*, 1> operands{&read};
  Expr search = find;
  search.operands = operands;
  const Value found = lowerFind(frame, search);

  rarely(!isPresent(found), [&] {
    const Value words =
        textConstant(frame.context, fmt::format("no {} has the `{}` ", find.kind()->name, find.symbol()->name));
    failWith(frame.context, {words, frame.constants[&key]});
  });
  frame.constants.erase(&key);
  return unwrapped(found);
}

}  // namespace muster::lowering

// Arithmetic, comparisons and conversions, for every type that has them.
#include "interp/lowering/containers.hpp"
#include "interp/runtime/calendar.hpp"
#include "interp/runtime/containers.hpp"
#include "interp/runtime/maths.hpp"

namespace muster::lowering {
using model::Op;
using model::TypeKind;
namespace {

bool valuesAreEqual(const model::Type* type, Word a0, Word a1, Word a2, Word b0, Word b1, Word b2) {
  const Word a[] = {a0, a1, a2}, b[] = {b0, b1, b2};
  return runtime::equalValues(*type, a, b);
}

Word orderOfValues(const model::Type* type, Word a0, Word a1, Word a2, Word b0, Word b1, Word b2) {
  const Word a[] = {a0, a1, a2}, b[] = {b0, b1, b2};
  return runtime::compareValues(*type, a, b);
}

Scalars withBoth(Context& context, const Value& left, const Value& right) {
  return withValue(withValue({context.addressOf(left.type)}, left), right);
}

/// The counts of two durations, which fails unless they have one measure.
std::pair<Scalar, Scalar> commonCounts(Context& context, Scalar a, Scalar b) {
  rarely(((a ^ b) & runtime::kMeasureMask) != 0, [&] { context.pureHost<runtime::commonMeasure>({a, b}); });
  return {a >> runtime::kMeasureBits, b >> runtime::kMeasureBits};
}

Scalar areEqual(Context& context, const Value& left, const Value& right) {
  const bool optional = left.type->kind == TypeKind::Optional;
  if (optional && (isPresent(left).is(0) || isPresent(right).is(0))) return isPresent(left) == isPresent(right);
  const model::Type& type = optional ? *left.type->element : *left.type;
  if (runtime::isCollected(type) || (optional && type.kind == TypeKind::Duration))
    return assume(context.readOnlyHost<valuesAreEqual>(withBoth(context, left, right))[0], 0, 1);
  if (type.kind == TypeKind::Duration) {
    const auto [a, b] = commonCounts(context, left.scalar(), right.scalar());
    return a == b;
  }
  Scalar equal = true;
  for (std::size_t word = 0; word < left.words.size(); ++word) equal = equal & (left.words[word] == right.words[word]);
  return equal;
}

/// Two numbers in the same order as the values.
std::pair<Scalar, Scalar> ranks(Context& context, const Value& left, const Value& right) {
  if (left.type->kind == TypeKind::Duration) return commonCounts(context, left.scalar(), right.scalar());
  if (left.words.size() == 1 && !runtime::isCollected(*left.type)) return {left.scalar(), right.scalar()};
  return {context.readOnlyHost<orderOfValues>(withBoth(context, left, right))[0], 0};
}

Scalar compare(Context& context, Op op, const Value& left, const Value& right) {
  if (op == Op::Equal) return areEqual(context, left, right);
  if (op == Op::NotEqual) return !areEqual(context, left, right);
  const auto [a, b] = ranks(context, left, right);
  switch (op) {
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Greater: return a > b;
    default: return a >= b;
  }
}

/// 1 when `/` and `%`, which round toward zero, have rounded up.
Scalar roundedUp(Scalar remainder, Scalar divisor) { return (remainder != 0) & ((remainder ^ divisor) < 0); }

Scalar divideInts(Op op, Scalar a, Scalar b) {
  failIf(b == 0, op == Op::Quotient ? "{int} div 0: cannot divide by zero" : "{int} mod 0: cannot divide by zero", {a});
  if (b.is(0)) return 0;
  if (b.interval.low >= 0) {
    const Scalar positive = assume(b, 1, b.interval.high);
    return op == Op::Quotient ? floorQuotient(a, positive) : floorModulo(a, positive);
  }
  // The processor cannot divide the least int by -1, so that is done as a change of sign.
  const Scalar flips = b == -1, divisor = select(flips, 1, b);
  const Scalar remainder = a % divisor;
  if (op == Op::Modulo) return remainder + select(roundedUp(remainder, divisor), divisor, 0);
  failIf(flips & (a == Interval{}.low), "{int} div -1" + kOverflows, {a});
  return (a / divisor - roundedUp(remainder, divisor)) * select(flips, -1, 1);
}

Scalar intArithmetic(Op op, Scalar a, Scalar b) {
  switch (op) {
    case Op::Add: return checked(ir::Op::Add, a, b);
    case Op::Subtract: return checked(ir::Op::Subtract, a, b);
    case Op::Multiply: return checked(ir::Op::Multiply, a, b);
    default: return divideInts(op, a, b);
  }
}

Scalar raised(Context& context, Scalar base, Scalar exponent) {
  if (exponent.isConstant() && runtime::isSmallWhole(exponent.real()))
    return runtime::wholePower(base, int(exponent.real()));
  if (exponent.isConstant() && exponent.real() == 0.5) return squareRoot(base);
  return context.apply(runtime::power, base, exponent);
}

Scalar realArithmetic(Context& context, Op op, Scalar a, Scalar b) {
  switch (op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return a / b;
    case Op::Quotient: return floorOf(a / b);
    case Op::Modulo: return context.apply(runtime::realModulo, a, b);
    default: return raised(context, a, b);
  }
}

Scalar negatedDuration(Scalar duration) { return ((duration & runtime::kMeasureMask) << 1) - duration; }

Scalar addToDate(Context& context, Scalar date, Scalar duration) {
  const Scalar sum = date + (duration >> runtime::kMeasureBits);
  const Scalar plain = ((duration & runtime::kMeasureMask) == runtime::Seconds) &
                       isBelow(sum - runtime::kFirstDate, runtime::kEndOfDates - runtime::kFirstDate);
  const model::Type* type = context.typeOf(TypeKind::Date);
  return choose(
             context, type, plain, [&] { return Value{type, {sum}}; },
             [&] { return Value{type, context.pureHost<runtime::addToDate>({date, duration})}; })
      .scalar();
}

Scalar timeArithmetic(Context& context, Op op, const Value& left, const Value& right) {
  const Scalar a = left.scalar(), b = right.scalar();
  if (left.type->kind == TypeKind::Date && right.type->kind == TypeKind::Date)
    return ((a - b) << runtime::kMeasureBits) | runtime::Seconds;
  if (op == Op::Add || op == Op::Subtract) {
    if (right.type->kind == TypeKind::Date) return addToDate(context, b, a);
    const Scalars operands{a, op == Op::Add ? b : negatedDuration(b)};
    if (left.type->kind == TypeKind::Date) return addToDate(context, a, operands[1]);
    return context.pureHost<runtime::addDurations>(operands)[0];
  }
  if (left.type->kind != TypeKind::Duration) return context.pureHost<runtime::scaleDuration>({b, toReal(a), 1.0})[0];
  if (right.type->kind == TypeKind::Duration) {
    const auto [dividend, divisor] = commonCounts(context, a, b);
    return toReal(dividend) / toReal(divisor);
  }
  const Scalar number = toReal(b), one = 1.0;
  return context.pureHost<runtime::scaleDuration>(
      {a, op == Op::Divide ? one : number, op == Op::Divide ? number : one})[0];
}

bool isTime(const Value& value) { return value.type->kind == TypeKind::Date || value.type->kind == TypeKind::Duration; }

/// Whether a value of one type is, word for word in memory, a value of the other.
bool storedAlike(const model::Type* from, const model::Type* to) {
  if (!from || !to) return true;
  return from->kind == to->kind && storedAlike(from->element, to->element) && storedAlike(from->key, to->key);
}

Value convertContainer(Frame& frame, const Value& container, const model::Type* type) {
  Context& context = frame.context;
  const model::Type& from = *container.type;
  if (storedAlike(&from, type) || (from.element->kind == TypeKind::None && !from.key)) return {type, container.words};
  const Value converted = newList(context, type, sizeOf(context, container));
  if (from.kind == TypeKind::List) {
    forEachElement(context, container,
                   [&](const Value& each) { append(context, converted, convert(frame, each, type->element)); });
    return converted;
  }
  const Scalars arguments{context.addressOf(&from), container.scalar()};
  const Value keys{context.typeOf(TypeKind::List, from.key), context.readOnlyHost<runtime::keysOf>(arguments)};
  const Value values{context.typeOf(TypeKind::List, from.element), context.readOnlyHost<runtime::valuesOf>(arguments)};
  forRange(0, sizeOf(context, keys), [&](Scalar place) {
    const Value value = convert(frame, elementAt(context, values, place), type->element);
    storeItem(context, value,
              placeInDictionary(context, converted, convert(frame, elementAt(context, keys, place), type->key)));
  });
  return converted;
}

}  // namespace

Scalar floorQuotient(Scalar dividend, Scalar divisor) {
  if (divisor.isConstant() && std::has_single_bit(std::uint64_t(divisor.integer())))
    return dividend >> std::countr_zero(std::uint64_t(divisor.integer()));
  const Interval range = dividend.interval.joined({0, 0});
  if (range.low == 0) return dividend / divisor;
  // The complement of a negative number is not negative, and its quotient needs no correction.
  const Scalar sign = dividend >> 63;
  return assume((((dividend ^ sign) & INT64_MAX) / divisor) ^ sign, range.low, range.high);
}

Scalar floorModulo(Scalar dividend, Scalar divisor) {
  if (divisor.isConstant() && std::has_single_bit(std::uint64_t(divisor.integer()))) return dividend & (divisor - 1);
  if (dividend.interval.low >= 0) return dividend % divisor;
  return assume(dividend - floorQuotient(dividend, divisor) * divisor, 0, divisor.interval.high - 1);
}

Value binaryOperation(Frame& frame, Op op, const Value& left, const Value& right, const model::Type* type) {
  Context& context = frame.context;
  if (op >= Op::Equal) return {type, {compare(context, op, left, right)}};
  if (isTime(left) || isTime(right)) return {type, {timeArithmetic(context, op, left, right)}};
  switch (type->kind) {
    case TypeKind::Int: return {type, {intArithmetic(op, left.scalar(), right.scalar())}};
    case TypeKind::Text: return {type, context.readOnlyHost<runtime::joinTexts>({left.scalar(), right.scalar()})};
    case TypeKind::List:
      return {type, context.readOnlyHost<runtime::joinLists>({context.addressOf(type), left.scalar(), right.scalar()})};
    default: break;
  }
  // A real beside a vec stands for both of its parts.
  Value result{type, {realArithmetic(context, op, toReal(left.words.front()), toReal(right.words.front()))}};
  if (type->kind == TypeKind::Vec)
    result.words.push_back(realArithmetic(context, op, left.words.back(), right.words.back()));
  return result;
}

Value negated(Frame& /*frame*/, const Value& value) {
  if (value.type->kind == TypeKind::Int) return {value.type, {checked(ir::Op::Subtract, 0, value.scalar())}};
  if (value.type->kind == TypeKind::Duration) return {value.type, {negatedDuration(value.scalar())}};
  Value result = value;
  for (Scalar& word : result.words) word = -word;
  return result;
}

Value convert(Frame& frame, const Value& value, const model::Type* type) {
  Context& context = frame.context;
  if (value.type == type) return value;
  if (value.type->kind == TypeKind::None) return zeroValue(context, type);
  switch (type->kind) {
    case TypeKind::Real: return {type, {toReal(value.scalar())}};
    case TypeKind::List:
    case TypeKind::Dictionary: return convertContainer(frame, value, type);
    case TypeKind::Optional: {
      if (value.type->kind != TypeKind::Optional) return some(type, convert(frame, value, type->element));
      Value converted = choose(
          context, type, isPresent(value), [&] { return convert(frame, unwrapped(value), type); },
          [&] { return zeroValue(context, type); });
      converted.identity = value.identity;
      return converted;
    }
    default: return {type, value.words, value.identity};
  }
}

}  // namespace muster::lowering

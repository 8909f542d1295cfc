// The builder's operations on Scalars, with the folding and the intervals that spare checks and narrow storage.
#include <algorithm>
#include <array>

#include "interp/ir/evaluate.hpp"
#include "interp/lowering/builder.hpp"

namespace muster::lowering {
namespace {

using ir::Op;

ir::Type resultType(Op op, const Scalars& operands) {
  if (op == Op::LaneNumbers) return ir::Type::IntLanes;
  bool real = operands.back().isReal();
  if (isComparison(op) || op == Op::ToInt) real = false;
  if (op == Op::ToReal || op == Op::Reinterpret) real = !real;
  const bool lanes =
      op != Op::SumLanes && std::any_of(operands.begin(), operands.end(), std::mem_fn(&Scalar::hasLanes));
  if (lanes) return real ? ir::Type::RealLanes : ir::Type::IntLanes;
  return real ? ir::Type::Real : ir::Type::Int;
}

/// Of Add, Subtract or Multiply. Nothing when it may overflow.
std::optional<Interval> exactInterval(Op op, Interval a, Interval b) {
  const Op careful = Op(int(op) - int(Op::Add) + int(Op::AddChecked));
  Interval result{std::numeric_limits<Word>::max(), std::numeric_limits<Word>::min()};
  for (const Word x : {a.low, a.high}) {
    for (const Word y : {b.low, b.high}) {
      const auto corner = ir::evaluateInts(careful, x, y);
      if (!corner) return std::nullopt;
      result = result.joined({*corner, *corner});
    }
  }
  return result;
}

Interval comparisonInterval(Op op, Interval a, Interval b) {
  const bool apart = a.high < b.low || b.high < a.low;
  if (op == Op::Equal && apart) return {0, 0};
  if (op == Op::NotEqual && apart) return {1, 1};
  if (op == Op::Less || (op == Op::LessUnsigned && a.low >= 0 && b.low >= 0)) return {a.high < b.low, a.low < b.high};
  if (op == Op::LessEqual) return {a.high <= b.low, a.low <= b.high};
  return {0, 1};
}

Interval resultInterval(Op op, const Scalars& operands) {
  if (op == Op::LaneNumbers) return {0, ir::kLanes - 1};
  if (operands[0].isReal()) return isComparison(op) ? Interval{0, 1} : Interval{};
  const Interval a = operands[0].interval, b = operands.back().interval;
  if (isComparison(op)) return comparisonInterval(op, a, b);
  const bool natural = a.low >= 0 && b.low >= 0;
  switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply: return exactInterval(op, a, b).value_or(Interval{});
    case Op::Negate: return exactInterval(Op::Subtract, {0, 0}, a).value_or(Interval{});
    case Op::Absolute: return a.low == Interval{}.low ? Interval{} : Interval{0, std::max(-a.low, a.high)};
    case Op::Divide: return natural && b.low > 0 ? Interval{a.low / b.high, a.high / b.low} : Interval{};
    case Op::Remainder: return natural && b.low > 0 ? Interval{0, b.high - 1} : Interval{};
    case Op::MultiplyHigh: return b.low >= 0 ? Interval{0, std::max<Word>(b.high - 1, 0)} : Interval{};
    case Op::Minimum: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Maximum: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::And: return b.low >= 0 ? Interval{0, natural ? std::min(a.high, b.high) : b.high} : Interval{};
    case Op::Or:
    case Op::Xor: return Interval{0, 1}.contains(a.joined(b)) ? Interval{0, 1} : Interval{};
    case Op::ShiftRight: return b.low == b.high ? Interval{a.low >> b.low, a.high >> b.low} : Interval{};
    case Op::Select: return operands[1].interval.joined(b);
    default: return {};
  }
}

/// The result, when a constant operand or an interval makes the operation idle.
std::optional<Scalar> simplified(Op op, const Scalars& operands) {
  if (op == Op::Select && operands[0].isConstant()) return operands[operands[0].is(0) ? 2 : 1];
  if (operands.size() != 2) return std::nullopt;
  if ((op == Op::Minimum || op == Op::Maximum) && operands[0].type() == ir::Type::Int && !operands[1].hasLanes())
    for (const int lesser : {0, 1})
      if (operands[lesser].interval.high <= operands[1 - lesser].interval.low)
        return operands[op == Op::Minimum ? lesser : 1 - lesser];
  const auto idles = [op](Scalar kept, Scalar constant) {
    if (constant.isReal())
      return constant.isConstant() && constant.real() == 1 && (op == Op::Multiply || op == Op::Divide);
    if (op == Op::Multiply || op == Op::Divide) return constant.is(1);
    if (op == Op::And) return constant.is(1) && Interval{0, 1}.contains(kept.interval);
    return constant.is(0) && (op == Op::Add || op == Op::Subtract || op == Op::Or || op == Op::Xor);
  };
  if (idles(operands[0], operands[1])) return operands[0];
  if (op != Op::Subtract && op != Op::Divide && idles(operands[1], operands[0])) return operands[1];
  if (op == Op::And && (operands[0].is(0) || operands[1].is(0))) return Scalar(0);
  return std::nullopt;
}

Scalar emitOperation(Op op, const Scalars& operands, Interval interval, ir::SiteId site = 0) {
  Builder& builder = Builder::current();
  const ir::Type type = resultType(op, operands);
  ir::Instruction instruction{.op = op, .results = {builder.newRegister(type)}, .site = site};
  for (const Scalar& operand : operands) instruction.operands.push_back(operand.operand);
  builder.function.code.push_back(instruction);
  return Scalar({type, false, instruction.results[0]}, interval);
}

}  // namespace

Scalar operate(Op op, Scalars operands) {
  if (operands.size() >= 2) {
    Scalar &a = operands[operands.size() - 2], &b = operands.back();
    if (a.isReal() != b.isReal()) (a.isReal() ? b : a) = toReal(a.isReal() ? b : a);
  }
  if (auto result = simplified(op, operands)) return *result;
  const ir::Type type = resultType(op, operands);
  if (!operands.empty() && std::all_of(operands.begin(), operands.end(), std::mem_fn(&Scalar::isConstant))) {
    if (const auto bits = ir::fold(op, operands.front().operand, operands.back().operand))
      return type == ir::Type::Real ? Scalar(std::bit_cast<double>(*bits)) : Scalar(*bits);
  }
  const Interval interval = resultInterval(op, operands);
  if (type == ir::Type::Int && interval.low == interval.high) return interval.low;
  return emitOperation(op, operands, interval);
}

Scalar checked(Op op, Scalar a, Scalar b) {
  if (op >= Op::AddChecked) op = Op(int(op) - int(Op::AddChecked) + int(Op::Add));
  if (exactInterval(op, a.interval, b.interval)) return operate(op, {a, b});
  const int which = int(op) - int(Op::Add);
  const std::string sum = std::array{"{int} + {int}", "{int} - {int}", "{int} * {int}"}[which];
  const ir::SiteId site = Builder::current().site(sum + kOverflows);
  const bool natural = op != Op::Subtract && a.interval.low >= 0 && b.interval.low >= 0;
  return emitOperation(Op(int(Op::AddChecked) + which), {a, b}, natural ? Interval{0, Interval{}.high} : Interval{},
                       site);
}

Scalar operator+(Scalar a, Scalar b) { return operate(Op::Add, {a, b}); }
Scalar operator-(Scalar a, Scalar b) { return operate(Op::Subtract, {a, b}); }
Scalar operator*(Scalar a, Scalar b) { return operate(Op::Multiply, {a, b}); }
Scalar operator/(Scalar a, Scalar b) { return operate(Op::Divide, {a, b}); }
Scalar operator%(Scalar a, Scalar b) { return operate(Op::Remainder, {a, b}); }
Scalar operator-(Scalar a) { return operate(Op::Negate, {a}); }
Scalar operator&(Scalar a, Scalar b) { return operate(Op::And, {a, b}); }
Scalar operator|(Scalar a, Scalar b) { return operate(Op::Or, {a, b}); }
Scalar operator^(Scalar a, Scalar b) { return operate(Op::Xor, {a, b}); }
Scalar operator<<(Scalar a, Scalar b) { return operate(Op::ShiftLeft, {a, b}); }
Scalar operator>>(Scalar a, Scalar b) { return operate(Op::ShiftRight, {a, b}); }
Scalar operator==(Scalar a, Scalar b) { return operate(Op::Equal, {a, b}); }
Scalar operator!=(Scalar a, Scalar b) { return operate(Op::NotEqual, {a, b}); }
Scalar operator<(Scalar a, Scalar b) { return operate(Op::Less, {a, b}); }
Scalar operator<=(Scalar a, Scalar b) { return operate(Op::LessEqual, {a, b}); }
Scalar operator>(Scalar a, Scalar b) { return b < a; }
Scalar operator>=(Scalar a, Scalar b) { return b <= a; }
Scalar operator!(Scalar a) { return a == 0; }

Scalar select(Scalar condition, Scalar a, Scalar b) { return operate(Op::Select, {condition, a, b}); }
Scalar minimum(Scalar a, Scalar b) { return operate(Op::Minimum, {a, b}); }
Scalar maximum(Scalar a, Scalar b) { return operate(Op::Maximum, {a, b}); }
Scalar absolute(Scalar a) { return operate(Op::Absolute, {a}); }
Scalar squareRoot(Scalar a) { return operate(Op::SquareRoot, {a}); }
Scalar floorOf(Scalar a) { return operate(Op::Floor, {a}); }
Scalar toReal(Scalar a) { return a.isReal() ? a : operate(Op::ToReal, {a}); }
Scalar toInt(Scalar a) { return a.isReal() ? operate(Op::ToInt, {a}) : a; }
Scalar mix(Scalar a) { return operate(Op::Mix, {a}); }
Scalar isBelow(Scalar index, Scalar size) { return operate(Op::LessUnsigned, {index, size}); }
Scalar isFinite(Scalar a) { return absolute(a) <= std::numeric_limits<double>::max(); }

Scalar reinterpret(Scalar a, ir::Type type) { return a.type() == type ? a : operate(Op::Reinterpret, {a}); }

Scalar assume(Scalar a, Word low, Word high) {
  const Interval both{std::max(low, a.interval.low), std::min(high, a.interval.high)};
  // An empty interval means that the code is never reached.
  if (!a.isConstant() && both.low <= both.high) a.interval = both;
  return a;
}

}  // namespace muster::lowering

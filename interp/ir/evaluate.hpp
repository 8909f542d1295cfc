// The meaning of the IR's operations on scalars, for constant folding and for the VM.
#pragma once

#include <cmath>
#include <optional>

#include "interp/ir/program.hpp"

namespace muster::ir {

/// For operations whose first operand is an int. Nothing on an overflow, or for an operation of another sort.
[[gnu::always_inline]] inline std::optional<Word> evaluateInts(Op op, Word a, Word b) {
  const auto x = std::uint64_t(a), y = std::uint64_t(b);
  Word result = 0;
  switch (op) {
    case Op::Add: return Word(x + y);
    case Op::Subtract: return Word(x - y);
    case Op::Multiply: return Word(x * y);
    case Op::Divide: return a / b;
    case Op::Remainder: return a % b;
    case Op::AddChecked: return __builtin_add_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Op::SubtractChecked: return __builtin_sub_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Op::MultiplyChecked: return __builtin_mul_overflow(a, b, &result) ? std::nullopt : std::optional(result);
    case Op::MultiplyHigh: return Word((static_cast<unsigned __int128>(x) * y) >> 64);
    case Op::Minimum: return a < b ? a : b;
    case Op::Maximum: return a > b ? a : b;
    case Op::Negate: return Word(-x);
    case Op::Absolute: return a < 0 ? Word(-x) : a;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::ShiftLeft: return Word(x << b);
    case Op::ShiftRight: return a >> b;
    case Op::ShiftRightUnsigned: return Word(x >> b);
    case Op::Mix: return Word(mix(x));
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::LessUnsigned: return x < y;
    case Op::ToReal: return std::bit_cast<Word>(double(a));
    case Op::Reinterpret: return a;
    default: return std::nullopt;
  }
}

/// For operations whose first operand is a real. Operands and result are given as bits.
[[gnu::always_inline]] inline std::optional<Word> evaluateReals(Op op, Word a, Word b) {
  const auto x = std::bit_cast<double>(a), y = std::bit_cast<double>(b);
  switch (op) {
    case Op::Add: return std::bit_cast<Word>(x + y);
    case Op::Subtract: return std::bit_cast<Word>(x - y);
    case Op::Multiply: return std::bit_cast<Word>(x * y);
    case Op::Divide: return std::bit_cast<Word>(x / y);
    case Op::Minimum: return x < y ? a : b;
    case Op::Maximum: return x > y ? a : b;
    case Op::Negate: return std::bit_cast<Word>(-x);
    case Op::Absolute: return std::bit_cast<Word>(std::fabs(x));
    case Op::SquareRoot: return std::bit_cast<Word>(std::sqrt(x));
    case Op::Floor: return std::bit_cast<Word>(std::floor(x));
    case Op::Equal: return x == y;
    case Op::NotEqual: return x != y;
    case Op::Less: return x < y;
    case Op::LessEqual: return x <= y;
    case Op::ToInt: return Word(x);
    case Op::Reinterpret: return a;
    default: return std::nullopt;
  }
}

/// Folds an operation on two constants, or one. Nothing when that would fail or its operands are not allowed.
inline std::optional<Word> fold(Op op, Operand a, Operand b = {}) {
  if (a.type == Type::Real) {
    if (op == Op::ToInt && !(std::fabs(std::bit_cast<double>(a.bits)) < 0x1p63)) return std::nullopt;
    return evaluateReals(op, a.bits, b.bits);
  }
  if ((op == Op::Divide || op == Op::Remainder) && (b.bits == 0 || b.bits == -1)) return std::nullopt;
  return evaluateInts(op, a.bits, b.bits);
}

}  // namespace muster::ir

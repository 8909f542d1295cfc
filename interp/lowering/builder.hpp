// Writes IR as if it were C++: operators on Scalars emit instructions into the thread's open Builder. What is known
// while compiling is folded, so a branch on a constant emits only the side that is taken.
#pragma once

#include <concepts>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "interp/ir/inspect.hpp"

namespace muster::lowering {

using abi::Word;

/// What an int may hold, with both ends included.
struct Interval {
  Word low = std::numeric_limits<Word>::min(), high = std::numeric_limits<Word>::max();
  bool contains(Interval other) const { return low <= other.low && other.high <= high; }
  Interval joined(Interval other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
};

/// An int, truth value, address or real (or lanes of them) that never changes once it is made.
struct Scalar {
  ir::Operand operand;
  Interval interval;

  Scalar() : Scalar(0) {}
  template <class T>
    requires std::integral<T> || std::is_enum_v<T>
  Scalar(T value) : operand(ir::Operand::integer(Word(value))), interval{Word(value), Word(value)} {}
  Scalar(double value) : operand(ir::Operand::real(value)) {}
  explicit Scalar(ir::Operand operand, Interval interval = {}) : operand(operand), interval(interval) {}

  ir::Type type() const { return operand.type; }
  bool isReal() const { return ir::isReal(type()); }
  bool hasLanes() const { return ir::isLanes(type()); }
  bool isConstant() const { return operand.constant; }
  bool is(Word value) const { return isConstant() && !isReal() && operand.bits == value; }
  Word integer() const { return operand.bits; }
  double real() const { return std::bit_cast<double>(operand.bits); }
};

using Scalars = std::vector<Scalar>;
using Code = std::function<void()>;

/// Opens a function for as long as it lives.
class Builder {
 public:
  Builder(ir::Program& program, std::string name, const std::vector<ir::Type>& parameters,
          std::vector<ir::Type> results);
  ~Builder();
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  static Builder& current();
  Scalars parameters() const;
  ir::Register newRegister(ir::Type type);
  /// A site at `place`.
  ir::SiteId site(std::string message = {});

  ir::Program& program;
  ir::Function function;
  SourceRange place;  ///< The source of what is being emitted. Empty for code that the modeller did not write.
  int nesting = 0;    ///< How many branches and loops enclose it.

 private:
  Builder* outer_;
};

/// Sets the Builder's place while it lives.
class At {
 public:
  explicit At(SourceRange range) : outer_(std::exchange(Builder::current().place, range)) {}
  ~At() { Builder::current().place = outer_; }
  At(const At&) = delete;
  At& operator=(const At&) = delete;

 private:
  SourceRange outer_;
};

/// A register that may be written many times. Reading takes what it holds at that moment.
class Variable {
 public:
  explicit Variable(ir::Type type);
  explicit Variable(Scalar initial);
  void set(Scalar value) const;
  Scalar get() const;

 private:
  ir::Operand register_;
};

// Ints wrap, and an int constant beside a real is taken as a real. `/` and `%` of ints round toward zero.
Scalar operator+(Scalar a, Scalar b);
Scalar operator-(Scalar a, Scalar b);
Scalar operator*(Scalar a, Scalar b);
Scalar operator/(Scalar a, Scalar b);
Scalar operator%(Scalar a, Scalar b);
Scalar operator-(Scalar a);
Scalar operator&(Scalar a, Scalar b);
Scalar operator|(Scalar a, Scalar b);
Scalar operator^(Scalar a, Scalar b);
Scalar operator<<(Scalar a, Scalar b);
Scalar operator>>(Scalar a, Scalar b);
Scalar operator==(Scalar a, Scalar b);
Scalar operator!=(Scalar a, Scalar b);
Scalar operator<(Scalar a, Scalar b);
Scalar operator<=(Scalar a, Scalar b);
Scalar operator>(Scalar a, Scalar b);
Scalar operator>=(Scalar a, Scalar b);
/// Of a truth value.
Scalar operator!(Scalar a);
/// Any operation of the IR that has a result and only operands.
Scalar operate(ir::Op op, Scalars operands);
inline const std::string kOverflows = " overflows: an int holds about 9 * 10^18 at most";
/// Add, Subtract or Multiply of ints that fails on overflow, unless their intervals rule that out.
Scalar checked(ir::Op op, Scalar a, Scalar b);
Scalar select(Scalar condition, Scalar a, Scalar b);
Scalar minimum(Scalar a, Scalar b);
Scalar maximum(Scalar a, Scalar b);
Scalar absolute(Scalar a);
Scalar squareRoot(Scalar a);
Scalar floorOf(Scalar a);
Scalar toReal(Scalar a);
Scalar toInt(Scalar a);
Scalar mix(Scalar a);
/// The same bits, as that type.
Scalar reinterpret(Scalar a, ir::Type type);
/// Whether 0 <= index < size.
Scalar isBelow(Scalar index, Scalar size);
Scalar isFinite(Scalar a);
/// The same int, with a promise about what it holds.
Scalar assume(Scalar a, Word low, Word high);

/// base + index * stride + offset, where a stride of 0 means the width's own.
struct Address {
  Scalar base, index;
  ir::Width width = ir::Width::Int64;
  ir::RegionId region = 0;
  int stride = 0, offset = 0;
  bool truth = false;  ///< It holds 0 or 1.
};

Interval intervalOf(ir::Width width);
Scalar load(const Address& address);
Scalar loadLanes(const Address& address);
void store(const Address& address, Scalar value);
void prefetch(const Address& address);
Scalar globalsAddress();
Scalar threadAddress();

ir::Label newLabel();
void placeLabel(ir::Label label);
void jump(ir::Label label);
void jumpIf(Scalar condition, ir::Label label);
void jumpUnless(Scalar condition, ir::Label label);
void jumpTable(Scalar index, std::vector<ir::Label> labels);
void when(Scalar condition, const Code& body);
void rarely(Scalar condition, const Code& body);
void branch(Scalar condition, const Code& yes, const Code& no);
/// Emits `body` for each index from 0 to `count` - 1, and runs the one that `index` picks.
void switchOn(Scalar index, int count, const std::function<void(int)>& body);
void loopWhile(const std::function<Scalar()>& condition, const Code& body);
/// From `begin` up to but not including `end`.
void forRange(Scalar begin, Scalar end, const std::function<void(Scalar)>& body, Word step = 1);

Scalars call(ir::FunctionId function, const Scalars& arguments, const std::vector<ir::Type>& results);
Scalars callAddress(Scalar address, const Scalars& arguments, const std::vector<ir::Type>& results, bool readOnly);
void returnWith(const Scalars& results);
/// The message may hold `{int}`, `{real}`, `{date}` and `{agent}` for up to three values.
void fail(std::string message, const Scalars& values = {});
void failIf(Scalar condition, std::string message, const Scalars& values = {});

}  // namespace muster::lowering

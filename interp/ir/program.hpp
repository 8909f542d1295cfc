// The one IR that both engines run: functions of mutable typed registers, jumps, memory accesses and calls.
// It knows nothing of agents. It holds no address, so compiled code can be cached and shared between runs.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "lang/base/source.hpp"
#include "lang/primitives/include/muster/abi.hpp"

namespace muster::ir {

using abi::Word;

inline constexpr int kLanes = 8;

/// An Int is also a truth value (0 or 1) or an address. The last two hold `kLanes` values.
enum class Type : std::uint8_t { Int, Real, IntLanes, RealLanes };

using Register = std::uint32_t;
using Label = std::uint32_t;
using FunctionId = std::uint32_t;
using SiteId = std::uint32_t;
using RegionId = std::uint32_t;

/// Every function can read these two addresses, and never writes the registers. Its parameters follow them.
inline constexpr Register kGlobals = 0, kThread = 1, kFirstParameter = 2;

/// A register, or a scalar constant.
struct Operand {
  Type type = Type::Int;
  bool constant = true;
  Word bits = 0;  ///< The Register, or the constant.

  static Operand integer(Word value) { return {Type::Int, true, value}; }
  static Operand real(double value) { return {Type::Real, true, std::bit_cast<Word>(value)}; }
  friend bool operator==(const Operand&, const Operand&) = default;
};

/// It depends on its arguments alone, and cannot fail.
using RealFunction = double (*)(double, double);

/// The type of the operands says whether an operation is on ints or reals. With lanes it acts on each, and a scalar
/// operand stands for all lanes. Operations that can fail, and Divide and Remainder of ints, are scalar only.
enum class Op : std::uint8_t {
  Copy,
  Add,  ///< Ints wrap.
  Subtract,
  Multiply,
  Divide,      ///< Ints round toward zero. The divisor is not 0, nor -1 with the least int.
  Remainder,   ///< Of ints, likewise.
  AddChecked,  ///< Of ints; an overflow fails at `site`, with the operands as its values.
  SubtractChecked,
  MultiplyChecked,
  MultiplyHigh,  ///< The upper 64 bits of the unsigned product.
  Minimum,       ///< a < b ? a : b
  Maximum,       ///< a > b ? a : b
  Negate,
  Absolute,
  SquareRoot,
  Floor,  ///< Real to real.
  And,
  Or,
  Xor,
  ShiftLeft,  ///< By 0 to 63.
  ShiftRight,
  ShiftRightUnsigned,
  Mix,  ///< `mix`, below.
  Equal,
  NotEqual,  ///< Of reals it is true for NaN, as the others are false.
  Less,
  LessEqual,
  LessUnsigned,
  Select,  ///< a != 0 ? b : c
  Apply,   ///< The RealFunction at address a, of b and c. Scalar only.
  ToReal,
  ToInt,        ///< Toward zero. The value fits.
  Reinterpret,  ///< The same bits as the other type.
  LaneNumbers,  ///< 0, 1, 2...
  SumLanes,     ///< ((0 + 4) + (2 + 6)) + ((1 + 5) + (3 + 7))
  /// From a + b * stride + offset. Lanes come from consecutive elements, with no alignment; or, where b has lanes,
  /// each from its own place.
  Load,
  Store,     ///< c, to the same, with a scalar b.
  Prefetch,  ///< A hint about the same, which may be any address.
  Label,
  Jump,
  JumpIf,      ///< To `target` when a != 0.
  JumpUnless,  ///< To `target` when a == 0.
  Switch,      ///< To `labels[a]`; a is in range.
  Call,        ///< Of function `target`.
  CallHost,    ///< Of the abi::Function at address a, with the other operands; `io` has room for either list.
  Return,
  Fail,  ///< At `site`, with up to three values for its message.
};

/// How a value is kept in memory.
enum class Width : std::uint8_t { Unsigned8, Int16, Int32, Int64, Real32, Real64 };

/// Accesses in different regions never touch the same bytes.
struct Region {
  std::string name;
  bool invariant = false;  ///< Never changes while any function is running.
  /// Regions with the same number here, other than 0, are columns of equal length: an index into one fits them all.
  std::uint32_t table = 0;
};

struct Instruction {
  Op op = Op::Copy;
  Width width = Width::Int64;
  /// A host call that changes nothing that Load can see, other than fresh memory and the thread's state.
  bool readOnly = false;
  bool rare = false;              ///< A jump that is seldom taken, or a call that is seldom made.
  bool truth = false;             ///< A load that gives 0 or 1.
  std::vector<Register> results;  ///< One, except for calls.
  std::vector<Operand> operands;  ///< a, b, c...
  std::vector<Label> labels;      ///< Of Switch.
  std::uint32_t target = 0;       ///< A Label or a FunctionId.
  std::int32_t stride = 0, offset = 0;
  RegionId region = 0;
  SiteId site = 0;  ///< Of calls and of what can fail. Site 0 is nowhere, and is left out of traces.
};

/// Code ends in Return, Jump or Fail, and may have unreachable parts. A register may be written many times. It may be
/// copied before it is written, but no result depends on what it then holds. Parameters and results are scalars.
struct Function {
  std::string name;
  std::vector<Type> registers;
  std::uint32_t parameterCount = 0;
  std::vector<Type> results;
  std::uint32_t labelCount = 0;
  std::vector<Instruction> code;
  bool exported = false;  ///< May be called through Engine::call. Passes keep its FunctionId.
  bool counted = false;   ///< Counts toward the limit on recursion, if it can call itself.
};

/// A place in the model at which something can fail, or a call is made.
struct Site {
  SourceRange range;
  std::string frame;     ///< What a call stack calls the code around it.
  std::string message;   ///< `{int}`, `{real}`, `{date}` and `{agent}` stand for the failure's values, in order.
  SiteId inlinedAt = 0;  ///< The call that this site's code was copied into.
};

struct Program {
  std::vector<Function> functions;
  std::vector<Site> sites{1};
  std::vector<Region> regions;
};

/// The start of what `kThread` points to.
struct ThreadHeader : abi::Host {
  /// On a failure an engine calls this with the failing site, then with that of each Call that it leaves.
  void (*addToTrace)(ThreadHeader*, Word site) = nullptr;
  Word failureValues[3] = {};
  Word recursionDepth = 0;
};

/// Steele, Lea and Flood's SplitMix64 finaliser: one random draw from a counter.
constexpr std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace muster::ir

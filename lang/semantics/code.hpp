// Checked code: types, expressions and statements, with every name resolved and every conversion spelled out.
// All of it is owned by the Model and is immutable once checking ends.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "lang/base/source.hpp"

namespace muster::model {

struct Symbol;
struct Local;
struct Kind;
struct Enum;
struct Table;
struct Application;

enum class TypeKind : std::uint8_t {
  Error,
  Void,
  None,  ///< Of the literal `none`, and of the elements of `[]`, until they are converted.
  Bool,
  Int,
  Real,
  Text,
  Vec,
  Date,
  Duration,
  Shape,
  Enum,
  Agent,
  Row,
  List,  ///< A set is a list too: only the form of its expression says that it need not be built.
  Dictionary,
  Optional,  ///< Never of another Optional.
  Range,     ///< Open or of reals or dates, so only after `in` and in tags. A closed int range is a List.
};

/// Interned, so equal types have one address.
struct Type {
  TypeKind kind = TypeKind::Error;
  const Type* element = nullptr;  ///< Of a List, Optional or Range; the values of a Dictionary.
  const Type* key = nullptr;
  const Kind* agent = nullptr;
  const Enum* enumeration = nullptr;
  const Table* table = nullptr;  ///< Of a Row.
};

enum class TimeUnit : std::uint8_t { Step, Second, Minute, Hour, Day, Week, Month, Year };

/// Each comment gives the operands, then the Details in use.
enum class Op : std::uint8_t {
  Error,
  Literal,      ///< `integer` (bool, int, enum place, seconds since 1970), `real` or `text`; Optional type: `none`.
  Interpolate,  ///< Parts of any type, joined as text.
  Duration,     ///< An int or real count; `integer` is the TimeUnit.
  List,         ///< Elements.
  Dictionary,   ///< Key, value, key, value...
  Range,        ///< Low, high; an open end is null.
  Local,        ///< `symbol` is the Local.
  Constant,     ///< `symbol` is the Constant.
  Self,         ///< Like World, it has no range where it is only implied.
  World,
  Attribute,     ///< Receiver; `symbol`. Also tags and channels. `integer` is 1 for a stereotype's, read from outside.
  Call,          ///< Receiver, then arguments; `symbol` is the Operation seen from the receiver's type.
  SuperCall,     ///< As Call on Self, but `symbol` is the very Operation to run.
  Column,        ///< `Bus.load`: `kind`, and `symbol` is the Attribute. A list, in order of creation.
  ColumnPlaces,  ///< A Column of references given to C++: a list<int> of zero-based places in the referred kind.
  Field,         ///< Row; `symbol` is the Field.
  Rows,          ///< `symbol` is the Table.
  CurrentRow,    ///< `symbol` is the Table.
  RasterAt,      ///< Vec; `symbol` is the Raster.
  Convert,       ///< One operand, to `type`: int to real, T to T?, subkind to kind, and these inside containers.
  Negate,
  Not,
  And,
  Or,
  /// Two operands of one type, except: vec * real, real * vec, vec / real, date +- duration, duration * real,
  /// real * duration, duration / real. Add also joins texts and lists. Ints are converted for Divide and Power.
  Add,
  Subtract,
  Multiply,
  Divide,
  Quotient,
  Modulo,
  Power,
  /// Two operands of one type.
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  In,           ///< Value, then a Range, list or dictionary of its type; or a text in a text.
  IsKind,       ///< Agent or optional agent; `kind`.
  AsKind,       ///< Agent or optional agent; `kind`.
  Has,          ///< Agent; `kind` is the stereotype.
  InState,      ///< Agent; `symbol` is the Machine and `text` the state's name. `integer` is as for Attribute.
  Conditional,  ///< Condition, then, else.
  Fallback,     ///< `a ?? b`: `a` has `type` made optional, and `b` has `type`.
  Unwrap,       ///< `a!`
  Chain,        ///< `a?.b`: the optional, then `b` (of `type`, or Void) in terms of `local`, which holds its value.
  Index,        ///< List and int, or dictionary and key.
  All,          ///< Every agent of `kind`.
  Where,        ///< List, then a test of `local`.
  Within,       ///< List of agents, real radius, centre (an agent, which is left out, or a vec).
  Here,         ///< List of agents, then the agent or cell whose cell is meant, which is left out.
  /// A function over a list; `text` is its name. The list, then: an expression of `local` (always present for all,
  /// sum, map, sorted, mean, median, sd, min, max, min_by and max_by; pick's weight if given), sample's size, or
  /// nearest's centre. The expression is real for median, sd and pick, and real or vec for mean. count, any, first,
  /// last and shuffled have only the list; `count(s, test)` and `any(s, test)` arrive as Where.
  Query,
  /// Any other built-in; `text` is its name in lang/library, and the operands have the declared types. Members take
  /// their receiver first, even when it is Self: `x`, `year`, `id`, `position`, `shape`, `cell`, `neighbours`,
  /// `distance`, `move_to`, `wander`... `position = p` arrives as `move_to`. A place is an agent or a vec, optional
  /// for `move_to`. The clock's are `clock.step`, `clock.now` and `clock.length`. `random` has one list<int>.
  /// With `kind`: `find` (key; `symbol` is its Attribute), `outgoing`, `incoming`, `successors`, `predecessors`
  /// (receiver) and `path` (from, to, and a real cost of `local`).
  Builtin,
  Create,  ///< The count, or null for one; `kind`, `values`. Its type is the agent, or Void with a count.
};

struct Expr;

/// A value for a tag, or for an attribute of a new agent. A new agent's `position` and `shape` have no symbol.
struct NamedValue {
  std::string_view name;
  const Symbol* symbol = nullptr;
  const Expr* value = nullptr;
  SourceRange range;
};

/// All that an Op may need besides its operands.
struct Details {
  const Symbol* symbol = nullptr;
  const Kind* kind = nullptr;
  const Local* local = nullptr;
  std::int64_t integer = 0;
  double real = 0;
  std::string_view text;
  std::span<const NamedValue> values;
};

struct Expr {
  /// Most need one detail at most, which they hold themselves. The others point to theirs.
  enum class Holds : std::uint8_t { Nothing, Symbol, Integer, Real, Details };
  union Held {
    const model::Symbol* symbol;
    std::int64_t integer;
    double real;
    const model::Details* details;
  };

  Op op = Op::Error;
  Holds holds = Holds::Nothing;
  SourceRange range;
  const Type* type = nullptr;
  std::span<const Expr* const> operands;
  Held held{};

  const Symbol* symbol() const { return holds == Holds::Symbol ? held.symbol : apart().symbol; }
  std::int64_t integer() const { return holds == Holds::Integer ? held.integer : apart().integer; }
  double real() const { return holds == Holds::Real ? held.real : apart().real; }
  const Kind* kind() const { return apart().kind; }
  const Local* local() const { return apart().local; }
  std::string_view text() const { return apart().text; }
  std::span<const NamedValue> values() const { return apart().values; }
  Details details() const { return {symbol(), kind(), local(), integer(), real(), text(), values()}; }

  /// Each takes the place of all the details that it had.
  void hold(const Symbol* symbol) { holds = Holds::Symbol, held = {.symbol = symbol}; }
  void hold(std::int64_t integer) { holds = Holds::Integer, held = {.integer = integer}; }
  void hold(double real) { holds = Holds::Real, held = {.real = real}; }
  void hold(const Details* details) { holds = Holds::Details, held = {.details = details}; }

 private:
  const Details& apart() const {
    static constexpr Details kNone;
    return holds == Holds::Details ? *held.details : kNone;
  }
};

enum class StatementKind : std::uint8_t {
  Evaluate,  ///< `value`: a call or a creation.
  Declare,   ///< `local`, `value`.
  /// `target` (a Local or Attribute, or an Index, `x` or `y` of such a target) gets `value`, of the target's type; a
  /// dictionary's Index takes a plain V. With `combine`, `value` is that operator's right operand, and the result has
  /// the target's type.
  Assign,
  If,     ///< `value`, `body`, `otherwise`.
  IfLet,  ///< `local`, optional `value`, `body`, `otherwise`.
  For,    ///< `local`, list `value`, `body`.
  While,  ///< `value`, `body`.
  Break,
  Continue,
  Return,   ///< `value`, or null.
  Remove,   ///< `value`: an agent, an optional one or a list.
  Apply,    ///< `application`, to `value`: an agent or a list.
  Retract,  ///< `application` (only its stereotype and name), from `value`: an agent or a list.
  Expect,   ///< `value`, and the message in `target`, or null.
  Log,      ///< Text `value`.
  Run,      ///< Duration `value`; only in `verify`.
};

struct Statement;
using Block = std::span<const Statement* const>;

/// What only some statements have.
struct StatementParts {
  const Local* local = nullptr;
  const Application* application = nullptr;
  Block body;
  Block otherwise;
};
inline constexpr StatementParts kNoParts;

struct Statement {
  StatementKind kind = StatementKind::Evaluate;
  Op combine = Op::Error;  ///< Add, Subtract, Multiply or Divide in a compound assignment.
  SourceRange range;
  const Expr* value = nullptr;
  const Expr* target = nullptr;
  const StatementParts* parts = &kNoParts;

  const Local* local() const { return parts->local; }
  const Application* application() const { return parts->application; }
  Block body() const { return parts->body; }
  Block otherwise() const { return parts->otherwise; }
};

}  // namespace muster::model

// Works out what values can be known before the run, to hold them against ranges and constraints.
// It gives up rather than guess: whatever it cannot tell is left to the run.
#include <cmath>
#include <utility>

#include "lang/base/value_text.hpp"
#include "lang/library/library.hpp"
#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

using Is = Known::State;
using Scale = Known::Scale;

constexpr int kBudget = 2000;
constexpr long double kLargestInt = INT64_MAX;

Known numberOf(long double number, Scale scale = Scale::Plain) {
  return {.state = Is::Number, .scale = scale, .number = number};
}
bool isSet(const Known& value) { return value.state >= Is::None; }
bool holds(const Known& value, bool truth) { return value.state == Is::Number && (value.number != 0) == truth; }

Known durationOf(Known count, TimeUnit unit) {
  constexpr long double kSizes[] = {1, 1, 60, 3600, 86400, 604800, 1, 12};
  count.number *= kSizes[std::size_t(unit)];
  count.scale = unit == TimeUnit::Step ? Scale::Steps : unit >= TimeUnit::Month ? Scale::Months : Scale::Seconds;
  return count;
}

Known equality(const Known& a, const Known& b) {
  if (a.state == Is::Unknown || b.state == Is::Unknown) return {};
  if (a.state == Is::None || b.state == Is::None) return numberOf(a.state == b.state);
  return isSet(a) && isSet(b) && a.scale == b.scale ? numberOf(a.number == b.number && a.text == b.text) : Known{};
}

template <class Number>
std::optional<long double> calculate(const Expr& value, Number a, Number b) {
  switch (value.op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return a / b;
    case Op::Quotient: return std::floor(a / b);
    case Op::Modulo: return a - b * std::floor(a / b);
    case Op::Power: return std::pow(a, b);
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Greater: return a > b;
    case Op::GreaterEqual: return a >= b;
    case Op::Builtin: break;
    default: return {};
  }
  if (value.text() == "min") return std::min(a, b);
  if (value.text() == "max") return std::max(a, b);
  if (value.text() == "abs") return std::abs(a);
  if (value.text() == "sqrt") return std::sqrt(a);
  if (value.text() == "floor") return std::floor(a);
  if (value.text() == "ceil") return std::ceil(a);
  if (value.text() == "round") return std::round(a);
  return {};
}

Known calculate(const Expr& value, const Known& a, const Known& b) {
  if (is(value.type, TypeKind::Duration) && is(value.operands[0]->type, TypeKind::Date))
    return {.scale = Scale::Seconds};
  const bool mixed = a.scale != b.scale && a.scale != Scale::Plain && b.scale != Scale::Plain;
  const Scale scale = is(value.type, TypeKind::Duration) && !mixed ? std::max(a.scale, b.scale) : Scale::Plain;
  if (a.state != Is::Number || b.state != Is::Number || mixed || is(value.type, TypeKind::Date))
    return {.scale = scale};
  const auto result = is(value.operands[0]->type, TypeKind::Real) || is(value.type, TypeKind::Real)
                          ? calculate<double>(value, double(a.number), double(b.number))
                          : calculate<long double>(value, a.number, b.number);
  if (!result || !std::isfinite(*result) || (is(value.type, TypeKind::Int) && std::abs(*result) > kLargestInt))
    return {.scale = scale};
  return numberOf(*result, scale);
}

/// True of the parts of an expression that have no value until the model runs.
bool needsRun(const Expr& part) {
  switch (part.op) {
    case Op::Self:
    case Op::World:
    case Op::Attribute:
    case Op::Call:
    case Op::Column:
    case Op::CurrentRow:
    case Op::InState:
    case Op::All:
    case Op::Create: return true;
    case Op::Builtin:
    case Op::Query: break;
    default: return false;
  }
  constexpr std::string_view kChanging[] = {"pick", "sample", "shuffled",   "vacant",    "cell_at",
                                            "find", "path",   "clock.step", "clock.now", "clock.length"};
  return library::drawsAtRandom(part.text()) || std::count(std::begin(kChanging), std::end(kChanging), part.text()) > 0;
}

}  // namespace

Known Checker::known(const Expr* value, const Tagged* tagged) {
  budget_ = kBudget;
  return evaluate(value, tagged);
}

Known Checker::evaluate(const Expr* value, const Tagged* tagged) {
  if (!value || failed(value) || --budget_ < 0) return {};
  switch (value->op) {
    case Op::Literal:
      if (value->type == types_.none || is(value->type, TypeKind::Optional)) return {.state = Is::None};
      if (value->type == types_.text) return {.state = Is::Text, .text = value->text()};
      return numberOf(value->type == types_.real ? static_cast<long double>(value->real()) : value->integer());
    case Op::Constant: return entry(static_cast<const Constant*>(value->symbol())).known;
    case Op::Attribute: return evaluateTag(value, tagged);
    case Op::Convert: return evaluate(value->operands[0], tagged);
    case Op::Duration: return durationOf(evaluate(value->operands[0], tagged), TimeUnit(value->integer()));
    default: break;
  }
  const bool computes = (value->op >= Op::Negate && value->op <= Op::In) || value->op == Op::Builtin ||
                        (value->op >= Op::Conditional && value->op <= Op::Unwrap);
  return computes && !value->operands.empty() ? evaluateOperator(value, tagged) : Known{};
}

Known Checker::evaluateTag(const Expr* value, const Tagged* tagged) {
  const Attribute* tag = asAttribute(value->symbol());
  if (!tagged || !isTag(tag)) return {};
  for (const NamedValue& named : tagged->values) {
    if (named.symbol != tag) continue;
    Known given = evaluate(named.value, nullptr);
    if (given.state == Is::Unknown && !is(named.value->type, TypeKind::Optional)) given.state = Is::NotNone;
    return given;
  }
  return tag->initial ? evaluate(tag->initial, tagged) : Known{.state = Is::None};
}

Known Checker::evaluateOperator(const Expr* value, const Tagged* tagged) {
  bool fromParameter = false;
  const auto part = [&](const Expr* operand) {
    const Known result = evaluate(operand, tagged);
    fromParameter |= result.fromParameter;
    return result;
  };
  const auto operands = value->operands;
  const Known a = part(operands[0]);
  Known result;
  if (value->op == Op::Negate) {
    result = a;
    result.number = -a.number;
  } else if (value->op == Op::Not) {
    if (a.state == Is::Number) result = numberOf(a.number == 0);
  } else if (value->op == Op::And || value->op == Op::Or) {
    const bool decisive = value->op == Op::Or;
    const Known b = part(operands[1]);
    if (holds(a, decisive) || holds(b, decisive)) result = numberOf(decisive);
    if (holds(a, !decisive) && holds(b, !decisive)) result = numberOf(!decisive);
  } else if (value->op == Op::Equal || value->op == Op::NotEqual) {
    result = equality(a, part(operands[1]));
    if (value->op == Op::NotEqual) result.number = result.number == 0;
  } else if (value->op == Op::Conditional) {
    if (a.state == Is::Number) result = part(operands[a.number != 0 ? 1 : 2]);
  } else if (value->op == Op::Fallback || value->op == Op::Unwrap) {
    result = a.state != Is::None ? a : value->op == Op::Fallback ? part(operands[1]) : Known{};
  } else if (value->op == Op::In) {
    if (operands[1]->op != Op::Range || a.state != Is::Number) return {};
    const auto end = [&](const Expr* written) { return written ? part(written) : a; };
    const Known low = end(operands[1]->operands[0]), high = end(operands[1]->operands[1]);
    if (isSet(low) && isSet(high) && low.scale == a.scale && high.scale == a.scale)
      result = numberOf(low.number <= a.number && a.number <= high.number);
  } else {
    result = calculate(*value, a, operands.size() > 1 ? part(operands[1]) : a);
  }
  result.fromParameter = fromParameter;
  return result;
}

const Expr* Checker::requireConstant(const Expr* value, std::string_view what) {
  const Expr* part = findPart(value, needsRun);
  if (!part) return value;
  error(Code::NotConstant, part->range,
        "`{}` is fixed before the run, so it cannot use {}; it may use params, constants and data", what,
        quoted(part->range));
  return faulty(value->range);
}

Known Checker::knownNow(const Expr* value, std::string_view what) {
  const Expr* constant = requireConstant(value, what);
  const Known result = known(constant);
  const bool doubtful = findPart(constant, [](const Expr& part) {
    const Constant* used = part.op == Op::Constant ? static_cast<const Constant*>(part.symbol()) : nullptr;
    return failed(&part) || (used && (!used->value || failed(used->value)));
  });
  if (!isSet(result) && !doubtful)
    error(Code::NotConstant, value->range, "`{}` takes a plain value, or a param or constant that holds one", what);
  return result;
}

/// As `--set` would take it: worked out where that can be done, and otherwise as it is written.
std::string Checker::valueText(const Expr* value) {
  const Known given = known(value);
  const Type* type = unwrapped(value->type);
  if (given.state == Known::State::Text && !given.text.starts_with('"')) return std::string(given.text);
  if (given.state == Known::State::Number) {
    if (type == types_.integer) return std::to_string(std::int64_t(given.number));
    if (type == types_.real) return formatReal(double(given.number));
    if (type == types_.boolean) return given.number != 0 ? "true" : "false";
    if (type == types_.date) return formatDate(std::int64_t(given.number));
    if (type->enumeration) return std::string(type->enumeration->values[std::size_t(given.number)]->name);
  }
  return std::string(textOf(value->range));
}

bool Checker::checkBounds(const Symbol* symbol, const Bounds& bounds, const Expr* value, bool inForce) {
  if (bounds.clamps || (!bounds.low && !bounds.high)) return true;
  const Known given = known(value);
  if (given.state != Is::Number) return true;
  for (const Expr* end : {bounds.low, bounds.high}) {
    const Known limit = known(end);
    // Where a value is not in force, the params that it would go with are not known.
    if (limit.state != Is::Number || limit.scale != given.scale ||
        (!inForce && (limit.fromParameter || given.fromParameter)))
      continue;
    if (end == bounds.low ? given.number >= limit.number : given.number <= limit.number) continue;
    Diagnostic& diagnostic =
        error(Code::OutOfRange, value->range, "`{}` must be at {} {}, but this is {}", symbol->name,
              end == bounds.low ? "least" : "most", valueText(end), valueText(value));
    if (end->range.file != libraryFile_) diagnostic.notes.push_back({end->range, "the limit is set here"});
    return false;
  }
  return true;
}

void Checker::checkSpan(const Expr* duration, std::string_view what, bool mayBeZero) {
  const Known span = known(duration);
  if (span.state == Is::Number && (span.number < 0 || (span.number == 0 && !mayBeZero))) {
    error(Code::OutOfRange, duration->range, "{} must {}", what, mayBeZero ? "not be negative" : "be longer than zero");
  } else if (span.scale > Scale::Steps) {
    hasCalendar(duration->range);
  }
}

bool Checker::hasCalendar(SourceRange range) {
  if (isModule() || incomplete_) return true;
  // A clock that lacks only its `start`, or misspells a tag, has a message of its own.
  if (clockNode_.node)
    for (const Syntax* tag : clockNode_.node->list(0))
      if (tag->text() != "duration" && tag->text() != "until") return true;
  if (!quiet_ && !std::exchange(calendarMissed_, true))
    error(Code::MissingClock, range,
          "{} needs a calendar, but this model counts only steps; give it one, as in "
          "`clock {{ start = 2025-01-01, step = 1 day }}`",
          quoted(range));
  return false;
}

void Checker::checkConstraints(const Tagged& tagged) {
  for (const NamedValue& named : tagged.values)
    if (!checkBounds(named.symbol, asAttribute(named.symbol)->bounds, named.value)) return;
  for (const Kind* kind = tagged.stereotype; kind; kind = kind->parent) {
    for (const Constraint& constraint : kind->constraints) {
      if (!holds(known(constraint.test, &tagged), false)) continue;
      // A built-in constraint that asks whether tags are there is broken either by too few of them or by too many.
      const auto given = std::count_if(tagged.values.begin(), tagged.values.end(), [&](const NamedValue& named) {
        return findPart(constraint.test, [&](const Expr& part) { return part.symbol() == named.symbol; });
      });
      const bool counts = findPart(constraint.test, [](const Expr& part) { return part.op == Op::NotEqual; });
      const Code code = kind->builtIn && counts && given < 2 ? Code::MissingTag : Code::BrokenConstraint;
      Diagnostic& diagnostic =
          constraint.message.empty()
              ? error(code, tagged.range, "these values break a constraint of `{}`: `{}`", kind->name,
                      textOf(constraint.test->range))
              : error(code, tagged.range, "`{}` {}: {}", kind->name,
                      code == Code::MissingTag ? "lacks a tag" : "does not accept these values", constraint.message);
      if (!kind->builtIn) diagnostic.notes.push_back({constraint.test->range, "the constraint is here"});
      return;
    }
  }
}

}  // namespace muster::semantics

// Literals, collections and conversions, and the way in to every other expression.
#include <charconv>

#include "lang/base/value_text.hpp"
#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

/// Above the height of any one tree, so only a chain of constants or probes that use later ones can reach it.
constexpr int kMaxDepth = 4 * syntax::kMaxHeight;
constexpr int kMaxTypeDepth = 32;

}  // namespace

Expr* Checker::make(Op op, SourceRange range, const Type* type, std::initializer_list<const Expr*> operands) {
  Expr* made = arena_.make<Expr>();
  made->op = op;
  made->range = range;
  made->type = type;
  setOperands(made, operands);
  return made;
}

void Checker::setOperands(Expr* value, std::initializer_list<const Expr*> operands) {
  value->operands = keep(operands);
}

/// Many have only the implied receiver, and those share one list.
std::span<const Expr* const> Checker::keep(std::span<const Expr* const> operands) {
  const Expr* const* implied = context_.kind ? &entry(context_.kind).receiver : nullptr;
  if (operands.size() == 1 && operands[0] && implied && operands[0] == *implied) return {implied, 1};
  return arena_.copy(operands.data(), operands.size());
}

/// Of an expression that is still being made. It then keeps all of them apart.
Details& Checker::detailsOf(Expr* value) {
  if (value->holds != Expr::Holds::Details) value->hold(&(*arena_.make<Details>() = value->details()));
  return const_cast<Details&>(*value->held.details);
}

Expr* Checker::makeList(Op op, SourceRange range, const Type* type, std::size_t mark) {
  Expr* made = make(op, range, type);
  made->operands = keep(std::span(operands_).subspan(mark));
  operands_.resize(mark);
  return made;
}

Expr* Checker::makeBuiltin(std::string_view name, SourceRange range, const Type* type,
                           std::initializer_list<const Expr*> operands) {
  Expr* made = make(Op::Builtin, range, type, operands);
  detailsOf(made).text = name;
  return made;
}

const Expr* Checker::localValue(const Local* local, SourceRange range) {
  Expr* made = make(Op::Local, range, local->type);
  made->hold(local);
  return made;
}

/// The hint is the type that the place would like. It settles which enum a bare value is of, and forces nothing.
const Expr* Checker::expression(const Syntax* node, const Type* hint) {
  if (!node) return faulty({context_.file});
  if (depth_ == kMaxDepth) {
    error(Code::LimitExceeded, at(*node),
          "too many definitions wait on later ones here; put those that are used first");
    return faulty(at(*node));
  }
  ++depth_;
  const Expr* result = dispatch(*node, hint);
  --depth_;
  if (failed(result)) noteClue(*node, hint);
  return result;
}

const Expr* Checker::dispatch(const Syntax& node, const Type* hint) {
  switch (node.kind) {
    case NodeKind::Name: return name({&node, &node}, hint);
    case NodeKind::Member: return member({&node, &node});
    case NodeKind::Call: {
      const Site site{&node, node.child(0), node.children().subspan(1)};
      return site.name->kind == NodeKind::Name ? name(site, nullptr) : member(site);
    }
    case NodeKind::Integer:
    case NodeKind::Real: return number(node, at(node), false);
    case NodeKind::Date: return date(node);
    case NodeKind::Text: {
      Expr* literal = make(Op::Literal, at(node), types_.text);
      detailsOf(literal).text = node.text();
      return literal;
    }
    case NodeKind::Interpolate: return interpolation(node);
    case NodeKind::Duration: return duration(node);
    case NodeKind::Group: {
      // A copy that covers the brackets, so that a fix can put text around it.
      Expr* grouped = arena_.make<Expr>();
      *grouped = *expression(node.child(0), hint);
      grouped->range = at(node);
      return grouped;
    }
    case NodeKind::List:
    case NodeKind::Dictionary: return collection(node, hint ? unwrapped(hint) : nullptr);
    case NodeKind::Range: return rangeValue(node, hint);
    case NodeKind::Unary: return unary(node);
    case NodeKind::Binary: return binary(node, hint);
    case NodeKind::KindTest: return kindTest(node);
    case NodeKind::Within:
    case NodeKind::Here: return near(node);
    case NodeKind::Conditional: return conditional(node, hint);
    case NodeKind::Index: return indexed(node);
    case NodeKind::Unwrap: {
      const Expr* operand = settledValue(node.child(0));
      return is(operand->type, TypeKind::Optional) ? make(Op::Unwrap, at(node), operand->type->element, {operand})
                                                   : operand;
    }
    case NodeKind::Create: return create(node);
    default: return faulty(at(node));
  }
}

const Expr* Checker::value(const Syntax* node, const Type* hint) {
  const Expr* result = expression(node, hint);
  if (result->type != types_.nothing) return result;
  if (result->op == Op::Create) {
    error(Code::TypeMismatch, result->range, "a `create` with a count gives no value; create one agent to keep it");
  } else {
    error(Code::TypeMismatch, result->range, "{} is an action, which gives no value", quoted(result->range));
  }
  return faulty(result->range);
}

/// For a place that takes a value of any type.
const Expr* Checker::settledValue(const Syntax* node) { return settled(value(node)); }

const Expr* Checker::settled(const Expr* value) {
  if (!is(value->type, TypeKind::Range)) return convert(value, types_.settled(value->type));
  error(Code::TypeMismatch, value->range,
        "a range is a value only between two whole numbers; any other goes after `in`");
  return faulty(value->range);
}

/// For a name that takes its type from its value.
const Expr* Checker::inferredValue(const Syntax* node, std::string_view name) {
  const Expr* result = value(node);
  int depth = 0;
  for (const Type* type = result->type; type; type = type->element) ++depth;
  if (depth > kMaxTypeDepth) {
    error(Code::LimitExceeded, result->range, "lists may hold each other at most {} deep", kMaxTypeDepth);
  } else if (!isSettled(result->type)) {
    error(Code::TypeMismatch, result->range,
          "this value does not say what `{0}` may hold; give its type, as in `{0}: {1}`", name,
          nameOf(types_.settled(result->type)));
  } else {
    return settled(result);
  }
  return faulty(result->range);
}

const Expr* Checker::expect(const Syntax* node, const Type* type, std::string_view what) {
  return convert(value(node, type), type, what);
}

const Expr* Checker::convert(const Expr* value, const Type* type, std::string_view what) {
  if (value->type == type || failed(value) || type == types_.error) return value;
  if (value->op == Op::Convert && !isSettled(value->type) && converts(value->type, type))
    return convert(value->operands[0], type, what);
  if (value->op == Op::Range && is(unwrapped(type), TypeKind::Range)) return asRange(value, unwrapped(type)->element);
  const bool written = (value->op == Op::List && is(type, TypeKind::List)) ||
                       (value->op == Op::Dictionary && is(type, TypeKind::Dictionary));
  if (written) {
    const std::size_t mark = operands_.size();
    for (std::size_t place = 0; place < value->operands.size(); ++place) {
      const Expr* element = convert(value->operands[place], type->key && place % 2 == 0 ? type->key : type->element);
      if (failed(element)) {
        operands_.resize(mark);
        return faulty(value->range);
      }
      operands_.push_back(element);
    }
    return makeList(value->op, value->range, type, mark);
  }
  if (!converts(value->type, type)) return mismatch(value, type, what);
  if (value->op == Op::Literal &&
      (value->type == types_.none || is(value->type, TypeKind::Optional) || type == types_.real)) {
    Expr* literal = make(Op::Literal, value->range, type);
    literal->hold(double(value->integer()));
    return literal;
  }
  if (value->op == Op::Conditional && !isSettled(value->type))
    return make(Op::Conditional, value->range, type,
                {value->operands[0], convert(value->operands[1], type), convert(value->operands[2], type)});
  if (is(type, TypeKind::Optional) && !is(value->type, TypeKind::Optional) && value->type != types_.none)
    value = convert(value, type->element, what);
  return failed(value) ? value : make(Op::Convert, value->range, type, {value});
}

const Expr* Checker::mismatch(const Expr* value, const Type* type, std::string_view what) {
  const Type* found = value->type;
  const SourceRange range = value->range;
  const Kind *from = unwrapped(found)->agent, *to = unwrapped(type)->agent;
  if (from && to && (entry(from).opaque || entry(to).opaque)) return faulty(range);
  const std::string needs =
      what.empty() ? fmt::format("{} is needed here", phrase(type)) : fmt::format("`{}` needs {}", what, phrase(type));
  Diagnostic& diagnostic = error(Code::TypeMismatch, range, "{}, but {} is {}", needs, quoted(range), phrase(found));
  const auto wrap = [&](std::string title, std::string before, std::string after) {
    diagnostic.fixes.push_back({std::move(title),
                                {{{range.file, range.begin, range.begin}, std::move(before)},
                                 {{range.file, range.end, range.end}, std::move(after)}}});
  };
  if (is(found, TypeKind::Optional) && converts(found->element, type)) {
    diagnostic.message = fmt::format(
        "{}, but {} may be `none`; give a fallback after `??`, unwrap it with `if let`, or add `!` if it never is",
        needs, quoted(range));
    if (isNumber(type)) wrap("Fall back on 0", "(", " ?? 0)");
    const bool tight = value->op != Op::Conditional && value->op != Op::Fallback;
    wrap("Add `!`, which stops the run on `none`", tight ? "" : "(", tight ? "!" : ")!");
  } else if (found == types_.real && unwrapped(type) == types_.integer) {
    diagnostic.message += value->op == Op::Divide ? "; `div` divides to a whole number, and `round` makes one"
                                                  : "; `round`, `floor` or `ceil` makes it whole";
    wrap("Round it", "round(", ")");
  } else if (isNumber(found) && unwrapped(type) == types_.duration) {
    diagnostic.message += "; add a unit, as in `5 steps` or `2 days`";
    const bool tight = value->operands.empty() || value->op == Op::Attribute;
    wrap("Count in steps", tight ? "" : "(", tight ? " steps" : ") steps");
  } else if (unwrapped(type) == types_.date && (isNumber(found) || found == types_.text)) {
    diagnostic.message += "; a date is written in full and without quotes, as in `2011-07-01`";
  } else if (what == "random") {
    diagnostic.message =
        "`random` takes a range of whole numbers, as in `random(1..6)`; for any number between two, use `uniform`";
  } else if (isNumber(found) && type == types_.boolean) {
    diagnostic.message += "; compare it with something, as in `> 0`";
  } else if (is(found, TypeKind::List) && type == types_.boolean) {
    diagnostic.message += "; to ask whether it has elements, use `any(...)`";
  } else if (is(found, TypeKind::List) && isNumber(type) && is(found->element, TypeKind::Agent)) {
    diagnostic.message += "; for their number, use `count(...)`";
  } else if (is(found, TypeKind::List) && converts(found->element, type)) {
    diagnostic.message += "; take one element, as with `pick(...)` or `first(...)`";
  } else if (is(type, TypeKind::List) && converts(found, type->element)) {
    diagnostic.message += "; put it between `[` and `]`";
    wrap("Make it a list", "[", "]");
  } else if (from && to && isA(to, from)) {
    diagnostic.message += fmt::format("; `as {}` gives it when it is one", to->name);
  } else if (from && type == types_.vec) {
    diagnostic.message += "; for where it is, add `.position`";
  }
  return faulty(range);
}

const Expr* Checker::wrongType(const Expr* value, std::string_view wanted) {
  if (!failed(value))
    error(Code::TypeMismatch, value->range, "{} is needed here, but {} is {}", wanted, quoted(value->range),
          phrase(value->type));
  return faulty(value->range);
}

const Expr* Checker::number(const Syntax& node, SourceRange range, bool negative) {
  std::string digits = negative ? "-" : "";
  for (const char c : node.text())
    if (c != '_') digits += c;
  const bool whole = node.kind == NodeKind::Integer;
  Expr* literal = make(Op::Literal, range, whole ? types_.integer : types_.real);
  const char *begin = digits.data(), *end = begin + digits.size();
  const auto read = [&](auto number) {
    const bool fits = std::from_chars(begin, end, number).ec == std::errc();
    literal->hold(number);
    return fits;
  };
  if (whole ? read(std::int64_t()) : read(0.0)) return literal;
  error(Code::OutOfRange, range, "{}",
        whole ? "this whole number is too large; add `.0` to make it a `real`"
              : "this number is too large or too small for a `real`");
  return faulty(range);
}

const Expr* Checker::date(const Syntax& node) {
  const auto seconds = parseIsoDate(node.text());
  if (!seconds) {
    error(Code::OutOfRange, at(node), "the calendar has no `{}`; a date is written year-month-day", node.text());
    return faulty(at(node));
  }
  Expr* literal = make(Op::Literal, at(node), types_.date);
  literal->hold(*seconds);
  return literal;
}

const Expr* Checker::duration(const Syntax& node) {
  constexpr std::string_view kUnits[] = {"step", "second", "minute", "hour", "day", "week", "month", "year"};
  const Expr* count = value(node.child(0));
  if (!isNumber(count->type)) count = convert(count, types_.real, node.text());
  Expr* result = make(Op::Duration, at(node), types_.duration, {count});
  std::int64_t unit = 0;
  while (!node.text().starts_with(kUnits[unit])) ++unit;
  result->hold(unit);
  return result;
}

const Expr* Checker::interpolation(const Syntax& node) {
  const std::size_t mark = operands_.size();
  for (const Syntax* part : node.children()) {
    if (part->kind == NodeKind::Text && part->text().empty()) continue;
    const Expr* checked = settledValue(part);
    operands_.push_back(checked);
  }
  return makeList(Op::Interpolate, at(node), types_.text, mark);
}

const Expr* Checker::collection(const Syntax& node, const Type* hint) {
  const bool dictionary = node.kind == NodeKind::Dictionary;
  const bool hinted = hint && isSettled(hint) && is(hint, dictionary ? TypeKind::Dictionary : TypeKind::List);
  // The types of the elements or values, then of the keys.
  std::array<const Type*, 2> parts{hinted ? hint->element : nullptr, hinted ? hint->key : nullptr};
  const std::size_t mark = operands_.size();
  bool sound = true;
  for (std::size_t place = 0; place < node.children().size(); ++place) {
    const Type*& part = parts[dictionary && place % 2 == 0];
    const Expr* element = value(node.children()[place], part ? part : hint == types_.error ? hint : nullptr);
    if (is(element->type, TypeKind::Range)) element = settled(element);
    operands_.push_back(element);
    const Type* common = part ? types_.common(part, element->type) : element->type;
    if (!common && sound) mismatch(element, part, {});
    sound &= common && common != types_.error;
    if (common) part = common;
  }
  if (sound && dictionary && parts[1] && !isKey(parts[1]))
    sound = !wrongType(operands_[mark], "a key such as a number, a text or an agent");
  if (!sound) {
    operands_.resize(mark);
    return faulty(at(node));
  }
  if (node.children().empty()) parts = {types_.none, types_.none};
  for (std::size_t place = 0; place < node.children().size(); ++place) {
    const Expr* element = convert(operands_[mark + place], parts[dictionary && place % 2 == 0]);
    operands_[mark + place] = element;
  }
  return dictionary ? makeList(Op::Dictionary, at(node), types_.dictionary(parts[1], parts[0]), mark)
                    : makeList(Op::List, at(node), types_.list(parts[0]), mark);
}

const Expr* Checker::rangeValue(const Syntax& node, const Type* hint) {
  const Type* wanted = hint ? hint->element : nullptr;
  const Expr* low = node.child(0) ? value(node.child(0), wanted) : nullptr;
  const Expr* high = node.child(1) ? value(node.child(1), low ? low->type : wanted) : nullptr;
  if (!low && !high) return faulty(at(node));
  for (const Expr* end : {low, high}) {
    if (end && is(end->type, TypeKind::Optional)) return mismatch(end, end->type->element, {});
    if (end && !isOrdered(end->type)) return wrongType(end, "a number or a date");
  }
  const Type* type = low && high ? types_.common(low->type, high->type) : (low ? low : high)->type;
  if (!type) return mismatch(high, low->type, {});
  const Expr* range = make(Op::Range, at(node), types_.list(type), {low, high});
  return low && high && type == types_.integer ? range : asRange(range, type);
}

const Expr* Checker::asRange(const Expr* range, const Type* element) {
  const Expr* low = range->operands[0] ? convert(range->operands[0], element) : nullptr;
  if (low && failed(low)) return low;
  const Expr* high = range->operands[1] ? convert(range->operands[1], element) : nullptr;
  return high && failed(high) ? high : make(Op::Range, range->range, types_.range(element), {low, high});
}

const Expr* Checker::conditional(const Syntax& node, const Type* hint) {
  const Expr* test = expect(node.child(0), types_.boolean, "if");
  auto [chosen, other] = pairOf(node.child(1), node.child(2), hint, false);
  for (const Expr** branch : {&chosen, &other})
    if (is((*branch)->type, TypeKind::Range)) *branch = settled(*branch);
  const Type* type = types_.common(chosen->type, other->type);
  if (!type) {
    if (hint && converts(other->type, hint) && hint != types_.error) return mismatch(chosen, hint, {});
    error(Code::TypeMismatch, other->range,
          "the two choices of an `if` must be of one type, but the first is {} and this is {}", phrase(chosen->type),
          phrase(other->type));
  }
  if (!type || type == types_.error) return faulty(at(node));
  return make(Op::Conditional, at(node), type, {test, convert(chosen, type), convert(other, type)});
}

const Expr* Checker::indexed(const Syntax& node) {
  const Expr* whole = settledValue(node.child(0));
  const Type* type = whole->type;
  if (is(type, TypeKind::Dictionary))
    return make(Op::Index, at(node), types_.optional(type->element), {whole, expect(node.child(1), type->key)});
  const Expr* index =
      failed(whole = asList(whole)) ? value(node.child(1), types_.error) : expect(node.child(1), types_.integer);
  if (failed(whole)) return whole;
  if (index->op == Op::Literal && index->integer() < 1)
    error(Code::OutOfRange, index->range, "the first element of a list is number 1");
  return make(Op::Index, at(node), type->element, {whole, index});
}

}  // namespace muster::semantics

// Operators, and the conversions that bring their two sides to one type.
#include "lang/semantics/checker.hpp"

namespace muster::semantics {

Op operatorOf(std::string_view sign) {
  constexpr std::pair<std::string_view, Op> kOperators[] = {
      {"+", Op::Add},        {"-", Op::Subtract}, {"*", Op::Multiply},   {"/", Op::Divide},    {"==", Op::Equal},
      {"<", Op::Less},       {">", Op::Greater},  {"<=", Op::LessEqual}, {"!=", Op::NotEqual}, {">=", Op::GreaterEqual},
      {"and", Op::And},      {"or", Op::Or},      {"where", Op::Where},  {"in", Op::In},       {"??", Op::Fallback},
      {"div", Op::Quotient}, {"mod", Op::Modulo}, {"^", Op::Power}};
  for (const auto& [text, op] : kOperators)
    if (text == sign) return op;
  return Op::Error;
}

const Expr* Checker::unary(const Syntax& node) {
  const Syntax* written = node.child(0);
  if (node.text() != "-") return make(Op::Not, at(node), types_.boolean, {expect(written, types_.boolean, "not")});
  if (written->kind == NodeKind::Integer || written->kind == NodeKind::Real) return number(*written, at(node), true);
  const Expr* operand = value(written);
  if (!isNumber(operand->type) && operand->type != types_.vec && operand->type != types_.duration)
    operand = convert(operand, types_.real, "-");
  return make(Op::Negate, at(node), operand->type, {operand});
}

const Expr* Checker::binary(const Syntax& node, const Type* hint) {
  const Op op = operatorOf(node.text());
  switch (op) {
    case Op::And:
    case Op::Or:
      return make(
          op, at(node), types_.boolean,
          {expect(node.child(0), types_.boolean, node.text()), expect(node.child(1), types_.boolean, node.text())});
    case Op::Where: return source(&node).list;
    case Op::In: return membership(node);
    case Op::Fallback: return fallback(node, hint);
    default: break;
  }
  if (op >= Op::Equal) return comparison(op, node);
  if (op == Op::Subtract || op == Op::Divide) lintDate(node);
  const Expr* left = value(node.child(0), hint && is(hint, TypeKind::List) ? hint : nullptr);
  return arithmetic(op, left, value(node.child(1), is(left->type, TypeKind::List) ? left->type : nullptr), node);
}

const Expr* Checker::arithmetic(Op op, const Expr* left, const Expr* right, const Syntax& node) {
  if (failed(left) || failed(right)) return faulty(at(node));
  const Type *a = left->type, *b = right->type;
  const auto made = [&](const Type* result, const Type* first, const Type* second) {
    return make(op, at(node), result, {convert(left, first), convert(right, second)});
  };
  if (isNumber(a) && isNumber(b)) {
    const Type* type = op == Op::Divide || op == Op::Power ? types_.real : types_.common(a, b);
    return made(type, type, type);
  }
  const auto scales = [&](const Type* type) { return type == types_.vec || type == types_.duration; };
  const bool adds = op == Op::Add || op == Op::Subtract;
  if ((op == Op::Multiply || op == Op::Divide) && scales(a) && isNumber(b)) return made(a, a, types_.real);
  if (op == Op::Multiply && isNumber(a) && scales(b)) return made(b, types_.real, b);
  if (a == b && ((adds && scales(a)) || (op == Op::Divide && a == types_.duration)))
    return sameScale(left, right, at(node)) ? made(adds ? a : types_.real, a, a) : faulty(at(node));
  if (adds && a == types_.date && b == types_.duration) return made(a, a, b);
  if (op == Op::Subtract && a == types_.date && b == a) return made(types_.duration, a, a);
  if (op == Op::Add && a == types_.text && b == a) return made(a, a, a);
  if (op == Op::Add && is(a, TypeKind::List) && is(b, TypeKind::List))
    if (const Type* type = types_.common(a, b))
      return made(types_.settled(type), types_.settled(type), types_.settled(type));
  return cannotCombine(left, right, node);
}

const Expr* Checker::cannotCombine(const Expr* left, const Expr* right, const Syntax& node) {
  for (const Expr* side : {left, right})
    if (is(side->type, TypeKind::Optional) && node.text() != "==" && node.text() != "!=")
      return mismatch(side, side->type->element, node.text());
  const Type *a = left->type, *b = right->type;
  const auto either = [&](TypeKind kind) { return is(a, kind) || is(b, kind); };
  std::string_view advice;
  if (node.text().starts_with('+') && either(TypeKind::Text)) {
    advice = "; to put a value in a text, write it between braces: \"herd of {size}\"";
  } else if (left->op >= Op::Less && left->op <= Op::GreaterEqual) {
    advice = "; join two comparisons with `and`, or write `x in a..b`";
  } else if (either(TypeKind::Duration) && (isNumber(a) || isNumber(b))) {
    advice = "; give the number a unit, as in `5 days`";
  } else if (is(a, TypeKind::Duration) && is(b, TypeKind::Date)) {
    advice = "; put the date first";
  } else if (either(TypeKind::Date) && (isNumber(a) || isNumber(b))) {
    advice = operatorOf(node.text()) >= Op::Equal ? "; a date is written as in `2019-02-01`"
                                                  : "; give the number a unit, as in `5 days`";
  } else if (either(TypeKind::List) && (isNumber(a) || isNumber(b))) {
    advice = "; for the number of its elements, use `count(...)`";
  }
  error(Code::TypeMismatch, {context_.file, left->range.begin, right->range.end},
        "`{}` cannot be used between {} and {}{}", node.text(), phrase(a), phrase(b), advice);
  return faulty(at(node));
}

bool Checker::sameScale(const Expr* left, const Expr* right, SourceRange range) {
  if (left->type != types_.duration) return true;
  const auto isTimeBetween = [&](const Expr* side) {
    return side->op == Op::Subtract && side->operands[0]->type == types_.date;
  };
  const Known::Scale a = known(left).scale, b = known(right).scale;
  if (a == b || a == Known::Scale::Plain || b == Known::Scale::Plain) return true;
  constexpr std::string_view kNames[] = {"", "steps", "a fixed time", "calendar months"};
  error(Code::TypeMismatch, range,
        "one side is in {} and the other in {}, which have no fixed ratio; use one sort of unit for both{}",
        kNames[std::size_t(a)], kNames[std::size_t(b)],
        isTimeBetween(left) || isTimeBetween(right) ? ", or count with `years_between` or `months_between`" : "");
  return false;
}

/// Checks two values that should have one type, or a value and a list of its type. Either may tell the other which
/// enum a bare value is of.
std::pair<const Expr*, const Expr*> Checker::pairOf(const Syntax* left, const Syntax* right, const Type* hint,
                                                    bool inList) {
  const Symbol* symbol = !hint && left && left->kind == NodeKind::Name ? lookUp(left->text()) : nullptr;
  if (const auto* bare = as<EnumValue>(symbol, SymbolKind::EnumValue); bare && bare->namesake) {
    const Expr* second = value(right);
    const Type* type = second->type;
    return {value(left, !inList || failed(second) ? type : type->key ? type->key : type->element), second};
  }
  const Expr* first = value(left, hint);
  const Type* type = hint ? hint : first->type;
  return {first, value(right, inList ? types_.list(type) : type)};
}

const Expr* Checker::comparison(Op op, const Syntax& node) {
  auto [left, right] = pairOf(node.child(0), node.child(1), nullptr, false);
  if (failed(left) || failed(right)) return faulty(at(node));
  const Type* type = types_.common(left->type, right->type);
  const bool orders = op != Op::Equal && op != Op::NotEqual;
  if (!type || is(type, TypeKind::Range) || (orders && !isOrdered(type))) return cannotCombine(left, right, node);
  const Expr* other = left->type == types_.none ? right : right->type == types_.none ? left : nullptr;
  if (other && other->type != types_.none && !is(other->type, TypeKind::Optional)) {
    error(Code::TypeMismatch, at(node), "{} is never `none`, since its type `{}` has no `?`", quoted(other->range),
          nameOf(other->type));
    return faulty(at(node));
  }
  type = types_.settled(type);
  if (!sameScale(left, right, at(node))) return faulty(at(node));
  const Expr* result = make(op, at(node), types_.boolean, {convert(left, type), convert(right, type)});
  if (!orders && unwrapped(type) == types_.real && !context_.verification) equalities_.push_back(result);
  return result;
}

const Expr* Checker::membership(const Syntax& node) {
  auto [element, whole] = pairOf(node.child(0), node.child(1), nullptr, true);
  if (failed(element) || failed(whole)) return faulty(at(node));
  const auto made = [&](const Expr* a, const Expr* b) { return make(Op::In, at(node), types_.boolean, {a, b}); };
  const Type* type = whole->type;
  if (type == types_.text) return made(convert(element, type, "in"), whole);
  if (is(type, TypeKind::Dictionary)) {
    if (type->key == types_.none)
      whole = convert(whole, types_.dictionary(types_.settled(element->type), types_.integer));
    return made(convert(element, whole->type->key, "in"), whole);
  }
  if (!is(type, TypeKind::List) && !is(type, TypeKind::Range)) return asList(whole);
  const bool empty = whole->op == Op::List && whole->operands.empty();
  const Type* common = empty ? element->type : types_.common(element->type, type->element);
  if (!common || (whole->op == Op::Range && !isOrdered(common))) return mismatch(element, type->element, "in");
  common = types_.settled(common);
  return made(convert(element, common),
              whole->op == Op::Range ? asRange(whole, common) : convert(whole, types_.list(common)));
}

const Expr* Checker::fallback(const Syntax& node, const Type* hint) {
  const Expr* left = value(node.child(0), hint);
  const Expr* right = value(node.child(1), left->type);
  if (failed(left) || failed(right)) return faulty(at(node));
  const Type* type = left->type == types_.none ? right->type : types_.common(unwrapped(left->type), right->type);
  if (!type || is(type, TypeKind::Range)) return type ? settled(right) : mismatch(right, unwrapped(left->type), "??");
  type = types_.settled(type);
  return make(Op::Fallback, at(node), type, {convert(left, types_.optional(type)), convert(right, type)});
}

const Expr* Checker::kindTest(const Syntax& node) {
  const Syntax* name = node.child(1);
  const Syntax* outer = machineTested_;
  machineTested_ = node.text() == "is" ? node.child(0) : nullptr;
  const Expr* operand = value(node.child(0));
  machineTested_ = outer;
  if (!name || failed(operand)) return faulty(at(node));
  const auto awaitsState = [](const Expr* part) { return part->op == Op::InState && part->text().empty(); };
  if (awaitsState(operand)) return stateTest(operand, *name, at(node));
  if (operand->op == Op::Chain && awaitsState(operand->operands[1])) {
    // An agent that is `none` is in no state.
    const Type* optional = types_.optional(types_.boolean);
    Expr* chain = make(Op::Chain, at(node), optional,
                       {operand->operands[0], convert(stateTest(operand->operands[1], *name, at(node)), optional)});
    detailsOf(chain).local = operand->local();
    return make(Op::Fallback, at(node), types_.boolean, {chain, make(Op::Literal, at(node), types_.boolean)});
  }
  const Kind* subject = unwrapped(operand->type)->agent;
  if (!subject)
    return wrongType(operand,
                     node.text() == "is" ? "an agent or a state machine (to compare values, write `==`)" : "an agent");
  const bool has = node.text() == "has";
  if (has && is(operand->type, TypeKind::Optional)) return mismatch(operand, subject->type, "has");
  const Kind* kind = kindNamed(name, has);
  if (!kind) return faulty(at(node));
  if (!related(subject, has ? kind->carrier : kind) && !entry(subject).opaque && !entry(kind).opaque)
    error(Code::TypeMismatch, at(node), "{} is {}, so it never {} `{}`", quoted(operand->range), phrase(subject->type),
          has ? "has" : "is of the kind", kind->name);
  const bool casts = node.text() == "as";
  Expr* result = make(has     ? Op::Has
                      : casts ? Op::AsKind
                              : Op::IsKind,
                      at(node), casts ? types_.optional(kind->type) : types_.boolean, {operand});
  detailsOf(result).kind = kind;
  return result;
}

const Expr* Checker::stateTest(const Expr* machine, const Syntax& name, SourceRange range) {
  const State* state = findState(static_cast<const Machine&>(*machine->symbol()), name);
  if (!state) return faulty(range);
  Expr* test = make(Op::InState, range, types_.boolean, {machine->operands[0]});
  detailsOf(test) = {.symbol = machine->symbol(), .integer = machine->integer(), .text = state->name};
  return test;
}

}  // namespace muster::semantics

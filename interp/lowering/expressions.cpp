// The expressions that steer evaluation, and the way from every other to the file that lowers it.
#include <fmt/format.h>

#include "interp/lowering/code.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/fusion.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/sets.hpp"
#include "interp/lowering/space.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "interp/lowering/verification.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using model::Op;
using model::TypeKind;

Value lowerLiteral(Context& context, const Expr& literal) {
  switch (literal.type->kind) {
    case TypeKind::Real: return {literal.type, {literal.real()}};
    case TypeKind::Text: return textConstant(context, literal.text());
    case TypeKind::Optional:
    case TypeKind::None: return zeroValue(context, literal.type);
    default: return {literal.type, {literal.integer()}};
  }
}

Value lowerLocal(Frame& frame, const Expr& expression) {
  const auto* local = static_cast<const model::Local*>(expression.symbol());
  if (const auto named = frame.namedSets.find(local); named != frame.namedSets.end())
    return lower(frame, *named->second);
  const auto variable = frame.variables.find(local);
  if (variable == frame.variables.end()) return frame.constants.at(local);
  const Value value = variable->second.get();
  requireKeptAgent(frame, local, value);
  return value;
}

/// An operand of `and`, `or` or `if` that is quicker to evaluate than to jump over.
bool isTrifling(const Expr& expression) {
  int size = 0;
  return !anyPart(expression, [&](const Expr& part) {
    if (++size > 8) return true;
    const TypeKind type = part.type->kind;
    if (part.op == Op::Self || part.op == Op::Local) return false;
    if (type != TypeKind::Bool && type != TypeKind::Int && type != TypeKind::Real && type != TypeKind::Enum)
      return true;
    if (part.op == Op::Attribute) {
      const auto& attribute = *static_cast<const model::Attribute*>(part.symbol());
      return attribute.primitive || part.integer() || attribute.role != model::Attribute::Role::Plain ||
             part.operands[0]->op != Op::Self;
    }
    return part.op != Op::Literal && part.op != Op::Not && part.op != Op::And && part.op != Op::Or &&
           (part.op < Op::Equal || part.op > Op::GreaterEqual);
  });
}

Value lowerLogic(Frame& frame, const Expr& expression) {
  const bool both = expression.op == Op::And;
  const Value left = lower(frame, *expression.operands[0]);
  const auto right = [&] { return lower(frame, *expression.operands[1]); };
  if (left.scalar().hasLanes() || isTrifling(*expression.operands[1]) || (frame.fusion && frame.fusion->inLanes()))
    return boolValue(frame.context, both ? left.scalar() & right().scalar() : left.scalar() | right().scalar());
  const auto settled = [&] { return boolValue(frame.context, !both); };
  return both ? choose(frame.context, expression.type, left.scalar(), right, settled)
              : choose(frame.context, expression.type, left.scalar(), settled, right);
}

Value lowerConditional(Frame& frame, const Expr& expression) {
  const Scalar condition = lower(frame, *expression.operands[0]).scalar();
  const auto yes = [&] { return lower(frame, *expression.operands[1]); };
  const auto no = [&] { return lower(frame, *expression.operands[2]); };
  if (!frame.fusion || !frame.fusion->inLanes()) return choose(frame.context, expression.type, condition, yes, no);
  Value chosen = yes();
  const Value other = no();
  for (std::size_t word = 0; word < chosen.words.size(); ++word)
    chosen.words[word] = select(condition, chosen.words[word], other.words[word]);
  return chosen;
}

Value lowerFallback(Frame& frame, const Expr& expression) {
  const Value optional = lower(frame, *expression.operands[0]);
  return choose(
      frame.context, expression.type, isPresent(optional),
      [&] { return expression.type->kind == TypeKind::Optional ? optional : unwrapped(optional); },
      [&] { return lower(frame, *expression.operands[1]); });
}

Value lowerUnwrap(Frame& frame, const Expr& expression) {
  const Expr& operand = *expression.operands[0];
  if (isBuiltin(operand, "find")) return findOrFail(frame, operand);
  const Value optional = lower(frame, operand);
  failIf(!isPresent(optional), "this is none, but `!` promises a value; use `??` or `if let` where there may be none");
  return unwrapped(optional);
}

Value lowerChain(Frame& frame, const Expr& expression) {
  const Value optional = lower(frame, *expression.operands[0]);
  const auto member = [&] {
    frame.constants[expression.local()] = unwrapped(optional);
    return lower(frame, *expression.operands[1]);
  };
  return choose(frame.context, expression.type, isPresent(optional), member,
                [&] { return zeroValue(frame.context, expression.type); });
}

Value lowerKindTest(Frame& frame, const Expr& expression) {
  Context& context = frame.context;
  const Value tested = lower(frame, *expression.operands[0]);
  const bool optional = tested.type->kind == TypeKind::Optional;
  const Value agent = optional ? unwrapped(tested) : tested;
  const Scalar matches = (optional ? isPresent(tested) : Scalar(true)) & isOfKind(context, agent, expression.kind());
  if (expression.op == Op::IsKind) return boolValue(context, matches);
  return fromRegisters(context, expression.type, some(expression.type, agent, matches).words);
}

Value lowerAttribute(Frame& frame, const Expr& expression) {
  const auto& attribute = *static_cast<const model::Attribute*>(expression.symbol());
  return dispatchValue(
      frame.context, lower(frame, *expression.operands[0]), expression.type, [&](const Instance& agent) {
        if (!expression.integer()) return readAttribute(frame, agent, attribute);
        return readCarried(frame, agent, *attribute.owner, expression,
                           [&](const Part& part) { return readAttribute(frame, agent, attribute, &part); });
      });
}

Value lowerBuiltin(Frame& frame, const Expr& call) {
  Context& context = frame.context;
  if (isStreamed(call)) return materialise(frame, call);
  if (call.text() == "find") return lowerFind(frame, call);
  if (call.text() == "path") return lowerPath(frame, call);
  if (call.text() == "id")
    return dispatchValue(context, lower(frame, *call.operands[0]), call.type,
                         [&](const Instance& agent) { return intValue(context, idOf(context, agent)); });
  if (isMove(call)) {
    lowerMove(frame, call);
    return {call.type};
  }
  if (auto value = lowerSpatial(frame, call)) return *value;
  return lowerFunction(frame, call);
}

Value lowerBinary(Frame& frame, const Expr& expression) {
  const Value left = lower(frame, *expression.operands[0]);
  return binaryOperation(frame, expression.op, left, lower(frame, *expression.operands[1]), expression.type);
}

Value lowerByForm(Frame& frame, const Expr& expression) {
  Context& context = frame.context;
  const auto operand = [&] { return lower(frame, *expression.operands[0]); };
  switch (expression.op) {
    case Op::Literal: return lowerLiteral(context, expression);
    case Op::Interpolate: return lowerInterpolation(frame, expression);
    case Op::Duration: return lowerDuration(frame, expression);
    case Op::List:
    case Op::Dictionary:
    case Op::Index: return lowerContainer(frame, expression);
    case Op::Local: return lowerLocal(frame, expression);
    case Op::Constant: return readConstant(frame, *static_cast<const model::Constant*>(expression.symbol()));
    case Op::Self: return agentValue(context, frame.self);
    case Op::World: return agentValue(context, worldInstance(context));
    case Op::Attribute: return lowerAttribute(frame, expression);
    case Op::Call:
    case Op::SuperCall: return lowerCall(frame, expression);
    case Op::ColumnPlaces: return lowerColumnPlaces(frame, expression);
    case Op::Field:
    case Op::Rows:
    case Op::CurrentRow:
    case Op::RasterAt: return lowerData(frame, expression);
    case Op::Convert: return convert(frame, operand(), expression.type);
    case Op::Negate: return negated(frame, operand());
    case Op::Not: return boolValue(context, !operand().scalar());
    case Op::And:
    case Op::Or: return lowerLogic(frame, expression);
    case Op::In: return lowerMembership(frame, expression);
    case Op::IsKind:
    case Op::AsKind: return lowerKindTest(frame, expression);
    case Op::Has: return lowerHas(frame, expression);
    case Op::InState: return lowerInState(frame, expression);
    case Op::Conditional: return lowerConditional(frame, expression);
    case Op::Fallback: return lowerFallback(frame, expression);
    case Op::Unwrap: return lowerUnwrap(frame, expression);
    case Op::Chain: return lowerChain(frame, expression);
    case Op::Range:
    case Op::Column:
    case Op::All:
    case Op::Where:
    case Op::Within:
    case Op::Here: return materialise(frame, expression);
    case Op::Query: return lowerQuery(frame, expression);
    case Op::Builtin: return lowerBuiltin(frame, expression);
    case Op::Create: return lowerCreate(frame, expression);
    case Op::Error: throw LoweringError(expression.range, "a model with errors cannot be run");
    default: return lowerBinary(frame, expression);
  }
}

}  // namespace

Value lower(Frame& frame, const Expr& expression) {
  const At at(expression.range);
  if (frame.fusion) {
    if (auto fused = frame.fusion->valueOf(expression)) return *fused;
  }
  return lowerByForm(frame, expression);
}

Value lowerOwned(Frame& frame, const Expr& expression) {
  Value value = lower(frame, expression);
  const bool fresh = expression.op == Op::List || expression.op == Op::Dictionary || expression.op == Op::Call;
  if (!fresh) share(frame.context, value);
  return value;
}

}  // namespace muster::lowering

// The built-in functions, by name. lang/library declares and documents them.
#include <unordered_map>

#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/runtime/calendar.hpp"
#include "interp/runtime/maths.hpp"
#include "interp/runtime/statistics.hpp"
#include "interp/runtime/texts.hpp"

namespace muster::lowering {
using model::Op;
using model::TypeKind;
namespace {

using Pair = std::pair<double, double>;

double shapeArea(const data::Shape* shape) { return shape->area(); }
double shapeLength(const data::Shape* shape) { return shape->length(); }
Pair pairOf(data::Point point) { return {point.x, point.y}; }
Pair shapeCentre(const data::Shape* shape) { return pairOf(shape->centre()); }
bool containsPoint(const data::Shape* shape, double x, double y) { return shape->contains(data::Point{x, y}); }
bool containsShape(const data::Shape* shape, const data::Shape* other) { return shape->contains(*other); }
bool shapesIntersect(const data::Shape* shape, const data::Shape* other) { return shape->intersects(*other); }

Pair pointAlong(const data::Shape* shape, double distance) {
  if (std::isnan(distance)) throw runtime::Failure("the distance along a shape must be a number, but it is NaN");
  return pairOf(shape->along(distance));
}

runtime::List* shapePoints(const data::Shape* shape) {
  const std::vector<data::Point> points = shape->points();
  runtime::List* list = runtime::allocateList(Word(points.size()), 2, false);
  Word* word = list->words;
  for (const data::Point point : points) {
    *word++ = std::bit_cast<Word>(point.x);
    *word++ = std::bit_cast<Word>(point.y);
  }
  return list;
}

struct Call {
  Frame& frame;
  Context& context;
  const model::Expr& expression;
  std::vector<Value> arguments;
  Scalars words;  ///< Of all the arguments, in turn.

  bool takes(TypeKind kind, int argument = 0) const { return arguments[argument].type->kind == kind; }
};

template <double (*function)(double)>
Scalars pure(const Call& call) {
  return {call.context.apply([](double x, double /*unused*/) { return function(x); }, call.words[0], call.words[0])};
}

template <auto function>
Scalars hosted(const Call& call) {
  return call.context.readOnlyHost<function>(call.words);
}

template <auto function>
Scalars folded(const Call& call) {
  return call.context.pureHost<function>(call.words);
}

template <auto function>
Scalars count(const Call& call) {
  return {assume(hosted<function>(call)[0], 0, Interval().high)};
}

template <auto function>
Scalars ofDictionary(const Call& call) {
  return call.context.readOnlyHost<function>({call.context.addressOf(call.arguments[0].type), call.words[0]});
}

Scalars without(const Call& call) {
  const Value copy{call.expression.type, ofDictionary<runtime::copyContainer>(call)};
  dropKey(call.context, copy, call.arguments[1]);
  return copy.words;
}

Scalars absoluteValue(const Call& call) {
  const Scalar x = call.words[0];
  if (x.isReal()) return {absolute(x)};
  constexpr Interval kInts;
  failIf(x == kInts.low, "abs({int}) is too large for an int", {x});
  return {absolute(assume(x, -kInts.high, kInts.high))};
}

template <Op before>
Scalars extreme(const Call& call) {
  Value best = call.arguments[0];
  for (std::size_t place = 1; place < call.arguments.size(); ++place) {
    const Value& next = call.arguments[place];
    if (call.takes(TypeKind::Int) || call.takes(TypeKind::Real)) {
      best.words = {(before == Op::Less ? minimum : maximum)(best.scalar(), next.scalar())};
      continue;
    }
    const Scalar better = binaryOperation(call.frame, before, next, best, call.context.typeOf(TypeKind::Bool)).scalar();
    for (std::size_t word = 0; word < best.words.size(); ++word)
      best.words[word] = select(better, next.words[word], best.words[word]);
  }
  return best.words;
}

Scalars clamped(const Call& call) {
  const Scalar x = call.words[0], low = call.words[1], high = call.words[2];
  const std::string value = x.isReal() ? "{real}" : "{int}";
  failIf(low > high, "the low end of `clamp`, " + value + ", is above its high end, " + value, {low, high});
  // In this order a NaN stays one, and is not hidden as a bound.
  return {minimum(high, maximum(low, x))};
}

Scalar wholeToInt(Scalar whole) {
  const Scalar fits = absolute(whole) < 0x1p63;
  failIf(!fits, "{real} is too large for an int, or is not a number", {whole});
  return fits.is(0) ? 0 : toInt(whole);
}

Scalars nearestWhole(const Call& call) {
  const Scalar size = absolute(call.words[0]), below = floorOf(size);
  const Scalar nearest = select(size - below >= 0.5, below + 1.0, below);
  return {wholeToInt(select(call.words[0] < 0.0, -nearest, nearest))};
}

/// Whether it is plain arithmetic on numbers, params and constants.
bool isFixed(const model::Expr& number) {
  return !anyPart(number, [](const model::Expr& part) {
    return part.op != Op::Literal && part.op != Op::Constant && (part.op < Op::Convert || part.op > Op::Power);
  });
}

Scalars chance(const Call& call) {
  const Scalar probability = call.words[0];
  // A fixed probability of 30 is a slip, but one that grows with an agent's state may well pass 1.
  constexpr double kRounding = 1e-9;
  const Scalar sound =
      isFixed(*call.expression.operands[0]) ? absolute(probability - 0.5) <= 0.5 + kRounding : isFinite(probability);
  failIf(!sound, "the probability of `chance` must be from 0 to 1, but it is {real}", call.words);
  if (!probability.isConstant() || !(probability.real() > 0 && probability.real() < 1))
    return {drawFraction(call.context) < probability};
  // The same test as above, on the 53 bits before they become a fraction.
  return {isBelow(drawBits(call.context), std::uint64_t(std::ceil(probability.real() * 0x1p53)) << 11)};
}

Scalars uniform(const Call& call) {
  const Scalar low = call.words[0], width = call.words[1] - low;
  failIf(!((width >= 0.0) & isFinite(width)),
         "`uniform` needs a number and then one that is not lower, but it has {real} and {real}", call.words);
  const Scalar offset = drawFraction(call.context) * width;
  return {low.isConstant() && low.real() == 0 ? offset : low + offset};
}

Value lowerRandom(Frame& frame, const model::Expr& range) {
  Context& context = frame.context;
  if (range.op != Op::Range) {
    const Value list = lower(frame, range);
    failIf(sizeOf(context, list) == 0, "`random` cannot draw from an empty list");
    return elementAt(context, list, drawBelow(context, sizeOf(context, list)));
  }
  const Scalar low = lower(frame, *range.operands[0]).scalar(), high = lower(frame, *range.operands[1]).scalar();
  failIf(low > high, "`random` cannot draw from {int}..{int}, because that range is empty", {low, high});
  return intValue(context, assume(low + drawBelow(context, high - low + 1), low.interval.low, high.interval.high));
}

Scalar lengthOf(const Scalars& v) { return squareRoot(v[0] * v[0] + v[1] * v[1]); }

Scalars unit(const Call& call) {
  const Scalar length = lengthOf(call.words), divisor = select(length == 0.0, 1.0, length);
  return {call.words[0] / divisor, call.words[1] / divisor};
}

Scalars rotated(const Call& call) {
  const Scalars turn = call.context.pureHost<runtime::sineAndCosine>({call.words[2]});
  const Scalar x = call.words[0], y = call.words[1], sine = turn[0], cosine = turn[1];
  // Adding zero keeps a quarter turn from giving -0.
  return {x * cosine - y * sine + 0.0, x * sine + y * cosine + 0.0};
}

using Function = Scalars (*)(const Call&);

const std::unordered_map<std::string_view, Function> kFunctions = {
    {"abs", absoluteValue},
    {"min", extreme<Op::Less>},
    {"max", extreme<Op::Greater>},
    {"clamp", clamped},
    {"floor", [](const Call& call) { return Scalars{wholeToInt(floorOf(call.words[0]))}; }},
    {"ceil", [](const Call& call) { return Scalars{wholeToInt(-floorOf(-call.words[0]))}; }},
    {"round", nearestWhole},
    {"rounded",
     [](const Call& call) {
       return Scalars{call.context.apply(runtime::roundedTo, call.words[0], toReal(call.words[1]))};
     }},
    {"sqrt", [](const Call& call) { return Scalars{squareRoot(call.words[0])}; }},
    {"exp", pure<runtime::exponential>},
    {"ln", pure<runtime::naturalLogarithm>},
    {"log10", pure<runtime::decimalLogarithm>},
    {"sin", pure<runtime::sine>},
    {"cos", pure<runtime::cosine>},
    {"tan", pure<runtime::tangent>},
    {"atan2",
     [](const Call& call) { return Scalars{call.context.apply(runtime::arcTangent, call.words[0], call.words[1])}; }},

    {"chance", chance},
    {"uniform", uniform},
    {"normal", hosted<runtime::drawNormal>},
    {"lognormal", hosted<runtime::drawLognormal>},
    {"exponential", hosted<runtime::drawExponential>},
    {"poisson", count<runtime::drawPoisson>},
    {"binomial", count<runtime::drawBinomial>},
    {"gamma", hosted<runtime::drawGamma>},
    {"beta", hosted<runtime::drawBeta>},

    {"vec", [](const Call& call) { return call.words; }},
    {"x", [](const Call& call) { return Scalars{call.words[0]}; }},
    {"y", [](const Call& call) { return Scalars{call.words[1]}; }},
    {"length",
     [](const Call& call) {
       return call.takes(TypeKind::Vec) ? Scalars{lengthOf(call.words)} : hosted<shapeLength>(call);
     }},
    {"unit", unit},
    {"dot", [](const Call& call) { return Scalars{call.words[0] * call.words[2] + call.words[1] * call.words[3]}; }},
    {"rotated", rotated},

    {"area", hosted<shapeArea>},
    {"centre", hosted<shapeCentre>},
    {"contains",
     [](const Call& call) {
       return (call.takes(TypeKind::Vec, 1) ? hosted<containsPoint> : hosted<containsShape>)(call);
     }},
    {"intersects", hosted<shapesIntersect>},
    {"points", hosted<shapePoints>},
    {"along", hosted<pointAlong>},

    {"split", hosted<runtime::splitText>},
    {"join", hosted<runtime::joinWith>},
    {"to_number", hosted<runtime::numberInText>},

    {"date", folded<runtime::dateOf>},
    {"months_between", folded<runtime::monthsBetween>},
    {"years_between", [](const Call& call) { return Scalars{folded<runtime::monthsBetween>(call)[0] / 12}; }},

    {"keys", ofDictionary<runtime::keysOf>},
    {"values", ofDictionary<runtime::valuesOf>},
    {"without", without},
};

}  // namespace

Value lowerFunction(Frame& frame, const model::Expr& expression) {
  if (expression.text() == "random") return lowerRandom(frame, *expression.operands[0]);
  const auto function = kFunctions.find(expression.text());
  if (function == kFunctions.end()) return lowerCalendar(frame, expression);
  Call call{frame, frame.context, expression};
  for (const model::Expr* operand : expression.operands) {
    const Value& argument = call.arguments.emplace_back(lower(frame, *operand));
    call.words.insert(call.words.end(), argument.words.begin(), argument.words.end());
  }
  return fromRegisters(frame.context, expression.type, function->second(call));
}

}  // namespace muster::lowering

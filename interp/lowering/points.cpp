#include "interp/lowering/points.hpp"

#include <fmt/format.h>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "interp/runtime/call_stack.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
namespace {

using Form = runtime::Point::Form;
using Locals = std::vector<const model::Local*>;

Address wordAt(Context& context, Scalar words, int place) {
  return {words, place, ir::Width::Int64, context.region({"call stack"})};
}

/// Gives each local with the place of its first word, and then the number of words in all.
int forEachLocal(const Locals& locals, const std::function<void(const model::Local*, int)>& visit) {
  int place = 1;
  for (const model::Local* local : locals)
    visit(local, std::exchange(place, place + int(storedTypes(local->type).size())));
  return place;
}

Value loadLocal(Context& context, Scalar words, const model::Local* local, int place) {
  Scalars own;
  while (own.size() < storedTypes(local->type).size()) own.push_back(load(wordAt(context, words, place++)));
  return fromStored(context, local->type, own);
}

void storeLocals(Frame& frame, Scalar words, const Locals& locals) {
  forEachLocal(locals, [&](const model::Local* local, int place) {
    for (const Scalar& word : toStored(local->variable ? frame.variables.at(local).get() : frame.constants.at(local)))
      store(wordAt(frame.context, words, place++), word);
  });
}

runtime::Point& addPoint(Frame& frame, std::deque<runtime::Point>& points, Form form, SourceRange range,
                         const model::Symbol* symbol) {
  return points.emplace_back(
      runtime::Point{form, range, Builder::current().function.name, symbol, frame.self.population->number});
}

/// A `let` that was never built, or a local of a later statement, has no value here.
bool needsOtherLocals(const model::Watch& watch, const Locals& locals) {
  std::set<const model::Symbol*> known(locals.begin(), locals.end());
  const ExprTest isOther = [&](const model::Expr& part) {
    known.insert(part.local);
    return part.op == model::Op::Local && !known.contains(part.symbol);
  };
  if (watch.value) return anyPart(*watch.value, isOther);
  return std::any_of(watch.statement.begin(), watch.statement.end(),
                     [&](const model::Statement* each) { return anyPart(*each, isOther); });
}

void show(Context& context, std::string name, const Value& value) {
  const model::Type* type = value.type;
  context.readOnlyHost<runtime::showValue>(
      withValue({context.addressOf(context.keep(std::move(name))), context.addressOf(type)}, value));
}

void showMembers(Frame& frame, const model::Kind* kind, const std::string& prefix) {
  Context& context = frame.context;
  for (const model::Attribute* attribute : model::allMembers(kind, &model::Kind::attributes)) {
    const bool given = attribute->role == model::Attribute::Role::Plain ||
                       attribute->role == model::Attribute::Role::Channel ||
                       (attribute->role == model::Attribute::Role::Tag && tagExpression(*frame.part, attribute->name));
    if (given) show(context, prefix + std::string(attribute->name), readForDisplay(frame, *attribute));
  }
  for (const model::Machine* machine : model::allMembers(kind, &model::Kind::machines)) {
    const model::Enum& states = context.memo<model::Enum>({"states", machine}, [&] {
      model::Enum named;
      named.values.assign(machine->states.begin(), machine->states.end());
      return named;
    });
    const model::Type* type = context.typeOf(
        model::TypeKind::Optional, context.keep(model::Type{.kind = model::TypeKind::Enum, .enumeration = &states}));
    const Scalar place = currentState(frame, *machine);
    show(context, prefix + std::string(machine->name), {type, {place >= 0, maximum(place, 0)}});
  }
}

}  // namespace

Scalar callDepth(Context& context) {
  return context.instruments.debugging ? context.loadGlobal(runtime::CallDepth) : Scalar(0);
}

void setCallDepth(Context& context, Scalar depth) {
  if (context.instruments.debugging) context.storeGlobal(runtime::CallDepth, depth);
}

void reachPoint(Frame& frame, Form form, SourceRange range, const model::Symbol* symbol) {
  Context& context = frame.context;
  if (!context.instruments.debugging || range.end == 0) return;
  runtime::Point& point = addPoint(frame, *context.instruments.stops, form, range, symbol);
  point.locals = frame.inScope;
  bool assigns = false;
  for (std::size_t number = 0; number < context.model.watches.size(); ++number) {
    const model::Watch& watch = context.model.watches[number];
    if (!watch.place || watch.place->file != range.file || watch.place->begin < range.begin ||
        watch.place->begin >= range.end)
      continue;
    if (const auto function = declareWatch(context, number, *frame.self.population, frame.part, point.locals, false))
      point.watches.emplace_back(number, *function);
    assigns |= !watch.value;
  }
  const Scalar words = context.host<runtime::enterPoint>(
      {context.addressOf(&point), frame.depth, forEachLocal(point.locals, [](auto...) {})})[0];
  store(wordAt(context, words, 0), frame.self.slot);
  storeLocals(frame, words, point.locals);
  setCallDepth(context, frame.depth + 1);
  context.host<runtime::announcePoint>();
  forEachLocal(point.locals, [&](const model::Local* local, int place) {
    if (assigns && local->variable) frame.variables.at(local).set(loadLocal(context, words, local, place));
  });
}

void countPoint(Frame& frame, Form form, SourceRange range, const model::Symbol* symbol) {
  Context& context = frame.context;
  if (!context.instruments.counts) return;
  const auto number = Word(context.instruments.counted->size());
  addPoint(frame, *context.instruments.counted, form, range, symbol);
  const auto add = [&](Word place) {
    const Address count{load(context.activation(offsetof(runtime::Activation, counts))), place, ir::Width::Int64,
                        context.region({"counts"})};
    store(count, load(count) + 1);
  };
  add(2 * number);
  rarely(context.loadGlobal(runtime::FollowedPopulation) == frame.self.population->number + 1, [&] {
    when(idOf(context, frame.self) == context.loadGlobal(runtime::FollowedId), [&] { add(2 * number + 1); });
  });
}

std::optional<ir::FunctionId> declareWatch(Context& context, std::size_t number, const Population& population,
                                           const Part* part, const Locals& locals, bool anywhere) {
  const model::Watch& watch = context.model.watches[number];
  const model::Kind* kind = watch.kind ? watch.kind : context.model.world;
  const bool fits = kind->role == model::Kind::Role::Stereotype
                        ? part && model::isA(part->application->stereotype, kind)
                        : model::isA(population.kind, kind);
  if (!watch.error.empty() || anywhere == watch.place.has_value() || !fits || needsOtherLocals(watch, locals))
    return std::nullopt;
  const auto body = [&context, &watch, &population, part, locals](const Scalars& given) {
    Frame frame{context, {&population, assume(load(wordAt(context, given[0], 0)), 0, INT32_MAX)}, part};
    frame.depth = callDepth(context);
    forEachLocal(locals, [&](const model::Local* local, int place) {
      bindLocal(frame, local, loadLocal(context, given[0], local, place));
    });
    if (watch.value) return show(context, {}, lower(frame, *watch.value));
    lowerBlock(frame, watch.statement);
    storeLocals(frame, given[0], locals);
  };
  return context.function({"watch", context.keep(0)}, {}, {"watch", {ir::Type::Int}, {}, true}, body);
}

ir::FunctionId declareInspection(Context& context, const Population& population) {
  const auto body = [&context, &population](const Scalars& given) {
    Frame frame{context, {&population, assume(given[0], 0, INT32_MAX)}};
    if (!population.kind->unplaced && population.number != 0 && context.model.space)
      show(context, "position", vecValue(context, positionOf(context, frame.self)));
    showMembers(frame, population.kind, "");
    for (const Part& part : population.parts) {
      const model::Application& applied = *part.application;
      if (applied.stereotype->builtIn) continue;
      frame.part = &part;
      when(hasPart(frame, frame.self, part), [&] {
        showMembers(frame, applied.stereotype,
                    fmt::format("{}.", applied.name.empty() ? applied.stereotype->name : applied.name));
      });
    }
  };
  return context.function({"inspect", &population}, {}, {"inspect", {ir::Type::Int}, {}, true}, body);
}

}  // namespace muster::lowering

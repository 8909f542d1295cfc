#include "interp/lowering/points.hpp"

#include <fmt/format.h>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/lower.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "interp/runtime/call_stack.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
namespace {

using Form = runtime::Point::Form;
using Locals = std::vector<const model::Local*>;

/// About a tenth of a second on the VM.
constexpr Word kPassesOfALongTurn = 10'000'000;
constexpr Word kTurnsBetweenPauses = 512;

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
    known.insert(part.local());
    return part.op == model::Op::Local && !known.contains(part.symbol());
  };
  if (watch.value) return anyPart(*watch.value, isOther);
  return std::any_of(watch.statement.begin(), watch.statement.end(),
                     [&](const model::Statement* each) { return anyPart(*each, isOther); });
}

const model::Kind& kindOf(const Context& context, const model::Watch& watch) {
  return watch.kind ? *watch.kind : *context.model.world;
}

bool hasMeaning(const Context& context, const model::Watch& watch, const Population& population, const Part* part,
                const Locals& locals) {
  const model::Kind* kind = &kindOf(context, watch);
  const bool fits = kind->role == model::Kind::Role::Stereotype
                        ? part && model::isA(part->application->stereotype, kind)
                        : model::isA(population.kind, kind);
  return watch.error.empty() && fits && !needsOtherLocals(watch, locals);
}

/// Whether a condition can be tested amid the model's code. A draw or a search would change the run.
bool canBeCompiledIn(Frame& frame, const model::Watch& condition) {
  Context& context = frame.context;
  if (!hasMeaning(context, condition, *frame.self.population, frame.part, frame.inScope) ||
      condition.value->type->kind != model::TypeKind::Bool)
    return false;
  const analysis::Effects effects = context.effects.of(*condition.value, kindOf(context, condition));
  return effects.onlyLooks() && effects.follows.empty() && (effects.queries.empty() || effects.locates.empty());
}

Scalar isArmed(Context& context) {
  return load({context.addressOf(context.options.armed), 0, ir::Width::Int64, context.region({"constants"}, true)}) !=
         0;
}

/// It may hold where the debugger then finds no reason to stop, but never the other way round.
Scalar springs(Frame& frame, const Trap& trap) {
  Context& context = frame.context;
  if (!trap.attribute.empty()) return idOf(context, frame.self) == trap.agent;
  if (!trap.condition || !canBeCompiledIn(frame, context.model.watches[*trap.condition])) return true;
  // Like a watch, it is outside any `together` phase.
  Frame aside{context, {frame.self.population, frame.self.slot}, frame.part, nullptr, frame.constants, frame.variables};
  return lower(aside, *context.model.watches[*trap.condition].value).scalar();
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
  return context.options.debugging ? context.loadGlobal(runtime::CallDepth) : Scalar(0);
}

void setCallDepth(Context& context, Scalar depth) {
  if (context.options.debugging) context.storeGlobal(runtime::CallDepth, depth);
}

void reachPoint(Frame& frame, Form form, SourceRange range, const model::Symbol* symbol) {
  Context& context = frame.context;
  if (range.end == 0) return;
  for (const Trap& trap : context.options.traps) {
    if (form == Form::Change ? trap.attribute != symbol->name : trap.place != range) continue;
    // Every id passes this test, but once every turn reads one, a condition on the agent's rows can be tested in lanes.
    when(isArmed(context) & (idOf(context, frame.self) < INT64_MAX),
         [&] { failIf(springs(frame, trap), "a breakpoint may be here"); });
  }
  if (!context.options.debugging) return;
  runtime::Point& point = addPoint(frame, *context.lowered.stops, form, range, symbol);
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

void offeringPauses(Context& context, Scalar begin, Scalar end, const std::function<void(Scalar, Scalar)>& takeTurns) {
  if (!context.options.armed) return takeTurns(begin, end);
  const auto takeSome = [&](Scalar first) {
    context.readOnlyHost<runtime::announceProgress>();
    takeTurns(assume(first, 0, INT32_MAX), assume(minimum(first + kTurnsBetweenPauses, end), 0, INT32_MAX));
  };
  forRange(begin, end, takeSome, kTurnsBetweenPauses);
}

void trapLongTurn(Context& context, Scalar passes) {
  rarely(passes > kPassesOfALongTurn, [&] { failIf(isArmed(context), "this turn is long"); });
}

void countPoint(Frame& frame, Form form, SourceRange range, const model::Symbol* symbol) {
  Context& context = frame.context;
  if (!context.options.counts) return;
  const auto number = Word(context.lowered.counted->size());
  addPoint(frame, *context.lowered.counted, form, range, symbol);
  // With no branch, all of this is dead code once the store is taken out.
  const Scalar followed = (context.loadGlobal(runtime::FollowedPopulation) == frame.self.population->number + 1) &
                          (idOf(context, frame.self) == context.loadGlobal(runtime::FollowedId));
  context.lowered.countsRegion = context.region({"counts"});
  const Address count{load(context.activation(offsetof(runtime::Activation, counts))),
                      followed,
                      ir::Width::Int64,
                      context.lowered.countsRegion,
                      0,
                      int(2 * number * sizeof(Word))};
  store(count, load(count) + 1);
}

std::optional<ir::FunctionId> declareWatch(Context& context, std::size_t number, const Population& population,
                                           const Part* part, const Locals& locals, bool anywhere) {
  const model::Watch& watch = context.model.watches[number];
  if (anywhere == watch.place.has_value() || !hasMeaning(context, watch, population, part, locals)) return std::nullopt;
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

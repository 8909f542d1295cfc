// Calls. Each routine is written once for each concrete kind that runs it, so that no call inside it is virtual.
#include <fmt/format.h>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/code.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/lattice.hpp"
#include "interp/lowering/points.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
namespace {

using model::Operation;

void lowerOperationBody(Frame& frame, const Operation& operation, const std::vector<Value>& arguments) {
  for (std::size_t place = 0; place < arguments.size(); ++place)
    bindLocal(frame, operation.parameters[place], arguments[place]);
  if (operation.activity) return lowerActivity(frame, *operation.activity);
  lowerBlock(frame, operation.body);
  if (storedTypes(operation.type).empty()) return;
  const At at(operation.nameRange);
  fail(fmt::format("`{}` ended without giving a value", operation.name));
}

}  // namespace

Instance worldInstance(Context& context) { return {&context.populations.front(), 0}; }

Frame frameFor(const Frame& caller, const Instance& self, const Part* part) {
  return {.context = caller.context, .self = self, .part = part, .together = caller.together, .depth = caller.depth};
}

Value callRoutine(Frame& caller, const Instance& receiver, const Part* part, Routine routine,
                  const std::vector<Value>& arguments) {
  Context& context = caller.context;
  const bool world = receiver.population->number == 0;
  Identity identity = receiver.identity;
  if (!caller.together && identity == Identity::Other) identity = Identity::Unknown;

  Scalars words;
  if (!world) words.push_back(receiver.slot);
  Context::FunctionShape shape{routine.name, {}, registerTypes(routine.result), false, routine.counted};
  std::vector<const model::Type*> types;
  for (const Value& argument : arguments) {
    types.push_back(argument.type);
    words.insert(words.end(), argument.words.begin(), argument.words.end());
    // The mask changes nothing, but once the call is inlined it shows the passes that the int is not negative.
    if (argument.type->kind == model::TypeKind::Int && words.back().interval.low >= 0)
      words.back() = words.back() & INT64_MAX;
  }
  for (const Scalar& word : words) shape.parameters.push_back(word.type());

  const bool inland = isInland(caller, receiver);
  const Key variant{
      {}, part, caller.together, Word(receiver.population->number) << 3 | Word(inland) << 2 | Word(identity)};
  const auto write = [&context, population = receiver.population, identity, inland, part, together = caller.together,
                      types, world, counted = routine.counted,
                      body = std::move(routine.body)](const Scalars& parameters) {
    Frame frame{context,
                {population, world ? Scalar(0) : assume(parameters[0], 0, INT32_MAX), identity, inland},
                part,
                together};
    frame.depth = callDepth(context);
    if (context.options.armed && counted) countPass(frame);
    body(frame, valuesFrom(context, types, std::span(parameters).subspan(world ? 0 : 1)));
  };
  const ir::FunctionId function = context.function(routine.key, variant, shape, write);
  const Scalar depth = callDepth(context);
  const Scalars results = call(function, words, shape.results);
  setCallDepth(context, depth);
  return fromRegisters(context, routine.result, results);
}

Value callOperation(Frame& caller, const Instance& receiver, const Part* part, const Operation& operation,
                    const std::vector<Value>& arguments) {
  if (operation.primitive) return callPrimitive(caller, receiver, operation, arguments, {});
  std::string name(operation.name);
  if (operation.owner->role != model::Kind::Role::World) name = fmt::format("{}.{}", operation.owner->name, name);
  std::vector<Value> declared = arguments;
  for (std::size_t place = 0; place < declared.size(); ++place)
    declared[place].type = operation.parameters[place]->type;
  const auto body = [&operation](Frame& frame, const std::vector<Value>& given) {
    lowerOperationBody(frame, operation, given);
  };
  return callRoutine(caller, receiver, part, {{"operation", &operation}, name, operation.type, body, true}, declared);
}

Value lowerCall(Frame& frame, const model::Expr& call) {
  const auto& seen = *static_cast<const Operation*>(call.symbol());
  const Value receiver = lower(frame, *call.operands[0]);
  std::vector<Value> arguments;
  // A function cannot change what it is given, so only an action makes its arguments shared.
  for (const model::Expr* argument : call.operands.subspan(1))
    arguments.push_back(callsAction(call) ? lowerOwned(frame, *argument) : lower(frame, *argument));
  return dispatchValue(frame.context, receiver, call.type, [&](const Instance& instance) {
    const Part* part = partOwning(frame, *instance.population, seen.owner);
    const model::Kind* kind = part ? part->application->stereotype : instance.population->kind;
    const Operation& chosen =
        call.op == model::Op::SuperCall ? seen : *model::findMember(kind, &model::Kind::operations, seen.name);
    if (chosen.primitive) return callPrimitive(frame, instance, chosen, arguments, call.operands.subspan(1));
    return callOperation(frame, instance, part, chosen, arguments);
  });
}

}  // namespace muster::lowering

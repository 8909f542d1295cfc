#include "interp/lowering/values.hpp"

#include <algorithm>

namespace muster::lowering {
namespace {

using model::TypeKind;

const model::Type* withoutOptional(const model::Type* type) {
  return type && type->kind == TypeKind::Optional ? type->element : type;
}

bool isAgent(const model::Type* type) { return type && withoutOptional(type)->kind == TypeKind::Agent; }

}  // namespace

std::vector<ir::Type> storedTypes(const model::Type* type) {
  switch (type ? type->kind : TypeKind::Void) {
    case TypeKind::Void: return {};
    case TypeKind::Real: return {ir::Type::Real};
    case TypeKind::Vec: return {ir::Type::Real, ir::Type::Real};
    case TypeKind::Optional: {
      auto types = storedTypes(type->element);
      types.insert(types.begin(), ir::Type::Int);
      return types;
    }
    default: return {ir::Type::Int};
  }
}

std::vector<ir::Type> registerTypes(const model::Type* type) {
  auto types = storedTypes(type);
  if (isAgent(type)) types.push_back(ir::Type::Int);
  return types;
}

Value fromRegisters(Context& context, const model::Type* type, Scalars words) {
  if (words.empty()) return {type};
  if (type->kind == TypeKind::Optional || type->kind == TypeKind::Bool) words[0] = assume(words[0], 0, 1);
  if (isAgent(type)) {
    const auto& populations = context.populationsOf(withoutOptional(type)->agent);
    if (populations.size() == 1) words[words.size() - 2] = populations[0]->number;
    words.back() = assume(words.back(), 0, INT32_MAX);
  }
  return {type, std::move(words)};
}

std::vector<Value> valuesFrom(Context& context, const std::vector<const model::Type*>& types,
                              std::span<const Scalar> words) {
  std::vector<Value> values;
  for (const model::Type* type : types) {
    const auto own = words.first(registerTypes(type).size());
    values.push_back(fromRegisters(context, type, {own.begin(), own.end()}));
    words = words.subspan(own.size());
  }
  return values;
}

Scalars toStored(const Value& value) {
  if (!isAgent(value.type)) return value.words;
  const Scalar handle = (value.words[value.words.size() - 2] << 32) | value.words.back();
  if (value.type->kind == TypeKind::Agent) return {handle};
  return {isPresent(value), select(isPresent(value), handle, 0)};
}

Value fromStored(Context& context, const model::Type* type, const Scalars& words) {
  Scalars unpacked;
  for (const ir::Type each : storedTypes(type)) unpacked.push_back(reinterpret(words.at(unpacked.size()), each));
  if (isAgent(type)) {
    const Scalar handle = unpacked.back();
    unpacked.back() = handle >> 32;
    unpacked.push_back(handle & Word(0xffffffff));
  }
  return fromRegisters(context, type, std::move(unpacked));
}

Value zeroValue(Context& context, const model::Type* type) {
  Scalars words;
  for (const ir::Type each : registerTypes(type)) words.push_back(reinterpret(0, each));
  return fromRegisters(context, type, std::move(words));
}

Value boolValue(Context& context, Scalar truth) { return {context.typeOf(TypeKind::Bool), {assume(truth, 0, 1)}}; }

Value intValue(Context& context, Scalar number) { return {context.typeOf(TypeKind::Int), {number}}; }

Value agentValue(Context& context, const Instance& instance) {
  return {
      context.agentType(instance.population->kind), {instance.population->number, instance.slot}, instance.identity};
}

Scalar handleOf(const Instance& instance) { return instance.slot + runtime::handleOf(instance.population->number, 0); }

Value some(const model::Type* type, const Value& value, Scalar present) {
  Value optional{type, {present}, value.identity};
  for (const Scalar& word : value.words) {
    const bool settled = isAgent(type) && optional.words.size() == 1 && word.isConstant();
    optional.words.push_back(settled ? word : select(present, word, 0));
  }
  return optional;
}

Value unwrapped(const Value& optional) {
  return {optional.type->element, {optional.words.begin() + 1, optional.words.end()}, optional.identity};
}

Value choose(Context& context, const model::Type* type, Scalar condition, const std::function<Value()>& yes,
             const std::function<Value()>& no) {
  if (condition.isConstant()) {
    Value taken = condition.is(0) ? no() : yes();
    taken.type = type;
    return taken;
  }
  const ValueVariable result(context, type);
  Value first, second;
  branch(condition, [&] { result.set(first = yes()); }, [&] { result.set(second = no()); });
  Value chosen = result.get();
  for (std::size_t word = 0; word < chosen.words.size(); ++word) {
    const Interval either = first.words[word].interval.joined(second.words[word].interval);
    chosen.words[word] = assume(chosen.words[word], either.low, either.high);
  }
  return chosen;
}

void dispatch(Context& context, const Value& agent, const std::function<void(const Instance&)>& body) {
  const Scalar number = agent.words[0];
  const auto visit = [&](const Population* population) { body({population, agent.words[1], agent.identity}); };
  const auto& populations = context.populationsOf(agent.type->agent);
  if (number.isConstant()) {
    // Another constant is that of a value in code that never runs.
    const Population* known = &context.populations[number.integer()];
    if (std::find(populations.begin(), populations.end(), known) != populations.end()) visit(known);
    return;
  }
  if (populations.empty()) return;
  const int first = populations.front()->number;
  const ir::Label end = newLabel();
  std::vector<ir::Label> labels(populations.back()->number - first + 1, end);
  for (const Population* population : populations) labels[population->number - first] = newLabel();
  jumpTable(number - first, labels);
  ++Builder::current().nesting;
  for (const Population* population : populations) {
    placeLabel(labels[population->number - first]);
    visit(population);
    jump(end);
  }
  --Builder::current().nesting;
  placeLabel(end);
}

Value dispatchValue(Context& context, const Value& agent, const model::Type* type,
                    const std::function<Value(const Instance&)>& body) {
  if (agent.words[0].isConstant()) {
    Value result = zeroValue(context, type);
    dispatch(context, agent, [&](const Instance& instance) { result = body(instance); });
    result.type = type;
    return result;
  }
  const ValueVariable result(context, type);
  dispatch(context, agent, [&](const Instance& instance) { result.set(body(instance)); });
  return result.get();
}

Scalar isOfKind(Context& context, const Value& agent, const model::Kind* kind) {
  Scalar matches = false;
  for (const Population* population : context.populationsOf(kind))
    matches = matches | (agent.words[0] == population->number);
  return matches;
}

Scalar drawBits(Context& context) {
  const Address counter = context.activation(offsetof(runtime::Activation, random));
  const Scalar next = load(counter) + runtime::kDrawIncrement;
  store(counter, next);
  return mix(next);
}

Scalar drawFraction(Context& context) {
  return toReal(operate(ir::Op::ShiftRightUnsigned, {drawBits(context), 11})) * 0x1p-53;
}

Scalar drawBelow(Context& context, Scalar count) { return operate(ir::Op::MultiplyHigh, {drawBits(context), count}); }

}  // namespace muster::lowering

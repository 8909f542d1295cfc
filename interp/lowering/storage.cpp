#include "interp/lowering/storage.hpp"

#include "interp/lowering/values.hpp"
#include "interp/runtime/together.hpp"

namespace muster::lowering {
namespace {

using Role = model::Kind::Role;

bool hasFixedSize(const Population& population) {
  return population.kind->role == Role::World || population.kind->role == Role::Cell;
}

const Column& makeColumn(Context& context, Column column, bool scratch) {
  column.key.number = column.population->number;
  return context.memo<Column>(column.key, [&] {
    column.global = context.global(column.key);
    column.region = context.region(column.key);
    context.program.regions[column.region].table = column.population->number;
    column.swapped |= context.plan.holds({"swapped"}, column.key);
    context.layout.populations[column.population->number].columns.push_back(
        {column.global, bytesOf(column.width) * column.words, column.type, scratch});
    return column;
  });
}

Scalar baseOf(Context& context, const Column& column) {
  Address address = context.globalAt(column.global);
  if (hasFixedSize(*column.population) && !column.swapped) address.region = context.region({"constants"}, true);
  return load(address);
}

Address addressFrom(Scalar base, const Column& column, Scalar slot, int word) {
  const int bytes = bytesOf(column.width);
  return {base,
          slot,
          column.width,
          column.region,
          bytes * column.words,
          bytes * word,
          column.type && column.type->kind == model::TypeKind::Bool};
}

Scalars loadRow(Context& context, const Column& column, Scalar slot) {
  Scalars words;
  for (int word = 0; word < column.words; ++word) words.push_back(load(addressIn(context, column, slot, word)));
  return words;
}

runtime::EarlierRows& earlierRows(Context& context, const model::Phase& phase) {
  return context.memo<runtime::EarlierRows>({"earlier rows", &phase}, [] { return runtime::EarlierRows{}; });
}

}  // namespace

const Column& columnOf(Context& context, const Population& population, Key key, ir::Width width, int words,
                       const model::Type* type) {
  return makeColumn(context, {.key = key, .population = &population, .width = width, .words = words, .type = type},
                    false);
}

const Column& scratchColumn(Context& context, const Population& population, Key key, ir::Width width, int words) {
  return makeColumn(context, {.key = key, .population = &population, .width = width, .words = words}, true);
}

Address addressIn(Context& context, const Column& column, Scalar slot, int word) {
  return addressFrom(baseOf(context, column), column, slot, word);
}

const Column& copyBeforePhase(Context& context, const model::Phase& phase, const Column& column) {
  Column blank = column;
  blank.key = {"copy", nullptr, &column};
  const Column& copy = makeColumn(context, blank, true);
  earlierRows(context, phase)
      .insert({column.population->number, column.global, copy.global, bytesOf(column.width) * column.words,
               context.plan.holds({"swapped", &phase}, column.key)});
  return copy;
}

bool keepsEarlierRows(Frame& frame, const Column& column) {
  Plan& plan = frame.context.plan;
  return frame.together && plan.holds({"written together", frame.together}, column.key) &&
         plan.holds({"read together", frame.together}, column.key);
}

Scalars readRow(Frame& frame, const Instance& agent, const Column& column) {
  Context& context = frame.context;
  const auto read = [&](const Column& from) { return loadRow(context, from, agent.slot); };
  if (!frame.together || agent.identity == Identity::Actor) return read(column);
  context.plan.note({"read together", frame.together}, column.key);
  if (!keepsEarlierRows(frame, column)) return read(column);
  Scalars words = read(copyBeforePhase(context, *frame.together, column));
  if (agent.identity == Identity::Other) return words;
  if (frame.self.identity == Identity::Actor) {
    if (frame.self.population != agent.population) return words;
    // With no branch, the phase can run in lanes.
    const Scalars own = loadRow(context, column, frame.self.slot);
    for (int word = 0; word < column.words; ++word)
      words[word] = select(agent.slot == frame.self.slot, own[word], words[word]);
    return words;
  }
  const std::vector<Variable> seen(words.begin(), words.end());
  rarely(handleOf(agent) == load(context.activation(offsetof(runtime::Activation, agent))), [&] {
    const Scalars own = read(column);
    for (int word = 0; word < column.words; ++word) seen[word].set(own[word]);
  });
  for (int word = 0; word < column.words; ++word) words[word] = seen[word].get();
  return words;
}

void writeRow(Frame& frame, const Instance& agent, const Column& column, const Scalars& words) {
  Context& context = frame.context;
  if (frame.together) context.plan.note({"written together", frame.together}, column.key);
  for (int word = 0; word < column.words; ++word) store(addressIn(context, column, agent.slot, word), words.at(word));
}

void copyEarlierRows(Context& context, const model::Phase& phase) {
  context.host<runtime::copyEarlierRows>({context.addressOf(&earlierRows(context, phase))});
}

Scalar slotCount(Context& context, const Population& population) {
  if (population.kind->role == Role::World) return 1;
  if (population.kind->role == Role::Cell) {
    context.plan.note({"uses cells"});
    return context.layout.geometry.cells();
  }
  return assume(context.loadGlobal(context.layout.populations[population.number].count), 0, INT32_MAX);
}

Scalar livingCount(Context& context, const Population& population) {
  const Scalar slots = slotCount(context, population);
  if (!isRemovable(context, population)) return slots;
  return assume(slots - context.loadGlobal(context.layout.populations[population.number].removed), 0, INT32_MAX);
}

bool isRemovable(Context& context, const Population& population) {
  return context.plan.holds({"removable"}, {{}, population.kind});
}

bool holdsRemovable(Context& context, const model::Type* type) {
  if (!type) return false;
  if (type->kind != model::TypeKind::Agent)
    return holdsRemovable(context, type->element) || holdsRemovable(context, type->key);
  for (const Population* population : context.populationsOf(type->agent))
    if (isRemovable(context, *population)) return true;
  return false;
}

const Column& lifeColumn(Context& context, const Population& population) {
  const Column& column = columnOf(context, population, {"life"}, ir::Width::Unsigned8);
  context.layout.populations[population.number].life = column.global;
  return column;
}

Scalar lifeOf(Context& context, const Instance& agent) {
  if (!isRemovable(context, *agent.population)) return runtime::Alive;
  return load(addressIn(context, lifeColumn(context, *agent.population), agent.slot));
}

Scalar isVisible(Context& context, const Instance& agent) { return lifeOf(context, agent) & runtime::kVisibleBit; }

Scalar isVisible(Context& context, const Value& agent) {
  if (!holdsRemovable(context, agent.type)) return true;
  const auto visible = [&](const Instance& instance) { return boolValue(context, isVisible(context, instance)); };
  return dispatchValue(context, agent, context.typeOf(model::TypeKind::Bool), visible).scalar();
}

const Column& idColumn(Context& context, const Population& population) {
  const Column& column = columnOf(context, population, {"id"}, ir::Width::Int64);
  context.layout.populations[population.number].id = column.global;
  return column;
}

Scalar idOf(Context& context, const Instance& agent) {
  if (agent.population->kind->role == Role::World) return 0;
  if (agent.population->kind->role == Role::Cell) return agent.slot + 1;
  return assume(load(addressIn(context, idColumn(context, *agent.population), agent.slot)), 0, INT64_MAX);
}

void forEachInstance(Context& context, const Population& population, const std::function<void(const Instance&)>& body,
                     std::optional<Scalar> slots) {
  forRange(0, slots ? *slots : slotCount(context, population), [&](Scalar slot) {
    const Instance agent{&population, slot};
    when(isVisible(context, agent), [&] { body(agent); });
  });
}

}  // namespace muster::lowering

// Calls of C++ primitives, and the objects that agents are bound to.
// A primitive changes only its objects, which generated code never loads from, so every call of one is read-only.
#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/storage.hpp"
#include "interp/runtime/containers.hpp"
#include "interp/runtime/objects.hpp"
#include "interp/runtime/world.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
using model::TypeKind;
namespace {

const std::string& classOf(const Instance& agent) { return agent.population->kind->binds->name; }

const Column& objectColumn(Context& context, const Population& population) {
  return columnOf(context, population, {"object"}, ir::Width::Int64);
}

Scalars callThunk(Context& context, abi::Function thunk, const Scalars& arguments,
                  const std::vector<ir::Type>& results) {
  if (!thunk) throw LoweringError(Builder::current().place, "this primitive is missing from the compiled C++");
  // A crash leaves no trace of its own.
  store(context.activation(offsetof(runtime::Activation, primitiveSite)), Builder::current().site());
  return callAddress(context.addressOf(reinterpret_cast<const void*>(thunk)), arguments, results, true);
}

Scalar objectOf(Frame& frame, const Instance& agent) {
  return readRow(frame, agent, objectColumn(frame.context, *agent.population))[0];
}

/// While a `together` phase lets others read an object, its agent changes a copy, which then takes its place.
Scalar objectToChange(Frame& frame, const Instance& agent) {
  Context& context = frame.context;
  const Column& column = objectColumn(context, *agent.population);
  const Variable object(load(addressIn(context, column, agent.slot)));
  if (keepsEarlierRows(frame, column)) {
    const runtime::ObjectColumn& objects = objectsOf(context, *agent.population);
    when(object.get() == objectOf(frame, {agent.population, agent.slot, Identity::Other}), [&] {
      const Scalar earlier = object.get();
      object.set(callThunk(context, objects.functions.copy, {earlier}, {ir::Type::Int})[0]);
      context.readOnlyHost<runtime::retireObject>({context.addressOf(&objects), earlier});
    });
  }
  if (frame.together) writeRow(frame, agent, column, {object.get()});
  return object.get();
}

void requirePresent(Context& context, const Instance& agent, const model::Operation& operation) {
  failIf(lifeOf(context, agent) == runtime::Gone,
         "{agent} has been removed, so `" + std::string(operation.name) + "` cannot change it", {handleOf(agent)});
}

/// Adds the words that a thunk takes for a value.
void pass(Frame& frame, const Value& value, Scalars& words) {
  Context& context = frame.context;
  const bool optional = value.type->kind == TypeKind::Optional;
  if ((optional ? value.type->element : value.type)->kind != TypeKind::Agent) {
    words.insert(words.end(), value.words.begin(), value.words.end());
    return;
  }
  const Variable object(Scalar(0)), index(Scalar(0));
  when(optional ? isPresent(value) : true, [&] {
    dispatch(context, optional ? unwrapped(value) : value, [&](const Instance& agent) {
      object.set(objectOf(frame, agent));
      index.set(objectsOf(context, *agent.population).functions.index);
    });
  });
  if (optional) words.push_back(isPresent(value));
  words.insert(words.end(), {object.get(), index.get()});
}

/// Checks and clamps what a primitive may have changed.
void applyBounds(Frame& frame, const Instance& agent) {
  for (const model::Attribute* attribute : model::allMembers(agent.population->kind, &model::Kind::attributes))
    if (attribute->primitive && !attribute->primitive->readOnly && (attribute->bounds.low || attribute->bounds.high))
      writeAttribute(frame, agent, *attribute, readPrimitive(frame, agent, *attribute));
}

void writeBack(Frame& frame, const model::Expr& target, const Value& list) {
  Context& context = frame.context;
  const At at(target.range);
  if (target.op == model::Op::Local || target.op == model::Op::Attribute || target.op == model::Op::Index)
    return assign(frame, target, [&](const auto& /*old*/) { return list; });
  if (target.op != model::Op::Column) return;
  const Variable place(Scalar(0));
  for (const Population* population : context.populationsOf(target.kind())) {
    forEachInstance(context, *population, [&](const Instance& agent) {
      writeAttribute(frame, agent, *static_cast<const model::Attribute*>(target.symbol()),
                     elementAt(context, list, place.get()));
      place.set(place.get() + 1);
    });
  }
}

/// Replaces each handle by its place among the agents of those populations, or by -1 when it is not one of them.
void replaceByPlaces(runtime::Thread& thread, const std::vector<int>* populations, runtime::List* handles) {
  const runtime::World& world = *thread.world;
  std::vector<std::vector<Word>> places(world.layout.populations.size());
  Word next = 0;
  for (const int population : *populations)
    for (Word slot = 0; slot < world.count(population); ++slot)
      places[population].push_back(world.life(runtime::handleOf(population, slot)) & runtime::kVisibleBit ? next++
                                                                                                          : -1);
  for (Word& handle : std::span(handles->words, handles->size)) {
    const std::vector<Word>& known = places[runtime::populationOf(handle)];
    handle = known.empty() ? -1 : known[runtime::slotOf(handle)];
  }
}

}  // namespace

Value callPrimitive(Frame& frame, const Instance& receiver, const model::Operation& operation,
                    const std::vector<Value>& arguments, std::span<const model::Expr* const> written) {
  Context& context = frame.context;
  const primitives::Member& member = *operation.primitive;
  const bool free = member.owner.empty(), changes = member.role == primitives::Member::Role::Action;
  Scalars words;
  if (!free && changes) requirePresent(context, receiver, operation);
  if (!free) words.push_back(changes ? objectToChange(frame, receiver) : objectOf(frame, receiver));
  for (const Value& argument : arguments) pass(frame, argument, words);

  std::vector<ir::Type> types = storedTypes(operation.type);
  std::size_t next = types.size();
  for (const primitives::Parameter& parameter : member.parameters)
    if (parameter.type.writable) types.push_back(ir::Type::Int);
  const Scalars results =
      callThunk(context, context.library->call(free ? "" : classOf(receiver), member.name), words, types);

  if (!free && changes) applyBounds(frame, receiver);
  for (std::size_t place = 0; place < arguments.size(); ++place) {
    if (member.parameters[place].type.writable)
      writeBack(frame, *written[place], {arguments[place].type, {results[next++]}});
    if (changes && !frame.together && arguments[place].type->kind == TypeKind::Agent)
      dispatch(context, arguments[place], [&](const Instance& agent) {
        when(lifeOf(context, agent) != runtime::Gone, [&] { applyBounds(frame, agent); });
      });
  }
  return fromStored(context, operation.type, results);
}

Value lowerColumnPlaces(Frame& frame, const model::Expr& expression) {
  Context& context = frame.context;
  const auto& attribute = *static_cast<const model::Attribute*>(expression.symbol());
  const Value handles = emptyValue(context, expression.type);
  for (const Population* population : context.populationsOf(expression.kind())) {
    forEachInstance(context, *population, [&](const Instance& agent) {
      append(context, handles, intValue(context, toStored(readAttribute(frame, agent, attribute)).back()));
    });
  }
  const model::Type* referred = attribute.type->kind == TypeKind::Optional ? attribute.type->element : attribute.type;
  std::vector<int> populations;
  for (const Population* population : context.populationsOf(referred->agent)) populations.push_back(population->number);
  context.host<replaceByPlaces>({context.addressOf(context.keep(std::move(populations))), handles.scalar()});
  return handles;
}

Value readPrimitive(Frame& frame, const Instance& agent, const model::Attribute& attribute) {
  Context& context = frame.context;
  const abi::Function thunk = context.library->call(classOf(agent), attribute.primitive->name);
  return fromStored(context, attribute.type,
                    callThunk(context, thunk, {objectOf(frame, agent)}, storedTypes(attribute.type)));
}

void writePrimitive(Frame& frame, const Instance& agent, const model::Attribute& attribute, const Value& value) {
  Scalars words{objectToChange(frame, agent)};
  pass(frame, value, words);
  callThunk(frame.context, frame.context.library->write(classOf(agent), attribute.primitive->name), words, {});
}

void createObject(Frame& frame, const Instance& agent) {
  Context& context = frame.context;
  const runtime::ObjectColumn& objects = objectsOf(context, *agent.population);
  rarely(agent.slot == 0, [&] { context.readOnlyHost<runtime::adoptObjects>({context.addressOf(&objects)}); });
  const Scalar object = callThunk(context, objects.functions.create, {}, {ir::Type::Int})[0];
  store(addressIn(context, objectColumn(context, *agent.population), agent.slot), object);
}

void releaseObjects(Frame& frame) {
  Context& context = frame.context;
  for (const Population& population : context.populations) {
    if (!population.kind->binds || !isRemovable(context, population)) continue;
    when(livingCount(context, population) != slotCount(context, population), [&] {
      forRange(0, slotCount(context, population), [&](Scalar slot) {
        const Address row = addressIn(context, objectColumn(context, population), slot);
        const Scalar object = load(row);
        when((lifeOf(context, {&population, slot}) == runtime::Gone) & (object != 0), [&] {
          store(row, 0);
          callThunk(context, objectsOf(context, population).functions.destroy, {object}, {});
        });
      });
    });
  }
}

const runtime::ObjectColumn& objectsOf(Context& context, const Population& population) {
  return context.memo<runtime::ObjectColumn>({"objects", &population}, [&] {
    return runtime::ObjectColumn{population.number, objectColumn(context, population).global,
                                 context.library->classFunctions(population.kind->binds->name)};
  });
}

}  // namespace muster::lowering

#include "interp/lowering/lifecycle.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/indexes.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "interp/runtime/origins.hpp"
#include "interp/runtime/phases.hpp"
#include "interp/runtime/shapes.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
namespace {

using model::Attribute;
using model::Expr;
using Role = model::Kind::Role;

bool isPlaced(const Population& population) {
  return !population.kind->unplaced && (population.kind->role == Role::Agent || population.kind->role == Role::Cell);
}

void increment(Context& context, int global) { context.storeGlobal(global, context.loadGlobal(global) + 1); }

void placeNewAgent(Context& context, const Instance& agent, Point position, Scalar shape) {
  const Column& column = positionColumn(context, *agent.population);
  store(addressIn(context, column, agent.slot, 0), position.x);
  store(addressIn(context, column, agent.slot, 1), position.y);
  if (!shape.is(0)) store(addressIn(context, shapeColumn(context, *agent.population), agent.slot), shape);
  enterIndexes(context, agent);
}

/// Brought to the border, an agent from another map or a mistyped place would go unnoticed.
void requireInside(Context& context, Point given, Scalar shape = 0) {
  const runtime::Geometry& space = context.layout.geometry;
  if (space.wrap) return;
  const double last = space.grid ? 1 : 0;
  const auto& [west, south, east, north] = space.box;
  const std::string advice = fmt::format(
      "because the space runs from vec({}, {}) to vec({}, {}); to leave such places out, test `cell_at(place) != none` "
      "first",
      west, south, east - last, north - last);
  if (shape.is(0)) {
    return failIf(!liesInside(context, given), "a new agent cannot start at vec({real}, {real}), " + advice,
                  {given.x, given.y});
  }
  // A line or an area keeps its shape, which may well reach beyond the border.
  when(!liesInside(context, given), [&] {
    const double half = last / 2;
    const Scalars reaches =
        context.readOnlyHost<runtime::shapeReaches>({shape, west - half, south - half, east - half, north - half});
    failIf(!reaches[0],
           "a new agent cannot start at vec({real}, {real}), where all of its shape lies outside, " + advice,
           {given.x, given.y});
  });
}

Point birthplace(Frame& frame, const Birth& birth) {
  Context& context = frame.context;
  if (birth.position) {
    const Point given = *birth.position;
    // Only the position of an agent on a grid is in ints.
    if (!given.x.isReal()) return given;
    failIf(!(isFinite(given.x) & isFinite(given.y)),
           "a new agent cannot start at vec({real}, {real}), which is no place", {given.x, given.y});
    requireInside(context, given);
    return broughtInside(context, given);
  }
  if (birth.shape.is(0)) return randomPosition(frame);
  const Scalars centre = context.readOnlyHost<runtime::centreOfShape>({birth.shape});
  requireInside(context, {centre[0], centre[1]}, birth.shape);
  return broughtInside(context, {centre[0], centre[1]});
}

bool inheritsPosition(const Frame& creator, const Expr& creation) {
  const bool given =
      std::any_of(creation.values().begin(), creation.values().end(), [](const auto& each) { return !each.symbol; });
  return !given && !creation.kind()->unplaced && isPlaced(*creator.self.population) &&
         !creator.context.layout.geometry.exclusive;
}

/// The values of a `create`, then the creator's place where the new agent starts there.
std::vector<Value> evaluateBirth(Frame& frame, const Expr& creation) {
  Context& context = frame.context;
  std::vector<Value> values;
  for (const model::NamedValue& given : creation.values()) {
    values.push_back(lowerOwned(frame, *given.value));
    values.back().type = given.value->type;
    if (!given.symbol && given.name == "shape") context.plan.note({"shaped"}, {{}, creation.kind()});
  }
  if (!inheritsPosition(frame, creation)) return values;
  // A position on a grid stays two ints.
  const Point point = plannedPosition(frame, frame.self);
  const model::Type* type = context.typeOf(point.x.isReal() ? model::TypeKind::Real : model::TypeKind::Int);
  values.insert(values.end(), {{type, {point.x}}, {type, {point.y}}});
  return values;
}

Birth birthFrom(const Expr& creation, const std::vector<Value>& values) {
  Birth birth;
  for (std::size_t place = 0; place < creation.values().size(); ++place) {
    const model::NamedValue& given = creation.values()[place];
    if (given.symbol) {
      birth.values.emplace_back(static_cast<const Attribute*>(given.symbol), values[place]);
    } else if (given.name == "shape") {
      birth.shape = values[place].scalar();
    } else {
      birth.position = pointOf(values[place]);
    }
  }
  if (values.size() > creation.values().size())
    birth.position = {values[values.size() - 2].scalar(), values.back().scalar()};
  return birth;
}

/// Whether it only gives values to attributes, so that no other agent can take the room that was made for these.
bool onlyGivesValues(const Population& population, const Expr& creation) {
  const auto acts = [](const model::Kind* kind) {
    return !kind->starts.empty() || !kind->machines.empty() ||
           std::ranges::any_of(kind->attributes,
                               [](const Attribute* each) { return each->initial && mayChangeState(*each->initial); });
  };
  return population.parts.empty() && std::ranges::none_of(model::lineage(population.kind), acts) &&
         std::ranges::none_of(creation.values(), [](const auto& given) { return mayChangeState(*given.value); });
}

Scalar createOne(Frame& frame, const Expr& creation, const std::vector<Value>& values, bool hasRoom = false) {
  const auto body = [&creation, hasRoom](Frame& world, const std::vector<Value>& given) {
    Birth birth = birthFrom(creation, given);
    birth.hasRoom = hasRoom;
    returnWith({construct(world, populationOf(world.context, creation.kind()), birth)});
  };
  Context& context = frame.context;
  const Routine routine{{hasRoom ? "create in room" : "create", &creation, nullptr, Word(values.size())},
                        fmt::format("create {}", creation.kind()->name),
                        context.typeOf(model::TypeKind::Int),
                        body,
                        true};
  return callRoutine(frame, worldInstance(context), nullptr, routine, values).scalar();
}

void setLife(Context& context, const Instance& agent, runtime::Life life) {
  context.plan.note({"removable"}, {{}, agent.population->kind});
  store(addressIn(context, lifeColumn(context, *agent.population), agent.slot), life);
}

void lowerRemoval(Frame& frame) {
  Context& context = frame.context;
  const Instance agent{frame.self.population, frame.self.slot, Identity::Actor};
  when(isVisible(context, agent), [&] {
    if (isPlaced(*agent.population)) leaveIndexes(context, agent);
    setLife(context, agent, runtime::Stopping);
    increment(context, context.layout.populations[agent.population->number].removed);
    context.storeGlobal(runtime::AnyRemoved, true);
    if (hasStopCode(*agent.population)) {
      context.plan.note({"has stop code"}, {{}, agent.population->kind});
      stopAgent(frame, agent);
    }
    forEachAttachedLink(frame, agent, [&](const Value& link) { removeAgent(frame, link); });
    setLife(context, agent, runtime::Gone);
  });
}

}  // namespace

const Population& populationOf(Context& context, const model::Kind* kind) {
  const auto& populations = context.populationsOf(kind);
  return **std::find_if(populations.begin(), populations.end(),
                        [&](const Population* each) { return each->kind == kind; });
}

Scalar construct(Frame& frame, const Population& population, const Birth& birth) {
  Context& context = frame.context;
  const runtime::PopulationLayout layout = context.layout.populations[population.number];
  const Point position = isPlaced(population) ? birthplace(frame, birth) : Point{};
  const Instance agent{&population, slotCount(context, population), Identity::Actor};
  rarely(birth.hasRoom ? Scalar(false) : agent.slot == context.loadGlobal(layout.capacity),
         [&] { context.host<runtime::reserveAgents>({population.number, 1}); });
  context.storeGlobal(layout.count, agent.slot + 1);
  increment(context, runtime::LastId);
  store(addressIn(context, idColumn(context, population), agent.slot), context.loadGlobal(runtime::LastId));
  if (!context.model.tables.empty())
    rarely(load(context.activation(offsetof(runtime::Activation, table))) != 0,
           [&] { context.host<runtime::noteOrigin>({}); });
  if (isRemovable(context, population)) setLife(context, agent, runtime::Alive);
  if (isPlaced(population)) placeNewAgent(context, agent, position, birth.shape);

  // A routine of its own, since an agent that removes itself as it starts leaves only that.
  std::vector<Value> values;
  std::vector<const Attribute*> attributes;
  for (const auto& [attribute, value] : birth.values) {
    attributes.push_back(attribute);
    values.push_back(value);
  }
  const auto body = [attributes](Frame& own, const std::vector<Value>& given) {
    Birth passed;
    for (std::size_t place = 0; place < given.size(); ++place)
      passed.values.emplace_back(attributes[place], given[place]);
    initialise(own, passed);
  };
  callRoutine(frame, agent, nullptr,
              {{"initialise", context.keep(0)}, fmt::format("create {}", population.kind->name), nullptr, body},
              values);
  return agent.slot;
}

void initialiseAttributes(Frame& frame, const model::Kind* kind, const Birth& birth) {
  Context& context = frame.context;
  // Given values come first, so that initial values may use them.
  for (const auto& [attribute, value] : birth.values) {
    const At at(attribute->nameRange);
    if (hasFixedBounds(context, *attribute)) giveFirstValue(frame, *attribute, value);
  }
  if (kind->role == Role::Link) attachLink(frame, frame.self);
  for (const Attribute* attribute : model::allMembers(kind, &model::Kind::attributes)) {
    if (attribute->role != Attribute::Role::Plain) continue;
    const At at(attribute->nameRange);
    const auto given = std::find_if(birth.values.begin(), birth.values.end(),
                                    [&](const auto& each) { return each.first == attribute; });
    if (given != birth.values.end()) {
      if (!hasFixedBounds(context, *attribute)) giveFirstValue(frame, *attribute, given->second);
    } else if (attribute->initial) {
      giveFirstValue(frame, *attribute, lowerOwned(frame, *attribute->initial));
    } else if (frame.part) {
      giveFirstValue(frame, *attribute, zeroValue(context, attribute->type));
    }
  }
}

void runBlocks(Frame& frame, const model::Kind* kind, std::vector<model::Block> model::Kind::* blocks) {
  const std::string_view word = blocks == &model::Kind::starts  ? "start"
                                : blocks == &model::Kind::steps ? "step"
                                                                : "stop";
  for (const model::Kind* ancestor : model::lineage(kind)) {
    for (const model::Block& block : ancestor->*blocks) {
      const std::string name =
          ancestor->role == Role::World ? std::string(word) : fmt::format("{}.{}", ancestor->name, word);
      const auto body = [&block](Frame& own, const std::vector<Value>& /*arguments*/) { lowerBlock(own, block); };
      const At nowhere({});
      callRoutine(frame, frame.self, frame.part,
                  {{"block", &block}, name, nullptr, body, blocks != &model::Kind::steps});
      leaveIfRemoved(frame);
    }
  }
}

void startBehaviour(Frame& frame, const model::Kind* kind) {
  runBlocks(frame, kind, &model::Kind::starts);
  for (const model::Machine* machine : model::allMembers(kind, &model::Kind::machines)) {
    startMachine(frame, *machine);
    leaveIfRemoved(frame);
  }
}

void initialise(Frame& frame, const Birth& birth) {
  const Population& population = *frame.self.population;
  if (population.kind->binds) createObject(frame, frame.self);
  initialiseAttributes(frame, population.kind, birth);
  startLife(frame);
}

void startLife(Frame& frame) {
  const Population& population = *frame.self.population;
  for (const Part& part : population.parts)
    if (!part.late) attachDeclaredPart(frame, part);
  if (population.kind->role == Role::World) return;
  for (const Part& part : population.parts)
    if (!part.late) startPart(frame, frame.self, part);
  startBehaviour(frame, population.kind);
}

Value lowerCreate(Frame& frame, const Expr& creation) {
  if (frame.together)
    throw LoweringError(creation.range,
                        "in a `together` phase a new agent appears only afterwards, so `create` has no value here");
  const Scalar slot = createOne(frame, creation, evaluateBirth(frame, creation));
  return agentValue(frame.context, {&populationOf(frame.context, creation.kind()), slot});
}

void lowerCreateStatement(Frame& frame, const Expr& creation) {
  Context& context = frame.context;
  const At at(creation.range);
  const bool many = !creation.operands.empty() && creation.operands[0];
  const Scalar count = many ? lower(frame, *creation.operands[0]).scalar() : Scalar(1);
  failIf(count < 0, "the number of agents to create must be 0 or more, but it is {int}", {count});
  failIf(count > runtime::kMaximumAgents, "{int} agents cannot be created: the limit is {int} of one kind",
         {count, runtime::kMaximumAgents});
  const Population& population = populationOf(context, creation.kind());
  if (many && !frame.together) context.host<runtime::reserveAgents>({population.number, count});
  forRange(0, count, [&](Scalar /*number*/) {
    const std::vector<Value> values = evaluateBirth(frame, creation);
    if (!frame.together) {
      createOne(frame, creation, values, many && onlyGivesValues(population, creation));
      return;
    }
    defer(frame, runtime::Queue::Phase, {"create later", &creation, nullptr, Word(values.size())}, values,
          [&creation](Frame& world, const std::vector<Value>& given) { createOne(world, creation, given); });
  });
}

void markAgent(Context& context, const Instance& agent) {
  when(lifeOf(context, agent) == runtime::Alive, [&] { setLife(context, agent, runtime::Marked); });
}

void removeAgent(Frame& frame, const Value& agent) {
  Context& context = frame.context;
  dispatch(context, agent, [&](const Instance& each) {
    const model::Kind& kind = *each.population->kind;
    if (kind.role == Role::World || kind.role == Role::Cell) return fail("{agent} cannot be removed", {handleOf(each)});
    if (frame.together) {
      markAgent(context, each);
      return defer(frame, runtime::Queue::Phase, {"remove later", &kind}, {agentValue(context, each)},
                   [](Frame& world, const std::vector<Value>& given) { removeAgent(world, given[0]); });
    }
    const auto body = [](Frame& own, const std::vector<Value>& /*arguments*/) { lowerRemoval(own); };
    callRoutine(frame, {each.population, each.slot}, nullptr,
                {{"remove"}, fmt::format("remove {}", kind.name), nullptr, body, true});
  });
}

bool hasStopCode(const Population& population) {
  const auto stops = [](const model::Kind* kind) {
    for (; kind; kind = kind->parent)
      if (!kind->stops.empty()) return true;
    return false;
  };
  return stops(population.kind) || std::any_of(population.parts.begin(), population.parts.end(),
                                               [&](const Part& part) { return stops(part.application->stereotype); });
}

void stopAgent(Frame& frame, const Instance& agent) {
  if (!hasStopCode(*agent.population)) return;
  const auto body = [](Frame& own, const std::vector<Value>& /*arguments*/) {
    for (const Part& part : own.self.population->parts)
      when(hasPart(own, own.self, part), [&] { stopPart(own, own.self, part); });
    runBlocks(own, own.self.population->kind, &model::Kind::stops);
  };
  callRoutine(frame, agent, nullptr, {{"stop"}, "stop", nullptr, body});
}

void defer(Frame& frame, runtime::Queue queue, const Key& key, const std::vector<Value>& values,
           std::function<void(Frame&, const std::vector<Value>&)> body) {
  Context& context = frame.context;
  Scalars words{drawBits(context)};
  std::vector<const model::Type*> types;
  for (const Value& value : values) {
    types.push_back(value.type);
    words.insert(words.end(), value.words.begin(), value.words.end());
  }
  Context::FunctionShape shape{.name = Builder::current().function.name, .exported = true};
  for (const Scalar& word : words) shape.parameters.push_back(word.type());
  const auto write = [&context, types, place = Builder::current().place,
                      body = std::move(body)](const Scalars& parameters) {
    const At at(place);
    store(context.activation(offsetof(runtime::Activation, random)), parameters[0]);
    store(context.activation(offsetof(runtime::Activation, passes)), 0);
    Frame world{context, worldInstance(context)};
    body(world, valuesFrom(context, types, std::span(parameters).subspan(1)));
  };
  context.readOnlyHost<runtime::beginDeferredCall>({queue, context.function(key, {}, shape, write), words.size()});
  for (const Scalar& word : words)
    context.readOnlyHost<runtime::addDeferredWord>({queue, reinterpret(word, ir::Type::Int)});
}

void giveFirstValue(Frame& frame, const Attribute& attribute, const Value& value) {
  writeAttribute(frame, frame.self, attribute, value, frame.part);
  if (attribute.key) registerKey(frame, frame.self, attribute);
}

}  // namespace muster::lowering

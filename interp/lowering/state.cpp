#include "interp/lowering/state.hpp"

#include <fmt/format.h>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/indexes.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/schedule.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::lowering {
namespace {

using model::Attribute;
using model::Kind;

RowLayout rowsOf(const Column& column) { return {column.global, column.width, column.words}; }

const Kind* ownerOf(const Population& population, const Part* part) {
  return part ? part->application->stereotype : population.kind;
}

/// The kind's own members, as null, and then each stereotype.
std::vector<const Part*> partsAndOwn(const Population& population) {
  std::vector<const Part*> parts{nullptr};
  for (const Part& part : population.parts) parts.push_back(&part);
  return parts;
}

std::vector<const Attribute*> storedAttributes(Context& context, const Population& population, const Part* part) {
  auto attributes = model::allMembers(ownerOf(population, part), &Kind::attributes);
  std::erase_if(attributes, [&](const Attribute* each) {
    const bool kept = each->role == Attribute::Role::Plain || each->role == Attribute::Role::Channel ||
                      isStoredTag(context, *part, *each);
    return each->primitive || !kept;
  });
  return attributes;
}

int newFlag(Context& context, const Population& population, const Part* part, const model::Symbol* member) {
  return context.global({"is new", member, part, population.number});
}

/// What gives the attribute to an agent that is already there. Whoever applied a stereotype cannot be asked again.
const model::Expr* firstValueOf(const Part* part, const Attribute& attribute) {
  if (attribute.role == Attribute::Role::Plain || attribute.role == Attribute::Role::Channel) return attribute.initial;
  const model::Expr* given = tagExpression(*part, attribute.name);
  return part->late && given != attribute.initial ? nullptr : given;
}

const Column& restartColumn(Context& context, const Population& population, const Part* part,
                            const model::Machine& machine) {
  return scratchColumn(context, population, {"restarts", &machine, part}, ir::Width::Unsigned8);
}

SavedMembers describeMembers(Context& context, const Population& population, const Part* part) {
  SavedMembers saved{.late = part && part->late, .isNew = newFlag(context, population, part, nullptr)};
  if (part && comesAndGoes(context, *part)) saved.since = rowsOf(sinceColumn(context, population, *part));
  for (const Attribute* attribute : storedAttributes(context, population, part)) {
    const bool hasFirst = firstValueOf(part, *attribute) || attribute->role == Attribute::Role::Channel ||
                          attribute->type->kind == model::TypeKind::Optional;
    saved.attributes.push_back(
        {std::string(attribute->name), rowsOf(attributeColumn(context, population, *attribute, part)),
         tagType(part, *attribute), newFlag(context, population, part, attribute), hasFirst, model::isTag(attribute)});
  }
  Frame frame{context, {&population, 0}, part};
  for (const model::Machine* machine : model::allMembers(ownerOf(population, part), &Kind::machines)) {
    const MachineColumns columns = columnsOfMachine(frame, *machine);
    saved.machines.push_back(
        {machine, rowsOf(*columns.state), columns.timers ? rowsOf(*columns.timers) : RowLayout{},
         context.options.restores ? rowsOf(restartColumn(context, population, part, *machine)) : RowLayout{},
         columns.timerOfRule, newFlag(context, population, part, machine)});
  }
  return saved;
}

/// Runs `body` in a routine for each agent that has those members.
void forEachCarrier(Context& context, const Population& population, const Part* part, const Key& key,
                    const std::function<void(Frame&)>& body) {
  const Scalar stream = streamFor(streamFor(stepKey(context, "edit"), population.kind->name), key.purpose);
  forEachInstance(context, population, [&](const Instance& agent) {
    Frame frame{context, agent};
    when(part ? hasPart(frame, agent, *part) : Scalar(true), [&] {
      beginActivation(context, stream, agent);
      callRoutine(frame, agent, part,
                  {key, std::string(population.kind->name), nullptr,
                   [body](Frame& own, const std::vector<Value>& /*arguments*/) { body(own); }});
    });
  });
}

void rebuildLookups(Context& context, const Population& population) {
  const Kind& kind = *population.kind;
  const bool occupies = context.layout.geometry.exclusive && model::isPlacedAgent(kind);
  if (occupies || kind.role == Kind::Role::Link) {
    forEachCarrier(context, population, nullptr, {"return to its place"}, [occupies](Frame& frame) {
      if (occupies) return enterIndexes(frame.context, frame.self);
      attachLink(frame, frame.self);
    });
  }
  for (const Part* part : partsAndOwn(population)) {
    for (const Attribute* attribute : storedAttributes(context, population, part)) {
      if (!attribute->key) continue;
      when(!context.loadGlobal(newFlag(context, population, part, attribute)), [&] {
        forEachCarrier(context, population, part, {"key", attribute},
                       [attribute](Frame& frame) { registerKey(frame, frame.self, *attribute); });
      });
    }
  }
}

/// An edit may have narrowed a range. Writing each value again clamps it, or fails.
void applyRanges(Context& context, const Population& population, const Part* part) {
  for (const Attribute* attribute : storedAttributes(context, population, part)) {
    if ((!attribute->bounds.low && !attribute->bounds.high) || !hasFixedBounds(context, *attribute)) continue;
    const Scalar isNew = context.loadGlobal(newFlag(context, population, part, attribute)) |
                         context.loadGlobal(newFlag(context, population, part, nullptr));
    when(!isNew, [&] {
      forEachCarrier(context, population, part, {"range", attribute}, [attribute](Frame& frame) {
        const At at(attribute->nameRange);
        writeAttribute(frame, frame.self, *attribute, readAttribute(frame, frame.self, *attribute, frame.part),
                       frame.part);
      });
    });
  }
}

void addNewAttributes(Context& context, const Population& population, const Part* part) {
  for (const Attribute* attribute : storedAttributes(context, population, part)) {
    const model::Expr* first = firstValueOf(part, *attribute);
    if (!first) continue;
    rarely(context.loadGlobal(newFlag(context, population, part, attribute)), [&] {
      forEachCarrier(context, population, part, {attribute->name, attribute, &context},
                     [attribute, first](Frame& frame) {
                       const At at(attribute->nameRange);
                       if (frame.part)
                         frame.constants[frame.part->application->carrier] = agentValue(frame.context, frame.self);
                       giveFirstValue(frame, *attribute, lowerOwned(frame, *first));
                     });
    });
  }
}

/// True of all but tags, constants and operators.
bool mayVary(const model::Expr& part) {
  using model::Op;
  const bool isTag = part.op == Op::Attribute && model::asAttribute(part.symbol())->role == Attribute::Role::Tag;
  const bool isOperator = part.op >= Op::Convert && part.op <= Op::In;
  const bool isValue =
      part.op == Op::Literal || part.op == Op::Constant || part.op == Op::Duration || part.op == Op::Range;
  // A tag may hold agents, which come and go.
  return part.op != Op::Self && ((!isTag && !isOperator && !isValue) || model::innermostOf(part.type)->agent);
}

/// An edit may have changed a constraint, or a tag that is a constant.
void applyConstraints(Context& context, const Population& population, const Part* part) {
  if (!part) return;
  std::vector<OwnConstraint> lasting = constraintsOf(part->application->stereotype);
  std::erase_if(lasting, [](const OwnConstraint& each) { return anyPart(*each.constraint->test, mayVary); });
  if (lasting.empty()) return;
  forEachCarrier(context, population, part, {"constraints", part},
                 [lasting](Frame& frame) { checkConstraints(frame, lasting); });
}

void addNewBehaviour(Context& context, const Population& population, const Part* part) {
  if (part && !part->late) {
    rarely(context.loadGlobal(newFlag(context, population, part, nullptr)), [&] {
      forEachCarrier(context, population, nullptr, {"new stereotype", part}, [part](Frame& frame) {
        attachDeclaredPart(frame, *part);
        startPart(frame, frame.self, *part);
      });
    });
  }
  for (const model::Machine* machine : model::allMembers(ownerOf(population, part), &Kind::machines)) {
    const auto mend = [machine](Frame& frame) {
      const Column& restarts = restartColumn(frame.context, *frame.self.population, frame.part, *machine);
      const Scalar restart = load(addressIn(frame.context, restarts, frame.self.slot));
      when(restart != Restart::Whole, [&] { setMissingTimers(frame, *machine); });
      when(restart == Restart::Whole, [&] { startMachine(frame, *machine); });
      when(restart == Restart::Inside, [&] { startInnerStates(frame, *machine); });
    };
    rarely(context.loadGlobal(newFlag(context, population, part, machine)),
           [&] { forEachCarrier(context, population, part, {machine->name, machine}, mend); });
  }
}

}  // namespace

std::string nameOfLine(std::string_view label, std::string_view family, std::string target, std::string values) {
  for (std::string* text : {&target, &values})
    std::erase_if(*text, [](unsigned char letter) { return std::isspace(letter); });
  return fmt::format("{}\n{}\n{}\n{}", label, family, target, values);
}

std::vector<SavedPopulation> describeState(Context& context) {
  std::vector<SavedPopulation> state;
  for (const Population& population : context.populations) {
    const Kind& kind = *population.kind;
    if (kind.role == Kind::Role::Agent || kind.role == Kind::Role::Link) idColumn(context, population);
    if (model::isPlacedAgent(kind)) positionColumn(context, population);
    if (isRemovable(context, population)) lifeColumn(context, population);
    SavedPopulation& saved = state.emplace_back();
    if (kind.binds) saved.objects = &objectsOf(context, population);
    std::map<std::string, int> namesakes;
    for (const Part* part : partsAndOwn(population)) {
      saved.members.push_back(describeMembers(context, population, part));
      if (!part) continue;
      const std::string name = fmt::format("<<{}>> {}{}", part->application->stereotype->name, part->application->name,
                                           part->late ? kApplied : "");
      saved.members.back().name = nameOfLine(fmt::format("{} {}", name, ++namesakes[name]), name,
                                             std::string(model::textAt(context.model, part->application->targetRange)),
                                             std::string(model::textAt(context.model, part->application->range)));
    }
  }
  return state;
}

void lowerResumption(Context& context) {
  for (const Population& population : context.populations) {
    // A stereotype that was retracted stays so, even when an edit has taken away the code that did it.
    for (const Part& part : population.parts)
      if (!part.application->stereotype->builtIn) context.plan.note({"retracted"}, {{}, part.application});
    for (const Part* part : partsAndOwn(population)) applyRanges(context, population, part);
    rebuildLookups(context, population);
  }
  for (const Population& population : context.populations)
    for (const Part* part : partsAndOwn(population)) addNewAttributes(context, population, part);
  for (const Population& population : context.populations)
    for (const Part* part : partsAndOwn(population)) applyConstraints(context, population, part);
  for (const Population& population : context.populations)
    for (const Part* part : partsAndOwn(population)) addNewBehaviour(context, population, part);
  endPhase(context);
}

}  // namespace muster::lowering

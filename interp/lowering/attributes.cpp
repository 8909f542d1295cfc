#include "interp/lowering/attributes.hpp"

#include <fmt/format.h>

#include "interp/lowering/code.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/indexes.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/lattice.hpp"
#include "interp/lowering/points.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
namespace {

using model::Attribute;
using model::TypeKind;
using Role = Attribute::Role;

/// An int is kept in the narrowest width that holds all that any code may store in it.
ir::Width widthOf(Context& context, const Attribute& attribute) {
  const model::Type& type = *attribute.type;
  if (type.kind == TypeKind::Real || type.kind == TypeKind::Vec) return ir::Width::Real64;
  if (type.kind == TypeKind::Bool) return ir::Width::Unsigned8;
  if (type.kind == TypeKind::Enum)
    return type.enumeration->values.size() <= 256 ? ir::Width::Unsigned8 : ir::Width::Int32;
  if (type.kind != TypeKind::Int || attribute.key || !context.uses("narrow-storage")) return ir::Width::Int64;
  if (context.plan.holds({"needs 64 bits", &attribute})) return ir::Width::Int64;
  return context.plan.holds({"needs 32 bits", &attribute}) ? ir::Width::Int32 : ir::Width::Unsigned8;
}

/// An optional agent is kept as a handle that is 0 for `none`, unless it is the world, whose handle that is.
bool isBareHandle(const Context& context, const model::Type* type) {
  return type->kind == TypeKind::Optional && type->element->agent && type->element->agent != context.model.world;
}

void noteWidthNeeded(Context& context, const Attribute& attribute, const Column& column, Interval stored) {
  if (attribute.type->kind != TypeKind::Int || intervalOf(column.width).contains(stored)) return;
  context.plan.note({intervalOf(ir::Width::Int32).contains(stored) ? "needs 32 bits" : "needs 64 bits", &attribute});
}

bool mayBeContainer(const model::Type* type) {
  return type->kind == TypeKind::List || type->kind == TypeKind::Dictionary ||
         (type->kind == TypeKind::Optional && mayBeContainer(type->element));
}

Scalar isGone(Context& context, const Value& agent) {
  const auto gone = [&](const Instance& each) { return boolValue(context, lifeOf(context, each) == runtime::Gone); };
  return dispatchValue(context, agent, context.typeOf(TypeKind::Bool), gone).scalar();
}

/// Removal changes stored references only when the phase ends, so until then each read allows for it.
Value allowingForRemovals(Context& context, const Attribute& attribute, const Value& value) {
  if (!holdsRemovable(context, value.type)) return value;
  if (mayBeContainer(value.type)) return withoutRemoved(context, value);
  if (value.type->kind == TypeKind::Agent) {
    failIf(isGone(context, value), fmt::format("`{}` refers to an agent that has been removed", attribute.name));
    return value;
  }
  return choose(
      context, value.type, isPresent(value),
      [&] { return some(value.type, unwrapped(value), !isGone(context, unwrapped(value))); }, [&] { return value; });
}

void requireValue(Context& context, const Attribute& attribute, Scalar word) {
  const TypeKind kind = attribute.type->kind;
  const bool removable = kind == TypeKind::Agent && holdsRemovable(context, attribute.type);
  const bool linkEnd =
      attribute.owner->role == model::Kind::Role::Link && (attribute.name == "source" || attribute.name == "target");
  if (removable) {
    failIf(word == 0, fmt::format("`{}` refers to an agent that has been removed", attribute.name));
  } else if ((kind == TypeKind::Agent && !linkEnd && attribute.type->agent != context.model.world) ||
             kind == TypeKind::Text || kind == TypeKind::Shape || kind == TypeKind::List ||
             kind == TypeKind::Dictionary) {
    // Before an edit, the model may have removed agents.
    const bool mayBeGone = kind == TypeKind::Agent && context.options.restores;
    failIf(word == 0,
           fmt::format("`{}` is read before it has its first value{}", attribute.name,
                       mayBeGone ? ", or refers to an agent that has been removed" : "; declare it earlier"));
  }
}

Value readStored(Frame& frame, const Instance& agent, const Attribute& attribute, const Part* part) {
  Context& context = frame.context;
  const Column& column = attributeColumn(context, *agent.population, attribute, part);
  Scalars words = readRow(frame, agent, column);
  requireValue(context, attribute, words[0]);
  if (isBareHandle(context, tagType(part, attribute))) words.insert(words.begin(), words[0] != 0);
  if (!part && keepsEarlierRows(frame, column)) offerToSwap(frame, column);
  const Value value = fromStored(context, tagType(part, attribute), words);
  // The earlier row points to the same list, which must not change under it.
  if (mayBeContainer(attribute.type) && keepsEarlierRows(frame, column)) share(context, value);
  return allowingForRemovals(context, attribute, value);
}

Value readTag(Frame& frame, const Instance& agent, const Attribute& tag, const Part& part) {
  const model::Expr* given = tagExpression(part, tag.name);
  if (!given) return zeroValue(frame.context, tag.type);
  if (tag.role == Role::AttributeTag)
    return {tag.type, {toReal(readAttribute(frame, agent, namedAttribute(part, tag.name)).scalar())}};
  if (isStoredTag(frame.context, part, tag)) return readStored(frame, agent, tag, &part);
  Frame carrier = frameFor(frame, agent, &part);
  carrier.constants[part.application->carrier] = agentValue(frame.context, agent);
  return limited(carrier, tag, lower(carrier, *given));
}

Scalar withinBounds(Frame& frame, const Attribute& attribute, const model::Type& type, Scalar number) {
  const model::Bounds& bounds = attribute.bounds;
  const std::string_view slot = type.kind == TypeKind::Date ? "{date}" : number.isReal() ? "{real}" : "{int}";
  for (const bool upper : {false, true}) {
    const model::Expr* written = upper ? bounds.high : bounds.low;
    if (!written) continue;
    Scalar bound = lower(frame, *written).words.back();
    if (number.isReal()) bound = toReal(bound);
    if (bounds.clamps) {
      number = upper ? minimum(number, bound) : maximum(number, bound);
      continue;
    }
    const std::string side = upper ? "above the most" : "below the least";
    failIf(upper ? number > bound : number < bound,
           type.kind == TypeKind::Duration
               ? fmt::format("`{}` would be {} that its range allows", attribute.name, side)
               : fmt::format("`{0}` would be {1}, {2} that its range allows, {1}", attribute.name, slot, side),
           {number, bound});
    number = upper ? assume(number, Interval{}.low, bound.interval.high)
                   : assume(number, bound.interval.low, Interval{}.high);
  }
  return number;
}

}  // namespace

const Column& attributeColumn(Context& context, const Population& population, const Attribute& attribute,
                              const Part* part) {
  if (attribute.role == Role::Channel)
    return columnOf(context, population, {attribute.name, &context.model}, ir::Width::Real64);
  const model::Type* type = tagType(part, attribute);
  if (isBareHandle(context, type)) type = type->element;
  return columnOf(context, population, {attribute.name, &attribute, part ? part->application : nullptr},
                  widthOf(context, attribute), int(storedTypes(type).size()), type);
}

void prefetchAttributes(Context& context, const Population& population, Scalar slot) {
  constexpr std::size_t kMostPrefetched = 6;
  auto attributes = model::allMembers(population.kind, &model::Kind::attributes);
  std::erase_if(attributes, [](const Attribute* each) { return each->primitive; });
  attributes.resize(std::min(attributes.size(), kMostPrefetched));
  for (const Attribute* attribute : attributes)
    prefetch(addressIn(context, attributeColumn(context, population, *attribute), slot));
}

const Part* partOwning(const Frame& frame, const Population& population, const model::Kind* owner) {
  if (!owner || owner->role != model::Kind::Role::Stereotype) return nullptr;
  const Part* found = nullptr;
  for (const Part& part : population.parts) {
    if (!model::isA(part.application->stereotype, owner)) continue;
    if (!found || (frame.part && frame.part->application == part.application)) found = &part;
  }
  return found;
}

const model::Expr* tagExpression(const Part& part, std::string_view name) {
  for (const model::NamedValue& given : part.application->values)
    if (given.name == name) return given.value;
  const Attribute* tag = model::findMember(part.application->stereotype, &model::Kind::attributes, name);
  return tag ? tag->initial : nullptr;
}

const Attribute& namedAttribute(const Part& part, std::string_view tag) {
  const model::Expr* named = tagExpression(part, tag);
  while (named->op == model::Op::Convert) named = named->operands[0];
  return *static_cast<const Attribute*>(named->symbol());
}

Value numberFor(const Attribute& attribute, Scalar number) {
  if (attribute.type->kind != TypeKind::Int) return {attribute.type, {number}};
  failIf(!((floorOf(number) == number) & (absolute(number) < 0x1p63)),
         fmt::format("`{}` is an int, so it cannot become {{real}}", attribute.name), {number});
  return {attribute.type, {toInt(number)}};
}

void writeNumber(Frame& frame, const Instance& agent, const Attribute& attribute, Scalar number) {
  writeAttribute(frame, agent, attribute, numberFor(attribute, number));
}

const model::Type* tagType(const Part* part, const Attribute& attribute) {
  const model::Expr* given = part && attribute.owner->builtIn ? tagExpression(*part, attribute.name) : nullptr;
  return given && attribute.role != Role::AttributeTag ? given->type : attribute.type;
}

bool isStoredTag(Context& context, const Part& part, const Attribute& tag) {
  if (tag.role != Role::Tag && tag.role != Role::LiveTag) return false;
  const model::Expr* given = tagExpression(part, tag.name);
  if (!given) return false;
  // Pictures must not change a run, and Emerge has no carrier to keep anything for.
  if (tag.owner->builtIn && (tag.owner->name == "Emerge" || (tag.owner->name == "Show" && tag.role == Role::Tag)))
    return false;
  if (tag.role == Role::Tag) return !lowerConstant(context, *given);
  if (!part.late || given == tag.initial) return false;
  // What belongs to the code that applied it is gone by the time of a later read.
  std::set<const model::Symbol*> own{part.application->carrier};
  return anyPart(*given, [&](const model::Expr& each) {
    own.insert(each.local());
    return each.op == model::Op::Self || (each.op == model::Op::Local && !own.contains(each.symbol()));
  });
}

bool hasFixedBounds(Context& context, const Attribute& attribute) {
  const auto fixed = [&](const model::Expr* bound) { return !bound || lowerConstant(context, *bound).has_value(); };
  return fixed(attribute.bounds.low) && fixed(attribute.bounds.high);
}

Value limited(Frame& frame, const Attribute& attribute, Value value) {
  const model::Type* type = value.type;
  if (type->kind == TypeKind::Optional) {
    const bool real = type->element->kind == TypeKind::Real || type->element->kind == TypeKind::Vec;
    if (!real && !attribute.bounds.low && !attribute.bounds.high) return value;
    return choose(
        frame.context, type, isPresent(value), [&] { return some(type, limited(frame, attribute, unwrapped(value))); },
        [&] { return value; });
  }
  for (const Scalar& word : value.words) {
    if (!word.isReal()) continue;
    failIf(!isFinite(word),
           fmt::format("`{}` would be {{real}}, which is not a finite number; look for a division by zero, or the "
                       "root or logarithm of a negative number",
                       attribute.name),
           {word});
  }
  if (value.words.size() == 1) value.words[0] = withinBounds(frame, attribute, *type, value.scalar());
  return value;
}

Value readAttribute(Frame& frame, const Instance& agent, const Attribute& attribute, const Part* part) {
  if (attribute.primitive) return readPrimitive(frame, agent, attribute);
  if (!part) part = partOwning(frame, *agent.population, attribute.owner);
  if (attribute.role == Role::Plain || attribute.role == Role::Channel)
    return readStored(frame, agent, attribute, part);
  return readTag(frame, agent, attribute, *part);
}

Value readForDisplay(Frame& frame, const Attribute& attribute) {
  Context& context = frame.context;
  if (attribute.type->kind != TypeKind::Agent || attribute.role != Role::Plain)
    return readAttribute(frame, frame.self, attribute);
  const Part* part = partOwning(frame, *frame.self.population, attribute.owner);
  const Scalar handle =
      readRow(frame, frame.self, attributeColumn(context, *frame.self.population, attribute, part))[0];
  return fromStored(context, context.typeOf(TypeKind::Optional, attribute.type), {handle != 0, handle});
}

void writeAttribute(Frame& frame, const Instance& agent, const Attribute& attribute, const Value& value,
                    const Part* part) {
  Context& context = frame.context;
  if (!part) part = partOwning(frame, *agent.population, attribute.owner);
  if (attribute.role == Role::AttributeTag)
    return writeNumber(frame, agent, namedAttribute(*part, attribute.name), value.scalar());
  if (agent.identity != Identity::Actor) {
    failIf(lifeOf(context, agent) == runtime::Gone,
           fmt::format("{{agent}} has been removed, so its `{}` cannot be changed", attribute.name), {handleOf(agent)});
  }
  Frame owner = frameFor(frame, agent, part);
  const Value allowed = limited(owner, attribute, value);
  if (attribute.primitive) return writePrimitive(frame, agent, attribute, allowed);
  const Column& column = attributeColumn(context, *agent.population, attribute, part);
  Scalars words = toStored(allowed);
  if (isBareHandle(context, tagType(part, attribute))) words = {words.back()};
  noteWidthNeeded(context, attribute, column, words[0].interval);
  const auto& watched = context.options.watchedAttributes;
  Scalar changes = false;
  for (int word = 0; word < column.words && std::find(watched.begin(), watched.end(), &attribute) != watched.end();
       ++word)
    changes =
        changes | (reinterpret(load(addressIn(context, column, agent.slot, word)), words[word].type()) != words[word]);
  writeRow(frame, agent, column, words);
  updateMirrors(frame, agent, attribute, words);
  when(changes, [&] {
    // The agent that has changed is shown in a frame of its own, within the code that changed it.
    owner.depth = callDepth(context);
    reachPoint(owner, runtime::Point::Form::Change, Builder::current().place, &attribute);
    setCallDepth(context, owner.depth);
  });
}

}  // namespace muster::lowering

// The functions that read results out of a run: probes, recordings, params, and the state that pictures show.
#include <algorithm>
#include <map>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/lower.hpp"
#include "interp/lowering/schedule.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "interp/lowering/terms.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::lowering {
namespace {

using model::Kind;
using model::TypeKind;
using Reader = std::function<Value(Frame&)>;

/// The agents that a table has a row for: those of a kind, or the carriers of a stereotype.
struct Rows {
  const Kind* kind;
  std::vector<const Population*> populations;
  bool withSubkinds = false;
  bool onlyFirst = false;
};

Rows rowsOf(Context& context, const Kind* kind) { return {kind, populationsUnder(context, kind), true}; }

void forEachRow(Context& context, const Rows& rows, Scalar key, const std::function<void(Frame&)>& visit) {
  for (const Population* population : rows.populations) {
    const Scalar stream = streamFor(key, population->kind->name);
    forEachInstance(context, *population, [&](const Instance& agent) {
      beginActivation(context, stream, agent);
      Frame frame{context, agent};
      if (rows.kind->role != Kind::Role::Stereotype) return visit(frame);
      for (const Part& part : population->parts) {
        frame.part = &part;
        if (model::isA(part.application->stereotype, rows.kind))
          when(hasPart(frame, agent, part), [&] { visit(frame); });
      }
    });
  }
}

/// An agent is given by its id, and what no column can hold as text.
const model::Type* tabularType(Context& context, const model::Type* type) {
  switch (type->kind) {
    case TypeKind::Optional: return context.typeOf(TypeKind::Optional, tabularType(context, type->element));
    case TypeKind::Agent: return context.typeOf(TypeKind::Int);
    case TypeKind::Duration:
    case TypeKind::Row:
    case TypeKind::None:
    case TypeKind::List:
    case TypeKind::Dictionary: return context.typeOf(TypeKind::Text);
    default: return type;
  }
}

Value tabular(Context& context, const Value& value) {
  const model::Type* type = tabularType(context, value.type);
  if (value.type->kind == TypeKind::Optional) {
    return choose(
        context, type, isPresent(value), [&] { return some(type, tabular(context, unwrapped(value))); },
        [&] { return zeroValue(context, type); });
  }
  if (value.type->kind == TypeKind::Agent)
    return dispatchValue(context, value, type,
                         [&](const Instance& agent) { return intValue(context, idOf(context, agent)); });
  return type == value.type ? value : textOf(context, value);
}

/// An abi::List of one element, which lasts until the code runs again. A small model's step takes no longer than
/// allocating one would.
Scalar listInGlobals(Context& context, const model::Type* element, const Filling& fill) {
  const int list = context.global({"one row", context.keep(0)}, 2 + int(storedTypes(element).size()));
  const auto addressOf = [](int global) { return globalsAddress() + global * sizeof(Word); };
  fill([&](const Value& value) {
    int global = list + 2;
    for (const Scalar& word : toStored(value)) context.storeGlobal(global++, reinterpret(word, ir::Type::Int));
  });
  context.storeGlobal(list, 1);
  context.storeGlobal(list + 1, addressOf(list + 2));
  return addressOf(list);
}

/// Visits a column's value for each row, with the random streams of that key.
using Filler = std::function<void(Scalar key, const Visit& visit)>;

Output declareFilledColumn(Context& context, const Rows& rows, std::string name, const model::Type* type, Filler fill) {
  const model::Type* element = tabularType(context, type);
  const auto body = [&context, rows, name, element, fill = std::move(fill)](const Scalars& /*parameters*/) {
    const auto addAll = [&](const Visit& add) {
      const ir::Label end = newLabel();
      fill(streamFor(stepKey(context, "results"), name), [&](const Value& value) {
        add(tabular(context, value));
        if (rows.onlyFirst) jump(end);
      });
      placeLabel(end);
    };
    if (rows.kind == context.model.world) return returnWith({listInGlobals(context, element, addAll)});
    Scalar size = 0;
    for (const Population* population : rows.populations) size = size + slotCount(context, *population);
    // An agent may carry a stereotype several times, so this list may have to grow.
    const Value list = newList(context, context.typeOf(TypeKind::List, element), rows.onlyFirst ? Scalar(1) : size);
    addAll([&](const Value& value) { append(context, list, value); });
    returnWith(list.words);
  };
  const ir::FunctionId function =
      context.function({"output", context.keep(0)}, {}, {name, {}, {ir::Type::Int}, true}, body);
  const bool optional = element->kind == TypeKind::Optional;
  return {std::move(name), function, std::make_shared<model::Type>(optional ? *element->element : *element), optional};
}

Output declareColumn(Context& context, const Rows& rows, std::string name, const model::Type* type, Reader read) {
  return declareFilledColumn(context, rows, std::move(name), type,
                             [&context, rows, read = std::move(read)](Scalar key, const Visit& visit) {
                               forEachRow(context, rows, key, [&](Frame& frame) { visit(read(frame)); });
                             });
}

Output attributeOutput(Context& context, const Rows& rows, const model::Attribute& attribute) {
  const bool refers = attribute.type->kind == TypeKind::Agent && attribute.role == model::Attribute::Role::Plain;
  return declareColumn(context, rows, std::string(attribute.name),
                       refers ? context.typeOf(TypeKind::Optional, attribute.type) : attribute.type,
                       [&attribute](Frame& frame) { return readForDisplay(frame, attribute); });
}

Output describing(Output output) {
  output.describesRow = true;
  return output;
}

Output idOutput(Context& context, const Rows& rows) {
  return describing(declareColumn(context, rows, "id", context.typeOf(TypeKind::Int), [](Frame& frame) {
    return intValue(frame.context, idOf(frame.context, frame.self));
  }));
}

Output positionOutput(Context& context, const Rows& rows) {
  return describing(declareColumn(context, rows, "position", context.typeOf(TypeKind::Vec), [](Frame& frame) {
    return vecValue(frame.context, positionOf(frame.context, frame.self));
  }));
}

Output probeOutput(Context& context, const Rows& rows, const model::Probe& probe) {
  const auto fill = [&context, rows, &probe](Scalar key, const Visit& visit) {
    if (rows.kind->role == Kind::Role::Stereotype)
      return forEachRow(context, rows, key, [&](Frame& frame) { visit(lower(frame, *probe.value)); });
    for (const Population* population : rows.populations)
      forEachOwnValue(context, *population, *probe.value, streamFor(key, population->kind->name), visit);
  };
  Output output = declareFilledColumn(context, rows, std::string(probe.name), probe.value->type, fill);
  if (!probe.every) return output;
  output.isDue = context.function({"probe is due", &probe}, {}, {std::string(probe.name), {}, {ir::Type::Int}, true},
                                  [&context, &probe](const Scalars& /*parameters*/) {
                                    const At at(probe.every->range);
                                    Frame world = activateWorld(context, stepKey(context, "results"));
                                    returnWith({isProbeDue(world, *probe.every)});
                                  });
  return output;
}

/// The name of the innermost current state. Subkinds may have replaced the machine, so all their states are listed.
Output machineOutput(Context& context, const Rows& rows, std::string_view name) {
  std::vector<std::string> names;
  std::map<const model::Machine*, Word> firstPlaces;
  for (const Kind* kind : context.model.kinds) {
    const bool listed = kind == rows.kind || (rows.withSubkinds && model::isA(kind, rows.kind));
    const model::Machine* machine = listed ? model::findMember(kind, &Kind::machines, name) : nullptr;
    if (!machine || !firstPlaces.emplace(machine, Word(names.size())).second) continue;
    for (const model::State* each : machine->states) names.emplace_back(each->name);
  }
  const model::Type* state = context.typeOf(TypeKind::Optional, context.typeOf(TypeKind::Int));
  Output output = declareColumn(context, rows, std::string(name), state, [name, firstPlaces, state](Frame& frame) {
    const Kind* kind = frame.part ? frame.part->application->stereotype : frame.self.population->kind;
    const model::Machine* machine = model::findMember(kind, &Kind::machines, name);
    const Scalar place = currentState(frame, *machine);
    return Value{state, {place >= 0, maximum(place, 0) + firstPlaces.at(machine)}};
  });
  output.names = std::move(names);
  return output;
}

/// It is never due, so it is worked out only after the last step.
Output goalOutput(Context& context, const model::Expr& goal) {
  Output output = declareColumn(context, rowsOf(context, context.model.world), "goal", goal.type,
                                [&goal](Frame& frame) { return lower(frame, goal); });
  output.isDue = context.function({"goal is due"}, {}, {"goal", {}, {ir::Type::Int}, true},
                                  [](const Scalars& /*parameters*/) { returnWith({Scalar(false)}); });
  return output;
}

OutputTable probeTable(Context& context, const Kind* kind) {
  const Rows rows = rowsOf(context, kind);
  OutputTable table{kind};
  std::vector<const model::Symbol*> recorded;
  for (const auto& [owner, member] : context.options.recordings)
    if (owner == kind) recorded.push_back(member);
  if (kind->probes.empty() && recorded.empty()) return table;
  if (kind->role != Kind::Role::World) {
    table.columns.push_back(idOutput(context, rows));
    for (const model::Attribute* attribute : model::allMembers(kind->carrier ? kind->carrier : kind, &Kind::attributes))
      if (attribute->key && std::find(recorded.begin(), recorded.end(), attribute) == recorded.end())
        table.columns.push_back(describing(attributeOutput(context, rows, *attribute)));
  }
  for (const model::Probe* probe : kind->probes) table.columns.push_back(probeOutput(context, rows, *probe));
  for (const model::Symbol* member : recorded) {
    if (!member) continue;
    table.columns.push_back(member->symbolKind == model::SymbolKind::Machine
                                ? machineOutput(context, rows, member->name)
                                : attributeOutput(context, rows, *static_cast<const model::Attribute*>(member)));
  }
  const bool placed = std::none_of(rows.populations.begin(), rows.populations.end(),
                                   [](const Population* each) { return each->kind->unplaced || each->number == 0; });
  if (!recorded.empty() && placed) {
    table.columns.push_back(positionOutput(context, rows));
    table.columns.back().describesRow = std::find(recorded.begin(), recorded.end(), nullptr) == recorded.end();
  }
  return table;
}

OutputTable stateTable(Context& context, const Population& population) {
  const Kind* kind = population.kind;
  const Rows rows{kind, {&population}};
  OutputTable table{kind};
  if (kind->role != Kind::Role::Cell) table.columns.push_back(idOutput(context, rows));
  if (model::isPlacedAgent(*kind)) table.columns.push_back(positionOutput(context, rows));
  if (mayHaveShape(context, population)) {
    const model::Type* type = context.typeOf(TypeKind::Optional, context.typeOf(TypeKind::Shape));
    table.columns.push_back(declareColumn(context, rows, "shape", type, [type](Frame& frame) {
      const Scalar shape = placeOf(frame.context, frame.self).shape;
      return Value{type, {shape != 0, shape}};
    }));
  }
  for (const model::Attribute* attribute : model::allMembers(kind, &Kind::attributes))
    table.columns.push_back(attributeOutput(context, rows, *attribute));
  for (const model::Machine* machine : model::allMembers(kind, &Kind::machines))
    table.columns.push_back(machineOutput(context, rows, machine->name));
  return table;
}

bool isOwnAttribute(const model::Expr& value, const Kind* kind) {
  return value.op == model::Op::Attribute && value.operands[0]->op == model::Op::Self &&
         model::findMember(kind, &Kind::attributes, value.symbol()->name) == value.symbol();
}

OutputTable showTable(Context& context, const Population& population) {
  Rows rows{population.kind, {&population}};
  OutputTable table{population.kind};
  const auto shown = std::find_if(population.parts.rbegin(), population.parts.rend(),
                                  [](const Part& part) { return isBuiltIn(part, "Show"); });
  if (shown == population.parts.rend()) return table;
  const auto add = [&, part = &*shown](std::string name, const model::Type* plain, const Reader& read) {
    const bool wraps = part->late && plain->kind != TypeKind::Optional;
    const model::Type* type = wraps ? context.typeOf(TypeKind::Optional, plain) : plain;
    table.columns.push_back(
        declareColumn(context, rows, std::move(name), type, [part, type, wraps, read](Frame& frame) {
          frame.part = part;
          frame.constants[part->application->carrier] = agentValue(frame.context, frame.self);
          if (!part->late) return read(frame);
          return choose(
              frame.context, type, hasPart(frame, frame.self, *part),
              [&] { return wraps ? some(type, read(frame)) : read(frame); },
              [&] { return zeroValue(frame.context, type); });
        }));
  };
  for (const model::NamedValue& given : shown->application->values) {
    const auto& tag = *static_cast<const model::Attribute*>(given.symbol);
    if (given.name == "value" && !shown->late && isOwnAttribute(*given.value, population.kind)) continue;
    rows.onlyFirst = given.name == "low" || given.name == "high" || given.name == "range";
    if (given.name != "range") {
      add(std::string(given.name), given.value->type, [&tag, &given](Frame& frame) {
        return isStoredTag(frame.context, *frame.part, tag) ? readAttribute(frame, frame.self, tag)
                                                            : lower(frame, *given.value);
      });
      continue;
    }
    for (const int end : {0, 1})
      if (const model::Expr* bound = given.value->operands[end])
        add(end == 0 ? "range_low" : "range_high", bound->type, [bound](Frame& frame) { return lower(frame, *bound); });
  }
  return table;
}

}  // namespace

void declareOutputs(Context& context) {
  const Options& options = context.options;
  Lowered& lowered = context.lowered;
  const model::Model& model = context.model;
  for (const model::Constant* constant : model.constants) {
    if (!constant->parameter) continue;
    lowered.parameters.columns.push_back(
        declareColumn(context, rowsOf(context, model.world), std::string(constant->name), constant->type,
                      [constant](Frame& frame) { return readConstant(frame, *constant); }));
  }
  lowered.probes.push_back(probeTable(context, model.world));
  if (options.goal) lowered.probes[0].columns.push_back(goalOutput(context, *options.goal));
  for (const Kind* kind : model.kinds) {
    if (kind == model.world) continue;
    if (OutputTable table = probeTable(context, kind); !table.columns.empty())
      lowered.probes.push_back(std::move(table));
  }
  if (!options.pictures) return;
  for (const Population& population : context.populations) {
    if (population.number == 0) continue;
    lowered.states.push_back(stateTable(context, population));
    lowered.shows.push_back(showTable(context, population));
  }
}

}  // namespace muster::lowering

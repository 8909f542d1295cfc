#include "interp/lowering/indexes.hpp"

#include <algorithm>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/code.hpp"
#include "interp/lowering/vacancies.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::lowering {
namespace {

using Form = runtime::IndexLayout::Form;
using runtime::IndexHeader;
using runtime::IndexState;

constexpr std::array<std::string_view, 3> kFormNames{"chains", "buckets", "shapes"};

const model::Attribute& attributeOf(const Key& key) { return *static_cast<const model::Attribute*>(key.subject); }

const Index& indexFor(Context& context, const Population& population, const Key& key) {
  return context.memo<Index>(key, [&] {
    const auto form = Form(std::find(kFormNames.begin(), kFormNames.end(), key.purpose) - kFormNames.begin());
    Index index{key, int(context.layout.indexes.size()), context.global(key, int(IndexHeader::Size)), &population,
                form};
    index.entries = &scratchColumn(context, population, {"entries", context.keep(key)}, ir::Width::Int32);
    index.region = context.region(key);
    runtime::IndexLayout layout{form, population.number, std::bit_cast<double>(key.number), index.header,
                                index.entries->global};
    for (const Key& mirrored : context.plan.members(key)) {
      const Column& column = attributeColumn(context, population, attributeOf(mirrored));
      index.mirrored.push_back(&attributeOf(mirrored));
      layout.mirrors.push_back({column.global, layout.fields, bytesOf(column.width), column.words});
      layout.fields += column.words;
    }
    index.blockWords = layout.fields * ir::kLanes;
    positionColumn(context, population);
    context.layout.indexes.push_back(layout);
    return index;
  });
}

void forEachIndex(Context& context, const Population& population, const std::function<void(const Index&)>& body) {
  for (const Key& key : context.plan.members({"indexes", population.kind})) body(indexFor(context, population, key));
}

void open(Context& context, const Index& index) {
  rarely(index.get(context, IndexHeader::State) != IndexState::InUse,
         [&] { context.host<runtime::openIndex>({index.number}); });
}

/// An index that this phase has not searched is cheaper to build again than to keep up.
void keepUp(Context& context, const Index& index, const Code& update) {
  branch(index.get(context, IndexHeader::State) == IndexState::InUse, update,
         [&] { context.storeGlobal(index.header + int(IndexHeader::State), IndexState::Stale); });
}

Scalar wordOfEntry(Context& context, const Index& index, Scalar slot) {
  return firstWordOf(index, load(addressIn(context, *index.entries, slot)));
}

/// The field that holds the attribute's first word, or nothing.
std::optional<int> fieldFor(const Index& index, const model::Attribute& attribute) {
  int field = runtime::kPositionFields;
  for (const model::Attribute* each : index.mirrored) {
    if (each == &attribute) return field;
    field += int(storedTypes(each->type).size());
  }
  return std::nullopt;
}

void moveInBuckets(Context& context, const Index& index, const Instance& agent, Point to) {
  const data::Box& box = context.layout.geometry.box;
  const Point from = positionOf(context, agent);
  const auto crosses = [&](Scalar before, Scalar after, double origin, IndexHeader scale) {
    const Scalar perUnit = index.get(context, scale);
    return toInt((toReal(before) - origin) * perUnit) != toInt((toReal(after) - origin) * perUnit);
  };
  branch(
      crosses(from.x, to.x, box.west, IndexHeader::ScaleX) | crosses(from.y, to.y, box.south, IndexHeader::ScaleY),
      [&] { context.host<runtime::moveInIndex>({index.number, agent.slot, toReal(to.x), toReal(to.y)}); },
      [&] {
        const Scalar word = wordOfEntry(context, index, agent.slot);
        store(fieldOf(context, index, word, 0), toReal(to.x));
        store(fieldOf(context, index, word, 1), toReal(to.y));
      });
}

void leaveChain(Context& context, const Index& index, const Instance& agent) {
  const Scalar list = cellAt(context, positionOf(context, agent)) & index.get(context, IndexHeader::Mask);
  const Address head{index.get(context, IndexHeader::Heads), list, ir::Width::Int32, index.region};
  const auto linkOf = [&](Scalar slot) { return addressIn(context, *index.entries, slot); };
  const Scalar next = load(linkOf(agent.slot));
  const Variable before(load(head));
  branch(
      before.get() == agent.slot, [&] { store(head, next); },
      [&] {
        loopWhile([&] { return load(linkOf(before.get())) != agent.slot; },
                  [&] { before.set(load(linkOf(before.get()))); });
        store(linkOf(before.get()), next);
      });
}

const Column& occupantMirror(Context& context, const Population& population, const model::Attribute& attribute) {
  const Column& column = attributeColumn(context, population, attribute);
  return columnOf(context, cellPopulation(context), {"occupant's", &attribute, population.kind}, column.width);
}

/// Gives the cell, as does `vacate`.
Scalar occupy(Context& context, const Instance& agent, Point at) {
  const Scalar cell = cellAt(context, at);
  failIf(isOccupied(context, cell),
         "{agent} cannot enter the cell at vec({int}, {int}), which is occupied, on an exclusive grid",
         {handleOf(agent), at.x, at.y});
  store(addressIn(context, occupantPopulations(context), cell), agent.population->number);
  if (context.plan.holds({"occupant slots"})) store(addressIn(context, occupantSlots(context), cell), agent.slot);
  for (const Key& mirrored : context.plan.members({"occupant mirrors", agent.population->kind})) {
    const model::Attribute& attribute = attributeOf(mirrored);
    store(addressIn(context, occupantMirror(context, *agent.population, attribute), cell),
          load(addressIn(context, attributeColumn(context, *agent.population, attribute), agent.slot)));
  }
  return cell;
}

Scalar vacate(Context& context, const Instance& agent) {
  const Scalar cell = cellAt(context, positionOf(context, agent));
  store(addressIn(context, occupantPopulations(context), cell), 0);
  return cell;
}

}  // namespace

Scalar Index::get(Context& context, IndexHeader field) const {
  const bool real = field == IndexHeader::ScaleX || field == IndexHeader::ScaleY;
  return load(context.globalAt(header + int(field), real ? ir::Width::Real64 : ir::Width::Int64));
}

const Index& openIndex(Frame& frame, const Population& population, Form form, double radius) {
  Context& context = frame.context;
  const Key key{kFormNames[int(form)], population.kind, nullptr, std::bit_cast<Word>(radius)};
  context.plan.note({"indexes", population.kind}, key);
  const Index& index = indexFor(context, population, key);
  if (frame.together) {
    context.plan.note({"indexes of phase", frame.together}, key);
  } else {
    context.noteSearch(key);
    open(context, index);
  }
  return index;
}

void openIndexesOf(Context& context, const model::Phase& phase, const std::vector<ir::FunctionId>& turns) {
  const Key list{"indexes of phase", &phase};
  // The turns of a `together` phase name their own, which leaves out those of the code that they put off.
  if (phase.form != model::Phase::Form::Together)
    for (const ir::FunctionId function : turns) context.planSearches(function, list);
  for (const Key& key : context.plan.members(list))
    for (const Population* population : context.populationsOf(static_cast<const model::Kind*>(key.subject)))
      if (population->kind == key.subject) open(context, indexFor(context, *population, key));
}

void refreshMirrorsOf(Context& context, const model::Phase& phase) {
  for (const Key& written : context.plan.members({"mirrors left behind", &phase}))
    context.storeGlobal(context.global(written, int(IndexHeader::Size)) + int(IndexHeader::State), IndexState::Stale);
}

Scalar firstWordOf(const Index& index, Scalar entry) {
  return (entry >> 3) * index.blockWords + (entry & (ir::kLanes - 1));
}

Address fieldOf(Context& context, const Index& index, Scalar word, int field, ir::Width width) {
  return {index.get(context, IndexHeader::Pool), word, width, index.region, 0, field * ir::kLanes * int(sizeof(Word))};
}

Value mirroredLanes(Context& context, const Index& index, Scalar block, const model::Attribute& attribute) {
  context.plan.note(index.key, {{}, &attribute});
  Value value{attribute.type};
  for (const ir::Type type : storedTypes(attribute.type)) {
    const int field = fieldFor(index, attribute).value_or(0) + int(value.words.size());
    value.words.push_back(loadLanes(
        fieldOf(context, index, block, field, type == ir::Type::Real ? ir::Width::Real64 : ir::Width::Int64)));
  }
  return value;
}

void enterIndexes(Context& context, const Instance& agent) {
  if (context.layout.geometry.exclusive) noteArrival(context, occupy(context, agent, positionOf(context, agent)));
  forEachIndex(context, *agent.population, [&](const Index& index) {
    keepUp(context, index, [&] { context.host<runtime::enterIndex>({index.number, agent.slot}); });
  });
}

void leaveIndexes(Context& context, const Instance& agent) {
  if (context.layout.geometry.exclusive) noteDeparture(context, vacate(context, agent));
  forEachIndex(context, *agent.population, [&](const Index& index) {
    keepUp(context, index, [&] {
      if (index.form == Form::Chains) return leaveChain(context, index, agent);
      context.host<runtime::leaveIndex>({index.number, agent.slot});
    });
  });
}

void moveInIndexes(Context& context, const Instance& agent, Point to, const Code& storePosition) {
  if (context.layout.geometry.exclusive) {
    const Scalar left = vacate(context, agent);
    noteMove(context, left, occupy(context, agent, to));
  }
  forEachIndex(context, *agent.population, [&](const Index& index) {
    keepUp(context, index, [&] {
      if (index.form == Form::Buckets) return moveInBuckets(context, index, agent, to);
      context.host<runtime::moveInIndex>({index.number, agent.slot, toReal(to.x), toReal(to.y)});
    });
  });
  storePosition();
}

void updateMirrors(Frame& frame, const Instance& agent, const model::Attribute& attribute, const Scalars& words) {
  Context& context = frame.context;
  const Population& population = *agent.population;
  if (!model::isPlacedAgent(*population.kind)) return;
  // One that is running its `stop` has left, and another may have its place.
  const auto indexed = [&] {
    return context.plan.holds({"has stop code"}, {{}, population.kind}) ? isVisible(context, agent) : Scalar(true);
  };
  if (context.plan.holds({"occupant mirrors", population.kind}, {{}, &attribute})) {
    when(indexed(), [&] {
      store(addressIn(context, occupantMirror(context, population, attribute),
                      cellAt(context, positionOf(context, agent))),
            words[0]);
    });
  }
  forEachIndex(context, population, [&](const Index& index) {
    const auto field = fieldFor(index, attribute);
    if (!field) return;
    if (frame.together) return context.plan.note({"mirrors left behind", frame.together}, index.key);
    when(indexed() & (index.get(context, IndexHeader::State) != IndexState::Stale), [&] {
      const Scalar word = wordOfEntry(context, index, agent.slot);
      for (std::size_t each = 0; each < words.size(); ++each)
        store(fieldOf(context, index, word, *field + int(each)), words[each]);
    });
  });
}

void renumberOccupants(Context& context) {
  if (!context.plan.holds({"occupant slots"})) return;
  for (const Population& population : context.populations) {
    if (population.kind->unplaced || !isRemovable(context, population)) continue;
    forEachInstance(context, population, [&](const Instance& agent) {
      store(addressIn(context, occupantSlots(context), cellAt(context, positionOf(context, agent))), agent.slot);
    });
  }
}

const Column& occupantPopulations(Context& context) {
  return columnOf(context, cellPopulation(context), {"occupant"},
                  context.populations.size() <= 256 ? ir::Width::Unsigned8 : ir::Width::Int32);
}

const Column& occupantSlots(Context& context) {
  context.plan.note({"occupant slots"});
  return columnOf(context, cellPopulation(context), {"occupant slot"}, ir::Width::Int32);
}

Value occupantLanes(Context& context, const Population& population, Scalar cell, const model::Attribute& attribute) {
  context.plan.note({"occupant mirrors", population.kind}, {{}, &attribute});
  return {attribute.type, {loadLanes(addressIn(context, occupantMirror(context, population, attribute), cell))}};
}

Scalar isOccupied(Context& context, Scalar cell) {
  return load(addressIn(context, occupantPopulations(context), cell)) != 0;
}

}  // namespace muster::lowering

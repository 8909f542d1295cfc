// A turn: next values, stereotypes, state machines, then `step`.
#include <algorithm>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/points.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "lang/analysis/trace.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
namespace {

using model::Kind;

void collectScheduled(const model::Phase& phase, std::vector<const Kind*>& stereotypes) {
  for (const model::Actor& actor : phase.actors)
    if (actor.kind->role == Kind::Role::Stereotype && !actor.operation) stereotypes.push_back(actor.kind);
  for (const model::Phase& child : phase.children) collectScheduled(child, stereotypes);
}

/// A stereotype that a schedule names leaves its carriers' turns.
bool runsInCarriersTurn(Context& context, const Part& part) {
  const auto& scheduled = context.memo<std::vector<const Kind*>>({"scheduled stereotypes"}, [&] {
    std::vector<const Kind*> stereotypes;
    for (const model::Schedule* schedule : context.model.schedules) collectScheduled(schedule->phase, stereotypes);
    return stereotypes;
  });
  return std::none_of(scheduled.begin(), scheduled.end(),
                      [&](const Kind* each) { return model::isA(part.application->stereotype, each); });
}

bool acts(const Kind* kind) { return kind && (analysis::actsInTurn(*kind) || acts(kind->parent)); }

void assignNextValues(Frame& frame, const Kind* kind) {
  for (const model::Attribute* attribute : model::allMembers(kind, &Kind::attributes)) {
    if (!attribute->next) continue;
    const At at(attribute->next->range);
    reachPoint(frame, runtime::Point::Form::Statement, attribute->next->range);
    writeAttribute(frame, frame.self, *attribute, lowerOwned(frame, *attribute->next), frame.part);
  }
  setCallDepth(frame.context, frame.depth);
}

void behave(Frame& frame, const Kind* kind) {
  for (const model::Machine* machine : model::allMembers(kind, &Kind::machines)) {
    stepMachine(frame, *machine);
    leaveIfRemoved(frame);
  }
  runBlocks(frame, kind, &Kind::steps);
}

}  // namespace

bool hasTurn(Context& context, const Population& population) {
  return acts(population.kind) || std::any_of(population.parts.begin(), population.parts.end(), [&](const Part& part) {
           return acts(part.application->stereotype) && runsInCarriersTurn(context, part);
         });
}

void takePartTurn(Frame& frame, const Instance& agent, const Part& part) {
  const Kind* stereotype = part.application->stereotype;
  if (!acts(stereotype)) return;
  const auto body = [stereotype](Frame& own, const std::vector<Value>& /*arguments*/) {
    assignNextValues(own, stereotype);
    behave(own, stereotype);
  };
  callRoutine(frame, agent, &part, {{"turn"}, std::string(stereotype->name), nullptr, body});
}

void takeTurn(Frame& frame, const Instance& agent) {
  const auto body = [](Frame& own, const std::vector<Value>& /*arguments*/) {
    const Population& population = *own.self.population;
    const auto included = [&](const Part& part) { return runsInCarriersTurn(own.context, part); };
    assignNextValues(own, population.kind);
    runProfile(own, included);
    for (const Part& part : population.parts) {
      if (part.application->stereotype->builtIn || !included(part)) continue;
      when(isPartActive(own, own.self, part), [&] { takePartTurn(own, own.self, part); });
      leaveIfRemoved(own);
    }
    behave(own, population.kind);
  };
  callRoutine(frame, agent, nullptr, {{"turn"}, std::string(agent.population->kind->name), nullptr, body});
}

void clearChannels(Context& context) {
  for (const Population& population : context.populations) {
    std::vector<const Kind*> declarers{population.kind};
    for (const Part& part : population.parts) declarers.push_back(part.application->stereotype);
    std::set<std::string_view> cleared;
    for (const Kind* kind : declarers) {
      for (const model::Attribute* attribute : model::allMembers(kind, &Kind::attributes)) {
        if (attribute->role != model::Attribute::Role::Channel || !cleared.insert(attribute->name).second) continue;
        const Column& column = attributeColumn(context, population, *attribute);
        forRange(0, slotCount(context, population), [&](Scalar slot) { store(addressIn(context, column, slot), 0.0); });
      }
    }
  }
}

}  // namespace muster::lowering

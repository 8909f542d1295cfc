#include "interp/lowering/stereotypes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/sets.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
namespace {

using model::Attribute;

std::vector<const Attribute*> storedTags(Context& context, const Part& part) {
  auto tags = model::allMembers(part.application->stereotype, &model::Kind::attributes);
  std::erase_if(tags, [&](const Attribute* tag) { return !isStoredTag(context, part, *tag); });
  return tags;
}

/// The values that the application gives, in the frame of whoever applies it.
std::vector<Value> evaluateTags(Frame& frame, const Part& part, const Value& carrier) {
  frame.constants[part.application->carrier] = carrier;
  std::vector<Value> values;
  for (const Attribute* tag : storedTags(frame.context, part)) {
    const model::Expr& given = *tagExpression(part, tag->name);
    if (&given == tag->initial) continue;
    values.push_back(lowerOwned(frame, given));
    values.back().type = tagType(&part, *tag);
  }
  return values;
}

void attach(Frame& frame, const Instance& agent, const Part& part, const std::vector<Value>& values) {
  const auto body = [](Frame& own, const std::vector<Value>& given) {
    Context& context = own.context;
    const Part& attached = *own.part;
    const At at(attached.application->range);
    auto next = given.begin();
    for (const Attribute* tag : storedTags(context, attached)) {
      const bool byDefault = tagExpression(attached, tag->name) == tag->initial;
      writeAttribute(own, own.self, *tag, byDefault ? lowerOwned(own, *tag->initial) : *next++, &attached);
    }
    checkConstraints(own, constraintsOf(attached.application->stereotype));
    if (comesAndGoes(context, attached))
      writeRow(own, own.self, sinceColumn(context, *own.self.population, attached),
               {attached.late ? context.loadGlobal(runtime::PhaseSerial) : Scalar(-1)});
    initialiseAttributes(own, attached.application->stereotype, {});
  };
  callRoutine(frame, agent, &part,
              {{"attach"}, fmt::format("apply <<{}>>", part.application->stereotype->name), nullptr, body, true},
              values);
}

void retract(Frame& frame, const Instance& agent, const std::function<bool(const model::Application&)>& matches) {
  Context& context = frame.context;
  for (const Part& part : agent.population->parts) {
    if (!matches(*part.application)) continue;
    context.plan.note({"retracted"}, {{}, part.application});
    when(hasPart(frame, agent, part), [&] {
      writeRow(frame, agent, sinceColumn(context, *agent.population, part), {0});
      stopPart(frame, agent, part);
    });
  }
}

void requirePresent(Context& context, const Instance& agent) {
  failIf(lifeOf(context, agent) == runtime::Gone, "{agent} has been removed, so its stereotypes cannot change",
         {handleOf(agent)});
}

}  // namespace

std::vector<OwnConstraint> constraintsOf(const model::Kind* stereotype) {
  std::vector<OwnConstraint> constraints;
  // The built-in ones that matter are settled by which tags are given, which the checker has seen.
  for (const model::Kind* kind : model::lineage(stereotype))
    for (const model::Constraint& constraint : kind->constraints)
      if (!kind->builtIn) constraints.push_back({kind, &constraint});
  return constraints;
}

void checkConstraints(Frame& frame, const std::vector<OwnConstraint>& constraints) {
  for (const OwnConstraint& each : constraints) {
    const At at(each.constraint->test->range);
    rarely(!lower(frame, *each.constraint->test).scalar(), [&] {
      failWith(frame.context, {textConstant(frame.context, fmt::format("a constraint of <<{}>> is broken: {}",
                                                                       each.owner->name, each.constraint->message))});
    });
  }
}

Scalar hasPart(Frame& frame, const Instance& agent, const Part& part) {
  if (!comesAndGoes(frame.context, part)) return true;
  return readRow(frame, agent, sinceColumn(frame.context, *agent.population, part))[0] != 0;
}

Scalar isPartActive(Frame& frame, const Instance& agent, const Part& part) {
  if (!part.late) return hasPart(frame, agent, part);
  const Scalar since = readRow(frame, agent, sinceColumn(frame.context, *agent.population, part))[0];
  return isBelow(since - 1, frame.context.loadGlobal(runtime::PhaseSerial) - 1);
}

void attachDeclaredPart(Frame& frame, const Part& part) {
  attach(frame, frame.self, part, evaluateTags(frame, part, agentValue(frame.context, frame.self)));
}

void startPart(Frame& frame, const Instance& agent, const Part& part) {
  if (part.application->stereotype->builtIn) return;
  const auto body = [](Frame& own, const std::vector<Value>& /*arguments*/) {
    startBehaviour(own, own.part->application->stereotype);
  };
  callRoutine(frame, agent, &part,
              {{"start part"}, std::string(part.application->stereotype->name), nullptr, body, true});
  leaveIfRemoved(frame);
}

void stopPart(Frame& frame, const Instance& agent, const Part& part) {
  const auto body = [](Frame& own, const std::vector<Value>& /*arguments*/) {
    runBlocks(own, own.part->application->stereotype, &model::Kind::stops);
  };
  callRoutine(frame, agent, &part,
              {{"stop part"}, std::string(part.application->stereotype->name), nullptr, body, true});
}

Value readCarried(Frame& frame, const Instance& agent, const model::Kind& stereotype, const model::Expr& member,
                  const std::function<Value(const Part&)>& read) {
  const ValueVariable value(frame.context, member.type);
  const Variable carried(Scalar(0));
  for (const Part& part : agent.population->parts) {
    if (!model::isA(part.application->stereotype, &stereotype)) continue;
    when(hasPart(frame, agent, part), [&] {
      carried.set(carried.get() + 1);
      value.set(read(part));
    });
  }
  failIf(carried.get() == 0,
         fmt::format("{{agent}} does not carry <<{0}>>, so it has no `{1}`; first ask whether it `has {0}`",
                     stereotype.name, member.symbol()->name),
         {handleOf(agent)});
  failIf(carried.get() > 1,
         fmt::format("{{agent}} carries <<{}>> {{int}} times, so it has no single `{}`", stereotype.name,
                     member.symbol()->name),
         {handleOf(agent), carried.get()});
  return value.get();
}

void lowerApply(Frame& frame, const model::Statement& statement) {
  const model::Application& applied = *statement.application();
  const bool repeats = applied.stereotype->builtIn && applied.name.empty();
  forEachTarget(frame, *statement.value, [&](const Value& carrier) {
    const std::vector<Value> values = evaluateTags(frame, {&applied, true}, carrier);
    dispatch(frame.context, carrier, [&](const Instance& agent) {
      requirePresent(frame.context, agent);
      retract(frame, agent, [&](const model::Application& old) {
        return repeats ? &old == &applied : old.stereotype == applied.stereotype && old.name == applied.name;
      });
      for (const Part& part : agent.population->parts) {
        if (part.application != &applied) continue;
        attach(frame, agent, part, values);
        startPart(frame, agent, part);
      }
    });
  });
}

void lowerRetract(Frame& frame, const model::Statement& statement) {
  const model::Application& named = *statement.application();
  forEachTarget(frame, *statement.value, [&](const Value& carrier) {
    dispatch(frame.context, carrier, [&](const Instance& agent) {
      requirePresent(frame.context, agent);
      retract(frame, agent, [&](const model::Application& old) {
        return model::isA(old.stereotype, named.stereotype) && (named.name.empty() || old.name == named.name);
      });
    });
  });
}

Value lowerHas(Frame& frame, const model::Expr& expression) {
  return dispatchValue(frame.context, lower(frame, *expression.operands[0]), expression.type,
                       [&](const Instance& agent) {
                         Scalar has = false;
                         for (const Part& part : agent.population->parts)
                           if (model::isA(part.application->stereotype, expression.kind()))
                             has = has | hasPart(frame, agent, part);
                         return boolValue(frame.context, has);
                       });
}

bool comesAndGoes(Context& context, const Part& part) {
  return part.late || context.plan.holds({"retracted"}, {{}, part.application});
}

const Column& sinceColumn(Context& context, const Population& population, const Part& part) {
  return columnOf(context, population, {"since", part.application}, ir::Width::Int64);
}

std::vector<const Population*> populationsUnder(Context& context, const model::Kind* kind) {
  if (kind->role != model::Kind::Role::Stereotype) return context.populationsOf(kind);
  const auto matches = [&](const Part& part) { return model::isA(part.application->stereotype, kind); };
  std::vector<const Population*> carriers;
  for (const Population& population : context.populations)
    if (std::any_of(population.parts.begin(), population.parts.end(), matches)) carriers.push_back(&population);
  return carriers;
}

}  // namespace muster::lowering

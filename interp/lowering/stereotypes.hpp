// Who carries which stereotype, and what happens when one is applied or retracted.
#pragma once

#include "interp/lowering/storage.hpp"
#include "interp/lowering/values.hpp"

namespace muster::lowering {

/// Those of a kind and its subkinds, or those that may carry a stereotype.
std::vector<const Population*> populationsUnder(Context& context, const model::Kind* kind);
bool comesAndGoes(Context& context, const Part& part);
/// The serial number of the phase in which it was applied, -1 for one that was declared, or 0 when the agent lacks it.
const Column& sinceColumn(Context& context, const Population& population, const Part& part);
Scalar hasPart(Frame& frame, const Instance& agent, const Part& part);
/// One that was applied in this phase does not act yet.
Scalar isPartActive(Frame& frame, const Instance& agent, const Part& part);
/// Gives a new agent the tags and attributes of a stereotype that its kind declares.
void attachDeclaredPart(Frame& frame, const Part& part);
void startPart(Frame& frame, const Instance& agent, const Part& part);
void stopPart(Frame& frame, const Instance& agent, const Part& part);
/// For code outside a stereotype: `read` of the one application of it that the agent carries, or else a failure.
Value readCarried(Frame& frame, const Instance& agent, const model::Kind& stereotype, const model::Expr& member,
                  const std::function<Value(const Part&)>& read);

void lowerApply(Frame& frame, const model::Statement& statement);
void lowerRetract(Frame& frame, const model::Statement& statement);
Value lowerHas(Frame& frame, const model::Expr& expression);

// profile.cpp: the built-in spatial profile.
bool isBuiltIn(const Part& part, std::string_view name);
/// Harvest, Perish, Replicate and Move for the frame's agent: those of them that `included` accepts.
void runProfile(Frame& frame, const std::function<bool(const Part&)>& included);
/// Emergence, then the deaths and births of the step. `key` seeds the streams of the scan.
void finishProfileStep(Frame& frame, Scalar key);

struct OwnConstraint {
  const model::Kind* owner;
  const model::Constraint* constraint;
};
/// Those that are tested in a run, inherited ones too.
std::vector<OwnConstraint> constraintsOf(const model::Kind* stereotype);
void checkConstraints(Frame& frame, const std::vector<OwnConstraint>& constraints);

}  // namespace muster::lowering

// The one catalogue of diagnostic codes. The manual, SARIF rules and `muster-allow` comments all read it.
#pragma once

#include "lang/base/diagnostic.hpp"

// clang-format off
#define MUSTER_CODES(X) \
  X(SyntaxError, "syntax-error", Error, "The text does not follow the grammar of the language.") \
  X(InvalidEncoding, "invalid-encoding", Error, "A file is not saved as UTF-8 text.") \
  X(LimitExceeded, "limit-exceeded", Error, "The input is larger or more deeply nested than Muster accepts.") \
  X(MissingFile, "missing-file", Error, "A file that the model names cannot be read.") \
  X(UnknownName, "unknown-name", Error, "A name stands for nothing that can be seen from where it is used.") \
  X(DuplicateName, "duplicate-name", Error, "One name is declared or given twice.") \
  X(AmbiguousName, "ambiguous-name", Error, "A name could stand for several things.") \
  X(TypeMismatch, "type-mismatch", Error, "A value is not of the type that its place needs.") \
  X(WrongArguments, "wrong-arguments", Error, "A call has too many or too few arguments.") \
  X(ReadOnly, "read-only", Error, "Something that cannot change is given a new value.") \
  X(UnusedValue, "unused-value", Error, "A statement works out a value and does nothing with it.") \
  X(Misplaced, "misplaced", Error, "A declaration or a statement stands where it has no meaning.") \
  X(InvalidKind, "invalid-kind", Error, "A kind cannot be created, extended or linked in this way.") \
  X(CircularDefinition, "circular-definition", Error, "Something is defined by way of itself, or used before it has a value.") \
  X(NotConstant, "not-constant", Error, "A value that must be known before the run depends on the run.") \
  X(MissingOperation, "missing-operation", Error, "A kind gives no body to an abstract operation that it inherits.") \
  X(MissingReturn, "missing-return", Error, "A test or a function can end without giving a value.") \
  X(MissingSpace, "missing-space", Error, "A position is needed by a model without a space, or by an agent without a place.") \
  X(MissingClock, "missing-clock", Error, "A date or a time is needed by a model whose clock counts only steps.") \
  X(MissingValue, "missing-value", Error, "An attribute without an initial value is not given one at creation.") \
  X(OutOfRange, "out-of-range", Error, "A value lies outside the range declared for it.") \
  X(ImpureTest, "impure-test", Error, "A test, a function or a condition changes the state of the model.") \
  X(MissingStart, "missing-start", Error, "No edge leaves the start of a diagram or of a composite state.") \
  X(InvalidEdge, "invalid-edge", Error, "An edge enters a start, leaves an end or joins things that cannot be joined.") \
  X(InvalidNode, "invalid-node", Error, "A node needs arguments, or is neither an action nor a decision.") \
  X(DeadEnd, "dead-end", Error, "No edge leaves an action, or a composite state that has ended.") \
  X(ForkedAction, "forked-action", Error, "Several edges leave a start or an action.") \
  X(InvalidGuard, "invalid-guard", Error, "An edge has a guard that does not fit the node it leaves, or lacks one.") \
  X(MissingBranch, "missing-branch", Error, "A decision has no edge for one of its outcomes.") \
  X(DuplicateBranch, "duplicate-branch", Error, "A decision has two edges for one outcome, or a state two `else` rules.") \
  X(EndlessLoop, "endless-loop", Error, "A cycle of nodes or of instant states has no way out.") \
  X(UnreachableNode, "unreachable-node", Warning, "No path from the start reaches a node or a state.") \
  X(HiddenRule, "hidden-rule", Warning, "A rule of a state machine can never fire, as when an unguarded one comes before it.") \
  X(UnknownTag, "unknown-tag", Error, "A tagged value has a name that its stereotype or block does not declare.") \
  X(MissingTag, "missing-tag", Error, "A tag without a default is not given a value.") \
  X(MisappliedStereotype, "misapplied-stereotype", Error, "A stereotype is put on something that it does not fit.") \
  X(BrokenConstraint, "broken-constraint", Error, "Tagged values do not meet a constraint of their stereotype.") \
  X(MissingSupply, "missing-supply", Error, "A Harvest takes from an agent that declares no Supply.") \
  X(OrderCycle, "order-cycle", Error, "The `after` and `before` of start or schedule blocks go round in a circle.") \
  X(SharedWrite, "shared-write", Error, "An agent changes something other than itself in a `together` phase.") \
  X(ScheduleConflict, "schedule-conflict", Error, "The order of two phases joined by `|` could change the result.") \
  X(NeverScheduled, "never-scheduled", Warning, "A kind has a turn that no schedule runs.") \
  X(NeverUsed, "never-used", Warning, "Something is declared, and nothing in the model uses it.") \
  X(NeverWritten, "never-written", Warning, "An attribute or a channel is read, but nothing ever changes it.") \
  X(ConstantDecision, "constant-decision", Warning, "A decision, a guard or an `if` cannot go both ways.") \
  X(HiddenAttribute, "hidden-attribute", Warning, "A local has the name of an attribute, and so hides it.") \
  X(ExactComparison, "exact-comparison", Warning, "Calculated `real` numbers are compared with `==` or `!=`.") \
  X(IgnoredElement, "ignored-element", Warning, "A query gives every element the same value, as it never looks at one.") \
  X(DateAsArithmetic, "date-as-arithmetic", Warning, "What looks like a date is worked out as a number.") \
  X(UnknownColumn, "unknown-column", Error, "A data file has no column of the declared name.") \
  X(InvalidData, "invalid-data", Error, "A data file holds something that cannot be read as it is declared.") \
  X(DoubtfulLayer, "doubtful-layer", Warning, "A layer declares no coordinate system, or has features with no place.") \
  X(CppError, "cpp-error", Error, "A C++ file does not compile.") \
  X(InvalidPrimitive, "invalid-primitive", Error, "An annotated C++ member cannot be used from a model.") \
  X(UnknownClass, "unknown-class", Error, "An agent binds a C++ class that no used file declares.") \
  X(RunTimeError, "run-time-error", Error, "A run has stopped because the model did something impossible.")
// clang-format on

namespace muster {

enum class Code : std::uint8_t {
#define MUSTER_ENUMERATOR(identifier, name, severity, explanation) identifier,
  MUSTER_CODES(MUSTER_ENUMERATOR)
#undef MUSTER_ENUMERATOR
};

}  // namespace muster

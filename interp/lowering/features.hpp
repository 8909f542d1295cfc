// The features that the lowering of code, agents and schedules hands over to files of their own.
#pragma once

#include "interp/lowering/storage.hpp"
#include "interp/lowering/values.hpp"
#include "interp/runtime/objects.hpp"

namespace muster::lowering {

// operators.cpp. Real arithmetic, comparisons of numbers, enums and vecs, and int to real must also work on lanes.
/// Add to GreaterEqual. `type` is that of the result.
Value binaryOperation(Frame& frame, model::Op op, const Value& left, const Value& right, const model::Type* type);
Value negated(Frame& frame, const Value& value);
Value convert(Frame& frame, const Value& value, const model::Type* type);

// functions.cpp. `x`, `y`, `vec`, `length`, `dot`, `sqrt`, and `abs`, `min` and `max` of reals must also work on lanes.
/// The built-in functions of numbers, chance, vecs, text, dates, shapes, lists, dictionaries and the clock.
Value lowerFunction(Frame& frame, const model::Expr& call);

// texts.cpp
Value textConstant(Context& context, std::string_view text);
/// `start` gives a text to add it to, which spares making the interpolated one.
Value lowerInterpolation(Frame& frame, const model::Expr& expression, const std::function<Value()>& start = {});
/// Of a Log.
void lowerLog(Frame& frame, const model::Statement& statement);

// containers.cpp
/// List, Dictionary, Index, In of a Range, dictionary or text, and the queries sorted, shuffled, sample, median and sd.
Value lowerContainer(Frame& frame, const model::Expr& expression);
/// A new empty list or dictionary, or the empty text.
Value emptyValue(Context& context, const model::Type* type);
/// Of a list or dictionary.
Scalar sizeOf(Context& context, const Value& container);
/// From 0, unchecked.
Value elementAt(Context& context, const Value& list, Scalar index);
/// Onto a list that nothing else holds.
void append(Context& context, const Value& list, const Value& element);
/// Notes that the value now has more than one holder, so that a change copies it first. Does nothing to most types.
void share(Context& context, const Value& value);
/// Whether it assigns to an Index, or is `xs += ys`, `xs = xs + ys` or `d = without(d, k)`.
bool changesContainer(const model::Statement& assignment);
/// Such an assignment, in place where the container has one holder.
void assignContainer(Frame& frame, const model::Statement& statement);
using Change = std::function<Value(const std::function<Value()>& old)>;
/// As `assign`, for a target that is an Index.
void assignElement(Frame& frame, const model::Expr& target, const Change& change);
/// The list or dictionary (or optional one) without the agents that were removed in this phase.
Value withoutRemoved(Context& context, const Value& container);

// tables.cpp
/// Field, Rows, CurrentRow and RasterAt.
Value lowerData(Frame& frame, const model::Expr& expression);
/// Emits a `for` loop. If it is over rows, an error in it names the row that `loop` last gave to `note`.
void notingRows(Context& context, const model::Statement& statement,
                const std::function<void(const Visit& note)>& loop);
Scalar rowCount(Context& context, const model::Table& table);

// clock.cpp keeps the globals Step, Now and StepLength.
Value lowerDuration(Frame& frame, const model::Expr& expression);
/// Gives the step at which `duration` ends the run, or -1.
Scalar startClock(Frame& frame);
void advanceClock(Frame& frame);
void enterStep(Context& context, Scalar step);
/// For `every` in a schedule: step 1, then the first step at or after each further multiple. It may be asked several
/// times in a step, or not at all.
Scalar isPhaseDue(Frame& frame, const model::Expr& period);
/// For a probe: step 0, then the first step that completes each further period. It changes nothing.
Scalar isProbeDue(Frame& frame, const model::Expr& period);

// activities.cpp
/// The body of the frame's function.
void lowerActivity(Frame& frame, const model::Activity& activity);

// machines.cpp. The machine belongs to the frame's agent or stereotype.
void startMachine(Frame& frame, const model::Machine& machine);
/// Follows the `start` inside the current state, which has no current inner one.
void startInnerStates(Frame& frame, const model::Machine& machine);
void stepMachine(Frame& frame, const model::Machine& machine);
Value lowerInState(Frame& frame, const model::Expr& expression);
/// The place of the innermost current state in `Machine::states`, or -1.
Scalar currentState(Frame& frame, const model::Machine& machine);
struct MachineColumns {
  const Column *state = nullptr, *timers = nullptr;
  std::vector<std::pair<const model::Transition*, int>> timerOfRule;
};
MachineColumns columnsOfMachine(Frame& frame, const model::Machine& machine);
/// Sets the timers of the current states that hold -1, as if those states had just been entered.
void setMissingTimers(Frame& frame, const model::Machine& machine);

// primitives.cpp
/// For a primitive operation, or with ColumnPlaces and spans that are written back among its arguments.
Value callPrimitive(Frame& frame, const Instance& receiver, const model::Operation& operation,
                    const std::vector<Value>& arguments, std::span<const model::Expr* const> written);
Value lowerColumnPlaces(Frame& frame, const model::Expr& expression);
Value readPrimitive(Frame& frame, const Instance& agent, const model::Attribute& attribute);
/// The value has been checked and clamped.
void writePrimitive(Frame& frame, const Instance& agent, const model::Attribute& attribute, const Value& value);
/// For a new agent of a kind that binds a class.
void createObject(Frame& frame, const Instance& agent);
/// Before a compaction: destroys the objects of removed agents.
void releaseObjects(Frame& frame);
const runtime::ObjectColumn& objectsOf(Context& context, const Population& population);

// keys.cpp
/// For a new agent, just after the key is stored.
void registerKey(Frame& frame, const Instance& agent, const model::Attribute& key);
Value lowerFind(Frame& frame, const model::Expr& call);
/// After a compaction.
void renumberKeys(Frame& frame);

// links.cpp
/// For a new link, once `source` and `target` are stored.
void attachLink(Frame& frame, const Instance& link);
/// Emits a phase or `start` block. If it follows no links of a kind, those that it creates are attached at its end.
void batchingLinks(Context& context, const analysis::Effects& effects, const Code& body);
/// For an agent that is being removed: calls `visit`, which removes it, for each of its links that is still there.
void forEachAttachedLink(Frame& frame, const Instance& agent, const Visit& visit);
/// `outgoing`, `incoming`, `successors` and `predecessors`.
void forEachLinked(Frame& frame, const model::Expr& call, const Visit& visit);
Value lowerPath(Frame& frame, const model::Expr& call);
/// Visits the agents of these populations that exist now, in the order of a Down or Up phase. `visit` may do anything,
/// is given the key again, and is written later. `local` is as in runtime::Flow.
void forEachInFlowOrder(Context& context, const model::Phase& phase, std::vector<const Population*> populations,
                        bool local, Scalar key, std::function<void(Scalar, const Instance&)> visit);
/// After a compaction.
void renumberLinks(Frame& frame);

}  // namespace muster::lowering

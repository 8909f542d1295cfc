// Columns, and whether the agents in them are still there.
#pragma once

#include "interp/lowering/context.hpp"

namespace muster::lowering {

/// A row for each agent of a population. A new agent's holds zeros, and rows follow their agents when slots change.
struct Column {
  Key key;  ///< With the population's number.
  const Population* population = nullptr;
  int global = 0;
  ir::Width width = ir::Width::Int64;
  int words = 1;
  ir::RegionId region = 0;
  const model::Type* type = nullptr;
  bool swapped = false;  ///< Some phase makes it change places with its copy.
};

/// Made when first asked for, by a key whose number is 0. With a `type`, rows are stored values of it.
const Column& columnOf(Context& context, const Population& population, Key key, ir::Width width, int words = 1,
                       const model::Type* type = nullptr);
/// One whose rows mean nothing between phases.
const Column& scratchColumn(Context& context, const Population& population, Key key, ir::Width width, int words = 1);
Address addressIn(Context& context, const Column& column, Scalar slot, int word = 0);

/// State that other agents can see goes through these two, so that `together` phases show it as it was.
Scalars readRow(Frame& frame, const Instance& agent, const Column& column);
void writeRow(Frame& frame, const Instance& agent, const Column& column, const Scalars& words);
/// Whether this `together` phase keeps the column's earlier rows for others to read.
bool keepsEarlierRows(Frame& frame, const Column& column);
/// A scratch column that starts the phase with the rows of another.
const Column& copyBeforePhase(Context& context, const model::Phase& phase, const Column& column);
/// Emits all such copying, before the phase.
void copyEarlierRows(Context& context, const model::Phase& phase);

/// Slots in use, those of removed agents included.
Scalar slotCount(Context& context, const Population& population);
Scalar livingCount(Context& context, const Population& population);
bool isRemovable(Context& context, const Population& population);
/// Whether a value of this type may refer to an agent that can be removed.
bool holdsRemovable(Context& context, const model::Type* type);
const Column& lifeColumn(Context& context, const Population& population);
/// A runtime::Life.
Scalar lifeOf(Context& context, const Instance& agent);
Scalar isVisible(Context& context, const Instance& agent);
Scalar isVisible(Context& context, const Value& agent);
const Column& idColumn(Context& context, const Population& population);
Scalar idOf(Context& context, const Instance& agent);
/// Those that queries find, in order of creation. `slots` is a count that was taken earlier.
void forEachInstance(Context& context, const Population& population, const std::function<void(const Instance&)>& body,
                     std::optional<Scalar> slots = {});

}  // namespace muster::lowering

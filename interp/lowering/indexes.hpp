// Keeps what spatial queries search up to date: the indexes of interp/runtime/indexes.hpp, and who is in each cell of
// an exclusive grid. Only those that some query asks for exist.
#pragma once

#include "interp/lowering/space.hpp"
#include "interp/runtime/indexes.hpp"

namespace muster::lowering {

struct Index {
  Key key;
  int number = 0;  ///< In the Layout.
  int header = 0;
  const Population* population = nullptr;
  runtime::IndexLayout::Form form{};
  const Column* entries = nullptr;
  std::vector<const model::Attribute*> mirrored;
  int blockWords = 0;
  ir::RegionId region = 0;

  Scalar get(Context& context, runtime::IndexHeader field) const;
};

/// Emits what makes it ready for queries.
const Index& openIndex(Frame& frame, const Population& population, runtime::IndexLayout::Form form, double radius = 0);
/// Before a `together` phase, so that it shows the agents as they were, and before one whose turns share threads.
void openIndexesOf(Context& context, const model::Phase& phase, const std::vector<ir::FunctionId>& turns);
/// After a `together` phase, whose writes the mirrors have not followed.
void refreshMirrorsOf(Context& context, const model::Phase& phase);

/// Lanes of an attribute, from a block of a Buckets index.
Value mirroredLanes(Context& context, const Index& index, Scalar block, const model::Attribute& attribute);
/// The place in the pool of an entry of a Buckets index.
Scalar firstWordOf(const Index& index, Scalar entry);
/// A field of the block or entry whose first word is at that place in the pool.
Address fieldOf(Context& context, const Index& index, Scalar word, int field, ir::Width width = ir::Width::Real64);

/// For a new agent, once its position is stored.
void enterIndexes(Context& context, const Instance& agent);
void leaveIndexes(Context& context, const Instance& agent);
void moveInIndexes(Context& context, const Instance& agent, Point to, const Code& storePosition);
void updateMirrors(Frame& frame, const Instance& agent, const model::Attribute& attribute, const Scalars& words);
/// After a compaction.
void renumberOccupants(Context& context);

// The columns that the cells of an exclusive grid have.
/// The population of the agent in it, or 0.
const Column& occupantPopulations(Context& context);
const Column& occupantSlots(Context& context);
/// Lanes of an attribute of the agents in consecutive cells.
Value occupantLanes(Context& context, const Population& population, Scalar cell, const model::Attribute& attribute);
Scalar isOccupied(Context& context, Scalar cell);

}  // namespace muster::lowering

// The spatial indexes. Generated code searches them where they lie, through the globals of each one's header.
//
// One is built when a phase first searches it, and is kept up for the rest of that phase. A change in a phase that has
// not searched it discards it. So its order follows from the run alone, and results put it back as they found it.
#pragma once

#include "interp/runtime/containers.hpp"
#include "interp/runtime/world.hpp"

namespace muster::runtime {

enum class IndexState : std::uint8_t { Stale, Idle, InUse };

/// Chains: `Heads` holds the first slot, or -1, for each cell number masked by `Mask`, which is -1 when no two cells
/// share.
///
/// Buckets: `Heads` holds a BucketHead for each of `Columns` by `Rows` buckets, which are 1 / `ScaleX` wide. An entry
/// is a lane of a block in the `Pool`, where each field has a word for each lane. `Slots` has the slot of each entry.
enum class IndexHeader : std::uint8_t { State, Heads, Mask, Columns, Rows, ScaleX, ScaleY, Pool, Slots, Size };

struct BucketHead {
  std::int32_t firstBlock = 0, size = 0;
};

/// One index of one run.
class SpatialIndex {
 public:
  SpatialIndex(World& world, const IndexLayout& layout);
  virtual ~SpatialIndex() = default;
  SpatialIndex(const SpatialIndex&) = delete;
  SpatialIndex& operator=(const SpatialIndex&) = delete;

  /// From the agents that are there, in order of creation.
  virtual void build() = 0;
  /// Its slots, such that entering them in turn into an empty one gives it again.
  virtual std::vector<std::int32_t> order() const { return {}; }
  virtual void rebuild(const std::vector<std::int32_t>& /*order*/) { build(); }
  /// Gives back room that it no longer needs, and keeps its order.
  virtual void tidy() {}
  virtual void enter(Word slot, data::Point at) = 0;
  virtual void leave(Word slot, data::Point at) = 0;
  /// Whether it no longer suits the agents in it, or holds much that is out of date.
  virtual bool isWorn() const;

  Word& header(IndexHeader field) const { return world_.globals[layout_.header + int(field)]; }
  Word slotCount() const { return world_.globals[population_.count]; }
  Word livingCount() const { return slotCount() - world_.globals[population_.removed]; }
  bool isVisible(Word slot) const {
    return population_.life < 0 || (world_.array<Life>(population_.life)[slot] & kVisibleBit) != 0;
  }
  data::Point positionOf(Word slot) const {
    if (!space_.grid) return world_.array<data::Point>(population_.position)[slot];
    const std::int32_t* const at = world_.array<std::int32_t>(population_.position) + slot * 2;
    return {double(at[0]), double(at[1])};
  }

  Word builtFor = 0;  ///< How many agents it had then.

 protected:
  World& world_;
  const IndexLayout& layout_;
  const PopulationLayout& population_;
  const Geometry& space_;
};

/// The number of the cell that holds a position.
Word cellOf(const Geometry& space, data::Point at);

std::unique_ptr<SpatialIndex> makeBuckets(World& world, const IndexLayout& layout);
std::unique_ptr<SpatialIndex> makeShapeIndex(World& world, const IndexLayout& layout);
SpatialIndex& indexOf(World& world, Word number);

void openIndex(Thread& thread, Word index);
void enterIndex(Thread& thread, Word index, Word slot);
void leaveIndex(Thread& thread, Word index, Word slot);
/// Before the new position is stored.
void moveInIndex(Thread& thread, Word index, Word slot, double x, double y);
/// The slots, in order, of the agents whose bounds may meet the box. Some may have been removed.
List* shapesInBox(Thread& thread, Word index, double west, double south, double east, double north);
/// At the end of a phase.
void settleIndexes(Thread& thread);
/// Runs code that only looks at the run, and leaves the indexes as the run would find them without it.
void lookWithoutTouching(Thread& thread, const std::function<void()>& look);
void discardIndexes(World& world, Word population);
void restoreIndex(World& world, Word index, Word builtFor, const std::vector<std::int32_t>& order);

}  // namespace muster::runtime

#include "interp/runtime/indexes.hpp"

#include <algorithm>

namespace muster::runtime {
namespace {

/// For each cell, a list of its agents that is threaded through a column. Few agents in many cells share the lists.
class Chains final : public SpatialIndex {
 public:
  using SpatialIndex::SpatialIndex;

  std::vector<std::int32_t> order() const override {
    std::vector<std::int32_t> slots;
    for (const std::int32_t head : heads_)
      for (std::int32_t slot = head; slot >= 0; slot = next()[slot]) slots.push_back(slot);
    std::reverse(slots.begin(), slots.end());
    return slots;
  }

  void rebuild(const std::vector<std::int32_t>& order) override {
    clear();
    for (const std::int32_t slot : order) enter(slot, positionOf(slot));
  }

  void build() override {
    clear();
    if (space_.grid && slotCount() == livingCount()) return buildOnGrid();
    for (Word slot = slotCount() - 1; slot >= 0; --slot)
      if (isVisible(slot)) enter(slot, positionOf(slot));
  }

  void enter(Word slot, data::Point at) override {
    next()[slot] = std::exchange(heads_[cellOf(space_, at) & mask_], std::int32_t(slot));
  }

  void leave(Word slot, data::Point at) override {
    std::int32_t* link = &heads_[cellOf(space_, at) & mask_];
    while (*link != slot) link = &next()[*link];
    *link = next()[slot];
  }

 private:
  std::int32_t* next() const { return world_.array<std::int32_t>(layout_.entries); }

  void clear() {
    const bool direct = space_.cells() <= 16 * builtFor + 1024;
    const Word size = direct ? space_.cells() : Word(std::bit_ceil(std::uint64_t(4 * builtFor + 16)));
    heads_.assign(size, -1);
    mask_ = header(IndexHeader::Mask) = direct ? -1 : size - 1;
    header(IndexHeader::Heads) = std::bit_cast<Word>(heads_.data());
  }

  void buildOnGrid() {
    const std::int32_t* const at = world_.array<std::int32_t>(population_.position);
    std::int32_t *const links = next(), *const heads = heads_.data();
    const Word columns = space_.columns, mask = mask_;
    for (Word slot = slotCount() - 1; slot >= 0; --slot)
      links[slot] = std::exchange(heads[(at[slot * 2 + 1] * columns + at[slot * 2]) & mask], std::int32_t(slot));
  }

  std::vector<std::int32_t> heads_;
  Word mask_ = -1;
};

struct Indexes {
  explicit Indexes(World& world) {
    for (const IndexLayout& layout : world.layout.indexes) {
      all.push_back(layout.form == IndexLayout::Form::Chains    ? std::make_unique<Chains>(world, layout)
                    : layout.form == IndexLayout::Form::Buckets ? makeBuckets(world, layout)
                                                                : makeShapeIndex(world, layout));
    }
  }
  std::vector<std::unique_ptr<SpatialIndex>> all;
};

void setState(const SpatialIndex& index, IndexState state) { index.header(IndexHeader::State) = Word(state); }

IndexState stateOf(const SpatialIndex& index) { return IndexState(index.header(IndexHeader::State)); }

}  // namespace

SpatialIndex::SpatialIndex(World& world, const IndexLayout& layout)
    : world_(world),
      layout_(layout),
      population_(world.layout.populations[layout.population]),
      space_(world.layout.geometry) {}

bool SpatialIndex::isWorn() const { return livingCount() > 2 * builtFor + 64; }

Word cellOf(const Geometry& space, data::Point at) {
  if (space.grid) return Word(at.y) * space.columns + Word(at.x);
  const auto along = [](double offset, double size, Word count) {
    return Word(std::clamp(offset / size, 0.0, double(count - 1)));
  };
  return along(at.y - space.box.south, space.cellHeight(), space.rows) * space.columns +
         along(at.x - space.box.west, space.cellWidth(), space.columns);
}

SpatialIndex& indexOf(World& world, Word number) { return *world.part<Indexes>().all[number]; }

void openIndex(Thread& thread, Word index) {
  thread.needsIndex = thread.deferred != nullptr;
  if (thread.needsIndex) throw Failure("a search needs its index");
  SpatialIndex& own = indexOf(*thread.world, index);
  if (stateOf(own) == IndexState::Stale) {
    own.builtFor = own.livingCount();
    own.build();
  }
  setState(own, IndexState::InUse);
}

void enterIndex(Thread& thread, Word index, Word slot) {
  SpatialIndex& own = indexOf(*thread.world, index);
  if (own.isWorn()) return setState(own, IndexState::Stale);
  own.enter(slot, own.positionOf(slot));
}

void leaveIndex(Thread& thread, Word index, Word slot) {
  SpatialIndex& own = indexOf(*thread.world, index);
  own.leave(slot, own.positionOf(slot));
}

void moveInIndex(Thread& thread, Word index, Word slot, double x, double y) {
  SpatialIndex& own = indexOf(*thread.world, index);
  own.leave(slot, own.positionOf(slot));
  own.enter(slot, {x, y});
}

void settleIndexes(Thread& thread) {
  if (thread.world->layout.indexes.empty()) return;
  for (const auto& index : thread.world->part<Indexes>().all) {
    if (stateOf(*index) != IndexState::InUse) continue;
    setState(*index, index->isWorn() ? IndexState::Stale : IndexState::Idle);
    index->tidy();
  }
}

void lookWithoutTouching(Thread& thread, const std::function<void()>& look) {
  const auto& indexes = thread.world->part<Indexes>().all;
  std::vector<IndexState> before;
  for (const auto& index : indexes) before.push_back(stateOf(*index));
  look();
  for (std::size_t number = 0; number < indexes.size(); ++number) setState(*indexes[number], before[number]);
}

void restoreIndex(World& world, Word index, Word builtFor, const std::vector<std::int32_t>& order) {
  SpatialIndex& own = indexOf(world, index);
  own.builtFor = builtFor;
  own.rebuild(order);
  setState(own, IndexState::Idle);
}

void discardIndexes(World& world, Word population) {
  for (const IndexLayout& index : world.layout.indexes)
    if (index.population == population) world.globals[index.header + int(IndexHeader::State)] = Word(IndexState::Stale);
}

}  // namespace muster::runtime

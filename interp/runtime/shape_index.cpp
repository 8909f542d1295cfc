// The index of a kind whose agents may have shapes: an R-tree of their bounds.
#include <algorithm>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/strategies.hpp>
#include <boost/iterator/function_output_iterator.hpp>

#include "interp/data/boxes.hpp"
#include "interp/runtime/indexes.hpp"

namespace muster::runtime {
namespace {

namespace geometry = boost::geometry;
using Corner = geometry::model::point<double, 2, geometry::cs::cartesian>;
using Bounds = geometry::model::box<Corner>;
using Entry = std::pair<Bounds, std::int32_t>;

/// An agent that leaves stays in the tree until that is built again, since whoever searches tests each one found.
class ShapeIndex final : public SpatialIndex {
 public:
  using SpatialIndex::SpatialIndex;

  void build() override {
    std::vector<Entry> entries;
    for (Word slot = 0; slot < slotCount(); ++slot)
      if (isVisible(slot)) entries.push_back(entryFor(slot, positionOf(slot)));
    tree_ = Tree(entries);
  }

  void enter(Word slot, data::Point at) override { tree_.insert(entryFor(slot, at)); }
  void leave(Word /*slot*/, data::Point /*at*/) override {}
  bool isWorn() const override { return Word(tree_.size()) > builtFor + builtFor / 2 + 64; }

  void find(const data::Box& box, std::vector<Word>& slots) const {
    const auto add = boost::make_function_output_iterator([&](const Entry& entry) { slots.push_back(entry.second); });
    const int turns = space_.wrap ? 1 : 0;
    for (int up = -turns; up <= turns; ++up) {
      for (int across = -turns; across <= turns; ++across) {
        const double x = across * space_.width(), y = up * space_.height();
        tree_.query(geometry::index::intersects(Bounds({box.west + x, box.south + y}, {box.east + x, box.north + y})),
                    add);
      }
    }
  }

 private:
  using Tree = geometry::index::rtree<Entry, geometry::index::linear<16>>;

  Entry entryFor(Word slot, data::Point at) const {
    const data::Shape* const shape =
        population_.shape < 0 ? nullptr : world_.array<const data::Shape*>(population_.shape)[slot];
    const data::Box box = shape ? shape->bounds() : boxAt(at);
    return {{{box.west, box.south}, {box.east, box.north}}, std::int32_t(slot)};
  }

  Tree tree_;
};

}  // namespace

std::unique_ptr<SpatialIndex> makeShapeIndex(World& world, const IndexLayout& layout) {
  return std::make_unique<ShapeIndex>(world, layout);
}

List* shapesInBox(Thread& thread, Word index, double west, double south, double east, double north) {
  thread_local std::vector<Word> slots;
  slots.clear();
  if (west <= east && south <= north)
    static_cast<const ShapeIndex&>(indexOf(*thread.world, index)).find({west, south, east, north}, slots);
  std::sort(slots.begin(), slots.end());
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  static List none{};
  if (slots.empty()) return &none;
  List* const list = allocateList(Word(slots.size()), 1, false);
  std::copy(slots.begin(), slots.end(), list->words);
  return list;
}

}  // namespace muster::runtime

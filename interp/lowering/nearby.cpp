#include "interp/lowering/nearby.hpp"

#include <cmath>

#include "interp/lowering/containers.hpp"
#include "interp/lowering/indexes.hpp"
#include "interp/lowering/lattice.hpp"
#include "interp/lowering/lower.hpp"
#include "interp/lowering/vacancies.hpp"
#include "interp/runtime/shapes.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::lowering {
namespace {

using Form = runtime::IndexLayout::Form;
using Neighbourhood = model::Space::Neighbourhood;
using runtime::IndexHeader;

/// One direction of a lattice of cells or buckets.
struct Axis {
  double origin, size;
  Scalar count, perUnit;
};

/// Places along an axis, with both ends included. Where the space wraps they may lie one turn outside it.
struct Span {
  Scalar first, last;
};

struct Reach {
  Point low, high;
};

Reach reachOf(Context& context, const Place& centre, Scalar radius) {
  const runtime::Geometry& space = context.layout.geometry;
  Reach reach{{toReal(centre.point.x), toReal(centre.point.y)}, {toReal(centre.point.x), toReal(centre.point.y)}};
  if (!centre.shape.is(0)) {
    const Scalars low = context.readOnlyHost<runtime::cornerOfShape>({centre.shape, false, reach.low.x, reach.low.y});
    const Scalars high = context.readOnlyHost<runtime::cornerOfShape>({centre.shape, true, reach.low.x, reach.low.y});
    reach = {{low[0], low[1]}, {high[0], high[1]}};
  }
  // Rounding must not hide an agent that lies exactly on the edge of the search.
  const double farthest = std::max(
      {std::abs(space.box.west), std::abs(space.box.east), std::abs(space.box.south), std::abs(space.box.north)});
  const Scalar margin = space.grid ? toReal(radius) : radius + farthest * 0x1p-40;
  return {{reach.low.x - margin, reach.low.y - margin}, {reach.high.x + margin, reach.high.y + margin}};
}

/// A search that is not `narrow` may reach far outside the space, yet meets no place twice on the way round.
Span spanOf(const Axis& axis, Scalar low, Scalar high, bool wrap, bool narrow = false) {
  const auto placeAt = [&](Scalar at) { return floorOf((at - axis.origin) * axis.perUnit); };
  if (narrow) return {toInt(placeAt(low)), toInt(placeAt(high))};
  const Scalar count = toReal(axis.count);
  const Scalar least = wrap ? -count : Scalar(0.0), most = (wrap ? count * 2 : count) - 1;
  const auto clamped = [&](Scalar at) { return toInt(minimum(maximum(placeAt(at), least), most)); };
  const Scalar first = clamped(low), last = clamped(high);
  return {first, wrap ? minimum(last, first + axis.count - 1) : last};
}

Scalar turnedInside(Scalar place, Scalar count, bool wrap) {
  if (wrap) place = select(place < 0, place + count, select(place >= count, place - count, place));
  return assume(place, 0, count.interval.high - 1);
}

/// What brings the agents of a place to where it was before wrapping. A choice between reals would be a branch.
Scalar shiftOf(Context& context, const Axis& axis, Scalar place) {
  const std::array shifts{-axis.size, 0.0, axis.size};
  return load({context.addressOf(context.keep(shifts)), (place >= axis.count) + (place >> 63) + 1, ir::Width::Real64,
               context.region({"constants"}, true)});
}

/// Gives each place inside the lattice, then as it was before wrapping.
void forEachPlace(Span across, Span up, Point counts, bool wrap, const std::function<void(Point, Point)>& visit) {
  forRange(up.first, up.last + 1, [&](Scalar row) {
    const Scalar y = turnedInside(row, counts.y, wrap);
    forRange(across.first, across.last + 1,
             [&](Scalar column) { visit({turnedInside(column, counts.x, wrap), y}, {column, row}); });
  });
}

struct Bucket {
  Scalar firstBlock, size;
  Point shift;  ///< What brings its agents next to the centre, across the edges of the space.
};

void forEachBucket(Context& context, const Index& index, const Reach& reach, bool narrow,
                   const std::function<void(const Bucket&)>& visit) {
  const runtime::Geometry& space = context.layout.geometry;
  const Point counts{index.get(context, IndexHeader::Columns), index.get(context, IndexHeader::Rows)};
  const Axis across{space.box.west, space.width(), counts.x, index.get(context, IndexHeader::ScaleX)};
  const Axis up{space.box.south, space.height(), counts.y, index.get(context, IndexHeader::ScaleY)};
  const Scalar heads = index.get(context, IndexHeader::Heads);
  forEachPlace(spanOf(across, reach.low.x, reach.high.x, space.wrap, narrow),
               spanOf(up, reach.low.y, reach.high.y, space.wrap, narrow), counts, space.wrap,
               [&](Point inside, Point unwrapped) {
                 const Scalar number = inside.y * counts.x + inside.x;
                 const auto head = [&](int offset) {
                   return load({heads, number, ir::Width::Int32, context.region({"bucket heads"}),
                                sizeof(runtime::BucketHead), offset});
                 };
                 visit({head(offsetof(runtime::BucketHead, firstBlock)),
                        head(offsetof(runtime::BucketHead, size)),
                        {shiftOf(context, across, unwrapped.x), shiftOf(context, up, unwrapped.y)}});
               });
}

const Index& openBuckets(Frame& frame, const Population& population, Scalar radius) {
  const bool fixed = radius.isConstant() && toReal(radius).real() < 0x1p100;
  frame.context.lowered.unknownRadii += !fixed;
  return openIndex(frame, population, Form::Buckets, fixed ? toReal(radius).real() : 0);
}

/// In order, and with no branch on each lane for the processor to guess.
void forEachTrueLane(Scalar truths, const std::function<void(Scalar)>& visit) {
  const Variable left(operate(ir::Op::SumLanes, {select(truths, 1 << operate(ir::Op::LaneNumbers, {}), 0)}));
  loopWhile([&] { return left.get() != 0; },
            [&] {
              const Scalar bits = left.get(), lowest = bits & -bits;
              left.set(bits ^ lowest);
              // The exponent of a power of two.
              visit(assume((reinterpret(toReal(lowest), ir::Type::Int) >> 52) - 1023, 0, ir::kLanes - 1));
            });
}

void forEachBlock(const Index& index, const Bucket& bucket, const std::function<void(Scalar, Scalar)>& visit) {
  forRange(bucket.firstBlock, bucket.firstBlock + ((bucket.size + (ir::kLanes - 1)) >> 3),
           [&](Scalar block) { visit(block, block * index.blockWords); });
}

void forEachInBuckets(Frame& frame, const Population& population, const Place& centre, Scalar radius,
                      const VisitInstance& visit) {
  Context& context = frame.context;
  const Index& index = openBuckets(frame, population, radius);
  const auto visitEntry = [&](Scalar entry) {
    visit({&population,
           load({index.get(context, IndexHeader::Slots), entry, ir::Width::Int32, context.region({"bucket heads"})})});
  };
  forEachBucket(context, index, reachOf(context, centre, radius), false, [&](const Bucket& bucket) {
    if (centre.shape.is(0) && context.uses("lanes")) {
      const Point from{toReal(centre.point.x), toReal(centre.point.y)};
      return forEachBlock(index, bucket, [&](Scalar block, Scalar word) {
        const Point at{loadLanes(fieldOf(context, index, word, 0)), loadLanes(fieldOf(context, index, word, 1))};
        forEachTrueLane(isWithin(context, from, offsetBetween(context, from, at), toReal(radius)),
                        [&](Scalar lane) { visitEntry(block * ir::kLanes + lane); });
      });
    }
    forRange(bucket.firstBlock * ir::kLanes, bucket.firstBlock * ir::kLanes + bucket.size, [&](Scalar entry) {
      const Scalar word = firstWordOf(index, entry);
      const Place place{{load(fieldOf(context, index, word, 0)), load(fieldOf(context, index, word, 1))}};
      when(isWithin(context, centre, place, radius), [&] { visitEntry(entry); });
    });
  });
}

void forEachShapeWithin(Frame& frame, const Population& population, const Place& centre, Scalar radius,
                        const VisitInstance& visit) {
  Context& context = frame.context;
  shapeColumn(context, population);
  const Index& index = openIndex(frame, population, Form::Shapes);
  const Reach reach = reachOf(context, centre, radius);
  const Value slots{
      context.typeOf(model::TypeKind::List, context.typeOf(model::TypeKind::Int)),
      context.readOnlyHost<runtime::shapesInBox>({index.number, reach.low.x, reach.low.y, reach.high.x, reach.high.y})};
  forEachElement(context, slots, [&](const Value& slot) {
    const Instance agent{&population, slot.scalar()};
    when(isVisible(context, agent),
         [&] { when(isWithin(context, centre, placeOf(context, agent), radius), [&] { visit(agent); }); });
  });
}

void visitOccupant(Context& context, const Population& population, Scalar cell, const VisitInstance& visit) {
  when(load(addressIn(context, occupantPopulations(context), cell)) == population.number,
       [&] { visit({&population, load(addressIn(context, occupantSlots(context), cell))}); });
}

void forEachInCell(Frame& frame, const Population& population, Scalar cell, const VisitInstance& visit) {
  Context& context = frame.context;
  if (population.kind == context.model.cell) return visit({&population, cell});
  if (context.layout.geometry.exclusive) return visitOccupant(context, population, cell, visit);
  const Index& index = openIndex(frame, population, Form::Chains);
  const Scalar mask = index.get(context, IndexHeader::Mask);
  const Variable next(load({index.get(context, IndexHeader::Heads), cell & mask, ir::Width::Int32, index.region}));
  loopWhile([&] { return next.get() >= 0; },
            [&] {
              const Instance agent{&population, assume(next.get(), 0, INT32_MAX)};
              next.set(load(addressIn(context, *index.entries, agent.slot)));
              const ir::Label elsewhere = newLabel();
              when(mask >= 0, [&] { jumpIf(cellAt(context, positionOf(context, agent)) != cell, elsewhere); });
              visit(agent);
              placeLabel(elsewhere);
            });
}

VisitInstance withoutCentre(Context& context, const Place& centre, const VisitInstance& visit) {
  return [&context, centre, visit](Instance agent) {
    if (centre.agent && centre.agent->identity == Identity::Actor) agent.identity = Identity::Other;
    when(!isCentre(centre, agentValue(context, agent)), [&] { visit(agent); });
  };
}

/// Makes one entry's lane look empty, if it is in this block. That is one product, and takes no register.
Scalar withoutEntry(Context& context, Scalar lanes, Scalar block, Scalar entry) {
  alignas(64) static constexpr double kWindow[2 * ir::kLanes]{1, 1, 1, 1, 1, 1, 1, 1, NAN, 1, 1, 1, 1, 1, 1, 1};
  if (entry.is(-1)) return lanes;
  const Scalar start = select(block == entry >> 3, ir::kLanes - (entry & (ir::kLanes - 1)), 0);
  return lanes * loadLanes({context.addressOf(kWindow), start, ir::Width::Real64, context.region({"constants"}, true)});
}

void forEachBucketBlock(Frame& frame, const Population& population, Scalar radius,
                        const std::function<void(const LaneBlock&)>& visit) {
  Context& context = frame.context;
  const runtime::Geometry& space = context.layout.geometry;
  const Index& index = openBuckets(frame, population, radius);
  const Place centre = placeOf(context, frame.self);
  const Point from{toReal(centre.point.x), toReal(centre.point.y)};
  // A search that is narrower than the space finds an agent by one way round at most, so each bucket has one shift.
  const bool shifts = space.wrap && !space.grid && radius.isConstant() && radius.real() >= 0 &&
                      radius.real() < 0.49 * std::min(space.width(), space.height());
  Scalar ownEntry = -1;
  if (frame.self.population == &population)
    ownEntry = select(isVisible(context, frame.self), load(addressIn(context, *index.entries, frame.self.slot)), -1);
  forEachBucket(context, index, reachOf(context, centre, radius), shifts, [&](const Bucket& bucket) {
    forEachBlock(index, bucket, [&](Scalar block, Scalar word) {
      Point at{loadLanes(fieldOf(context, index, word, 0)), loadLanes(fieldOf(context, index, word, 1))};
      at.x = withoutEntry(context, at.x, block, ownEntry);
      // A distance on a grid may be the greater of two parts, which forgets that the other is not a number.
      if (space.grid) at.y = withoutEntry(context, at.y, block, ownEntry);
      const Point offset = shifts ? Point{at.x - from.x + bucket.shift.x, at.y - from.y + bucket.shift.y}
                                  : offsetBetween(context, from, at);
      // An empty lane's position is not a number, so it is within no radius.
      const Scalar found = isWithin(context, from, offset, radius);
      visit({found, [&](const model::Attribute& attribute) { return mirroredLanes(context, index, word, attribute); },
             at, offset});
    });
  });
}

void visitCells(Context& context, const Population& population, Scalar cell, Scalar wanted,
                const std::function<void(const LaneBlock&)>& visit) {
  const Scalar found =
      (loadLanes(addressIn(context, occupantPopulations(context), cell)) == population.number) & wanted;
  visit(
      {found, [&](const model::Attribute& attribute) { return occupantLanes(context, population, cell, attribute); }});
}

/// For a square so small that each of its rows is one load, on a grid with edges.
void forEachShortRow(Context& context, const Population& population, Point centre, Word moves, Scalar ownCell,
                     const std::function<void(const LaneBlock&)>& visit) {
  const runtime::Geometry& space = context.layout.geometry;
  const Scalar first = maximum(centre.x - moves, 0), lanes = operate(ir::Op::LaneNumbers, {});
  const Scalar inRow = lanes <= minimum(centre.x + moves, space.columns - 1) - first,
               middle = centre.y * space.columns + first;
  visitCells(context, population, middle, inRow & (lanes != ownCell - middle), visit);
  for (Word rise = 1; rise <= moves; ++rise) {
    when(centre.y >= rise, [&] { visitCells(context, population, middle - rise * space.columns, inRow, visit); });
    when(centre.y < space.rows - rise,
         [&] { visitCells(context, population, middle + rise * space.columns, inRow, visit); });
  }
}

void forEachRowBlock(Frame& frame, const Population& population, Scalar radius,
                     const std::function<void(const LaneBlock&)>& visit) {
  Context& context = frame.context;
  const runtime::Geometry& space = context.layout.geometry;
  const Point centre = positionOf(context, frame.self);
  const Scalar moves = toInt(floorOf(minimum(maximum(toReal(radius), -1), double(space.columns + space.rows))));
  const Scalar ownCell = frame.self.population == &population
                             ? select(isVisible(context, frame.self), cellAt(context, centre), -1)
                             : Scalar(-1);
  if (moves.isConstant() && moves.integer() >= 0 && moves.integer() * 2 < ir::kLanes && !space.wrap &&
      space.neighbourhood == Neighbourhood::Moore)
    return forEachShortRow(context, population, centre, moves.integer(), ownCell, visit);
  const auto visitRun = [&](Scalar rowStart, Scalar first, Scalar last) {
    const auto visitBlock = [&](Scalar column) {
      const Scalar cell = rowStart + column, lanes = operate(ir::Op::LaneNumbers, {});
      visitCells(context, population, cell, (lanes <= last - column) & (lanes != ownCell - cell), visit);
    };
    forRange(first, last + 1, visitBlock, ir::kLanes);
  };
  const Scalar below = minimum(moves, space.wrap ? Scalar((space.rows - 1) / 2) : centre.y);
  const Scalar above = minimum(moves, space.wrap ? Scalar(space.rows / 2) : space.rows - 1 - centre.y);
  forRange(-below, above + 1, [&](Scalar rise) {
    const Scalar half = space.neighbourhood == Neighbourhood::Moore ? moves : moves - absolute(rise);
    const Scalar rowStart = turnedInside(centre.y + rise, space.rows, space.wrap) * space.columns;
    if (!space.wrap)
      return visitRun(rowStart, maximum(centre.x - half, 0), minimum(centre.x + half, space.columns - 1));
    const Scalar first = turnedInside(centre.x - minimum(half, space.columns / 2), space.columns, true);
    const Scalar last = first + minimum(half * 2, space.columns - 1);
    visitRun(rowStart, first, minimum(last, space.columns - 1));
    visitRun(rowStart, 0, last - space.columns);
  });
}

}  // namespace

void forEachCellAround(Context& context, const Place& centre, Scalar radius, const std::function<void(Point)>& visit) {
  const runtime::Geometry& space = context.layout.geometry;
  context.plan.note({"uses cells"});
  // An odd row's cells lie half a cell aside, which matters when the centre is between cells.
  const Reach reach = reachOf(context, centre, space.neighbourhood == Neighbourhood::Hexagonal ? radius + 0.5 : radius);
  const Axis across{space.box.west, space.width(), space.columns, 1 / space.cellWidth()};
  const Axis up{space.box.south, space.height(), space.rows, 1 / space.cellHeight()};
  forEachPlace(spanOf(across, reach.low.x, reach.high.x, space.wrap), spanOf(up, reach.low.y, reach.high.y, space.wrap),
               {space.columns, space.rows}, space.wrap, [&](Point inside, Point /*unwrapped*/) { visit(inside); });
}

void forEachWithin(Frame& frame, const Population& population, const Place& centre, Scalar radius,
                   const VisitInstance& visit) {
  Context& context = frame.context;
  const runtime::Geometry& space = context.layout.geometry;
  if (population.kind == context.model.cell && visitsCellsInland(frame, centre, radius, visit)) return;
  const VisitInstance found = withoutCentre(context, centre, visit);
  if (mayHaveShape(context, population)) return forEachShapeWithin(frame, population, centre, radius, found);
  if (population.kind != context.model.cell && !space.exclusive)
    return forEachInBuckets(frame, population, centre, radius, found);
  forEachCellAround(context, centre, radius, [&](Point lattice) {
    when(isWithin(context, centre, Place{cellCentre(context, lattice)}, radius),
         [&] { forEachInCell(frame, population, lattice.y * space.columns + lattice.x, found); });
  });
}

void forEachHere(Frame& frame, const Population& population, const Place& centre, const VisitInstance& visit) {
  forEachInCell(frame, population, cellAt(frame.context, centre.point), withoutCentre(frame.context, centre, visit));
}

int directionCount(Context& context) {
  const Neighbourhood neighbourhood = context.layout.geometry.neighbourhood;
  return neighbourhood == Neighbourhood::Moore ? 8 : neighbourhood == Neighbourhood::Hexagonal ? 6 : 4;
}

Point stepInDirection(Context& context, Point from, Scalar direction) {
  using Steps = std::vector<std::array<Word, 2>>;
  static const Steps kMoore{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}};
  static const Steps kVonNeumann{{0, -1}, {-1, 0}, {1, 0}, {0, 1}};
  static const Steps kEvenRow{{-1, -1}, {0, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}};
  const Neighbourhood neighbourhood = context.layout.geometry.neighbourhood;
  const Steps& steps = neighbourhood == Neighbourhood::Moore       ? kMoore
                       : neighbourhood == Neighbourhood::Hexagonal ? kEvenRow
                                                                   : kVonNeumann;
  const auto along = [&](int axis) {
    if (direction.isConstant()) return Scalar(steps[direction.integer()][axis]);
    const Address step{context.addressOf(steps.data()),     direction,        ir::Width::Int64,
                       context.region({"constants"}, true), sizeof(steps[0]), axis * int(sizeof(Word))};
    return assume(load(step), -1, 1);
  };
  const Scalar rise = along(1);
  // From an odd row, the cells above and below lie one further east.
  const Scalar shift = neighbourhood == Neighbourhood::Hexagonal ? from.y & rise & 1 : Scalar(0);
  return {from.x + along(0) + shift, from.y + rise};
}

Scalar isVacant(Frame& frame, Scalar cell) {
  Context& context = frame.context;
  if (context.layout.geometry.exclusive) return !isOccupied(context, cell);
  const Variable vacant(Scalar(false));
  const ir::Label end = newLabel();
  for (const Population& population : context.populations)
    if (model::isPlacedAgent(*population.kind))
      forEachInCell(frame, population, cell, [&](const Instance& /*agent*/) { jump(end); });
  vacant.set(true);
  placeLabel(end);
  return vacant.get();
}

void forEachVacantCell(Frame& frame, const VisitInstance& visit) {
  forEachInstance(frame.context, cellPopulation(frame.context),
                  [&](const Instance& cell) { when(isVacant(frame, cell.slot), [&] { visit(cell); }); });
}

Scalar vacantCount(Context& context) {
  Scalar count = context.layout.geometry.cells();
  for (const Population& population : context.populations)
    if (model::isPlacedAgent(*population.kind)) count = count - livingCount(context, population);
  return count;
}

void pickVacantCell(Frame& frame, const VisitInstance& visit) {
  Context& context = frame.context;
  const runtime::Geometry& space = context.layout.geometry;
  const Population& cells = cellPopulation(context);
  const ir::Label again = newLabel(), end = newLabel();
  // With fewer agents than cells one must be vacant. Otherwise look for one, so that the drawing is sure to end.
  when(vacantCount(context) <= 0, [&] {
    if (!space.exclusive) forEachVacantCell(frame, [&](const Instance& /*cell*/) { jump(again); });
    jump(end);
  });
  const Variable cell(ir::Type::Int);
  const ir::Label found = newLabel();
  if (space.exclusive) {
    drawListedVacancy(context, [&](Scalar listed) {
      cell.set(listed);
      jump(found);
    });
  }
  placeLabel(again);
  cell.set(drawBelow(context, space.cells()));
  jumpUnless(isVacant(frame, assume(cell.get(), 0, space.cells() - 1)), again);
  placeLabel(found);
  visit({&cells, assume(cell.get(), 0, space.cells() - 1)});
  placeLabel(end);
}

bool canSearchInLanes(Frame& frame, const Population& population) {
  Context& context = frame.context;
  const runtime::Geometry& space = context.layout.geometry;
  const model::Kind& own = *frame.self.population->kind;
  if (!model::isPlacedAgent(*population.kind) || own.unplaced || &own == context.model.world) return false;
  if (mayHaveShape(context, population) || mayHaveShape(context, *frame.self.population)) return false;
  if (space.exclusive) return !frame.together && space.neighbourhood != Neighbourhood::Hexagonal;
  return !frame.together || frame.self.identity == Identity::Actor;
}

void forEachLaneBlock(Frame& frame, const Population& population, Scalar radius,
                      const std::function<void(const LaneBlock&)>& visit) {
  if (frame.context.layout.geometry.exclusive) return forEachRowBlock(frame, population, radius, visit);
  forEachBucketBlock(frame, population, toReal(radius), visit);
}

}  // namespace muster::lowering

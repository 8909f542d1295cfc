#include "interp/lowering/space.hpp"

#include <fmt/format.h>

#include <cmath>

#include "interp/lowering/code.hpp"
#include "interp/runtime/shapes.hpp"
#include "interp/runtime/world.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using Neighbourhood = model::Space::Neighbourhood;

double sizeSetting(Context& context, const Expr& setting) {
  const auto value = lowerConstant(context, setting);
  if (!value)
    throw LoweringError(setting.range,
                        "the size of the space must be worked out from numbers, params and consts alone");
  const double size = toReal(value->scalar()).real();
  if (!(size > 0) || !std::isfinite(size))
    throw LoweringError(setting.range, fmt::format("the size of the space must be above 0, but this is {}", size));
  return size;
}

double cellsAlong(Context& context, const Expr* given, double length, double cellSize) {
  if (given) return sizeSetting(context, *given);
  return std::max(1.0, cellSize > 0 ? std::round(length / cellSize) : std::ceil(length));
}

Scalar shortest(Scalar difference, double size) {
  const Scalar whole = difference.isReal() ? Scalar(size) : Scalar(Word(size));
  const Scalar half = difference.isReal() ? Scalar(size / 2) : Scalar(Word(size / 2));
  return select(difference > half, difference - whole, select(difference < -half, difference + whole, difference));
}

Scalar wrapped(Scalar coordinate, double low, double high) {
  const Variable inside(coordinate);
  if (!coordinate.isReal()) {
    const auto size = Word(high);
    rarely(!isBelow(coordinate, size), [&] { inside.set((coordinate % size + size) % size); });
    return assume(inside.get(), 0, size - 1);
  }
  rarely(!((coordinate >= low) & (coordinate < high)), [&] {
    const Scalar moved = coordinate - floorOf((coordinate - low) / (high - low)) * (high - low);
    // Rounding may land on the far edge, which belongs to the near one.
    inside.set(select((moved >= low) & (moved < high), moved, low));
  });
  return inside.get();
}

Scalar coordinateInside(const runtime::Geometry& space, Scalar coordinate, double low, double high) {
  if (space.grid && coordinate.isReal())
    coordinate = toInt(minimum(maximum(floorOf(coordinate + 0.5), -0x1p62), 0x1p62));
  if (space.wrap) return wrapped(coordinate, low, high);
  if (space.grid) return minimum(maximum(coordinate, 0), Word(high) - 1);
  return minimum(maximum(coordinate, low), high);
}

/// 0.5 in the odd rows of a hexagonal grid, which lie half a cell to the east.
Scalar rowShift(Scalar row) { return toReal(row) * 0.5 - floorOf(toReal(row) * 0.5); }

Scalar squaredLength(Point offset) { return offset.x * offset.x + offset.y * offset.y; }

/// The greatest number whose square root is at most `radius`.
double squaredLimit(double radius) {
  if (!(radius >= 0)) return -1;
  double limit = radius * radius;
  if (!std::isfinite(limit)) return limit;
  while (std::sqrt(limit) > radius) limit = std::nextafter(limit, 0);
  while (std::sqrt(std::nextafter(limit, INFINITY)) <= radius) limit = std::nextafter(limit, INFINITY);
  return limit;
}

Value shapeOf(Context& context, const Instance& agent, const model::Type* type) {
  const runtime::Geometry& space = context.layout.geometry;
  const Place place = placeOf(context, agent);
  const bool cell = agent.population->kind == context.model.cell;
  const Variable shape(place.shape);
  when(place.shape == 0, [&] {
    shape.set(context.readOnlyHost<runtime::rectangleAround>({toReal(place.point.x), toReal(place.point.y),
                                                              cell ? space.cellWidth() : 0.0,
                                                              cell ? space.cellHeight() : 0.0})[0]);
  });
  return {type, {shape.get()}};
}

Value cellValue(Context& context, Scalar cell) { return agentValue(context, {&cellPopulation(context), cell}); }

Value lowerCellAt(Frame& frame, const Expr& call) {
  Context& context = frame.context;
  const Point point = pointOf(lower(frame, *call.operands[0]));
  return some(call.type, cellValue(context, cellAt(context, broughtInside(context, point))),
              liesInside(context, point));
}

}  // namespace

void measureSpace(Context& context) {
  if (!context.model.space) return;
  const model::Space& declared = *context.model.space;
  runtime::Geometry& space = context.layout.geometry;
  space = {declared.grid, declared.wrap, declared.exclusive, declared.neighbourhood};
  if (context.inputs.extent) space.box = *context.inputs.extent;
  if (declared.width) space.box.east = space.box.west + sizeSetting(context, *declared.width);
  if (declared.height) space.box.north = space.box.south + sizeSetting(context, *declared.height);
  if (!(space.width() > 0 && space.height() > 0))
    throw LoweringError(declared.range,
                        "the layers in `like` cover no area, so give the plane a `width` and a `height`");
  const double columns = cellsAlong(context, declared.columns, space.width(), context.inputs.cellSize.x);
  const double rows = cellsAlong(context, declared.rows, space.height(), context.inputs.cellSize.y);
  // A plane's cells take no room until they have attributes, so a wide map needs no lattice of its own.
  const bool used = declared.grid || context.plan.holds({"uses cells"});
  if (columns * rows > double(runtime::kMaximumAgents) && used)
    throw LoweringError(
        declared.range,
        fmt::format("this space has {:.0f} by {:.0f} cells, but the limit is {} in all{}", columns, rows,
                    runtime::kMaximumAgents, declared.grid ? "" : "; give it fewer `columns` and `rows`"));
  space.columns = Word(std::min(columns, double(runtime::kMaximumAgents)));
  space.rows = Word(std::min(rows, double(runtime::kMaximumAgents)));
  if (space.neighbourhood == Neighbourhood::Hexagonal && space.wrap && space.rows % 2 != 0)
    throw LoweringError(
        declared.range,
        fmt::format("a hexagonal grid can wrap only when its height is even, but it is {}", space.rows));
}

const Population& cellPopulation(Context& context) {
  context.plan.note({"uses cells"});
  return *context.populationsOf(context.model.cell).front();
}

const Column& positionColumn(Context& context, const Population& population) {
  const Column& column = columnOf(context, population, {"position"},
                                  context.layout.geometry.grid ? ir::Width::Int32 : ir::Width::Real64, 2);
  context.layout.populations[population.number].position = column.global;
  return column;
}

bool mayHaveShape(Context& context, const Population& population) {
  return context.plan.holds({"shaped"}, {{}, population.kind});
}

const Column& shapeColumn(Context& context, const Population& population) {
  const Column& column =
      columnOf(context, population, {"shape"}, ir::Width::Int64, 1, context.typeOf(model::TypeKind::Shape));
  context.layout.populations[population.number].shape = column.global;
  return column;
}

Value vecValue(Context& context, Point point) {
  return {context.typeOf(model::TypeKind::Vec), {toReal(point.x), toReal(point.y)}};
}

Point positionOf(Context& context, const Instance& agent) {
  const runtime::Geometry& space = context.layout.geometry;
  const model::Kind* kind = agent.population->kind;
  if (kind == context.model.cell) return cellCentre(context, latticePointOfCell(context, agent.slot));
  if (kind->unplaced || kind == context.model.world) {
    fail("{agent} is unplaced, so it has no position", {handleOf(agent)});
    return space.grid ? Point{0, 0} : Point{0.0, 0.0};
  }
  const Column& column = positionColumn(context, *agent.population);
  const Point point{load(addressIn(context, column, agent.slot, 0)), load(addressIn(context, column, agent.slot, 1))};
  return space.grid ? Point{assume(point.x, 0, space.columns - 1), assume(point.y, 0, space.rows - 1)} : point;
}

Place placeOf(Context& context, const Instance& agent) {
  Place place{positionOf(context, agent), 0, agentValue(context, agent)};
  if (mayHaveShape(context, *agent.population))
    place.shape = load(addressIn(context, shapeColumn(context, *agent.population), agent.slot));
  return place;
}

Place placeOf(Frame& frame, const Value& agentOrVec) {
  Context& context = frame.context;
  const runtime::Geometry& space = context.layout.geometry;
  if (agentOrVec.type->kind == model::TypeKind::Vec) {
    const Point point = pointOf(agentOrVec);
    if (!space.wrap) return {point};
    return {{wrapped(point.x, space.box.west, space.box.east), wrapped(point.y, space.box.south, space.box.north)}};
  }
  const Scalar zero = space.grid ? Scalar(0) : Scalar(0.0);
  Place place{{zero, zero}, 0, agentOrVec};
  if (agentOrVec.words[0].isConstant()) {
    dispatch(context, agentOrVec, [&](const Instance& agent) { place = placeOf(context, agent); });
    return place;
  }
  const Variable x(zero), y(zero), shape(Scalar(0));
  bool shaped = false;
  dispatch(context, agentOrVec, [&](const Instance& agent) {
    const Place each = placeOf(context, agent);
    x.set(each.point.x);
    y.set(each.point.y);
    shape.set(each.shape);
    shaped |= !each.shape.is(0);
  });
  return {{x.get(), y.get()}, shaped ? shape.get() : Scalar(0), agentOrVec};
}

Scalar isCentre(const Place& centre, const Value& agent) {
  if (!centre.agent) return false;
  return (centre.agent->words[0] == agent.words[0]) & (centre.agent->words[1] == agent.words[1]);
}

Point latticePoint(Context& context, Point point) {
  const runtime::Geometry& space = context.layout.geometry;
  context.plan.note({"uses cells"});
  if (space.grid) return point.x.isReal() ? broughtInside(context, point) : point;
  const auto along = [](Scalar at, double low, double size, Word count) {
    return assume(toInt(minimum(maximum((at - low) / size, 0), double(count - 1))), 0, count - 1);
  };
  return {along(point.x, space.box.west, space.cellWidth(), space.columns),
          along(point.y, space.box.south, space.cellHeight(), space.rows)};
}

Scalar cellAt(Context& context, Point point) {
  const Point lattice = latticePoint(context, point);
  return lattice.y * context.layout.geometry.columns + lattice.x;
}

Point cellCentre(Context& context, Point lattice) {
  const runtime::Geometry& space = context.layout.geometry;
  if (space.grid) return lattice;
  return {(toReal(lattice.x) + 0.5) * space.cellWidth() + space.box.west,
          (toReal(lattice.y) + 0.5) * space.cellHeight() + space.box.south};
}

Point latticePointOfCell(Context& context, Scalar cell) {
  const runtime::Geometry& space = context.layout.geometry;
  const Scalar row = assume(cell, 0, space.cells() - 1) / space.columns;
  return {assume(cell - row * space.columns, 0, space.columns - 1), row};
}

Scalar liesInside(Context& context, Point point) {
  const runtime::Geometry& space = context.layout.geometry;
  const auto covers = [&](Scalar at, double low, double high) {
    if (space.wrap) return isFinite(at);
    if (space.grid) return (at + 0.5 >= low) & (at + 0.5 < high);
    // Rounding can put the centre of a shape that lies along the border just beyond it.
    const double slack = 1e-12 * std::max(std::abs(low), std::abs(high));
    return (at >= low - slack) & (at <= high + slack);
  };
  return covers(point.x, space.box.west, space.box.east) & covers(point.y, space.box.south, space.box.north);
}

Point broughtInside(Context& context, Point point) {
  const runtime::Geometry& space = context.layout.geometry;
  return {coordinateInside(space, point.x, space.box.west, space.box.east),
          coordinateInside(space, point.y, space.box.south, space.box.north)};
}

Point nearestPoint(Context& context, const Place& place, Point to) {
  if (place.shape.is(0)) return place.point;
  const Variable x(toReal(place.point.x)), y(toReal(place.point.y));
  when(place.shape != 0, [&] {
    const Scalars nearest =
        context.readOnlyHost<runtime::nearestPointOfShape>({place.shape, toReal(to.x), toReal(to.y)});
    x.set(nearest[0]);
    y.set(nearest[1]);
  });
  return {x.get(), y.get()};
}

Point offsetBetween(Context& context, Point from, Point to) {
  const runtime::Geometry& space = context.layout.geometry;
  const Point direct{to.x - from.x, to.y - from.y};
  return space.wrap ? Point{shortest(direct.x, space.width()), shortest(direct.y, space.height())} : direct;
}

Point offsetBetween(Context& context, const Place& from, const Place& to) {
  const Point end = nearestPoint(context, to, from.point);
  return offsetBetween(context, nearestPoint(context, from, end), end);
}

Scalar lengthOf(Context& context, Point from, Point offset) {
  const runtime::Geometry& space = context.layout.geometry;
  if (!space.grid) return squareRoot(squaredLength(offset));
  const Scalar rows = absolute(offset.y);
  if (space.neighbourhood == Neighbourhood::Moore) return toReal(maximum(absolute(offset.x), rows));
  if (space.neighbourhood == Neighbourhood::VonNeumann) return toReal(absolute(offset.x) + rows);
  Scalar across = offset.x + (rowShift(from.y + offset.y) - rowShift(from.y));
  if (space.wrap) across = shortest(across, space.width());
  return maximum(toReal(rows), absolute(across) + rows * 0.5);
}

Scalar distanceBetween(Context& context, const Place& from, const Place& to) {
  const auto betweenPoints = [&] { return lengthOf(context, from.point, offsetBetween(context, from, to)); };
  if (from.shape.is(0) || to.shape.is(0)) return betweenPoints();
  const Variable distance(ir::Type::Real);
  branch((from.shape != 0) & (to.shape != 0),
         [&] { distance.set(context.readOnlyHost<runtime::distanceBetweenShapes>({from.shape, to.shape})[0]); },
         [&] { distance.set(betweenPoints()); });
  return distance.get();
}

Scalar isWithin(Context& context, Point from, Point offset, Scalar radius) {
  if (context.layout.geometry.grid || !radius.isConstant()) return lengthOf(context, from, offset) <= radius;
  return squaredLength(offset) <= squaredLimit(toReal(radius).real());
}

Scalar isWithin(Context& context, const Place& from, const Place& to, Scalar radius) {
  if (!from.shape.is(0) && !to.shape.is(0)) return distanceBetween(context, from, to) <= radius;
  return isWithin(context, from.point, offsetBetween(context, from, to), radius);
}

std::optional<Value> lowerSpatial(Frame& frame, const Expr& call) {
  Context& context = frame.context;
  const auto operand = [&](std::size_t place) { return lower(frame, *call.operands[place]); };
  if (call.text() == "cell_at") return lowerCellAt(frame, call);
  if (call.text() == "position") return vecValue(context, placeOf(frame, operand(0)).point);
  if (call.text() == "shape")
    return dispatchValue(context, operand(0), call.type,
                         [&](const Instance& agent) { return shapeOf(context, agent, call.type); });
  if (call.text() == "cell") {
    const Value agent = operand(0);
    return agent.type->agent == context.model.cell ? agent
                                                   : cellValue(context, cellAt(context, placeOf(frame, agent).point));
  }
  if (call.text() != "distance" && call.text() != "offset") return std::nullopt;
  const Place from = placeOf(frame, operand(0)), to = placeOf(frame, operand(1));
  if (call.text() == "offset") return vecValue(context, offsetBetween(context, from, to));
  return Value{call.type, {distanceBetween(context, from, to)}};
}

}  // namespace muster::lowering

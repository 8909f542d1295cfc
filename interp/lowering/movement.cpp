#include <fmt/format.h>

#include "interp/lowering/code.hpp"
#include "interp/lowering/indexes.hpp"
#include "interp/lowering/nearby.hpp"
#include "interp/runtime/shapes.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::lowering {
namespace {

/// Holds the positions that agents take when a `together` phase ends.
const Column& plannedColumn(Context& context, const model::Phase& phase, const Population& population) {
  context.plan.note({"moved together", &phase}, {{}, nullptr, nullptr, population.number});
  return copyBeforePhase(context, phase, positionColumn(context, population));
}

void storePoint(Context& context, const Column& column, Scalar slot, Point point) {
  store(addressIn(context, column, slot, 0), point.x);
  store(addressIn(context, column, slot, 1), point.y);
}

Point loadPoint(Context& context, const Column& column, Scalar slot) {
  return {load(addressIn(context, column, slot, 0)), load(addressIn(context, column, slot, 1))};
}

/// A shape cannot change, but one that is only a point is given up for the position.
void leaveShape(Context& context, const Instance& agent) {
  if (!mayHaveShape(context, *agent.population)) return;
  const Address address = addressIn(context, shapeColumn(context, *agent.population), agent.slot);
  const Scalar shape = load(address);
  when(shape != 0, [&] {
    failIf(!context.readOnlyHost<runtime::isPointShape>({shape})[0], "{agent} is a line or an area, so it cannot move",
           {handleOf(agent)});
    store(address, 0);
  });
}

void relocate(Context& context, const Instance& agent, Point to) {
  leaveShape(context, agent);
  moveInIndexes(context, agent, to,
                [&] { storePoint(context, positionColumn(context, *agent.population), agent.slot, to); });
}

void wanderOnPlane(Frame& frame, const Instance& agent, Point from) {
  // A point drawn from a disc gives a direction without a sine.
  const ir::Label again = newLabel();
  placeLabel(again);
  const Scalar x = drawFraction(frame.context) * 2 - 1, y = drawFraction(frame.context) * 2 - 1;
  const Scalar squared = x * x + y * y;
  jumpUnless((squared <= 1) & (squared > 0x1p-20), again);
  const Scalar length = squareRoot(squared);
  moveTo(frame, agent, {from.x + x / length, from.y + y / length});
}

/// The square of the straight line between two points of a grid.
Scalar gapBetween(Context& context, Point from, Point to) {
  const Point offset = offsetBetween(context, from, to);
  if (context.layout.geometry.neighbourhood != model::Space::Neighbourhood::Hexagonal)
    return toReal(offset.x) * toReal(offset.x) + toReal(offset.y) * toReal(offset.y);
  const Scalar across = offset.x + ((toInt(floorOf(toReal(to.y) + 0.5)) & 1) - (from.y & 1)) * 0.5;
  return across * across + toReal(offset.y) * toReal(offset.y) * 0.75;
}

Point walkToward(Context& context, Point from, Point goal, Scalar moves) {
  const Variable x(from.x), y(from.y), left(moves), gap(gapBetween(context, from, goal));
  loopWhile([&] { return left.get() >= 1; },
            [&] {
              const Point here{x.get(), y.get()};
              const Scalar before = gap.get();
              forRange(0, directionCount(context), [&](Scalar direction) {
                const Point next = broughtInside(context, stepInDirection(context, here, direction));
                const Scalar after = gapBetween(context, next, goal), nearer = after < gap.get();
                x.set(select(nearer, next.x, x.get()));
                y.set(select(nearer, next.y, y.get()));
                gap.set(minimum(after, gap.get()));
              });
              left.set(select(gap.get() < before, left.get() - 1, 0.0));
            });
  return {x.get(), y.get()};
}

void moveToward(Frame& frame, const Instance& agent, const Place& goal, Scalar distance) {
  Context& context = frame.context;
  const Point from = plannedPosition(frame, agent);
  if (context.layout.geometry.grid) return moveTo(frame, agent, walkToward(context, from, goal.point, distance));
  const Point offset = offsetBetween(context, Place{from}, goal);
  const Scalar length = lengthOf(context, from, offset);
  when(length > 0, [&] {
    // Arriving gives the goal's own position, free of rounding.
    const Scalar arrives = (distance >= length) & (goal.shape == 0), share = minimum(distance / length, 1);
    moveTo(frame, agent,
           {select(arrives, goal.point.x, from.x + offset.x * share),
            select(arrives, goal.point.y, from.y + offset.y * share)});
  });
}

}  // namespace

Point plannedPosition(Frame& frame, const Instance& agent) {
  const model::Kind& kind = *agent.population->kind;
  if (!frame.together || !model::isPlacedAgent(kind)) return positionOf(frame.context, agent);
  return loadPoint(frame.context, plannedColumn(frame.context, *frame.together, *agent.population), agent.slot);
}

void moveTo(Frame& frame, const Instance& agent, Point target) {
  Context& context = frame.context;
  const model::Kind& kind = *agent.population->kind;
  if (!model::isPlacedAgent(kind)) return fail("{agent} cannot move", {handleOf(agent)});
  if (agent.identity != Identity::Actor)
    failIf((lifeOf(context, agent) & runtime::kVisibleBit) == 0, "{agent} has been removed, so it cannot move",
           {handleOf(agent)});
  if (target.x.isReal())
    failIf(!(isFinite(target.x) & isFinite(target.y)), "nothing can move to vec({real}, {real}), which is no place",
           {target.x, target.y});
  const Point to = broughtInside(context, target);
  if (frame.together)
    return storePoint(context, plannedColumn(context, *frame.together, *agent.population), agent.slot, to);
  // An agent that is running its `stop` has left the indexes already.
  const bool mayBeStopping = context.plan.holds({"has stop code"}, {{}, &kind});
  branch(
      mayBeStopping ? isVisible(context, agent) : Scalar(true), [&] { relocate(context, agent, to); },
      [&] { storePoint(context, positionColumn(context, *agent.population), agent.slot, to); });
}

void wander(Frame& frame, const Instance& agent) {
  Context& context = frame.context;
  const Point from = plannedPosition(frame, agent);
  if (!context.layout.geometry.grid) return wanderOnPlane(frame, agent, from);
  const Point to = stepInDirection(context, from, drawBelow(context, directionCount(context)));
  if (!context.layout.geometry.exclusive) return moveTo(frame, agent, to);
  when(!isOccupied(context, cellAt(context, broughtInside(context, to))), [&] { moveTo(frame, agent, to); });
}

void completeMoves(Context& context, const model::Phase& phase) {
  for (const Key& moved : context.plan.members({"moved together", &phase})) {
    const Population& population = context.populations[moved.number];
    forEachInstance(context, population, [&](const Instance& agent) {
      const Point to = loadPoint(context, plannedColumn(context, phase, population), agent.slot),
                  from = positionOf(context, agent);
      when((to.x != from.x) | (to.y != from.y), [&] { relocate(context, agent, to); });
    });
  }
}

Point randomPosition(Frame& frame) {
  Context& context = frame.context;
  const runtime::Geometry& space = context.layout.geometry;
  if (space.exclusive) {
    failIf(vacantCount(context) == 0, "there is no vacant cell for a new agent: all {int} are occupied",
           {space.cells()});
    const Variable chosen(Scalar(0));
    pickVacantCell(frame, [&](const Instance& cell) { chosen.set(cell.slot); });
    return latticePointOfCell(context, chosen.get());
  }
  if (space.grid) return {drawBelow(context, space.columns), drawBelow(context, space.rows)};
  return {drawFraction(context) * space.width() + space.box.west,
          drawFraction(context) * space.height() + space.box.south};
}

void lowerMove(Frame& frame, const model::Expr& call) {
  const Value mover = lower(frame, *call.operands[0]);
  const auto forMover = [&](const std::function<void(const Instance&)>& move) { dispatch(frame.context, mover, move); };
  if (call.text() == "wander") return forMover([&](const Instance& agent) { wander(frame, agent); });
  const Value argument = lower(frame, *call.operands[1]);
  if (call.text() == "move_by") {
    return forMover([&](const Instance& agent) {
      const Point from = plannedPosition(frame, agent);
      moveTo(frame, agent, {from.x + argument.words[0], from.y + argument.words[1]});
    });
  }
  if (call.text() == "move_toward") {
    const Scalar distance = lower(frame, *call.operands[2]).scalar();
    const Place goal = placeOf(frame, argument);
    return forMover([&](const Instance& agent) { moveToward(frame, agent, goal, distance); });
  }
  if (argument.type->kind == model::TypeKind::None) return;
  const bool optional = argument.type->kind == model::TypeKind::Optional;
  when(optional ? isPresent(argument) : Scalar(true), [&] {
    const Value target = optional ? unwrapped(argument) : argument;
    const Point to = target.type->kind == model::TypeKind::Vec ? pointOf(target) : placeOf(frame, target).point;
    forMover([&](const Instance& agent) { moveTo(frame, agent, to); });
  });
}

}  // namespace muster::lowering

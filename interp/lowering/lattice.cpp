#include "interp/lowering/lattice.hpp"

#include "interp/lowering/attributes.hpp"
#include "interp/runtime/references.hpp"

namespace muster::lowering {
namespace {

/// Past this many instructions a function's loops over neighbours are no longer unrolled.
constexpr std::size_t kUnrollingBudget = 600;
constexpr double kWidestUnrolled = 3;
/// Its members are the distances.
const Key kCellsLookAround{"cells look around"};

/// How far from every edge an inland cell is, or 0 when none is taken for one.
Word inlandMargin(Context& context) {
  const runtime::Geometry& space = context.layout.geometry;
  Word margin = 0;
  for (const Key& distance : context.plan.members(kCellsLookAround))
    if (2 * distance.number < std::min(space.columns, space.rows)) margin = std::max(margin, distance.number);
  return context.uses("inland-cells") ? margin : 0;
}

/// Gives how many slots away the neighbour in one direction is, and whether it exists. Intervals fold most of this.
std::pair<Scalar, Scalar> stepFrom(Context& context, Point from, Scalar direction) {
  const runtime::Geometry& space = context.layout.geometry;
  const Point start{0, space.neighbourhood == model::Space::Neighbourhood::Hexagonal ? from.y & 1 : Scalar(0)};
  const Point to = stepInDirection(context, start, direction);
  Scalar exists = true;
  const auto along = [&](Scalar place, Scalar step, Word count) {
    const Scalar before = place + step < 0, past = place + step >= count;
    if (space.wrap) return step + select(before, count, select(past, -count, 0));
    exists = exists & !before & !past;
    return step;
  };
  const Scalar across = along(from.x, to.x, space.columns), up = along(from.y, to.y - start.y, space.rows);
  return {up * space.columns + across, exists};
}

}  // namespace

bool isInland(const Frame& frame, const Instance& agent) {
  return frame.self.inland && agent.population == frame.self.population &&
         agent.slot.operand == frame.self.slot.operand;
}

void forEachNeighbour(Frame& frame, const Value& agent, const VisitInstance& visit) {
  Context& context = frame.context;
  const runtime::Geometry& space = context.layout.geometry;
  const Population& cells = cellPopulation(context);
  const bool isCell = agent.type->agent == context.model.cell;
  if (frame.self.population == &cells && isCell) context.plan.note(kCellsLookAround, {.number = 1});
  Point from =
      isCell ? latticePointOfCell(context, agent.words[1]) : latticePoint(context, placeOf(frame, agent).point);
  const Scalar ownCell = isCell ? agent.words[1] : from.y * space.columns + from.x;
  if (isCell && isInland(frame, {&cells, ownCell}))
    from = {assume(from.x, 1, space.columns - 2), assume(from.y, 1, space.rows - 2)};
  // In so narrow a ring, several directions lead to one cell.
  const bool narrow = space.wrap && std::min(space.columns, space.rows) < 3;
  const auto visitDirection = [&](Scalar direction) {
    const std::pair step = stepFrom(context, from, direction);
    when(step.second, [&] {
      const ir::Label skip = newLabel();
      if (narrow) {
        jumpIf(step.first == 0, skip);
        forRange(0, direction,
                 [&](Scalar earlier) { jumpIf(stepFrom(context, from, earlier).first == step.first, skip); });
      }
      visit({&cells, assume(ownCell + step.first, 0, space.cells() - 1),
             agent.identity == Identity::Actor ? Identity::Other : Identity::Unknown});
      placeLabel(skip);
    });
  };
  if (Builder::current().function.code.size() > kUnrollingBudget || !context.uses("unroll-neighbours"))
    return forRange(0, directionCount(context), visitDirection);
  for (int direction = 0; direction < directionCount(context); ++direction) visitDirection(direction);
}

bool visitsCellsInland(Frame& frame, const Place& centre, Scalar radius, const VisitInstance& visit) {
  Context& context = frame.context;
  const runtime::Geometry& space = context.layout.geometry;
  const Population& cells = cellPopulation(context);
  if (!space.grid || space.neighbourhood == model::Space::Neighbourhood::Hexagonal || frame.self.population != &cells ||
      !centre.agent || centre.agent->type->agent != context.model.cell || !radius.isConstant() ||
      !(toReal(radius).real() >= 1 && toReal(radius).real() < kWidestUnrolled + 1))
    return false;
  const auto moves = Word(toReal(radius).real());
  const Scalar ownCell = centre.agent->words[1];
  context.plan.note(kCellsLookAround, {.number = moves});
  if (!isInland(frame, {&cells, ownCell}) || moves > inlandMargin(context) ||
      Builder::current().function.code.size() > kUnrollingBudget)
    return false;
  for (Word up = -moves; up <= moves; ++up) {
    const Word half = space.neighbourhood == model::Space::Neighbourhood::Moore ? moves : moves - std::abs(up);
    for (Word across = -half; across <= half; ++across)
      if (up != 0 || across != 0)
        visit({&cells, assume(ownCell + (up * space.columns + across), 0, space.cells() - 1),
               centre.agent->identity == Identity::Actor ? Identity::Other : Identity::Unknown});
  }
  return true;
}

void forEachSlot(Context& context, const Population& population, Scalar begin, Scalar end, const VisitInstance& visit) {
  const runtime::Geometry& space = context.layout.geometry;
  const Word margin = population.kind == context.model.cell ? inlandMargin(context) : 0;
  if (margin == 0) return forRange(begin, end, [&](Scalar slot) { visit({&population, slot}); });
  const Variable next(begin);
  const auto takeRun = [&] {
    const Scalar first = assume(next.get(), 0, space.cells() - 1);
    const Point at = latticePointOfCell(context, first);
    const auto inland = [&] {
      const Scalar stop = minimum(end, first - at.x + (space.columns - margin));
      forRange(first, stop, [&](Scalar slot) { visit({&population, slot, Identity::Unknown, true}); });
      next.set(stop);
    };
    const auto edge = [&] {
      visit({&population, first});
      next.set(first + 1);
    };
    branch(isBelow(at.x - margin, space.columns - 2 * margin) & isBelow(at.y - margin, space.rows - 2 * margin), inland,
           edge);
  };
  loopWhile([&] { return next.get() < end; }, takeRun);
}

void offerToSwap(Frame& frame, const Column& column) {
  Context& context = frame.context;
  // A debugger looks at cells whose turns have yet to come.
  if (context.options.debugging || !context.options.traps.empty()) return;
  if (column.population->kind != context.model.cell || !column.type || runtime::isCollected(*column.type) ||
      !context.uses("swap-columns"))
    return;
  context.plan.note({"swapped"}, column.key);
  context.plan.note({"swapped", frame.together}, column.key);
}

void restoreOwnRows(Context& context, const model::Phase& phase, const Instance& agent) {
  if (agent.population->kind != context.model.cell) return;
  for (const Key& key : context.plan.members({"swapped", &phase})) {
    const Column& column =
        attributeColumn(context, *agent.population, *static_cast<const model::Attribute*>(key.subject));
    const Column& earlier = copyBeforePhase(context, phase, column);
    for (int word = 0; word < column.words; ++word)
      store(addressIn(context, column, agent.slot, word), load(addressIn(context, earlier, agent.slot, word)));
  }
}

}  // namespace muster::lowering

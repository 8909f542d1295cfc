// The spatial profile, after DSL3S (de Sousa and da Silva 2016). Its tags are declared in lang/library.
#include <fmt/format.h>

#include <algorithm>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/indexes.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/nearby.hpp"
#include "interp/lowering/schedule.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "interp/runtime/attraction.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
namespace {

using model::Attribute;
using model::Expr;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// One built-in stereotype on one agent.
struct Rule {
  Frame& frame;
  Instance agent;
  const Part& part;

  const Attribute& tag(std::string_view name) const {
    return *model::findMember(part.application->stereotype, &model::Kind::attributes, name);
  }
  bool has(std::string_view name) const { return tagExpression(part, name) != nullptr; }
  Scalar read(std::string_view name) const { return readAttribute(frame, agent, tag(name), &part).words.back(); }
  void write(std::string_view name, Scalar number) const {
    writeAttribute(frame, agent, tag(name), {tag(name).type, {number}}, &part);
  }
  Scalar readOr(std::string_view name, Scalar fallback) const { return has(name) ? read(name) : fallback; }
};

/// An instance that a `source` tag names.
struct Source {
  Instance agent;
  const Attribute* attribute;
  const Part* supply;
};

Scalar valueOf(Frame& frame, const Source& source) {
  return toReal(readAttribute(frame, source.agent, *source.attribute).scalar());
}

void forEachRule(Frame& frame, const Instance& agent, std::string_view name,
                 const std::function<bool(const Part&)>& included, const std::function<void(const Rule&)>& body) {
  for (const Part& part : agent.population->parts) {
    if (!isBuiltIn(part, name) || !included(part)) continue;
    const At at(part.application->range);
    when(isPartActive(frame, agent, part), [&] { body({frame, agent, part}); });
  }
}

/// On a plane a cell counts as its whole square, but a scope of 0 finds only the one underfoot.
void forEachCellInScope(Frame& frame, const Place& centre, Scalar scope, const VisitInstance& visit) {
  Context& context = frame.context;
  const runtime::Geometry& space = context.layout.geometry;
  const Population& cells = cellPopulation(context);
  const auto around = [&] {
    if (space.grid) return forEachWithin(frame, cells, Place{centre.point}, scope, visit);
    forEachCellAround(context, centre, scope, [&](Point lattice) {
      const Point offset = offsetBetween(context, centre, Place{cellCentre(context, lattice)});
      const Point gap{maximum(absolute(offset.x) - space.cellWidth() / 2, 0),
                      maximum(absolute(offset.y) - space.cellHeight() / 2, 0)};
      when(isWithin(context, centre.point, gap, scope),
           [&] { visit({&cells, lattice.y * space.columns + lattice.x}); });
    });
  };
  branch((scope == 0) & (centre.shape == 0), [&] { visit({&cells, cellAt(context, centre.point)}); }, around);
}

void forEachSource(const Rule& rule, const Place& centre, Scalar scope,
                   const std::function<void(const Source&)>& visit) {
  Frame& frame = rule.frame;
  Context& context = frame.context;
  const Expr& named = *tagExpression(rule.part, "source");
  const auto* attribute = static_cast<const Attribute*>(named.symbol());
  if (named.op != model::Op::Column) return visit({worldInstance(context), attribute, nullptr});
  for (const Population* population : context.populationsOf(named.kind())) {
    const Part* supply = nullptr;
    if (named.symbol()->symbolKind == model::SymbolKind::Application) {
      for (const Part& part : population->parts)
        if (isBuiltIn(part, "Supply") &&
            (part.application == named.symbol() ||
             (!part.late && !named.symbol()->name.empty() && part.application->name == named.symbol()->name)))
          supply = &part;
      if (!supply) continue;
      attribute = &namedAttribute(*supply, "of");
    }
    const auto found = [&](const Instance& agent) {
      when(supply ? hasPart(frame, agent, *supply) : Scalar(true), [&] { visit({agent, attribute, supply}); });
    };
    if (population->kind == context.model.cell) {
      forEachCellInScope(frame, centre, scope, found);
    } else if (!population->kind->unplaced) {
      forEachWithin(frame, *population, centre, scope, found);
    }
  }
}

void perish(const Rule& rule) {
  const Scalar value = rule.read("on");
  const Scalar low = rule.has("at_most") ? value <= rule.read("at_most") : Scalar(false);
  const Scalar high = rule.has("at_least") ? value >= rule.read("at_least") : Scalar(false);
  rule.frame.context.plan.note({"perishable"}, {{}, nullptr, nullptr, rule.agent.population->number});
  when(low | high, [&] { markAgent(rule.frame.context, rule.agent); });
}

/// What an int attribute cannot hold of an amount is left where it is.
Scalar wholeIfNeeded(Scalar amount, const Attribute& a, const Attribute& b) {
  return a.type->kind == model::TypeKind::Int || b.type->kind == model::TypeKind::Int ? floorOf(amount) : amount;
}

void harvest(const Rule& rule) {
  Frame& frame = rule.frame;
  const Variable allowance(rule.readOr("max_intake", 0.0));
  forEachSource(rule, placeOf(frame.context, rule.agent), rule.read("scope"), [&](const Source& source) {
    const Scalar value = valueOf(frame, source);
    Scalar amount =
        maximum(rule.has("percent") ? value * (rule.read("percent") / 100) : minimum(rule.read("amount"), value), 0);
    const std::optional<Rule> supply =
        source.supply ? std::optional(Rule{frame, source.agent, *source.supply}) : std::nullopt;
    if (supply && supply->has("max_supply")) amount = minimum(amount, supply->read("max_supply"));
    if (rule.has("max_intake")) amount = minimum(amount, allowance.get());
    amount = wholeIfNeeded(amount, *source.attribute, namedAttribute(rule.part, "into"));
    allowance.set(allowance.get() - amount);
    rule.write("into", rule.read("into") + amount);
    const Scalar impact = supply && supply->has("max_impact") ? supply->read("max_impact") : amount;
    const bool onlySenses = impact.isConstant() && impact.real() == 0;
    if (!onlySenses)
      writeNumber(frame, source.agent, *source.attribute,
                  value - wholeIfNeeded(minimum(amount, impact), *source.attribute, *source.attribute));
    forEachRule(frame, source.agent, "Perish", [](const Part& /*part*/) { return true; }, perish);
  });
}

/// Queues a birth for the end of the step. On an exclusive grid it needs a vacant cell: `anywhere`, or its own.
void bear(Frame& frame, const Population& population, const Key& key, std::vector<Value> values, const Attribute* given,
          bool anywhere) {
  frame.context.plan.note({"has births"});
  if (frame.together) frame.context.plan.note({"one thread", frame.together});
  defer(frame, runtime::Queue::Step, key, values,
        [&population, given, anywhere](Frame& world, const std::vector<Value>& passed) {
          Context& context = world.context;
          Birth birth{pointOf(passed[0])};
          if (given) birth.values.emplace_back(given, passed[1]);
          Scalar fits = true;
          if (context.layout.geometry.exclusive && !population.kind->unplaced) {
            fits = anywhere ? vacantCount(context) > 0 : !isOccupied(context, cellAt(context, pointOf(passed[0])));
            if (anywhere) birth.position.reset();
          }
          when(fits, [&] { construct(world, population, birth); });
        });
}

void replicate(const Rule& rule) {
  Context& context = rule.frame.context;
  const Population& population = *rule.agent.population;
  const Scalar value = rule.read("on");
  const Scalar high = rule.has("above") ? value > rule.read("above") : Scalar(false);
  const Scalar low = rule.has("below") ? value < rule.read("below") : Scalar(false);
  when(high | low, [&] {
    const Attribute& attribute = namedAttribute(rule.part, "on");
    const Point at = population.kind->unplaced ? Point{0.0, 0.0} : positionOf(context, rule.agent);
    bear(rule.frame, population, {"replicate", rule.part.application, population.kind},
         {vecValue(context, at), numberFor(attribute, rule.read("inheritance"))}, &attribute, true);
    rule.write("on", value - rule.read("toll"));
  });
}

void addCandidates(const Rule& rule) {
  Frame& frame = rule.frame;
  Context& context = frame.context;
  Place mover = placeOf(context, rule.agent);
  mover.agent.reset();
  const Scalar weight = rule.read("weight");
  forEachSource(rule, mover, rule.read("scope"), [&](const Source& source) {
    const Place place = placeOf(context, source.agent);
    const Point target = nearestPoint(context, place, mover.point);
    context.readOnlyHost<runtime::addCandidate>({toReal(target.x), toReal(target.y), weight * valueOf(frame, source),
                                                 place.shape, source.agent.population->kind == context.model.cell});
  });
}

void wanderByProfile(Frame& frame) {
  Context& context = frame.context;
  const runtime::Geometry& space = context.layout.geometry;
  if (space.grid) return wander(frame, frame.self);
  const auto stride = [&] {
    const Scalar first = drawFraction(context);
    return (first - drawFraction(context)) * std::max(space.cellWidth(), space.cellHeight());
  };
  const Point from = positionOf(context, frame.self);
  moveTo(frame, frame.self, {from.x + stride(), from.y + stride()});
}

/// Each way to decide a Move goes to `end`, unless the agent is free to wander.
void jumpTo(Frame& frame, Point target, ir::Label end) {
  Context& context = frame.context;
  if (context.layout.geometry.exclusive) jumpIf(isOccupied(context, cellAt(context, target)), end);
  moveTo(frame, frame.self, target);
  jump(end);
}

/// Cells do not overlap, so with one Move over them each scores its own worth, and no candidate need be kept.
void climb(const Rule& rule, ir::Label end) {
  Frame& frame = rule.frame;
  Context& context = frame.context;
  const Place mover{positionOf(context, rule.agent)};
  const Scalar weight = rule.read("weight"), scope = rule.read("scope"), underfoot = cellAt(context, mover.point);
  const Variable best(-kInfinity), staying(Scalar(0.0)), chosen(Scalar(0)), equals(Scalar(0));
  forEachSource(rule, mover, scope, [&](const Source& source) {
    const Scalar worth = weight * valueOf(frame, source), better = worth > best.get();
    failIf(!isFinite(worth), runtime::kWorthIsNotFinite);
    staying.set(select(source.agent.slot == underfoot, worth, staying.get()));
    equals.set(select(better, 1, equals.get() + (worth == best.get())));
    chosen.set(select(better, source.agent.slot, chosen.get()));
    best.set(maximum(worth, best.get()));
  });
  if (rule.has("stop")) jumpIf(best.get() >= rule.read("stop"), end);
  when(best.get() > staying.get(), [&] {
    const Variable toPass(drawBelow(context, equals.get()));
    when(toPass.get() > 0, [&] {
      forEachSource(rule, mover, scope, [&](const Source& source) {
        const Scalar isBest = weight * valueOf(frame, source) == best.get();
        chosen.set(select(isBest & (toPass.get() == 0), source.agent.slot, chosen.get()));
        toPass.set(toPass.get() - isBest);
      });
    });
    jumpTo(frame, cellCentre(context, latticePointOfCell(context, chosen.get())), end);
  });
}

void weighCandidates(Frame& frame, const std::function<bool(const Part&)>& included, ir::Label end) {
  Context& context = frame.context;
  const Variable stop(kInfinity);
  forEachRule(frame, frame.self, "Move", included, [&](const Rule& rule) {
    addCandidates(rule);
    stop.set(minimum(stop.get(), rule.readOr("stop", kInfinity)));
  });
  const Point from = positionOf(context, frame.self);
  const Scalar decision = context.readOnlyHost<runtime::decideMove>({toReal(from.x), toReal(from.y), stop.get()})[0];
  when(decision == runtime::MoveDecision::Jump, [&] {
    const Scalars target = context.readOnlyHost<runtime::decidedTarget>();
    jumpTo(frame, {target[0], target[1]}, end);
  });
  jumpIf(decision != runtime::MoveDecision::Nothing, end);
}

/// All the Moves of an agent make one decision.
void move(Frame& frame, const std::function<bool(const Part&)>& included) {
  Context& context = frame.context;
  const ir::Label end = newLabel();
  std::vector<const model::Kind*> sources;
  for (const Part& part : frame.self.population->parts)
    if (isBuiltIn(part, "Move") && included(part)) sources.push_back(tagExpression(part, "source")->kind());
  // Where the space wraps, cells are not met in the order in which ties are drawn.
  if (sources == std::vector<const model::Kind*>{context.model.cell} && !context.layout.geometry.wrap &&
      !mayHaveShape(context, *frame.self.population) && context.uses("climb-cells")) {
    forEachRule(frame, frame.self, "Move", included, [&](const Rule& rule) { climb(rule, end); });
  } else if (!sources.empty()) {
    weighCandidates(frame, included, end);
  }
  forEachRule(frame, frame.self, "Wander", included, [&](const Rule& /*rule*/) {
    wanderByProfile(frame);
    jump(end);
  });
  placeLabel(end);
}

/// How far a source's value lies between its attribute's bounds, from 0 to 1.
Scalar fractionOf(Frame& frame, const Source& source) {
  const model::Bounds& bounds = source.attribute->bounds;
  if (!bounds.low || !bounds.high) return 1.0;
  Frame own = frameFor(frame, source.agent);
  const Scalar low = toReal(lower(own, *bounds.low).scalar()), high = toReal(lower(own, *bounds.high).scalar());
  return select(high == low, 1.0, (valueOf(frame, source) - low) / (high - low));
}

/// In percent.
Scalar emergenceWeight(const Rule& rule, Point centre) {
  const Variable sum(Scalar(0.0));
  const bool byChance = rule.has("probability");
  forEachSource(rule, Place{centre}, rule.read("scope"), [&](const Source& source) {
    sum.set(sum.get() + (byChance ? fractionOf(rule.frame, source) : valueOf(rule.frame, source)));
  });
  if (byChance) return sum.get() * rule.read("probability");
  return select((sum.get() >= rule.readOr("at_least", -kInfinity)) & (sum.get() <= rule.readOr("at_most", kInfinity)),
                101.0, -1.0);
}

void emergeAt(Frame& frame, const Population& population, const std::vector<const Part*>& parts, Scalar cell) {
  Context& context = frame.context;
  const Point centre = cellCentre(context, latticePointOfCell(context, cell));
  const ir::Label end = newLabel();
  forEachHere(frame, population, Place{centre}, [&](const Instance& /*agent*/) { jump(end); });
  Scalar total = 0.0;
  for (const Part* part : parts) {
    const At at(part->application->range);
    const Rule rule{frame, frame.self, *part};
    const Scalar weight = emergenceWeight(rule, centre);
    jumpIf(rule.read("required") & !(weight > 0), end);
    total = total + weight;
  }
  const At at(parts.front()->application->range);
  when(drawFraction(context) * 100 < total,
       [&] { bear(frame, population, {"emerge", population.kind}, {vecValue(context, centre)}, nullptr, false); });
  placeLabel(end);
}

void scanForEmergence(Frame& frame, const Population& population, Scalar key) {
  std::vector<const Part*> parts;
  for (const Part& part : population.parts) {
    if (!isBuiltIn(part, "Emerge")) continue;
    const auto readsCarrier = [&](const Expr& each) {
      return each.op == model::Op::Self || (each.op == model::Op::Local && each.symbol() == part.application->carrier);
    };
    for (const model::NamedValue& given : part.application->values)
      if (given.name != "source" && anyPart(*given.value, readsCarrier))
        throw LoweringError(given.range,
                            "<<Emerge>> acts before its agent exists, so its tags cannot use the agent's attributes");
    if (part.late)
      throw LoweringError(part.application->range,
                          "<<Emerge>> belongs to a whole kind, so write it in the kind and not in `apply`");
    parts.push_back(&part);
  }
  if (parts.empty()) return;
  const Scalar stream = streamFor(key, population.kind->name);
  forEachInstance(frame.context, cellPopulation(frame.context), [&](const Instance& cell) {
    beginActivation(frame.context, stream, cell);
    emergeAt(frame, population, parts, cell.slot);
  });
}

}  // namespace

bool isBuiltIn(const Part& part, std::string_view name) {
  return part.application->stereotype->builtIn && part.application->stereotype->name == name;
}

void runProfile(Frame& frame, const std::function<bool(const Part&)>& included) {
  forEachRule(frame, frame.self, "Harvest", included, harvest);
  forEachRule(frame, frame.self, "Perish", included, [](const Rule& rule) {
    perish(rule);
    leaveIfRemoved(rule.frame);
  });
  forEachRule(frame, frame.self, "Replicate", included, replicate);
  move(frame, included);
}

void finishProfileStep(Frame& frame, Scalar key) {
  Context& context = frame.context;
  for (const Population& population : context.populations) scanForEmergence(frame, population, key);
  for (const Key& perishable : context.plan.members({"perishable"})) {
    const Population& population = context.populations[perishable.number];
    const Scalar stream = streamFor(key + 1, population.kind->name);
    forRange(0, slotCount(context, population), [&](Scalar slot) {
      const Instance agent{&population, slot};
      when(lifeOf(context, agent) == runtime::Marked, [&] {
        beginActivation(context, stream, agent);
        removeAgent(frame, agentValue(context, agent));
      });
    });
  }
  if (context.plan.holds({"has births"})) context.host<runtime::runDeferredCalls>({runtime::Queue::Step});
}

}  // namespace muster::lowering

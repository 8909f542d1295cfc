#include "interp/lowering/lower.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "interp/lowering/containers.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/points.hpp"
#include "interp/lowering/schedule.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "interp/lowering/verification.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
namespace {

/// A chain of ints that each widen the next could take a round for each link.
constexpr int kRoundsWithNarrowStorage = 6;

void runRoutine(Frame& frame, const Instance& agent, const Key& key, std::string name,
                const std::function<void(Frame&)>& body) {
  callRoutine(
      frame, agent, nullptr,
      {key, std::move(name), nullptr, [body](Frame& own, const std::vector<Value>& /*arguments*/) { body(own); }});
}

bool needsMaking(const model::Kind& cell) {
  return !cell.attributes.empty() || !cell.starts.empty() || !cell.machines.empty() || !cell.applications.empty() ||
         cell.binds;
}

using Attributes = std::vector<const model::Attribute*>;

/// The cells' attributes in groups, each of which every cell is given before any gets the next. So an initial value or
/// a `start` block that looks at other cells finds their values there. The last group may be empty.
std::vector<Attributes> cellPasses(const model::Kind& cell, analysis::EffectAnalysis& effects) {
  std::vector<Attributes> passes(1);
  const auto waitsFor = [&](const analysis::Effects& code) {
    return std::ranges::any_of(passes.back(), [&](const model::Attribute* earlier) {
      return code.readsOthers.contains(earlier) || code.writesOthers.contains(earlier);
    });
  };
  for (const model::Attribute* attribute : cell.attributes) {
    if (attribute->role != model::Attribute::Role::Plain || !attribute->initial) continue;
    if (waitsFor(effects.of(*attribute->initial, cell))) passes.emplace_back();
    passes.back().push_back(attribute);
  }
  const auto waits = [&](model::Block block) { return waitsFor(effects.of(block, cell)); };
  const auto hasCode = [](const model::Application* applied) { return !applied->stereotype->builtIn; };
  if (std::ranges::any_of(cell.starts, waits) || std::ranges::any_of(cell.applications, hasCode) ||
      !cell.machines.empty())
    passes.emplace_back();
  return passes;
}

void makeCells(Frame& world) {
  Context& context = world.context;
  if (!context.model.space || !needsMaking(*context.model.cell)) return;
  const std::vector<Attributes> passes = cellPasses(*context.model.cell, context.effects);
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    const auto make = [attributes = passes[pass], first = pass == 0, last = pass + 1 == passes.size()](Frame& own) {
      if (first && own.context.model.cell->binds) createObject(own, own.self);
      for (const model::Attribute* attribute : attributes) {
        const At at(attribute->nameRange);
        giveFirstValue(own, *attribute, lowerOwned(own, *attribute->initial));
      }
      if (last) startLife(own);
    };
    const Scalar stream = stepKey(context, pass == 0 ? "cells" : fmt::format("cells {}", pass));
    forEachInstance(context, cellPopulation(context), [&](const Instance& cell) {
      beginActivation(context, stream, cell);
      runRoutine(world, {cell.population, cell.slot, Identity::Actor}, {"make cell", nullptr, nullptr, Word(pass)},
                 "Cell", make);
    });
  }
}

Scalar startConstantsAndClock(Context& context) {
  Frame world = activateWorld(context, stepKey(context, "constants"));
  startConstants(world);
  return startClock(world);
}

void runStartBlocks(Context& context) {
  std::map<std::string_view, int> counts;
  std::vector<int> namesakes;
  for (const model::Start* start : context.model.starts) namesakes.push_back(counts[start->name]++);
  context.emitInBatches(
      {"start blocks"}, namesakes.size(), [&context, before = context.keep(namesakes)](std::size_t place) {
        const model::Start* start = context.model.starts[place];
        Frame world = activateWorld(context, mix(streamFor(stepKey(context, "start"), start->name) + (*before)[place]));
        batchingLinks(context, context.effects.of(start->body, *context.model.world), [&] {
          runRoutine(world, world.self, {"start", start},
                     start->name.empty() ? "start" : fmt::format("start {}", start->name),
                     [start](Frame& own) { lowerBlock(own, start->body); });
        });
        endPhase(context);
      });
}

/// The world's attributes, the cells, the `start` blocks, and then the world's own behaviour.
void lowerStart(Context& context, const model::Verification* verification) {
  context.storeGlobal(runtime::PhaseSerial, 1);
  const Scalar lastStep = startConstantsAndClock(context);
  Frame world = activateWorld(context, stepKey(context, "world"));
  runRoutine(world, world.self, {"make world"}, "world", [](Frame& own) { initialise(own, {}); });
  makeCells(world);
  endPhase(context);
  runStartBlocks(context);
  activateWorld(context, stepKey(context, "world's start"));
  runRoutine(world, world.self, {"start world"}, "world", [](Frame& own) {
    for (const Part& part : own.self.population->parts)
      if (!part.late) startPart(own, own.self, part);
    startBehaviour(own, own.context.model.world);
  });
  endPhase(context);
  if (verification) lowerVerification(context, *verification);
  returnWith({lastStep});
}

void lowerStep(Context& context) {
  Frame world = activateWorld(context, 0);
  advanceClock(world);
  clearChannels(context);
  if (hasTurn(context, *world.self.population)) {
    activateWorld(context, stepKey(context, "world"));
    takeTurn(world, world.self);
    endPhase(context);
  }
  std::map<std::string_view, int> namesakes;
  for (const model::Schedule* schedule : context.model.schedules)
    lowerPhase(context, schedule->phase,
               mix(streamFor(stepKey(context, "schedule"), schedule->name) + namesakes[schedule->name]++));
  finishProfileStep(world, stepKey(context, "profile"));
  endPhase(context);
}

void lowerUntil(Context& context) {
  if (!context.model.clock.until) return;
  Frame world = activateWorld(context, stepKey(context, "until"));
  returnWith(lower(world, *context.model.clock.until).words);
}

/// Each agent stops once: it is then still there for the others, and the world stops last.
void lowerStop(Context& context) {
  Frame world{context, worldInstance(context)};
  for (const Population& population : context.populations) {
    if (population.number == 0 || !hasStopCode(population)) continue;
    const Scalar stream = streamFor(stepKey(context, "stop"), population.kind->name);
    forEachInstance(context, population, [&](const Instance& agent) {
      beginActivation(context, stream, agent);
      stopAgent(world, agent);
    });
  }
  activateWorld(context, stepKey(context, "stop"));
  stopAgent(world, world.self);
}

void declareRestoring(Context& context, Lowered& lowered) {
  lowered.prepare = context.function({"prepare"}, {}, {"start of the run", {ir::Type::Int}, {ir::Type::Int}, true},
                                     [&context](const Scalars& given) {
                                       const Scalar lastStep = startConstantsAndClock(context);
                                       enterStep(context, given[0]);
                                       returnWith({lastStep});
                                     });
  lowered.resume = context.function({"resume"}, {}, {"edit", {}, {}, true},
                                    [&context](const Scalars& /*parameters*/) { lowerResumption(context); });
}

void declareLooking(Context& context, Lowered& lowered) {
  for (const Population& population : context.populations) {
    if (context.options.inspects) lowered.inspections.push_back(declareInspection(context, population));
    runtime::Point& console = lowered.consoles.emplace_back();
    for (std::size_t watch = 0; watch < context.model.watches.size(); ++watch)
      if (const auto function = declareWatch(context, watch, population, nullptr, {}, true))
        console.watches.emplace_back(watch, *function);
  }
}

}  // namespace

Lowered lowerModel(const model::Model& model, const data::Inputs& inputs, const primitives::Library* library,
                   Options options) {
  analysis::EffectAnalysis effects(model);
  Plan plan;
  for (int round = 0;; ++round) {
    if (round == kRoundsWithNarrowStorage) options.disabledPasses.emplace_back("narrow-storage");
    Lowered lowered;
    Context context(model, effects, inputs, library, options, plan, lowered);
    for (const model::Constant* variable : options.variables)
      lowered.variables.emplace_back(context.global({"variable", variable}),
                                     variable->type->kind == model::TypeKind::Real);
    measureSpace(context);
    const auto entry = [&](std::string_view name, std::vector<ir::Type> results, const Code& body) {
      return context.function({name}, {}, {std::string(name), {}, std::move(results), true},
                              [body](const Scalars& /*parameters*/) { body(); });
    };
    lowered.start = entry("start of the run", {ir::Type::Int}, [&] { lowerStart(context, options.verification); });
    lowered.step = entry("clock", {}, [&] { lowerStep(context); });
    lowered.until = entry("until", {ir::Type::Int}, [&] { lowerUntil(context); });
    lowered.stop = entry("end of the run", {}, [&] { lowerStop(context); });
    declareOutputs(context);
    if (options.restores) declareRestoring(context, lowered);
    declareLooking(context, lowered);
    context.writeDeclaredFunctions();
    lowered.state = describeState(context);
    if (!plan.takeChange()) return lowered;
  }
}

}  // namespace muster::lowering

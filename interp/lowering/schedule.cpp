#include "interp/lowering/schedule.hpp"

#include <algorithm>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/indexes.hpp"
#include "interp/lowering/lattice.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/points.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "interp/runtime/phases.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::lowering {
namespace {

using model::Phase;
using Form = Phase::Form;

/// Odd, and unrelated to the increment of a draw, so that the streams of two agents do not meet.
constexpr std::uint64_t kRankIncrement = 0xd1342543de82ef95;
/// How many turns ahead a shuffled phase asks for an agent's rows, and from what size that pays.
constexpr Word kPrefetchDistance = 12, kPrefetchFrom = 8192;

/// One population's share in a phase.
struct Cast {
  const Population* population;
  model::Actor actor;
};

bool carries(const Part& part, const model::Actor& actor) {
  return model::isA(part.application->stereotype, actor.kind);
}

std::vector<Cast> castOf(Context& context, const Phase& phase) {
  std::vector<Cast> cast;
  const auto add = [&](const Population& population, const model::Actor& actor) {
    const bool byKind = actor.kind->role != model::Kind::Role::Stereotype;
    if (byKind && !actor.operation && !hasTurn(context, population)) return;
    const auto same = [&](const Cast& each) {
      return each.population == &population && each.actor.operation == actor.operation &&
             (byKind ? model::related(each.actor.kind, actor.kind) : each.actor.kind == actor.kind);
    };
    if (std::none_of(cast.begin(), cast.end(), same)) cast.push_back({&population, actor});
  };
  for (const model::Actor& actor : phase.actors)
    for (const Population* population : populationsUnder(context, actor.kind)) add(*population, actor);
  return cast;
}

void actAsStereotype(Frame& frame, const model::Actor& actor) {
  if (!actor.operation) runProfile(frame, [&](const Part& part) { return carries(part, actor); });
  for (const Part& part : frame.self.population->parts) {
    const model::Kind* stereotype = part.application->stereotype;
    if (!carries(part, actor) || stereotype->builtIn) continue;
    when(isPartActive(frame, frame.self, part), [&] {
      if (!actor.operation) return takePartTurn(frame, frame.self, part);
      callOperation(frame, frame.self, &part,
                    *model::findMember(stereotype, &model::Kind::operations, actor.operation->name));
    });
    leaveIfRemoved(frame);
  }
}

Scalar streamOf(Scalar key, const Cast& cast) {
  const Scalar stream = streamFor(streamFor(key, cast.population->kind->name),
                                  cast.actor.kind->role == model::Kind::Role::Stereotype ? cast.actor.kind->name : "");
  return cast.actor.operation ? streamFor(stream, cast.actor.operation->name) : stream;
}

void activate(Context& context, const Phase& phase, const Cast& cast, Scalar stream, Scalar slot, bool inland = false) {
  const Instance agent{cast.population, slot, Identity::Actor, inland};
  Frame frame{context, agent, nullptr, phase.form == Form::Together ? &phase : nullptr};
  const model::Actor actor = cast.actor;
  when(lifeOf(context, agent) == runtime::Alive, [&] {
    beginActivation(context, stream, agent);
    if (actor.kind->role == model::Kind::Role::Stereotype) {
      const auto body = [actor](Frame& own, const std::vector<Value>& /*arguments*/) { actAsStereotype(own, actor); };
      callRoutine(frame, agent, nullptr,
                  {{"act", actor.kind, actor.operation}, std::string(actor.kind->name), nullptr, body});
    } else if (actor.operation) {
      const At at(actor.range);
      callOperation(frame, agent, nullptr,
                    *model::findMember(cast.population->kind, &model::Kind::operations, actor.operation->name));
    } else {
      takeTurn(frame, agent);
    }
  });
}

/// The log and free C++ actions are shared by the whole run, so code that uses them stays on one thread.
bool mayUseThreads(Context& context, const analysis::Effects& effects) {
  return context.uses("threads") && !effects.logs && !effects.callsFreeActions;
}

/// Whether no activation can tell which others have run.
bool isOrderFree(const analysis::Effects& effects) {
  if (!effects.writesOthers.empty() || effects.addsToOthers || !effects.moves.empty() || !effects.creates.empty() ||
      !effects.removes.empty())
    return false;
  const auto seen = [&](const model::Symbol* symbol) { return effects.readsOthers.contains(symbol); };
  return std::none_of(effects.writesOwn.begin(), effects.writesOwn.end(), seen) &&
         std::none_of(effects.adds.begin(), effects.adds.end(), seen);
}

std::vector<Scalar> countsOf(Context& context, const std::vector<Cast>& cast) {
  std::vector<Scalar> counts;
  for (const Cast& each : cast) counts.push_back(slotCount(context, *each.population));
  return counts;
}

/// A function that runs the turns of one share of the cast, from one slot up to another.
ir::FunctionId declareRange(Context& context, const Phase& phase, const std::vector<Cast>& cast, std::size_t place) {
  const bool firstTurn = std::ranges::find(cast, cast[place].population, &Cast::population) == cast.begin() + place;
  const auto body = [&context, &phase, own = cast[place], firstTurn](const Scalars& given) {
    const auto takeTurn = [&](const Instance& agent) {
      if (firstTurn) restoreOwnRows(context, phase, agent);
      activate(context, phase, own, given[0], agent.slot, agent.inland);
    };
    offeringPauses(context, assume(given[1], 0, INT32_MAX), assume(given[2], 0, INT32_MAX),
                   [&](Scalar begin, Scalar end) { forEachSlot(context, *own.population, begin, end, takeTurn); });
  };
  return context.function({"range", &phase, nullptr, Word(place)}, {}, {"phase", {3, ir::Type::Int}, {}, true}, body);
}

void runInOrder(Context& context, const Phase& phase, const std::vector<Cast>& cast, Scalar key, bool parallel) {
  const std::vector<Scalar> counts = countsOf(context, cast);
  std::vector<ir::FunctionId> ranges;
  for (std::size_t place = 0; place < cast.size(); ++place) ranges.push_back(declareRange(context, phase, cast, place));
  // Building an index copies attributes, so it cannot wait until turns have begun to write them.
  if (parallel || phase.form == Form::Together) openIndexesOf(context, phase, ranges);
  if (phase.form == Form::Together) copyEarlierRows(context, phase);
  for (std::size_t place = 0; place < cast.size(); ++place) {
    const Scalar stream = streamOf(key, cast[place]);
    if (parallel && cast[place].population->number != 0) {
      context.host<runtime::runInParallel>({ranges[place], stream, counts[place], costOf(context, ranges[place])});
    } else {
      context.host<runtime::runInParts>({ranges[place], stream, 0, counts[place]});
    }
  }
}

void prefetchRows(Context& context, const Population& population, Scalar slot) {
  const model::Kind& kind = *population.kind;
  if (isRemovable(context, population)) prefetch(addressIn(context, lifeColumn(context, population), slot));
  if (model::isPlacedAgent(kind)) prefetch(addressIn(context, positionColumn(context, population), slot));
  prefetchAttributes(context, population, slot);
}

using StartOf = std::function<Scalar(std::size_t)>;

/// Visits the part, of those from `first` up to `end`, that holds the number, with the number's place in it. Halving
/// them at each test keeps the cost low when there are many.
void locate(Scalar number, const StartOf& startOf, std::size_t first, std::size_t end,
            const std::function<void(std::size_t, Scalar)>& visit) {
  if (end - first == 1) return visit(first, assume(number - startOf(first), 0, INT32_MAX));
  const std::size_t middle = (first + end) / 2;
  branch(
      number < startOf(middle), [&] { locate(number, startOf, first, middle, visit); },
      [&] { locate(number, startOf, middle, end, visit); });
}

/// The turns of a shuffled phase. Its agents are numbered kind by kind.
struct Shuffle {
  Context& context;
  const Phase& phase;
  const std::vector<Cast>& cast;
  int starts, order;  ///< Globals: each kind's first number and then the total, and the address of the numbers.

  Scalar startOf(std::size_t place) const { return context.loadGlobal(starts + int(place)); }
  Scalar numberAt(Scalar numbers, Scalar place) const {
    return load({numbers, place, ir::Width::Int32, context.region({"order"})});
  }

  void runFew(Scalar key, Scalar begin, Scalar end) const {
    const Scalar numbers = context.loadGlobal(order);
    Scalars streams, firsts{0};
    for (const Cast& each : cast) {
      streams.push_back(streamOf(key, each));
      firsts.push_back(startOf(firsts.size()));
    }
    const StartOf firstOf = [&](std::size_t place) { return firsts[place]; };
    forRange(begin, end, [&](Scalar place) {
      when(context.uses("prefetch") ? firsts.back() >= kPrefetchFrom : false, [&] {
        locate(numberAt(numbers, place + kPrefetchDistance), firstOf, 0, cast.size(),
               [&](std::size_t which, Scalar slot) { prefetchRows(context, *cast[which].population, slot); });
      });
      locate(numberAt(numbers, place), firstOf, 0, cast.size(),
             [&](std::size_t which, Scalar slot) { activate(context, phase, cast[which], streams[which], slot); });
    });
  }

  void runBatch(std::size_t first, Scalar key, Scalar number) const {
    locate(
        number, [this](std::size_t place) { return startOf(place); }, first,
        std::min(cast.size(), first + Context::kBatch),
        [&](std::size_t which, Scalar slot) {
          activate(context, phase, cast[which], streamOf(key, cast[which]), slot);
        });
  }

  void runMany(Scalar key, Scalar begin, Scalar end) const {
    constexpr std::size_t kBatch = Context::kBatch;
    forRange(begin, end, [&](Scalar place) {
      const Scalar number = numberAt(context.loadGlobal(order), place);
      const auto callBatch = [&](std::size_t batch, Scalar /*place*/) {
        const auto body = [*this, batch](const Scalars& given) { runBatch(batch * kBatch, given[0], given[1]); };
        call(context.function({"batch", &phase, nullptr, Word(batch)}, {}, {"phase", {2, ir::Type::Int}}, body),
             {key, number}, {});
      };
      locate(
          number, [this](std::size_t batch) { return startOf(batch * kBatch); }, 0, (cast.size() + kBatch - 1) / kBatch,
          callBatch);
    });
  }
};

void runShuffled(Context& context, const Phase& phase, const std::vector<Cast>& cast, Scalar key) {
  const Shuffle shuffle{context, phase, *context.keep(cast), context.global({"starts", &phase}, int(cast.size()) + 1),
                        context.global({"order", &phase})};
  context.emitInBatches({"count the cast", &phase}, cast.size(), [shuffle](std::size_t place) {
    shuffle.context.storeGlobal(shuffle.starts + int(place) + 1,
                                shuffle.startOf(place) + slotCount(shuffle.context, *shuffle.cast[place].population));
  });
  const Scalar total = shuffle.startOf(cast.size());
  context.storeGlobal(shuffle.order, context.host<runtime::shuffledOrder>({streamFor(key, "order"), total})[0]);
  const auto body = [shuffle](const Scalars& given) {
    offeringPauses(shuffle.context, given[1], given[2], [&](Scalar begin, Scalar end) {
      if (shuffle.cast.size() > Context::kBatch) return shuffle.runMany(given[0], begin, end);
      shuffle.runFew(given[0], begin, end);
    });
  };
  context.host<runtime::runInParts>(
      {context.function({"shuffled", &phase}, {}, {"phase", {3, ir::Type::Int}, {}, true}, body), key, 0, total});
}

/// Whether it leaves alone all that the whole run shares: the populations, the indexes, the log and the stereotypes.
bool canRunBesideOthers(Context& context, const analysis::Effects& effects) {
  const auto isStereotype = [](const model::Symbol* symbol) {
    return symbol->symbolKind == model::SymbolKind::Kind &&
           static_cast<const model::Kind*>(symbol)->role == model::Kind::Role::Stereotype;
  };
  return mayUseThreads(context, effects) && effects.creates.empty() && effects.removes.empty() &&
         effects.moves.empty() && effects.locates.empty() &&
         std::none_of(effects.writesOwn.begin(), effects.writesOwn.end(), isStereotype) &&
         std::none_of(effects.writesOthers.begin(), effects.writesOthers.end(), isStereotype);
}

void runInFlowOrder(Context& context, const analysis::Effects& effects, const Phase& phase,
                    const std::vector<Cast>& cast, Scalar key) {
  std::vector<const Population*> populations;
  for (const Cast& each : cast)
    if (std::find(populations.begin(), populations.end(), each.population) == populations.end())
      populations.push_back(each.population);
  const bool local = std::all_of(effects.routes.begin(), effects.routes.end(), [&](const auto& route) {
    const auto& [symbol, links] = route;
    return model::isA(links, phase.along) || !(effects.writesOwn.contains(symbol) ||
                                               effects.writesOthers.contains(symbol) || effects.adds.contains(symbol));
  });
  activateWorld(context, key);
  forEachInFlowOrder(context, phase, populations, local && canRunBesideOthers(context, effects), key,
                     [&context, &phase, cast](Scalar given, const Instance& agent) {
                       for (const Cast& each : cast)
                         if (each.population == agent.population)
                           activate(context, phase, each, streamOf(given, each), agent.slot);
                     });
}

void runActivations(Context& context, const analysis::Effects& effects, const Phase& phase,
                    const std::vector<Cast>& cast, Scalar key) {
  const bool quiet = mayUseThreads(context, effects);
  if (phase.form == Form::Together) {
    runInOrder(context, phase, cast, key, quiet && !context.plan.holds({"one thread", &phase}));
    refreshMirrorsOf(context, phase);
    completeMoves(context, phase);
    if (!effects.creates.empty() || !effects.removes.empty())
      context.host<runtime::runDeferredCalls>({runtime::Queue::Phase});
    return;
  }
  if (phase.form == Form::Down || phase.form == Form::Up) return runInFlowOrder(context, effects, phase, cast, key);
  const bool oneEach = std::none_of(cast.begin(), cast.end(), [&](const Cast& each) {
    return phase.actors.size() > 1 && (each.actor.operation || each.actor.kind->role == model::Kind::Role::Stereotype);
  });
  const bool free = quiet && oneEach && isOrderFree(effects);
  if (phase.form == Form::Shuffled && !free) return runShuffled(context, phase, cast, key);
  runInOrder(context, phase, cast, key, free);
}

/// Shuffled and together phases use buffers of which a run has one.
bool isPlain(const Phase& phase) {
  return phase.form != Form::Shuffled && phase.form != Form::Together &&
         std::all_of(phase.children.begin(), phase.children.end(), isPlain);
}

/// The checker has shown that their order does not matter, except to the sums in a channel that several add to.
bool canBranchesRunAtOnce(Context& context, const Phase& phase) {
  std::size_t adds = 0;
  for (const Phase& child : phase.children) adds += context.effects.of(child).adds.size();
  return isPlain(phase) && canRunBesideOthers(context, context.effects.of(phase)) &&
         adds == context.effects.of(phase).adds.size();
}

void lowerPhase(Context& context, const Phase& phase, Scalar key, bool alone);

void lowerChild(Context& context, const Phase& phase, std::size_t place, Scalar key, bool alone) {
  lowerPhase(context, phase.children[place], mix(key + (place + 1) * runtime::kDrawIncrement), alone);
}

void runBranchesAtOnce(Context& context, const Phase& phase, Scalar key) {
  const auto body = [&context, &phase](const Scalars& given) {
    forRange(given[1], given[2], [&](Scalar branch) {
      switchOn(branch, int(phase.children.size()),
               [&](int place) { lowerChild(context, phase, place, given[0], false); });
    });
  };
  const ir::FunctionId branches =
      context.function({"branches", &phase}, {}, {"phase", {3, ir::Type::Int}, {}, true}, body);
  context.host<runtime::runInParallel>({branches, key, phase.children.size(), costOf(context, branches)});
}

/// A phase that is not `alone` runs beside others, and leaves nothing to be put in order at its end.
void lowerPhase(Context& context, const Phase& phase, Scalar key, bool alone) {
  const auto child = [&](std::size_t place, Scalar pass = 0) {
    lowerChild(context, phase, place, key + pass * kRankIncrement, alone);
  };
  const auto setting = [&](const std::function<Scalar(Frame&)>& evaluate) {
    const At at(phase.value->range);
    Frame world = activateWorld(context, key);
    return evaluate(world);
  };
  const auto value = [&](Frame& world) { return lower(world, *phase.value).scalar(); };
  switch (phase.form) {
    case Form::Parallel:
      if (canBranchesRunAtOnce(context, phase)) return runBranchesAtOnce(context, phase, key);
      [[fallthrough]];
    case Form::Sequence:
      for (std::size_t place = 0; place < phase.children.size(); ++place) child(place);
      return;
    case Form::Every:
      return when(setting([&](Frame& world) { return isPhaseDue(world, *phase.value); }), [&] { child(0); });
    case Form::Repeat: return forRange(0, setting(value), [&](Scalar pass) { child(0, pass); });
    case Form::If: return branch(setting(value), [&] { child(0); }, [&] { child(1); });
    default: break;
  }
  const std::vector<Cast> cast = castOf(context, phase);
  if (cast.empty()) return;
  const auto body = [&context, &own = context.effects.of(phase), &phase, cast, alone](const Scalars& given) {
    Frame world{context, worldInstance(context)};
    reachPoint(world, runtime::Point::Form::Phase, phase.range);
    batchingLinks(context, own, [&] { runActivations(context, own, phase, cast, given[0]); });
    if (alone) endPhase(context);
  };
  call(context.function({"phase", &phase}, {}, {"phase", {ir::Type::Int}}, body), {key}, {});
}

}  // namespace

Scalar streamFor(Scalar key, std::string_view name) {
  std::uint64_t hash = 0;
  for (const char letter : name) hash = ir::mix(hash + runtime::kDrawIncrement + std::uint8_t(letter));
  return name.empty() ? key : mix(key ^ hash);
}

Scalar stepKey(Context& context, std::string_view purpose) {
  return mix(streamFor(context.loadGlobal(runtime::Seed), purpose) +
             context.loadGlobal(runtime::Step) * kRankIncrement);
}

Scalar costOf(Context& context, ir::FunctionId function) {
  return globalsAddress() +
         context.global({"cost", nullptr, nullptr, function}, sizeof(runtime::Cost) / sizeof(Word)) * sizeof(Word);
}

void beginActivation(Context& context, Scalar stream, const Instance& agent) {
  store(context.activation(offsetof(runtime::Activation, random)), stream + agent.slot * kRankIncrement);
  store(context.activation(offsetof(runtime::Activation, agent)), handleOf(agent));
  if (context.plan.holds({"counts passes"})) store(context.activation(offsetof(runtime::Activation, passes)), 0);
}

Frame activateWorld(Context& context, Scalar stream) {
  beginActivation(context, stream, worldInstance(context));
  return {context, worldInstance(context)};
}

void endPhase(Context& context) {
  const auto body = [&context](const Scalars& /*parameters*/) {
    context.storeGlobal(runtime::PhaseSerial, context.loadGlobal(runtime::PhaseSerial) + 1);
    setCallDepth(context, 0);
    if (context.model.space) context.host<runtime::settleIndexes>();
    if (context.plan.members({"removable"}).empty()) return;
    when(context.loadGlobal(runtime::AnyRemoved), [&] {
      Frame world{context, worldInstance(context)};
      releaseObjects(world);
      context.host<runtime::compactPopulations>();
      renumberOccupants(context);
      renumberKeys(world);
      renumberLinks(world);
    });
  };
  call(context.function({"end of phase"}, {}, {"end of phase"}, body), {}, {});
}

void lowerPhase(Context& context, const Phase& phase, Scalar key) { lowerPhase(context, phase, key, true); }

}  // namespace muster::lowering

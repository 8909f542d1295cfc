#include "lang/analysis/effects.hpp"

#include <map>

#include "lang/analysis/trace.hpp"

namespace muster::analysis {
namespace {

Effects summarise(const Tracer::Trace& trace) {
  using Verb = Access::Verb;
  Effects effects;
  for (const Access& access : trace) {
    const bool own = access.subject.own;
    const model::Kind* kind = access.subject.kind;
    if (access.symbol && !own) effects.routes.emplace(access.symbol, access.subject.hop.links);
    switch (access.verb) {
      case Verb::Read: (own ? effects.readsOwn : effects.readsOthers).insert(access.symbol); break;
      case Verb::Write: (own ? effects.writesOwn : effects.writesOthers).insert(access.symbol); break;
      case Verb::Add:
        effects.adds.insert(access.symbol);
        effects.addsToOthers |= !own;
        break;
      case Verb::Query:
        effects.queries.insert(kind);
        if (access.subject.hop.isLink) effects.follows.insert(kind);
        break;
      case Verb::Locate: effects.locates.insert(kind); break;
      case Verb::Move: effects.moves.insert(kind); break;
      case Verb::Create: effects.creates.insert(kind); break;
      case Verb::Remove: effects.removes.insert(kind); break;
      case Verb::Identify: effects.readsIds = true; break;
      case Verb::Draw: effects.draws = true; break;
      case Verb::Log: effects.logs = true; break;
      case Verb::CallFree: effects.callsFreeActions = true; break;
    }
  }
  return effects;
}

}  // namespace

bool Effects::changesState() const {
  return !writesOwn.empty() || !writesOthers.empty() || !adds.empty() || !moves.empty() || !creates.empty() ||
         !removes.empty() || callsFreeActions;
}

struct EffectAnalysis::State {
  Tracer tracer;
  std::map<const void*, Effects> remembered;

  template <class MakeTrace>
  const Effects& recall(const void* key, const MakeTrace& makeTrace) {
    const auto known = remembered.find(key);
    return known != remembered.end() ? known->second : remembered[key] = summarise(makeTrace());
  }
};

EffectAnalysis::EffectAnalysis(const model::Model& model) : state_(new State{Tracer(model)}) {}
EffectAnalysis::~EffectAnalysis() = default;

const Effects& EffectAnalysis::of(const model::Operation& operation) {
  return state_->recall(&operation, [&] { return state_->tracer.of(operation); });
}

const Effects& EffectAnalysis::of(const model::Phase& phase) {
  return state_->recall(&phase, [&] { return state_->tracer.of(phase); });
}

Effects EffectAnalysis::of(const model::Expr& expression, const model::Kind& self) {
  return summarise(state_->tracer.of(expression, self));
}

Effects EffectAnalysis::of(model::Block block, const model::Kind& self) {
  return summarise(state_->tracer.of(block, self));
}

const Effects& EffectAnalysis::ofModel() {
  return state_->recall(nullptr, [&] { return state_->tracer.ofModel(); });
}

const model::Symbol* EffectAnalysis::storageOf(const model::Attribute& attribute) const {
  return state_->tracer.storageOf(attribute);
}

}  // namespace muster::analysis

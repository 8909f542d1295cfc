// The part of Tracer that knows what happens when agents are made, take turns and are removed.
#include <utility>

#include "lang/analysis/trace.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::analysis {
namespace {

using namespace model;

const Attribute* attributeNamedBy(const Application& application, std::string_view tag) {
  const Expr* named = storedIn(valueNamed(application.values, tag));
  return named ? asAttribute(named->symbol()) : nullptr;
}

/// The built-in stereotype that this one is or extends, or nothing.
std::string_view profileNameOf(const Kind* stereotype) {
  while (stereotype && !stereotype->builtIn) stereotype = stereotype->parent;
  return stereotype ? stereotype->name : "";
}

const Kind* narrower(const Kind* a, const Kind* b) { return isA(a, b) ? a : b; }

void gatherScheduled(const Phase& phase, std::set<const Kind*>& scheduled) {
  for (const Actor& actor : phase.actors)
    if (!actor.operation) scheduled.insert(actor.kind);
  for (const Phase& child : phase.children) gatherScheduled(child, scheduled);
}

}  // namespace

const Tracer::Catalogue& Tracer::catalogue() {
  if (catalogue_) return *catalogue_;
  Catalogue& made = catalogue_.emplace();
  const auto add = [&](Applied applied) {
    if (applied.carrier && applied.carrier->role == Kind::Role::Stereotype) applied.carrier = applied.carrier->carrier;
    if (!applied.carrier) return;
    if (profileNameOf(applied.application->stereotype) == "Perish") made.perishing.push_back(applied);
    for (const Kind* group = applied.application->stereotype; group; group = group->parent)
      made.applied[group].push_back(applied);
  };
  for (const Kind* kind : model_.kinds) {
    for (const Attribute* attribute : kind->attributes)
      if (attribute->role == Attribute::Role::Channel) made.channels.emplace(attribute->name, attribute);
    for (const Application* application : kind->applications) add({application, kind, false});
    if (kind->role == Kind::Role::Link) made.links.push_back(kind);
  }
  for (const LateApplication& late : model_.lateApplications) add({late.application, late.carrier, true});
  for (const Schedule* schedule : model_.schedules) gatherScheduled(schedule->phase, made.scheduled);
  return made;
}

std::span<const Tracer::Applied> Tracer::applicationsOf(const Kind* stereotype) {
  const auto found = catalogue().applied.find(stereotype);
  return found == catalogue().applied.end() ? std::span<const Applied>{} : found->second;
}

bool Tracer::isScheduled(const Kind& kind) {
  for (const Kind* group = &kind; group; group = group->parent)
    if (catalogue().scheduled.contains(group)) return true;
  return false;
}

bool actsInTurn(const Kind& kind) {
  if (kind.builtIn && kind.role == Kind::Role::Stereotype)
    return kind.name != "Show" && kind.name != "Supply" && kind.name != "Emerge";
  return !kind.steps.empty() || !kind.machines.empty() ||
         std::any_of(kind.attributes.begin(), kind.attributes.end(), [](const Attribute* one) { return one->next; });
}

Tracer::Trace Tracer::of(const Phase& phase) {
  return run({model_.world, nullptr, true}, [&] { follow(phase); });
}

Tracer::Trace Tracer::ofModel() {
  return run({model_.world, nullptr, true}, [&] {
    for (const Start* start : model_.starts) follow(start->body);
    for (const Schedule* schedule : model_.schedules) follow(schedule->phase);
    follow(model_.clock.until);
    live(Moment::Birth, self_, false);
    live(Moment::Turn, self_, false);
    live(Moment::Birth, {model_.cell, nullptr, true}, false);
    for (const Kind* kind : model_.kinds) {
      if (kind->role == Kind::Role::Stereotype || kind->parent) continue;
      live(Moment::StepEnd, {kind, nullptr, true}, false);
      live(Moment::Death, {kind, nullptr, true}, false);
    }
  });
}

void Tracer::follow(const Phase& phase) {
  follow(phase.value);
  if (phase.form == Phase::Form::Shuffled) note(Verb::Draw, self_, phase.range);
  if (phase.along) readLinks(*phase.along, phase.range);
  for (const Actor& actor : phase.actors)
    if (actor.kind) act(actor);
  for (const Phase& child : phase.children) follow(child);
}

void Tracer::act(const Actor& actor) {
  if (actor.kind->role != Kind::Role::Stereotype) {
    const Subject self{actor.kind, nullptr, true};
    if (actor.kind != model_.world) note(Verb::Query, {actor.kind}, actor.range);
    return actor.operation ? dispatch(*actor.operation, self, actor.range) : live(Moment::Turn, self, false);
  }
  const auto actOn = [&](const Kind* carrier, const Kind* stereotype, const Application* application) {
    const Subject self{carrier, stereotype, true};
    note(Verb::Query, {carrier}, actor.range);
    note(Verb::Read, {carrier, nullptr, true}, actor.range, stereotype);
    if (actor.operation) return dispatch(*actor.operation, self, actor.range);
    application ? liveApplication(Moment::Turn, *application, self) : live(Moment::Turn, self, false);
  };
  for (const Applied& applied : applicationsOf(actor.kind))
    actOn(applied.carrier, applied.application->stereotype, applied.application);
  // A module may schedule a stereotype that only its users apply.
  if (applicationsOf(actor.kind).empty()) actOn(actor.kind->carrier, actor.kind, nullptr);
}

void Tracer::create(const Kind& kind, SourceRange range, bool postponed, bool placed) {
  const bool outer = std::exchange(postponed_, postponed_ || postponed);
  note(Verb::Create, {&kind}, range);
  if (!kind.unplaced && model_.space) {
    const bool atCreator = !model_.space->exclusive && self_.kind != model_.world && !self_.kind->unplaced;
    if (!placed) note(atCreator ? Verb::Locate : Verb::Draw, self_, range);
    if (!placed && self_.kind == model_.agent) note(Verb::Draw, self_, range);
    if (model_.space->exclusive) note(Verb::Locate, {model_.agent}, range);
  }
  live(Moment::Birth, {&kind}, postponed_, false);
  postponed_ = outer;
}

void Tracer::remove(Subject removed, SourceRange range) {
  if (!removed.kind) return;
  removed.stereotype = nullptr;
  note(Verb::Remove, removed, range);
  live(Moment::Death, removed, true);
  later(&model_, 0, removed, true, [this, range] {
    for (const Kind* link : catalogue().links) {
      for (const std::string_view end : {"source", "target"}) {
        const Attribute* attribute = findMember(link, &Kind::attributes, end);
        const Kind* joined = attribute && attribute->type ? attribute->type->agent : nullptr;
        if (joined && related(joined, self_.kind)) remove({link}, range);
      }
    }
  });
}

/// `apply` and `retract`. Applying a stereotype again retracts the old one.
void Tracer::change(const Statement& statement) {
  const Application* application = statement.application();
  Subject carrier = subjectOf(statement.value);
  if (!application || !application->stereotype || !carrier.kind) return;
  carrier.stereotype = nullptr;
  note(Verb::Write, carrier, statement.range, application->stereotype);
  for (const Applied& applied : applicationsOf(application->stereotype)) {
    if (!related(applied.carrier, carrier.kind)) continue;
    const Kind* stereotype = applied.application->stereotype;
    if (stereotype != application->stereotype) note(Verb::Write, carrier, statement.range, stereotype);
    live(Moment::Death, {carrier.kind, stereotype, carrier.own}, postponed_, false);
  }
  if (statement.kind == StatementKind::Retract) return;
  followValues(*application, false);
  carrier.stereotype = application->stereotype;
  for (const Attribute* attribute : allMembers(application->stereotype, &Kind::attributes))
    if (attribute->role == Attribute::Role::Plain || attribute->role == Attribute::Role::Tag)
      touch(Verb::Write, *attribute, carrier, statement.range);
  live(Moment::Birth, carrier, postponed_, false);
}

/// The members of the subject's stereotype if it has one, and otherwise of its kind.
void Tracer::live(Moment moment, Subject self, bool postponed, bool withSubkinds) {
  later(nullptr, 2 * int(moment) + withSubkinds, self, postponed, [this, moment, self, withSubkinds] {
    const Kind* actual = self.stereotype ? self.stereotype : self.kind;
    for (const Kind* declarer = actual; declarer; declarer = declarer->parent) liveMembers(moment, *declarer, *actual);

    for (const Kind* subkind : withSubkinds ? familyOf(actual) : std::vector<const Kind*>{}) {
      if (subkind == actual) continue;
      (self.stereotype ? self_.stereotype : self_.kind) = subkind;
      liveMembers(moment, *subkind, *subkind);
    }
    self_ = self;

    if (self.stereotype || moment == Moment::Birth) return;
    for (const LateApplication& late : model_.lateApplications) {
      const Kind* stereotype = late.application->stereotype;
      if (!stereotype || !late.carrier || !related(late.carrier, self.kind)) continue;
      if (moment == Moment::Turn && isScheduled(*stereotype)) continue;
      const Subject carrier{narrower(late.carrier, self.kind), nullptr, self.own};
      note(Verb::Read, carrier, late.application->range, stereotype);
      liveApplication(moment, *late.application, carrier);
    }
  });
}

void Tracer::liveMembers(Moment moment, const Kind& declarer, const Kind& actual) {
  for (const Attribute* attribute : declarer.attributes) {
    if (moment == Moment::Birth && attribute->role != Attribute::Role::LiveTag) {
      for (const Expr* value : {attribute->initial, attribute->bounds.low, attribute->bounds.high}) follow(value);
    } else if (moment == Moment::Turn && attribute->next) {
      follow(attribute->next);
      touch(Verb::Write, *attribute, self_, attribute->nameRange);
    }
  }
  for (const Application* application : declarer.applications) {
    if (!application->stereotype || (moment == Moment::Turn && isScheduled(*application->stereotype))) continue;
    if (moment == Moment::Birth) followValues(*application, false);
    if (moment == Moment::Turn) note(Verb::Read, self_, application->range, application->stereotype);
    liveApplication(moment, *application, self_);
  }
  for (const Machine* machine : declarer.machines)
    if (findMember(&actual, &Kind::machines, machine->name) == machine) liveMachine(moment, *machine);
  if (moment == Moment::StepEnd) {
    for (const Probe* probe : declarer.probes) follow(probe->value);
    return;
  }
  if (moment == Moment::Birth)
    for (const Constraint& constraint : declarer.constraints) follow(constraint.test);
  for (const Block block : moment == Moment::Birth  ? declarer.starts
                           : moment == Moment::Turn ? declarer.steps
                                                    : declarer.stops)
    follow(block);
}

void Tracer::liveMachine(Moment moment, const Machine& machine) {
  if (moment == Moment::StepEnd) return;
  for (const State* state : machine.states) {
    follow(state->exit.body);
    if (moment == Moment::Death) continue;
    follow(state->entry.body);
    follow(state->during.body);
  }
  if (moment == Moment::Death) return;
  for (const Transition& rule : machine.transitions) {
    follow(rule.guard);
    follow(rule.after);
    follow(rule.effect.body);
  }
  if (machine.atRandom) note(Verb::Draw, self_, machine.nameRange);
  if (moment == Moment::Birth) return;
  for (const Kind* kind = machine.owner; kind; kind = kind->parent) {
    const Machine* version = findMember(kind, &Kind::machines, machine.name);
    if (!version || version->owner != kind) continue;
    note(Verb::Read, self_, machine.nameRange, version);
    note(Verb::Write, self_, machine.nameRange, version);
  }
}

void Tracer::followValues(const Application& application, bool live) {
  for (const NamedValue& given : application.values) {
    const auto* tag = static_cast<const Attribute*>(given.symbol);
    if (tag && tag->role == (live ? Attribute::Role::LiveTag : Attribute::Role::Tag)) follow(given.value);
  }
}

void Tracer::liveApplication(Moment moment, const Application& application, Subject carrier) {
  carrier.stereotype = application.stereotype;
  live(moment, carrier, postponed_, false);
  const std::string_view name = profileNameOf(application.stereotype);
  if (name.empty() || moment == Moment::Birth || moment == Moment::Death) return;
  if ((moment == Moment::StepEnd) != (name == "Show" || name == "Emerge")) return;
  later(&application, int(moment), carrier, postponed_, [this, moment, name, &application] {
    followValues(application, true);
    if (moment == Moment::Turn) return profileTurn(name, application);
    if (name != "Emerge") return;
    useSource(application, Verb::Read);
    note(Verb::Query, {self_.kind}, application.range);
    note(Verb::Draw, self_, application.range);
    breed(application.range);
  });
}

/// The profile's newborns are of their parent's very kind.
void Tracer::breed(SourceRange range) {
  note(Verb::Locate, self_, range);
  create(*self_.kind, range, true, false);
  live(Moment::Birth, {self_.kind}, true);
}

void Tracer::profileTurn(std::string_view name, const Application& application) {
  const SourceRange range = application.range;
  const auto use = [&](std::string_view tag, bool writes) {
    const Attribute* attribute = attributeNamedBy(application, tag);
    if (attribute) touch(Verb::Read, *attribute, self_, range);
    if (attribute && writes) touch(Verb::Write, *attribute, self_, range);
  };
  if (name == "Harvest") {
    useSource(application, Verb::Write);
    use("into", true);
  } else if (name == "Perish") {
    use("on", false);
    remove(self_, range);
  } else if (name == "Replicate") {
    use("on", true);
    breed(range);
  } else if (name == "Move" || name == "Wander") {
    useSource(application, Verb::Read);
    note(Verb::Draw, self_, range);
    move(self_, range);
  } else if (name != "Supply") {
    // Any other member is taken to do all that one can, so it is safe without a branch of its own.
    useSource(application, Verb::Write);
    for (const NamedValue& given : application.values) {
      const auto* tag = static_cast<const Attribute*>(given.symbol);
      if (tag && tag->role == Attribute::Role::AttributeTag && given.name != "source") use(given.name, true);
    }
    note(Verb::Draw, self_, range);
    move(self_, range);
    breed(range);
    remove(self_, range);
  }
}

void Tracer::useSource(const Application& application, Verb verb) {
  const SourceRange range = application.range;
  const Expr* source = storedIn(valueNamed(application.values, "source"));
  if (!source || !source->symbol()) return;
  if (source->op == Op::Attribute) return follow(source);
  const Subject others{source->kind()};
  note(Verb::Query, others, range);
  note(Verb::Locate, others, range);
  note(Verb::Locate, self_, range);
  const Attribute* attribute = source->symbol()->symbolKind == SymbolKind::Application
                                   ? attributeNamedBy(*static_cast<const Application*>(source->symbol()), "of")
                                   : static_cast<const Attribute*>(source->symbol());
  if (!attribute) return;
  touch(Verb::Read, *attribute, others, range);
  if (verb != Verb::Write) return;
  touch(Verb::Write, *attribute, others, range);
  // What is harvested may perish at once.
  for (const Applied& applied : catalogue().perishing) {
    if (!related(applied.carrier, source->kind())) continue;
    const Subject victim{narrower(applied.carrier, source->kind())};
    if (const Attribute* tested = attributeNamedBy(*applied.application, "on"))
      touch(Verb::Read, *tested, victim, range);
    remove(victim, range);
  }
}

}  // namespace muster::analysis

// Checks that `together` and `|` keep their promises, and that every turn is scheduled.
#include <fmt/core.h>

#include <map>

#include "lang/analysis/checks.hpp"
#include "lang/analysis/trace.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/types.hpp"

namespace muster::analysis {
namespace {

using namespace model;
using Verb = Access::Verb;

bool changes(Verb verb) {
  return verb == Verb::Write || verb == Verb::Add || verb == Verb::Move || verb == Verb::Create || verb == Verb::Remove;
}

std::string deedOf(const Access& access) {
  const Kind& kind = *access.subject.kind;
  const std::string whom = kind.role == Kind::Role::World ? "the world" : semantics::phrase(kind.type);
  switch (access.verb) {
    case Verb::Read: return fmt::format("reads `{}` of {}", access.name, whom);
    case Verb::Write: return fmt::format("changes `{}` of {}", access.name, whom);
    case Verb::Add: return fmt::format("adds to `{}` of {}", access.name, whom);
    case Verb::Locate: return fmt::format("depends on where {} is", whom);
    case Verb::Move: return fmt::format("moves {}", whom);
    case Verb::Create: return fmt::format("creates {}", whom);
    case Verb::Remove: return fmt::format("removes {}", whom);
    default: return fmt::format("depends on which `{}` agents exist", kind.name);
  }
}

/// Accesses that could clash, filed so that each is compared with only a few others.
class Footprint {
 public:
  void add(const Access& access) {
    if (!seen_.emplace(access.verb, access.symbol, access.subject.kind, access.subject.stereotype).second) return;
    file(exactly_[{access.symbol, access.subject.kind}], access);
    for (const Kind* kind = access.subject.kind->parent; kind; kind = kind->parent)
      file(below_[{access.symbol, kind}], access);
  }

  /// An earlier access whose order with this one matters, or null.
  const Access* clashWith(const Access& access) const {
    const Access* found = search(below_, access.subject.kind, access);
    for (const Kind* kind = access.subject.kind; kind && !found; kind = kind->parent)
      found = search(exactly_, kind, access);
    return found;
  }

 private:
  using Drawer = std::map<Verb, std::vector<Access>>;
  using Cabinet = std::map<std::pair<const Symbol*, const Kind*>, Drawer>;

  static void file(Drawer& drawer, const Access& access) { drawer[access.verb].push_back(access); }

  static bool commute(Verb a, Verb b) {
    if (!changes(a) && !changes(b)) return true;
    if (a == Verb::Add && b == Verb::Add) return true;
    return (a == Verb::Move && b == Verb::Query) || (a == Verb::Query && b == Verb::Move);
  }

  static const Access* search(const Cabinet& cabinet, const Kind* kind, const Access& access) {
    const auto drawer = cabinet.find({access.symbol, kind});
    if (drawer == cabinet.end()) return nullptr;
    for (const auto& [verb, accesses] : drawer->second) {
      if (commute(verb, access.verb)) continue;
      // Two stereotypes of one group each have their own copy of the group's attributes.
      const bool separable =
          access.symbol && access.symbol->symbolKind != SymbolKind::Kind && access.subject.stereotype;
      for (const Access& other : accesses)
        if (!separable || !other.subject.stereotype || related(other.subject.stereotype, access.subject.stereotype))
          return &other;
    }
    return nullptr;
  }

  Cabinet exactly_, below_;
  std::set<std::tuple<Verb, const Symbol*, const Kind*, const Kind*>> seen_;
};

class ScheduleCheck {
 public:
  explicit ScheduleCheck(Findings& findings) : findings_(findings), model_(findings.model), tracer_(model_) {}

  void run() {
    for (const Schedule* schedule : model_.schedules) {
      written_ = schedule->range.end > schedule->range.begin;
      // The model that uses a module may bring its own schedule.
      if (written_ || !model_.name.empty()) check(schedule->phase);
    }
    if (model_.name.empty() || !written_ || doubtful_) return;
    for (const Kind* kind : model_.kinds)
      if (!kind->parent && kind != model_.world && kind->role != Kind::Role::Stereotype) requireTurns(*kind);
    for (const LateApplication& late : model_.lateApplications) requireTurns(late);
  }

 private:
  void check(const Phase& phase) {
    if (phase.form == Phase::Form::Together) checkTogether(phase);
    if (phase.form == Phase::Form::Parallel) checkParallel(phase);
    // The checker has refused a name here, which may have been meant for the kind that seems forgotten.
    for (const Actor& actor : phase.actors) doubtful_ |= !actor.kind;
    for (const Phase& child : phase.children) check(child);
  }

  std::string sharedDeedOf(const Access& access) const {
    if (access.postponed || !changes(access.verb)) return "";
    if (access.verb == Verb::Create) return "uses an agent that would be created only afterwards";
    if (!access.subject.own) return deedOf(access);
    const bool exclusive = model_.space && model_.space->exclusive;
    return access.verb == Verb::Move && exclusive ? "takes a cell of an exclusive grid, which another may take too"
                                                  : "";
  }

  void checkTogether(const Phase& phase) {
    for (const Access& access : tracer_.of(phase)) {
      const std::string deed = sharedDeedOf(access);
      if (deed.empty() || !reported_.emplace(access.range.file, access.range.begin).second) continue;
      Diagnostic& fault = findings_.report(
          Code::SharedWrite, access.range,
          fmt::format("{} and each may change only itself, but this {}{}",
                      written_ ? "in a `together` phase all act at once" : "cells all take their turn at once", deed,
                      written_ ? "" : "; to let them act one after another, name `Cell` in a `schedule`"));
      if (written_) fault.notes.push_back({phase.range, "with `shuffled` here they would act one after another"});
    }
  }

  bool matters(const Access& access) const {
    if (access.verb > Verb::Remove) return false;
    return access.symbol || access.subject.kind != model_.cell;  // Cells neither move, come nor go.
  }

  /// Agents of different kinds share one numbering, so the order of any two creations shows in `id`.
  bool readsIds() {
    if (!readsIds_) {
      const Tracer::Trace all = tracer_.ofModel();
      readsIds_ = std::any_of(all.begin(), all.end(), [](const Access& one) { return one.verb == Verb::Identify; });
    }
    return *readsIds_;
  }

  void checkParallel(const Phase& phase) {
    Footprint earlier;
    std::optional<Access> creation;
    for (const Phase& child : phase.children) {
      const Tracer::Trace trace = tracer_.of(child);
      for (const Access& access : trace) {
        const Access* other = matters(access) ? earlier.clashWith(access) : nullptr;
        if (!other && creation && access.verb == Verb::Create && readsIds()) other = &*creation;
        if (other) return reportConflict(phase, *other, access);
      }
      for (const Access& access : trace) {
        if (matters(access)) earlier.add(access);
        if (access.verb == Verb::Create) creation = access;
      }
    }
  }

  void reportConflict(const Phase& phase, const Access& first, const Access& second) {
    const bool numbering = !related(first.subject.kind, second.subject.kind);
    Diagnostic& fault = findings_.report(
        Code::ScheduleConflict, phase.range,
        fmt::format("the order of these phases matters: one {}, and another {}{}; join them with `;` instead of `|`",
                    deedOf(first), deedOf(second), numbering ? ", which decides their `id`" : ""));
    fault.notes = {{first.range, "this " + deedOf(first)}, {second.range, "this " + deedOf(second)}};
    Fix fix{"Run them in the written order"};
    const std::string_view text = findings_.textOf(phase.range.file);
    for (std::size_t i = 1; i < phase.children.size(); ++i) {
      const std::size_t bar = text.find('|', phase.children[i - 1].range.end);
      if (bar >= phase.range.end) return;
      const auto begin = std::uint32_t(text.find_last_not_of(" \t", bar - 1) + 1);
      fix.edits.push_back({{phase.range.file, begin, std::uint32_t(bar + 1)}, ";"});
    }
    fault.fixes.push_back(std::move(fix));
  }

  bool actsInCarriersTurn(const Kind* stereotype) {
    if (!stereotype || tracer_.isScheduled(*stereotype)) return false;
    for (; stereotype; stereotype = stereotype->parent)
      if (actsInTurn(*stereotype)) return true;
    return false;
  }

  /// Reports the topmost kinds that have agents of their own and a turn, but no phase.
  void requireTurns(const Kind& root) {
    std::vector<std::pair<const Kind*, bool>> waiting{{&root, false}};  // With whether it inherits a turn.
    while (!waiting.empty()) {
      auto [kind, acts] = waiting.back();
      waiting.pop_back();
      if (tracer_.isScheduled(*kind)) continue;
      acts = acts || actsInTurn(*kind) ||
             std::any_of(kind->applications.begin(), kind->applications.end(),
                         [&](const Application* one) { return actsInCarriersTurn(one->stereotype); });
      if (acts && !kind->abstract && kind != model_.agent) {
        reportUnscheduled(*kind, placeOfTurn(*kind));
      } else {
        for (const Kind* child : kind->children) waiting.emplace_back(child, acts);
      }
    }
  }

  bool isPartlyScheduled(const Kind& kind) {
    return std::any_of(model_.kinds.begin(), model_.kinds.end(),
                       [&](const Kind* other) { return isA(other, &kind) && tracer_.isScheduled(*other); });
  }

  void requireTurns(const LateApplication& late) {
    const Kind* stereotype = late.application->stereotype;
    if (!late.carrier || late.carrier == model_.world || !actsInCarriersTurn(stereotype)) return;
    if (!unscheduled_.contains(late.carrier) && !tracer_.isScheduled(*late.carrier) &&
        !isPartlyScheduled(*late.carrier))
      reportUnscheduled(*stereotype, late.application->range);
  }

  /// Cell is declared by the library, so the modeller is shown a member of theirs instead.
  SourceRange placeOfTurn(const Kind& kind) const {
    if (!kind.builtIn) return kind.nameRange;
    for (const Attribute* attribute : kind.attributes)
      if (attribute->next) return attribute->nameRange;
    if (!kind.machines.empty()) return kind.machines[0]->nameRange;
    for (const Block block : kind.steps)
      if (!block.empty()) return block[0]->range;
    const SourceRange schedule = model_.schedules.back()->range;
    return {schedule.file, schedule.begin, schedule.begin + std::uint32_t(std::string_view("schedule").size())};
  }

  void reportUnscheduled(const Kind& kind, SourceRange range) {
    if (!unscheduled_.insert(&kind).second) return;
    Diagnostic& fault =
        findings_.report(Code::NeverScheduled, range,
                         fmt::format("`{}` has something to do on each turn, but no schedule gives it one", kind.name));
    findings_.offerLine(
        fault, model_.schedules.back()->range,
        kind.role == Kind::Role::Agent ? fmt::format("shuffled({})", kind.name) : std::string(kind.name));
  }

  Findings& findings_;
  const Model& model_;
  Tracer tracer_;
  bool written_ = false;
  bool doubtful_ = false;
  std::optional<bool> readsIds_;
  std::set<std::pair<FileId, std::uint32_t>> reported_;
  std::set<const Kind*> unscheduled_;
};

}  // namespace

void checkSchedules(Findings& findings) { ScheduleCheck(findings).run(); }

}  // namespace muster::analysis

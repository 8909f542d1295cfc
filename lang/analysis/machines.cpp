// The coherence of a state machine.
#include <fmt/core.h>

#include <algorithm>

#include "lang/analysis/checks.hpp"
#include "lang/analysis/graph.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::analysis {
namespace {

using model::State;
using model::Transition;
using Role = State::Role;

bool isUnguarded(const Transition& rule) { return !rule.guard && !rule.after && !rule.otherwise; }

/// True when the block removes something or calls an action that might, as any does that is too far down to follow.
bool mayRemove(model::Block block, int depth = 0) {
  constexpr int kDeepestCall = 3;
  return std::any_of(block.begin(), block.end(), [&](const model::Statement* statement) {
    if (statement->kind == model::StatementKind::Remove) return true;
    const model::Expr* call = statement->value;
    const bool calls = call && (call->op == model::Op::Call || call->op == model::Op::SuperCall);
    if (statement->kind != model::StatementKind::Evaluate || !calls)
      return mayRemove(statement->body(), depth) || mayRemove(statement->otherwise(), depth);
    const auto* action = static_cast<const model::Operation*>(call->symbol());
    return action->abstract || action->activity || depth == kDeepestCall || mayRemove(action->body, depth + 1);
  });
}

bool mayDie(const State& state) { return mayRemove(state.entry.body) || mayRemove(state.during.body); }

class MachineCheck {
 public:
  MachineCheck(Findings& findings, const model::Machine& machine)
      : findings_(findings),
        machine_(machine),
        states_(machine.states),
        places_(states_),
        facts_(states_.size() + 1),
        reached_(states_.size() + 1) {}

  void run() {
    const std::size_t before = findings_.diagnostics.size();
    gatherRules();
    for (const State* state : states_) state->role == Role::Start ? checkStart(*state) : checkRules(*state);
    requireStart(nullptr);
    for (const State* state : states_)
      if (isComposite(*state) && about(state).targeted) requireStart(state);
    // Paths mean little while the edges themselves are wrong.
    if (hasErrors(std::span(findings_.diagnostics).subspan(before))) return;
    checkReach();
    const std::size_t reported = findings_.diagnostics.size();
    checkInstantLoops();
    if (findings_.diagnostics.size() == reported) checkComposites();
  }

 private:
  struct Facts {
    std::vector<const Transition*> rules;                          // That leave it.
    const State *start = nullptr, *end = nullptr, *any = nullptr;  // Directly inside it.
    bool targeted = false;
    bool interruptible = false;  // By a guarded rule of its own, or by any rule further out.
  };

  /// The machine itself comes after its states.
  int placeOf(const State* state) const { return state ? places_.at(state) : int(states_.size()); }
  Facts& about(const State* state) { return facts_[placeOf(state)]; }

  void gatherRules() {
    for (const Transition& rule : machine_.transitions) {
      if (rule.to->role == Role::Start || rule.to->role == Role::Any) {
        findings_.report(Code::InvalidEdge, rule.range,
                         fmt::format("no edge may enter `{}`; point to a state instead", rule.to->name));
      } else if (rule.from->role == Role::End) {
        findings_.report(Code::InvalidEdge, rule.range, "no edge may leave `end`");
      }
      about(rule.from).rules.push_back(&rule);
      about(rule.to).targeted = true;
    }
    for (const State* state : states_) {
      Facts& outer = about(state->parent);
      if (state->role == Role::Start) outer.start = state;
      if (state->role == Role::End) outer.end = state;
      if (state->role == Role::Any) outer.any = state;
    }
    for (const State* state : states_) {
      Facts& facts = about(state);
      const Facts& outer = about(state->parent);
      facts.interruptible = outer.interruptible || outer.any ||
                            std::any_of(facts.rules.begin(), facts.rules.end(),
                                        [](const Transition* rule) { return !isUnguarded(*rule); });
    }
  }

  void checkStart(const State& start) {
    const std::vector<const Transition*>& rules = about(&start).rules;
    const auto guarded =
        std::find_if(rules.begin(), rules.end(), [](const Transition* rule) { return !isUnguarded(*rule); });
    if (guarded != rules.end()) {
      findings_.report(Code::InvalidGuard, (*guarded)->range,
                       "the edge from `start` takes no guard; to choose the first state, start in an `instant state`");
    } else if (rules.size() > 1) {
      findings_
          .report(Code::ForkedAction, rules[1]->range,
                  fmt::format("only one edge may leave `start`, and it already leads to `{}`", rules[0]->to->name))
          .notes.push_back({rules[0]->range, "the first edge is here"});
    } else if (!rules.empty() && !liesIn(rules[0]->to->parent, start.parent)) {
      findings_.report(Code::InvalidEdge, rules[0]->range,
                       fmt::format("the `start` of `{}` must lead to a state inside it", start.parent->name));
    }
  }

  void requireStart(const State* composite) {
    const State* start = about(composite).start;
    if (start && !about(start).rules.empty()) return;
    const model::Symbol& owner = composite ? static_cast<const model::Symbol&>(*composite) : machine_;
    Diagnostic& fault =
        findings_.report(Code::MissingStart, owner.nameRange,
                         fmt::format("`{}` has no edge from `start` to say which state comes first", owner.name));
    const std::vector<const State*>& inside = composite ? composite->children : states_;
    const auto first =
        std::find_if(inside.begin(), inside.end(), [](const State* state) { return state->role == Role::Ordinary; });
    if (first != inside.end()) findings_.offerLine(fault, owner.range, fmt::format("start -> {}", (*first)->name));
  }

  /// A composite's unguarded rule waits for its end, and a rule from `any` is skipped in its own target.
  bool hides(const Transition& unguarded, const Transition& rule) const {
    if (rule.from->role != Role::Ordinary) return false;
    if (rule.otherwise) return !isComposite(*rule.from);
    return !machine_.atRandom && &unguarded < &rule && (!isComposite(*rule.from) || isUnguarded(rule));
  }

  const Transition* firstUnguarded(const State* state) {
    const std::vector<const Transition*>& rules = about(state).rules;
    const auto first =
        std::find_if(rules.begin(), rules.end(), [](const Transition* rule) { return isUnguarded(*rule); });
    return first == rules.end() ? nullptr : *first;
  }

  void checkRules(const State& state) {
    const Transition* unguarded = firstUnguarded(&state);
    const Transition* otherwise = nullptr;
    bool hiddenReported = false;
    for (const Transition* rule : about(&state).rules) {
      if (rule->otherwise && otherwise) {
        findings_
            .report(
                Code::DuplicateBranch, rule->range,
                fmt::format("`{}` already has an `else` rule, which leads to `{}`", state.name, otherwise->to->name))
            .notes.push_back({otherwise->range, "that rule is here"});
      } else if (unguarded && !hiddenReported && hides(*unguarded, *rule)) {
        hiddenReported = true;
        findings_
            .report(Code::HiddenRule, rule->range,
                    fmt::format("this rule never fires, because `{} -> {}` has no guard and is tested first",
                                state.name, unguarded->to->name))
            .notes.push_back({unguarded->range, "give this rule a guard, or write it last"});
      }
      if (rule->otherwise && !otherwise) otherwise = rule;
    }
  }

  /// Entering a state makes those around it current too, but only entering a composite itself passes its start.
  void checkReach() {
    Graph graph(reached_.size());
    const auto enter = [&](const State* from, const State* to) {
      graph.connect(placeOf(from), placeOf(to));
      if (const State* start = about(to).start) graph.connect(placeOf(from), placeOf(start));
    };
    enter(nullptr, nullptr);
    for (const Transition& rule : machine_.transitions) enter(rule.from, rule.to);
    for (const State* state : states_) {
      if (state->role == Role::Any) graph.connect(placeOf(state->parent), placeOf(state));
      if (state->parent && state->role != Role::Any) graph.connect(placeOf(state), placeOf(state->parent));
    }
    graph.markFrom(placeOf(nullptr), reached_);

    Marks explained = reached_;
    for (const bool targeted : {false, true}) {
      for (const State* state : states_) {
        const bool outermost = reached_[placeOf(state->parent)];
        if (state->role != Role::Ordinary || !outermost || about(state).targeted != targeted) continue;
        if (explained[placeOf(state)]) continue;
        findings_.report(Code::UnreachableNode, state->nameRange,
                         fmt::format("no path from `start` reaches the state `{}`", state->name));
        graph.markFrom(placeOf(state), explained);
        if (const State* start = about(state).start) graph.markFrom(placeOf(start), explained);
      }
    }
  }

  /// Follows where a machine goes within one turn, whatever its guards say.
  void checkInstantLoops() {
    Graph graph(reached_.size());
    Marks rests(reached_.size());
    rests[placeOf(nullptr)] = true;
    for (const State* state : states_) {
      const int place = placeOf(state);
      const Facts& facts = about(state);
      if (isComposite(*state) && facts.start) {
        graph.connect(place, placeOf(facts.start));
        continue;
      }
      const bool ends = state->role == Role::End && state->parent;
      const bool passes = ends || state->role == Role::Start || (state->instant && !isComposite(*state));
      const State* ruled = ends ? state->parent : state;
      const Transition* unguarded = firstUnguarded(ruled);
      rests[place] = !passes || mayDie(*state) || (about(ruled).rules.empty() && (ends || facts.interruptible));
      for (const Transition* rule : about(ruled).rules) {
        if (unguarded && hides(*unguarded, *rule)) continue;
        if (rule->guard || rule->after || mayRemove(rule->effect.body)) rests[place] = true;
        if (passes) graph.connect(place, placeOf(rule->to));
      }
    }
    for (const std::vector<int>& trap : graph.traps(reached_, rests)) {
      const State& first = firstNamed(trap);
      if (graph.hasSuccessor(trap.front())) {
        findings_.report(Code::EndlessLoop, first.nameRange,
                         fmt::format("the loop through {} takes no time and has no guard, so a turn would never finish",
                                     namesOf(trap)));
      } else {
        findings_.report(
            Code::DeadEnd, first.nameRange,
            fmt::format("no rule leaves the instant state `{}`, so a turn would never finish", first.name));
      }
    }
  }

  /// Joins the two neighbours that hold the ends of a rule, and marks the states that it takes out of a composite.
  void liftToSiblings(const Transition& rule, Graph& siblings, Marks& leaves) {
    std::vector<const State*> from, to;
    for (const State* state = rule.from; state; state = state->parent) from.push_back(state);
    for (const State* state = rule.to; state; state = state->parent) to.push_back(state);
    while (from.size() > 1 && to.size() > 1 && from.back() == to.back()) {
      from.pop_back();
      to.pop_back();
    }
    siblings.connect(placeOf(from.back()), placeOf(to.back()));
    for (std::size_t i = 0; i + 1 < from.size(); ++i) leaves[placeOf(from[i])] = true;
  }

  /// A composite with an unguarded rule is meant to end. Without one, its states may well last for ever.
  void checkComposites() {
    Graph siblings(reached_.size());
    Marks leaves(reached_.size());
    leaves[placeOf(nullptr)] = true;
    for (const Transition& rule : machine_.transitions) liftToSiblings(rule, siblings, leaves);
    for (const State* state : states_) {
      const Facts& outer = about(state->parent);
      if (outer.any && state->role == Role::Ordinary) siblings.connect(placeOf(state), placeOf(outer.any));
      if (state->role == Role::End || !state->parent || outer.interruptible || !firstUnguarded(state->parent))
        leaves[placeOf(state)] = true;
      if (mayDie(*state))
        for (const State* dying = state; dying; dying = dying->parent) leaves[placeOf(dying)] = true;
    }
    Marks reported(reached_.size());
    for (const std::vector<int>& trap : siblings.traps(reached_, leaves)) {
      const State& first = firstNamed(trap);
      Diagnostic& fault =
          findings_.report(siblings.hasSuccessor(trap.front()) ? Code::EndlessLoop : Code::DeadEnd, first.nameRange,
                           fmt::format("`{}` can never be left from {}: no path leads from there to its `end`",
                                       first.parent->name, namesOf(trap)));
      if (about(first.parent).end) fault.severity = Severity::Warning;
      findings_.offerLine(fault, first.parent->range, fmt::format("{} -> end", first.name));
      reported[placeOf(first.parent)] = true;
    }
    for (const State* state : states_)
      if (isComposite(*state) && reached_[placeOf(state)] && !reported[placeOf(state)]) checkCompletion(*state);
  }

  void checkCompletion(const State& composite) {
    const Facts& facts = about(&composite);
    const Transition* completion = firstUnguarded(&composite);
    if (completion && !facts.end) {
      findings_.report(
          Code::HiddenRule, completion->range,
          fmt::format("this rule never fires: it waits for `{}` to end, but no rule in there leads to `end`",
                      composite.name));
    } else if (!completion && facts.end && !facts.interruptible) {
      findings_
          .report(Code::DeadEnd, composite.nameRange,
                  fmt::format("`{}` can end, but no rule leaves it, so the machine would stay there", composite.name))
          .severity = Severity::Warning;
    }
  }

  const State& firstNamed(const std::vector<int>& trap) const {
    const auto named =
        std::find_if(trap.begin(), trap.end(), [&](int place) { return states_[place]->role == Role::Ordinary; });
    return *states_[named == trap.end() ? trap.front() : *named];
  }

  std::string namesOf(const std::vector<int>& trap) const {
    std::vector<std::string_view> names;
    for (const int place : trap)
      if (states_[place]->role == Role::Ordinary) names.push_back(states_[place]->name);
    return listOfNames(names);
  }

  Findings& findings_;
  const model::Machine& machine_;
  const std::vector<const State*>& states_;
  Places<State> places_;
  std::vector<Facts> facts_;
  Marks reached_;
};

}  // namespace

void checkMachine(Findings& findings, const model::Machine& machine) {
  if (!machine.faulty) MachineCheck(findings, machine).run();
}

}  // namespace muster::analysis

// State machines. An agent stores the code of its innermost current state, and a turn jumps by that code to the rules
// of the current states alone. Each entry, do, exit and effect is written once, as a routine.
//
// Codes follow Machine::states, from 1, so a composite and all that it contains are one range of codes. The code of a
// composite itself means that its inner machine has ended, and 0 means that of the whole machine.
#include <algorithm>

#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/points.hpp"
#include "interp/lowering/stereotypes.hpp"
#include "interp/lowering/storage.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
using model::State;
using model::Transition;
namespace {

using Rules = std::vector<const Transition*>;

/// What a machine's code needs to know of a state. The null state is the top level, which contains all others.
struct Facts {
  int code = 0, lastCode = 0;
  int depth = 0;
  Rules rules;
  Rules anyRules;  ///< From the `any` inside it.
  const Transition* start = nullptr;
  Rules timed;  ///< Those of both kinds with an `after`, which count from its entry.
  int timersEnd = 0;
  bool exitsInside = false;
};

struct Chart {
  std::unordered_map<const State*, Facts> states;
  /// States that are never current together share timers.
  std::unordered_map<const Transition*, int> timers;
  int timerCount = 0;
};

Chart chartOf(const model::Machine& machine) {
  Chart chart;
  int code = 0;
  chart.states[nullptr];
  for (const State* state : machine.states) {
    Facts& facts = chart.states[state];
    facts.code = facts.lastCode = ++code;
    facts.depth = chart.states[state->parent].depth + 1;
  }
  for (auto state = machine.states.rbegin(); state != machine.states.rend(); ++state) {
    Facts &inner = chart.states[*state], &outer = chart.states[(*state)->parent];
    outer.lastCode = std::max(outer.lastCode, inner.lastCode);
    outer.exitsInside |= inner.exitsInside || !(*state)->exit.body.empty();
  }
  for (const Transition& rule : machine.transitions) {
    const State::Role role = rule.from->role;
    Facts& facts = chart.states[role == State::Role::Ordinary ? rule.from : rule.from->parent];
    if (role == State::Role::Start) {
      facts.start = &rule;
      continue;
    }
    (role == State::Role::Any ? facts.anyRules : facts.rules).push_back(&rule);
    if (rule.after) facts.timed.push_back(&rule);
  }
  const auto giveTimers = [&](const State* state) {
    Facts& facts = chart.states[state];
    facts.timersEnd = state ? chart.states[state->parent].timersEnd : 0;
    for (const Transition* rule : facts.timed) chart.timers[rule] = facts.timersEnd++;
    chart.timerCount = std::max(chart.timerCount, facts.timersEnd);
  };
  giveTimers(nullptr);
  for (const State* state : machine.states) giveTimers(state);
  return chart;
}

/// One machine of one agent, in one function.
class MachineAccess {
 public:
  MachineAccess(Frame& frame, const model::Machine& machine) : MachineAccess(frame, machine, frame.self) {}
  MachineAccess(Frame& frame, const model::Machine& machine, const Instance& agent)
      : frame_(frame),
        context_(frame.context),
        machine_(machine),
        agent_(agent),
        chart_(context_.memo<Chart>({"chart", &machine}, [&] { return chartOf(machine); })) {}

  Scalar code() const { return assume(readRow(frame_, agent_, stateColumn())[0], 0, Word(machine_.states.size())); }

  Scalar contains(const State* state, Scalar code) const {
    const Facts& facts = factsOf(state);
    return facts.code == facts.lastCode ? code == facts.code
                                        : isBelow(code - facts.code, facts.lastCode - facts.code + 1);
  }

  MachineColumns columns() const {
    MachineColumns columns{&stateColumn(), chart_.timerCount > 0 ? &timerColumn() : nullptr};
    for (const Transition& rule : machine_.transitions)
      if (chart_.timers.contains(&rule)) columns.timerOfRule.emplace_back(&rule, chart_.timers.at(&rule));
    return columns;
  }

  void setMissingTimers() const {
    for (const auto& [timed, timer] : columns().timerOfRule) {
      const Transition* rule = timed;
      const State* owner = rule->from->role == State::Role::Any ? rule->from->parent : rule->from;
      rarely(contains(owner, code()) & (load(timerOf(rule)) == -1), [&] { setTimer(rule); });
    }
  }

 protected:
  void setTimer(const Transition* rule) const {
    const At at(rule->after->range);
    const Scalar due = stepAfter(context_, lower(frame_, *rule->after).scalar());
    store(timerOf(rule), due);
  }

  const Facts& factsOf(const State* state) const { return chart_.states.at(state); }
  void makeCurrent(const State* state) const { writeRow(frame_, agent_, stateColumn(), {factsOf(state).code}); }

  /// Holds the first step at which the rule's `after` has passed.
  Address timerOf(const Transition* rule) const {
    return addressIn(context_, timerColumn(), agent_.slot, chart_.timers.at(rule));
  }

  Frame& frame_;
  Context& context_;
  const model::Machine& machine_;

 private:
  Key keyFor(std::string_view purpose) const {
    const bool carried = machine_.owner->role == model::Kind::Role::Stereotype;
    return {purpose, &machine_, carried ? frame_.part->application : nullptr};
  }

  const Column& timerColumn() const {
    return columnOf(context_, *agent_.population, keyFor("timers"), ir::Width::Int64, chart_.timerCount);
  }

  const Column& stateColumn() const {
    const ir::Width width = machine_.states.size() <= UINT8_MAX ? ir::Width::Unsigned8 : ir::Width::Int32;
    return columnOf(context_, *agent_.population, keyFor("state"), width);
  }

  Instance agent_;
  const Chart& chart_;
};

/// Writes a machine's start or its turn. Each piece of code has a label, and is written once something jumps to it.
class MachineWriter : MachineAccess {
 public:
  using MachineAccess::MachineAccess;

  void writeStart() {
    starting_ = true;
    enter(nullptr);
    jump(labelOf(Piece::Entered, nullptr));
    writePieces();
  }

  void writeInnerStart() {
    starting_ = true;
    std::vector<ir::Label> labels{done_};
    for (const State* state : machine_.states)
      labels.push_back(state->children.empty() ? done_ : labelOf(Piece::Entered, state));
    jumpTable(code(), std::move(labels));
    writePieces();
  }

  void writeTurn() {
    jump(labelOf(Piece::Rules, nullptr));
    writePieces();
  }

 private:
  enum class Piece : std::uint8_t {
    Rules,    ///< Tests the state's rules, and then those inside it.
    Entered,  ///< Follows its entry.
    Stay,     ///< No rule holds, or it has just been entered: the `do`s run.
    Ended,    ///< Its inner machine has just ended.
  };

  ir::Label labelOf(Piece piece, const State* state) {
    if (piece != Piece::Rules && piece != Piece::Entered && (starting_ || !state)) return done_;
    const auto [found, added] = labels_.try_emplace({piece, state});
    if (added) {
      found->second = newLabel();
      unwritten_.emplace_back(piece, state);
    }
    return found->second;
  }

  void writePieces() {
    ++Builder::current().nesting;
    for (; !unwritten_.empty(); unwritten_.pop_front()) {
      const auto [piece, state] = unwritten_.front();
      const At at(state ? state->nameRange : machine_.nameRange);
      placeLabel(labelOf(piece, state));
      if (piece == Piece::Rules) {
        writeRules(state);
      } else if (piece != Piece::Entered) {
        writeDoing(state, piece == Piece::Ended || state->instant);
      } else if (const Transition* start = factsOf(state).start) {
        fire(*start);
      } else {
        jump(labelOf(Piece::Stay, state));
      }
    }
    --Builder::current().nesting;
    placeLabel(done_);
    setCallDepth(context_, frame_.depth);
  }

  void writeRules(const State* state) {
    const Facts& facts = factsOf(state);
    const Scalar current = code();
    testRules(facts.rules, current);
    if (facts.code == facts.lastCode) return jump(labelOf(Piece::Stay, state));
    if (!facts.anyRules.empty()) jumpIf(current == facts.code, labelOf(Piece::Stay, state));
    testRules(facts.anyRules, current);
    std::vector<ir::Label> labels{labelOf(Piece::Stay, state)};
    for (int code = facts.code + 1; code <= facts.lastCode; code = facts.code + int(labels.size())) {
      const State* child = machine_.states[code - 1];
      labels.resize(factsOf(child).lastCode - facts.code + 1,
                    child->role == State::Role::Ordinary ? labelOf(Piece::Rules, child) : done_);
    }
    jumpTable(current - facts.code, std::move(labels));
  }

  Scalar holds(const Transition& rule, Scalar current) {
    const At at(rule.range);
    Scalar possible = true;
    if (rule.from->role == State::Role::Any) {
      possible = !contains(rule.to, current);
    } else if (!rule.guard && !rule.after && !rule.from->children.empty()) {
      possible = current == factsOf(rule.from).code;
    }
    if (rule.after) possible = possible & (context_.loadGlobal(runtime::Step) >= load(timerOf(&rule)));
    if (!rule.guard) return possible;
    const auto guard = [&] { return lower(frame_, *rule.guard); };
    return choose(context_, rule.guard->type, possible, guard, [&] { return boolValue(context_, false); }).scalar();
  }

  /// Goes on only when none of them fires.
  void testRules(const Rules& rules, Scalar current) {
    Rules guarded, otherwise;
    for (const Transition* rule : rules) (rule->otherwise ? otherwise : guarded).push_back(rule);
    if (machine_.atRandom && guarded.size() > 1) {
      drawRule(guarded, current);
      guarded.clear();
    }
    guarded.insert(guarded.end(), otherwise.begin(), otherwise.end());
    for (const Transition* rule : guarded) when(holds(*rule, current), [&] { fire(*rule); });
  }

  void drawRule(const Rules& rules, Scalar current) {
    Scalars holdingSoFar;
    for (const Transition* rule : rules)
      holdingSoFar.push_back(holds(*rule, current) + (holdingSoFar.empty() ? 0 : holdingSoFar.back()));
    when(holdingSoFar.back() > 0, [&] {
      const Scalar drawn = drawBelow(context_, holdingSoFar.back());
      for (std::size_t rule = 0; rule < rules.size(); ++rule)
        when(drawn < holdingSoFar[rule], [&] { fire(*rules[rule]); });
    });
  }

  /// The innermost state that contains both ends without being either.
  const State* scopeOf(const Transition& rule) const {
    const State *from = rule.from->parent, *to = rule.to->parent;
    while (from != to) {
      const State*& deeper = factsOf(from).depth > factsOf(to).depth ? from : to;
      deeper = deeper->parent;
    }
    return from;
  }

  void fire(const Transition& rule) {
    const At at(rule.range);
    if (rule.from->role != State::Role::Start) reachPoint(frame_, runtime::Point::Form::Transition, rule.range);
    countPoint(frame_, runtime::Point::Form::Transition, rule.range);
    const State* scope = scopeOf(rule);
    const State* source = rule.from->role == State::Role::Ordinary ? rule.from : rule.from->parent;
    if (rule.from->role == State::Role::Start) {
      // A start edge that leads out of its state may lead back to it.
      if (source != scope) countPass(frame_);
    } else if (factsOf(source).exitsInside) {
      exitInside(source);
    }
    for (const State* state = source; state != scope; state = state->parent) exit(state);
    const bool ends = rule.to->role == State::Role::End;
    if (!rule.effect.body.empty() || ends) makeCurrent(scope);
    run({"effect", &rule}, "the effect of a rule in " + std::string(machine_.name), rule.effect.body);
    const State* target = ends ? rule.to->parent : rule.to;
    for (const State* state : pathDown(scope, target)) enter(state);
    jump(labelOf(ends ? Piece::Ended : Piece::Entered, target));
  }

  /// The states below `scope`, down to `state`.
  static std::vector<const State*> pathDown(const State* scope, const State* state) {
    std::vector<const State*> path;
    for (; state != scope; state = state->parent) path.push_back(state);
    std::reverse(path.begin(), path.end());
    return path;
  }

  void writeDoing(const State* innermost, bool again) {
    for (const State* state : pathDown(nullptr, innermost))
      run({"do", state}, "do of " + std::string(state->name), state->during.body);
    if (again) countPass(frame_);
    jump(again ? labelOf(Piece::Rules, nullptr) : done_);
  }

  void enter(const State* state) {
    makeCurrent(state);
    if (state) reachPoint(frame_, runtime::Point::Form::State, state->range, state);
    if (state) countPoint(frame_, runtime::Point::Form::State, state->range, state);
    const Key key{"wait", state, &machine_};
    if (state) run({"entry", state}, "entry of " + std::string(state->name), state->entry.body);
    if (factsOf(state).timed.empty()) return;
    call(key, std::string(machine_.name), {},
         [state](MachineWriter& writer, const Scalars&) { writer.setTimers(state); });
  }

  void setTimers(const State* state) {
    for (const Transition* rule : factsOf(state).timed) setTimer(rule);
  }

  void exit(const State* state) {
    if (state->exit.body.empty()) return;
    makeCurrent(state);
    run({"exit", state}, "exit of " + std::string(state->name), state->exit.body);
  }

  /// Runs the exits of whichever states are current inside that one.
  void exitInside(const State* outer) {
    call({"exits", &machine_}, std::string(machine_.name), {intValue(context_, factsOf(outer).code)},
         [](MachineWriter& writer, const Scalars& arguments) { writer.exitUpTo(arguments[0]); });
  }

  void exitUpTo(Scalar outerCode) {
    loopWhile([&] { return code() != outerCode; },
              [&] {
                switchOn(code() - 1, int(machine_.states.size()), [&](int place) {
                  exit(machine_.states[place]);
                  makeCurrent(machine_.states[place]->parent);
                });
              });
  }

  void run(const Key& key, std::string name, model::Block body) {
    if (body.empty()) return;
    call(key, std::move(name), {}, [body](MachineWriter& writer, const Scalars&) { lowerBlock(writer.frame_, body); });
  }

  void call(const Key& key, std::string name, const std::vector<Value>& arguments,
            std::function<void(MachineWriter&, const Scalars&)> body) {
    const auto write = [&machine = machine_, body = std::move(body)](Frame& frame, const std::vector<Value>& values) {
      MachineWriter writer(frame, machine);
      body(writer, values.empty() ? Scalars() : values[0].words);
    };
    callRoutine(frame_, frame_.self, frame_.part, {key, std::move(name), nullptr, write}, arguments);
    leaveIfRemoved(frame_);
  }

  bool starting_ = false;
  const ir::Label done_ = newLabel();
  std::map<std::pair<Piece, const State*>, ir::Label> labels_;
  std::deque<std::pair<Piece, const State*>> unwritten_;
};

}  // namespace

void startMachine(Frame& frame, const model::Machine& machine) { MachineWriter(frame, machine).writeStart(); }

void startInnerStates(Frame& frame, const model::Machine& machine) { MachineWriter(frame, machine).writeInnerStart(); }

void stepMachine(Frame& frame, const model::Machine& machine) { MachineWriter(frame, machine).writeTurn(); }

Scalar currentState(Frame& frame, const model::Machine& machine) { return MachineAccess(frame, machine).code() - 1; }

Value lowerInState(Frame& frame, const model::Expr& expression) {
  Context& context = frame.context;
  const auto& named = static_cast<const model::Machine&>(*expression.symbol());
  const auto isInState = [&](Frame& asker, const Instance& agent) {
    const bool carried = named.owner->role == model::Kind::Role::Stereotype;
    const model::Kind* kind = carried ? asker.part->application->stereotype : agent.population->kind;
    const model::Machine& machine = *model::findMember(kind, &model::Kind::machines, named.name);
    const MachineAccess access(asker, machine, agent);
    for (const State* state : machine.states)
      if (state->role == State::Role::Ordinary && state->name == expression.text())
        return boolValue(context, access.contains(state, access.code()));
    return boolValue(context, false);
  };
  return dispatchValue(context, lower(frame, *expression.operands[0]), expression.type, [&](const Instance& agent) {
    if (!expression.integer()) return isInState(frame, agent);
    return readCarried(frame, agent, *named.owner, expression, [&](const Part& part) {
      Frame carrier = frameFor(frame, agent, &part);
      return isInState(carrier, agent);
    });
  });
}

MachineColumns columnsOfMachine(Frame& frame, const model::Machine& machine) {
  return MachineAccess(frame, machine).columns();
}

void setMissingTimers(Frame& frame, const model::Machine& machine) { MachineAccess(frame, machine).setMissingTimers(); }

}  // namespace muster::lowering

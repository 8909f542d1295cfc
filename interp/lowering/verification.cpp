// What `verify` blocks need: `run`, and an `expect` that shows its values.
#include <fmt/format.h>

#include "interp/lowering/containers.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/lifecycle.hpp"
#include "interp/lowering/schedule.hpp"
#include "interp/lowering/sets.hpp"
#include "interp/lowering/verification.hpp"
#include "interp/runtime/calendar.hpp"
#include "interp/runtime/references.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using model::Op;

/// Marks a kept local whose agent was removed during a `run`.
constexpr Word kGoneSlot = INT32_MAX;

bool isWorthShowing(const Expr& operand) {
  return !isStreamed(operand) && operand.op != Op::Range && anyPart(operand, [](const Expr& part) {
    return part.symbol() || part.op == Op::Query || part.op == Op::Builtin;
  });
}

/// Evaluates each side of a comparison once, for both the test and the message.
void expectPart(Frame& frame, const Expr& condition, const model::Statement& statement) {
  Context& context = frame.context;
  if (condition.op == Op::And) {
    for (const Expr* part : condition.operands) expectPart(frame, *part, statement);
    return;
  }
  Expr test = condition;
  std::array<model::Local, 2> locals;
  std::array<Expr, 2> reads;
  std::array<const Expr*, 2> sides{};
  const bool compares = condition.op >= Op::Equal && condition.op <= Op::In;
  for (std::size_t side = 0; compares && side < 2; ++side) {
    sides[side] = condition.operands[side];
    test.operands = sides;
    if (!isWorthShowing(*sides[side])) continue;
    frame.constants[&locals[side]] = lower(frame, *sides[side]);
    reads[side] = {.op = Op::Local, .range = sides[side]->range, .type = sides[side]->type};
    reads[side].hold(&locals[side]);
    sides[side] = &reads[side];
  }
  rarely(!lower(frame, compares ? test : condition).scalar(), [&] {
    const auto words = [&](const std::string& text) { return textConstant(context, text); };
    std::vector<Value> parts{statement.target ? lower(frame, *statement.target)
                                              : words(fmt::format("expected `{}`, but it does not hold",
                                                                  model::textAt(context.model, condition.range)))};
    // A message of the modeller's own is whole, except in a test.
    const bool shows = !statement.target || context.plan.holds({"verifies"});
    for (std::size_t side = 0; shows && side < 2; ++side) {
      if (sides[side] != &reads[side]) continue;
      parts.push_back(words(fmt::format("{} `{}` is ", parts.size() == 1 ? ":" : ", and",
                                        model::textAt(context.model, reads[side].range))));
      parts.push_back(frame.constants[&locals[side]]);
    }
    failWith(context, parts);
  });
  for (const model::Local& local : locals) frame.constants.erase(&local);
}

const Column& keptColumn(Context& context, const model::Local* local) {
  return columnOf(context, context.populations.front(), {"kept", local}, ir::Width::Int64,
                  int(storedTypes(local->type).size()), local->type);
}

void takeSteps(Frame& frame, const model::Statement& statement) {
  Context& context = frame.context;
  const Scalar duration = lower(frame, *statement.value).scalar(), from = context.loadGlobal(runtime::Step);
  // Step 1 happens at the start, so from step 0 a time runs out a step sooner.
  const Scalar until =
      stepAfter(context, duration) - ((from == 0) & ((duration & runtime::kMeasureMask) != runtime::Steps));
  const Address random = context.activation(offsetof(runtime::Activation, random));
  const Scalar stream = load(random);
  endPhase(context);
  forRange(from, until, [&](Scalar /*step*/) { call(context.function({"clock"}, {}, {}, {}), {}, {}); });
  activateWorld(context, stream);
}

}  // namespace

void lowerExpect(Frame& frame, const model::Statement& statement) { expectPart(frame, *statement.value, statement); }

bool isKeptAcrossRuns(Frame& frame, const model::Local* local) {
  return frame.self.population->number == 0 && local->type && runtime::holdsAgents(*local->type) &&
         frame.context.plan.holds({"kept locals"}, {{}, local});
}

void requireKeptAgent(Frame& frame, const model::Local* local, const Value& value) {
  if (value.type->kind == model::TypeKind::Agent && isKeptAcrossRuns(frame, local))
    failIf(value.words[1] == kGoneSlot, fmt::format("`{}` refers to an agent that has been removed", local->name));
}

void lowerRun(Frame& frame, const model::Statement& statement) {
  Context& context = frame.context;
  // Slots change as the model runs, so the world holds these meanwhile, as it would attributes.
  std::vector<const model::Local*> kept;
  for (const model::Local* local : frame.inScope) {
    if (!runtime::holdsAgents(*local->type)) continue;
    context.plan.note({"kept locals"}, {{}, local});
    if (!frame.variables.contains(local)) continue;
    kept.push_back(local);
    const Value value = frame.variables.at(local).get();
    Scalars words = toStored(value);
    if (local->type->kind == model::TypeKind::Agent) words[0] = select(value.words[1] == kGoneSlot, 0, words[0]);
    writeRow(frame, frame.self, keptColumn(context, local), words);
  }
  takeSteps(frame, statement);
  for (const model::Local* local : kept) {
    Scalars words = readRow(frame, frame.self, keptColumn(context, local));
    if (local->type->kind == model::TypeKind::Agent && local->type->agent != context.model.world)
      words[0] = select(words[0] == 0, kGoneSlot, words[0]);
    frame.variables.at(local).set(fromStored(context, local->type, words));
  }
}

void lowerVerification(Context& context, const model::Verification& verification) {
  context.plan.note({"verifies"});
  for (const model::Statement* outer : verification.body) {
    anyStatement(*outer, [](const model::Statement& each) {
      const auto runs = [](const model::Statement& inner) { return inner.kind == model::StatementKind::Run; };
      if (each.kind == model::StatementKind::For && runtime::holdsAgents(*each.local()->type) &&
          anyStatement(each, runs))
        throw LoweringError(
            each.range,
            "the model cannot `run` inside a loop over its agents, who may come and go; loop over numbers instead");
      return false;
    });
  }
  Frame world = activateWorld(context, stepKey(context, "verify"));
  const auto body = [&verification](Frame& frame, const std::vector<Value>& /*arguments*/) {
    lowerBlock(frame, verification.body);
  };
  callRoutine(world, world.self, nullptr, {{"verify"}, "verify", nullptr, body});
  endPhase(context);
}

}  // namespace muster::lowering

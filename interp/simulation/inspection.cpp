// The parts of Simulation that look into a run: its call stack, its agents, watches and counts.
#include <algorithm>

#include "interp/runtime/call_stack.hpp"
#include "interp/runtime/indexes.hpp"
#include "interp/runtime/texts.hpp"
#include "interp/simulation/run_state.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::simulation {
namespace {

AgentName nameOf(const runtime::World& world, Word handle) {
  const runtime::PopulationLayout& population = world.layout.populations[runtime::populationOf(handle)];
  const Word slot = runtime::slotOf(handle);
  return {population.kind, handle == 0 ? 0 : population.id < 0 ? slot + 1 : world.array<Word>(population.id)[slot]};
}

/// Ids rise with slots.
std::optional<Word> handleOf(const runtime::World& world, AgentName agent) {
  for (Word number = 0; number < Word(world.layout.populations.size()); ++number) {
    const runtime::PopulationLayout& population = world.layout.populations[number];
    if (!model::isA(population.kind, agent.kind ? agent.kind : population.kind)) continue;
    if (number == 0) return 0;
    Word slot = agent.id - 1;
    if (population.id >= 0) {
      const Word* const ids = world.array<Word>(population.id);
      slot = std::lower_bound(ids, ids + world.count(number), agent.id) - ids;
    }
    const Word handle = runtime::handleOf(number, slot);
    if (slot >= 0 && slot < world.count(number) && nameOf(world, handle).id == agent.id &&
        world.life(handle) != runtime::Gone)
      return handle;
  }
  return std::nullopt;
}

NamedText describe(const runtime::World& world, std::string name, const model::Type* type, const Word* words) {
  NamedText value{std::move(name), runtime::valueText(world, *type, words), type};
  const bool optional = type->kind == model::TypeKind::Optional;
  if ((optional ? type->element : type)->kind == model::TypeKind::Agent && words[0] != 0)
    value.agent = nameOf(world, words[optional ? 1 : 0]);
  return value;
}

/// Calls a function that shows values, in the midst of anything, and leaves the thread as it was even if that fails.
std::vector<NamedText> callAside(RunState& state, ir::FunctionId function, Word argument, bool onlyLooks) {
  runtime::World& world = *state.world;
  auto& stack = world.part<runtime::CallStack>();
  std::vector<NamedText> values;
  stack.show = [&](const runtime::CallStack::Shown& shown) {
    values.push_back(describe(world, *shown.name, shown.type, shown.words.data()));
  };
  const runtime::Thread before = state.thread;
  const auto listener = std::exchange(stack.listener, {});
  const std::size_t depth = stack.depth;
  const Word nextDepth = std::exchange(world.globals[runtime::CallDepth], Word(depth));
  state.thread.message.clear();
  state.thread.trace.clear();
  std::exception_ptr failure;
  const auto run = [&] {
    try {
      state.call(function, argument);
    } catch (const RunError&) {
      failure = std::current_exception();
    }
  };
  onlyLooks ? runtime::lookWithoutTouching(state.thread, run) : run();
  const bool crashed = state.thread.crashed;
  state.thread = before;
  state.thread.crashed = crashed;
  stack.listener = listener;
  stack.depth = depth;
  world.globals[runtime::CallDepth] = nextDepth;
  if (failure) std::rethrow_exception(failure);
  return values;
}

std::string evaluateAt(RunState& state, const Point& point, std::size_t watch, Word* words) {
  const model::Watch& checked = state.model.watches.at(watch);
  if (!checked.error.empty()) throw RunError(checked.error);
  const auto found =
      std::find_if(point.watches.begin(), point.watches.end(), [&](const auto& each) { return each.first == watch; });
  if (found == point.watches.end()) throw RunError("this has no value here");
  const auto values = callAside(state, found->second, std::bit_cast<Word>(words), checked.value != nullptr);
  return values.empty() ? "" : values[0].text;
}

}  // namespace

std::vector<CallFrame> Simulation::stack() const {
  const runtime::World& world = *state_->world;
  const auto& stack = state_->world->part<runtime::CallStack>();
  std::vector<CallFrame> frames;
  for (const runtime::CallStack::Entry& entry : std::span(stack.entries).first(stack.depth)) {
    CallFrame& frame = frames.emplace_back(
        CallFrame{entry.point, nameOf(world, runtime::handleOf(entry.point->population, entry.words[0]))});
    const Word* words = entry.words.data() + 1;
    for (const model::Local* local : entry.point->locals)
      frame.locals.push_back(describe(world, std::string(local->name), local->type,
                                      std::exchange(words, words + runtime::storedWords(*local->type))));
  }
  return frames;
}

std::optional<std::vector<NamedText>> Simulation::inspect(const ir::Engine& engine, AgentName agent) {
  state_->world->engine = &engine;
  const auto handle = handleOf(*state_->world, agent);
  if (!handle) return std::nullopt;
  return callAside(*state_, state_->lowered.inspections.at(runtime::populationOf(*handle)), runtime::slotOf(*handle),
                   true);
}

std::string Simulation::evaluate(const ir::Engine& engine, std::size_t watch, std::size_t frame) {
  state_->world->engine = &engine;
  auto& entry = state_->world->part<runtime::CallStack>().entries.at(frame);
  return evaluateAt(*state_, *entry.point, watch, entry.words.data());
}

std::string Simulation::evaluate(const ir::Engine& engine, std::size_t watch, AgentName self) {
  state_->world->engine = &engine;
  const auto handle = handleOf(*state_->world, self);
  if (!handle) throw RunError("that agent is not there now");
  Word slot = runtime::slotOf(*handle);
  return evaluateAt(*state_, state_->lowered.consoles[runtime::populationOf(*handle)], watch, &slot);
}

std::vector<Count> Simulation::counts() const {
  std::vector<Count> counts;
  for (const Point& point : *state_->lowered.counted) counts.push_back({&point});
  for (std::size_t place = 0; place < state_->counts.size(); place += 2) {
    if (const std::size_t number = place % state_->world->countsPerThread / 2; number < counts.size()) {
      counts[number].all += state_->counts[place] + state_->counts[place + 1];
      counts[number].followed += state_->counts[place + 1];
    }
  }
  return counts;
}

void Simulation::clearCounts() { std::ranges::fill(state_->counts, 0); }

void Simulation::follow(AgentName agent) {
  const auto handle = agent.kind ? handleOf(*state_->world, agent) : std::nullopt;
  state_->world->globals[runtime::FollowedPopulation] = handle ? runtime::populationOf(*handle) + 1 : 0;
  state_->world->globals[runtime::FollowedId] = agent.id;
  for (std::size_t place = 1; place < state_->counts.size(); place += 2)
    state_->counts[place - 1] += std::exchange(state_->counts[place], 0);
}

}  // namespace muster::simulation

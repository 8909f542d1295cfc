#include "interp/runtime/networks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <span>

#include "interp/runtime/world.hpp"

namespace muster::runtime {
namespace {

bool isVisible(const World& world, Word handle) { return world.life(handle) & kVisibleBit; }

/// Calls `visit` with the slot, source and target of each link that is there.
void forEachLink(const World& world, const LinkColumns& links, auto visit) {
  const Word *sources = world.array<Word>(links.sources), *targets = world.array<Word>(links.targets);
  const bool gaps = world.globals[world.layout.populations[links.population].removed] != 0;
  for (Word slot = 0, count = world.count(links.population); slot < count; ++slot)
    if (!gaps || isVisible(world, handleOf(links.population, slot))) visit(slot, sources[slot], targets[slot]);
}

class AdjacencyArrays {
 public:
  AdjacencyArrays(World& world, const Adjacency& layout) : world_(world), layout_(layout) {}

  void attach(Word slot) {
    const Word source = world_.array<Word>(layout_.links.sources)[slot];
    forEachEnd(source, world_.array<Word>(layout_.links.targets)[slot], [&](Span& span, Word far) {
      if (span.count == span.capacity) widen(span);
      add(span, slot, far);
    });
    ++attached_;
  }

  void tidy() {
    if (attached_ == 0) return;
    Word work = world_.count(layout_.links.population);
    forEachPopulation([&](int population) { work += world_.count(population); });
    if (attached_ > work / 8) rebuild();
  }

  void renumber() {
    Word compactions = 0;
    for (const int population : layout_.populations) compactions += world_.compactions[population];
    if (std::exchange(compactions_, compactions) != compactions) rebuild();
  }

 private:
  void forEachPopulation(auto visit) const {
    for (int population = 0; population < int(layout_.spans.size()); ++population)
      if (layout_.spans[population] >= 0) visit(population);
  }

  void forEachSpan(auto visit) const {
    forEachPopulation([&](int population) {
      for (Span& span : std::span(world_.array<Span>(layout_.spans[population]), world_.count(population))) visit(span);
    });
  }

  void forEachEnd(Word source, Word target, auto visit) const {
    const auto spanOf = [&](Word agent) -> Span& {
      return world_.array<Span>(layout_.spans[populationOf(agent)])[slotOf(agent)];
    };
    if (layout_.side != Side::Incoming) visit(spanOf(source), target);
    if (layout_.side == Side::Incoming || (layout_.side == Side::Both && source != target))
      visit(spanOf(target), source);
  }

  void resize(Word size) {
    if (size > INT32_MAX) throw Failure("the model has more links than a run can hold");
    for (int array = 0; array < AdjacencyArrayCount; ++array) {
      arrays_[array].resize(size);
      world_.globals[layout_.arrays + array] = std::bit_cast<Word>(arrays_[array].data());
    }
  }

  /// Moves a span to the end of the arrays, with twice the room.
  void widen(Span& span) {
    const Word end = Word(arrays_[0].size()), capacity = std::max(2 * Word(span.count), Word(1));
    resize(end + capacity);
    for (auto& array : arrays_) std::copy_n(array.begin() + span.begin, span.count, array.begin() + end);
    span.begin = std::int32_t(end);
    span.capacity = std::int32_t(capacity);
  }

  void add(Span& span, Word slot, Word far) {
    const std::int32_t entry = span.begin + span.count++;
    arrays_[LinkSlots][entry] = std::int32_t(slot);
    arrays_[FarSlots][entry] = std::int32_t(slotOf(far));
    arrays_[FarPopulations][entry] = std::int32_t(populationOf(far));
  }

  void rebuild() {
    forEachSpan([](Span& span) { span = {}; });
    forEachLink(world_, layout_.links, [&](Word, Word source, Word target) {
      forEachEnd(source, target, [](Span& span, Word) { ++span.capacity; });
    });
    Word size = 0;
    forEachSpan([&](Span& span) { span.begin = std::int32_t(std::exchange(size, size + span.capacity)); });
    resize(size);
    forEachLink(world_, layout_.links, [&](Word slot, Word source, Word target) {
      forEachEnd(source, target, [&](Span& span, Word far) { add(span, slot, far); });
    });
    attached_ = 0;
  }

  World& world_;
  const Adjacency& layout_;
  std::array<std::vector<std::int32_t>, AdjacencyArrayCount> arrays_;
  Word attached_ = 0;  ///< Since the arrays were packed.
  Word compactions_ = 0;
};

/// Sorts the agents that act, and all that links join them through, by a search that needs no call stack.
class FlowSorter {
 public:
  FlowSorter(const World& world, const Flow& flow) : world_(world), flow_(flow), firstNode_{0} {
    acts_.resize(world.layout.populations.size());
    for (const int population : flow.populations) acts_[population] = true;
    std::vector<bool> involved = acts_;
    forEachArc(
        [&](Word source, Word target) { involved[populationOf(source)] = involved[populationOf(target)] = true; });
    for (std::size_t population = 0; population < involved.size(); ++population)
      firstNode_.push_back(firstNode_.back() + (involved[population] ? world.count(Word(population)) : 0));

    firstArc_.resize(firstNode_.back() + 2);
    forEachArc([&](Word, Word target) { ++firstArc_[nodeOf(target) + 2]; });
    std::partial_sum(firstArc_.begin(), firstArc_.end(), firstArc_.begin());
    predecessors_.resize(firstArc_.back());
    forEachArc([&](Word source, Word target) { predecessors_[firstArc_[nodeOf(target) + 1]++] = source; });
    progress_.resize(firstNode_.back());
  }

  std::vector<Word> order() && {
    for (const int population : flow_.populations)
      for (Word slot = 0; slot < world_.count(population); ++slot) place(handleOf(population, slot));
    if (flow_.upward) std::reverse(order_.begin(), order_.end());
    return std::move(order_);
  }

 private:
  enum class Progress : std::uint8_t { Unseen, Waiting, Placed };
  struct Waiter {
    Word agent, nextArc;
  };

  void forEachArc(auto visit) const {
    for (const LinkColumns& links : flow_.links)
      forEachLink(world_, links, [&](Word, Word source, Word target) { visit(source, target); });
  }

  Word nodeOf(Word agent) const { return firstNode_[populationOf(agent)] + slotOf(agent); }

  void meet(Word agent) {
    Progress& progress = progress_[nodeOf(agent)];
    if (progress == Progress::Waiting) failOnCycle(agent);
    if (progress == Progress::Placed) return;
    progress = Progress::Waiting;
    waiting_.push_back({agent, firstArc_[nodeOf(agent)]});
  }

  void place(Word agent) {
    for (meet(agent); !waiting_.empty();) {
      Waiter& waiter = waiting_.back();
      const Word node = nodeOf(waiter.agent);
      if (waiter.nextArc < firstArc_[node + 1]) {
        meet(predecessors_[waiter.nextArc++]);
        continue;
      }
      progress_[node] = Progress::Placed;
      if (acts_[populationOf(waiter.agent)]) order_.push_back(waiter.agent);
      waiting_.pop_back();
    }
  }

  [[noreturn]] void failOnCycle(Word agent) const {
    constexpr Word kMostNamed = 30;
    std::string route = world_.describe(agent);
    Word length = 1;
    for (auto waiter = waiting_.rbegin(); waiter->agent != agent; ++waiter)
      if (length++ < kMostNamed) route += " -> " + world_.describe(waiter->agent);
    if (length > kMostNamed) route += fmt::format(" -> {} more", length - kMostNamed);
    throw Failure(fmt::format("`{}` cannot put the agents in order, because their links form a cycle: {} -> {}",
                              flow_.upward ? "up" : "down", route, world_.describe(agent)));
  }

  const World& world_;
  const Flow& flow_;
  std::vector<bool> acts_;
  std::vector<Word> firstNode_, firstArc_, predecessors_, order_;
  std::vector<Progress> progress_;
  std::vector<Waiter> waiting_;
};

struct Networks {
  explicit Networks(World& /*world*/) {}
  std::map<const Adjacency*, AdjacencyArrays> adjacencies;
  struct Order {
    std::vector<Word> stamp;  ///< Of the agents and links that it was worked out for.
    std::vector<Word> handles;
  };
  std::map<const Flow*, Order> orders;
};

AdjacencyArrays& arraysOf(Thread& thread, const Adjacency* adjacency) {
  return thread.world->part<Networks>().adjacencies.try_emplace(adjacency, *thread.world, *adjacency).first->second;
}

}  // namespace

void attachLink(Thread& thread, const Adjacency* adjacency, Word slot) { arraysOf(thread, adjacency).attach(slot); }
void tidyLinks(Thread& thread, const Adjacency* adjacency) { arraysOf(thread, adjacency).tidy(); }
void renumberLinks(Thread& thread, const Adjacency* adjacency) { arraysOf(thread, adjacency).renumber(); }

std::pair<const Word*, Word> flowOrder(Thread& thread, const Flow* flow) {
  World& world = *thread.world;
  std::vector<Word> stamp;
  const auto addToStamp = [&](int population) {
    const Word removed = world.globals[world.layout.populations[population].removed];
    stamp.insert(stamp.end(), {world.count(population), removed, world.compactions[population]});
  };
  for (const int population : flow->populations) addToStamp(population);
  for (const LinkColumns& links : flow->links) addToStamp(links.population);
  Networks::Order& order = world.part<Networks>().orders[flow];
  if (order.stamp != stamp) order = {std::move(stamp), FlowSorter(world, *flow).order()};
  return {order.handles.data(), Word(order.handles.size())};
}

}  // namespace muster::runtime

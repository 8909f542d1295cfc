#include "interp/runtime/networks.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

namespace muster::runtime {
namespace {

/// In FarSlots, an entry that the span before it may grow into.
constexpr std::int32_t kFree = -1;

class AdjacencyArrays {
 public:
  AdjacencyArrays(World& world, const Adjacency& layout) : world_(world), layout_(layout) {}

  void attach(Word begin, Word end) {
    if (end - begin > 1 && isWorthRebuilding(end - begin)) return rebuild();
    const Word *sources = world_.array<Word>(layout_.links.sources),
               *targets = world_.array<Word>(layout_.links.targets);
    for (Word slot = begin; slot < end; ++slot) {
      forEachEnd(sources[slot], targets[slot], [&](Span& span, Word far) {
        if (!hasRoom(span)) widen(span);
        add(span, slot, far);
      });
    }
    attached_ += end - begin;
  }

  void tidy() {
    if (attached_ > 0 && isWorthRebuilding(attached_)) rebuild();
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

  bool isWorthRebuilding(Word newLinks) const {
    Word work = world_.count(layout_.links.population);
    forEachPopulation([&](int population) { work += world_.count(population); });
    return newLinks > work / 8;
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
    for (const AdjacencyArray array : layout_.kept) {
      arrays_[array].resize(size, kFree);
      world_.globals[layout_.arrays + array] = std::bit_cast<Word>(arrays_[array].data());
    }
  }

  bool hasRoom(Span span) const {
    const auto& entries = arrays_[FarSlots];
    return span.begin < span.end && span.end < Word(entries.size()) && entries[span.end] == kFree;
  }

  /// Moves a span to the end of the arrays, with twice the room.
  void widen(Span& span) {
    const Word begin = Word(arrays_[FarSlots].size()), count = span.end - span.begin;
    resize(begin + std::max(2 * count, Word(1)));
    for (const AdjacencyArray array : layout_.kept)
      std::copy_n(arrays_[array].begin() + span.begin, count, arrays_[array].begin() + begin);
    span = {std::int32_t(begin), std::int32_t(begin + count)};
  }

  void add(Span& span, Word slot, Word far) {
    const std::int32_t entry = span.end++;
    arrays_[FarSlots][entry] = std::int32_t(slotOf(far));
    if (!arrays_[LinkSlots].empty()) arrays_[LinkSlots][entry] = std::int32_t(slot);
    if (!arrays_[FarPopulations].empty()) arrays_[FarPopulations][entry] = std::int32_t(populationOf(far));
  }

  void rebuild() {
    forEachSpan([](Span& span) { span = {}; });
    forEachLink(world_, layout_.links, [&](Word, Word source, Word target) {
      forEachEnd(source, target, [](Span& span, Word) { ++span.end; });
    });
    Word size = 0;
    forEachSpan([&](Span& span) { span.begin = span.end = std::int32_t(std::exchange(size, size + span.end)); });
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

struct Networks {
  explicit Networks(World& /*world*/) {}
  std::map<const Adjacency*, AdjacencyArrays> adjacencies;
};

AdjacencyArrays& arraysOf(Thread& thread, const Adjacency* adjacency) {
  return thread.world->part<Networks>().adjacencies.try_emplace(adjacency, *thread.world, *adjacency).first->second;
}

}  // namespace

void attachLinks(Thread& thread, const Adjacency* adjacency, Word begin, Word end) {
  arraysOf(thread, adjacency).attach(begin, end);
}

void tidyLinks(Thread& thread, const Adjacency* adjacency) { arraysOf(thread, adjacency).tidy(); }
void renumberLinks(Thread& thread, const Adjacency* adjacency) { arraysOf(thread, adjacency).renumber(); }

}  // namespace muster::runtime

#include "interp/runtime/world.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "interp/runtime/collector.hpp"
#include "interp/runtime/gaps.hpp"
#include "interp/runtime/indexes.hpp"
#include "interp/runtime/references.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::runtime {
namespace {

/// A load of lanes may read this far past the last row.
constexpr std::size_t kPaddingBytes = 128;

bool isRoot(const ColumnLayout& column) { return column.type && isCollected(*column.type); }

char* allocate(const ColumnLayout& column, Word rows) {
  const std::size_t bytes = std::size_t(rows) * column.rowBytes + kPaddingBytes;
  return allocated<char>(isRoot(column) ? GC_MALLOC_UNCOLLECTABLE(bytes) : std::calloc(bytes, 1));
}

void release(const ColumnLayout& column, void* memory) {
  if (isRoot(column)) {
    GC_FREE(memory);
  } else {
    std::free(memory);
  }
}

Word* makeGlobals(const Layout& layout) {
  auto* globals = static_cast<Word*>(GC_MALLOC_UNCOLLECTABLE(layout.globals.size() * sizeof(Word)));
  std::copy(layout.globals.begin(), layout.globals.end(), globals);
  return globals;
}

Word bytesPerAgent(const PopulationLayout& population) {
  Word bytes = 0;
  for (const ColumnLayout& column : population.columns) bytes += column.rowBytes;
  return bytes;
}

bool refersTo(const model::Type* type, const model::Kind* kind) {
  return type &&
         ((type->agent && model::isA(kind, type->agent)) || refersTo(type->element, kind) || refersTo(type->key, kind));
}

}  // namespace

void startCollector() {
  static const bool started = [] {
    // Only stacks, globals and columns hold collected memory, so the libraries' data need not be scanned.
    GC_set_no_dls(1);
    GC_set_markers_count(1);
    GC_INIT();
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_set_min_bytes_allocd(std::size_t(512) << 10);
    GC_allow_register_threads();
    return true;
  }();
  (void)started;
}

World::World(const Layout& layout)
    : layout(layout), globals(makeGlobals(layout)), referrers_(layout.populations.size()) {
  for (const PopulationLayout& population : layout.populations) {
    const model::Kind::Role role = population.kind->role;
    globals[population.count] = role == model::Kind::Role::World  ? 1
                                : role == model::Kind::Role::Cell ? layout.geometry.cells()
                                                                  : 0;
    resize(population, globals[population.count]);
  }
}

World::~World() {
  // Another run often follows, and would spend much of its time on page faults if the memory went back to the system.
  constexpr int kKeptBytes = 32 << 20;
  [[maybe_unused]] static const bool keeps =
      mallopt(M_MMAP_THRESHOLD, kKeptBytes) && mallopt(M_TRIM_THRESHOLD, 8 * kKeptBytes);
  while (!ownedParts_.empty()) ownedParts_.pop_back();
  for (const PopulationLayout& population : layout.populations)
    for (const ColumnLayout& column : population.columns) release(column, array<void>(column.global));
  GC_FREE(globals);
}

std::size_t World::newPartNumber() {
  static std::atomic<std::size_t> next = 0;
  const std::size_t number = next++;
  if (number >= kMostParts) throw std::logic_error("a World has too many classes of parts");
  return number;
}

void* World::makePart(std::size_t number, const std::function<std::shared_ptr<void>()>& make) {
  const std::scoped_lock lock(partMutex_);
  if (!parts_[number]) parts_[number] = ownedParts_.emplace_back(make()).get();
  return parts_[number];
}

Life World::life(Word handle) const {
  const int column = layout.populations[populationOf(handle)].life;
  return column < 0 ? Alive : array<Life>(column)[slotOf(handle)];
}

std::string World::describe(Word handle) const {
  if (handle == 0) return "the world";
  const PopulationLayout& population = layout.populations[populationOf(handle)];
  const Word slot = slotOf(handle);
  return fmt::format("{} {}", population.kind->name, population.id < 0 ? slot + 1 : array<Word>(population.id)[slot]);
}

void World::resize(const PopulationLayout& population, Word capacity) {
  static const double memory = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  const double needed = double(capacity) * double(bytesPerAgent(population));
  if (needed > memory * 0.8)
    throw Failure(fmt::format("room for {} of the kind {} needs {:.0f} GB of memory, and this computer has {:.0f} GB",
                              capacity, population.kind->name, needed / 1e9, memory / 1e9));
  for (const ColumnLayout& column : population.columns) {
    char* const old = array<char>(column.global);
    char* const rows = allocate(column, capacity);
    if (old) std::memcpy(rows, old, std::size_t(globals[population.count]) * column.rowBytes);
    release(column, old);
    globals[column.global] = std::bit_cast<Word>(rows);
  }
  globals[population.capacity] = capacity;
}

void World::reserve(Word population, Word more) {
  const PopulationLayout& own = layout.populations[population];
  const Word needed = globals[own.count] + more;
  if (needed <= globals[own.capacity]) return;
  if (needed > kMaximumAgents)
    throw Failure(fmt::format("there cannot be more than {} of the kind {}", kMaximumAgents, own.kind->name));
  resize(own, std::min(std::max({needed, globals[own.capacity] * 2, Word(64)}), kMaximumAgents));
}

void World::compact() {
  for (std::size_t number = 0; number < layout.populations.size(); ++number)
    if (globals[layout.populations[number].removed] != 0) compact(Word(number));
  globals[AnyRemoved] = 0;
}

void World::compact(Word number) {
  const PopulationLayout& population = layout.populations[number];
  const auto before = std::size_t(globals[population.count]), kept = before - std::size_t(globals[population.removed]);
  auto* const lives = array<std::uint8_t>(population.life);
  renumberReferences(number);
  survivors_.resize(before / 8 + kPaddingBytes);
  const bool anyMarked = findSurvivors(lives, before, survivors_.data());
  for (const ColumnLayout& column : population.columns) {
    if (column.scratch) continue;
    char* const rows = array<char>(column.global);
    if (column.global == population.life && !anyMarked) {
      std::memset(rows, Alive, kept);
    } else {
      closeGaps(rows, column.rowBytes, before, survivors_.data());
    }
    std::memset(rows + kept * column.rowBytes, 0, (before - kept) * column.rowBytes);
  }
  globals[population.count] = Word(kept);
  globals[population.removed] = 0;
  ++compactions[number];
  discardIndexes(*this, number);
}

void World::renumberReferences(Word number) {
  auto& referrers = referrers_[number];
  if (!referrers) {
    referrers.emplace();
    for (const PopulationLayout& population : layout.populations)
      for (const ColumnLayout& column : population.columns)
        if (!column.scratch && refersTo(column.type, layout.populations[number].kind))
          referrers->emplace_back(&population, &column);
  }
  if (referrers->empty()) return;
  std::vector<std::int32_t> newSlots(count(number));
  const Life* const lives = array<Life>(layout.populations[number].life);
  for (std::int32_t slot = 0, kept = 0; slot < count(number); ++slot)
    newSlots[slot] = lives[slot] == Gone ? -1 : kept++;
  const std::function<Word(Word)> translate = [&](Word handle) -> Word {
    if (populationOf(handle) != number) return handle;
    return newSlots[slotOf(handle)] < 0 ? 0 : handleOf(number, newSlots[slotOf(handle)]);
  };
  for (const auto& [population, column] : *referrers) {
    const Word words = column->rowBytes / Word(sizeof(Word));
    for (Word slot = 0; slot < globals[population->count]; ++slot)
      translateReferences(*column->type, array<Word>(column->global) + slot * words, translate);
  }
}

}  // namespace muster::runtime

#include "interp/runtime/world.hpp"

#include <fmt/format.h>
#define GC_THREADS
#include <gc/gc.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "interp/runtime/indexes.hpp"
#include "interp/runtime/references.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::runtime {
namespace {

/// A load of lanes may read this far past the last row.
constexpr std::size_t kPaddingBytes = 64;

bool isRoot(const ColumnLayout& column) { return column.type && isCollected(*column.type); }

char* allocate(const ColumnLayout& column, Word rows) {
  const std::size_t bytes = std::size_t(rows) * column.rowBytes + kPaddingBytes;
  void* memory = isRoot(column) ? GC_MALLOC_UNCOLLECTABLE(bytes) : std::calloc(bytes, 1);
  if (!memory) throw std::bad_alloc();
  return static_cast<char*>(memory);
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

template <std::size_t bytes>
void gather(char* rows, std::size_t first, std::span<const std::int32_t> survivors) {
  for (std::size_t slot = first; slot < survivors.size(); ++slot)
    std::memcpy(rows + slot * bytes, rows + survivors[slot] * bytes, bytes);
}

/// Moves the rows of the survivors together, from the first that must move.
void closeGaps(char* rows, std::size_t bytes, std::size_t first, std::span<const std::int32_t> survivors) {
  switch (bytes) {
    case 1: return gather<1>(rows, first, survivors);
    case 4: return gather<4>(rows, first, survivors);
    case 8: return gather<8>(rows, first, survivors);
    case 16: return gather<16>(rows, first, survivors);
    default:
      for (std::size_t slot = first; slot < survivors.size(); ++slot)
        std::memcpy(rows + slot * bytes, rows + survivors[slot] * bytes, bytes);
  }
}

}  // namespace

void startCollector() {
  static const bool started = [] {
    // Only stacks, globals and columns hold collected memory, so the libraries' data need not be scanned.
    GC_set_no_dls(1);
    GC_set_markers_count(1);
    GC_INIT();
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_set_min_bytes_allocd(std::size_t(4) << 20);
    GC_allow_register_threads();
    return true;
  }();
  (void)started;
}

World::World(const Layout& layout)
    : layout(layout),
      globals(makeGlobals(layout)),
      survivors_(layout.populations.size()),
      newSlots_(layout.populations.size()) {
  for (const PopulationLayout& population : layout.populations) {
    const model::Kind::Role role = population.kind->role;
    globals[population.count] = role == model::Kind::Role::World  ? 1
                                : role == model::Kind::Role::Cell ? layout.geometry.cells()
                                                                  : 0;
    resize(population, globals[population.count]);
  }
}

World::~World() {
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
  std::vector<bool> shrunk(layout.populations.size());
  for (std::size_t number = 0; number < shrunk.size(); ++number) {
    const PopulationLayout& population = layout.populations[number];
    if (globals[population.removed] == 0) continue;
    shrunk[number] = true;
    ++compactions[number];
    const auto before = std::size_t(globals[population.count]);
    const Life* const lives = array<Life>(population.life);
    auto& slots = survivors_[number];
    if (slots.size() < before) slots.resize(before);
    std::size_t kept = 0;
    for (std::size_t slot = 0; slot < before; ++slot) {
      slots[kept] = std::int32_t(slot);
      kept += lives[slot] != Gone ? 1 : 0;
    }
    const std::size_t first = std::find(lives, lives + before, Gone) - lives;
    for (const ColumnLayout& column : population.columns) {
      if (column.scratch) continue;
      closeGaps(array<char>(column.global), column.rowBytes, first, std::span(slots).first(kept));
      std::memset(array<char>(column.global) + kept * column.rowBytes, 0, (before - kept) * column.rowBytes);
    }
    globals[population.count] = Word(kept);
    globals[population.removed] = 0;
    newSlots_[number].clear();
    discardIndexes(*this, Word(number));
  }
  globals[AnyRemoved] = 0;
  renumberReferences(shrunk);
}

void World::renumberReferences(const std::vector<bool>& shrunk) {
  const std::function<Word(Word)> translate = [&](Word handle) -> Word {
    const Word number = populationOf(handle);
    if (!shrunk[number]) return handle;
    auto& newSlots = newSlots_[number];
    if (newSlots.empty()) {
      newSlots.assign(survivors_[number].size(), -1);
      for (Word slot = 0; slot < count(number); ++slot) newSlots[survivors_[number][slot]] = std::int32_t(slot);
    }
    const Word slot = newSlots[slotOf(handle)];
    return slot < 0 ? 0 : handleOf(number, slot);
  };
  const std::function<bool(const model::Type*)> mayBeStale = [&](const model::Type* type) {
    if (!type) return false;
    for (std::size_t number = 0; type->agent && number < shrunk.size(); ++number)
      if (shrunk[number] && model::isA(layout.populations[number].kind, type->agent)) return true;
    return mayBeStale(type->element) || mayBeStale(type->key);
  };
  for (const PopulationLayout& population : layout.populations) {
    for (const ColumnLayout& column : population.columns) {
      if (column.scratch || !mayBeStale(column.type)) continue;
      for (Word slot = 0; slot < globals[population.count]; ++slot)
        translateReferences(*column.type, array<Word>(column.global) + slot * (column.rowBytes / Word(sizeof(Word))),
                            translate);
    }
  }
}

}  // namespace muster::runtime

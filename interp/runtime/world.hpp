// All the state of one run. Generated code works on it through the globals, and host functions through this class.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "interp/ir/engine.hpp"
#include "interp/runtime/layout.hpp"
#include "interp/runtime/thread.hpp"

namespace muster::runtime {

/// The most agents of one kind, and the most cells.
inline constexpr Word kMaximumAgents = 500'000'000;

/// Call it once before any World is made, on the thread that will make them.
void startCollector();

class World {
 public:
  explicit World(const Layout& layout);
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  const Layout& layout;
  Word* const globals;
  const ir::Engine* engine = nullptr;  ///< The one that is running.
  int threads = 1;
  Word countsPerThread = 0;  ///< Each thread's counts of points follow those of the one before.
  std::function<void(std::string_view)> log;
  /// For each population, how often its slots have changed.
  std::vector<Word> compactions = std::vector<Word>(layout.populations.size());

  template <class T>
  T* array(int global) const {
    return std::bit_cast<T*>(globals[global]);
  }
  Word count(Word population) const { return globals[layout.populations[population].count]; }
  Life life(Word handle) const;
  /// Such as `Sheep 17`.
  std::string describe(Word handle) const;

  /// Makes room for that many more agents. Columns may move.
  void reserve(Word population, Word more);
  /// Closes the gaps that removed agents left, and brings every stored reference up to date.
  void compact();

  /// The run's one object of a class that keeps state beside the columns, made from the World when first asked for.
  template <class Part>
  Part& part() {
    static const std::size_t number = newPartNumber();
    void* made = parts_[number].load(std::memory_order_acquire);
    return *static_cast<Part*>(made ? made : makePart(number, [this] { return std::make_shared<Part>(*this); }));
  }

 private:
  static constexpr std::size_t kMostParts = 32;
  static std::size_t newPartNumber();
  void* makePart(std::size_t number, const std::function<std::shared_ptr<void>()>& make);
  void resize(const PopulationLayout& population, Word capacity);
  void compact(Word population);
  void renumberReferences(Word population);

  std::array<std::atomic<void*>, kMostParts> parts_{};
  std::vector<std::shared_ptr<void>> ownedParts_;
  std::recursive_mutex partMutex_;
  std::vector<std::uint8_t> survivors_;
  /// For each population, the columns that may refer to it, once they have been looked for.
  std::vector<std::optional<std::vector<std::pair<const PopulationLayout*, const ColumnLayout*>>>> referrers_;
};

}  // namespace muster::runtime

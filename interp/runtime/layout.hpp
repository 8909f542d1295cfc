// Where a compiled model keeps its state. Lowering fills this in, and each run lays out its memory from it.
// A "global" is the number of a word in the array that `ir::kGlobals` points to.
#pragma once

#include <memory>
#include <vector>

#include "interp/data/shape.hpp"
#include "interp/ir/program.hpp"
#include "lang/semantics/model.hpp"

namespace muster::runtime {

using abi::Word;

/// One row for each slot. Rows past the last agent hold zeros.
struct ColumnLayout {
  int global = 0;  ///< Holds its address.
  int rowBytes = 0;
  /// Set when a row is a value of this type that may hold collected memory or agents, which are then kept up to date.
  const model::Type* type = nullptr;
  bool scratch = false;  ///< Means nothing between phases.
};

/// Two bits: whether queries find the agent, and whether its code goes on running.
enum Life : std::uint8_t { Gone = 0, Marked = 1, Stopping = 2, Alive = 3 };
inline constexpr int kVisibleBit = 1, kRunningBit = 2;

/// The agents of one concrete kind, in order of creation. Removed ones keep their slots until the phase ends.
struct PopulationLayout {
  const model::Kind* kind = nullptr;
  int count = 0, capacity = 0, removed = 0;  ///< Globals.
  std::vector<ColumnLayout> columns;
  /// Globals of columns, or -1 when it has none. Only kinds that can be removed have a Life.
  int life = -1, id = -1, position = -1, shape = -1;
  const model::Attribute* key = nullptr;  ///< The first, if it has any.
  ColumnLayout keyColumn;
};

struct Geometry {
  bool grid = false, wrap = false, exclusive = false;
  model::Space::Neighbourhood neighbourhood = model::Space::Neighbourhood::Moore;
  /// Positions lie within it. A grid's runs from 0 to its width and height, and its positions are two 32-bit ints.
  data::Box box;
  Word columns = 0, rows = 0;

  double width() const { return box.east - box.west; }
  double height() const { return box.north - box.south; }
  double cellWidth() const { return width() / double(columns); }
  double cellHeight() const { return height() / double(rows); }
  Word cells() const { return columns * rows; }
};

/// A column that a Buckets index keeps a copy of. Each word of a row has a field of its own in every block.
struct Mirror {
  int column = 0;  ///< Its global.
  int firstField = 0;
  int wordBytes = 0, words = 0;
};

inline constexpr int kPositionFields = 2;

struct IndexLayout {
  enum class Form : std::uint8_t { Chains, Buckets, Shapes };
  Form form = Form::Chains;
  int population = 0;
  double radius = 0;  ///< That of the queries it serves, or 0 when that varies.
  int header = 0;     ///< The first global of its IndexHeader.
  int entries = -1;   ///< The global of a scratch column: each agent's entry, or the next agent in its chain.
  int fields = kPositionFields;
  std::vector<Mirror> mirrors;
};

struct VacancyLayout {
  int header = -1;     ///< The first global of its VacancyHeader, or -1 when the model draws no vacant cell.
  int occupants = -1;  ///< The global of the cells' column that is 0 where one is vacant.
  bool wide = false;   ///< That column has 32 bits, and not 8.
};

struct Layout {
  std::vector<Word> globals;                  ///< As a run starts.
  std::vector<PopulationLayout> populations;  ///< The world is the first.
  Geometry geometry;
  std::vector<IndexLayout> indexes;
  VacancyLayout vacancies;
  std::vector<std::shared_ptr<const void>> constants;  ///< Owns what the globals point to.
};

/// The globals that every model has.
enum FixedGlobal : std::uint8_t {
  Seed,
  Step,
  Now,
  StepLength,
  PhaseSerial,
  LastId,
  AnyRemoved,
  CallDepth,
  FollowedPopulation,
  FollowedId,
  FixedGlobalCount
};

}  // namespace muster::runtime

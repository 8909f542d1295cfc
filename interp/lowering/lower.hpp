// Turns a checked model, with its data, into IR and a layout of state.
#pragma once

#include <deque>

#include "interp/data/inputs.hpp"
#include "interp/ir/program.hpp"
#include "interp/lowering/options.hpp"
#include "interp/lowering/state.hpp"
#include "interp/runtime/layout.hpp"
#include "interp/runtime/points.hpp"
#include "lang/primitives/library.hpp"

namespace muster::lowering {

/// The optimisations that lowering itself makes, by the names that turn them off.
inline constexpr std::array<std::string_view, 11> kPassNames{
    "narrow-storage", "lanes",       "fuse-queries",   "unroll-neighbours", "inland-cells", "climb-cells",
    "swap-columns",   "stream-sets", "reword-queries", "prefetch",          "threads"};

/// A column of results. Its function gives a list with an element for each row.
struct Output {
  std::string name;
  ir::FunctionId values = 0;
  std::shared_ptr<const model::Type> type;  ///< Of an element: bool, int, real, text, date, enum, vec or shape.
  bool optional = false;                    ///< Whether each element starts with a word that says it is there.
  std::optional<ir::FunctionId> isDue;
  bool describesRow = false;       ///< Such as `id`, which alone is no reason to record a row.
  std::vector<std::string> names;  ///< For an int that stands for one of these.
};

struct OutputTable {
  const model::Kind* kind = nullptr;
  std::vector<Output> columns;
};

struct Lowered {
  ir::Program program;
  runtime::Layout layout;
  /// `start` gives the step at which the clock's duration ends, or -1, and `until` gives a truth value.
  ir::FunctionId start = 0, step = 0, until = 0, stop = 0;
  OutputTable parameters;
  std::vector<std::pair<int, bool>> variables;  ///< The global of each, and whether it is a real.
  int unknownRadii = 0;
  std::vector<OutputTable> probes;  ///< The world's come first.
  std::vector<OutputTable> states, shows;

  /// `prepare(step)` sets the constants and the clock, and gives what `start` does. `resume` follows the loading.
  ir::FunctionId prepare = 0;
  std::optional<ir::FunctionId> resume;
  std::vector<SavedPopulation> state;
  std::unique_ptr<std::deque<runtime::Point>> stops = std::make_unique<std::deque<runtime::Point>>();
  std::unique_ptr<std::deque<runtime::Point>> counted = std::make_unique<std::deque<runtime::Point>>();
  ir::RegionId countsRegion = 0;
  /// By population: the function that shows an agent, and a point that holds the watches that have no place.
  std::vector<ir::FunctionId> inspections;
  std::vector<runtime::Point> consoles;
};

/// Throws data::InputError for a fault that shows only once params and data are known.
Lowered lowerModel(const model::Model& model, const data::Inputs& inputs, const primitives::Library* library,
                   Options options);

class Context;
/// outputs.cpp
void declareOutputs(Context& context);

}  // namespace muster::lowering

// What the files that implement Simulation share.
#pragma once

#include "interp/lowering/lower.hpp"
#include "interp/runtime/world.hpp"
#include "interp/simulation/simulation.hpp"

namespace muster::simulation {

using abi::Word;

struct CompiledModel::Parts {
  const model::Model& model;
  const data::Inputs& inputs;
  CompileOptions options;
  lowering::Lowered lowered;  ///< Its program is as it was before the passes, and is kept only if it counts.
};

struct RunState {
  const model::Model& model;
  const data::Inputs& inputs;
  const lowering::Lowered& lowered;
  const ir::Program* program;  ///< The one that is running.
  std::uint64_t seed = 1;
  std::unique_ptr<runtime::World> world;
  runtime::Thread thread;
  std::optional<Word> lastStep;
  bool untilHolds = false;
  std::vector<Word> counts;  ///< For each thread and point: the others', then the followed agent's.
  /// Kept from step to step, since making them anew can take longer than a small model's step.
  std::vector<data::Table> observed;
  std::vector<char> due;

  /// Throws RunError.
  Word call(ir::FunctionId function, Word argument = 0);
  void useSeed(std::uint64_t value);
  void testUntil();
  /// Runs code that must leave the run as it finds it.
  void look(const std::function<void()>& code);
  data::Table read(const lowering::OutputTable& outputs);
  /// Replaces the rows of a table of those outputs. With `all`, even the columns that are not due get values.
  void fill(data::Table& table, const lowering::OutputTable& outputs, bool all);
};

/// Creates, copies, saves or loads a C++ object. Throws Misfit.
Word callObjectFunction(RunState& state, abi::Function function, std::array<Word, 2> io);

}  // namespace muster::simulation

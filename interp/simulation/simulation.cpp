#include "interp/simulation/simulation.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "interp/ir/passes.hpp"
#include "interp/ir/verify.hpp"
#include "interp/lowering/lower.hpp"
#include "interp/runtime/call_stack.hpp"
#include "interp/runtime/crashes.hpp"
#include "interp/runtime/indexes.hpp"
#include "interp/runtime/services.hpp"
#include "interp/simulation/failures.hpp"
#include "interp/simulation/results.hpp"
#include "interp/simulation/run_state.hpp"

namespace muster::simulation {
namespace {

/// Gives back the pages of the cells' earlier rows, which on a large raster are as much as the results need.
void releaseScratchOfCells(const runtime::World& world) {
  const auto page = std::uintptr_t(sysconf(_SC_PAGESIZE));
  for (const runtime::PopulationLayout& population : world.layout.populations) {
    for (const runtime::ColumnLayout& column : population.columns) {
      if (!column.scratch || population.kind->role != model::Kind::Role::Cell) continue;
      const auto begin = std::uintptr_t(world.globals[column.global]), first = (begin / page + 1) * page;
      const std::uintptr_t end = (begin + world.globals[population.count] * column.rowBytes) / page * page;
      if (first < end) madvise(std::bit_cast<void*>(first), end - first, MADV_DONTNEED);
    }
  }
}

data::Table emptyTable(const lowering::OutputTable& outputs) {
  data::Table table{.name = outputs.kind ? std::string(outputs.kind->name) : ""};
  std::ranges::transform(outputs.columns, std::back_inserter(table.columns), emptyColumn);
  return table;
}

}  // namespace

CompiledModel::CompiledModel(const model::Model& model, const data::Inputs& inputs, const primitives::Library* library,
                             const CompileOptions& options) {
  runtime::startCollector();
  const auto parts = std::make_shared<Parts>(Parts{model, inputs, options});
  lowering::Lowered& lowered = parts->lowered;
  try {
    lowered = lowering::lowerModel(model, inputs, library, options);
  } catch (const data::InputError& error) {
    throw errorAt(error.range, error.what());
  }
  lowered.layout.globals.push_back(0);
  ir::verify(lowered.program);
  program_ = std::move(lowered.program);
  if (!lowered.counted->empty()) lowered.program = program_;
  ir::optimise(program_, options.disabledPasses, std::exchange(parts->options.observer, {}));
  parts_ = parts;
}

CompiledModel::CompiledModel(std::shared_ptr<const Parts> parts, ir::Program program)
    : parts_(std::move(parts)), program_(std::move(program)) {}

CompiledModel::~CompiledModel() = default;

const ir::Program& CompiledModel::program() const { return program_; }

const CompileOptions& CompiledModel::options() const { return parts_->options; }

std::unique_ptr<CompiledModel> CompiledModel::withoutCounts() const {
  const lowering::Lowered& lowered = parts_->lowered;
  if (lowered.counted->empty()) return nullptr;
  ir::Program program = lowered.program;
  // The passes then drop all that led up to these.
  for (ir::Function& function : program.functions)
    std::erase_if(function.code, [&](const ir::Instruction& instruction) {
      return instruction.op == ir::Op::Store && instruction.region == lowered.countsRegion;
    });
  ir::optimise(program, options().disabledPasses);
  return std::unique_ptr<CompiledModel>(new CompiledModel(parts_, std::move(program)));
}

int CompiledModel::unknownRadii() const { return parts_->lowered.unknownRadii; }

int CompiledModel::spareGlobal() const { return int(parts_->lowered.layout.globals.size()) - 1; }

std::vector<std::string> passNames() {
  std::vector<std::string> names = ir::passNames();
  names.insert(names.begin(), lowering::kPassNames.begin(), lowering::kPassNames.end());
  return names;
}

std::vector<const Point*> CompiledModel::points() const {
  std::vector<const Point*> points;
  for (const Point& point : *parts_->lowered.stops) points.push_back(&point);
  return points;
}

Word RunState::call(ir::FunctionId function, Word argument) {
  if (!runtime::callSurvivingCrashes(function, thread, &argument)) throw errorFrom(thread, *program);
  return argument;
}

void RunState::useSeed(std::uint64_t value) {
  seed = value;
  world->globals[runtime::Seed] = Word(ir::mix(value + runtime::kDrawIncrement));
}

void RunState::testUntil() {
  if (model.clock.until) look([&] { untilHolds = call(lowered.until) != 0; });
}

void RunState::look(const std::function<void()>& code) {
  // A debugger counts the points of a step, so it is not told of those that only looking passes.
  auto& stack = world->part<runtime::CallStack>();
  const auto listener = std::exchange(stack.listener, {});
  runtime::lookWithoutTouching(thread, code);
  stack.listener = listener;
  stack.depth = 0;
}

data::Table RunState::read(const lowering::OutputTable& outputs) {
  data::Table table = emptyTable(outputs);
  fill(table, outputs, true);
  return table;
}

void RunState::fill(data::Table& table, const lowering::OutputTable& outputs, bool all) {
  due.resize(outputs.columns.size());
  bool anyDue = all;
  for (std::size_t place = 0; const lowering::Output& output : outputs.columns) {
    const bool isDue = all || !output.isDue || call(*output.isDue) != 0;
    due[place++] = char(isDue);
    anyDue |= isDue && !output.describesRow;
  }
  table.rows = 0;
  for (std::size_t place = 0; anyDue && place < due.size(); ++place) {
    if (!due[place]) continue;
    const auto& list = *std::bit_cast<const abi::List*>(call(outputs.columns[place].values));
    table.rows = std::max(table.rows, std::size_t(list.size));
    fillColumn(table.columns[place], outputs.columns[place], list);
  }
  for (std::size_t place = 0; place < due.size(); ++place)
    if (!anyDue || !due[place]) fillWithMissing(table.columns[place], table.rows);
}

Simulation::Simulation(const CompiledModel& compiled, Options options)
    : state_(std::make_unique<RunState>(
          RunState{compiled.parts_->model, compiled.parts_->inputs, compiled.parts_->lowered, &compiled.program_})) {
  try {
    state_->world = std::make_unique<runtime::World>(state_->lowered.layout);
  } catch (const runtime::Failure& failure) {
    throw errorAt(state_->model.space ? state_->model.space->range : SourceRange{}, failure.what());
  }
  runtime::World& world = *state_->world;
  state_->useSeed(options.seed);
  for (std::size_t place = 0; place < state_->lowered.variables.size(); ++place) {
    const auto [global, real] = state_->lowered.variables[place];
    const double value = options.variables.at(place);
    world.globals[global] = real ? std::bit_cast<Word>(value) : Word(value);
  }
  world.threads = state_->lowered.stops->empty() ? options.threads : 1;
  // A whole number of cache lines for each thread.
  world.countsPerThread = Word(state_->lowered.counted->size() * 2 + 15) / 8 * 8;
  state_->counts.resize(world.countsPerThread * world.threads);
  state_->thread.activation.counts = std::bit_cast<Word>(state_->counts.data());
  if (options.debugger)
    world.part<runtime::CallStack>().listener = [debugger = options.debugger](const Point& point, int depth) {
      debugger->reached(point, depth);
    };
  world.log = options.log ? std::move(options.log) : [](std::string_view /*text*/) {};
  state_->lastStep = options.lastStep;
  state_->thread.world = &world;
  state_->thread.services = &runtime::services();
  state_->thread.addToTrace = [](ir::ThreadHeader* thread, Word site) {
    static_cast<runtime::Thread*>(thread)->trace.push_back(ir::SiteId(site));
  };
}

Simulation::~Simulation() {
  // After a crash the objects may be damaged, and destroying them could crash again.
  if (state_->thread.crashed) std::ignore = state_->world.release();
}

void Simulation::start(const ir::Engine& engine) {
  state_->world->engine = &engine;
  const Word lastStep = state_->call(state_->lowered.start);
  if (!state_->lastStep && lastStep >= 0) state_->lastStep = lastStep;
}

void Simulation::advance(const ir::Engine& engine, const CompiledModel* variant) {
  state_->world->engine = &engine;
  const auto putBack = [this](const ir::Program* own) { state_->program = own; };
  const std::unique_ptr<const ir::Program, decltype(putBack)> own(state_->program, putBack);
  if (variant) state_->program = &variant->program_;
  state_->call(state_->lowered.step);
  state_->testUntil();
}

void Simulation::stop(const ir::Engine& engine) {
  state_->world->engine = &engine;
  state_->call(state_->lowered.stop);
}

std::span<const data::Table> Simulation::observe(const ir::Engine& engine, bool last) {
  state_->world->engine = &engine;
  std::vector<data::Table>& tables = state_->observed;
  if (tables.empty()) std::ranges::transform(state_->lowered.probes, std::back_inserter(tables), emptyTable);
  state_->look([&state = *state_, last] {
    for (std::size_t place = 0; place < state.observed.size(); ++place)
      state.fill(state.observed[place], state.lowered.probes[place], last);
  });
  // A model without probes still has its steps.
  if (tables[0].columns.empty()) tables[0].rows = 1;
  return tables;
}

std::vector<Layer> Simulation::layers(const ir::Engine& engine, const ColumnChoice& wanted) {
  state_->world->engine = &engine;
  const lowering::Lowered& lowered = state_->lowered;
  if (finished()) releaseScratchOfCells(*state_->world);
  std::vector<Layer> layers;
  state_->look([&] {
    for (std::size_t place = 0; place < lowered.states.size(); ++place) {
      if (lowered.states[place].columns.empty() && lowered.shows[place].columns.empty()) continue;
      lowering::OutputTable chosen = lowered.states[place];
      std::erase_if(chosen.columns, [&](const lowering::Output& output) {
        return wanted && !wanted(*chosen.kind, emptyColumn(output));
      });
      Layer& layer = layers.emplace_back(Layer{chosen.kind, state_->read(chosen), state_->read(lowered.shows[place])});
      layer.state.rows = layer.show.rows = chosen.kind == state_->model.cell
                                               ? state_->lowered.layout.geometry.cells()
                                               : std::max(layer.state.rows, layer.show.rows);
    }
  });
  return layers;
}

std::int64_t Simulation::step() const { return state_->world->globals[runtime::Step]; }

std::int64_t Simulation::population() const {
  std::int64_t all = 0;
  for (std::size_t number = 1; number < state_->lowered.layout.populations.size(); ++number)
    all += state_->world->count(Word(number));
  return all;
}

bool Simulation::finished() const { return state_->untilHolds || (state_->lastStep && step() >= *state_->lastStep); }

std::optional<std::int64_t> Simulation::lastStep() const { return state_->lastStep; }

std::optional<std::int64_t> Simulation::now() const {
  return state_->model.clock.start ? std::optional(state_->world->globals[runtime::Now]) : std::nullopt;
}

data::Table Simulation::parameters() const { return state_->read(state_->lowered.parameters); }

std::optional<data::Lattice> Simulation::lattice() const {
  if (!state_->model.space) return std::nullopt;
  const runtime::Geometry& space = state_->lowered.layout.geometry;
  const double shift = space.grid ? 0.5 : 0;
  return data::Lattice{
      {space.box.west - shift, space.box.south - shift, space.box.east - shift, space.box.north - shift},
      space.columns,
      space.rows};
}

}  // namespace muster::simulation

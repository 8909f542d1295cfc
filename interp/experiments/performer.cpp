#include "interp/experiments/performer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "interp/data/csv_writer.hpp"
#include "interp/run/observer.hpp"
#include "interp/run/session.hpp"
#include "interp/run/stopwatch.hpp"
#include "lang/base/terminal.hpp"

namespace muster::experiments {
namespace {

using simulation::RunError;

constexpr std::size_t kVariantsKept = 16, kInputsKept = 4;
constexpr std::int64_t kRunsWorthNativeCode = 200;
/// This many points are lowered before any run, to learn which constants differ among them.
constexpr std::uint64_t kPointsSampled = 6;

template <class Named>
const Named* named(const std::vector<const Named*>& symbols, std::string_view name) {
  return *std::ranges::find(symbols, name, &Named::name);
}

std::string pathsOf(const model::Model& model) {
  std::string paths;
  for (const model::Table* table : model.tables) paths += table->path + '\0';
  for (const model::Raster* raster : model.rasters) paths += raster->path + '\0';
  return paths;
}

std::string describe(const RunError& error, const model::Model& model) {
  const std::string place = error.stack.empty() ? "" : TerminalRenderer(model.files).place(error.stack[0].range) + ": ";
  return place + error.what() + (error.agent.empty() ? "" : ", for " + error.agent);
}

}  // namespace

semantics::Overrides Setup::overridesFor(const Design& design, std::span<const std::string> values,
                                         const std::vector<bool>& leftOut) const {
  semantics::Overrides overrides = request.overrides;
  if (overrides.scenario.empty()) overrides.scenario = experiment->scenario;
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (design.factors[place].isScenario) {
      overrides.scenario = values[place];
    } else if (leftOut.empty() || !leftOut[place]) {
      overrides.settings.push_back({design.factors[place].name, values[place]});
    }
  }
  return overrides;
}

project::Project Setup::reload(project::Loader& loader, semantics::Overrides overrides) const {
  project::Request again = request;
  again.overrides = std::move(overrides);
  again.checkData = false;
  for (const auto& tree : project.sources) again.overlays.push_back(&tree->source);
  again.catalogue = [this](const std::vector<std::string>&) { return project.model().catalogue; };
  project::Project loaded = loader.load(again);
  for (const Diagnostic& fault : loaded.checked.diagnostics)
    if (fault.severity == Severity::Error)
      throw std::runtime_error(TerminalRenderer(loaded.model().files).place(fault.range) + ": " + fault.message);
  return loaded;
}

struct Performer::Variant {
  std::shared_ptr<const model::Model> model;
  std::shared_ptr<const data::Inputs> inputs;
  std::unique_ptr<simulation::CompiledModel> compiled;
  std::unique_ptr<SharedCode::Member> engines;
};

Performer::Performer(const Setup& setup, const Design& design)
    : setup_(setup), design_(design), variable_(design.factors.size()), code_(setup.engine) {
  run::enlargeStack();
  const model::Model& model = setup.project.model();
  if (!model.cppFiles.empty()) library_ = primitives::loadLibrary(*model.catalogue);
  const std::vector<std::string> values = design.firstValues();
  try {
    chooseVariables(values);
    variantFor(values);
    compileBeforeForking();
  } catch (const data::InputError&) {
    throw;
  } catch (const std::runtime_error&) {
    // Only these values may be at fault, such as a size of 0. The runs that have them fail with this error.
    variable_.assign(variable_.size(), false);
  }
}

Performer::~Performer() = default;

std::vector<Diagnostic> Performer::warnings() const {
  return inputs_.empty() ? std::vector<Diagnostic>() : inputs_.begin()->second->warnings;
}

/// A param stays a constant if it sizes the space, or the buckets of a search, which set the order of what is found.
/// A run then has the very bits that `muster run --set` gives.
void Performer::chooseVariables(std::span<const std::string> values) {
  const int unknownRadii = prepare(values)->compiled->unknownRadii();
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (!design_.factors[place].isNumber) continue;
    variable_[place] = true;
    try {
      variable_[place] = prepare(values)->compiled->unknownRadii() == unknownRadii;
    } catch (const std::runtime_error&) {
      variable_[place] = false;
    }
  }
}

/// The workers then inherit the machine code. Numbers alone are sampled, since other values may name other data.
void Performer::compileBeforeForking() {
  std::vector<std::vector<std::string>> points;
  for (std::uint64_t point = 0; point < kPointsSampled; ++point) {
    std::vector<double> shares(design_.factors.size());
    for (std::size_t place = 0; place < shares.size(); ++place)
      if (design_.factors[place].isNumber)
        shares[place] = point < 2 ? double(point) : fractionOf(drawFor(point, place));
    try {
      variantFor(design_.valuesAt(shares));
      points.push_back(design_.valuesAt(shares));
    } catch (const std::runtime_error&) {
      // The runs that have these values will report it.
    }
  }
  for (const std::vector<std::string>& values : points)
    variantFor(values).engines->engine(design_.runs() >= kRunsWorthNativeCode ? HUGE_VAL : 0);
}

std::unique_ptr<Performer::Variant> Performer::prepare(std::span<const std::string> values) {
  auto variant = std::make_unique<Variant>();
  variant->model = setup_.reload(loader_, setup_.overridesFor(design_, values, variable_)).checked.model;
  const model::Model& model = *variant->model;
  const std::string paths = pathsOf(model);
  if (!inputs_.contains(paths)) {
    if (inputs_.size() == kInputsKept) inputs_.clear();
    inputs_.emplace(paths, std::make_shared<data::Inputs>(data::loadInputs(model)));
  }
  variant->inputs = inputs_[paths];
  simulation::CompileOptions options{.goal = named(model.experiments, setup_.experiment->name)->goal};
  for (std::size_t place = 0; place < values.size(); ++place)
    if (variable_[place]) options.variables.push_back(named(model.constants, design_.factors[place].name));
  try {
    variant->compiled = std::make_unique<simulation::CompiledModel>(model, *variant->inputs, library_.get(), options);
  } catch (const RunError& error) {
    throw std::runtime_error(describe(error, model));
  }
  return variant;
}

Performer::Variant& Performer::variantFor(std::span<const std::string> values) {
  std::vector<std::string> key;
  for (std::size_t place = 0; place < values.size(); ++place)
    if (!variable_[place]) key.push_back(values[place]);
  if (const auto found = variants_.find(key); found != variants_.end()) return *found->second;
  if (variants_.size() == kVariantsKept) variants_.clear();
  std::unique_ptr<Variant> variant = prepare(values);
  variant->engines = code_.join(*variant->compiled);
  return *variants_.emplace(std::move(key), std::move(variant)).first->second;
}

void Performer::simulate(const Task& task, Outcome& outcome) {
  Variant& variant = variantFor(task.values);
  simulation::Simulation::Options options{.seed = task.seed, .lastStep = setup_.lastStep};
  for (std::size_t place = 0; place < task.values.size(); ++place)
    if (variable_[place]) options.variables.push_back(std::strtod(task.values[place].c_str(), nullptr));
  run::Stopwatch sinceAsked;
  const auto engine = [&]() -> const ir::Engine& {
    return variant.engines->engine(variant.engines->isNative() ? 0 : std::exchange(sinceAsked, {}).seconds());
  };
  try {
    simulation::Simulation simulation(*variant.compiled, std::move(options));
    simulation.start(engine());
    run::Observation seen;
    for (;; ++outcome.steps, simulation.advance(engine())) {
      const bool last = simulation.finished();
      if (last || setup_.series) seen.take(simulation, engine(), last);
      if (setup_.series) {
        std::vector<data::Column> leading = seen.leading;
        leading.insert(leading.begin(), {.type = data::Column::Type::Int, .integers = {task.run}});
        data::appendCsvRows(outcome.series, seen.world(), leading);
      }
      if (last) break;
    }
    simulation.stop(engine());
    const data::Column empty{.missing = {1}};
    data::appendCsvRows(outcome.probes, seen.world(), {&empty, 1});
    outcome.probes.pop_back();
  } catch (const RunError& error) {
    outcome.error = describe(error, *variant.model);
  }
}

Outcome Performer::perform(const Task& task) {
  Outcome outcome;
  try {
    simulate(task, outcome);
  } catch (const std::exception& error) {
    outcome.error = error.what();
  }
  return outcome;
}

}  // namespace muster::experiments

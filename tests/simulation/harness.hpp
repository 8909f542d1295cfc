// A model made ready to run on the VM, and a run's whole visible state as text.
#pragma once

#include "interp/data/csv_writer.hpp"
#include "interp/run/prepared_model.hpp"
#include "interp/vm/vm.hpp"
#include "lang/project/project.hpp"

namespace muster::test {

struct Ready {
  Ready(project::Request request, simulation::CompileOptions options) {
    const project::Project project = project::Loader().load(request);
    if (hasErrors(project.checked.diagnostics)) throw std::logic_error(project.checked.diagnostics[0].message);
    options.pictures = true;
    prepared = std::make_unique<run::PreparedModel>(project.checked.model, options);
    engine = vm::makeEngine(prepared->compiled->program());
  }

  static Ready fromText(const std::string& text, const simulation::CompileOptions& options,
                        project::Request request = {}) {
    const SourceFile file{"/model.muster", text};
    request.path = file.path;
    request.overlays = {&file};
    return {request, options};
  }

  std::unique_ptr<simulation::Simulation> fresh(simulation::Simulation::Options options = {}) const {
    return std::make_unique<simulation::Simulation>(*prepared->compiled, std::move(options));
  }

  std::unique_ptr<simulation::Simulation> after(int steps, simulation::Simulation::Options options = {}) const {
    auto simulation = fresh(std::move(options));
    simulation->start(*engine);
    while (simulation->step() < steps) simulation->advance(*engine);
    return simulation;
  }

  static std::string textOf(const data::Table& table) {
    std::string text;
    for (const data::Column& column : table.columns) {
      text += column.name + ":";
      for (std::size_t row = 0; row < table.rows && column.type != data::Column::Type::Shape; ++row)
        text += " " + data::valueText(column, row);
      text += "\n";
    }
    return text;
  }

  std::string probes(simulation::Simulation& simulation) const { return textOf(simulation.observe(*engine, true)[0]); }

  std::string everything(simulation::Simulation& simulation) const {
    std::string text = probes(simulation);
    for (const simulation::Layer& layer : simulation.layers(*engine)) text += textOf(layer.state);
    return text;
  }

  std::unique_ptr<run::PreparedModel> prepared;
  std::unique_ptr<ir::Engine> engine;
};

}  // namespace muster::test

// A checked model with all that its runs share: its data, its C++ and its IR. It is immutable once made.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "interp/simulation/simulation.hpp"

namespace muster::run {

/// What a model was made from, so that it can be made again when its files have changed.
struct Origin {
  std::vector<std::string> settings;             ///< Each `name=value`.
  std::map<std::string, std::string> texts;      ///< Of its Muster and C++ files, by path.
  std::map<std::string, std::string> checksums;  ///< Of those and of its data.
};

struct PreparedModel {
  /// The model has no errors. Throws data::InputError, RunError, or std::runtime_error if its C++ cannot be compiled.
  /// `overlays` stand for C++ files.
  PreparedModel(std::shared_ptr<const model::Model> checked, const simulation::CompileOptions& options,
                const std::vector<SourceFile>& overlays = {});
  /// `twin` is made from the same text, and shares its data and C++.
  PreparedModel(std::shared_ptr<const model::Model> checked, const simulation::CompileOptions& options,
                const PreparedModel& twin);
  /// `variant` is made from the twin's own model.
  PreparedModel(const PreparedModel& twin, std::unique_ptr<simulation::CompiledModel> variant);

  std::shared_ptr<const model::Model> model;
  std::shared_ptr<const data::Inputs> sharedInputs;
  const data::Inputs& inputs;
  std::shared_ptr<const primitives::Library> library;
  std::unique_ptr<simulation::CompiledModel> compiled;
  double compileSeconds = 0;  ///< For the C++ and the IR.
  Origin origin;              ///< Its maker fills this in where it will be needed.
};

/// What `Kind.attribute` names. Throws std::invalid_argument, with the nearest name, if it is nothing.
simulation::Recording findRecording(const model::Model& model, const std::string& name);

/// False when no step could change anything, so that the model needs no duration.
bool actsInSteps(const model::Model& model);

}  // namespace muster::run

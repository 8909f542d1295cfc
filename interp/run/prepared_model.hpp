// A checked model with all that its runs share: its data, its C++ and its IR. It is immutable once made.
#pragma once

#include <memory>
#include <string>

#include "interp/simulation/simulation.hpp"

namespace muster::run {

struct PreparedModel {
  /// The model has no errors. Throws data::InputError, or std::runtime_error if its C++ cannot be compiled.
  PreparedModel(std::shared_ptr<const model::Model> checked, const simulation::CompileOptions& options);

  std::shared_ptr<const model::Model> model;
  data::Inputs inputs;
  std::unique_ptr<primitives::Library> library;
  std::unique_ptr<simulation::CompiledModel> compiled;
  double compileSeconds = 0;  ///< For the C++ and the IR.
};

/// What `Kind.attribute` names. Throws std::invalid_argument, with the nearest name, if it is nothing.
simulation::Recording findRecording(const model::Model& model, const std::string& name);

/// False when no step could change anything, so that the model needs no duration.
bool actsInSteps(const model::Model& model);

}  // namespace muster::run

// What the commands that run a model share: their options as a run takes them, and how a failure is shown.
#pragma once

#include "cli/commands.hpp"
#include "interp/run/runner.hpp"
#include "lang/project/project.hpp"

namespace muster::cli {

/// For a project without errors. Throws std::invalid_argument if it is a module, if it would never end, or if an option
/// names nothing.
simulation::CompileOptions compileOptionsOf(const RunOptions& options, const project::Project& project);
simulation::Simulation::Options settingsOf(const RunOptions& options, const model::Model& model);
run::EngineChoice engineOf(const RunOptions& options);

Diagnostic diagnosticOf(const data::InputError& error);

/// Starts `file:line:column:`, and goes on with the place underlined, the step, the agent and the call stack.
void showRunError(const model::Model& model, const simulation::RunError& error);

}  // namespace muster::cli

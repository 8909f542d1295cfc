// Turns the paths and options of a call into sources and checked models, and guards the files that it would write.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "lang/project/project.hpp"

namespace muster::cli {

/// Each file that is named, and the `.muster` files under each folder, once. A folder without any is a wrong call.
std::vector<std::string> sourcesNamedBy(const std::vector<std::string>& paths);

/// Of a `name=value`, as `--set` takes it.
std::string_view nameSetBy(std::string_view setting);

project::Request requestFor(project::Loader& loader, const ModelOptions& options);

/// Checks the model, and shows nothing. A C++ file is taken as a module that only uses it.
project::Project loadProject(project::Loader& loader, const ModelOptions& options, bool wantsIndex = false);

/// Shows the diagnostics, and gives the status that they call for.
int showFaults(const project::Project& project);

/// Throws std::invalid_argument if the path is one of `inputs`, or a file of whose content `mayReplace` does not hold.
void guardOutput(const std::string& path, std::span<const std::string> inputs,
                 const std::function<bool(std::string_view)>& mayReplace);
/// Guards, then writes. The same content may always be written again.
void writeOutput(const std::string& path, std::string_view content, std::span<const std::string> inputs,
                 const std::function<bool(std::string_view)>& mayReplace);

}  // namespace muster::cli

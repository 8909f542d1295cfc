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

/// Checks the model, and shows nothing. A C++ file is taken as a module that only uses it.
project::Project loadProject(project::Loader& loader, const ModelOptions& options, bool wantsIndex = false);

/// Shows the diagnostics, and gives the status that they call for.
int showFaults(const project::Project& project);

/// Never replaces one of `inputs`, nor a file with other content unless `mayReplace` holds of that content.
void writeOutput(const std::string& path, std::string_view content, std::span<const std::string> inputs,
                 const std::function<bool(std::string_view)>& mayReplace);

}  // namespace muster::cli

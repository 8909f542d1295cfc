#include "cli/files.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "cli/messages.hpp"
#include "lang/base/files.hpp"
#include "lang/base/text.hpp"
#include "lang/project/modules.hpp"
#include "lsp/features/snapshot.hpp"

namespace muster::cli {
namespace fs = std::filesystem;

std::vector<std::string> sourcesNamedBy(const std::vector<std::string>& paths) {
  std::vector<std::string> sources;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    std::error_code unreadable;
    const std::vector<std::string> found =
        fs::is_directory(path, unreadable) ? project::sourcesUnder(path) : std::vector{path};
    if (found.empty()) throw std::invalid_argument(fmt::format("there is no .muster file in `{}`", path));
    for (const std::string& source : found)
      if (seen.insert(project::identityOf(source)).second) sources.push_back(source);
  }
  return sources;
}

std::string_view nameSetBy(std::string_view setting) { return trimmed(setting.substr(0, setting.find('='))); }

project::Request requestFor(project::Loader& loader, const ModelOptions& options) {
  project::Request request{.path = options.file,
                           .overrides = {.scenario = options.scenario, .schedule = options.schedule}};
  for (const std::string& setting : options.settings) {
    const std::size_t sign = setting.find('=');
    if (sign == std::string::npos || sign == 0)
      throw std::invalid_argument(fmt::format("--set needs `name=value`, but has `{}`", setting));
    request.overrides.settings.push_back({std::string(nameSetBy(setting)), setting.substr(sign + 1)});
  }
  for (const std::string& name : options.modules)
    request.modules.push_back(project::findModule(loader, name, options.file));
  return request;
}

project::Project loadProject(project::Loader& loader, const ModelOptions& options, bool wantsIndex) {
  project::Request request = requestFor(loader, options);
  request.wantsIndex = wantsIndex;
  SourceFile user;
  if (project::isCppPath(options.file)) {
    readFile(options.file, syntax::kMaxFileBytes);
    const std::string name = fs::path(options.file).filename();
    user = {options.file + ".muster", fmt::format("use \"{}\"", escapedForText(name))};
    request.path = user.path;
    request.overlays = {&user};
  }
  request.wantsLints = options.lints;
  return loader.load(request);
}

int showFaults(const project::Project& project) {
  showDiagnostics(project.model().files, project.checked.diagnostics);
  if (project.checked.wrongOverride) return kWrongCall;
  return hasErrors(project.checked.diagnostics) ? kFailure : kSuccess;
}

void guardOutput(const std::string& path, std::span<const std::string> inputs,
                 const std::function<bool(std::string_view)>& mayReplace) {
  std::error_code absent;
  for (const std::string& input : inputs)
    if (fs::equivalent(path, input, absent))
      throw std::invalid_argument(fmt::format("`{}` is an input of this command; choose another name", path));
  if (fs::is_directory(path, absent)) throw FileError("write", path, "it is a folder");
  if (fs::is_regular_file(path, absent) && !fs::is_empty(path) && !mayReplace(readFile(path, SIZE_MAX)))
    throw std::invalid_argument(
        fmt::format("`{}` exists and may hold your work; choose another name, or remove it", path));
}

void writeOutput(const std::string& path, std::string_view content, std::span<const std::string> inputs,
                 const std::function<bool(std::string_view)>& mayReplace) {
  guardOutput(path, inputs, [&](std::string_view old) { return old == content || mayReplace(old); });
  writeFileAtomically(path, content);
}

}  // namespace muster::cli

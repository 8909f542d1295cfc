#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/files.hpp"
#include "cli/json.hpp"
#include "cli/messages.hpp"
#include "lang/base/files.hpp"

namespace muster::cli {
namespace {

/// Gathers what is found in several models, and reports a fault in a file that they share only once.
class Findings {
 public:
  explicit Findings(bool json) : asJson_(json) {}

  void add(const project::Project& project) {
    const std::vector<const SourceFile*>& files = project.model().files;
    TerminalRenderer renderer(files, messagesInColour());
    for (const auto& source : project.sources) files_.insert(project::identityOf(source->source.path));
    for (const Diagnostic& diagnostic : project.checked.diagnostics) {
      const SourceFile& file = *files[std::size_t(diagnostic.range.file)];
      if (!seen_.emplace(project::identityOf(file.path), diagnostic.range.begin, diagnostic.message).second) continue;
      ++(diagnostic.severity == Severity::Error ? errors : warnings);
      if (asJson_) {
        Json::Members members = placeMembers(renderer, file, diagnostic.range);
        members.insert(members.end(), {{"severity", nameOf(diagnostic.severity)},
                                       {"code", describe(diagnostic.code).name},
                                       {"message", diagnostic.message}});
        json_.push_back(Json::object(members));
      } else {
        std::fputs(renderer.render(diagnostic).c_str(), stderr);
      }
    }
  }

  bool covers(const std::string& path) const { return files_.contains(project::identityOf(path)); }

  void conclude() const {
    if (asJson_) return print(Json::array(json_).line());
    if (files_.empty()) return;
    std::string found = errors > 0 ? counted(errors, "error") : "";
    if (warnings > 0) found += (errors > 0 ? " and " : "") + counted(warnings, "warning");
    say(fmt::format("{} in {}.", found.empty() ? "No faults" : found, counted(files_.size(), "file")));
  }

  std::size_t errors = 0, warnings = 0;

 private:
  bool asJson_;
  std::vector<Json> json_;
  std::set<std::string> files_;
  std::set<std::tuple<std::string, std::uint32_t, std::string>> seen_;
};

}  // namespace

int check(const CheckOptions& options) {
  // A module may lean on the model that uses it, so it is checked alone only when no other file reaches it.
  struct Root {
    std::string path;
    bool model = false;
    std::size_t reach = 0;
  };
  project::Loader loader;
  std::vector<Root> roots;
  int status = kSuccess;
  for (const std::string& path : sourcesNamedBy(options.paths)) {
    try {
      if (project::isCppPath(path)) {
        roots.push_back({path});
      } else {
        roots.push_back({path, project::isModel(*loader.parse(path)), loader.sourcesOf({.path = path}).size()});
      }
    } catch (const FileError& error) {
      status = complain(error.what(), kWrongCall);
    }
  }
  std::ranges::stable_sort(roots, std::greater{}, [](const Root& root) { return root.model ? SIZE_MAX : root.reach; });

  Findings findings(options.format == "json");
  for (const Root& root : roots)
    if (root.model || !findings.covers(root.path)) findings.add(loadProject(loader, {.file = root.path}));
  findings.conclude();
  if (status != kSuccess) return status;
  return findings.errors > 0 || (options.denyWarnings && findings.warnings > 0) ? kFailure : kSuccess;
}

}  // namespace muster::cli

#include <fmt/core.h>

#include <filesystem>

#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "lang/base/files.hpp"
#include "lang/manual/manual.hpp"

namespace muster::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSecondDraft = "odd-new.md";

bool holdsWork(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) && !manual::isUntouched(readFile(path));
}

}  // namespace

int document(const DocOptions& options) {
  project::Loader loader;
  const project::Project project = loadProject(loader, options.model);
  if (const int status = showFaults(project); status != kSuccess) return status;
  const fs::path folder = options.out;
  std::vector<manual::File> files = manual::document(project);
  // The draft is meant to be edited, so not even --force replaces an edited one.
  const bool edited = holdsWork(folder / manual::kOddFile);
  for (manual::File& file : files) {
    if (edited && file.name == manual::kOddFile) file.name = kSecondDraft;
    if (!options.force && holdsWork(folder / file.name))
      throw std::invalid_argument(
          fmt::format("`{}` exists and may hold your work; choose another folder, or replace it with --force",
                      (folder / file.name).string()));
  }
  for (const manual::File& file : files)
    writeOutput(folder / file.name, file.content, project.dependencies, [](std::string_view) { return true; });
  say(fmt::format("The site starts at {}, and the draft of the ODD description is {}.",
                  (folder / "index.html").string(), (folder / (edited ? kSecondDraft : manual::kOddFile)).string()));
  if (edited) say(fmt::format("Your edited {} was left as it is.", manual::kOddFile));
  return kSuccess;
}

}  // namespace muster::cli

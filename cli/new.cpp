#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/messages.hpp"
#include "lang/base/files.hpp"
#include "lang/base/installation.hpp"
#include "lang/base/text.hpp"
#include "lang/project/modules.hpp"

namespace muster::cli {
namespace fs = std::filesystem;
namespace {

struct Example {
  fs::path folder;
  fs::path model;  ///< From the folder: the one of the folder's name, or else the first.
  std::string description;
};

std::map<std::string, Example> installedExamples() {
  project::Loader loader;
  std::map<std::string, Example> examples;
  for (const fs::directory_entry& entry : fs::directory_iterator(installationRoot() / "share/muster/examples")) {
    const std::string name = entry.path().filename();
    for (const std::string& path : project::sourcesUnder(entry.path())) {
      const auto tree = loader.parse(path);
      if (!project::isModel(*tree) || (examples.contains(name) && fs::path(path).stem() != name)) continue;
      examples[name] = {entry.path(), fs::path(path).lexically_relative(entry.path()), project::purposeOf(*tree)};
    }
  }
  return examples;
}

void list(const std::map<std::string, Example>& examples, bool asJson) {
  std::vector<Json> json;
  std::string text;
  for (const auto& [name, example] : examples) {
    json.push_back(
        Json::object({{"name", name}, {"description", example.description}, {"model", example.model.native()}}));
    text += name + '\n' + indented(example.description, 4);
  }
  print(asJson ? Json::array(json).line() : text);
}

void copyExample(const fs::path& from, const fs::path& to) {
  std::vector<fs::path> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from))
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(from));
  std::ranges::sort(names);
  for (const fs::path& name : names)
    if (fs::exists(fs::symlink_status(to / name)))
      throw std::invalid_argument(fmt::format("`{}` exists already; choose another folder", (to / name).native()));
  for (const fs::path& name : names) writeFileAtomically(to / name, readFile(from / name));
}

}  // namespace

std::vector<std::string> exampleNames() {
  std::vector<std::string> names;
  for (const auto& [name, example] : installedExamples()) names.push_back(name);
  return names;
}

int newModel(const NewOptions& options) {
  const std::map<std::string, Example> examples = installedExamples();
  if (options.list || options.example.empty()) {
    list(examples, options.format == "json");
    return options.list ? kSuccess : complain("name one of these examples, as in `muster new wolf_sheep`", kWrongCall);
  }
  const auto found = examples.find(options.example);
  if (found == examples.end()) {
    std::vector<std::string_view> names;
    for (const auto& [name, example] : examples) names.push_back(name);
    const std::string_view nearest = nearestName(options.example, names);
    throw std::invalid_argument(fmt::format("there is no example `{}`{}", options.example,
                                            didYouMean(nearest, "`muster new --list` shows them")));
  }
  const fs::path folder = options.folder.empty() ? options.example : options.folder;
  const std::string model = folder / found->second.model;
  copyExample(found->second.folder, folder);
  if (options.format == "json") print(Json::object({{"model", model}}).line());
  say(fmt::format("Made {0}. Run it with:\n  muster run {0} --out results", model));
  return kSuccess;
}

}  // namespace muster::cli

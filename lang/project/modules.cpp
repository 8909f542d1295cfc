#include "lang/project/modules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lang/base/files.hpp"
#include "lang/base/installation.hpp"
#include "lang/base/text.hpp"

namespace muster::project {
namespace fs = std::filesystem;
namespace {

void collectSources(const fs::path& folder, bool deep, std::vector<std::string>& paths, const FolderVisit& visit = {}) {
  if (visit) visit(folder);
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw FileError("read", folder, error.message());
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().filename().native().starts_with('.')) continue;
    if (entry.is_directory(error)) {
      if (deep && !entry.is_symlink(error)) collectSources(entry.path(), deep, paths, visit);
    } else if (entry.path().extension() == ".muster") {
      paths.push_back(entry.path().native().starts_with("./") ? entry.path().native().substr(2)
                                                              : entry.path().native());
    }
  }
}

std::vector<std::string> sourcesIn(const fs::path& folder, bool deep, const FolderVisit& visit = {}) {
  std::vector<std::string> paths;
  if (fs::is_directory(folder)) collectSources(folder, deep, paths, visit);
  std::ranges::sort(paths);
  return paths;
}

/// Each folder of the library holds one family of modules.
std::vector<std::string> installedSources() {
  std::error_code error;
  std::vector<std::string> paths;
  for (const fs::directory_entry& family : fs::directory_iterator(installationRoot() / "share/muster/modules", error))
    if (family.is_directory(error)) collectSources(family.path(), true, paths);
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

std::vector<Module> modulesOnOffer(Loader& loader, const std::string& folder) {
  std::vector<Module> modules;
  const auto offer = [&](const std::vector<std::string>& paths, bool installed) {
    for (const std::string& path : paths) {
      const std::string name = fs::path(path).stem();
      const bool taken = std::ranges::any_of(modules, [&](const Module& module) { return module.name == name; });
      if (!taken && fs::is_regular_file(path) && !isModel(*loader.parse(path)))
        modules.push_back({name, path, installed});
    }
  };
  offer(sourcesIn(folder, false), false);
  offer(sourcesIn(fs::path(folder) / "modules", true), false);
  offer(installedSources(), true);
  return modules;
}

std::string findModule(Loader& loader, const std::string& name, const std::string& modelPath) {
  const std::string file = name.ends_with(".muster") ? name : name + ".muster";
  const std::string beside = pathBeside(modelPath, file);
  // A bare name means the model's neighbour, wherever the command is given.
  if ((name == file || name.contains('/')) && fs::exists(file)) return file;
  if (fs::exists(beside)) return beside;

  const fs::path folder = fs::path(modelPath).parent_path();
  const std::vector<Module> modules = modulesOnOffer(loader, folder.empty() ? "." : folder);
  std::vector<std::string_view> names;
  for (const Module& module : modules) {
    if (module.name + ".muster" == file) return module.path;
    names.push_back(module.name);
  }
  const std::string_view nearest = nearestName(name, names);
  throw std::invalid_argument(fmt::format("there is no module `{}` beside the model or in the library{}", name,
                                          didYouMean(nearest, "`muster modules` lists them")));
}

std::string purposeOf(const syntax::Tree& tree) {
  using syntax::TokenKind;
  for (const syntax::Node* node : tree.root->children())
    if (node->kind == syntax::NodeKind::Model)
      if (const auto doc = syntax::documentationOf(tree, *node); !doc.empty()) return std::string(doc);
  std::string purpose;
  // A comment and its line end are two tokens, and a blank line ends the opening comment.
  for (std::size_t i = 0; i + 1 < tree.tokens().size(); i += 2) {
    const syntax::Token& token = tree.tokens()[i];
    if (token.kind != TokenKind::Comment && token.kind != TokenKind::DocComment) break;
    purpose += purpose.empty() ? "" : "\n";
    purpose += trimmed(tree.textOf(token).substr(token.kind == TokenKind::Comment ? 2 : 3));
  }
  return purpose;
}

std::vector<std::string> sourcesUnder(const std::string& folder, const FolderVisit& visit) {
  return sourcesIn(folder, true, visit);
}

}  // namespace muster::project

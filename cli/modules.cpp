#include "lang/project/modules.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/messages.hpp"

namespace muster::cli {
namespace {

using syntax::Node;
using syntax::NodeKind;

/// A module as both people and programs are told of it. It is only parsed, as it may need a model to be checked.
struct Description {
  std::string text;
  Json json;
};

Description describeModule(const project::Module& module, const syntax::Tree& tree) {
  const auto written = [&](const Node* node) { return node ? Json(tree.textOf(*node)) : Json(); };
  const std::string purpose = project::purposeOf(tree);
  std::string text = indented(fmt::format("{}  ({})", module.name, module.installed ? "installed" : module.path), 0);
  text += indented(purpose, 2);
  std::vector<Json> uses, parameters, data;
  for (const Node* node : tree.root->children()) {
    const std::string_view doc = syntax::documentationOf(tree, *node);
    if (node->kind == NodeKind::Use && node->child(0)) {
      uses.emplace_back(node->child(0)->text());
      text += indented(tree.textOf(*node), 4);
    } else if (node->kind == NodeKind::Param) {
      parameters.push_back(Json::object({{"name", node->text()},
                                         {"type", written(node->child(0))},
                                         {"default", written(node->child(1))},
                                         {"range", written(node->child(2) ? node->child(2)->child(0) : nullptr)},
                                         {"doc", doc}}));
      text += indented(tree.textOf(*node), 4) + indented(doc, 8);
    } else if ((node->kind == NodeKind::Data || node->kind == NodeKind::Raster) && node->child(0)) {
      data.push_back(Json::object({{"name", node->text()}, {"path", node->child(0)->text()}, {"doc", doc}}));
      text += indented(tree.slice(node->begin, node->child(0)->end), 4) + indented(doc, 8);
    }
  }
  return {text, Json::object({{"name", module.name},
                              {"file", module.path},
                              {"doc", purpose},
                              {"uses", Json::array(uses)},
                              {"parameters", Json::array(parameters)},
                              {"data", Json::array(data)}})};
}

}  // namespace

int listModules(const ModulesOptions& options) {
  project::Loader loader;
  std::filesystem::path folder = options.path;
  if (!std::filesystem::is_directory(folder)) {
    loader.parse(options.path);
    folder = folder.has_parent_path() ? folder.parent_path() : ".";
  }
  std::string text;
  std::vector<Json> json;
  for (const project::Module& module : project::modulesOnOffer(loader, folder)) {
    const Description description = describeModule(module, *loader.parse(module.path));
    text += (text.empty() ? "" : "\n") + description.text;
    json.push_back(description.json);
  }
  print(options.format == "json" ? Json::array(json).line() : text);
  return kSuccess;
}

}  // namespace muster::cli

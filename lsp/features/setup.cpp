#include "lsp/features/setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "lang/base/text.hpp"
#include "lsp/features/information.hpp"

namespace muster::features {
namespace {

bool takesText(const Snapshot& snapshot, std::string_view name) {
  const auto& constants = snapshot.model().constants;
  const auto found = std::ranges::find(constants, name, &model::Symbol::name);
  return found == constants.end() || (*found)->type->kind == model::TypeKind::Text;
}

std::string inQuotes(std::string_view text) { return '"' + escapedForText(text) + '"'; }

std::vector<const syntax::Node*> scenarioNodes(const Snapshot& snapshot) {
  std::vector<const syntax::Node*> nodes;
  for (const auto& tree : snapshot.sources)
    for (const syntax::Node* node : tree->root->children())
      if (node->kind == syntax::NodeKind::Scenario) nodes.push_back(node);
  return nodes;
}

/// What the chosen scenario and those that it extends give, unless the form gives it too. `composed` has chosen it.
std::vector<std::string> valuesOfScenario(const Snapshot& composed, const Setup& setup, const PathShower& shown) {
  std::set<std::string_view> names;
  std::map<std::string_view, const syntax::Node*> scenarios;
  for (const syntax::Node* node : scenarioNodes(composed)) scenarios.emplace(node->text(), node);
  for (auto next = scenarios.extract(setup.scenario); next;) {
    const syntax::Node* parent = next.mapped()->child(1);
    for (const syntax::Node* value : next.mapped()->list(0)) names.insert(value->text());
    next = scenarios.extract(parent ? parent->text() : "");
  }
  for (const auto& [name, value] : setup.values) names.erase(name);
  std::vector<std::string> parts;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (names.contains(name)) parts.push_back(fmt::format("{} = {}", name, value));
  };
  for (const model::Constant* constant : composed.model().constants)
    if (constant->parameter && constant->value) add(constant->name, textOf(composed, constant->value->range));
  for (const model::Table* table : composed.model().tables) add(table->name, inQuotes(shown(table->path)));
  for (const model::Raster* raster : composed.model().rasters) add(raster->name, inQuotes(shown(raster->path)));
  return parts;
}

std::string valuesText(const Snapshot& snapshot, const Setup& setup, std::vector<std::string> parts = {}) {
  for (const auto& [name, value] : setup.values) {
    const std::string written = takesText(snapshot, name) ? inQuotes(value) : value;
    const auto tree = syntax::parseExpression({"", written});
    if (!syntax::isName(name) || !tree->diagnostics.empty() || tree->textOf(*tree->root->child(0)) != written)
      throw std::invalid_argument(fmt::format("`{}` is no value for `{}`", value, name));
    parts.push_back(fmt::format("{} = {}", name, written));
  }
  return parts.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(parts, ", "));
}

void requireName(std::string_view name) {
  if (!syntax::isName(name)) throw std::invalid_argument(fmt::format("`{}` cannot be a name", name));
}

std::string scenarioText(const Snapshot& snapshot, std::string_view name, const Setup& setup) {
  requireName(name);
  if (std::ranges::contains(scenariosOf(snapshot), name))
    throw std::invalid_argument(fmt::format("there is already a scenario `{}`", name));
  return fmt::format("scenario {}{}{} {}", name, setup.scenario.empty() ? "" : " extends ", setup.scenario,
                     valuesText(snapshot, setup));
}

}  // namespace

std::vector<Setting> settingsOf(const Snapshot& snapshot, const PathShower& shown) {
  std::vector<Setting> settings;
  for (const model::Constant* constant : snapshot.model().constants) {
    if (!constant->parameter || !constant->value) continue;
    const bool plainText = constant->value->op == model::Op::Literal && constant->type->kind == model::TypeKind::Text;
    Setting setting{constant->name, constant->doc,
                    std::string(plainText ? constant->value->text() : textOf(snapshot, constant->value->range)),
                    rangeTextOf(snapshot, *constant)};
    if (constant->type->kind == model::TypeKind::Bool) setting.options = {"true", "false"};
    if (constant->type->enumeration)
      for (const model::Symbol* value : constant->type->enumeration->values) setting.options.push_back(value->name);
    settings.push_back(std::move(setting));
  }
  for (const model::Table* table : snapshot.model().tables)
    settings.push_back({table->name, table->doc, shown(table->path)});
  for (const model::Raster* raster : snapshot.model().rasters)
    settings.push_back({raster->name, raster->doc, shown(raster->path)});
  return settings;
}

std::vector<std::string_view> scenariosOf(const Snapshot& snapshot) {
  std::vector<std::string_view> names;
  for (const syntax::Node* node : scenarioNodes(snapshot)) names.push_back(node->text());
  return names;
}

TextEdit addScenario(const Snapshot& snapshot, std::string_view name, const Setup& setup) {
  const std::string_view text = snapshot.sources.back()->source.text, lineEnd = lineEndOf(text);
  const auto end = std::uint32_t(text.size());
  return {{FileId(snapshot.sources.size() - 1), end, end},
          fmt::format("{0}{1}{2}{1}", text.ends_with(lineEnd) ? "" : lineEnd, lineEnd,
                      scenarioText(snapshot, name, setup))};
}

std::string composedModel(const Snapshot& composed, std::string_view name, std::string_view path, const Setup& setup,
                          const PathShower& shown) {
  requireName(name);
  std::string text = fmt::format("model {}\n\nuse {}\n", name, inQuotes(path));
  for (const std::string& module : setup.modules) text += fmt::format("use {}\n", inQuotes(module));
  return fmt::format("{}\nset {}\n", text, valuesText(composed, setup, valuesOfScenario(composed, setup, shown)));
}

}  // namespace muster::features

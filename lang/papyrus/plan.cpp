#include "lang/papyrus/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "lang/papyrus/writing.hpp"

namespace muster::papyrus {
namespace fs = std::filesystem;
namespace {

using enum Stereotype;

fs::path folderOf(const std::string& path) { return fs::weakly_canonical(fs::absolute(path).parent_path()); }

class Planner {
 public:
  Planner(const std::string& umlPath, const std::string& outputPath, const SummariseRaster& summarise,
          std::vector<std::string>& warnings)
      : from_(folderOf(umlPath)), to_(folderOf(outputPath)), summarise_(summarise), warnings_(warnings) {}

  Plan make(const std::vector<Element>& elements) {
    for (const Element& element : elements) plan_.elements[element.stereotype].push_back(&element);
    readSimulation();
    // Animats choose their names first, since the probes are named after them.
    for (const Element* animat : plan_.elements[Animat]) {
      plan_.kinds[animat] = names_.claim(typeName(animat->name), "Animat");
      const std::string own = lowerCase(animat->name);
      const std::string stem = valueName(own) == own ? own : lowerCase(typeName(animat->name));
      plan_.probes[animat] = names_.claim(stem + "_count", "_");
    }
    for (const Element* global : plan_.elements[Global]) {
      addVariable(*global, "", names_.claim(valueName(global->name), "_value"));
      addFile(*global, "inputFile", "_series");
    }
    for (const Element* spatial : plan_.elements[Spatial]) addSpatial(*spatial);
    for (const Element* animat : plan_.elements[Animat]) {
      const InputFile* layer = addFile(*animat, "inputLayer", "_layer");
      if (layer && layer->raster) throw std::runtime_error(animat->title() + " needs a vector layer, but has a raster");
    }
    for (const Element* attribute : plan_.elements[Attribute]) addAttribute(*attribute);
    for (const Element* supply : plan_.elements[Supply]) addSupply(*supply);
    const std::string title = plan_.simulation->text("simulName");
    plan_.name = names_.claim(typeName(title.empty() ? plan_.simulation->name : title), "Model");
    return std::move(plan_);
  }

 private:
  void readSimulation() {
    const auto& simulations = plan_.elements[Simulation];
    if (simulations.empty())
      throw std::runtime_error("it is not a DSL3S model: no class has the stereotype Simulation");
    plan_.simulation = simulations[0];
    for (std::size_t other = 1; other < simulations.size(); ++other) {
      warnings_.push_back(simulations[other]->title() + " is left out: a model has one Simulation");
    }
    const auto side = [&](std::string_view tag) {
      const double cells = plan_.simulation->number(tag).value_or(0);
      if (cells >= 1 && cells < 1e9 && cells == std::floor(cells)) return static_cast<std::int64_t>(cells);
      throw std::runtime_error(
          fmt::format("`{}` of {} must be a whole number above 0", tag, plan_.simulation->title()));
    };
    plan_.columns = side("spaceWidth");
    plan_.rows = side("spaceHeight");
  }

  Variable& addVariable(const Element& element, std::string kind, std::string name) {
    Variable variable{std::move(kind), std::move(name), nullptr, element.number("minValue"),
                      element.number("maxValue")};
    // Papyrus leaves out a tag that is at its default, which for minValue was 0 when most models were drawn.
    const bool negative = variable.high.value_or(0) < 0 || element.number("initValue").value_or(0) < 0;
    if (element.text("minValue").empty() && !negative) variable.low = 0;
    if (variable.low && variable.high && *variable.low > *variable.high) {
      throw std::runtime_error(fmt::format("`minValue` of {} is above its `maxValue`", element.title()));
    }
    return plan_.variables[&element] = std::move(variable);
  }

  const InputFile* addFile(const Element& element, std::string_view tag, std::string_view ending) {
    std::string written = element.text(tag);
    if (written.empty()) return nullptr;
    std::replace(written.begin(), written.end(), '\\', '/');
    const fs::path path = (from_ / written).lexically_normal();
    if (!fs::exists(path)) {
      warnings_.push_back(
          fmt::format("the file `{}` of {} is missing; put it there or change its path", written, element.title()));
    }
    return &(plan_.files[&element] = {names_.claim(valueName(element.name) + std::string(ending), "_"),
                                      path.lexically_relative(to_), dataFormatOf(written) == DataFormat::Raster});
  }

  void addSpatial(const Element& spatial) {
    const InputFile* layer = addFile(spatial, "inputLayer", "_layer");
    if (layer && !layer->raster) {
      const std::string& kind = plan_.kinds[&spatial] = names_.claim(typeName(spatial.name), "Feature");
      Scope members(&names_);
      Variable& variable = addVariable(spatial, kind, members.claim("value", "_"));
      if (!spatial.linked({Harvest}).empty()) variable.supply = members.claim("stock", "_");
      return;
    }
    Variable& variable = addVariable(spatial, "Cell", names_.claim(valueName(spatial.name), "_value"));
    if (!layer) return;
    const fs::path path = (to_ / layer->path).lexically_normal();  // The output's folder may not exist yet.
    if (!fs::exists(path)) return;
    const RasterSummary raster = summarise_(path);
    if (!variable.low) variable.low = std::min(raster.least, variable.high.value_or(raster.least));
    if (!variable.high) variable.high = std::max(raster.greatest, *variable.low);
    if (raster.columns != plan_.columns || raster.rows != plan_.rows) {
      warnings_.push_back(fmt::format("the {} by {} cells of {} are sampled at the centres of the space's {} by {}",
                                      raster.columns, raster.rows, spatial.title(), plan_.columns, plan_.rows));
    }
  }

  /// The first of the links that should be only one.
  const Element* ownerOf(const Element& element, Stereotype stereotype, std::string_view what) {
    const auto owners = element.linked({stereotype});
    if (owners.empty())
      warnings_.push_back(fmt::format("{} is left out: it is linked to no {}", element.title(), what));
    for (std::size_t other = 1; other < owners.size(); ++other) {
      warnings_.push_back(fmt::format("the link from {} to {} is left out: it already belongs to {}", element.title(),
                                      owners[other]->title(), owners[0]->title()));
    }
    return owners.empty() ? nullptr : owners[0];
  }

  Scope& membersOf(const Element* animat) { return members_.try_emplace(animat, &names_).first->second; }

  void addAttribute(const Element& attribute) {
    const Element* animat = ownerOf(attribute, Animat, "Animat");
    if (!animat) return;
    addVariable(attribute, plan_.kinds[animat], membersOf(animat).claim(valueName(attribute.name), "_value")).animat =
        animat;
    if (attribute.text("inputAttribute").empty()) return;
    if (plan_.files.contains(animat)) {
      plan_.files[animat].columns.push_back(&attribute);
    } else {
      warnings_.push_back(
          fmt::format("`inputAttribute` of {} is left out: its Animat has no layer", attribute.title()));
    }
  }

  void addSupply(const Element& supply) {
    const Element* attribute = ownerOf(supply, Attribute, "Attribute");
    if (!attribute) return;
    if (!plan_.variables.contains(attribute)) {
      return warnings_.push_back(fmt::format("{} is left out, with {}", supply.title(), attribute->title()));
    }
    const Element* animat = plan_.variables[attribute].animat;
    plan_.variables[&supply] = {plan_.kinds[animat], membersOf(animat).claim(valueName(supply.name), "_supply"),
                                animat};
  }

  fs::path from_, to_;
  const SummariseRaster& summarise_;
  std::vector<std::string>& warnings_;
  Plan plan_;
  Scope names_;
  std::map<const Element*, Scope> members_;
};

}  // namespace

Plan makePlan(const std::vector<Element>& elements, const std::string& umlPath, const std::string& outputPath,
              const SummariseRaster& summarise, std::vector<std::string>& warnings) {
  return Planner(umlPath, outputPath, summarise, warnings).make(elements);
}

}  // namespace muster::papyrus

#include "interp/experiments/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "interp/data/gis.hpp"
#include "interp/run/checksums.hpp"
#include "interp/run/manifest.hpp"
#include "lang/primitives/library.hpp"

namespace muster::experiments {
namespace {

std::string quotedForJson(const std::string& text) {
  return run::jsonValue({.type = data::Column::Type::Text, .texts = {text}}, 0);
}

class DataChecksums {
 public:
  void add(const model::Model& model) {
    for (const model::Table* table : model.tables) addMatches(table->path);
    for (const model::Raster* raster : model.rasters) addMatches(raster->path);
  }

  std::string text;

 private:
  void addMatches(const std::string& pattern) {
    if (!seen_.insert(pattern).second) return;
    try {
      for (const std::string& path : data::filesMatching(pattern)) {
        data::requireLocalFile(path);
        text += run::checksumOf(path);
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(data::cannotRead(pattern, error.what()));
    }
  }

  std::set<std::string> seen_;
};

/// A model names only some of the files that its C++ is made of.
std::string cppChecksums(const model::Model& model) {
  std::string text;
  if (model.cppFiles.empty()) return text;
  for (const std::string& path : primitives::filesBuiltFrom(*model.catalogue)) text += run::checksumOf(path);
  return text;
}

/// Each scenario and each varied path is tried once, with the other factors at their first values.
std::string dataChecksums(const Setup& setup, const Design& design) {
  project::Loader loader;
  DataChecksums checksums;
  const std::vector<std::string> first = design.firstValues();
  std::vector<bool> params;
  for (const Factor& factor : design.factors) params.push_back(!factor.isPath && !factor.isScenario);
  const auto add = [&](const std::vector<std::string>& values) {
    checksums.add(setup.reload(loader, setup.overridesFor(design, values, params)).model());
  };
  add(first);
  for (std::size_t place = 0; place < first.size(); ++place) {
    std::vector<std::string> values = first;
    for (std::int64_t level = 1; !params[place] && level < design.factors[place].levels; ++level) {
      values[place] = design.factors[place].level(level);
      add(values);
    }
  }
  return checksums.text;
}

}  // namespace

std::string identityOf(const Setup& setup, const Design& design) {
  std::string sources, settings;
  for (const SourceFile* file : setup.project.model().files) sources += file->text + '\0';
  sources += cppChecksums(setup.project.model());
  const semantics::Overrides& overrides = setup.request.overrides;
  for (const semantics::Setting& setting : overrides.settings)
    settings += (settings.empty() ? "" : ", ") + quotedForJson(setting.name + "=" + setting.value);
  // One member a line, as `differenceBetween` needs.
  return fmt::format(R"({{
  "format": "muster-experiment",
  "version": 1,
  "muster": "{}",
  "experiment": {},
  "seed": {},
  "steps": {},
  "series": {},
  "scenario": {},
  "set": [{}],
  "schedule": {},
  "model": "{}",
  "data": "{}"
}}
)",
                     MUSTER_VERSION, quotedForJson(std::string(setup.experiment->name)), setup.seed,
                     setup.lastStep ? std::to_string(*setup.lastStep) : "null", setup.series,
                     quotedForJson(overrides.scenario), settings,
                     overrides.schedule ? quotedForJson(*overrides.schedule) : "null", run::checksumOfText(sources),
                     run::checksumOfText(dataChecksums(setup, design)));
}

std::string differenceBetween(const std::string& found, const std::string& wanted) {
  const std::size_t at = std::ranges::mismatch(found, wanted).in2 - wanted.begin();
  const std::size_t line = wanted.rfind('\n', at == 0 ? 0 : at - 1) + 1;
  const std::string_view rest = std::string_view(wanted).substr(std::min(line + 3, wanted.size()));
  const std::string_view name = rest.substr(0, rest.find('"'));
  if (name == "model" || name == "data") return fmt::format("the {} has changed since", name);
  if (name == "experiment") return "it is of another experiment";
  for (const std::string_view option : {"seed", "steps", "series", "scenario", "set", "schedule"})
    if (name == option) return fmt::format("it was started with another choice of --{}", name);
  return "it was made by another version of Muster";
}

}  // namespace muster::experiments

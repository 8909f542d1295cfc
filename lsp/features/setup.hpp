// The form from which a run is set up, and the text that keeps what was filled in.
#pragma once

#include <functional>

#include "lsp/features/snapshot.hpp"

namespace muster::features {

/// A param or a data path. Its value is as `--set` takes it, so a text has no quotes.
struct Setting {
  std::string_view name, doc;
  std::string value, range;
  std::vector<std::string_view> options;  ///< Of a bool or an enum.
};

/// Turns the path of a data file into the one that the main file would write.
using PathShower = std::function<std::string(const std::string&)>;

std::vector<Setting> settingsOf(const Snapshot& snapshot, const PathShower& shown);

std::vector<std::string_view> scenariosOf(const Snapshot& snapshot);

struct Setup {
  std::string scenario;
  std::vector<std::pair<std::string, std::string>> values;
  std::vector<std::string> modules;
};

// Both throw std::invalid_argument, for the modeller, if the name or a value does not fit.

/// Appends a scenario to the main file.
TextEdit addScenario(const Snapshot& snapshot, std::string_view name, const Setup& setup);

/// A model that uses the one at `path` and the modules, which are paths here. `composed` already has those, and
/// the scenario, whose values become the new model's own.
std::string composedModel(const Snapshot& composed, std::string_view name, std::string_view path, const Setup& setup,
                          const PathShower& shown);

}  // namespace muster::features

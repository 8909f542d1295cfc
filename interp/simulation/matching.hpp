// Which of a snapshot's applications or timed transitions each of a model's is. They need not have names, and an edit
// may add, delete, move or change any of them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::simulation {

struct SavedLine {
  std::string_view name;  ///< From lowering::nameOfLine.
  bool inUse = true;
};

/// For each of the model's lines, its place among the saved ones. One is left out wherever the edit can be read in two
/// ways.
std::vector<std::optional<std::size_t>> matchLines(std::span<const SavedLine> saved,
                                                   std::span<const std::string> present);

}  // namespace muster::simulation

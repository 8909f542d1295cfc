// Which of a snapshot's groups of members each of a model's is. Several lines may apply one stereotype, and an edit may
// add, delete, move or change any of them.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "interp/lowering/state.hpp"

namespace muster::simulation {

struct SavedGroup {
  std::string_view name;  ///< As SavedMembers::name.
  bool carried = false;   ///< By any agent.
};

/// For each of the model's groups, its place among the saved ones. Those of one stereotype are matched by their texts,
/// and then, if as many are left on each side, in order.
std::vector<std::optional<std::size_t>> matchGroups(std::span<const SavedGroup> saved,
                                                    std::span<const lowering::SavedMembers> present);

/// Such as `<<Fan>>`.
std::string_view stereotypeIn(std::string_view name);
/// Whether a statement gave it, and no declaration.
bool wasApplied(std::string_view name);

}  // namespace muster::simulation

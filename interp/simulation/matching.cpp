#include "interp/simulation/matching.hpp"

#include <algorithm>
#include <map>

namespace muster::simulation {
namespace {

/// Without the number and the text that tell namesakes apart.
std::string_view titleIn(std::string_view name) {
  name = name.substr(0, name.find('\n'));
  return name.substr(0, name.rfind(' '));
}

std::string_view textIn(std::string_view name) { return name.substr(std::min(name.find('\n'), name.size())); }

/// Places on the two sides.
struct Namesakes {
  std::vector<std::size_t> saved, present;
};

}  // namespace

std::vector<std::optional<std::size_t>> matchGroups(std::span<const SavedGroup> saved,
                                                    std::span<const lowering::SavedMembers> present) {
  std::map<std::pair<std::string_view, std::string_view>, Namesakes> sameText;
  const auto keyOf = [](std::string_view name) { return std::pair(titleIn(name), textIn(name)); };
  for (std::size_t place = 0; place < saved.size(); ++place) sameText[keyOf(saved[place].name)].saved.push_back(place);
  for (std::size_t place = 0; place < present.size(); ++place)
    sameText[keyOf(present[place].name)].present.push_back(place);

  std::vector<std::optional<std::size_t>> matches(present.size());
  std::map<std::string_view, Namesakes> changed;
  for (auto& [key, same] : sameText) {
    if (same.saved.size() > same.present.size())
      std::ranges::stable_partition(same.saved, [&](std::size_t place) { return saved[place].carried; });
    const std::size_t pairs = std::min(same.saved.size(), same.present.size());
    for (std::size_t pair = 0; pair < pairs; ++pair) matches[same.present[pair]] = same.saved[pair];
    Namesakes& left = changed[key.first];
    left.saved.insert(left.saved.end(), same.saved.begin() + std::ptrdiff_t(pairs), same.saved.end());
    left.present.insert(left.present.end(), same.present.begin() + std::ptrdiff_t(pairs), same.present.end());
  }
  for (auto& [title, left] : changed) {
    if (left.saved.size() != left.present.size()) continue;
    std::ranges::sort(left.saved);
    std::ranges::sort(left.present);
    for (std::size_t pair = 0; pair < left.saved.size(); ++pair) matches[left.present[pair]] = left.saved[pair];
  }
  return matches;
}

std::string_view stereotypeIn(std::string_view name) { return name.substr(0, name.find(' ')); }

bool wasApplied(std::string_view name) { return titleIn(name).ends_with(lowering::kApplied); }

}  // namespace muster::simulation

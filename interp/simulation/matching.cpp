#include "interp/simulation/matching.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace muster::simulation {
namespace {

struct Line {
  Line(std::string_view name, std::size_t place, bool inUse) : place(place), inUse(inUse) {
    for (std::string_view* field : {&label, &family, &target, &values}) {
      *field = name.substr(0, name.find('\n'));
      name.remove_prefix(std::min(field->size() + 1, name.size()));
    }
  }
  std::string_view label, family, target, values;
  std::size_t place;
  bool inUse;
};

struct Sides {
  std::vector<Line> saved, present;
};

using Matches = std::vector<std::optional<std::size_t>>;

std::multiset<std::string_view> valuesOf(const std::vector<Line>& lines) {
  std::multiset<std::string_view> values;
  for (const Line& line : lines) values.insert(line.values);
  return values;
}

/// Takes out each pair that has the same values.
void matchByValues(Sides& sides, Matches& matches) {
  if (sides.saved.size() > sides.present.size()) std::ranges::stable_partition(sides.saved, &Line::inUse);
  std::erase_if(sides.saved, [&](const Line& saved) {
    const auto same = std::ranges::find(sides.present, saved.values, &Line::values);
    if (same == sides.present.end()) return false;
    matches[same->place] = saved.place;
    sides.present.erase(same);
    return true;
  });
}

/// As many lines as before, whose values were changed where they stand. But if some of the new values are the old ones
/// of another changed line, lines may as well have been added and deleted.
void matchInOrder(const Sides& sides, Matches& matches) {
  std::set<std::string_view> replaced;
  for (std::size_t place = 0; place < sides.saved.size(); ++place)
    if (sides.saved[place].values != sides.present[place].values) replaced.insert(sides.saved[place].values);
  bool doubtful = false;
  for (std::size_t place = 0; place < sides.saved.size(); ++place)
    doubtful |=
        sides.saved[place].values != sides.present[place].values && replaced.contains(sides.present[place].values);
  for (std::size_t place = 0; place < sides.saved.size(); ++place)
    if (!doubtful || sides.saved[place].values == sides.present[place].values)
      matches[sides.present[place].place] = sides.saved[place].place;
}

}  // namespace

Matches matchLines(std::span<const SavedLine> saved, std::span<const std::string> present) {
  Matches matches(present.size());
  std::map<std::array<std::string_view, 2>, Sides> sameTarget;
  std::map<std::string_view, std::size_t> labelled;  // Those that have no more than a label.
  for (std::size_t place = 0; place < saved.size(); ++place) {
    const Line line(saved[place].name, place, saved[place].inUse);
    if (line.family.empty()) {
      labelled[line.label] = place;
    } else {
      sameTarget[{line.family, line.target}].saved.push_back(line);
    }
  }
  for (std::size_t place = 0; place < present.size(); ++place) {
    const Line line(present[place], place, true);
    if (const auto same = labelled.find(line.label); same != labelled.end()) {
      matches[place] = same->second;
    } else {
      sameTarget[{line.family, line.target}].present.push_back(line);
    }
  }
  std::map<std::string_view, Sides> retargeted;
  for (auto& [key, sides] : sameTarget) {
    if (sides.saved.size() == sides.present.size() && valuesOf(sides.saved) != valuesOf(sides.present)) {
      matchInOrder(sides, matches);
      continue;
    }
    matchByValues(sides, matches);
    Sides& left = retargeted[key[0]];
    left.saved.insert(left.saved.end(), sides.saved.begin(), sides.saved.end());
    left.present.insert(left.present.end(), sides.present.begin(), sides.present.end());
  }
  for (auto& [family, sides] : retargeted) matchByValues(sides, matches);
  return matches;
}

}  // namespace muster::simulation

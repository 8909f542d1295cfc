// Reads the stereotyped classes and their associations out of a Papyrus `.uml` file. It follows no reference to
// another file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace muster::papyrus {

enum class Stereotype : std::uint8_t {
  Simulation,
  Global,
  Spatial,
  Animat,
  Attribute,
  Emerge,
  Move,
  Harvest,
  Supply,
  Replicate,
  Perish,
};

struct Element {
  Stereotype stereotype = Stereotype::Simulation;
  std::string name;
  std::string comment;
  std::map<std::string, std::string, std::less<>> tags;  ///< Only those that are set.
  std::vector<const Element*> links;                     ///< In order of declaration, each once.

  /// Such as "the Move `Flee`".
  std::string title() const;
  std::string text(std::string_view tag) const;
  // These throw std::runtime_error when the tag holds something else.
  std::optional<double> number(std::string_view tag) const;
  bool flag(std::string_view tag) const;
  /// From `r,g,b` to `#rrggbb`.
  std::optional<std::string> colour(std::string_view tag) const;
  std::vector<const Element*> linked(std::initializer_list<Stereotype> stereotypes) const;
};

/// In order of declaration. The elements point at each other, so the list may be moved but not copied.
/// Throws std::runtime_error with the cause.
std::vector<Element> readElements(std::string bytes, std::vector<std::string>& warnings);

}  // namespace muster::papyrus

// What each DSL3S element becomes: its name, its owner and its bounds. Writing the text then needs no decisions.
#pragma once

#include <map>

#include "lang/papyrus/import.hpp"
#include "lang/papyrus/xmi.hpp"

namespace muster::papyrus {

/// A Global, Spatial, Attribute or Supply.
struct Variable {
  std::string kind;  ///< `Cell` or an agent kind; empty for the world.
  std::string name;
  const Element* animat = nullptr;
  std::optional<double> low, high;
  std::string supply;  ///< For a vector Spatial: the name under which it is harvested.

  /// As a `source` tag names it.
  std::string source() const { return kind.empty() ? name : kind + "." + name; }
};

struct InputFile {
  std::string name;
  std::string path;  ///< From the output's folder.
  bool raster = false;
  std::vector<const Element*> columns;  ///< The Attributes that it fills.
};

struct Plan {
  const Element* simulation = nullptr;
  std::string name;
  std::int64_t columns = 0, rows = 0;
  std::map<Stereotype, std::vector<const Element*>> elements;
  std::map<const Element*, std::string> kinds;   ///< Of Animats and vector Spatials.
  std::map<const Element*, std::string> probes;  ///< Of Animats.
  std::map<const Element*, Variable> variables;
  std::map<const Element*, InputFile> files;
};

/// Throws std::runtime_error with the cause.
Plan makePlan(const std::vector<Element>& elements, const std::string& umlPath, const std::string& outputPath,
              const SummariseRaster& summarise, std::vector<std::string>& warnings);

}  // namespace muster::papyrus

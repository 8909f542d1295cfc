// The pictures of a report, each an HTML <figure> with inline SVG and a legend. All text from the model is escaped.
#pragma once

#include <span>
#include <string>

#include "interp/run/history.hpp"

namespace muster::run {

struct Curve {
  std::string name;
  std::vector<Sample> samples;
  std::vector<std::pair<double, double>> bands;  ///< A low and a high for each sample, or none.
};

/// What runs from left to right.
struct Scale {
  std::string label;
  bool whole = false, dated = false;
  std::vector<double> edits;
  std::vector<std::string> names;  ///< For 0, 1, 2... The curves are then drawn as points, with bars for their bands.
};

/// Samples that are not finite are left out. Empty when none is left.
std::string plotFigure(std::string_view title, std::span<const Curve> curves, const Scale& scale);

/// Empty when none of the probes has a number to show.
std::string chartFigure(std::string_view title, std::span<const History::Probe* const> probes, const History& history);

/// North is at the top. `metres` says that the space has a coordinate system.
std::string mapFigure(const model::Model& model, std::span<const simulation::Layer> layers,
                      const data::Lattice& lattice, bool metres);

/// 1, 2 or 5 times a power of ten: the least such number that is at least `least`.
double roundInterval(double least);

/// One entry of a legend. `paint` is a CSS background, and `text` is plain.
std::string legendEntry(std::string_view paint, std::string_view text);

}  // namespace muster::run

// Turns a DSL3S model, as Papyrus saves it, into Muster text that uses the spatial profile.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace muster::papyrus {

struct Import {
  std::string text;
  /// What could not be carried over. Each names its element, and is also a comment in the text.
  std::vector<std::string> warnings;
};

/// Gives the least and greatest value of a raster file, or throws std::runtime_error.
using RasterRange = std::function<std::pair<double, double>(const std::string& path)>;

/// Layer paths are written so that they work from `outputPath`, which is not touched.
/// Throws std::runtime_error, naming the file and the cause, when it is not a DSL3S model.
Import importModel(const std::string& umlPath, const std::string& outputPath, const RasterRange& rasterRange);

}  // namespace muster::papyrus

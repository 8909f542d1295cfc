// Turns a DSL3S model, as Papyrus saves it, into Muster text that uses the spatial profile.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lang/base/data_formats.hpp"

namespace muster::papyrus {

struct Import {
  std::string text;
  /// What could not be carried over. Each names its element, and is also a comment in the text.
  std::vector<std::string> warnings;
};

/// Reads a raster file, or throws std::runtime_error.
using SummariseRaster = std::function<RasterSummary(const std::string& path)>;

/// Layer paths are written so that they work from `outputPath`, which is not touched.
/// Throws std::runtime_error, naming the file and the cause, when it is not a DSL3S model.
Import importModel(const std::string& umlPath, const std::string& outputPath, const SummariseRaster& summarise);

}  // namespace muster::papyrus

// All the data that a model names, read once and then shared by any number of runs.
#pragma once

#include <optional>
#include <stdexcept>

#include "interp/data/table.hpp"
#include "lang/base/data_formats.hpp"
#include "lang/base/diagnostic.hpp"
#include "lang/semantics/model.hpp"

namespace muster::data {

/// A box cut into half-open cells.
struct Lattice {
  Box box;
  std::int64_t columns = 0, rows = 0;
};

/// Several threads may read one at once. It holds only a bounded part of its file in memory.
class Raster {
 public:
  virtual ~Raster() = default;
  /// NaN outside it and on no-data.
  virtual double at(Point point) const = 0;
};

struct Inputs {
  std::vector<Table> tables;                     ///< As in Model::tables, with a column for each Field.
  std::vector<std::unique_ptr<Raster>> rasters;  ///< As in Model::rasters.
  /// The box around the layers in `like`, and the size of the first raster's cells there, or 0 when there is none.
  std::optional<Box> extent;
  Point cellSize;
  std::string crs;                   ///< The space's system as WKT, or empty when it has none.
  std::vector<Diagnostic> warnings;  ///< For the user, such as that a layer declares no system.
  std::vector<std::string> files;    ///< Every file that was named or that a `*` matched.
};

/// The message names the data file, the place in it and the cause. The range is the declaration in the model.
struct InputError : std::runtime_error {
  InputError(SourceRange range, const std::string& message) : std::runtime_error(message), range(range) {}
  SourceRange range;
};

Inputs loadInputs(const model::Model& model);

/// Throws std::runtime_error.
RasterSummary summariseRaster(const std::string& path);

}  // namespace muster::data

// All that is asked of GDAL, PROJ and GEOS. They are slow to load, so interp/gis is a module opened when first needed.
// Failures throw std::runtime_error with a cause, to be put after the file's name.
#pragma once

#include "interp/data/inputs.hpp"
#include "interp/data/row_source.hpp"

namespace muster::data {

/// A vector layer or raster on its way into the space.
struct MapLayer {
  std::string path;
  SourceRange range;
  model::Reading reading;
  std::optional<std::size_t> placeInLike;
  RowSource* vectors = nullptr;  ///< From `openVectors`, and read to its end. Null for a raster.
  std::size_t index = 0;         ///< In Inputs::tables or Inputs::rasters.
};

class Gis {
 public:
  virtual std::unique_ptr<RowSource> openWorkbook(const std::string& path) const = 0;
  virtual std::unique_ptr<RowSource> openVectors(const std::string& path, const model::Reading& reading) const = 0;
  virtual RasterSummary summariseRaster(const std::string& path) const = 0;
  /// Chooses the space's system and brings every layer into it. That fills in the shapes, positions, rasters, extent
  /// and system of the inputs. Throws InputError.
  virtual void align(std::span<const MapLayer> layers, const model::Space* space, Inputs& inputs) const = 0;

  // See map_files.hpp.
  virtual void writeGeoPackage(const std::string& path, std::span<const Table* const> tables,
                               const std::string& crs) const = 0;
  virtual void writeGeoTiff(const std::string& path, std::span<const Column* const> bands, const Lattice& lattice,
                            const std::string& crs) const = 0;
  virtual void toLongitudeLatitude(std::span<Point> points, const std::string& crs) const = 0;

 protected:
  ~Gis() = default;
};

const Gis& gis();

/// The message for a file that cannot be read, for this cause.
std::string cannotRead(const std::string& path, std::string_view cause);

}  // namespace muster::data

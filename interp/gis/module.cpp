// The one symbol that the program asks of this module.
#include <stdexcept>

#include "interp/gis/alignment.hpp"
#include "interp/gis/raster.hpp"
#include "interp/gis/vectors.hpp"
#include "interp/gis/writers.hpp"

namespace muster::gis {
namespace {

class Module final : public data::Gis {
 public:
  Module() { startGdal(); }

  std::unique_ptr<data::RowSource> openWorkbook(const std::string& path) const override {
    return gis::openWorkbook(path);
  }

  std::unique_ptr<data::RowSource> openVectors(const std::string& path, const model::Reading& reading) const override {
    return std::make_unique<VectorRows>(path, reading);
  }

  RasterSummary summariseRaster(const std::string& path) const override { return RasterFile(path, "").summary(); }

  void align(std::span<const data::MapLayer> layers, const model::Space* space, data::Inputs& inputs) const override {
    gis::align(layers, space, inputs);
  }

  void writeGeoPackage(const std::string& path, std::span<const data::Table* const> tables,
                       const std::string& crs) const override {
    gis::writeGeoPackage(path, tables, crs);
  }

  void writeGeoTiff(const std::string& path, std::span<const data::Column* const> bands, const data::Lattice& lattice,
                    const std::string& crs) const override {
    gis::writeGeoTiff(path, bands, lattice, crs);
  }

  /// A recording asks in every step, and finding the way between two systems takes milliseconds.
  void toLongitudeLatitude(std::span<data::Point> points, const std::string& crs) const override {
    const std::scoped_lock lock(mutex_);
    if (crs != lastSystem_) toDegrees_ = Transform(systemNamed(crs), systemNamed("EPSG:4326"));
    lastSystem_ = crs;
    for (data::Point& point : points) {
      if (!toDegrees_.apply(point)) throw std::runtime_error("a position lies off the Earth, so it has no longitude");
    }
  }

 private:
  mutable std::mutex mutex_;
  mutable std::string lastSystem_;
  mutable Transform toDegrees_;
};

}  // namespace
}  // namespace muster::gis

extern "C" const muster::data::Gis* musterGis() {
  // Never destroyed, since GDAL may have shut down first.
  static const auto* const module = new muster::gis::Module;
  return module;
}

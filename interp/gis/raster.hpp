// One band of a raster file, read a tile at a time, so that memory stays bounded whatever its size.
#pragma once

#include <array>
#include <list>
#include <mutex>
#include <unordered_map>

#include "interp/data/inputs.hpp"
#include "interp/gis/systems.hpp"

namespace muster::gis {

class RasterFile final : public data::Raster {
 public:
  /// `band` is a name, a number from 1, a table of a GeoPackage, or empty for the first. Throws the cause.
  RasterFile(const std::string& path, const std::string& band);

  /// Null when it declares none.
  System system() const;
  /// In the file's own system.
  data::Box bounds() const;
  data::Point cellSize() const;
  RasterSummary summary() const;

  /// Call before `at`, with the way from the space's system to the file's.
  void place(Transform fromSpace, bool inDegrees);
  double at(data::Point point) const override;

 private:
  struct Tile;
  struct Kept {
    std::int64_t number;
    std::shared_ptr<const Tile> tile;
  };

  std::shared_ptr<const Tile> tileAt(int column, int row) const;
  std::shared_ptr<const Tile> readTile(int left, int top) const;

  std::string path_, option_;
  mutable Dataset dataset_;
  mutable GDALRasterBandH band_ = nullptr;
  mutable int process_;  ///< The one that opened the file.
  int columns_ = 0, rows_ = 0;
  int tileColumns_ = 0, tileRows_ = 0;
  std::array<double, 6> placement_{};  ///< GDAL's affine transform from column and row to x and y.
  std::uint64_t serial_;               ///< Tells this raster's tiles from those of one that had its address.
  Transform fromSpace_;
  std::optional<double> firstLongitude_;

  mutable std::mutex mutex_;
  mutable std::list<Kept> kept_;                                               ///< The last used comes first.
  mutable std::unordered_map<std::int64_t, std::list<Kept>::iterator> index_;  ///< `kept_.end()` for one since dropped.
  mutable std::size_t keptBytes_ = 0, allowedBytes_;
};

}  // namespace muster::gis

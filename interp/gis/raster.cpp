#include "interp/gis/raster.hpp"

#include <cpl_string.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "interp/data/boxes.hpp"
#include "interp/data/gis.hpp"
#include "interp/gis/ascii_grid.hpp"
#include "lang/base/text.hpp"

namespace muster::gis {
namespace {

constexpr int kTileSide = 256;
constexpr std::int64_t kLargestBlockCells = std::int64_t{1} << 28;
/// One pass over a raster needs few tiles at once. The allowance grows only as dropped tiles are asked for again.
constexpr std::size_t kFirstAllowance = 2 << 20, kLargestAllowance = 72 << 20;

std::atomic<std::uint64_t> serials;

/// The names of a GeoPackage's rasters. One that has several shows none as bands until it is told which.
std::vector<std::string> tablesOf(const Dataset& dataset) {
  std::vector<std::string> tables;
  if (formatOf(dataset) != "GPKG") return tables;
  if (const char* only = GDALGetMetadataItem(dataset.get(), "IDENTIFIER", nullptr)) tables.emplace_back(only);
  for (int number = 1;; ++number) {
    const char* name = GDALGetMetadataItem(dataset.get(), CPLSPrintf("SUBDATASET_%d_NAME", number), "SUBDATASETS");
    if (!name) return tables;
    tables.emplace_back(std::strrchr(name, ':') + 1);
  }
}

GDALRasterBandH bandNamed(GDALDatasetH dataset, const std::string& name) {
  const int count = GDALGetRasterCount(dataset);
  for (int number = 1; number <= count; ++number) {
    const GDALRasterBandH band = GDALGetRasterBand(dataset, number);
    if (name.empty() || name == std::to_string(number) || EQUAL(name.c_str(), GDALGetDescription(band))) return band;
  }
  if (count == 0) throw std::runtime_error("it holds no single raster");
  throw std::runtime_error(fmt::format("it has no band `{}`; its bands are numbered from 1 to {}", name, count));
}

/// Cells hold their west and south edges, whichever way the file counts them.
double cellAt(double place, double direction) { return direction > 0 ? std::floor(place) : std::ceil(place) - 1; }

/// GDAL before 3.7 has no such type. It gives them unsigned, with only this note.
bool holdsSignedBytes(GDALRasterBandH band) {
  const char* type = GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE");
  return GDALGetRasterDataType(band) == GDT_Byte && type && EQUAL(type, "SIGNEDBYTE");
}

void restoreSigns(GDALRasterBandH band, std::vector<double>& values) {
  int hasNoData = 0;
  const double noData = GDALGetRasterNoDataValue(band, &hasNoData);
  for (double& value : values) {
    if (value > 127) value -= 256;
    if (hasNoData && value == noData) value = NAN;
  }
}

}  // namespace

struct RasterFile::Tile {
  std::uint64_t serial;
  int left, top, columns, rows;
  /// Only one is filled: the narrow when it holds every value exactly.
  std::vector<float> narrow;
  std::vector<double> wide;

  bool holds(int column, int row) const {
    return column >= left && column - left < columns && row >= top && row - top < rows;
  }
  double operator[](std::size_t place) const { return wide.empty() ? narrow[place] : wide[place]; }
  std::size_t bytes() const { return narrow.size() * sizeof(float) + wide.size() * sizeof(double); }
};

RasterFile::RasterFile(const std::string& path, const std::string& band)
    : path_(path),
      dataset_(openDataset(path, GDAL_OF_RASTER)),
      process_(getpid()),
      serial_(++serials),
      allowedBytes_(kFirstAllowance) {
  const std::vector<std::string> tables = tablesOf(dataset_);
  const auto named =
      std::ranges::find_if(tables, [&](const auto& table) { return EQUAL(table.c_str(), band.c_str()); });
  const bool namesTable = named != tables.end();
  if (tables.size() > 1 && !namesTable) {
    throw std::runtime_error(fmt::format(R"(it has the rasters {}; name one, as in `layer = "{}"`)",
                                         listOfNames(std::vector<std::string_view>(tables.begin(), tables.end())),
                                         tables[0]));
  }
  if (tables.size() > 1) {
    option_ = "TABLE=" + *named;
    dataset_ = openDataset(path, GDAL_OF_RASTER, option_);
  }
  band_ = bandNamed(dataset_.get(), namesTable ? "" : band);
  if (GDALDataTypeIsComplex(GDALGetRasterDataType(band_))) {
    throw std::runtime_error("it holds complex numbers; save the part that you want as a raster of its own");
  }
  columns_ = GDALGetRasterXSize(dataset_.get());
  rows_ = GDALGetRasterYSize(dataset_.get());
  if (formatOf(dataset_) == "AAIGrid") checkAsciiGrid(path, std::int64_t{columns_} * rows_);
  if (GDALGetGeoTransform(dataset_.get(), placement_.data()) != CE_None) {
    if (GDALGetGCPCount(dataset_.get()) > 0 || GDALGetMetadata(dataset_.get(), "RPC")) {
      throw std::runtime_error("it is placed only by control points; first warp it to a coordinate system in a GIS");
    }
    placement_ = {0, 1, 0, static_cast<double>(rows_), 0, -1};
  }
  if (!std::isnormal(placement_[1] * placement_[5] - placement_[2] * placement_[4])) {
    throw std::runtime_error("its cells have no size");
  }
  int blockColumns = 0, blockRows = 0;
  GDALGetBlockSize(band_, &blockColumns, &blockRows);
  if (blockColumns <= 0 || blockRows <= 0) failWithGdal("it is damaged");
  if (std::int64_t{blockColumns} * blockRows > kLargestBlockCells || blockColumns > 1 << 24) {
    throw std::runtime_error("it is stored in pieces too large to hold; save it as a tiled GeoTIFF");
  }
  // Tiles follow the file's own blocks, so that none is decoded twice.
  tileColumns_ = std::min(columns_, blockColumns * std::max(1, kTileSide / blockColumns));
  tileRows_ = std::max(1, kTileSide * kTileSide / tileColumns_);
  if (blockRows <= 2 * kTileSide) tileRows_ = blockRows * std::max(1, tileRows_ / blockRows);
  // A file that is cut short fails here, and not in the middle of a run.
  tileAt(0, 0);
  tileAt(columns_ - 1, rows_ - 1);
}

System RasterFile::system() const { return declaredSystem(GDALGetSpatialRef(dataset_.get()), path_); }

data::Box RasterFile::bounds() const {
  data::Box box = data::boxAt({placement_[0], placement_[3]});
  for (const auto& [column, row] : {std::pair(columns_, 0), std::pair(0, rows_), std::pair(columns_, rows_)}) {
    const double x = placement_[0] + column * placement_[1] + row * placement_[2];
    const double y = placement_[3] + column * placement_[4] + row * placement_[5];
    box = merged(box, data::boxAt({x, y}));
  }
  return box;
}

data::Point RasterFile::cellSize() const {
  return {std::hypot(placement_[1], placement_[4]), std::hypot(placement_[2], placement_[5])};
}

RasterSummary RasterFile::summary() const {
  double least = NAN, greatest = NAN;
  for (std::int64_t top = 0; top < rows_; top += tileRows_) {
    for (std::int64_t left = 0; left < columns_; left += tileColumns_) {
      const auto tile = tileAt(static_cast<int>(left), static_cast<int>(top));
      for (std::size_t place = 0; place < std::size_t(tile->columns) * tile->rows; ++place) {
        least = std::fmin(least, (*tile)[place]);
        greatest = std::fmax(greatest, (*tile)[place]);
      }
    }
  }
  if (std::isnan(least)) throw std::runtime_error("every cell is without data");
  return {columns_, rows_, least, greatest};
}

void RasterFile::place(Transform fromSpace, bool inDegrees) {
  fromSpace_ = std::move(fromSpace);
  if (inDegrees) firstLongitude_ = bounds().west;
}

double RasterFile::at(data::Point point) const {
  if (!fromSpace_.isIdentity()) {
    const std::scoped_lock lock(mutex_);
    if (!fromSpace_.apply(point)) return NAN;
    // PROJ gives longitudes from -180 to 180, and grids of the climate often count from 0 to 360.
    if (firstLongitude_) point.x -= 360 * std::floor((point.x - *firstLongitude_) / 360);
  }
  const auto& [west, across, skewX, north, skewY, down] = placement_;
  const double x = point.x - west, y = point.y - north, determinant = across * down - skewX * skewY;
  const bool upright = skewX == 0 && skewY == 0;
  const double columnPlace = cellAt(upright ? x / across : (x * down - y * skewX) / determinant, across);
  const double rowPlace = cellAt(upright ? y / down : (y * across - x * skewY) / determinant, down);
  if (!(columnPlace >= 0 && columnPlace < columns_ && rowPlace >= 0 && rowPlace < rows_)) return NAN;
  const int column = static_cast<int>(columnPlace), row = static_cast<int>(rowPlace);

  // Each thread holds on to the tile that it used last, and takes no lock while it stays there.
  thread_local std::array<std::shared_ptr<const Tile>, 8> recent;
  std::shared_ptr<const Tile>& tile = recent[serial_ % recent.size()];
  if (!tile || tile->serial != serial_ || !tile->holds(column, row)) {
    try {
      tile = tileAt(column, row);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(data::cannotRead(path_, error.what()));
    }
  }
  return (*tile)[std::size_t(row - tile->top) * tile->columns + (column - tile->left)];
}

std::shared_ptr<const RasterFile::Tile> RasterFile::tileAt(int column, int row) const {
  const int left = column - column % tileColumns_, top = row - row % tileRows_;
  const std::int64_t number = std::int64_t{top} * columns_ + left;
  const std::scoped_lock lock(mutex_);
  const auto [entry, isNew] = index_.try_emplace(number, kept_.end());
  if (entry->second != kept_.end()) {
    kept_.splice(kept_.begin(), kept_, entry->second);
    return kept_.front().tile;
  }
  auto tile = readTile(left, top);
  entry->second = kept_.insert(kept_.begin(), {number, tile});
  keptBytes_ += tile->bytes();
  if (!isNew) allowedBytes_ = std::min(kLargestAllowance, allowedBytes_ + tile->bytes());
  while (keptBytes_ > allowedBytes_) {
    keptBytes_ -= kept_.back().tile->bytes();
    index_[kept_.back().number] = kept_.end();
    kept_.pop_back();
  }
  return tile;
}

std::shared_ptr<const RasterFile::Tile> RasterFile::readTile(int left, int top) const {
  // A forked worker shares its place in an open file with its parent, so it opens the file anew.
  if (process_ != getpid()) {
    const int number = GDALGetBandNumber(band_);
    Dataset own = openDataset(path_, GDAL_OF_RASTER, option_);
    band_ = bandNamed(own.get(), std::to_string(number));
    std::ignore = dataset_.release();  // Closing it could move that place.
    dataset_ = std::move(own);
    process_ = getpid();
  }
  const int columns = std::min(tileColumns_, columns_ - left), rows = std::min(tileRows_, rows_ - top);
  const auto read = [&](GDALRasterBandH band, void* values, GDALDataType type) {
    forgetGdalErrors();
    if (GDALRasterIO(band, GF_Read, left, top, columns, rows, values, columns, rows, type, 0, 0) != CE_None) {
      failWithGdal("it is damaged or cut short");
    }
  };
  std::vector<double> values(std::size_t(columns) * rows);
  read(band_, values.data(), GDT_Float64);
  std::vector<std::uint8_t> present(values.size(), 1);
  if (!(GDALGetMaskFlags(band_) & GMF_ALL_VALID)) read(GDALGetMaskBand(band_), present.data(), GDT_Byte);
  if (holdsSignedBytes(band_)) restoreSigns(band_, values);
  const double scale = GDALGetRasterScale(band_, nullptr), offset = GDALGetRasterOffset(band_, nullptr);
  bool narrow = true;
  for (std::size_t place = 0; place < values.size(); ++place) {
    double& value = values[place];
    value = present[place] && std::isfinite(value) ? value * scale + offset : NAN;
    narrow &= static_cast<float>(value) == value || std::isnan(value);
  }
  auto tile = std::make_shared<Tile>(Tile{serial_, left, top, columns, rows});
  if (narrow) {
    tile->narrow.assign(values.begin(), values.end());
  } else {
    tile->wide = std::move(values);
  }
  return tile;
}

}  // namespace muster::gis

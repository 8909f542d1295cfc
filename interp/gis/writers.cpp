#include "interp/gis/writers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "interp/data/csv_writer.hpp"
#include "interp/gis/shapes.hpp"
#include "interp/gis/systems.hpp"
#include "lang/base/value_text.hpp"

namespace muster::gis {
namespace {

using data::Column;
using Type = Column::Type;

void require(bool done) {
  if (!done) failWithGdal("GDAL failed");
}

void close(Dataset dataset) {
  forgetGdalErrors();
  dataset.reset();
  require(!gdalFailed());
}

bool isPresent(const Column* column, std::size_t row) { return column && !isMissing(*column, row); }

/// SQLite ignores case, and a model need not.
std::string unusedName(std::string name, std::vector<std::string>& used) {
  const auto taken = [&](const std::string& other) { return EQUAL(other.c_str(), name.c_str()); };
  while (std::any_of(used.begin(), used.end(), taken)) name += '_';
  return used.emplace_back(name);
}

class LayerWriter {
 public:
  explicit LayerWriter(const data::Table& table) : table_(table) {
    for (const Column& column : table.columns) {
      if (column.type == Type::Shape) {
        if (column.name == "shape") shapes_ = &column;
      } else if (column.type == Type::Vec && column.name == "position") {
        positions_ = &column;
      } else {
        fields_.push_back(&column);
      }
    }
  }

  void write(GDALDatasetH dataset, const std::string& name, const System& system) {
    std::vector<Geometry> geometries;
    const OGRwkbGeometryType type = shapes_ ? gather(geometries) : positions_ ? wkbPoint : wkbNone;
    layer_ = GDALDatasetCreateLayer(dataset, name.c_str(), type == wkbNone ? nullptr : system.get(), type, nullptr);
    require(layer_);
    for (const Column* column : fields_) addField(*column);
    for (std::size_t row = 0; row < table_.rows; ++row) {
      const Feature feature(OGR_F_Create(OGR_L_GetLayerDefn(layer_)));
      int field = 0;
      for (const Column* column : fields_) {
        if (isPresent(column, row)) setField(feature.get(), field, *column, row);
        field += column->type == Type::Vec ? 2 : 1;
      }
      if (Geometry geometry = shapes_ ? std::move(geometries[row]) : geometryAt(row)) {
        OGR_F_SetGeometryDirectly(feature.get(), OGR_G_ForceTo(geometry.release(), type, nullptr));
      }
      require(OGR_L_CreateFeature(layer_, feature.get()) == OGRERR_NONE);
    }
  }

 private:
  Geometry geometryAt(std::size_t row) const {
    if (isPresent(shapes_, row) && shapes_->shapes[row]) return geometryOf(*shapes_->shapes[row]);
    if (!isPresent(positions_, row)) return nullptr;
    Geometry point(OGR_G_CreateGeometry(wkbPoint));
    OGR_G_SetPoint_2D(point.get(), 0, positions_->reals[2 * row], positions_->reals[2 * row + 1]);
    return point;
  }

  /// Gives the one type that fits them all, without which QGIS splits a layer up.
  OGRwkbGeometryType gather(std::vector<Geometry>& geometries) const {
    std::optional<OGRwkbGeometryType> common;
    const auto several = [](OGRwkbGeometryType type) { return type <= wkbPolygon ? OGR_GT_GetCollection(type) : type; };
    for (std::size_t row = 0; row < table_.rows; ++row) {
      const Geometry& geometry = geometries.emplace_back(geometryAt(row));
      if (!geometry) continue;
      const OGRwkbGeometryType type = OGR_G_GetGeometryType(geometry.get());
      common = !common || type == common ? type : several(type) == several(*common) ? several(type) : wkbUnknown;
    }
    return common.value_or(wkbPoint);
  }

  void addField(const Column& column) {
    const auto add = [&](const std::string& name, OGRFieldType type) {
      const Owned<OGRFieldDefnH, OGR_Fld_Destroy> field(OGR_Fld_Create(unusedName(name, names_).c_str(), type));
      if (column.type == Type::Bool) OGR_Fld_SetSubType(field.get(), OFSTBoolean);
      require(OGR_L_CreateField(layer_, field.get(), true) == OGRERR_NONE);
    };
    switch (column.type) {
      case Type::Bool: return add(column.name, OFTInteger);
      case Type::Int: return add(column.name, OFTInteger64);
      case Type::Real: return add(column.name, OFTReal);
      case Type::Date: return add(column.name, OFTDateTime);
      case Type::Vec: add(column.name + "_x", OFTReal); return add(column.name + "_y", OFTReal);
      default: return add(column.name, OFTString);
    }
  }

  static void setField(OGRFeatureH feature, int field, const Column& column, std::size_t row) {
    switch (column.type) {
      case Type::Bool:
      case Type::Int: return OGR_F_SetFieldInteger64(feature, field, column.integers[row]);
      case Type::Real: return OGR_F_SetFieldDouble(feature, field, column.reals[row]);
      case Type::Date: {
        const CalendarTime time = toCalendar(column.integers[row]);
        return OGR_F_SetFieldDateTime(feature, field, time.year, time.month, time.day, time.hour, time.minute,
                                      time.second, 0);
      }
      case Type::Vec:
        OGR_F_SetFieldDouble(feature, field, column.reals[2 * row]);
        return OGR_F_SetFieldDouble(feature, field + 1, column.reals[2 * row + 1]);
      default: return OGR_F_SetFieldString(feature, field, data::valueText(column, row).c_str());
    }
  }

  const data::Table& table_;
  const Column *shapes_ = nullptr, *positions_ = nullptr;
  std::vector<const Column*> fields_;
  std::vector<std::string> names_ = {"fid", "geom"};
  OGRLayerH layer_ = nullptr;
};

void describeBand(GDALRasterBandH band, const Column& column) {
  GDALSetDescription(band, column.name.c_str());
  GDALSetRasterNoDataValue(band, NAN);
  if (column.type != Type::Enum) return;
  for (std::size_t place = 0; place < column.texts.size(); ++place) {
    GDALSetMetadataItem(band, fmt::format("VALUE_{}", place).c_str(), column.texts[place].c_str(), nullptr);
  }
}

}  // namespace

void writeGeoPackage(const std::string& path, std::span<const data::Table* const> tables, const std::string& crs) {
  // Without one, GeoPackage would take the coordinates for degrees.
  const System system =
      crs.empty() ? System(OSRNewSpatialReference(R"(LOCAL_CS["Undefined Cartesian SRS"])")) : systemNamed(crs);
  forgetGdalErrors();
  Dataset dataset(GDALCreate(GDALGetDriverByName("GPKG"), path.c_str(), 0, 0, 0, GDT_Unknown, nullptr));
  require(dataset && GDALDatasetStartTransaction(dataset.get(), false) == OGRERR_NONE);
  std::vector<std::string> names;
  for (const data::Table* table : tables)
    LayerWriter(*table).write(dataset.get(), unusedName(table->name, names), system);
  require(GDALDatasetCommitTransaction(dataset.get()) == OGRERR_NONE);
  close(std::move(dataset));
}

void writeGeoTiff(const std::string& path, std::span<const Column* const> bands, const data::Lattice& lattice,
                  const std::string& crs) {
  const int columns = static_cast<int>(lattice.columns), rows = static_cast<int>(lattice.rows);
  const char* options[] = {"COMPRESS=DEFLATE", "ZLEVEL=1", "INTERLEAVE=BAND", "BIGTIFF=IF_SAFER", nullptr};
  forgetGdalErrors();
  Dataset dataset(GDALCreate(GDALGetDriverByName("GTiff"), path.c_str(), columns, rows, static_cast<int>(bands.size()),
                             GDT_Float64, options));
  require(dataset != nullptr);
  const data::Box& box = lattice.box;
  double placement[] = {box.west, (box.east - box.west) / columns, 0, box.north, 0, (box.south - box.north) / rows};
  require(GDALSetGeoTransform(dataset.get(), placement) == CE_None);
  if (!crs.empty()) require(GDALSetSpatialRef(dataset.get(), systemNamed(crs).get()) == CE_None);
  const auto bandAt = [&](std::size_t place) { return GDALGetRasterBand(dataset.get(), static_cast<int>(place) + 1); };
  for (std::size_t band = 0; band < bands.size(); ++band) describeBand(bandAt(band), *bands[band]);

  int stripColumns = 0, stripRows = 0;
  GDALGetBlockSize(bandAt(0), &stripColumns, &stripRows);
  std::vector<double> line(columns);
  for (std::size_t band = 0; band < bands.size(); ++band) {
    const Column& column = *bands[band];
    for (int row = 0; row < rows; ++row) {
      std::size_t cell = std::size_t(rows - 1 - row) * columns;
      for (double& value : line) {
        value = column.type == Type::Real ? column.reals[cell] : static_cast<double>(column.integers[cell]);
        if (!isPresent(&column, cell++)) value = NAN;
      }
      require(GDALRasterIO(bandAt(band), GF_Write, 0, row, columns, 1, line.data(), columns, 1, GDT_Float64, 0, 0) ==
              CE_None);
      // GDAL would otherwise hold a second copy of the whole band.
      if ((row + 1) % (64 * stripRows) == 0) require(GDALFlushRasterCache(bandAt(band)) == CE_None);
    }
  }
  close(std::move(dataset));
}

}  // namespace muster::gis

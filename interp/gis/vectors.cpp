#include "interp/gis/vectors.hpp"

#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <cpl_string.h>
#include <fmt/core.h>

#include <stdexcept>

#include "interp/data/spellings.hpp"
#include "lang/base/encoding.hpp"
#include "lang/base/value_text.hpp"

namespace muster::gis {
namespace {

using data::Cell;

/// The cells of one row, and the text that they view.
class Row {
 public:
  explicit Row(std::string encoding = {}) : encoding_(std::move(encoding)) {}

  void clear() {
    texts_.clear();
    cells_.clear();
  }

  void add(std::string text, Cell::Form form) {
    texts_.push_back(std::move(text));
    cells_.push_back({{}, form});
  }

  void addText(const char* text, Cell::Form form) { add(decodeText(text, encoding_), form); }

  void addFields(OGRFeatureH feature, Cell::Form textForm) {
    for (int field = 0; field < OGR_F_GetFieldCount(feature); ++field) {
      const OGRFieldDefnH definition = OGR_F_GetFieldDefnRef(feature, field);
      if (!OGR_F_IsFieldSetAndNotNull(feature, field)) {
        add("", Cell::Form::Bare);
        continue;
      }
      switch (OGR_Fld_GetType(definition)) {
        case OFTReal: add(formatReal(OGR_F_GetFieldAsDouble(feature, field)), Cell::Form::Number); break;
        case OFTInteger:
        case OFTInteger64: add(OGR_F_GetFieldAsString(feature, field), Cell::Form::Number); break;
        default: addText(OGR_F_GetFieldAsString(feature, field), textForm);
      }
    }
  }

  /// GDAL gives a workbook's dates as `2020/04/03`, with or without a time.
  void shiftDates(std::int64_t seconds) {
    for (std::string& text : texts_) {
      if (text.size() < 10 || text[4] != '/' || text[7] != '/') continue;
      if (const auto moment = data::readDate(text, data::First::Day)) text = formatDate(moment->date + seconds);
    }
  }

  std::span<const Cell> cells() {
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i].text = texts_[i];
    return cells_;
  }

 private:
  std::string encoding_;
  std::vector<std::string> texts_;
  std::vector<Cell> cells_;
};

OGRLayerH layerAt(const Dataset& dataset, int number) {
  const OGRLayerH layer = GDALDatasetGetLayer(dataset.get(), number);
  if (!layer) failWithGdal("one of its layers is damaged");
  return layer;
}

Feature nextFeature(OGRLayerH layer, std::uint32_t number) {
  forgetGdalErrors();
  Feature feature(OGR_L_GetNextFeature(layer));
  if (gdalFailed()) failWithGdal(fmt::format("it is damaged or cut short at record {}", number));
  return feature;
}

/// Workbooks from older Macs count their days from 1904, which GDAL overlooks.
bool countsFrom1904(const std::string& path) {
  const Owned<CPLXMLNode*, CPLDestroyXMLNode> book(CPLParseXMLFile(("/vsizip/{" + path + "}/xl/workbook.xml").c_str()));
  if (!book) return false;
  CPLStripXMLNamespace(book.get(), nullptr, true);
  return CPLTestBool(CPLGetXMLValue(book.get(), "=workbook.workbookPr.date1904", "0"));
}

class WorkbookRows final : public data::RowSource {
 public:
  explicit WorkbookRows(const std::string& path)
      : dataset_(openDataset(path, GDAL_OF_VECTOR)), from1904_(countsFrom1904(path)) {}

  std::vector<std::string> parts() override {
    std::vector<std::string> names;
    for (int sheet = 0; sheet < GDALDatasetGetLayerCount(dataset_.get()); ++sheet) {
      names.emplace_back(OGR_L_GetName(layerAt(dataset_, sheet)));
    }
    return names;
  }

  void read(std::size_t part, const data::RowVisitor& visit) override {
    const OGRLayerH sheet = GDALDatasetGetLayer(dataset_.get(), static_cast<int>(part));
    forgetGdalErrors();
    OGR_L_GetLayerDefn(sheet);  // Parses the sheet.
    if (gdalFailed()) failWithGdal("it is damaged or cut short");
    OGR_L_ResetReading(sheet);
    Row row;
    for (std::uint32_t count = 1; const Feature feature = nextFeature(sheet, count); ++count) {
      row.clear();
      row.addFields(feature.get(), Cell::Form::Bare);
      if (from1904_) row.shiftDates(std::int64_t{1462} * 86'400);
      if (!visit(row.cells(), static_cast<std::uint32_t>(OGR_F_GetFID(feature.get())))) return;
    }
  }

 private:
  Dataset dataset_;
  bool from1904_;
};

void requireSidecars(const std::string& path) {
  for (const char* extension : {"shx", "dbf"}) {
    if (!sidecar(path, extension).empty()) continue;
    throw std::runtime_error(fmt::format("`{}` is missing; a shapefile needs its .shx and .dbf files beside it",
                                         CPLResetExtension(path.c_str(), extension)));
  }
}

/// Many programs mark a .dbf as Latin-1 whatever they put in it, so only a .cpg or another code page is believed.
bool leavesEncodingOpen(GDALDatasetH dataset) {
  const OGRLayerH layer = GDALDatasetGetLayer(dataset, 0);
  if (!layer || GDALGetMetadataItem(layer, "CPG_VALUE", "SHAPEFILE")) return false;
  const char* encoding = GDALGetMetadataItem(layer, "ENCODING_FROM_LDID", "SHAPEFILE");
  return encoding && (EQUAL(encoding, "ISO-8859-1") || EQUAL(encoding, "CP1252"));
}

/// GEOS has no triangles or surfaces of them, and can crash on a part that is empty.
OGRGeometryH withPlainParts(OGRGeometryH geometry) {
  const OGRwkbGeometryType type = OGR_G_GetGeometryType(geometry);
  if (type == wkbTriangle) return OGR_G_ForceTo(geometry, wkbPolygon, nullptr);
  if (type == wkbTIN || type == wkbPolyhedralSurface) geometry = OGR_G_ForceTo(geometry, wkbMultiPolygon, nullptr);
  if (!OGR_GT_IsSubClassOf(OGR_G_GetGeometryType(geometry), wkbGeometryCollection)) return geometry;
  const Geometry whole(geometry);
  const OGRGeometryH plain = OGR_G_CreateGeometry(OGR_G_GetGeometryType(geometry));
  for (int number = 0; number < OGR_G_GetGeometryCount(geometry); ++number) {
    const OGRGeometryH part = OGR_G_GetGeometryRef(geometry, number);
    if (!OGR_G_IsEmpty(part)) OGR_G_AddGeometryDirectly(plain, withPlainParts(OGR_G_Clone(part)));
  }
  return plain;
}

/// A layer's geometry as a model sees it: flat, closed and made of straight segments.
Geometry takeGeometry(OGRFeatureH feature) {
  Geometry geometry(OGR_F_StealGeometry(feature));
  if (!geometry || OGR_G_IsEmpty(geometry.get())) return nullptr;
  if (OGR_G_HasCurveGeometry(geometry.get(), false))
    geometry.reset(OGR_G_GetLinearGeometry(geometry.get(), 0, nullptr));
  if (!geometry) failWithGdal("one of its curves cannot be made into straight segments");
  OGR_G_FlattenTo2D(geometry.get());
  geometry.reset(withPlainParts(geometry.release()));
  OGR_G_CloseRings(geometry.get());
  return geometry;
}

}  // namespace

std::unique_ptr<data::RowSource> openWorkbook(const std::string& path) { return std::make_unique<WorkbookRows>(path); }

VectorRows::VectorRows(const std::string& path, const model::Reading& reading) : path_(path) {
  const bool shapefile = EQUAL(CPLGetExtension(path.c_str()), "shp");
  if (shapefile) requireSidecars(path);
  dataset_ = openDataset(path, GDAL_OF_VECTOR);
  if (formatOf(dataset_) != "ESRI Shapefile") return;
  encoding_ = reading.encoding;
  if (!encoding_.empty() || leavesEncodingOpen(dataset_.get()))
    dataset_ = openDataset(path, GDAL_OF_VECTOR, "ENCODING=");
}

std::vector<std::string> VectorRows::parts() {
  std::vector<std::string> names;
  layerNumbers_.clear();
  for (int number = 0; number < GDALDatasetGetLayerCount(dataset_.get()); ++number) {
    const OGRLayerH layer = layerAt(dataset_, number);
    if (OGR_L_GetGeomType(layer) == wkbNone) continue;  // Such as the styles that QGIS saves.
    names.emplace_back(OGR_L_GetName(layer));
    layerNumbers_.push_back(number);
  }
  return names;
}

void VectorRows::read(std::size_t part, const data::RowVisitor& visit) {
  layer_ = GDALDatasetGetLayer(dataset_.get(), layerNumbers_[part]);
  geometries_.clear();
  placeless_.clear();
  Row row(encoding_);
  const OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer_);
  for (int field = 0; field < OGR_FD_GetFieldCount(definition); ++field) {
    row.addText(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, field)), Cell::Form::Bare);
  }
  // A GeoPackage's key is a column to those who see it in a GIS.
  const char* key = OGR_L_GetFIDColumn(layer_);
  const bool keyed = *key && OGR_FD_GetFieldIndex(definition, key) < 0;
  if (keyed) row.addText(key, Cell::Form::Bare);
  if (!visit(row.cells(), 0)) return;
  // GDAL reads a .prj file when it is first needed, and a fault in it would pass for one in the first record.
  OGR_L_GetSpatialRef(layer_);
  OGR_L_ResetReading(layer_);
  for (std::uint32_t number = 1; const Feature feature = nextFeature(layer_, number); ++number) {
    Geometry geometry = takeGeometry(feature.get());
    if (!geometry) {
      placeless_.push_back(number);
      continue;
    }
    geometries_.push_back(std::move(geometry));
    row.clear();
    row.addFields(feature.get(), Cell::Form::Quoted);
    if (keyed) row.add(std::to_string(OGR_F_GetFID(feature.get())), Cell::Form::Number);
    if (!visit(row.cells(), number)) return;
  }
  // GDAL leaves such a feature out when it works out the columns' types, and then cuts its values to fit them.
  if (formatOf(dataset_) == "GeoJSON" &&
      OGR_L_GetFeatureCount(layer_, true) != std::ssize(geometries_) + std::ssize(placeless_)) {
    throw std::runtime_error(R"(one of its features lacks `"type": "Feature"`, spelled exactly so)");
  }
}

System VectorRows::system() const { return declaredSystem(OGR_L_GetSpatialRef(layer_), path_); }

}  // namespace muster::gis

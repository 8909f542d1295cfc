#include "lang/base/data_formats.hpp"

#include <strings.h>

#include <algorithm>
#include <initializer_list>
#include <string>

namespace muster {

DataFormat dataFormatOf(std::string_view path) {
  const std::string extension(path.substr(path.rfind('.') + 1));
  const auto among = [&](std::initializer_list<const char*> known) {
    return std::any_of(known.begin(), known.end(),
                       [&](const char* candidate) { return strcasecmp(candidate, extension.c_str()) == 0; });
  };
  if (among({"xlsx", "xlsm", "xls", "ods"})) return DataFormat::Workbook;
  if (among({"shp", "shz", "zip", "gpkg", "geojson", "json", "geojsonl", "geojsons", "topojson", "fgb", "kml", "kmz",
             "gml", "gpx", "tab", "mif", "gdb", "dxf"})) {
    return DataFormat::VectorLayer;
  }
  if (among({"tif", "tiff", "asc", "agrid", "img", "bil"})) return DataFormat::Raster;
  return DataFormat::Delimited;
}

}  // namespace muster

// What the language's tools know of data files without GDAL.
#pragma once

#include <cstdint>
#include <string_view>

namespace muster {

enum class DataFormat : std::uint8_t { Delimited, Workbook, VectorLayer, Raster };

/// Judged by the name alone, so that a model is checked without opening the file.
/// An extension that is not known stands for a delimited table.
DataFormat dataFormatOf(std::string_view path);

struct RasterSummary {
  std::int64_t columns = 0, rows = 0;
  double least = 0, greatest = 0;
};

}  // namespace muster

// What a data file holds, judged by its name alone, so that a model can be checked without opening it.
#pragma once

#include <cstdint>
#include <string_view>

namespace muster {

enum class DataFormat : std::uint8_t { Delimited, Workbook, VectorLayer, Raster };

/// An extension that is not known stands for a delimited table.
DataFormat dataFormatOf(std::string_view path);

}  // namespace muster

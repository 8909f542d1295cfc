// GDAL reads a word in an Esri ASCII grid as 0 and ignores surplus values, so the text is checked first.
#pragma once

#include <cstdint>
#include <string>

namespace muster::gis {

/// Throws the line and cause unless exactly that many numbers follow the header.
void checkAsciiGrid(const std::string& path, std::int64_t cells);

}  // namespace muster::gis

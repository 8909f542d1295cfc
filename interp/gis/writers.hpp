// See interp/data/map_files.hpp. The file must not exist yet.
#pragma once

#include <span>

#include "interp/data/inputs.hpp"

namespace muster::gis {

void writeGeoPackage(const std::string& path, std::span<const data::Table* const> tables, const std::string& crs);
void writeGeoTiff(const std::string& path, std::span<const data::Column* const> bands, const data::Lattice& lattice,
                  const std::string& crs);

}  // namespace muster::gis

// Writes a run's state for a GIS. `crs` is Inputs::crs. Each function loads GDAL, replaces its file only when the new
// one is whole, and throws std::runtime_error naming the file and the cause.
#pragma once

#include <span>
#include <string>

#include "interp/data/inputs.hpp"

namespace muster::data {

/// One layer for each table, under its name. A row lies at its column `shape`, else at `position`, else nowhere.
void writeGeoPackage(const std::string& path, std::span<const Table* const> tables, const std::string& crs);

/// The cells come row by row from the south-west. Each bool, int, real, date or enum column makes a band of its name.
/// Writes nothing and gives false when there is no such column.
bool writeGeoTiff(const std::string& path, const Table& cells, const Lattice& lattice, const std::string& crs);

/// Turns x into longitude and y into latitude (WGS 84), in place. `crs` must not be empty.
void toLongitudeLatitude(std::span<Point> points, const std::string& crs);

}  // namespace muster::data

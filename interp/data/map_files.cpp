#include "interp/data/map_files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "interp/data/gis.hpp"
#include "lang/base/files.hpp"

namespace muster::data {
namespace {

/// Writes beside the file, and renames only what is whole.
void replaceFile(const std::string& path, const std::function<void(const std::string&)>& write) {
  std::filesystem::path draft = std::filesystem::absolute(path);
  draft.replace_filename(fmt::format(".muster-{}-{}", getpid(), draft.filename().string()));
  const std::string draftNotes = draft.native() + ".aux.xml";
  try {
    write(draft);
    std::filesystem::rename(draft, path);
    // GDAL puts here a coordinate system that GeoTIFF cannot express. QGIS adds statistics, which would now be stale.
    const std::string notes = path + ".aux.xml";
    unlink(notes.c_str());
    if (std::filesystem::exists(draftNotes)) std::filesystem::rename(draftNotes, notes);
  } catch (const std::runtime_error& error) {
    unlink(draft.c_str());
    unlink(draftNotes.c_str());
    throw FileError("write", path, error.what());
  }
}

}  // namespace

void writeGeoPackage(const std::string& path, std::span<const Table* const> tables, const std::string& crs) {
  replaceFile(path, [&](const std::string& draft) { gis().writeGeoPackage(draft, tables, crs); });
}

bool writeGeoTiff(const std::string& path, const Table& cells, const Lattice& lattice, const std::string& crs) {
  std::vector<const Column*> bands;
  for (const Column& column : cells.columns) {
    using enum Column::Type;
    if (column.type != Text && column.type != Vec && column.type != Shape) bands.push_back(&column);
  }
  if (bands.empty()) return false;
  replaceFile(path, [&](const std::string& draft) { gis().writeGeoTiff(draft, bands, lattice, crs); });
  return true;
}

void toLongitudeLatitude(std::span<Point> points, const std::string& crs) { gis().toLongitudeLatitude(points, crs); }

}  // namespace muster::data

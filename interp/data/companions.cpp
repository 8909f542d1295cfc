#include "interp/data/companions.hpp"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace muster::data {
namespace fs = std::filesystem;
namespace {

struct Family {
  const char* named;
  std::vector<std::string> companions;
};

// An .aux.xml is left out, as a GIS rewrites it whenever it shows the raster.
const Family kFamilies[] = {
    {".shp", {".shx", ".dbf", ".prj", ".cpg"}},
    {".tab", {".dat", ".dbf", ".map", ".id"}},
    {".mif", {".mid"}},
    {".gml", {".xsd", ".gfs"}},
    {".gpkg", {".gpkg-wal"}},
    {".tif", {".tfw", ".tifw", ".wld"}},
    {".tiff", {".tfw", ".tiffw", ".wld"}},
    {".asc", {".prj"}},
    {".agrid", {".prj"}},
    {".img", {".ige"}},
    {".bil", {".hdr", ".prj", ".blw", ".bilw", ".wld"}},
};

}  // namespace

std::vector<std::string> withCompanions(const std::string& path) {
  std::vector<std::string> paths;
  std::error_code notAFolder;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, notAFolder)) paths.push_back(entry.path());
  std::ranges::sort(paths);
  if (!paths.empty()) return paths;

  paths.push_back(path);
  for (const auto& [named, companions] : kFamilies) {
    if (strcasecmp(fs::path(path).extension().c_str(), named) != 0) continue;
    for (std::string ending : companions) {
      paths.push_back(fs::path(path).replace_extension(ending));
      for (char& letter : ending) letter = char(std::toupper(letter));
      paths.push_back(fs::path(path).replace_extension(ending));
    }
  }
  return paths;
}

}  // namespace muster::data

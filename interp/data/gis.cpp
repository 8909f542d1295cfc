#include "interp/data/gis.hpp"

#include "lang/base/files.hpp"
#include "lang/base/installation.hpp"

namespace muster::data {

const Gis& gis() {
  static const Gis& module = *reinterpret_cast<const Gis* (*)()>(loadModule("gis", "musterGis"))();
  return module;
}

std::string cannotRead(const std::string& path, std::string_view cause) {
  return FileError("read", path, std::string(cause)).what();
}

RasterSummary summariseRaster(const std::string& path) {
  try {
    requireLocalFile(path);
    return gis().summariseRaster(path);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(cannotRead(path, error.what()));
  }
}

}  // namespace muster::data

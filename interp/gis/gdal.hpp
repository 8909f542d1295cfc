// GDAL, set up so that no file can make it reach the network, with owning handles and errors as exceptions.
#pragma once

#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace muster::gis {

template <auto release>
struct Releaser {
  template <typename T>
  void operator()(T* handle) const {
    release(handle);
  }
};

template <typename Pointer, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Pointer>, Releaser<release>>;

using Dataset = Owned<GDALDatasetH, GDALClose>;
using Feature = Owned<OGRFeatureH, OGR_F_Destroy>;
using Geometry = Owned<OGRGeometryH, OGR_G_DestroyGeometry>;

/// Call once, before all else.
void startGdal();

/// `kind` is GDAL_OF_VECTOR or GDAL_OF_RASTER, and `option` an open option or empty. Throws the cause.
Dataset openDataset(const std::string& path, unsigned kind, std::string option = {});

/// GDAL's short name for the format, such as `GTiff`.
std::string_view formatOf(const Dataset& dataset);

/// Throws this cause, with GDAL's own last words after it.
[[noreturn]] void failWithGdal(std::string_view cause);

void forgetGdalErrors();
/// Whether GDAL has reported a failure on this thread since then.
bool gdalFailed();

/// The file beside this one with that extension, in either case, or nothing.
std::string sidecar(const std::string& path, std::string_view extension);

}  // namespace muster::gis

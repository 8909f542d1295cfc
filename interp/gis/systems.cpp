#include "interp/gis/systems.hpp"

#include <cpl_conv.h>
#include <fmt/core.h>
#include <ogr_spatialref.h>

#include <cmath>
#include <stdexcept>

#include "interp/data/boxes.hpp"

namespace muster::gis {
namespace {

/// Past this many degrees, no projection about one centre keeps shapes recognisable.
constexpr double kWidestLocalSpan = 120;

System eastNorth(OGRSpatialReferenceH handle) {
  OSRSetAxisMappingStrategy(handle, OAMS_TRADITIONAL_GIS_ORDER);
  return System(handle);
}

bool isOnEarth(OGRSpatialReferenceH system) { return OSRIsProjected(system) || OSRIsGeographic(system); }

/// With longitudes counted eastwards for a whole turn from `origin`.
data::Box around(std::span<const data::Box> boxes, double origin) {
  data::Box all = data::kNowhere;
  for (data::Box box : boxes) {
    if (box.east < box.west) box.east += 360;
    const double turns = 360 * std::floor((box.west - origin) / 360);
    all = merged(all, {box.west - turns, box.south, box.east - turns, box.north});
  }
  return all;
}

}  // namespace

System systemNamed(const std::string& definition) {
  System system = eastNorth(OSRNewSpatialReference(nullptr));
  const bool bareCode = definition.find_first_not_of("0123456789") == std::string::npos;
  const OGRErr error = OGRSpatialReference::FromHandle(system.get())
                           ->SetFromUserInput((bareCode ? "EPSG:" + definition : definition).c_str(),
                                              OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get());
  if (error != OGRERR_NONE || !isOnEarth(system.get())) {
    throw std::runtime_error(
        fmt::format(R"("{}" is an unknown coordinate system; write a code such as "EPSG:2154")", definition));
  }
  return system;
}

System declaredSystem(OGRSpatialReferenceH system, const std::string& path) {
  if (!system) {
    const std::string description = sidecar(path, "prj");
    const std::string_view extension = CPLGetExtension(path.c_str());
    if (description.empty() || EQUALN(extension.data(), "tif", 3) || EQUAL(extension.data(), "gpkg")) return nullptr;
    throw std::runtime_error(fmt::format(
        R"(`{}` describes an unknown coordinate system; state the right one, as in `crs = "EPSG:2154"`)", description));
  }
  const char* name = OSRGetName(system);
  if (!isOnEarth(system) || (name && STARTS_WITH_CI(name, "Undefined"))) return nullptr;
  return eastNorth(OSRClone(system));
}

bool suitsSpace(const System& system) {
  if (!OSRIsProjected(system.get())) return false;
  for (const int axis : {0, 1}) {
    OGRAxisOrientation orientation = OAO_Other;
    OSRGetAxis(system.get(), nullptr, axis, &orientation);
    if (orientation == OAO_West) return false;
  }
  return !stretchesLengths(system);
}

bool stretchesLengths(const System& system) {
  const char* method = OSRGetAttrValue(system.get(), "PROJECTION", 0);
  return method &&
         (STARTS_WITH(method, "Mercator") || STARTS_WITH(method, "Popular") || STARTS_WITH(method, "Equirectangular"));
}

System inMetres(const System& system) {
  System copy = eastNorth(OSRClone(system.get()));
  if (OSRIsCompound(copy.get())) OGRSpatialReference::FromHandle(copy.get())->StripVertical();
  if (OSRGetLinearUnits(copy.get(), nullptr) == 1) return copy;
  const std::string name = nameOf(copy) + ", in metres";
  OSRSetLinearUnitsAndUpdateParameters(copy.get(), SRS_UL_METER, 1);
  OSRSetProjCS(copy.get(), name.c_str());
  return copy;
}

System localProjection(std::span<const data::Box> boxes) {
  const data::Box usual = around(boxes, -180), pacific = around(boxes, 0);
  const data::Box box = pacific.east - pacific.west < usual.east - usual.west - 1 ? pacific : usual;
  const bool polar = box.south > 50 || box.north < -50;
  const bool wide = box.east - box.west > kWidestLocalSpan;
  if ((wide && !polar) || box.north - box.south > kWidestLocalSpan) return systemNamed("EPSG:8857");
  const double latitude = wide ? std::copysign(90, box.north) : (box.south + box.north) / 2;
  System system = systemNamed(fmt::format("+proj=laea +lat_0={:.2f} +lon_0={:.2f} +datum=WGS84 +units=m", latitude,
                                          wide ? 0 : std::remainder((box.west + box.east) / 2, 360)));
  OSRSetProjCS(system.get(), "WGS 84 / local equal area");
  return system;
}

std::string nameOf(const System& system) {
  const char* name = OSRGetName(system.get());
  return name ? name : "an unnamed system";
}

std::string wktOf(const System& system) {
  char* text = nullptr;
  const char* options[] = {"FORMAT=WKT2_2019", nullptr};
  const OGRErr error = OSRExportToWktEx(system.get(), &text, options);
  const Owned<char*, VSIFree> owned(text);
  if (error != OGRERR_NONE) failWithGdal(fmt::format("{} cannot be written down", nameOf(system)));
  return text;
}

Transform::Transform(const System& from, const System& to) {
  if (OSRIsSame(from.get(), to.get())) return;
  handle_.reset(OCTNewCoordinateTransformation(from.get(), to.get()));
  if (!handle_) throw std::runtime_error(fmt::format("there is no way from {} to {}", nameOf(from), nameOf(to)));
}

bool Transform::apply(data::Point& point) const {
  return !handle_ || (OCTTransform(handle_.get(), 1, &point.x, &point.y, nullptr) && std::isfinite(point.x + point.y));
}

bool Transform::apply(data::Box& box) const {
  constexpr int kPointsPerSide = 21;
  return !handle_ || (OCTTransformBounds(handle_.get(), box.west, box.south, box.east, box.north, &box.west, &box.south,
                                         &box.east, &box.north, kPointsPerSide) &&
                      std::isfinite(box.west + box.south + box.east + box.north));
}

bool Transform::apply(OGRGeometryH geometry) const {
  return !handle_ || OGR_G_Transform(geometry, handle_.get()) == OGRERR_NONE;
}

}  // namespace muster::gis

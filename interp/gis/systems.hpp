// Coordinate systems, always with east as x and north as y.
#pragma once

#include <span>

#include "interp/data/shape.hpp"
#include "interp/gis/gdal.hpp"

namespace muster::gis {

using System = Owned<OGRSpatialReferenceH, OSRRelease>;

/// From a code such as `EPSG:2154`, WKT or a PROJ string, but never from a file or an address. Throws if it is unknown.
System systemNamed(const std::string& definition);

/// A copy of what a file declares, or null if it is no system on the Earth. Throws if there is a `.prj` beside the file
/// that GDAL could not read.
System declaredSystem(OGRSpatialReferenceH system, const std::string& path);

/// Whether its lengths are near enough those on the ground, and x grows eastwards. Degrees and the Mercator of web maps
/// fail the first, and the grids of South Africa the second.
bool suitsSpace(const System& system);
/// As those for maps of the world do, such as the web's Mercator.
bool stretchesLengths(const System& system);

/// The same projection, with metres for any other unit.
System inMetres(const System& system);

/// An equal-area projection centred on these boxes of longitude and latitude.
System localProjection(std::span<const data::Box> boxes);

std::string nameOf(const System& system);
std::string wktOf(const System& system);

/// One thread may use it at a time.
class Transform {
 public:
  /// Changes nothing.
  Transform() = default;
  /// Throws, naming both systems, when there is no way between them.
  Transform(const System& from, const System& to);

  bool isIdentity() const { return !handle_; }
  // Each gives false when some of it lies outside what the systems cover.
  bool apply(data::Point& point) const;
  bool apply(data::Box& box) const;
  bool apply(OGRGeometryH geometry) const;

 private:
  Owned<OGRCoordinateTransformationH, OCTDestroyCoordinateTransformation> handle_;
};

}  // namespace muster::gis

#include "interp/gis/shapes.hpp"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <stdexcept>

#include "interp/data/boxes.hpp"

namespace muster::gis {
namespace {

using data::Box;
using data::Point;

/// Never finished, because shapes may be destroyed after the thread's own variables are.
GEOSContextHandle_t geos() {
  thread_local const GEOSContextHandle_t context = GEOS_init_r();
  return context;
}

void destroyGeometry(GEOSGeometry* geometry) { GEOSGeom_destroy_r(geos(), geometry); }
void destroyPrepared(const GEOSPreparedGeometry* prepared) { GEOSPreparedGeom_destroy_r(geos(), prepared); }
void destroySequence(GEOSCoordSequence* sequence) { GEOSCoordSeq_destroy_r(geos(), sequence); }

using GeosGeometry = Owned<GEOSGeometry*, destroyGeometry>;
using Prepared = Owned<const GEOSPreparedGeometry*, destroyPrepared>;

template <typename Result>
Result* checked(Result* result) {
  if (!result) throw std::runtime_error("its geometry is malformed, such as a line of one point");
  return result;
}

[[noreturn]] void failToCompare() {
  throw std::runtime_error("two shapes cannot be compared, because one is malformed");
}

bool holds(char answer) {
  if (answer == 2) failToCompare();
  return answer == 1;
}

GeosGeometry pointGeometry(Point point) {
  return GeosGeometry(checked(GEOSGeom_createPointFromXY_r(geos(), point.x, point.y)));
}

Point pointOf(const GeosGeometry& geometry) {
  Point point;
  GEOSGeomGetX_r(geos(), geometry.get(), &point.x);
  GEOSGeomGetY_r(geos(), geometry.get(), &point.y);
  return point;
}

void collectParts(const GEOSGeometry* geometry, std::vector<std::vector<Point>>& parts) {
  if (GEOSisEmpty_r(geos(), geometry)) return;
  const int type = GEOSGeomTypeId_r(geos(), geometry);
  if (type == GEOS_POLYGON) {
    collectParts(GEOSGetExteriorRing_r(geos(), geometry), parts);
    for (int ring = 0; ring < GEOSGetNumInteriorRings_r(geos(), geometry); ++ring) {
      collectParts(GEOSGetInteriorRingN_r(geos(), geometry, ring), parts);
    }
  } else if (type >= GEOS_MULTIPOINT) {
    for (int part = 0; part < GEOSGetNumGeometries_r(geos(), geometry); ++part) {
      collectParts(GEOSGetGeometryN_r(geos(), geometry, part), parts);
    }
  } else {
    const GEOSCoordSequence* sequence = GEOSGeom_getCoordSeq_r(geos(), geometry);
    unsigned size = 0;
    GEOSCoordSeq_getSize_r(geos(), sequence, &size);
    static_assert(sizeof(Point) == 2 * sizeof(double));
    GEOSCoordSeq_copyToBuffer_r(geos(), sequence, reinterpret_cast<double*>(parts.emplace_back(size).data()), 0, 0);
  }
}

/// Its lines and rings, as one geometry of lines.
GeosGeometry linesOf(const GEOSGeometry* geometry) {
  std::vector<std::vector<Point>> parts;
  collectParts(geometry, parts);
  std::vector<GEOSGeometry*> lines;
  for (const std::vector<Point>& part : parts) {
    if (part.size() < 2) continue;
    const auto* numbers = reinterpret_cast<const double*>(part.data());
    GEOSCoordSequence* sequence = checked(GEOSCoordSeq_copyFromBuffer_r(geos(), numbers, part.size(), 0, 0));
    lines.push_back(checked(GEOSGeom_createLineString_r(geos(), sequence)));
  }
  return GeosGeometry(checked(GEOSGeom_createCollection_r(geos(), GEOS_MULTILINESTRING, lines.data(), lines.size())));
}

/// GEOS measures and compares areas rightly only when they are valid, and no two of a collection overlap.
GeosGeometry mendedAreas(GeosGeometry geometry) {
  const auto keep = [&](GEOSGeometry* better) {
    if (GeosGeometry owned(better); owned && !GEOSisEmpty_r(geos(), better)) geometry = std::move(owned);
  };
  char* fault = nullptr;
  if (GEOSisValidDetail_r(geos(), geometry.get(), 0, &fault, nullptr) != 1) {
    // GDAL takes a shapefile's hole for a second shell when it runs clockwise.
    const bool hasHoles = fault && std::string_view(fault) == "Nested shells";
    const auto parameters = GEOSMakeValidParams_create_r(geos());
    GEOSMakeValidParams_setMethod_r(geos(), parameters,
                                    hasHoles ? GEOS_MAKE_VALID_LINEWORK : GEOS_MAKE_VALID_STRUCTURE);
    keep(GEOSMakeValidWithParams_r(geos(), geometry.get(), parameters));
    GEOSMakeValidParams_destroy_r(geos(), parameters);
  }
  GEOSFree_r(geos(), fault);
  if (GEOSGeomTypeId_r(geos(), geometry.get()) == GEOS_GEOMETRYCOLLECTION)
    keep(GEOSUnaryUnion_r(geos(), geometry.get()));
  return geometry;
}

/// What a data::PlainShape stands for.
GeosGeometry boxGeometry(const Box& box) {
  return GeosGeometry(checked(GEOSGeom_createRectangle_r(geos(), box.west, box.south, box.east, box.north)));
}

/// GEOS builds its indexes and envelopes on first use, so each use of a geometry holds that shape's lock.
class GeosShape final : public data::Shape {
 public:
  explicit GeosShape(GeosGeometry geometry) : geometry_(std::move(geometry)) {
    GEOSGeom_getExtent_r(geos(), geometry_.get(), &bounds_.west, &bounds_.south, &bounds_.east, &bounds_.north);
    GEOSArea_r(geos(), geometry_.get(), &area_);
    GEOSLength_r(geos(), geometry_.get(), &length_);
    centre_ = isPoint(bounds_) ? Point{bounds_.west, bounds_.south}
                               : pointOf(GeosGeometry(checked(GEOSGetCentroid_r(geos(), geometry_.get()))));
  }

  Box bounds() const override { return bounds_; }
  double area() const override { return area_; }
  double length() const override { return length_; }
  Point centre() const override { return centre_; }

  bool contains(Point point) const override {
    if (!overlap(bounds_, boxAt(point))) return false;
    if (isPoint(bounds_)) return true;
    const GeosGeometry probe = pointGeometry(point);
    const std::scoped_lock lock(mutex_);
    return holds(GEOSPreparedIntersects_r(geos(), prepared(), probe.get()));
  }

  bool contains(const Shape& other) const override { return relates(other, GEOSPreparedCovers_r); }
  bool intersects(const Shape& other) const override { return relates(other, GEOSPreparedIntersects_r); }

  double distance(const Shape& other) const override {
    if (intersects(other)) return 0;
    return lockedWith(other, [&](const GEOSGeometry* geometry) {
      double distance = 0;
      if (GEOSPreparedDistance_r(geos(), prepared(), geometry, &distance) != 1) failToCompare();
      return distance;
    });
  }

  Point nearestTo(Point point) const override {
    if (isPoint(bounds_)) return centre_;
    if (contains(point)) return point;
    const GeosGeometry probe = pointGeometry(point);
    const std::scoped_lock lock(mutex_);
    const Owned<GEOSCoordSequence*, destroySequence> pair(
        checked(GEOSPreparedNearestPoints_r(geos(), preparedOutline(), probe.get())));
    GEOSCoordSeq_getXY_r(geos(), pair.get(), 0, &point.x, &point.y);
    return point;
  }

  std::vector<Point> points() const override {
    std::vector<Point> all;
    for (const std::vector<Point>& part : parts()) all.insert(all.end(), part.begin(), part.end());
    return all;
  }

  std::vector<std::vector<Point>> parts() const override {
    std::vector<std::vector<Point>> parts;
    const std::scoped_lock lock(mutex_);
    collectParts(geometry_.get(), parts);
    return parts;
  }

  Point along(double distance) const override {
    if (length_ == 0) return points().front();
    const std::scoped_lock lock(mutex_);
    return pointOf(GeosGeometry(checked(GEOSInterpolate_r(geos(), outline(), std::clamp(distance, 0.0, length_)))));
  }

  Geometry toOgr() const {
    const std::scoped_lock lock(mutex_);
    std::size_t size = 0;
    unsigned char* bytes = checked(GEOSGeomToWKB_buf_r(geos(), geometry_.get(), &size));
    OGRGeometryH geometry = nullptr;
    OGR_G_CreateFromWkbEx(bytes, nullptr, &geometry, size);
    GEOSFree_r(geos(), bytes);
    return Geometry(geometry);
  }

 private:
  /// The other shape must not be this one.
  template <typename Use>
  std::invoke_result_t<Use, const GEOSGeometry*> lockedWith(const Shape& other, Use use) const {
    if (const auto* that = dynamic_cast<const GeosShape*>(&other)) {
      const std::scoped_lock lock(mutex_, that->mutex_);
      return use(that->geometry_.get());
    }
    const std::scoped_lock lock(mutex_);
    return use(boxGeometry(other.bounds()).get());
  }

  bool relates(const Shape& other, decltype(GEOSPreparedCovers_r) test) const {
    if (&other == this) return true;
    if (!overlap(bounds_, other.bounds())) return false;
    return lockedWith(other, [&](const GEOSGeometry* geometry) { return holds(test(geos(), prepared(), geometry)); });
  }

  const GEOSPreparedGeometry* prepared() const {
    if (!prepared_) prepared_.reset(checked(GEOSPrepare_r(geos(), geometry_.get())));
    return prepared_.get();
  }

  const GEOSGeometry* outline() const {
    const int type = GEOSGeomTypeId_r(geos(), geometry_.get());
    if (type == GEOS_LINESTRING || type == GEOS_MULTILINESTRING) return geometry_.get();
    if (!outline_) outline_ = linesOf(geometry_.get());
    return outline_.get();
  }

  /// GEOS indexes the segments of a line for nearest points, but not those of a polygon.
  const GEOSPreparedGeometry* preparedOutline() const {
    if (area_ == 0 || GEOSGeomTypeId_r(geos(), geometry_.get()) == GEOS_GEOMETRYCOLLECTION) return prepared();
    if (!preparedOutline_) preparedOutline_.reset(checked(GEOSPrepare_r(geos(), outline())));
    return preparedOutline_.get();
  }

  GeosGeometry geometry_;
  Box bounds_;
  double area_ = 0, length_ = 0;
  Point centre_;
  mutable std::mutex mutex_;
  mutable GeosGeometry outline_;
  mutable Prepared prepared_, preparedOutline_;
};

}  // namespace

std::shared_ptr<const data::Shape> shapeFrom(OGRGeometryH source) {
  std::vector<unsigned char> bytes(OGR_G_WkbSizeEx(source));
  OGR_G_ExportToWkb(source, wkbNDR, bytes.data());
  GeosGeometry geometry(checked(GEOSGeomFromWKB_buf_r(geos(), bytes.data(), bytes.size())));
  if (OGR_G_GetDimension(source) == 2) geometry = mendedAreas(std::move(geometry));
  auto shape = std::make_shared<GeosShape>(std::move(geometry));
  if (!std::isfinite(shape->centre().x + shape->centre().y + shape->area()))
    throw std::runtime_error("a coordinate is not a number");
  return shape;
}

Geometry geometryOf(const data::Shape& shape) {
  const auto* own = dynamic_cast<const GeosShape*>(&shape);
  return own ? own->toOgr() : GeosShape(boxGeometry(shape.bounds())).toOgr();
}

}  // namespace muster::gis

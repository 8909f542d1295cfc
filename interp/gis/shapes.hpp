// data::Shape on GEOS.
#pragma once

#include "interp/data/shape.hpp"
#include "interp/gis/gdal.hpp"

namespace muster::gis {

/// The geometry must be flat, not empty and without curves. A polygon that crosses itself is mended. Throws the cause.
std::shared_ptr<const data::Shape> shapeFrom(OGRGeometryH geometry);

Geometry geometryOf(const data::Shape& shape);

}  // namespace muster::gis

// What the space needs to know of agents' shapes.
#pragma once

#include <utility>

#include "interp/data/shape.hpp"

namespace muster::runtime {

using Coordinates = std::pair<double, double>;

Coordinates nearestPointOfShape(const data::Shape* shape, double x, double y);
Coordinates centreOfShape(const data::Shape* shape);
/// The south-west or north-east corner of its bounds; with no shape, the point itself.
Coordinates cornerOfShape(const data::Shape* shape, bool northEast, double x, double y);
double distanceBetweenShapes(const data::Shape* a, const data::Shape* b);
bool isPointShape(const data::Shape* shape);
bool shapeReaches(const data::Shape* shape, double west, double south, double east, double north);
/// In collected memory. A point, when it has no size.
const data::Shape* rectangleAround(double x, double y, double width, double height);
const data::Shape* rectangleOf(data::Box box);

}  // namespace muster::runtime

#include "interp/runtime/shapes.hpp"

#include "interp/data/plain_shapes.hpp"

#include "interp/data/boxes.hpp"
#include "interp/runtime/collector.hpp"

namespace muster::runtime {

Coordinates nearestPointOfShape(const data::Shape* shape, double x, double y) {
  const data::Point point = shape->nearestTo({x, y});
  return {point.x, point.y};
}

Coordinates centreOfShape(const data::Shape* shape) {
  const data::Point point = shape->centre();
  return {point.x, point.y};
}

Coordinates cornerOfShape(const data::Shape* shape, bool northEast, double x, double y) {
  if (!shape) return {x, y};
  const data::Box box = shape->bounds();
  return northEast ? Coordinates{box.east, box.north} : Coordinates{box.west, box.south};
}

double distanceBetweenShapes(const data::Shape* a, const data::Shape* b) { return a->distance(*b); }

bool isPointShape(const data::Shape* shape) { return data::isPoint(shape->bounds()); }

bool shapeReaches(const data::Shape* shape, double west, double south, double east, double north) {
  return shape->intersects(data::PlainShape({west, south, east, north}));
}

const data::Shape* rectangleAround(double x, double y, double width, double height) {
  return rectangleOf({x - width / 2, y - height / 2, x + width / 2, y + height / 2});
}

const data::Shape* rectangleOf(data::Box box) {
  return new (allocated(GC_MALLOC_ATOMIC(sizeof(data::PlainShape)))) data::PlainShape(box);
}

}  // namespace muster::runtime

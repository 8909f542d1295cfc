#include "interp/data/plain_shapes.hpp"

#include <algorithm>
#include <cmath>

namespace muster::data {

double PlainShape::area() const { return (box_.east - box_.west) * (box_.north - box_.south); }

double PlainShape::length() const { return 2 * ((box_.east - box_.west) + (box_.north - box_.south)); }

Point PlainShape::centre() const { return {(box_.west + box_.east) / 2, (box_.south + box_.north) / 2}; }

bool PlainShape::contains(Point point) const {
  return box_.west <= point.x && point.x <= box_.east && box_.south <= point.y && point.y <= box_.north;
}

bool PlainShape::contains(const Shape& other) const {
  const Box box = other.bounds();
  return contains(Point{box.west, box.south}) && contains(Point{box.east, box.north});
}

bool PlainShape::intersects(const Shape& other) const {
  return dynamic_cast<const PlainShape*>(&other) ? distance(other) == 0 : other.intersects(*this);
}

double PlainShape::distance(const Shape& other) const {
  if (!dynamic_cast<const PlainShape*>(&other)) return other.distance(*this);
  const Box box = other.bounds();
  const double x = std::max({0.0, box.west - box_.east, box_.west - box.east});
  const double y = std::max({0.0, box.south - box_.north, box_.south - box.north});
  return std::sqrt(x * x + y * y);
}

Point PlainShape::nearestTo(Point point) const {
  return {std::clamp(point.x, box_.west, box_.east), std::clamp(point.y, box_.south, box_.north)};
}

std::vector<Point> PlainShape::points() const {
  const auto& [west, south, east, north] = box_;
  if (length() == 0) return {{west, south}};
  return {{west, south}, {east, south}, {east, north}, {west, north}, {west, south}};
}

Point PlainShape::along(double distance) const {
  const double width = box_.east - box_.west, height = box_.north - box_.south;
  const auto covered = [&](double before, double side) { return std::clamp(distance - before, 0.0, side); };
  return {box_.west + covered(0, width) - covered(width + height, width),
          box_.south + covered(width, height) - covered(2 * width + height, height)};
}

}  // namespace muster::data

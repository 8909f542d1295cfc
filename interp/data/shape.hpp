// An immutable flat geometry in the space's coordinate system. Several threads may use one at once.
#pragma once

#include <vector>

namespace muster::data {

struct Point {
  double x = 0, y = 0;
};

struct Box {
  double west = 0, south = 0, east = 0, north = 0;
};

class Shape {
 public:
  virtual ~Shape() = default;
  virtual Box bounds() const = 0;
  virtual double area() const = 0;
  virtual double length() const = 0;
  virtual Point centre() const = 0;
  /// The border counts as inside.
  virtual bool contains(Point point) const = 0;
  virtual bool contains(const Shape& other) const = 0;
  virtual bool intersects(const Shape& other) const = 0;
  virtual double distance(const Shape& other) const = 0;
  /// The point itself when the shape contains it.
  virtual Point nearestTo(Point point) const = 0;
  virtual std::vector<Point> points() const = 0;
  /// The same points, with each ring, line or lone point by itself.
  virtual std::vector<std::vector<Point>> parts() const = 0;
  /// The point that far along its line or border, stopping at either end.
  virtual Point along(double distance) const = 0;
};

}  // namespace muster::data

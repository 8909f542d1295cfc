// The shape of a cell, or of an agent that has only a position. It needs no GDAL and owns no memory.
#pragma once

#include "interp/data/shape.hpp"

namespace muster::data {

/// A box with its border, which is a point when it has no size.
class PlainShape final : public Shape {
 public:
  explicit PlainShape(Box box) : box_(box) {}

  Box bounds() const override { return box_; }
  double area() const override;
  double length() const override;
  Point centre() const override;
  bool contains(Point point) const override;
  bool contains(const Shape& other) const override;
  bool intersects(const Shape& other) const override;
  double distance(const Shape& other) const override;
  Point nearestTo(Point point) const override;
  /// Anticlockwise from the south-west corner, and back to it.
  std::vector<Point> points() const override;
  std::vector<std::vector<Point>> parts() const override { return {points()}; }
  Point along(double distance) const override;

 private:
  Box box_;
};

}  // namespace muster::data

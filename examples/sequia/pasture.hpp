// The grass of one plot, which has a single height and no layout.
#pragma once

#include <algorithm>
#include <cmath>
#include <muster/primitives.hpp>

namespace sequia {

/// Natural grassland on the basalt soils of northern Uruguay.
class Pasture {
 public:
  /// Standing grass, in kg of dry matter a hectare.
  MUSTER_ATTRIBUTE double biomass = 5 * kBiomassPerCm;
  /// The biomass that this season's weather can carry. Grass above it withers.
  MUSTER_ATTRIBUTE double capacity = 2000;

  /// The height of the grass, in cm.
  MUSTER_FUNCTION double height() const { return biomass / kBiomassPerCm; }

  /// Logistic growth toward the capacity, for some days.
  MUSTER_ACTION void grow(int days) {
    for (int day = 0; day < days; ++day) biomass = capacity / (1 + (capacity - biomass) / biomass * std::exp(-0.02));
  }

 protected:
  /// Animals never take the last of it, so it can always grow back.
  void crop(double kgPerHectare) { biomass = std::max(10.0, biomass - kgPerHectare); }

 private:
  static constexpr double kBiomassPerCm = 180;
};

}  // namespace sequia

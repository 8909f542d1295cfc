// Elementary functions that give the same bits on every processor.
#pragma once

#include <cmath>
#include <utility>

namespace muster::runtime {

double exponential(double x);
double naturalLogarithm(double x);
double decimalLogarithm(double x);
double sine(double radians);
double cosine(double radians);
double tangent(double radians);
double arcTangent(double y, double x);
/// Exact at every quarter turn.
std::pair<double, double> sineAndCosine(double degrees);
/// Halves go away from zero.
double roundedTo(double x, double decimals);
/// With the sign of the divisor.
double realModulo(double dividend, double divisor);
double power(double base, double exponent);

/// A power with such an exponent is a product, whether or not the exponent is known while compiling.
inline bool isSmallWhole(double exponent) { return std::fabs(exponent) <= 8 && exponent == int(exponent); }

template <class Real>
Real wholePower(Real base, int exponent) {
  if (exponent < 0) return Real(1.0) / wholePower(base, -exponent);
  if (exponent <= 1) return exponent == 0 ? Real(1.0) : base;
  const Real half = wholePower(base, exponent / 2);
  return exponent % 2 ? half * half * base : half * half;
}

}  // namespace muster::runtime

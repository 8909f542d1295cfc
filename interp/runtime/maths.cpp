// The commonest functions have quick forms here, for the arguments that models mostly give them. Elsewhere those give
// NaN, and SLEEF is asked. They use only additions, products, quotients and tables that the compiler works out. The C
// library's are as quick, but choose their code by processor. Each is within one unit in the last place, or two for
// the angle.
#include "interp/runtime/maths.hpp"

#include <sleef.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace muster::runtime {
namespace {

using Wide = __float128;

/// A number to more bits than a double has.
struct Sum {
  double high, low;
};

/// The nearest multiple of `unit`, a power of two.
constexpr double roundedTo(double unit, double x) { return x + 0x1.8p52 * unit - 0x1.8p52 * unit; }

constexpr Sum split(Wide x) { return {double(x), double(x - double(x))}; }
/// The high part is a multiple of `unit`, so it has few bits and its products are exact.
constexpr Sum split(Wide x, double unit) {
  return {roundedTo(unit, double(x)), double(x - roundedTo(unit, double(x)))};
}

/// With no rounding error.
Sum added(double a, double b) {
  const double high = a + b, part = high - a;
  return {high, (a - (high - part)) + (b - part)};
}

/// Products of two of these are exact.
double first26Bits(double x) { return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & ~0ULL << 27); }

/// Its coefficients run from the constant one up.
template <class... Rest>
double polynomial(double x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * polynomial(x, rest...);
  }
}

constexpr Wide wideLogarithm(Wide x) {
  const Wide ratio = (x - 1) / (x + 1);
  Wide sum = 0, term = ratio;
  for (int odd = 1; odd < 80; odd += 2, term *= ratio * ratio) sum += term / odd;
  return 2 * sum;
}

constexpr Wide wideExponential(Wide x) {
  Wide sum = 0, term = 1;
  for (int order = 1; order < 32; term *= x / order++) sum += term;
  return sum;
}

/// By Euler's series.
constexpr Wide wideArcTangent(Wide x) {
  Wide sum = 0, term = x / (1 + x * x);
  for (int order = 1; order < 120; ++order) {
    sum += term;
    term *= 2 * order * x * x / ((2 * order + 1) * (1 + x * x));
  }
  return sum;
}

template <int size>
constexpr auto tableOf(auto entry) {
  std::array<decltype(entry(0)), size> table{};
  for (int place = 0; place < size; ++place) table[place] = entry(place);
  return table;
}

constexpr Wide kLn2 = wideLogarithm(2), kQuarterTurn = 2 * wideArcTangent(1);
constexpr int kSlices = 128;

/// e to the power `x + more`, as 2 ^ (n / 128) times the exponential of a small remainder.
[[gnu::always_inline]] inline double quickExponential(double x, double more) {
  static constexpr auto kPowers = tableOf<kSlices>([](int n) { return split(wideExponential(kLn2 * n / kSlices)); });
  constexpr Sum kSlice = split(kLn2 / kSlices, 0x1p-42);
  if (!(std::fabs(x) < 670)) return NAN;
  // The last bits of this sum are the number of slices.
  const double shifted = x * double(kSlices / kLn2) + 0x1.8p52, slices = shifted - 0x1.8p52;
  const double rest = (x - slices * kSlice.high) + (more - slices * kSlice.low), square = rest * rest;
  const double growth = (rest + square * polynomial(rest, 1.0 / 2, 1.0 / 6)) +
                        square * square * (polynomial(rest, 1.0 / 24, 1.0 / 120) + square * (1.0 / 720));
  const auto whole = std::bit_cast<std::uint64_t>(shifted);
  const Sum power = kPowers[whole % kSlices];
  const auto scale = std::bit_cast<double>((whole / kSlices + 1023) << 52);
  return power.high * scale + (power.low * scale + power.high * scale * growth);
}

/// A normal x above 0 is a power of two, times a number from a table, times 1 + first + second. The terms are kept
/// apart so that the processor can work at several at once.
struct Logarithm {
  [[gnu::always_inline]] explicit Logarithm(double x) {
    struct Entry {
      double inverse;
      Sum logarithm;
    };
    // Near the root of a half, and such that 1 is the middle of a slice.
    constexpr std::int64_t kLeast = 0x3fe6b00000000000, kSliceBits = 45;
    static constexpr auto kEntries = tableOf<kSlices>([](std::int64_t place) {
      const double inverse =
          roundedTo(0x1p-10, 1 / std::bit_cast<double>(kLeast + ((2 * place + 1) << (kSliceBits - 1))));
      return Entry{inverse, split(-wideLogarithm(inverse), 0x1p-42)};
    });
    constexpr Sum kDoubling = split(kLn2, 0x1p-42);
    const auto bits = std::bit_cast<std::int64_t>(x), doublings = (bits - kLeast) >> 52,
               scaled = bits - (doublings << 52);
    const Entry& entry = kEntries[(bits - kLeast) >> kSliceBits & (kSlices - 1)];
    const auto coarse = std::bit_cast<double>((scaled + (1LL << 31)) >> 32 << 32);
    first = coarse * entry.inverse - 1;
    second = (std::bit_cast<double>(scaled) - coarse) * entry.inverse;
    rest = first + second;
    linear = double(doublings) * kDoubling.high + entry.logarithm.high + first;
    low = double(doublings) * kDoubling.low + entry.logarithm.low;
  }

  /// The series of ln(1 + rest) from its third term.
  double tail() const {
    const double square = rest * rest;
    return square * rest *
           (polynomial(rest, 1.0 / 3, -1.0 / 4) + square * polynomial(rest, 1.0 / 5, -1.0 / 6) +
            square * square * (polynomial(rest, 1.0 / 7, -1.0 / 8) + square * (1.0 / 9)));
  }

  double first, second;  ///< Both are exact, and so is the square of the first.
  double rest;           ///< Their sum.
  double linear;         ///< Exactly the high parts of the two factors' logarithms, plus `first`.
  double low;            ///< Their low parts.
};

bool hasLogarithm(double x) { return x > 0x1p-1022 && x < INFINITY; }

double quickLogarithm(double x) {
  if (!hasLogarithm(x)) return NAN;
  const Logarithm parts(x);
  // Unlike a power, this does not magnify the error, so a shorter series will do.
  const double rest = parts.rest, square = rest * rest;
  const double later = polynomial(rest, -1.0 / 4, 1.0 / 5) + square * polynomial(rest, -1.0 / 6, 1.0 / 7);
  const double sooner = (parts.second + parts.low) + square * polynomial(rest, -1.0 / 2, 1.0 / 3);
  return parts.linear + (sooner + square * square * later);
}

double quickPower(double base, double exponent) {
  if (!hasLogarithm(base)) return NAN;
  const Logarithm parts(base);
  const double halfSquare = 0.5 * parts.first * parts.first;
  const double factor = first26Bits(parts.linear + parts.second - halfSquare), times = first26Bits(exponent);
  const double remainder = (parts.linear - factor - halfSquare + parts.second) +
                           (parts.low - 0.5 * parts.second * (parts.rest + parts.first)) + parts.tail();
  return quickExponential(times * factor, (exponent - times) * factor + exponent * remainder);
}

/// Of `radians` plus so many quarter turns.
double quickSine(double radians, int quarters) {
  constexpr double kFirst = split(kQuarterTurn, 0x1p-32).high;
  constexpr Sum kRest = split(kQuarterTurn - kFirst, 0x1p-66);
  if (!(std::fabs(radians) < 0x1p19) || radians == 0) return NAN;
  const double turns = roundedTo(1, radians * double(1 / kQuarterTurn));
  const Sum near = added(radians - turns * kFirst, -turns * kRest.high);
  if (turns != 0 && std::fabs(near.high) < 0x1p-30) return NAN;
  const double small = near.low - turns * kRest.low, x = near.high + small, more = small - (x - near.high);
  const double square = x * x, fourth = square * square;
  const std::int64_t quadrant = std::int64_t(turns) + quarters;
  double value = 0;
  if (quadrant % 2 == 0) {
    const double series =
        polynomial(fourth, -1.0 / 6, -1.0 / 5040, -1.0 / 39'916'800, -1.0 / 1'307'674'368'000) +
        square * polynomial(fourth, 1.0 / 120, 1.0 / 362'880, 1.0 / 6'227'020'800, 1 / 355'687'428'096e3);
    value = x + (x * square * series + more * (1 - 0.5 * square));
  } else {
    const double series = polynomial(fourth, 1.0 / 24, 1.0 / 40'320, 1.0 / 479'001'600, 1.0 / 20'922'789'888'000) -
                          square * polynomial(fourth, 1.0 / 720, 1.0 / 3'628'800, 1.0 / 87'178'291'200);
    const Sum start = added(1, -0.5 * square);
    value = start.high + (start.low + fourth * series - x * more);
  }
  return quadrant & 2 ? -value : value;
}

double quickAngle(double y, double x) {
  constexpr int kTangents = 16;
  static constexpr auto kAngles =
      tableOf<kTangents + 1>([](int n) { return split(wideArcTangent(Wide(n) / kTangents)); });
  constexpr Sum kRightAngle = split(kQuarterTurn);
  const double across = std::fabs(x), up = std::fabs(y);
  if (!(across > 0x1p-400 && across < 0x1p400 && up > 0x1p-400 && up < 0x1p400)) return NAN;
  const bool steep = up > across;
  const double tangent = std::min(up, across) / std::max(up, across);
  const int place = int(tangent * kTangents);
  const double known = double(place) / kTangents, rest = (tangent - known) / (1 + tangent * known),
               square = rest * rest;
  const double tail = rest * square * polynomial(square, -1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11, 1.0 / 13);
  // The angle is measured from the nearest axis.
  const double axis = steep ? 1 : x < 0 ? 2 : 0, way = steep == (x < 0) ? 1 : -1;
  const Sum start = added(axis * kRightAngle.high, way * kAngles[place].high);
  return std::copysign(
      start.high + (way * rest + (start.low + axis * kRightAngle.low + way * (kAngles[place].low + tail))), y);
}

double orElse(double quick, auto general, auto... arguments) {
  return std::isnan(quick) ? general(arguments...) : quick;
}

}  // namespace

double exponential(double x) { return orElse(quickExponential(x, -0.0), Sleef_cinz_expd1_u10purec, x); }
double naturalLogarithm(double x) { return orElse(quickLogarithm(x), Sleef_cinz_logd1_u10purec, x); }
double decimalLogarithm(double x) { return Sleef_cinz_log10d1_u10purec(x); }
double sine(double radians) { return orElse(quickSine(radians, 0), Sleef_cinz_sind1_u10purec, radians); }
double cosine(double radians) { return orElse(quickSine(radians, 1), Sleef_cinz_cosd1_u10purec, radians); }
double tangent(double radians) { return Sleef_cinz_tand1_u10purec(radians); }
double arcTangent(double y, double x) { return orElse(quickAngle(y, x), Sleef_cinz_atan2d1_u10purec, y, x); }

std::pair<double, double> sineAndCosine(double degrees) {
  const Sleef_double_2 both = Sleef_cinz_sincospid1_u35purec(std::fmod(degrees, 360) / 180);
  return {both.x + 0.0, both.y + 0.0};
}

double roundedTo(double x, double decimals) {
  const double scale = power(10, std::fmin(std::fabs(decimals), 308)), scaled = decimals < 0 ? x / scale : x * scale;
  if (!(std::fabs(scaled) < 0x1p52)) return x;
  return (decimals < 0 ? std::round(scaled) * scale : std::round(scaled) / scale) + 0.0;
}

double realModulo(double dividend, double divisor) {
  const double rest = std::fmod(dividend, divisor) + 0.0;
  if (rest == 0 || (rest < 0) == (divisor < 0)) return rest;
  // A tiny rest would round to the divisor itself.
  return rest + divisor == divisor ? 0 : rest + divisor;
}

double power(double base, double exponent) {
  if (isSmallWhole(exponent)) return wholePower(base, int(exponent));
  return exponent == 0.5 ? std::sqrt(base)
                         : orElse(quickPower(base, exponent), Sleef_cinz_powd1_u10purec, base, exponent);
}

}  // namespace muster::runtime

// The one header that C++ primitives include: the marks that offer a member to a model, and the types they share.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "abi.hpp"

// The marks exist only while Muster reads the code, so any compiler builds it and they cost nothing.
#ifdef MUSTER_READING
#define MUSTER_MARK(role) __attribute__((annotate("muster." role)))
#else
#define MUSTER_MARK(role)
#endif

/// A field that the model reads and, unless it is const, writes.
#define MUSTER_ATTRIBUTE MUSTER_MARK("attribute")
/// An operation that may change state.
#define MUSTER_ACTION MUSTER_MARK("action")
/// A const operation that gives `bool`: a decision in a diagram.
#define MUSTER_TEST MUSTER_MARK("test")
/// A const operation that gives any value.
#define MUSTER_FUNCTION MUSTER_MARK("function")

namespace muster {

/// The model's `vec`.
struct Vec {
  double x = 0;
  double y = 0;

  friend constexpr bool operator==(Vec, Vec) = default;
  friend constexpr Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Vec operator*(Vec v, double factor) { return {v.x * factor, v.y * factor}; }
  friend constexpr Vec operator*(double factor, Vec v) { return v * factor; }
  friend constexpr Vec operator/(Vec v, double divisor) { return {v.x / divisor, v.y / divisor}; }
};

/// The run's random numbers, clock and log. A primitive takes it by reference, and must not keep it.
///
/// Draws come from the calling agent's own stream, so they repeat with the seed on any number of threads.
/// It is a uniform random bit generator, which the distributions of `<random>` accept.
class Context {
 public:
  using result_type = std::uint64_t;

  explicit Context(abi::Host* host) : host_(host) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  /// 64 random bits.
  result_type operator()() { return host_->services->randomBits(host_); }

  /// A real from `low` up to `high`.
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * (static_cast<double>((*this)() >> 11) * 0x1p-53);
  }

  bool chance(double probability) { return uniform() < probability; }

  /// A whole number between the two ends, both included.
  std::int64_t random(std::int64_t first, std::int64_t last) {
    if (first > last) return random(last, first);
    const result_type count = static_cast<result_type>(last) - static_cast<result_type>(first) + 1;
    result_type bits = (*this)();
    if (count == 0) return static_cast<std::int64_t>(bits);
    // The lowest draws are refused, because they would make some remainders likelier than others.
    while (bits < (0 - count) % count) bits = (*this)();
    return static_cast<std::int64_t>(static_cast<result_type>(first) + bits % count);
  }

  /// The model's `clock.step`.
  std::int64_t step() const { return host_->services->step(host_); }
  /// `clock.now`, in seconds since 1970-01-01T00:00; 0 when the clock has no start.
  std::int64_t now() const { return host_->services->now(host_); }
  /// `clock.length`, in seconds; 0 when the clock has no start.
  std::int64_t stepLength() const { return host_->services->stepLength(host_); }

  /// Writes a line where the model's `log` does.
  void log(std::string_view text) const {
    host_->services->log(host_, text.data(), static_cast<abi::Word>(text.size()));
  }

 private:
  abi::Host* host_;
};

}  // namespace muster

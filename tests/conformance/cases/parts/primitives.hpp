// The C++ of the cases primitives.muster and primitive_faults.muster.
#pragma once

#include <cstdlib>
#include <muster/primitives.hpp>
#include <stdexcept>

namespace zoo {

enum class Diet : std::int8_t { plants = -4, meat = 9 };

/// Comes before `Animal` in an object, so that a reference to the base is not the object's own address.
struct Tagged {
  virtual ~Tagged() = default;
  MUSTER_ATTRIBUTE std::string label = "none yet";
};

struct Animal {
  virtual ~Animal() = default;
  MUSTER_ATTRIBUTE double energy = 10;
  MUSTER_ATTRIBUTE std::uint8_t age = 0;
  MUSTER_ATTRIBUTE const int legs = 4;
  MUSTER_ATTRIBUTE Diet diet = Diet::plants;
  MUSTER_ATTRIBUTE muster::Vec heading{0, 1};
  MUSTER_ATTRIBUTE std::optional<float> fever;
  MUSTER_ATTRIBUTE std::vector<std::string> meals;

  MUSTER_TEST bool hungry() const noexcept { return energy < 12; }
  MUSTER_FUNCTION virtual std::string_view cry() const { return "baa"; }
  MUSTER_FUNCTION static int eyes() { return 2; }
  MUSTER_ACTION void gain(double amount) { energy += amount; }
  MUSTER_ACTION void snack() { gain(1); }
  MUSTER_ACTION void choke() { throw std::runtime_error("a bone stuck"); }
  MUSTER_ACTION int roll(int low, muster::Context& context, int high) { return context.random(low, high); }
};

struct Wolf : Tagged, Animal {
  std::string_view cry() const override { return "howl"; }
  MUSTER_ACTION void eat(Animal& prey, const std::string& course) {
    energy += prey.energy;
    prey.energy = -1;
    meals.push_back(course);
  }
};

/// Counts the objects alive, which shows that each is destroyed once.
struct Mayfly {
  static inline int alive = 0;
  Mayfly() { ++alive; }
  Mayfly(const Mayfly&) { ++alive; }
  ~Mayfly() { --alive; }
  MUSTER_ATTRIBUTE bool flown = false;
};
MUSTER_ACTION inline int mayflyObjects() { return Mayfly::alive; }

struct Stillborn {
  Stillborn() { throw std::length_error("no room"); }
  MUSTER_ATTRIBUTE int weight = 0;
};

MUSTER_FUNCTION inline double energyOf(const Animal& animal) { return animal.energy; }
MUSTER_TEST inline bool opposite(bool value) { return !value; }
MUSTER_FUNCTION inline std::int64_t sameLong(std::int64_t value) { return value; }
MUSTER_FUNCTION inline short sameShort(short value) { return value; }
MUSTER_FUNCTION inline std::uint64_t twiceUnsigned(std::uint64_t value) { return 2 * value; }
MUSTER_FUNCTION inline float sameFloat(float value) { return value; }
MUSTER_FUNCTION inline double quotient(double a, double b) { return a / b; }
MUSTER_FUNCTION inline std::string joined(std::string first, std::string_view second) { return first.append(second); }
MUSTER_FUNCTION inline std::string_view firstByte(std::string_view text) { return text.substr(0, 1); }
MUSTER_FUNCTION inline Diet dietNumbered(int number) { return static_cast<Diet>(number); }
MUSTER_FUNCTION inline int numberOf(Diet diet) { return static_cast<int>(diet); }
MUSTER_FUNCTION inline muster::Vec midway(muster::Vec a, const muster::Vec& b) { return (a + b) / 2; }
MUSTER_FUNCTION inline std::optional<muster::Vec> scaled(std::optional<muster::Vec> v, double factor) {
  return v ? std::optional(*v * factor) : std::nullopt;
}
MUSTER_FUNCTION inline std::vector<bool> flipped(std::vector<bool> flags) {
  flags.flip();
  return flags;
}
MUSTER_FUNCTION inline std::vector<std::vector<int>> pairs(const std::vector<std::optional<int>>& values) {
  std::vector<std::vector<int>> result;
  for (const std::optional<int> value : values)
    result.push_back(value ? std::vector{*value, *value} : std::vector<int>());
  return result;
}
MUSTER_FUNCTION inline std::span<const double> rest(std::span<const double> values) { return values.subspan(1); }

/// Adds each value at `from` to the one at `to`, and counts the visits.
MUSTER_ACTION inline int pour(std::span<const int> from, std::span<const int> to, std::span<double> values,
                              std::span<std::int8_t> visits) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    values[to[i]] += values[from[i]];
    ++visits[to[i]];
  }
  return static_cast<int>(from.size());
}
MUSTER_ACTION inline void multiply(std::span<double> values, double factor) {
  for (double& value : values) value *= factor;
}

MUSTER_ACTION inline void tellTime(muster::Context& context) {
  context.log(std::to_string(context.step()) + " " + std::to_string(context.now()) + " " +
              std::to_string(context.stepLength()));
}
MUSTER_FUNCTION inline double draw(muster::Context& context) { return context.uniform(2, 4); }

MUSTER_ACTION inline void throwNumber() { throw 7; }
MUSTER_ACTION inline void writeTo(std::int64_t address) { *reinterpret_cast<volatile int*>(address) = 1; }
MUSTER_ACTION inline void giveUp() { std::abort(); }
MUSTER_ACTION inline void leave() { std::exit(0); }
MUSTER_FUNCTION inline int descend(int depth) {
  volatile int kept = depth;
  return depth < 0 ? 0 : descend(depth + 1) + kept;
}

}  // namespace zoo

// The models of ../models, the ants and the feeder.
#include <algorithm>
#include <cmath>

#include "tests/benchmarks/baselines/baseline.hpp"
#include "tests/benchmarks/baselines/feeder_tree.hpp"

namespace baseline {
namespace {

/// A closed square of reals with a margin of zeros, in which each value moves toward the mean of its neighbours.
class Field {
 public:
  explicit Field(int size) : size_(size), pitch_(size + 2), values_(pitch_ * pitch_), next_(values_) {}

  double& at(int x, int y) { return values_[(y + 1) * pitch_ + x + 1]; }

  /// `blend` takes a value and the mean of its neighbours.
  template <class Blend>
  void diffuse(Blend blend) {
    for (int y = 1; y <= size_; ++y) {
      const double *row = &values_[y * pitch_], *below = row - pitch_, *above = row + pitch_;
      const int rows = 1 + (y > 1) + (y < size_);
      for (int x = 1; x <= size_; ++x) {
        const double sum =
            below[x - 1] + below[x] + below[x + 1] + row[x - 1] + row[x + 1] + above[x - 1] + above[x] + above[x + 1];
        next_[y * pitch_ + x] = blend(row[x], sum / (rows * (1 + (x > 1) + (x < size_)) - 1));
      }
    }
    values_.swap(next_);
  }

 private:
  int size_, pitch_;
  std::vector<double> values_, next_;
};

class Colony {
 public:
  explicit Colony(Random random) : random_(random) {
    for (const auto& [pileX, pileY] : {std::pair{40, 25}, {10, 10}, {12, 44}})
      for (int y = pileY - 2; y <= pileY + 2; ++y) std::fill_n(&food_[y * kSize + pileX - 2], 5, 20);
    for (Ant& ant : ants_) rest(ant);
  }

  Probes run() {
    std::vector<int> order;
    for (step_ = 1; step_ <= 500; ++step_) {
      scent_.diffuse([](double own, double mean) { return 0.9 * (0.9 * own + 0.1 * mean); });
      random_.permute(order, int(ants_.size()));
      for (const int index : order) takeTurn(ants_[index]);
    }
    return {{"gathered", stored_}, {"loaded", std::ranges::count(ants_, Carrying, &Ant::state)}};
  }

 private:
  static constexpr int kSize = 51, kNest = 25;
  enum State : std::uint8_t { Resting, Searching, Carrying, GivingUp };
  struct Ant {
    int x = kNest, y = kNest, until = 0;
    State state = Resting;
  };

  static int fromNest(int x, int y) { return std::max(std::abs(x - kNest), std::abs(y - kNest)); }

  void rest(Ant& ant) {
    ant.state = Resting;
    ant.until = step_ + 1 + random_.below(20);
  }

  void takeTurn(Ant& ant) {
    int& food = food_[ant.y * kSize + ant.x];
    if (ant.state == Resting && step_ >= ant.until) {
      ant.state = Searching;
      ant.until = step_ + 200;
    } else if (ant.state == Searching && food > 0) {
      --food;
      ant.state = Carrying;
    } else if (ant.state == Searching && step_ >= ant.until) {
      ant.state = GivingUp;
    } else if (ant.state >= Carrying && fromNest(ant.x, ant.y) == 0) {
      stored_ += ant.state == Carrying;
      rest(ant);
    }
    if (ant.state == Searching) sniff(ant);
    if (ant.state == Carrying) scent_.at(ant.x, ant.y) += 10;
    if (ant.state < Carrying) return;
    ant.x += (ant.x < kNest) - (ant.x > kNest);
    ant.y += (ant.y < kNest) - (ant.y > kNest);
  }

  void sniff(Ant& ant) {
    double strongest = 0.5;
    int direction = -1, ties = 0;
    for (int way = 0; way < 9; ++way) {
      const int x = ant.x + way % 3 - 1, y = ant.y + way / 3 - 1;
      const double scent = scent_.at(x, y);
      if (scent <= 0.5 || scent < strongest || fromNest(x, y) <= fromNest(ant.x, ant.y)) continue;
      ties = scent > strongest ? 1 : ties + 1;
      strongest = scent;
      if (ties == 1 || random_.below(ties) == 0) direction = way;
    }
    if (direction < 0) {
      direction = random_.below(8);
      direction += direction >= 4;
    }
    ant.x = std::clamp(ant.x + direction % 3 - 1, 0, kSize - 1);
    ant.y = std::clamp(ant.y + direction / 3 - 1, 0, kSize - 1);
  }

  Random random_;
  Field scent_{kSize};
  std::vector<int> food_ = std::vector<int>(std::size_t{kSize} * kSize);
  std::vector<Ant> ants_{100};
  int step_ = 0, stored_ = 0;
};

[[gnu::noinline]] std::int64_t scramble(std::int64_t value) { return value ^ 5; }

}  // namespace

Probes life(Random random) {
  constexpr int kSize = 2000, kPitch = kSize + 2;
  std::vector<std::uint8_t> cells(std::size_t{kPitch} * kPitch), next(cells);
  for (int y = 1; y <= kSize; ++y)
    for (int x = 1; x <= kSize; ++x) cells[y * kPitch + x] = random.chance(0.3);
  for (int step = 0; step < 50; ++step) {
    for (int y = 1; y <= kSize; ++y) {
      const std::uint8_t *row = &cells[y * kPitch], *below = row - kPitch, *above = row + kPitch;
      std::uint8_t* out = &next[y * kPitch];
      for (int x = 1; x <= kSize; ++x) {
        const std::uint8_t around =
            below[x - 1] + below[x] + below[x + 1] + row[x - 1] + row[x + 1] + above[x - 1] + above[x] + above[x + 1];
        out[x] = (around | row[x]) == 3;
      }
    }
    cells.swap(next);
  }
  return {{"living", std::ranges::count(cells, 1)}};
}

Probes diffusion(Random random) {
  constexpr int kSize = 1000;
  Field heat(kSize);
  for (int cell = 0; cell < kSize * kSize; ++cell) heat.at(cell % kSize, cell / kSize) = random.uniform();
  for (int step = 0; step < 100; ++step) heat.diffuse([](double own, double mean) { return 0.8 * own + 0.2 * mean; });
  double unevenness = 0;
  for (int cell = 0; cell < kSize * kSize; ++cell) unevenness += std::abs(heat.at(cell % kSize, cell / kSize) - 0.5);
  return {{"unevenness", unevenness}};
}

Probes ants(Random random) { return Colony(random).run(); }

Probes epidemic(Random random) {
  constexpr int kPeople = 200'000, kContacts = 1'000'000;
  enum Health : std::uint8_t { Susceptible, Infected, Recovered };
  std::vector<Health> health(kPeople);
  for (Health& one : health) one = random.chance(0.001) ? Infected : Susceptible;
  std::vector<int> ends(std::size_t{2} * kContacts), starts(kPeople + 1), contacts(ends.size()), order;
  for (int& person : ends) ++starts[person = random.below(kPeople)];
  for (int person = 0; person < kPeople; ++person) starts[person + 1] += starts[person];
  for (std::size_t end = 0; end < ends.size(); ++end) contacts[--starts[ends[end]]] = ends[end ^ 1];
  for (int step = 0; step < 100; ++step) {
    random.permute(order, kPeople);
    for (const int person : order) {
      if (health[person] != Infected) continue;
      for (int contact = starts[person]; contact < starts[person + 1]; ++contact)
        if (health[contacts[contact]] == Susceptible && random.chance(0.03)) health[contacts[contact]] = Infected;
      if (random.chance(0.1)) health[person] = Recovered;
    }
  }
  return {{"immune", std::ranges::count(health, Recovered)}};
}

Probes machine(Random random) {
  enum State : std::uint8_t { Resting, Searching, Eating };
  struct Forager {
    double energy;
    int meals = 0, until = 3;
    State state = Resting;
  };
  std::vector<Forager> foragers(1'000'000);
  for (Forager& one : foragers) one.energy = 10 * random.uniform();
  for (int step = 1; step <= 50; ++step) {
    for (Forager& one : foragers) {
      switch (one.state) {
        case Resting:
          if (step >= one.until) one.state = Searching;
          break;
        case Searching:
          if (one.energy >= 2 && !random.chance(0.2)) break;
          one.state = Eating;
          ++one.meals;
          break;
        case Eating:
          if (one.energy <= 10) break;
          one.state = Resting;
          one.until = step + 3;
      }
      switch (one.state) {
        case Resting: one.energy -= 0.25; break;
        case Searching: one.energy -= 1; break;
        case Eating: one.energy += 3;
      }
    }
  }
  double meals = 0;
  for (const Forager& one : foragers) meals += one.meals;
  return {{"eaten", meals}};
}

Probes feeder(Random /*random*/) {
  using namespace tree;
  struct Bus {
    int supplier;
    double usedKw, usedKvar, resistance, reactance, kv = 12.66;
    double kw = 0, kvar = 0, lostKw = 0;  ///< On its supplying line.
    double beyondKw = 0, beyondKvar = 0;
  };
  std::vector<Bus> buses;
  buses.reserve(kBuses);
  for (int bus = 0; bus < kBuses; ++bus)
    buses.push_back({supplierOf(bus), kKilowatts, kKilovars, kResistance, kReactance});
  for (int sweep = 0; sweep < 15 * kSteps; ++sweep) {
    for (int index = kBuses - 1; index > 0; --index) {
      Bus& bus = buses[index];
      const double kw = bus.usedKw + std::exchange(bus.beyondKw, 0),
                   kvar = bus.usedKvar + std::exchange(bus.beyondKvar, 0);
      const double lossPerOhm = (kw * kw + kvar * kvar) / (bus.kv * bus.kv) / 1000;
      bus.lostKw = bus.resistance * lossPerOhm;
      buses[bus.supplier].beyondKw += bus.kw = kw + bus.lostKw;
      buses[bus.supplier].beyondKvar += bus.kvar = kvar + bus.reactance * lossPerOhm;
    }
    for (int index = 1; index < kBuses; ++index) {
      Bus& bus = buses[index];
      const double kv = buses[bus.supplier].kv;
      const double along = kv - (bus.resistance * bus.kw + bus.reactance * bus.kvar) / kv / 1000;
      const double across = (bus.reactance * bus.kw - bus.resistance * bus.kvar) / kv / 1000;
      bus.kv = std::sqrt(along * along + across * across);
    }
  }
  double loss = 0;
  for (const Bus& bus : buses) loss += bus.lostKw;
  return {{"loss_kw", loss}, {"lowest_pu", std::ranges::min(buses, {}, &Bus::kv).kv / 12.66}};
}

Probes calls(Random /*random*/) {
  // Through a volatile pointer, so that the compiler cannot see what the function does.
  std::int64_t (*volatile const hidden)(std::int64_t) = scramble;
  const auto call = hidden;
  std::int64_t value = 0;
  for (int turn = 0; turn < 20'000'001; ++turn) value = call(value);
  return {{"result", value}};
}

}  // namespace baseline

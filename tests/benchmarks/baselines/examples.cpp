// The Sugarscape and epidemic examples, rule for rule.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "tests/benchmarks/baselines/sized.hpp"

namespace baseline {
namespace {

struct Forager {
  int x = 0, y = 0, vision = 0, sugarNeed = 0, spiceNeed = 0;
  double sugar = 0, spice = 0;
  bool alive = true;

  double welfare(double moreSugar, double moreSpice) const {
    const double share = double(sugarNeed) / (sugarNeed + spiceNeed);
    return std::pow(sugar + moreSugar, share) * std::pow(spice + moreSpice, 1 - share);
  }
  double valuation(double moreSugar = 0, double moreSpice = 0) const {
    return (spice + moreSpice) / spiceNeed / ((sugar + moreSugar) / sugarNeed);
  }
};

class Sugarscape {
 public:
  Sugarscape(Random& random, int foragers) : random_(random), size_(int(std::lround(std::sqrt(12.5 * foragers)))) {
    for (int y = 0; y < size_; ++y) {
      for (int x = 0; x < size_; ++x) {
        const int sugar = capacity(x, y, 0.3), spice = capacity(x, y, 0.7);
        cells_.push_back({sugar, spice, sugar, spice});
      }
    }
    foragers_.resize(foragers);
    for (Forager& made : foragers_) {
      do {
        made = {random.below(size_), random.below(size_),     1 + random.below(5),    1 + random.below(5),
                1 + random.below(5), 25.0 + random.below(26), 25.0 + random.below(26)};
      } while (at(made.x, made.y).occupant);
      at(made.x, made.y).occupant = &made;
    }
  }

  void step() {
    logPrices_.clear();
    for (Cell& cell : cells_) {
      cell.sugar = std::min(cell.sugar + 1, cell.mostSugar);
      cell.spice = std::min(cell.spice + 1, cell.mostSpice);
    }
    random_.permute(order_, int(foragers_.size()));
    for (const int place : order_)
      if (foragers_[place].alive) live(foragers_[place]);
  }

  double population() const { return double(std::ranges::count(foragers_, true, &Forager::alive)); }

 private:
  struct Cell {
    int mostSugar, mostSpice, sugar, spice;
    Forager* occupant = nullptr;
  };
  static constexpr int kWays[4][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};

  int capacity(int x, int y, double peak) const {
    const double across = double(x) / size_, up = double(y) / size_;
    const double away = std::min(std::hypot(across - 0.3, up - peak), std::hypot(across - 0.7, up - 1 + peak));
    return std::max(0, 4 - int(away * 10));
  }
  int wrapped(int place) const { return place < 0 ? place + size_ : place >= size_ ? place - size_ : place; }
  Cell& at(int x, int y) { return cells_[wrapped(y) * size_ + wrapped(x)]; }

  void move(Forager& own) {
    at(own.x, own.y).occupant = nullptr;
    double best = own.welfare(at(own.x, own.y).sugar, at(own.x, own.y).spice);
    int bestX = own.x, bestY = own.y, bestReach = 0, equals = 1;
    for (int reach = 1; reach <= own.vision; ++reach) {
      for (const auto& [east, north] : kWays) {
        const int x = wrapped(own.x + east * reach), y = wrapped(own.y + north * reach);
        if (at(x, y).occupant) continue;
        const double welfare = own.welfare(at(x, y).sugar, at(x, y).spice);
        if (welfare > best) std::tie(best, bestReach, equals) = std::tuple(welfare, reach, 0);
        if (welfare == best && reach == bestReach && random_.below(++equals) == 0)
          std::tie(bestX, bestY) = std::pair(x, y);
      }
    }
    at(own.x = bestX, own.y = bestY).occupant = &own;
  }

  void sell(Forager& seller, Forager& buyer) {
    while (true) {
      const double price = std::sqrt(buyer.valuation() * seller.valuation());
      const double bought = std::max(1.0, 1 / price), paid = std::max(1.0, price);
      if (bought >= seller.sugar || paid >= buyer.spice || buyer.welfare(bought, -paid) <= buyer.welfare(0, 0) ||
          seller.welfare(-bought, paid) <= seller.welfare(0, 0) ||
          buyer.valuation(bought, -paid) < seller.valuation(-bought, paid))
        return;
      buyer.sugar += bought;
      buyer.spice -= paid;
      seller.sugar -= bought;
      seller.spice += paid;
      logPrices_.push_back(std::log(price));
    }
  }

  void live(Forager& own) {
    move(own);
    Cell& cell = at(own.x, own.y);
    own.sugar += std::exchange(cell.sugar, 0) - own.sugarNeed;
    own.spice += std::exchange(cell.spice, 0) - own.spiceNeed;
    own.alive = own.sugar > 0 && own.spice > 0;
    if (!own.alive) {
      cell.occupant = nullptr;
      return;
    }
    random_.permute(ways_, 4);
    for (const int way : ways_) {
      Forager* other = at(own.x + kWays[way][0], own.y + kWays[way][1]).occupant;
      if (other) own.valuation() > other->valuation() ? sell(*other, own) : sell(own, *other);
    }
  }

  Random& random_;
  int size_;
  std::vector<Cell> cells_;
  std::vector<Forager> foragers_;
  std::vector<int> order_, ways_;
  std::vector<double> logPrices_;
};

double sugarscape(Random& random, int size) {
  Sugarscape world(random, size);
  for (int step = 0; step < 10; ++step) world.step();
  return world.population();
}

constexpr double kTransmissibility = 0.6;

double exactSize(const std::vector<double>& weights) {
  double spared = 0, size = 0;
  for (int pass = 0; pass < 1000; ++pass) {
    double healthy = 0, ends = 0;
    for (int degree = 1; degree <= std::ssize(weights); ++degree) {
      healthy += degree * weights[degree - 1] * std::pow(spared, degree - 1);
      ends += degree * weights[degree - 1];
    }
    spared = 1 - kTransmissibility * (1 - healthy / ends);
  }
  for (int degree = 1; degree <= std::ssize(weights); ++degree) size += weights[degree - 1] * std::pow(spared, degree);
  return 1 - size / std::reduce(weights.begin(), weights.end());
}

std::vector<std::vector<int>> contactsOf(Random& random, int size, const std::vector<double>& weights) {
  std::vector<int> ends, order;
  for (int person = 0; person < size; ++person) {
    double left = random.uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t degree = 0; degree < weights.size() && left >= 0; left -= weights[degree++])
      ends.push_back(person);
  }
  random.permute(order, int(ends.size()));
  std::vector<std::vector<int>> contacts(size);
  for (std::size_t end = 0; end + 1 < ends.size(); end += 2) {
    contacts[ends[order[end]]].push_back(ends[order[end + 1]]);
    contacts[ends[order[end + 1]]].push_back(ends[order[end]]);
  }
  return contacts;
}

double epidemicOnNetwork(Random& random, int size) {
  constexpr int kIllness = 5;
  std::vector<double> weights;
  for (int degree = 1; degree <= 200; ++degree) weights.push_back(std::pow(degree, -2) * std::exp(-degree / 10.0));
  const auto contacts = contactsOf(random, size, weights);
  const double daily = 1 - std::pow(1 - kTransmissibility, 1.0 / kIllness);
  std::vector<char> exposed(size);
  std::fill_n(exposed.begin(), 30, 1);
  std::vector<int> daysIll(size), order;
  for (int ill = 1; ill > 0;) {
    random.permute(order, size);
    for (const int person : order) {
      if (!exposed[person] || ++daysIll[person] > kIllness) continue;
      for (const int other : contacts[person])
        if (random.chance(daily)) exposed[other] = 1;
    }
    ill = 0;
    for (int person = 0; person < size; ++person) ill += exposed[person] && daysIll[person] <= kIllness;
  }
  // The exact size is part of the model's work, but no part of this result.
  return exactSize(weights) > 0 ? double(std::ranges::count(exposed, 1)) / size : 0;
}

constexpr SizedCase kCases[] = {{"example-sugarscape", sugarscape}, {"example-epidemic", epidemicOnNetwork}};

}  // namespace

std::span<const SizedCase> exampleCases() { return kCases; }

}  // namespace baseline

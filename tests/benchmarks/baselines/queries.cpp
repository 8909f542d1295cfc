// Queries, searches of space, links and phases.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <unordered_map>

#include "tests/benchmarks/baselines/sized.hpp"

namespace baseline {
namespace {

constexpr int kSteps = 20, kSpatialSteps = 10;
using Masses = std::vector<double>;

Masses herd(int size) {
  Masses masses(size);
  for (int cow = 0; cow < size; ++cow) masses[cow] = double(scattered(cow + 1));
  return masses;
}

double sumOf(const Masses& masses) { return std::accumulate(masses.begin(), masses.end(), 0.0); }

/// The total over all steps of a question about one herd.
template <double (*ask)(Random&, const Masses&, int step)>
double ofHerd(Random& random, int size) {
  const Masses masses = herd(size);
  double total = 0;
  for (int step = 1; step <= kSteps; ++step) total += ask(random, masses, step);
  return total;
}

double countAndSum(Random& /*random*/, const Masses& masses, int step) {
  double sum = 0;
  for (const double mass : masses) sum += mass * step;
  return double(std::ranges::count_if(masses, [&](double mass) { return mass > step * 10'000; })) + sum;
}

double extremes(Random& /*random*/, const Masses& masses, int step) {
  double greatest = 0;
  for (const double mass : masses) greatest = std::max(greatest, mass * step);
  return greatest + std::ranges::min(masses, {}, [&](double mass) { return std::abs(mass - step * 999.1); });
}

double anyAndAll(Random& /*random*/, const Masses& masses, int step) {
  return std::ranges::all_of(masses, [&](double mass) { return mass > -step; }) &&
         std::ranges::none_of(masses, [&](double mass) { return mass < -step; });
}

double filtered(Random& /*random*/, const Masses& masses, int step) {
  std::vector<std::size_t> heavy;
  for (std::size_t cow = 0; cow < masses.size(); ++cow)
    if (masses[cow] > step * 10'000) heavy.push_back(cow);
  return double(heavy.size()) + masses[heavy.back()];
}

double medianAndSpread(Random& /*random*/, const Masses& masses, int step) {
  Masses values = masses;
  for (double& value : values) value *= step;
  const double mean = sumOf(values) / double(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return (*middle + *std::max_element(values.begin(), middle)) / 2 + std::sqrt(squares / double(values.size() - 1));
}

double sorted(Random& /*random*/, const Masses& masses, int step) {
  std::vector<int> cows(masses.size());
  std::iota(cows.begin(), cows.end(), 0);
  std::ranges::stable_sort(cows, {}, [&](int cow) { return masses[cow] * step; });
  return masses[cows[step - 1]];
}

double shuffled(Random& random, const Masses& masses, int /*step*/) {
  std::vector<int> cows;
  random.permute(cows, int(masses.size()));
  return masses[cows[0]];
}

double sampled(Random& random, const Masses& masses, int /*step*/) {
  std::vector<bool> taken(masses.size());
  double sum = 0;
  for (std::size_t left = masses.size() / 100; left > 0;) {
    const int cow = random.below(int(masses.size()));
    if (taken[cow]) continue;
    taken[cow] = true;
    sum += masses[cow];
    --left;
  }
  return sum;
}

double picked(Random& random, const Masses& masses, int /*step*/) {
  double sum = 0;
  for (std::size_t pick = 0; pick < masses.size(); ++pick) sum += masses[random.below(int(masses.size()))];
  return sum;
}

double pickedByWeight(Random& random, const Masses& masses, int /*step*/) {
  double left = random.uniform() * sumOf(masses);
  for (const double mass : masses)
    if ((left -= mass) < 0) return mass;
  return masses.back();
}

double found(Random& /*random*/, int size) {
  std::unordered_map<std::int64_t, double> masses;
  for (int cow = 1; cow <= size; ++cow) masses[scattered(cow)] = cow;
  double total = 0;
  for (int step = 1; step <= kSteps; ++step)
    for (int cow = 1; cow <= size; ++cow)
      if (const auto entry = masses.find(scattered(cow + step)); entry != masses.end()) total += entry->second;
  return total;
}

/// Birds on a square plane, one to a unit of area, in buckets.
class Sky {
 public:
  Sky(Random& random, int size, double width) : width_(width), across_(int(std::sqrt(size) / width) + 1) {
    buckets_.resize(std::size_t(across_) * across_);
    for (int bird = 0; bird < size; ++bird) {
      const Bird made{random.uniform() * std::sqrt(size), random.uniform() * std::sqrt(size), bird};
      birds_.push_back(made);
      buckets_[int(made.y / width) * across_ + int(made.x / width)].push_back(made);
    }
  }

  /// Gives the square of the distance to each other bird that is at most `rings` buckets away.
  void around(int bird, int rings, auto visit) const {
    const Bird& own = birds_[bird];
    const int column = int(own.x / width_), row = int(own.y / width_);
    for (int y = std::max(row - rings, 0); y <= std::min(row + rings, across_ - 1); ++y)
      for (int x = std::max(column - rings, 0); x <= std::min(column + rings, across_ - 1); ++x)
        for (const Bird& other : buckets_[y * across_ + x])
          if (other.number != bird) visit(std::pow(other.x - own.x, 2) + std::pow(other.y - own.y, 2));
  }

 private:
  struct Bird {
    double x, y;
    int number;
  };
  double width_;
  int across_;
  std::vector<Bird> birds_;
  std::vector<std::vector<Bird>> buckets_;
};

/// Gives each agent a turn in each step, in a new random order.
void takeTurns(Random& random, int size, int steps, auto turn) {
  std::vector<int> order;
  for (int step = 0; step < steps; ++step) {
    random.permute(order, size);
    for (const int agent : order) turn(agent);
  }
}

double within(Random& random, int size) {
  const Sky sky(random, size, 2);
  double total = 0;
  takeTurns(random, size, kSpatialSteps, [&](int bird) {
    sky.around(bird, 1, [&](double square) {
      if (square <= 4) total += std::sqrt(square);
    });
  });
  return total;
}

double nearest(Random& random, int size) {
  const Sky sky(random, size, 1);
  double total = 0;
  takeTurns(random, size, kSpatialSteps, [&](int bird) {
    double least = INFINITY;
    for (int rings = 1;; ++rings) {
      sky.around(bird, rings, [&](double square) { least = std::min(least, square); });
      if (least <= rings * rings) break;
    }
    total += std::sqrt(least);
  });
  return total;
}

double here(Random& random, int size) {
  std::vector<std::vector<int>> hares(size);
  std::vector<int> cells(size);
  for (int hare = 0; hare < size; ++hare) hares[cells[hare] = random.below(size)].push_back(hare);
  double total = 0;
  takeTurns(random, size, kSpatialSteps, [&](int hare) {
    for (const int other : hares[cells[hare]]) total += other != hare;
  });
  return total;
}

double neighbours(Random& random, int size) {
  const int width = size / 100;
  std::vector<double> heights(size);
  for (double& height : heights) height = random.uniform();
  std::vector<std::pair<int, int>> places(size);
  for (auto& place : places) place = {random.below(width), random.below(100)};
  const auto wrapped = [](int at, int count) { return at < 0 ? count - 1 : at == count ? 0 : at; };
  double total = 0;
  takeTurns(random, size, kSpatialSteps, [&](int hare) {
    int best = -1;
    for (int up = -1; up <= 1; ++up) {
      for (int across = -1; across <= 1; ++across) {
        const int cell = wrapped(places[hare].second + up, 100) * width + wrapped(places[hare].first + across, width);
        if ((up != 0 || across != 0) && (best < 0 || heights[cell] > heights[best])) best = cell;
      }
    }
    total += heights[best];
  });
  return total;
}

/// The last ten of the cells are the vacant ones.
double vacant(Random& random, int size) {
  std::vector<int> cells;
  random.permute(cells, size);
  std::int64_t total = 0;
  takeTurns(random, size - 10, kSpatialSteps, [&](int home) {
    std::swap(cells[home], cells[size - 1 - random.below(10)]);
    total += cells[home] % 100;
  });
  return double(total);
}

struct Road {
  int target;
  double minutes;
};

std::vector<std::vector<Road>> roadsOf(int towns) {
  std::vector<std::vector<Road>> roads(towns);
  for (int road = 1; road <= 4 * towns; ++road)
    roads[(road - 1) / 4].push_back({int(scattered(road) % towns), 1.0 + road % 9});
  return roads;
}

double successors(Random& /*random*/, int size) {
  const Masses sizes = herd(size);
  const auto roads = roadsOf(size);
  double total = 0;
  for (int step = 0; step < kSteps; ++step)
    for (const std::vector<Road>& outgoing : roads)
      for (const Road& road : outgoing) total += sizes[road.target];
  return total;
}

double paths(Random& /*random*/, int size) {
  const auto roads = roadsOf(size);
  double total = 0;
  for (int step = 1; step <= kSteps; ++step) {
    std::vector<double> costs(size, INFINITY);
    std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>> open;
    open.emplace(costs[step - 1] = 0, step - 1);
    while (!open.empty() && open.top().second != size - step - 1) {
      const auto [cost, town] = open.top();
      open.pop();
      if (cost > costs[town]) continue;
      for (const Road& road : roads[town])
        if (cost + road.minutes < costs[road.target])
          open.emplace(costs[road.target] = cost + road.minutes, road.target);
    }
    if (!open.empty()) total += open.top().first;
  }
  return total;
}

template <int passes>
double inOrder(Random& /*random*/, int size) {
  Masses masses = herd(size);
  for (int pass = 0; pass < passes; ++pass)
    for (double& mass : masses) mass = mass * 0.99 + 1;
  return sumOf(masses);
}

double inRandomOrder(Random& random, int size) {
  Masses masses = herd(size);
  takeTurns(random, size, kSteps, [&](int cow) { masses[cow] = masses[cow] * 0.99 + 1; });
  return sumOf(masses);
}

double sideBySide(Random& /*random*/, int size) {
  Masses masses = herd(size), ages(size);
  for (int step = 0; step < kSteps; ++step) {
    for (double& mass : masses) mass = mass * 0.99 + 1;
    for (double& age : ages) age += 1;
  }
  return sumOf(masses) + ages[size / 2] - kSteps;
}

double together(Random& /*random*/, int size) {
  Masses masses = herd(size), next(size);
  std::vector<int> friends(size);
  for (int cow = 0; cow < size; ++cow) friends[cow] = int(scattered(cow + 1) % size);
  for (int step = 0; step < kSteps; ++step) {
    for (int cow = 0; cow < size; ++cow) next[cow] = (masses[cow] + masses[friends[cow]]) / 2;
    masses.swap(next);
  }
  return sumOf(masses);
}

/// Lists of links at both ends, as the model has, in a tree whose order of creation already runs downstream.
double downAndUp(Random& /*random*/, int size) {
  std::vector<std::vector<int>> above(size), below(size);
  for (int reach = 1; reach < size; ++reach) {
    above[reach].push_back(int(scattered(reach + 1) % reach));
    below[above[reach][0]].push_back(reach);
  }
  std::vector<double> depths(size), flows(size);
  for (int step = 0; step < kSteps; ++step) {
    for (int reach = 0; reach < size; ++reach) {
      depths[reach] = 1;
      for (const int other : above[reach]) depths[reach] += depths[other];
    }
    for (int reach = size - 1; reach >= 0; --reach) {
      flows[reach] = depths[reach];
      for (const int other : below[reach]) flows[reach] += flows[other];
    }
  }
  return flows[0];
}

double birthsAndDeaths(Random& /*random*/, int size) {
  std::vector<std::int64_t> ages(size);
  for (int fly = 0; fly < size; ++fly) ages[fly] = scattered(fly + 1) % 4;
  for (int step = 0; step < kSteps; ++step) {
    for (int fly = 0; fly < size; ++fly)
      if (++ages[fly] > 3) ages.push_back(0);
    std::erase(ages, 4);
  }
  return std::accumulate(ages.begin(), ages.end(), 0.0);
}

double stereotypes(Random& /*random*/, int size) {
  Masses bills(size), powers(size);
  std::vector<char> heated(size);
  for (int step = 1; step <= kSteps; ++step) {
    for (int home = 0; home < size; ++home) {
      if (scattered(home + 1 + step) % 8 != 0) continue;
      heated[home] ^= 1;
      powers[home] = step;
    }
    for (int home = 0; home < size; ++home)
      if (heated[home]) bills[home] += powers[home];
  }
  return sumOf(bills);
}

constexpr SizedCase kCases[] = {
    {"query-count-sum", ofHerd<countAndSum>},
    {"query-extremes", ofHerd<extremes>},
    {"query-any-all", ofHerd<anyAndAll>},
    {"query-where", ofHerd<filtered>},
    {"query-median-sd", ofHerd<medianAndSpread>},
    {"query-sorted", ofHerd<sorted>},
    {"query-shuffled", ofHerd<shuffled>},
    {"query-sample", ofHerd<sampled>},
    {"query-pick", ofHerd<picked>},
    {"query-by-place", ofHerd<picked>},
    {"query-weighted-pick", ofHerd<pickedByWeight>},
    {"query-find", found},
    {"space-within", within},
    {"space-nearest", nearest},
    {"space-here", here},
    {"space-neighbours", neighbours},
    {"space-vacant", vacant},
    {"links-successors", successors},
    {"links-path", paths},
    {"phase-plain", inOrder<kSteps>},
    {"phase-shuffled", inRandomOrder},
    {"phase-repeat-every", inOrder<kSteps / 2 * 3>},
    {"phase-side-by-side", sideBySide},
    {"phase-together", together},
    {"phase-down-up", downAndUp},
    {"phase-births-deaths", birthsAndDeaths},
    {"phase-stereotypes", stereotypes},
};

}  // namespace

std::span<const SizedCase> queryCases() { return kCases; }

}  // namespace baseline

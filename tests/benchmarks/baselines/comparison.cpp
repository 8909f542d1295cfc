// The three models on which frameworks are compared.
#include <algorithm>
#include <cmath>

#include "tests/benchmarks/baselines/baseline.hpp"

namespace baseline {
namespace {

struct Animal {
  int x, y;
  double energy;  ///< Below zero once it is dead.
};

/// `eat` gives the energy that an animal gains in a cell.
template <class Eat>
void live(std::vector<Animal>& animals, Random& random, std::vector<int>& order, int size, double birth, Eat eat) {
  random.permute(order, int(animals.size()));
  for (const int index : order) {
    Animal& animal = animals[index];
    int direction = random.below(8);
    direction += direction >= 4;  // The middle of the nine is staying put.
    animal.x = std::clamp(animal.x + direction % 3 - 1, 0, size - 1);
    animal.y = std::clamp(animal.y + direction / 3 - 1, 0, size - 1);
    animal.energy += eat(animal.y * size + animal.x) - 1;
    if (animal.energy < 0 || !random.chance(birth)) continue;
    animal.energy /= 2;
    animals.push_back(Animal(animal));
  }
}

void bury(std::vector<Animal>& animals) {
  std::erase_if(animals, [](const Animal& animal) { return animal.energy < 0; });
}

struct Bird {
  double x, y, east, north;
};

/// Birds by square, where a square is at least as wide as they see.
class Sky {
 public:
  Sky(double extent, double sight) : extent_(extent), side_(int(extent / sight)), squares_(side_ * side_) {}

  std::vector<int>& squareOf(const Bird& bird) { return squares_[place(bird.y) * side_ + place(bird.x)]; }

  /// Visits the birds in nine squares, with the shift that brings each next to this bird.
  template <class Visit>
  void forEachNear(const Bird& bird, Visit visit) const {
    for (int row = place(bird.y) - 1, lastRow = row + 2; row <= lastRow; ++row) {
      for (int column = place(bird.x) - 1, lastColumn = column + 2; column <= lastColumn; ++column) {
        const int across = lapOf(column), up = lapOf(row);
        for (const int other : squares_[(row - up * side_) * side_ + column - across * side_])
          visit(other, across * extent_, up * extent_);
      }
    }
  }

 private:
  int place(double coordinate) const { return std::min(int(coordinate / extent_ * side_), side_ - 1); }
  int lapOf(int place) const { return (place >= side_) - (place < 0); }

  double extent_;
  int side_;
  std::vector<std::vector<int>> squares_;
};

}  // namespace

Probes wolfSheep(Random random, const WolfSheep& setting) {
  const int size = setting.size;
  std::vector<int> wait(size * size), order, firstHere(wait.size()), nextHere, prey;
  for (int& steps : wait) steps = random.chance(0.5) ? 0 : 1 + random.below(setting.regrowth);
  std::vector<Animal> sheep(setting.sheep), wolves(setting.wolves);
  for (Animal& one : sheep) one = {random.below(size), random.below(size), double(random.below(10))};
  for (Animal& one : wolves) one = {random.below(size), random.below(size), double(random.below(26))};
  const auto graze = [&] {
    live(sheep, random, order, size, setting.sheepBirth, [&](int cell) {
      if (wait[cell] != 0) return 0;
      wait[cell] = setting.regrowth + 1;
      return 5;
    });
    bury(sheep);
  };
  const auto hunt = [&] {
    std::ranges::fill(firstHere, -1);
    nextHere.clear();
    for (const Animal& one : sheep) nextHere.push_back(std::exchange(firstHere[one.y * size + one.x], nextHere.size()));
    live(wolves, random, order, size, setting.wolfBirth, [&](int cell) {
      prey.clear();
      for (int one = firstHere[cell]; one >= 0; one = nextHere[one])
        if (sheep[one].energy >= 0) prey.push_back(one);
      if (prey.empty()) return 0;
      sheep[prey[random.below(int(prey.size()))]].energy = -1;
      return 13;
    });
    bury(wolves);
    bury(sheep);
  };
  for (int step = 0; step < 100; ++step) {
    const bool sheepFirst = random.chance(0.5);
    if (sheepFirst) graze();
    hunt();
    if (!sheepFirst) graze();
    for (int& steps : wait) steps = std::max(steps - 1, 0);
  }
  return {{"sheep", sheep.size()}, {"wolves", wolves.size()}, {"grass", std::ranges::count(wait, 0)}};
}

Probes flocking(Random random, int count, double extent, double sight, int steps) {
  std::vector<Bird> birds(count);
  std::vector<int> order;
  Sky sky(extent, sight);
  for (int index = 0; index < count; ++index) {
    birds[index] = {extent * random.uniform(), extent * random.uniform(), 2 * random.uniform() - 1,
                    2 * random.uniform() - 1};
    sky.squareOf(birds[index]).push_back(index);
  }
  const auto wrapped = [&](double coordinate) {
    return coordinate + extent * ((coordinate < 0) - (coordinate >= extent));
  };
  for (int step = 0; step < steps; ++step) {
    random.permute(order, count);
    for (const int index : order) {
      Bird& bird = birds[index];
      double east = 0, north = 0;
      int mates = 0;
      sky.forEachNear(bird, [&](int other, double shiftX, double shiftY) {
        const Bird& mate = birds[other];
        const double dx = mate.x + shiftX - bird.x, dy = mate.y + shiftY - bird.y, squared = dx * dx + dy * dy;
        if (squared > sight * sight || other == index) return;
        const double pull = squared < 1 ? 0.03 - 0.015 : 0.03;
        east += pull * dx + 0.05 * mate.east;
        north += pull * dy + 0.05 * mate.north;
        ++mates;
      });
      east = bird.east + east / std::max(mates, 1);
      north = bird.north + north / std::max(mates, 1);
      const double speed = std::sqrt(east * east + north * north);
      std::vector<int>& before = sky.squareOf(bird);
      bird = {wrapped(bird.x + east / speed), wrapped(bird.y + north / speed), east / speed, north / speed};
      if (std::vector<int>& after = sky.squareOf(bird); &after != &before) {
        std::erase(before, index);
        after.push_back(index);
      }
    }
  }
  double east = 0, north = 0;
  for (const Bird& bird : birds) {
    east += bird.east;
    north += bird.north;
  }
  return {{"polarisation", std::hypot(east, north) / count}};
}

Probes schelling(Random random, int size, int households, int radius, int wanted) {
  // A margin of empty cells spares the tests for the edges. Households take the first places in `cells`.
  const int pitch = size + 2 * radius;
  std::vector<std::uint8_t> groups(pitch * pitch);
  std::vector<int> cells, order;
  random.permute(cells, size * size);
  for (int& cell : cells) cell = (cell / size + radius) * pitch + cell % size + radius;
  for (int household = 0; household < households; ++household) groups[cells[household]] = 1 + household % 2;
  int content = 0;
  for (int step = 0; step < 20; ++step) {
    content = 0;
    random.permute(order, households);
    for (const int household : order) {
      int& cell = cells[household];
      const std::uint8_t group = groups[cell];
      int alike = -1;
      for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx) alike += groups[cell + dy * pitch + dx] == group;
      content += alike >= wanted;
      if (alike >= wanted) continue;
      groups[cell] = 0;
      std::swap(cell, cells[households + random.below(size * size - households)]);
      groups[cell] = group;
    }
  }
  return {{"happy", double(content) / households}};
}

}  // namespace baseline

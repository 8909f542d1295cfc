#include "interp/runtime/attraction.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "interp/runtime/indexes.hpp"

namespace muster::runtime {
namespace {

struct Candidate {
  Word cell;  ///< Of the target.
  bool isCell;
  data::Point target;
  const data::Shape* shape;
  double worth, score;
  Word count;  ///< Of the sources that share its target and geometry.

  auto place() const { return std::tuple(cell, !isCell, target.x, target.y); }
  bool covers(data::Point point, Word itsCell) const {
    return (point.x == target.x && point.y == target.y) || (shape ? shape->contains(point) : isCell && cell == itsCell);
  }
  bool overlaps(const Candidate& other) const { return covers(other.target, other.cell) || other.covers(target, cell); }
};

struct Decision {
  std::vector<Candidate> spots, shapes;
  data::Point target;
};

thread_local Decision decision;

/// Sorts by cell, with the cell itself first, and makes one of those that lie on each other.
void mergeSpots(std::vector<Candidate>& spots) {
  const auto before = [](const Candidate& a, const Candidate& b) {
    return std::pair(a.place(), a.worth) < std::pair(b.place(), b.worth);
  };
  if (!std::is_sorted(spots.begin(), spots.end(), before)) std::sort(spots.begin(), spots.end(), before);
  std::size_t kept = 0;
  for (const Candidate& spot : spots) {
    if (kept == 0 || spots[kept - 1].place() != spot.place()) {
      spots[kept++] = spot;
    } else {
      spots[kept - 1].score = spots[kept - 1].worth += spot.worth;
      ++spots[kept - 1].count;
    }
  }
  spots.resize(kept);
}

void addToEachOther(Candidate& a, Candidate& b) {
  a.score += b.worth;
  b.score += a.worth;
}

/// Leaves them all in `spots`.
void score(Decision& own) {
  mergeSpots(own.spots);
  Candidate* cell = nullptr;
  for (Candidate& spot : own.spots) {
    if (spot.isCell) {
      cell = &spot;
    } else if (cell && cell->cell == spot.cell) {
      addToEachOther(*cell, spot);
    }
  }
  for (Candidate& shape : own.shapes) {
    for (Candidate& other : own.spots)
      if (shape.overlaps(other)) addToEachOther(shape, other);
    own.spots.push_back(shape);
  }
  own.shapes.clear();
}

}  // namespace

void addCandidate(Thread& thread, double x, double y, double worth, const data::Shape* shape, bool isCell) {
  if (!std::isfinite(worth)) throw Failure(kWorthIsNotFinite);
  (shape ? decision.shapes : decision.spots)
      .push_back({cellOf(thread.world->layout.geometry, {x, y}), isCell, {x, y}, shape, worth, worth, 1});
}

MoveDecision decideMove(Thread& thread, double x, double y, double stop) {
  Decision& own = decision;
  score(own);
  const Word cell = cellOf(thread.world->layout.geometry, {x, y});
  double staying = 0, best = -std::numeric_limits<double>::infinity();
  Word equals = 0;
  for (const Candidate& candidate : own.spots) {
    if (candidate.shape ? candidate.shape->contains({x, y}) : candidate.covers({x, y}, cell))
      staying += candidate.worth;
    if (candidate.score > best) equals = 0;
    best = std::max(best, candidate.score);
    if (candidate.score == best) equals += candidate.count;
  }
  const MoveDecision result = best >= stop     ? MoveDecision::Stop
                              : best > staying ? MoveDecision::Jump
                                               : MoveDecision::Nothing;
  Word chosen = result == MoveDecision::Jump ? thread.drawBelow(equals) : -1;
  for (auto candidate = own.spots.begin(); chosen >= 0; ++candidate) {
    if (candidate->score == best) chosen -= candidate->count;
    own.target = candidate->target;
  }
  own.spots.clear();
  return result;
}

Coordinates decidedTarget() { return {decision.target.x, decision.target.y}; }

bool isWeighingMove() { return !decision.spots.empty() || !decision.shapes.empty(); }

void abandonMove() { decision = {}; }

}  // namespace muster::runtime

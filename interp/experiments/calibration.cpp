#include "interp/experiments/calibration.hpp"

#include <nlopt.h>

#include <cmath>
#include <exception>
#include <memory>
#include <vector>

namespace muster::experiments {
namespace {

/// Whole values make many points alike, which cost nothing. A search that finds only those has ended.
constexpr int kMostFreeTries = 2000;

struct Search {
  const std::function<double(std::span<const double>)>& cost;
  const std::function<double()>& spent;
  std::vector<double> best;
  double least = HUGE_VAL, budget = 0;
  int freeTries = 0;
  nlopt_opt optimiser = nullptr;
  std::exception_ptr failure;

  static double evaluate(unsigned size, const double* point, double* /*gradient*/, void* context) {
    Search& self = *static_cast<Search*>(context);
    const double before = self.spent();
    double value = HUGE_VAL;
    if (self.failure || before >= self.budget || self.freeTries > kMostFreeTries) {
      nlopt_force_stop(self.optimiser);
      return value;
    }
    try {
      value = self.cost({point, size});
    } catch (...) {
      self.failure = std::current_exception();
    }
    self.freeTries = self.spent() == before ? self.freeTries + 1 : 0;
    if (value < self.least) self.best.assign(point, point + size);
    self.least = std::min(self.least, value);
    return value;
  }

  void run(nlopt_algorithm algorithm, double until) {
    const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> owned(nlopt_create(algorithm, best.size()),
                                                                       nlopt_destroy);
    optimiser = owned.get();
    budget = until;
    freeTries = 0;
    nlopt_set_min_objective(optimiser, evaluate, this);
    nlopt_set_lower_bounds1(optimiser, 0);
    nlopt_set_upper_bounds1(optimiser, 1);
    nlopt_set_initial_step1(optimiser, 0.02);
    nlopt_set_xtol_abs1(optimiser, 1e-12);
    std::vector<double> point = best;
    double value = 0;
    nlopt_optimize(optimiser, point.data(), &value);
    if (failure) std::rethrow_exception(failure);
  }
};

}  // namespace

void search(std::size_t dimensions, const std::function<double(std::span<const double>)>& cost,
            const std::function<double()>& spent) {
  Search search{cost, spent, std::vector(dimensions, 0.5)};
  search.run(NLOPT_GN_DIRECT_L, 0.5);
  search.run(NLOPT_LN_SBPLX, 1);
}

}  // namespace muster::experiments

// Sound primitives, for the tests of the catalogue.
#pragma once

#include <memory>
#include <muster/primitives.hpp>

namespace farm {

enum class Crop { wheat = 3, soy = 7 };
enum class Unused { never };

struct Account {
  MUSTER_ATTRIBUTE double balance = 0;  ///< In pesos.
  /// Takes money out.
  /// The balance may go below zero.
  MUSTER_ACTION virtual void pay(double amount) = 0;
  MUSTER_TEST bool inDebt() const noexcept { return balance < 0; }
  virtual ~Account() = default;
};

template <class Number>
struct Tally {
  MUSTER_FUNCTION auto total() const { return Number(); }
};

struct Secret;

/** Keeps cattle. */
class Producer : public Tally<int>, public Account {
 public:
  MUSTER_ACTION void pay(double amount) override;
  MUSTER_ATTRIBUTE const int founded = 1950;
  MUSTER_ACTION void mate(muster::Context& context, double share);
  MUSTER_ACTION void sow(std::optional<Crop> crop);
  void unmarked();
};

struct Sole {
  MUSTER_ATTRIBUTE int size = 0;
  std::vector<std::unique_ptr<int>> owned;
};

struct Needy {
  explicit Needy(int size);
  MUSTER_ATTRIBUTE int size;
};

MUSTER_ACTION void spread(std::span<const double> from, std::span<double> to, const Account& payer);

}  // namespace farm

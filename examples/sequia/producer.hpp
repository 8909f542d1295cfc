// What a cattle farmer can do. The diagrams in sequia.muster say when.
#pragma once

#include "range.hpp"

namespace sequia {

/// A farmer with a range, a herd and a bank account. Money is in US dollars.
class Producer : public Range {
 public:
  MUSTER_ATTRIBUTE double balance = 25'000;
  /// The livestock units a hectare that `destock` comes down to.
  MUSTER_ATTRIBUTE double stockingLimit = 1;
  /// Cattle on rented land.
  MUSTER_ATTRIBUTE double headsAway = 0;

  /// The balance is below zero.
  MUSTER_TEST bool inDebt() const { return balance < 0; }
  /// Some steers are a year and a half old, or older.
  MUSTER_TEST bool oldSteers() const;

  /// Takes this season's prices for a kg of each kind of animal, and of supplement.
  MUSTER_ACTION void quote(double calf, double weaned, double heifer, double steer, double cow, double lactating,
                           double supplement) {
    prices_ = {calf, weaned, heifer, steer, cow, lactating, supplement};
  }

  /// Rents 100 hectares more, and sends there a fifth of the cattle that are still at home.
  MUSTER_ACTION void rent();
  /// Gives up all rented land and brings the cattle home.
  MUSTER_ACTION void unrent();
  /// Buys a week of supplement for the lightest 30% of the cattle.
  MUSTER_ACTION void feed();
  /// Takes the calves from thin mothers, at $25 a calf.
  MUSTER_ACTION void weanEarly();
  /// Sells every steer.
  MUSTER_ACTION void sellSteers();
  /// Sells the cows that are eight years old or more.
  MUSTER_ACTION void sellOld();
  /// Once in a season, weans the calves that are old enough and sells half of them.
  MUSTER_ACTION void sellCalves();
  /// Sells the heaviest cows, up to a fifth of the herd's weight.
  MUSTER_ACTION void bigSale();
  /// While the stocking is over its limit, sells steers, then half of the weaned, then cows.
  MUSTER_ACTION void destock() { destockAbove(stockingLimit); }
  /// Like `destock`, but the young animals go as soon as the stocking is over 0.5.
  MUSTER_ACTION void crisisDestock() { destockAbove(0.5); }

 private:
  using Choice = bool (*)(const Cohort&);

  struct Prices {
    double calf, weaned, heifer, steer, cow, lactating, supplement;
  };

  double priceOf(Stage stage) const;
  void sell(Cohort& cohort, double share);
  void sellAll(Choice chosen, double share = 1);
  void sellHeaviest(Choice chosen, double livestockUnits);
  void destockAbove(double trigger);

  Prices prices_{};
  int calvesSoldIn_ = 0;
};

}  // namespace sequia

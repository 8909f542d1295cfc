// Lists, dictionaries, text and arithmetic with the standard library, and tables read and written with no checks.
#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <fstream>
#include <random>
#include <unordered_map>
#include <unordered_set>

#include "tests/benchmarks/baselines/sized.hpp"

namespace baseline {
namespace {

using Ints = std::vector<std::int64_t>;

Ints scatteredList(int size) {
  Ints list;
  for (int place = 1; place <= size; ++place) list.push_back(scattered(place));
  return list;
}

double appendAndIndex(Random& /*random*/, int size) {
  Ints list = scatteredList(size);
  for (int place = 1; place < size; ++place) list[place] = list[place - 1] - list[place];
  return double(list.back());
}

double mapJoinReverse(Random& /*random*/, int size) {
  const Ints list = scatteredList(size);
  Ints twice = list;
  twice.insert(twice.end(), list.begin(), list.end());
  return double(Ints(twice.rbegin(), twice.rend())[size / 3 - 1]);
}

double search(Random& /*random*/, int size) {
  const Ints list = scatteredList(size);
  double total = 0;
  for (int sought = 1; sought <= 100; ++sought) total += std::ranges::find(list, sought) != list.end();
  return total;
}

double smallLists(Random& /*random*/, int size) {
  double total = 0;
  for (int number = 1; number <= size; ++number) {
    Ints list{number, scattered(number)};
    list.push_back(number % 7);
    total += double(list[number % 3]);
  }
  return total;
}

double distinct(Random& /*random*/, int size) {
  std::unordered_set<std::int64_t> seen;
  Ints kept;
  for (const std::int64_t each : scatteredList(size))
    if (seen.insert(each % size).second) kept.push_back(each % size);
  return double(kept.size());
}

double numberKeys(Random& /*random*/, int size) {
  std::unordered_map<std::int64_t, std::int64_t> tally;
  for (int number = 1; number <= size; ++number) ++tally[scattered(number) % size];
  for (int key = 1; key <= size / 2; ++key) tally.erase(key);
  return double(tally.size());
}

double textKeys(Random& /*random*/, int size) {
  std::unordered_map<std::string, std::int64_t> tally;
  for (int number = 1; number <= size; ++number) ++tally[fmt::format("farm {}", scattered(number) % size)];
  return double(tally.size());
}

double appendText(Random& /*random*/, int size) {
  std::string diary;
  for (int day = 1; day <= size; ++day) diary += fmt::format("day {}; ", day);
  return diary.find(fmt::format("day {};", size)) != std::string::npos;
}

double formatText(Random& /*random*/, int size) {
  double total = 0;
  for (int cow = 1; cow <= size; ++cow)
    total +=
        fmt::format("cow {} weighs {} kg", cow, double(scattered(cow)) / 8 + 0.0625).find("77") != std::string::npos;
  return total;
}

double numberIn(std::string_view digits) {
  double number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

double splitAndJoin(Random& /*random*/, int size) {
  std::vector<std::string> parts;
  for (int number = 1; number <= size; ++number) parts.push_back(std::to_string(scattered(number)));
  const std::string line = fmt::to_string(fmt::join(parts, ","));
  std::vector<std::string> again;
  for (std::size_t begin = 0; begin < line.size(); begin += again.back().size() + 1)
    again.push_back(line.substr(begin, line.find(',', begin) - begin));
  double total = 0;
  for (const std::string& part : again) total += numberIn(part);
  return total;
}

template <double (*term)(double number, double size)>
double series(Random& /*random*/, int size) {
  double total = 0;
  for (int number = 1; number <= size; ++number) total += term(number, size);
  return total;
}

double expAndLog(double number, double size) { return std::exp(-number / size) + std::log(number); }
double power(double number, double size) { return std::pow(number, 0.3 + number / size); }
double angles(double number, double size) {
  return std::sin(number / size) + std::cos(3 * number / size) + std::atan2(number, size);
}

double draws(Random& random, int size) {
  std::mt19937_64 engine(random.bits());
  std::normal_distribution<> normal;
  std::exponential_distribution<> exponential(0.5);
  std::poisson_distribution<> poisson(4);
  std::binomial_distribution<> binomial(20, 0.3);
  std::gamma_distribution<> gamma(2, 1);
  double total = 0;
  for (int draw = 0; draw < size; ++draw)
    total += normal(engine) + exponential(engine) + poisson(engine) + binomial(engine) + gamma(engine);
  return total;
}

double dates(Random& /*random*/, int size) {
  using namespace std::chrono;
  double total = 0;
  for (int number = 1; number <= size; ++number) {
    const year_month_day date(sys_days(2000y / January / 1) + days(number % 50'000));
    total += int(date.year()) + unsigned(date.month()) + unsigned(date.day());
  }
  return total;
}

/// Keeps the name and the value of each row of `table.csv`.
double readTable(Random& /*random*/, int /*size*/) {
  std::ifstream file("table.csv");
  std::vector<std::pair<std::string, double>> rows;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    const std::size_t comma = line.find(',');
    rows.emplace_back(line.substr(0, comma), numberIn(std::string_view(line).substr(comma + 1)));
  }
  return double(rows.size());
}

/// Rows of two counts and two random reals.
template <bool printed>
double writeTable(Random& random, int size) {
  auto file = fmt::output_file(printed ? "/dev/stdout" : "written.csv");
  for (int row = 0; row < size; ++row) file.print("{},{},{},{}\n", row / 1000, row, random.uniform(), random.uniform());
  return size;
}

constexpr SizedCase kCases[] = {
    {"list-append-index", appendAndIndex},
    {"list-map-join-reverse", mapJoinReverse},
    {"list-search", search},
    {"list-small", smallLists},
    {"list-distinct", distinct},
    {"dictionary-numbers", numberKeys},
    {"dictionary-texts", textKeys},
    {"text-append", appendText},
    {"text-format", formatText},
    {"text-split-join", splitAndJoin},
    {"maths-exp-ln", series<expAndLog>},
    {"maths-power", series<power>},
    {"maths-angles", series<angles>},
    {"maths-draws", draws},
    {"maths-dates", dates},
    {"read-table", readTable},
    {"write-table", writeTable<false>},
    {"print-table", writeTable<true>},
};

}  // namespace

std::span<const SizedCase> valueCases() { return kCases; }

}  // namespace baseline

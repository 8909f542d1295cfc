// A coherent state machine of random shape, for property tests.
#pragma once

#include <fmt/core.h>

#include <random>
#include <string>
#include <vector>

namespace muster::test {

/// Its states are `NAME_0`, `NAME_1`... With `logs` each entry, do and exit writes a line such as `7 enter m_2`.
class RandomMachine {
 public:
  static constexpr int kTop = -1;

  RandomMachine(std::mt19937& random, std::string name, bool logs = false)
      : random_(random), name_(std::move(name)), logs_(logs) {
    for (int state = 0, count = 2 + below(8); state < count; ++state)
      parents_.push_back(below(2) == 0 ? kTop : below(state + 1) - 1);
    text_ = fmt::format("states {} {}{{\n", name_, below(3) == 0 ? "at random " : "");
    writeLevel(kTop);
    text_ += "}\n";
  }

  const std::string& text() const { return text_; }
  /// By the number in each state's name.
  const std::vector<int>& parents() const { return parents_; }

 private:
  int below(int limit) { return int(random_() % unsigned(limit)); }
  std::string nameOf(int state) const { return fmt::format("{}_{}", name_, state); }
  std::string anyState() { return nameOf(below(int(parents_.size()))); }

  std::vector<int> childrenOf(int parent) const {
    std::vector<int> children;
    for (int state = 0; state < int(parents_.size()); ++state)
      if (parents_[state] == parent) children.push_back(state);
    return children;
  }

  /// The first state of each level lasts, and no instant state leads to itself for certain, so every turn ends.
  void writeLevel(int parent) {
    const std::vector<int> children = childrenOf(parent);
    text_ += fmt::format("start -> {}\n", nameOf(children.front()));
    if (below(4) == 0) text_ += fmt::format("any -[chance(0.05)]-> {}\n", anyState());
    if (parent != kTop || below(4) == 0)
      text_ += fmt::format("{} -[chance({})]-> end\n", nameOf(children.back()), parent == kTop ? 0.05 : 0.4);
    for (const int state : children) {
      const std::string name = nameOf(state);
      const bool composite = !childrenOf(state).empty(),
                 instant = !composite && state != children.front() && below(3) == 0;
      text_ += fmt::format("{}state {} {{\n", instant ? "instant " : "", name);
      if (logs_)
        text_ += fmt::format(
            "entry log \"{{id}} enter {0}\"\ndo log \"{{id}} do {0}\"\nexit log \"{{id}} leave {0}\"\n", name);
      if (composite) writeLevel(state);
      text_ += "}\n";
      for (int rules = 1 + below(2); rules > 0; --rules) {
        const std::string guard = below(3) == 0 && !composite ? fmt::format("after {} steps", 1 + below(3))
                                  : composite                 ? "chance(0.1)"
                                                              : "chance(0.3)";
        text_ += fmt::format("{} -[{}]-> {}{}\n", name, guard, anyState(),
                             logs_ && below(2) == 0 ? fmt::format(" : log \"{{id}} effect {}\"", name) : "");
      }
      if (instant) text_ += fmt::format("{} -[else]-> {}\n", name, nameOf(children.front()));
      if (composite && below(4) > 0) text_ += fmt::format("{} -> {}\n", name, anyState());
    }
  }

  std::mt19937& random_;
  std::string name_;
  bool logs_;
  std::vector<int> parents_;
  std::string text_;
};

}  // namespace muster::test

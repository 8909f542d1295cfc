// A state machine of random shape, for property tests.
#pragma once

#include <fmt/core.h>

#include <random>
#include <string>
#include <vector>

namespace muster::test {

/// It is named `m`. Its rules cross any borders, and may lead into or out of the state that they leave.
class RandomMachine {
 public:
  static constexpr int kTop = -1;

  explicit RandomMachine(std::mt19937& random) : random_(random) {
    for (int state = 0, count = 2 + below(8); state < count; ++state)
      parents_.push_back(below(2) == 0 ? kTop : below(state + 1) - 1);
    text_ = fmt::format("states m {}{{\n", below(3) == 0 ? "at random " : "");
    writeLevel(kTop);
    text_ += "}\n";
  }

  const std::string& text() const { return text_; }

 private:
  int below(int limit) { return int(random_() % unsigned(limit)); }
  std::string nameOf(int state) const { return fmt::format("s{}", state); }
  std::string anyState() { return nameOf(below(int(parents_.size()))); }

  std::vector<int> childrenOf(int parent) const {
    std::vector<int> children;
    for (int state = 0; state < int(parents_.size()); ++state)
      if (parents_[state] == parent) children.push_back(state);
    return children;
  }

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
      if (composite) writeLevel(state);
      text_ += "}\n";
      for (int rules = 1 + below(2); rules > 0; --rules) {
        const std::string guard = below(3) == 0 && !composite ? fmt::format("after {} steps", 1 + below(3))
                                  : composite                 ? "chance(0.1)"
                                                              : "chance(0.3)";
        text_ += fmt::format("{} -[{}]-> {}{}\n", name, guard, anyState(), below(2) == 0 ? " : log \"fired\"" : "");
      }
      if (instant) text_ += fmt::format("{} -[else]-> {}\n", name, nameOf(children.front()));
      if (composite && below(4) > 0) text_ += fmt::format("{} -> {}\n", name, anyState());
    }
  }

  std::mt19937& random_;
  std::vector<int> parents_;
  std::string text_;
};

}  // namespace muster::test

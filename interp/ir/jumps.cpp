// Jump threading, and the tidying of jumps and labels.
#include <utility>

#include "interp/ir/inspect.hpp"
#include "interp/ir/transforms.hpp"

namespace muster::ir {
namespace {

/// For each label, the position of the first instruction after it that is not a label.
std::vector<std::uint32_t> findLandings(const Function& function) {
  std::vector<std::uint32_t> landings(function.labelCount);
  std::uint32_t landing = 0;
  for (std::uint32_t position = function.code.size(); position-- > 0;) {
    const Instruction& instruction = function.code[position];
    if (instruction.op == Op::Label) {
      landings[instruction.target] = landing;
    } else {
      landing = position;
    }
  }
  return landings;
}

/// Turns each test of a constant into a jump, or into nothing.
void foldTests(Function& function) {
  for (Instruction& test : function.code) {
    if ((!isBranch(test.op) && test.op != Op::Switch) || !test.operands[0].constant) continue;
    const std::uint64_t value = test.operands[0].bits;
    if (test.op == Op::Switch) {
      test = makeJump(test.labels[std::min<std::uint64_t>(value, test.labels.size() - 1)]);
    } else if ((value != 0) == (test.op == Op::JumpIf)) {
      test = makeJump(test.target);
    } else {
      markRemoved(test);
    }
  }
  sweep(function);
}

/// Where a truth value is set and control then goes forward to a test of it, makes the test on the spot. It can then
/// be folded, or fused with the comparison.
void advanceTests(Function& function) {
  const std::vector<std::uint32_t> landings = findLandings(function);
  std::vector<Instruction> old = std::exchange(function.code, {});
  function.code.reserve(old.size() + old.size() / 8);
  std::vector<Label> labelAfter(old.size(), kNone);
  for (std::uint32_t position = 0; position < old.size(); ++position) {
    const Instruction& exit = old[position];
    const bool leaves = exit.op == Op::Jump || exit.op == Op::Label;
    const std::uint32_t landing = leaves ? landings[exit.target] : 0;
    const Instruction* setter = function.code.empty() ? nullptr : &function.code.back();
    if (landing > position && isBranch(old[landing].op) && setter && setter->results.size() == 1 &&
        isRegister(old[landing].operands[0], setter->results[0])) {
      Instruction test = old[landing];
      if (setter->op == Op::Copy) test.operands[0] = setter->operands[0];
      if (labelAfter[landing] == kNone) labelAfter[landing] = function.labelCount++;
      function.code.push_back(std::move(test));
      function.code.push_back(makeJump(labelAfter[landing]));
    }
    function.code.push_back(std::move(old[position]));
    if (labelAfter[position] != kNone) function.code.push_back(makeLabel(labelAfter[position]));
  }
}

/// Retargets jumps to jumps, and gives labels that stand together one name.
void skipJumps(Function& function) {
  constexpr int kMostHops = 16;  // A cycle of jumps has no end.
  const std::vector<std::uint32_t> landings = findLandings(function);
  for (Instruction& instruction : function.code) {
    forEachTarget(instruction, [&](Label& label) {
      for (int hop = 0; hop < kMostHops && function.code[landings[label]].op == Op::Jump; ++hop)
        label = function.code[landings[label]].target;
      label = function.code[landings[label] - 1].target;
    });
  }
}

/// Removes the code that cannot be reached, and the labels that nothing jumps to.
void removeUnreachable(Function& function) {
  std::vector<Instruction>& code = function.code;
  const std::vector<std::uint32_t> landings = findLandings(function);
  std::vector<bool> reached(code.size()), used(function.labelCount);
  for (std::vector<std::uint32_t> pending{0}; !pending.empty();) {
    std::uint32_t position = pending.back();
    pending.pop_back();
    for (; !reached[position]; ++position) {
      reached[position] = true;
      forEachTarget(code[position], [&](Label label) {
        used[label] = true;
        pending.push_back(landings[label]);
      });
      if (neverFallsThrough(code[position].op)) break;
    }
  }
  for (std::uint32_t position = 0; position < code.size(); ++position)
    if (code[position].op == Op::Label ? !used[code[position].target] : !reached[position]) markRemoved(code[position]);
  sweep(function);
}

/// Removes a jump to the next instruction, and inverts a test that only skips a jump.
void fallThrough(Function& function) {
  std::vector<Instruction>& code = function.code;
  const std::vector<std::uint32_t> landings = findLandings(function);
  const auto goesToNext = [&](const Instruction& jump, std::uint32_t position) {
    return position + 1 < code.size() && code[position + 1].op == Op::Label &&
           landings[code[position + 1].target] == landings[jump.target];
  };
  for (std::uint32_t position = 0; position < code.size(); ++position) {
    Instruction& jump = code[position];
    if (jump.op != Op::Jump && !isBranch(jump.op)) continue;
    if (goesToNext(jump, position)) {
      markRemoved(jump);
    } else if (isBranch(jump.op) && !jump.rare && code[position + 1].op == Op::Jump && goesToNext(jump, position + 1)) {
      jump.op = oppositeOf(jump.op);
      jump.target = code[position + 1].target;
      markRemoved(code[position + 1]);
    }
  }
  sweep(function);
}

}  // namespace

void threadJumps(Program& program) {
  for (Function& function : program.functions) {
    if (function.code.empty()) continue;
    foldTests(function);
    skipJumps(function);
    removeUnreachable(function);
    advanceTests(function);
    foldTests(function);
    skipJumps(function);
    removeUnreachable(function);
    fallThrough(function);
    removeUnreachable(function);
  }
}

}  // namespace muster::ir

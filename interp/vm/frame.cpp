#include "interp/vm/frame.hpp"

#include <queue>

#include "interp/ir/inspect.hpp"

namespace muster::vm {
namespace {

using ir::kNone;

struct Interval {
  std::uint32_t first = kNone, last = 0;
};

/// For each position, the run of overlapping loops that it lies in, or itself. No jump leads back out of one.
std::vector<Interval> findLoops(const ir::Function& function) {
  const std::uint32_t size = function.code.size();
  std::vector<std::uint32_t> labelPositions(function.labelCount, kNone), loopEnds(size);
  for (std::uint32_t position = 0; position < size; ++position) {
    const ir::Instruction& instruction = function.code[position];
    if (instruction.op == ir::Op::Label) labelPositions[instruction.target] = position;
    ir::forEachTarget(instruction, [&](ir::Label label) {
      if (labelPositions[label] != kNone) loopEnds[labelPositions[label]] = position;
    });
  }
  std::vector<Interval> loops(size);
  for (std::uint32_t first = 0; first < size;) {
    std::uint32_t last = first;
    for (std::uint32_t position = first; position <= last; ++position) last = std::max(last, loopEnds[position]);
    std::fill(loops.begin() + first, loops.begin() + last + 1, Interval{first, last});
    first = last + 1;
  }
  return loops;
}

std::vector<Interval> findLifetimes(const ir::Function& function) {
  std::vector<Interval> lifetimes(function.registers.size());
  // A register is local if it is written first and then used with no label in between.
  std::vector<bool> local(lifetimes.size(), true);
  for (ir::Register reg = 0; reg < ir::kFirstParameter + function.parameterCount; ++reg) lifetimes[reg].first = 0;
  std::uint32_t afterLabel = 0;
  for (std::uint32_t position = 0; position < function.code.size(); ++position) {
    const ir::Instruction& instruction = function.code[position];
    if (instruction.op == ir::Op::Label) afterLabel = position + 1;
    const auto touch = [&](ir::Register reg, bool reads) {
      Interval& lifetime = lifetimes[reg];
      if (lifetime.first == kNone ? reads : lifetime.first < afterLabel) local[reg] = false;
      lifetime = {std::min(lifetime.first, position), position};
    };
    for (const ir::Operand& operand : instruction.operands)
      if (!operand.constant) touch(operand.bits, true);
    for (const ir::Register result : instruction.results) touch(result, false);
  }
  const std::vector<Interval> loops = findLoops(function);
  for (ir::Register reg = 0; reg < lifetimes.size(); ++reg)
    if (!local[reg]) lifetimes[reg] = {loops[lifetimes[reg].first].first, loops[lifetimes[reg].last].last};
  return lifetimes;
}

}  // namespace

FrameLayout layOutFrame(const ir::Function& function) {
  const std::vector<Interval> lifetimes = findLifetimes(function);
  std::vector<ir::Register> byStart;
  for (ir::Register reg = ir::kFirstParameter; reg < lifetimes.size(); ++reg)
    if (lifetimes[reg].first != kNone) byStart.push_back(reg);
  std::ranges::sort(byStart, {}, [&](ir::Register reg) { return lifetimes[reg].first; });

  constexpr std::int32_t kWord = sizeof(ir::Word);
  FrameLayout layout{std::vector<std::int32_t>(lifetimes.size()), ir::kFirstParameter * kWord};
  layout.offsets[ir::kThread] = ir::kThread * kWord;
  using Place = std::pair<std::uint32_t, std::int32_t>;  // Until when it is taken, and its offset.
  std::priority_queue<Place, std::vector<Place>, std::greater<>> scalars, lanes;
  for (const ir::Register reg : byStart) {
    const bool wide = ir::isLanes(function.registers[reg]);
    auto& places = wide ? lanes : scalars;
    if (!places.empty() && places.top().first < lifetimes[reg].first) {
      layout.offsets[reg] = places.top().second;
      places.pop();
    } else {
      const std::int32_t size = wide ? ir::kLanes * kWord : kWord;
      layout.offsets[reg] = alignedUp(layout.bytes, size);
      layout.bytes = layout.offsets[reg] + size;
    }
    places.emplace(lifetimes[reg].last, layout.offsets[reg]);
  }
  return layout;
}

}  // namespace muster::vm

#include "interp/ir/flow.hpp"

namespace muster::ir {
namespace {

void findBlocks(const Function& function, Flow& flow) {
  std::vector<Block>& blocks = flow.blocks;
  blocks.emplace_back();
  flow.blockOfLabel.assign(function.labelCount, kNone);
  for (std::uint32_t position = 0; position < function.code.size(); ++position) {
    const Instruction& instruction = function.code[position];
    if (instruction.op == Op::Label || (position > 0 && endsBlock(function.code[position - 1].op)))
      blocks.push_back({.begin = position});
    if (instruction.op == Op::Label) flow.blockOfLabel[instruction.target] = blocks.size() - 1;
    blocks.back().end = position + 1;
  }
  for (BlockId id = 0; id < blocks.size(); ++id) {
    Block& block = blocks[id];
    const Instruction* last = block.end > 0 ? &function.code[block.end - 1] : nullptr;
    if (last) forEachTarget(*last, [&](Label label) { block.successors.push_back(flow.blockOfLabel[label]); });
    if (!last || !neverFallsThrough(last->op)) block.successors.push_back(id + 1);
  }
}

void findOrder(Flow& flow) {
  std::vector<std::pair<BlockId, std::uint32_t>> path{{0, 0}};
  while (!path.empty()) {
    const BlockId id = path.back().first;
    const std::uint32_t edge = path.back().second++;
    if (edge == flow.blocks[id].successors.size()) {
      flow.order.push_back(id);
      path.pop_back();
      continue;
    }
    const BlockId next = flow.blocks[id].successors[edge];
    if (flow.blocks[next].predecessors.empty()) path.emplace_back(next, 0);
    flow.blocks[next].predecessors.push_back(id);
  }
  std::ranges::reverse(flow.order);
  for (std::uint32_t rank = 0; rank < flow.order.size(); ++rank) flow.blocks[flow.order[rank]].rank = rank;
}

/// Cooper, Harvey and Kennedy's iteration. Meeting the deepest predecessors first keeps a long chain of tests linear.
void findDominators(Flow& flow) {
  std::vector<Block>& blocks = flow.blocks;
  const auto meet = [&](BlockId first, BlockId second) {
    while (first != second) {
      BlockId& later = blocks[first].rank > blocks[second].rank ? first : second;
      later = blocks[later].dominator;
    }
    return first;
  };
  for (BlockId id = 1; id < blocks.size(); ++id) {
    blocks[id].dominator = kNone;
    std::ranges::sort(blocks[id].predecessors, [&](BlockId a, BlockId b) { return blocks[a].rank > blocks[b].rank; });
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (std::uint32_t rank = 1; rank < flow.order.size(); ++rank) {
      Block& block = blocks[flow.order[rank]];
      BlockId dominator = kNone;
      for (const BlockId from : block.predecessors)
        if (blocks[from].dominator != kNone) dominator = dominator == kNone ? from : meet(dominator, from);
      changed |= dominator != block.dominator;
      block.dominator = dominator;
    }
  }
}

void numberTree(Flow& flow) {
  std::vector<std::uint32_t> sizes(flow.blocks.size(), 1);
  for (std::size_t rank = flow.order.size() - 1; rank > 0; --rank)
    sizes[flow.blocks[flow.order[rank]].dominator] += sizes[flow.order[rank]];
  flow.tree.resize(flow.order.size());
  // `treeEnd` grows as the children take their places.
  for (const BlockId id : flow.order) {
    Block& block = flow.blocks[id];
    if (id != 0) {
      block.treeBegin = flow.blocks[block.dominator].treeEnd;
      flow.blocks[block.dominator].treeEnd += sizes[id];
    }
    block.treeEnd = block.treeBegin + 1;
    flow.tree[block.treeBegin] = id;
  }
}

}  // namespace

Flow::Flow(const Function& function) {
  findBlocks(function, *this);
  findOrder(*this);
  findDominators(*this);
  numberTree(*this);
}

std::vector<bool> findSingleValued(const Function& function, const Flow& flow) {
  std::vector<bool> single(function.registers.size(), true);
  std::vector<BlockId> writtenIn(function.registers.size(), kNone);
  std::fill_n(writtenIn.begin(), kFirstParameter + function.parameterCount, 0);
  for (const BlockId id : flow.order) {
    for (std::uint32_t position = flow.blocks[id].begin; position < flow.blocks[id].end; ++position) {
      const Instruction& instruction = function.code[position];
      for (const Operand& operand : instruction.operands)
        if (!operand.constant && (writtenIn[operand.bits] == kNone || !flow.dominates(writtenIn[operand.bits], id)))
          single[operand.bits] = false;
      for (const Register result : instruction.results) {
        if (writtenIn[result] != kNone) single[result] = false;
        writtenIn[result] = id;
      }
    }
  }
  return single;
}

}  // namespace muster::ir

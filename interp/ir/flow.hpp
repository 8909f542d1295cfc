// A function's basic blocks and their dominators. It describes the code as it was when it was made.
#pragma once

#include "interp/ir/inspect.hpp"

namespace muster::ir {

using BlockId = std::uint32_t;

struct Block {
  std::uint32_t begin = 0, end = 0;   ///< Positions in the code.
  std::vector<BlockId> successors;    ///< Jumps first, and then the next block if it falls through.
  std::vector<BlockId> predecessors;  ///< Reachable ones, once for each edge.
  std::uint32_t rank = kNone;         ///< Its place in `Flow::order`; kNone if it cannot be reached.
  BlockId dominator = 0;
  std::uint32_t treeBegin = 0, treeEnd = 0;  ///< Where it and the blocks that it dominates lie in `Flow::tree`.
};

struct Flow {
  explicit Flow(const Function& function);

  bool dominates(BlockId first, BlockId second) const {
    return blocks[first].treeBegin <= blocks[second].treeBegin && blocks[second].treeBegin < blocks[first].treeEnd;
  }

  /// In the order of the code. Nothing jumps to the first, which may be empty.
  std::vector<Block> blocks;
  std::vector<BlockId> blockOfLabel;
  std::vector<BlockId> order;  ///< The reachable blocks in reverse postorder.
  std::vector<BlockId> tree;   ///< The same in preorder of the dominator tree.
};

/// The registers that are written once, at a place that dominates every read, as in SSA form. A parameter is written
/// on entry.
std::vector<bool> findSingleValued(const Function& function, const Flow& flow);

}  // namespace muster::ir

// Who calls whom, and what memory a call may change.
#pragma once

#include "interp/ir/inspect.hpp"

namespace muster::ir {

struct CallGraph {
  explicit CallGraph(const Program& program);

  std::vector<FunctionId> bottomUp;  ///< Callees come before their callers, except within a cycle.
  std::vector<std::uint32_t> cycle;  ///< The same number for functions that can reach each other.
  std::vector<bool> recursive;
  std::vector<std::uint32_t> callCount;  ///< How many instructions call each function.
};

class Effects {
 public:
  /// Stands for all regions that are not invariant.
  static constexpr RegionId kEverything = kNone;

  explicit Effects(const Program& program);

  /// Visits each region that an instruction may change, or kEverything.
  template <class Visit>
  void forEachWritten(const Instruction& instruction, Visit visit) const {
    if (instruction.op == Op::Store) {
      visit(instruction.region);
    } else if (instruction.op == Op::Call) {
      for (const RegionId region : written_[instruction.target]) visit(region);
    } else if (instruction.op == Op::CallHost && !instruction.readOnly) {
      visit(kEverything);
    } else if (instruction.op == Op::CallHost) {
      for (const RegionId region : threadRegions_) visit(region);
    }
  }

 private:
  std::vector<std::vector<RegionId>> written_;  ///< By each function and its callees.
  std::vector<RegionId> threadRegions_;
};

}  // namespace muster::ir

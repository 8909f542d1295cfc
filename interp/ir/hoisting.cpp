// Moves what does not change out of loops.
#include <utility>

#include "interp/ir/calls.hpp"
#include "interp/ir/flow.hpp"
#include "interp/ir/transforms.hpp"

namespace muster::ir {
namespace {

/// Whether an instruction does no harm where it would not have run.
bool canSpeculate(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  switch (instruction.op) {
    case Op::Load: return isFixedAddress(operands[0]) && operands[1].constant;
    case Op::Divide:
    case Op::Remainder: return isReal(operands[1].type) || (operands[1].constant && operands[1].bits > 0);
    default: return isPure(instruction.op) && !isRemoved(instruction);
  }
}

class Hoister {
 public:
  /// `regionChangesIn` is scratch space that all functions share, and `loop` numbers the loops of them all.
  Hoister(const Program& program, const Effects& effects, Function& function,
          std::vector<std::uint32_t>& regionChangesIn, std::uint32_t& loop)
      : program_(program), effects_(effects), function_(function), regionChangesIn_(regionChangesIn), loop_(loop) {}

  void run() {
    // Outer loops come first, so an instruction moves once, as far as it can.
    for (const BlockId header : flow_.order) {
      const std::vector<BlockId>& sources = flow_.blocks[header].predecessors;
      const auto entries = std::ranges::count_if(sources, [&](BlockId from) { return !flow_.dominates(header, from); });
      if (entries == 1 && sources.size() > 1) hoistFrom(findLoop(header));
    }
    std::vector<Instruction> old = std::exchange(function_.code, {});
    function_.code.reserve(old.size());
    for (BlockId id = 0; id < flow_.blocks.size(); ++id) {
      const Block& block = flow_.blocks[id];
      const std::uint32_t exit = block.end - (block.end > 0 && endsBlock(old[block.end - 1].op));
      const auto append = std::back_inserter(function_.code);
      std::move(old.begin() + block.begin, old.begin() + exit, append);
      std::ranges::move(arrivals_[id], append);
      std::move(old.begin() + exit, old.begin() + block.end, append);
    }
    sweep(function_);
  }

 private:
  /// The blocks of the loop, the header first, in an order in which a value is written before it is read.
  std::vector<BlockId> findLoop(BlockId header) {
    std::vector<BlockId> body{header};
    loopOf_[header] = ++loop_;
    for (std::size_t next = 0; next < body.size(); ++next) {
      for (const BlockId from : flow_.blocks[body[next]].predecessors) {
        if (loopOf_[from] == loop_ || !flow_.dominates(header, from)) continue;
        loopOf_[from] = loop_;
        body.push_back(from);
      }
    }
    std::ranges::sort(body, {}, [&](BlockId id) { return flow_.blocks[id].rank; });
    return body;
  }

  template <class Visit>
  void forEachInstruction(const std::vector<BlockId>& body, Visit visit) {
    for (const BlockId id : body)
      for (std::uint32_t position = flow_.blocks[id].begin; position < flow_.blocks[id].end; ++position)
        visit(function_.code[position]);
  }

  void hoistFrom(const std::vector<BlockId>& body) {
    bool everythingChanges = false;
    forEachInstruction(body, [&](const Instruction& instruction) {
      for (const Register result : instruction.results) registerChangesIn_[result] = loop_;
      effects_.forEachWritten(instruction, [&](RegionId region) {
        if (region == Effects::kEverything)
          everythingChanges = true;
        else
          regionChangesIn_[region] = loop_;
      });
    });
    const auto changes = [&](const Operand& operand) {
      return !operand.constant && registerChangesIn_[operand.bits] == loop_;
    };
    // A check may move too, if the loop is sure to begin with it.
    const Block& before = flow_.blocks[flow_.blocks[body[0]].dominator];
    bool comesFirst = before.successors.size() == 1;
    forEachInstruction(body, [&](Instruction& instruction) {
      const bool moves = (canSpeculate(instruction) || (comesFirst && isChecked(instruction.op))) &&
                         singleValued_[instruction.results[0]] && std::ranges::none_of(instruction.operands, changes);
      comesFirst &= moves || isPure(instruction.op) || instruction.op == Op::Label;
      if (!moves) return;
      if (instruction.op == Op::Load && !program_.regions[instruction.region].invariant &&
          (everythingChanges || regionChangesIn_[instruction.region] == loop_))
        return;
      registerChangesIn_[instruction.results[0]] = 0;
      arrivals_[flow_.blocks[body[0]].dominator].push_back(std::move(instruction));
      markRemoved(instruction);
    });
  }

  const Program& program_;
  const Effects& effects_;
  Function& function_;
  std::vector<std::uint32_t>& regionChangesIn_;
  std::uint32_t& loop_;
  const Flow flow_{function_};
  const std::vector<bool> singleValued_ = findSingleValued(function_, flow_);
  std::vector<std::uint32_t> loopOf_ = std::vector<std::uint32_t>(flow_.blocks.size());
  std::vector<std::uint32_t> registerChangesIn_ = std::vector<std::uint32_t>(function_.registers.size());
  std::vector<std::vector<Instruction>> arrivals_{flow_.blocks.size()};
};

}  // namespace

void hoistInvariants(Program& program) {
  const Effects effects(program);
  std::vector<std::uint32_t> regionChangesIn(program.regions.size());
  std::uint32_t loop = 0;
  for (Function& function : program.functions)
    if (!function.code.empty()) Hoister(program, effects, function, regionChangesIn, loop).run();
}

}  // namespace muster::ir

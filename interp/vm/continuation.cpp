#include "interp/vm/continuation.hpp"

#include "interp/ir/inspect.hpp"
#include "interp/ir/transforms.hpp"
#include "interp/vm/frame.hpp"

namespace muster::vm {
namespace {

using ir::Instruction;
using ir::Register;

constexpr Register kFrame = ir::kFirstParameter, kLoopNumber = kFrame + 1, kParameterCount = 2;

/// Makes room for the continuation's own parameters.
Register shifted(Register reg) { return reg < ir::kFirstParameter ? reg : reg + kParameterCount; }

ir::Function continuationOf(const ir::Function& original, ir::RegionId frameRegion) {
  ir::Function function{.name = original.name + ", continued",
                        .registers = original.registers,
                        .parameterCount = kParameterCount,
                        .results = original.results,
                        .labelCount = original.labelCount + 1,
                        .exported = true};
  function.registers.insert(function.registers.begin() + kFrame, kParameterCount, ir::Type::Int);

  // A register that is not alive gets whatever shares its place, which nothing then reads.
  const FrameLayout layout = layOutFrame(original);
  for (Register reg = ir::kFirstParameter; reg < original.registers.size(); ++reg) {
    function.code.push_back({.op = ir::Op::Load,
                             .width = ir::isReal(original.registers[reg]) ? ir::Width::Real64 : ir::Width::Int64,
                             .results = {shifted(reg)},
                             .operands = {ir::operandOf(function, kFrame), ir::Operand::integer(0)},
                             .stride = sizeof(ir::Word),
                             .offset = layout.offsets[reg],
                             .region = frameRegion});
  }
  std::vector<ir::Label> labels = findLoopHeads(original);
  labels.push_back(original.labelCount);
  function.code.push_back({.op = ir::Op::Switch, .operands = {ir::operandOf(function, kLoopNumber)}, .labels = labels});
  function.code.push_back(ir::makeLabel(labels.back()));

  for (Instruction instruction : original.code) {
    ir::renameRegisters(instruction, shifted);
    function.code.push_back(std::move(instruction));
  }
  return function;
}

}  // namespace

std::vector<ir::Label> findLoopHeads(const ir::Function& function) {
  std::vector<bool> behind(function.labelCount);
  std::vector<ir::Label> heads;
  for (const Instruction& instruction : function.code) {
    if (instruction.op == ir::Op::Label) behind[instruction.target] = true;
    ir::forEachTarget(instruction, [&](ir::Label label) {
      if (behind[label]) heads.push_back(label);
      behind[label] = false;
    });
  }
  return heads;
}

ir::Program continuationsOf(ir::Program program, const std::vector<ir::FunctionId>& functions) {
  for (ir::Function& function : program.functions) function.exported = false;
  program.regions.push_back({"frame of the VM"});
  for (const ir::FunctionId id : functions)
    program.functions.push_back(continuationOf(program.functions[id], program.regions.size() - 1));
  ir::removeDeadFunctions(program);
  return program;
}

}  // namespace muster::vm

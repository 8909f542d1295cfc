#include "interp/ir/work.hpp"

#include "interp/ir/calls.hpp"
#include "interp/ir/inspect.hpp"

namespace muster::ir {

std::vector<double> knownWork(const Program& program) {
  std::vector<double> work(program.functions.size());
  for (const FunctionId id : CallGraph(program).bottomUp) {
    const std::vector<Instruction>& code = program.functions[id].code;
    std::vector<double> workAtLabel(program.functions[id].labelCount, -1);
    double done = 0;
    for (std::size_t position = 0; position < code.size(); ++position) {
      const Instruction& instruction = code[position];
      done += instruction.op == Op::Call ? work[instruction.target] : 1;
      if (instruction.op == Op::Label) workAtLabel[instruction.target] = done;
      if (instruction.op != Op::JumpIf || workAtLabel[instruction.target] < 0) continue;
      const Instruction& test = code[position - 1];
      if (test.op == Op::Less && test.operands[1].constant && test.operands[1].type == Type::Int &&
          test.operands[1].bits > 1)
        done += (done - workAtLabel[instruction.target]) * double(test.operands[1].bits - 1);
    }
    work[id] = done;
  }
  return work;
}

double workOfCompiling(const Program& program) {
  constexpr double kLoadingLlvm = 30e6, kCompilingOne = 50e3;
  double work = kLoadingLlvm;
  for (const Function& function : program.functions) work += kCompilingOne * double(function.code.size());
  return work;
}

}  // namespace muster::ir

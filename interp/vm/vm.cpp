// Turns the IR into the VM's steps.
#include "interp/vm/vm.hpp"

#include <array>
#include <span>

#include "interp/ir/calls.hpp"
#include "interp/vm/continuation.hpp"
#include "interp/vm/frame.hpp"
#include "interp/vm/steps.hpp"

namespace muster::vm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Operand;

class Assembler {
 public:
  Assembler(const ir::Function& function, const std::vector<Routine>& routines)
      : function_(function), routines_(routines) {}

  void allowYielding(Handover& handover, bool atStart) {
    handover_ = &handover;
    const std::vector<ir::Label> heads = findLoopHeads(function_);
    for (std::uint32_t number = 0; number < heads.size(); ++number) yieldAtLabel_[heads[number]] = number;
    if (atStart) yieldAtStart_ = heads.size();
  }

  Routine assemble() {
    const std::vector<Instruction>& code = function_.code;
    steps_.reserve(code.size());
    for (std::uint32_t index = 0; index < function_.parameterCount; ++index)
      emit(Control::Argument, {.result = layout_.offsets[ir::kFirstParameter + index], .b = std::int32_t(index)});
    emitYield(yieldAtStart_);
    for (std::size_t position = 0; position < code.size(); ++position) {
      scratchEnd_ = layout_.bytes;
      if (ir::isComparison(code[position].op) && ir::isBranch(code[position + 1].op) &&
          feedsOnly(code[position], code[position + 1].operands[0])) {
        emitTest(code[position].op, code[position].operands, code[position + 1]);
        ++position;
      } else {
        emit(code[position]);
      }
    }
    link();
    return {std::move(steps_), std::size_t(frameBytes_)};
  }

 private:
  /// A step's field that is to hold the distance to a label.
  struct Reference {
    std::size_t step;
    std::int32_t Step::* field;
    ir::Label label;
  };

  bool feedsOnly(const Instruction& source, const Operand& use) const {
    return ir::isRegister(use, source.results[0]) && reads_[source.results[0]] == 1;
  }

  void emit(Handler handler, Step step) {
    step.run = handler;
    steps_.push_back(step);
  }
  void emit(Control control, const Step& step) { emit(controlHandler(control), step); }

  void emitYield(std::uint32_t number) {
    if (number != ir::kNone)
      emit(Control::Yield, {.a = std::int32_t(number), .constant = std::bit_cast<Word>(handover_)});
  }

  /// Room that lasts for one instruction.
  std::int32_t scratch(std::size_t words) {
    const std::int32_t offset = scratchEnd_;
    scratchEnd_ += std::int32_t(words * sizeof(Word));
    frameBytes_ = std::max(frameBytes_, scratchEnd_);
    return offset;
  }

  /// Copies or broadcasts a scalar.
  void emitCopy(std::int32_t to, const Operand& from, bool lanes = false) {
    const Constant constant = from.constant ? Constant::A : Constant::None;
    emit(lanes ? broadcastHandler(constant) : scalarHandler(Op::Copy, false, constant),
         {.result = to, .a = from.constant ? 0 : layout_.offsets[from.bits], .constant = from.bits});
  }

  /// Puts an operand in the frame if it is not there in the form that is wanted.
  std::int32_t place(const Operand& operand, bool lanes = false) {
    if (!operand.constant && ir::isLanes(operand.type) == lanes) return layout_.offsets[operand.bits];
    if (lanes) scratchEnd_ = alignedUp(scratchEnd_, ir::kLanes * sizeof(Word));
    const std::int32_t offset = scratch(lanes ? ir::kLanes : 1);
    emitCopy(offset, operand, lanes);
    return offset;
  }

  /// Fills in a step's operands, and says which became its constant.
  Constant bind(Step& step, std::span<const Operand> operands, bool lanes = false) {
    std::int32_t* const fields[] = {&step.a, &step.b, &step.c};
    Constant constant = Constant::None;
    for (std::size_t index = 0; index < operands.size(); ++index) {
      if (operands[index].constant && constant == Constant::None && !lanes) {
        constant = Constant(index + 1);
        step.constant = operands[index].bits;
      } else {
        *fields[index] = place(operands[index], lanes);
      }
    }
    return constant;
  }

  void emit(const Instruction& instruction) {
    if (ir::isArithmetic(instruction.op)) return emitArithmetic(instruction);
    if (ir::isAccess(instruction.op)) return emitAccess(instruction);
    const std::vector<Operand>& operands = instruction.operands;
    switch (instruction.op) {
      case Op::Label:
        labelSteps_[instruction.target] = steps_.size();
        return emitYield(yieldAtLabel_[instruction.target]);
      case Op::Jump: jumps_.push_back(steps_.size()); return emitJump(instruction.target);
      case Op::JumpIf:
      case Op::JumpUnless: return emitTest(Op::NotEqual, std::array{operands[0], Operand{}}, instruction);
      case Op::Switch:
        emit(Control::Switch, {.a = place(operands[0])});
        for (const ir::Label label : instruction.labels) emitJump(label);
        return;
      case Op::Return:
        for (std::size_t index = 0; index < operands.size(); ++index)
          emit(Control::Result, {.a = place(operands[index]), .b = std::int32_t(index)});
        return emit(Control::Return, {});
      case Op::Fail: return emitCall(Control::Fail, {.a = std::int32_t(operands.size())}, operands, instruction);
      case Op::Call:
        return emitCall(Control::Call, {.constant = std::bit_cast<Word>(&routines_[instruction.target])}, operands,
                        instruction);
      default:
        return emitCall(Control::CallHost, {.a = place(operands[0])}, std::span(operands).subspan(1), instruction);
    }
  }

  void emitArithmetic(const Instruction& instruction) {
    const std::vector<Operand>& operands = instruction.operands;
    const bool real = !operands.empty() && ir::isReal(operands[0].type);
    const bool lanes = ir::isLanes(function_.registers[instruction.results[0]]) || instruction.op == Op::SumLanes;
    Step step{.result = layout_.offsets[instruction.results[0]]};
    if (instruction.op == Op::Copy && !ir::isLanes(operands[0].type)) return emitCopy(step.result, operands[0], lanes);
    if (instruction.op == Op::Apply)
      return emit(Control::Apply,
                  {.result = step.result, .a = place(operands[0]), .b = place(operands[1]), .c = place(operands[2])});
    if (ir::isChecked(instruction.op)) step.c = std::int32_t(instruction.site);
    const Constant constant = bind(step, operands, lanes);
    emit(lanes ? lanesHandler(instruction.op, real) : scalarHandler(instruction.op, real, constant), step);
  }

  void emitAccess(const Instruction& access) {
    const std::vector<Operand>& operands = access.operands;
    const bool indexed = operands[1] != Operand{};
    Step step{.a = place(operands[0]), .b = indexed ? place(operands[1], ir::gathers(access)) : 0};
    step.constant = Word(std::uint64_t(indexed ? access.stride : 0) << 32 | std::uint32_t(access.offset));
    if (access.op == Op::Prefetch) return emit(Control::Prefetch, step);
    if (access.op == Op::Load) {
      step.result = layout_.offsets[access.results[0]];
      if (ir::gathers(access)) return emit(gatherHandler(access.width), step);
      return emit(loadHandler(access.width, indexed, ir::isLanes(function_.registers[access.results[0]])), step);
    }
    const Operand& value = operands[2];
    const bool small = value.constant && std::int32_t(value.bits) == value.bits, lanes = ir::isLanes(value.type);
    step.c = small ? std::int32_t(value.bits) : place(value, lanes);
    emit(storeHandler(access.width, indexed,
                      small   ? Stored::SmallConstant
                      : lanes ? Stored::Lanes
                              : Stored::Scalar),
         step);
  }

  void emitJump(ir::Label label) {
    references_.push_back({steps_.size(), &Step::result, label});
    emit(Control::Jump, {});
  }

  void emitTest(Op comparison, std::span<const Operand> operands, const Instruction& branch) {
    Step step;
    const Constant constant = bind(step, operands);
    const bool onTrue = branch.op == Op::JumpIf;
    (onTrue ? step.c : step.result) = sizeof(Step);
    references_.push_back({steps_.size(), onTrue ? &Step::result : &Step::c, branch.target});
    tests_.push_back(steps_.size());
    emit(testHandler(comparison, ir::isReal(operands[0].type), constant), step);
  }

  void emitCall(Control control, Step step, std::span<const Operand> arguments, const Instruction& call) {
    const auto wordAt = [&](std::size_t index) { return step.b + std::int32_t(index * sizeof(Word)); };
    step.b = scratch(std::max(arguments.size(), call.results.size()));
    step.c = std::int32_t(call.site);
    for (std::size_t index = 0; index < arguments.size(); ++index) emitCopy(wordAt(index), arguments[index]);
    emit(control, step);
    for (std::size_t index = 0; index < call.results.size(); ++index)
      emit(scalarHandler(Op::Copy, false, Constant::None),
           {.result = layout_.offsets[call.results[index]], .a = wordAt(index)});
  }

  void link() {
    constexpr std::int32_t kStep = sizeof(Step);
    for (const auto& [step, field, label] : references_)
      steps_[step].*field = std::int32_t(labelSteps_[label] - step) * kStep;
    // A test goes on to where a jump that follows it would.
    for (const std::size_t test : tests_) {
      if (!std::ranges::binary_search(jumps_, test + 1)) continue;
      std::int32_t& next = steps_[test].c == kStep ? steps_[test].c : steps_[test].result;
      next += steps_[test + 1].result;
    }
    // A test names both of its successors, so a jump to one, as at the end of a loop, can be the test itself.
    for (const std::size_t jump : jumps_) {
      const std::int32_t distance = steps_[jump].result;
      const std::size_t target = jump + distance / kStep;
      if (!std::ranges::binary_search(tests_, target)) continue;
      steps_[jump] = steps_[target];
      steps_[jump].result += distance;
      steps_[jump].c += distance;
    }
  }

  const ir::Function& function_;
  const std::vector<Routine>& routines_;
  const FrameLayout layout_ = layOutFrame(function_);
  const std::vector<std::uint32_t> reads_ = ir::countReads(function_);
  std::int32_t scratchEnd_ = 0, frameBytes_ = layout_.bytes;
  std::vector<Step> steps_;
  std::vector<std::size_t> labelSteps_ = std::vector<std::size_t>(function_.labelCount);
  std::vector<Reference> references_;
  std::vector<std::size_t> jumps_, tests_;
  Handover* handover_ = nullptr;
  std::vector<std::uint32_t> yieldAtLabel_ = std::vector<std::uint32_t>(function_.labelCount, ir::kNone);
  std::uint32_t yieldAtStart_ = ir::kNone;
};

class Machine final : public YieldingEngine {
 public:
  Machine(const ir::Program& program, bool yields) : routines_(program.functions.size()), handovers_(routines_.size()) {
    const std::vector<bool> recursive = yields ? ir::CallGraph(program).recursive : std::vector<bool>();
    for (ir::FunctionId id = 0; id < routines_.size(); ++id) {
      if (program.functions[id].code.empty()) continue;
      Assembler assembler(program.functions[id], routines_);
      if (yields) assembler.allowYielding(handovers_[id], recursive[id]);
      routines_[id] = assembler.assemble();
    }
  }

  bool call(ir::FunctionId function, Word* globals, ir::ThreadHeader& thread, Word* io) const override {
    return run(routines_[function], globals, &thread, io);
  }

  std::vector<ir::FunctionId> takeBusyFunctions() override {
    std::vector<ir::FunctionId> functions;
    for (ir::FunctionId id = 0; id < handovers_.size(); ++id)
      if (handovers_[id].busy.exchange(false) && !handovers_[id].engine) functions.push_back(id);
    return functions;
  }

  void handOver(const ir::Program& program, const std::vector<ir::FunctionId>& functions,
                const Compiler& compile) override {
    successors_.push_back(compile(continuationsOf(program, functions)));
    ir::FunctionId continuation = program.functions.size();
    for (const ir::FunctionId id : functions) {
      handovers_[id].continuation = continuation++;
      handovers_[id].resultCount = program.functions[id].results.size();
      handovers_[id].engine = successors_.back().get();
    }
  }

 private:
  std::vector<Routine> routines_;
  std::vector<Handover> handovers_;
  std::vector<std::unique_ptr<ir::Engine>> successors_;
};

}  // namespace

std::unique_ptr<ir::Engine> makeEngine(const ir::Program& program) { return std::make_unique<Machine>(program, false); }

std::unique_ptr<YieldingEngine> makeYieldingEngine(const ir::Program& program) {
  return std::make_unique<Machine>(program, true);
}

}  // namespace muster::vm

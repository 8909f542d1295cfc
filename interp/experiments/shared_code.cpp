#include "interp/experiments/shared_code.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "interp/ir/inspect.hpp"
#include "interp/ir/work.hpp"
#include "interp/native/cache.hpp"
#include "interp/native/native.hpp"
#include "interp/vm/vm.hpp"

namespace muster::experiments {
namespace {

using ir::Op;
using ir::Word;

constexpr double kVmInstructionsPerSecond = 1e9;
constexpr std::size_t kFamiliesKept = 64;

/// Leaves zeros in their places. Of each instruction it takes the constant operands, and then the address's offset.
std::vector<Word> takeConstants(ir::Program& program) {
  std::vector<Word> constants;
  for (ir::Function& function : program.functions) {
    for (ir::Instruction& instruction : function.code) {
      for (ir::Operand& operand : instruction.operands)
        if (operand.constant) constants.push_back(std::exchange(operand.bits, 0));
      // An offset from the globals or the thread says which variable is meant, and so belongs to the shape.
      if (ir::isAccess(instruction.op))
        constants.push_back(ir::isFixedAddress(instruction.operands[0]) ? 0 : std::exchange(instruction.offset, 0));
    }
  }
  return constants;
}

/// The program, reading each constant that is `open` from that place of the table to which the global points.
ir::Program generalised(ir::Program program, const std::vector<bool>& open, int tableGlobal) {
  const auto region = ir::RegionId(program.regions.size());
  program.regions.push_back({"constants of the variant", true});
  std::size_t place = 0;
  for (ir::Function& function : program.functions) {
    const auto emit = [&](ir::Type type, ir::Instruction instruction) {
      const ir::Register result = ir::addRegister(function, type);
      instruction.results = {result};
      function.code.push_back(std::move(instruction));
      return ir::operandOf(function, result);
    };
    const auto loadWord = [&](ir::Type type, ir::Operand base, std::size_t word) {
      return emit(type, {.op = Op::Load,
                         .width = type == ir::Type::Real ? ir::Width::Real64 : ir::Width::Int64,
                         .operands = {base, ir::Operand::integer(0)},
                         .offset = std::int32_t(word * sizeof(Word)),
                         .region = region});
    };
    const auto read = [&](ir::Type type) {
      return loadWord(type, loadWord(ir::Type::Int, ir::operandOf(function, ir::kGlobals), tableGlobal), place - 1);
    };
    for (ir::Instruction& instruction : std::exchange(function.code, {})) {
      for (ir::Operand& operand : instruction.operands)
        if (operand.constant && open[place++]) operand = read(operand.type);
      if (ir::isAccess(instruction.op) && open[place++]) {
        instruction.operands[0] =
            emit(ir::Type::Int, {.op = Op::Add, .operands = {instruction.operands[0], read(ir::Type::Int)}});
        instruction.offset = 0;
      }
      function.code.push_back(std::move(instruction));
    }
  }
  return program;
}

std::vector<Word> constantsOf(ir::Program program) { return takeConstants(program); }

/// Shared code, with the constants of one variant.
class Specialised final : public ir::Engine {
 public:
  Specialised(std::shared_ptr<const ir::Engine> code, const simulation::CompiledModel& compiled)
      : code_(std::move(code)), constants_(constantsOf(compiled.program())), tableGlobal_(compiled.spareGlobal()) {}

  bool call(ir::FunctionId function, Word* globals, ir::ThreadHeader& thread, Word* io) const override {
    globals[tableGlobal_] = std::bit_cast<Word>(constants_.data());
    return code_->call(function, globals, thread, io);
  }

 private:
  std::shared_ptr<const ir::Engine> code_;
  std::vector<Word> constants_;
  int tableGlobal_;
};

}  // namespace

struct SharedCode::Family {
  std::vector<Word> constants;  ///< Of its first member.
  double secondsToCompile;      ///< It is compiled once it has spent as long on the VM.
  std::vector<bool> open = std::vector<bool>(constants.size());
  std::shared_ptr<const ir::Engine> code;  ///< It suits every member so far.
  bool mayBeCached = true;
  double secondsOnVm = 0;
};

std::unique_ptr<SharedCode::Member> SharedCode::join(const simulation::CompiledModel& compiled) {
  ir::Program shape = compiled.program();
  const std::vector<Word> constants = takeConstants(shape);
  if (families_.size() == kFamiliesKept) families_.clear();
  std::shared_ptr<Family>& family =
      families_[native::cacheKey(shape, native::hostLevel()) + std::to_string(compiled.spareGlobal())];
  if (!family)
    family = std::make_shared<Family>(Family{constants, ir::workOfCompiling(shape) / kVmInstructionsPerSecond});
  for (std::size_t place = 0; place < constants.size(); ++place) {
    if (family->open[place] || constants[place] == family->constants[place]) continue;
    family->open[place] = family->mayBeCached = true;
    if (std::exchange(family->code, nullptr)) family->secondsOnVm = 0;
  }
  return std::make_unique<Member>(compiled, family, choice_);
}

SharedCode::Member::Member(const simulation::CompiledModel& compiled, std::shared_ptr<Family> family,
                           run::EngineChoice choice)
    : compiled_(compiled), family_(std::move(family)), choice_(choice) {}

const ir::Engine& SharedCode::Member::engine(double secondsUsed) {
  if (native_) return *native_;
  Family& family = *family_;
  family.secondsOnVm += secondsUsed;
  if (!family.code && choice_ != run::EngineChoice::Interpreter) {
    const auto program = [&] {
      return !std::ranges::contains(family.open, true)
                 ? compiled_.program()
                 : generalised(compiled_.program(), family.open, compiled_.spareGlobal());
    };
    if (choice_ == run::EngineChoice::Native) {
      family.code = native::compile(program());
    } else if (family.secondsOnVm > family.secondsToCompile) {
      if (!run::compiles([&] { family.code = native::compile(program()); })) family.secondsToCompile = HUGE_VAL;
    } else if (std::exchange(family.mayBeCached, false)) {
      family.code = native::loadCached(program());
    }
  }
  if (family.code) return *(native_ = std::make_unique<Specialised>(family.code, compiled_));
  if (!interpreter_) interpreter_ = vm::makeEngine(compiled_.program());
  return *interpreter_;
}

}  // namespace muster::experiments

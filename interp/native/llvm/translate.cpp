#include "interp/native/llvm/translate.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ModRef.h>

#include "interp/ir/flow.hpp"
#include "interp/native/llvm/arithmetic.hpp"
#include "interp/native/llvm/single_lane.hpp"

namespace muster::native {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Operand;
using llvm::Attribute;
using llvm::BasicBlock;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

/// LLVM's time grows faster than a function does, so a longer one is compiled as it stands.
constexpr std::size_t kLongestOptimised = 6000;

/// What the functions of a module share. Each takes the globals, the thread and its parameters, and returns whether
/// it succeeded and its results.
struct Unit {
  Unit(const ir::Program& program, Level level, llvm::Module& module) : program(program), level(level), module(module) {
    llvm::MDNode* root = metadata.createTBAARoot("regions");
    for (std::size_t region = 0; region < program.regions.size(); ++region) {
      llvm::MDNode* type = metadata.createTBAAScalarTypeNode(std::to_string(region), root);
      regionTags.push_back(metadata.createTBAAStructTagNode(type, type, 0));
    }
    for (const ir::Function& function : program.functions) {
      functions.push_back(function.code.empty() ? nullptr : declare(function));
      for (const Instruction& load : function.code) {
        if (load.op != Op::Load || !ir::isFixedAddress(load.operands[0]) || load.operands[1] != Operand{}) continue;
        std::int64_t& bytes = readableBytes[load.operands[0].bits];
        bytes = std::max<std::int64_t>(bytes, load.offset + ir::bytesOf(load.width));
      }
    }
  }

  llvm::Type* inLanes(llvm::Type* type, bool lanes) const {
    return lanes ? llvm::FixedVectorType::get(type, ir::kLanes) : type;
  }
  llvm::Type* typeOf(ir::Type type) {
    return inLanes(ir::isReal(type) ? builder.getDoubleTy() : word, ir::isLanes(type));
  }
  Value* byteAt(Value* base, std::int64_t offset) { return builder.CreatePtrAdd(base, builder.getInt64(offset)); }

  llvm::Function* create(const std::string& name, llvm::Type* result, llvm::ArrayRef<llvm::Type*> parameters) {
    auto* function = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                            llvm::Function::InternalLinkage, name, module);
    function->addFnAttr(Attribute::NoUnwind);
    function->addFnAttr("no-builtins");  // The image can call nothing outside itself.
    function->addFnAttr("probe-stack", "inline-asm");
    function->addFnAttr("prefer-vector-width", "512");
    function->addFnAttr("min-legal-vector-width", "512");
    return function;
  }

  llvm::Function* declare(const ir::Function& source) {
    std::vector<llvm::Type*> parameters{pointer, pointer}, results{builder.getInt1Ty()};
    for (ir::Register index = 0; index < source.parameterCount; ++index)
      parameters.push_back(typeOf(source.registers[ir::kFirstParameter + index]));
    for (const ir::Type result : source.results) results.push_back(typeOf(result));
    llvm::Function* function = create("muster." + source.name, llvm::StructType::get(context, results), parameters);
    function->setCallingConv(llvm::CallingConv::Fast);
    function->addParamAttr(ir::kThread, Attribute::NoAlias);
    // A few tests are quicker than a table, whose jump the processor takes longer to find that it guessed wrong.
    if (std::ranges::none_of(source.code, [](const Instruction& each) { return each.labels.size() > 8; }))
      function->addFnAttr("no-jump-tables", "true");
    if (source.code.size() > kLongestOptimised) {
      function->addFnAttr(Attribute::OptimizeNone);
      function->addFnAttr(Attribute::NoInline);
    }
    return function;
  }

  /// `(thread, site, values...)` records a failure. It is out of line, to keep the code around a check short.
  llvm::Function* recorder(std::size_t valueCount) {
    llvm::Function*& function = recorders[valueCount];
    if (function) return function;
    std::vector<llvm::Type*> parameters(2 + valueCount, word);
    parameters[0] = pointer;
    function = create("record_failure", builder.getVoidTy(), parameters);
    function->addFnAttr(Attribute::Cold);
    const llvm::IRBuilderBase::InsertPointGuard guard(builder);
    builder.SetInsertPoint(BasicBlock::Create(context, "", function));
    constexpr std::int64_t kAddToTrace = sizeof(abi::Host), kValues = kAddToTrace + sizeof(void*);
    Value* thread = function->getArg(0);
    for (std::size_t index = 0; index < valueCount; ++index)
      builder.CreateStore(function->getArg(2 + index), byteAt(thread, kValues + index * sizeof(ir::Word)));
    BasicBlock *trace = BasicBlock::Create(context, "", function), *done = BasicBlock::Create(context, "", function);
    builder.CreateCondBr(builder.CreateIsNotNull(function->getArg(1)), trace, done);
    builder.SetInsertPoint(trace);
    builder.CreateCall(llvm::FunctionType::get(builder.getVoidTy(), {pointer, word}, false),
                       builder.CreateLoad(pointer, byteAt(thread, kAddToTrace)), {thread, function->getArg(1)});
    builder.CreateBr(done);
    builder.SetInsertPoint(done);
    builder.CreateRetVoid();
    return function;
  }

  llvm::CallInst* call(ir::FunctionId id, llvm::ArrayRef<Value*> arguments) {
    llvm::CallInst* call = builder.CreateCall(functions[id], arguments);
    call->setCallingConv(llvm::CallingConv::Fast);
    return call;
  }

  void addEntry(ir::FunctionId id) {
    llvm::Function* entry = create(entryName(id), builder.getInt8Ty(), {pointer, pointer, pointer});
    entry->setLinkage(llvm::Function::ExternalLinkage);
    entry->setDSOLocal(true);
    builder.SetInsertPoint(BasicBlock::Create(context, "", entry));
    const auto ioAt = [&](std::size_t index) { return byteAt(entry->getArg(2), index * sizeof(ir::Word)); };
    std::vector<Value*> arguments{entry->getArg(0), entry->getArg(1)};
    for (std::size_t index = 0; index < program.functions[id].parameterCount; ++index)
      arguments.push_back(builder.CreateLoad(functions[id]->getArg(arguments.size())->getType(), ioAt(index)));
    Value* results = call(id, arguments);
    for (unsigned index = 0; index < program.functions[id].results.size(); ++index)
      builder.CreateStore(builder.CreateExtractValue(results, index + 1), ioAt(index));
    builder.CreateRet(builder.CreateZExt(builder.CreateExtractValue(results, 0), builder.getInt8Ty()));
  }

  const ir::Program& program;
  const Level level;
  llvm::Module& module;
  llvm::LLVMContext& context = module.getContext();
  llvm::IRBuilder<> builder{context};
  llvm::MDBuilder metadata{context};
  llvm::Type *word = builder.getInt64Ty(), *pointer = builder.getPtrTy();
  Attribute notCaptured = Attribute::getWithCaptureInfo(context, llvm::CaptureInfo::none());
  std::vector<llvm::MDNode*> regionTags;
  std::vector<llvm::Function*> functions;
  ByteCounts byteCounts;
  llvm::DenseMap<Value*, Value*> firstLanes;  ///< Of the lanes that count up by one.
  llvm::Function* recorders[4] = {};
  std::int64_t readableBytes[ir::kFirstParameter] = {};  ///< Of the globals and of the thread.
};

class FunctionTranslator {
 public:
  FunctionTranslator(Unit& unit, ir::FunctionId id)
      : unit_(unit), builder_(unit.builder), source_(unit.program.functions[id]), function_(unit.functions[id]) {}

  void run() {
    for (ir::BlockId id = 0; id < flow_.blocks.size(); ++id)
      blocks_.push_back(flow_.blocks[id].rank == ir::kNone ? nullptr : newBlock());
    builder_.SetInsertPoint(blocks_[0]);
    addStorage();
    for (const ir::BlockId id : flow_.order) {
      builder_.SetInsertPoint(blocks_[id]);
      block_ = id;
      for (std::uint32_t position = flow_.blocks[id].begin; position < flow_.blocks[id].end; ++position)
        translate(source_.code[position]);
      if (!builder_.GetInsertBlock()->getTerminator()) builder_.CreateBr(blocks_[id + 1]);
    }
  }

 private:
  BasicBlock* newBlock() { return BasicBlock::Create(unit_.context, "", function_); }
  BasicBlock* blockOf(ir::Label label) const { return blocks_[flow_.blockOfLabel[label]]; }

  /// Only registers that are not already in SSA form need a variable.
  void addStorage() {
    for (ir::Register reg = 0; reg < values_.size(); ++reg)
      if (!singleValued_[reg]) values_[reg] = builder_.CreateAlloca(unit_.typeOf(source_.registers[reg]));
    std::size_t ioWords = 0;
    for (const Instruction& call : source_.code)
      if (call.op == Op::CallHost) ioWords = std::max({ioWords, call.operands.size(), call.results.size()});
    io_ = builder_.CreateAlloca(llvm::ArrayType::get(unit_.word, ioWords));
    for (llvm::Argument& argument : function_->args()) {
      const ir::Register reg = argument.getArgNo();
      if (reg < ir::kFirstParameter && unit_.readableBytes[reg] > 0)
        function_->addDereferenceableParamAttr(reg, unit_.readableBytes[reg]);
      write(reg, reg < ir::kFirstParameter ? builder_.CreatePtrToInt(&argument, unit_.word) : &argument);
    }
  }

  Value* read(const Operand& operand) {
    if (operand.constant) return builder_.CreateBitCast(builder_.getInt64(operand.bits), unit_.typeOf(operand.type));
    Value* value = values_[operand.bits];
    return singleValued_[operand.bits] ? value : builder_.CreateLoad(unit_.typeOf(operand.type), value);
  }

  void write(ir::Register reg, Value* value) {
    if (singleValued_[reg])
      values_[reg] = value;
    else
      builder_.CreateStore(value, values_[reg]);
  }

  void translate(const Instruction& instruction) {
    if (ir::isChecked(instruction.op)) return translateChecked(instruction);
    if (ir::isArithmetic(instruction.op)) return translateArithmetic(instruction);
    switch (instruction.op) {
      case Op::Load:
      case Op::Store: return translateAccess(instruction);
      case Op::Prefetch:
        builder_.CreateIntrinsic(Intrinsic::prefetch, {unit_.pointer},
                                 {addressOf(instruction, read(instruction.operands[1])), builder_.getInt32(0),
                                  builder_.getInt32(3), builder_.getInt32(1)});
        return;
      case Op::Label: return;
      case Op::Jump: builder_.CreateBr(blockOf(instruction.target)); return;
      case Op::JumpIf:
      case Op::JumpUnless: return translateBranch(instruction);
      case Op::Switch: return translateSwitch(instruction);
      case Op::Call: return translateCall(instruction);
      case Op::CallHost: return translateHostCall(instruction);
      case Op::Return: return leave(true, readAll(instruction));
      default: return fail(instruction.site, readAll(instruction));
    }
  }

  std::vector<Value*> readAll(const Instruction& instruction) {
    std::vector<Value*> values;
    values.reserve(instruction.operands.size());
    for (const Operand& operand : instruction.operands) values.push_back(read(operand));
    return values;
  }

  void translateArithmetic(const Instruction& instruction) {
    const ir::Type type = source_.registers[instruction.results[0]];
    std::vector<Value*> operands = readAll(instruction);
    for (Value*& operand : operands)
      if (ir::isLanes(type) && !operand->getType()->isVectorTy())
        operand = builder_.CreateVectorSplat(ir::kLanes, operand);
    Value* result = compute(builder_, unit_.level, unit_.byteCounts, instruction.op, unit_.typeOf(type), operands);
    if (instruction.op == Op::Add && type == ir::Type::IntLanes && !ir::isLanes(instruction.operands[1].type) &&
        operands[0] == builder_.CreateStepVector(result->getType()))
      unit_.firstLanes[result] = read(instruction.operands[1]);
    write(instruction.results[0], result);
  }

  void translateChecked(const Instruction& instruction) {
    constexpr Intrinsic::ID kIntrinsics[] = {Intrinsic::sadd_with_overflow, Intrinsic::ssub_with_overflow,
                                             Intrinsic::smul_with_overflow};
    const std::vector<Value*> operands = readAll(instruction);
    Value* outcome = builder_.CreateBinaryIntrinsic(kIntrinsics[int(instruction.op) - int(Op::AddChecked)], operands[0],
                                                    operands[1]);
    failIf(builder_.CreateExtractValue(outcome, 1), instruction.site, operands);
    write(instruction.results[0], builder_.CreateExtractValue(outcome, 0));
  }

  Value* addressOf(const Instruction& access, Value* index) {
    const Operand& base = access.operands[0];
    Value* address =
        ir::isFixedAddress(base) ? function_->getArg(base.bits) : builder_.CreateIntToPtr(read(base), unit_.pointer);
    // An element type lets LLVM fold the scaling into the address.
    address = access.stride > 0
                  ? builder_.CreateGEP(llvm::ArrayType::get(builder_.getInt8Ty(), access.stride), address, index)
                  : builder_.CreatePtrAdd(address, builder_.CreateMul(index, builder_.getInt64(access.stride)));
    return unit_.byteAt(address, access.offset);
  }

  void translateAccess(const Instruction& access) {
    const ir::Type type = access.op == Op::Load ? source_.registers[access.results[0]] : access.operands[2].type;
    llvm::Type* element = access.width == ir::Width::Real32   ? builder_.getFloatTy()
                          : access.width == ir::Width::Real64 ? builder_.getDoubleTy()
                                                              : builder_.getIntNTy(8 * ir::bytesOf(access.width));
    llvm::Type* stored = unit_.inLanes(element, ir::isLanes(type));
    const auto convert = [&](Value* value, llvm::Type* to) {
      return ir::isReal(type) ? builder_.CreateFPCast(value, to)
                              : builder_.CreateIntCast(value, to, access.width != ir::Width::Unsigned8);
    };
    Value* index = read(access.operands[1]);
    if (access.op == Op::Load) {
      Value* value = convert(load(access, stored, index), unit_.typeOf(type));
      if (access.truth && !ir::isLanes(type)) unit_.byteCounts[value] = 1;
      write(access.results[0], value);
    } else {
      inRegion(access, builder_.CreateAlignedStore(convert(read(access.operands[2]), stored), addressOf(access, index),
                                                   llvm::Align(1)));
    }
  }

  Value* load(const Instruction& access, llvm::Type* type, Value* index) {
    const auto loadAt = [&](Value* address) {
      return inRegion(access, builder_.CreateAlignedLoad(type, address, llvm::Align(1)));
    };
    if (!index->getType()->isVectorTy()) return loadAt(addressOf(access, index));
    Value* first = unit_.firstLanes.lookup(index);
    const int bytes = ir::bytesOf(access.width);
    if (!first || access.stride != 2 * bytes) return gather(access, type, index);
    // Every other element, as in a column of pairs, comes far sooner from two loads that overlap by one.
    Value* address = addressOf(access, first);
    Value *lower = loadAt(address), *upper = loadAt(unit_.byteAt(address, (ir::kLanes - 1) * bytes));
    return builder_.CreateShuffleVector(lower, upper, llvm::ArrayRef<int>{0, 2, 4, 6, 9, 11, 13, 15});
  }

  /// Plain loads beat the processor's own gathering, which LLVM would make of them if they were not volatile.
  Value* gather(const Instruction& access, llvm::Type* type, Value* indexes) {
    Value* values = llvm::PoisonValue::get(type);
    for (int lane = 0; lane < ir::kLanes; ++lane) {
      Value* address = addressOf(access, singleLane(builder_, indexes, lane));
      Value* value = inRegion(access, builder_.CreateAlignedLoad(type->getScalarType(), address, llvm::Align(1), true));
      values = builder_.CreateInsertElement(values, value, lane);
    }
    return values;
  }

  Value* inRegion(const Instruction& access, llvm::Instruction* made) const {
    made->setMetadata(llvm::LLVMContext::MD_tbaa, unit_.regionTags[access.region]);
    if (unit_.program.regions[access.region].invariant)
      made->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(unit_.context, {}));
    return made;
  }

  void translateBranch(const Instruction& branch) {
    Value* value = read(branch.operands[0]);
    builder_.CreateCondBr(branch.op == Op::JumpIf ? builder_.CreateIsNotNull(value) : builder_.CreateIsNull(value),
                          blockOf(branch.target), blocks_[block_ + 1],
                          branch.rare ? unit_.metadata.createUnlikelyBranchWeights() : nullptr);
  }

  void translateSwitch(const Instruction& instruction) {
    BasicBlock* outOfRange = newBlock();
    llvm::SwitchInst* choice = builder_.CreateSwitch(read(instruction.operands[0]), outOfRange);
    for (std::size_t index = 0; index < instruction.labels.size(); ++index)
      choice->addCase(builder_.getInt64(index), blockOf(instruction.labels[index]));
    builder_.SetInsertPoint(outOfRange);
    builder_.CreateUnreachable();
  }

  void translateCall(const Instruction& instruction) {
    std::vector<Value*> arguments = readAll(instruction);
    arguments.insert(arguments.begin(), {function_->getArg(ir::kGlobals), function_->getArg(ir::kThread)});
    llvm::CallInst* call = unit_.call(instruction.target, arguments);
    if (instruction.rare) call->addFnAttr(Attribute::Cold);
    failIf(builder_.CreateNot(builder_.CreateExtractValue(call, 0)), instruction.site, {});
    for (unsigned index = 0; index < instruction.results.size(); ++index)
      write(instruction.results[index], builder_.CreateExtractValue(call, index + 1));
  }

  void translateHostCall(const Instruction& instruction) {
    const auto ioAt = [&](std::size_t index) { return unit_.byteAt(io_, index * sizeof(ir::Word)); };
    const std::vector<Value*> operands = readAll(instruction);
    for (std::size_t index = 1; index < operands.size(); ++index)
      builder_.CreateStore(operands[index], ioAt(index - 1));
    llvm::CallInst* call =
        builder_.CreateCall(llvm::FunctionType::get(builder_.getInt8Ty(), {unit_.pointer, unit_.pointer}, false),
                            builder_.CreateIntToPtr(operands[0], unit_.pointer), {function_->getArg(ir::kThread), io_});
    for (const unsigned argument : {0, 1}) call->addParamAttr(argument, unit_.notCaptured);
    call->setDoesNotThrow();
    if (instruction.readOnly)
      call->setMemoryEffects(llvm::MemoryEffects::readOnly() | llvm::MemoryEffects::inaccessibleOrArgMemOnly());
    if (instruction.rare) call->addFnAttr(Attribute::Cold);
    failIf(builder_.CreateIsNull(call), instruction.site, {});
    for (std::size_t index = 0; index < instruction.results.size(); ++index) {
      const ir::Register result = instruction.results[index];
      write(result, builder_.CreateLoad(unit_.typeOf(source_.registers[result]), ioAt(index)));
    }
  }

  void leave(bool succeeded, const std::vector<Value*>& results) {
    Value* outcome = llvm::UndefValue::get(function_->getReturnType());
    outcome = builder_.CreateInsertValue(outcome, builder_.getInt1(succeeded), 0);
    for (unsigned index = 0; index < results.size(); ++index)
      outcome = builder_.CreateInsertValue(outcome, results[index], index + 1);
    builder_.CreateRet(outcome);
  }

  void fail(ir::SiteId site, const std::vector<Value*>& values) {
    std::vector<Value*> arguments{function_->getArg(ir::kThread), builder_.getInt64(site)};
    for (Value* value : values) arguments.push_back(builder_.CreateBitCast(value, unit_.word));
    builder_.CreateCall(unit_.recorder(values.size()), arguments)->addParamAttr(0, unit_.notCaptured);
    leave(false, {});
  }

  void failIf(Value* condition, ir::SiteId site, const std::vector<Value*>& values) {
    BasicBlock *failure = newBlock(), *rest = newBlock();
    builder_.CreateCondBr(condition, failure, rest, unit_.metadata.createUnlikelyBranchWeights());
    builder_.SetInsertPoint(failure);
    fail(site, values);
    builder_.SetInsertPoint(rest);
  }

  Unit& unit_;
  llvm::IRBuilder<>& builder_;
  const ir::Function& source_;
  llvm::Function* function_;
  const ir::Flow flow_{source_};
  const std::vector<bool> singleValued_ = ir::findSingleValued(source_, flow_);
  std::vector<Value*> values_ = std::vector<Value*>(source_.registers.size());  ///< Or the variables that hold them.
  std::vector<BasicBlock*> blocks_;
  ir::BlockId block_ = 0;
  Value* io_ = nullptr;
};

}  // namespace

void translate(const ir::Program& program, Level level, llvm::Module& module) {
  Unit unit(program, level, module);
  for (ir::FunctionId id = 0; id < program.functions.size(); ++id) {
    if (unit.functions[id]) FunctionTranslator(unit, id).run();
    if (program.functions[id].exported) unit.addEntry(id);
  }
}

}  // namespace muster::native

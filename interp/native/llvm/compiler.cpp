// Optimises a program with LLVM, and has ORC compile and link it into an image.
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/IRCompileLayer.h>
#include <llvm/ExecutionEngine/Orc/RTDyldObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <stdexcept>

#include "interp/native/image.hpp"
#include "interp/native/llvm/byte_counts.hpp"
#include "interp/native/llvm/masks.hpp"
#include "interp/native/llvm/translate.hpp"

namespace muster::native {
namespace {

namespace orc = llvm::orc;

// Calls were inlined in Muster's IR, so each function is optimised alone and the time grows in step with the program.
constexpr const char* kPipeline =
    "function(mem2reg,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,"
    "correlated-propagation,loop-mssa(loop-rotate,licm),simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop(indvars,loop-deletion,loop-unroll-full),"
    "gvn,sccp,dse,adce,loop-mssa(licm),loop-vectorize,slp-vectorizer,instcombine<no-verify-fixpoint>,"
    "simplifycfg<switch-to-lookup;hoist-common-insts;sink-common-insts>,loop-sink,div-rem-pairs)";

[[noreturn]] void refuse(const std::string& cause) {
  throw std::runtime_error("the model cannot be compiled to native code: " + cause);
}

void check(llvm::Error error) {
  if (error) refuse(llvm::toString(std::move(error)));
}

template <class Value>
Value take(llvm::Expected<Value> expected) {
  check(expected.takeError());
  return std::move(*expected);
}

/// Turning an int into a real waits for a register that it does not need, unless that is cleared first. LLVM picks one
/// that the function has left alone, but a call may just have written it, and then no two calls overlap.
bool clearBeforeConverting() {
  const char* arguments[] = {"muster", "-undef-reg-clearance=100000000"};
  return llvm::cl::ParseCommandLineOptions(std::size(arguments), arguments, "", &llvm::nulls());
}

std::unique_ptr<llvm::TargetMachine> makeTarget(Level level) {
  [[maybe_unused]] static const bool initialised =
      !llvm::InitializeNativeTarget() && !llvm::InitializeNativeTargetAsmPrinter() && clearBeforeConverting();
  constexpr const char* kProcessors[] = {"x86-64", "x86-64-v3", "x86-64-v4"};
  orc::JITTargetMachineBuilder target{llvm::Triple("x86_64-unknown-linux-gnu")};
  target.setCPU(kProcessors[int(level)]);
  target.setRelocationModel(llvm::Reloc::PIC_);
  target.setCodeModel(llvm::CodeModel::Small);
  target.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return take(target.createTargetMachine());
}

std::unique_ptr<llvm::Module> makeModule(const ir::Program& program, Level level, llvm::TargetMachine& target,
                                         llvm::LLVMContext& context) {
  auto module = std::make_unique<llvm::Module>("model", context);
  module->setDataLayout(target.createDataLayout());
  module->setTargetTriple(target.getTargetTriple());
  translate(program, level, *module);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager cycles;
  llvm::ModuleAnalysisManager modules;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skipLongFunctions(false);
  skipLongFunctions.registerCallbacks(callbacks);
  llvm::PassBuilder builder(&target, {}, {}, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(cycles);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, cycles, modules);
  llvm::ModulePassManager passes;
  check(builder.parsePassPipeline(passes, kPipeline));
  passes.run(*module, modules);
  if (level == Level::Avx2) {
    std::ranges::for_each(*module, countLanesInBytes);
    std::ranges::for_each(*module, fitMasksToAvx2);
  }
  return module;
}

/// Position-independent code whose sections lie in one block can be moved as a whole after it is linked.
struct Block {
  struct alignas(4096) Page {
    std::uint8_t bytes[4096];
  };
  std::vector<Page> pages;
  std::size_t used = 0;
};

class BlockAllocator final : public llvm::RuntimeDyld::MemoryManager {
 public:
  explicit BlockAllocator(Block& block) : block_(block) {}

  bool needsToReserveAllocationSpace() override { return true; }
  void reserveAllocationSpace(std::uintptr_t code, llvm::Align, std::uintptr_t constants, llvm::Align,
                              std::uintptr_t variables, llvm::Align) override {
    // Each size allows for alignment among its own sections, but not among the others'.
    block_.pages.resize(2 * (code + constants + variables) / sizeof(Block::Page) + 2);
  }
  std::uint8_t* allocateCodeSection(std::uintptr_t size, unsigned alignment, unsigned, llvm::StringRef) override {
    const std::size_t start = llvm::alignTo(block_.used, std::max(alignment, 1U));
    block_.used = start + size;
    return reinterpret_cast<std::uint8_t*>(block_.pages.data()) + start;
  }
  std::uint8_t* allocateDataSection(std::uintptr_t size, unsigned alignment, unsigned id, llvm::StringRef name,
                                    bool) override {
    return allocateCodeSection(size, alignment, id, name);
  }
  void registerEHFrames(std::uint8_t*, std::uint64_t, std::size_t) override {}
  void deregisterEHFrames() override {}
  bool finalizeMemory(std::string*) override { return false; }

 private:
  Block& block_;
};

Image compileImage(const ir::Program& program, Level level) {
  const std::unique_ptr<llvm::TargetMachine> target = makeTarget(level);
  auto context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module = makeModule(program, level, *target, *context);

  Block block;
  std::string problems;
  orc::ExecutionSession session(take(orc::SelfExecutorProcessControl::Create()));
  session.setErrorReporter([&](llvm::Error error) { problems += llvm::toString(std::move(error)); });
  orc::RTDyldObjectLinkingLayer linker(
      session, [&](const llvm::MemoryBuffer&) { return std::make_unique<BlockAllocator>(block); });
  orc::IRCompileLayer compiler(session, linker, std::make_unique<orc::SimpleCompiler>(*target));
  orc::JITDylib& library = session.createBareJITDylib("model");
  // Nothing throws from here on, because a session must be ended before it is destroyed.
  if (llvm::Error error = compiler.add(library, {std::move(module), std::move(context)}))
    session.reportError(std::move(error));
  Image image{.entries = std::vector<std::uint64_t>(program.functions.size())};
  for (ir::FunctionId id = 0; id < program.functions.size() && problems.empty(); ++id) {
    if (!program.functions[id].exported) continue;
    llvm::Expected<orc::ExecutorSymbolDef> entry = session.lookup({&library}, entryName(id));
    if (entry)
      image.entries[id] = entry->getAddress() - orc::ExecutorAddr::fromPtr(block.pages.data());
    else
      session.reportError(entry.takeError());
  }
  image.bytes.assign(reinterpret_cast<const char*>(block.pages.data()), block.used);
  check(session.endSession());
  if (!problems.empty()) refuse(problems);
  return image;
}

std::string printAssembly(const ir::Program& program, Level level) {
  const std::unique_ptr<llvm::TargetMachine> target = makeTarget(level);
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = makeModule(program, level, *target, context);
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  llvm::legacy::PassManager passes;
  if (target->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile))
    refuse("this LLVM cannot print assembly");
  passes.run(*module);
  return std::string(text);
}

}  // namespace

extern "C" const Compiler musterNativeCompiler{compileImage, printAssembly};

}  // namespace muster::native

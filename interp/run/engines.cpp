#include "interp/run/engines.hpp"

#include <atomic>
#include <mutex>
#include <thread>

#include "interp/ir/work.hpp"
#include "interp/native/native.hpp"
#include "interp/vm/vm.hpp"

namespace muster::run {
namespace {

/// A run that ends sooner is spared even the loading of LLVM.
constexpr std::chrono::milliseconds kPatience{20};
constexpr std::chrono::milliseconds kGlance{2};

/// To change engine within a call takes a second compilation, so one that would outlast the first waits for it.
std::vector<bool> findLongCalls(const ir::Program& program) {
  const double compiling = ir::workOfCompiling(program);
  std::vector<bool> isLong;
  for (const double work : ir::knownWork(program)) isLong.push_back(work > compiling);
  return isLong;
}

}  // namespace

bool compiles(const std::function<void()>& compile) {
  try {
    compile();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

/// Runs each call on the VM until native code is ready.
struct Engines::Relay final : ir::Engine {
  std::shared_ptr<const PreparedModel> prepared;
  std::vector<bool> isLong;
  std::unique_ptr<vm::YieldingEngine> interpreter;
  mutable std::unique_ptr<ir::Engine> native;
  mutable std::atomic<bool> ready = false;
  mutable std::atomic<int> callsOnVm = 0;
  mutable std::once_flag compiled;

  bool call(ir::FunctionId function, ir::Word* globals, ir::ThreadHeader& thread, ir::Word* io) const override {
    if (isLong[function]) compile();
    if (ready) return native->call(function, globals, thread, io);
    ++callsOnVm;
    const bool succeeded = interpreter->call(function, globals, thread, io);
    --callsOnVm;
    return succeeded;
  }

  void compile() const {
    std::call_once(compiled,
                   [this] { ready = compiles([this] { native = native::compile(prepared->compiled->program()); }); });
  }

  /// Waits a moment, and gives native code to whatever the VM is still working at. False when that is all done.
  bool relieveVm() const {
    interpreter->takeBusyFunctions();
    std::this_thread::sleep_for(kGlance);
    if (!ready || callsOnVm == 0) return false;
    const std::vector<ir::FunctionId> busy = interpreter->takeBusyFunctions();
    const auto compileOnce = [](const ir::Program& rest) { return native::compile(rest, {.useCache = false}); };
    return busy.empty() || compiles([&] { interpreter->handOver(prepared->compiled->program(), busy, compileOnce); });
  }
};

Engines::Engines(const std::shared_ptr<const PreparedModel>& prepared, EngineChoice choice) {
  const ir::Program& program = prepared->compiled->program();
  if (choice == EngineChoice::Native) only_ = native::compile(program);
  if (choice == EngineChoice::Auto) only_ = native::loadCached(program);
  onlyIsNative_ = only_ != nullptr;
  if (choice == EngineChoice::Interpreter) only_ = vm::makeEngine(program);
  if (only_) return;

  relay_ = std::make_shared<Relay>();
  relay_->prepared = prepared;
  relay_->isLong = findLongCalls(program);
  relay_->interpreter = vm::makeYieldingEngine(program);
  std::thread([wanted = std::weak_ptr(relay_)] {
    std::this_thread::sleep_for(kPatience);
    if (const std::shared_ptr<Relay> relay = wanted.lock()) relay->compile();
    while (const std::shared_ptr<Relay> relay = wanted.lock())
      if (!relay->relieveVm()) break;
  }).detach();
}

const ir::Engine& Engines::current() const { return only_ ? *only_ : relay_->ready ? *relay_->native : *relay_; }

bool Engines::isNative() const { return only_ ? onlyIsNative_ : relay_->ready.load(); }

}  // namespace muster::run

#include "interp/run/engines.hpp"

#include <atomic>
#include <thread>

#include "interp/native/native.hpp"
#include "interp/vm/vm.hpp"

namespace muster::run {
namespace {

/// A run that ends sooner is spared even the loading of LLVM.
constexpr std::chrono::milliseconds kPatience{20};

}  // namespace

struct Engines::Delivery {
  std::unique_ptr<ir::Engine> engine;
  std::atomic<bool> ready = false;
};

Engines::Engines(const std::shared_ptr<const PreparedModel>& prepared, EngineChoice choice) {
  const ir::Program& program = prepared->compiled->program();
  if (choice == EngineChoice::Native) native_ = native::compile(program);
  if (choice == EngineChoice::Auto) native_ = native::loadCached(program);
  if (native_) return;
  interpreter_ = vm::makeEngine(program);
  if (choice == EngineChoice::Interpreter) return;

  delivery_ = std::make_shared<Delivery>();
  std::thread([prepared, wanted = std::weak_ptr(delivery_)] {
    std::this_thread::sleep_for(kPatience);
    const std::shared_ptr<Delivery> delivery = wanted.lock();
    if (!delivery) return;
    try {
      delivery->engine = native::compile(prepared->compiled->program());
      delivery->ready = true;
    } catch (const std::exception&) {
      // The VM gives the same results, so the run stays on it. `--engine native` shows the cause.
    }
  }).detach();
}

const ir::Engine& Engines::current() {
  if (delivery_ && delivery_->ready) {
    native_ = std::move(delivery_->engine);
    delivery_.reset();
  }
  return native_ ? *native_ : *interpreter_;
}

}  // namespace muster::run

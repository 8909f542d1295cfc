#include "interp/runtime/services.hpp"

#include "interp/runtime/containers.hpp"
#include "interp/runtime/world.hpp"

namespace muster::runtime {
namespace {

Thread& threadOf(abi::Host* host) { return *static_cast<Thread*>(host); }

template <FixedGlobal global>
Word readGlobal(abi::Host* host) {
  return threadOf(host).world->globals[global];
}

}  // namespace

const abi::Services& services() {
  static constexpr abi::Services kServices{
      .makeText = makeText,
      .makeList = [](Word size, Word wordsPerElement) -> abi::List* {
        return allocateList(size, wordsPerElement, true);
      },
      .fail = [](abi::Host* host, const char* message) { threadOf(host).message = message; },
      .log =
          [](abi::Host* host, const char* bytes, Word size) {
            if (const auto& log = threadOf(host).world->log) log({bytes, std::size_t(size)});
          },
      .randomBits = [](abi::Host* host) { return threadOf(host).draw(); },
      .step = readGlobal<Step>,
      .now = readGlobal<Now>,
      .stepLength = readGlobal<StepLength>,
  };
  return kServices;
}

}  // namespace muster::runtime

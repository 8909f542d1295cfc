// What the tests of the IR share: programs written as text or drawn at random, and a way to run them.
#pragma once

#include <functional>
#include <string_view>

#include "interp/ir/engine.hpp"

namespace muster::test {

/// Reads what ir::print writes. A region whose name starts with `fixed` is invariant.
ir::Program parseProgram(std::string_view text);

/// A valid program that ends, and whose function 0 is exported and takes two ints.
ir::Program randomProgram(std::uint64_t seed);

/// Where things are in the globals that `runOn` sets up, in bytes. The arrays are reached through addresses.
inline constexpr int kWritingHost = 0, kReadingHost = 8, kRealFunction = 16, kArrayAddresses = 24, kVariables = 72;
inline constexpr int kArrayCount = 6, kArrayBytes = 256, kVariableCount = 4;
/// A word of the thread's state, which both host functions change.
inline constexpr int kHostCalls = sizeof(ir::ThreadHeader);

/// All that a run leaves behind.
struct Behaviour {
  bool succeeded = false;
  std::vector<ir::Word> values;    ///< The results, or the values of the failure.
  std::vector<std::string> trace;  ///< The frame of each site, with inlined calls spelled out.
  std::string message;
  std::uint64_t memory = 0;  ///< A digest.
  friend bool operator==(const Behaviour&, const Behaviour&) = default;
};

/// Calls function 0. Each host call begins with `onHostCall`.
Behaviour runOn(
    const ir::Program& program, const ir::Engine& engine, const std::vector<ir::Word>& arguments,
    const std::function<void()>& onHostCall = [] {});

}  // namespace muster::test

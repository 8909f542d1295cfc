// The rest of a call that the VM has begun, as IR for another engine to run.
#pragma once

#include "interp/ir/program.hpp"

namespace muster::vm {

/// The labels that the code jumps back to.
std::vector<ir::Label> findLoopHeads(const ir::Function& function);

/// A program that exports only a continuation of each of these functions, in order, after the original's functions.
/// Each takes the address of the VM's frame, and the number of the loop head at which to go on: after the last, the
/// start.
ir::Program continuationsOf(ir::Program program, const std::vector<ir::FunctionId>& functions);

}  // namespace muster::vm

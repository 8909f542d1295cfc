// The VM's instructions. Each names the function that runs it, which ends by jumping to that of the next.
#pragma once

#include <atomic>
#include <cstddef>

#include "interp/ir/engine.hpp"

namespace muster::vm {

using ir::Word;

struct Step;
/// `frame` holds the registers, and `io` the function's arguments and then its results.
using Handler = bool (*)(const Step* step, std::byte* frame, Word* io);

/// Operands are offsets in the frame, in bytes.
struct Step {
  Handler run = nullptr;
  std::int32_t result = 0;  ///< Of a jump: how many bytes away the step that it goes to is.
  std::int32_t a = 0, b = 0;
  std::int32_t c = 0;  ///< Of a test: where it goes otherwise. Of what can fail: its site.
  Word constant = 0;   ///< An operand, or an access's stride (the upper half) and offset.
};

struct Routine {
  std::vector<Step> steps;
  std::size_t frameBytes = 0;
};

/// Where the calls of one routine go on, once there is an `engine`.
struct Handover {
  std::atomic<bool> busy = false;
  std::atomic<const ir::Engine*> engine = nullptr;
  ir::FunctionId continuation = 0;
  std::size_t resultCount = 0;
};

bool run(const Routine& routine, Word* globals, ir::ThreadHeader* thread, Word* io);

/// Which operand, if any, is in `Step::constant`.
enum class Constant : std::uint8_t { None, A, B, C };

/// `real` is true of the first operand.
Handler scalarHandler(ir::Op op, bool real, Constant constant);
/// All operands are lanes, except that Copy can broadcast a scalar or a constant.
Handler lanesHandler(ir::Op op, bool real);
Handler broadcastHandler(Constant constant);
/// Compares and jumps.
Handler testHandler(ir::Op comparison, bool real, Constant constant);

enum class Stored : std::uint8_t { Scalar, Lanes, SmallConstant };  ///< The last is in `Step::c`.
Handler loadHandler(ir::Width width, bool indexed, bool lanes);
Handler gatherHandler(ir::Width width);
Handler storeHandler(ir::Width width, bool indexed, Stored stored);

/// Calls pass their values in the frame from `b` on. A routine is called by its address, in `constant`. A switch is
/// followed by a jump for each label. Arguments and results are `io[b]`. A yield has a Handover's address in
/// `constant`, and its own number in `a`.
enum class Control : std::uint8_t {
  Jump,
  Switch,
  Call,
  CallHost,
  Argument,
  Result,
  Return,
  Fail,
  Prefetch,
  Yield,
  Apply
};
Handler controlHandler(Control control);

}  // namespace muster::vm

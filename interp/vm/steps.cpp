#include "interp/vm/steps.hpp"

#include <array>
#include <cstring>
#include <tuple>
#include <utility>

#include "interp/ir/evaluate.hpp"
#include "interp/ir/inspect.hpp"
#include "interp/ir/processor.hpp"

// A tail call keeps the three arguments in machine registers, and gives each handler a jump of its own to predict.
#define GO_TO(next) [[gnu::musttail]] return (next)->run(next, frame, io)

namespace muster::vm {
namespace {

using ir::Op;
using ir::Width;
using Lanes = std::array<Word, ir::kLanes>;

template <class Value = Word>
Value& at(std::byte* frame, std::int32_t offset) {
  return *reinterpret_cast<Value*>(frame + offset);
}

ir::ThreadHeader* threadOf(std::byte* frame) { return at<ir::ThreadHeader*>(frame, ir::kThread * sizeof(Word)); }

const Step* stepAt(const Step* step, std::int32_t bytes) {
  return reinterpret_cast<const Step*>(reinterpret_cast<const std::byte*>(step) + bytes);
}

template <Constant kWhich, Constant kConstant>
Word operand(const Step* step, std::byte* frame) {
  if (kWhich == kConstant) return step->constant;
  return at(frame, kWhich == Constant::A ? step->a : kWhich == Constant::B ? step->b : step->c);
}

template <Op kOp, bool kReal>
[[gnu::always_inline]] inline std::optional<Word> evaluate(Word a, Word b, Word c) {
  if constexpr (kOp == Op::Copy) return a;
  if constexpr (kOp == Op::Select) return c ^ ((b ^ c) & -Word(a != 0));  // A branch would often be guessed wrong.
  return kReal ? ir::evaluateReals(kOp, a, b) : ir::evaluateInts(kOp, a, b);
}

[[gnu::cold, gnu::noinline]] bool unwind(const Step* step, std::byte* frame, Word*) {
  if (step->c) threadOf(frame)->addToTrace(threadOf(frame), step->c);
  return false;
}

template <Op kOp, bool kReal, Constant kConstant>
bool scalar(const Step* step, std::byte* frame, Word* io) {
  const Word a = operand<Constant::A, kConstant>(step, frame), b = operand<Constant::B, kConstant>(step, frame);
  const auto value = evaluate<kOp, kReal>(a, b, kOp == Op::Select ? operand<Constant::C, kConstant>(step, frame) : 0);
  if (ir::isChecked(kOp) && !value) [[unlikely]] {
    threadOf(frame)->failureValues[0] = a;
    threadOf(frame)->failureValues[1] = b;
    [[gnu::musttail]] return unwind(step, frame, io);
  }
  at(frame, step->result) = value.value_or(0);
  GO_TO(step + 1);
}

template <Op kOp, bool kReal>
[[gnu::always_inline]] inline void lanes(const Step* step, std::byte* frame) {
  const Lanes &a = at<Lanes>(frame, step->a), &b = at<Lanes>(frame, step->b), &c = at<Lanes>(frame, step->c);
  if constexpr (kOp == Op::SumLanes) {
    const auto add = [](Word x, Word y) { return *evaluate<Op::Add, kReal>(x, y, 0); };
    at(frame, step->result) = add(add(add(a[0], a[4]), add(a[2], a[6])), add(add(a[1], a[5]), add(a[3], a[7])));
  } else {
    Lanes result;
#pragma GCC unroll 8
    for (int lane = 0; lane < ir::kLanes; ++lane) {
      if constexpr (kOp == Op::LaneNumbers)
        result[lane] = lane;
      else
        result[lane] = evaluate<kOp, kReal>(a[lane], b[lane], c[lane]).value_or(0);
    }
    at<Lanes>(frame, step->result) = result;
  }
}

template <Constant kConstant>
[[gnu::always_inline]] inline void broadcast(const Step* step, std::byte* frame) {
  at<Lanes>(frame, step->result).fill(Word(operand<Constant::A, kConstant>(step, frame)));
}

template <Op kOp, bool kReal, Constant kConstant>
bool test(const Step* step, std::byte* frame, Word* io) {
  const Word a = operand<Constant::A, kConstant>(step, frame), b = operand<Constant::B, kConstant>(step, frame);
  if (evaluate<kOp, kReal>(a, b, 0).value_or(0)) {
    asm volatile("");  // Keeps a branch here: a conditional move would make the next step wait for the comparison.
    GO_TO(stepAt(step, step->result));
  }
  GO_TO(stepAt(step, step->c));
}

template <Width kWidth>
using Element =
    std::tuple_element_t<std::size_t(kWidth), std::tuple<std::uint8_t, std::int16_t, std::int32_t, Word, float, Word>>;

template <bool kIndexed>
std::byte* addressOf(const Step* step, std::byte* frame) {
  const std::uint64_t index = kIndexed ? at(frame, step->b) : 0;
  return reinterpret_cast<std::byte*>(at(frame, step->a) + index * (step->constant >> 32) +
                                      std::int32_t(step->constant));
}

template <Width kWidth>
Word widened(Element<kWidth> element) {
  return kWidth == Width::Real32 ? std::bit_cast<Word>(double(element)) : Word(element);
}

template <Width kWidth>
[[gnu::always_inline]] inline void gather(const Step* step, std::byte* frame) {
  Lanes values = at<Lanes>(frame, step->b);
  for (Word& value : values) {
    Element<kWidth> element;
    std::memcpy(&element, addressOf<false>(step, frame) + value * (step->constant >> 32), sizeof element);
    value = widened<kWidth>(element);
  }
  at<Lanes>(frame, step->result) = values;
}

template <Width kWidth, bool kIndexed, int kCount>
[[gnu::always_inline]] inline void load(const Step* step, std::byte* frame) {
  std::array<Element<kWidth>, kCount> elements;
  std::memcpy(&elements, addressOf<kIndexed>(step, frame), sizeof elements);
  Word* result = &at(frame, step->result);
  for (int lane = 0; lane < kCount; ++lane) result[lane] = widened<kWidth>(elements[lane]);
}

template <Width kWidth, bool kIndexed, Stored kStored>
[[gnu::always_inline]] inline void store(const Step* step, std::byte* frame) {
  std::array<Element<kWidth>, kStored == Stored::Lanes ? ir::kLanes : 1> elements;
  for (std::size_t lane = 0; lane < elements.size(); ++lane) {
    const Word value = kStored == Stored::SmallConstant ? step->c : (&at(frame, step->c))[lane];
    if constexpr (kWidth == Width::Real32)
      elements[lane] = float(std::bit_cast<double>(value));
    else
      elements[lane] = Element<kWidth>(value);
  }
  std::memcpy(addressOf<kIndexed>(step, frame), &elements, sizeof elements);
}

template <auto kWork>
bool plain(const Step* step, std::byte* frame, Word* io) {
  kWork(step, frame);
  GO_TO(step + 1);
}

template <auto kWork>
[[gnu::target("avx2")]] bool withAvx2(const Step* step, std::byte* frame, Word* io) {
  kWork(step, frame);
  GO_TO(step + 1);
}

/// SSE2 cannot compare 64-bit ints.
template <auto kWork>
Handler wide() {
  return ir::hostLevel() == ir::Level::Sse2 ? plain<kWork> : withAvx2<kWork>;
}

bool prefetch(const Step* step, std::byte* frame, Word* io) {
  __builtin_prefetch(addressOf<true>(step, frame));
  GO_TO(step + 1);
}

bool jump(const Step* step, std::byte* frame, Word* io) { GO_TO(stepAt(step, step->result)); }

bool choose(const Step* step, std::byte* frame, Word* io) {
  const Step* entry = step + 1 + at(frame, step->a);
  GO_TO(stepAt(entry, entry->result));
}

bool call(const Step* step, std::byte* frame, Word* io) {
  if (run(*std::bit_cast<const Routine*>(step->constant), at<Word*>(frame, 0), threadOf(frame), &at(frame, step->b)))
    GO_TO(step + 1);
  [[gnu::musttail]] return unwind(step, frame, io);
}

bool callHost(const Step* step, std::byte* frame, Word* io) {
  if (at<abi::Function>(frame, step->a)(threadOf(frame), &at(frame, step->b))) GO_TO(step + 1);
  [[gnu::musttail]] return unwind(step, frame, io);
}

bool apply(const Step* step, std::byte* frame, Word* io) {
  const auto real = [&](std::int32_t offset) { return std::bit_cast<double>(at(frame, offset)); };
  const auto function = std::bit_cast<ir::RealFunction>(at(frame, step->a));
  at(frame, step->result) = std::bit_cast<Word>(function(real(step->b), real(step->c)));
  GO_TO(step + 1);
}

bool takeArgument(const Step* step, std::byte* frame, Word* io) {
  at(frame, step->result) = io[step->b];
  GO_TO(step + 1);
}

bool giveResult(const Step* step, std::byte* frame, Word* io) {
  io[step->b] = at(frame, step->a);
  GO_TO(step + 1);
}

bool leave(const Step*, std::byte*, Word*) { return true; }

bool fail(const Step* step, std::byte* frame, Word* io) {
  std::copy_n(&at(frame, step->b), step->a, threadOf(frame)->failureValues);
  return unwind(step, frame, io);
}

[[gnu::noinline]] bool continueElsewhere(const Step* step, std::byte* frame, Word* io) {
  const Handover& handover = *std::bit_cast<const Handover*>(step->constant);
  auto* words = static_cast<Word*>(__builtin_alloca((2 + handover.resultCount) * sizeof(Word)));
  words[0] = std::bit_cast<Word>(frame);
  words[1] = step->a;
  if (!handover.engine.load()->call(handover.continuation, at<Word*>(frame, 0), *threadOf(frame), words)) return false;
  std::copy_n(words, handover.resultCount, io);
  return true;
}

bool yield(const Step* step, std::byte* frame, Word* io) {
  Handover& handover = *std::bit_cast<Handover*>(step->constant);
  if (handover.engine.load(std::memory_order_acquire)) [[gnu::musttail]]
    return continueElsewhere(step, frame, io);
  // Threads that only read it do not take its cache line from each other.
  if (!handover.busy.load(std::memory_order_relaxed)) handover.busy.store(true, std::memory_order_relaxed);
  GO_TO(step + 1);
}

/// Calls `choose` with the compile-time form of a value from `kFirst` to `kLast`.
template <auto kFirst, auto kLast, class Choose>
Handler specialise(decltype(kFirst) value, Choose choose) {
  using Enum = decltype(kFirst);
  return [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    const Handler handlers[] = {choose(std::integral_constant<Enum, static_cast<Enum>(int(kFirst) + kIndex)>())...};
    return handlers[int(value) - int(kFirst)];
  }(std::make_integer_sequence<int, int(kLast) - int(kFirst) + 1>());
}

/// Spares the compiler the handlers that no valid program needs.
constexpr bool actsOnReals(Op op) {
  return (op >= Op::Add && op <= Op::Divide) || (op >= Op::Minimum && op <= Op::Floor) ||
         (op >= Op::Equal && op <= Op::LessEqual) || op == Op::ToInt || op == Op::SumLanes;
}

}  // namespace

[[gnu::noinline]] bool run(const Routine& routine, Word* globals, ir::ThreadHeader* thread, Word* io) {
  auto* frame = static_cast<std::byte*>(__builtin_alloca_with_align(routine.frameBytes, 8 * sizeof(Lanes)));
  at<Word*>(frame, ir::kGlobals * sizeof(Word)) = globals;
  at<ir::ThreadHeader*>(frame, ir::kThread * sizeof(Word)) = thread;
  return routine.steps.front().run(routine.steps.data(), frame, io);
}

Handler scalarHandler(Op op, bool real, Constant constant) {
  if (constant == Constant::C) return scalar<Op::Select, false, Constant::C>;
  return specialise<Op::Copy, Op::Reinterpret>(op, [&](auto kOp) {
    return specialise<Constant::None, Constant::B>(constant, [&](auto kConstant) -> Handler {
      return real ? scalar<kOp, actsOnReals(kOp), kConstant> : scalar<kOp, false, kConstant>;
    });
  });
}

Handler lanesHandler(Op op, bool real) {
  return specialise<Op::Copy, Op::SumLanes>(
      op, [&](auto kOp) -> Handler { return real ? wide<lanes<kOp, actsOnReals(kOp)>>() : wide<lanes<kOp, false>>(); });
}

Handler broadcastHandler(Constant constant) {
  return constant == Constant::A ? wide<broadcast<Constant::A>>() : wide<broadcast<Constant::None>>();
}

Handler testHandler(Op comparison, bool real, Constant constant) {
  return specialise<Op::Equal, Op::LessUnsigned>(comparison, [&](auto kOp) {
    return specialise<Constant::None, Constant::B>(constant, [&](auto kConstant) -> Handler {
      return real ? test<kOp, actsOnReals(kOp), kConstant> : test<kOp, false, kConstant>;
    });
  });
}

Handler loadHandler(Width width, bool indexed, bool lanes) {
  return specialise<Width::Unsigned8, Width::Real64>(width, [&](auto kWidth) -> Handler {
    if (lanes) return indexed ? wide<load<kWidth, true, ir::kLanes>>() : wide<load<kWidth, false, ir::kLanes>>();
    return indexed ? plain<load<kWidth, true, 1>> : plain<load<kWidth, false, 1>>;
  });
}

Handler gatherHandler(Width width) {
  return specialise<Width::Unsigned8, Width::Real64>(width, [](auto kWidth) { return wide<gather<kWidth>>(); });
}

Handler storeHandler(Width width, bool indexed, Stored stored) {
  return specialise<Width::Unsigned8, Width::Real64>(width, [&](auto kWidth) {
    return specialise<Stored::Scalar, Stored::SmallConstant>(stored, [&](auto kStored) -> Handler {
      return indexed ? plain<store<kWidth, true, kStored>> : plain<store<kWidth, false, kStored>>;
    });
  });
}

Handler controlHandler(Control control) {
  constexpr Handler kHandlers[] = {jump,  choose, call,     callHost, takeArgument, giveResult,
                                   leave, fail,   prefetch, yield,    apply};
  return kHandlers[int(control)];
}

}  // namespace muster::vm

#include "interp/native/llvm/arithmetic.hpp"

#include <llvm/IR/PatternMatch.h>

#include "interp/ir/inspect.hpp"

namespace muster::native {
namespace {

using ir::Op;
using llvm::Attribute;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

class Arithmetic {
 public:
  Arithmetic(llvm::IRBuilder<>& builder, Level level, ByteCounts& byteCounts)
      : builder_(builder), level_(level), byteCounts_(byteCounts) {}

  Value* compute(Op op, llvm::Type* type, Value* a, Value* b, Value* c) {
    switch (op) {
      case Op::Copy: return a;
      case Op::Select: return builder_.CreateSelect(builder_.CreateIsNotNull(a), b, c);
      case Op::Apply: return apply(a, b, c);
      case Op::Minimum: return builder_.CreateSelect(compare(Op::Less, a, b), a, b);
      case Op::Maximum: return builder_.CreateSelect(compare(Op::Less, b, a), a, b);
      case Op::ToReal: return builder_.CreateSIToFP(a, type);
      case Op::ToInt: return toInt(a);
      case Op::Reinterpret: return builder_.CreateBitCast(a, type);
      case Op::LaneNumbers: return builder_.CreateStepVector(type);
      case Op::SumLanes: return sumLanes(a);
      default: break;
    }
    if (ir::isComparison(op)) {
      Value* truth = builder_.CreateZExt(compare(op, a, b), type);
      if (type == word_) byteCounts_[truth] = 1;
      return truth;
    }
    return isReal(a) ? computeReal(op, a, b) : computeInt(op, a, b);
  }

 private:
  static bool isReal(Value* value) { return value->getType()->isFPOrFPVectorTy(); }

  Value* compare(Op op, Value* a, Value* b) {
    using Cmp = llvm::CmpInst;
    constexpr Cmp::Predicate kInts[] = {Cmp::ICMP_EQ, Cmp::ICMP_NE, Cmp::ICMP_SLT, Cmp::ICMP_SLE, Cmp::ICMP_ULT};
    constexpr Cmp::Predicate kReals[] = {Cmp::FCMP_OEQ, Cmp::FCMP_UNE, Cmp::FCMP_OLT, Cmp::FCMP_OLE};
    return builder_.CreateCmp((isReal(a) ? kReals : kInts)[int(op) - int(Op::Equal)], a, b);
  }

  Value* apply(Value* address, Value* first, Value* second) {
    llvm::Type* real = builder_.getDoubleTy();
    llvm::CallInst* call = builder_.CreateCall(llvm::FunctionType::get(real, {real, real}, false),
                                               builder_.CreateIntToPtr(address, builder_.getPtrTy()), {first, second});
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
    return call;
  }

  /// It may be computed ahead of the test that the value fits, so the result must not be poison.
  Value* toInt(Value* a) {
    return builder_.CreateFreeze(builder_.CreateFPToSI(a, a->getType()->getWithNewType(word_)));
  }

  Value* sumLanes(Value* lanes) {
    if (!isReal(lanes)) return builder_.CreateAddReduce(lanes);
    for (int half = ir::kLanes / 2; half > 0; half /= 2) {
      llvm::SmallVector<int, ir::kLanes> lower, upper;
      for (int lane = 0; lane < half; ++lane) {
        lower.push_back(lane);
        upper.push_back(half + lane);
      }
      Value *a = builder_.CreateShuffleVector(lanes, lower), *b = builder_.CreateShuffleVector(lanes, upper);
      lanes = builder_.CreateFAdd(a, b);
    }
    return builder_.CreateExtractElement(lanes, std::uint64_t(0));
  }

  /// SSE2 has no instruction for it, and LLVM would call the C library.
  Value* floorByTruncating(Value* a) {
    const auto constant = [&](double value) { return llvm::ConstantFP::get(a->getType(), value); };
    Value* whole = builder_.CreateSIToFP(toInt(a), a->getType());
    whole = builder_.CreateSelect(compare(Op::Less, a, whole), builder_.CreateFSub(whole, constant(1)), whole);
    Value* mayHaveFraction = compare(Op::Less, builder_.CreateUnaryIntrinsic(Intrinsic::fabs, a), constant(0x1p52));
    return builder_.CreateSelect(mayHaveFraction, builder_.CreateBinaryIntrinsic(Intrinsic::copysign, whole, a), a);
  }

  Value* computeReal(Op op, Value* a, Value* b) {
    switch (op) {
      case Op::Add: return builder_.CreateFAdd(a, b);
      case Op::Subtract: return builder_.CreateFSub(a, b);
      case Op::Multiply: return builder_.CreateFMul(a, b);
      case Op::Divide: return builder_.CreateFDiv(a, b);
      case Op::Negate: return builder_.CreateFNeg(a);
      case Op::Absolute: return builder_.CreateUnaryIntrinsic(Intrinsic::fabs, a);
      case Op::SquareRoot: return builder_.CreateUnaryIntrinsic(Intrinsic::sqrt, a);
      default: return level_ == Level::Sse2 ? floorByTruncating(a) : builder_.CreateUnaryIntrinsic(Intrinsic::floor, a);
    }
  }

  Value* mix(Value* bits) {
    const auto fold = [&](Value* value, int shift) {
      return builder_.CreateXor(value, builder_.CreateLShr(value, shift));
    };
    bits = builder_.CreateMul(fold(bits, 30), llvm::ConstantInt::get(bits->getType(), 0xbf58476d1ce4e5b9));
    bits = builder_.CreateMul(fold(bits, 27), llvm::ConstantInt::get(bits->getType(), 0x94d049bb133111eb));
    return fold(bits, 31);
  }

  /// Counts in a byte where that is enough, so that a loop can be vectorised 64 wide.
  Value* add(Value* a, Value* b) {
    const int first = byteCounts_.lookup(a), second = byteCounts_.lookup(b);
    if (!first || !second || first + second > INT8_MAX) return builder_.CreateAdd(a, b);
    llvm::Type* byte = builder_.getInt8Ty();
    Value* sum =
        builder_.CreateZExt(builder_.CreateAdd(builder_.CreateTrunc(a, byte), builder_.CreateTrunc(b, byte)), word_);
    byteCounts_[sum] = first + second;
    return sum;
  }

  Value* multiplyHigh(Value* a, Value* b) {
    llvm::Type* wide = a->getType()->getWithNewBitWidth(128);
    Value* product = builder_.CreateNUWMul(builder_.CreateZExt(a, wide), builder_.CreateZExt(b, wide));
    return builder_.CreateTrunc(builder_.CreateLShr(product, 64), a->getType());
  }

  /// A 63-bit number needs only a product and a shift (Granlund and Montgomery, 1994). LLVM would drop the mask that
  /// shows it to be one, and then allow for 64 bits.
  Value* divide(Value* a, Value* b) {
    using namespace llvm::PatternMatch;
    std::uint64_t divisor = 0;
    if (!match(a, m_And(m_Value(), m_MaxSignedValue())) || !match(b, m_ConstantInt(divisor)) ||
        std::int64_t(divisor) < 3)
      return builder_.CreateSDiv(a, b);
    const int bits = std::bit_width(divisor - 1);
    const auto factor = std::uint64_t((static_cast<unsigned __int128>(1) << (63 + bits)) / divisor + 1);
    return builder_.CreateLShr(multiplyHigh(a, builder_.getInt64(factor)), bits - 1);
  }

  Value* computeInt(Op op, Value* a, Value* b) {
    switch (op) {
      case Op::Add: return add(a, b);
      case Op::Subtract: return builder_.CreateSub(a, b);
      case Op::Multiply: return builder_.CreateMul(a, b);
      case Op::Divide: return divide(a, b);
      case Op::Remainder: return builder_.CreateSRem(a, b);
      case Op::MultiplyHigh: return multiplyHigh(a, b);
      case Op::Negate: return builder_.CreateNeg(a);
      case Op::Absolute: return builder_.CreateBinaryIntrinsic(Intrinsic::abs, a, builder_.getFalse());
      case Op::And: return builder_.CreateAnd(a, b);
      case Op::Or: return builder_.CreateOr(a, b);
      case Op::Xor: return builder_.CreateXor(a, b);
      case Op::ShiftLeft: return builder_.CreateShl(a, b);
      case Op::ShiftRight: return builder_.CreateAShr(a, b);
      case Op::ShiftRightUnsigned: return builder_.CreateLShr(a, b);
      default: return mix(a);
    }
  }

  llvm::IRBuilder<>& builder_;
  Level level_;
  ByteCounts& byteCounts_;
  llvm::Type* word_ = builder_.getInt64Ty();
};

}  // namespace

Value* compute(llvm::IRBuilder<>& builder, Level level, ByteCounts& byteCounts, Op op, llvm::Type* type,
               std::vector<Value*> operands) {
  operands.resize(3);
  return Arithmetic(builder, level, byteCounts).compute(op, type, operands[0], operands[1], operands[2]);
}

}  // namespace muster::native

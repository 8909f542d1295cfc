// The passes that work on calls: the guard on recursion, inlining, and the removal of dead functions.
#include <unordered_map>
#include <utility>

#include "interp/ir/calls.hpp"
#include "interp/ir/passes.hpp"
#include "interp/ir/transforms.hpp"

namespace muster::ir {
namespace {

// Sizes, in instructions.
constexpr std::size_t kTinyCallee = 12;         // Hardly longer than the call.
constexpr std::size_t kTinyCaller = 40;         // A bare loop, which makes a large callee hardly larger.
constexpr std::size_t kSharedCallee = 250;      // The most that is worth copying to several places.
constexpr std::size_t kLargestCaller = 2500;    // LLVM's time grows faster than a function does.
constexpr std::size_t kGrowthAllowance = 4000;  // What copies may add, beyond doubling the program.

/// The guard fails at the call by which the function comes back to itself.
SiteId addGuardSite(Program& program, const CallGraph& graph, FunctionId id) {
  Site site{.frame = program.functions[id].name};
  for (const Instruction& call : program.functions[id].code) {
    if (call.op != Op::Call || !call.site || graph.cycle[call.target] != graph.cycle[id]) continue;
    site = program.sites[call.site];
    break;
  }
  static_assert(kRecursionLimit == 1000);
  site.message = "these calls go more than 1,000 deep: the recursion may never end";
  program.sites.push_back(std::move(site));
  return program.sites.size() - 1;
}

void addGuard(Function& function, RegionId region, SiteId site) {
  const auto fresh = [&] { return operandOf(function, addRegister(function, Type::Int)); };
  const Operand depth = fresh(), allowed = fresh(), deeper = fresh();
  const auto access = [&](Op op, Operand value) {
    Instruction instruction{.op = op, .operands = {operandOf(function, kThread), {}}, .region = region};
    instruction.offset = sizeof(ThreadHeader) - sizeof(ThreadHeader::recursionDepth);
    if (op == Op::Load) instruction.results = {Register(value.bits)};
    if (op == Op::Store) instruction.operands.push_back(value);
    return instruction;
  };
  const Label body = function.labelCount++;
  std::vector<Instruction> code{
      access(Op::Load, depth),
      {.op = Op::Less, .results = {Register(allowed.bits)}, .operands = {depth, Operand::integer(kRecursionLimit)}},
      {.op = Op::JumpIf, .operands = {allowed}, .target = body},
      {.op = Op::Fail, .site = site},
      makeLabel(body),
      {.op = Op::Add, .results = {Register(deeper.bits)}, .operands = {depth, Operand::integer(1)}},
      access(Op::Store, deeper)};
  for (Instruction& instruction : function.code) {
    if (instruction.op == Op::Return) code.push_back(access(Op::Store, depth));
    code.push_back(std::move(instruction));
  }
  function.code = std::move(code);
}

/// Appends a callee's code to its caller's, in place of one call.
class Splice {
 public:
  Splice(std::vector<Site>& sites, Function& caller, const Instruction& call)
      : sites_(sites), caller_(caller), call_(call), firstRegister_(caller.registers.size() - kFirstParameter) {}

  void append(const Function& callee) {
    caller_.registers.insert(caller_.registers.end(), callee.registers.begin() + kFirstParameter,
                             callee.registers.end());
    const Label firstLabel = caller_.labelCount, end = firstLabel + callee.labelCount;
    caller_.labelCount = end + 1;
    for (Register index = 0; index < callee.parameterCount; ++index)
      caller_.code.push_back(makeCopy(renamed(kFirstParameter + index), call_.operands[index]));
    bool jumpsToEnd = false;
    for (const Instruction& original : callee.code) {
      Instruction copy = original;
      renameRegisters(copy, [this](Register reg) { return renamed(reg); });
      if (copy.op == Op::Return) {
        for (std::size_t index = 0; index < copy.operands.size(); ++index)
          caller_.code.push_back(makeCopy(call_.results[index], copy.operands[index]));
        if (&original == &callee.code.back()) break;
        copy = makeJump(callee.labelCount);
        jumpsToEnd = true;
      }
      if (copy.op == Op::Label) copy.target += firstLabel;
      forEachTarget(copy, [&](Label& label) { label += firstLabel; });
      if (isChecked(copy.op) || copy.op == Op::Call || copy.op == Op::CallHost || copy.op == Op::Fail)
        copy.site = withinCall(copy.site);
      caller_.code.push_back(std::move(copy));
    }
    if (jumpsToEnd || callee.code.back().op != Op::Return) caller_.code.push_back(makeLabel(end));
  }

 private:
  Register renamed(Register reg) const { return reg < kFirstParameter ? reg : reg + firstRegister_; }

  /// A site whose chain is that of `site`, and then the call.
  SiteId withinCall(SiteId site) {
    if (!site || !call_.site) return site ? site : call_.site;
    if (const auto found = copies_.find(site); found != copies_.end()) return found->second;
    Site copy = sites_[site];
    copy.inlinedAt = withinCall(copy.inlinedAt);
    sites_.push_back(std::move(copy));
    return copies_[site] = sites_.size() - 1;
  }

  std::vector<Site>& sites_;
  Function& caller_;
  const Instruction& call_;
  const Register firstRegister_;
  std::unordered_map<SiteId, SiteId> copies_;
};

}  // namespace

void guardRecursion(Program& program) {
  const CallGraph graph(program);
  const RegionId region = program.regions.size();
  for (FunctionId id = 0; id < program.functions.size(); ++id) {
    if (!graph.recursive[id] || !program.functions[id].counted) continue;
    program.regions.resize(region + 1, {"recursion"});
    addGuard(program.functions[id], region, addGuardSite(program, graph, id));
  }
}

void inlineCalls(Program& program) {
  // Each level copies the sites of those below it, so a long chain of calls would take quadratic time.
  constexpr int kDeepestNesting = 16;
  const CallGraph graph(program);
  std::vector<int> nesting(program.functions.size());
  std::size_t allowance = kGrowthAllowance;
  for (const Function& function : program.functions) allowance += function.code.size();
  const auto admit = [&](const Instruction& call, std::size_t callerSize) {
    if (call.op != Op::Call || graph.recursive[call.target] || nesting[call.target] >= kDeepestNesting) return false;
    const Function& callee = program.functions[call.target];
    const std::size_t size = callee.code.size();
    if (size <= kTinyCallee) return true;
    const bool onlyCall = graph.callCount[call.target] == 1 && !callee.exported;
    if (call.rare || (callerSize + size > kLargestCaller && !(onlyCall && callerSize <= kTinyCaller))) return false;
    if (onlyCall) return true;
    if (size > std::min(graph.callCount[call.target] > 2 ? kSharedCallee : 2 * kSharedCallee, allowance)) return false;
    allowance -= size;
    return true;
  };
  for (const FunctionId id : graph.bottomUp) {
    Function& caller = program.functions[id];
    std::vector<Instruction> code = std::exchange(caller.code, {});
    caller.code.reserve(code.size());
    for (std::size_t position = 0; position < code.size(); ++position) {
      Instruction& instruction = code[position];
      if (admit(instruction, caller.code.size() + code.size() - position)) {
        nesting[id] = std::max(nesting[id], nesting[instruction.target] + 1);
        Splice(program.sites, caller, instruction).append(program.functions[instruction.target]);
      } else {
        caller.code.push_back(std::move(instruction));
      }
    }
  }
}

void removeDeadFunctions(Program& program) {
  std::vector<bool> needed(program.functions.size());
  std::vector<FunctionId> pending;
  const auto need = [&](FunctionId id) {
    if (!needed[id]) pending.push_back(id);
    needed[id] = true;
  };
  for (FunctionId id = 0; id < needed.size(); ++id)
    if (program.functions[id].exported) need(id);
  for (std::size_t next = 0; next < pending.size(); ++next)
    for (const Instruction& instruction : program.functions[pending[next]].code)
      if (instruction.op == Op::Call) need(instruction.target);
  for (FunctionId id = 0; id < needed.size(); ++id)
    if (!needed[id]) program.functions[id] = {.name = std::move(program.functions[id].name)};
}

}  // namespace muster::ir

#include "interp/ir/calls.hpp"

namespace muster::ir {
namespace {

/// A longer list is replaced by kEverything, so that the lists stay linear in the program.
constexpr std::size_t kMostListedRegions = 24;

void addRegion(std::vector<RegionId>& regions, RegionId region) {
  if (regions.size() == 1 && regions[0] == Effects::kEverything) return;
  if (std::ranges::find(regions, region) == regions.end()) regions.push_back(region);
  if (region == Effects::kEverything || regions.size() > kMostListedRegions) regions = {Effects::kEverything};
}

}  // namespace

// Tarjan's strongly connected components, without recursion, as a chain of calls may be long.
CallGraph::CallGraph(const Program& program)
    : cycle(program.functions.size(), kNone), recursive(cycle.size()), callCount(cycle.size()) {
  std::vector<std::uint32_t> number(cycle.size(), kNone), lowest(cycle.size());
  std::vector<FunctionId> open;
  std::vector<std::pair<FunctionId, std::uint32_t>> path;
  std::uint32_t visited = 0;
  const auto enter = [&](FunctionId id) {
    number[id] = lowest[id] = visited++;
    open.push_back(id);
    path.emplace_back(id, 0);
  };
  for (FunctionId root = 0; root < cycle.size(); ++root) {
    if (number[root] == kNone) enter(root);
    while (!path.empty()) {
      const FunctionId id = path.back().first;
      const std::vector<Instruction>& code = program.functions[id].code;
      if (const std::uint32_t position = path.back().second++; position < code.size()) {
        if (code[position].op != Op::Call) continue;
        const FunctionId callee = code[position].target;
        ++callCount[callee];
        if (number[callee] == kNone) {
          enter(callee);
        } else if (cycle[callee] == kNone) {
          lowest[id] = std::min(lowest[id], number[callee]);
          recursive[id] = true;
        }
        continue;
      }
      path.pop_back();
      if (!path.empty()) lowest[path.back().first] = std::min(lowest[path.back().first], lowest[id]);
      if (lowest[id] != number[id]) continue;
      if (open.back() != id) recursive[id] = true;
      for (; cycle[id] == kNone; open.pop_back()) {
        cycle[open.back()] = id;
        recursive[open.back()] = recursive[id];
        bottomUp.push_back(open.back());
      }
    }
  }
}

Effects::Effects(const Program& program) : written_(program.functions.size(), {kEverything}) {
  for (const Function& function : program.functions)
    for (const Instruction& access : function.code)
      if (access.op != Op::Prefetch && isAccess(access.op) && isRegister(access.operands[0], kThread))
        addRegion(threadRegions_, access.region);
  for (const FunctionId id : CallGraph(program).bottomUp) {
    std::vector<RegionId> regions;
    for (const Instruction& instruction : program.functions[id].code)
      forEachWritten(instruction, [&](RegionId region) { addRegion(regions, region); });
    written_[id] = std::move(regions);
  }
}

}  // namespace muster::ir

#include "tests/engines/harness.hpp"

#include <map>
#include <stdexcept>

#include "interp/ir/inspect.hpp"
#include "interp/ir/print.hpp"
#include "tests/support/support.hpp"

namespace muster::test {
namespace {

using namespace ir;

template <class Enum>
Enum named(const std::string& name, Enum last) {
  for (int value = 0; value <= int(last); ++value)
    if (nameOf(Enum(value)) == name) return Enum(value);
  throw std::invalid_argument("unknown word " + name);
}

class Parser {
 public:
  Program parse(std::string_view text) {
    std::vector<std::vector<std::string>> lines;
    for (const std::string& line : split(text)) {
      std::vector<std::string> words = split(line, ' ');
      std::erase(words, "");
      if (words.empty()) continue;
      if (words[0] == "function") functionIds_.emplace(words[1], functionIds_.size());
      lines.push_back(words);
    }
    for (const std::vector<std::string>& words : lines) {
      if (words[0] == "function")
        parseHeading(words);
      else
        function().code.push_back(parseInstruction(words));
    }
    return program_;
  }

 private:
  Function& function() { return program_.functions.back(); }

  Operand parseOperand(const std::string& word) {
    if (word == "globals" || word == "thread") return {Type::Int, false, word == "thread" ? kThread : kGlobals};
    const std::size_t letters = word.find_first_not_of("rx");
    if (letters == 0) return !word.contains('.') ? Operand::integer(std::stoll(word)) : Operand::real(std::stod(word));
    const Register reg = std::stoi(word.substr(letters));
    if (reg >= function().registers.size()) function().registers.resize(reg + 1);
    function().registers[reg] = Type((word[0] == 'x') + 2 * (letters - 1));
    return operandOf(function(), reg);
  }

  Label parseLabel(const std::string& word) {
    const Label label = std::stoi(word.substr(1));
    function().labelCount = std::max(function().labelCount, label + 1);
    return label;
  }

  RegionId regionNamed(const std::string& name) {
    const auto [entry, added] = regionIds_.emplace(name, regionIds_.size());
    if (added) program_.regions.push_back({name, name.starts_with("fixed")});
    return entry->second;
  }

  void parseHeading(const std::vector<std::string>& words) {
    program_.functions.push_back({.name = words[1], .registers = {Type::Int, Type::Int}});
    for (std::size_t index = 2; index < words.size(); ++index) {
      const std::string& word = words[index];
      if (word == "exported")
        function().exported = true;
      else if (word == "counted")
        function().counted = true;
      else if (word == "int" || word == "real")
        function().results.push_back(word == "int" ? Type::Int : Type::Real);
      else
        function().parameterCount = parseOperand(word).bits - kFirstParameter + 1;
    }
  }

  Instruction parseInstruction(const std::vector<std::string>& words) {
    if (words[0].ends_with(':')) return makeLabel(parseLabel(words[0]));
    Instruction instruction;
    auto word = words.begin();
    if (std::ranges::count(words, "=")) {
      for (; *word != "="; ++word) instruction.results.push_back(parseOperand(*word).bits);
      ++word;
    }
    instruction.op = named(*word++, Op::Fail);
    if (instruction.op == Op::Call) instruction.target = functionIds_.at(*word++);
    for (; word != words.end(); ++word) {
      if (word->starts_with('*')) {
        instruction.stride = std::stoi(word[0].substr(1));
        instruction.offset = std::stoi(word[1].substr(1));
        instruction.width = named(word[2], Width::Real64);
        instruction.region = regionNamed(word[4]);
        word += 4;
      } else if (word->starts_with('L')) {
        (instruction.op == Op::Switch ? instruction.labels.emplace_back() : instruction.target) = parseLabel(*word);
      } else if (word->starts_with('@')) {
        instruction.site = std::stoi(word->substr(1));
        while (program_.sites.size() <= instruction.site)
          program_.sites.push_back({.frame = "@" + std::to_string(program_.sites.size())});
      } else if (*word == "rare" || *word == "read_only") {
        (*word == "rare" ? instruction.rare : instruction.readOnly) = true;
      } else {
        instruction.operands.push_back(parseOperand(*word));
      }
    }
    return instruction;
  }

  Program program_;
  std::map<std::string, FunctionId> functionIds_;
  std::map<std::string, RegionId> regionIds_;
};

struct Thread : ThreadHeader {
  Word hostCalls = 0;
  Word* variables = nullptr;
  std::vector<SiteId> sites;
  const std::function<void()>* onHostCall = nullptr;
};

/// Takes two ints and gives one. It fails now and then.
template <bool kWrites>
bool hostFunction(abi::Host* host, Word* io) {
  Thread& thread = *static_cast<Thread*>(host);
  (*thread.onHostCall)();
  io[0] = Word(mix(io[0] ^ mix(io[1] ^ thread.variables[1]) ^ ++thread.hostCalls) % 1000);
  if (kWrites) thread.variables[io[0] % kVariableCount] = io[0];
  return io[0] != 0;
}

}  // namespace

Program parseProgram(std::string_view text) { return Parser().parse(text); }

Behaviour runOn(const Program& program, const Engine& engine, const std::vector<Word>& arguments,
                const std::function<void()>& onHostCall) {
  std::vector<Word> arrays(kArrayCount * kArrayBytes / sizeof(Word)),
      globals(kVariables / sizeof(Word) + kVariableCount);
  // With these bits clear, no element is NaN at either width.
  for (std::size_t index = 0; index < arrays.size(); ++index) arrays[index] = Word(mix(index) & 0xbfffffffbfffffff);
  globals[kWritingHost / sizeof(Word)] = std::bit_cast<Word>(&hostFunction<true>);
  globals[kReadingHost / sizeof(Word)] = std::bit_cast<Word>(&hostFunction<false>);
  globals[kRealFunction / sizeof(Word)] = std::bit_cast<Word>(+[](double a, double b) { return a < b ? 1.5 : -0.5; });
  for (std::size_t array = 0; array < kArrayCount; ++array)
    globals[kArrayAddresses / sizeof(Word) + array] = std::bit_cast<Word>(&arrays[array * kArrayBytes / sizeof(Word)]);
  Thread thread;
  thread.onHostCall = &onHostCall;
  thread.variables = &globals[kVariables / sizeof(Word)];
  thread.addToTrace = [](ThreadHeader* header, Word site) { static_cast<Thread*>(header)->sites.push_back(site); };

  Behaviour behaviour{.values = arguments};
  behaviour.values.resize(arguments.size() + program.functions[0].results.size());
  behaviour.succeeded = engine.call(0, globals.data(), thread, behaviour.values.data());
  behaviour.values.resize(program.functions[0].results.size());
  if (!behaviour.succeeded) behaviour.values.assign(std::begin(thread.failureValues), std::end(thread.failureValues));
  if (!thread.sites.empty()) behaviour.message = program.sites[thread.sites[0]].message;
  for (SiteId site : thread.sites)
    for (; site; site = program.sites[site].inlinedAt) behaviour.trace.push_back(program.sites[site].frame);
  arrays.insert(arrays.end(), thread.variables, thread.variables + kVariableCount);
  behaviour.memory = thread.hostCalls;
  for (const Word word : arrays) behaviour.memory = mix(behaviour.memory ^ word);
  return behaviour;
}

}  // namespace muster::test

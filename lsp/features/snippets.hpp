// The declarations and statements that completion offers, with the places where each may start.
#pragma once

#include <string_view>

namespace muster::features {

enum Where : unsigned {
  kInFile = 1U << 0U,
  kInKind = 1U << 1U,
  kInStereotype = 1U << 2U,
  kInActivity = 1U << 3U,
  kInMachine = 1U << 4U,
  kInState = 1U << 5U,
  kInBlock = 1U << 6U,
  kInSchedule = 1U << 7U,
  kInExperiment = 1U << 8U,
  kInVerify = 1U << 9U,
  kAsMember = kInFile | kInKind | kInStereotype,
};

struct Snippet {
  unsigned where;
  std::string_view label;
  std::string_view purpose;
  std::string_view body;
};

inline constexpr Snippet kSnippets[] = {
    {kInFile, "model", "Makes this file a model that can be run.", "model ${1:Name}"},
    {kInFile, "use", "Brings in another file, Muster or C++.", "use \"$1\""},
    {kInFile, "agent", "A kind of agent.", "agent ${1:Name} {\n\t$0\n}"},
    {kInFile, "abstract agent", "What several kinds have in common.", "abstract agent ${1:Name} {\n\t$0\n}"},
    {kInFile, "extend agent", "Adds to a kind that is declared elsewhere.", "extend agent $1 {\n\t$0\n}"},
    {kInFile, "param", "A value that can be set from outside.", "param ${1:name}: ${2:real} = ${3:0}"},
    {kInFile, "const", "A value that never changes.", "const ${1:name} = ${2:0}"},
    {kInFile, "enum", "A choice among named values.", "enum ${1:Name} { ${2:first}, ${3:second} }"},
    {kInFile, "set", "Gives params other values.", "set { $0 }"},
    {kInFile, "scenario", "A named set of values for params.", "scenario ${1:name} { $0 }"},
    {kInFile, "stereotype", "A behaviour that any agent may carry.", "stereotype ${1:Name} {\n\t$0\n}"},
    {kInFile, "link", "A kind of connection between agents.", "link ${1:Name} from $2 to $3 {\n\t$0\n}"},
    {kInFile, "grid", "A space of square cells.", "grid { width = ${1:50}, height = ${2:50} }"},
    {kInFile, "plane", "A continuous space.", "plane { width = ${1:100}, height = ${2:100} }"},
    {kInFile, "cell", "What each cell has and does.", "cell {\n\t$0\n}"},
    {kInFile, "clock", "How long a run lasts.", "clock { duration = ${1:100} steps }"},
    {kInFile, "schedule", "Who acts in each step, and in what order.", "schedule {\n\t$0\n}"},
    {kInFile, "data", "The rows of a table or a map layer.", "data ${1:name} from \"$2\" {\n\t$0\n}"},
    {kInFile, "raster", "A map of values.", "raster ${1:name} from \"$2\""},
    {kInFile, "chart", "Probes to draw together.", "chart \"${1:Title}\" { $0 }"},
    {kInFile, "experiment", "Many runs with different params.", "experiment ${1:name} {\n\t$0\n}"},
    {kInFile, "verify", "A test of the model.",
     "verify \"${1:what must hold}\" {\n\trun ${2:10} steps\n\texpect $0\n}"},
    {kAsMember, "attribute", "Something that it has.", "attribute ${1:name}: ${2:real} = ${3:0}"},
    {kAsMember, "action", "Something that it does.", "action ${1:name} {\n\t$0\n}"},
    {kAsMember, "test", "A question with the answer yes or no.", "test ${1:name} = $0"},
    {kAsMember, "function", "A value worked out from others.", "function ${1:name}: ${2:real} = $0"},
    {kAsMember, "activity", "An action drawn as a diagram.", "activity ${1:name} {\n\tstart -> ${0:end}\n}"},
    {kAsMember, "states", "A state machine.", "states ${1:name} {\n\tstate ${2:idle}\n\tstart -> $2\n}"},
    {kAsMember, "start", "What happens at creation.", "start {\n\t$0\n}"},
    {kAsMember, "step", "What happens on each turn.", "step {\n\t$0\n}"},
    {kAsMember, "stop", "What happens at removal, or when the run ends.", "stop {\n\t$0\n}"},
    {kAsMember, "probe", "A value to record.", "probe ${1:name} = $0"},
    {kInKind | kInStereotype, "abstract action", "An action that each subkind defines.", "abstract action ${1:name}"},
    {kInKind | kInStereotype, "channel", "A sum that starts at 0 in each step.", "channel ${1:name}"},
    {kInKind, "key attribute", "An attribute by which `find` knows an agent.", "key attribute ${1:name}: ${2:int}"},
    {kInStereotype, "tag", "A value given where it is applied.", "tag ${1:name}: ${2:real} = ${3:0}"},
    {kInStereotype, "constraint", "A rule for its tags.", "constraint $1, \"${2:what is wrong otherwise}\""},
    {kInActivity, "node", "A node with arguments, or a second use of one.", "node ${1:name} = $0"},
    {kInMachine | kInState, "state", "A state, which lasts until a rule ends it.", "state ${1:name}"},
    {kInMachine | kInState, "instant state", "A state that is left in the same turn.", "instant state ${1:name}"},
    {kInState, "entry", "Runs when the state is entered.", "entry { $0 }"},
    {kInState, "do", "Runs on each turn in the state.", "do { $0 }"},
    {kInState, "exit", "Runs when the state is left.", "exit { $0 }"},
    {kInBlock, "let", "Names a value.", "let ${1:name} = $0"},
    {kInBlock, "var", "Names a value that may change.", "var ${1:name} = $0"},
    {kInBlock | kInSchedule, "if", "Only when a condition holds.", "if $1 {\n\t$0\n}"},
    {kInBlock, "if let", "Only when a value is not `none`.", "if let ${1:name} = $2 {\n\t$0\n}"},
    {kInBlock, "for", "Once for each member of a set or list.", "for ${1:each} in $2 {\n\t$0\n}"},
    {kInBlock, "while", "For as long as a condition holds.", "while $1 {\n\t$0\n}"},
    {kInBlock, "create", "Makes agents.", "create $0"},
    {kInBlock, "remove", "Takes an agent out of the model.", "remove ${0:self}"},
    {kInBlock, "apply", "Puts a stereotype on agents.", "apply <<$1>> to $0"},
    {kInBlock, "retract", "Takes a stereotype off agents.", "retract <<$1>> from $0"},
    {kInBlock, "expect", "Stops the run unless a condition holds.", "expect $0"},
    {kInBlock, "log", "Writes a message.", "log \"$0\""},
    {kInBlock, "return", "Leaves the operation.", "return"},
    {kInBlock, "break", "Leaves the loop.", "break"},
    {kInBlock, "continue", "Goes on to the loop's next pass.", "continue"},
    {kInVerify, "run", "Lets the model run.", "run ${1:10} steps"},
    {kInVerify, "set", "Gives params other values.", "set { $0 }"},
    {kInSchedule, "shuffled", "In a new random order each time.", "shuffled($0)"},
    {kInSchedule, "together", "All at once.", "together($0)"},
    {kInSchedule, "down", "Each after its predecessors.", "down($0)"},
    {kInSchedule, "up", "Each after its successors.", "up($0)"},
    {kInSchedule, "every", "Only at intervals.", "every ${1:10 steps} { $0 }"},
    {kInSchedule, "repeat", "Several times in a step.", "repeat ${1:2} { $0 }"},
    {kInExperiment, "vary", "The values that a param takes.", "vary $1 in $0"},
    {kInExperiment, "minimise", "What calibration makes small.", "minimise $0"},
    {kInExperiment, "maximise", "What calibration makes large.", "maximise $0"},
};

}  // namespace muster::features

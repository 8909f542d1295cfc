#include "cli/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/commands.hpp"
#include "cli/messages.hpp"

namespace muster::cli {
namespace {

/// The shells' own completion of paths serves these, and is kept away from all other values.
bool takesPath(const OptionHelp& option) {
  constexpr std::array kPaths{"FILE", "PATH", "DIR", "OUT", "MODULE", "RUN.JSON"};
  return std::ranges::contains(kPaths, option.value);
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.contains(letter)) result += '\\';
    result += letter;
  }
  return result;
}

/// One word, in bash or zsh.
std::string quotedForShell(std::string_view text) { return '"' + escaped(text, "\\\"$`") + '"'; }
std::string fishQuoted(std::string_view text) { return '\'' + escaped(text, "\\'") + '\''; }

std::string roff(std::string_view text) { return escaped(text, "\\-"); }

std::string manualEntries(const std::vector<OptionHelp>& options) {
  std::string text;
  for (const OptionHelp& option : options) {
    if (!option.names.empty() && option.names.back() == "--help") continue;
    const std::string names = roff(fmt::format("{}", fmt::join(option.names, ", ")));
    text += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n\\&{}\n", names, names.empty() || option.value.empty() ? "" : " ",
                        option.value, roff(option.purpose));
  }
  return text;
}

std::string manualPage(const CommandHelp& program) {
  std::string text = fmt::format(R"(.TH MUSTER 1 "" "muster {}"
.ad l
.nh
.SH NAME
muster \- check, draw and run agent-based models
.SH SYNOPSIS
\fBmuster\fR \fICOMMAND\fR [\fIOPTIONS\fR]
.SH DESCRIPTION
{} Each command takes \fB\-\-help\fR.
{}.SH COMMANDS
)",
                                 MUSTER_VERSION, program.purpose, manualEntries(program.options));
  for (const CommandHelp& command : program.commands) {
    text += ".SS muster " + command.name;
    for (const OptionHelp& argument : command.arguments)
      text += fmt::format(fmt::runtime(argument.required ? " {}{}" : " [{}]{}"), argument.value,
                          argument.repeats ? "..." : "");
    text += fmt::format("\n{}.\n{}{}.PP\nExample: \\fB{}\\fR\n", roff(command.purpose),
                        manualEntries(command.arguments), manualEntries(command.options), roff(command.example));
  }
  return text + R"(.SH EXIT STATUS
0 for success, 1 if the model has errors or its run failed, and 2 for a wrong call.
.SH FILES
.TP
.I ~/.cache/muster
Compiled models and C++, or under \fBXDG_CACHE_HOME\fR if that is set. It can be deleted at any time.
.SH SEE ALSO
The manual, which starts at \fIshare/doc/muster/README.md\fR in the installation.
)";
}

std::string bashWords(const std::vector<std::string>& words) {
  return fmt::format("words={}", quotedForShell(fmt::format("{}", fmt::join(words, " "))));
}

/// A command's options, then its arguments, as cases of `COMMAND PREVIOUS_WORD CURRENT_WORD`.
std::string bashCases(const CommandHelp& command, const std::string& name) {
  std::string text;
  std::vector<std::string> names;
  const auto add = [&](const std::string& pattern, const std::string& action) {
    text += fmt::format("    {}) {} ;;\n", pattern, action);
  };
  for (const OptionHelp& option : command.options) {
    for (const std::string& spelling : option.names) {
      names.push_back(spelling);
      if (!option.value.empty())
        add(fmt::format("'{} {} '*", name, spelling), takesPath(option) ? "paths=1" : bashWords(option.choices));
    }
  }
  add(fmt::format("'{} '*' -'*", name), bashWords(names));
  std::vector<std::string> first =
      command.arguments.empty() ? std::vector<std::string>() : command.arguments[0].choices;
  for (const CommandHelp& inner : command.commands) first.push_back(inner.name);
  if (!first.empty()) add(fmt::format("'{} {}'*", name, name.empty() ? "" : name + ' '), bashWords(first));
  if (std::ranges::any_of(command.arguments, takesPath)) add(fmt::format("'{} '*", name), "paths=1");
  return text;
}

std::string bashCompletions(const CommandHelp& program) {
  std::string cases = bashCases(program, "");
  for (const CommandHelp& command : program.commands) cases += bashCases(command, command.name);
  return R"(_muster() {
  local command= words= paths=
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  case "$command $3 $2" in
)" + cases +
         R"(  esac
  if [[ $paths ]]; then compopt -o default; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -F _muster muster
)";
}

std::string zshValue(const OptionHelp& option) {
  const std::string action = !option.choices.empty() ? fmt::format("({})", fmt::join(option.choices, " "))
                             : takesPath(option)     ? "_files"
                                                     : " ";
  return fmt::format(":{}:{}", option.value, action);
}

std::string zshArguments(const CommandHelp& command) {
  std::string text = "_arguments";
  for (const OptionHelp& option : command.options) {
    for (const std::string& name : option.names) {
      text += " \\\n      " +
              quotedForShell(fmt::format("{}{}[{}]{}", option.repeats ? "*" : "", name, escaped(option.purpose, "[]:"),
                                         option.value.empty() ? "" : zshValue(option)));
    }
  }
  for (const OptionHelp& argument : command.arguments)
    text += " \\\n      " + quotedForShell((argument.repeats ? "*" : "") + zshValue(argument));
  return text;
}

std::string zshCompletions(const CommandHelp& program) {
  std::string commands, cases;
  for (const CommandHelp& command : program.commands) {
    commands += "\n  " + quotedForShell(command.name + ':' + command.purpose);
    cases += fmt::format("  {})\n    {} ;;\n", command.name, zshArguments(command));
  }
  return fmt::format(R"(#compdef muster
local -a commands=({})
if ((CURRENT == 2)); then
  if [[ $PREFIX == -* ]]; then
    {}
  else
    _describe command commands
  fi
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     commands, zshArguments(program), cases);
}

std::string fishLines(const CommandHelp& command, const std::string& condition) {
  std::string text;
  const std::string start = "complete -c muster -n " + fishQuoted(condition);
  const auto value = [](const OptionHelp& option) {
    return takesPath(option) ? " -F" : " -f -a " + fishQuoted(fmt::format("{}", fmt::join(option.choices, " ")));
  };
  for (const OptionHelp& option : command.options) {
    text += start;
    for (const std::string& name : option.names)
      text += name[1] == '-' ? " -l " + name.substr(2) : " -s " + name.substr(1);
    text += fmt::format("{} -d {}\n", option.value.empty() ? "" : " -r" + value(option), fishQuoted(option.purpose));
  }
  for (const OptionHelp& argument : command.arguments) text += start + value(argument) + '\n';
  for (const CommandHelp& inner : command.commands) {
    text += fmt::format("{} -a {} -d {}\n", start, inner.name, fishQuoted(inner.purpose));
    text += fishLines(inner, "__muster_command " + inner.name);
  }
  return text;
}

std::string fishCompletions(const CommandHelp& program) {
  return R"(function __muster_command
  set -l words (commandline -opc)
  test "$words[2]" = "$argv"
end
complete -c muster -f
)" + fishLines(program, "__muster_command");
}

}  // namespace

int printReference(const CommandHelp& program, const std::string& form) {
  print(form == "man"    ? manualPage(program)
        : form == "bash" ? bashCompletions(program)
        : form == "zsh"  ? zshCompletions(program)
                         : fishCompletions(program));
  return kSuccess;
}

}  // namespace muster::cli

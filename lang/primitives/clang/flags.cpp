#include "lang/primitives/clang/flags.hpp"

#include <clang/Options/Options.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>

#include "lang/base/installation.hpp"
#include "lang/primitives/process.hpp"

namespace muster::primitives {
namespace {
namespace fs = std::filesystem;
namespace tooling = clang::tooling;

/// An older standard is raised to Muster's.
std::string standardFor(llvm::StringRef asked) {
  const std::string dialect = asked.starts_with("gnu") ? "-std=gnu++" : "-std=c++";
  const llvm::StringRef year = asked.take_back(2);
  return dialect + (year == "26" || year == "2c" ? "26" : "23");
}

/// Primitives share the standard library of the user's `g++`, which builds what they link. By itself Clang would look
/// only in /usr, where Debian has an older one.
std::string standardLibraryFlag() {
  const Outcome gcc = runProgram({"/usr/bin/env", "g++", "-print-libgcc-file-name"}, "", std::chrono::seconds(30));
  if (gcc.end != Outcome::End::Succeeded)
    throw std::runtime_error("C++ primitives need GCC's standard library, but `g++` cannot be run; install GCC 16");
  return "--gcc-install-dir=" + fs::path(gcc.output).parent_path().string();
}

void addLibraryFolder(Unit& unit, const std::string& folder) {
  unit.linkFlags.insert(unit.linkFlags.end(), {"-L" + folder, "-Xlinker", "--rpath=" + folder});
}

// Each flag is written afresh, with its value joined to it, so that no value can be taken for a flag or an @file.
void addAllowed(Unit& unit, const llvm::opt::Arg& flag, const fs::path& folder) {
  using namespace clang::options;
  const std::string name = flag.getOption().getPrefixedName().str();
  const std::string value = flag.getNumValues() ? flag.getValue() : "";
  const std::string path = (folder / value).lexically_normal();
  switch (flag.getOption().getID()) {
    case OPT_I:
    case OPT_isystem:
    case OPT_iquote:
    case OPT_idirafter: unit.compileFlags.push_back(name + path); break;
    case OPT_D:
    case OPT_U:
      if (!value.empty() && !value.starts_with('@')) unit.compileFlags.push_back(name + value);
      break;
    case OPT_std_EQ:
      if (!isC(unit.files.front())) unit.compileFlags.push_back(standardFor(value));
      if (isC(unit.files.front()) && !value.contains('+')) unit.compileFlags.push_back(name + value);
      break;
    case OPT_fsigned_char:
    case OPT_funsigned_char:
    case OPT_fwrapv:
    case OPT_fno_strict_aliasing: unit.compileFlags.push_back(name); break;
    case OPT_include:
      // Past the driver, which would load a precompiled header of that name if it found one.
      unit.compileFlags.insert(unit.compileFlags.end(), {"-Xclang", "-include" + (fs::exists(path) ? path : value)});
      break;
    case OPT_L: addLibraryFolder(unit, path); break;
    case OPT_l:
      if (!value.empty()) unit.linkFlags.push_back(name + value);
      break;
    default: break;
  }
}

void addCommand(Unit& unit, const tooling::CompileCommand& command) {
  std::vector<const char*> words;
  for (const std::string& word : command.CommandLine) words.push_back(word.c_str());
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  const llvm::opt::InputArgList flags = clang::getDriverOptTable().ParseArgs(
      words, missingIndex, missingCount, llvm::opt::Visibility(clang::options::ClangOption));
  for (const llvm::opt::Arg* flag : flags) addAllowed(unit, *flag, command.Directory);
}

std::unique_ptr<tooling::CompilationDatabase> parseDatabase(const fs::path& path, const std::string& text,
                                                            std::string& error) {
  llvm::StringRef content = text;
  content.consume_front("\xEF\xBB\xBF");
  if (path.extension() == ".txt") {
    return tooling::FixedCompilationDatabase::loadFromBuffer(path.parent_path().string(), content, error);
  }
  auto listed = tooling::JSONCompilationDatabase::loadFromBuffer(content, error, tooling::JSONCommandLineSyntax::Gnu);
  // Headers are never listed, so they borrow the flags of the most similar source.
  return listed ? tooling::inferMissingCompileCommands(std::move(listed)) : nullptr;
}

/// A link item as CMake has it: a library's path, its bare name, or a flag.
void addLink(Unit& unit, llvm::StringRef item) {
  if (item.starts_with('/')) {
    unit.linkFlags.push_back(item.str());
    if (item.contains(".so")) addLibraryFolder(unit, fs::path(item.str()).parent_path());
  } else if (item.starts_with("-L/")) {
    addLibraryFolder(unit, item.substr(2).str());
  } else if (item.consume_front("-l") || !item.starts_with('-')) {
    if (!item.empty()) unit.linkFlags.push_back("-l" + item.str());
  }
}

/// The `build` folder of a copied project still names the original's sources.
bool isCopiedBuild(const fs::path& database, const fs::path& description) {
  return database.parent_path().filename() == "build" &&
         !fs::weakly_canonical(description)
              .native()
              .starts_with((fs::weakly_canonical(database).parent_path() / "").native());
}

/// Follows the flag by which `muster_primitives` (cmake/MusterConfig.cmake) describes a target. Gives its sources.
std::vector<std::string> addTarget(Unit& unit, const fs::path& database, RecordedFiles& files, Catalogue& catalogue) {
  std::vector<std::string> sources;
  for (llvm::StringRef path : unit.compileFlags) {
    if (!path.consume_front("-DMUSTER_TARGET=")) continue;
    catalogue.dependencies.push_back(path.str());
    if (isCopiedBuild(database, path.str())) {
      catalogue.faults.push_back({"cpp-error",
                                  "`" + database.parent_path().string() +
                                      "` was configured for a project in another place; delete it, and run CMake again",
                                  {unit.files.front()}});
      continue;
    }
    const std::string text = files.read(path.str()).value_or("");
    if (!text.starts_with("version 1\n")) {
      catalogue.faults.push_back(
          {"cpp-error",
           "CMake's description of this file's target, `" + path.str() + "`, cannot be read; run CMake again",
           {unit.files.front()}});
      continue;
    }
    for (llvm::StringRef line : llvm::split(text, '\n')) {
      if (line.consume_front("source ")) {
        sources.push_back(line.str());
      } else if (line.consume_front("folder ")) {
        addLibraryFolder(unit, fs::absolute(line.str()));
      } else if (line.consume_front("link ")) {
        addLink(unit, line);
      }
    }
  }
  return sources;
}

}  // namespace

Unit plainUnit(const std::string& file) {
  // This program is in lib/muster, a folder deeper than the one that `installationRoot` expects.
  const fs::path headers = installationRoot().parent_path() / "include";
  static const std::string library = standardLibraryFlag();
  Unit unit{.files = {file},
            .compileFlags = {isC(file) ? "-xc" : "-xc++", isC(file) ? "-std=gnu23" : "-std=c++23", "-w", library},
            .linkFlags = {library}};
  // Naming /usr/include would put it before the C++ library, whose headers must come first.
  if (headers != "/usr/include") unit.compileFlags.push_back("-isystem" + headers.string());
  return unit;
}

std::vector<std::string> addProjectFlags(Unit& unit, RecordedFiles& files, Catalogue& catalogue) {
  for (fs::path folder = unit.files.front(); folder.has_relative_path();) {
    folder = folder.parent_path();
    for (const char* name : {"compile_commands.json", "build/compile_commands.json", "compile_flags.txt"}) {
      const std::string path = folder / name;
      const std::optional<std::string> text = files.read(path);
      if (!text) continue;
      catalogue.dependencies.push_back(path);
      std::string error;
      const auto database = parseDatabase(path, *text, error);
      if (!database) {
        catalogue.faults.push_back({"cpp-error", "these compiler flags cannot be read: " + error, {path}});
      } else if (const auto commands = database->getCompileCommands(unit.files.front()); !commands.empty()) {
        addCommand(unit, commands.front());
      }
      return addTarget(unit, path, files, catalogue);
    }
  }
  return {};
}

}  // namespace muster::primitives

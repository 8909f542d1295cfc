#include "lang/primitives/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "lang/base/encoding.hpp"
#include "lang/base/files.hpp"
#include "lang/base/installation.hpp"
#include "lang/base/line_map.hpp"
#include "lang/primitives/cache.hpp"
#include "lang/primitives/encoding.hpp"
#include "lang/primitives/process.hpp"
#include "lang/primitives/thunks.hpp"

namespace muster::primitives {
namespace {

constexpr std::string_view kCache = "libraries";
constexpr std::chrono::seconds kCompileLimit(300);
constexpr std::chrono::seconds kLoadLimit(30);

/// A call of `exit` would end a run early as if it had succeeded. The linker sends it here, to be reported as a crash.
constexpr const char* kRedirectExits = "-Wl,--wrap=exit,--wrap=_exit,--wrap=_Exit,--wrap=quick_exit";
constexpr std::string_view kExitStandIn = R"(
long musterWriteError(int file, const char* text, unsigned long size) asm("write");
extern "C" [[gnu::weak]] void __wrap_exit(int) {
  const char text[] = "C++ called `exit`, which a primitive may not do; throw an exception instead\n";
  musterWriteError(2, text, sizeof text - 1);
  __builtin_abort();
}
extern "C" [[gnu::weak]] void __wrap__exit(int status) { __wrap_exit(status); }
extern "C" [[gnu::weak]] void __wrap__Exit(int status) { __wrap_exit(status); }
extern "C" [[gnu::weak]] void __wrap_quick_exit(int status) { __wrap_exit(status); }
)";

class LoadedLibrary final : public Library {
 public:
  LoadedLibrary(void* handle, const Catalogue& catalogue) : handle_(handle), classes_(catalogue.classes) {}

  ClassFunctions classFunctions(std::string_view className) const override {
    const auto bound = std::ranges::find(classes_, className, &Class::name);
    if (bound == classes_.end()) return {};
    return {.index = bound - classes_.begin(),
            .create = find("create", className),
            .copy = find("copy", className),
            .destroy = find("destroy", className),
            .save = find("save", className),
            .load = find("load", className),
            .unsavable = bound->unsavable,
            .layout = bound->layout};
  }
  abi::Function call(std::string_view className, std::string_view member) const override {
    return find("call", className, member);
  }
  abi::Function write(std::string_view className, std::string_view attribute) const override {
    return find("write", className, attribute);
  }

 private:
  abi::Function find(std::string_view job, std::string_view className, std::string_view member = "") const {
    return reinterpret_cast<abi::Function>(dlsym(handle_, thunkSymbol(job, className, member).c_str()));
  }

  void* handle_;
  std::vector<Class> classes_;
};

std::string lineAndColumnOf(const Place& place) {
  const std::string text = decodeSource(contentOf(place.file).value_or(""));
  const auto [line, column] = LineMap(text).position(place.begin);
  return fmt::format("{}:{}:{}: ", place.file, line + 1, column + 1);
}

/// `file:line:column: ` of the primitive that a linker's symbol names, or nothing.
std::string whereDeclared(const std::string& symbol, const Catalogue& catalogue) {
  std::vector<Member> members = catalogue.functions;
  for (const Class& bound : catalogue.classes)
    members.insert(members.end(), bound.members.begin(), bound.members.end());
  for (const Member& member : members) {
    if (symbol.substr(0, symbol.find_first_of("([")) == member.qualifiedName) return lineAndColumnOf(member.place);
  }
  return "";
}

/// The linker's own text names generated files, which would mean nothing to the user.
std::string explainLinkFailure(const std::string& errors, const Catalogue& catalogue) {
  constexpr std::string_view kMark = " symbol: ";
  std::string message;
  std::istringstream lines(errors);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t mark = line.find(kMark);
    if (mark == std::string::npos) continue;
    const std::string symbol = line.substr(mark + kMark.size());
    const bool twice = line.contains("duplicate symbol");
    message += fmt::format(
        "{}{}`{}` {}", message.empty() ? "" : "\n", whereDeclared(symbol, catalogue), symbol,
        twice ? "is defined in more than one C++ file; if it is in a header, mark it `inline`"
              : "is declared but never defined; write its body, `use` the C++ file that has it, or link its library. "
                "A CMake project must be configured in its folder `build`");
  }
  return message.empty() ? "the C++ cannot be linked:\n" + errors : message;
}

std::string sourceOf(const Catalogue& catalogue, const Unit& unit) {
  return thunkSource(catalogue, unit).append(isC(unit.files.front()) ? "" : kExitStandIn);
}

void compileUnit(const Catalogue& catalogue, const Unit& unit, const std::string& object) {
  writeFileAtomically(object + ".cpp", sourceOf(catalogue, unit));
  std::vector<std::string> command = {MUSTER_COMPILER};
  command.insert(command.end(), unit.compileFlags.begin(), unit.compileFlags.end());
  command.insert(command.end(), {"-O2", "-ffp-contract=off", "-fPIC", "-fvisibility=hidden", "-fstack-clash-protection",
                                 "-fno-crash-diagnostics", "-c", object + ".cpp", "-o", object});
  const Outcome outcome = runProgram(command, "", kCompileLimit);
  if (outcome.end == Outcome::End::Stopped) {
    throw std::runtime_error(
        fmt::format("compiling {} was stopped after {} seconds", unit.files.front(), kCompileLimit.count()));
  }
  if (outcome.end != Outcome::End::Succeeded) {
    throw std::runtime_error(fmt::format("{} cannot be compiled:\n{}", unit.files.front(), outcome.errors));
  }
}

/// The libraries and objects that are named by their paths.
std::set<std::string> linkedFiles(const Catalogue& catalogue) {
  std::set<std::string> files;
  for (const Unit& unit : catalogue.units)
    for (const std::string& flag : unit.linkFlags)
      if (flag.starts_with('/')) files.insert(flag);
  return files;
}

void link(const Catalogue& catalogue, const std::vector<std::string>& objects, const std::string& library) {
  std::vector<std::string> command = {MUSTER_COMPILER, "-fuse-ld=lld", "-shared", "-Wl,-z,defs",
                                      kRedirectExits,  "-o",           library};
  command.emplace_back("-Wl,--no-mmap-output-file");  // Otherwise the linker crashes on a full disk.
  command.insert(command.end(), objects.begin(), objects.end());
  // lld looks back through earlier archives, so their order does not matter.
  for (const std::string& file : linkedFiles(catalogue)) {
    if (!std::filesystem::exists(file))
      throw std::runtime_error(
          fmt::format("the C++ needs `{}`, which is missing; build its CMake project first", file));
    command.push_back(file);
  }
  for (const Unit& unit : catalogue.units)
    std::ranges::copy_if(unit.linkFlags, std::back_inserter(command),
                         [](const std::string& flag) { return flag[0] != '/'; });
  const Outcome outcome = runProgram(command, "", kCompileLimit);
  if (outcome.end != Outcome::End::Succeeded) throw std::runtime_error(explainLinkFailure(outcome.errors, catalogue));
}

/// Loading runs the constructors of global variables, which nothing could catch. So another process tries first.
void tryLoading(const std::string& library) {
  const Outcome outcome = runProgram({helperProgram(), "load", library}, "", kLoadLimit);
  if (outcome.end == Outcome::End::Succeeded) return;
  const char* how = outcome.end == Outcome::End::Stopped ? "did not finish" : "failed";
  throw std::runtime_error(fmt::format("the C++ {} while setting up its global variables{}{}", how,
                                       outcome.errors.empty() ? "" : ":\n", outcome.errors));
}

/// Makes the compiler read each overlay in place of its file, and each other file as UTF-8.
Catalogue withOverlays(Catalogue catalogue, std::vector<SourceFile> overlays, const Scratch& scratch) {
  for (const std::string& path : catalogue.dependencies) {
    const std::string bytes = contentOf(path).value_or(""), text = decodeSource(bytes);
    if (text != bytes && !std::ranges::contains(overlays, path, &SourceFile::path)) overlays.push_back({path, text});
  }
  for (const SourceFile& overlay : overlays) {
    const std::string copy = scratch.file(digestOf(overlay.path));
    writeFileAtomically(copy, overlay.text);
    for (Unit& unit : catalogue.units) {
      unit.compileFlags.insert(unit.compileFlags.end(),
                               {"-Xclang", "-remap-file", "-Xclang", overlay.path + ";" + copy});
    }
  }
  return catalogue;
}

/// Describes the files as they are now, which is what the compiler will see.
Catalogue stamped(Catalogue catalogue, const std::vector<SourceFile>& overlays) {
  const auto addToEachUnit = [&](const Input& input) {
    for (Unit& unit : catalogue.units) unit.inputs.push_back(std::uint32_t(catalogue.inputs.size()));
    catalogue.inputs.push_back(input);
  };
  for (const char* header : {"abi.hpp", "thunks.hpp", "saving.hpp"})
    addToEachUnit({.path = installationRoot() / "include" / "muster" / header});
  addToEachUnit({.path = MUSTER_COMPILER, .system = true});
  for (const std::string& library : linkedFiles(catalogue))
    catalogue.inputs.push_back({.path = library, .system = true});
  for (Input& input : catalogue.inputs) input.stamp = stampOf(input, overlays);
  return catalogue;
}

CacheEntry entryOfObject(const Catalogue& stamped, const Unit& unit) {
  std::string key = sourceOf(stamped, unit);
  for (const std::string& flag : unit.compileFlags) key += flag + '\0';
  for (const std::uint32_t place : unit.inputs)
    key += stamped.inputs[place].path + '\0' + stamped.inputs[place].stamp + '\0';
  return entryFor("objects", key);
}

/// Compiles only the units that have changed, and gives the path of each one's object.
std::vector<std::string> makeObjects(const Catalogue& catalogue, const Catalogue& before,
                                     const std::vector<SourceFile>& overlays, const Scratch& scratch) {
  const Catalogue remapped = withOverlays(catalogue, overlays, scratch);
  std::vector<std::string> objects;
  std::vector<std::size_t> changed;
  for (std::size_t place = 0; place < before.units.size(); ++place) {
    objects.push_back(scratch.file(fmt::format("{}.o", place)));
    const std::optional<std::string> known = entryOfObject(before, before.units[place]).read();
    if (known) writeFileAtomically(objects[place], *known);
    if (!known) changed.push_back(place);
  }
  onAllProcessors(changed.size(), [&](std::size_t each) {
    compileUnit(remapped, remapped.units[changed[each]], objects[changed[each]]);
  });
  if (encode(stamped(catalogue, overlays)) != encode(before))
    throw std::runtime_error("a C++ file changed while it was compiled; run again");
  for (const std::size_t place : changed) entryOfObject(before, before.units[place]).fill(readFile(objects[place]));
  return objects;
}

}  // namespace

std::set<std::string> filesBuiltFrom(const Catalogue& catalogue) {
  std::set<std::string> files = linkedFiles(catalogue);
  for (const std::string& path : catalogue.dependencies)
    if (!path.ends_with("compile_commands.json") && !path.ends_with(".muster.txt")) files.insert(path);
  return files;
}

std::unique_ptr<Library> loadLibrary(const Catalogue& catalogue, std::vector<SourceFile> overlays) {
  if (!catalogue.faults.empty()) {
    throw std::runtime_error(lineAndColumnOf(catalogue.faults[0].place) + catalogue.faults[0].message);
  }
  for (SourceFile& overlay : overlays) overlay.path = absolutePath(overlay.path);
  const Catalogue before = stamped(catalogue, overlays);
  const CacheEntry entry = entryFor(kCache, encode(before));
  void* handle = entry.read() ? dlopen(entry.path().c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (!handle) {
    const Scratch scratch(kCache);
    const std::string library = scratch.file("primitives.so");
    link(catalogue, makeObjects(catalogue, before, overlays, scratch), library);
    tryLoading(library);
    handle = dlopen((entry.fill(readFile(library)) ? entry.path() : library).c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  if (!handle) throw std::runtime_error(fmt::format("the compiled C++ cannot be loaded: {}", dlerror()));
  return std::make_unique<LoadedLibrary>(handle, catalogue);
}

}  // namespace muster::primitives

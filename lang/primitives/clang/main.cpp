// The helper process that does what could crash or stall Muster itself:
//   muster-clang read           turns the request on standard input into a catalogue on standard output
//   muster-clang load LIBRARY   loads compiled primitives, to see that their global variables can be set up
#include <clang/Basic/FileManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Sema/SemaConsumer.h>
#include <clang/Tooling/Tooling.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <iostream>
#include <set>

#include "lang/primitives/cache.hpp"
#include "lang/primitives/clang/declarations.hpp"
#include "lang/primitives/clang/files.hpp"
#include "lang/primitives/clang/flags.hpp"
#include "lang/primitives/encoding.hpp"
#include "lang/primitives/thunks.hpp"

namespace muster::primitives {
namespace {

constexpr rlim_t kMemoryLimit = rlim_t{4} << 30;
constexpr unsigned kMostBrackets = 256;  // With its own limit, Clang runs out of stack first.
constexpr const char* kMainFile = "/muster-unit.cpp";

/// Makes a fault of each error. One inside a library header moves to the first line of the user's that led there.
class ErrorRecorder : public clang::DiagnosticConsumer {
 public:
  ErrorRecorder(const Unit& unit, Catalogue& catalogue) : unit_(unit), catalogue_(catalogue) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level >= clang::DiagnosticsEngine::Error) {
      // After others, an error with no place only says that there were too many.
      if (diagnostic.getLocation().isInvalid() && !catalogue_.faults.empty()) return;
      llvm::SmallString<128> message;
      diagnostic.FormatDiagnostic(message);
      catalogue_.faults.push_back({"cpp-error", std::string(message), {unit_.files.front()}});
      unplaced_ = true;
    }
    if (!unplaced_ || diagnostic.getLocation().isInvalid()) return;
    const clang::SourceManager& sources = diagnostic.getSourceManager();
    if (sources.isInSystemHeader(sources.getFileLoc(diagnostic.getLocation()))) return;
    if (const std::optional<Place> place = placeAt(diagnostic.getLocation(), sources)) {
      catalogue_.faults.back().place = *place;
      unplaced_ = false;
    }
  }

 private:
  const Unit& unit_;
  Catalogue& catalogue_;
  bool unplaced_ = false;
};

class Consumer : public clang::SemaConsumer {
 public:
  Consumer(Unit& unit, Catalogue& catalogue) : unit_(unit), catalogue_(catalogue) {}
  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }
  void HandleTranslationUnit(clang::ASTContext&) override { collectDeclarations(*sema_, unit_, catalogue_); }
  /// A library's plain functions hold no fault of the user's, as its templates may.
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    return !function->isTemplated() && sema_->getSourceManager().isInSystemHeader(function->getLocation());
  }

 private:
  Unit& unit_;
  Catalogue& catalogue_;
  clang::Sema* sema_ = nullptr;
};

class ReadAction : public clang::ASTFrontendAction {
 public:
  ReadAction(Unit& unit, Catalogue& catalogue, RecordedFiles& files)
      : unit_(unit), catalogue_(catalogue), files_(files) {}

 private:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;  // Those that the Consumer chooses.
    compiler.getLangOpts().BracketDepth = kMostBrackets;
    return files_.recording = true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) override {
    return std::make_unique<Consumer>(unit_, catalogue_);
  }

  void EndSourceFileAction() override {
    files_.recording = false;
    const clang::SourceManager& sources = getCompilerInstance().getSourceManager();
    for (unsigned i = 0; i < sources.local_sloc_entry_size(); ++i) {
      const clang::SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(i);
      if (!entry.isFile() || clang::SrcMgr::isSystem(entry.getFile().getFileCharacteristic())) continue;
      const llvm::StringRef name = entry.getFile().getName();
      if (name.starts_with("/") && name != kMainFile) catalogue_.dependencies.push_back(absolutePath(name.str()));
    }
  }

  Unit& unit_;
  Catalogue& catalogue_;
  RecordedFiles& files_;
};

bool isSource(llvm::StringRef file) {
  return llvm::any_of(std::array{".cpp", ".cc", ".cxx", ".c++", ".c"},
                      [&](const char* ending) { return file.ends_with_insensitive(ending); });
}

class Reading {
 public:
  explicit Reading(const Request& request)
      : request_(request), files_(llvm::makeIntrusiveRefCnt<RecordedFiles>(request.overlays)) {}

  /// Sources come first, so that a header needs no unit of its own when one of them includes it.
  Catalogue run() {
    std::vector<std::string> headers;
    for (const std::string& file : withTheirTargets(request_.files)) {
      if (!isReadable(file)) continue;
      if (!isSource(file)) {
        headers.push_back(file);
      } else if (!llvm::is_contained(catalogue_.dependencies, file)) {
        readUnit({file});
      }
    }
    std::erase_if(headers, [&](const std::string& file) { return llvm::is_contained(catalogue_.dependencies, file); });
    if (!headers.empty()) readUnit(headers);

    for (Class& bound : catalogue_.classes) omitUnboundReferences(bound.members);
    omitUnboundReferences(catalogue_.functions);
    removeRepeats();
    catalogue_.inputs = files_->inputs();
    return catalogue_;
  }

 private:
  /// One file of a CMake target brings all its sources.
  std::vector<std::string> withTheirTargets(const std::vector<std::string>& used) {
    std::vector<std::string> all = used;
    if (!request_.projectFlags) return all;
    for (const std::string& file : used) {
      Unit unit = plainUnit(file);
      for (const std::string& source : addProjectFlags(unit, *files_, catalogue_))
        if (isSource(source) && !llvm::is_contained(all, source)) all.push_back(source);
    }
    return all;
  }

  bool isReadable(const std::string& file) {
    const char* fault = !files_->read(file) ? "this C++ file cannot be read"
                        : file.find_first_of("\"\n\r") != file.npos
                            ? "C++ cannot include a path with a `\"` or a line end"
                            : nullptr;
    if (fault) catalogue_.faults.push_back({"cpp-error", fault, {file}});
    return !fault;
  }

  void readUnit(const std::vector<std::string>& files) {
    Unit unit = plainUnit(files.front());
    unit.files = files;
    if (request_.projectFlags) addProjectFlags(unit, *files_, catalogue_);

    std::vector<std::string> command = {MUSTER_COMPILER, "-fsyntax-only", "-DMUSTER_READING", "-fno-caret-diagnostics"};
    llvm::append_range(command, unit.compileFlags);
    command.emplace_back(kMainFile);

    auto mainFile = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    mainFile->addFile(kMainFile, 0, llvm::MemoryBuffer::getMemBufferCopy(includesOf(unit)));
    auto layers = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(files_);
    layers->pushOverlay(mainFile);
    const auto manager = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), layers);

    ErrorRecorder errors(unit, catalogue_);
    clang::tooling::ToolInvocation invocation(command, std::make_unique<ReadAction>(unit, catalogue_, *files_),
                                              manager.get());
    invocation.setDiagnosticConsumer(&errors);
    invocation.run();
    catalogue_.units.push_back(unit);
  }

  void omitUnboundReferences(std::vector<Member>& members) {
    std::erase_if(members, [&](const Member& member) {
      for (const auto& [name, type] : member.parameters) {
        const auto isMeant = [&](const Class& bound) { return bound.name == type.name; };
        if (type.kind != Type::Kind::Object || llvm::any_of(catalogue_.classes, isMeant)) continue;
        const std::string message =
            fmt::format("a model cannot pass `{}` as `{}`, because `{}` has no marked member for an agent to bind",
                        name, type.spelling, type.name);
        catalogue_.faults.push_back({"invalid-primitive", message, member.place, member.name});
        return true;
      }
      return false;
    });
  }

  /// A header is read by several units, and a member by each class that inherits it.
  void removeRepeats() {
    std::set<std::string> seen;
    std::erase_if(catalogue_.faults, [&](const Fault& fault) {
      return !seen.insert(fmt::format("{}:{}:{}", fault.place.file, fault.place.begin, fault.message)).second;
    });
    llvm::append_range(catalogue_.dependencies, request_.files);
    std::erase_if(catalogue_.dependencies, [&](const std::string& file) { return !seen.insert(file).second; });
  }

  const Request& request_;
  llvm::IntrusiveRefCntPtr<RecordedFiles> files_;
  Catalogue catalogue_;
};

int readRequest() {
  [[maybe_unused]] const rlimit memory{kMemoryLimit, kMemoryLimit};
#ifndef MUSTER_SANITIZED  // A sanitizer reserves terabytes of addresses, and is given a limit of its own.
  setrlimit(RLIMIT_AS, &memory);
#endif
  const std::optional<Request> request = decodeRequest(std::string(std::istreambuf_iterator<char>(std::cin), {}));
  if (!request) return 2;
  try {
    std::cout << encode(Reading(*request).run());
  } catch (const std::runtime_error& error) {
    std::cout << error.what();  // In place of the catalogue, as only Clang writes to the other stream.
    return 1;
  }
  return 0;
}

int tryLibrary(const char* path) {
  if (dlopen(path, RTLD_NOW | RTLD_LOCAL)) return 0;
  std::cerr << dlerror() << '\n';
  return 1;
}

}  // namespace
}  // namespace muster::primitives

int main(int count, char** arguments) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  if (count == 2 && arguments[1] == std::string_view("read")) return muster::primitives::readRequest();
  if (count == 3 && arguments[1] == std::string_view("load")) return muster::primitives::tryLibrary(arguments[2]);
  return 2;
}

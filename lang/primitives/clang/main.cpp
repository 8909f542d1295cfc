// The helper process that does what could crash or stall Muster itself:
//   muster-clang read           turns the job on standard input into a catalogue on standard output
//   muster-clang load LIBRARY   loads compiled primitives, to see that their global variables can be set up
#include <clang/Basic/FileManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Sema/SemaConsumer.h>
#include <clang/Tooling/Tooling.h>
#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <iostream>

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
  Consumer(const Unit& unit, Catalogue& catalogue) : unit_(unit), catalogue_(catalogue) {}
  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }
  void HandleTranslationUnit(clang::ASTContext&) override { collectDeclarations(*sema_, unit_, catalogue_); }
  /// A library's plain functions hold no fault of the user's, as its templates may.
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    return !function->isTemplated() && sema_->getSourceManager().isInSystemHeader(function->getLocation());
  }

 private:
  const Unit& unit_;
  Catalogue& catalogue_;
  clang::Sema* sema_ = nullptr;
};

class ReadAction : public clang::ASTFrontendAction {
 public:
  ReadAction(const Unit& unit, Catalogue& catalogue, RecordedFiles& files)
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

  const Unit& unit_;
  Catalogue& catalogue_;
  RecordedFiles& files_;
};

/// A unit for each file with its flags, and for each further source of the CMake targets that they are in.
Catalogue planUnits(const Request& request) {
  Catalogue plan;
  RecordedFiles files(request.overlays);
  std::vector<std::string> all = request.files;
  for (std::size_t place = 0; place < all.size(); ++place) {
    Unit& unit = plan.units.emplace_back(plainUnit(all[place]));
    if (!request.projectFlags) continue;
    for (const std::string& source : addProjectFlags(unit, files, plan))
      if (place < request.files.size() && isSource(source) && !llvm::is_contained(all, source)) all.push_back(source);
  }
  plan.inputs = files.inputs();
  return plan;
}

Catalogue readUnit(const Unit& unit, const std::vector<SourceFile>& overlays) {
  std::vector<std::string> command = {MUSTER_COMPILER, "-fsyntax-only", "-DMUSTER_READING", "-fno-caret-diagnostics"};
  llvm::append_range(command, unit.compileFlags);
  command.emplace_back(kMainFile);

  const auto files = llvm::makeIntrusiveRefCnt<RecordedFiles>(overlays);
  auto mainFile = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  mainFile->addFile(kMainFile, 0, llvm::MemoryBuffer::getMemBufferCopy(includesOf(unit)));
  auto layers = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(files);
  layers->pushOverlay(mainFile);
  const auto manager = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), layers);

  Catalogue catalogue{.units = {unit}};
  ErrorRecorder errors(unit, catalogue);
  clang::tooling::ToolInvocation invocation(command, std::make_unique<ReadAction>(unit, catalogue, *files),
                                            manager.get());
  invocation.setDiagnosticConsumer(&errors);
  invocation.run();
  catalogue.inputs = files->inputs();
  return catalogue;
}

int doJob() {
  [[maybe_unused]] const rlimit memory{kMemoryLimit, kMemoryLimit};
#ifndef MUSTER_SANITIZED  // A sanitizer reserves terabytes of addresses, and is given a limit of its own.
  setrlimit(RLIMIT_AS, &memory);
#endif
  const std::optional<Job> job = decodeJob(std::string(std::istreambuf_iterator<char>(std::cin), {}));
  if (!job) return 2;
  try {
    std::cout << encode(job->unit.empty() ? planUnits(job->request)
                                          : readUnit(job->unit.front(), job->request.overlays));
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
  if (count == 2 && arguments[1] == std::string_view("read")) return muster::primitives::doJob();
  if (count == 3 && arguments[1] == std::string_view("load")) return muster::primitives::tryLibrary(arguments[2]);
  return 2;
}

// The commands of `muster`, each with its options as plain data. Each gives its exit status.
// A wrong call throws std::invalid_argument, and an unreadable argument FileError; both end in status 2.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace muster::cli {

inline constexpr int kSuccess = 0, kFailure = 1, kWrongCall = 2;
inline constexpr std::uint64_t kDefaultSeed = 1;

struct CheckOptions {
  std::vector<std::string> paths;
  std::string format = "text";
  bool denyWarnings = false, fix = false;
};
int check(const CheckOptions& options);
/// With no code, lists them all.
int explain(const std::string& code);

struct TestOptions {
  std::vector<std::string> paths;
  std::string format = "text", junit;
  std::optional<std::string> only;
  std::uint64_t seed = kDefaultSeed;
  bool list = false, coverage = false;
};
int testModels(const TestOptions& options);

/// A model, with what the command line adds to it and changes in it.
struct ModelOptions {
  std::string file;
  std::string scenario;
  std::vector<std::string> settings;
  std::vector<std::string> modules;
  std::optional<std::string> schedule;
  bool lints = false;
};

struct RunOptions {
  ModelOptions model;
  std::optional<std::int64_t> steps;
  std::optional<std::uint64_t> seed;
  std::string engine = "auto";
  int threads = 0;  ///< 0 stands for one on each processor.
  std::vector<std::string> disabledPasses;
  std::string out;
  std::vector<std::string> recordings;
  bool watch = false, profile = false;
  double pace = 0;  ///< Steps a second; 0 stands for as fast as it can.
  std::string checkpoint, restore, repeat;
  bool events = false, live = false;
  bool printIr = false, printPasses = false, printAssembly = false;

  bool onlyPrints() const { return printIr || printPasses || printAssembly; }
};
int runModel(const RunOptions& options);
int bench(const RunOptions& options, int runs);

struct ExperimentOptions {
  std::string name;
  bool series = false;
};
int experiment(const RunOptions& options, const ExperimentOptions& chosen);

struct DiagramOptions {
  ModelOptions model;
  std::string name = "classes";
  std::string out;
  bool force = false;
};
int diagram(const DiagramOptions& options);

struct DocOptions {
  ModelOptions model;
  std::string out = "doc";
  bool force = false;
};
int document(const DocOptions& options);

struct PrimitivesOptions {
  ModelOptions model;
  std::string agent;
  std::string format = "text";
};
int listPrimitives(const PrimitivesOptions& options);

struct ModulesOptions {
  std::string path = ".";
  std::string format = "text";
};
int listModules(const ModulesOptions& options);

struct ImportOptions {
  std::string file, out;
  bool force = false;
};
int importModel(const ImportOptions& options);

struct FormatOptions {
  std::vector<std::string> paths;
  bool check = false;
};
int formatFiles(const FormatOptions& options);

struct NewOptions {
  std::string example, folder;
  bool list = false;
  std::string format = "text";
};
int newModel(const NewOptions& options);
std::vector<std::string> exampleNames();

/// On standard input and output, or with a port on loopback TCP.
int serveLanguage(std::optional<std::uint16_t> port);
/// The child process in which the language server lays out diagrams.
int serveLanguageHelper();
int serveDebugger();

}  // namespace muster::cli

// Gathers the files of one model, by following `use`, and runs every check on them. Nothing of the model is run.
// A Loader serves one thread at a time. What it gives out is immutable, and may outlive it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lang/project/stamp.hpp"
#include "lang/semantics/check.hpp"

namespace muster::project {

/// Gives the catalogue of these C++ files (absolute and lexically normal), or null while it is not ready.
using CatalogueSource = std::function<std::shared_ptr<const primitives::Catalogue>(const std::vector<std::string>&)>;

struct Request {
  std::string path;  ///< The main file. The paths of used files are relative if this one is.
  /// Paths of further modules, taken as if the main file's `use` lines ended with them.
  std::vector<std::string> modules;
  semantics::Overrides overrides;
  std::vector<semantics::WatchRequest> watches;
  /// Unsaved texts, Muster or C++, that stand for the files at those paths, which need not exist. They are not copied.
  std::vector<const SourceFile*> overlays;
  CatalogueSource catalogue;        ///< By default Clang is asked, and waited for.
  std::function<bool()> cancelled;  ///< Once it holds, `load` soon throws semantics::Cancelled.
  bool checkData = true;            ///< Whether to hold `data` and `raster` declarations against their files.
  bool wantsIndex = false;
  bool wantsLints = false;  ///< Whether to warn of likely slips in a model that has no error.
};

struct Project {
  /// Its diagnostics are all that there are, in order, without the warnings that `// muster-allow: code` silences.
  semantics::Checked checked;
  std::vector<std::shared_ptr<const syntax::Tree>> sources;  ///< By FileId, so the main file is last.
  /// Every file whose change could change the result: sources, C++ and data, with those that are missing.
  std::vector<std::string> dependencies;
  semantics::Input input;  ///< What the checker was given, but for the sources.
  /// The diagnostics that take the whole model or its data to find.
  std::vector<std::pair<SourceRange, Code>> overall;

  const model::Model& model() const { return *checked.model; }
};

class Loader {
 public:
  /// Throws FileError if the main file or one of `modules` cannot be read. Any other fault is a diagnostic.
  Project load(const Request& request);

  /// Only the Muster files that `load` would check, the main one last.
  std::vector<std::shared_ptr<const syntax::Tree>> sourcesOf(const Request& request);

  /// One file's tree, which is the same object for as long as its path and text stay the same. Throws FileError.
  std::shared_ptr<const syntax::Tree> parse(const std::string& path, const SourceFile* overlay = nullptr);

  /// Frees the trees that no Project holds any more.
  void dropUnused();

 private:
  struct Parsed {
    std::shared_ptr<const syntax::Tree> tree;
    Stamp stamp;  ///< Of the file, if that is where the text came from.
  };
  std::map<std::string, Parsed> trees_;
};

/// One spelling for each file, whatever links and `..` lead to it. The file need not exist.
std::string identityOf(const std::string& path);

/// The file that `written` names in the file at `holder`.
std::string pathBeside(const std::string& holder, std::string_view written);

bool isCppPath(std::string_view path);

/// Whether the file has a `model` line.
bool isModel(const syntax::Tree& tree);

}  // namespace muster::project

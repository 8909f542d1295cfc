#include "lang/project/project.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_set>
#include <utility>

#include "interp/data/inspection.hpp"
#include "lang/analysis/analyse.hpp"
#include "lang/base/codes.hpp"
#include "lang/base/encoding.hpp"
#include "lang/base/files.hpp"
#include "lang/base/text.hpp"
#include "lang/primitives/reader.hpp"
#include "lang/project/allowances.hpp"
#include "lang/project/clashes.hpp"

namespace muster::project {
namespace fs = std::filesystem;
namespace {

using TreePointer = std::shared_ptr<const syntax::Tree>;

constexpr std::size_t kMaxUseDepth = 1000;

void stopIfCancelled(const Request& request) {
  if (request.cancelled && request.cancelled()) throw semantics::Cancelled{};
}

/// The files that one request reaches through `use`.
class Gathering {
 public:
  Gathering(Loader& loader, const Request& request) : loader_(loader), request_(request) {
    for (const SourceFile* overlay : request.overlays) overlays_[identityOf(overlay->path)] = overlay;
    add(request.path, request.modules, 0);
  }

  const SourceFile* overlayOf(const std::string& path) const {
    const auto found = overlays_.empty() ? overlays_.end() : overlays_.find(identityOf(path));
    return found == overlays_.end() ? nullptr : found->second;
  }

  std::vector<TreePointer> sources;
  std::vector<std::string> cppFiles;
  std::vector<std::string> named;  ///< Every path that was asked for, found or not.
  std::vector<Diagnostic> faults;

 private:
  /// As identityOf, but each folder is looked into only once.
  std::string quickIdentityOf(const std::string& path) {
    const std::size_t name = path.rfind('/') + 1;
    if (struct stat status{}; lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return identityOf(path);
    const auto [folder, isNew] = folders_.try_emplace(path.substr(0, name));
    if (isNew) folder->second = fs::path(identityOf(folder->first + ".")) / "";
    return folder->second + path.substr(name);
  }

  void add(const std::string& path, const std::vector<std::string>& modules, std::size_t depth) {
    named.push_back(path);
    if (seen_.contains(path)) return;  // Most paths are their own identity, which takes a system call to find.
    stopIfCancelled(request_);
    std::string identity = quickIdentityOf(path);
    if (seen_.contains(identity)) return;
    const auto overlay = overlays_.find(identity);
    const TreePointer tree = loader_.parse(path, overlay == overlays_.end() ? nullptr : overlay->second);
    seen_.insert(std::move(identity));
    std::vector<Diagnostic> ownFaults;
    for (const syntax::Use& use : syntax::usesOf(*tree))
      if (std::optional<Diagnostic> fault = follow(path, use, depth)) ownFaults.push_back(std::move(*fault));
    for (const std::string& module : modules) add(module, {}, depth + 1);

    // A file's id is known only once all that it uses has been placed.
    for (Diagnostic& fault : ownFaults) {
      fault.range.file = FileId(sources.size());
      for (Fix& fix : fault.fixes) fix.edits[0].range = fault.range;
      faults.push_back(std::move(fault));
    }
    sources.push_back(tree);
  }

  std::optional<Diagnostic> follow(const std::string& holder, const syntax::Use& use, std::size_t depth) {
    const std::string path = pathBeside(holder, use.path);
    const SourceRange range{{}, use.span.begin, use.span.end};
    if (depth == kMaxUseDepth)
      return Diagnostic{Code::LimitExceeded, range, fmt::format("files use each other over {} deep", kMaxUseDepth)};
    try {
      if (isCppPath(path)) {
        addCpp(fs::absolute(path).lexically_normal());
      } else if (path.ends_with(".muster")) {
        add(path, {}, depth + 1);
      } else {
        throw FileError("use", path, "only a `.muster` file, or a C++ header or source, can be used");
      }
      return std::nullopt;
    } catch (const FileError& error) {
      return Diagnostic{Code::MissingFile, range, fmt::format("cannot use `{}`: {}", use.path, error.cause),
                        nearestFile(path, use.path)};
    }
  }

  void addCpp(const std::string& path) {
    named.push_back(path);
    if (!overlayOf(path)) readFile(path, syntax::kMaxFileBytes);
    if (seen_.insert(identityOf(path)).second) cppFiles.push_back(path);
  }

  static std::vector<Fix> nearestFile(const fs::path& path, std::string_view written) {
    std::error_code error;
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path() / ".", error))
      if (entry.path().extension() == ".muster" || isCppPath(entry.path().native()))
        names.insert(entry.path().filename());
    const std::vector<std::string_view> candidates(names.begin(), names.end());
    const std::string sought = path.filename().native() + (path.has_extension() ? "" : ".muster");
    const std::string_view nearest = names.contains(sought) ? sought : nearestName(sought, candidates);
    if (nearest.empty() || nearest == path.filename().native()) return {};
    const std::string better = fs::path(written).replace_filename(nearest);
    return {{fmt::format("Change to `{}`", better), {{{}, fmt::format("\"{}\"", better)}}}};
  }

  Loader& loader_;
  const Request& request_;
  std::map<std::string, std::string> folders_;  ///< Their identities.
  std::map<std::string, const SourceFile*> overlays_;
  std::unordered_set<std::string> seen_;
};

std::shared_ptr<const primitives::Catalogue> catalogueFor(const Request& request,
                                                          const std::vector<std::string>& files) {
  if (request.catalogue) return request.catalogue(files);
  primitives::Request reading{.files = files};
  for (const SourceFile* overlay : request.overlays)
    if (isCppPath(overlay->path)) reading.overlays.push_back(*overlay);
  return std::make_shared<const primitives::Catalogue>(primitives::readCatalogue(reading, request.cancelled));
}

/// The text of each file that is used or that the catalogue points into, so that its places can be shown.
std::vector<std::shared_ptr<const SourceFile>> cppSourcesOf(const Gathering& gathering,
                                                            const primitives::Catalogue* catalogue) {
  std::set<std::string> paths(gathering.cppFiles.begin(), gathering.cppFiles.end());
  const auto addPlaces = [&](const auto& things) {
    for (const auto& thing : things)
      if (!thing.place.file.empty()) paths.insert(thing.place.file);
  };
  if (catalogue) {
    addPlaces(catalogue->classes);
    addPlaces(catalogue->enums);
    addPlaces(catalogue->functions);
    addPlaces(catalogue->faults);
    for (const primitives::Class& type : catalogue->classes) addPlaces(type.members);
  }
  std::vector<std::shared_ptr<const SourceFile>> sources;
  for (const std::string& path : paths) {
    const SourceFile* overlay = gathering.overlayOf(path);
    SourceFile source{path};
    try {
      source.text = overlay ? overlay->text : decodeSource(readFile(path, syntax::kMaxFileBytes));
    } catch (const FileError&) {
      // It has gone since Clang read it. Its faults are still reported, at its start.
    }
    sources.push_back(std::make_shared<const SourceFile>(std::move(source)));
  }
  return sources;
}

}  // namespace

Project Loader::load(const Request& request) {
  Gathering gathering(*this, request);
  Project project{.sources = gathering.sources, .dependencies = gathering.named};
  semantics::Input input{.sources = gathering.sources,
                         .cppFiles = gathering.cppFiles,
                         .overrides = request.overrides,
                         .watches = request.watches,
                         .incomplete = !gathering.faults.empty(),
                         .wantsIndex = request.wantsIndex,
                         .wantsLints = request.wantsLints,
                         .cancelled = request.cancelled};
  if (!input.cppFiles.empty()) {
    input.catalogue = catalogueFor(request, input.cppFiles);
    input.cppSources = cppSourcesOf(gathering, input.catalogue.get());
    input.incomplete |= !input.catalogue;
  }
  project.checked = semantics::check(input);

  std::vector<Diagnostic>& diagnostics = project.checked.diagnostics;
  const auto report = [&](const std::vector<Diagnostic>& found) {
    diagnostics.insert(diagnostics.end(), found.begin(), found.end());
  };
  const auto reportOverall = [&](const std::vector<Diagnostic>& found) {
    stopIfCancelled(request);
    report(found);
    for (const Diagnostic& diagnostic : found) project.overall.emplace_back(diagnostic.range, diagnostic.code);
  };
  reportOverall(gathering.faults);
  reportOverall(clashingSettings(project.sources, request));
  if (!project.checked.syntaxErrors && !input.incomplete) {
    report(analysis::analyseParts(project.model()));
    reportOverall(analysis::analyseSchedules(project.model()));
  }
  if (request.checkData) reportOverall(data::checkDeclarations(project.model()));
  if (!hasErrors(diagnostics)) reportOverall(std::exchange(project.checked.lints, {}));
  reportOverall(misspeltAllowances(project.sources));
  dropAllowedWarnings(diagnostics, project.sources);
  sortDiagnostics(diagnostics);

  std::vector<std::string>& dependencies = project.dependencies;
  if (input.catalogue)
    dependencies.insert(dependencies.end(), input.catalogue->dependencies.begin(), input.catalogue->dependencies.end());
  std::ranges::move(data::filesBehind(project.model()), std::back_inserter(dependencies));
  std::ranges::sort(dependencies);
  dependencies.erase(std::unique(dependencies.begin(), dependencies.end()), dependencies.end());
  input.sources.clear();
  input.cancelled = {};
  project.input = std::move(input);
  return project;
}

std::vector<TreePointer> Loader::sourcesOf(const Request& request) { return Gathering(*this, request).sources; }

TreePointer Loader::parse(const std::string& path, const SourceFile* overlay) {
  const Stamp now = overlay ? Stamp() : Stamp(path);
  auto& [tree, stamp] = trees_[path];
  if (!overlay && stamp.vouchesFor(now)) return tree;
  std::string saved = overlay ? "" : decodeSource(readFile(path, syntax::kMaxFileBytes));
  stamp = now;
  if (!tree || tree->source.text != (overlay ? overlay->text : saved))
    tree = overlay ? syntax::parse({path, overlay->text}) : syntax::parseWithoutTokens({path, std::move(saved)});
  return tree;
}

void Loader::dropUnused() {
  std::erase_if(trees_, [](const auto& entry) { return entry.second.tree.use_count() <= 1; });
}

std::string identityOf(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error), canonical = fs::weakly_canonical(absolute, error);
  return error ? absolute : canonical;
}

std::string pathBeside(const std::string& holder, std::string_view written) {
  // Most are a bare name beside a plain path, and a model can have thousands.
  if (!written.contains('/') && !written.empty() && !written.starts_with('.') && !holder.starts_with('.') &&
      !holder.contains("/.") && !holder.contains("//"))
    return holder.substr(0, holder.rfind('/') + 1).append(written);
  const fs::path whole = fs::path(holder).parent_path() / written, normal = whole.lexically_normal();
  // After a link to a folder, `..` does not undo the name before it.
  return normal == whole || identityOf(normal) == identityOf(whole) ? normal : whole;
}

bool isCppPath(std::string_view path) {
  constexpr std::string_view kEndings[] = {".h", ".hh", ".hpp", ".hxx", ".cc", ".cpp", ".cxx"};
  std::string lower(path);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return std::ranges::any_of(kEndings, [&](std::string_view ending) { return lower.ends_with(ending); });
}

bool isModel(const syntax::Tree& tree) {
  return std::ranges::any_of(tree.root->children(),
                             [](const syntax::Node* node) { return node->kind == syntax::NodeKind::Model; });
}

}  // namespace muster::project

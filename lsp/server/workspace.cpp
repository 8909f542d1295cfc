#include "lsp/server/workspace.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <list>

#include "lang/base/files.hpp"
#include "lang/project/modules.hpp"
#include "lsp/server/uri.hpp"

namespace muster::lsp {
namespace {

namespace fs = std::filesystem;

std::string folderOf(const std::string& path) { return fs::path(path).parent_path().string(); }

}  // namespace

const LineMap& Analysis::lines(FileId file) const {
  return lines_.try_emplace(file, features::fileOf(snapshot, file).text).first->second;
}

std::optional<FileId> Analysis::fileWith(const std::string& identity) const {
  const auto found = std::ranges::find(identities, identity);
  return found == identities.end() ? std::nullopt : std::optional(FileId(found - identities.begin()));
}

Workspace::Workspace(Post post, std::function<bool()> cancelled)
    : cancelled_(std::move(cancelled)), catalogues_(std::move(post), [this](const Catalogues::Files& files) {
        std::erase_if(analyses_, [&](const auto& entry) { return entry.second->cppFiles == files; });
        dirty_ = true;
      }) {}

void Workspace::open(const std::string& uri, std::string text, bool cpp) {
  const std::string path = pathOf(uri);
  Document& document = documents_[uri] = {uri, {path, std::move(text)}, identityOf(path)};
  document.cpp = cpp || project::isCppPath(path);
  document.untitled = !pathOfUri(uri);
  changed(document.identity);
}

void Workspace::close(const std::string& uri) {
  if (const auto closed = documents_.extract(uri)) changed(closed.mapped().identity);
}

Document* Workspace::document(const std::string& uri) {
  const auto found = documents_.find(uri);
  return found == documents_.end() ? nullptr : &found->second;
}

const Document* Workspace::documentWith(const std::string& identity) const {
  for (const auto& [uri, document] : documents_)
    if (document.identity == identity) return &document;
  return nullptr;
}

void Workspace::changed(const std::string& identity) {
  std::erase_if(analyses_, [&](const auto& entry) { return entry.second->dependencies.contains(identity); });
  catalogues_.changed(identity);
  dirty_ = true;
}

Workspace::Stamp Workspace::stampOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_size, std::int64_t(status.st_ino)};
}

void Workspace::lookAtDisk() {
  for (auto& [path, stamp] : stamps_) {
    const Stamp now = stampOf(path);
    if (std::exchange(stamp, now) == now) continue;
    const std::string identity = identityOf(path);
    identities_.erase(path);
    if (!documentWith(identity)) changed(identity);
  }
}

std::string Workspace::pathOf(const std::string& uri) const {
  if (auto path = pathOfUri(uri)) return std::move(*path);
  std::string name = uri;
  std::ranges::replace_if(name, [](char letter) { return letter == '/' || letter == '\0'; }, ':');
  return (folders.empty() ? fs::current_path().string() : folders.front()) + "/:" + name;
}

const std::string& Workspace::identityOf(const std::string& path) {
  const auto [entry, isNew] = identities_.try_emplace(path);
  if (isNew) entry->second = project::identityOf(path);
  return entry->second;
}

Catalogues::Answer Workspace::catalogueOf(const Catalogues::Files& files) {
  return catalogues_.get(files, [&] {
    primitives::Request request{files, {}, trusted};
    for (const auto& [uri, document] : documents_)
      if (document.cpp) request.overlays.push_back(document.source);
    return request;
  });
}

project::Request Workspace::requestFor(const std::string& root) {
  project::Request request{.path = root, .cancelled = cancelled_, .wantsIndex = true, .wantsLints = true};
  for (const auto& [uri, document] : documents_) request.overlays.push_back(&document.source);
  return request;
}

AnalysisPointer Workspace::analyse(const std::string& root, const SourceFile* madeUp) {
  if (const auto found = analyses_.find(root); found != analyses_.end()) return found->second;
  const auto analysis = std::make_shared<Analysis>();
  project::Request request = requestFor(root);
  if (madeUp) request.overlays.push_back(madeUp);
  request.catalogue = [&](const Catalogues::Files& files) {
    const Catalogues::Answer answer = catalogueOf(files);
    analysis->cppFiles = files;
    analysis->cppPending = !answer.current;
    return answer.catalogue;
  };
  timespec began{};
  clock_gettime(CLOCK_REALTIME_COARSE, &began);
  analysis->snapshot = loader_.load(request);
  if (cancelled_()) throw Cancelled{};

  analysis->root = root;
  for (const SourceFile* file : analysis->snapshot.model().files)
    analysis->identities.push_back(file->path.starts_with('/') ? identityOf(file->path) : "");
  for (const std::string& path : analysis->snapshot.dependencies) {
    analysis->dependencies.insert(identityOf(path));
    const auto [entry, isNew] = stamps_.try_emplace(path);
    if (!isNew) continue;
    // A file that was written while it was being read is looked at once more.
    const Stamp stamp = stampOf(path);
    if (std::pair(stamp.seconds, stamp.nanoseconds) < std::pair(began.tv_sec, began.tv_nsec)) entry->second = stamp;
  }
  return analyses_[root] = analysis;
}

std::shared_ptr<const syntax::Tree> Workspace::parse(const std::string& path) {
  const Document* document = documentWith(identityOf(path));
  return loader_.parse(path, document ? &document->source : nullptr);
}

std::shared_ptr<const syntax::Tree> Workspace::treeOf(const std::string& uri) { return parse(pathOf(uri)); }

std::vector<std::shared_ptr<const syntax::Tree>> Workspace::allTrees() {
  std::vector<std::string> paths;
  std::set<std::string> nearby;
  for (const auto& [uri, document] : documents_) {
    if (!document.cpp) paths.push_back(document.source.path);
    if (!document.untitled) nearby.insert(folderOf(document.source.path));
  }
  for (const std::string& folder : nearby)
    for (const std::string& name : namesInFolder(folder))
      if (name.ends_with(".muster")) paths.push_back((fs::path(folder) / name).string());
  for (const std::string& folder : folders)
    for (std::string& path : project::sourcesUnder(folder)) paths.push_back(std::move(path));

  std::vector<std::shared_ptr<const syntax::Tree>> trees;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    if (cancelled_()) throw Cancelled{};
    try {
      if (seen.insert(identityOf(path)).second) trees.push_back(parse(path));
    } catch (const FileError&) {  // A model that uses it says so.
    }
  }
  return trees;
}

std::vector<std::string> Workspace::rootsUsing(const std::string& identity) {
  const auto trees = allTrees();
  std::multimap<std::string, const syntax::Tree*> users;
  std::vector<const syntax::Tree*> reached;
  for (const auto& tree : trees) {
    if (identityOf(tree->source.path) == identity) reached.push_back(tree.get());
    for (const syntax::Use& use : syntax::usesOf(*tree))
      users.emplace(identityOf(project::pathBeside(tree->source.path, use.path)), tree.get());
  }
  std::set<const syntax::Tree*> seen(reached.begin(), reached.end());
  const auto addUsersOf = [&](const std::string& used) {
    for (auto [user, end] = users.equal_range(used); user != end; ++user)
      if (seen.insert(user->second).second) reached.push_back(user->second);
  };
  addUsersOf(identity);
  for (std::size_t place = 0; place < reached.size(); ++place) addUsersOf(identityOf(reached[place]->source.path));

  std::vector<std::string> models, modules;
  for (const syntax::Tree* tree : reached) {
    if (project::isModel(*tree)) {
      models.push_back(tree->source.path);
    } else if (!users.contains(identityOf(tree->source.path))) {
      modules.push_back(tree->source.path);
    }
  }
  models.insert(models.end(), modules.begin(), modules.end());
  return models;
}

AnalysisPointer Workspace::analysisAround(const std::string& path, Document* document) {
  const std::string identity = identityOf(path);
  for (const auto& [uri, other] : documents_) {
    if (other.cpp || (!analyses_.contains(other.source.path) && !project::isModel(*parse(other.source.path)))) continue;
    const AnalysisPointer analysis = analyse(other.source.path);
    if (project::isModel(*analysis->snapshot.sources.back()) && analysis->dependencies.contains(identity))
      return analysis;
  }
  std::optional<std::string> unopened;
  std::optional<std::string>& owner = document ? document->owner : unopened;
  if (!owner) {
    const auto roots = rootsUsing(identity);
    owner = roots.empty() ? "" : roots.front();
  }
  if (owner->empty()) return nullptr;
  try {
    if (const AnalysisPointer analysis = analyse(*owner); analysis->dependencies.contains(identity)) return analysis;
  } catch (const FileError&) {  // That model is gone.
  }
  owner.reset();
  return nullptr;
}

AnalysisPointer Workspace::analysisOf(const std::string& uri) {
  const std::string path = pathOf(uri);
  Document* const opened = document(uri);
  const bool cpp = opened ? opened->cpp : project::isCppPath(path);
  if (const auto own = analyses_.find(path);
      own != analyses_.end() && project::isModel(*own->second->snapshot.sources.back()))
    return own->second;
  if (!cpp && project::isModel(*parse(path))) return analyse(path);
  if (AnalysisPointer analysis = analysisAround(path, opened)) return analysis;
  if (!cpp) return analyse(path);

  // Primitives that no model uses yet are checked through a module that does nothing else.
  const std::string name = fs::path(path).filename().string();
  if (!opened || opened->untitled || opened->source.text.find("<muster/") == std::string::npos) return nullptr;
  const SourceFile module{path + ":.muster", "use \"" + features::escapedForText(name) + "\"\n"};
  return analyse(module.path, &module);
}

std::vector<AnalysisPointer> Workspace::openAnalyses() {
  std::vector<AnalysisPointer> found;
  for (const auto& [uri, document] : documents_)
    if (AnalysisPointer analysis = analysisOf(uri); analysis && std::ranges::count(found, analysis) == 0)
      found.push_back(std::move(analysis));
  return found;
}

std::vector<AnalysisPointer> Workspace::analysesHolding(const std::string& identity, const AnalysisPointer& first) {
  std::vector<AnalysisPointer> found{first};
  for (const std::string& root : rootsUsing(identity))
    if (identityOf(root) != identityOf(first->root)) found.push_back(analyse(root));
  return found;
}

features::Snapshot Workspace::edited(const Analysis& analysis, std::span<const TextEdit> edits) {
  std::map<FileId, std::vector<TextEdit>> byFile;
  for (const TextEdit& edit : edits) byFile[edit.range.file].push_back(edit);
  project::Request request = requestFor(analysis.root);
  std::list<SourceFile> texts;
  for (auto& [file, fileEdits] : byFile) {
    const SourceFile& source = features::fileOf(analysis.snapshot, file);
    const std::string& identity = analysis.identities[std::size_t(file)];
    std::erase_if(request.overlays, [&](const SourceFile* overlay) { return identityOf(overlay->path) == identity; });
    request.overlays.push_back(&texts.emplace_back(SourceFile{source.path, applyEdits(source.text, fileEdits)}));
  }
  request.catalogue = [&](const Catalogues::Files&) { return analysis.snapshot.model().catalogue; };
  features::Snapshot snapshot = project::Loader(loader_).load(request);
  if (cancelled_()) throw Cancelled{};
  return snapshot;
}

features::Snapshot Workspace::composed(const Analysis& analysis, const std::string& scenario,
                                       std::span<const std::string> modules) {
  project::Request request = requestFor(analysis.root);
  request.overrides.scenario = scenario;
  for (const std::string& name : modules) request.modules.push_back(project::findModule(loader_, name, analysis.root));
  request.catalogue = [&](const Catalogues::Files&) { return analysis.snapshot.model().catalogue; };
  request.checkData = false;
  return loader_.load(request);
}

void Workspace::tidy(std::span<const AnalysisPointer> needed) {
  std::erase_if(analyses_, [&](const auto& entry) { return std::ranges::count(needed, entry.second) == 0; });
  std::set<Catalogues::Files> catalogues;
  std::set<std::string_view> paths;
  for (const AnalysisPointer& analysis : needed) {
    catalogues.insert(analysis->cppFiles);
    paths.insert(analysis->snapshot.dependencies.begin(), analysis->snapshot.dependencies.end());
  }
  catalogues_.keepOnly(catalogues);
  std::erase_if(stamps_, [&](const auto& entry) { return !paths.contains(entry.first); });
  loader_.dropUnused();
}

std::vector<std::string> namesInFolder(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    std::error_code unreadable;
    const std::string name = entry->path().filename().string();
    if (!name.starts_with('.')) names.push_back(entry->is_directory(unreadable) ? name + "/" : name);
  }
  std::ranges::sort(names);
  return names;
}

std::string pathFrom(const std::string& holder, const std::string& path) {
  return fs::path(path).lexically_relative(folderOf(holder)).string();
}

}  // namespace muster::lsp

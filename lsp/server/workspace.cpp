#include "lsp/server/workspace.hpp"

#include <malloc.h>

#include <algorithm>
#include <filesystem>

#include "lang/base/files.hpp"
#include "lang/base/text.hpp"
#include "lang/project/modules.hpp"
#include "lsp/server/uri.hpp"

namespace muster::lsp {
namespace {

namespace fs = std::filesystem;

/// A smaller model is checked whole within a millisecond or so.
constexpr std::size_t kLargeModelBytes = 32U << 10U;

std::string folderOf(const std::string& path) { return fs::path(path).parent_path().string(); }

}  // namespace

std::optional<FileId> Analysis::fileWith(const std::string& identity) const {
  const auto found = std::ranges::find(identities, identity);
  return found == identities.end() ? std::nullopt : std::optional(FileId(found - identities.begin()));
}

Workspace::Workspace(Post post, std::function<bool()> cancelled)
    : cancelled_(std::move(cancelled)), catalogues_(std::move(post), [this](const Catalogues::Files& files) {
        std::erase_if(analyses_, [&](const auto& entry) { return entry.second->cppFiles == files; });
        std::erase_if(baselines_, [&](const auto& entry) { return entry.second.cppFiles == files; });
        dirty_ = othersStale_ = true;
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
  closed_ = true;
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

void Workspace::typedIn(Document& document) {
  document.edited = document.unreported = true;
  changed(document.identity, true);
}

std::vector<const Document*> Workspace::takeUnreported() {
  std::vector<const Document*> found;
  for (auto& [uri, document] : documents_)
    if (std::exchange(document.unreported, false)) found.push_back(&document);
  return found;
}

void Workspace::changed(const std::string& identity, bool byTyping) {
  std::erase_if(analyses_, [&](const auto& entry) {
    if (!entry.second->dependencies.contains(identity)) return false;
    retired_.push_back(entry.second);
    return true;
  });
  for (auto& [root, baseline] : baselines_)
    if (byTyping && baseline.sources.contains(identity)) baseline.typedIn.insert(identity);
  std::erase_if(baselines_, [&](const auto& entry) {
    return entry.second.others.contains(identity) || (!byTyping && entry.second.sources.contains(identity));
  });
  catalogues_.changed(identity);
  dirty_ = true;
  othersStale_ |= std::ranges::any_of(
      documents_, [&](const auto& entry) { return !entry.second.cpp && entry.second.identity != identity; });
}

void Workspace::lookAtDisk() {
  for (auto& [path, stamp] : stamps_) {
    const project::Stamp now(path);
    if (std::exchange(stamp, now).vouchesFor(now)) continue;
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

LineMap Workspace::linesOf(const SourceFile& source) {
  return LineMap(source.text, source.text.starts_with(kByteOrderMark) && documentWith(identityOf(source.path)));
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
  freeRetired();
  if (const auto baseline = baselines_.find(root); baseline != baselines_.end()) renewBaseline(baseline->second);
  const project::Stamp began(root);
  analysis->snapshot = loader_.load(request);

  analysis->root = root;
  noteIdentities(*analysis);
  for (const std::string& path : analysis->snapshot.dependencies) {
    analysis->dependencies.insert(identityOf(path));
    const auto [entry, isNew] = stamps_.try_emplace(path);
    if (!isNew) continue;
    // A file that was written while it was being read is looked at once more.
    if (const project::Stamp stamp(path); !stamp.changedSince(began)) entry->second = stamp;
  }
  keepBaseline(*analysis);
  return analyses_[root] = analysis;
}

void Workspace::freeRetired() {
  retired_.clear();
  lastExcerpt_.reset();
}

void Workspace::noteIdentities(Analysis& analysis) {
  for (const SourceFile* file : analysis.snapshot.model().files)
    analysis.identities.push_back(file->path.starts_with('/') ? identityOf(file->path) : "");
}

void Workspace::keepBaseline(Analysis& analysis) {
  baselines_.erase(analysis.root);
  std::size_t bytes = 0;
  for (const auto& tree : analysis.snapshot.sources) bytes += tree->source.text.size();
  if (bytes < kLargeModelBytes) return;
  analysis.excerpts = std::make_shared<project::Excerpts>(analysis.snapshot);
  Baseline baseline{.excerpts = analysis.excerpts, .cppFiles = analysis.cppFiles, .cppPending = analysis.cppPending};
  for (std::size_t file = 0; file < analysis.snapshot.sources.size(); ++file)
    baseline.sources.emplace(analysis.identities[file], FileId(file));
  for (const std::string& identity : analysis.dependencies)
    if (!baseline.sources.contains(identity)) baseline.others.insert(identity);
  baselines_[analysis.root] = std::move(baseline);
}

std::vector<project::Revision> Workspace::revisionsOf(const Baseline& baseline) const {
  std::vector<project::Revision> revisions;
  for (const std::string& identity : baseline.typedIn)
    revisions.push_back({baseline.sources.at(identity), documentWith(identity)->source.text});
  return revisions;
}

/// A baseline outlasts the start of a check, since typing may interrupt that. It need not keep a second large tree.
void Workspace::renewBaseline(Baseline& baseline) {
  const std::vector<project::Revision> revisions = revisionsOf(baseline);
  if (std::ranges::none_of(revisions, [](const auto& one) { return one.text.size() >= kLargeModelBytes; })) return;
  if (auto renewed = baseline.excerpts->renewed(revisions, [&](const std::string& path) { return parse(path); }))
    baseline.excerpts = std::make_shared<project::Excerpts>(std::move(*renewed));
}

bool Workspace::hasExcerpts() const {
  return std::ranges::any_of(baselines_, [](const auto& entry) { return !entry.second.typedIn.empty(); });
}

AnalysisPointer Workspace::excerptOf(const Document& document, project::Interest interest) {
  const auto found = baselines_.find(document.root);
  if (found == baselines_.end() || analyses_.contains(document.root)) return nullptr;
  const Baseline& baseline = found->second;
  const auto file = baseline.sources.find(document.identity);
  if (file == baseline.sources.end()) return nullptr;
  for (SourceRange& place : interest.places) place.file = file->second;
  std::optional<features::Snapshot> excerpt = baseline.excerpts->after(revisionsOf(baseline), interest);
  if (!excerpt) return nullptr;
  const auto analysis = std::make_shared<Analysis>();
  analysis->snapshot = std::move(*excerpt);
  analysis->root = document.root;
  analysis->cppPending = baseline.cppPending;
  noteIdentities(*analysis);
  return lastExcerpt_ = analysis;
}

std::shared_ptr<const syntax::Tree> Workspace::parse(const std::string& path) {
  const Document* document = documentWith(identityOf(path));
  return loader_.parse(path, document ? &document->source : nullptr);
}

std::shared_ptr<const syntax::Tree> Workspace::treeOf(const std::string& uri) { return parse(pathOf(uri)); }

std::vector<std::shared_ptr<const syntax::Tree>> Workspace::allTrees(Survey* survey) {
  const auto note = [&](const std::string& path) {
    if (survey) survey->stamps.emplace_back(path, project::Stamp(path));
  };
  std::vector<std::string> paths;
  std::set<std::string> nearby;
  for (const auto& [uri, document] : documents_) {
    if (!document.cpp) paths.push_back(document.source.path);
    if (!document.untitled) nearby.insert(folderOf(document.source.path));
  }
  for (const std::string& folder : nearby) {
    note(folder);
    for (const std::string& name : namesInFolder(folder))
      if (name.ends_with(".muster")) paths.push_back((fs::path(folder) / name).string());
  }
  for (const std::string& folder : folders)
    for (std::string& path : project::sourcesUnder(folder, note)) paths.push_back(std::move(path));

  std::vector<std::shared_ptr<const syntax::Tree>> trees;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    if (cancelled_()) throw Cancelled{};
    if (!seen.insert(identityOf(path)).second) continue;
    if (!documentWith(identityOf(path))) note(path);
    try {
      trees.push_back(parse(path));
    } catch (const FileError&) {  // A model that uses it says so.
    }
  }
  return trees;
}

std::string Workspace::openHeads() {
  std::string heads;
  for (const std::string& folder : folders) heads += folder + '\0';
  for (const auto& [uri, document] : documents_) {
    heads += document.source.path + '\0';
    if (document.cpp) continue;
    const auto tree = parse(document.source.path);
    heads += project::isModel(*tree) ? "model" : "module";
    for (const syntax::Use& use : syntax::usesOf(*tree)) (heads += use.path) += '\0';
  }
  return heads;
}

bool Workspace::surveyHolds() {
  return survey_ && survey_->openHeads == openHeads() && std::ranges::all_of(survey_->stamps, [&](const auto& entry) {
           const auto watched = stamps_.find(entry.first);
           return entry.second.vouchesFor(watched != stamps_.end() ? watched->second : project::Stamp(entry.first));
         });
}

std::vector<std::string> Workspace::rootsUsing(const std::string& identity) {
  if (surveyHolds()) return survey_->rootsUsing(identity);
  Survey survey{.openHeads = openHeads()};
  for (const auto& tree : allTrees(&survey)) {
    for (const syntax::Use& use : syntax::usesOf(*tree))
      survey.users.emplace(identityOf(project::pathBeside(tree->source.path, use.path)), survey.files.size());
    survey.files.push_back({tree->source.path, identityOf(tree->source.path), project::isModel(*tree)});
  }
  return survey_.emplace(std::move(survey)).rootsUsing(identity);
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
  Document* const opened = document(uri);
  AnalysisPointer analysis = analysisOfPath(pathOf(uri), opened);
  if (opened) opened->root = analysis ? analysis->root : "";
  return analysis;
}

AnalysisPointer Workspace::analysisOfPath(const std::string& path, Document* opened) {
  const bool cpp = opened ? opened->cpp : project::isCppPath(path);
  if (const auto own = analyses_.find(path);
      own != analyses_.end() && project::isModel(*own->second->snapshot.sources.back()))
    return own->second;
  freeRetired();  // Before the new text is parsed, so that two trees and a model are never held at once.
  if (!cpp && project::isModel(*parse(path))) return analyse(path);
  if (AnalysisPointer analysis = analysisAround(path, opened)) return analysis;
  if (!cpp) return analyse(path);

  // Primitives that no model uses yet are checked through a module that does nothing else.
  const std::string name = fs::path(path).filename().string();
  if (!opened || opened->untitled || !opened->source.text.contains("<muster/")) return nullptr;
  const SourceFile module{path + ":.muster", "use \"" + escapedForText(name) + "\"\n"};
  return analyse(module.path, &module);
}

std::vector<AnalysisPointer> Workspace::openAnalyses() {
  std::vector<AnalysisPointer> found;
  for (const auto& [uri, document] : documents_)
    if (AnalysisPointer analysis = analysisOf(uri); analysis && !std::ranges::contains(found, analysis))
      found.push_back(std::move(analysis));
  return found;
}

std::vector<AnalysisPointer> Workspace::analysesHolding(const std::string& identity, const AnalysisPointer& first) {
  std::vector<AnalysisPointer> found{first};
  for (const std::string& root : rootsUsing(identity))
    if (identityOf(root) != identityOf(first->root)) found.push_back(analyse(root));
  return found;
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
  std::erase_if(analyses_, [&](const auto& entry) { return !std::ranges::contains(needed, entry.second); });
  std::erase_if(baselines_, [&](const auto& entry) { return !analyses_.contains(entry.first); });
  freeRetired();
  std::set<Catalogues::Files> catalogues;
  std::set<std::string_view> paths;
  for (const AnalysisPointer& analysis : needed) {
    catalogues.insert(analysis->cppFiles);
    paths.insert(analysis->snapshot.dependencies.begin(), analysis->snapshot.dependencies.end());
  }
  catalogues_.keepOnly(catalogues);
  std::erase_if(stamps_, [&](const auto& entry) { return !paths.contains(entry.first); });
  loader_.dropUnused();
  if (std::exchange(closed_, false)) malloc_trim(0);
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

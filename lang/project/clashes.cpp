#include "lang/project/clashes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "lang/base/codes.hpp"

namespace muster::project {
namespace {

using Sources = std::vector<std::shared_ptr<const syntax::Tree>>;

constexpr std::size_t kUnreached = SIZE_MAX;

class UseGraph {
 public:
  UseGraph(const Sources& sources, const Request& request) : used_(sources.size()) {
    std::map<std::string, std::size_t> files;
    for (std::size_t file = 0; file < sources.size(); ++file) files[identityOf(sources[file]->source.path)] = file;
    const auto add = [&](std::vector<std::size_t>& list, const std::string& path) {
      if (const auto found = files.find(identityOf(path)); found != files.end()) list.push_back(found->second);
    };
    for (std::size_t file = 0; file < sources.size(); ++file)
      for (const syntax::Use& use : syntax::usesOf(*sources[file]))
        add(used_[file], pathBeside(sources[file]->source.path, use.path));
    std::vector<std::size_t> modules;
    for (const std::string& module : request.modules) add(modules, module);
    fromModules_ = distancesFrom(modules);
    fromModel_ = distancesFrom({sources.size() - 1});
  }

  bool outranks(std::size_t file, std::size_t other) {
    if (file == other) return false;
    if (std::pair(fromModules_[file], fromModel_[file]) < std::pair(fromModules_[other], fromModel_[other]) &&
        (fromModules_[file] != fromModules_[other] || fromModules_[file] == kUnreached))
      return true;
    const auto [reach, fresh] = reaches_.try_emplace(file);
    if (fresh) reach->second = distancesFrom({file});
    return reach->second[other] != kUnreached;
  }

 private:
  std::vector<std::size_t> distancesFrom(std::vector<std::size_t> queue) const {
    std::vector<std::size_t> distances(used_.size(), kUnreached);
    for (const std::size_t file : queue) distances[file] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const std::size_t file : used_[queue[next]]) {
        if (distances[file] != kUnreached) continue;
        distances[file] = distances[queue[next]] + 1;
        queue.push_back(file);
      }
    }
    return distances;
  }

  std::vector<std::vector<std::size_t>> used_;
  std::vector<std::size_t> fromModules_, fromModel_;
  std::map<std::size_t, std::vector<std::size_t>> reaches_;
};

struct Setter {
  std::size_t file;
  const syntax::Node *block, *entry;

  SourceRange range() const { return {FileId(file), entry->textBegin(), entry->textEnd()}; }
};

/// Text may be a path, which depends on the folder that it is written in.
std::string valueOf(const Setter& setter, const Sources& sources) {
  const SourceFile& source = sources[setter.file]->source;
  const syntax::Node& value = *setter.entry->child(0);
  const std::string written = source.text.substr(value.begin, value.end - value.begin);
  return value.kind == syntax::NodeKind::Text ? pathBeside(source.path, written) : written;
}

}  // namespace

std::vector<Diagnostic> clashingSettings(const Sources& sources, const Request& request) {
  std::map<std::string_view, std::vector<Setter>> setters;
  for (std::size_t file = 0; file < sources.size(); ++file)
    for (const syntax::Node* block : sources[file]->root->children())
      for (const syntax::Node* entry :
           block->kind == syntax::NodeKind::Set ? block->list(0) : decltype(block->children())())
        if (entry->child(0)) setters[entry->text()].push_back({file, block, entry});
  for (const semantics::Setting& setting : request.overrides.settings) setters.erase(setting.name);

  std::vector<Diagnostic> clashes;
  std::optional<UseGraph> graph;
  std::set<std::pair<std::size_t, std::size_t>> reported;
  for (const auto& [name, all] : setters) {
    const Setter& last = all.back();
    for (const Setter& other : all) {
      // The checker reports a name that is twice in one block.
      if (other.block == last.block || valueOf(other, sources) == valueOf(last, sources)) continue;
      if (!graph) graph.emplace(sources, request);
      if (graph->outranks(last.file, other.file) || !reported.emplace(last.file, other.file).second) continue;
      const std::string& path = sources[other.file]->source.path;
      clashes.push_back(
          {.code = Code::DuplicateName,
           .range = last.range(),
           .message = other.file == last.file
                          ? fmt::format("`{}` is set twice in this file; keep one", name)
                          : fmt::format("`{}` is set both here and in `{}`, and only one can hold; leave one of them "
                                        "out, or choose with `--set` or with a `set` in a file that uses both",
                                        name, path.substr(path.rfind('/') + 1)),
           .notes = {{other.range(), "it is also set here"}}});
    }
  }
  return clashes;
}

}  // namespace muster::project

// Requests that answer with edits: rename, quick fixes and formatting.
#include <fmt/format.h>

#include <filesystem>

#include "lang/base/codes.hpp"
#include "lang/base/files.hpp"
#include "lang/format/format.hpp"
#include "lsp/features/fixes.hpp"
#include "lsp/server/relatives.hpp"

namespace muster::lsp {
namespace {

void requireRenamable(const View& view, const features::Family& family) {
  if (view.analysis->cppPending) throw Refusal("the model's C++ is still being read; try again in a moment");
  if (const std::string why = features::whyNotRenamable(view.snapshot(), family); !why.empty()) throw Refusal(why);
}

Json prepareRename(Session& session, const Json& params) {
  const auto view = sourceViewOf(session, params, Patience::EveryReading);
  const auto name = view ? features::nameAt(view->at(params.at("position"))) : std::nullopt;
  if (!name) return nullptr;
  requireRenamable(*view, features::familyOf(view->snapshot(), *name->symbol));
  return {{"range", view->range(name->range)}, {"placeholder", name->symbol->name}};
}

}  // namespace

Json renameAt(Session& session, const std::string& uri, const Json& position, const std::string& name) {
  if (!syntax::isName(name))
    throw Refusal(fmt::format("`{}` cannot be a name: {}", name,
                              syntax::isReserved(name)
                                  ? "the language uses that word"
                                  : "a name is letters, digits and `_`, and starts with no digit"));
  const auto views = familiesAt(session, uri, position);
  if (views.empty()) throw Refusal("there is no name here");
  Json changes = Json::object();
  if (views.front().family.front()->name == name) return {{"changes", changes}};
  for (const FamilyView& view : views) {
    requireRenamable(view, view.family);
    const std::vector<TextEdit> edits = features::renameEdits(view.snapshot(), view.family, name);
    const std::string clash =
        features::renameClash(view.snapshot(), view.analysis->excerpts.get(), view.family, name, edits);
    if (!clash.empty()) throw Refusal(clash);
    Json edit = view.workspaceEdit(edits);
    for (auto& [uri, list] : edit["changes"].items()) {
      // A shared module could mean different things in different models.
      if (changes.contains(uri) && changes[uri] != list)
        throw Refusal("the models that share this name do not use it in the same way");
      changes[uri] = std::move(list);
    }
  }
  Json edit;
  edit["changes"] = std::move(changes);
  return edit;
}

namespace {

Json rename(Session& session, const Json& params) {
  return withVersions(session, renameAt(session, documentUri(params), params.at("position"), params.at("newName")));
}

/// Offers each C++ file beside the model that has the class.
void addHeaders(const FileView& view, const std::string& holder, std::string_view name, std::vector<Fix>& fixes) {
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(project::pathBeside(holder, "."), unreadable)) {
    const std::string file = entry.path().filename();
    try {
      if (project::isCppPath(file) && features::declaresClass(readFile(entry.path()), name) &&
          !std::ranges::contains(view.snapshot().dependencies, project::pathBeside(holder, file)))
        fixes.insert(fixes.begin(), features::addUse(view.snapshot(), view.file, file));
    } catch (const FileError&) {
      continue;
    }
  }
}

std::vector<Fix> fixesFor(Session& session, const FileView& view, const Diagnostic& fault) {
  std::vector<Fix> fixes = fault.fixes;
  if (!view.isSource()) return fixes;
  const std::string_view name = features::textOf(view.snapshot(), fault.range);
  const std::string& holder = features::fileOf(view.snapshot(), view.file).path;
  if (fault.code == Code::UnknownClass) addHeaders(view, holder, name, fixes);
  if (fault.code != Code::UnknownName) return fixes;
  // The very name in another file is likelier than a near one here.
  for (const auto& tree : session.workspace.allTrees()) {
    const std::string& identity = session.workspace.identityOf(tree->source.path);
    const Document* document = session.workspace.documentWith(identity);
    if (!view.analysis->fileWith(identity) && !(document && document->untitled) &&
        features::declaresGlobal(*tree, name))
      fixes.insert(fixes.begin(), features::addUse(view.snapshot(), view.file, pathFrom(holder, tree->source.path)));
  }
  for (const features::Wanted& wanted : features::wantedAt(view.snapshot(), fault.range)) {
    fixes.push_back(features::createMember(view.snapshot(), fault.range, wanted));
    if (const auto stub = view.analysis->cppPending ? std::nullopt : features::createPrimitive(view.snapshot(), wanted))
      fixes.push_back(*stub);
  }
  return fixes;
}

Json codeActions(Session& session, const Json& params) {
  constexpr std::size_t kMostFaults = 30;
  const auto view = viewOf(session, documentUri(params), Patience::FirstReading);
  Json actions = Json::array();
  const Json& only = field(field(params, "context"), "only");
  const auto takesFixes = [](const Json& kind) {
    return kind == "quickfix" || (kind.is_string() && kind.get_ref<const std::string&>().empty());
  };
  if (!view || (only.is_array() && std::none_of(only.begin(), only.end(), takesFixes))) return actions;
  const SourceRange asked = view->rangeOf(params.at("range"));
  std::size_t faults = 0;
  for (const Diagnostic& fault : view->snapshot().checked.diagnostics) {
    if (fault.range.file != asked.file || fault.range.end < asked.begin || fault.range.begin > asked.end) continue;
    if (++faults > kMostFaults) break;
    for (const Fix& fix : fixesFor(session, *view, fault)) {
      actions.push_back({{"title", fix.title},
                         {"kind", "quickfix"},
                         {"diagnostics", Json::array({view->diagnostic(session, fault)})},
                         {"edit", withVersions(session, view->workspaceEdit(fix.edits))}});
      if (session.clientCan("/textDocument/codeAction/isPreferredSupport")) actions.back()["isPreferred"] = fix.certain;
    }
  }
  return actions;
}

Json formatting(Session& session, const Json& params) {
  Json edits = Json::array();
  if (project::isCppPath(documentUri(params))) return edits;
  const auto tree = session.workspace.treeOf(documentUri(params));
  const LineMap lines = session.workspace.linesOf(tree->source);
  for (const TextEdit& edit : format::formatEdits(*tree))
    edits.push_back({{"range", rangeJson(lines, edit.range.begin, edit.range.end)}, {"newText", edit.text}});
  return edits;
}

}  // namespace

std::span<const Method> changeMethods() {
  static constexpr Method kMethods[] = {
      {"textDocument/prepareRename", prepareRename},
      {"textDocument/rename", rename},
      {"textDocument/codeAction", codeActions},
      {"textDocument/formatting", formatting},
  };
  return kMethods;
}

}  // namespace muster::lsp

// Keeping documents in step with the client, and saying what is wrong with them.
#include "lsp/server/protocol.hpp"
#include "lsp/server/uri.hpp"

namespace muster::lsp {
namespace {

constexpr std::size_t kMostDiagnosticsInFile = 1000;

std::int64_t versionIn(const Json& document) {
  const Json& version = field(document, "version");
  return version.is_number_integer() ? version.get<std::int64_t>() : 0;
}

Json didOpen(Session& session, const Json& params) {
  const Json& item = params.at("textDocument");
  const std::string uri = item.at("uri");
  session.workspace.open(uri, item.at("text"), item.value("languageId", Json()) == "cpp");
  session.workspace.document(uri)->version = versionIn(item);
  return nullptr;
}

Json didChange(Session& session, const Json& params) {
  Document* document = session.workspace.document(documentUri(params));
  if (!document) throw Refusal("a document was changed that is not open", ErrorCode::InvalidParams);
  session.workspace.typedIn(*document);
  std::erase_if(session.runFaults, [&](const RunFault& fault) { return fault.uri == document->uri; });
  document->version = versionIn(params.at("textDocument"));
  std::string& text = document->source.text;
  for (const Json& change : params.at("contentChanges")) {
    const auto& replacement = change.at("text").get_ref<const std::string&>();
    const Json& range = field(change, "range");
    if (range.is_null()) {
      text = replacement;
      continue;
    }
    const LineMap lines = session.workspace.linesOf(document->source);
    const std::uint32_t start = offsetOf(lines, range.at("start")), end = offsetOf(lines, range.at("end"));
    text.replace(std::min(start, end), std::max(start, end) - std::min(start, end), replacement);
  }
  return nullptr;
}

Json didClose(Session& session, const Json& params) {
  session.workspace.close(documentUri(params));
  return nullptr;
}

Json diskChanged(Session& session, const Json&) {
  session.workspace.lookAtDisk();
  return nullptr;
}

Json foldersChanged(Session& session, const Json& params) {
  auto& folders = session.workspace.folders;
  for (const Json& folder : params.at("event").at("removed"))
    std::erase(folders, pathOfUri(folder.at("uri").get<std::string>()));
  for (const Json& folder : params.at("event").at("added"))
    if (const auto path = pathOfUri(folder.at("uri").get<std::string>())) folders.push_back(*path);
  return nullptr;
}

}  // namespace

std::span<const Method> documentMethods() {
  static constexpr Method kMethods[] = {
      {"textDocument/didOpen", didOpen},
      {"textDocument/didChange", didChange},
      {"textDocument/didClose", didClose},
      {"textDocument/didSave", diskChanged},
      {"workspace/didChangeWatchedFiles", diskChanged},
      {"workspace/didChangeWorkspaceFolders", foldersChanged},
  };
  return kMethods;
}

Json earlyDiagnosticsOf(Session& session, const Document& document) {
  const AnalysisPointer excerpt = session.workspace.excerptOf(document, {});
  const std::optional<FileId> file = excerpt ? excerpt->fileWith(document.identity) : std::nullopt;
  if (!file) return nullptr;
  Json list = Json::array();
  for (const Diagnostic& diagnostic : excerpt->snapshot.checked.diagnostics)
    if (diagnostic.range.file == *file && list.size() < kMostDiagnosticsInFile)
      list.push_back(View{session.workspace, excerpt}.diagnostic(session, diagnostic));
  return list;
}

std::map<std::string, Json> diagnosticsOf(Session& session, std::span<const AnalysisPointer> analyses) {
  std::map<std::string, Json> found;
  std::set<std::tuple<std::string, std::uint32_t, std::string_view>> seen;  // Models share modules.
  for (const AnalysisPointer& analysis : analyses) {
    const View view{session.workspace, analysis};
    // The places in an old catalogue are not those of the text, so what was last said of the C++ stands.
    const auto isKnown = [&](FileId file) {
      return !analysis->cppPending || features::isSource(view.snapshot(), file);
    };
    for (const Diagnostic& diagnostic : view.snapshot().checked.diagnostics) {
      if (!view.isFile(diagnostic.range.file)) continue;
      const std::string uri = view.uri(diagnostic.range.file);
      Json& list = found[uri];
      if (isKnown(diagnostic.range.file) && list.size() < kMostDiagnosticsInFile &&
          seen.emplace(uri, diagnostic.range.begin, diagnostic.message).second)
        list.push_back(view.diagnostic(session, diagnostic));
    }
    for (const std::string& identity : analysis->dependencies) {
      const Document* document = session.workspace.documentWith(identity);
      if (!document) continue;
      Json& list = found[document->uri];
      // A document is not called clean on opening while its C++ is still unread.
      const bool early = analysis->cppPending && (document->cpp || !document->edited);
      if (list.is_null() && !early) list = Json::array();
    }
  }
  for (const RunFault& fault : session.runFaults) found[fault.uri].push_back(fault.diagnostic);
  return found;
}

}  // namespace muster::lsp

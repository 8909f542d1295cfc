#include "lsp/server/protocol.hpp"

#include "lsp/server/uri.hpp"

namespace muster::lsp {
namespace {

using features::Category;

struct Look {
  Category category;
  int symbolKind, completionKind;
  std::string_view tokenType;
};

constexpr Look kLooks[] = {
    {Category::Model, 2, 9, "namespace"},
    {Category::Kind, 5, 7, "class"},
    {Category::Stereotype, 11, 8, "decorator"},
    {Category::Enum, 10, 13, "enum"},
    {Category::EnumValue, 22, 20, "enumMember"},
    {Category::Constant, 14, 21, "variable"},
    {Category::Variable, 13, 6, "variable"},
    {Category::Attribute, 7, 10, "property"},
    {Category::Action, 6, 2, "method"},
    {Category::Function, 12, 3, "function"},
    {Category::Diagram, 24, 23, "method"},
    {Category::State, 22, 20, "enumMember"},
    {Category::Data, 23, 22, "struct"},
    {Category::Probe, 16, 12, "property"},
    {Category::Block, 3, 9, "namespace"},
    {Category::Keyword, 20, 14, ""},
    {Category::Snippet, 20, 15, ""},
    {Category::File, 1, 17, ""},
    {Category::Folder, 1, 19, ""},
};

const Look& lookOf(Category category) { return *std::ranges::find(kLooks, category, &Look::category); }

std::uint32_t countIn(const Json& number) { return std::uint32_t(std::clamp(number.get<double>(), 0.0, 2e9)); }

}  // namespace

Json positionJson(const LineMap& lines, std::uint32_t offset) {
  const LineColumn place = lines.position(offset, ColumnUnit::Utf16);
  Json position;
  position["line"] = place.line;
  position["character"] = place.column;
  return position;
}

Json rangeJson(const LineMap& lines, std::uint32_t begin, std::uint32_t end) {
  Json range;
  range["start"] = positionJson(lines, begin);
  range["end"] = positionJson(lines, end);
  return range;
}

std::uint32_t offsetOf(const LineMap& lines, const Json& position) {
  return lines.offset({countIn(position.at("line")), countIn(position.at("character"))}, ColumnUnit::Utf16);
}

std::string uriOf(Workspace& workspace, const std::string& path) {
  const Document* document = workspace.documentWith(workspace.identityOf(path));
  return document ? document->uri : uriOfPath(path);
}

const LineMap& View::linesOf(FileId file) const {
  auto found = analysis->lines.find(file);
  if (found == analysis->lines.end())
    found = analysis->lines.emplace(file, workspace.linesOf(features::fileOf(snapshot(), file))).first;
  return found->second;
}

Json View::diagnostic(const Session& session, const Diagnostic& diagnostic) const {
  Json json;
  json["range"] = range(diagnostic.range);
  json["severity"] = diagnostic.severity == Severity::Error ? 1 : 2;
  json["code"] = describe(diagnostic.code).name;
  json["source"] = "muster";
  json["message"] = diagnostic.message;
  for (const Note& note : diagnostic.notes)
    if (isFile(note.range.file) && session.clientCan("/textDocument/publishDiagnostics/relatedInformation"))
      json["relatedInformation"].push_back({{"location", location(note.range)}, {"message", note.message}});
  return json;
}

Json View::workspaceEdit(std::span<const TextEdit> edits) const {
  Json edit{{"changes", Json::object()}};
  std::map<FileId, Json*> lists;
  for (const TextEdit& change : edits) {
    Json*& list = lists[change.range.file];
    if (!list) list = &edit["changes"][uri(change.range.file)];
    Json& entry = list->emplace_back();
    entry["range"] = range(change.range);
    entry["newText"] = change.text;
  }
  return edit;
}

Json withVersions(Session& session, Json edit) {
  if (!session.clientCan("/workspace/workspaceEdit/documentChanges")) return edit;
  Json versioned{{"documentChanges", Json::array()}};
  for (auto& [uri, edits] : edit["changes"].items()) {
    const Document* document = session.workspace.document(uri);
    Json& change = versioned["documentChanges"].emplace_back();
    change["textDocument"] = {{"uri", uri}, {"version", document ? Json(document->version) : Json()}};
    change["edits"] = std::move(edits);
  }
  return versioned;
}

SourceRange FileView::rangeOf(const Json& range) const {
  const std::uint32_t begin = offsetOf(lines(), range.at("start"));
  return {file, begin, std::max(begin, offsetOf(lines(), range.at("end")))};
}

std::optional<FileView> viewOf(Session& session, const std::string& uri, Patience patience) {
  Workspace& workspace = session.workspace;
  AnalysisPointer analysis = workspace.analysisOf(uri);
  if (!analysis) return std::nullopt;
  const bool unread = !analysis->snapshot.model().catalogue;
  if (analysis->cppPending && (patience == Patience::EveryReading || (patience == Patience::FirstReading && unread)))
    session.awaitCpp();
  const auto file = analysis->fileWith(workspace.identityOf(workspace.pathOf(uri)));
  if (!file) return std::nullopt;
  return FileView{{workspace, std::move(analysis)}, *file};
}

std::optional<FileView> sourceViewOf(Session& session, const Json& params, Patience patience) {
  auto view = viewOf(session, documentUri(params), patience);
  return view && view->isSource() ? view : std::nullopt;
}

std::optional<FileView> excerptViewOf(Session& session, const Json& params, const InterestAt& interestAt) {
  const Document* document = session.workspace.document(documentUri(params));
  if (!document || !params.contains("position") || !session.workspace.hasExcerpts()) return std::nullopt;
  const std::uint32_t offset = offsetOf(session.workspace.linesOf(document->source), params.at("position"));
  project::Interest interest = interestAt ? interestAt(document->source.text, offset) : project::Interest();
  interest.places.push_back({{}, offset, offset});
  AnalysisPointer excerpt = session.workspace.excerptOf(*document, std::move(interest));
  if (!excerpt || (excerpt->cppPending && !excerpt->snapshot.model().catalogue)) return std::nullopt;
  const FileId file = excerpt->fileWith(document->identity).value();
  return FileView{{session.workspace, std::move(excerpt)}, file};
}

int symbolKindOf(Category category) { return lookOf(category).symbolKind; }
int completionKindOf(Category category) { return lookOf(category).completionKind; }
std::string_view tokenTypeOf(Category category) { return lookOf(category).tokenType; }

}  // namespace muster::lsp

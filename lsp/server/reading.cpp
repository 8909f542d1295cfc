// Requests that describe one file: completion, hovers, colours, outlines and the like.
#include <fmt/format.h>

#include "interp/data/inspection.hpp"
#include "lang/base/matching.hpp"
#include "lsp/features/completion.hpp"
#include "lsp/features/information.hpp"
#include "lsp/features/outline.hpp"
#include "lsp/server/protocol.hpp"

namespace muster::lsp {
namespace {

constexpr std::string_view kTokenTypes[] = {"namespace", "class",    "decorator", "enum",     "enumMember",
                                            "variable",  "property", "method",    "function", "struct"};

/// A client lists the formats that it takes, the one that it likes best first.
bool prefersMarkdown(const Json& formats) {
  return std::find(formats.begin(), formats.end(), "markdown") < std::find(formats.begin(), formats.end(), "plaintext");
}

Json documentation(std::string_view text, bool asMarkdown) {
  if (!asMarkdown) return text;
  Json content;
  content["kind"] = "markdown";
  content["value"] = features::markdownOf(text);
  return content;
}

/// Without its fences and escapes.
std::string plainTextOf(std::string_view markdown) {
  std::string plain;
  for (std::size_t place = 0; place < markdown.size(); ++place) {
    if (markdown.substr(place).starts_with("```")) {
      place = std::min(markdown.find('\n', place), markdown.size());
      continue;
    }
    if (markdown[place] == '\\' && place + 1 < markdown.size()) ++place;
    plain += markdown[place];
  }
  return plain;
}

/// A client that lists no kinds knows only those of the protocol's first version.
int knownKind(int kind, const Json& listed, int otherwise) {
  constexpr int kLastOfFirstVersion = 18;
  return kind <= kLastOfFirstVersion || listed.is_array() ? kind : otherwise;
}

int symbolKindFor(const Json& listed, features::Category category) {
  return knownKind(symbolKindOf(category), listed, symbolKindOf(features::Category::Variable));
}

/// A file's syntax, for what needs no checking. A C++ file is taken as empty.
struct Parsed {
  Parsed(Session& session, const Json& params)
      : tree(project::isCppPath(documentUri(params)) ? syntax::parse({})
                                                     : session.workspace.treeOf(documentUri(params))),
        lines(session.workspace.linesOf(tree->source)) {}
  std::shared_ptr<const syntax::Tree> tree;
  LineMap lines;
};

std::optional<FileView> typingViewOf(Session& session, const Json& params, const InterestAt& interestAt = {}) {
  const auto excerpt = excerptViewOf(session, params, interestAt);
  return excerpt ? excerpt : sourceViewOf(session, params, Patience::FirstReading);
}

Json completion(Session& session, const Json& params) {
  const auto view = typingViewOf(session, params, features::interestOfCompletion);
  if (!view) return nullptr;
  const features::Cursor cursor = view->at(params.at("position"));
  const auto namesIn = [&](std::string_view folder) {
    return namesInFolder(project::pathBeside(cursor.tree().source.path, folder.empty() ? "." : folder));
  };
  const features::Completions found = features::completionsAt(cursor, {namesIn, data::headingsOf});
  const bool snippets = session.clientCan("/textDocument/completion/completionItem/snippetSupport");
  const bool rich = prefersMarkdown(session.clientSays("/textDocument/completion/completionItem/documentationFormat"));
  const Json& kinds = session.clientSays("/textDocument/completion/completionItemKind/valueSet");
  const Json range = rangeJson(view->lines(), found.replaces);
  Json items = Json::array();
  for (const features::Completion& completion : found.items) {
    const bool asSnippet = snippets && !completion.snippet.empty();
    Json& item = items.emplace_back();
    item["label"] = completion.label;
    item["kind"] =
        knownKind(completionKindOf(completion.category), kinds, completionKindOf(features::Category::Variable));
    item["sortText"] = fmt::format("{:03}", items.size());
    item["textEdit"]["range"] = range;
    item["textEdit"]["newText"] = asSnippet ? completion.snippet : completion.label;
    if (asSnippet) item["insertTextFormat"] = 2;
    if (!completion.detail.empty()) item["detail"] = completion.detail;
    if (!completion.doc.empty()) item["documentation"] = documentation(completion.doc, rich);
  }
  // The list is filtered by what is typed, so it is never all that another prefix could match.
  const bool incomplete = found.truncated || view->analysis->cppPending || found.replaces.begin < found.replaces.end;
  Json list;
  list["isIncomplete"] = incomplete;
  list["items"] = std::move(items);
  return list;
}

Json hover(Session& session, const Json& params) {
  const auto view = sourceViewOf(session, params, Patience::FirstReading);
  const auto found = view ? features::hoverAt(view->at(params.at("position"))) : std::nullopt;
  if (!found) return nullptr;
  const Json& formats = session.clientSays("/textDocument/hover/contentFormat");
  // A client that lists no formats takes a bare text, which it reads as Markdown.
  Json contents = found->markdown;
  if (prefersMarkdown(formats)) {
    contents = {{"kind", "markdown"}, {"value", found->markdown}};
  } else if (!formats.is_null()) {
    contents = {{"kind", "plaintext"}, {"value", plainTextOf(found->markdown)}};
  }
  return {{"contents", std::move(contents)}, {"range", view->range(found->range)}};
}

Json signatureHelp(Session& session, const Json& params) {
  const auto view = typingViewOf(session, params);
  const auto found = view ? features::signaturesAt(view->at(params.at("position"))) : std::nullopt;
  if (!found) return nullptr;
  const bool rich =
      prefersMarkdown(session.clientSays("/textDocument/signatureHelp/signatureInformation/documentationFormat"));
  const bool byOffsets =
      session.clientCan("/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport");
  Json help{{"activeSignature", 0}, {"activeParameter", found->active}};
  for (const auto& [label, parameters] : found->forms) {
    Json signature{{"label", label}, {"documentation", documentation(found->doc, rich)}};
    const LineMap line(label);
    std::size_t end = label.find('(');
    for (const std::string& parameter : parameters) {
      // By its text alone, `x: real` would be found within an earlier `max: real`.
      const std::size_t begin = label.find(parameter, end);
      end = begin + parameter.size();
      const Json offsets{line.position(begin, ColumnUnit::Utf16).column, line.position(end, ColumnUnit::Utf16).column};
      signature["parameters"].push_back({{"label", byOffsets ? offsets : Json(parameter)}});
    }
    help["signatures"].push_back(std::move(signature));
  }
  return help;
}

Json semanticTokens(Session& session, const Json& params) {
  const auto view = sourceViewOf(session, params, Patience::None);
  if (!view) return nullptr;
  const SourceRange range =
      params.contains("range") ? view->rangeOf(params.at("range")) : SourceRange{view->file, 0, std::uint32_t(-1)};
  std::vector<std::uint32_t> data;
  LineColumn last;
  for (const features::Colouring& token : features::colouringsIn(view->snapshot(), range)) {
    const LineColumn start = view->lines().position(token.range.begin, ColumnUnit::Utf16);
    const LineColumn end = view->lines().position(token.range.end, ColumnUnit::Utf16);
    const auto type = std::ranges::find(kTokenTypes, tokenTypeOf(token.category)) - std::begin(kTokenTypes);
    const unsigned modifiers = (token.declares ? 1U : 0U) | (token.category == features::Category::Constant ? 2U : 0U) |
                               (token.writes ? 4U : 0U) | (token.builtIn ? 8U : 0U);
    data.insert(data.end(), {start.line - last.line, start.column - (start.line == last.line ? last.column : 0),
                             end.column - start.column, std::uint32_t(type), modifiers});
    last = start;
  }
  Json tokens;
  tokens["data"] = data;
  return tokens;
}

Json inlayHints(Session& session, const Json& params) {
  const auto view = sourceViewOf(session, params, Patience::None);
  Json hints = Json::array();
  if (!view) return hints;
  for (const features::Hint& hint : features::hintsIn(view->snapshot(), view->rangeOf(params.at("range"))))
    hints.push_back({{"position", positionJson(view->lines(), hint.offset)},
                     {"label", hint.label},
                     {"kind", hint.type ? 1 : 2},
                     {"paddingRight", !hint.type}});
  return hints;
}

Json symbolsJson(const LineMap& lines, std::span<const features::Declaration> declarations, const Json& kinds,
                 int levels) {
  Json symbols = Json::array();
  for (const features::Declaration& declaration : declarations) {
    Json& symbol = symbols.emplace_back();
    symbol["name"] = declaration.name;
    symbol["detail"] = declaration.keyword;
    symbol["kind"] = symbolKindFor(kinds, declaration.category);
    symbol["range"] = rangeJson(lines, declaration.span);
    symbol["selectionRange"] = rangeJson(lines, declaration.nameSpan);
    if (levels > 1) symbol["children"] = symbolsJson(lines, declaration.children, kinds, levels - 1);
  }
  return symbols;
}

/// Adds each declaration that is wanted, at any depth, to a flat list.
struct SymbolList {
  void add(std::span<const features::Declaration> declarations, std::string_view holder = "") const {
    for (const features::Declaration& declaration : declarations) {
      if (wanted(declaration))
        symbols.push_back({{"name", declaration.name},
                           {"kind", symbolKindFor(kinds, declaration.category)},
                           {"containerName", holder},
                           {"location", {{"uri", uri}, {"range", rangeJson(lines, declaration.nameSpan)}}}});
      add(declaration.children, declaration.name);
    }
  }

  Json& symbols;
  std::string uri;
  const LineMap& lines;
  const Json& kinds;
  std::function<bool(const features::Declaration&)> wanted;
};

Json documentSymbols(Session& session, const Json& params) {
  const Parsed file(session, params);
  const Json& kinds = session.clientSays("/textDocument/documentSymbol/symbolKind/valueSet");
  if (session.clientCan("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"))
    return symbolsJson(file.lines, features::outlineOf(*file.tree), kinds, 32);
  Json symbols = Json::array();
  SymbolList{symbols, documentUri(params), file.lines, kinds, [](const auto&) { return true; }}.add(
      features::outlineOf(*file.tree));
  return symbols;
}

Json workspaceSymbols(Session& session, const Json& params) {
  constexpr std::size_t kMost = 500;
  const std::string query = params.at("query");
  const Json& kinds = session.clientSays("/workspace/symbol/symbolKind/valueSet");
  Json symbols = Json::array();
  const auto wanted = [&](const features::Declaration& declaration) {
    const bool room = symbols.size() < kMost || declaration.name == query;
    return room && declaration.name != declaration.keyword && matches(query, declaration.name);
  };
  for (const auto& tree : session.workspace.allTrees())
    SymbolList{symbols, uriOf(session.workspace, tree->source.path), session.workspace.linesOf(tree->source), kinds,
               wanted}
        .add(features::outlineOf(*tree));
  return symbols;
}

Json foldingRanges(Session& session, const Json& params) {
  const Parsed file(session, params);
  Json ranges = Json::array();
  for (const features::Fold& fold : features::foldsOf(*file.tree)) {
    const std::uint32_t first = file.lines.lineOf(fold.span.begin), last = file.lines.lineOf(fold.span.end);
    const std::uint32_t shown = fold.comment ? 0 : 1;  // The closing bracket stays in sight.
    if (last <= first + shown) continue;
    ranges.push_back({{"startLine", first}, {"endLine", last - shown}});
    if (fold.comment) ranges.back()["kind"] = "comment";
  }
  return ranges;
}

Json selectionRanges(Session& session, const Json& params) {
  const Parsed file(session, params);
  Json ranges = Json::array();
  for (const Json& position : params.at("positions")) {
    const std::uint32_t offset = offsetOf(file.lines, position);
    Json* range = &ranges.emplace_back();
    for (const syntax::Span span : features::selectionsAt(*file.tree, offset)) {
      if (!range->is_null()) range = &(*range)["parent"];
      (*range)["range"] = rangeJson(file.lines, span);
    }
    if (range->is_null()) (*range)["range"] = rangeJson(file.lines, offset, offset);  // Each position needs an answer.
  }
  return ranges;
}

Json documentLinks(Session& session, const Json& params) {
  const Parsed file(session, params);
  Json links = Json::array();
  for (const syntax::Use& link : features::linksOf(*file.tree))
    links.push_back({{"range", rangeJson(file.lines, link.span)},
                     {"target", uriOf(session.workspace, project::pathBeside(file.tree->source.path, link.path))}});
  return links;
}

Json codeLenses(Session& session, const Json& params) {
  using Action = features::Lens::Action;
  const Parsed file(session, params);
  Json lenses = Json::array();
  for (const features::Lens& lens : features::lensesOf(*file.tree)) {
    if (lens.action != Action::Draw && !session.workspace.trusted) continue;
    Json target{{"uri", documentUri(params)}, {"position", positionJson(file.lines, lens.span.begin)}};
    if (!lens.scenario.empty()) target["scenario"] = lens.scenario;
    if (!lens.experiment.empty()) target["experiment"] = lens.experiment;
    const char* command = lens.action == Action::Run          ? "muster.run"
                          : lens.action == Action::Experiment ? "muster.experiment"
                          : lens.action == Action::Verify     ? "muster.verify"
                                                              : "muster.showDiagram";
    lenses.push_back(
        {{"range", rangeJson(file.lines, lens.span)},
         {"command", {{"title", lens.title}, {"command", command}, {"arguments", Json::array({target})}}}});
  }
  return lenses;
}

}  // namespace

Json semanticTokenLegend() {
  return {{"tokenTypes", kTokenTypes},
          {"tokenModifiers", {"declaration", "readonly", "modification", "defaultLibrary"}}};
}

std::span<const Method> readingMethods() {
  static constexpr Method kMethods[] = {
      {"textDocument/completion", completion},
      {"textDocument/hover", hover},
      {"textDocument/signatureHelp", signatureHelp},
      {"textDocument/semanticTokens/full", semanticTokens},
      {"textDocument/semanticTokens/range", semanticTokens},
      {"textDocument/inlayHint", inlayHints},
      {"textDocument/documentSymbol", documentSymbols},
      {"workspace/symbol", workspaceSymbols},
      {"textDocument/foldingRange", foldingRanges},
      {"textDocument/selectionRange", selectionRanges},
      {"textDocument/documentLink", documentLinks},
      {"textDocument/codeLens", codeLenses},
  };
  return kMethods;
}

}  // namespace muster::lsp

#include "lang/diagrams/canvas.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lang/base/text.hpp"

namespace muster::diagrams {
namespace {

constexpr std::size_t kMostCaptions = 12, kLongestLabel = 240, kLargeDiagram = 120;
constexpr int kMostLayerCrossings = 2000;
constexpr std::string_view kErrorInk = "#c81e5b", kWarningInk = "#b45f06";

/// Blank space becomes single spaces.
std::string oneLine(std::string_view text, std::size_t longest) {
  std::string line;
  text = trimmed(text);
  for (std::size_t offset = 0, length = 0; offset < text.size();) {
    const std::size_t begin = offset;
    const bool blank = nextCharacter(text, offset) <= ' ';
    if (blank && line.ends_with(' ')) continue;
    if (++length > longest) return line + "…";
    line += blank ? " " : text.substr(begin, offset - begin);
  }
  return line;
}

/// Besides markup, GraphViz reads `\N` and its like, and refuses a lone `]`.
std::string escaped(std::string_view text) {
  std::string doubled;
  for (const char character : text) {
    doubled += character;
    if (character == '\\') doubled += character;
  }
  std::string markup;
  for (const char character : escapeMarkup(doubled)) markup += character == ']' ? "&#93;" : std::string(1, character);
  return markup;
}

std::string brokenIntoLines(std::string_view line, std::size_t width, std::string_view lineBreak) {
  std::string markup;
  while (lengthOf(line) > width) {
    std::size_t cut = line.rfind(' ', width);
    if (cut == std::string_view::npos || cut == 0) cut = line.find(' ', width);
    if (cut == std::string_view::npos) break;
    markup += escaped(line.substr(0, cut));
    markup += lineBreak;
    line.remove_prefix(cut + 1);
  }
  return markup + escaped(line);
}

}  // namespace

std::size_t lengthOf(std::string_view text) {
  return std::size_t(std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; }));
}

std::string plain(std::string_view text, std::size_t longest) { return wrapped(oneLine(text, longest), longest + 1); }

std::string wrapped(std::string_view text, std::size_t width) {
  const std::string line = oneLine(text, kLongestLabel);
  return line.empty() ? " " : brokenIntoLines(line, width, "<br/>");  // GraphViz refuses empty markup.
}

std::string aside(std::string_view markup) {
  return fmt::format(R"(<font point-size="10" color="{}">{}</font>)", colour::kFaint, markup);
}

std::string quotedId(std::string_view id) {
  std::string text = "\"";
  for (const char character : id)
    text += std::string_view("\"\\&<>").find(character) == std::string_view::npos ? character : '_';
  return text + '"';
}

bool holds(SourceRange outer, SourceRange inner) {
  return outer.file == inner.file && outer.begin < outer.end && outer.begin <= inner.begin && inner.end <= outer.end;
}

Canvas::Canvas(std::string title, SourceRange extent, std::span<const Diagnostic> diagnostics, bool captions)
    : title_(std::move(title)), extent_(extent), diagnostics_(diagnostics), captions_(captions) {}

void Canvas::line(std::string statement) { parts_.push_back({Form::Line, std::move(statement)}); }

void Canvas::node(std::string_view name, Element element, std::string attributes, std::vector<SourceRange> claims) {
  add({Form::Node, quotedId(name), std::move(attributes), std::move(claims)}, std::move(element));
}

void Canvas::edge(std::string_view from, std::string_view to, Element element, std::string attributes) {
  tails_.emplace_back(from);
  heads_[tails_.back()].emplace_back(to);
  add({Form::Edge, fmt::format("{} -> {}", quotedId(from), quotedId(to)), std::move(attributes)}, std::move(element));
}

void Canvas::cluster(std::string_view name, Element element, std::string attributes) {
  add({Form::Cluster, quotedId(name), std::move(attributes)}, std::move(element));
}

void Canvas::add(Part part, Element element) {
  ++(part.form == Form::Edge ? edges_ : nodes_);
  if (nodes_ > kMostNodes || edges_ > kMostEdges)
    throw DiagramError(
        fmt::format("the {} is too large to draw: the limit is {} nodes and {} edges", title_, kMostNodes, kMostEdges));
  if (const int uses = ++idUses_[element.id]; uses > 1) element.id += fmt::format("-{}", uses);
  part.claims.push_back(element.range);
  part.element = drawing_.elements.size();
  drawing_.elements.push_back(std::move(element));
  parts_.push_back(std::move(part));
}

/// Each goes to the smallest part that holds it.
void Canvas::shareFaults() {
  for (std::size_t fault = 0; fault < diagnostics_.size(); ++fault) {
    const SourceRange range = diagnostics_[fault].range;
    const Part* bearer = nullptr;
    std::uint32_t smallest = 0;
    for (const Part& part : parts_) {
      for (const SourceRange claim : part.claims) {
        if (!holds(claim, range) || (bearer && claim.end - claim.begin >= smallest)) continue;
        bearer = &part;
        smallest = claim.end - claim.begin;
      }
    }
    if (bearer) drawing_.elements[bearer->element].faults.push_back(fault);
    if (bearer || holds(extent_, range)) drawing_.faults.push_back(fault);
  }
}

/// A mark changes no size, so the layout stays as it is when a fault comes or goes.
std::string Canvas::attributesOf(const Part& part) const {
  const Element& element = drawing_.elements[part.element];
  std::string classes(element.role), marks;
  if (element.guard == "yes" || element.guard == "no") classes += " " + element.guard;
  if (element.role == "state" && static_cast<const model::State*>(element.symbol)->instant) classes += " instant";
  if (!element.faults.empty()) {
    const auto worst = std::min_element(
        element.faults.begin(), element.faults.end(),
        [&](std::size_t a, std::size_t b) { return diagnostics_[a].severity < diagnostics_[b].severity; });
    const Diagnostic& fault = diagnostics_[*worst];
    const std::string_view ink = fault.severity == Severity::Error ? kErrorInk : kWarningInk;
    classes += fmt::format(" {}", nameOf(fault.severity));
    marks = fmt::format(R"(, color="{}", penwidth=2.5)", ink);
    if (part.form == Form::Edge) marks += ", style=dashed";
    if (captions_ && part.form != Form::Cluster)
      marks += fmt::format(R"(, xlabel=<<font point-size="10" color="{}"><b> {} </b></font>>)", ink,
                           describe(fault.code).name);
  }
  return fmt::format("id={}, class={}, {}{}", quotedId(element.id), quotedId(classes), part.attributes, marks);
}

std::string Canvas::caption() const {
  std::string rows = fmt::format(R"(<tr><td align="left"><b>{}</b></td></tr>)", plain(title_));
  for (std::size_t i = 0; i < drawing_.faults.size() && i < kMostCaptions; ++i) {
    const Diagnostic& fault = diagnostics_[drawing_.faults[i]];
    const std::string text = fmt::format("{}: {}", describe(fault.code).name, fault.message);
    rows += fmt::format(R"(<tr><td align="left" balign="left"><font point-size="10" color="{}">{}</font></td></tr>)",
                        fault.severity == Severity::Error ? kErrorInk : kWarningInk, wrapped(text, 80));
  }
  if (drawing_.faults.size() > kMostCaptions)
    rows += fmt::format(R"(<tr><td align="left">{}</td></tr>)",
                        aside(fmt::format("and {} more", drawing_.faults.size() - kMostCaptions)));
  return fmt::format(R"(<table border="0" cellspacing="0" cellpadding="3">{}</table>)", rows);
}

/// A layered layout takes time for each layer that an edge crosses. This estimates their number, by longest paths.
bool Canvas::isTangled() const {
  std::unordered_map<std::string_view, int> height;
  const auto measure = [&](const std::string& node, const auto& recur) -> int {
    const auto [known, fresh] = height.try_emplace(node, 0);
    const auto heads = heads_.find(node);
    if (!fresh || heads == heads_.end()) return known->second;
    int highest = 0;
    for (const std::string& head : heads->second) highest = std::max(highest, 1 + recur(head, recur));
    return height[node] = highest;
  };
  for (const std::string& tail : tails_) measure(tail, measure);
  int crossings = 0;
  for (const auto& [tail, heads] : heads_)
    for (const std::string& head : heads) crossings += std::abs(height[tail] - height[head]);
  return crossings > kMostLayerCrossings;
}

Drawing Canvas::finish(const LinkOf& linkOf) {
  for (Part& part : parts_) {
    const std::string address = linkOf && part.form == Form::Node ? linkOf(drawing_.elements[part.element]) : "";
    if (!address.empty()) part.attributes += fmt::format(", href={}, tooltip={}", quotedId(address), part.head);
  }
  shareFaults();
  std::string& dot = drawing_.dot;
  dot = fmt::format(
      "digraph {} {{\n"
      "graph [fontname=Helvetica, fontsize=12, fontcolor=\"{ink}\", pad=0.2, nodesep=0.45, ranksep=0.35];\n"
      "node [fontname=Helvetica, fontsize=12, fontcolor=\"{ink}\", color=\"{line}\", style=filled];\n"
      "edge [fontname=Helvetica, fontsize=11, fontcolor=\"{ink}\", color=\"{line}\", arrowhead=vee, arrowsize=0.8];\n",
      quotedId(title_), fmt::arg("ink", colour::kInk), fmt::arg("line", colour::kLine));
  if (isTangled()) dot += "graph [layout=fdp, overlap=prism, maxiter=200, K=1];\n";
  if (nodes_ + edges_ > kLargeDiagram) dot += "graph [nslimit=2, nslimit1=4, mclimit=0.2];\n";
  for (const Part& part : parts_) {
    if (part.form == Form::Line) {
      dot += part.head + "\n";
    } else if (part.form == Form::Cluster) {
      dot += fmt::format("subgraph {} {{\ngraph [{}];\n", part.head, attributesOf(part));
    } else {
      dot += fmt::format("{} [{}];\n", part.head, attributesOf(part));
    }
  }
  if (captions_) dot += fmt::format("graph [labelloc=t, labeljust=l, label=<{}>];\n", caption());
  dot += "}\n";
  return std::move(drawing_);
}

}  // namespace muster::diagrams

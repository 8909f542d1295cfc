// Gathers the parts of one diagram, gives each fault to the part that it concerns, and writes it all as DOT.
#pragma once

#include <unordered_map>

#include "lang/diagrams/diagrams.hpp"

namespace muster::diagrams {

namespace colour {
inline constexpr std::string_view kInk = "#1f2933", kLine = "#52606d", kFaint = "#6b7785", kPaper = "white";
inline constexpr std::string_view kBlue = "#e3eefb", kYellow = "#fff4d1", kGreen = "#e4f4e7", kViolet = "#efe8fa";
inline constexpr std::string_view kGrey = "#f5f7fa", kYes = "forestgreen", kNo = "red3";
}  // namespace colour

/// A modeller's text for a label between `<` and `>`, on one line and cut short if it is long.
std::string plain(std::string_view text, std::size_t longest = 70);
/// Likewise, broken between words into lines of about that width.
std::string wrapped(std::string_view text, std::size_t width);
/// Small and faint.
std::string aside(std::string_view markup);
std::size_t lengthOf(std::string_view text);
/// For ids, which hold only names.
std::string quotedId(std::string_view id);

bool holds(SourceRange outer, SourceRange inner);

class Canvas {
 public:
  /// Faults that lie in `extent` concern the diagram even when no part of it bears them.
  Canvas(std::string title, SourceRange extent, std::span<const Diagnostic> diagnostics, bool captions);

  /// A statement of DOT that stands for no text.
  void line(std::string statement);
  /// Each makes the element's id unique. A part bears the faults in its range, and in its further `claims`.
  void node(std::string_view name, Element element, std::string attributes, std::vector<SourceRange> claims = {});
  void edge(std::string_view from, std::string_view to, Element element, std::string attributes);
  /// Ended by `line("}")`.
  void cluster(std::string_view name, Element element, std::string attributes);

  Drawing finish(const LinkOf& linkOf);

 private:
  enum class Form : std::uint8_t { Line, Node, Edge, Cluster };
  struct Part {
    Form form = Form::Line;
    std::string head, attributes;
    std::vector<SourceRange> claims;
    std::size_t element = 0;
  };

  void add(Part part, Element element);
  void shareFaults();
  bool isTangled() const;
  std::string attributesOf(const Part& part) const;
  std::string caption() const;

  std::string title_;
  SourceRange extent_;
  std::span<const Diagnostic> diagnostics_;
  bool captions_;
  std::vector<Part> parts_;
  std::unordered_map<std::string, int> idUses_;
  std::unordered_map<std::string, std::vector<std::string>> heads_;  // Of the edges from each node.
  std::vector<std::string> tails_;                                   // As drawn.
  std::size_t nodes_ = 0, edges_ = 0;
  Drawing drawing_;
};

// One for each kind of diagram.
void drawActivity(Canvas& canvas, const model::Model& model, const model::Operation& operation);
void drawMachine(Canvas& canvas, const model::Machine& machine);
void drawClasses(Canvas& canvas, const model::Model& model);
void drawSchedule(Canvas& canvas, const model::Model& model);

/// UML's filled dot and bull's-eye.
inline constexpr std::string_view kStartShape =
    R"(shape=circle, width=0.2, label="", fillcolor="#1f2933", color="#1f2933")";
inline constexpr std::string_view kEndShape =
    R"(shape=doublecircle, width=0.16, label="", fillcolor="#1f2933", color="#1f2933")";

}  // namespace muster::diagrams

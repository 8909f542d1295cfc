// The kinds, stereotypes and enums of a model as a UML class diagram.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "lang/diagrams/canvas.hpp"
#include "lang/semantics/check.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::diagrams {
namespace {

using namespace model;
using Lines = std::vector<std::string>;

constexpr std::size_t kMostLines = 30;

std::string compartment(Lines lines) {
  if (lines.empty()) return "";
  if (lines.size() > kMostLines + 1) {
    lines[kMostLines] = aside(fmt::format("and {} more", lines.size() - kMostLines));
    lines.resize(kMostLines + 1);
  }
  std::string rows;
  for (const std::string& line : lines)
    rows += fmt::format(R"(<tr><td align="left"><font point-size="11">{}</font></td></tr>)", line);
  return fmt::format(
      R"(<tr><td border="1" sides="t"><table border="0" cellspacing="0" cellpadding="1">{}</table></td></tr>)", rows);
}

std::string box(std::string_view keywords, std::string_view name, std::string_view fill,
                std::string_view compartments) {
  return fmt::format(
      R"(shape=box, margin=0.008, width=1.1, height=0, fillcolor="{}", label=<<table border="0" cellspacing="0" cellpadding="5" color="{}" ><tr><td width="80" bgcolor="{}">{}<br/>{}</td></tr>{}</table>>)",
      colour::kPaper, colour::kLine, fill, aside(keywords), name, compartments);
}

std::string_view multiplicityOf(const Type* type) {
  if (type->kind == TypeKind::Agent) return "1";
  return type->kind == TypeKind::Optional && type->element->kind == TypeKind::Agent ? "0..1" : "*";
}

class ClassDrawing {
 public:
  ClassDrawing(Canvas& canvas, const Model& model) : canvas_(canvas), model_(model) {}

  void run() {
    canvas_.line("graph [ranksep=0.55, nodesep=0.5];");
    for (const Kind* kind : model_.kinds)
      if (isShown(*kind)) shown_.insert(kind);
    for (const Kind* kind : model_.kinds)
      if (shown_.contains(kind)) draw(*kind);
    for (const Enum* enumeration : model_.enums) draw(*enumeration);
    for (const Kind* kind : model_.kinds)
      if (shown_.contains(kind)) drawRelations(*kind);
    packLooseBoxes();
  }

 private:
  bool isShown(const Kind& kind) const {
    if (&kind == model_.world) return true;
    if (&kind == model_.cell)
      return !kind.attributes.empty() || !kind.operations.empty() || !kind.machines.empty() ||
             !kind.applications.empty();
    return !kind.builtIn;
  }

  static std::string nameOf(const Kind& kind) { return std::string(kind.name); }

  std::string valueOf(const Expr* value) const { return value ? " = " + plain(textAt(model_, value->range), 24) : ""; }

  std::string lineOf(const Attribute& attribute) const {
    if (attribute.role == Attribute::Role::Channel) return plain(attribute.name) + aside(" {channel}");
    std::string line =
        plain(fmt::format("{}: {}", attribute.name, semantics::nameOf(attribute.type))) + valueOf(attribute.initial);
    std::string properties;
    const auto property = [&](bool has, std::string_view text) {
      if (has) properties += fmt::format("{}{}", properties.empty() ? "" : ", ", text);
    };
    const auto end = [&](const Expr* bound) { return bound ? textAt(model_, bound->range) : ""; };
    property(attribute.key, "key");
    property(attribute.role != Attribute::Role::Plain, "tag");
    property(attribute.bounds.low || attribute.bounds.high,
             fmt::format("{}..{}", end(attribute.bounds.low), end(attribute.bounds.high)));
    property(attribute.next, "next");
    property(attribute.primitive, "C++");
    return properties.empty() ? line : line + aside(" {" + plain(properties, 40) + "}");
  }

  static std::string lineOf(const Operation& operation) {
    std::string parameters;
    for (const Local* parameter : operation.parameters)
      parameters +=
          fmt::format("{}{}: {}", parameters.empty() ? "" : ", ", parameter->name, semantics::nameOf(parameter->type));
    const bool gives = operation.type && operation.type->kind != TypeKind::Void;
    std::string line = plain(
        fmt::format("{}({}){}", operation.name, parameters, gives ? ": " + semantics::nameOf(operation.type) : ""));
    if (operation.abstract) line = "<i>" + line + "</i>";
    return operation.activity ? line + aside(" {activity}") : operation.primitive ? line + aside(" {C++}") : line;
  }

  /// Its tagged values go on further lines when they do not fit on one.
  void describe(const Application& application, Lines& lines) const {
    constexpr std::size_t kWidth = 52;
    std::string line = fmt::format("«{}» {}", application.stereotype->name, application.name), indentation;
    for (const NamedValue& given : application.values) {
      const bool first = &given == &application.values.front(), last = &given == &application.values.back();
      const std::string tag = fmt::format(" {}{} = {}{}", first ? "{" : "", given.name,
                                          textAt(model_, given.value->range), last ? "}" : ",");
      if (lengthOf(line) + lengthOf(tag) > kWidth)
        lines.push_back(std::exchange(indentation, "      ") + plain(std::exchange(line, "")));
      line += tag;
    }
    lines.push_back(indentation + plain(line));
  }

  std::string keywordsOf(const Kind& kind) const {
    constexpr std::string_view kKeywords[] = {"world", "agent", "cell", "link", "stereotype"};
    std::vector<std::string_view> words{kKeywords[std::size_t(kind.role)]};
    for (const Application* application : kind.applications)
      if (application->stereotype &&
          std::find(words.begin(), words.end(), application->stereotype->name) == words.end())
        words.push_back(application->stereotype->name);
    std::string keywords;
    for (const std::string_view word : words) keywords += fmt::format("{}{}", keywords.empty() ? "" : ", ", word);
    return wrapped("«" + keywords + "»", 64);
  }

  /// A reference to a kind that is drawn shows as an association instead of a line.
  const Kind* associate(const Attribute& attribute) const {
    const Type* element = innermostOf(attribute.type);
    return element && shown_.contains(element->agent) ? element->agent : nullptr;
  }

  void draw(const Kind& kind) {
    Lines parameters, attributes, operations, applications;
    std::vector<SourceRange> claims;
    for (const Constant* constant : &kind == model_.world ? model_.constants : std::vector<const Constant*>{}) {
      if (!constant->parameter) continue;
      parameters.push_back(plain(fmt::format("{}: {}", constant->name, semantics::nameOf(constant->type))) +
                           valueOf(constant->value) + aside(" {param}"));
      claims.push_back(constant->range);
    }
    for (const Attribute* attribute : kind.attributes) {
      if (!associate(*attribute)) attributes.push_back(lineOf(*attribute));
      claims.push_back(attribute->range);
    }
    for (const Operation* operation : kind.operations) {
      operations.push_back(lineOf(*operation));
      claims.push_back(operation->range);
    }
    for (const Machine* machine : kind.machines) {
      operations.push_back(plain(machine->name) + aside(" {state machine}"));
      claims.push_back(machine->range);
    }
    for (const Application* application : kind.applications) {
      if (application->stereotype) describe(*application, applications);
      claims.push_back(application->range);
    }

    std::string name =
        "<b>" + plain(&kind == model_.world && !model_.name.empty() ? model_.name : nameOf(kind)) + "</b>";
    if (kind.abstract) name = "<i>" + name + "</i><br/>" + aside("{abstract}");
    if (kind.binds && (!kind.parent || kind.parent->binds != kind.binds))
      name += "<br/>" + aside(plain("{binds " + kind.binds->name + "}"));
    constexpr std::string_view kFills[] = {colour::kGrey, colour::kBlue, colour::kGreen, colour::kYellow,
                                           colour::kViolet};
    // The world and Cell have no one declaration of their own.
    const SourceRange range = !kind.builtIn ? kind.range : claims.empty() ? SourceRange{} : claims.front();
    canvas_.node(
        nameOf(kind),
        {.id = "kind-" + nameOf(kind),
         .role = kind.role == Kind::Role::Stereotype ? "stereotype" : "kind",
         .name = &kind == model_.world ? "" : nameOf(kind),
         .range = range,
         .symbol = &kind},
        box(keywordsOf(kind), name, kFills[std::size_t(kind.role)],
            compartment(parameters) + compartment(attributes) + compartment(operations) + compartment(applications)),
        std::move(claims));
    boxes_.push_back(nameOf(kind));
  }

  void draw(const Enum& enumeration) {
    Lines values;
    for (const Symbol* value : enumeration.values) values.push_back(plain(value->name));
    const std::string name(enumeration.name);
    canvas_.node(
        name, {.id = "enum-" + name, .role = "enum", .name = name, .range = enumeration.range, .symbol = &enumeration},
        box("«enumeration»", "<b>" + plain(name) + "</b>", colour::kGrey, compartment(values)));
    boxes_.push_back(name);
  }

  /// GraphViz puts tails above heads, so each arrow is drawn backwards to have its target on top.
  void relate(const Kind& from, const Kind* to, std::string_view role, SourceRange range, std::string_view attributes) {
    if (!shown_.contains(to)) return;
    canvas_.edge(nameOf(*to), nameOf(from),
                 {.id = fmt::format("{}-{}-{}", role, nameOf(from), nameOf(*to)),
                  .role = role,
                  .from = nameOf(from),
                  .to = nameOf(*to),
                  .range = range},
                 fmt::format("dir=back, fontsize=10, {}", attributes));
    if (to == &from) return;
    related_.insert(nameOf(from));
    related_.insert(nameOf(*to));
  }

  void drawRelations(const Kind& kind) {
    relate(kind, kind.parent, "generalisation", {}, "arrowtail=empty, arrowsize=1.3, weight=5");
    if (kind.role == Kind::Role::Stereotype && (!kind.parent || kind.parent->carrier != kind.carrier))
      relate(kind, kind.carrier, "dependency", {}, "arrowtail=normal, arrowsize=1.1, label=< «extension» >");
    for (const Attribute* attribute : kind.attributes)
      if (const Kind* target = associate(*attribute))
        relate(kind, target, "association", attribute->range,
               fmt::format("arrowtail=vee, label=< {} >",
                           plain(fmt::format("{} [{}]", attribute->name, multiplicityOf(attribute->type)))));
    for (const Application* application : kind.applications)
      for (const NamedValue& given : application->values)
        if (given.value && given.value->op == Op::Column)
          relate(kind, given.value->kind(), "dependency", given.range,
                 fmt::format("arrowtail=vee, style=dashed, label=< «{}» >", plain(application->stereotype->name)));
  }

  /// Boxes that nothing relates would all stand in one wide row.
  void packLooseBoxes() {
    std::erase_if(boxes_, [&](const std::string& name) { return related_.contains(name); });
    std::size_t columns = related_.empty() ? 3 : 1;
    while (columns * columns * 2 < boxes_.size()) ++columns;
    for (std::size_t i = columns; i < boxes_.size(); ++i)
      canvas_.line(fmt::format("{} -> {} [style=invis];", quotedId(boxes_[i - columns]), quotedId(boxes_[i])));
  }

  Canvas& canvas_;
  const Model& model_;
  std::unordered_set<const Kind*> shown_;
  std::vector<std::string> boxes_;
  std::unordered_set<std::string> related_;
};

}  // namespace

void drawClasses(Canvas& canvas, const Model& model) { ClassDrawing(canvas, model).run(); }

}  // namespace muster::diagrams

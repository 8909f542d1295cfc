// UML diagrams of a checked model. `draw` writes DOT and needs no GraphViz; `render` lays that out.
// A model with errors is drawn too, with its faults marked.
#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "lang/base/diagnostic.hpp"
#include "lang/semantics/model.hpp"

namespace muster::diagrams {

/// Larger diagrams are refused, because laying them out would take minutes and nobody could read them.
inline constexpr std::size_t kMostNodes = 500, kMostEdges = 1000;

/// Its message is a whole clause for the modeller.
struct DiagramError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Diagram {
  enum class Kind : std::uint8_t { Classes, Schedule, Activity, Machine };
  Kind kind = Kind::Classes;
  std::string name;                       ///< `classes`, `schedule`, `Sheep.live`, or `live` for the world's.
  const model::Symbol* symbol = nullptr;  ///< The Operation or Machine.
};

/// `classes`, `schedule`, then every activity and machine as declared.
std::vector<Diagram> listDiagrams(const model::Model& model);

/// Also accepts a subkind that inherits the diagram, and a bare name that only one diagram has.
/// Throws DiagramError, which says what there is.
Diagram findDiagram(const model::Model& model, std::string_view name);

/// The activity, machine or schedule written around an offset; anywhere else, the classes.
Diagram diagramAt(const model::Model& model, FileId file, std::uint32_t offset);

/// Something in a picture that stands for some text.
struct Element {
  /// Of its `<g>` in the SVG. It is made of names, so it lasts through edits elsewhere.
  std::string id;
  /// Also a class of that `<g>`: `start`, `end`, `any`, `action`, `decision`, `faulty`, `state`, `composite`, `edge`,
  /// `kind`, `stereotype`, `enum`, `generalisation`, `association`, `dependency`, `lifeline`, `message` or `fragment`.
  /// Further classes are `yes` and `no` on edges, `instant` on states, and `error` or `warning`.
  std::string_view role;
  /// As lang/editing knows it. A composite's own start is `outside.start`, and likewise `end` and `any`.
  std::string name;
  std::string from, to, guard, effect;  ///< Of an edge. An `after` or `else` is part of the guard.
  std::string entry, during, exit;      ///< Of a state, as written.
  SourceRange range;
  const model::Symbol* symbol = nullptr;  ///< What a double click opens: a node's operation, a kind...
  std::vector<std::size_t> faults;        ///< Places among the diagnostics given to `draw`.
};

struct Drawing {
  std::string dot;
  std::vector<Element> elements;
  std::vector<std::size_t> faults;  ///< All that concern the diagram, whether or not an element bears them.
};

/// The address that a node leads to when it is clicked, or nothing.
using LinkOf = std::function<std::string(const Element&)>;

/// With `captions` the picture has a title and spells out its faults. Throws DiagramError past the limits.
Drawing draw(const model::Model& model, const Diagram& diagram, std::span<const Diagnostic> diagnostics,
             bool captions = true, const LinkOf& linkOf = {});

/// `format` is `svg`, `png`, `pdf` or `dot`. Calls take turns, since GraphViz is not thread-safe. Throws DiagramError.
std::string render(const std::string& dot, std::string_view format);

}  // namespace muster::diagrams

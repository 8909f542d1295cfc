// A state machine as a UML state diagram. A composite state is a cluster, whose edges are cut off at its border.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lang/diagrams/canvas.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/syntax/lexer.hpp"

namespace muster::diagrams {
namespace {

using model::State;
using model::Transition;
using Role = State::Role;

std::string nameOf(const State& state) {
  if (state.role == Role::Ordinary || !state.parent) return std::string(state.name);
  return fmt::format("{}.{}", state.parent->name, state.name);
}

std::string clusterOf(const State& state) { return fmt::format("cluster {}", state.name); }

/// Statements on several lines read as one line with semicolons, without their comments.
std::string codeOf(const model::Behaviour& behaviour) {
  std::string code;
  std::uint32_t passed = 0;
  bool ended = false;  // Whether a line end here would end a statement.
  for (const syntax::Token& token : syntax::lex(behaviour.text).tokens) {
    if (token.kind == syntax::TokenKind::Newline) {
      code += std::exchange(ended, false) ? "; " : " ";
    } else if (!isComment(token.kind)) {
      const std::string_view word = behaviour.text.substr(token.begin, token.end - token.begin);
      code += behaviour.text.substr(passed, token.end - passed);
      ended = word != "{" && word != ";" && !carriesOn(token.kind, word);
    }
    passed = token.end;
  }
  return code.erase(code.find_last_not_of("; \t") + 1);
}

/// The name, and under a rule the entry, do and exit compartment.
std::string labelOf(const State& state) {
  std::string rows;
  for (const auto& [word, behaviour] : {std::pair{"entry", &state.entry}, {"do", &state.during}, {"exit", &state.exit}})
    if (const std::string code = codeOf(*behaviour); !code.empty())
      rows += fmt::format(R"(<tr><td align="left" balign="left"><font point-size="10">{}</font></td></tr>)",
                          wrapped(fmt::format("{} / {}", word, code), 44));
  const std::string keyword = state.instant ? fmt::format("<tr><td>{}</td></tr>", aside("«instant»")) : "";
  return fmt::format(
      R"(<table border="0" cellspacing="0" cellpadding="2" color="{}">{}<tr><td><b>{}</b></td></tr>{}{}</table>)",
      colour::kLine, keyword, plain(state.name), rows.empty() ? "" : "<hr/>", rows);
}

std::string labelOf(const Transition& rule) {
  const std::string guard = std::string(rule.guardText), effect = codeOf(rule.effect);
  std::string label;
  if (!guard.empty()) label = wrapped(rule.after ? guard : fmt::format("[{}]", guard), 28);
  if (!effect.empty()) label += (label.empty() ? "" : "<br/>") + wrapped("/ " + effect, 28);
  if (label.empty()) return R"(label="")";
  return fmt::format(
      R"(label=<<table border="0" cellspacing="0" cellpadding="4"><tr><td><font point-size="10">{}</font></td></tr></table>>)",
      label);
}

/// The node that stands in for a state: a composite's edges arrive near its start and leave from near its end.
const State& anchorOf(const State& state, Role preferred) {
  if (!isComposite(state)) return state;
  const std::vector<const State*>& inside = state.children;
  const auto with = [&](Role role) { return [role](const State* child) { return child->role == role; }; };
  if (const auto found = std::find_if(inside.begin(), inside.end(), with(preferred)); found != inside.end())
    return **found;
  const auto last = std::find_if(inside.rbegin(), inside.rend(), with(Role::Ordinary));
  return anchorOf(preferred == Role::End && last != inside.rend() ? **last : *inside.front(), preferred);
}

class MachineDrawing {
 public:
  MachineDrawing(Canvas& canvas, const model::Machine& machine) : canvas_(canvas), machine_(machine) {}

  void run() {
    canvas_.line("graph [compound=true, newrank=true, ranksep=0.3];");
    std::vector<const State*> top;
    for (const State* state : machine_.states)
      if (!state->parent) top.push_back(state);
    if (std::none_of(top.begin(), top.end(), [](const State* state) { return state->role == Role::Start; }))
      canvas_.node("start", {.id = "node-start", .role = "start", .name = "start", .range = machine_.nameRange},
                   std::string(kStartShape));
    drawLevel(top, nullptr, 0);
    for (const Transition& rule : machine_.transitions) draw(rule);
  }

 private:
  /// An edge cannot be cut off at a border that it never crosses, so it goes by a point outside that composite.
  static const State* enclosingEnd(const Transition& rule) {
    if (isComposite(*rule.from) && liesIn(rule.to, rule.from)) return rule.from;
    return isComposite(*rule.to) && liesIn(rule.from, rule.to) ? rule.to : nullptr;
  }

  std::string waypointOf(const Transition& rule) const {
    return fmt::format("via {}", &rule - machine_.transitions.data());
  }

  void drawLevel(std::vector<const State*> states, const State* parent, int depth) {
    std::stable_partition(states.begin(), states.end(), [](const State* state) { return state->role == Role::Start; });
    for (const State* state : states) draw(*state, depth);
    for (const Transition& rule : machine_.transitions)
      if (const State* outer = enclosingEnd(rule); outer && outer->parent == parent)
        canvas_.line(quotedId(waypointOf(rule)) + " [shape=point, width=0.01];");
  }

  void draw(const State& state, int depth) {
    constexpr std::string_view kRoles[] = {"state", "start", "end", "any"};
    const std::string name = nameOf(state);
    Element element{.id = "node-" + name,
                    .role = isComposite(state) ? "composite" : kRoles[std::size_t(state.role)],
                    .name = name,
                    .entry = std::string(state.entry.text),
                    .during = std::string(state.during.text),
                    .exit = std::string(state.exit.text),
                    .range = state.range,
                    .symbol = &state};
    if (!isComposite(state)) return canvas_.node(name, std::move(element), attributesOf(state));
    canvas_.cluster(
        clusterOf(state), std::move(element),
        fmt::format(
            R"(style="rounded,filled", color="{}", penwidth=1, fillcolor="{}", margin=14, labeljust=l, label=<{}>)",
            colour::kLine, depth % 2 == 0 ? colour::kGrey : colour::kPaper, labelOf(state)));
    drawLevel(state.children, &state, depth + 1);
    canvas_.line("}");
  }

  static std::string attributesOf(const State& state) {
    if (state.role == Role::Start) return std::string(kStartShape);
    if (state.role == Role::End) return std::string(kEndShape);
    const bool any = state.role == Role::Any;
    return fmt::format(
        R"(shape=box, style="rounded,filled{}", margin="0.1,0.05", height=0.42, fillcolor="{}", label=<{}>)",
        any ? ",dashed" : "",
        any             ? colour::kPaper
        : state.instant ? colour::kYellow
                        : colour::kGreen,
        any ? "<i>any state</i>" : labelOf(state));
  }

  void draw(const Transition& rule) {
    const std::string from = nameOf(*rule.from), to = nameOf(*rule.to);
    const std::string tail = nameOf(anchorOf(*rule.from, Role::End));
    // One that comes from inside turns back where it left, clear of the edges that leave by the composite's end.
    const bool turnsBack = liesIn(rule.from, rule.to);
    const std::string head = turnsBack ? tail : nameOf(anchorOf(*rule.to, Role::Start));
    const std::string leaving = isComposite(*rule.from) ? ", minlen=2, ltail=" + quotedId(clusterOf(*rule.from)) : "";
    const std::string arriving = isComposite(*rule.to) ? ", minlen=2, lhead=" + quotedId(clusterOf(*rule.to)) : "";
    const auto edge = [&](const std::string& begin, const std::string& end, const std::string& attributes) {
      canvas_.edge(begin, end,
                   {.id = fmt::format("edge-{}-{}", from, to),
                    .role = "edge",
                    .from = from,
                    .to = to,
                    .guard = std::string(rule.guardText),
                    .effect = std::string(rule.effect.text),
                    .range = rule.range},
                   labelOf(rule) + attributes);
    };
    if (!enclosingEnd(rule)) return edge(tail, head, leaving + arriving);
    // The label goes on the piece that is not cut short.
    const std::string via = waypointOf(rule), outward = ", arrowhead=none" + leaving;
    const auto detour = [&](const std::string& begin, const std::string& end, const std::string& attributes) {
      canvas_.line(fmt::format("{} -> {} [class=detour{}];", quotedId(begin), quotedId(end), attributes));
    };
    if (turnsBack && rule.from != rule.to) {
      edge(tail, via, outward);
      detour(via, head, arriving);
    } else {
      detour(tail, via, outward);
      edge(via, head, arriving);
    }
  }

  Canvas& canvas_;
  const model::Machine& machine_;
};

}  // namespace

void drawMachine(Canvas& canvas, const model::Machine& machine) { MachineDrawing(canvas, machine).run(); }

}  // namespace muster::diagrams

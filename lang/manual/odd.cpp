// A draft in the seven elements of the ODD protocol (Grimm and others, 2020). Who senses and changes what, and what is
// left to chance, come from the analysis of effects.
#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "lang/analysis/effects.hpp"
#include "lang/manual/describer.hpp"
#include "lang/project/modules.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::manual {
namespace {

using analysis::Effects;
using namespace model;
using syntax::NodeKind;
using Names = std::set<std::string>;

bool shuffles(const Phase& phase) {
  return phase.form == Phase::Form::Shuffled || std::any_of(phase.children.begin(), phase.children.end(), shuffles);
}

class Odd {
 public:
  explicit Odd(const Describer& describer) : describer_(describer), model_(describer.model()), effects_(model_) {}

  std::string run() {
    page_.heading(1, page_.text(fmt::format("{}: model description", describer_.title())));
    say("This description follows the ODD (Overview, Design concepts, Details) protocol of Grimm and others (2006, "
        "2020). It was drafted from the text of the model. Each passage marked TO WRITE needs the author.");
    page_.section(2, "1. Purpose and patterns");
    say(project::purposeOf(*describer_.project().sources.back()));
    ask("What question is the model meant to answer, and which observed patterns must it reproduce to be trusted?");
    if (declares(NodeKind::Verify)) say("The model tests these claims about itself:");
    describer_.declarations(page_, {NodeKind::Verify});
    entities();
    scheduling();
    concepts();
    details();
    return page_.content();
  }

 private:
  void say(std::string_view prose) { page_.paragraph(page_.text(prose)); }
  void ask(std::string_view question) {
    page_.paragraph(Markup{"> "} + page_.bold({"TO WRITE:"}) + Markup{" "} + page_.text(question));
  }

  bool declares(NodeKind kind) const {
    return std::any_of(describer_.project().sources.begin(), describer_.project().sources.end(), [&](const auto& tree) {
      return std::any_of(tree->root->children().begin(), tree->root->children().end(),
                         [&](const syntax::Node* node) { return node->kind == kind; });
    });
  }

  Markup listed(const Names& names) const {
    std::vector<Markup> parts;
    for (const std::string& name : names) parts.push_back(page_.code(name));
    return page_.joined(parts);
  }

  /// What its table of attributes leaves unsaid. It says something of every kind of agent, so that none is left out.
  void stateOf(const Kind& kind) {
    const bool inherits = kind.parent && !kind.parent->builtIn;
    const bool placed = model_.space && model::isPlacedAgent(kind);
    if (inherits) say(fmt::format("It also has the state variables of `{}`.", kind.parent->name));
    if (placed && !inherits) say("Each has a position in the space.");
    for (const Machine* machine : kind.machines) {
      std::vector<Markup> states;
      for (const State* state : machine->states)
        if (state->role == State::Role::Ordinary) states.push_back(page_.code(state->name));
      page_.paragraph(page_.text(fmt::format("Its state machine `{}` has the states ", machine->name)) +
                      page_.joined(states) + page_.text("."));
    }
    if (kind.role == Kind::Role::Agent && !inherits && !placed && kind.attributes.empty() && kind.machines.empty())
      say("It has no state variables.");
  }

  void entities() {
    page_.section(2, "2. Entities, state variables and scales");
    describer_.diagram(page_, "classes");
    for (const Kind* kind : describer_.kinds()) {
      if (kind->builtIn && kind->name == "Show") continue;  // Pictures are no part of the model.
      page_.section(3, kind == model_.world ? "The world" : fmt::format("`{}`", semantics::signatureOf(*kind)));
      if (kind != model_.world && kind != model_.cell) say(kind->doc);
      describer_.attributes(page_, *kind, true, false);
      describer_.attributes(page_, *kind, false, false);
      stateOf(*kind);
      describer_.applications(page_, *kind);
    }
    page_.section(3, "Categories");
    describer_.enums(page_);
    page_.section(3, "Scales");
    if (!model_.space) {
      say("The model has no space.");
    } else {
      say(fmt::format("Space is {}, whose edges {}.{}", model_.space->grid ? "a grid of cells" : "a continuous plane",
                      model_.space->wrap ? "wrap around" : "are closed",
                      model_.space->exclusive ? " A cell holds at most one agent." : ""));
    }
    say(model_.clock.start ? "Time advances in discrete steps that follow the calendar."
                           : "Time advances in discrete steps.");
    describer_.declarations(page_, {NodeKind::Grid, NodeKind::Plane, NodeKind::Clock});
    ask("Give the unit of each state variable, say what a step and a unit of distance stand for, and why these scales "
        "were chosen.");
  }

  void scheduling() {
    page_.section(2, "3. Process overview and scheduling");
    say("In each step the world takes its turn, the phases below run in order, and the probes are recorded. An agent's "
        "turn is its next values, then its stereotypes, its state machines and its `step` block. Each change is seen "
        "at once, except in a phase marked together, where all see the others as they were before it. A shuffled phase "
        "draws a new order each time.");
    if (std::any_of(describer_.kinds().begin(), describer_.kinds().end(), [](const Kind* kind) {
          return kind->builtIn && (kind->name == "Emerge" || kind->name == "Perish" || kind->name == "Replicate");
        }))
      say("Emergence, and the deaths and births of `Perish` and `Replicate`, take effect after the last phase.");
    describer_.diagram(page_, "schedule");
    describer_.declarations(page_, {NodeKind::Schedule});
    ask("Why do the processes run in this order?");
  }

  /// Of a kind's turn and of each of its actions, since a schedule or another agent may call those.
  std::vector<const Effects*> effectsOf(const Kind& kind) {
    if (kind.abstract || (kind.builtIn && kind.role == Kind::Role::Stereotype)) return {};
    std::vector<const Effects*> all;
    const auto add = [&](const Operation* operation) {
      all.push_back(
          &effects_.of(phases_.emplace_back(Phase{.form = Phase::Form::Plain, .actors = {{&kind, operation}}})));
    };
    add(nullptr);
    for (const Operation* operation : allMembers(&kind, &Kind::operations)) add(operation);
    return all;
  }

  static std::string nameOf(const Symbol& symbol) {
    const Kind* owner = ownerOf(&symbol);
    return owner ? fmt::format("{}.{}", owner->name, symbol.name) : std::string(symbol.name);
  }

  /// One row for each kind of which there is something to say.
  template <class... Members>
  void effectsTable(std::string_view otherwise, const std::vector<std::string_view>& headings, Members... members) {
    std::vector<Row> rows;
    for (const auto& [kind, all] : kindEffects_) {
      const auto gather = [&](auto member) {
        Names names;
        for (const Effects* effects : all)
          for (const Symbol* symbol : effects->*member) names.insert(nameOf(*symbol));
        return listed(names);
      };
      Row row{describer_.linkTo(page_, *kind), gather(members)...};
      if (std::any_of(row.begin() + 1, row.end(), [](const Markup& cell) { return !cell.text.empty(); }))
        rows.push_back(std::move(row));
    }
    if (rows.empty()) say(otherwise);
    page_.table(headings, rows);
  }

  void adaptation() {
    std::vector<Markup> lines;
    for (const Kind* kind : describer_.kinds()) {
      const auto add = [&](const Symbol& diagram, const Names& choices) {
        if (!choices.empty())
          lines.push_back(page_.code(fmt::format("{}.{}", kind->name, diagram.name)) + page_.text(" decides by ") +
                          listed(choices));
      };
      for (const Operation* operation : kind->operations) {
        Names decisions;
        for (const Node* node : operation->activity ? operation->activity->nodes : std::span<const Node* const>())
          if (node->decision) decisions.emplace(node->definition.empty() ? node->name : node->definition);
        add(*operation, decisions);
      }
      for (const Machine* machine : kind->machines) {
        Names guards;
        for (const Transition& rule : machine->transitions)
          if (rule.guard) guards.emplace(rule.guardText);
        add(*machine, guards);
      }
    }
    page_.list(lines);
  }

  void stochasticity() {
    if (!effects_.ofModel().draws) return say("Nothing in a run is left to chance.");
    Names initial, behaviour;
    for (const Kind* kind : describer_.kinds()) {
      for (const Attribute* attribute : kind->attributes)
        if (attribute->initial && effects_.of(*attribute->initial, *kind).draws) initial.insert(nameOf(*attribute));
    }
    for (const auto& [kind, all] : kindEffects_)
      if (std::any_of(all.begin(), all.end(), [](const Effects* effects) { return effects->draws; }))
        behaviour.emplace(kind->name);
    std::vector<Markup> lines;
    if (std::any_of(model_.starts.begin(), model_.starts.end(),
                    [&](const Start* start) { return effects_.of(start->body, *model_.world).draws; }))
      lines.push_back(page_.text("setting up, which includes placing agents that are given no position"));
    if (!initial.empty()) lines.push_back(page_.text("the initial values of ") + listed(initial));
    if (std::any_of(model_.schedules.begin(), model_.schedules.end(),
                    [](const Schedule* schedule) { return shuffles(schedule->phase); }))
      lines.push_back(page_.text("the order of the agents in a shuffled phase"));
    if (!behaviour.empty()) lines.push_back(page_.text("the behaviour of ") + listed(behaviour));
    say(lines.empty() ? "Chance enters the run, which its seed fixes."
                      : "A run is fixed by its seed. Chance may enter:");
    page_.list(lines);
    ask("What variation does each of these stand for?");
  }

  void concepts() {
    for (const Kind* kind : describer_.kinds()) kindEffects_.emplace_back(kind, effectsOf(*kind));
    const auto topic = [&](std::string_view title, std::string_view question) {
      page_.section(3, title);
      ask(question);
    };
    page_.section(2, "4. Design concepts");
    topic("Basic principles", "Which theories or hypotheses does the model rest on?");
    topic("Emergence", "Which results arise from what the agents do, and which are imposed by the rules?");
    page_.section(3, "Adaptation");
    adaptation();
    ask("Which decisions are responses to changes in an agent or its surroundings?");
    topic("Objectives", "By what measure, if any, do agents compare their options?");
    topic("Learning", "Do agents change how they decide as they gain experience?");
    topic("Prediction", "What do agents assume about the future when they decide?");
    page_.section(3, "Sensing");
    effectsTable("No agent reads anything of another.", {"Entity", "May read of others", "May use the position of"},
                 &Effects::readsOthers, &Effects::locates);
    ask("Is it reasonable that they know these things exactly?");
    page_.section(3, "Interaction");
    effectsTable("No agent changes, creates or removes another. Any influence passes through what they sense.",
                 {"Entity", "May change in others", "Adds to", "May create", "May remove"}, &Effects::writesOthers,
                 &Effects::adds, &Effects::creates, &Effects::removes);
    ask("What real interactions do these stand for?");
    page_.section(3, "Stochasticity");
    stochasticity();
    page_.section(3, "Collectives");
    Names links;
    for (const Kind* kind : describer_.kinds())
      if (kind->role == Kind::Role::Link) links.emplace(kind->name);
    if (!links.empty()) page_.paragraph(page_.text("Agents form networks through ") + listed(links) + page_.text("."));
    ask("Do agents form groups that act, or are acted on, as one?");
    page_.section(3, "Observation");
    describer_.probes(page_);
    describer_.declarations(page_, {NodeKind::Experiment});
    ask("How are the results analysed?");
  }

  void details() {
    page_.section(2, "5. Initialisation");
    say("Each new agent takes the initial values of section 2.");
    describer_.declarations(page_, {NodeKind::Start});
    describer_.constants(page_, true);
    describer_.constants(page_, false);
    describer_.declarations(page_, {NodeKind::Scenario});
    ask("Where does each value come from, and in what unit is it?");
    page_.section(2, "6. Input data");
    describer_.data(page_, 3);
    if (model_.tables.empty() && model_.rasters.empty()) {
      say("The model reads no input data.");
    } else {
      ask("Who collected each data set, and how can a reader get it?");
    }
    page_.section(2, "7. Submodels");
    for (const Kind* kind : describer_.kinds()) {
      page_.section(3, kind == model_.world ? "The world" : fmt::format("`{}`", kind->name));
      describer_.behaviour(page_, *kind, 4);
    }
    page_.section(3, "Rationale");
    ask("Why does each submodel have this form, and how was it tested?");
  }

  const Describer& describer_;
  const Model& model_;
  analysis::EffectAnalysis effects_;
  std::deque<Phase> phases_;  // The analysis remembers a phase by its address.
  std::vector<std::pair<const Kind*, std::vector<const Effects*>>> kindEffects_;
  Page page_{Page::Format::Markdown};
};

}  // namespace

std::string oddDescription(const Describer& describer) { return Odd(describer).run(); }

}  // namespace muster::manual

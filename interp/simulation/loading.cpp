// Restores a snapshot, matching its parts to the model's by name.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "interp/runtime/indexes.hpp"
#include "interp/runtime/origins.hpp"
#include "interp/runtime/vacancies.hpp"
#include "interp/simulation/loading_values.hpp"
#include "interp/simulation/matching.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::simulation {
namespace {

using lowering::Restart;
using Sections = std::map<std::string_view, Reader>;

Sections readSections(Reader& in) {
  Sections sections;
  for (Word left = in.count(); left > 0; --left) {
    const std::string_view name = in.run();
    sections.emplace(name, in.run());
  }
  return sections;
}

std::optional<Reader> takeSection(Sections& sections, std::string_view name) {
  auto found = sections.extract(name);
  return found ? std::optional(found.mapped()) : std::nullopt;
}

/// Such as `<<Fan>>`.
std::string_view stereotypeIn(std::string_view name) { return name.substr(0, name.find(' ')); }

class Loader {
 public:
  Loader(RunState& state, const Snapshot& snapshot, Fit fit)
      : state_(state), world_(*state.world), snapshot_(snapshot), fit_(fit), in_(snapshot.bytes) {}

  void load() {
    world_.globals[runtime::LastId] = in_.below(INT64_MAX / 2);
    world_.globals[runtime::PhaseSerial] = in_.word();
    const std::string space = describeSpace(state_.model, world_.layout.geometry);
    if (const std::string_view before = in_.run(); before != space)
      throw Misfit(fmt::format("the model had {}, and now has {}", before, space));
    std::vector<Word> populations(in_.count());
    for (Word& number : populations) number = makeRoom();
    values_.emplace(state_, snapshot_, populations);
    for (const Word number : populations) {
      const Reader section(in_.run());
      if (number >= 0 && world_.count(number) > 0) loadPopulation(section, number);
    }
    indexes_ = readSections(in_);
    // Dates are worked out from the step's number, and timers are kept as such numbers.
    if (auto calendar = takeSection(indexes_, kCalendar))
      for (const int global : {runtime::Now, runtime::StepLength})
        if (calendar->word() != world_.globals[global]) throw Misfit("the clock's start or step has changed");
  }

  /// Once the rest is whole, since an index copies attributes.
  void loadIndexes() {
    for (std::size_t number = 0; number < world_.layout.indexes.size(); ++number) {
      const runtime::IndexLayout& layout = world_.layout.indexes[number];
      auto saved = takeSection(indexes_, nameOfIndex(world_.layout, layout));
      const Word builtFor = saved ? saved->word() : -1;
      if (builtFor < 0 || layout.form == runtime::IndexLayout::Form::Shapes) continue;
      const std::vector<std::int32_t> order = saved->order();
      std::vector<bool> seen(world_.count(layout.population));
      // What an edit's code has just created or removed makes the order of no use.
      if (order.size() != seen.size()) continue;
      for (const std::int32_t slot : order) {
        if (std::size_t(slot) >= seen.size() || seen[slot] || builtFor > runtime::kMaximumAgents) refuseDamaged();
        seen[slot] = true;
      }
      runtime::restoreIndex(world_, Word(number), builtFor, order);
    }
    if (auto saved = takeSection(indexes_, kVacancies); saved && world_.layout.vacancies.header >= 0)
      runtime::restoreVacancies(state_.thread, saved->word() != 0 ? std::optional(saved->order()) : std::nullopt);
  }

  std::string describeLosses() const {
    const auto listed = [](const std::set<std::string>& names) {
      return listOfNames(std::vector<std::string_view>(names.begin(), names.end()));
    };
    std::vector<std::string> parts;
    if (!lostValues_.empty()) parts.push_back(fmt::format("the values of {} are dropped", listed(lostValues_)));
    if (!lostStates_.empty())
      parts.push_back(fmt::format("those that were in {} begin their machine again", listed(lostStates_)));
    return fmt::format("{}", fmt::join(parts, ", and "));
  }

 private:
  void requireEdited(const std::string& difference) const {
    if (fit_ == Fit::Exact) throw Misfit(difference);
  }

  /// Gives the population's number now, or -1.
  Word makeRoom() {
    const std::string_view name = in_.run();
    const Word count = in_.word();
    const auto& populations = world_.layout.populations;
    if (name.empty()) return 0;
    const auto found = std::find_if(populations.begin() + 1, populations.end(),
                                    [&](const auto& each) { return each.kind->name == name; });
    if (found == populations.end()) {
      if (count > 0)
        throw Misfit(fmt::format("there are still agents of the kind {}, which the model no longer has", name));
      return -1;
    }
    const Word number = found - populations.begin();
    if (found->kind == state_.model.cell) return number;
    // Each agent has an id in the bytes, unless a run has lent its columns.
    const bool tooMany = snapshot_.lent.empty() && std::size_t(count) > snapshot_.bytes.size() / sizeof(Word);
    if (tooMany || world_.count(number) != 0) refuseDamaged();
    world_.reserve(number, count);
    world_.globals[found->count] = count;
    if (found->life >= 0) std::fill_n(world_.array<runtime::Life>(found->life), count, runtime::Alive);
    return number;
  }

  void loadPopulation(Reader in, Word number) {
    const runtime::PopulationLayout& population = world_.layout.populations[number];
    const lowering::SavedPopulation& saved = state_.lowered.state[number];
    count_ = world_.count(number);
    kind_ = number == 0 ? "world" : population.kind->name;
    const SavedRows ids(in, snapshot_, count_);
    if (!ids.data.empty()) ids.requireBelow(INT64_MAX);
    values_->loadRows(ids, {population.id}, count_);
    loadPositions(SavedRows(in, snapshot_, count_), population);
    if (const std::string_view bytes = in.run(); !bytes.empty() && population.shape >= 0) {
      Reader shapes(bytes);
      for (Word slot = 0; slot < count_; ++slot)
        world_.array<const data::Shape*>(population.shape)[slot] = values_->loadShape(shapes);
    }
    if (in.run() != (saved.objects ? population.kind->binds->name + "\n" + saved.objects->functions.layout : ""))
      throw Misfit(fmt::format("the C++ class that {} binds, or the fields of that class, have changed", kind_));
    if (const Reader objects(in.run()); saved.objects) loadObjects(objects, *saved.objects);
    loadGroups(in, saved.members);
    if (population.kind->role == model::Kind::Role::Link) requireEnds(saved.members.front());
  }

  void loadGroups(Reader& in, const std::vector<lowering::SavedMembers>& present) {
    std::vector<SavedLine> groups(in.count());
    std::vector<Reader> sections;
    for (SavedLine& group : groups) {
      group.name = in.run();
      Reader section = sections.emplace_back(in.run());
      group.inUse = SavedRows(section, snapshot_, count_).data.find_first_not_of('\0') != std::string_view::npos;
    }
    std::vector<std::string> names;
    std::ranges::transform(present, std::back_inserter(names), &lowering::SavedMembers::name);
    const std::vector<std::optional<std::size_t>> matches = matchLines(groups, names);
    for (std::size_t place = 0; place < groups.size(); ++place)
      if (!std::ranges::contains(matches, place)) drop(groups[place], sections[place]);
    for (std::size_t place = 0; place < present.size(); ++place) {
      if (matches[place]) {
        loadMembers(sections[*matches[place]], present[place]);
      } else if (!present[place].late) {
        if (place == 0) refuseDamaged();
        requireEdited(fmt::format("{} had no {}", kind_, stereotypeIn(present[place].name)));
        world_.globals[present[place].isNew] = 1;
      }
    }
  }

  /// Deleting a declaration takes its stereotype away, but deleting a statement does not undo it.
  void drop(const SavedLine& group, Reader in) {
    if (group.name.substr(0, group.name.find('\n')).find(lowering::kApplied) == std::string_view::npos) {
      requireEdited(fmt::format("{} no longer has {}", kind_, stereotypeIn(group.name)));
      const SavedRows since(in, snapshot_, count_);
      for (const Sections& members : {readSections(in), readSections(in)}) forget(ownerOf(group.name), members);
    } else if (group.inUse) {
      throw Misfit(fmt::format(
          "some of {} still carry {} from an `apply` that the model no longer has, or that cannot be told from another",
          kind_, stereotypeIn(group.name)));
    }
  }

  /// Other references may be to an agent that is gone, but a link goes with either of its ends.
  void requireEnds(const lowering::SavedMembers& link) const {
    for (const lowering::SavedAttribute& attribute : link.attributes)
      if ((attribute.name == "source" || attribute.name == "target") &&
          std::ranges::contains(std::span(world_.array<Word>(attribute.rows.global), count_), 0))
        refuseDamaged();
  }

  void loadPositions(const SavedRows& saved, const runtime::PopulationLayout& population) {
    const runtime::Geometry& space = world_.layout.geometry;
    if (saved.data.empty() != (population.position < 0))
      throw Misfit(fmt::format("{} has changed between having a position and being unplaced", kind_));
    values_->loadRows(saved, {population.position, space.grid ? ir::Width::Int32 : ir::Width::Real64, 2}, count_);
    if (population.position < 0) return;
    space.grid ? requireInside<std::int32_t>(population.position, 1) : requireInside<double>(population.position, 0);
  }

  template <class Coordinate>
  void requireInside(int column, double margin) const {
    const auto [west, south, east, north] = world_.layout.geometry.box;
    const Coordinate* at = world_.array<Coordinate>(column);
    for (Word slot = 0; slot < count_; ++slot, at += 2)
      if (!(at[0] >= west && at[0] <= east - margin && at[1] >= south && at[1] <= north - margin)) refuseDamaged();
  }

  void loadObjects(Reader in, const runtime::ObjectColumn& objects) {
    const primitives::ClassFunctions& functions = objects.functions;
    runtime::adoptObjects(state_.thread, &objects);
    for (Word& object : std::span(world_.array<Word>(objects.global), count_)) {
      if (functions.unsavable.empty()) {
        object = callObjectFunction(state_, functions.create, {});
        callObjectFunction(state_, functions.load, {object, std::bit_cast<Word>(runtime::makeText(in.run()))});
      } else {
        object = callObjectFunction(state_, functions.copy,
                                    {std::bit_cast<Word>(snapshot_.objects[in.below(snapshot_.objects.size())].get())});
      }
    }
  }

  void loadMembers(Reader in, const lowering::SavedMembers& members) {
    const std::string owner = ownerOf(members.name);
    if (const SavedRows since(in, snapshot_, count_); !since.data.empty()) {
      values_->loadRows(since, members.since, count_);
    } else if (members.since.global >= 0) {
      std::fill_n(world_.array<Word>(members.since.global), count_, -1);
    }
    Sections attributes = readSections(in), machines = readSections(in);
    for (const lowering::SavedAttribute& attribute : members.attributes) {
      const std::string name = fmt::format("{}.{}", owner, attribute.name);
      if (const auto section = takeSection(attributes, attribute.name)) {
        values_->loadAttribute(*section, attribute, count_, name);
        continue;
      }
      if (!attribute.canBeNew && attribute.isTag)
        throw Misfit(fmt::format("`{}` is now worked out by its `apply`, which has already run", name));
      requireEdited(fmt::format("`{}` is new", name));
      if (!attribute.canBeNew)
        throw Misfit(fmt::format("`{}` is new, and has no initial value for the agents that are already there", name));
      world_.globals[attribute.isNew] = 1;
    }
    for (const lowering::SavedMachine& machine : members.machines) {
      if (const auto section = takeSection(machines, machine.machine->name)) {
        loadMachine(*section, machine);
        continue;
      }
      requireEdited(fmt::format("the machine `{}.{}` is new", owner, machine.machine->name));
      std::fill_n(world_.array<Restart>(machine.restarts.global), count_, Restart::Whole);
      world_.globals[machine.isAltered] = 1;
    }
    for (const Sections& left : {attributes, machines}) forget(owner, left);
  }

  /// The kind, or the stereotype that a group is of.
  std::string ownerOf(std::string_view group) const {
    return std::string(group.empty() ? kind_ : group.substr(2, group.find(">>") - 2));
  }

  void forget(const std::string& owner, const Sections& members) {
    for (const auto& [name, section] : members) {
      requireEdited(fmt::format("the model no longer has `{}.{}`", owner, name));
      lostValues_.insert(fmt::format("{}.{}", owner, name));
    }
  }

  void loadMachine(Reader in, const lowering::SavedMachine& saved) {
    const auto& states = saved.machine->states;
    Renumbering codes(in.count() + 1);
    std::vector<Restart> restarts(codes.size());
    for (std::size_t place = 0; place + 1 < codes.size(); ++place) {
      auto& [name, code] = codes[place + 1];
      name = in.run();
      const bool composite = in.word() != 0;
      const auto same = std::ranges::find_if(states, [&name = name](const model::State* each) {
        return each->role == model::State::Role::Ordinary && each->name == name;
      });
      code = same == states.end() ? -1 : same - states.begin() + 1;
      // No agent rests in `start`, `end` or `any`, so those must not make an unchanged machine look changed.
      if (place < states.size() && states[place]->role != model::State::Role::Ordinary && states[place]->name == name)
        code = Word(place + 1);
      if (code < 0) restarts[place + 1] = Restart::Whole;
      if (code > 0 && !composite && !states[code - 1]->children.empty()) restarts[place + 1] = Restart::Inside;
    }
    const std::vector<std::optional<Word>> earlierTimers = readTimerNumbers(in, saved);
    const SavedRows current(in, snapshot_, count_), timers(in, snapshot_, count_);
    current.requireBelow(codes.size());
    const bool unchanged = changesNothing(codes) && !std::ranges::contains(restarts, Restart::Inside);
    if (unchanged) values_->loadRows(current, saved.state, count_);
    world_.globals[saved.isAltered] |= !unchanged;
    std::vector<bool> isLeft(codes.size());
    for (Word slot = 0; slot < count_ && !unchanged; ++slot) {
      const auto [name, code] = codes[current.at(slot)];
      const Restart restart = restarts[current.at(slot)];
      if (restart != Restart::None && fit_ == Fit::Exact)
        throw Misfit(fmt::format("an agent is in the state `{}`, which `{}` no longer has{}", name, saved.machine->name,
                                 restart == Restart::Inside ? " without inner states" : ""));
      values_->store(saved.state, slot, std::max<Word>(code, 0));
      values_->store(saved.restarts, slot, Word(restart));
      isLeft[current.at(slot)] = restart == Restart::Whole;
    }
    for (std::size_t place = 0; place < codes.size(); ++place)
      if (isLeft[place]) lostStates_.emplace(codes[place].first);
    loadTimers(saved, earlierTimers, timers);
  }

  /// For each timed rule, the timer that it had, if it is not new.
  static std::vector<std::optional<Word>> readTimerNumbers(Reader& in, const lowering::SavedMachine& saved) {
    std::vector<SavedLine> rules(in.count());
    std::vector<Word> numbers;
    for (SavedLine& rule : rules) {
      rule.name = in.run();
      numbers.push_back(in.word());
    }
    std::vector<std::optional<Word>> earlier;
    for (const std::optional<std::size_t> match : matchLines(rules, namesOfTimedRules(saved)))
      earlier.push_back(match ? std::optional(numbers[*match]) : std::nullopt);
    return earlier;
  }

  /// States that are never current together share timers, so each agent takes those of its own states.
  void loadTimers(const lowering::SavedMachine& saved, const std::vector<std::optional<Word>>& earlier,
                  const SavedRows& timers) {
    std::vector<std::vector<std::pair<int, Word>>> copies(saved.machine->states.size() + 1);
    bool unchanged = timers.words == saved.timers.words;
    for (std::size_t rule = 0; rule < earlier.size(); ++rule) {
      const auto [transition, timer] = saved.timerOfRule[rule];
      const model::State* owner =
          transition->from->role == model::State::Role::Any ? transition->from->parent : transition->from;
      const std::optional<Word> before = earlier[rule];
      if (before && (timers.data.empty() || *before < 0 || *before >= timers.words)) refuseDamaged();
      unchanged = unchanged && before == timer;
      for (std::size_t code = 1; code < copies.size(); ++code) {
        const model::State* state = saved.machine->states[code - 1];
        while (state && state != owner) state = state->parent;
        if (state == owner) copies[code].emplace_back(timer, before.value_or(-1));
      }
    }
    if (earlier.empty()) return;
    if (unchanged) return values_->loadRows(timers, saved.timers, count_);
    world_.globals[saved.isAltered] = 1;
    const int bytes = saved.state.width == ir::Width::Unsigned8 ? 1 : 4;
    for (Word slot = 0; slot < count_; ++slot)
      for (const auto& [timer, before] : copies[wordAt(world_.array<char>(saved.state.global), bytes, slot)])
        values_->store(saved.timers, slot * saved.timers.words + timer, before < 0 ? -1 : timers.at(slot, int(before)));
  }

  RunState& state_;
  runtime::World& world_;
  const Snapshot& snapshot_;
  Fit fit_;
  Reader in_;
  std::optional<ValueLoader> values_;
  Sections indexes_;
  std::set<std::string> lostValues_, lostStates_;
  Word count_ = 0;  ///< Of the population that is being loaded.
  std::string_view kind_;
};

}  // namespace

std::string Simulation::restore(const ir::Engine& engine, const Snapshot& snapshot, Fit fit) {
  RunState& state = *state_;
  if (!state.lowered.resume) throw std::logic_error("the model was not compiled with `restores`");
  state.world->engine = &engine;
  state.useSeed(snapshot.seed);
  const Word lastStep = state.call(state.lowered.prepare, snapshot.step);
  if (!state.lastStep && lastStep >= 0) state.lastStep = lastStep;
  Loader loader(state, snapshot, fit);
  try {
    loader.load();
    state.call(*state.lowered.resume);
    loader.loadIndexes();
    if (snapshot.origins) runtime::originsOf(*state.world) = snapshot.origins;
  } catch (const runtime::Failure& failure) {
    throw Misfit(failure.what());
  }
  std::fill(state.counts.begin(), state.counts.end(), 0);
  if (snapshot.step > 0) state.testUntil();
  return loader.describeLosses();
}

}  // namespace muster::simulation

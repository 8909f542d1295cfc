// Takes a snapshot, in the form that snapshot_bytes.hpp describes.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "interp/lowering/builder.hpp"
#include "interp/runtime/containers.hpp"
#include "interp/runtime/indexes.hpp"
#include "interp/runtime/origins.hpp"
#include "interp/runtime/services.hpp"
#include "interp/runtime/vacancies.hpp"
#include "interp/simulation/run_state.hpp"
#include "interp/simulation/snapshot_bytes.hpp"
#include "lang/semantics/check.hpp"

namespace muster::simulation {
namespace {

using model::TypeKind;

class Saver {
 public:
  enum class Columns : std::uint8_t { Copied, Lent };

  Saver(RunState& state, Columns columns)
      : state_(state), world_(*state.world), layout_(world_.layout), columns_(columns) {}

  Snapshot save() {
    snapshot_.step = world_.globals[runtime::Step];
    snapshot_.seed = state_.seed;
    snapshot_.origins = runtime::originsOf(world_);
    reserve();
    out_.word(world_.globals[runtime::LastId]);
    out_.word(world_.globals[runtime::PhaseSerial]);
    out_.run(describeSpace(state_.model, layout_.geometry));
    out_.word(Word(layout_.populations.size()));
    for (const auto& population : layout_.populations) {
      out_.run(population.kind == state_.model.world ? "" : population.kind->name);
      out_.word(world_.globals[population.count]);
    }
    for (std::size_t number = 0; number < layout_.populations.size(); ++number)
      out_.nested([&] { savePopulation(number); });
    saveIndexes();
    snapshot_.bytes = std::move(out_.bytes);
    return std::move(snapshot_);
  }

 private:
  void reserve() {
    std::size_t size = 0;
    for (const auto& population : layout_.populations)
      for (const auto& column : population.columns)
        size += column.scratch ? 0 : column.rowBytes * world_.globals[population.count];
    out_.bytes.reserve(size + size / 8);
  }

  void saveRows(const lowering::RowLayout& rows) {
    const int bytes = ir::bytesOf(rows.width);
    out_.word(bytes);
    out_.word(rows.words);
    if (rows.global < 0) return out_.run({});
    const std::string_view column(world_.array<char>(rows.global), count_ * bytes * rows.words);
    if (columns_ == Columns::Copied) return out_.run(column);
    out_.word(~Word(snapshot_.lent.size()));
    snapshot_.lent.push_back(column);
  }

  void savePopulation(std::size_t number) {
    const runtime::PopulationLayout& population = layout_.populations[number];
    const lowering::SavedPopulation& saved = state_.lowered.state[number];
    count_ = world_.globals[population.count];
    saveRows({population.id});
    saveRows({population.position, layout_.geometry.grid ? ir::Width::Int32 : ir::Width::Real64, 2});
    out_.nested([&] {
      for (Word slot = 0; population.shape >= 0 && slot < count_; ++slot)
        saveShape(world_.array<const data::Shape*>(population.shape)[slot]);
    });
    out_.run(saved.objects ? population.kind->binds->name + "\n" + saved.objects->functions.layout : "");
    out_.nested([&] {
      for (Word slot = 0; saved.objects && slot < count_; ++slot) saveObject(*saved.objects, slot);
    });
    out_.word(Word(saved.members.size()));
    for (const lowering::SavedMembers& members : saved.members) {
      out_.run(members.name);
      out_.nested([&] { saveMembers(members); });
    }
  }

  void saveMembers(const lowering::SavedMembers& members) {
    saveRows(members.since);
    out_.word(Word(members.attributes.size()));
    for (const lowering::SavedAttribute& attribute : members.attributes) {
      out_.run(attribute.name);
      out_.nested([&] { saveAttribute(attribute); });
    }
    out_.word(Word(members.machines.size()));
    for (const lowering::SavedMachine& machine : members.machines) {
      out_.run(machine.machine->name);
      out_.nested([&] { saveMachine(machine); });
    }
  }

  void saveAttribute(const lowering::SavedAttribute& attribute) {
    out_.run(semantics::nameOf(attribute.type));
    for (const model::Enum* each : enumsIn(attribute.type)) {
      out_.word(Word(each->values.size()));
      for (const model::Symbol* value : each->values) out_.run(value->name);
    }
    if (isPlainData(*attribute.type) || attribute.type->kind == TypeKind::Enum) return saveRows(attribute.rows);
    for (Word slot = 0; slot < count_; ++slot) {
      const Word* row = world_.array<Word>(attribute.rows.global) + slot * attribute.rows.words;
      const Word withFlag[] = {row[0] != 0, row[0]};
      saveValue(*attribute.type, attribute.isBareHandle() ? withFlag : row);
    }
  }

  void saveMachine(const lowering::SavedMachine& saved) {
    out_.word(Word(saved.machine->states.size()));
    for (const model::State* state : saved.machine->states) {
      out_.run(state->name);
      out_.word(state->children.empty() ? 0 : 1);
    }
    const std::vector<std::string> rules = namesOfTimedRules(saved);
    out_.word(Word(rules.size()));
    for (std::size_t rule = 0; rule < rules.size(); ++rule) {
      out_.run(rules[rule]);
      out_.word(saved.timerOfRule[rule].second);
    }
    saveRows(saved.state);
    saveRows(saved.timers);
  }

  void saveValue(const model::Type& type, const Word* words) {
    if (type.kind == TypeKind::Optional) {
      out_.word(words[0]);
      if (words[0] != 0) saveValue(*type.element, words + 1);
    } else if (type.kind == TypeKind::Shape) {
      saveShape(std::bit_cast<const data::Shape*>(words[0]));
    } else if (type.kind == TypeKind::Text) {
      out_.run(words[0] != 0 ? runtime::viewOf(std::bit_cast<const abi::Text*>(words[0])) : "");
    } else if (type.kind == TypeKind::List || type.kind == TypeKind::Dictionary) {
      const auto* list = std::bit_cast<const runtime::List*>(words[0]);
      out_.word(list ? runtime::itemCount(type, *list) : 0);
      const Word keyWords = type.key ? runtime::storedWords(*type.key) : 0;
      if (!list) return;
      runtime::forEachItem(type, *list, [&](const Word* item) {
        if (type.key) saveValue(*type.key, item);
        saveValue(*type.element, item + keyWords);
      });
    } else {
      for (int word = 0; word < runtime::storedWords(type); ++word) out_.word(words[word]);
    }
  }

  /// 0 for none; 1 and its bounds for one that the run made; or 2, its table and its row.
  void saveShape(const data::Shape* shape) {
    if (!shape) return out_.word(0);
    if (rowOfShape_.empty()) findShapes();
    const auto found = rowOfShape_.find(shape);
    out_.word(found == rowOfShape_.end() ? 1 : 2);
    if (found == rowOfShape_.end()) {
      for (const Word word : std::bit_cast<std::array<Word, 4>>(shape->bounds())) out_.word(word);
      return;
    }
    out_.run(found->second.first);
    out_.word(found->second.second);
  }

  void findShapes() {
    rowOfShape_[nullptr];
    for (std::size_t table = 0; table < state_.inputs.tables.size(); ++table)
      for (const data::Column& column : state_.inputs.tables[table].columns)
        for (std::size_t row = 0; row < column.shapes.size(); ++row)
          rowOfShape_[column.shapes[row].get()] = {state_.model.tables[table]->name, Word(row)};
  }

  void saveObject(const runtime::ObjectColumn& objects, Word slot) {
    const primitives::ClassFunctions& functions = objects.functions;
    const bool savable = functions.unsavable.empty();
    const Word result = callObjectFunction(state_, savable ? functions.save : functions.copy,
                                           {world_.array<Word>(objects.global)[slot]});
    if (savable) return out_.run(runtime::viewOf(std::bit_cast<const abi::Text*>(result)));
    out_.word(Word(snapshot_.objects.size()));
    snapshot_.unsavable = functions.unsavable;
    snapshot_.objects.emplace_back(std::bit_cast<void*>(result), [destroy = functions.destroy](void* object) {
      runtime::Thread host;
      host.services = &runtime::services();
      destroy(&host, reinterpret_cast<Word*>(&object));
    });
  }

  void saveIndexes() {
    const bool listsVacancies = layout_.vacancies.header >= 0;
    out_.word(1 + Word(layout_.indexes.size()) + (listsVacancies ? 1 : 0));
    out_.run(kCalendar);
    out_.nested([&] {
      for (const int global : {runtime::Now, runtime::StepLength}) out_.word(world_.globals[global]);
    });
    for (std::size_t number = 0; number < layout_.indexes.size(); ++number) {
      out_.run(nameOfIndex(layout_, layout_.indexes[number]));
      const runtime::SpatialIndex& index = runtime::indexOf(world_, Word(number));
      out_.nested([&] {
        const bool current = index.header(runtime::IndexHeader::State) != Word(runtime::IndexState::Stale);
        out_.word(current ? index.builtFor : -1);
        out_.order(current ? index.order() : std::vector<std::int32_t>());
      });
    }
    if (!listsVacancies) return;
    out_.run(kVacancies);
    out_.nested([&] {
      const auto cells = runtime::vacanciesOf(world_);
      out_.word(cells ? 1 : 0);
      if (cells) out_.order(*cells);
    });
  }

  RunState& state_;
  runtime::World& world_;
  const runtime::Layout& layout_;
  Columns columns_;
  Snapshot snapshot_;
  Writer out_;
  Word count_ = 0;  ///< Of the population that is being saved.
  std::unordered_map<const data::Shape*, std::pair<std::string_view, Word>> rowOfShape_;
};

}  // namespace

bool isPlainData(const model::Type& type) {
  if (type.kind == TypeKind::Optional) return isPlainData(*type.element);
  return type.kind == TypeKind::Bool || type.kind == TypeKind::Int || type.kind == TypeKind::Real ||
         type.kind == TypeKind::Vec || type.kind == TypeKind::Date || type.kind == TypeKind::Duration;
}

std::vector<const model::Enum*> enumsIn(const model::Type* type) {
  if (!type) return {};
  if (type->kind == TypeKind::Enum) return {type->enumeration};
  std::vector<const model::Enum*> enums = enumsIn(type->key);
  for (const model::Enum* each : enumsIn(type->element)) enums.push_back(each);
  return enums;
}

std::string describeSpace(const model::Model& model, const runtime::Geometry& space) {
  if (!model.space) return "no space";
  constexpr std::array kNeighbourhoods{"moore", "von_neumann", "hexagonal"};
  if (space.grid)
    return fmt::format("a{} {} grid of {} by {}{}", space.exclusive ? "n exclusive" : "",
                       kNeighbourhoods[int(space.neighbourhood)], space.columns, space.rows,
                       space.wrap ? " that wraps" : "");
  return fmt::format("a plane from ({}, {}) to ({}, {}) with {} by {} cells{}", space.box.west, space.box.south,
                     space.box.east, space.box.north, space.columns, space.rows, space.wrap ? " that wraps" : "");
}

std::string nameOfIndex(const runtime::Layout& layout, const runtime::IndexLayout& index) {
  return fmt::format("{} {} {}", layout.populations[index.population].kind->name, int(index.form), index.radius);
}

std::vector<std::string> namesOfTimedRules(const lowering::SavedMachine& machine) {
  std::vector<std::string> names;
  std::map<std::string, int> namesakes;
  for (const auto& [rule, timer] : machine.timerOfRule) {
    const model::State* within = rule->from->role == model::State::Role::Any ? rule->from->parent : nullptr;
    const std::string name = fmt::format("{} {} {}", within ? within->name : "", rule->from->name, rule->to->name);
    names.push_back(lowering::nameOfLine(fmt::format("{} {}", name, ++namesakes[name]), name.substr(0, name.rfind(' ')),
                                         fmt::format("{}:{}", rule->to->name, rule->effect.text),
                                         std::string(rule->guardText)));
  }
  return names;
}

Word callObjectFunction(RunState& state, abi::Function function, std::array<Word, 2> io) {
  if (!function(&state.thread, io.data())) throw Misfit(std::exchange(state.thread.message, {}));
  return io[0];
}

Snapshot Simulation::snapshot() { return Saver(*state_, Saver::Columns::Copied).save(); }

std::string Simulation::handOver(Simulation& edited, const ir::Engine& engine) {
  return edited.restore(engine, Saver(*state_, Saver::Columns::Lent).save(), Fit::Edited);
}

}  // namespace muster::simulation

#include "lang/papyrus/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lang/base/files.hpp"
#include "lang/base/value_text.hpp"
#include "lang/papyrus/operations.hpp"
#include "lang/papyrus/writing.hpp"

namespace muster::papyrus {
namespace {

using enum Stereotype;
using Elements = std::vector<const Element*>;

constexpr std::size_t kLargestFile = 64 << 20;

std::string bound(std::optional<double> value) { return value ? formatReal(*value) : ""; }

class ModelWriter {
 public:
  ModelWriter(Plan plan, std::vector<std::string>& warnings) : plan_(std::move(plan)), warnings_(warnings) {}

  std::string write(std::string_view fileName) {
    std::map<const Element*, std::string> operations = writeOperations(plan_, warnings_);
    paragraph(files());
    paragraph("// DSL3S sets no end to a run, so change this as you like.\nclock { duration = 100 steps }\n" + plane());
    paragraph(globals());
    paragraph(cells());
    for (const Element* spatial : all(Spatial)) {
      if (plan_.kinds.contains(spatial)) paragraph(featureKind(*spatial));
    }
    for (const Element* animat : all(Animat)) paragraph(animatKind(*animat, operations[animat]));
    paragraph(start());
    paragraph(schedule());
    paragraph(probes());

    const std::string& comment = plan_.simulation->comment;
    std::string head = commentLines("/// ", comment.empty() ? fmt::format("Imported from {}.", fileName) : comment);
    head += fmt::format("model {}\n", plan_.name);
    if (!warnings_.empty()) head += "\n// Not carried over as it was:\n";
    for (const std::string& warning : warnings_) head += commentLines("// - ", warning);
    return head + body_;
  }

 private:
  void paragraph(const std::string& text) {
    if (!text.empty()) body_ += "\n" + text;
  }

  const Elements& all(Stereotype stereotype) { return plan_.elements[stereotype]; }

  const InputFile* fileOf(const Element* element) const {
    const auto found = plan_.files.find(element);
    return found == plan_.files.end() ? nullptr : &found->second;
  }

  std::string files() {
    std::string text;
    for (const auto& [element, file] : plan_.files) {
      std::vector<std::string> fields;
      if (element->stereotype == Global) fields.emplace_back("value: real \"#1\"");
      for (const Element* attribute : file.columns) {
        const std::string &name = plan_.variables[attribute].name, heading = attribute->text("inputAttribute");
        fields.push_back(name + ": real?" + (heading == name ? "" : " " + textLiteral(heading)));
      }
      text += fmt::format("{} {} from {}", file.raster ? "raster" : "data", file.name, textLiteral(file.path));
      text += file.raster ? "\n" : fields.empty() ? " {}\n" : fmt::format(" {{ {} }}\n", fmt::join(fields, "; "));
    }
    return text;
  }

  std::string plane() const {
    std::vector<std::string_view> layers;
    for (const auto& [element, file] : plan_.files) {
      if (element->stereotype != Global) layers.push_back(file.name);
    }
    if (layers.empty()) return fmt::format("plane {{ width = {}, height = {} }}\n", plan_.columns, plan_.rows);
    return fmt::format("plane {{ like = [{}], columns = {}, rows = {}, crs = \"unchanged\" }}\n",
                       fmt::join(layers, ", "), plan_.columns, plan_.rows);
  }

  /// The value where no file gives one.
  std::string initialValue(const Element& element) {
    const Variable& variable = plan_.variables[&element];
    if (element.flag("initRandom") && variable.low && variable.high) {
      return fmt::format("uniform({}, {})", bound(variable.low), bound(variable.high));
    }
    return formatReal(std::clamp(element.number("initValue").value_or(0), variable.low.value_or(-HUGE_VAL),
                                 variable.high.value_or(HUGE_VAL)));
  }

  std::string attribute(const Element& element, std::string_view indent) {
    const Variable& variable = plan_.variables[&element];
    const InputFile* file = fileOf(&element);
    const double change = element.number("stepVariation").value_or(0);
    std::string initial = initialValue(element);
    std::string next =
        change == 0 ? "" : fmt::format("{} {} {}", variable.name, change < 0 ? '-' : '+', std::abs(change));
    if (file && element.stereotype == Global) {
      initial = file->name + "[1].value";
      next = fmt::format("{0}[min(clock.step, count({0}))].value", file->name);
    } else if (file && file->raster) {
      initial = fmt::format("{}.at(position) ?? {}", file->name, variable.low.value_or(0));
    } else if (element.flag("initRandom") && !(variable.low && variable.high)) {
      warnings_.push_back(fmt::format("`initRandom` of {} is left out: it needs both bounds", element.title()));
    }
    std::string line = commentLines(fmt::format("{}/// ", indent), element.comment);
    line += fmt::format("{}attribute {}: real = {}", indent, variable.name, initial);
    if (variable.low || variable.high) line += fmt::format(" clamp {}..{}", bound(variable.low), bound(variable.high));
    return line + (next.empty() ? "" : " next " + next) + "\n";
  }

  /// Colour runs with the sum of these variables, between their summed bounds.
  std::string show(const Element& coloured, const Elements& displayed) {
    const std::string low = textLiteral(coloured.colour("colourMin").value_or("#000000"));
    const std::string high = textLiteral(coloured.colour("colourMax").value_or("#ffffff"));
    std::vector<std::string_view> names;
    double least = 0, greatest = 0;
    for (const Element* element : displayed) {
      const Variable& variable = plan_.variables[element];
      names.push_back(variable.name);
      least += variable.low.value_or(NAN);
      greatest += variable.high.value_or(NAN);
    }
    if (low == high || least == greatest) return Tags().add("colour", low).applying("Show");
    return Tags()
        .add("value", fmt::format("{}", fmt::join(names, " + ")))
        .add("low", low)
        .add("high", high)
        .add("range", std::isfinite(least + greatest) ? fmt::format("{}..{}", least, greatest) : "")
        .applying("Show");
  }

  std::string globals() {
    std::string text;
    for (const Element* global : all(Global)) text += attribute(*global, "");
    return text;
  }

  std::string cells() {
    std::string members;
    const Element* shown = nullptr;
    for (const Element* spatial : all(Spatial)) {
      if (plan_.kinds.contains(spatial)) continue;
      members += attribute(*spatial, "  ");
      if (!spatial->flag("display")) continue;
      if (shown) warnings_.push_back(fmt::format("{} is not drawn: {} covers it", shown->title(), spatial->title()));
      shown = spatial;
    }
    if (shown) members += show(*shown, {shown});
    return members.empty() ? "" : "cell {\n" + members + "}\n";
  }

  std::string featureKind(const Element& spatial) {
    const Variable& variable = plan_.variables[&spatial];
    std::string members = attribute(spatial, "  ");
    if (!variable.supply.empty()) members += Tags().add("of", variable.name).applying("Supply", variable.supply);
    if (spatial.flag("display")) members += show(spatial, {&spatial});
    return fmt::format("agent {} {{\n{}}}\n", variable.kind, members);
  }

  std::string animatKind(const Element& animat, const std::string& operations) {
    std::string members;
    Elements displayed;
    for (const Element* owned : animat.linked({Attribute})) {
      if (plan_.variables[owned].animat != &animat) continue;
      members += attribute(*owned, "  ");
      if (owned->flag("display")) displayed.push_back(owned);
    }
    if (!members.empty() && !operations.empty()) members += "\n";
    return fmt::format("{}agent {} {{\n{}{}{}}}\n", commentLines("/// ", animat.comment), plan_.kinds[&animat], members,
                       operations, show(animat, displayed));
  }

  std::string creation(const Element& element) {
    const std::string& kind = plan_.kinds[&element];
    const InputFile* file = fileOf(&element);
    if (!file) {
      const double count = element.number("initNum").value_or(0);
      if (count < 0 || count > 1e15 || count != std::floor(count)) {
        throw std::runtime_error(fmt::format("`initNum` of {} must be a whole number, 0 or more", element.title()));
      }
      return count == 0 ? "" : fmt::format("  create {} {}\n", count, kind);
    }
    std::string values = element.stereotype == Spatial ? "shape = feature.shape" : "position = feature.position";
    for (const Element* column : file->columns) {
      values += fmt::format(", {0} = feature.{0} ?? {1}", plan_.variables[column].name, initialValue(*column));
    }
    return fmt::format("  for feature in {} {{ create {} {{ {} }} }}\n", file->name, kind, values);
  }

  std::string start() {
    std::string lines;
    for (const Stereotype stereotype : {Spatial, Animat}) {
      for (const Element* element : all(stereotype)) {
        if (plan_.kinds.contains(element)) lines += creation(*element);
      }
    }
    return lines.empty() ? "" : "start {\n" + lines + "}\n";
  }

  /// The default schedule serves unless features change, which they must do before any animat acts.
  std::string schedule() {
    std::string features;
    for (const Element* spatial : all(Spatial)) {
      if (plan_.kinds.contains(spatial) && spatial->number("stepVariation").value_or(0) != 0) {
        features += "; " + plan_.kinds[spatial];
      }
    }
    if (features.empty() || all(Animat).empty()) return "";
    std::vector<std::string_view> animats;
    for (const Element* animat : all(Animat)) animats.push_back(plan_.kinds[animat]);
    return fmt::format("schedule {{ together(Cell){}; shuffled({}) }}\n", features, fmt::join(animats, ", "));
  }

  std::string probes() {
    std::string text;
    std::vector<std::string_view> names;
    for (const auto& [animat, name] : plan_.probes) {
      text += fmt::format("probe {} = count({})\n", name, plan_.kinds[animat]);
      names.push_back(name);
    }
    return names.empty() ? "" : text + fmt::format("chart \"Populations\" {{ {} }}\n", fmt::join(names, ", "));
  }

  Plan plan_;
  std::vector<std::string>& warnings_;
  std::string body_;
};

}  // namespace

Import importModel(const std::string& umlPath, const std::string& outputPath, const SummariseRaster& summarise) {
  std::string bytes = readFile(umlPath, kLargestFile);
  try {
    Import result;
    const std::vector<Element> elements = readElements(std::move(bytes), result.warnings);
    ModelWriter writer(makePlan(elements, umlPath, outputPath, summarise, result.warnings), result.warnings);
    result.text = writer.write(umlPath.substr(umlPath.rfind('/') + 1));
    return result;
  } catch (const std::runtime_error& error) {
    throw FileError("import", umlPath, error.what());
  }
}

}  // namespace muster::papyrus

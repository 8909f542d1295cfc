#include "lang/papyrus/xmi.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <pugixml.hpp>
#include <stdexcept>
#include <unordered_map>

#include "lang/base/encoding.hpp"
#include "lang/base/text.hpp"

namespace muster::papyrus {
namespace {

struct Definition {
  std::string_view name;
  std::string_view tags;  ///< With a space on either side of each.
};

#define VARIABLE_TAGS " minValue maxValue stepVariation initValue initRandom display "
/// By Stereotype.
constexpr Definition kProfile[] = {
    {"Simulation", " simulName spaceWidth spaceHeight "},
    {"Global", VARIABLE_TAGS "inputFile "},
    {"Spatial", VARIABLE_TAGS "inputLayer colourMin colourMax "},
    {"Animat", " initNum inputLayer wanderer stop colourMin colourMax "},
    {"Attribute", VARIABLE_TAGS "inputAttribute "},
    {"Emerge", " probability scope required lowerThreshold upperThreshold "},
    {"Move", " weight scope stop "},
    {"Harvest", " percentHarvested valueHarvested maxIntake scope "},
    {"Supply", " maxImpact maxSupply "},
    {"Replicate", " lowerThreshold upperThreshold toll inheritance "},
    {"Perish", " lowerThreshold upperThreshold "},
};

std::string_view localName(std::string_view name) { return name.substr(name.find(':') + 1); }

/// `xmi:id` or `xmi:type`, under whatever prefix.
std::string_view prefixed(pugi::xml_node node, std::string_view local) {
  for (const pugi::xml_attribute attribute : node.attributes()) {
    const std::string_view name = attribute.name();
    if (name != local && localName(name) == local) return trimmed(attribute.value());
  }
  return {};
}

/// XMI writes references in one attribute, or each in a child.
std::vector<std::string_view> references(pugi::xml_node node, const char* name) {
  std::vector<std::string_view> ids;
  for (std::string_view rest = node.attribute(name).value(); !(rest = trimmed(rest)).empty();)
    rest.remove_prefix(ids.emplace_back(rest.substr(0, rest.find_first_of(" \t\r\n"))).size());
  for (const pugi::xml_node child : node.children(name)) ids.emplace_back(prefixed(child, "idref"));
  return ids;
}

bool isOfProfile(pugi::xml_node node) {
  const std::string_view name = node.name();
  const std::string declaration = "xmlns:" + std::string(name.substr(0, name.find(':')));
  const pugi::xml_attribute own = node.attribute(declaration.c_str());
  return strcasestr((own ? own : node.parent().attribute(declaration.c_str())).value(), "DSL3S");
}

std::string commentOn(pugi::xml_node node) {
  std::string text;
  for (const pugi::xml_node comment : node.children("ownedComment")) {
    text += fmt::format("{}{}\n", comment.attribute("body").value(), comment.child_value("body"));
  }
  return std::string(trimmed(text));
}

class Reader {
 public:
  Reader(pugi::xml_node root, std::vector<std::string>& warnings) : warnings_(warnings) {
    root.find_node([&](pugi::xml_node node) {
      const std::string_view id = prefixed(node, "id"), type = localName(prefixed(node, "type"));
      if (!id.empty()) nodes_[id] = node;
      if (type == "Class") classes_.push_back(node);
      if (type == "Association") associations_.push_back(node);
      if (std::string_view(node.name()) == "packagedElement" && type != "Class" && type != "Association" &&
          type != "Package" && type != "Model" && type != "PrimitiveType") {
        warnings_.push_back(fmt::format("the {} `{}` is left out: DSL3S gives it no meaning", type, nameOf(node)));
      }
      return false;
    });
    for (const pugi::xml_node node : root.children()) {
      if (!references(node, "base_Class").empty()) noteApplication(node);
    }
  }

  std::vector<Element> read() {
    std::vector<Element> elements;
    elements.reserve(classes_.size());
    for (const pugi::xml_node node : classes_) {
      const std::string_view id = prefixed(node, "id");
      const auto applied = applications_.find(id);
      if (applied == applications_.end()) {
        warnings_.push_back(fmt::format("the class `{}` is left out: it has no DSL3S stereotype", nameOf(node)));
      } else {
        elements_[id] = &elements.emplace_back(element(node, applied->second));
      }
    }
    for (const pugi::xml_node association : associations_) link(association);
    for (Element& element : elements) {
      std::sort(element.links.begin(), element.links.end());
      element.links.erase(std::unique(element.links.begin(), element.links.end()), element.links.end());
    }
    return elements;
  }

 private:
  struct Application {
    pugi::xml_node node;
    Stereotype stereotype;
  };

  static std::string_view nameOf(pugi::xml_node node) { return trimmed(node.attribute("name").value()); }

  void noteApplication(pugi::xml_node node) {
    const std::string_view id = references(node, "base_Class")[0];
    const std::string_view name = localName(node.name());
    const auto known = std::find_if(std::begin(kProfile), std::end(kProfile),
                                    [&](const Definition& definition) { return definition.name == name; });
    if (!nodes_[id]) {
      warnings_.push_back(fmt::format("a {} is left out: its class is not in the file", name));
    } else if (known == std::end(kProfile) || !isOfProfile(node)) {
      warnings_.push_back(
          fmt::format("the stereotype {} on `{}` is left out: it is not of DSL3S", name, nameOf(nodes_[id])));
    } else {
      const Application application{node, static_cast<Stereotype>(known - kProfile)};
      const Application earlier = applications_.try_emplace(id, application).first->second;
      if (earlier.stereotype != application.stereotype) {
        warnings_.push_back(fmt::format("the stereotype {} on `{}` is left out: the class is also a {}",
                                        localName(earlier.node.name()), nameOf(nodes_[id]), name));
      }
      applications_[id] = application;
    }
  }

  Element element(pugi::xml_node node, const Application& application) {
    Element element{application.stereotype, std::string(nameOf(node)), commentOn(node)};
    const Definition& definition = kProfile[static_cast<int>(element.stereotype)];
    for (const pugi::xml_attribute attribute : application.node.attributes()) {
      const std::string_view tag = attribute.name(), value = trimmed(attribute.value());
      if (tag.contains(':') || tag == "base_Class" || value.empty() || value == "null") continue;
      if (!definition.tags.contains(fmt::format(" {} ", tag))) {
        warnings_.push_back(fmt::format("the unknown tag `{}` of {} is left out", tag, element.title()));
      }
      element.tags[std::string(tag)] = value;
    }
    if (node.child("generalization")) {
      warnings_.push_back(
          fmt::format("the generalisation of {} is left out: DSL3S gives it no meaning", element.title()));
    }
    return element;
  }

  void link(pugi::xml_node association) {
    std::vector<Element*> ends;
    for (const std::string_view end : references(association, "memberEnd")) {
      for (const std::string_view type : references(nodes_[end], "type")) {
        if (const auto found = elements_.find(type); found != elements_.end()) ends.push_back(found->second);
      }
    }
    if (ends.size() != 2) {
      warnings_.push_back(
          fmt::format("the association `{}` is left out: it does not join two DSL3S classes", nameOf(association)));
      return;
    }
    ends[0]->links.push_back(ends[1]);
    ends[1]->links.push_back(ends[0]);
  }

  std::vector<std::string>& warnings_;
  std::unordered_map<std::string_view, pugi::xml_node> nodes_;
  std::vector<pugi::xml_node> classes_, associations_;
  std::unordered_map<std::string_view, Application> applications_;
  std::unordered_map<std::string_view, Element*> elements_;
};

[[noreturn]] void refuseTag(const Element& element, std::string_view tag, std::string_view expected) {
  throw std::runtime_error(
      fmt::format("`{}` of {} is `{}`, which is not {}", tag, element.title(), element.text(tag), expected));
}

}  // namespace

std::string Element::title() const {
  return fmt::format("the {} `{}`", kProfile[static_cast<int>(stereotype)].name, name);
}

std::string Element::text(std::string_view tag) const {
  const auto found = tags.find(tag);
  return found == tags.end() ? "" : found->second;
}

std::optional<double> Element::number(std::string_view tag) const {
  const std::string written = text(tag);
  if (written.empty()) return std::nullopt;
  double value = 0;
  const char* last = written.data() + written.size();
  const auto [end, error] = std::from_chars(written.data() + written.starts_with('+'), last, value);
  if (error != std::errc() || end != last) refuseTag(*this, tag, "a number such as 1.5");
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool Element::flag(std::string_view tag) const {
  const std::string written = text(tag);
  if (strcasecmp(written.c_str(), "true") == 0) return true;
  if (!written.empty() && strcasecmp(written.c_str(), "false") != 0) refuseTag(*this, tag, "true or false");
  return false;
}

std::optional<std::string> Element::colour(std::string_view tag) const {
  const std::string written = text(tag);
  if (written.empty()) return std::nullopt;
  unsigned red = 0, green = 0, blue = 0;
  char rest = 0;
  if (std::sscanf(written.c_str(), "%4u ,%4u ,%4u%c", &red, &green, &blue, &rest) != 3 || (red | green | blue) > 255) {
    refuseTag(*this, tag, "a colour such as 255,128,0");
  }
  return fmt::format("#{:02x}{:02x}{:02x}", red, green, blue);
}

std::vector<const Element*> Element::linked(std::initializer_list<Stereotype> stereotypes) const {
  std::vector<const Element*> found;
  for (const Element* other : links) {
    if (std::count(stereotypes.begin(), stereotypes.end(), other->stereotype)) found.push_back(other);
  }
  return found;
}

std::vector<Element> readElements(std::string bytes, std::vector<std::string>& warnings) {
  const std::string text = decodeText(std::move(bytes));
  pugi::xml_document document;
  const auto parsed = document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    const auto end = text.begin() + std::min<std::ptrdiff_t>(parsed.offset, std::ssize(text));
    throw std::runtime_error(fmt::format("it is not XML, or is damaged or cut short at line {} ({})",
                                         std::count(text.begin(), end, '\n') + 1, parsed.description()));
  }
  return Reader(document.document_element(), warnings).read();
}

}  // namespace muster::papyrus

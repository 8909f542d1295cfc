#include "interp/runtime/references.hpp"

#include <algorithm>

#include "interp/runtime/containers.hpp"
#include "interp/runtime/world.hpp"

#include "interp/runtime/collector.hpp"

namespace muster::runtime {
using model::Type;
using model::TypeKind;
namespace {

/// A container with no more room than this, as a constant one, is searched each time.
constexpr Word kSmallCapacity = 16;

using Translate = std::function<Word(Word)>;

bool translateValue(const Type& type, Word* words, const Translate& translate);

/// The container itself when nothing in it changes.
const List* translateItems(const Type& type, const List& container, const Translate& translate) {
  const int width = itemWords(type), keyWords = type.key ? storedWords(*type.key) : 0;
  const bool inKeys = type.key && holdsAgents(*type.key), inValues = holdsAgents(*type.element);
  List* copy = nullptr;
  forEachItem(type, container, [&](const Word* original) {
    Word item[2 * kValueWords];
    std::copy_n(original, width, item);
    // An optional key that became none could repeat another, so its entry goes too.
    const bool keptKey = !inKeys || (translateValue(*type.key, item, translate) && (item[0] || !original[0]));
    const bool kept = keptKey && (!inValues || translateValue(*type.element, item + keyWords, translate));
    if (!copy && !(kept && std::equal(item, item + width, original))) {
      copy = newContainer(&type, container.size);
      forEachItem(type, container, [&](const Word* earlier) {
        if (earlier < original) appendItem(type, *copy, earlier);
      });
    }
    if (copy && kept) appendItem(type, *copy, item);
  });
  return copy ? copy : &container;
}

/// False for a plain reference to an agent that is gone.
bool translateValue(const Type& type, Word* words, const Translate& translate) {
  if (words[0] == 0) return type.kind != TypeKind::Agent;
  if (type.kind == TypeKind::Agent) return (words[0] = translate(words[0])) != 0;
  if (type.kind != TypeKind::Optional) {
    words[0] = std::bit_cast<Word>(translateItems(type, *std::bit_cast<const List*>(words[0]), translate));
  } else if (!translateValue(*type.element, words + 1, translate)) {
    words[0] = 0;
  }
  return true;
}

}  // namespace

struct Purge {
  const Type* type;
  Word phase, removed;
  const List* rest;
};

const List* withoutRemoved(Thread& thread, const Type* type, List* container, Word removed) {
  if (!container) return nullptr;
  const Word phase = thread.world->globals[PhaseSerial];
  const Purge* known = container->purge;
  if (known && known->type == type && known->phase == phase && known->removed == removed) return known->rest;
  const auto ifVisible = [&](Word agent) { return thread.world->life(agent) & kVisibleBit ? agent : 0; };
  auto* rest = const_cast<List*>(translateItems(*type, *container, ifVisible));
  if (container->capacity <= kSmallCapacity) return rest;
  if (rest != container) rest->shared = 1;
  if (void* memory = GC_malloc(sizeof(Purge))) container->purge = new (memory) Purge{type, phase, removed, rest};
  return rest;
}

bool isCollected(const Type& type) {
  if (type.kind == TypeKind::Optional) return isCollected(*type.element);
  return type.kind == TypeKind::Text || type.kind == TypeKind::Shape || type.kind == TypeKind::List ||
         type.kind == TypeKind::Dictionary;
}

bool holdsAgents(const Type& type) {
  if (type.kind == TypeKind::Agent) return type.agent->role != model::Kind::Role::World;
  return (type.element && holdsAgents(*type.element)) || (type.key && holdsAgents(*type.key));
}

void translateReferences(const Type& type, Word* words, const Translate& translate) {
  if (holdsAgents(type)) translateValue(type, words, translate);
}

}  // namespace muster::runtime

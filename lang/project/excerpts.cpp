#include "lang/project/excerpts.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <unordered_set>

#include "lang/analysis/analyse.hpp"
#include "lang/base/matching.hpp"
#include "lang/library/library.hpp"
#include "lang/project/allowances.hpp"

namespace muster::project {
namespace {

using syntax::Node;
using syntax::NodeKind;
using syntax::Span;

constexpr std::size_t kCompared = 256;  // Bytes at a time, which memcmp takes far faster than one by one.

/// The stretch of a text that a revision replaces.
struct Difference {
  Difference(std::string_view old, std::string_view now) : growth(std::uint32_t(now.size() - old.size())) {
    const std::size_t shorter = std::min(old.size(), now.size());
    std::size_t head = 0, tail = 0;
    for (const std::size_t step : {kCompared, std::size_t(1)})
      while (head + step <= shorter && old.substr(head, step) == now.substr(head, step)) head += step;
    for (const std::size_t step : {kCompared, std::size_t(1)})
      while (head + tail + step <= shorter &&
             old.substr(old.size() - tail - step, step) == now.substr(now.size() - tail - step, step))
        tail += step;
    begin = std::uint32_t(head);
    end = std::uint32_t(old.size() - tail);
  }

  bool touches(SourceRange range) const { return range.begin <= end && begin <= range.end; }
  std::uint32_t forwards(std::uint32_t old) const { return old < begin ? old : std::max(old, end) + growth; }
  std::uint32_t backwards(std::uint32_t now) const { return now < begin ? now : std::max(now, end + growth) - growth; }

  std::uint32_t begin = 0, end = 0;
  std::uint32_t growth;  ///< Modulo 2^32.
};

/// True of a declaration that changes the meaning of code which does not name it.
bool bearsOnAll(const Node& node) {
  using enum NodeKind;
  const bool binds = (node.kind == Agent || node.kind == Link) && node.child(2);
  return node.kind == Model || node.kind == Clock || node.kind == Grid || node.kind == Plane || node.kind == Cell ||
         node.kind == Set || node.kind == Application || node.text() == "Cell" || binds;
}

/// The library declares what may stand in the braces of each of these as a stereotype of that name.
std::string_view tagsOf(NodeKind kind) {
  switch (kind) {
    case NodeKind::Clock: return "clock";
    case NodeKind::Grid: return "grid";
    case NodeKind::Plane: return "plane";
    case NodeKind::Data: return "data";
    case NodeKind::Raster: return "raster";
    case NodeKind::Experiment: return "experiment";
    default: return {};
  }
}

bool isKind(const Node* node) { return node->kind == NodeKind::Agent || node->kind == NodeKind::Link; }
bool isUse(const Node* node) { return node->kind == NodeKind::Use; }

bool isAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; });
}

/// A capital has the bit of its small letter.
std::uint32_t lettersOf(std::string_view text) {
  std::uint32_t letters = 0;
  for (const unsigned char letter : text) letters |= 1U << (letter % 32U);
  return letters;
}

Project checkedParts(semantics::Input input) {
  input.wantsLints = false;
  input.cancelled = {};
  Project project{.checked = semantics::check(input), .sources = input.sources};
  std::vector<Diagnostic>& diagnostics = project.checked.diagnostics;
  if (!project.checked.syntaxErrors && !input.incomplete)
    for (Diagnostic& found : analysis::analyseParts(project.model())) diagnostics.push_back(std::move(found));
  input.sources.clear();
  project.input = std::move(input);
  return project;
}

}  // namespace

/// The pieces of one excerpt.
class Excerpts::Selection {
 public:
  Selection(const Excerpts& all, std::span<const Revision> revisions, const Interest& interest)
      : all_(all), interest_(interest) {
    for (const Revision& revision : revisions) revise(revision);
    for (SourceRange place : interest.places) {
      if (const Revised* revised = revisedAt(place.file))
        place = {place.file, revised->difference.backwards(place.begin), revised->difference.backwards(place.end)};
      for (auto [piece, end] = piecesAt(place); piece < end; ++piece) focusOn(piece);
    }
    for (auto [found, end] = all.declarers_.equal_range(interest.declaration); found != end; ++found)
      focusOn(found->second);
    if (!interest.word.empty()) focusOnWord(interest.word);
    if (!worthwhile()) return;

    for (const auto& tree : news_) reach(*tree->root, Need::Code);
    for (const std::size_t piece : all.always_) include(piece, Need::Members);
    reachOffered();
    reachWaiting();
    // A name leads to the kind of one member, and each dot to one more.
    for (std::size_t hops = 0; hops <= dots_ && followMembers(); ++hops) reachWaiting();
  }

  bool worthwhile() const { return !unfit_ && focusBytes_ <= std::max(all_.bytes_ / 2, kCompared); }

  Project check() {
    semantics::Input input = all_.input_;
    std::map<FileId, std::vector<Span>> spans{{FileId(all_.sources_.size() - 1), {}}}, focus, bare;
    for (const auto [piece, need] : chosen_) {
      const FileId file = all_.pieces_[piece].file;
      need == Need::Name ? appendHeads(spans[file], piece) : append(spans[file], presentSpan(piece));
      if (need != Need::Members) append((need == Need::Code ? focus : bare)[file], presentSpan(piece));
    }
    input.focus.emplace();
    for (auto& [file, parts] : spans) {
      const FileId own = ids_[file] = FileId(input.sources.size());
      const SourceFile& source = all_.sources_[std::size_t(file)]->source;
      const Revised* revised = revisedAt(file);
      input.sources.push_back(
          syntax::parseParts({source.path, std::string(revised ? revised->text : source.text)}, std::move(parts)));
      for (const Span span : focus[file]) input.focus->push_back({own, span.begin, span.end});
      for (const Span span : bare[file]) input.bare.push_back({own, span.begin, span.end});
    }
    for (const Node* node : library::tree()->root->children())
      if (isNeedless(*node)) input.bare.push_back({FileId(input.sources.size()), node->begin, node->end});
    return checkedParts(std::move(input));
  }

  /// Puts what was last known in the place of all that an excerpt cannot know.
  void completeDiagnostics(Project& excerpt) const {
    std::vector<Diagnostic>& diagnostics = excerpt.checked.diagnostics;
    const auto inFocus = [&](SourceRange range) { return semantics::isInFocus(excerpt.input, range); };
    std::erase_if(diagnostics, [&](const Diagnostic& found) { return !inFocus(found.range); });
    for (const Diagnostic& old : all_.diagnostics_) {
      const std::optional<SourceRange> range = presentRange(old.range);
      if (!range) continue;
      if (inFocus(*range) && !std::ranges::contains(all_.overall_, std::pair(old.range, old.code))) continue;
      Diagnostic& kept = diagnostics.emplace_back(Diagnostic{old.code, *range, old.message, {}, {}, old.severity});
      for (const Note& note : old.notes)
        if (const std::optional<SourceRange> place = presentRange(note.range))
          kept.notes.push_back({*place, note.message});
    }
    dropAllowedWarnings(diagnostics, excerpt.sources);
    sortDiagnostics(diagnostics);
  }

 private:
  /// How much of a declaration is checked. A kind that is only the type of a member which the focus cannot reach needs
  /// no members of its own, and that keeps an excerpt small when each kind refers to another.
  enum class Need : std::uint8_t { Name, Members, Code };

  /// The pieces that a difference touches become one, which stands in the place of the first.
  struct Revised {
    std::string_view text;
    Difference difference;
    std::size_t first, end;
    Span span;
  };

  static void append(std::vector<Span>& spans, Span span) {
    if (!spans.empty() && span.begin <= spans.back().end) {
      spans.back().end = span.end;
    } else {
      spans.push_back(span);
    }
  }

  /// Leaves out what is between the braces of each kind.
  void appendHeads(std::vector<Span>& spans, std::size_t piece) const {
    Span rest = presentSpan(piece);
    const std::uint32_t shift = rest.begin - all_.pieces_[piece].span.begin;
    for (const Node* kind : all_.pieces_[piece].nodes) {
      const Node* members = kind->child(0);
      if (!members) continue;
      append(spans, {rest.begin, members->begin + 1 + shift});
      rest.begin = members->end - 1 + shift;
    }
    append(spans, rest);
  }

  /// True of a stereotype or function of the library's that nothing here can ask about.
  bool isNeedless(const Node& node) const {
    return (node.kind == NodeKind::Stereotype || node.kind == NodeKind::Function) && !named_.contains(node.text()) &&
           !isOffered(node.text());
  }

  const Revised* revisedAt(FileId file) const {
    const auto found = revised_.find(file);
    return found == revised_.end() ? nullptr : &found->second;
  }

  std::pair<std::size_t, std::size_t> piecesAt(SourceRange range) const {
    const Piece* const pieces = all_.pieces_.data();
    const Piece* const end = pieces + all_.firstPieces_[std::size_t(range.file) + 1];
    const Piece* const first = std::partition_point(pieces + all_.firstPieces_[std::size_t(range.file)], end,
                                                    [&](const Piece& piece) { return piece.span.end < range.begin; });
    return {first - pieces, std::partition_point(first, end, [&](const Piece& piece) {
                              return piece.span.begin <= range.end;
                            }) - pieces};
  }

  Span presentSpan(std::size_t piece) const {
    const Span old = all_.pieces_[piece].span;
    const Revised* revised = revisedAt(all_.pieces_[piece].file);
    if (!revised || piece < revised->first) return old;
    if (piece < revised->end) return revised->span;
    return {old.begin + revised->difference.growth, old.end + revised->difference.growth};
  }

  /// Empty when the excerpt lacks the file, or the text there has changed.
  std::optional<SourceRange> presentRange(SourceRange old) const {
    const auto id = ids_.find(old.file);
    const Revised* revised = revisedAt(old.file);
    if (id == ids_.end() || (revised && revised->difference.touches(old))) return std::nullopt;
    if (!revised) return SourceRange{id->second, old.begin, old.end};
    return SourceRange{id->second, revised->difference.forwards(old.begin), revised->difference.forwards(old.end)};
  }

  void revise(const Revision& revision) {
    const std::string_view old = all_.sources_[std::size_t(revision.file)]->source.text;
    if (old == revision.text) return;
    const Difference difference(old, revision.text);
    const auto [first, end] = piecesAt({revision.file, difference.begin, difference.end});
    const Span span{all_.pieces_[first].span.begin, all_.pieces_[end - 1].span.end + difference.growth};
    revised_.emplace(revision.file, Revised{revision.text, difference, first, end, span});
    for (std::size_t piece = first; piece < end; ++piece) {
      chosen_[piece] = Need::Code;
      unfit_ |= std::ranges::any_of(all_.pieces_[piece].nodes, isUse);
    }
    focusBytes_ += span.end - span.begin;
    if (!worthwhile()) return;
    news_.push_back(syntax::parse({"", std::string(revision.text.substr(span.begin, span.end - span.begin))}));
    unfit_ |= std::ranges::any_of(news_.back()->root->children(), isUse);
  }

  void focusOn(std::size_t piece) {
    if (include(piece, Need::Code)) focusBytes_ += all_.pieces_[piece].span.end - all_.pieces_[piece].span.begin;
  }

  /// A longer word that holds this one only makes the focus wider.
  void focusOnWord(std::string_view word) {
    unfit_ |= !isAscii(word);  // An accent can be typed in several ways.
    for (std::size_t file = 0; file < all_.sources_.size() && worthwhile(); ++file) {
      const std::string& text = all_.sources_[file]->source.text;
      for (std::size_t from = 0; from < text.size();) {
        const void* found = memmem(text.data() + from, text.size() - from, word.data(), word.size());
        if (!found) break;
        const auto offset = std::uint32_t(static_cast<const char*>(found) - text.data());
        const std::size_t piece = piecesAt({FileId(file), offset, offset}).first;
        focusOn(piece);
        from = all_.pieces_[piece].span.end;
      }
    }
  }

  /// False when that much of it was there already.
  bool include(std::size_t piece, Need need) {
    const auto nodes = all_.pieces_[piece].nodes;
    if (!std::ranges::all_of(nodes, isKind)) need = std::max(need, Need::Members);
    const auto [chosen, isNew] = chosen_.try_emplace(piece, need);
    if (!isNew && chosen->second >= need) return false;
    chosen->second = need;
    for (const Node* node : nodes) waiting_.emplace_back(node, need);
    return true;
  }

  void reachName(std::string_view name, Need need) {
    if (name.empty() || named_.contains(name)) return;
    for (auto [found, end] = all_.declarers_.equal_range(name); found != end; ++found) include(found->second, need);
    if (need != Need::Name) named_.insert(name);
  }

  bool isOffered(std::string_view name) const { return interest_.mostOffered > 0 && matches(interest_.typed, name); }

  void reachOffered() {
    std::map<NodeKind, std::size_t> offers;
    const std::uint32_t letters = lettersOf(interest_.typed);
    for (std::size_t place = 0; interest_.mostOffered > 0 && place < all_.names_.size(); ++place) {
      if ((all_.letters_[place] & letters) != letters) continue;
      const Name& name = all_.names_[place];
      if (isOffered(name.text) && offers[name.sort]++ < interest_.mostOffered) reachName(name.text, Need::Name);
    }
  }

  /// Takes in whatever has a name that the checker will meet in this syntax.
  void reach(const Node& node, Need need) {
    reachName(node.text(), std::min(need, Need::Members));
    reachName(tagsOf(node.kind), Need::Members);
    dots_ += node.kind == NodeKind::Member;
    if (node.kind == NodeKind::Stereotype) need = Need::Code;
    const bool ofKind = need != Need::Code && (isKind(&node) || node.kind == NodeKind::Cell);
    if (ofKind && need == Need::Members)
      for (const Node* member : node.list(0)) {
        reachInMember(*member, Need::Name);
        members_.push_back(member);
      }
    const std::size_t count = need == Need::Code || !semantics::holdsOnlyCode(node.kind) ? node.children().size()
                              : node.kind <= NodeKind::Function                          ? 2  // Parameters and result.
                                                                                         : 0;
    for (std::size_t place = ofKind ? 1 : 0; place < count; ++place)
      if (const Node* child = node.child(place)) reach(*child, need);
  }

  /// A member's type is written out, so the dots in its values lead the focus nowhere.
  void reachInMember(const Node& member, Need need) {
    const std::size_t dots = dots_;
    reach(member, need);
    dots_ = dots;
  }

  /// Goes on from the members that have been named. False when there is none.
  bool followMembers() {
    const auto named = std::partition(members_.begin(), members_.end(), [&](const Node* member) {
      return member->kind != NodeKind::Application && !named_.contains(member->text());
    });
    const std::vector<const Node*> followed(named, members_.end());
    members_.erase(named, members_.end());
    for (const Node* member : followed) reachInMember(*member, Need::Members);
    return !followed.empty();
  }

  void reachWaiting() {
    while (!waiting_.empty()) {
      const auto [node, need] = waiting_.back();
      waiting_.pop_back();
      reach(*node, need);
    }
  }

  const Excerpts& all_;
  const Interest& interest_;
  std::map<FileId, Revised> revised_;
  std::vector<std::shared_ptr<const syntax::Tree>> news_;  ///< What stands in the place of the revised pieces.
  std::map<std::size_t, Need> chosen_;
  std::vector<std::pair<const Node*, Need>> waiting_;
  std::unordered_set<std::string_view> named_;
  std::vector<const Node*> members_;  ///< Those whose types are there only by name so far.
  std::size_t dots_ = 0;
  std::map<FileId, FileId> ids_;  ///< The excerpt's, by the whole model's.
  std::size_t focusBytes_ = 0;
  bool unfit_ = false;
};

Excerpts::Excerpts(const Project& whole)
    : input_(whole.input), sources_(whole.sources), diagnostics_(whole.checked.diagnostics), overall_(whole.overall) {
  for (std::size_t file = 0; file < sources_.size(); ++file) addPieces(FileId(file));
  firstPieces_.push_back(pieces_.size());
  declarers_.reserve(names_.size());
  for (const Name& name : names_) {
    declarers_.emplace(name.text, name.piece);
    letters_.push_back(lettersOf(name.text));
  }
}

void Excerpts::addPieces(FileId file) {
  const syntax::Tree& tree = *sources_[std::size_t(file)];
  const std::string_view text = tree.source.text;
  const auto size = std::uint32_t(text.size());
  const auto nodes = tree.root->children();
  bytes_ += size;
  firstPieces_.push_back(pieces_.size());
  std::size_t next = 0;
  do {
    const std::size_t first = next;
    const std::uint32_t begin = first == 0 ? 0 : pieces_.back().span.end;
    std::uint32_t end = begin;
    // A syntax error takes in all that it leaves in doubt, which may be the whole file.
    const auto isDamaged = [&](Span damage) { return damage.begin <= end && damage.end > begin; };
    for (; next < nodes.size() && (next == first || nodes[next]->begin < end); ++next) {
      addNames(*nodes[next]);
      end = std::max(end, nodes[next]->end);
      for (const Span damage : tree.damaged)
        if (isDamaged(damage)) end = std::max(end, damage.end);
      while (end < size && text[end] != '\n' && text[end] != '\r') ++end;
    }
    if (next == nodes.size()) end = size;
    pieces_.push_back({file, {begin, end}, nodes.subspan(first, next - first)});
    if (std::ranges::any_of(tree.damaged, isDamaged) ||
        std::ranges::any_of(pieces_.back().nodes, [](const Node* node) { return bearsOnAll(*node); }))
      always_.push_back(pieces_.size() - 1);
  } while (next < nodes.size());
}

void Excerpts::addNames(const Node& node) {
  const auto add = [&](std::string_view name, NodeKind sort) {
    if (!name.empty()) names_.push_back({name, sort, pieces_.size()});
  };
  add(node.text(), node.kind);
  if (node.kind == NodeKind::Enum)
    for (const Node* value : node.list(0)) add(value->text(), NodeKind::Name);
  // Others read a stereotype's members without naming it.
  if (node.kind == NodeKind::Stereotype)
    for (const Node* member : node.list(0))
      if (!member->text().empty()) declarers_.emplace(member->text(), pieces_.size());
  // These phases look for their link kind by themselves.
  if (node.kind == NodeKind::Link)
    for (const std::string_view phase : {"up", "down"}) declarers_.emplace(phase, pieces_.size());
}

std::optional<Project> Excerpts::after(std::span<const Revision> revisions, const Interest& interest) const {
  Selection selection(*this, revisions, interest);
  if (!selection.worthwhile()) return std::nullopt;
  Project excerpt = selection.check();
  selection.completeDiagnostics(excerpt);
  return excerpt;
}

std::optional<Excerpts> Excerpts::renewed(
    std::span<const Revision> revisions,
    const std::function<std::shared_ptr<const syntax::Tree>(const std::string&)>& parse) const {
  const std::optional<Project> excerpt = after(revisions, {});
  if (!excerpt) return std::nullopt;
  Project present{.checked = {.diagnostics = diagnostics_}, .sources = sources_, .input = input_, .overall = overall_};
  std::vector<Diagnostic>& diagnostics = present.checked.diagnostics;
  for (Diagnostic& diagnostic : diagnostics) diagnostic.notes.clear();  // Their places may have moved.
  for (const auto [file, text] : revisions) {
    const SourceFile& old = sources_[std::size_t(file)]->source;
    if (old.text == text) continue;
    present.sources[std::size_t(file)] = parse(old.path);
    std::erase_if(diagnostics, [&](const Diagnostic& stale) { return stale.range.file == file; });
    for (const Diagnostic& found : excerpt->checked.diagnostics)
      if (excerpt->model().files[std::size_t(found.range.file)]->path == old.path)
        diagnostics.push_back(
            {found.code, {file, found.range.begin, found.range.end}, found.message, {}, {}, found.severity});
    const Difference difference(old.text, text);
    for (auto& [range, code] : present.overall)
      if (range.file == file) range = {file, difference.forwards(range.begin), difference.forwards(range.end)};
  }
  return Excerpts(present);
}

std::optional<Project> Excerpts::around(const Interest& interest) const {
  Selection selection(*this, {}, interest);
  return selection.worthwhile() ? std::optional(selection.check()) : std::nullopt;
}

Project edited(const Project& project, std::span<const TextEdit> edits) {
  const OffsetMap moved(edits);
  semantics::Input input = project.input;
  input.sources = project.sources;
  for (auto first = edits.begin(); first != edits.end();) {
    const FileId file = first->range.file;
    const auto last = std::find_if(first, edits.end(), [&](const TextEdit& edit) { return edit.range.file != file; });
    std::shared_ptr<const syntax::Tree>& tree = input.sources.at(std::size_t(file));
    std::vector<Span> parts = tree->parts;
    // An insertion at the very end of a part belongs to it.
    for (Span& part : parts) part = {moved(file, part.begin), moved(file, part.end + 1) - 1};
    tree = syntax::parseParts({tree->source.path, applyEdits(tree->source.text, {first, last})}, std::move(parts));
    first = last;
  }
  const auto move = [&](std::vector<SourceRange>& ranges) {
    for (SourceRange& range : ranges)
      range = {range.file, moved(range.file, range.begin), moved(range.file, range.end + 1) - 1};
  };
  if (input.focus) move(*input.focus);
  move(input.bare);
  return checkedParts(std::move(input));
}

OffsetMap::OffsetMap(std::span<const TextEdit> edits) : edits_(edits) {
  for (std::size_t place = 0; place < edits.size(); ++place) {
    const bool follows = place > 0 && edits[place - 1].range.file == edits[place].range.file;
    const auto growth = std::uint32_t(edits[place].text.size()) - (edits[place].range.end - edits[place].range.begin);
    shifts_.push_back((follows ? shifts_.back() : 0) + growth);
  }
}

std::uint32_t OffsetMap::operator()(FileId file, std::uint32_t offset) const {
  const auto next = std::partition_point(edits_.begin(), edits_.end(), [&](const TextEdit& edit) {
    return std::tie(edit.range.file, edit.range.begin) < std::tie(file, offset);
  });
  const auto count = std::size_t(next - edits_.begin());
  return count > 0 && edits_[count - 1].range.file == file ? offset + shifts_[count - 1] : offset;
}

}  // namespace muster::project

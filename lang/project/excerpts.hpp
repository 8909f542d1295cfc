// Checks a few declarations of a large model, in a time that does not depend on the size of the rest.
//
// An excerpt is a Project whose trees cover only some top-level declarations: those in focus, and all that these reach
// by name. Of the latter only the heads are checked. Names, types and diagrams in the focus come out as they do in
// the whole model. What takes the whole model to see, such as a schedule's conflicts or a name that is never used, does
// not. Offsets are those of the whole files, but FileIds are the excerpt's own.
#pragma once

#include <optional>
#include <unordered_map>

#include "lang/project/project.hpp"

namespace muster::project {

/// The present text of a source of the whole model.
struct Revision {
  FileId file{};
  std::string_view text;
};

/// What is wanted of an excerpt, besides the declarations that have changed.
struct Interest {
  std::vector<SourceRange> places;  ///< By the whole model's FileIds, in the present texts.
  std::string_view declaration;     ///< A top-level name whose declarations are in focus too.
  std::string_view word;            ///< Every declaration that holds this word is in focus.
  /// The top-level names that match this must be declared, as for completion: the first `mostOffered` of each sort.
  std::string_view typed;
  std::size_t mostOffered = 0;
};

/// Remembers where a model's declarations lie, and its faults. It keeps the trees alive, but not the checked model.
class Excerpts {
 public:
  explicit Excerpts(const Project& whole);

  /// Its diagnostics are those of the files in focus: found anew in the focus, and elsewhere as they last were.
  /// Empty when the focus has a `use` line or is most of the model, which is then better checked whole.
  std::optional<Project> after(std::span<const Revision> revisions, const Interest& interest) const;

  /// Of the texts as they were. It is for comparing with `edited`, so it keeps what is found outside its focus.
  std::optional<Project> around(const Interest& interest) const;

  /// The same for the present texts, whose trees `parse` gives by path, so that the old trees can be freed. Their
  /// faults are remembered as `after` finds them. Empty when that is.
  std::optional<Excerpts> renewed(
      std::span<const Revision> revisions,
      const std::function<std::shared_ptr<const syntax::Tree>(const std::string&)>& parse) const;

 private:
  /// The declarations on some whole lines. A file's pieces follow each other, and each but the first starts with a line
  /// end.
  struct Piece {
    FileId file{};
    syntax::Span span;
    std::span<const syntax::Node* const> nodes;
  };
  struct Name {
    std::string_view text;
    syntax::NodeKind sort;
    std::size_t piece;
  };
  class Selection;

  void addPieces(FileId file);
  void addNames(const syntax::Node& node);

  semantics::Input input_;  ///< Without its sources.
  std::vector<std::shared_ptr<const syntax::Tree>> sources_;
  std::vector<Diagnostic> diagnostics_;
  std::vector<std::pair<SourceRange, Code>> overall_;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> firstPieces_;  ///< By FileId, and one more.
  std::vector<std::size_t> always_;       ///< Pieces that bear on others without being named.
  std::vector<Name> names_;
  std::vector<std::uint32_t> letters_;  ///< Of each name, a bit for each, by which most are ruled out unread.
  std::unordered_multimap<std::string_view, std::size_t> declarers_;
  std::size_t bytes_ = 0;
};

/// A model or an excerpt as it would be after these edits, which are in order. It follows no new `use`, reads no data
/// and gives no lints.
Project edited(const Project& project, std::span<const TextEdit> edits);

/// Where an offset lies once some edits, which are in order, have been made.
class OffsetMap {
 public:
  explicit OffsetMap(std::span<const TextEdit> edits);
  std::uint32_t operator()(FileId file, std::uint32_t offset) const;

 private:
  std::span<const TextEdit> edits_;
  std::vector<std::uint32_t> shifts_;  // Modulo 2^32, so a shift may go either way.
};

}  // namespace muster::project

// Holds excerpts against a fresh check of the whole model, after seeded random edits of every sample model.
// MUSTER_ROUNDS=200 makes many more edits.
#include "lang/project/excerpts.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "lang/base/codes.hpp"
#include "lang/diagrams/diagrams.hpp"
#include "lsp/features/completion.hpp"
#include "lsp/features/navigation.hpp"
#include "tests/support/support.hpp"

namespace muster::project {
namespace {

using Strings = std::vector<std::string>;

/// A sample model, and the chance that edits it.
class Trial {
 public:
  Trial(const std::string& path, unsigned seed) : path_(path), random_(seed), base(load({})), excerpts(base) {}

  Project load(const std::vector<const SourceFile*>& overlays) {
    return loader_.load(
        {.path = path_, .overlays = overlays, .checkData = false, .wantsIndex = true, .wantsLints = true});
  }

  std::size_t below(std::size_t bound) { return random_() % bound; }
  FileId anyFile() { return FileId(below(base.sources.size())); }
  const syntax::Tree& tree(FileId file) const { return *base.sources[std::size_t(file)]; }

  syntax::Token anyWord(FileId file) {
    const std::vector<syntax::Token>& tokens = tree(file).tokens();
    std::size_t place = below(tokens.size());
    while (place + 1 < tokens.size() && tokens[place].kind != syntax::TokenKind::Word) ++place;
    return tokens[place];
  }

  std::string anyName() {
    const auto& references = base.checked.index->references;
    const auto& globals = base.checked.index->globals;
    if (references.empty() || below(4) == 0) return std::string(globals[below(globals.size())]->name);
    return std::string(references[below(references.size())].symbol->name);
  }

  TextEdit anyEdit(FileId file) {
    const std::string& text = tree(file).source.text;
    const syntax::Token word = anyWord(file);
    const auto line = std::uint32_t(text.substr(0, word.begin).rfind('\n') + 1);
    const auto next = std::uint32_t(std::min(text.find('\n', word.end), text.size() - 1) + 1);
    const char* const signs[] = {".", "(", ")", "{", "}", "\"", " + 1", "\n", " = -5", "?"};
    switch (below(7)) {
      case 0: return {{file, line, next}, ""};
      case 1: return {{file, line, line}, text.substr(line, next - line)};
      case 2: return {{file, word.end, word.end}, signs[below(std::size(signs))]};
      case 3: return {{file, word.end, word.end}, "x"};
      default: return {{file, word.begin, word.end}, anyName()};
    }
  }

 private:
  std::string path_;
  std::mt19937 random_;
  Loader loader_;

 public:
  const Project base;
  const Excerpts excerpts;
};

template <class Body>
void forEachTrial(const Body& body) {
  const char* const asked = std::getenv("MUSTER_ROUNDS");
  const int rounds = asked ? std::stoi(asked) : 4;
  unsigned seed = 0;
  for (const std::string folder : {"examples", "tests/conformance/cases", "tests/analysis/cases"})
    for (const std::string& path : test::filesUnder(folder, ".muster")) {
      Trial trial(path, ++seed);
      if (trial.tree(FileId(0)).source.text.empty()) continue;
      for (int round = 0; round < (folder == "examples" ? 10 : 1) * rounds; ++round) body(trial);
    }
}

/// One or two edits, with the whole model and the excerpt that follow from them.
struct Edited {
  explicit Edited(Trial& trial) {
    for (std::size_t count = 1 + trial.below(4) / 3; count > 0; --count) {
      const FileId edited = trial.anyFile();
      if (texts.contains(edited)) continue;
      const TextEdit edit = trial.anyEdit(file = edited);
      const SourceFile& old = trial.tree(file).source;
      texts[file] = {old.path, applyEdits(old.text, {edit})};
      cursor = edit.range.begin + std::uint32_t(trial.below(edit.text.size() + 1));
      story += fmt::format("{} {}..{} becomes `{}`, cursor {}\n", old.path, edit.range.begin, edit.range.end, edit.text,
                           cursor);
    }
    std::vector<const SourceFile*> overlays;
    std::vector<Revision> revisions;
    for (const auto& [id, source] : texts) {
      overlays.push_back(&source);
      revisions.push_back({id, source.text});
    }
    whole = trial.load(overlays);
    Interest interest = features::interestOfCompletion(texts[file].text, cursor);
    interest.places = {{file, cursor, cursor}};
    excerpt = trial.excerpts.after(revisions, interest);
  }

  FileId fileIn(const Project& project) { return features::findFile(project, texts[file].path).value(); }

  /// Where brackets do not pair up, the parser's guess at what was meant depends on all the text that follows.
  bool comparable() const {
    const auto unpaired = [](const auto& tree) {
      return !tree->damaged.empty() && tree->damaged[0].end - tree->damaged[0].begin == tree->source.text.size();
    };
    return excerpt && std::ranges::none_of(whole.sources, unpaired);
  }

  std::map<FileId, SourceFile> texts;
  FileId file{};
  std::uint32_t cursor = 0;
  std::string story;
  Project whole;
  std::optional<Project> excerpt;
};

/// Faults that follow calls or the order of blocks may be missed, and the lack of a space or calendar is said once.
bool dependsOnOtherCode(const Diagnostic& fault) {
  return fault.code == Code::ImpureTest || fault.code == Code::CircularDefinition || fault.code == Code::OrderCycle ||
         fault.code == Code::MissingSpace || fault.code == Code::MissingClock;
}

Strings faultsInFocus(const Project& project, const Project& excerpt, const std::set<Code>& overall) {
  Strings faults;
  for (const Diagnostic& fault : project.checked.diagnostics) {
    const std::string& path = features::fileOf(project, fault.range.file).path;
    const auto file = features::findFile(excerpt, path);
    if (file && semantics::isInFocus(excerpt.input, {*file, fault.range.begin, fault.range.end}) &&
        !overall.contains(fault.code) && !dependsOnOtherCode(fault))
      faults.push_back(
          fmt::format("{} {}..{} {}", path, fault.range.begin, fault.range.end, describe(fault.code).name));
  }
  return faults;
}

Strings completions(const Project& project, FileId file, std::uint32_t cursor) {
  const features::Surroundings nothing{[](auto) { return Strings(); }, [](auto&) { return Strings(); }};
  Strings items;
  for (const features::Completion& item : features::completionsAt({project, file, cursor}, nothing).items)
    items.push_back(item.label + " | " + item.detail + " | " + item.snippet);
  return items;
}

/// What only one of the two has, or else whether their order differs.
Strings differences(const Strings& ofExcerpt, const Strings& ofWhole) {
  Strings found;
  for (const std::string& item : ofExcerpt)
    if (!std::ranges::contains(ofWhole, item)) found.push_back("only in the excerpt: " + item);
  for (const std::string& item : ofWhole)
    if (!std::ranges::contains(ofExcerpt, item)) found.push_back("only in the whole: " + item);
  return found.empty() && ofExcerpt != ofWhole ? Strings{"the order"} : found;
}

std::string picture(const Project& project, FileId file, std::uint32_t cursor) {
  const diagrams::Diagram diagram = diagrams::diagramAt(project.model(), file, cursor);
  return diagram.symbol ? diagrams::draw(project.model(), diagram, {}).dot : "";
}

TEST(Excerpts, GiveTheFaultsCompletionsAndDiagramsOfTheWholeModel) {
  int compared = 0, faulty = 0, drawn = 0, narrow = 0;
  forEachTrial([&](Trial& trial) {
    Edited edited(trial);
    if (!edited.comparable()) return;
    SCOPED_TRACE(edited.story);
    const Project &whole = edited.whole, &excerpt = *edited.excerpt;
    std::set<Code> overall;
    for (const Project* project : {&trial.base, &whole})
      for (const auto& [range, code] : project->overall) overall.insert(code);
    const Strings faults = faultsInFocus(whole, excerpt, overall);
    EXPECT_THAT(differences(faultsInFocus(excerpt, excerpt, overall), faults), testing::IsEmpty());
    EXPECT_THAT(differences(completions(excerpt, edited.fileIn(excerpt), edited.cursor),
                            completions(whole, edited.fileIn(whole), edited.cursor)),
                testing::IsEmpty());
    const std::string dot = picture(whole, edited.fileIn(whole), edited.cursor);
    EXPECT_EQ(picture(excerpt, edited.fileIn(excerpt), edited.cursor), dot);
    ++compared;
    faulty += !faults.empty();
    drawn += !dot.empty();
    narrow += excerpt.model().kinds.size() < whole.model().kinds.size();
  });
  EXPECT_GT(faulty, compared / 3);
  EXPECT_GT(drawn, 10);
  EXPECT_GT(narrow, 100);
}

TEST(Excerpts, RefuseJustTheRenamesThatTheWholeModelDoes) {
  int refused = 0, allowed = 0;
  forEachTrial([&](Trial& trial) {
    const FileId file = trial.anyFile();
    const auto name = features::nameAt({trial.base, file, trial.anyWord(file).begin});
    const char* const special[] = {"fresh", "time", "step", "start", "position", "it", "Cell", "real", "yes", "up"};
    const std::string other = trial.below(3) == 0 ? special[trial.below(std::size(special))] : trial.anyName();
    if (!name || !syntax::isName(other)) return;
    const features::Family family = features::familyOf(trial.base, *name->symbol);
    if (!features::whyNotRenamable(trial.base, family).empty() || hasErrors(trial.base.checked.diagnostics)) return;
    const std::vector<TextEdit> edits = features::renameEdits(trial.base, family, other);
    const std::string clash = features::renameClash(trial.base, nullptr, family, other, edits);
    const std::string quick = features::renameClash(trial.base, &trial.excerpts, family, other, edits);
    EXPECT_EQ(quick.empty(), clash.empty()) << trial.tree(file).source.path << " at " << name->range.begin << ": "
                                            << name->symbol->name << " to " << other << ": " << clash << quick;
    ++(clash.empty() ? allowed : refused);
  });
  EXPECT_GT(refused, 20);
  EXPECT_GT(allowed, 100);
}

TEST(Excerpts, StaySmallInAChainOfKindsAndKeepWhatWasKnownElsewhere) {
  std::string text = "model Chain\nagent K0 { attribute a: real = missing }\n";
  for (int number = 1; number < 500; ++number)
    text += fmt::format("agent K{} {{\n  attribute other: K{}?\n  step {{ log 1 }}\n}}\n", number, number - 1);
  const SourceFile before{"/chain.muster", text + "const last = absent\n"};
  SourceFile after = before;
  after.text.replace(after.text.find("log 1", text.size() / 2), 5, "log other?.other?.nowhere");
  const Project whole = Loader().load({.path = before.path, .overlays = {&before}});
  const Revision revision{FileId(0), after.text};
  const Project excerpt = Excerpts(whole).after({&revision, 1}, {}).value();
  EXPECT_LE(excerpt.sources[0]->root->children().size(), 8U);
  Strings faults;
  for (const Diagnostic& fault : excerpt.checked.diagnostics)
    faults.emplace_back(features::textOf(excerpt, fault.range));
  EXPECT_THAT(faults, testing::ElementsAre("missing", "nowhere", "absent"));

  // Renewed, they hold the old tree no longer, and remember its faults through an edit elsewhere.
  const auto parse = [&](const std::string&) { return syntax::parse(after); };
  const Excerpts renewed = Excerpts(whole).renewed({&revision, 1}, parse).value();
  EXPECT_EQ(whole.sources[0].use_count(), 2);  // The project and its model.
  const std::string later = std::string(after.text).replace(after.text.find("log 1"), 5, "log early");
  const Revision second{FileId(0), later};
  const Project next = renewed.after({&second, 1}, {}).value();
  faults.clear();
  for (const Diagnostic& fault : next.checked.diagnostics) faults.emplace_back(features::textOf(next, fault.range));
  EXPECT_THAT(faults, testing::ElementsAre("missing", "early", "nowhere", "absent"));

  after.text.replace(after.text.find("other?.other?.nowhere"), 21, "sqrtt(2)");
  const Revision misspelt{FileId(0), after.text};
  EXPECT_THAT(Excerpts(whole).after({&misspelt, 1}, {}).value().checked.diagnostics.at(1).message,
              testing::HasSubstr("did you mean `sqrt`"));
}

}  // namespace
}  // namespace muster::project

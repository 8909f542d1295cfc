#include <gtest/gtest.h>

#include <random>

#include "lang/base/codes.hpp"
#include "tests/semantics/checking.hpp"

namespace muster::test {
namespace {

using syntax::TokenKind;

TEST(Cases, GiveExactlyTheMarkedFaults) {
  const std::vector<Case> cases = readCases();
  ASSERT_GT(cases.size(), 50U);
  for (const Case& one : cases) {
    SCOPED_TRACE(one.title);
    semantics::Checked checked = checkText(one.text);
    if (one.lints) checked.diagnostics.insert(checked.diagnostics.end(), checked.lints.begin(), checked.lints.end());
    sortDiagnostics(checked.diagnostics);
    const std::string messages = messagesOf(checked);
    EXPECT_EQ(summaryOf(checked), one.expected) << messages;
    for (const std::string& words : one.says)
      EXPECT_NE(messages.find(words), std::string::npos) << words << "\n" << messages;
    if (!one.fixable) continue;
    std::vector<TextEdit> edits;
    for (const Diagnostic& diagnostic : checked.diagnostics)
      if (!diagnostic.fixes.empty())
        edits.insert(edits.end(), diagnostic.fixes[0].edits.begin(), diagnostic.fixes[0].edits.end());
    EXPECT_EQ(messagesOf(checkText(applyEdits(one.text, edits))), "") << applyEdits(one.text, edits);
  }
}

TEST(SoundModels, KeepThePromisesOfCheckedCode) {
  for (const std::string& text : soundModels()) {
    const semantics::Checked checked = checkText(text);
    ASSERT_EQ(messagesOf(checked), "");
    EXPECT_EQ(brokenPromises(*checked.model), "");
  }
}

std::vector<syntax::Token> significantTokens(const std::string& text) {
  std::vector<syntax::Token> tokens = syntax::parse({"", text})->tokens();
  std::erase_if(tokens, [](const syntax::Token& token) { return token.kind <= TokenKind::DocComment; });
  return tokens;
}

/// The line of an offset, for the output of a test that fails.
std::string lineAt(const std::string& text, std::size_t offset) {
  const std::size_t begin = text.rfind('\n', offset - 1) + 1;
  return text.substr(begin, text.find('\n', offset) - begin);
}

TEST(OneMistake, InSyntaxGivesOneMessage) {
  constexpr std::string_view kStrays[] = {"",  "",  "(",  ")",  "{", "}",  "[", "]",     ",",
                                          "=", "+", "->", "\"", "$", "if", "7", "stray", "."};
  std::mt19937 random(1);
  int mistakes = 0;
  for (const std::string& text : soundModels()) {
    const auto tokens = significantTokens(text);
    for (std::size_t trial = 0; trial < tokens.size(); ++trial) {
      const syntax::Token& token = tokens[random() % tokens.size()];
      const std::string_view stray = kStrays[random() % std::size(kStrays)];
      std::string changed = text;
      changed.replace(token.begin, stray.empty() || random() % 2 == 0 ? token.end - token.begin : 0,
                      " " + std::string(stray) + " ");
      const semantics::Checked checked = checkText(changed);
      if (!checked.syntaxErrors) continue;
      ++mistakes;
      EXPECT_EQ(checked.diagnostics.size(), 1U) << lineAt(changed, token.begin + 1) << "\n" << messagesOf(checked);
    }
  }
  EXPECT_GT(mistakes, 1000);
}

TEST(OneMistake, InTheUseOfANameGivesOneMessage) {
  int mistakes = 0;
  for (const std::string& text : soundModels()) {
    const semantics::Checked sound = checkText(text);
    for (const semantics::Reference& reference : sound.index->references) {
      if (reference.declares || reference.range.file != FileId{}) continue;
      const auto kind = reference.symbol->symbolKind;
      if (kind == model::SymbolKind::Start || kind == model::SymbolKind::Schedule)
        continue;  // Absent ones are ignored.
      std::string changed = text;
      changed.insert(reference.range.end, "zz");
      const semantics::Checked checked = checkText(changed);
      // A guard that names no value of its enum is for lang/analysis, and a channel may be declared many times.
      const std::string line = lineAt(changed, reference.range.begin);
      if (kind == model::SymbolKind::EnumValue && line.contains("zz]->")) continue;
      if (line.contains("channel")) continue;
      ++mistakes;
      EXPECT_EQ(checked.diagnostics.size(), 1U) << line << "\n" << messagesOf(checked);
    }
  }
  EXPECT_GT(mistakes, 500);
}

TEST(MutatedModels, AreRefusedOrSoundAndAlwaysNavigable) {
  std::mt19937 random(2);
  int sound = 0;
  for (const std::string& text : soundModels()) {
    const auto tokens = significantTokens(text);
    for (std::size_t trial = 0; trial < 2 * tokens.size(); ++trial) {
      const syntax::Token& token = tokens[random() % tokens.size()];
      syntax::Token other = tokens[random() % tokens.size()];
      while (trial % 4 != 0 && (other.kind <= TokenKind::Text) != (token.kind <= TokenKind::Text))
        other = tokens[random() % tokens.size()];
      std::string changed = text;
      changed.replace(token.begin, token.end - token.begin, text.substr(other.begin, other.end - other.begin));
      if (trial % 8 == 0) changed.resize(random() % changed.size());
      const semantics::Checked checked = checkText(changed);
      summaryOf(checked);  // Throws if a range lies outside its file.
      semantics::membersAt(*checked.index, {}, token.begin);
      semantics::tagsAt(*checked.index, {}, token.begin);
      if (trial % 16 == 1) {
        for (const model::Symbol* symbol : semantics::namesAt(*checked.model, *checked.index, {}, token.begin))
          EXPECT_NE(semantics::signatureOf(*symbol), "");
      }
      if (!checked.diagnostics.empty()) continue;
      ++sound;
      EXPECT_EQ(brokenPromises(*checked.model), "") << lineAt(changed, token.begin + 1);
    }
  }
  EXPECT_GT(sound, 100);
}

std::string repeated(std::string_view pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i)
    for (const char c : pattern)
      text += c == '#' ? std::to_string(i) : c == '@' ? std::to_string(i + 1) : std::string(1, c);
  return text;
}

TEST(Limits, RefuseWhatWouldOverflowTheStack) {
  constexpr int kMany = 20'000;
  const std::string texts[] = {
      "const c = " + repeated("(", kMany) + "1" + repeated(")", kMany),
      "const c = 1" + repeated(" + 1", kMany),
      "const c = " + repeated("not ", kMany) + "true",
      "const c = " + repeated("[", kMany),
      "const c = " + repeated("\"{", kMany),
      "const c = vec(1, 2)" + repeated(".x", kMany),
      "const c = max(1" + repeated(", 1", kMany) + ")",
      "attribute a: " + repeated("list<", kMany),
      "step {" + repeated("if true { } else ", kMany) + "{ } }",
      "step {" + repeated("while true {", kMany) + repeated("}", kMany + 1),
      "states m {" + repeated("state s# {", kMany) + repeated("}", kMany + 1),
      "schedule {" + repeated("(", kMany),
      repeated("const c# = c@ + 1\n", kMany) + "const c20000 = 1",
      "const c0 = 1\n" + repeated("const c@ = [c#]\n", 60),
      "probe p0 = chance(0.5)\n" + repeated("probe p@ = p# and p#\n", 100),
      "scenario s0 { }\n" + repeated("scenario s@ extends s# { }\n", kMany),
      repeated("agent A#\n", kMany) + "schedule { shuffled(" + repeated("A#, ", kMany) + ") }",
      "agent A0\n" + repeated("agent A@ extends A#\n", kMany),
      repeated("agent A# extends A@\n", kMany) + "agent A20000",
  };
  for (const std::string& text : texts) {
    const semantics::Checked checked = checkText(text);
    ASSERT_FALSE(checked.diagnostics.empty()) << text.substr(0, 40);
    EXPECT_EQ(checked.diagnostics[0].code, Code::LimitExceeded) << text.substr(0, 40) << checked.diagnostics[0].message;
  }
}

TEST(Limits, LeaveRoomForLargeModels) {
  EXPECT_EQ(messagesOf(checkText("const c = 1" + repeated(" + 1", 400))), "");
  EXPECT_EQ(messagesOf(checkText("step {" + repeated("if true { } else ", 300) + "{ } }")), "");
  EXPECT_EQ(messagesOf(checkText("const c0 = 1\n" + repeated("const c@ = c# + 1\n", 20'000))), "");
  EXPECT_EQ(messagesOf(checkText("const c = [0" + repeated(", #", 100'000) + "]")), "");
}

}  // namespace
}  // namespace muster::test

#include "lang/format/format.hpp"

#include <gtest/gtest.h>

#include <random>

#include "lang/base/text.hpp"
#include "tests/support/support.hpp"

namespace muster {
namespace {

using syntax::TokenKind;

std::string tidy(std::string text) { return format::formatted(*syntax::parse({"test.muster", std::move(text)})); }

/// The shape of the tree and every comment: all that formatting must keep.
std::string meaningOf(std::string text) {
  const auto tree = syntax::parse({"test.muster", std::move(text)});
  std::string meaning = std::to_string(tree->diagnostics.size());
  syntax::walk(*tree->root, [&](const syntax::Node& node) {
    meaning +=
        " " + std::to_string(int(node.kind)) + "/" + std::to_string(node.children().size()) + std::string(node.text());
  });
  for (const syntax::Token& token : tree->tokens())
    if (token.kind != TokenKind::Newline) meaning += " " + std::string(trimmed(tree->textOf(token)));
  return meaning;
}

TEST(Format, LaysOutEachConstruct) {
  const std::pair<const char*, const char*> cases[] = {
      {"", ""},
      {"\n\n  model   A  \n\n\n\nconst a=1", "model A\n\nconst a = 1\n"},
      {"param p:int=- 1 in - 5 .. 5\n", "param p: int = -1 in -5..5\n"},
      {"attribute a : real=1 clamp 0 ..  next a-1\n", "attribute a: real = 1 clamp 0.. next a - 1\n"},
      {"attribute a:real=1 in..5\n", "attribute a: real = 1 in ..5\n"},
      {"attribute d : dictionary < text,list < Cow ? > > ? = [ : ]\n",
       "attribute d: dictionary<text, list<Cow?>>? = [:]\n"},
      {"function f ( a:int,b:int ):int=g ( a ) [ 1 ] ! . x<( b )\n",
       "function f(a: int, b: int): int = g(a)[1]!.x < (b)\n"},
      {"const a = - [1][1]\n", "const a = - [1][1]\n"},
      {"start{create(2)Cow{age=1};log \"a { b } c\"}\n", "start { create (2) Cow { age = 1 }; log \"a {b} c\" }\n"},
      {"agent A binds x :: Y{\n\n<< Show >>{size=1}\n\n}\n", "agent A binds x::Y {\n  <<Show>> { size = 1 }\n}\n"},
      {"states s{\nstate a\na-[ after 2 steps ]->a:go\n}\n",
       "states s {\n  state a\n  a -[after 2 steps]-> a : go\n}\n"},
      {"schedule{( down ( A )|B );up(C)}\n", "schedule { (down(A) | B); up(C) }\n"},
      {"step {\nif a and\nb {\nc\n}\nelse {\n// why\n}\n}\n",
       "step {\n  if a and\n      b {\n    c\n  }\n  else {\n    // why\n  }\n}\n"},
      {"const a = f(1,\n2)\nconst b = [\n1,\n]\n", "const a = f(1,\n            2)\nconst b = [\n  1,\n]\n"},
      {"clock { step = 1 day,\nduration = 1 year }\n", "clock { step = 1 day,\n        duration = 1 year }\n"},
      {"step { if a {\nb\n} }\n", "step { if a {\n  b\n} }\n"},
      {"const a = 1// one  \nconst bb = 2    // two\n", "const a = 1 // one\nconst bb = 2    // two\n"},
      {"\xEF\xBB\xBFstep {\r\n\ta\n}", "\xEF\xBB\xBFstep {\r\n  a\r\n}\r\n"},
  };
  for (const auto& [typed, expected] : cases) {
    EXPECT_EQ(tidy(typed), expected);
    EXPECT_EQ(tidy(expected), expected);
  }
}

TEST(Format, LeavesAFileWithSyntaxErrorsAlone) {
  for (const char* broken : {"agent  A {\nstep {  a\n", "const  a = = 1", "const  a = \"open", "const  caf\xE9 = 1"})
    EXPECT_EQ(tidy(broken), broken);
}

TEST(Format, LeavesTheSharedModelsAsTheyAre) {
  SKIP_WITHOUT_SHARED("models");
  for (const std::string& path : test::filesUnder(test::sharedPath("models"), ".muster"))
    EXPECT_EQ(tidy(test::readFile(path)), test::readFile(path)) << path;
}

/// Widens and narrows the blank space between tokens, and with `comments` adds some at line ends.
std::string disturbed(const std::string& text, std::mt19937& random, bool comments) {
  const auto tree = syntax::parse({"test.muster", text});
  std::string result;
  std::uint32_t written = 0;
  bool afterComment = false;
  for (const syntax::Token& token : tree->tokens()) {
    const bool comment = token.kind == TokenKind::Comment || token.kind == TokenKind::DocComment;
    if (comment || (token.kind == TokenKind::CloseBrace && result.ends_with('{'))) {
      result += tree->slice(written, token.begin);
    } else {
      result.append((token.begin > written) + random() % 3, random() % 4 == 0 ? '\t' : ' ');
    }
    if (comments && token.kind == TokenKind::Newline && !afterComment && random() % 4 == 0) result += "// { note\n\n\n";
    result += tree->textOf(token);
    written = token.end;
    afterComment = comment;
  }
  return result;
}

TEST(Format, KeepsMeaningAndSettlesWhateverTheSpacing) {
  std::mt19937 random(7);
  const std::vector<std::string> paths = test::filesUnder("examples", ".muster");
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    const std::string text = test::readFile(path), expected = tidy(text);
    for (int round = 0; round < 5; ++round) {
      EXPECT_EQ(tidy(disturbed(text, random, false)), expected) << path;
      const std::string commented = disturbed(text, random, true), once = tidy(commented);
      EXPECT_EQ(meaningOf(once), meaningOf(commented)) << path;
      EXPECT_EQ(tidy(once), once) << path;
    }
  }
}

}  // namespace
}  // namespace muster

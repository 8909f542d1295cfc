#include <gtest/gtest.h>

#include <random>

#include "lang/base/codes.hpp"
#include "lang/syntax/tree.hpp"
#include "tests/support/support.hpp"

namespace muster::syntax {
namespace {

/// The expression with brackets around each operation.
std::string bracketed(const Tree& tree, const Node& node) {
  if (node.children().empty()) return std::string(tree.textOf(node));
  std::string text = "(";
  std::uint32_t done = node.begin;
  for (const Node* child : node.children()) {
    if (!child) continue;
    text += std::string(tree.slice(done, child->begin)) + bracketed(tree, *child);
    done = child->end;
  }
  return text + std::string(tree.slice(done, node.end)) + ")";
}

TEST(Expressions, BindAsTheManualSays) {
  const std::pair<std::string, std::string> expectations[] = {
      {"a or b and not c == d", "(a or (b and (not (c == d))))"},
      {"a - b - c * d div e", "((a - b) - ((c * d) div e))"},
      {"-a ^ -b ^ c", "(-(a ^ (-(b ^ c))))"},
      {"a ?? b ?? c < d", "((a ?? (b ?? c)) < d)"},
      {"x in 1..n + 1", "(x in (1..(n + 1)))"},
      {"S within r + 1 of x where t or u", "((S within (r + 1) of x) where (t or u))"},
      {"S here ?? e", "((S here) ?? e)"},
      {"c in Cow where t", "((c in Cow) where t)"},
      {"if a then b else c where d", "(if a then b else (c where d))"},
      {"x as Wolf?.a[1]!", "((((x as Wolf)?.a)[1])!)"},
      {"2 * n days", "(2 * (n days))"},
      {"2011-07-01 - 2011-07-011", "(((2011-07-01 - 2011)-07)-011)"},
      {"x.if + 1e-3", "((x.if) + 1e-3)"},
  };
  for (const auto& [text, expected] : expectations) {
    const auto tree = parseExpression({"", text});
    EXPECT_TRUE(tree->diagnostics.empty()) << text;
    EXPECT_EQ(bracketed(*tree, *tree->root->child(0)), expected);
  }
}

TEST(Texts, ReadTheirEscapes) {
  const auto tree = parseExpression({"", R"("a\{\"\\\n{x + "{y}"}b")"});
  ASSERT_TRUE(tree->diagnostics.empty());
  const Node& text = *tree->root->child(0);
  EXPECT_EQ(text.child(0)->text(), "a{\"\\\n");
  EXPECT_EQ(text.child(1)->child(1)->kind, NodeKind::Interpolate);
  EXPECT_EQ(text.child(2)->text(), "b");
}

TEST(Files, ReadTheSameHoweverTheyAreSaved) {
  for (const std::string start : {"", "\xEF\xBB\xBF"}) {
    for (const std::string lineEnd : {"\n", "\r\n", "\r"}) {
      // A no-break space, then an accent that is typed after its letter.
      const auto tree = parse({"", start + "/// Dry." + lineEnd + "/// Years." + lineEnd +
                                       "model\xC2\xA0Sequi\xCC\x81"
                                       "a" +
                                       lineEnd + "agent 羊"});
      ASSERT_TRUE(tree->diagnostics.empty());
      EXPECT_EQ(tree->root->child(0)->text(), "Sequía");
      EXPECT_EQ(documentationOf(*tree, *tree->root->child(0)), "Dry.\nYears.");
      EXPECT_EQ(tree->root->child(1)->text(), "羊");
    }
  }
}

TEST(Files, InAnotherEncodingGetOneMessage) {
  using namespace std::string_literals;
  for (const std::string& text : {"model Sequ\xED"
                                  "a\nagent Ni\xF1o"s,
                                  "\xFF\xFEm\0o\0d\0"s, "// caf\xE9"s}) {
    const auto tree = parse({"", text});
    ASSERT_EQ(tree->diagnostics.size(), 1U);
    EXPECT_EQ(tree->diagnostics[0].code, Code::InvalidEncoding);
  }
}

TEST(Files, WithAMergeConflictGetOneMessage) {
  const std::pair<std::string, std::string> cases[] = {
      {"agent A {\n<<<<<<< HEAD\n  step {\n=======\n  stop {\n>>>>>>> dry\n  }\n}", "<<<<<<< HEAD"},
      {"\xEF\xBB\xBF<<<<<<< a\r\nconst a = 1\r\n||||||| b\r\n=======\r\nconst a = 2\r\n>>>>>>> c\r\n", "<<<<<<< a"},
      {"const a = (\nconst b = 1\n=======", "======="},
      {"const a = 1\n>>>>>>> Ana's \"branch", ">>>>>>> Ana's \"branch"}};
  for (const auto& [text, marker] : cases) {
    const auto tree = parse({"", text});
    ASSERT_EQ(tree->diagnostics.size(), 1U) << text;
    const Diagnostic& fault = tree->diagnostics[0];
    EXPECT_EQ(tree->slice(fault.range.begin, fault.range.end), marker);
    EXPECT_NE(fault.message.find("merged"), std::string::npos);
  }
  EXPECT_TRUE(parse({"", "// =======\nconst a = \"<<<<<<<\""})->diagnostics.empty());
}

TEST(Files, ListTheirUses) {
  const auto tree = parse({"", "use \"a.muster\"\nmodel M\nuse \"b c.hpp\""});
  const std::vector<Use> uses = usesOf(*tree);
  ASSERT_EQ(uses.size(), 2U);
  EXPECT_EQ(uses[1].path, "b c.hpp");
  EXPECT_EQ(tree->slice(uses[0].span.begin, uses[0].span.end), "\"a.muster\"");
}

TEST(Recovery, FindsAnUnclosedBraceByIndentation) {
  const std::string text = "agent A {\n  action a {\n    if x {\n      y\n  }\n  action b { }\n}\nagent B\n";
  const auto tree = parse({"", text});
  ASSERT_EQ(tree->diagnostics.size(), 1U);
  EXPECT_EQ(tree->diagnostics[0].range.begin, text.find("x {") + 2);
  EXPECT_EQ(tree->root->children().size(), 2U);
  EXPECT_EQ(tree->root->child(0)->list(0).size(), 2U);
}

TEST(Names, AreWordsThatAreNotReserved) {
  for (const char* name : {"link", "end", "Sequía", "a_1"}) EXPECT_TRUE(isName(name)) << name;
  for (const char* other : {"", "if", "1a", "a b", " a", "a-b", "a\xFF"}) EXPECT_FALSE(isName(other)) << other;
}

TEST(Nodes, HoldLongNamesAndLongLists) {
  for (const std::size_t size : {255, 256, 257, 65'535, 65'536, 70'000}) {
    const std::string name(size, 'a');
    std::string list = "[1";
    for (std::size_t more = 1; more < size; ++more) list += ",1";
    const auto tree = parseExpression({"", name + "+" + list + "]"});
    const Node& sum = *tree->root->child(0);
    EXPECT_EQ(sum.text(), "+");
    EXPECT_EQ(std::pair(sum.textBegin(), sum.textEnd()), (std::pair<std::uint32_t, std::uint32_t>(size, size + 1)));
    EXPECT_EQ(sum.child(0)->text(), name);
    EXPECT_EQ(sum.list(1).size(), size);
  }
}

TEST(Trees, WithoutTokensGiveTheSameOnesWhenAsked) {
  const SourceFile source{"", "/// Its use.\nparam sizes: list<int>= [1] // Why.\n"};
  const auto lean = parseWithoutTokens(source), whole = parse(source);
  const auto parts = [](const Token& token) { return std::tuple(token.kind, token.begin, token.end); };
  EXPECT_EQ(documentationOf(*lean, *lean->root->child(0)), "Its use.");
  EXPECT_TRUE(std::ranges::equal(lean->tokens(), whole->tokens(), {}, parts, parts));
}

TEST(AnyText, GivesATreeThatLosesNothing) {
  std::string sample;
  for (const std::string& path : test::filesUnder("tests/semantics/cases", ".cases")) sample += test::readFile(path);
  std::mt19937 random(3);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text;
    for (int part = 0; part < 4; ++part) text += sample.substr(random() % sample.size(), random() % 150);
    if (trial % 3 == 0 && !text.empty()) text[random() % text.size()] = char(random());
    const auto tree = parse({"", text});
    std::uint32_t done = 0;
    for (const Token& token : tree->tokens()) {
      ASSERT_LE(done, token.begin) << text;
      ASSERT_EQ(tree->slice(done, token.begin).find_first_not_of(" \t\f"), std::string_view::npos) << text;
      done = token.end;
    }
    ASSERT_EQ(done, text.size()) << text;
    walk(*tree->root, [&](const Node& node) {
      ASSERT_TRUE(node.begin <= node.end && node.end <= text.size() && node.textBegin() <= node.textEnd()) << text;
      for (const Node* child : node.children())
        ASSERT_TRUE(!child || child->begin == child->end || (node.begin <= child->begin && child->end <= node.end))
            << text;
    });
  }
}

}  // namespace
}  // namespace muster::syntax

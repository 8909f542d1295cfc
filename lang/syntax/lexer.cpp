#include "lang/syntax/lexer.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>

#include "lang/base/text.hpp"

namespace muster::syntax {
namespace {

using enum TokenKind;

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool isAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool isLineEnd(char c) { return c == '\n' || c == '\r'; }

struct Character {
  enum class Class : std::uint8_t { Letter, Continuation, Blank, Other };
  Class type = Class::Letter;
  std::uint32_t size = 1;
  std::int32_t code = 0;
};

/// A byte that is not UTF-8 counts as a letter: it is most often an accent, and is reported once for the file.
Character decode(std::string_view text) {
  using enum Character::Class;
  std::int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), &code);
  if (size < 0) return {Letter, 1, -1};
  const auto category = utf8proc_category(code);
  Character::Class type = Other;
  if ((category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) || category == UTF8PROC_CATEGORY_NL) {
    type = Letter;
  } else if ((category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_NO) || code == 0x200C ||
             code == 0x200D) {
    type = Continuation;
  } else if (category == UTF8PROC_CATEGORY_ZS || code == 0xFEFF || code == 0x200B) {
    type = Blank;
  }
  return {type, std::uint32_t(size), code};
}

/// What people bring from other languages and from word processors, and what Muster writes instead.
constexpr std::pair<std::string_view, std::string_view> kForeignSigns[] = {
    {"&&", "and"}, {"||", "or"}, {"&", "and"}, {"%", "mod"}, {"**", "^"}, {"<>", "!="}, {"=>", "->"},
    {":=", "="},   {"×", "*"},   {"÷", "/"},   {"−", "-"},   {"–", "-"},  {"≤", "<="},  {"≥", ">="},
    {"≠", "!="},   {"→", "->"},  {"«", "<<"},  {"»", ">>"},  {"…", ".."},
};

class Lexer {
 public:
  Lexed run(std::string_view text, std::span<const Span> parts) {
    std::size_t bytes = 0;
    for (const Span part : parts) bytes += part.end - part.begin;
    result_.tokens.reserve(bytes / 3 + 1);
    for (const Span part : parts) {
      text_ = text.substr(0, part.end);
      at_ = begin_ = part.begin;
      if (!result_.encoding) checkEncoding();
      while (at_ < text_.size()) next();
      endLine();
    }
    begin_ = at_;
    add(End);
    return std::move(result_);
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool onLine() const { return at_ < text_.size() && !isLineEnd(text_[at_]); }
  void add(TokenKind kind, std::uint32_t more = 0) { result_.tokens.push_back({kind, begin_, at_ += more}); }
  void fault(std::string message, std::optional<std::string> replacement = {}) {
    result_.faults.push_back({{begin_, at_}, std::move(message), std::move(replacement)});
  }

  void checkEncoding() {
    const char* advice = "save it again with the encoding UTF-8";
    if (const std::size_t zero = text_.find('\0', at_); zero != std::string_view::npos) {
      result_.encoding = {{std::uint32_t(zero), std::uint32_t(zero + 1)},
                          fmt::format("there is a zero byte here, so the file is UTF-16 or is not text; {}", advice)};
      add(Invalid, text_.size() - at_);
      return;
    }
    for (std::uint32_t at = at_; at < text_.size(); ++at) {
      if (isAscii(text_[at])) continue;
      result_.ascii = false;
      const Character character = decode(text_.substr(at));
      if (character.code < 0) {
        result_.encoding = {{at, at + 1}, fmt::format("this character shows that the file is not UTF-8; {}", advice)};
        return;
      }
      at += character.size - 1;
    }
  }

  void next() {
    while (peek() == ' ' || peek() == '\t' || peek() == '\f') ++at_;
    if (at_ == text_.size()) return;
    begin_ = at_;
    const char c = peek();
    if (isLetter(c)) return word();
    if (isDigit(c)) return number();
    if (isLineEnd(c)) {
      endLine();
      return add(Newline, c == '\r' && peek(1) == '\n' ? 2 : 1);
    }
    if (c == '"') return text(Text, TextHead);
    if (!isAscii(c)) {
      const Character character = decode(text_.substr(at_));
      if (character.type == Character::Class::Letter) return word();
      if (character.type == Character::Class::Blank) return void(at_ += character.size);
    }
    if (!conflictMarker(c) && !sign(c, peek(1))) foreign();
  }

  bool conflictMarker(char c) {
    constexpr std::size_t kLength = 7;
    if (peek(kLength - 1) != c || (c != '<' && c != '=' && c != '>' && c != '|')) return false;
    const bool opensLine = at_ == 0 || isLineEnd(text_[at_ - 1]) || text_.substr(0, at_) == kByteOrderMark;
    if (!opensLine || text_.substr(at_, kLength).find_first_not_of(c) != std::string_view::npos) return false;
    comment(Comment);
    if (!result_.conflict)
      result_.conflict = {{begin_, at_},
                          "two versions of this file were merged, and a conflict is left; keep the lines that you "
                          "want, and delete those that start with `<<<<<<<`, `=======` and `>>>>>>>`"};
    return true;
  }

  void endLine() {
    inStereotype_ = false;
    if (interpolations_.empty()) return;
    interpolations_.clear();
    fault("a `{` in this text has no `}`; to show the brace itself, write `\\{`");
  }

  void word() {
    while (true) {
      while (isLetter(peek()) || isDigit(peek())) ++at_;
      if (isAscii(peek())) break;
      const Character character = decode(text_.substr(at_));
      if (character.type > Character::Class::Continuation) break;
      at_ += character.size;
    }
    add(Word);
  }

  /// In the pattern, `0` is any digit. No digit may follow.
  bool take(std::string_view pattern) {
    for (std::size_t i = 0; i < pattern.size(); ++i)
      if (pattern[i] == '0' ? !isDigit(peek(i)) : peek(i) != pattern[i]) return false;
    if (isDigit(peek(pattern.size()))) return false;
    at_ += pattern.size();
    return true;
  }

  void digits() {
    while (isDigit(peek()) || (peek() == '_' && isDigit(peek(1)))) ++at_;
  }

  void number() {
    if (take("0000-00-00")) {
      if (take("T00:00")) take(":00");
      return add(Date);
    }
    TokenKind kind = Integer;
    digits();
    if (peek() == '.' && isDigit(peek(1))) {
      kind = Real;
      ++at_;
      digits();
    }
    const std::uint32_t exponent = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if ((peek() == 'e' || peek() == 'E') && isDigit(peek(exponent))) {
      kind = Real;
      at_ += exponent;
      digits();
    }
    add(kind);
  }

  /// Reads on from a quote or from the `}` of an interpolation.
  void text(TokenKind closed, TokenKind open) {
    for (++at_; onLine(); ++at_) {
      if (peek() == '"') return add(closed, 1);
      if (peek() == '{') {
        interpolations_.push_back(0);
        return add(open, 1);
      }
      if (peek() != '\\' || at_ + 1 == text_.size() || isLineEnd(peek(1))) continue;
      if (std::string_view("{}\"\\n").find(peek(1)) == std::string_view::npos)
        result_.faults.push_back(
            {{at_, at_ + 1}, "a `\\` in a text is written `\\\\`; in the path of a file, write `/`", "\\\\"});
      ++at_;
    }
    if (interpolations_.empty()) fault("this text has no closing `\"` on its line");
    add(interpolations_.empty() ? closed : Invalid);
  }

  bool brace(bool opens) {
    if (!interpolations_.empty()) {
      if (!opens && interpolations_.back() == 0) {
        interpolations_.pop_back();
        text(TextTail, TextMiddle);
        return true;
      }
      interpolations_.back() += opens ? 1 : -1;
    }
    result_.unclosedBraces += opens ? 1 : -1;
    return emit(opens ? OpenBrace : CloseBrace);
  }

  bool emit(TokenKind kind, std::uint32_t size = 1) {
    add(kind, size);
    return true;
  }

  bool comment(TokenKind kind) {
    while (onLine()) ++at_;
    return emit(kind, 0);
  }

  bool sign(char c, char following) {
    const auto orWithEquals = [&](TokenKind alone, TokenKind with) {
      return following == '=' ? emit(with, 2) : emit(alone);
    };
    switch (c) {
      case '(': return emit(OpenParen);
      case ')': return emit(CloseParen);
      case '[': return emit(OpenBracket);
      case ']': return following == '-' && peek(2) == '>' ? emit(CloseGuard, 3) : emit(CloseBracket);
      case '{': return brace(true);
      case '}': return brace(false);
      case ',': return emit(Comma);
      case ';': return emit(Semicolon);
      case '^': return emit(Caret);
      case '|': return following != '|' && emit(Bar);
      case ':': return following == ':' ? emit(ColonColon, 2) : following != '=' && emit(Colon);
      case '.': return following == '.' ? emit(DotDot, 2) : emit(Dot);
      case '!': return orWithEquals(Bang, NotEqual);
      case '=': return following != '>' && orWithEquals(Assign, Equal);
      case '+': return orWithEquals(Plus, PlusAssign);
      case '*': return following != '*' && orWithEquals(Star, StarAssign);
      case '?':
        if (following == '?') return emit(QuestionQuestion, 2);
        return following == '.' ? emit(QuestionDot, 2) : emit(Question);
      case '-':
        if (following == '>') return emit(Arrow, 2);
        return following == '[' ? emit(OpenGuard, 2) : orWithEquals(Minus, MinusAssign);
      case '/':
        if (following == '/') return comment(peek(2) == '/' && peek(3) != '/' ? DocComment : Comment);
        return following != '*' && orWithEquals(Slash, SlashAssign);
      case '<':
        if (following != '<') return following != '>' && orWithEquals(Less, LessEqual);
        inStereotype_ = true;
        return emit(OpenStereotype, 2);
      case '>':
        if (following != '>' || !inStereotype_) return orWithEquals(Greater, GreaterEqual);
        inStereotype_ = false;
        return emit(CloseStereotype, 2);
      default: return false;
    }
  }

  bool foreignQuotes(std::string_view open, std::string_view close) {
    if (!text_.substr(at_).starts_with(open)) return false;
    const std::uint32_t inside = at_ += open.size();
    while (onLine() && peek() != '"' && !text_.substr(at_).starts_with(close)) ++at_;
    const std::string_view content = text_.substr(inside, at_ - inside);
    if (onLine()) at_ += peek() == '"' ? 1 : close.size();
    fault("a text goes between straight double quotes, as in \"oak\"", fmt::format("\"{}\"", content));
    return true;
  }

  void foreign() {
    const std::string_view rest = text_.substr(at_);
    for (const auto& [theirs, ours] : kForeignSigns) {
      if (!rest.starts_with(theirs)) continue;
      add(Invalid, theirs.size());
      if (theirs == "=>") return fault("Muster writes `>=` for at least, and `->` for an arrow, rather than `=>`");
      return fault(fmt::format("Muster writes `{}` rather than `{}`", ours, theirs), std::string(ours));
    }
    if (rest.starts_with("/*")) {
      at_ += std::min(rest.find("*/", 2), rest.size() - 2) + 2;
      fault("each line of a comment starts with `//`");
    } else if (rest.starts_with('#')) {
      ++at_;
      fault("a comment starts with `//`; a colour goes in quotes, as in \"#2e7d32\"", "//");
      while (onLine()) ++at_;
    } else if (!foreignQuotes("'", "'") && !foreignQuotes("“", "”") && !foreignQuotes("‘", "’")) {
      const Character character = decode(rest);
      at_ += character.size;
      const bool visible = utf8proc_charwidth(character.code) > 0;
      fault(visible ? fmt::format("`{}` has no meaning here", rest.substr(0, character.size))
                    : fmt::format("there is an invisible character here, U+{:04X}; delete it", character.code),
            "");
    }
    add(Invalid);
  }

  std::string_view text_;
  std::uint32_t at_ = 0;
  std::uint32_t begin_ = 0;
  bool inStereotype_ = false;
  std::vector<int> interpolations_;  ///< For each open one, the braces open inside it.
  Lexed result_;
};

}  // namespace

Lexed lex(std::string_view text, std::span<const Span> parts) { return Lexer().run(text, parts); }

Lexed lex(std::string_view text) {
  const Span all{0, std::uint32_t(text.size())};
  return lex(text, {&all, 1});
}

Span firstTokenOf(const Tree& tree, const Node& node) {
  constexpr std::uint32_t kLongestWord = 100;
  const Span head{node.begin, std::min(node.end, node.begin + kLongestWord)};
  return {node.begin, lex(tree.source.text, {&head, 1}).tokens.front().end};
}

std::size_t tokenFrom(std::span<const Token> tokens, std::uint32_t offset) {
  return std::size_t(std::ranges::lower_bound(tokens, offset, {}, &Token::begin) - tokens.begin());
}

std::size_t codeFrom(std::span<const Token> tokens, std::uint32_t offset) {
  std::size_t place = tokenFrom(tokens, offset);
  while (isLayout(tokens[place].kind)) ++place;
  return place;
}

std::size_t documentationStart(std::span<const Token> tokens, std::size_t place) {
  std::size_t start = place;
  for (; place >= 2 && tokens[place - 1].kind == Newline && isComment(tokens[place - 2].kind); place -= 2) {
    if (place > 2 && tokens[place - 3].kind != Newline) break;  // That comment follows code on its line.
    if (tokens[place - 2].kind == DocComment) start = place - 2;
  }
  return start;
}

bool carriesOn(TokenKind kind, std::string_view text) {
  return kind == Comma || kind == OpenParen || kind == OpenBracket || kind == Bar || kind == QuestionQuestion ||
         (kind >= Plus && kind != Greater) || text == "and" || text == "or";
}

std::string composed(std::string_view name) {
  std::uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const std::uint8_t*>(name.data()), name.size(), &mapped,
                                 utf8proc_option_t(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<std::uint8_t, decltype(&std::free)> owner(mapped, std::free);
  return size < 0 ? std::string(name) : std::string(reinterpret_cast<const char*>(mapped), size);
}

bool isReserved(std::string_view word) {
  const auto among = [&](const auto&... words) { return ((word == std::string_view(words, sizeof words - 1)) || ...); };
  switch (word.size()) {
    case 2: return among("as", "if", "in", "is", "or");
    case 3: return among("and", "div", "for", "has", "let", "mod", "not", "var");
    case 4: return among("else", "here", "none", "self", "then", "true");
    case 5: return among("break", "false", "super", "where", "while", "world");
    case 6: return among("create", "return", "within");
    default: return word == "continue";
  }
}

bool isName(std::string_view text) {
  const Lexed lexed = lex(text);
  const Token& first = lexed.tokens.front();
  return first.kind == Word && first.end - first.begin == text.size() && !lexed.encoding && !isReserved(text);
}

}  // namespace muster::syntax

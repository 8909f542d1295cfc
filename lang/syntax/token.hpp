// Tokens. Every byte of a file is in exactly one token, or is blank space between two: spaces, tabs and their
// Unicode relatives, and a byte-order mark.
#pragma once

#include <cstdint>
#include <string_view>

namespace muster::syntax {

enum class TokenKind : std::uint8_t {
  End,      ///< Empty, and always last.
  Newline,  ///< One LF, CR LF or CR.
  Comment,  ///< From `//` up to the line end.
  DocComment,
  Invalid,
  Word,  ///< A name or a keyword: only its place in the tree says which.
  Integer,
  Real,
  Date,
  Text,        ///< "whole"
  TextHead,    ///< "up to {
  TextMiddle,  ///< } between {
  TextTail,    ///< } the rest"
  OpenParen,
  CloseParen,
  OpenBracket,
  CloseBracket,
  OpenBrace,
  CloseBrace,
  OpenGuard,        ///< -[
  CloseGuard,       ///< ]->
  OpenStereotype,   ///< <<
  CloseStereotype,  ///< >>, only after a << on its line. The end of `list<list<int>>` is two Greater.
  Arrow,
  Comma,
  Semicolon,
  Colon,
  ColonColon,
  Dot,
  DotDot,
  Question,
  QuestionDot,
  QuestionQuestion,
  Bang,
  Bar,
  Plus,
  Minus,
  Star,
  Slash,
  Caret,
  Assign,
  PlusAssign,
  MinusAssign,
  StarAssign,
  SlashAssign,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
};

struct Token {
  TokenKind kind = TokenKind::End;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// True of the words that cannot name anything, such as `if`, `and` and `self`.
bool isReserved(std::string_view word);

/// True of `step`, `day`, `years` and the like.
bool isTimeUnit(std::string_view word);

/// True when the text is one word that is not reserved.
bool isName(std::string_view text);

}  // namespace muster::syntax

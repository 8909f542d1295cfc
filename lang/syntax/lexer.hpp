// Cuts text into tokens. What cannot be read still becomes a token, with a fault beside it.
#pragma once

#include <optional>
#include <string>

#include "lang/syntax/tree.hpp"

namespace muster::syntax {

struct LexicalFault {
  Span span;
  std::string message;
  std::optional<std::string> replacement;
};

struct Lexed {
  std::vector<Token> tokens;
  std::vector<LexicalFault> faults;      ///< In order.
  std::optional<LexicalFault> encoding;  ///< The first bytes that are not UTF-8.
  std::optional<LexicalFault> conflict;  ///< The first line that version control has left from a merge.
  std::int64_t unclosedBraces = 0;       ///< Negative when more close than open.
  bool ascii = true;
};

Lexed lex(std::string_view text);

/// Of only these stretches of whole lines.
Lexed lex(std::string_view text, std::span<const Span> parts);

/// The token with which a node begins. It reads only that much, so a tree need not have its tokens at hand.
Span firstTokenOf(const Tree& tree, const Node& node);

/// The place of the first token that begins at or after an offset.
std::size_t tokenFrom(std::span<const Token> tokens, std::uint32_t offset);

/// The place of the first token from an offset on that is neither a comment nor a line end.
std::size_t codeFrom(std::span<const Token> tokens, std::uint32_t offset);

/// The place of the first `///` line among the comments right above a token, or that of the token if there is none.
std::size_t documentationStart(std::span<const Token> tokens, std::size_t place);

inline bool isComment(TokenKind kind) { return kind == TokenKind::Comment || kind == TokenKind::DocComment; }
inline bool isLayout(TokenKind kind) { return kind == TokenKind::Newline || isComment(kind); }

/// True when a line that ends with this token goes on in the next.
bool carriesOn(TokenKind kind, std::string_view text);

/// The name in Unicode's composed form, so that an accent matches however it was typed.
std::string composed(std::string_view name);

}  // namespace muster::syntax

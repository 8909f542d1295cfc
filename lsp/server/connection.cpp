#include "lsp/server/connection.hpp"

#include <cerrno>
#include <csignal>

#include "lang/base/text.hpp"
#include "lsp/server/session.hpp"

namespace muster::lsp {
namespace {

/// Copying and printing JSON recurse, so depth is limited before it is parsed.
bool nestsTooDeeply(std::string_view body) {
  constexpr int kDeepest = 128;
  int depth = 0;
  bool quoted = false;
  for (std::size_t place = 0; place < body.size() && depth <= kDeepest; ++place) {
    const char letter = body[place];
    if (letter == '\\') ++place;
    if (letter == '"') quoted = !quoted;
    if (!quoted) depth += int(letter == '[' || letter == '{') - int(letter == ']' || letter == '}');
  }
  return depth > kDeepest;
}

/// Editors can hold half a surrogate pair, or bytes that are not UTF-8. Each becomes one replacement character, so
/// that the edit is not lost and later positions still agree.
std::string withValidUnicode(std::string_view body) {
  const auto escapesSurrogate = [&](std::size_t place, std::string_view thirdDigits) {
    return place + 6 <= body.size() && body.substr(place, 2) == "\\u" && (body[place + 2] | ' ') == 'd' &&
           thirdDigits.contains(body[place + 3]);
  };
  std::string valid;
  for (std::size_t place = 0; place < body.size();) {
    const std::size_t begin = place;
    bool broken = false;
    if (escapesSurrogate(place, "89abAB") && escapesSurrogate(place + 6, "cdefCDEF")) {
      place += 12;
    } else if (escapesSurrogate(place, "89abcdefABCDEF")) {
      place += 6;
      broken = true;
    } else if (body[place] == '\\') {
      place += 2;
    } else {
      broken = nextCharacter(body, place) == kReplacementCharacter;
    }
    valid += broken ? "\\ufffd" : body.substr(begin, place - begin);
  }
  return valid;
}

Json parseMessage(std::string_view body) {
  if (nestsTooDeeply(body)) return Json::value_t::discarded;
  Json message = Json::parse(body, nullptr, false);
  return message.is_discarded() ? Json::parse(withValidUnicode(body), nullptr, false) : message;
}

/// Takes as long for a near miss as for a far one.
bool sameSecret(std::string_view secret, const Json& offered) {
  const std::string guess = offered.is_string() ? offered.get<std::string>() : "";
  unsigned difference = guess.size() == secret.size() ? 0 : 1;
  for (std::size_t place = 0; place < guess.size(); ++place)
    difference |= unsigned(guess[place] ^ secret[place % secret.size()]);
  return difference == 0;
}

bool exists(int process) { return process > 0 && (kill(process, 0) == 0 || errno == EPERM); }

}  // namespace

Connection::Connection(std::string secret, Send send)
    : secret_(std::move(secret)), session_(std::make_unique<Session>(std::move(send))) {}

Connection::~Connection() = default;

bool Connection::receive(std::string_view body) {
  Json message = parseMessage(body);
  const Json &id = field(message, "id"), &method = field(message, "method");
  const bool validId = id.is_null() || id.is_string() || id.is_number();
  if (!admitted()) {
    const Json& offered = field(field(field(message, "params"), "initializationOptions"), "secret");
    if (method != "initialize" || !sameSecret(secret_, offered)) {
      session_->fail(validId ? id : Json(), ErrorCode::InvalidRequest,
                     "this server needs its secret in `initializationOptions.secret`");
      return false;
    }
    secret_.clear();
  }
  // A client in another container names a process that cannot be seen from here.
  if (const Json& process = field(field(message, "params"), "processId");
      method == "initialize" && process.is_number_integer() && exists(process))
    client_ = process;
  if (message.is_discarded()) {
    refuse("a message is not JSON, or is nested too deeply");
  } else if (!method.is_string() || !validId) {
    const bool response = method.is_null() && (message.contains("result") || message.contains("error"));
    if (!response) session_->fail(validId ? id : Json(), ErrorCode::InvalidRequest, "a message is not a request");
  } else if (method == "exit") {
    return false;
  } else if (method == "$/cancelRequest" && id.is_null()) {
    session_->cancel(field(field(message, "params"), "id"));
  } else {
    session_->enqueue(std::move(message));
  }
  return true;
}

bool Connection::clientLives() const { return client_ == 0 || exists(client_); }

void Connection::refuse(std::string_view why) { session_->fail(nullptr, ErrorCode::ParseError, why); }

int Connection::finish() { return session_->finish(); }

}  // namespace muster::lsp

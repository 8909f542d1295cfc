#include "interp/data/spellings.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <vector>

#include "lang/base/value_text.hpp"

namespace muster::data {
namespace {

using Words = std::initializer_list<std::string_view>;

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool isLetter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }
char small(char letter) { return isLetter(letter) ? char(letter | 0x20) : letter; }
bool isAscii(char letter) { return static_cast<unsigned char>(letter) < 0x80; }

bool sameWord(std::string_view a, std::string_view b) { return std::ranges::equal(a, b, {}, small, small); }

bool among(std::string_view text, Words words) {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) { return sameWord(text, word); });
}

std::string mapped(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), text.size(), &bytes,
                                 utf8proc_option_t(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  std::string result(size < 0 ? text : std::string_view(reinterpret_cast<char*>(bytes), size));
  std::free(bytes);
  return result;
}

/// Takes the first of these that the text starts with.
bool take(std::string_view& text, Words starts) {
  for (const std::string_view start : starts) {
    if (!text.starts_with(start)) continue;
    text.remove_prefix(start.size());
    return true;
  }
  return false;
}

std::string_view takeWhile(std::string_view& text, bool (*test)(char)) {
  const std::string_view taken(text.begin(), std::find_if_not(text.begin(), text.end(), test));
  text.remove_prefix(taken.size());
  return taken;
}

int valueOf(std::string_view digits) {
  int value = 0;
  for (const char digit : digits.substr(0, 9)) value = value * 10 + (digit - '0');
  return value;
}

/// From 1, or 0 for any other word.
int monthNamed(std::string_view word) {
  static constexpr std::string_view kMonths[] = {"january", "february", "march",     "april",   "may",      "june",
                                                 "july",    "august",   "september", "october", "november", "december"};
  for (int month = 0; month < 12 && word.size() >= 3; ++month) {
    if (sameWord(word, kMonths[month].substr(0, word.size()))) return month + 1;
  }
  return 0;
}

bool namesWeekday(std::string_view word) {
  return among(word, {"mon", "tue", "wed", "thu", "fri", "sat", "sun", "monday", "tuesday", "wednesday", "thursday",
                      "friday", "saturday", "sunday"});
}

int fullYear(std::string_view digits) {
  if (digits.size() == 4) return valueOf(digits);
  if (digits.size() != 2) return -1;
  return valueOf(digits) + (valueOf(digits) < 69 ? 2000 : 1900);  // The rule of POSIX.
}

bool readDay(std::string_view text, First first, CalendarTime& time) {
  const bool points = text.contains('.');
  std::vector<std::string_view> numbers;
  int month = 0;
  while (!text.empty()) {
    if (isDigit(text[0])) {
      numbers.push_back(takeWhile(text, isDigit));
      take(text, {"st", "nd", "rd", "th"});
    } else if (isLetter(text[0])) {
      const std::string_view word = takeWhile(text, isLetter);
      if (namesWeekday(word)) continue;
      if (month != 0 || (month = monthNamed(word)) == 0) return false;
    } else if (!take(text, {" ", "-", "/", ".", ",", "\u00A0"})) {
      return false;
    }
  }
  const auto set = [&](std::string_view year, int monthNumber, std::string_view day) {
    time.year = fullYear(year);
    time.month = monthNumber;
    time.day = valueOf(day);
    return day.size() <= 2;
  };
  if (numbers.empty()) return false;
  const bool yearFirst = numbers[0].size() == 4;
  if (month != 0) {
    if (numbers.size() == 1) return yearFirst && set(numbers[0], month, "1");
    return numbers.size() == 2 && set(numbers[yearFirst ? 0 : 1], month, numbers[yearFirst ? 1 : 0]);
  }
  if (numbers.size() == 1 && numbers[0].size() == 8) {
    return set(numbers[0].substr(0, 4), valueOf(numbers[0].substr(4, 2)), numbers[0].substr(6));
  }
  // A lone number is taken for a year only where it cannot be a spreadsheet's count of days in this century.
  if (numbers.size() == 1) return yearFirst && valueOf(numbers[0]) < 3000 && set(numbers[0], 1, "1");
  if (numbers.size() == 2) return yearFirst && !points && set(numbers[0], valueOf(numbers[1]), "1");
  if (numbers.size() != 3) return false;
  if (yearFirst || first == First::Year) return set(numbers[0], valueOf(numbers[1]), numbers[2]);
  const int day = first == First::Day || points ? 0 : 1;
  return set(numbers[2], valueOf(numbers[1 - day]), numbers[day]);
}

bool readTimeOfDay(std::string_view text, CalendarTime& time, Moment& moment) {
  const auto skipSpaces = [&] {
    while (take(text, {" ", "\u00A0", "\u202F"})) {
    }
  };
  const auto twoDigits = [&](int& value) {
    if (text.size() < 2 || !isDigit(text[0]) || !isDigit(text[1])) return false;
    value = valueOf(text.substr(0, 2));
    text.remove_prefix(2);
    return true;
  };
  time.hour = valueOf(takeWhile(text, isDigit));
  if (!take(text, {":"}) || !twoDigits(time.minute)) return false;
  if (take(text, {":"}) && !twoDigits(time.second)) return false;
  if (take(text, {".", ","}) && takeWhile(text, isDigit) >= "5") moment.date = 1;
  skipSpaces();
  const bool afternoon = take(text, {"PM", "pm", "p.m."});
  if (afternoon || take(text, {"AM", "am", "a.m."})) {
    if (time.hour > 12) return false;
    time.hour = time.hour % 12 + (afternoon ? 12 : 0);
  }
  skipSpaces();
  if (take(text, {"Z", "UTC", "GMT"})) moment.offset = 0;
  const int sign = take(text, {"+"}) ? 1 : take(text, {"-"}) ? -1 : 0;
  if (sign != 0) {
    int hours = 0, minutes = 0;
    if (!twoDigits(hours)) return false;
    take(text, {":"});
    twoDigits(minutes);
    moment.offset = sign * (hours * 3600 + minutes * 60);
  }
  return text.empty();
}

}  // namespace

std::string_view withoutPadding(std::string_view text) {
  const Words spaces = {" ", "\t", "\r", "\n", "\u00A0", "\u202F", "\u200B", "\u3000", "\uFEFF"};
  while (take(text, spaces)) {
  }
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view space : spaces) {
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string folded(std::string_view name) {
  std::string result;
  name = unpadded(name);
  constexpr int kFolding = UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
  for (const char letter : std::ranges::all_of(name, isAscii) ? std::string(name) : mapped(name, kFolding)) {
    const bool gap = std::string_view(" _-\t\r\n").find(letter) != std::string_view::npos;
    if (!gap || !result.ends_with('_')) result += gap ? '_' : small(letter);
  }
  return result;
}

std::string normalisedText(std::string_view text) {
  // As signed bytes, those outside ASCII lie below `\r` too.
  if (std::ranges::all_of(text, [](signed char letter) { return letter > '\r'; })) return std::string(text);
  const std::string result = mapped(text, 0);
  std::string lines;
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (result[i] != '\r' || result[i + 1] != '\n') lines += result[i] == '\r' ? '\n' : result[i];
  }
  return lines;
}

bool marksMissing(std::string_view text) {
  return text == "NA" || text == "NaN" || text == "nan" || among(text, {"N/A", "#N/A", "null", "<NA>"});
}

bool marksTotal(std::string_view text) {
  if (text.ends_with(':')) text.remove_suffix(1);
  return among(text, {"total", "totals", "grand total", "sum", "summe", "gesamt", "gesamtergebnis", "gesamtsumme",
                      "totale", "totaal", "eindtotaal", "totaux", "somme", "suma", "soma", "somma"});
}

bool startsLikeTotal(std::string_view text) { return marksTotal(text) || marksTotal(text.substr(0, text.find(' '))); }

std::optional<bool> readBool(std::string_view text) {
  if (among(text, {"true", "yes", "1", "t", "y", "vrai", "wahr", "verdadero", "verdadeiro", "vero", "waar"}))
    return true;
  if (among(text, {"false", "no", "0", "f", "n", "faux", "falsch", "falso", "onwaar"})) return false;
  return std::nullopt;
}

std::optional<std::string> plainNumber(std::string_view text, char decimalMark) {
  std::string number;
  if (take(text, {"-", "\u2212"})) {
    number = "-";
  } else {
    take(text, {"+"});
  }
  const std::string_view lead = takeWhile(text, isDigit);
  number += lead;
  if (!lead.empty() && lead.size() <= 3 && lead[0] != '0') {
    while (take(text, {decimalMark == '.' ? "," : ".", " ", "'", "\u2019", "\u00A0", "\u202F", "\u2009"})) {
      const std::string_view group = takeWhile(text, isDigit);
      if (group.size() != 3) return std::nullopt;
      number += group;
    }
  }
  const std::string_view fraction = take(text, {{&decimalMark, 1}}) ? takeWhile(text, isDigit) : "";
  if (lead.empty() && fraction.empty()) return std::nullopt;
  if (!fraction.empty()) (number += '.') += fraction;
  if (take(text, {"e", "E"})) {
    number += take(text, {"-", "\u2212"}) ? "e-" : (take(text, {"+"}), "e");
    if (text.empty() || !isDigit(text[0])) return std::nullopt;
    number += takeWhile(text, isDigit);
  }
  if (!text.empty()) return std::nullopt;
  return number;
}

std::optional<Moment> readDate(std::string_view text, First first) {
  if (const auto date = parseIsoDate(text)) return Moment{*date};
  CalendarTime time;
  Moment moment;
  if (std::size_t hour = text.find(':'); hour != std::string_view::npos) {
    while (hour > 0 && isDigit(text[hour - 1])) --hour;
    if (!readTimeOfDay(text.substr(hour), time, moment)) return std::nullopt;
    text = text.substr(0, hour);
    if (text.ends_with('T')) text.remove_suffix(1);
  }
  const auto date = readDay(text, first, time) ? fromCalendar(time) : std::nullopt;
  if (!date) return std::nullopt;
  moment.date += *date;
  return moment;
}

}  // namespace muster::data

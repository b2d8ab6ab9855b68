#include "commands/sed/substitute.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/huge_pages.h"
#include "base/regex/escapes.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::commands::sed {

using Kind = Piece::Kind;

void ParseReplacement(std::string_view text, Substitution& substitution) {
  std::vector<Piece>& pieces = substitution.pieces;
  const auto add_byte = [&](char byte) {
    if (pieces.empty() || pieces.back().kind != Kind::kText) pieces.emplace_back();
    pieces.back().text += byte;
  };
  while (!text.empty()) {
    const bool escaped = text.starts_with('\\') && text.size() > 1;
    if (escaped) text.remove_prefix(1);
    if (const std::optional<char> byte = escaped ? regex::TakeSedEscape(text) : std::nullopt) {
      add_byte(*byte);
      continue;
    }
    const char next = text.front();
    text.remove_prefix(1);
    if (escaped ? IsDigit(next) : next == '&') {
      pieces.push_back({.kind = Kind::kGroup, .group = escaped ? next - std::size_t{'0'} : 0});
      substitution.highest_group = std::max(substitution.highest_group, pieces.back().group);
    } else if (escaped && std::string_view("LUElu").contains(next)) {
      pieces.push_back({.kind = Kind::kCase, .letter = next});
    } else {
      add_byte(next);
    }
  }
}

void MakeByteTable(Statement& statement, bool byte_locale) {
  std::string table(256, '\0');
  std::iota(table.begin(), table.end(), 0);
  for (const auto& [from, to] : statement.translations) {
    if (!byte_locale && (!IsAscii(from) || to.size() > 1)) return;
    char& entry = table[static_cast<unsigned char>(from.front())];
    if (entry == from.front()) entry = to.front();
  }
  statement.byte_table = std::move(table);
}

std::size_t Editor::CharacterSize(std::string_view text) const {
  return byte_locale_ || text.empty() ? 1 : DecodeRune(text).size;
}

bool Editor::SearchParts(const Regex& regex, std::string_view text, std::size_t from) {
  const auto part_at = [text](std::size_t begin) {
    return RegexSpan{begin, std::min(text.find('\0', begin), text.size())};
  };
  if (from == 0) part_ = part_at(0);
  while (!regex.Search(part_.In(text), from - std::min(from, part_.begin), groups_)) {
    if (part_.end == text.size()) return false;
    CheckBudget();
    part_ = part_at(part_.end + 1);
  }
  for (RegexSpan& group : groups_) {
    if (group.matched()) group = {part_.begin + group.begin, part_.begin + group.end};
  }
  return true;
}

bool Editor::Search(const Substitution& substitution, const FlaggedRegex& regex,
                    std::string_view text, std::size_t from) {
  if (regex.is_per_part) return SearchParts(regex, text, from);
  if (substitution.highest_group > 0) return regex.Search(text, from, groups_);
  const std::optional<RegexSpan> match = regex.Search(text, from);
  if (match) groups_.front() = {match->begin, match->end};
  return match.has_value();
}

bool Editor::Substitute(const Substitution& substitution, const FlaggedRegex& regex,
                        std::string& text) {
  const std::string_view view = text;
  result_.clear();
  bool replaced = false;
  std::uint64_t count = 0;
  std::size_t copied = 0;
  std::size_t previous_end = RegexSpan::kUnset;
  for (std::size_t from = 0; Search(substitution, regex, view, from);) {
    const RegexSpan match = groups_.front();
    from = match.end + (match.empty() ? CharacterSize(view.substr(match.end)) : 0);
    if (std::exchange(previous_end, match.end) == match.end) continue;
    if (++count % 64 == 0) CheckBudget();
    if (count < substitution.occurrence) continue;
    ReserveIfLong(result_, view.size() + view.size() / 8);
    result_ += view.substr(copied, match.begin - copied);
    AppendReplacement(substitution, view);
    copied = match.end;
    replaced = true;
    if (!substitution.global) break;
  }
  if (!replaced) return false;
  result_ += view.substr(copied);
  text.swap(result_);
  return true;
}

void Editor::AppendReplacement(const Substitution& substitution, std::string_view text) {
  char rest_case = 'E';
  char first_case = 0;
  for (const Piece& piece : substitution.pieces) {
    if (piece.kind == Kind::kCase) {
      first_case = piece.letter == 'l' || piece.letter == 'u' ? piece.letter : '\0';
      if (first_case == 0) rest_case = piece.letter;
      continue;
    }
    if (piece.group >= groups_.size()) continue;  // Only an empty expression can lack the group.
    const std::string_view part =
        piece.kind == Kind::kText ? piece.text : groups_[piece.group].In(text);
    if (part.empty()) continue;
    if (result_.size() + part.size() > charge_.bytes()) charge_.Set(result_.size() + part.size());
    if (first_case == 0 && rest_case == 'E') {
      result_ += part;
    } else {
      AppendCased(part, std::exchange(first_case, 0), rest_case);
    }
  }
}

void Editor::AppendCased(std::string_view text, char first_case, char rest_case) {
  for (char wanted = first_case != 0 ? first_case : rest_case; !text.empty(); wanted = rest_case) {
    const Rune rune = DecodeRune(text);
    if (wanted == 'E' || !rune.valid || (byte_locale_ && rune.size > 1)) {
      result_ += text.substr(0, rune.size);
    } else {
      AppendRune(result_, wanted == 'U' || wanted == 'u' ? ToUpper(rune.code) : ToLower(rune.code));
    }
    text.remove_prefix(rune.size);
  }
}

void Editor::Translate(const Statement& statement, std::string& text) {
  if (!statement.byte_table.empty()) {
    const char* const table = statement.byte_table.data();
    for (char& byte : text) byte = table[static_cast<unsigned char>(byte)];
    return;
  }
  result_.clear();
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view character = rest.substr(0, CharacterSize(rest));
    const auto pair = std::ranges::find_if(statement.translations, [&](const auto& known) {
      return known.first.front() == character.front() && known.first == character;
    });
    result_ += pair == statement.translations.end() ? character : pair->second;
    rest.remove_prefix(character.size());
    if (result_.size() % 4096 < 4) CheckBudget();
  }
  text.swap(result_);
}

}  // namespace shunt::commands::sed

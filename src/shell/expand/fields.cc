#include "shell/expand/fields.h"

#include <algorithm>
#include <bitset>

#include "base/huge_pages.h"
#include "base/text/pattern.h"
#include "base/text/scan.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "shell/errors.h"
#include "shell/expand/glob.h"
#include "shell/shell.h"
#include "shell/variables/access.h"
#include "shell/variables/plain_text.h"

namespace shunt::shell {
namespace {

constexpr syntax::Name kIfs = "IFS";

bool MayStartGlob(char c) {
  return c == '*' || c == '?' || c == '[' || c == '\\' || c == '+' || c == '@' || c == '!';
}

void AppendEscaped(std::string& out, std::string_view text, std::string_view special) {
  for (const char c : text) {
    if (special.contains(c)) out += '\\';
    out += c;
  }
}

}  // namespace

std::string_view Separators(Shell& shell) {
  if (const Text* text = FindPlainText(shell, kIfs)) return text->view();
  const Place place = Locate(shell, kIfs);
  return Read(Inspect(shell, place), place).value_or(kUsualSeparators);
}

std::string FirstSeparator(Shell& shell) {
  const std::string_view separators = Separators(shell);
  return std::string(separators.substr(0, RuneOffset(separators, 1)));
}

bool MayGlob(std::string_view text) {
  // Each of these searches takes many bytes at a time.
  return std::ranges::any_of(std::string_view("*?[\\("), [&](char c) { return text.contains(c); });
}

bool IsOneField(Shell& shell, std::string_view text) {
  const std::string_view separators = Separators(shell);
  // Usually they are all blanks, which need no search.
  const bool are_blanks = std::ranges::all_of(separators, [](unsigned char c) { return c <= ' '; });
  return !text.empty() && std::ranges::none_of(text, [&](char c) {
    return MayStartGlob(c) ||
           (are_blanks ? static_cast<unsigned char>(c) <= ' ' : separators.contains(c));
  });
}

void Fields::Append(std::string_view text) {
  charge_.Add(text.size());
  text_ += text;
  is_started_ = true;
}

void Fields::AddQuoted(std::string_view text) {
  if (text.empty()) return;
  if (reader_ == Reader::kNone) {
    if (!pattern_.empty()) AppendGlobEscaped(pattern_, text);
    return Append(text);
  }
  charge_.Add(2 * text.size());
  if (reader_ == Reader::kPattern) return AppendGlobEscaped(text_, text);
  AppendEscaped(text_, text, reader_ == Reader::kRegex ? "\\.[]()*+?{}|^$" : "\\&");
}

void Fields::AddLiteral(std::string_view text) {
  if (text.empty()) return;
  if (!pattern_.empty()) {
    pattern_ += text;
  } else if (splits() && !shell_.options.noglob && std::ranges::any_of(text, MayStartGlob)) {
    RequireMemory(2 * (text_.size() + text.size()));
    AppendGlobEscaped(pattern_, text_);
    pattern_ += text;
  }
  Append(text);
}

void Fields::AddUnquoted(std::string_view text) {
  if (!splits()) return AddLiteral(text);
  // Globbing a finished field cannot change IFS, but it can compute a special variable.
  const std::string separators(Separators(shell_));
  std::bitset<256> is_first_byte;
  for (const unsigned char byte : separators) is_first_byte[byte] = true;
  constexpr size_t kLongText = 16 << 10;
  constexpr size_t kMostReserved = 256 << 10;
  if (text.size() > kLongText && fields_->size() < kLongText)
    ReserveToFill(*fields_, fields_->size() + std::min(CountByte(text, '\n') + 1, kMostReserved));
  size_t start = 0;
  for (size_t next = 0; next < text.size();) {
    const auto first = static_cast<unsigned char>(text[next]);
    const size_t size = first < 0x80 ? 1 : DecodeRune(text.substr(next)).size;
    if (is_first_byte[first] && (size == 1 || separators.contains(text.substr(next, size)))) {
      const std::string_view piece = text.substr(start, next - start);
      if (!is_started_ && !piece.empty() && std::ranges::none_of(piece, MayStartGlob)) {
        AddField(std::string(piece));
        follows_blank_ = IsSpace(text[next]);
      } else {
        AddLiteral(piece);
        AddSeparator(IsSpace(text[next]));
      }
      start = next + size;
    }
    next += size;
  }
  AddLiteral(text.substr(start));
}

void Fields::AddSeparator(bool is_blank) {
  const bool ends_field = is_started_ || (!is_blank && !follows_blank_);
  const bool follows_blank = is_blank && (is_started_ || follows_blank_);
  is_started_ = ends_field;
  EndField();
  follows_blank_ = follows_blank;
}

void Fields::EndField() {
  follows_blank_ = false;
  if (!is_started_) return;
  is_started_ = false;
  if (pattern_.empty() || !Glob()) {
    charge_.Add(2 * sizeof(std::string));
    fields_->push_back(std::move(text_));
  }
  text_.clear();
  pattern_.clear();
}

void Fields::AddField(std::string field) {
  charge_.Add(2 * sizeof(std::string) + field.size());
  fields_->push_back(std::move(field));
}

void Fields::AddFields(std::vector<std::string> fields) {
  for (const std::string& field : fields) charge_.Add(2 * sizeof(std::string) + field.size());
  if (fields_->empty()) return fields_->swap(fields);
  fields_->insert(fields_->end(), std::move_iterator(fields.begin()),
                  std::move_iterator(fields.end()));
}

// Returns whether the matches, if any, stand in for the field.
bool Fields::Glob() {
  if (!HasGlobCharacters(pattern_, shell_.options.extglob)) return false;
  std::vector<std::string> paths = MatchPaths(shell_, pattern_);
  if (paths.empty() && shell_.options.failglob) AbortStatement(shell_, "no match: {}", text_);
  for (std::string& path : paths) AddField(std::move(path));
  return !paths.empty() || shell_.options.nullglob;
}

}  // namespace shunt::shell

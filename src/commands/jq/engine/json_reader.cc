#include "commands/jq/engine/json_reader.h"

#include "base/text/unicode.h"
#include "commands/jq/engine/numbers.h"
#include "commands/jq/engine/strings.h"

namespace shunt::commands::jq {
namespace {

bool IsJsonSpace(char c) { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r'); }

void SkipSpace(std::string_view& text) {
  while (!text.empty() && IsJsonSpace(text[0])) text.remove_prefix(1);
}

bool TakeWord(std::string_view& text, std::string_view word) {
  const bool is_there = text.starts_with(word);
  text.remove_prefix(is_there ? word.size() : 0);
  return is_there;
}

Json TakeString(Pool& pool, std::string_view& text) {
  Require(TakeWord(text, "\""));
  const std::string_view content = TakeStringContent(pool, text);
  Require(TakeWord(text, "\""));
  return Json::String(content);
}

}  // namespace

void JsonReader::Open(bool is_object) {
  if (is_idle()) parts_ = Values(pool_, 64);
  Require(open_.size() < Json::kMostDepth);
  open_.push_back({parts_.size(), is_object});
  expects_ = is_object ? Expects::kKeyOrEnd : Expects::kValueOrEnd;
}

Json JsonReader::Close() {
  const auto [start, is_object] = open_.back();
  open_.pop_back();
  const std::span<const Json> parts = parts_.items().subspan(start);
  parts_.Truncate(start);
  if (is_object) return Json::Object(pool_, parts);
  if (is_idle()) return Json::Array(parts);
  Values items(pool_, parts.size());
  items.Append(parts);
  return Json::Array(items.items());
}

Json JsonReader::TakeScalar(std::string_view& text) {
  if (text[0] == '"') return TakeString(pool_, text);
  const Json value = text[0] <= '9'            ? Json::Literal(TakeNumber(pool_, text))
                     : TakeWord(text, "true")  ? Json::Bool(true)
                     : TakeWord(text, "false") ? Json::Bool(false)
                                               : (Require(TakeWord(text, "null")), Json());
  // Inside a container, the next token is checked anyway.
  Require(!is_idle() || text.empty() || IsJsonSpace(text[0]));
  return value;
}

std::optional<Json> JsonReader::Next(std::string_view& all) {
  using enum Expects;
  std::string_view text = std::exchange(all, all.substr(all.size()));
  for (std::size_t steps = 1; SkipSpace(text), !text.empty(); ++steps) {
    if (steps % 1024 == 0) CheckBudget();
    if (expects_ == kCommaOrEnd && TakeWord(text, ",")) {
      expects_ = open_.back().is_object ? kKey : kValue;
      if (SkipSpace(text); text.empty()) break;
    }
    if (expects_ == kKey || (expects_ == kKeyOrEnd && text[0] != '}')) {
      parts_.Add(TakeString(pool_, text));
      expects_ = kColon;
      if (SkipSpace(text); text.empty()) break;
    }
    if (expects_ == kColon) {
      Require(TakeWord(text, ":"));
      expects_ = kValue;
      if (SkipSpace(text); text.empty()) break;
    }
    const bool is_value = expects_ == kValue || (expects_ == kValueOrEnd && text[0] != ']');
    if (is_value && (text[0] == '{' || text[0] == '[')) {
      Open(/*is_object=*/text[0] == '{');
      text.remove_prefix(1);
      continue;
    }
    Require(is_value || TakeWord(text, open_.back().is_object ? "}" : "]"));
    const Json value = is_value ? TakeScalar(text) : Close();
    if (is_idle()) {
      expects_ = kValue;
      all = text;
      return value;
    }
    parts_.Add(value);
    expects_ = kCommaOrEnd;
  }
  return std::nullopt;
}

std::optional<Json> InputReader::Next(std::string_view& text) {
  if (!is_raw_) return json_.Next(text);
  if (text.empty()) return std::nullopt;
  // libjq reads a longer line in pieces, which may part a character.
  constexpr std::size_t kReadAtOnce = 4000;
  const std::string_view line = text.substr(0, text.find('\n'));
  Require(!line.contains('\0') && (line.size() < kReadAtOnce ? IsValidUtf8(line) : IsAscii(line)));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return Json::String(line);
}

Json ReadJson(Pool& pool, std::string_view text) {
  const std::optional<Json> value = JsonReader(pool).Next(text);
  SkipSpace(text);
  Require(value && text.empty());
  return *value;
}

}  // namespace shunt::commands::jq

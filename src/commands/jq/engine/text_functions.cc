// The builtins that take or make a string.

#include "commands/jq/engine/builtins.h"
#include "commands/jq/engine/json_reader.h"
#include "commands/jq/engine/json_writer.h"
#include "commands/jq/engine/numbers.h"

namespace shunt::commands::jq {
namespace {

Json Type(Pool& /*pool*/, Json value, Json /*none*/) {
  constexpr std::string_view kNames[] = {"null",   "boolean", "boolean", "number",
                                         "string", "array",   "object"};
  return Json::String(kNames[std::to_underlying(value.kind())]);
}

Json ToJson(Pool& pool, Json value, Json /*none*/) {
  PoolText out(pool);
  JsonWriter{pool, out}.Write(value);
  return Json::String(out.view());
}

Json ToString(Pool& pool, Json value, Json none) {
  return value.is_string() ? value : ToJson(pool, value, none);
}

Json FromJson(Pool& pool, Json text, Json /*none*/) { return ReadJson(pool, text.text()); }

Json ToNumber(Pool& pool, Json value, Json /*none*/) {
  if (value.is_number()) return value;
  std::string_view rest = value.text();
  const std::string_view literal = TakeNumber(pool, rest);
  Require(rest.empty());
  return Json::Literal(literal);
}

template <char kFirst>
Json SwapCase(Pool& pool, Json text, Json /*none*/) {
  PoolText out(pool);
  out.Append(text.text());
  for (char& c : out.items()) c ^= c >= kFirst && c < kFirst + 26 ? 0x20 : 0;
  return Json::String(out.view());
}

Json StartsWith(Pool& /*pool*/, Json text, Json start) {
  return Json::Bool(text.text().starts_with(start.text()));
}

Json EndsWith(Pool& /*pool*/, Json text, Json end) {
  return Json::Bool(text.text().ends_with(end.text()));
}

Json TrimStart(Pool& /*pool*/, Json text, Json start) {
  const std::string_view whole = text.text();
  return whole.starts_with(start.text()) ? Json::String(whole.substr(start.text().size())) : text;
}

Json TrimEnd(Pool& /*pool*/, Json text, Json end) {
  std::string_view rest = text.text();
  if (rest.ends_with(end.text())) rest.remove_suffix(end.text().size());
  return Json::String(rest);
}

// `write_text` gets each string. A null stands for no text.
template <typename WriteText>
Json JoinScalars(Pool& pool, std::span<const Json> items, std::string_view separator,
                 WriteText write_text) {
  PoolText out(pool, 64);
  for (const Json& item : items) {
    Require(!item.is_container());
    if (&item != items.data()) out.Append(separator);
    if (item.is_string()) {
      write_text(out, item.text());
    } else if (!item.is_null()) {
      JsonWriter{pool, out}.Write(item);
    }
  }
  return Json::String(out.view());
}

Json Join(Pool& pool, Json items, Json separator) {
  return JoinScalars(pool, items.Elements(pool), separator.text(),
                     [](PoolText& out, std::string_view text) { out.Append(text); });
}

Json ToCsv(Pool& pool, Json row, Json /*none*/) {
  return JoinScalars(pool, row.items(), ",", [](PoolText& out, std::string_view text) {
    out.Add('"');
    for (const char c : text) {
      Require(c != '\0');
      if (c == '"') out.Add(c);
      out.Add(c);
    }
    out.Add('"');
  });
}

Json ToTsv(Pool& pool, Json row, Json /*none*/) {
  return JoinScalars(pool, row.items(), "\t", [](PoolText& out, std::string_view text) {
    for (const char c : text) {
      Require(c != '\0');
      const char letter = c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
      if (letter != c || c == '\\') out.Add('\\');
      out.Add(letter);
    }
  });
}

constexpr NamedFunction kTextFunctions[] = {
    {"type/0", Type},
    {"tojson/0", ToJson},
    {"tostring/0", ToString},
    {"fromjson/0", FromJson},
    {"tonumber/0", ToNumber},
    {"ascii_downcase/0", SwapCase<'A'>},
    {"ascii_upcase/0", SwapCase<'a'>},
    {"startswith/1", StartsWith},
    {"endswith/1", EndsWith},
    {"ltrimstr/1", TrimStart},
    {"rtrimstr/1", TrimEnd},
    {"split/1", SplitText},
    {"join/1", Join},
    {"@csv/0", ToCsv},
    {"@tsv/0", ToTsv},
};

}  // namespace

std::span<const NamedFunction> TextFunctions() { return kTextFunctions; }

Json SplitText(Pool& pool, Json text, Json separator) {
  std::string_view rest = text.text();
  const std::string_view mark = separator.text();
  Require(!mark.empty());
  Values pieces(pool);
  for (bool goes_on = !rest.empty(); goes_on;) {
    const std::size_t end = FindText(rest, mark);
    pieces.Add(Json::String(rest.substr(0, end)));
    goes_on = end != std::string_view::npos;
    if (goes_on) rest.remove_prefix(end + mark.size());
  }
  return Json::Array(pieces.items());
}

std::size_t FindText(std::string_view text, std::string_view part) {
  if (part.empty() || text.empty()) return text.find(part);
  const void* const found = memmem(text.data(), text.size(), part.data(), part.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : std::string_view::npos;
}

}  // namespace shunt::commands::jq

#include <algorithm>

#include "base/text/scan.h"
#include "base/text/unicode.h"
#include "commands/awk/fatal.h"
#include "commands/awk/machine.h"
#include "commands/awk/number.h"

namespace shunt::commands::awk {
namespace {

// For sub and gsub, where a backslash is special only before an ampersand or three others.
void AppendReplacement(Buffer& out, std::string_view rest, std::string_view matched) {
  while (!rest.empty()) {
    std::size_t taken = 1;
    if (rest.front() == '&') {
      out.Append(matched);
    } else if (rest.front() != '\\') {
      out.Put(rest.front());
    } else if (rest.starts_with(R"(\\\&)") || rest.starts_with(R"(\\\\)")) {
      out.Append(rest.substr(2, 2));
      taken = 4;
    } else if (rest.starts_with(R"(\\&)") || rest.starts_with(R"(\&)")) {
      out.Put(rest[1]);
      taken = 2;
    } else {
      out.Put('\\');
    }
    rest.remove_prefix(taken);
  }
}

void AppendGeneralReplacement(Buffer& out, std::string_view replacement, std::string_view text,
                              std::span<const RegexSpan> groups) {
  for (std::size_t i = 0; i < replacement.size(); ++i) {
    const bool escaped = replacement[i] == '\\' && i + 1 < replacement.size();
    const char byte = replacement[escaped ? ++i : i];
    if (escaped ? IsDigit(byte) : byte == '&') {
      const std::size_t group = escaped ? byte - '0' : 0;
      if (group < groups.size()) out.Append(groups[group].In(text));
    } else {
      out.Put(byte);
    }
  }
}

// What lies between the fields. Before the first and after the last, only some splitters have any.
void StoreSeparators(Array& array, std::string_view text, const Fields& fields,
                     Splitter::Mode mode) {
  array.Clear();
  for (std::size_t i = 0; i <= fields.count && !text.empty(); ++i) {
    const std::size_t begin = i == 0 ? 0 : fields.spans[i - 1].end;
    const std::size_t end = i == fields.count ? text.size() : fields.spans[i].begin;
    const bool is_outer = i == 0 || i == fields.count;
    if (is_outer && begin == end && mode != Splitter::Mode::kContent) continue;
    array.At(Key::Of(static_cast<std::int32_t>(i)))
        .SetText(array.heap(), text.substr(begin, end - begin), Value::Kind::kInput);
  }
}

}  // namespace

std::size_t Machine::Length(const Value& value) {
  if (value.IsArray()) return value.array().size();
  const std::string_view text = formatter_.Text(value);
  return formatter_.IsNarrow(value) ? text.size() : formatter_.Length(text);
}

std::string_view Machine::Substring(Arguments arguments) {
  std::string_view text = formatter_.Text(*arguments[0]);
  const bool narrow = formatter_.IsNarrow(*arguments[0]);
  const auto offset = [&](std::int64_t count) {
    return narrow ? std::min<std::size_t>(count, text.size()) : formatter_.Offset(text, count);
  };
  text.remove_prefix(offset(std::max<std::int64_t>(ToInteger(arguments[1]->ToNumber()), 1) - 1));
  if (arguments.size() < 3) return text;
  return text.substr(0, offset(std::max<std::int64_t>(ToInteger(arguments[2]->ToNumber()), 0)));
}

std::size_t Machine::Index(Arguments arguments) {
  const auto find = [this](std::string_view text, std::string_view wanted) -> std::size_t {
    const void* const found = memmem(text.data(), text.size(), wanted.data(), wanted.size());
    if (found == nullptr) return 0;
    return formatter_.Length({text.data(), static_cast<const char*>(found)}) + 1;
  };
  const std::string_view text = formatter_.Text(*arguments[0]);
  const std::string_view wanted = formatter_.Text(*arguments[1]);
  return ignore_case_ ? find(ToLower(text), ToLower(wanted)) : find(text, wanted);
}

std::string_view Machine::ChangeCase(const Value& value, bool upper) {
  const std::string_view text = formatter_.Text(value);
  text_.Clear();
  if (formatter_.IsNarrow(value)) {
    const char first = upper ? 'a' : 'A';
    std::ranges::transform(text, text_.Extend(text.size()), [first](char byte) {
      return static_cast<char>(byte >= first && byte < first + 26 ? byte ^ 0x20 : byte);
    });
  } else {
    text_.Append(upper ? ToUpper(text) : ToLower(text));
  }
  return text_.view();
}

double Machine::Match(Arguments arguments) {
  const Value subject = *arguments[0];  // It may be RSTART itself.
  const std::string_view text = formatter_.Text(subject);
  const Regex& regex = RegexOf(*arguments[1]);
  std::optional<RegexSpan> match;
  if (arguments.size() < 3) {
    match = regex.Search(text);
  } else {
    Array& array = ArrayArgument(Builtin::kMatch, arguments, 2);
    array.Clear();
    if (regex.Search(text, 0, groups_)) match = groups_.front();
    if (match) StoreGroups(array, text);
  }
  const auto length = [this](std::string_view part) {
    return static_cast<double>(formatter_.Length(part));
  };
  globals_[kRlength].SetNumber(match ? length(match->In(text)) : -1);
  globals_[kRstart].SetNumber(match ? length(text.substr(0, match->begin)) + 1 : 0);
  return globals_[kRstart].number();
}

void Machine::StoreGroups(Array& array, std::string_view text) {
  for (std::int32_t number = 0; number < std::ssize(groups_); ++number) {
    const RegexSpan group = groups_[number];
    if (!group.matched()) continue;
    array.At(Key::Of(number)).SetText(heap_, group.In(text), Kind::kInput);
    const auto describe = [&](std::string_view property, std::size_t value) {
      text_.Clear();
      formatter_.Append(text_, Value(number));
      formatter_.Append(text_, globals_[kSubsep]);
      text_.Append(property);
      array.At(Key::Of(text_.view())).SetNumber(static_cast<double>(value));
    };
    describe("start", formatter_.Length(text.substr(0, group.begin)) + 1);
    describe("length", formatter_.Length(group.In(text)));
  }
}

std::size_t Machine::Split(Builtin builtin, Arguments arguments) {
  const bool by_content = builtin == Builtin::kPatsplit;
  const Value& rule = arguments.size() > 2 ? *arguments[2] : globals_[by_content ? kFpat : kFs];
  const Splitter splitter =
      by_content ? Splitter{Splitter::Mode::kContent, 0, settings_.bytes, RegexOf(rule)}
      : settings_.csv && arguments.size() == 2 ? Splitter{Splitter::Mode::kCsv}
                                               : SplitterFor(rule);
  Array& array = ArrayArgument(builtin, arguments, 1);
  const std::string_view text = formatter_.Text(*arguments[0]);
  pieces_.Restart();
  splitter.Split(text, pieces_);
  Vector<Value>& list = array.MakeList(pieces_.count);
  std::string unquoted;
  for (std::size_t i = 0; i < pieces_.count; ++i) {
    const std::string_view piece = pieces_.spans[i].In(text);
    list[i].SetText(heap_,
                    splitter.mode == Splitter::Mode::kCsv ? UnquoteCsv(piece, unquoted) : piece,
                    Kind::kInput);
  }
  if (arguments.size() > 3) {
    Array& separators = ArrayArgument(builtin, arguments, 3);
    if (&separators == &array) {
      Fatal("{}: cannot use the same array for second and fourth args", SignatureOf(builtin).name);
    }
    StoreSeparators(separators, text, pieces_, splitter.mode);
  }
  return pieces_.count;
}

std::size_t Machine::Substitute(Arguments arguments, const Value& target, std::size_t which,
                                bool general) {
  const Regex& regex = RegexOf(*arguments[0]);
  const std::string_view replacement = formatter_.Text(*arguments[1]);
  const std::string_view text = formatter_.Text(target);
  const bool needs_groups = general && replacement.contains('\\');
  const auto search = [&](std::size_t from) {
    if (!needs_groups) return regex.Search(text, from);
    return regex.Search(text, from, groups_) ? std::optional(groups_.front()) : std::nullopt;
  };
  text_.Clear();
  std::size_t count = 0;
  std::size_t copied = 0;
  std::size_t last_end = text.npos;
  for (std::size_t from = 0; which == 0 || count < which;) {
    const std::optional<RegexSpan> match = search(from);
    if (!match) break;
    // An empty match right after another is none.
    if (match->end != last_end && ++count >= which) {
      text_.Append(text.substr(copied, match->begin - copied));
      copied = match->end;
      if (general) {
        AppendGeneralReplacement(
            text_, replacement, text,
            needs_groups ? std::span(groups_) : std::span<const RegexSpan>(&*match, 1));
      } else {
        AppendReplacement(text_, replacement, match->In(text));
      }
    }
    from = last_end = match->end;
    if (from == text.size()) break;
    if (match->empty()) from += formatter_.Offset(text.substr(from), 1);
    CheckBudget();
  }
  if (count > 0 || general) text_.Append(text.substr(copied));
  return count;
}

std::string_view Machine::GeneralSubstitute(Arguments arguments) {
  const std::string_view how = formatter_.Text(*arguments[2]);
  std::int64_t which = 0;
  if (how.empty() || FoldAscii(how.front()) != 'g') {
    which = ToInteger(arguments[2]->ToNumber());
    if (which < 1) Warn(fmt::format("gensub: third argument `{}' treated as 1", how));
    which = std::max<std::int64_t>(which, 1);
  }
  Substitute(arguments, *arguments[3], which, true);
  return text_.view();
}

}  // namespace shunt::commands::awk

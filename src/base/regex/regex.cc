#include "base/regex/regex.h"

#include <array>

#include "base/regex/matcher.h"
#include "base/regex/parser.h"

namespace shunt {
namespace {

struct Remembered {
  std::string pattern;
  RegexOptions options;
  std::optional<Regex> regex;
};

constexpr std::size_t kRememberedCount = 16;
constexpr std::size_t kMostRememberedSize = 1024;

// Engines compute offsets from the text's address, which an empty view may lack.
std::string_view WithAddress(std::string_view text) { return text.empty() ? "" : text; }

}  // namespace

Expected<Regex> Regex::Compile(std::string_view pattern, const RegexOptions& options) {
  thread_local std::array<Remembered, kRememberedCount> recent;
  thread_local std::size_t oldest = 0;
  for (const Remembered& known : recent) {
    if (known.regex && known.pattern == pattern && known.options == options) return *known.regex;
  }
  std::string text(pattern);
  Expected<Regex> regex = CompileAny({&text, 1}, options);
  if (regex && text.size() <= kMostRememberedSize && !regex->matcher_->is_large()) {
    recent[oldest++ % recent.size()] = {std::move(text), options, *regex};
  }
  return regex;
}

Expected<Regex> Regex::CompileAny(std::span<const std::string> patterns,
                                  const RegexOptions& options) {
  try {
    if (options.syntax == RegexSyntax::kPerl)
      return Regex(regex::MakePerlChoice(patterns, options));
    const std::shared_ptr<const regex::Matcher> list = regex::MakeListMatcher(patterns, options);
    return Regex(list != nullptr ? list : regex::MakePosixMatcher(regex::Parse(patterns, options)));
  } catch (regex::SyntaxError& error) {
    return Fail("{}", error.message);
  }
}

bool Regex::Contains(std::string_view text) const { return matcher_->Contains(WithAddress(text)); }

std::optional<RegexSpan> Regex::Search(std::string_view text, std::size_t from) const {
  return from > text.size() ? std::nullopt : matcher_->Search(WithAddress(text), from, nullptr);
}

bool Regex::Search(std::string_view text, std::size_t from, std::vector<RegexSpan>& groups) const {
  return from <= text.size() && matcher_->Search(WithAddress(text), from, &groups);
}

std::optional<RegexSpan> Regex::FindLine(std::string_view lines, std::size_t from,
                                         char delimiter) const {
  return matcher_->FindLine(lines, from, delimiter);
}

std::size_t Regex::FindLines(std::string_view lines, std::size_t from, char delimiter,
                             std::vector<RegexSpan>& found) const {
  return matcher_->FindLines(lines, from, delimiter, found);
}

std::size_t Regex::group_count() const { return matcher_->group_count(); }

std::optional<std::size_t> Regex::FindGroup(std::string_view name) const {
  return matcher_->FindGroup(name);
}

std::span<const std::string> Regex::warnings() const { return matcher_->warnings(); }

void AppendRegexEscaped(std::string& pattern, std::string_view text) {
  for (const char byte : text) {
    if (std::string_view("\\^$.[]|()*+?{}").contains(byte)) pattern += '\\';
    pattern += byte;
  }
}

}  // namespace shunt

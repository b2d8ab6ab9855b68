// curl's sets and ranges in a URL.
#include "base/text/text.h"
#include "commands/web/curl/args.h"

namespace shunt::commands::web {
namespace {

[[noreturn]] void Reject(std::string_view problem, std::string_view pattern, std::size_t at) {
  throw CommandError{
      fmt::format("(3) {} in URL position {}:\n{}\n{:>{}}", problem, at + 1, pattern, '^', at + 1),
      CURLE_URL_MALFORMAT};
}

}  // namespace

UrlGlob::UrlGlob(const std::string& pattern, bool globs) {
  const auto add_text = [&](std::string_view text) {
    if (parts_.empty() || parts_.back().is_set) parts_.push_back({.members = {""}});
    parts_.back().members.front() += text;
  };
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::string_view rest = std::string_view(pattern).substr(at);
    const char first = globs ? rest.front() : ' ';
    const std::size_t end = first == '{' ? rest.find('}') : first == '[' ? rest.find(']') : 0;
    const std::string_view inside = rest.substr(1, end - 1);
    if (first == '\\' && rest.size() > 1 && std::string_view("{}[]").contains(rest[1])) {
      add_text(rest.substr(1, 1));
      ++at;
    } else if (first == '{') {
      if (end == std::string_view::npos) Reject("unmatched brace", pattern, pattern.size() - 1);
      if (inside.contains('{')) Reject("nested brace", pattern, at + 1 + inside.find('{'));
      const std::vector<std::string_view> members = Split(inside, ',');
      parts_.push_back(
          {.members = {members.begin(), members.end()}, .is_set = true, .count = members.size()});
    } else if (first == '[' && end != std::string_view::npos &&
               (inside.empty() || (inside.contains(':') && net::IpAddress::Parse(inside)))) {
      add_text(rest.substr(0, end + 1));
    } else if (first == '[') {
      std::optional<Part> range = end != std::string_view::npos ? ReadRange(inside) : std::nullopt;
      if (!range) Reject("bad range", pattern, at + 1);
      parts_.push_back(*std::move(range));
    } else if (first == '}' || first == ']') {
      Reject("unmatched close brace/bracket", pattern, at);
    } else {
      add_text(rest.substr(0, 1));
    }
    at += end;
  }
}

std::optional<UrlGlob::Part> UrlGlob::ReadRange(std::string_view text) {
  const std::vector<std::string_view> with_step = Split(text, ':');
  const std::vector<std::string_view> ends = Split(with_step.front(), '-');
  if (with_step.size() > 2 || ends.size() != 2) return std::nullopt;
  const bool is_letters =
      ends[0].size() == 1 && ends[1].size() == 1 && IsAlpha(ends[0][0]) && IsAlpha(ends[1][0]);
  const auto read = [&](std::string_view end) {
    return is_letters ? std::optional<std::uint32_t>(end[0]) : ParseInteger<std::uint32_t>(end);
  };
  const auto first = read(ends[0]);
  const auto last = read(ends[1]);
  const auto step = ParseInteger<std::uint32_t>(with_step.size() == 2 ? with_step[1] : "1");
  if (!first || !last || !step || *first > *last || *step == 0) return std::nullopt;
  return Part{.is_set = true,
              .is_letters = is_letters,
              .first = *first,
              .step = *step,
              .count = (*last - *first) / *step + std::uint64_t{1},
              .width = ends[0].starts_with('0') ? ends[0].size() : 0};
}

std::string UrlGlob::Part::Text() const {
  if (!members.empty()) return members[at];
  const std::uint64_t number = first + at * step;
  return is_letters ? std::string(1, static_cast<char>(number))
                    : fmt::format("{:0{}}", number, std::max<std::size_t>(width, 1));
}

std::string UrlGlob::Url() const {
  std::string url;
  for (const Part& part : parts_) url += part.Text();
  return url;
}

std::string UrlGlob::Fill(std::string name) const {
  int number = 0;
  for (const Part& part : parts_) {
    if (!part.is_set) continue;
    const std::string mark = fmt::format("#{}", ++number);
    const std::string text = part.Text();
    for (std::size_t at = 0; (at = name.find(mark, at)) != std::string::npos; at += text.size())
      name.replace(at, mark.size(), text);
  }
  return name;
}

bool UrlGlob::Advance() {
  for (std::size_t i = parts_.size(); i-- > 0;) {
    if (++parts_[i].at < parts_[i].count) return true;
    parts_[i].at = 0;
  }
  return false;
}

}  // namespace shunt::commands::web

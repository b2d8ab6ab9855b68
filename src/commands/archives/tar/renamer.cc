#include "commands/archives/tar/renamer.h"

#include <algorithm>

#include "base/text/text.h"
#include "commands/sed/substitute.h"
#include "toolkit/context.h"

namespace shunt::commands::tar {
namespace {

std::string TakeUntil(std::string_view& text, char delimiter) {
  std::string part;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == delimiter) {
      text.remove_prefix(i + 1);
      return part;
    }
    if (text[i] == '\\' && i + 1 < text.size() && text[++i] != delimiter) part += '\\';
    part += text[i];
  }
  DieWithUsage("Invalid transform expression");
}

std::string_view TakeFlags(std::string_view& text) {
  const std::string_view flags = text.substr(0, text.find(';'));
  text.remove_prefix(std::min(flags.size() + 1, text.size()));
  return flags;
}

// A capital takes its letter out of the scope.
void ChangeScope(std::string& scope, char flag) {
  if (!std::string_view("rshRSH").contains(flag))
    DieWithUsage("Unknown flag in transform expression: {}", flag);
  std::erase(scope, flag | 0x20);
  if (flag >= 'a') scope += flag;
}

}  // namespace

Renamer::Renamer(std::span<const std::string> expressions) {
  for (std::string_view text : expressions) {
    while (!text.empty()) TakeRule(text);
  }
}

void Renamer::TakeRule(std::string_view& text) {
  if (constexpr std::string_view kFlags = "flags="; text.starts_with(kFlags)) {
    usual_scope_.clear();
    for (const char flag : TakeFlags(text).substr(kFlags.size())) ChangeScope(usual_scope_, flag);
    return;
  }
  if (text.size() < 2 || text[0] != 's') DieWithUsage("Invalid transform expression");
  const char delimiter = text[1];
  text.remove_prefix(2);
  const std::string pattern = TakeUntil(text, delimiter);
  Rule rule{.scope = usual_scope_};
  sed::Substitution& substitution = rule.substitution;
  sed::ParseReplacement(TakeUntil(text, delimiter), substitution);
  RegexOptions options{.syntax = RegexSyntax::kBasic};
  for (const char flag : TakeFlags(text)) {
    if (flag == 'g') {
      substitution.global = true;
    } else if (flag == 'i') {
      options.ignore_case = true;
    } else if (flag == 'x') {
      options.syntax = RegexSyntax::kExtended;
    } else if (IsDigit(flag)) {
      substitution.occurrence = (substitution.occurrence * 10) + static_cast<unsigned>(flag - '0');
    } else {
      ChangeScope(rule.scope, flag);
    }
  }
  const auto regex = Regex::Compile(pattern, options);
  if (!regex) DieWithUsage("Invalid transform expression: {}", regex.error().message);
  if (substitution.highest_group > regex->group_count())
    DieWithUsage("Invalid transform replacement: back reference out of range");
  substitution.regex = sed::FlaggedRegex{*regex};
  rules_.push_back(std::move(rule));
}

void Renamer::Apply(ArchiveMember& member) const {
  for (const auto& [substitution, scope] : rules_) {
    sed::Editor editor(false);
    if (scope.contains('r')) editor.Substitute(substitution, *substitution.regex, member.name);
    if (!member.target.empty() && scope.contains(member.is_hard_link ? 'h' : 's')) {
      editor.Substitute(substitution, *substitution.regex, member.target);
    }
  }
}

}  // namespace shunt::commands::tar

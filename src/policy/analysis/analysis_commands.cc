#include <algorithm>
#include <utility>

#include "base/text/path.h"
#include "base/text/text.h"
#include "policy/analysis/analyzer.h"
#include "policy/catalog.h"

namespace shunt::policy {
namespace {

using syntax::RedirectOp;

// Functions that call each other can double the walk at each level. Past this many steps, calls and
// scripts are no longer followed, and the line is dynamic.
constexpr std::size_t kMostSteps = 20'000;

bool AllKnown(std::span<const Field> fields) { return std::ranges::all_of(fields, &Field::known); }

bool IsOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool IsDeclaration(std::string_view name) {
  return IsOneOf(name, {"declare", "typeset", "local", "export", "readonly"});
}

std::string_view LeadingName(std::string_view text) {
  return {text.begin(), std::ranges::find_if(text, [](char c) { return !IsAlnum(c) && c != '_'; })};
}

}  // namespace

const syntax::Function* Analyzer::FindFunction(std::string_view name) const {
  const auto defined = functions_.find(name);
  return defined != functions_.end() ? defined->second : shell_.FindFunction(name);
}

bool Analyzer::IsAlias(std::string_view name) const {
  return aliases_.contains(name) || shell_.HasAlias(name);
}

void Analyzer::WalkSimple(const syntax::SimpleCommand& command) {
  std::vector<Field> fields;
  for (const syntax::Word& word : command.words) known_.Expand(word, fields);
  const std::size_t index = result_.commands.size();
  const Usage usage = List(fields, command.redirections, true);

  for (const syntax::Assignment& assignment : command.assignments) {
    Scan(assignment);
    if (!rehearsing_ && !assignment.is_array && !known_.ExpandWhole(assignment.value).known) {
      result_.commands[index].dynamic = result_.dynamic = true;
    }
    if (fields.empty()) Assign(assignment);
  }
  for (const syntax::Word& word : command.words) Scan(word.parts);
  Scan(command.redirections);
  if (fields.empty()) return;

  if (IsDeclaration(fields.front().text)) return NoteDeclarations(command);
  const bool inherited =
      std::exchange(inherits_text_, inherits_text_ || HasText(command.redirections));
  Follow(fields, usage, true);
  inherits_text_ = inherited;
}

bool Analyzer::HasText(syntax::Nodes<syntax::Redirection> redirections) {
  return std::ranges::any_of(redirections, [](const syntax::Redirection& one) {
    return one.op == RedirectOp::kHereDocument || one.op == RedirectOp::kHereString;
  });
}

void Analyzer::WalkRedirections(syntax::Nodes<syntax::Redirection> redirections) {
  List({}, redirections, true);
  Scan(redirections);
}

Usage Analyzer::List(std::span<const Field> fields, syntax::Nodes<syntax::Redirection> redirections,
                     bool in_shell) {
  RouteCommand command;
  CommandFacts facts{known_.cwd()};
  std::vector<std::string> partial_words;
  for (const Field& field : fields) {
    result_.charge.Add(4 * (sizeof(std::string) + field.text.size()));
    command.words.push_back(field.text);
    partial_words.push_back(field.partial);
  }
  Usage usage;
  if (!fields.empty()) {
    const std::string& name = fields.front().text;
    const bool is_alias = in_shell && IsAlias(name);
    facts.is_function_or_alias = is_alias || (in_shell && FindFunction(name) != nullptr);
    command.command = ProgramName(name);
    command.dynamic = is_alias;
    if (!facts.is_function_or_alias && fields.front().known) {
      command.builtin = FindSpec(command.command) != nullptr || shell::IsBuiltin(command.command);
      usage = UsageOf(partial_words);
    }
  }
  if (rehearsing_) return usage;

  facts.words_known = AllKnown(fields) && !words_follow_ && known_.cwd_certain();
  command.dynamic |= !AllKnown(fields) || words_follow_ || usage.runs_unseen;
  Usage touched{.reads = usage.reads, .writes = usage.writes};
  AddRedirectionPaths(redirections, touched, command.dynamic);
  AddPaths(partial_words, touched, known_.cwd(), command);
  if (!known_.cwd_certain()) {
    command.dynamic |= !std::ranges::all_of(touched.reads, IsAbsolute) ||
                       !std::ranges::all_of(touched.writes, IsAbsolute);
  }
  facts.has_unknown_text = inherits_text_;
  NoteInput(redirections, facts);
  result_.charge.Add(facts.input ? facts.input->size() : 0);
  result_.dynamic |= command.dynamic;
  result_.commands.push_back(std::move(command));
  result_.facts.push_back(std::move(facts));
  return usage;
}

void Analyzer::AddRedirectionPaths(syntax::Nodes<syntax::Redirection> redirections, Usage& usage,
                                   bool& dynamic) const {
  for (const syntax::Redirection& redirection : redirections) {
    const RedirectOp op = redirection.op;
    if (op == RedirectOp::kHereDocument || op == RedirectOp::kHereString) continue;
    std::vector<Field> targets;
    known_.Expand(redirection.target, targets);
    for (const Field& target : targets) {
      dynamic |= !target.known;
      const bool is_descriptor = target.text.find_first_not_of("0123456789-") == std::string::npos;
      if (op == RedirectOp::kDuplicateInput) continue;
      if (op == RedirectOp::kDuplicateOutput && is_descriptor) continue;
      if (op == RedirectOp::kRead || op == RedirectOp::kReadWrite) {
        usage.reads.push_back(target.partial);
      }
      if (op != RedirectOp::kRead) usage.writes.push_back(target.partial);
    }
  }
}

void Analyzer::NoteInput(syntax::Nodes<syntax::Redirection> redirections,
                         CommandFacts& facts) const {
  for (const syntax::Redirection& redirection : redirections) {
    if (redirection.fd != 0 || !redirection.variable.empty()) continue;
    facts.input = facts.input_file = std::nullopt;
    const bool is_here = redirection.here != nullptr;
    Field field = known_.ExpandWhole(is_here ? redirection.here->body : redirection.target);
    const bool is_text = is_here || redirection.op == RedirectOp::kHereString;
    facts.has_unknown_text = is_text && !field.known;
    if (!field.known) continue;
    if (is_text) {
      facts.input = std::move(field.text) + (is_here ? "" : "\n");
    } else if (redirection.op == RedirectOp::kRead) {
      facts.input_file = std::move(field.text);
    }
  }
}

void Analyzer::Follow(std::span<const Field> fields, const Usage& usage, bool in_shell) {
  CheckStack();
  const Field& name = fields.front();
  if (!name.known || (in_shell && IsAlias(name.text))) return LoseTrack();
  if (const syntax::Function* function = in_shell ? FindFunction(name.text) : nullptr) {
    return FollowCall(*function, fields.subspan(1));
  }
  if (shell::IsBuiltin(name.text) && name.text != "trap") {
    FollowWrapped(fields, usage);
    return NoteBuiltin(fields, usage);
  }
  // What another program runs cannot change this shell, and may not see its variables.
  const Knowledge::Mark outside = known_.Here();
  auto positional = std::exchange(known_.positional, std::nullopt);
  const bool followed_before = std::exchange(words_follow_, words_follow_ || usage.adds_words);
  if (!usage.scripts.empty()) known_.ForgetVariables();
  if (usage.directory) known_.ChangeDirectory({*usage.directory, {}, AllKnown(fields)});
  FollowWrapped(fields, usage);
  words_follow_ = followed_before;
  known_.positional = std::move(positional);
  known_.Undo(outside);
}

void Analyzer::FollowCall(const syntax::Function& function, std::span<const Field> arguments) {
  if (steps_ > kMostSteps || std::ranges::find(calls_, &function) != calls_.end()) {
    return LoseTrack();
  }
  auto positional = std::exchange(known_.positional, std::nullopt);
  if (AllKnown(arguments)) {
    known_.positional.emplace();
    for (const Field& argument : arguments) known_.positional->push_back(argument.text);
  }
  calls_.push_back(&function);
  // It may return early, and its variables may be local.
  WalkMaybe(function.body);
  calls_.pop_back();
  known_.positional = std::move(positional);
}

void Analyzer::FollowWrapped(std::span<const Field> fields, const Usage& usage) {
  std::map<std::string_view, const Field*> unknown;
  for (const Field& field : fields) {
    if (!field.known) unknown[field.partial] = &field;
  }
  for (const std::vector<std::string>& words : usage.commands) {
    if (words.empty()) continue;
    CheckBudget();
    std::vector<Field> inner;
    for (const std::string& word : words) {
      const auto typed = unknown.find(word);
      inner.push_back(typed != unknown.end() ? *typed->second : Field{word, word});
    }
    Follow(inner, List(inner, {}, false), false);
  }
  for (const std::string& script : usage.scripts) {
    const auto holds = [&](const auto& entry) { return script.contains(entry.first); };
    if (std::ranges::any_of(unknown, holds)) return LoseTrack();
    FollowScript(script);
  }
}

void Analyzer::FollowScript(const std::string& script) {
  syntax::Parsed<syntax::Program> program = syntax::Parse(script);
  if (!program || steps_ > kMostSteps) return LoseTrack();
  scripts_.push_back(*program);
  Walk(*program);
}

void Analyzer::NoteBuiltin(std::span<const Field> fields, const Usage& usage) {
  const std::string& name = fields.front().text;
  const std::span<const Field> arguments = fields.subspan(1);
  if (name == "cd" && arguments.empty()) {
    const std::optional<std::string> home = known_.Get("HOME");
    known_.ChangeDirectory({home.value_or(""), {}, home.has_value()});
  } else if (name == "cd" || name == "pushd" || name == "popd") {
    const bool named = usage.reads.size() == 1 && !usage.reads.front().starts_with('+');
    known_.ChangeDirectory(named ? arguments.back() : Field{.known = false});
  } else if (name == "source" || name == ".") {
    LoseTrack();
  } else if (name == "set" || name == "shift") {
    known_.positional.reset();
  } else if (name == "alias") {
    for (const Field& field : arguments)
      aliases_.emplace(field.text.substr(0, field.text.find('=')));
  } else if (name == "let" || IsDeclaration(name)) {
    known_.ForgetVariables();
  } else if (IsOneOf(name, {"read", "mapfile", "readarray", "getopts", "unset", "wait"}) ||
             (name == "printf" && !arguments.empty() && arguments.front().text.starts_with("-v"))) {
    if (!AllKnown(arguments)) known_.ForgetVariables();
    for (const Field& field : arguments) known_.Set(LeadingName(field.text), std::nullopt);
    for (const auto* implied : {"REPLY", "OPTARG", "OPTIND"}) known_.Set(implied, std::nullopt);
  }
}

void Analyzer::NoteDeclarations(const syntax::SimpleCommand& command) {
  for (const syntax::Word& word : command.words.subspan(1)) {
    if (word.assignment != nullptr) {
      Assign(*word.assignment);
    } else if (!word.is_constant || word.value.starts_with('-')) {
      // An attribute can change what is assigned, and to whom.
      return known_.ForgetVariables();
    } else if (command.words.front().value != "export" || word.value.contains('=')) {
      known_.Set(LeadingName(word.value), std::nullopt);
    }
  }
}

void Analyzer::Assign(const syntax::Assignment& assignment) {
  std::optional<std::string> value;
  if (!assignment.is_array && assignment.subscript == nullptr) {
    const Field field = known_.ExpandWhole(assignment.value);
    const auto start = assignment.append ? known_.Get(assignment.name.text) : std::string();
    if (field.known && start) value = *start + field.text;
  }
  known_.Set(assignment.name.text, std::move(value));
}

void Analyzer::LoseTrack() {
  known_.ForgetVariables();
  known_.DoubtDirectory();
  result_.dynamic = true;
}

}  // namespace shunt::policy

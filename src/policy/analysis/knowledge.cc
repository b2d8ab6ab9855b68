#include "policy/analysis/knowledge.h"

#include "base/text/path.h"
#include "base/text/text.h"
#include "policy/catalog.h"

namespace shunt::policy {

using syntax::PartKind;

// Builds the fields of one word.
class Knowledge::Expansion {
 public:
  Expansion(const Knowledge& knowledge, const syntax::Word& word, bool splits)
      : knowledge_(knowledge), word_(word), splits_(splits) {
    known_ = !splits || (!word.may_glob && !word.has_braces);
    for (const syntax::Part& part : word.parts) Add(part, !splits);
  }

  void AppendTo(std::vector<Field>& fields) {
    if (!known_) {
      fields.push_back({std::string(word_.text), std::move(partial_), false});
      return;
    }
    if (open_ || !splits_) EndField();
    for (std::string& text : done_) fields.push_back({text, std::move(text)});
  }

 private:
  void Add(const syntax::Part& part, bool quoted) {
    switch (part.kind) {
      case PartKind::kLiteral: return AddLiteral(part);
      case PartKind::kQuoted: return AddText(part.text);
      case PartKind::kDoubleQuoted:
        if (part.parts.size() == 1 && AddAllPositional(part.parts.front())) return;
        AddText({});
        for (const syntax::Part& inner : part.parts) Add(inner, true);
        return;
      case PartKind::kParameter:
        if (const auto value = knowledge_.ValueOf(*part.parameter)) {
          return quoted ? AddText(*value) : AddUnquoted(*value);
        }
        [[fallthrough]];
      default: return AddUnknown(part.text);
    }
  }

  void AddLiteral(const syntax::Part& part) {
    if (&part != word_.parts.data() || !part.text.starts_with('~')) return AddText(part.text);
    const bool is_home = part.text.starts_with("~/") || word_.text == "~";
    const auto home = is_home ? knowledge_.Get("HOME") : std::nullopt;
    if (!home) return AddUnknown(part.text);
    AddText(*home);
    AddText(part.text.substr(1));
  }

  bool AddAllPositional(const syntax::Part& part) {
    const bool is_all =
        part.kind == PartKind::kParameter && (part.text == "$@" || part.text == "${@}");
    if (!is_all || !splits_ || !knowledge_.positional) return false;
    for (const std::string& argument : *knowledge_.positional) {
      if (&argument != knowledge_.positional->data()) EndField();
      AddText(argument);
    }
    return true;
  }

  void AddUnquoted(std::string_view value) {
    const bool usual_separators = knowledge_.Get("IFS") == " \t\n";
    if (!usual_separators || value.find_first_of("*?[(") != std::string_view::npos) known_ = false;
    for (const char c : value) {
      if (!IsBlank(c) && c != '\n') {
        AddText({&c, 1});
      } else if (open_) {
        EndField();
      }
    }
  }

  void AddText(std::string_view text) {
    RequireMemory(partial_.size() + text.size());
    current_ += text;
    partial_ += text;
    open_ = true;
  }

  void AddUnknown(std::string_view typed) {
    known_ = false;
    if (partial_.empty()) partial_ += kUnknownStart;
    partial_ += typed;
  }

  void EndField() {
    done_.push_back(std::exchange(current_, {}));
    open_ = false;
  }

  const Knowledge& knowledge_;
  const syntax::Word& word_;
  const bool splits_;
  std::vector<std::string> done_;
  std::string current_;
  std::string partial_;
  bool open_ = false;
  bool known_;
};

Knowledge::Knowledge(const shell::SessionShell& shell, std::string cwd)
    : shell_(shell), cwd_(std::move(cwd)) {}

std::optional<std::string> Knowledge::Get(std::string_view name) const {
  if (name == "PWD") return cwd_certain_ ? std::optional(cwd_) : std::nullopt;
  if (const auto latest = latest_.find(name); latest != latest_.end()) {
    return latest->second >= horizon_ ? changes_[latest->second].value : std::nullopt;
  }
  return horizon_ == 0 ? shell_.Variable(name) : std::nullopt;
}

void Knowledge::Set(std::string_view name, std::optional<std::string> value) {
  // No path or command name is longer, and a line that doubles a string must not do so here.
  constexpr std::size_t kLongestValue = 64 << 10;
  if (value && value->size() > kLongestValue) value.reset();
  charge_.Add(sizeof(Change) + (value ? value->size() : 0));
  const auto [latest, is_first] = latest_.try_emplace(std::string(name));
  changes_.push_back({std::string(name), std::move(value)});
  if (!is_first) changes_.back().earlier = latest->second;
  latest->second = changes_.size() - 1;
}

void Knowledge::ForgetVariables() {
  Set({}, std::nullopt);
  horizon_ = changes_.size();
}

void Knowledge::ChangeDirectory(const Field& target) {
  if (!target.known) return DoubtDirectory();
  Set("OLDPWD", Get("PWD"));
  cwd_ = NormalizePath(cwd_, target.text);
  if (IsAbsolute(target.text)) cwd_certain_ = true;
}

void Knowledge::DoubtDirectory() {
  Set("OLDPWD", std::nullopt);
  cwd_certain_ = false;
}

Knowledge::Mark Knowledge::Here() const { return {changes_.size(), horizon_, cwd_, cwd_certain_}; }

void Knowledge::Undo(const Mark& mark) {
  for (; changes_.size() > mark.changes; changes_.pop_back()) {
    const Change& change = changes_.back();
    if (change.earlier) {
      latest_[change.name] = *change.earlier;
    } else {
      latest_.erase(change.name);
    }
  }
  horizon_ = mark.horizon;
  cwd_ = mark.cwd;
  cwd_certain_ = mark.cwd_certain;
}

void Knowledge::Doubt(const Mark& mark) {
  for (Change& change : std::span(changes_).subspan(mark.changes)) change.value.reset();
  cwd_certain_ = cwd_certain_ && mark.cwd_certain && cwd_ == mark.cwd;
}

std::optional<std::string> Knowledge::ValueOf(const syntax::Parameter& parameter) const {
  if (parameter.op != syntax::ParameterOp::kNone || parameter.indirect ||
      parameter.subscript != nullptr) {
    return std::nullopt;
  }
  if (parameter.kind == syntax::ParameterKind::kVariable) return Get(parameter.name.text);
  if (parameter.kind == syntax::ParameterKind::kPositional && parameter.position > 0 &&
      positional) {
    return parameter.position <= positional->size() ? (*positional)[parameter.position - 1] : "";
  }
  return std::nullopt;
}

void Knowledge::Expand(const syntax::Word& word, std::vector<Field>& fields) const {
  if (word.is_plain) return fields.push_back({std::string(word.value), std::string(word.value)});
  Expansion(*this, word, word.assignment == nullptr).AppendTo(fields);
}

Field Knowledge::ExpandWhole(const syntax::Word& word) const {
  std::vector<Field> fields;
  Expansion(*this, word, false).AppendTo(fields);
  return std::move(fields.front());
}

}  // namespace shunt::policy

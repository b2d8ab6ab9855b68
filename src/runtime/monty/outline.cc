#include "runtime/monty/outline.h"

#include <optional>

namespace shunt::runtime::monty {
namespace {

class ImportParser {
 public:
  ImportParser(const Tokens& tokens, std::size_t first) : tokens_(tokens), next_(first) {}

  std::optional<Import> Parse() {
    Import import{.first = next_};
    if (Take("from")) {
      import.from = TakeDottedName();
      if (import.from.empty()) return std::nullopt;
    }
    if (!Take("import")) return std::nullopt;
    const bool in_brackets = !import.from.empty() && Take("(");
    do {
      if (in_brackets && tokens_.Is(next_, ")")) break;
      Import::Item item{TakeDottedName()};
      if (item.name.empty()) return std::nullopt;
      if (Take("as")) item.alias = tokens_[next_++].text;
      import.items.push_back(std::move(item));
    } while (Take(","));
    if (in_brackets && !Take(")")) return std::nullopt;
    if (import.items.empty() || next_ > tokens_.size() || !tokens_.EndsStatement(next_)) {
      return std::nullopt;
    }
    import.last = next_ - 1;
    return import;
  }

 private:
  bool Take(std::string_view text) {
    if (!tokens_.Is(next_, text)) return false;
    ++next_;
    return true;
  }

  std::string TakeDottedName() {
    std::string name;
    while (tokens_.IsName(next_)) {
      name += tokens_[next_++].text;
      if (!Take(".")) break;
      name += '.';
    }
    return name;
  }

  const Tokens& tokens_;
  std::size_t next_;
};

void Record(Import import, Outline& outline) {
  for (const Import::Item& item : import.items) {
    if (!import.from.empty()) {
      outline.modules[import.from].insert(item.name);
      continue;
    }
    const std::string package = item.name.substr(0, item.name.find('.'));
    const std::string& bound = item.alias.empty() ? package : item.name;
    outline.modules[item.name];
    outline.modules[bound];
    outline.aliases[item.alias.empty() ? package : std::string(item.alias)] = bound;
  }
  outline.imports.push_back(std::move(import));
}

}  // namespace

Outline::Outline(const Tokens& tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    CheckBudget();
    if (!tokens.Is(i, "import") && !tokens.Is(i, "from")) continue;
    if (!tokens.EndsStatement(i - 1) && !tokens.Is(i - 1, ":")) continue;
    if (std::optional<Import> import = ImportParser(tokens, i).Parse()) {
      Record(std::move(*import), *this);
    }
  }
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    CheckBudget();
    const std::string_view text = tokens[i].text;
    if (tokens.Is(i + 1, "=")) words.insert(std::string(text) + '=');
    if (tokens.IsName(i)) words.emplace(text);
    if (!tokens.IsVariable(i)) continue;
    variables.insert(text);
    const std::string_view module = ModuleOf(text);
    if (!module.empty() && tokens.Is(i + 1, ".") && tokens.IsName(i + 2)) {
      modules.find(module)->second.emplace(tokens[i + 2].text);
    }
  }
}

std::string_view Outline::ModuleOf(std::string_view variable) const {
  const auto found = aliases.find(variable);
  return found != aliases.end() ? found->second : std::string_view{};
}

}  // namespace shunt::runtime::monty

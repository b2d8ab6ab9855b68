#include "toolkit/process.h"

#include <algorithm>

#include "base/text/path.h"
#include "base/text/short_names.h"

namespace shunt {
namespace {

// 0 for as little as most have, which then skip the session's shared counter.
std::size_t NotableSize(std::span<const Environment::Variable> variables) {
  constexpr std::size_t kNegligible = 16 << 10;
  std::size_t bytes = variables.size_bytes();
  for (const auto& [name, value] : variables) bytes += name.size() + value.size();
  return bytes > kNegligible ? bytes : 0;
}

}  // namespace

Environment::Environment(std::vector<Variable> variables, std::string shell_path,
                         std::size_t from_login) {
  MemoryCharge charge(NotableSize(variables));
  data_ = std::make_shared<const Data>(
      Data{std::move(variables), std::move(shell_path), from_login, std::move(charge)});
}

std::vector<Environment::Variable> Environment::CopyVariables() const {
  if (const std::size_t bytes = NotableSize(variables())) RequireMemory(bytes);
  return {variables().begin(), variables().end()};
}

std::span<const Environment::Variable> Environment::Exported() const {
  if (data_ == nullptr) return {};
  return data_->variables;
}

std::span<const Environment::Variable> Environment::variables() const {
  if (program_ == nullptr) return Exported();
  std::call_once(program_->listed, [this] {
    program_->variables.emplace_back("_", program_->path);
    program_->variables.insert(program_->variables.end(), Exported().begin(), Exported().end());
  });
  return program_->variables;
}

std::span<const Environment::Variable> Environment::given() const {
  return Exported().subspan(data_ != nullptr ? data_->from_login : 0);
}

std::size_t Environment::from_login() const {
  return (data_ != nullptr ? data_->from_login : 0) + (program_ != nullptr ? 1 : 0);
}

std::optional<std::string_view> Environment::Get(std::string_view name) const {
  if (program_ != nullptr && IsOneOf(name, "_")) return program_->path;
  for (const auto& [key, value] : Exported()) {
    if (IsSameShort(key, name)) return value;
  }
  return std::nullopt;
}

Environment Environment::ForProgram(std::string path) const {
  Environment named = program_ == nullptr && Get("_") ? Without("_") : *this;
  named.program_ = std::make_shared<Program>(std::move(path));
  return named;
}

std::string_view Environment::SearchPath() const {
  if (data_ == nullptr) return kDefaultSearchPath;
  return Get("PATH").value_or(data_->shell_path);
}

Environment Environment::With(std::string_view name, std::string_view value) const {
  const bool is_from_login = Get(name) && std::ranges::count(given(), name, &Variable::first) == 0;
  if (is_from_login) return Without(name).With(name, value);
  std::vector<Variable> changed = CopyVariables();
  const auto existing = std::ranges::find(changed, name, &Variable::first);
  if (existing == changed.end()) {
    changed.emplace_back(name, value);
  } else {
    existing->second = value;
  }
  return Environment(std::move(changed), std::string(SearchPath()), from_login());
}

Environment Environment::Without(std::string_view name) const {
  std::vector<Variable> changed = CopyVariables();
  const std::size_t erased =
      std::erase_if(changed, [&](const Variable& variable) { return variable.first == name; });
  const std::size_t erased_given = std::ranges::count(given(), name, &Variable::first);
  return Environment(std::move(changed),
                     std::string(name == "PATH" ? kDefaultSearchPath : SearchPath()),
                     from_login() - (erased - erased_given));
}

Caller Process::AsCaller() const {
  return {cwd, umask, &fds, argv.empty() ? std::string_view() : BaseName(argv.front()), argv};
}

}  // namespace shunt

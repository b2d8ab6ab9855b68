// Where variables are kept. Nothing here knows what an attribute means: see access.h.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shell/copy_on_write.h"
#include "shell/options.h"
#include "shell/variables/values.h"
#include "syntax/tree.h"
#include "toolkit/process.h"

namespace shunt::shell {

struct Special;

enum Attribute : uint16_t {
  kIndexed = 1 << 0,
  kAssociative = 1 << 1,
  kInteger = 1 << 2,
  kNameref = 1 << 3,
  kReadOnly = 1 << 4,
  kTraced = 1 << 5,
  kExported = 1 << 6,
  kCapitalized = 1 << 7,
  kLowerCase = 1 << 8,
  kUpperCase = 1 << 9,
  kWatched = 1 << 10,  // The shell acts on a change, as it does for PATH and OPTIND.
  kRemoved = 1 << 11,  // A global that only hides one of the shell's defaults.

  kFromLogin = 1 << 12,  // Exported only as a login would have done it.
  kAnyArray = kIndexed | kAssociative,
  kAnyCase = kCapitalized | kLowerCase | kUpperCase,
};

// The letter of each attribute, from the lowest bit on.
inline constexpr std::string_view kAttributeLetters = "aAinrtxclu";

struct Variable {
  bool Has(unsigned any_of) const { return (attributes & any_of) != 0; }
  // What $name gives: of an array, element 0.
  std::optional<std::string_view> Scalar() const;
  // Drops the value, and leaves the attributes.
  void Clear();
  // `kind` is kIndexed or kAssociative. A string becomes element 0, and an array stays as it is.
  void MakeArray(Attribute kind);
  // These three treat a string as an array of one.
  size_t Count() const;
  std::vector<std::string> Keys() const;
  std::vector<std::string> Values() const;

  std::string name;
  uint64_t hash = 0;
  uint16_t attributes = 0;
  bool is_set = false;               // False if it is only declared.
  uint64_t version = 0;              // It changes whenever the variable may have.
  const Special* special = nullptr;  // Set if the shell computes its value.
  Text text;
  CopyOnWrite<IndexedArray> indexed;
  CopyOnWrite<AssociativeArray> associative;
};

// The variables of one scope.
class VariableTable {
 public:
  [[gnu::always_inline]] const Variable* Find(const syntax::Name& name) const {
    if (!slots_.empty()) {
      const uint32_t entry = slots_[SlotOf(name)];
      return entry == 0 ? nullptr : &variables_[entry - 1];
    }
    for (const Variable& variable : variables_) {
      if (IsCalled(variable, name)) return &variable;
    }
    return nullptr;
  }
  Variable* Find(const syntax::Name& name) {
    return const_cast<Variable*>(std::as_const(*this).Find(name));
  }
  // `name` is not in the table yet.
  Variable& Add(const syntax::Name& name);
  void Remove(const syntax::Name& name);
  // Comes before Add(), except in the table of defaults, which belongs to no session.
  void ChargeFor(const syntax::Name& name);

  const std::vector<Variable>& all() const { return variables_; }
  // `variable` itself if it is one of this table's, else null.
  Variable* Own(const Variable* variable) {
    const std::less<> before;
    const bool is_inside = !before(variable, variables_.data()) &&
                           before(variable, variables_.data() + variables_.size());
    return is_inside ? const_cast<Variable*>(variable) : nullptr;
  }

 private:
  static constexpr size_t kMostWithoutIndex = 6;

  static bool IsCalled(const Variable& variable, const syntax::Name& name) {
    return variable.hash == name.hash &&
           (name.text.size() <= syntax::kLongestInHash || variable.name == name.text);
  }
  size_t SlotOf(const syntax::Name& name) const;
  void Reindex();

  MemoryCharge charge_;  // First, so that a copy is charged before it is made.
  std::vector<Variable> variables_;
  std::vector<uint32_t> slots_;  // Open addressing: a position plus one, or 0.
  size_t name_bytes_ = 0;
};

// The state behind RANDOM. A copy starts unseeded, so that subshells draw different numbers.
struct RandomState {
  RandomState() = default;
  RandomState(const RandomState&) {}
  RandomState& operator=(const RandomState&) = default;

  std::optional<uint32_t> seed;
  uint32_t last = 0;
};

// The patterns that were compiled last. A copy starts empty, since it may go to another thread.
struct PatternCache {
  struct Entries;

  PatternCache() = default;
  PatternCache(const PatternCache&) {}
  PatternCache& operator=(const PatternCache&) { return *this; }

  std::shared_ptr<Entries> entries;
};

enum class ScopeKind {
  kFunction,   // Holds a call's locals.
  kTemporary,  // Holds the assignments before a command's name; a function's scope goes above it.
};

// A shell's variables. A copy shares them until either side writes. A pointer or reference to a
// variable is valid until the next change to any of them.
class Variables {
 public:
  // Scopes are numbered from the outside in.
  using Level = size_t;
  static constexpr Level kGlobal = 0;

  struct Found {
    const Variable* variable = nullptr;
    Level level = kGlobal;
  };

  void PushScope(ScopeKind kind);
  // Never throws.
  void PopScope();
  // The options that `local -` saved in the innermost scope, for a returning function, or null.
  const Options* saved_options() const { return scopes_.back().saved_options.get(); }
  void SaveOptions(const Options& options);

  Level innermost() const { return scopes_.size(); }
  // The scope of the running function, or kGlobal.
  Level FunctionLevel() const;
  bool IsTemporary(Level level) const {
    return level != kGlobal && scopes_[level - 1].kind == ScopeKind::kTemporary;
  }

  // Looks from the scope `from` outwards.
  Found Find(const syntax::Name& name, Level from = SIZE_MAX) const {
    return scopes_.empty() ? Found{FindGlobal(name)} : FindInScopes(name, from);
  }
  // The variable in that very scope, which is declared there if need be.
  Variable& Modify(const syntax::Name& name, Level level);
  // The same for what Find() has just given, which saves a second search.
  Variable& Modify(const syntax::Name& name, Found found) {
    CopyOnWrite<VariableTable>& table =
        found.level == kGlobal ? globals_ : scopes_[found.level - 1].table;
    Variable* const own = table.Write().Own(found.variable);
    return own != nullptr ? NoteChange(*own) : Modify(name, found.level);
  }
  void Remove(const syntax::Name& name, Level level);

  // Every visible name, sorted.
  std::vector<std::string> Names() const;
  std::vector<std::string> NamesIn(Level level) const;
  // Without the shell's defaults.
  const VariableTable& TableAt(Level level) const;

  // A cache. Modify() drops it if the variable is exported; whoever exports one must too.
  std::optional<Environment> environment;
  CopyOnWrite<Variable> computed;  // The special variable that was read last.
  Text command_string;             // BASH_EXECUTION_STRING
  RandomState random;
  PatternCache patterns;
  int64_t start_time = 0;  // When SECONDS was 0, in seconds since the epoch.

 private:
  struct Scope {
    ScopeKind kind;
    uint64_t filter = 0;  // One bit for each name, so that a search passes most scopes untouched.
    CopyOnWrite<VariableTable> table;
    std::shared_ptr<const Options> saved_options;
  };

  Found FindInScopes(const syntax::Name& name, Level from) const;
  static const Variable* FindDefault(const syntax::Name& name);
  const Variable* FindGlobal(const syntax::Name& name) const {
    const Variable* variable = globals_->Find(name);
    if (variable == nullptr) return FindDefault(name);
    return variable->Has(kRemoved) ? nullptr : variable;
  }
  Variable& NoteChange(Variable& variable) {
    variable.version = ++last_version_;
    if (variable.Has(kExported | kWatched)) environment.reset();
    return variable;
  }

  CopyOnWrite<VariableTable> globals_;
  std::vector<Scope> scopes_;
  uint64_t last_version_ = 0;
};

}  // namespace shunt::shell

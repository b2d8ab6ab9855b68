#include "shell/image.h"

#include <algorithm>
#include <csignal>

#include "base/formats/fields.h"
#include "base/text/text.h"
#include "shell/run/job_table.h"
#include "shell/run/processes.h"
#include "shell/run/run.h"
#include "shell/variables/listing.h"
#include "shell/variables/specials.h"
#include "syntax/printer.h"

namespace shunt::shell {
namespace {

void AddRecord(std::string& image, std::initializer_list<std::string_view> fields) {
  AppendField(image, PackFields(fields));
}

std::string PackList(std::span<const std::string> items) {
  std::string list;
  for (const std::string& item : items) AppendField(list, item);
  return list;
}

std::vector<std::string> UnpackList(std::string_view list) {
  std::vector<std::string> items;
  for (FieldReader reader(list); !reader.done();) items.emplace_back(reader.Next());
  return items;
}

// A record does not say what a login exports: the loader knows.
std::string SavedLetters(const Variable& variable) {
  return AttributeLetters(variable.attributes & (variable.Has(kFromLogin) ? ~kExported : ~0));
}

bool IsLoginName(std::string_view name) {
  const Variable* const initial = DefaultVariables().Find(name);
  return initial != nullptr && initial->Has(kFromLogin);
}

std::string RecordOf(const Variable& variable) {
  std::string keys;
  std::string values;
  const auto add = [&](std::string_view key, std::string_view value) {
    CheckBudget();
    AppendField(keys, key);
    AppendField(values, value);
  };
  if (variable.Has(kIndexed)) {
    for (const auto& [index, value] : variable.indexed->elements())
      add(std::to_string(index), value);
  } else if (variable.Has(kAssociative)) {
    for (const auto* element : variable.associative->Elements()) add(element->key, element->value);
  } else if (variable.is_set) {
    add("0", variable.text.view());
  }
  return PackFields({variable.is_set ? "variable" : "declared", variable.name,
                     SavedLetters(variable), keys, values});
}

void SaveValue(const Variable& variable, const SavedVariables& last, SavedVariables& next,
               SavedShell& saved) {
  constexpr std::size_t kLarge = 4096;
  const auto known = last.find(variable.name);
  std::shared_ptr<const std::string> record;
  if (known != last.end() && known->second.version == variable.version)
    record = known->second.record.lock();
  if (record == nullptr) {
    std::string text = RecordOf(variable);
    if (text.size() < kLarge) return AppendField(saved.records, text);
    record = std::make_shared<const std::string>(std::move(text));
  }
  next.emplace(variable.name, SavedVariable{variable.version, record});
  saved.large_variables.emplace(variable.name, std::move(record));
}

void SaveVariables(const Shell& shell, std::span<const Environment::Variable> configured,
                   SavedVariables& last, SavedShell& saved) {
  std::string& image = saved.records;
  SavedVariables next;
  const VariableTable& table = shell.variables.TableAt(Variables::kGlobal);
  for (const auto& [name, value] : configured) {
    if (table.Find(name) == nullptr) AddRecord(image, {"unset", name});
  }
  for (const Variable& variable : table.all()) {
    const auto given = std::ranges::find(configured, variable.name, &Environment::Variable::first);
    const bool is_given =
        given != configured.end() && !variable.Has(kAnyArray) && variable.Scalar() == given->second;
    const std::string letters = AttributeLetters(variable.attributes);
    if (variable.Has(kRemoved)) {
      AddRecord(image, {"unset", variable.name});
    } else if (is_given) {
      if (letters != "x") AddRecord(image, {"attributes", variable.name, letters});
    } else if (variable.special == nullptr) {
      SaveValue(variable, last, next, saved);
      if (!variable.Has(kExported) && IsLoginName(variable.name))
        AddRecord(image, {"attributes", variable.name, letters});
    }
  }
  last = std::move(next);
}

void SaveOptions(const Shell& shell, std::string_view tag, std::span<const OptionName> options,
                 std::string& image) {
  const Options defaults;
  for (const OptionName& option : options) {
    const bool value = shell.options.*option.member;
    if (value != defaults.*option.member) AddRecord(image, {tag, option.name, value ? "1" : "0"});
  }
}

// One that is still running when this is loaded has died with its process.
void SaveJobs(const Shell& shell, std::string& image) {
  constexpr std::size_t kLatest = 64;
  const std::span<const JobEntry> jobs = *shell.jobs;
  for (const JobEntry& entry : jobs.last(std::min(jobs.size(), kLatest))) {
    if (entry.number == 0) continue;
    const int status = entry.job->done() ? entry.job->status.load() : 128 + SIGKILL;
    AddRecord(image, {"job", std::to_string(entry.job->pid), std::to_string(status),
                      entry.reaped ? "1" : "0"});
  }
}

class Loader {
 public:
  Loader(Shell& shell, const std::function<bool(std::string_view)>& hides)
      : shell_(shell), hides_(hides) {}

  bool Load(std::string_view tag, const std::string& first, FieldReader& rest) {
    if (tag == "variable" || tag == "declared" || tag == "attributes" || tag == "unset") {
      return hides_(first) || (syntax::IsName(first) && LoadVariable(tag, first, rest));
    }
    if (tag == "function") return LoadFunction(first, rest);
    if (tag == "set" || tag == "shopt") {
      const OptionName* option = FindOption(tag == "set" ? SetOptions() : ShoptOptions(), first);
      if (option != nullptr) shell_.options.*option->member = rest.Next() == "1";
      return option != nullptr;
    }
    const int number = ParseInteger<int>(first).value_or(-1);
    if (tag == "directory") {
      shell_.cwd = first;
      shell_.builtins.directory_stack = UnpackList(rest.Next());
    } else if (tag == "arguments") {
      shell_.positionals = Positionals(UnpackList(first));
    } else if (tag == "alias") {
      shell_.aliases.Write().emplace(first, rest.Next());
    } else if (tag == "umask") {
      shell_.umask = number;
    } else if (tag == "status") {
      shell_.status = number;
    } else if (tag == "job") {
      LoadJob(number, rest);
    } else if (tag == "trap" && number > kExitTrap && number <= kReturnTrap) {
      SetTrap(shell_, number, std::string(rest.Next()));
    } else {
      return tag == "unread";
    }
    return true;
  }

 private:
  void LoadJob(int pid, FieldReader& rest) {
    const auto job = std::make_shared<Job>();
    job->pid = pid;
    job->status = ParseInteger<std::uint8_t>(rest.Next()).value_or(1);
    RememberJob(shell_, {.job = job,
                         .number = 1,
                         .owner = shell_.subshell_pid,
                         .counted = true,
                         .reaped = rest.Next() == "1"});
  }

  bool LoadVariable(std::string_view tag, const std::string& name, FieldReader& rest) {
    if (tag == "unset") {
      shell_.variables.Remove(name, Variables::kGlobal);
      return true;
    }
    Variable& variable = shell_.variables.Modify(name, Variables::kGlobal);
    shell_.variables.environment.reset();
    if (tag != "attributes") variable.Clear();
    variable.special = nullptr;
    variable.attributes &= kWatched;
    for (const char letter : rest.Next()) {
      if (!kAttributeLetters.contains(letter)) return false;
      variable.attributes |= 1 << kAttributeLetters.find(letter);
    }
    if (tag != "attributes" && !variable.Has(kExported) && IsLoginName(name))
      variable.attributes |= kExported | kFromLogin;
    if (tag != "variable") return true;
    variable.is_set = true;
    const std::vector<std::string> keys = UnpackList(rest.Next());
    return LoadValues(variable, keys, UnpackList(rest.Next()));
  }

  static bool LoadValues(Variable& variable, std::span<const std::string> keys,
                         std::vector<std::string> values) {
    if (keys.size() != values.size()) return false;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (variable.Has(kAssociative)) {
        // Backwards, since the latest key comes first among those that share a bucket.
        const std::size_t last = keys.size() - 1 - i;
        variable.associative.Write().Set(keys[last], std::move(values[last]));
      } else if (variable.Has(kIndexed)) {
        variable.indexed.Write().Set(ParseInteger(keys[i]).value_or(0), std::move(values[i]));
      } else {
        variable.text.Adopt(std::move(values[i]));
      }
    }
    return true;
  }

  bool LoadFunction(const std::string& name, FieldReader& rest) {
    const std::string_view flags = rest.Next();
    const syntax::Parsed<syntax::Program> program =
        syntax::Parse("function " + std::string(rest.Next()));
    if (!program || program->statements.size() != 1) return false;
    const syntax::Command& command = *program->statements.front().command;
    if (command.kind != syntax::CommandKind::kFunction ||
        DefineFunction(shell_, command.As<syntax::Function>()) != 0)
      return false;
    const auto defined = shell_.functions.Write().find(name);
    if (defined == shell_.functions->end()) return false;
    defined->second.exported = flags.contains('x');
    defined->second.readonly = flags.contains('r');
    defined->second.traced = flags.contains('t');
    return true;
  }

  Shell& shell_;
  const std::function<bool(std::string_view)>& hides_;
};

}  // namespace

SavedShell SaveShell(const Shell& shell, std::span<const Environment::Variable> configured,
                     SavedVariables& last) {
  SavedShell saved;
  std::string& image = saved.records;
  AddRecord(image, {"directory", shell.cwd, PackList(shell.builtins.directory_stack)});
  AddRecord(image, {"arguments", PackList(shell.positionals.all())});
  AddRecord(image, {"umask", std::to_string(shell.umask)});
  AddRecord(image, {"status", std::to_string(shell.status)});
  SaveVariables(shell, configured, last, saved);
  for (const auto& [name, function] : *shell.functions) {
    const std::string flags = std::string(function.exported ? "x" : "") +
                              (function.readonly ? "r" : "") + (function.traced ? "t" : "");
    AddRecord(image, {"function", name, flags,
                      name + ' ' + syntax::PrintExportedFunction(*function.definition)});
  }
  for (const auto& [name, text] : *shell.aliases) AddRecord(image, {"alias", name, text});
  for (const auto& [number, action] : *shell.traps.actions) {
    if (number != kExitTrap && shell.traps.armed[number])
      AddRecord(image, {"trap", std::to_string(number), action});
  }
  SaveOptions(shell, "set", SetOptions(), image);
  SaveOptions(shell, "shopt", ShoptOptions(), image);
  SaveJobs(shell, image);
  return saved;
}

void AddUnreadOutput(SavedShell& saved, const UnreadOutput& output) {
  if (output != UnreadOutput()) AddRecord(saved.records, {"unread", output[0], output[1]});
}

UnreadOutput FindUnreadOutput(const SavedShell& saved) {
  for (FieldReader records(saved.records); !records.done();) {
    FieldReader record(records.Next());
    if (record.Next() == "unread") return {std::string(record.Next()), std::string(record.Next())};
  }
  return {};
}

bool LoadShell(Shell& shell, const SavedShell& saved,
               const std::function<bool(std::string_view)>& hides) {
  Loader loader(shell, hides);
  const auto load = [&](std::string_view bytes) {
    FieldReader record(bytes);
    const std::string_view tag = record.Next();
    return loader.Load(tag, std::string(record.Next()), record);
  };
  for (FieldReader records(saved.records); !records.done();) {
    if (!load(records.Next())) return false;
  }
  for (const auto& [name, record] : saved.large_variables) {
    if (!load(*record)) return false;
  }
  return shell.cwd.starts_with('/');
}

}  // namespace shunt::shell

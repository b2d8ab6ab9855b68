// set and shopt.
#include "shell/builtins/arguments.h"
#include "shell/builtins/table.h"
#include "shell/errors.h"
#include "shell/shell.h"
#include "syntax/printer.h"

namespace shunt::shell {
namespace {

enum class Listing { kTable, kSetCommands, kShoptCommands };

void PrintOption(Invocation& call, const OptionName& option, Listing listing) {
  const bool on = call.shell.options.*option.member;
  switch (listing) {
    case Listing::kTable: return call.out.Print("{:<15}\t{}\n", option.name, on ? "on" : "off");
    case Listing::kSetCommands: return call.out.Print("set {}o {}\n", on ? '-' : '+', option.name);
    case Listing::kShoptCommands:
      return call.out.Print("shopt -{} {}\n", on ? 's' : 'u', option.name);
  }
}

bool IsUnsupported(const OptionName& option) {
  return option.member == &Options::keyword || option.member == &Options::onecmd ||
         option.name.starts_with("compat");
}

void SetPosixMode(Shell& shell, bool on) {
  Options& options = shell.options;
  if (options.posix == on) return;
  if (on) {
    SetVariable(shell, "POSIXLY_CORRECT", "y");
    options.inherit_errexit = options.sourcepath = options.interactive_comments = true;
  } else {
    UnsetVariable(shell, "POSIXLY_CORRECT");
  }
  options.expand_aliases = options.shift_verbose = on;
}

bool IsOptionWord(std::string_view word) { return word.starts_with('-') || word.starts_with('+'); }

// bash changes nothing if any letter is wrong.
bool CheckLetters(Invocation& call) {
  for (size_t i = 0; i < call.args.size(); ++i) {
    const std::string_view word = call.args[i];
    if (!IsOptionWord(word) || word == "-" || word == "--") break;
    for (const char letter : word.substr(1)) {
      if (letter == 'o') {
        if (i + 1 < call.args.size() && !IsOptionWord(call.args[i + 1])) ++i;
      } else if (FindOptionLetter(letter) == nullptr) {
        call.Warn("{}{}: invalid option", word.front(), letter);
        return false;
      }
    }
  }
  return true;
}

// Applies one word such as -euo, whose names it takes from `rest`.
bool ApplyLetters(Invocation& call, std::string_view word, std::span<const std::string>& rest) {
  const bool on = word.front() == '-';
  for (const char letter : word.substr(1)) {
    const OptionName* option = FindOptionLetter(letter);
    if (option == nullptr && (rest.empty() || rest.front().empty() || IsOptionWord(rest.front()))) {
      for (const OptionName& each : SetOptions()) {
        PrintOption(call, each, on ? Listing::kTable : Listing::kSetCommands);
      }
      continue;
    }
    if (option == nullptr) {
      option = FindOption(SetOptions(), rest.front());
      if (option == nullptr) call.Warn("{}: invalid option name", rest.front());
      rest = rest.subspan(1);
    }
    if (option == nullptr || !SetOption(call.shell, *option, on)) return false;
  }
  return true;
}

int PrintEverything(Invocation& call) {
  PrintVariables(call.shell, call.out);
  if (call.shell.options.posix) return 0;
  for (const auto& [name, function] : *call.shell.functions) {
    call.out.WriteLine(syntax::PrintFunction(*function.definition));
  }
  return 0;
}

}  // namespace

bool SetOption(Shell& shell, const OptionName& option, bool value) {
  Options& options = shell.options;
  const auto member = option.member;
  if (value && IsUnsupported(option)) {
    Warn(shell, "{}: this option is not supported", option.name);
    return false;
  }
  // These two only report how the shell was started.
  if (member == &Options::login_shell || member == &Options::restricted_shell) return true;
  if (member == &Options::posix) SetPosixMode(shell, value);
  if (member == &Options::extdebug) options.functrace = options.errtrace = value;
  if (value && (member == &Options::vi || member == &Options::emacs))
    options.vi = options.emacs = false;
  options.*member = value;
  return true;
}

int SetBuiltin(Invocation& call) {
  if (call.args.empty()) return PrintEverything(call);
  if (call.args.front() == "--help") return ParseOptions(call, "") ? 0 : kUsageStatus;
  if (!CheckLetters(call)) return PrintUsage(call);
  Shell& shell = call.shell;
  std::span<const std::string> rest = call.args;
  bool replaces = false;
  while (!rest.empty() && IsOptionWord(rest.front())) {
    const std::string_view word = rest.front();
    rest = rest.subspan(1);
    replaces = word == "--";
    if (word == "-") shell.options.xtrace = shell.options.verbose = false;
    if (word == "-" || replaces) break;
    if (!ApplyLetters(call, word, rest)) return FailSpecially(shell, kUsageStatus);
  }
  if (replaces || !rest.empty()) shell.positionals = Positionals({rest.begin(), rest.end()});
  return 0;
}

int ShoptBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> flags = ParseOptions(call, "psuoq");
  if (!flags) return kUsageStatus;
  if (flags->Has('s') && flags->Has('u')) {
    call.Warn("cannot set and unset shell options simultaneously");
    return 1;
  }
  const bool of_set = flags->Has('o');
  const std::span<const OptionName> known = of_set ? SetOptions() : ShoptOptions();
  const Listing as_commands = of_set ? Listing::kSetCommands : Listing::kShoptCommands;
  const auto print = [&](const OptionName& option) {
    if (!flags->Has('q'))
      PrintOption(call, option, flags->Has('p') ? as_commands : Listing::kTable);
  };
  const char change = flags->LastOf("su");
  if (flags->operands.empty()) {
    for (const OptionName& option : known) {
      if (change == 0 || call.shell.options.*option.member == (change == 's')) print(option);
    }
  }
  bool success = true;
  for (const std::string& name : flags->operands) {
    const OptionName* option = FindOption(known, name);
    if (option == nullptr) {
      call.Warn("{}: invalid {}option name", name, of_set ? "" : "shell ");
      success = false;
    } else if (change != 0) {
      success &= SetOption(call.shell, *option, change == 's');
    } else {
      print(*option);
      success &= call.shell.options.*option->member;
    }
  }
  return success ? 0 : 1;
}

}  // namespace shunt::shell

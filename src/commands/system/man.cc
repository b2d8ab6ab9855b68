#include "base/text/text.h"
#include "base/text/unicode.h"
#include "toolkit/help.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

constexpr int kNoSuchPage = 16;

struct Args {
  enum class Mode { kPage, kSummary, kSearch };

  Mode mode = Mode::kPage;
  std::vector<std::string> words;
};

void PrintSection(Output& out, std::string_view title, std::string_view text) {
  if (text.empty()) return;
  out.Print("\n{}\n", title);
  for (const std::string_view line : Split(text, '\n'))
    out.Print("{}{}\n", line.empty() ? "" : "    ", line);
}

void PrintPage(Output& out, const Command& command) {
  out.Print("NAME\n    {} - {}\n", command.name, command.summary);
  PrintSection(out, "SYNOPSIS", TrimSpace(fmt::format("{} {}", command.name, command.synopsis)));
  std::vector<std::string> options;
  for (const Option& option : command.options) {
    options.push_back(fmt::format("{}\n    {}", TrimSpace(Spellings(option)), option.help));
  }
  PrintSection(out, "OPTIONS", Join(options, "\n"));
  PrintSection(out, "DESCRIPTION", TrimSpace(command.details));
}

std::string SummaryLine(const Command& command) {
  return fmt::format("{:<20} - {}", fmt::format("{} (1)", command.name), command.summary);
}

bool Search(Context& ctx, std::string_view word) {
  bool found = false;
  for (const std::string& name : ctx.services.catalog.CommandNames()) {
    const Command* command = ctx.services.catalog.FindSpec(name);
    if (command == nullptr || !ToLower(SummaryLine(*command)).contains(ToLower(word))) continue;
    ctx.out.WriteLine(SummaryLine(*command));
    found = true;
  }
  if (!found) ctx.WriteError(fmt::format("{}: nothing appropriate.\n", word));
  return found;
}

bool Show(Context& ctx, const Args& args, const std::string& name) {
  const Command* command = ctx.services.catalog.FindSpec(name);
  if (command == nullptr) {
    ctx.WriteError(
        fmt::format("No manual entry for {0}\nFor a shell builtin, try 'help {0}'.\n", name));
  } else if (args.mode == Args::Mode::kSummary) {
    ctx.out.WriteLine(SummaryLine(*command));
  } else {
    PrintPage(ctx.out, *command);
  }
  return command != nullptr;
}

int Run(Context& ctx, const Args& args) {
  std::span<const std::string> words = args.words;
  if (words.size() > 1 && words.front() == "1") words = words.subspan(1);
  if (words.empty()) Die("What manual page do you want? 'man -k .' lists them.");
  bool success = true;
  for (const std::string& word : words) {
    success &= args.mode == Args::Mode::kSearch ? Search(ctx, word) : Show(ctx, args, word);
  }
  return success ? 0 : kNoSuchPage;
}

}  // namespace

Command Man() {
  return Spec<Args>("man", "[OPTION]... [1] NAME...",
                    "Print the manual of each command, with the options that it has here.")
      .Flag('f', "whatis", &Args::mode, Args::Mode::kSummary, "print only its summary")
      .Flag('k', "apropos", &Args::mode, Args::Mode::kSearch,
            "list the commands whose name or summary holds NAME")
      .Operands(&Args::words, Role::kText)
      .Runs(Run);
}

}  // namespace shunt::commands

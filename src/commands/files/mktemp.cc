#include "base/random_id.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  bool directory = false;
  bool dry_run = false;
  bool quiet = false;
  bool plain_name = false;
  std::optional<std::string> suffix;
  std::optional<std::string> parent;
  std::vector<std::string> templates;
};

// A path, and where its Xs are.
struct Template {
  std::string text;
  std::size_t random_size;
  std::size_t suffix_size;
};

std::string_view ParentOf(const Context& ctx, const Args& args) {
  const std::string_view variable = ctx.env.Get("TMPDIR").value_or("");
  const bool named = args.parent && !args.parent->empty();
  if (named && (!args.plain_name || variable.empty())) return *args.parent;
  return variable.empty() ? "/tmp" : variable;
}

Template TemplateOf(const Context& ctx, const Args& args) {
  if (args.templates.size() > 1) DieWithUsage("too many templates");
  std::string text = args.templates.empty() ? "tmp.XXXXXXXXXX" : args.templates.front();
  if (args.suffix && !text.ends_with('X')) {
    Die("with --suffix, template {} must end in X", QuoteValue(text));
  }
  const std::size_t end = text.contains('X') ? text.rfind('X') + 1 : text.size();
  const std::size_t random_size = end - (text.substr(0, end).find_last_not_of('X') + 1);
  text += args.suffix.value_or("");
  const std::string suffix = text.substr(end);
  if (suffix.contains('/'))
    Die("invalid suffix {}, contains directory separator", QuoteValue(suffix));
  if (random_size < 3) Die("too few X's in template {}", QuoteValue(text));
  if (args.plain_name && text.contains('/')) {
    Die("invalid template, {}, contains directory separator", QuoteValue(text));
  }
  if (args.parent && IsAbsolute(text)) {
    Die("invalid template, {}; with --tmpdir, it may not be absolute", QuoteValue(text));
  }
  if (args.parent || args.plain_name || args.templates.empty()) {
    text = JoinPath(ParentOf(ctx, args), text);
  }
  return {text, random_size, suffix.size()};
}

std::string Fill(const Template& pattern) {
  constexpr std::string_view kLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  std::string path = pattern.text;
  for (std::size_t i = 1; i <= pattern.random_size; ++i) {
    const auto number = *ParseInteger<std::size_t>(RandomHex(2), 16);
    path[path.size() - pattern.suffix_size - i] = kLetters[number % kLetters.size()];
  }
  return path;
}

Expected<void> Create(const Files& files, const Args& args, std::string_view path) {
  if (args.dry_run) {
    const Expected<FileInfo> info = files.Stat(path, Follow::kNo);
    if (info) return Fail(EEXIST);
    return info.error().code == ENOENT ? Expected<void>() : std::unexpected(info.error());
  }
  if (args.directory) return files.MakeDirectory(path, 0700);
  OpenMode mode = kOpenNew;
  mode.permissions = 0600;
  return SHUNT_TRY(files.Open(path, mode))->Commit();
}

int Run(Context& ctx, const Args& args) {
  constexpr int kMostAttempts = 62 * 62 * 62;
  const Template pattern = TemplateOf(ctx, args);
  Expected<void> made = Fail(EEXIST);
  std::string path;
  for (int i = 0; i < kMostAttempts && !made && made.error().code == EEXIST; ++i) {
    CheckBudget();
    path = Fill(pattern);
    made = Create(ctx.files, args, path);
  }
  if (made) {
    ctx.out.WriteLine(path);
  } else if (!args.quiet) {
    ctx.Warn("failed to create {} via template {}: {}", args.directory ? "directory" : "file",
             QuoteValue(pattern.text), made.error().Message());
  }
  return made ? 0 : 1;
}

}  // namespace

Command Mktemp() {
  return Spec<Args>("mktemp", "[OPTION]... [TEMPLATE]",
                    "Create a file whose name has random letters for the last Xs, and print it.")
      .Flag('d', "directory", &Args::directory, "create a directory")
      .Flag('u', "dry-run", &Args::dry_run, "only print a name")
      .Flag('q', "quiet", &Args::quiet, "say nothing if it cannot be created")
      .Value(kNoLetter, "suffix", "SUFFIX", &Args::suffix, "add SUFFIX to TEMPLATE")
      .Value('p', kNoName, "DIR", &Args::parent, "create it in DIR")
      .As(Role::kWrite)
      .OptionalValue(
          kNoLetter, "tmpdir", "DIR",
          [](Args& args, std::optional<std::string_view> path) { args.parent = path.value_or(""); },
          "as -p; by default in $TMPDIR, else /tmp")
      .As(Role::kWrite)
      .Flag('t', kNoName, &Args::plain_name, "create it in $TMPDIR, else as -p says, else in /tmp")
      .Operands(&Args::templates, Role::kText)
      .Details("Without TEMPLATE, it is tmp.XXXXXXXXXX with --tmpdir.")
      .Inspect([](const Args& args, Usage& usage) {
        if (!args.parent && !args.plain_name) usage.writes = args.templates;
      })
      .Runs(Run);
}

}  // namespace shunt::commands

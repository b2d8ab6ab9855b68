// Admitting file operations.
#include "base/text/path.h"
#include "policy/admission/admission.h"

namespace shunt::policy {
namespace {

const char* NameOf(FileOp op) {
  switch (op) {
    case FileOp::kStat: return "stat";
    case FileOp::kRead: return "read";
    case FileOp::kList: return "list";
    case FileOp::kReadLink: return "readlink";
    case FileOp::kWrite: return "write";
    case FileOp::kMakeDirectory: return "mkdir";
    case FileOp::kRemoveFile: return "unlink";
    case FileOp::kRemoveDirectory: return "rmdir";
    case FileOp::kRenameFrom:
    case FileOp::kRenameTo: return "rename";
    case FileOp::kLinkFrom:
    case FileOp::kLinkTo: return "link";
    case FileOp::kSymlink: return "symlink";
    case FileOp::kSetAttributes: break;
  }
  return "setattr";
}

}  // namespace

Expected<void> Admission::ScriptGate::Admit(const Caller& /*caller*/, FileOp op,
                                            std::string_view path, bool /*probing*/) {
  if (Changes(op) && !IsWithin(path, "/dev")) return Fail(EROFS);
  if (rules_.JudgePath(path, {}) != nullptr || repositories_.Judge(op, path)) return Fail(EACCES);
  return {};
}

Judgment Admission::JudgeFileOp(const Caller& caller, FileOp op, std::string_view path) {
  const Rules& rules = profile().rules;
  const Refusal* rule = rules.judges_paths() ? rules.JudgePath(path, caller.words) : nullptr;
  // What a program's child does is the doing of both.
  if (rules.judges_paths() && !caller.child_words.empty() &&
      (rule == nullptr || rule->kind != Refusal::Kind::kDeny)) {
    if (const Refusal* childs = rules.JudgePath(path, caller.child_words)) rule = childs;
  }
  if (rule == nullptr && profile().pre_ops.empty()) return {};

  Judgment judgment;
  // A look at a file's size and times is not worth a person's attention.
  if (rule != nullptr && (op != FileOp::kStat || rule->kind == Refusal::Kind::kDeny))
    judgment.Add(*rule);
  if (!profile().pre_ops.empty()) {
    OpContext ctx{.op = NameOf(op),
                  .path = std::string(path),
                  .write = Changes(op),
                  .command = std::string(caller.command)};
    Identify(ctx);
    HearHooks(profile().pre_ops, ctx, SettingAt(caller.cwd), ScriptFiles(caller.cwd), judgment);
  }
  return judgment;
}

bool Admission::Permits(FileOp op, std::string_view path) {
  if (Hides(path) || repositories_.Judge(op, path)) return false;
  const Judgment judgment = JudgeFileOp({}, op, path);
  return !judgment.refusal && judgment.asks.empty();
}

bool Admission::WouldAdmitRead(const Caller& caller, std::string_view path) {
  if (!profile().pre_ops.empty() || Hides(path)) return false;
  const Judgment judgment = JudgeFileOp(caller, FileOp::kRead, path);
  return !judgment.refusal && judgment.asks.empty();
}

Expected<void> Admission::Admit(const Caller& caller, FileOp op, std::string_view path,
                                bool probing) {
  SHUNT_TRY(GuardRepository(caller, op, path, probing));
  Judgment judgment = JudgeFileOp(caller, op, path);
  if (!judgment.refusal && judgment.asks.empty()) return {};
  if (!probing) return ConcludeFileOp(caller, op, path, std::move(judgment));
  if (judgment.refusal) return Fail(EACCES);
  return {};
}

Expected<void> Admission::GuardRepository(const Caller& caller, FileOp op, std::string_view path,
                                          bool probing) {
  std::optional<Refusal> refusal = repositories_.Judge(op, path);
  if (!refusal) return {};
  std::string message = "Permission denied: " + refusal->reason;
  refusal->policy = "profile " + profile().name;
  if (!probing) Conclude(caller.command, std::move(refusal));
  // git would take it for no repository, and go on to act on one that encloses it.
  const std::span<const std::string> words =
      caller.child_words.empty() ? caller.words : caller.child_words;
  const bool is_git = !words.empty() && BaseName(words.front()) == "git";
  return Fail(is_git ? kMustNotGoOn : EACCES, std::move(message));
}

Expected<void> Admission::ConcludeFileOp(const Caller& caller, FileOp op, std::string_view path,
                                         Judgment judgment) {
  if (!judgment.refusal && !judgment.asks.empty()) {
    const bool of_command = !caller.words.empty();
    std::pair<std::vector<std::string>, std::string> run;
    run.first = of_command ? std::vector(caller.words.begin(), caller.words.end())
                           : std::vector<std::string>{NameOf(op), std::string(path)};
    for (const Refusal& ask : judgment.asks) run.second += ask.policy + ask.reason;
    ApprovedRuns& approved =
        setup_.approved_runs != nullptr ? *setup_.approved_runs : approved_runs_;
    if (const std::lock_guard lock(mutex_); approved.contains(run)) return {};

    const CommandTexts texts = running_.TextsOf(caller);
    judgment.refusal = Settle(judgment.asks, {caller.command, run.first, caller.cwd, texts, path},
                              AskLedger::Use::kSpend);
    if (!judgment.refusal && of_command) {
      const std::lock_guard lock(mutex_);
      approved.insert(std::move(run));
      has_approved_runs_ = true;
    }
  }
  if (Conclude(caller.command, std::move(judgment.refusal))) return Fail(EACCES);
  return {};
}

// A rename moves all that lies below, so each of those paths is judged where it is and where it
// would be. Otherwise a file could be carried out from under its rule.
Expected<void> Admission::AdmitMove(const Caller& caller, std::string_view from,
                                    std::string_view to) {
  const Rules& rules = profile().rules;
  if (profile().pre_ops.empty() && !rules.DependsOnPlace(from) && !rules.DependsOnPlace(to))
    return {};
  View unguarded(mounts());
  std::vector<std::string> directories{""};
  while (!directories.empty()) {
    const std::string below = std::move(directories.back());
    directories.pop_back();
    for (const DirEntry& entry : SHUNT_TRY(unguarded.List({}, std::string(from) + below))) {
      CheckBudget();
      const std::string rest = below + '/' + entry.name;
      const std::string source = std::string(from) + rest;
      const std::string target = std::string(to) + rest;
      if (Hides(source) != Hides(target)) return Fail(EACCES);
      for (const auto& [op, path] :
           {std::pair{FileOp::kRenameFrom, source}, {FileOp::kRenameTo, target}}) {
        if (!Hides(path)) {
          SHUNT_TRY(Admit(caller, op, path, false));
        } else if (const Judgment judgment = JudgeFileOp(caller, op, path);
                   judgment.refusal || !judgment.asks.empty()) {
          return Fail(EACCES);  // A refusal or an ask would name it.
        }
      }
      if (entry.type == FileType::kDirectory) directories.push_back(rest);
    }
  }
  return {};
}

void Admission::Changed(FileOp op, std::string_view path) {
  if (setup_.listener != nullptr && op != FileOp::kLinkFrom && !IsWithin(path, "/dev"))
    setup_.listener->OnChange(path);
}

}  // namespace shunt::policy

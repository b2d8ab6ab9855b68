#include <algorithm>

#include "base/text/text.h"
#include "commands/diff/patch/editor.h"
#include "commands/diff/patch/session.h"

namespace shunt::commands::patch {
namespace {

using Move = Header::Move;
using State = Side::State;

bool HasWord(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || IsSpace(text[at - 1])) && (end == text.size() || IsSpace(text[end]))) {
      return true;
    }
  }
  return false;
}

class Job {
 public:
  Job(Session& session, Plan& plan)
      : session_(session),
        args_(session.args),
        tree_(session.tree),
        plan_(plan),
        input_(plan.skip ? Contents() : ReadInput()),
        charge_(input_.bytes.size()),
        editor_(input_.bytes, args_.loose_blanks) {}

  void Run() {
    if (!plan_.skip) Announce();
    while (std::optional<Hunk> hunk = ReadHunk(session_.source, plan_.header.format)) {
      ++hunk_count_;
      if (plan_.reverse) hunk->Reverse();
      Try(*hunk);
    }
    if (!plan_.skip) Store({editor_.Finish(), input_.mode, plan_.is_link()});
    if (failure_count_ > 0 && !plan_.leads_outside) ReportRejects();
    if (plan_.skip || failure_count_ > 0) session_.failed = true;
  }

 private:
  struct Place {
    std::int64_t line;
    std::int64_t fuzz;
  };

  bool moves() const { return plan_.input != plan_.output; }
  const std::string& destination() const { return args_.output ? *args_.output : plan_.output; }

  Contents ReadInput() const {
    const auto found = session_.originals.find(plan_.input);
    const bool is_original = moves() && found != session_.originals.end() &&
                             (plan_.header.move == Move::kCopy || found->second.was_replaced);
    return is_original ? found->second.contents : tree_.Read(plan_.input);
  }

  void Announce() {
    const std::string& version = plan_.header.prerequisite;
    if (!version.empty() && !HasWord(input_.bytes, version)) {
      const std::string doubt = fmt::format("file doesn't appear to be the {} version", version);
      if (!args_.force) Fatal("This {} -- aborting.", doubt);
      session_.Note("Warning: this {} -- patching anyway.\n", doubt);
    }
    std::string origin;
    if (destination() != plan_.input) {
      constexpr std::array kVerbs{"read", "renamed", "copied"};
      origin =
          fmt::format(" ({} from {})", kVerbs[std::to_underlying(plan_.header.move)], plan_.input);
    } else if (plan_.header.move == Move::kRename) {
      origin = fmt::format(" (already renamed from {})", plan_.before().name);
    }
    session_.Note("{} {} {}{}\n", args_.dry_run ? "checking" : "patching",
                  plan_.is_link() ? "symbolic link" : "file", tree_.Quote(destination()), origin);
    if (args_.verbose()) session_.Say("Using Plan A...\n");
  }

  // May turn the hunk and the plan around, or give up the plan.
  std::optional<Place> Locate(Hunk& hunk) {
    const Target target(hunk);
    const std::int64_t most_fuzz =
        std::min(static_cast<std::int64_t>(args_.fuzz), std::max(target.leading, target.trailing));
    const bool may_turn = hunk_count_ == 1 && !args_.force && plan_.reverse == args_.reverse;
    for (std::int64_t fuzz = 0; fuzz <= most_fuzz; ++fuzz) {
      const std::optional<std::int64_t> line = editor_.Locate(target, fuzz);
      if (!line || editor_.offset() != 0) mismatched_ = true;
      if (line) return Place{*line, fuzz};
      if (!may_turn) continue;
      Hunk turned = hunk;
      turned.Reverse();
      if (const std::optional<std::int64_t> other = editor_.Locate(Target(turned), fuzz)) {
        ConsiderReversing(session_, plan_,
                          plan_.reverse ? "Unreversed patch detected!"
                                        : "Reversed (or previously applied) patch detected!");
        if (plan_.skip) break;
        hunk = std::move(turned);
        return Place{*other, fuzz};
      }
    }
    return std::nullopt;
  }

  void Try(Hunk& hunk) {
    const std::optional<Place> place = plan_.skip ? std::nullopt : Locate(hunk);
    const std::int64_t line = (place ? place->line : hunk.first[0]) + editor_.growth();
    const bool would_overwrite = place && place->line == 1 && !input_.bytes.empty() &&
                                 plan_.before().state == State::kAbsent;
    if (place && !would_overwrite) {
      if (editor_.Apply(hunk, place->line)) return ReportSuccess(line, place->fuzz);
      session_.Say("misordered hunks! output would be garbled\n");
    }
    Reject(hunk);
    if (!plan_.skip) {
      const bool differs = editor_.DiffersInLineEnds(Target(hunk), line);
      session_.Note("Hunk #{} FAILED at {}{}.\n", hunk_count_, line,
                    differs ? " (different line endings)" : "");
    } else if (args_.verbose()) {
      session_.Say("Hunk #{} ignored at {}.\n", hunk_count_, line);
    }
  }

  void ReportSuccess(std::int64_t line, std::int64_t fuzz) {
    const std::int64_t offset = editor_.offset();
    if (!args_.verbose() && fuzz == 0 && offset == 0) return;
    session_.Note("Hunk #{} succeeded at {}", hunk_count_, line);
    if (fuzz != 0) session_.Note(" with fuzz {}", fuzz);
    if (offset != 0) session_.Note(" (offset {} line{})", offset, offset == 1 ? "" : "s");
    session_.Note(".\n");
  }

  void Reject(const Hunk& hunk) {
    const Format read_as = plan_.header.format;
    const bool unified =
        (args_.reject_format == Format::kAny ? read_as : args_.reject_format) == Format::kUnified;
    const auto label = [](const Side& side) {
      return (side.name.empty() ? "/dev/null" : side.name) + side.date;
    };
    if (failure_count_++ == 0) {
      rejects_ = fmt::format("{} {}\n{} {}\n", unified ? "---" : "***", label(plan_.before()),
                             unified ? "+++" : "---", label(plan_.after()));
    }
    rejects_ += unified ? FormatUnified(hunk, editor_.growth())
                        : FormatContext(hunk, editor_.growth(), read_as == Format::kNormal);
    charge_.Set(input_.bytes.size() + rejects_.size());
  }

  void Store(Contents result) {
    if (args_.output) {
      session_.charge.Add(result.bytes.size());
      session_.output += result.bytes;
      return;
    }
    const bool deletes = plan_.after().state == State::kAbsent;
    if (deletes && !result.bytes.empty()) {
      session_.Note("Not deleting file {} as content differs from patch\n",
                    tree_.Quote(plan_.output));
      mismatched_ = session_.failed = true;
    }
    const bool sets_mode = plan_.after().mode && plan_.after().mode != plan_.before().mode;
    if (sets_mode) result.mode = *plan_.after().mode & 0777;
    if (args_.backs_up || (args_.backs_up_mismatch && (mismatched_ || failure_count_ > 0))) {
      tree_.BackUp(plan_.output, moves() ? tree_.Read(plan_.output) : input_);
    }
    if (plan_.header.is_git) RememberOriginal();
    if (result.bytes.empty() && (deletes || args_.removes_empty || result.is_link)) {
      if (args_.verbose()) session_.Say("Removing file {}\n", tree_.Quote(plan_.output));
      tree_.Remove(plan_.output);
    } else if (failure_count_ < hunk_count_ || sets_mode || moves()) {
      tree_.Write(plan_.output, result);
    }
    if (moves() && plan_.header.move == Move::kRename) RemoveRenamed();
  }

  void RememberOriginal() {
    if (session_.originals.contains(plan_.output)) return;
    Contents original = moves() ? tree_.Read(plan_.output) : input_;
    session_.charge.Add(original.bytes.size());
    session_.originals.emplace(plan_.output, Session::Original{std::move(original), moves()});
  }

  void RemoveRenamed() {
    const auto found = session_.originals.find(plan_.input);
    if (found != session_.originals.end() && found->second.was_replaced) return;
    if (args_.backs_up) tree_.BackUp(plan_.input, input_);
    tree_.Remove(plan_.input);
    session_.charge.Add(input_.bytes.size());
    session_.originals.emplace(plan_.input, Session::Original{input_, false});
  }

  void ReportRejects() {
    session_.Say("{} out of {} hunk{} {}", failure_count_, hunk_count_, hunk_count_ == 1 ? "" : "s",
                 plan_.skip ? "ignored" : "FAILED");
    if (plan_.output.empty() || args_.reject_file == "-" || args_.dry_run)
      return session_.Say("\n");
    const std::string path = args_.reject_file.value_or(destination() + ".rej");
    session_.Say(" -- saving rejects to file {}\n", tree_.Quote(path));
    tree_.SaveRejects(path, rejects_);
  }

  Session& session_;
  const Args& args_;
  Tree& tree_;
  Plan& plan_;
  const Contents input_;
  MemoryCharge charge_;
  Editor editor_;
  std::size_t hunk_count_ = 0;
  std::size_t failure_count_ = 0;
  bool mismatched_ = false;
  std::string rejects_;
};

}  // namespace

void CarryOut(Session& session, Plan& plan) { Job(session, plan).Run(); }

}  // namespace shunt::commands::patch

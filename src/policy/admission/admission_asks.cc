// Asking for approval, and binding it to what the approver saw.
#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/formats/fields.h"
#include "policy/admission/admission.h"
#include "policy/catalog.h"

namespace shunt::policy {
namespace {

constexpr std::size_t kMostShown = 64 << 10;

std::string DigestOf(std::span<const CommandText> texts) {
  if (texts.empty()) return {};
  Expected<Digest> digest = Digest::Start("SHA256");
  if (!digest) throw std::runtime_error(digest.error().Message());
  for (const CommandText& text : texts)
    digest->Add(PackFields({text.path, text.status, text.bytes}));
  return digest->Finish();
}

std::string ShowLine(std::string_view line) {
  if (line.size() <= kMostShown) return std::string(line);
  return fmt::format("{}\n[{} more bytes are not shown]", line.substr(0, kMostShown),
                     line.size() - kMostShown);
}

}  // namespace

CommandTexts Admission::FindScripts(std::span<const std::string> operands, std::string_view cwd) {
  std::vector<std::string> visible;
  for (const std::string& operand : operands) {
    const Expected<FileInfo> info = ScriptFiles(cwd).Stat(operand);
    if (info || info.error().code == EACCES) visible.push_back(operand);
  }
  View unguarded(mounts());
  return ReadScripts(visible, {unguarded, {.cwd = cwd}});
}

CommandTexts Admission::FindScripts(const Attempt& attempt) {
  return FindScripts(
      attempt.script.empty()
          ? PossibleScripts(attempt.words, attempt.process != nullptr ? attempt.process->env : env_)
          : std::vector{std::string(attempt.script)},
      attempt.cwd);
}

PendingAsk::Script Admission::Show(const CommandText& text) {
  if (!text.path.starts_with("/dev/") && !Permits(FileOp::kRead, text.path))
    return {text.path, "[not shown: the session may not read it without approval]\n"};
  if (!text.status.empty()) return {text.path, "[not shown: it is too large]\n"};
  if (text.bytes.starts_with("\177ELF"))
    return {text.path, fmt::format("[a program of {} bytes]\n", text.bytes.size())};
  if (text.bytes.size() <= kMostShown) return {text.path, text.bytes};
  return {text.path, fmt::format("{}\n[{} more bytes are not shown]\n",
                                 text.bytes.substr(0, kMostShown), text.bytes.size() - kMostShown)};
}

std::optional<Refusal> Admission::Settle(std::span<const Refusal> asks, const Subject& subject,
                                         AskLedger::Use use) {
  if (asks.empty() || use == AskLedger::Use::kAssume) return std::nullopt;
  has_asked_ = true;
  PendingAsk ask{.words = {subject.words.begin(), subject.words.end()},
                 .cwd = std::string(subject.cwd),
                 .path = std::string(subject.path),
                 .scripts_digest = DigestOf(subject.texts),
                 .line = ShowLine(line_)};
  Identify(ask);
  for (const CommandText& text : subject.texts) ask.scripts.push_back(Show(text));
  while (true) {
    std::optional<Refusal> refusal = setup_.asks.Settle(asks, ask, use, setup_.listener);
    const bool may_wait = refusal && refusal->kind == Refusal::Kind::kPending &&
                          use == AskLedger::Use::kSpend && waiter_ != nullptr;
    if (!may_wait || !waiter_->Wait(subject.command, *refusal)) return refusal;
  }
}

std::optional<Refusal> Admission::SettleCommand(const Attempt& attempt,
                                                std::span<const Refusal> asks) {
  const Descriptors* fds = attempt.process != nullptr ? &attempt.process->fds : nullptr;
  const std::optional<int> fd = fds != nullptr ? ProgramDescriptor(attempt.words) : std::nullopt;
  std::optional<CommandText> input;
  if (fds != nullptr) input = fd ? TakeProgram(*fd, *fds) : PeekInput(attempt.words, *fds);
  const auto find_texts = [&] {
    CommandTexts texts = FindScripts(attempt);
    if (input) texts.push_back(*input);
    return texts;
  };
  // A script that changes while the approver looks at it is asked about again.
  CommandTexts shown;
  CommandTexts now = find_texts();
  do {
    shown = std::move(now);
    const Subject subject{ProgramName(attempt.words.front()), attempt.words, attempt.cwd, shown};
    if (std::optional<Refusal> refusal = Settle(asks, subject, AskLedger::Use::kSpend))
      return refusal;
  } while ((now = find_texts()) != shown);
  if (fd && attempt.run == nullptr) (*fds)[*fd].Unread(Chunk::Own(input->bytes));
  Track(attempt, std::move(shown), /*is_approved=*/true);
  return std::nullopt;
}

void Admission::Track(const Attempt& attempt, CommandTexts texts, bool is_approved) {
  if (texts.empty()) return;
  MemoryCharge charge;
  for (const CommandText& text : texts) charge.Add(text.bytes.size());
  auto run =
      std::make_shared<const CommandRun>(CommandRun{{attempt.words.begin(), attempt.words.end()},
                                                    std::move(texts),
                                                    is_approved,
                                                    std::move(charge)});
  has_runs_ = true;
  if (attempt.run != nullptr) {
    running_.Add(*attempt.run = std::move(run));
  } else if (attempt.words.front() == "source" || attempt.words.front() == ".") {
    running_.AddForShell(std::move(run));
  }
}

}  // namespace shunt::policy

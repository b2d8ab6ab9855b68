// The broker's end of preloaded/survey.h.
#include <sys/stat.h>

#include <cstring>
#include <span>

#include "runtime/sandbox/broker/handlers.h"

namespace shunt::runtime::sandbox {
namespace {

using namespace std::string_view_literals;
using Finding = Survey::Finding;

// Those that shunt makes up, as in /proc, have no device.
Finding FindingOf(const FileInfo& info) {
  if (!info.is_system || info.device == 0 || !(info.is_regular() || info.is_directory())) return {};
  return {
      .kind = Finding::Kind::kFound,
      .mode = (info.is_regular() ? S_IFREG : S_IFDIR) | info.mode,
      .size = static_cast<std::int64_t>(info.size),
      .modified = static_cast<double>(info.modified.seconds) + 1e-9 * info.modified.nanoseconds};
}

Expected<Finding> LookAt(const Files& files, const std::string& path) {
  return FindingOf(SHUNT_TRY(files.Stat(path)));
}

Expected<Finding> ReadInto(std::span<char> room, const Files& files, const std::string& path) {
  const StreamPtr stream =
      SHUNT_TRY(files.Open(path, {.read = true, .pipes = OpenMode::Pipes::kReturnAtOnce}));
  Finding finding = FindingOf(stream->Info());
  if (finding.kind != Finding::Kind::kFound || std::cmp_greater(finding.size, room.size()))
    return Finding();
  const auto append = [&](std::string_view bytes) {
    if (bytes.size() > room.size() - finding.length) return false;
    finding.length += bytes.copy(room.data() + finding.length, bytes.size());
    return true;
  };
  if (S_ISDIR(finding.mode)) {
    for (const DirEntry& entry : SHUNT_TRY(files.List(path))) {
      if ((finding.length > 0 && !append("\0"sv)) || !append(entry.name)) return Finding();
    }
    return finding;
  }
  while (std::cmp_less(finding.length, finding.size)) {
    const Chunk chunk = stream->Read(Stream::kAnySize, Stream::kNoDelimiter);
    if (chunk.bytes.empty() || !append(chunk.bytes)) return Finding();
  }
  return finding;
}

Finding Look(SystemCall& call, const Survey::Question& question, std::span<char> room) try {
  // The process may change the question at any time, so only a copy is looked at.
  const PathAt at{"/", {question.path.data(), strnlen(question.path.data(), question.path.size())}};
  const Files files = call.FilesFor(at);
  const Expected<Finding> finding =
      question.wants_content != 0 ? ReadInto(room, files, at.path) : LookAt(files, at.path);
  if (finding) return *finding;
  return {finding.error().code == ENOENT ? Finding::Kind::kMissing : Finding::Kind::kUntold};
} catch (const StreamError&) {
  return {};
}

}  // namespace

Expected<Answer> AnswerSurvey(SystemCall& call, std::uint64_t count) {
  if (call.guest.shortcut == nullptr) return Fail(ENOSYS);
  if (count > Survey::kMostQuestions) return Fail(EINVAL);
  Survey& survey = call.guest.shortcut->TakeSurvey();
  std::span<char> room = survey.contents;
  for (std::size_t i = 0; i < count; ++i) {
    const Finding finding = Look(call, survey.questions[i], room);
    room = room.subspan(finding.length);
    survey.findings[i] = finding;
  }
  return 0;
}

}  // namespace shunt::runtime::sandbox

#include "server/mcp/line_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "server/mcp/display.h"

namespace shunt::server::mcp {
namespace {

constexpr std::string_view kFolder = "/tmp/shunt-output";
constexpr std::size_t kMostSaved = 16;
constexpr std::size_t kMostBinaryShown = 2048;
// A cut moves this far at most, to fall between two lines.
constexpr std::size_t kLineReach = 512;

void EndLine(std::string& text) {
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
}

std::string_view HeadLines(std::string_view bytes, std::size_t room) {
  const std::string_view head = Head(bytes, room);
  const std::size_t end = head.rfind('\n') + 1;
  return end > 0 && head.size() - end < kLineReach ? head.substr(0, end) : head;
}

std::string_view TailLines(std::string_view bytes, std::size_t room) {
  const std::string_view tail = Tail(bytes, room);
  const std::size_t end = tail.find('\n');
  return end < kLineReach && end + 1 < tail.size() ? tail.substr(end + 1) : tail;
}

const char* Verdict(Refusal::Kind kind) {
  switch (kind) {
    case Refusal::Kind::kDeny: return "denied";
    case Refusal::Kind::kPending:
      return "needs the user's approval; once that is given, send the same call again, before any "
             "other command";
    case Refusal::Kind::kFailed: break;
  }
  return "a policy failed";
}

}  // namespace

void OutputFitter::Fit(LineResult& result) {
  // Each stream has half of the room, and what the other does not need.
  const auto room_beside = [](std::string_view other) {
    return kMostShown - Show(Head(other, kMostShown / 2)).size();
  };
  const std::size_t out_room = room_beside(result.err);
  const std::size_t err_room = room_beside(result.out);
  result.out = FitStream("stdout", result.out, out_room);
  result.err = FitStream("stderr", result.err, err_room);
  if (result.refusal) result.refusal->reason = Abridge(result.refusal->reason);
}

std::string OutputFitter::FitStream(std::string_view name, std::string_view bytes,
                                    std::size_t room) {
  const Census census = TakeCensus(bytes);
  const bool is_binary = census.is_binary() && bytes.contains('\0');
  if (is_binary) room = kMostBinaryShown;
  std::string text;
  if (census.shown <= room) {
    text = Show(bytes);
  } else {
    const std::string_view head = HeadLines(bytes, room / 2);
    const std::string_view tail = TailLines(bytes, room / 2);
    const Expected<std::string> path = Save(name, bytes);
    text = Show(head);
    EndLine(text);
    text += fmt::format(
        "[cut: {} of the {} bytes of {}{} are left out here. {}]\n{}",
        bytes.size() - head.size() - tail.size(), bytes.size(), is_binary ? "binary " : "", name,
        path ? "All of it is in " + *path
             : fmt::format("It could not be saved ({}), so filter the output to see the rest",
                           Abridge(path.error().message)),
        Show(tail));
  }
  if (census.escaped > 0) {
    EndLine(text);
    text += kEscapeNotice;
  }
  return text;
}

Expected<std::string> OutputFitter::Save(std::string_view name, std::string_view bytes) {
  FileAccess& files = session_.files();
  if (saved_.size() == kMostSaved) {
    std::ignore = files.Remove(saved_.front());  // The agent may have moved it.
    saved_.pop_front();
  }
  const std::string path = fmt::format("{}/{:.8}-{}.{}", kFolder, session_.id(), ++count_, name);
  if (const Expected<void> made = files.MakeDirectory(kFolder); !made)
    return std::unexpected(made.error());
  if (const Expected<void> written = files.Write(path, bytes); !written) {
    std::ignore = files.Remove(path);  // Part of it may have been written.
    return std::unexpected(written.error());
  }
  return saved_.emplace_back(path);
}

std::string ReportLine(const LineResult& result) {
  std::string text = result.out;
  const auto add = [&text](const std::string& part) {
    EndLine(text);
    text += part;
  };
  if (!result.err.empty()) add("[stderr]\n" + result.err);
  if (result.refusal)
    add(fmt::format("[refused, {}: {}]\n", Verdict(result.refusal->kind), result.refusal->reason));
  if (result.exit_code != 0) add(fmt::format("[exit code {}]\n", result.exit_code));
  return text.empty() ? "[no output]\n" : text;
}

}  // namespace shunt::server::mcp

// What a session does: lines and files.
#include <algorithm>

#include "base/text/base_encoding.h"
#include "server/http/routes.h"

namespace shunt::server::http {
namespace {

struct Line {
  std::string text;
  RunOptions options;
};

Line ReadLine(const Request& request, const Session& session) {
  const Fields fields(request, {"command", "command_base64", "cwd", "runtime", "stdin",
                                "stdin_base64", "env", "timeout", "dry_run"});
  const std::optional<std::string> command = fields.Bytes("command");
  if (!command) FailOnField("command", "given");
  RunOptions options{.input = fields.Bytes("stdin").value_or(""),
                     .cwd = fields.Text("cwd"),
                     .runtime = fields.Text("runtime"),
                     .cancel = CancelToken(),
                     .dry_run = fields.Flag("dry_run"),
                     .park_for = std::chrono::seconds(request.service.options.most_parked_seconds)};
  if (const Json& env = fields["env"]; !env.is_null()) {
    if (!env.is_object() || !std::all_of(env.begin(), env.end(), std::mem_fn(&Json::is_string))) {
      FailOnField("env", "an object of strings");
    }
    env.get_to(options.env);
  }
  if (const std::optional<double> timeout = fields.Seconds("timeout"))
    options.timeout = std::min(std::chrono::duration<double>(*timeout), session.limits().timeout);
  // A client with a key means to come back for the result.
  if (!request.keyed)
    request.exchange.wire().WhenGone([cancel = *options.cancel] { cancel.Cancel(); });
  return {*command, std::move(options)};
}

// Calls `start`, unless the unread responses of earlier lines leave no room when the turn comes.
template <typename Start>
auto WhenThereIsRoom(const Request& request, RunOptions& options, Start start) {
  const std::shared_ptr<Claim> line = request.ClaimLine();
  Claim& bytes = request.exchange.bytes();
  std::optional<Failure> no_room;
  options.may_start = [&] {
    try {
      bytes.Set(bytes.amount());
    } catch (const Failure& failure) {
      no_room = failure;
    }
    return !no_room;
  };
  auto outcome = start();
  if (no_room) throw Failure(*no_room);
  return outcome;
}

// As JSON, a byte may become six, and is repeated in base64.
void ExpectJson(const Request& request, std::size_t bytes) {
  constexpr std::size_t kMostGrowth = 8;
  request.exchange.bytes().Force(kMostGrowth * bytes);
}

// Neither the host's paths nor a hidden mount's are an agent's to see.
void HideFromAgent(Explanation& explanation, const Session& session) {
  for (Explanation::Answer& answer : explanation.answers) answer.source.clear();
  if (!explanation.ctx) return;
  std::erase_if(explanation.ctx->mounts,
                [visible = session.Describe().mounts](const std::string& prefix) {
                  const auto is_it = [&](const SessionDescription::Mount& mount) {
                    return prefix == mount.path + '/';
                  };
                  return prefix != "/" && std::ranges::none_of(visible, is_it);
                });
}

std::string PathOf(const Request& request) {
  const std::string path = request.exchange.Query("path").value_or("");
  if (path.empty()) FailOnField("path", "given");
  return path;
}

Json Listing(FileAccess& files, const std::string& path) {
  Json entries = Json::array();
  for (const auto& [name, status, is_link] : OrFail(files.Scan(path))) {
    using enum FileStatus::Kind;
    entries.push_back({{"kind", status.kind == kFile        ? "file"
                                : status.kind == kDirectory ? "directory"
                                                            : "other"},
                       {"size", status.size},
                       {"modified", status.modified},
                       {"is_link", is_link}});
    PutBytes(entries.back(), "name", name);
  }
  return {{"entries", entries}};
}

}  // namespace

void RunLine(const Request& request) {
  constexpr std::string_view kRecords = "application/x-ndjson";
  Exchange& exchange = request.exchange;
  const SessionPtr held = request.Session();
  const bool streams = QueryFlag(exchange, "stream");
  Line line = ReadLine(request, held->session);
  const auto run = [&] { return held->session.Run(line.text, line.options); };
  if (!streams) {
    const LineResult result = WhenThereIsRoom(request, line.options, run);
    ExpectJson(request, result.out.size() + result.err.size() + result.diff.size());
    return request.ReplyText(result.ToJson());
  }
  std::shared_ptr<Claim> claim = request.ClaimLine();
  exchange.SendPart(kRecords, "");
  line.options.on_output = [&](OutputStream stream, std::string_view bytes) {
    constexpr std::size_t kLargestRecord = 256 << 10;
    const char* const name = stream == OutputStream::kStdout ? "stdout" : "stderr";
    for (std::size_t at = 0; at < bytes.size(); at += kLargestRecord) {
      const std::string data = EncodeBase64(bytes.substr(at, kLargestRecord));
      exchange.SendPart(kRecords, Dump({{"stream", name}, {"data", data}}) + '\n');
    }
    return true;  // A client that has gone cancels the line.
  };
  std::string result = run().ToJson() + '\n';
  claim.reset();
  exchange.bytes().Force(result.size());
  exchange.SendLastPart(kRecords, std::move(result));
  exchange.EndParts();
}

void ExplainLine(const Request& request) {
  const SessionPtr held = request.Session();
  Line line = ReadLine(request, held->session);
  Explanation explanation = WhenThereIsRoom(
      request, line.options, [&] { return held->session.Explain(line.text, line.options); });
  if (explanation.ctx) {
    std::size_t bytes = line.text.size();
    for (const auto& [name, value] : explanation.ctx->env) bytes += value.size();
    ExpectJson(request, bytes);
  }
  if (request.caller.role != Caller::kOperator) HideFromAgent(explanation, held->session);
  request.ReplyText(explanation.ToJson());
}

void CancelLine(const Request& request) {
  const SessionPtr held = request.Session();
  if (const std::optional<std::string> line_id = request.exchange.Query("line_id")) {
    const auto is_it = [&](const std::string& text) {
      const Json record = Json::parse(text);
      return record["line_id"] == *line_id && record["session_id"] == held->session.id();
    };
    if (std::ranges::none_of(request.hosted->journal->RunningLines(), is_it))
      throw Failure{409, "that line is no longer running"};
  }
  held->session.Cancel();
  request.Reply({{"session_id", held->session.id()}});
}

void GetFile(const Request& request) {
  const SessionPtr held = request.Session();
  FileAccess& files = held->session.files();
  const std::string path = PathOf(request);
  const FileStatus status = OrFail(files.Stat(path));
  // The size of a file with holes must not shut the others out.
  request.exchange.bytes().Set(
      std::min<std::uint64_t>(status.size, request.service.options.most_buffered / 2));
  if (status.kind == FileStatus::Kind::kDirectory) return request.Reply(Listing(files, path));
  request.exchange.Reply(200, "application/octet-stream", OrFail(files.Read(path)));
}

void PutFile(const Request& request) {
  const SessionPtr held = request.Session();
  FileAccess& files = held->session.files();
  const std::string path = PathOf(request);
  const std::string bytes = request.exchange.TakeBody();
  Expected<void> written = files.Write(path, bytes);
  if (!written && written.error().code == ENOENT && path.contains('/') &&
      files.MakeDirectory(path.substr(0, path.rfind('/')))) {
    written = files.Write(path, bytes);
  }
  OrFail(written);
  request.Reply({{"path", path}});
}

void DeleteFile(const Request& request) {
  const SessionPtr held = request.Session();
  const std::string path = PathOf(request);
  OrFail(held->session.files().Remove(path));
  request.Reply({{"path", path}});
}

}  // namespace shunt::server::http

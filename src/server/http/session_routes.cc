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
  if (const Json& timeout = fields["timeout"]; !timeout.is_null()) {
    if (!timeout.is_number() || timeout <= 0)
      FailOnField("timeout", "a number of seconds above zero");
    options.timeout = std::min(std::chrono::duration<double>(timeout.get<double>()),
                               session.Describe().limits.timeout);
  }
  request.exchange.connection().WhenGone([cancel = *options.cancel] { cancel.Cancel(); });
  return {*command, std::move(options)};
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
  for (const std::string& name : OrFail(files.List(path))) {
    entries.push_back(Json::object());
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
  std::optional<LineSlot> slot(std::in_place, request, *held);
  if (streams) {
    exchange.SendPart(kRecords, "");
    line.options.on_output = [&](OutputStream stream, std::string_view bytes) {
      const char* const name = stream == OutputStream::kStdout ? "stdout" : "stderr";
      exchange.SendPart(kRecords, Dump({{"stream", name}, {"data", EncodeBase64(bytes)}}) + '\n');
      return true;  // A client that has gone cancels the line.
    };
  }
  const std::string result = held->session.Run(line.text, line.options).ToJson();
  slot.reset();
  // A client may leave as soon as it has the reply, and a parked line must outlast that.
  exchange.connection().WhenGone(nullptr);
  if (!streams) return request.ReplyText(result);
  exchange.SendPart(kRecords, result + '\n');
  exchange.EndParts();
}

void ExplainLine(const Request& request) {
  const SessionPtr held = request.Session();
  const Line line = ReadLine(request, held->session);
  std::optional<LineSlot> slot(std::in_place, request, *held);
  Explanation explanation = held->session.Explain(line.text, line.options);
  slot.reset();
  if (request.own_session != nullptr) HideFromAgent(explanation, held->session);
  request.ReplyText(explanation.ToJson());
}

void CancelLine(const Request& request) {
  const SessionPtr held = request.Session();
  held->session.Cancel();
  request.Reply({{"session_id", held->session.id()}});
}

void GetFile(const Request& request) {
  const SessionPtr held = request.Session();
  FileAccess& files = held->session.files();
  const std::string path = PathOf(request);
  if (OrFail(files.Stat(path)).kind == FileStatus::Kind::kDirectory)
    return request.Reply(Listing(files, path));
  request.exchange.Reply(200, "application/octet-stream", OrFail(files.Read(path)));
}

void PutFile(const Request& request) {
  const SessionPtr held = request.Session();
  FileAccess& files = held->session.files();
  const std::string path = PathOf(request);
  const std::string& bytes = request.exchange.Body();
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

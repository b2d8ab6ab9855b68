// Making and revoking tokens.
#include "base/unix_time.h"
#include "server/http/paging.h"
#include "server/http/routes.h"
#include "server/http/server_receipts.h"

namespace shunt::server::http {
namespace {

std::int64_t ExpiryAfter(std::optional<double> seconds) {
  return seconds ? ToMilliseconds(UnixTime() + *seconds) : 0;
}

Json SecondsOrNull(std::int64_t milliseconds) {
  return milliseconds != 0 ? Json(static_cast<double>(milliseconds) / 1000) : Json();
}

Json Describe(const NamedToken& token) {
  return {{"id", token.id},
          {"name", token.name},
          {"role", token.role},
          {"created_at", SecondsOrNull(token.created_at)},
          {"expires_at", SecondsOrNull(token.expires_at)}};
}

}  // namespace

void GetCaller(const Request& request) {
  const std::optional<NamedToken>& named = request.caller.named;
  request.Reply(
      {{"role", request.caller.RoleName()}, {"name", named ? Json(named->name) : Json()}});
}

void ListTokens(const Request& request) {
  Pager pager(request);
  for (const NamedToken& token : request.service.store.catalog().Tokens(pager.wanted()))
    pager.Add(token.id, [&] { return Dump(Describe(token)); });
  pager.Reply();
}

void CreateToken(const Request& request) {
  constexpr std::size_t kIdLength = 16;
  constexpr std::size_t kLongestName = 1024;
  const Fields fields(request, {"name", "role", "expires_in"});
  // Attempts that overlap make the same token.
  NamedToken made{.id = (request.keyed ? request.keyed->key : NewSecret()).substr(0, kIdLength),
                  .name = fields.Text("name").value_or(""),
                  .role = fields.Text("role").value_or("reviewer"),
                  .created_at = UnixMilliseconds(),
                  .expires_at = ExpiryAfter(fields.Seconds("expires_in"))};
  if (made.name.empty() || made.name.size() > kLongestName || made.name.contains('\0'))
    FailOnField("name", "1 to 1024 bytes of text");
  if (made.role != "reviewer" && made.role != "operator")
    FailOnField("role", "reviewer or operator");
  const std::string token =
      request.keyed ? TokenMadeBy(request.exchange, made.id) : NamedTokenText(made.id, NewSecret());
  made.digest = Sha256(token);
  request.service.store.catalog().PutToken(made);
  Json description = Describe(made);
  description["token"] = token;
  request.Reply(description, 201);
}

void RevokeToken(const Request& request) {
  if (!IsWorkspaceId(request.name) || !request.service.store.catalog().RemoveToken(request.name))
    throw Failure{404, fmt::format("there is no token '{}'", request.name)};
  request.Reply({{"id", request.name}});
}

Json IssueSessionToken(const Request& request, const std::string& session_id,
                       std::optional<double> expires_in) {
  const WorkspaceRecord& record = request.hosted->record;
  const SessionToken token{record.id, session_id, request.hosted->terms.Generation(session_id),
                           ExpiryAfter(expires_in)};
  return {{"token", token.Sign(record.secret)}, {"expires_at", SecondsOrNull(token.expires_at)}};
}

void CreateSessionToken(const Request& request) {
  const Fields fields(request, {"expires_in"});
  const std::string id = request.Session(request.name)->session.id();
  request.Reply(IssueSessionToken(request, id, fields.Seconds("expires_in")), 201);
}

void RevokeSessionTokens(const Request& request) {
  request.hosted->terms.RevokeTokens(request.Session(request.name)->session.id());
  request.Reply({{"session_id", request.name}});
}

}  // namespace shunt::server::http

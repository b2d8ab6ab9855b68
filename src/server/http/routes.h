// One function for each route. openapi.json describes them, and router.cc says who may call which.
#pragma once

#include "server/http/request.h"

namespace shunt::server::http {

// server_routes.cc
void GetAsset(const Request& request);
void GetHealth(const Request& request);
void GetReadiness(const Request& request);
void GetMetrics(const Request& request);
void StreamEvents(const Request& request);

// token_routes.cc
void GetCaller(const Request& request);
void ListTokens(const Request& request);
void CreateToken(const Request& request);
void RevokeToken(const Request& request);
void CreateSessionToken(const Request& request);
void RevokeSessionTokens(const Request& request);

// workspace_routes.cc
void ListWorkspaces(const Request& request);
void CreateWorkspace(const Request& request);
void GetWorkspace(const Request& request);
void DeleteWorkspace(const Request& request);
void AdoptFolders(const Request& request);
void ForkWorkspace(const Request& request);
void ListSessions(const Request& request);
void CreateSession(const Request& request);
void GetSession(const Request& request);
void DeleteSession(const Request& request);

// transfer_routes.cc
void ExportWorkspace(const Request& request);
void ImportWorkspace(const Request& request);

// review_routes.cc
void ListAllAsks(const Request& request);
void ListAsks(const Request& request);
void AnswerAsk(const Request& request);
void GetChanges(const Request& request);
void ApplyChanges(const Request& request);
void DiscardChanges(const Request& request);
void ListSnapshots(const Request& request);
void TakeSnapshot(const Request& request);
void RestoreSnapshot(const Request& request);
void DropSnapshot(const Request& request);

// audit_routes.cc
void GetAudit(const Request& request);
void GetHistory(const Request& request);
void GetHistoryRecord(const Request& request);
void ListRunningLines(const Request& request);

// session_routes.cc
void RunLine(const Request& request);
void ExplainLine(const Request& request);
void CancelLine(const Request& request);
void GetFile(const Request& request);
void PutFile(const Request& request);
void DeleteFile(const Request& request);

// mcp_route.cc
void PostMcp(const Request& request);

// What several of them share.

struct NewWorkspace {
  std::optional<std::string> id;
  std::optional<std::string> config;  // None for that of `-f`.
  std::string directory;
  std::optional<double> idle_lifetime;
};
// Makes the workspace, and answers the request.
void AddWorkspace(const Request& request, const NewWorkspace& wanted,
                  const std::function<WorkspacePtr(WorkspaceRecord, const LeasePtr&)>& make);

// The keys `token` and `expires_at`.
Json IssueSessionToken(const Request& request, const std::string& session_id,
                       std::optional<double> expires_in);

}  // namespace shunt::server::http

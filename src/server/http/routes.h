// One function for each route. openapi.json describes them, and router.cc says who may call which.
#pragma once

#include "server/http/request.h"

namespace shunt::server::http {

// workspace_routes.cc
void GetMetrics(const Request& request);
void ListWorkspaces(const Request& request);
void CreateWorkspace(const Request& request);
void GetWorkspace(const Request& request);
void DeleteWorkspace(const Request& request);
void ListSessions(const Request& request);
void CreateSession(const Request& request);
void GetSession(const Request& request);
void DeleteSession(const Request& request);

// review_routes.cc
void ListAsks(const Request& request);
void AnswerAsk(const Request& request);
void GetChanges(const Request& request);
void ApplyChanges(const Request& request);
void DiscardChanges(const Request& request);
void ListSnapshots(const Request& request);
void TakeSnapshot(const Request& request);
void RestoreSnapshot(const Request& request);
void DropSnapshot(const Request& request);
void GetAudit(const Request& request);

// session_routes.cc
void RunLine(const Request& request);
void ExplainLine(const Request& request);
void CancelLine(const Request& request);
void GetFile(const Request& request);
void PutFile(const Request& request);
void DeleteFile(const Request& request);

// mcp_route.cc
void PostMcp(const Request& request);

}  // namespace shunt::server::http

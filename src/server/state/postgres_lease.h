#pragma once

#include "server/state/membership.h"
#include "server/state/server_store.h"

namespace shunt::server {

// A row of `workspaces`, as it was claimed.
struct ClaimedRow {
  std::string id;
  std::string owner;
  std::int64_t number = 0;
  std::int64_t fence = 0;  // It grows with each claim, and every transaction checks it.
  std::int64_t last_kept_blob = 0;
  std::int64_t audit_end = 0;
};

// The first two outlive it.
LeasePtr MakePostgresLease(store::Database& database, const Membership& membership, ClaimedRow row);

}  // namespace shunt::server

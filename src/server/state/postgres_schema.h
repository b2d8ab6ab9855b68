#pragma once

#include <string>

namespace shunt::server {

// Makes the schema `shunt`, or brings it up to date. Many servers may do so at once. It throws
// StoreError, also if the schema is a newer shunt's.
void MigrateSchema(const std::string& url);

}  // namespace shunt::server

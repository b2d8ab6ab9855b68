#include "server/state/server_store.h"

#include <filesystem>

#include "store/postgres_connection.h"

namespace shunt::server {

bool NamesPostgres(const std::string& place) {
  std::error_code ignored;
  return !std::filesystem::is_directory(place, ignored) &&
         store::PostgresConnection::IsAddress(place);
}

ServerStorePtr OpenServerStore(const std::optional<std::string>& place, const Warn& warn) {
  if (place && NamesPostgres(*place)) return OpenPostgresStore(*place, warn);
  // A mistyped URL must not become a folder, with the password in its name.
  if (place && place->contains("://"))
    throw std::runtime_error("the state is a folder, or a URL that starts with postgresql://");
  return OpenLocalStore(place, warn);
}

}  // namespace shunt::server

#include "server/state/postgres_schema.h"

#include <fmt/core.h>

#include <array>

#include "store/postgres_connection.h"

namespace shunt::server {
namespace {

// Each leads from the version that is its index to the next. A released one never changes.
constexpr std::array kMigrations{R"(
CREATE TABLE replicas (id text PRIMARY KEY, url text NOT NULL, key_pin text NOT NULL,
  is_leaving bigint NOT NULL, expires_at timestamptz NOT NULL);
CREATE TABLE workspaces (number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  id text COLLATE "C" UNIQUE NOT NULL, record text, is_described bigint NOT NULL DEFAULT 1,
  idle_until bigint NOT NULL DEFAULT 0, revision bigint NOT NULL DEFAULT 0, owner text,
  fence bigint NOT NULL DEFAULT 1, last_kept_blob bigint NOT NULL DEFAULT 0);
CREATE INDEX ON workspaces (idle_until) WHERE idle_until > 0;
CREATE INDEX ON workspaces (number) WHERE is_described = 0;
CREATE INDEX ON workspaces (number) WHERE record IS NULL;
CREATE TABLE pending_asks (place text COLLATE "C" PRIMARY KEY, workspace_id text NOT NULL,
  ask text NOT NULL, notify_at bigint NOT NULL, attempts bigint NOT NULL);
CREATE INDEX ON pending_asks (workspace_id);
CREATE INDEX ON pending_asks (notify_at) WHERE notify_at > 0;
CREATE TABLE tokens (id text COLLATE "C" PRIMARY KEY, digest text NOT NULL, name text NOT NULL,
  role text NOT NULL, created_at bigint NOT NULL, expires_at bigint NOT NULL);
CREATE TABLE server_receipts (key text PRIMARY KEY, digest text NOT NULL, time bigint NOT NULL,
  status bigint NOT NULL, body text NOT NULL);
CREATE INDEX ON server_receipts (time);
CREATE TABLE audit (workspace bigint, place bigint, record bytea NOT NULL,
  PRIMARY KEY (workspace, place));

CREATE TABLE settings (workspace bigint, key bytea, value bytea, PRIMARY KEY (workspace, key));
CREATE TABLE snapshots (workspace bigint, rowid bigserial, name bytea,
  PRIMARY KEY (workspace, rowid));
CREATE TABLE inodes (workspace bigint, snapshot bytea, mount bytea, inode bigint, type bigint,
  mode bigint, links bigint, size bigint, atime bigint, atime_ns bigint, mtime bigint,
  mtime_ns bigint, ctime bigint, ctime_ns bigint, PRIMARY KEY (workspace, snapshot, mount, inode));
CREATE TABLE entries (workspace bigint, snapshot bytea, mount bytea, inode bigint, name bytea,
  child bigint);
CREATE UNIQUE INDEX ON entries (workspace, snapshot, mount, inode, sha256(name));
CREATE TABLE pieces (workspace bigint, snapshot bytea, mount bytea, inode bigint, start bigint,
  blob bigint, PRIMARY KEY (workspace, snapshot, mount, inode, start));
CREATE INDEX ON pieces (blob);
CREATE TABLE blobs (id bigserial PRIMARY KEY, workspace bigint, crc bigint, bytes bytea);
CREATE INDEX ON blobs (workspace, crc);
ALTER TABLE blobs ALTER bytes SET STORAGE EXTERNAL;
CREATE TABLE sessions (workspace bigint, snapshot bytea, id bytea, agent_id bytea, profile bytea,
  crc bigint, shell bytea, PRIMARY KEY (workspace, snapshot, id));
CREATE TABLE history (workspace bigint, snapshot bytea, session bytea, number bigint, line bytea,
  PRIMARY KEY (workspace, snapshot, session, number));
CREATE TABLE variables (workspace bigint, snapshot bytea, session bytea, name bytea, crc bigint,
  record bytea);
CREATE UNIQUE INDEX ON variables (workspace, snapshot, session, sha256(name));
CREATE TABLE asks (workspace bigint, rowid bigserial, id bytea, session bytea, agent_id bytea,
  profile bytea, reason bytea, policy bytea, words bytea, cwd bytea, path bytea, answer bigint,
  scripts bytea, scripts_digest bytea, line bytea, time bigint, PRIMARY KEY (workspace, rowid));
CREATE TABLE receipts (workspace bigint, key bytea, digest bytea, time bigint, status bigint,
  headers bytea, body bytea, PRIMARY KEY (workspace, key));
CREATE INDEX ON receipts (workspace, time);
CREATE TABLE terms (workspace bigint, session bytea, generation bigint, lifetime bigint,
  idle_until bigint, PRIMARY KEY (workspace, session));

CREATE FUNCTION free_blob() RETURNS trigger LANGUAGE plpgsql SET search_path = shunt AS $$ BEGIN
  DELETE FROM blobs WHERE id = OLD.blob AND NOT EXISTS (SELECT FROM pieces WHERE blob = OLD.blob)
    AND id > (SELECT last_kept_blob FROM workspaces WHERE number = OLD.workspace);
  RETURN NULL;
END $$;
CREATE TRIGGER free_blob AFTER UPDATE OR DELETE ON pieces FOR EACH ROW EXECUTE FUNCTION free_blob();

-- Its lock keeps the workspace from being claimed until the transaction is over.
CREATE FUNCTION check_lease(bigint, bigint, may_lag bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
  PERFORM FROM workspaces JOIN replicas ON replicas.id = owner
    WHERE number = $1 AND fence = $2 AND expires_at > clock_timestamp()
    FOR NO KEY UPDATE OF workspaces;
  IF NOT FOUND THEN RAISE 'this server''s lease on the workspace has ended'; END IF;
  IF may_lag = 1 THEN SET LOCAL synchronous_commit = off; END IF;
END $$;
)"};

std::int64_t QueryInteger(store::PostgresConnection& connection, const std::string& sql) {
  std::int64_t found = 0;
  connection.Send(sql, {});
  store::PostgresConnection::Visit(connection.Finish(),
                                   [&](const store::Row& row) { found = row.Integer(0); });
  return found;
}

}  // namespace

void MigrateSchema(const std::string& url) {
  constexpr std::chrono::minutes kPatience{10};
  store::PostgresConnection connection(url, "shunt migration",
                                       [&](auto silence) { return silence > kPatience; });
  connection.Execute("SELECT pg_advisory_lock(x'73686e74'::bigint)");  // Until it is closed.
  // Someone may have made the schema for a role that could not.
  if (QueryInteger(connection, "SELECT count(to_regnamespace('shunt'))") == 0)
    connection.Execute("CREATE SCHEMA shunt");
  connection.Execute(
      "CREATE TABLE IF NOT EXISTS versions (version bigint PRIMARY KEY, made_at timestamptz "
      "DEFAULT now())");
  std::int64_t version = QueryInteger(connection, "SELECT max(version) FROM versions");
  if (version > std::ssize(kMigrations)) {
    throw store::StoreError(fmt::format(
        "PostgreSQL: the schema has version {}, and this shunt reads up to version {}; use a newer "
        "shunt",
        version, kMigrations.size()));
  }
  for (; version < std::ssize(kMigrations); ++version) {
    connection.Execute(
        fmt::format("{} INSERT INTO versions VALUES ({})", kMigrations[version], version + 1));
  }
}

}  // namespace shunt::server

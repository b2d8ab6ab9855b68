#include "store/postgres_connection.h"

#include <endian.h>
#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>

#include "base/shared_library.h"
#include "base/tasks/clock.h"
#include "base/text/text.h"

#define SHUNT_PQ(function) SHUNT_IMPORT(::shunt::kLibraries, function)

namespace shunt::store {
namespace {

constexpr Oid kBigintType = 20;
constexpr int kBinary = 1;

// Every statement has an index, and a plan that was made while a table was empty must use it too.
constexpr const char* kSessionSettings =
    "SET search_path = shunt; SET enable_seqscan = off; SET jit = off; "
    "SET plan_cache_mode = force_generic_plan; SET client_min_messages = error; "
    "SET default_transaction_isolation = 'read committed'; "
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3";

class PostgresRow final : public Row {
 public:
  PostgresRow(const PGresult* result, int row) : result_(result), row_(row) {}

  std::int64_t Integer(int column) const override {
    std::uint64_t number = 0;
    for (const char byte : Bytes(column)) number = number << 8 | static_cast<unsigned char>(byte);
    return static_cast<std::int64_t>(number);
  }
  std::string_view Bytes(int column) const override {
    return {SHUNT_PQ(PQgetvalue)(result_, row_, column),
            static_cast<std::size_t>(SHUNT_PQ(PQgetlength)(result_, row_, column))};
  }

 private:
  const PGresult* result_;
  int row_;
};

[[noreturn]] void FailOnServer(std::string_view message) {
  throw StoreError(fmt::format("PostgreSQL: {}", TrimSpace(message.substr(0, message.find('\n')))),
                   /*may_pass=*/true);
}

void LoadLibrary() {
  if (const Expected<void> loaded = kLibraries.Check(); !loaded)
    throw StoreError(loaded.error().message);
}

}  // namespace

bool PostgresConnection::IsAddress(const std::string& text) {
  if (text.starts_with("postgresql://") || text.starts_with("postgres://")) return true;
  if (!text.contains('=')) return false;
  LoadLibrary();
  PQconninfoOption* const settings = SHUNT_PQ(PQconninfoParse)(text.c_str(), nullptr);
  SHUNT_PQ(PQconninfoFree)(settings);
  return settings != nullptr;
}

PostgresConnection::PostgresConnection(const std::string& url, const std::string& name,
                                       GivesUp gives_up)
    : gives_up_(std::move(gives_up)), connection_(nullptr, nullptr) {
  LoadLibrary();
  // libpq's own message would repeat the address, with its password.
  PQconninfoOption* const settings = SHUNT_PQ(PQconninfoParse)(url.c_str(), nullptr);
  if (settings == nullptr) throw StoreError("PostgreSQL: libpq cannot parse the URL");
  SHUNT_PQ(PQconninfoFree)(settings);
  // The URL overrides those before it.
  const std::array<const char*, 4> keys{"connect_timeout", "dbname", "application_name", nullptr};
  const std::array<const char*, 4> values{"3", url.c_str(), name.c_str(), nullptr};
  connection_ = {SHUNT_PQ(PQconnectdbParams)(keys.data(), values.data(), /*expand_dbname=*/1),
                 SHUNT_PQ(PQfinish)};
  Check(SHUNT_PQ(PQstatus)(connection_.get()) == CONNECTION_OK);
  SHUNT_PQ(PQsetNoticeProcessor)(connection_.get(), [](void*, const char*) {}, nullptr);
  Check(SHUNT_PQ(PQsetnonblocking)(connection_.get(), 1) == 0);
  Execute(kSessionSettings);
}

void PostgresConnection::Check(bool succeeded) const {
  if (!succeeded) FailOnServer(SHUNT_PQ(PQerrorMessage)(connection_.get()));
}

bool PostgresConnection::IsSound() const {
  pollfd news{SHUNT_PQ(PQsocket)(connection_.get()), POLLIN, 0};
  return poll(&news, 1, 0) == 0;
}

void PostgresConnection::Await(short events) {
  constexpr int kSliceMilliseconds = 200;
  const Deadline start = Clock::now();
  pollfd ready{SHUNT_PQ(PQsocket)(connection_.get()), events, 0};
  Check(ready.fd >= 0);
  while (poll(&ready, 1, kSliceMilliseconds) <= 0) {
    if (gives_up_(Clock::now() - start)) FailOnServer("it has stopped answering");
  }
  if ((ready.revents & ~POLLOUT) != 0) Check(SHUNT_PQ(PQconsumeInput)(connection_.get()) == 1);
}

void PostgresConnection::Flush() {
  unflushed_ = 0;
  for (int left = 0; (left = SHUNT_PQ(PQflush)(connection_.get())) != 0; Await(POLLIN | POLLOUT))
    Check(left == 1);
}

PostgresConnection::Result PostgresConnection::NextResult() {
  while (SHUNT_PQ(PQisBusy)(connection_.get()) == 1) Await(POLLIN);
  Result result(SHUNT_PQ(PQgetResult)(connection_.get()), SHUNT_PQ(PQclear));
  if (result != nullptr && SHUNT_PQ(PQresultStatus)(result.get()) == PGRES_FATAL_ERROR) {
    const char* const cause = SHUNT_PQ(PQresultErrorField)(result.get(), PG_DIAG_MESSAGE_PRIMARY);
    FailOnServer(cause != nullptr ? cause : SHUNT_PQ(PQresultErrorMessage)(result.get()));
  }
  Check(SHUNT_PQ(PQstatus)(connection_.get()) == CONNECTION_OK);
  return result;
}

void PostgresConnection::Execute(const std::string& script) {
  Check(SHUNT_PQ(PQexitPipelineMode)(connection_.get()) == 1);
  Check(SHUNT_PQ(PQsendQuery)(connection_.get(), script.c_str()) == 1);
  Flush();
  while (NextResult() != nullptr) {
  }
  Check(SHUNT_PQ(PQenterPipelineMode)(connection_.get()) == 1);
}

const std::string& PostgresConnection::Prepare(const std::string& sql, const Values& values) {
  const auto [known, is_new] = prepared_.try_emplace(sql);
  if (!is_new) return known->second;
  known->second = fmt::format("s{}", prepared_.size());
  std::string text = sql;
  std::ranges::replace(text, '?', '$');
  // The server finds whether a string is text or bytea. Both are sent as they are.
  std::vector<Oid> types;
  for (const Value& value : values)
    types.push_back(std::holds_alternative<std::int64_t>(value) ? kBigintType : 0);
  Check(SHUNT_PQ(PQsendPrepare)(connection_.get(), known->second.c_str(), text.c_str(),
                                static_cast<int>(types.size()), types.data()) == 1);
  return known->second;
}

void PostgresConnection::Send(const std::string& sql, const Values& values) {
  constexpr std::size_t kStatementCost = 128;
  constexpr std::size_t kMostUnflushed = 256 << 10;
  constexpr std::size_t kLargestValue = (std::size_t{1} << 30) - 4096;
  const std::string& name = Prepare(sql, values);
  std::vector<std::uint64_t> numbers(values.size());
  std::vector<const char*> starts;
  std::vector<int> sizes;
  for (const Value& value : values) {
    std::uint64_t& number = numbers[starts.size()];
    std::string_view bytes(reinterpret_cast<const char*>(&number), sizeof number);
    if (const auto* given = std::get_if<std::string_view>(&value)) {
      bytes = given->empty() ? "" : *given;
    } else {
      number = htobe64(std::get<std::int64_t>(value));
    }
    if (bytes.size() > kLargestValue) throw StoreError("PostgreSQL holds no value of over 1 GiB");
    starts.push_back(bytes.data());
    sizes.push_back(static_cast<int>(bytes.size()));
    unflushed_ += bytes.size();
  }
  const std::vector formats(values.size(), kBinary);
  Check(SHUNT_PQ(PQsendQueryPrepared)(connection_.get(), name.c_str(),
                                      static_cast<int>(values.size()), starts.data(), sizes.data(),
                                      formats.data(), kBinary) == 1);
  if ((unflushed_ += kStatementCost) > kMostUnflushed) Flush();
}

PostgresConnection::Result PostgresConnection::Finish() {
  Check(SHUNT_PQ(PQpipelineSync)(connection_.get()) == 1);
  Flush();
  Result last(nullptr, SHUNT_PQ(PQclear));
  while (true) {
    Result next = NextResult();
    if (next == nullptr) continue;
    if (SHUNT_PQ(PQresultStatus)(next.get()) == PGRES_PIPELINE_SYNC) return last;
    last = std::move(next);
  }
}

void PostgresConnection::Visit(const Result& result, const RowVisitor& visit) {
  for (int row = 0; visit && row < SHUNT_PQ(PQntuples)(result.get()); ++row)
    visit(PostgresRow(result.get(), row));
}

}  // namespace shunt::store

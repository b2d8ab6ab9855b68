#include "store/postgres.h"

#include <optional>

namespace shunt::store {
namespace {

constexpr std::chrono::minutes kLongestSilence{5};

// A transaction may have to read a file's data, and must not wait for others that do the same.
constinit thread_local int held_by_this_thread = 0;

}  // namespace

// A place in the pool. Its connection is dropped, and so rolled back, unless it has finished.
class Postgres::Borrowed final : public Writer {
 public:
  explicit Borrowed(Postgres& pool) : pool_(pool) {}
  ~Borrowed() {
    if (!has_place_) return;
    --held_by_this_thread;
    const std::lock_guard lock(pool_.mutex_);
    if (is_finished_ && name_ == pool_.name_ &&
        pool_.idle_.size() + pool_.borrowed_ <= pool_.most_connections_)
      pool_.idle_.push_back(std::move(connection_));
    --pool_.borrowed_;
    pool_.returned_.notify_one();
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;

  void Run(const std::string& sql, const Values& values) override {
    if (connection_ == nullptr) Connect();
    connection_->Send(sql, values);
  }

  PostgresConnection::Result Finish() {
    if (connection_ == nullptr) return {nullptr, nullptr};
    PostgresConnection::Result result = connection_->Finish();
    is_finished_ = true;
    return result;
  }

 private:
  void Connect() {
    std::unique_lock lock(pool_.mutex_);
    pool_.returned_.wait(lock, [this] {
      return pool_.is_out_ || pool_.borrowed_ < pool_.most_connections_ || held_by_this_thread > 0;
    });
    if (pool_.is_out_) throw StoreError(pool_.outage_, /*may_pass=*/true);
    ++pool_.borrowed_;
    ++held_by_this_thread;
    has_place_ = true;
    name_ = pool_.name_;
    for (; connection_ == nullptr && !pool_.idle_.empty(); pool_.idle_.pop_back()) {
      if (pool_.idle_.back()->IsSound()) connection_ = std::move(pool_.idle_.back());
    }
    lock.unlock();
    if (connection_ != nullptr) return;
    connection_ = std::make_unique<PostgresConnection>(
        pool_.url_, name_, [&pool = pool_](std::chrono::duration<double> silence) {
          return pool.is_out_ || silence > kLongestSilence;
        });
  }

  Postgres& pool_;
  std::string name_;
  std::unique_ptr<PostgresConnection> connection_;
  bool has_place_ = false;
  bool is_finished_ = false;
};

void Postgres::Query(const std::string& sql, const Values& values, const RowVisitor& visit) {
  std::optional<Borrowed> borrowed(std::in_place, *this);
  borrowed->Run(sql, values);
  const PostgresConnection::Result result = borrowed->Finish();
  borrowed.reset();
  PostgresConnection::Visit(result, visit);
}

void Postgres::Transact(const std::function<void(Writer&)>& body) {
  Borrowed borrowed(*this);
  body(borrowed);
  borrowed.Finish();
}

void Postgres::Rename(std::string name) {
  const std::lock_guard lock(mutex_);
  name_ = std::move(name);
  idle_.clear();
}

void Postgres::SetOutage(std::string cause) {
  const std::lock_guard lock(mutex_);
  is_out_ = !cause.empty();
  outage_ = std::move(cause);
  if (!is_out_) return;
  idle_.clear();
  returned_.notify_all();
}

}  // namespace shunt::store

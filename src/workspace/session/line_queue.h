#pragma once

// The one queue of a session's lines. Every caller uses it: C++, Python, MCP and HTTP.

#include <chrono>
#include <expected>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "base/tasks/budget.h"
#include "base/tasks/wait.h"

namespace shunt::workspace {

// What is behind a CancelToken. Thread-safe.
class CancelState {
 public:
  void Cancel();
  // Calls `stop` when this is cancelled, or at once if it has been, unless `subject` is gone.
  void Watch(const std::shared_ptr<void>& subject, std::function<void()> stop);
  void Watch(const std::shared_ptr<Budget>& budget);

 private:
  std::mutex mutex_;
  bool cancelled_ = false;
  std::vector<std::pair<std::weak_ptr<void>, std::function<void()>>> watchers_;
};

class LineQueue;

// The sole use of a session's shell, until this is destroyed.
class Turn {
 public:
  Turn(std::shared_ptr<LineQueue> queue, std::shared_ptr<Budget> budget)
      : queue_(std::move(queue)), budget_(std::move(budget)) {}
  Turn(Turn&&) = default;
  ~Turn();

  // Its time started with the turn.
  const std::shared_ptr<Budget>& budget() const { return budget_; }

 private:
  std::shared_ptr<LineQueue> queue_;
  std::shared_ptr<Budget> budget_;
};

// Or why there will be none.
using TurnOrEnding = std::expected<Turn, Ending>;

// Gives out turns one at a time, in the order that they were asked for. Thread-safe, and always
// owned by a shared_ptr.
class LineQueue : public std::enable_shared_from_this<LineQueue> {
 public:
  struct Request {
    std::chrono::duration<double> timeout;
    std::shared_ptr<CancelState> cancel;  // It may be null.
    std::int64_t caller_tag = CurrentCallerTag();
  };
  using OnTurn = std::move_only_function<void(TurnOrEnding)>;

  explicit LineQueue(std::shared_ptr<Quota> quota) : quota_(std::move(quota)) {}

  // `on_turn` is called once, by whichever thread frees the turn, and so must not block.
  void Join(Request request, OnTurn on_turn);
  // Joins, and waits.
  TurnOrEnding Take(const Request& request);

  // For a parked line: it keeps the turn, but ends as soon as another line wants that.
  void GiveWay();
  // Undoes that. False if the line has been ended meanwhile.
  bool StopGivingWay();

  void CancelRunning();
  // Cancels the running line, and refuses the others for good.
  void Close();
  bool IsIdle();
  // Waits until no line has the turn, but no later than `until`.
  void AwaitIdle(Deadline until);

  // Whether this thread is doing the session's own work, as in a callback.
  bool IsInside() const;

 private:
  friend class Turn;
  struct Waiting {
    Request request;
    OnTurn on_turn;
  };

  Turn Grant(const Request& request);
  void Advance(std::unique_lock<std::mutex> lock);
  void Withdraw(const Waiting* line);
  void EndTurn();

  const std::shared_ptr<Quota> quota_;
  std::mutex mutex_;
  std::shared_ptr<Budget> running_;
  Condition turn_ended_;
  std::list<std::shared_ptr<Waiting>> waiting_;
  bool closed_ = false;
  bool gives_way_ = false;
};

}  // namespace shunt::workspace

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "net/gate.h"
#include "shunt/profile.h"
#include "shunt/results.h"

namespace shunt::policy {

// A connection or a request that has left the session, or was refused.
struct ConnectionEvent {
  const net::Attempt& attempt;
  const net::RequestLine* request = nullptr;
  std::string address;  // Once it is connected.
  std::optional<Refusal> refusal;
};

// Hears what admission lets happen, for the audit. It is called from any of the line's tasks with
// no lock held, and may end the line.
class AuditListener {
 public:
  virtual void OnChange(std::string_view path) = 0;
  virtual void OnRefusal(const Refusal& refusal) = 0;
  // A process that a real program has started, or tried to.
  virtual void OnChild(std::span<const std::string> words, std::string_view cwd,
                       const std::optional<Refusal>& refusal) = 0;
  virtual void OnConnection(const ConnectionEvent& event) = 0;
  virtual void OnAsk(const PendingAsk& ask) = 0;
  // From `on_ask`, before the answer takes effect.
  virtual void OnAnswer(const PendingAsk& ask, AskAnswer answer) = 0;

 protected:
  ~AuditListener() = default;
};

// Holds a line where it is while an ask is pending.
class AskWaiter {
 public:
  // Blocks. True if the line is to try again, and false if the ask is to end it.
  virtual bool Wait(std::string_view command, const Refusal& pending) = 0;

 protected:
  ~AskWaiter() = default;
};

}  // namespace shunt::policy

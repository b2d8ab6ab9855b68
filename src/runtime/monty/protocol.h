#pragma once

#include <expected>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/processes/workers.h"
#include "base/tasks/clock.h"
#include "runtime/monty/values.h"

// The conversation with `monty subprocess`. Field numbers are those of proto/monty/v1/monty.proto
// in the crate monty-proto.

namespace shunt::runtime::monty {

// A Python exception. A Host throws one to raise it in the program.
struct Exception {
  struct Frame {
    std::string source;  // "<python-input-N>" for the session's Nth feed, or "<string>".
    std::size_t line = 0;
    std::size_t column = 0;
    std::string function;  // Empty if the code never ran.
    std::string text;      // The line as Monty saw it.
  };

  std::string type;
  std::string message;
  std::vector<Frame> frames{};  // Outermost first.
};

struct Globals {
  Values values;
  std::vector<std::pair<std::string, NodeId>> names;
};

// What a program reaches outside its worker. A result that is left empty is None.
class Host {
 public:
  // The function that the stand-ins call.
  static constexpr std::string_view kFunction = "_shunt_host";

  virtual void Print(std::string_view text, bool to_stderr) = 0;
  virtual void CallFunction(std::span<const Message::Field> arguments, Values& result) = 0;
  // `call` is an arm of OsCall. False if it is not served.
  virtual bool CallSystem(const Message::Field& call, Values& result) = 0;
  // For os.getenv().
  virtual std::optional<std::string_view> Variable(std::string_view name) = 0;

 protected:
  ~Host() = default;
};

// One fresh interpreter in a pooled worker.
class Session {
 public:
  struct Value {
    Nodes nodes;  // Valid until the session is used again.
    NodeId root;
  };

  // `zone` is the value of TZ, or empty for UTC.
  Session(Workers& workers, WorkerUse use, Host& host, std::string_view zone = {});

  // Runs `code`, which is UTF-8, and returns the value of its last expression. Globals last from
  // one feed to the next.
  std::expected<Value, Exception> Feed(std::string_view code, std::string_view cwd,
                                       const Globals& globals = {});
  // What frames call the code that was fed last.
  std::string LastSource() const;

  // Gives the worker back. Without this, it is killed.
  void Close();

 private:
  void AwaitConfigured();
  void Print(const Message& print);
  void AnswerFunctionCall(const Message& call);
  void AnswerSystemCall(const Message& call);
  void AnswerGetenv(const Message& call, const Message& getenv);
  void WakeSleeper();
  template <typename Step>
  void Answer(std::uint64_t call_id, Step step);
  void Resume(std::uint64_t call_id, const MessageBuilder& result,
              const MessageBuilder& arena = {});

  WorkerLease worker_;
  Host& host_;
  int feeds_ = 0;
  std::multimap<Deadline, std::uint64_t> sleepers_;  // The calls of asyncio.sleep().
};

}  // namespace shunt::runtime::monty

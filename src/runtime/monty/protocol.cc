#include "runtime/monty/protocol.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/processes/unreachable.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::runtime::monty {
namespace {

constexpr WorkerProgram kProgram{
    .name = "monty", .argument = "subprocess", .stack_bytes = 16 << 20};
constexpr int kProtocolVersion = 6;

enum Request : std::uint8_t {
  kConfigure = 1,
  kFeed = 3,
  kResumeCall = 4,
  kResumeNameLookup = 5,
  kResumeFutures = 6,
  kReset = 9,
};

enum Event : std::uint8_t {
  kPrint = 1,
  kFunctionCall = 2,
  kOsCall = 3,
  kNameLookup = 4,
  kResolveFutures = 5,
  kComplete = 6,
  kError = 7,
  kOk = 10,
  kFatalError = 11,
  kLastEvent = 19,
};

enum Outcome : std::uint8_t {
  kReturned = 1,
  kRaised = 2,
  kFuture = 3,
  kNotFound = 4,
  kNotHandled = 5,
};

// Arms of OsCall.
constexpr int kGetenv = 21;
constexpr int kSleep = 27;
constexpr int kAsyncSleep = 28;
constexpr int kLastOsCall = 49;

// An IANA name, or POSIX's form for a fixed number of hours, as in JST-9.
MessageBuilder Zone(std::string_view zone) {
  if (zone.starts_with(':')) zone.remove_prefix(1);
  const std::string_view name(zone.begin(), std::ranges::find_if_not(zone, IsAlpha));
  std::string_view offset = zone.substr(name.size());
  if (offset.starts_with('+')) offset.remove_prefix(1);
  const std::optional<std::int8_t> hours_west = ParseInteger<std::int8_t>(offset);
  if (!hours_west) return MessageBuilder().Bytes(2, ToValidUtf8(zone));
  return MessageBuilder().Inner(
      3, MessageBuilder().Number(1, *hours_west * std::int64_t{-3600}).Bytes(2, name));
}

MessageBuilder Configuration(std::string_view zone) {
  MessageBuilder system;
  if (!zone.empty()) system.Inner(4, Zone(zone));
  system.Inner(5, MessageBuilder().Unit(2));  // We do the sleeping, however long it is.
  system.Unit(10);                            // process_time() is real.
  return MessageBuilder()
      .Bytes(1, "main.py")
      .Inner(2, MessageBuilder().Number(2, CurrentLimits().memory))
      .Number(6, 0)  // `assert` has Python's message.
      .Number(9, kProtocolVersion)
      .Inner(11, system);
}

Exception ReadException(const Message& raised) {
  Exception exception{std::string(raised.Bytes(1)), std::string(raised.Bytes(2))};
  for (const std::string_view bytes : raised.RepeatedBytes(3)) {
    const Message frame(bytes);
    const Message start = frame.Inner(2);
    exception.frames.push_back({.source = std::string(frame.Bytes(1)),
                                .line = start.Number(1),
                                .column = start.Number(2),
                                .function = std::string(frame.Bytes(4)),
                                .text = std::string(frame.Bytes(5))});
  }
  return exception;
}

bool IsOutOfMemory(const Exception& exception) {
  return exception.type == "MemoryError" && exception.message.starts_with("memory limit exceeded");
}

[[noreturn]] void Unexpected(const Message::Field& event) {
  const Message body(event.bytes);
  if (event.tag == kFatalError) throw Unreachable{fmt::format("Monty failed: {}", body.Bytes(1))};
  throw Unreachable{fmt::format("Monty sent the unexpected event {}", event.tag)};
}

Deadline EndOfSleep(const Message::Field& call) {
  return After(std::chrono::duration<double>(Message(call.bytes).Double(1)));
}

}  // namespace

Session::Session(Workers& workers, WorkerUse use, Host& host, std::string_view zone)
    : worker_(workers.Acquire(kProgram, use)), host_(host) {
  worker_.Queue(MessageBuilder().Inner(kConfigure, Configuration(zone)).bytes());
}

std::expected<Session::Value, Exception> Session::Feed(std::string_view code, std::string_view cwd,
                                                       const Globals& globals) {
  MessageBuilder feed;
  feed.Bytes(1, code).Inner(3, globals.values.arena()).Bytes(5, ToValidUtf8(cwd));
  for (const auto& [name, node] : globals.names) {
    feed.Inner(2, MessageBuilder().Bytes(1, name).Number(2, node));
  }
  worker_.Queue(MessageBuilder().Inner(kFeed, feed).bytes());
  if (feeds_++ == 0) AwaitConfigured();

  while (true) {
    const Message::Field event = Message(worker_.Receive()).Arm(1, kLastEvent);
    const Message body(event.bytes);
    switch (event.tag) {
      case kPrint: Print(body); break;
      case kFunctionCall: AnswerFunctionCall(body); break;
      case kOsCall: AnswerSystemCall(body); break;
      case kResolveFutures: WakeSleeper(); break;
      case kNameLookup:  // It is undefined.
        worker_.Queue(MessageBuilder().Inner(kResumeNameLookup, MessageBuilder().Unit(3)).bytes());
        break;
      case kComplete: return Value{Nodes(body.Inner(2)), static_cast<NodeId>(body.Number(1))};
      case kError: {
        Exception exception = ReadException(body.Inner(1));
        if (IsOutOfMemory(exception)) worker_.OutOfMemory();
        return std::unexpected(std::move(exception));
      }
      default: Unexpected(event);
    }
  }
}

std::string Session::LastSource() const { return fmt::format("<python-input-{}>", feeds_ - 1); }

void Session::Close() {
  worker_.Queue(MessageBuilder().Unit(kReset).bytes());
  worker_.Release(1);
}

void Session::AwaitConfigured() {
  const Message::Field event = Message(worker_.Receive()).Arm(1, kLastEvent);
  if (event.tag == kError) throw Unreachable{"Monty does not know the time zone that TZ names"};
  if (event.tag != kOk) Unexpected(event);
}

void Session::Print(const Message& print) {
  constexpr int kStderr = 2;
  for (const std::string_view bytes : print.RepeatedBytes(1)) {
    const Message segment(bytes);
    host_.Print(segment.Bytes(2), segment.Number(1) == kStderr);
  }
}

// `step` fills in the result and returns whether it knew the call.
template <typename Step>
void Session::Answer(std::uint64_t call_id, Step step) {
  Values result;
  try {
    if (!step(result)) return Resume(call_id, MessageBuilder().Unit(kNotHandled));
  } catch (const Exception& exception) {
    const MessageBuilder raised =
        MessageBuilder().Bytes(1, exception.type).Bytes(2, ToValidUtf8(exception.message));
    return Resume(call_id, MessageBuilder().Inner(kRaised, raised));
  }
  if (result.empty()) result.None();
  Resume(call_id, MessageBuilder().Number(kReturned, result.root()), result.arena());
}

void Session::AnswerFunctionCall(const Message& call) {
  const std::uint64_t id = call.Number(4);
  const std::string_view name = call.Bytes(1);
  if (name != Host::kFunction) return Resume(id, MessageBuilder().Bytes(kNotFound, name));

  const Nodes nodes(call.Inner(7));
  std::vector<Message::Field> arguments;
  for (const NodeId argument : call.RepeatedNumbers(2)) arguments.push_back(nodes[argument]);
  Answer(id, [&](Values& result) {
    host_.CallFunction(arguments, result);
    return true;
  });
}

void Session::AnswerSystemCall(const Message& call) {
  const std::uint64_t id = call.Number(1);
  const Message::Field arm = call.Arm(2, kLastOsCall);
  if (arm.tag == kGetenv) return AnswerGetenv(call, Message(arm.bytes));
  if (arm.tag == kAsyncSleep) {
    sleepers_.emplace(EndOfSleep(arm), id);
    return Resume(id, MessageBuilder().Number(kFuture, id));
  }
  Answer(id, [&](Values& result) {
    if (arm.tag != kSleep) return host_.CallSystem(arm, result);
    SleepUntil(EndOfSleep(arm));
    return true;
  });
}

void Session::AnswerGetenv(const Message& call, const Message& getenv) {
  if (const std::optional<std::string_view> value = host_.Variable(getenv.Bytes(1))) {
    Values values;
    return Resume(call.Number(1), MessageBuilder().Number(kReturned, values.Str(*value)),
                  values.arena());
  }
  MessageBuilder arena;  // The default goes back as it came.
  for (const std::string_view node : call.Inner(50).RepeatedBytes(2)) arena.Bytes(2, node);
  Resume(call.Number(1), MessageBuilder().Number(kReturned, getenv.Number(2)), arena);
}

void Session::WakeSleeper() {
  if (sleepers_.empty()) throw Unreachable{"the program awaits something that can never finish"};
  const auto [deadline, id] = *sleepers_.begin();
  sleepers_.erase(sleepers_.begin());
  SleepUntil(deadline);
  Values values;
  const MessageBuilder result =
      MessageBuilder().Number(1, id).Inner(2, MessageBuilder().Number(kReturned, values.None()));
  const MessageBuilder resume = MessageBuilder().Inner(1, result).Inner(2, values.arena());
  worker_.Queue(MessageBuilder().Inner(kResumeFutures, resume).bytes());
}

void Session::Resume(std::uint64_t call_id, const MessageBuilder& result,
                     const MessageBuilder& arena) {
  MessageBuilder resume;
  resume.Number(1, call_id).Inner(2, result).Inner(3, arena);
  worker_.Queue(MessageBuilder().Inner(kResumeCall, resume).bytes());
}

}  // namespace shunt::runtime::monty

// ulimit and times.
#include <sys/resource.h>

#include <algorithm>

#include "base/text/text.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/table.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

using ResourceLimit = BuiltinState::ResourceLimit;

constexpr uint64_t kUnlimited = UINT64_MAX;

struct Resource {
  char letter;
  std::string_view name;
  std::string_view unit;
  ResourceLimit initial{kUnlimited, kUnlimited};
  // A script that sets this relies on being stopped, which only the workspace's limits do.
  bool is_a_guard = false;
};

constexpr ResourceLimit kNone{kUnlimited, kUnlimited};

constexpr Resource kResources[] = {
    {'R', "real-time non-blocking time", "microseconds"},
    {'c', "core file size", "blocks", {0, kUnlimited}},
    {'d', "data seg size", "kbytes", kNone, true},
    {'e', "scheduling priority", "", {0, 0}},
    {'f', "file size", "blocks", kNone, true},
    {'i', "pending signals", ""},
    {'l', "max locked memory", "kbytes"},
    {'m', "max memory size", "kbytes"},
    {'n', "open files", "", {1024, 1048576}},
    {'p', "pipe size", "512 bytes", {8, 8}},
    {'q', "POSIX message queues", "bytes"},
    {'r', "real-time priority", "", {0, 0}},
    {'s', "stack size", "kbytes", {8192, kUnlimited}},
    {'t', "cpu time", "seconds", kNone, true},
    {'u', "max user processes", "", kNone, true},
    {'v', "virtual memory", "kbytes", kNone, true},
    {'x', "file locks", ""},
};

const Resource* FindResource(char letter) {
  const auto* const found = std::ranges::find(kResources, letter, &Resource::letter);
  return found == std::end(kResources) ? nullptr : found;
}

struct LimitRequest {
  struct Item {
    const Resource* resource;
    std::optional<std::string_view> value;
  };

  std::vector<Item> items;
  bool hard = false;
  bool soft = false;
};

// After a mistake, this has said so and gives nothing.
std::optional<LimitRequest> ParseLimitRequest(Invocation& call) {
  LimitRequest request;
  for (const std::string_view word : call.args) {
    if (word == "--") continue;
    if (!word.starts_with('-')) {
      if (request.items.empty()) request.items.push_back({FindResource('f')});
      if (!request.items.back().value) request.items.back().value = word;
      continue;
    }
    for (const char letter : word.substr(1)) {
      request.hard |= letter == 'H';
      request.soft |= letter == 'S';
      for (const Resource& resource : kResources) {
        if (letter == 'a' || letter == resource.letter) request.items.push_back({&resource});
      }
      if (std::string_view("HSa").contains(letter) || FindResource(letter) != nullptr) continue;
      call.Warn("-{}: invalid option", letter);
      return std::nullopt;
    }
  }
  if (request.items.empty()) request.items.push_back({FindResource('f')});
  return request;
}

ResourceLimit LimitOf(const Shell& shell, const Resource& resource) {
  const auto found = shell.builtins.resource_limits->find(resource.letter);
  return found == shell.builtins.resource_limits->end() ? resource.initial : found->second;
}

void PrintLimit(Invocation& call, const LimitRequest& request, const Resource& resource) {
  if (request.items.size() > 1) {
    const std::string unit = fmt::format("({}{}-{}) ", resource.unit,
                                         resource.unit.empty() ? "" : ", ", resource.letter);
    call.out.Print("{:<20} {:>20}", resource.name, unit);
  }
  const ResourceLimit limit = LimitOf(call.shell, resource);
  const uint64_t value = request.hard && !request.soft ? limit.hard : limit.soft;
  call.out.WriteLine(value == kUnlimited ? "unlimited" : std::to_string(value));
}

bool ChangeLimit(Invocation& call, const LimitRequest& request, const Resource& resource,
                 std::string_view text) {
  ResourceLimit limit = LimitOf(call.shell, resource);
  std::optional<uint64_t> value = text == "unlimited" ? kUnlimited : ParseInteger<uint64_t>(text);
  if (text == "hard" || text == "soft") value = text == "hard" ? limit.hard : limit.soft;
  if (!value) {
    call.Warn("{}: invalid number", text);
    return false;
  }
  const uint64_t ceiling = limit.hard;
  if (request.hard || !request.soft) limit.hard = *value;
  if (request.soft || !request.hard) limit.soft = *value;
  std::string_view fault;
  if (resource.is_a_guard && *value != kUnlimited)
    fault = "only the workspace's `limits' are enforced";
  if (limit.hard > ceiling) fault = "Operation not permitted";
  if (limit.soft > limit.hard) fault = "Invalid argument";
  if (fault.empty()) {
    call.shell.builtins.resource_limits.Write()[resource.letter] = limit;
  } else {
    call.Warn("{}: cannot modify limit: {}", resource.name, fault);
  }
  return fault.empty();
}

std::string FormatTime(const timeval& time) {
  return fmt::format("{}m{}.{:03}s", time.tv_sec / 60, time.tv_sec % 60, time.tv_usec / 1000);
}

}  // namespace

int UlimitBuiltin(Invocation& call) {
  const std::optional<LimitRequest> request = ParseLimitRequest(call);
  if (!request) return PrintUsage(call);
  for (const auto& [resource, value] : request->items) {
    if (!value) {
      PrintLimit(call, *request, *resource);
    } else if (!ChangeLimit(call, *request, *resource, *value)) {
      return 1;
    }
  }
  return 0;
}

// The time is this thread's, since the process also serves other sessions. Commands count as part
// of the shell, which leaves none for the line of its children.
int TimesBuiltin(Invocation& call) {
  if (!ParseOptions(call, "")) return kUsageStatus;
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  call.out.Print("{0} {1}\n{2} {2}\n", FormatTime(usage.ru_utime), FormatTime(usage.ru_stime),
                 FormatTime({}));
  return 0;
}

}  // namespace shunt::shell

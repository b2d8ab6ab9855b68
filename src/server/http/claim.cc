#include "server/http/claim.h"

#include <fmt/core.h>

#include <utility>

#include "server/http/wire.h"

namespace shunt::server::http {
namespace {

struct Rule {
  std::size_t Options::* limit;
  std::size_t parts;  // One session's token may have one of them.
  const char* part_name;
  const char* unit;
};

constexpr std::array<Rule, 3> kRules{{
    {&Options::most_connections, 2, "half", "connections is reached (--max-connections)"},
    {&Options::most_lines, 2, "half", "lines that run or wait is reached (--max-lines)"},
    {&Options::most_buffered, 8, "eighth",
     "bytes in waiting requests and unread responses is reached (--max-buffered)"},
}};

}  // namespace

std::shared_ptr<Usage> SessionUsages::Of(const std::string& session) {
  const std::lock_guard lock(mutex_);
  if (usages_.size() > next_sweep_) {
    std::erase_if(usages_, [](const auto& usage) { return usage.second.expired(); });
    next_sweep_ = 2 * usages_.size() + 64;
  }
  std::weak_ptr<Usage>& known = usages_[session];
  std::shared_ptr<Usage> usage = known.lock();
  if (usage == nullptr) known = usage = std::make_shared<Usage>();
  return usage;
}

void Claim::Force(std::size_t amount) {
  const std::size_t change = amount - std::exchange(amount_, amount);  // It wraps to shrink.
  server_[what_] += change;
  if (session_ != nullptr) (*session_)[what_] += change;
}

void Claim::Set(std::size_t amount) {
  const Rule& rule = kRules[static_cast<std::size_t>(what_)];
  const std::size_t most = options_.*rule.limit;
  const std::size_t before = amount_;
  Force(amount);
  const auto passes = [&](std::size_t used, std::size_t limit) {
    return used > limit && used > amount;
  };
  const bool is_full = passes(server_[what_], most);
  const bool is_greedy =
      session_ != nullptr && passes((*session_)[what_], (most - 1) / rule.parts + 1);
  if (!is_full && !is_greedy) return;
  Force(before);
  const std::string whose = is_full ? "" : fmt::format("this session's {} of ", rule.part_name);
  throw Failure{429, fmt::format("{}the limit of {} {}", whose, most, rule.unit),
                "Retry-After: 1\r\n"};
}

}  // namespace shunt::server::http

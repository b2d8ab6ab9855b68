#include "server/http/log.h"

#include <fmt/chrono.h>

#include <cstdio>

#include "base/unix_time.h"

namespace shunt::server::http {
namespace {

void WriteLine(std::string line) { std::fputs((line += '\n').c_str(), stderr); }

void WriteJson(std::string_view level, std::string_view event, Json fields) {
  const std::int64_t now = UnixMilliseconds();
  fields.update({{"time", fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(now / 1000), now % 1000)},
                 {"level", level},
                 {"event", event}});
  WriteLine(Dump(fields));
}

}  // namespace

void Log::Warn(const std::string& message) const {
  is_json_ ? WriteJson("warning", "warning", {{"message", message}})
           : WriteLine("shunt: " + message);
}

void Log::Note(std::string_view event, Json fields) const {
  if (is_json_) WriteJson("info", event, std::move(fields));
}

}  // namespace shunt::server::http

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/http/exchange.h"
#include "server/json.h"

namespace shunt::server::http {

// An audit record in the few words that a list shows.
Json Summarize(const Json& record);

// The records that a request for the history asks for.
class HistoryFilter {
 public:
  // Throws Failure.
  explicit HistoryFilter(const Exchange& exchange);

  // The record's summary, or null unless it is wanted.
  Json Match(std::string_view record) const;

 private:
  bool MayMatch(std::string_view record) const;
  bool HasText(const Json& record) const;

  std::vector<std::string> events_;
  std::vector<std::pair<const char*, std::string>> equal_;  // Keys of a summary.
  std::optional<std::string> runtime_;
  std::string since_;
  std::string until_;
  std::string text_;  // In lower case.
  std::vector<std::string>
      needed_;  // In a record's JSON, which is quicker to search than to parse.
};

}  // namespace shunt::server::http

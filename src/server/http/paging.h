#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/http/request.h"

namespace shunt::server::http {

// Answers with one page of a list. Without `limit`, that is all of the rest. Throws Failure.
class Pager {
 public:
  explicit Pager(const Request& request);

  // What to ask the catalog for: one more than the page holds, to learn whether it is the last.
  PageRequest wanted() const { return {after_, limit_ + 1}; }

  // The items come in the order of their keys. `describe` gives JSON, and is not called for one
  // that is off the page.
  void Add(const std::string& key, const std::function<std::string()>& describe);
  void Reply();

 private:
  const Request& request_;
  const std::string after_;
  const std::int64_t limit_;
  std::int64_t count_ = 0;
  std::string last_key_;
  std::string items_;
};

}  // namespace shunt::server::http

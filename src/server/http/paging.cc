#include "server/http/paging.h"

#include <algorithm>

namespace shunt::server::http {

Pager::Pager(const Request& request)
    : request_(request),
      after_(request.exchange.Query("after").value_or("")),
      limit_(
          std::min(QueryNumber(request.exchange, "limit", 1).value_or(INT64_MAX), INT64_MAX - 1)) {
  if (std::ranges::any_of(after_, [](char c) { return c < ' ' || c > '~'; }))
    FailOnField("after", "printable ASCII, as in the Link header of the page before");
}

void Pager::Add(const std::string& key, const std::function<std::string()>& describe) {
  if (key <= after_ || ++count_ > limit_) return;
  items_ += (count_ > 1 ? "," : "") + describe();
  last_key_ = key;
}

void Pager::Reply() {
  using shunt::http::PercentEncode;
  Exchange& exchange = request_.exchange;
  if (count_ > limit_) {
    std::string query = "after=" + PercentEncode(last_key_);
    for (const auto& [name, value] : exchange.query()) {
      if (name != "after") query += fmt::format("&{}={}", name, PercentEncode(value));
    }
    exchange.AddHeader(
        "Link", fmt::format(R"(<{}?{}>; rel="next")", PercentEncode(exchange.path(), "/%"), query));
  }
  request_.ReplyText('[' + items_ + ']');
}

}  // namespace shunt::server::http

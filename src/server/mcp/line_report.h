#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>

#include "shunt/session.h"

namespace shunt::server::mcp {

// Makes the results of a session's lines fit for a model. One thread uses it at a time.
class OutputFitter {
 public:
  explicit OutputFitter(Session session) : session_(std::move(session)) {}

  // Leaves both streams as UTF-8 of bounded size. One that is cut is first saved in the workspace,
  // and names its file where the cut is.
  void Fit(LineResult& result);

 private:
  std::string FitStream(std::string_view name, std::string_view bytes, std::size_t room);
  Expected<std::string> Save(std::string_view name, std::string_view bytes);

  const Session session_;
  std::deque<std::string> saved_;  // Oldest first.
  std::size_t count_ = 0;
};

// The text form of a result that has been fitted.
std::string ReportLine(const LineResult& result);

}  // namespace shunt::server::mcp

#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <optional>
#include <string>

#include "server/json.h"
#include "server/mcp/edit.h"
#include "server/mcp/line_report.h"
#include "server/mcp/request.h"
#include "shunt/session.h"

namespace shunt::server::mcp {

// A call of one of the four tools, with its arguments checked.
struct ToolUse {
  enum class Tool { kShell, kRead, kWrite, kEdit };

  Tool tool = Tool::kShell;
  std::string text;  // The command, or the content to write.
  std::chrono::duration<double> timeout{};
  std::string path;
  std::size_t offset = 1;
  std::size_t limit = 0;
  Edit edit;
};

struct ToolResult {
  static ToolResult Failure(std::string_view message);
  Json ToJson(const Dialect& dialect) const;

  std::string text;
  bool is_error = false;
  std::optional<LineResult> line;  // For the structured result.
};

// The tools of one session. Thread-safe. It must outlive the lines that it starts.
class Tools {
 public:
  // `park_for` is how long a line waits at an ask that has had no answer.
  explicit Tools(const Session& session, std::chrono::seconds park_for = std::chrono::hours(1));

  static bool Has(const std::string& name);
  Json List(const Dialect& dialect) const;
  // The message of an error is for the model. Has(name) must hold.
  Expected<ToolUse> Parse(const std::string& name, const Json& arguments) const;

  // `done` gets the result: of a file tool before this returns, and of a line later. `after_line`
  // is called between the line's end and the saving of its output.
  void Start(const ToolUse& use, const CancelToken& cancel, const std::function<void()>& after_line,
             const std::function<void(ToolResult)>& done);

 private:
  ToolResult RunFileTool(const ToolUse& use);
  ToolResult Report(LineResult line);

  const Session session_;
  const std::chrono::seconds park_for_;
  const SessionDescription description_;
  std::mutex fitting_;
  OutputFitter fitter_;
};

}  // namespace shunt::server::mcp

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

// A call of one of the tools, with its arguments checked.
struct ToolUse {
  enum class Tool { kShell, kRead, kWrite, kEdit, kApplyPatch, kLs, kGlob, kGrep };

  Tool tool = Tool::kShell;
  std::string text;  // The command, the content to write or the patch.
  std::chrono::duration<double> timeout{};
  std::string path;
  std::size_t offset = 1;
  std::size_t limit = 0;
  Edit edit;
  FileQuery files;
  TextQuery search;
};

struct ToolResult {
  static ToolResult Failure(std::string_view message);
  Json ToJson(const Dialect& dialect) const;

  std::string text;
  bool is_error = false;
  std::string ask_id;              // Of what it waits for.
  std::optional<LineResult> line;  // For the structured result.
};

// The tools of one session. Thread-safe. It must outlive the lines that it starts.
class Tools {
 public:
  // `park_for` is how long a line waits at an ask that has had no answer.
  // With `repeats_output`, the result of a line that has waited starts with its earlier output.
  explicit Tools(const Session& session, std::chrono::seconds park_for = std::chrono::hours(1),
                 bool repeats_output = false);

  static bool Has(const std::string& name);
  Json List(const Dialect& dialect) const;
  // The message of an error is for the model. Has(name) must hold.
  Expected<ToolUse> Parse(const std::string& name, const Json& arguments) const;

  // `done` gets the result: of a file tool before this returns, and of a line later. `after_line`
  // is called between the line's end and the saving of its output.
  void Start(const ToolUse& use, const CancelToken& cancel, const std::function<void()>& after_line,
             const std::function<void(ToolResult)>& done);

 private:
  Expected<std::string> RunFileTool(const ToolUse& use) const;
  ToolResult Report(const std::string& command, LineResult line);

  const Session session_;
  const std::chrono::seconds park_for_;
  const bool repeats_output_;
  const SessionDescription description_;
  std::mutex fitting_;
  OutputFitter fitter_;
  std::string parked_command_;
  LineResult parked_output_;
};

}  // namespace shunt::server::mcp

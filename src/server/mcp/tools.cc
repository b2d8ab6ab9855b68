#include "server/mcp/tools.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "server/mcp/briefing.h"
#include "server/mcp/display.h"
#include "server/mcp/file_tools.h"
#include "server/mcp/patch_tool.h"
#include "server/mcp/search_tools.h"
#include "server/mcp/tool_schemas.h"

namespace shunt::server::mcp {
namespace {

using Tool = ToolUse::Tool;

constexpr double kDefaultLines = 2000;
constexpr double kDefaultResults = 200;
constexpr double kMostLines = 1e15;  // Beyond any file, and within a size_t.

const Json& Schemas() {
  static const Json kSchemas = Json::parse(kToolSchemas);
  return kSchemas;
}

Json::const_iterator FindSchema(const std::string& name) {
  return std::find_if(Schemas().begin(), Schemas().end(),
                      [&](const Json& tool) { return tool["name"] == name; });
}

// What is wrong with one argument, or nothing.
std::string FaultIn(const Json& value, const Json& schema) {
  const Json& type = schema["type"];
  if (type == "string") return value.is_string() ? "" : "a string";
  if (type == "boolean") return value.is_boolean() ? "" : "true or false";
  const double number = value.is_number() ? value.get<double>() : -1;
  if (type == "number") return number > 0 ? "" : "a number above 0";
  const int least = schema["minimum"];
  if (number >= least && number == std::floor(number)) return "";
  return fmt::format("a whole number, {} or more", least);
}

// Models send null for an argument that they mean to leave out.
std::string FaultInArguments(const Json& arguments, const Json& schema) {
  const Json& properties = schema["properties"];
  for (const auto& [key, value] : arguments.items()) {
    if (!properties.contains(key)) return fmt::format("unknown argument '{}'", key);
    const std::string wanted = value.is_null() ? "" : FaultIn(value, properties[key]);
    if (!wanted.empty()) return fmt::format("'{}' must be {}", key, wanted);
  }
  for (const std::string& key : schema["required"].get<std::vector<std::string>>()) {
    if (Member(arguments, key.c_str()).is_null()) return fmt::format("'{}' is missing", key);
  }
  return "";
}

ToolResult CatchingFaults(const std::function<ToolResult()>& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    return ToolResult::Failure(fmt::format("shunt: internal error: {}", error.what()));
  }
}

ToolResult Conclude(const Expected<std::string>& text) {
  if (text) return {*text};
  const std::string& message = text.error().message;
  ToolResult failure = ToolResult::Failure(message);
  // It is how a file call tells of a pending ask.
  constexpr std::string_view kLead = "(ask ";
  if (const std::size_t at = message.rfind(kLead);
      text.error().code == EACCES && at != std::string::npos && message.ends_with(')'))
    failure.ask_id = message.substr(at + kLead.size(), message.size() - at - kLead.size() - 1);
  return failure;
}

}  // namespace

ToolResult ToolResult::Failure(std::string_view message) {
  return {Abridge(message, kMostShown / 2), true};
}

Json ToolResult::ToJson(const Dialect& dialect) const {
  Json result{{"content", Json::array({{{"type", "text"}, {"text", text}}})},
              {"isError", is_error}};
  if (line && dialect.has_structured_results())
    result["structuredContent"] = Json::parse(line->ToJson());
  return result;
}

Tools::Tools(const Session& session, std::chrono::seconds park_for, bool repeats_output)
    : session_(session),
      park_for_(park_for),
      repeats_output_(repeats_output),
      description_(session.Describe()),
      fitter_(session) {}

bool Tools::Has(const std::string& name) { return FindSchema(name) != Schemas().end(); }

Json Tools::List(const Dialect& dialect) const {
  Json tools = Schemas();
  Json& shell = tools[0];
  shell["description"] = BriefModel(description_);
  shell["inputSchema"]["properties"]["timeout"]["description"] =
      fmt::format("Seconds until the line is stopped. {:g} is the default, and the most it gets.",
                  description_.limits.timeout.count());
  if (!dialect.has_structured_results()) shell.erase("outputSchema");
  return tools;
}

Expected<ToolUse> Tools::Parse(const std::string& name, const Json& arguments) const {
  const auto schema = FindSchema(name);
  if (const std::string fault = FaultInArguments(arguments, (*schema)["inputSchema"]);
      !fault.empty()) {
    return std::unexpected(Error{fmt::format("{}: {}", name, fault)});
  }
  const auto text = [&](const char* key) {
    const Json& value = Member(arguments, key);
    return value.is_null() ? std::string() : value.get<std::string>();
  };
  const auto number = [&](const char* key, double usual, double most) {
    const Json& value = Member(arguments, key);
    return value.is_null() ? usual : std::min(value.get<double>(), most);
  };
  const auto tool = static_cast<Tool>(schema - Schemas().begin());
  const double longest = description_.limits.timeout.count();
  const auto flag = [&](const char* key) { return Member(arguments, key) == true; };
  const auto count = [&](const char* key, double usual) {
    return static_cast<std::size_t>(number(key, usual, kMostLines));
  };
  const std::size_t offset = std::max<std::size_t>(count("offset", 1), 1);
  const std::size_t limit = count("limit", tool == Tool::kRead ? kDefaultLines : kDefaultResults);
  return ToolUse{
      .tool = tool,
      .text = text(tool == Tool::kShell   ? "command"
                   : tool == Tool::kWrite ? "content"
                                          : "patch"),
      .timeout = std::chrono::duration<double>(number("timeout", longest, longest)),
      .path = text("path"),
      .offset = offset,
      .limit = limit,
      .edit = {text("old_string"), text("new_string"), flag("replace_all")},
      .files = {text(tool == Tool::kGlob ? "pattern" : "glob"), flag("ignored"), offset - 1, limit},
      .search = {text("pattern"), flag("fixed"), flag("ignore_case"), flag("files_only"),
                 flag("files_only") ? 0 : count("context", 0)}};
}

void Tools::Start(const ToolUse& use, const CancelToken& cancel,
                  const std::function<void()>& after_line,
                  const std::function<void(ToolResult)>& done) {
  if (use.tool != Tool::kShell)
    return done(CatchingFaults([&] { return Conclude(RunFileTool(use)); }));
  session_.Start(use.text, {.timeout = use.timeout, .cancel = cancel, .park_for = park_for_},
                 [this, after_line, done, command = use.text](LineResult line) {
                   after_line();
                   done(CatchingFaults([&] { return Report(command, std::move(line)); }));
                 });
}

Expected<std::string> Tools::RunFileTool(const ToolUse& use) const {
  FileAccess& files = session_.files();
  const std::string directory = use.path.empty() ? session_.cwd() : use.path;
  switch (use.tool) {
    case Tool::kRead: return ReadLines(files, use.path, use.offset, use.limit);
    case Tool::kWrite: return WriteFile(files, use.path, use.text);
    case Tool::kEdit: return EditFile(files, use.path, use.edit);
    case Tool::kApplyPatch: return ApplyPatch(files, directory, use.text);
    case Tool::kLs: return ListDirectory(files, directory, use.files);
    case Tool::kGlob: return FindNames(files, directory, use.files);
    default: return FindLines(files, directory, use.search, use.files);
  }
}

ToolResult Tools::Report(const std::string& command, LineResult line) {
  const std::lock_guard lock(fitting_);
  if (std::exchange(parked_command_, {}) == command) {
    line.out.insert(0, parked_output_.out);
    line.err.insert(0, parked_output_.err);
  }
  parked_output_ = {};
  const std::string ask_id = line.refusal ? line.refusal->ask_id : "";
  if (repeats_output_ && !ask_id.empty()) {
    parked_command_ = command;
    // The last line only tells of the ask.
    parked_output_ = {.out = line.out,
                      .err = line.err.substr(0, line.err.rfind('\n', line.err.size() - 2) + 1)};
  }
  fitter_.Fit(line);
  return {ReportLine(line), line.exit_code != 0 || line.refusal.has_value(), ask_id, line};
}

}  // namespace shunt::server::mcp

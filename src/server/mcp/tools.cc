#include "server/mcp/tools.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "server/mcp/briefing.h"
#include "server/mcp/display.h"
#include "server/mcp/file_tools.h"
#include "server/mcp/tool_schemas.h"

namespace shunt::server::mcp {
namespace {

using Tool = ToolUse::Tool;

constexpr double kDefaultLines = 2000;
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
  return text ? ToolResult{*text} : ToolResult::Failure(text.error().message);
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

Tools::Tools(const Session& session, std::chrono::seconds park_for)
    : session_(session), park_for_(park_for), description_(session.Describe()), fitter_(session) {}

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
  return ToolUse{
      .tool = tool,
      .text = text(tool == Tool::kShell ? "command" : "content"),
      .timeout = std::chrono::duration<double>(number("timeout", longest, longest)),
      .path = text("path"),
      .offset = static_cast<std::size_t>(std::max(number("offset", 1, kMostLines), 1.0)),
      .limit = static_cast<std::size_t>(number("limit", kDefaultLines, kMostLines)),
      .edit = {text("old_string"), text("new_string"), Member(arguments, "replace_all") == true}};
}

void Tools::Start(const ToolUse& use, const CancelToken& cancel,
                  const std::function<void()>& after_line,
                  const std::function<void(ToolResult)>& done) {
  if (use.tool != Tool::kShell) return done(CatchingFaults([&] { return RunFileTool(use); }));
  session_.Start(use.text, {.timeout = use.timeout, .cancel = cancel, .park_for = park_for_},
                 [=, this](LineResult line) {
                   after_line();
                   done(CatchingFaults([&] { return Report(std::move(line)); }));
                 });
}

ToolResult Tools::RunFileTool(const ToolUse& use) {
  FileAccess& files = session_.files();
  if (use.tool == Tool::kRead) return Conclude(ReadLines(files, use.path, use.offset, use.limit));
  if (use.tool == Tool::kWrite) return Conclude(WriteFile(files, use.path, use.text));
  return Conclude(EditFile(files, use.path, use.edit));
}

ToolResult Tools::Report(LineResult line) {
  const std::lock_guard lock(fitting_);
  fitter_.Fit(line);
  return {ReportLine(line), line.exit_code != 0 || line.refusal.has_value(), line};
}

}  // namespace shunt::server::mcp

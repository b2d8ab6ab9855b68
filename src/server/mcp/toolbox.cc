#include "shunt/toolbox.h"

#include <future>

#include "server/mcp/tools.h"

namespace shunt {

struct Toolbox::State : server::mcp::Tools {
  using Tools::Tools;
};

Toolbox::Toolbox(const Session& session)
    : state_(std::make_shared<State>(session, std::chrono::hours(1), /*repeats_output=*/true)) {}

std::string Toolbox::List() const {
  server::Json tools = state_->List({});
  tools[0].erase("outputSchema");
  return server::Dump(tools);
}

ToolAnswer Toolbox::Call(const std::string& name, std::string_view arguments,
                         const CancelToken& cancel) const {
  using server::mcp::ToolResult;
  const auto given = server::Json::parse(arguments, nullptr, /*allow_exceptions=*/false);
  if (!State::Has(name)) return {"unknown tool: " + name, true};
  if (!given.is_object()) return {"the arguments must be a JSON object", true};
  const Expected<server::mcp::ToolUse> use = state_->Parse(name, given);
  if (!use) return {use.error().message, true};
  const auto outcome = std::make_shared<std::promise<ToolResult>>();
  state_->Start(
      *use, cancel, [] {}, [outcome](ToolResult result) { outcome->set_value(std::move(result)); });
  ToolResult result = outcome->get_future().get();
  return {std::move(result.text), result.is_error, std::move(result.ask_id)};
}

}  // namespace shunt

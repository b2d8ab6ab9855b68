#pragma once

#include <memory>
#include <string>

#include "shunt/session.h"

namespace [[gnu::visibility("default")]] shunt {

struct ToolAnswer {
  std::string text;  // For the model.
  bool is_error = false;
  std::string ask_id;  // If it waits for approval. After the answer, make the same call again.
};

// The tools of the MCP server, for a program that talks to a model itself. Only the shared library
// has it. A copy refers to the same toolbox. Thread-safe.
class Toolbox {
 public:
  explicit Toolbox(const Session& session);

  // A JSON array, as MCP's tools/list gives it.
  std::string List() const;
  // `arguments` is a JSON object. A mistake in the call is an answer too.
  ToolAnswer Call(const std::string& name, std::string_view arguments,
                  const CancelToken& cancel = {}) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace shunt

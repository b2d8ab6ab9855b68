#pragma once

#include <string_view>

namespace shunt::server::mcp {

// The tools as clients see them, in the order of ToolUse::Tool. Arguments are checked against
// these schemas too. What depends on the workspace is filled in when they are listed.
inline constexpr std::string_view kToolSchemas = R"json([
{
  "name": "shell",
  "inputSchema": {
    "type": "object",
    "properties": {
      "command": {"type": "string", "description": "The bash text. It may span several lines."},
      "timeout": {"type": "number", "exclusiveMinimum": 0}
    },
    "required": ["command"],
    "additionalProperties": false
  },
  "outputSchema": {
    "type": "object",
    "properties": {
      "exit_code": {"type": "integer"},
      "stdout": {"type": "string"},
      "stderr": {"type": "string"},
      "refusal": {
        "type": ["object", "null"],
        "description": "The first thing that was not allowed: kind, reason, policy and ask_id."
      },
      "runtimes": {
        "type": "object",
        "additionalProperties": {"type": "string"},
        "description": "For each command that left the workspace, the runtime that served it."
      }
    },
    "required": ["exit_code", "stdout", "stderr", "refusal", "runtimes"]
  }
},
{
  "name": "read",
  "description": "Read a text file of the workspace. Each line follows its number and a tab.",
  "inputSchema": {
    "type": "object",
    "properties": {
      "path": {"type": "string", "description": "Absolute, or from the shell's directory."},
      "offset": {"type": "integer", "minimum": 0, "description": "The first line, from 1."},
      "limit": {"type": "integer", "minimum": 1, "description": "Lines at most; by default 2000."}
    },
    "required": ["path"],
    "additionalProperties": false
  },
  "annotations": {"readOnlyHint": true, "openWorldHint": false}
},
{
  "name": "write",
  "description": "Create or replace a file of the workspace. Missing directories are made.",
  "inputSchema": {
    "type": "object",
    "properties": {
      "path": {"type": "string", "description": "Absolute, or from the shell's directory."},
      "content": {"type": "string", "description": "The whole file, written exactly."}
    },
    "required": ["path", "content"],
    "additionalProperties": false
  },
  "annotations": {"idempotentHint": true, "openWorldHint": false}
},
{
  "name": "edit",
  "description": "Replace text in a file of the workspace. Its line ends and encoding are kept.",
  "inputSchema": {
    "type": "object",
    "properties": {
      "path": {"type": "string", "description": "Absolute, or from the shell's directory."},
      "old_string": {"type": "string", "description": "As read shows it, without line numbers."},
      "new_string": {"type": "string", "description": "What takes its place."},
      "replace_all": {"type": "boolean", "description": "Else old_string must occur just once."}
    },
    "required": ["path", "old_string", "new_string"],
    "additionalProperties": false
  },
  "annotations": {"openWorldHint": false}
}
])json";

}  // namespace shunt::server::mcp

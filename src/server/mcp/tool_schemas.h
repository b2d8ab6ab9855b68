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
},
{
  "name": "apply_patch",
  "description": "Change, create, move or delete text files by one patch: all of it, or none.",
  "inputSchema": {
    "type": "object",
    "properties": {
      "patch": {
        "type": "string",
        "description": "A unified diff, or text from *** Begin Patch to *** End Patch."
      },
      "path": {"type": "string", "description": "Where its paths start; by default the shell's."}
    },
    "required": ["patch"],
    "additionalProperties": false
  },
  "annotations": {"openWorldHint": false}
},
{
  "name": "ls",
  "description": "List a directory. A / ends the name of a directory, and a size follows a file.",
  "inputSchema": {
    "type": "object",
    "properties": {
      "path": {"type": "string", "description": "By default, the shell's directory."},
      "offset": {"type": "integer", "minimum": 0, "description": "The first result, from 1."},
      "limit": {"type": "integer", "minimum": 1, "description": "Results at most; by default 200."}
    },
    "required": [],
    "additionalProperties": false
  },
  "annotations": {"readOnlyHint": true, "openWorldHint": false}
},
{
  "name": "glob",
  "description": "Find files and directories by name, below a path.",
  "inputSchema": {
    "type": "object",
    "properties": {
      "pattern": {
        "type": "string",
        "description": "Such as src/**/*.{c,h}. Without a slash, it matches a name at any depth."
      },
      "path": {"type": "string", "description": "By default, the shell's directory."},
      "ignored": {"type": "boolean", "description": "Also take what .gitignore names."},
      "offset": {"type": "integer", "minimum": 0, "description": "The first result, from 1."},
      "limit": {"type": "integer", "minimum": 1, "description": "Results at most; by default 200."}
    },
    "required": ["pattern"],
    "additionalProperties": false
  },
  "annotations": {"readOnlyHint": true, "openWorldHint": false}
},
{
  "name": "grep",
  "description": "Find lines in the text files below a path. Each result is PATH:LINE:TEXT.",
  "inputSchema": {
    "type": "object",
    "properties": {
      "pattern": {"type": "string", "description": "A regular expression, as for ripgrep."},
      "path": {"type": "string", "description": "By default, the shell's directory."},
      "glob": {"type": "string", "description": "Search only files that match, such as *.py."},
      "fixed": {"type": "boolean", "description": "The pattern is plain text."},
      "ignore_case": {"type": "boolean"},
      "context": {"type": "integer", "minimum": 0, "description": "Lines around each match."},
      "files_only": {"type": "boolean", "description": "Give only the paths."},
      "ignored": {"type": "boolean", "description": "Also take what .gitignore names."},
      "offset": {"type": "integer", "minimum": 0, "description": "The first result, from 1."},
      "limit": {"type": "integer", "minimum": 1, "description": "Results at most; by default 200."}
    },
    "required": ["pattern"],
    "additionalProperties": false
  },
  "annotations": {"readOnlyHint": true, "openWorldHint": false}
}
])json";

}  // namespace shunt::server::mcp

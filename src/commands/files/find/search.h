#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/formats/time_zone.h"
#include "base/regex/regex.h"
#include "toolkit/context.h"
#include "vfs/walk.h"

namespace shunt::commands::find {

// One word of the expression, with the arguments that belong to it.
struct Term {
  const std::string& argument() const { return arguments.front(); }

  std::string_view name;
  std::span<const std::string> arguments;
};

// One run of find: what the options have set, and how far it has come.
struct Search {
  explicit Search(Context& context) : ctx(context), zone(context.env.Get("TZ")) {}

  // Reports a failure, after which the search goes on.
  void Failed(std::string_view path, const Error& error);
  // Of the current file. Null after a failure.
  const FileInfo* Info();
  const std::string& path() const { return walk->path(); }
  // For -fprint and its kin. Terms that name the same file share it.
  Output& OpenOutput(const std::string& path);

  Context& ctx;
  const TimeZone zone;
  const FileTime started = FileTime::Now();

  // These two apply to the terms that follow them.
  std::optional<std::int64_t> midnight;  // With -daystart, the coming one.
  RegexSyntax regex_syntax = RegexSyntax::kEmacs;

  FollowLinks follow = FollowLinks::kNever;
  std::uint64_t min_depth = 0;
  std::uint64_t max_depth = UINT64_MAX;
  bool contents_first = false;
  bool one_file_system = false;
  bool ignore_vanished = false;
  bool may_change_files = false;
  std::optional<std::string> roots_file;

  std::map<std::string, Output> outputs;
  std::vector<std::function<void()>> finishers;  // They run the commands of -exec ... + that wait.

  std::string_view root;
  Walker* walk = nullptr;
  bool reported_current = false;
  bool quit = false;
  int status = 0;
};

// Applies a test or an action to the current file.
using Predicate = std::function<bool()>;

}  // namespace shunt::commands::find

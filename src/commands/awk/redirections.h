#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "commands/awk/names.h"
#include "commands/awk/record_reader.h"
#include "toolkit/context.h"

namespace shunt::commands::awk {

// The files and commands that a program has opened by name.
class Redirections {
 public:
  // A `sandbox` refuses them all. `environment` gives that of a command.
  // `out` is the standard output, which changes while a file is edited in place.
  Redirections(Context& ctx, Output* const& out, Heap& heap, bool sandbox,
               std::function<Environment()> environment);
  ~Redirections();

  void Write(Redirect how, std::string_view name, std::string_view text);
  Expected<RecordReader*> Input(Redirect how, std::string_view name);
  // As Input() for a file, but the caller owns the reader.
  Expected<std::unique_ptr<RecordReader>> OpenFile(std::string_view name, bool is_operand = false);
  int System(std::string_view command);

  // False if nothing of that name is open for writing.
  bool Flush(std::string_view name);
  void FlushAll();
  // Gives a command's status, or 0 for a file.
  Expected<int> Close(std::string_view name);
  // Lets a coprocess see the end of its input.
  Expected<int> CloseWriting(std::string_view name);
  void CloseAll();

 private:
  struct Channel;
  using Channels = std::multimap<std::string, std::unique_ptr<Channel>, std::less<>>;

  Process Shell(std::string_view command) const;
  Channel* Find(std::string_view name, Redirect how, bool writes);
  Channel& Add(std::string_view name, Redirect how, bool writes);
  Channel& Start(std::string_view command, Redirect how, bool writes);
  Channel& OpenOutput(std::string_view name, Redirect how);
  int Finish(Channels::iterator entry);

  Context& ctx_;
  Output* const& out_;
  Heap& heap_;
  const bool sandbox_;
  const std::function<Environment()> environment_;
  Channels channels_;
  std::size_t opened_ = 0;
};

}  // namespace shunt::commands::awk

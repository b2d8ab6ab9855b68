#include "commands/sed/side_files.h"

#include "base/io/memory_stream.h"

namespace shunt::commands::sed {

bool WritesFile(const Statement& statement) {
  return std::string_view("wWs").contains(statement.name) && !statement.text.empty();
}

SideFiles::SideFiles(Context& ctx, const Script& script, char delimiter)
    : ctx_(ctx), delimiter_(delimiter) {
  for (const Statement& statement : script.statements) {
    if (WritesFile(statement) && !targets_.contains(statement.text)) {
      targets_.emplace(statement.text, Open(statement.text));
    }
  }
}

SideFiles::Target SideFiles::Open(const std::string& name) {
  if (name == "/dev/stdout") return {nullptr, {ctx_.out, delimiter_}};
  const Expected<StreamPtr> stream = name == "/dev/stderr" && ctx_.process.fds.Get(2)
                                         ? ctx_.process.fds.Get(2)
                                         : ctx_.files.Open(name, kOpenWrite);
  if (!stream) DieOfIo("couldn't open file " + name, stream.error());
  auto out = std::make_unique<Output>(*stream);
  const LineWriter writer(*out, delimiter_);
  return {std::move(out), writer};
}

void SideFiles::WriteLine(const std::string& name, std::string_view line, bool terminated) {
  targets_.at(name).writer.WriteLine(line, terminated);
}

void SideFiles::Copy(const std::string& name, Output& out) {
  Flush();
  const Expected<StreamPtr> stream = ctx_.files.Open(name);
  if (!stream) return;
  if ((*stream)->Info().is_directory()) DieOfIo("read error on " + name, Error{.code = EISDIR});
  for (Reader in(*stream); !in.Peek().empty();) out.Write(in.Take().bytes);
}

std::optional<std::string> SideFiles::ReadLine(const std::string& name) {
  Flush();
  const auto [entry, is_new] = readers_.try_emplace(name);
  std::unique_ptr<Reader>& in = entry->second;
  if (is_new) {
    if (const Expected<StreamPtr> stream = ctx_.files.Open(name))
      in = std::make_unique<Reader>(*stream);
  }
  const std::optional<std::string_view> line = in ? in->NextLine(delimiter_) : std::nullopt;
  if (!line) return std::nullopt;
  return std::string(*line).append(in->missing_delimiter() ? 0 : 1, delimiter_);
}

std::string SideFiles::Evaluate(std::string_view command) {
  Flush();
  const auto captured = std::make_shared<CaptureStream>();
  Process shell = ctx_.Child({"/bin/sh", "-c", std::string(command)});
  shell.fds.Set(1, captured);
  if (const Expected<int> status = ctx_.Run(shell); !status)
    DieOfIo("couldn't run sh", status.error());
  return captured->Take();
}

void SideFiles::Flush() {
  for (auto& [name, target] : targets_) {
    if (target.owned) target.owned->Flush();
  }
}

void SideFiles::Close() {
  for (auto& [name, target] : targets_) {
    if (target.owned) target.owned->Close();
  }
}

}  // namespace shunt::commands::sed

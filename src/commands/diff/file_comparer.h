#pragma once

#include <array>
#include <string>
#include <string_view>

#include "commands/diff/comparison.h"
#include "vfs/operands.h"

namespace shunt::commands {

// diff's exit statuses. The highest wins.
enum DiffStatus : std::uint8_t { kSame, kDifferent, kTrouble };

struct DiffFile {
  std::string path;
  FileInfo info;
  bool is_absent = false;  // It counts as empty, and as of the other file's type.
};

using DiffPair = std::array<DiffFile, 2>;

// Compares the contents of files, and prints how they differ.
class FileComparer {
 public:
  FileComparer(Context& ctx, const DiffArgs& args);

  // `announce` asks for a line that names the files, before any edits.
  DiffStatus Compare(const DiffPair& files, bool announce);
  // The label of one of the two files, or else its path.
  std::string_view NameOf(const DiffPair& files, std::size_t side) const;
  // Reaches the files of one side.
  Operands& FilesOf(std::size_t side) { return sides_[side]; }
  bool prints_common_lines() const;

 private:
  using Streams = std::array<Expected<StreamPtr>, 2>;

  std::optional<DiffStatus> CompareInPassing(const DiffPair& files, const Streams& streams);
  DiffStatus ReportDifferent(const DiffPair& files);
  DiffStatus CompareTexts(const DiffPair& files, std::array<std::string, 2>& texts, bool announce);
  void Announce(const DiffPair& files);
  std::string Header(const DiffPair& files, std::size_t side) const;

  Context& ctx_;
  const DiffArgs& args_;
  const LineRules rules_;
  std::array<Operands, 2> sides_{Operands(ctx_.files), Operands(ctx_.files)};
};

}  // namespace shunt::commands

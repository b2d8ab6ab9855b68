#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/memory_stream.h"
#include "base/io/reader.h"
#include "commands/grep/rg/expression.h"

namespace shunt::commands::rg {

// Under -U, the runs of adjacent lines that matches touch. A run includes its last newline.
// It passes the input on in pieces that cut no run, and knows the runs of the latest piece.
class Runs final : public PulledStream {
 public:
  Runs(Reader& in, const Expression& expression, const Args& args)
      : in_(in), expression_(expression), args_(args) {}

  // The piece, with some text around it, and its offset in the input.
  std::string_view window() const { return *window_; }
  std::size_t window_offset() const { return window_offset_; }
  // The first run that ends after `offset`. Both count from the input's start.
  std::optional<RegexSpan> At(std::size_t offset) const;
  // The matches that start in `run`, as offsets into it.
  void MatchesIn(RegexSpan run, std::vector<RegexSpan>& matches) const;
  // Both count from the window's start.
  std::size_t EndOfMatchBefore(RegexSpan match) const;

 private:
  Chunk Pull() override;
  void DropPiece();
  void Grow();
  // Returns where a match may start that only more text can settle.
  std::size_t Find(const Regex& regex);
  void AddLinesOf(RegexSpan match);
  void CutBefore(std::size_t unsettled);

  Reader& in_;
  const Expression& expression_;
  const Args& args_;
  bool has_ended_ = false;
  std::size_t earlier_matches_ = 0;
  std::shared_ptr<std::string> window_ = std::make_shared<std::string>();
  std::size_t window_offset_ = 0;
  MemoryCharge window_charge_;

  // In the window.
  RegexSpan piece_{0, 0};
  std::vector<RegexSpan> matches_;
  std::vector<RegexSpan> runs_;
  MemoryCharge charge_;
};

}  // namespace shunt::commands::rg

#include "server/mcp/edit.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "server/mcp/display.h"

namespace shunt::server::mcp {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::unexpected<Error> Refuse(std::string message) {
  return std::unexpected(Error{std::move(message)});
}

// Linear, where string_view::find can be quadratic.
std::size_t Find(std::string_view text, std::string_view part, std::size_t from = 0) {
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? kNowhere : static_cast<const char*>(found) - text.data();
}

// A text with LF for each CRLF, and the way back to its bytes.
class Folded {
 public:
  Folded(std::string_view bytes, bool fold) {
    for (std::size_t at = 0; fold && (at = Find(bytes, "\r\n")) != kNowhere;) {
      text_ += bytes.substr(0, at);
      folds_.push_back(static_cast<std::uint32_t>(text_.size()));
      bytes.remove_prefix(at + 1);
    }
    text_ += bytes;
    last_newline_ = text_.rfind('\n');
  }

  const std::string& text() const { return text_; }

  std::size_t Unfold(std::size_t at) const {
    return at + (std::ranges::lower_bound(folds_, at) - folds_.begin());
  }

  // Whether the line at `at` ends in CRLF. A last line without an end follows the one before it.
  // Calls come in rising order.
  bool IsCrlfAt(std::size_t at) {
    if (folds_.empty()) return false;
    if (line_end_ <= at) line_end_ = text_.find('\n', at);
    return std::ranges::binary_search(folds_, std::min(line_end_, last_newline_));
  }

 private:
  std::string text_;
  std::vector<std::uint32_t> folds_;  // Where each newline that lost its CR is.
  std::size_t last_newline_;
  std::size_t line_end_ = 0;
};

std::string WithCrlf(std::string_view text) {
  std::string bytes;
  for (const char byte : text) {
    if (byte == '\n') bytes += '\r';
    bytes += byte;
  }
  return bytes;
}

// In a file of another encoding, \xNN means a byte, and new UTF-8 would be garbage.
Expected<void> FitEncoding(std::string_view file, Edit& edit) {
  const Census census = TakeCensus(file);
  if (census.escaped == 0) return {};
  if (census.multibyte < census.escaped &&
      TakeCensus(edit.new_string).multibyte > TakeCensus(edit.old_string).multibyte) {
    return Refuse(
        "the file is not UTF-8, so new_string would mix two encodings. Write each byte above 127 "
        "as \\xNN, in the file's encoding");
  }
  std::string old_bytes = Unescape(edit.old_string);
  const bool spells_escapes =
      old_bytes != edit.old_string && Find(file, edit.old_string) != kNowhere;
  if (spells_escapes) return {};
  edit.old_string = std::move(old_bytes);
  edit.new_string = Unescape(edit.new_string);
  return {};
}

Expected<Edited> Replace(std::string_view file, Folded& folded, std::string_view from,
                         std::string_view to, bool all) {
  const std::string_view text = folded.text();
  const std::size_t first = Find(text, from);
  if (first == kNowhere) return Refuse("old_string is not in the file");
  if (!all && Find(text, from, first + 1) != kNowhere)
    return Refuse("old_string occurs more than once. Add context, or set replace_all");

  // The context that both strings share stays as it is, with whatever line ends it has.
  const std::size_t before = std::ranges::mismatch(from, to).in1 - from.begin();
  to.remove_prefix(before);
  const std::size_t after =
      std::mismatch(to.rbegin(), to.rend(), from.rbegin(), from.rend() - before).first -
      to.rbegin();
  to.remove_suffix(after);
  const std::string to_crlf = WithCrlf(to);

  Edited edited;
  std::size_t copied = 0;
  for (std::size_t at = first; at != kNowhere; at = Find(text, from, at + from.size())) {
    edited.bytes += file.substr(copied, folded.Unfold(at + before) - copied);
    edited.bytes += folded.IsCrlfAt(at + before) ? std::string_view(to_crlf) : to;
    copied = folded.Unfold(at + from.size() - after);
    ++edited.count;
    if (edited.bytes.size() > kLargestFile) return Refuse("the result would be over 64 MiB");
  }
  edited.bytes += file.substr(copied);
  return edited;
}

}  // namespace

Expected<Edited> ApplyEdit(std::string_view file, Edit edit) {
  if (edit.old_string.empty()) return Refuse("old_string is empty. Use write to make a file");
  if (edit.old_string == edit.new_string) return Refuse("old_string and new_string are the same");
  if (const Expected<void> fits = FitEncoding(file, edit); !fits)
    return std::unexpected(fits.error());
  // An edit that spells out the file's CRs means its line ends exactly.
  const bool fold = !edit.old_string.contains('\r') || Find(file, edit.old_string) == kNowhere;
  Folded folded(file, fold);
  return Replace(file, folded, Folded(edit.old_string, fold).text(),
                 Folded(edit.new_string, fold).text(), edit.replace_all);
}

}  // namespace shunt::server::mcp

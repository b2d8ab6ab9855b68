// Where the pieces of an expanded word go: into one string, or into split and globbed fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/tasks/budget.h"

namespace shunt::shell {

struct Shell;

inline constexpr std::string_view kUsualSeparators = " \t\n";

// The value of IFS. It is valid until a variable changes.
std::string_view Separators(Shell& shell);
// What joins the items of "$*".
std::string FirstSeparator(Shell& shell);

// False if no part of `text` can be a pattern.
bool MayGlob(std::string_view text);
// True if neither splitting nor globbing can change `text`.
bool IsOneField(Shell& shell, std::string_view text);

// Charges for memory only once there is enough of it to matter, since a charge is shared state.
class LazyCharge {
 public:
  void Add(size_t bytes) {
    constexpr size_t kNegligible = 4096;
    bytes_ += bytes;
    if (bytes_ <= charge_.bytes() + kNegligible) return;
    charge_.Set(bytes_);
    CheckBudget();
  }

 private:
  size_t bytes_ = 0;
  MemoryCharge charge_;
};

class Fields {
 public:
  // What will read the string, and thus which quoted characters need a backslash.
  enum class Reader : uint8_t { kNone, kPattern, kRegex, kReplacement };

  // Builds one string.
  Fields(Shell& shell, Reader reader) : shell_(shell), reader_(reader) {}
  // Appends fields to `fields`.
  Fields(Shell& shell, std::vector<std::string>& fields) : shell_(shell), fields_(&fields) {}

  bool splits() const { return fields_ != nullptr; }

  void AddQuoted(std::string_view text);
  // Text that is not split, but whose glob characters are live.
  void AddLiteral(std::string_view text);
  // The result of an unquoted expansion.
  void AddUnquoted(std::string_view text);
  // Makes the current field count even if it stays empty.
  void KeepEmpty() { is_started_ = true; }
  // Ends the current field, if there is one.
  void EndField();
  // A whole field, while there is no current one.
  void AddField(std::string field);
  void AddFields(std::vector<std::string> fields);

  std::string Take() { return std::move(text_); }

 private:
  void Append(std::string_view text);
  void AddSeparator(bool is_blank);
  bool Glob();

  Shell& shell_;
  Reader reader_ = Reader::kNone;
  std::vector<std::string>* fields_ = nullptr;
  std::string text_;
  std::string pattern_;  // The field as a pattern, from the moment that it may be one.
  bool is_started_ = false;
  bool follows_blank_ = false;  // White space ended the last field, so one separator is free.
  LazyCharge charge_;
};

}  // namespace shunt::shell

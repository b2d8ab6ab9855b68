#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "base/text/copy.h"
#include "commands/awk/heap.h"

namespace shunt::commands::awk {

class Array;

// Shared text, whose bytes follow this header. It changes only while it has one owner.
struct String {
  enum class Known : std::uint8_t { kNotYet, kYes, kNo, kAsIndex };
  static constexpr std::size_t kMostSize = INT32_MAX;

  static String* Make(Heap& heap, std::size_t capacity);
  char* data() { return reinterpret_cast<char*>(this + 1); }
  std::string_view view() { return {data(), size}; }
  void Resize(std::size_t new_size) {
    size = static_cast<std::uint32_t>(new_size);
    regex_slot = 0;
    is_numeric = is_ascii = Known::kNotYet;
  }
  void ParseNumber();

  Heap* heap;
  double number = 0;  // Valid once `is_numeric` is known.
  std::uint32_t owners = 1;
  std::uint32_t size = 0;
  std::uint32_t capacity;
  std::uint16_t regex_slot = 0;  // Where its compiled form is kept, if not 0.
  Known is_numeric = Known::kNotYet;
  Known is_ascii = Known::kNotYet;
};

class Value {
 public:
  enum class Kind : std::uint8_t {
    kUntyped,
    kUnassigned,  // A scalar that is both "" and 0.
    kNumber,
    kString,
    kInput,  // Text from outside, which is a number if it looks like one.
    kRegex,
    kUndecided,  // Untyped, and shared with a function that may yet make it an array.
    kArray,
  };

  Value() = default;
  explicit Value(double number) : kind_(Kind::kNumber) { payload_.number = number; }
  Value(Heap& heap, std::string_view text, Kind kind = Kind::kString) { SetText(heap, text, kind); }
  Value(const Value& other) : payload_(other.payload_), kind_(other.kind_) { Retain(); }
  Value(Value&& other) noexcept
      : payload_(other.payload_), kind_(std::exchange(other.kind_, Kind::kUntyped)) {}
  Value& operator=(Value other) noexcept {
    std::swap(payload_, other.payload_);
    std::swap(kind_, other.kind_);
    return *this;
  }
  ~Value() { Release(); }

  Kind kind() const { return kind_; }
  bool is_number() const { return kind_ == Kind::kNumber; }
  bool has_text() const { return kind_ >= Kind::kString && kind_ <= Kind::kRegex; }
  double number() const { return payload_.number; }
  String& string() const { return *payload_.string; }
  std::string_view text() const { return payload_.string->view(); }
  Array& array() const { return *payload_.array; }

  bool IsArray() const;
  // Whether it compares as a number.
  bool IsNumeric() const { return is_number() || (kind_ != Kind::kString && IsOtherNumeric()); }
  // An integer subscript from a loop is a string. But as in gawk, it compares as a number until
  // it has been compared or used as text.
  bool is_index() const { return has_text() && string().is_numeric == String::Known::kAsIndex; }
  void MarkAsIndex(double number) {
    string().number = number;
    string().is_numeric = String::Known::kAsIndex;
  }
  std::string_view UseText() const {
    if (string().is_numeric == String::Known::kAsIndex) string().is_numeric = String::Known::kYes;
    return text();
  }
  // These three are fatal for an array.
  double ToNumber() const { return is_number() ? number() : ConvertToNumber(); }
  bool IsTrue() const { return is_number() ? number() != 0 : IsOtherTrue(); }
  void RequireScalar() const {
    if (kind_ >= Kind::kUndecided) RequireUndecided();
  }

  void Reset(Kind kind = Kind::kUntyped) {
    Release();
    kind_ = kind;
  }
  void SetNumber(double number) {
    Reset(Kind::kNumber);
    payload_.number = number;
  }
  // `text` may be a part of this value's own.
  void SetText(Heap& heap, std::string_view text, Kind kind = Kind::kString) {
    if (!CanHold(text.size())) return SetNewText(heap, text, kind);
    CopyShort(string().data(), text);
    string().Resize(text.size());
    kind_ = kind;
  }
  // Only for a value that has text, which `tail` is no part of.
  void Append(std::string_view tail);
  // Assignment as the language has it, which is fatal if `source` is an array.
  void SetScalar(const Value& source) {
    if (source.is_number()) return SetNumber(source.number());
    if (source.has_text()) {
      *this = source;
    } else {
      source.RequireScalar();
      Reset(Kind::kUnassigned);
    }
  }

  // Makes an untyped value an array, or undecided. `name` must outlive the run, and `depth` counts
  // the arrays around this one. The first returns null for a scalar.
  Array* BecomeArray(Heap& heap, std::string_view name, unsigned depth = 0);
  void BecomeShareable(Heap& heap, std::string_view name, unsigned depth = 0);

 private:
  union Payload {
    double number;
    String* string;
    Array* array;
  };

  // A short text does not take over a long buffer, which it might then keep for good.
  bool CanHold(std::size_t size) const {
    return has_text() && string().owners == 1 && size <= string().capacity &&
           string().capacity <= 2 * size + 64;
  }
  void Retain() const {
    if (kind_ < Kind::kString) return;
    if (kind_ > Kind::kRegex) return RetainArray();
    ++string().owners;
  }
  void Release() {
    if (kind_ < Kind::kString) return;
    if (kind_ > Kind::kRegex) return ReleaseArray();
    String& owned = string();
    if (--owned.owners == 0) owned.heap->Free(&owned, sizeof(String) + owned.capacity);
  }
  void RequireUndecided() const;
  void RetainArray() const;
  void ReleaseArray();
  void SetNewText(Heap& heap, std::string_view text, Kind kind);
  double ConvertToNumber() const;
  bool IsOtherNumeric() const;
  bool IsOtherTrue() const;

  Payload payload_{};
  Kind kind_ = Kind::kUntyped;
};

}  // namespace shunt::commands::awk

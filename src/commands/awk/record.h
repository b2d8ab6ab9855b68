#pragma once

#include <string_view>

#include "commands/awk/format.h"
#include "commands/awk/splitter.h"

namespace shunt::commands::awk {

// $0 and its fields. It is split only as far as the program looks, and joined only when it is read.
class Record {
 public:
  Record(Heap& heap, Formatter& formatter)
      : heap_(heap),
        formatter_(formatter),
        whole_(heap, "", Value::Kind::kInput),
        separator_(heap, " "),
        fields_(heap),
        assigned_(heap),
        joined_(heap) {}

  void Load(std::string_view text, Value::Kind kind = Value::Kind::kInput) {
    whole_.SetText(heap_, text, kind);
    fields_.Restart();
    assigned_.clear();
    is_stale_ = is_joined_ = is_counted_ = false;
  }
  const Value& Whole() {
    if (is_stale_) Join();
    return whole_;
  }

  // Index 0 is the whole.
  void Get(std::size_t index, Value& result) {
    if (const Value* const value = FindValue(index)) return result.SetScalar(*value);
    result.SetText(heap_, TextOf(index), Value::Kind::kInput);
  }
  double GetNumber(std::size_t index);
  void Set(std::size_t index, const Value& value);
  std::size_t Count();
  void SetCount(std::size_t count);

  // Neither changes the present record.
  void SetSplitter(Splitter splitter);
  void SetSeparator(std::string_view separator);

 private:
  const Value* FindValue(std::size_t index) {
    if (index == 0) return &Whole();
    const bool assigned =
        index <= assigned_.size() && assigned_[index - 1].kind() != Value::Kind::kUntyped;
    return assigned ? &assigned_[index - 1] : nullptr;
  }
  std::string_view TextOf(std::size_t index) {
    if (index > fields_.count) splitter_.Split(whole_.text(), fields_, index);
    return index > fields_.count ? "" : Decode(fields_.spans[index - 1]);
  }

  std::string_view Decode(Fields::Span span) {
    const bool has_quotes = splitter_.mode == Splitter::Mode::kCsv && !is_joined_;
    return has_quotes ? UnquoteCsv(span.In(whole_.text()), unquoted_) : span.In(whole_.text());
  }
  std::size_t SplitAll();
  void Join();

  Heap& heap_;
  Formatter& formatter_;
  Splitter splitter_;
  Value whole_;
  Value separator_;
  Fields fields_;
  Vector<Value> assigned_;  // These stand in for the fields, except where they are untyped.
  bool is_stale_ = false;   // `whole_` lacks what has been assigned.
  bool is_joined_ = false;
  bool is_counted_ = false;
  Buffer joined_;
  std::string unquoted_;
};

}  // namespace shunt::commands::awk

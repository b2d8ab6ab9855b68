#include <algorithm>
#include <deque>

#include "base/text/scan.h"
#include "base/text/text.h"
#include "commands/text/join/args.h"
#include "commands/text/operands.h"
#include "toolkit/quote.h"

namespace shunt::commands::join {
namespace {

// It must stay in place, since its views refer to its text.
struct Record {
  std::string_view Field(std::size_t index) const {
    return index < fields.size() ? fields[index] : std::string_view();
  }

  std::string text;
  std::vector<std::string_view> fields;
  std::string_view key;
  MemoryCharge charge;
};

void SplitFields(Record& record, std::optional<char> separator) {
  const auto is_gap = [](char c) { return IsBlank(c) || c == '\n'; };
  const char* next = record.text.data();
  const char* const end = next + record.text.size();
  record.fields.clear();
  if (!separator) next = std::find_if_not(next, end, is_gap);
  if (next == end) return;
  while (true) {
    const char* stop = end;
    if (separator != '\n') {
      stop = separator ? std::find(next, end, *separator) : std::find_if(next, end, is_gap);
    }
    if (record.fields.size() == record.fields.capacity()) {
      record.charge.Add((record.fields.size() + 1) * sizeof(std::string_view));
    }
    record.fields.emplace_back(next, stop);
    if (stop == end) return;
    next = separator ? stop + 1 : std::find_if_not(stop, end, is_gap);
  }
}

int CompareKeys(const Record& left, const Record& right, bool ignore_case) {
  if (!ignore_case) return left.key.compare(right.key);
  const auto upper = [](char c) { return static_cast<unsigned char>(IsAlpha(c) ? c & ~0x20 : c); };
  const auto [l, r] =
      std::mismatch(left.key.begin(), left.key.end(), right.key.begin(), right.key.end(),
                    [](char a, char b) { return FoldAscii(a) == FoldAscii(b); });
  return (l == left.key.end() ? -1 : upper(*l)) - (r == right.key.end() ? -1 : upper(*r));
}

// One file, and the records of it that have been read but not dealt with.
class Input {
 public:
  Input(Context& ctx, const Args& args, int index, OrderCheck& check)
      : in_(OpenOrDie(ctx, args.files[index])), args_(args), index_(index), check_(check) {}

  bool ended() const { return held_ == 0; }
  const Record& operator[](std::size_t i) const { return *order_[i]; }

  // Holds one more record, unless the file has ended.
  bool Read() {
    const auto line = in_.NextLine(args_.delimiter);
    if (!line) return false;
    ++line_number_;
    if (held_ == order_.size()) order_.push_back(&records_.emplace_back());
    Record& record = *order_[held_];
    if (line->size() > record.text.capacity()) record.charge.Add(line->size());
    record.text.assign(*line);
    SplitFields(record, args_.separator);
    record.charge.Set(sizeof(Record) + record.text.capacity() +
                      record.fields.capacity() * sizeof(std::string_view));
    record.key = record.Field(args_.keys[index_].value_or(0));
    if (held_ > 0 && check_.Watches(index_) &&
        CompareKeys(*order_[held_ - 1], record, args_.ignore_case) > 0) {
      check_.Report(index_, fmt::format("{}:{}: is not sorted: {}", args_.files[index_],
                                        line_number_, record.text));
    }
    ++held_;
    return true;
  }

  // Reads up to the first record with another key. Returns how many have the key of the first.
  std::size_t ReadGroup() {
    while (Read()) {
      if (CompareKeys(*order_[0], *order_[held_ - 1], args_.ignore_case) != 0) return held_ - 1;
    }
    return held_;
  }

  // At most one record may follow those that are dropped.
  void Drop(std::size_t count) {
    if (count < held_) std::swap(order_[0], order_[count]);
    held_ -= count;
  }

  void Advance() {
    Read();
    Drop(1);
  }

 private:
  Reader in_;
  const Args& args_;
  const int index_;
  OrderCheck& check_;
  std::deque<Record> records_;  // Reused, so that a line costs no allocation.
  std::vector<Record*> order_;
  std::size_t held_ = 0;
  std::uint64_t line_number_ = 0;
};

class Printer {
 public:
  Printer(Output& out, const Args& args, const Input& left, const Input& right)
      : out_(out),
        args_(args),
        separator_(args.separator.value_or(' ')),
        first_counts_{left.ended() ? 0 : left[0].fields.size(),
                      right.ended() ? 0 : right[0].fields.size()} {}

  // One of the two may be null.
  void Print(const Record* left, const Record* right) {
    const std::array records{left, right};
    const std::string_view key = (left != nullptr ? left : right)->key;
    for (const OutputField& item : args_.format) {
      if (&item != args_.format.data()) out_.Put(separator_);
      PrintField(item.input == OutputField::kKey ? key : FieldOf(records[item.input], item.field));
    }
    if (args_.format.empty()) {
      PrintField(key);
      PrintOtherFields(left, 0);
      PrintOtherFields(right, 1);
    }
    out_.Put(args_.delimiter);
  }

 private:
  static std::string_view FieldOf(const Record* record, std::size_t index) {
    return record != nullptr ? record->Field(index) : std::string_view();
  }

  void PrintField(std::string_view field) {
    out_.Write(field.empty() && args_.filler ? *args_.filler : field);
  }

  void PrintOtherFields(const Record* record, int input) {
    const std::size_t own_count = record != nullptr ? record->fields.size() : 0;
    const std::size_t count = args_.auto_format ? first_counts_[input] : own_count;
    for (std::size_t i = 0; i < count; ++i) {
      if (i == args_.keys[input].value_or(0)) continue;
      out_.Put(separator_);
      PrintField(FieldOf(record, i));
    }
  }

  Output& out_;
  const Args& args_;
  const char separator_;
  const std::array<std::size_t, 2> first_counts_;
};

void JoinHeaders(Input& left, Input& right, Printer& printer) {
  if (left.ended() && right.ended()) return;
  printer.Print(left.ended() ? nullptr : &left[0], right.ended() ? nullptr : &right[0]);
  for (Input* input : {&left, &right}) {
    if (input->ended()) continue;
    input->Drop(1);
    input->Read();
  }
}

void JoinGroups(Input& left, Input& right, Printer& printer, bool prints) {
  const std::size_t left_count = left.ReadGroup();
  const std::size_t right_count = right.ReadGroup();
  for (std::size_t i = 0; prints && i < left_count; ++i) {
    CheckBudget();
    for (std::size_t j = 0; j < right_count; ++j) printer.Print(&left[i], &right[j]);
  }
  left.Drop(left_count);
  right.Drop(right_count);
}

}  // namespace

int Run(Context& ctx, const Args& args) {
  if (args.files.size() > 2) DieWithUsage("extra operand {}", QuoteName(args.files[2]));
  RequireOperands(args.files, 2, 2);
  if (args.files[0] == "-" && args.files[1] == "-") Die("both files cannot be standard input");
  OrderCheck check(ctx, args.check);
  Input left(ctx, args, 0, check);
  Input right(ctx, args, 1, check);
  left.Read();
  right.Read();
  Printer printer(ctx.out, args, left, right);
  if (args.header) JoinHeaders(left, right, printer);

  while (!left.ended() || !right.ended()) {
    const bool both = !left.ended() && !right.ended();
    const int order = both           ? CompareKeys(left[0], right[0], args.ignore_case)
                      : left.ended() ? 1
                                     : -1;
    if (order == 0) {
      JoinGroups(left, right, printer, args.prints_pairs);
      continue;
    }
    if (args.prints_unpaired[order < 0 ? 0 : 1]) {
      printer.Print(order < 0 ? &left[0] : nullptr, order < 0 ? nullptr : &right[0]);
    } else if (!both && args.check == OrderCheck::Mode::kNever) {
      break;
    }
    (order < 0 ? left : right).Advance();
    if (both) check.NoteUnpaired();
  }
  check.DieIfReported();
  return 0;
}

}  // namespace shunt::commands::join

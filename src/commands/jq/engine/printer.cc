#include "commands/jq/engine/printer.h"

namespace shunt::commands::jq {
namespace {

constexpr std::size_t kMostHeldText = 8 << 20;

std::string_view IndentOf(const Switches& on) {
  if (on.indent == kTabIndent) return "\t";
  return std::string_view("       ").substr(0, on.indent == kNoIndent ? 0 : on.indent);
}

}  // namespace

Printer::Printer(const Program& program, const Switches& switches, Output* out)
    : program_(program),
      on_(switches),
      out_(out),
      pool_(MostForInput(0)),
      text_pool_(out != nullptr ? SIZE_MAX : kMostHeldText),
      writer_(pool_, text_, IndentOf(on_), on_.sort_keys, [this] { MakeRoom(); }) {}

void Printer::ExpectInput(std::size_t bytes) { pool_.set_most_bytes(MostForInput(bytes)); }

void Printer::MakeRoom() {
  constexpr std::size_t kPassedAtOnce = 2 << 10;
  if (out_ != nullptr && text_.size() >= kPassedAtOnce) PassTo(*out_);
}

void Printer::PassTo(Output& out) {
  CheckBudget();
  out.Write(text_.view());
  passed_bytes_ += text_.size();
  text_.Truncate(0);
}

void Printer::Print(Json result) {
  if (on_.raw_output && result.is_string()) {
    text_.Append(result.text());
  } else {
    writer_.Write(result);
  }
  if (!on_.join_output) text_.Add('\n');
  MakeRoom();
}

void Printer::Apply(Json input) {
  std::optional<bool> is_true = last_was_true_;
  evaluator_.Run(program_.filter, input, [&](Json result) {
    is_true = result.is_true();
    Print(result);
    return true;
  });
  last_was_true_ = is_true;
  finished_bytes_ = passed_bytes_ + text_.size();
  pool_.Clear();
}

}  // namespace shunt::commands::jq

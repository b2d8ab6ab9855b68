#pragma once

#include "commands/text/bc/code.h"
#include "toolkit/context.h"

namespace shunt::commands::bc {

class Machine {
 public:
  // Output is broken into lines of `line_length`, newline included, unless that is 0.
  Machine(Context& ctx, Program& program, std::size_t line_length)
      : ctx_(ctx), program_(program), line_length_(line_length) {}

  // Returns false after `halt`. An error is reported, and ends only this code.
  bool Run(const Code& code);

 private:
  struct RuntimeError {
    std::string message;
  };
  struct Frame {
    const Code* code;
    Symbol* callee;  // Null outside of functions.
    int input_base;  // As it was at the call.
    std::size_t next = 0;
  };
  // What a local name stood for before the call.
  struct Shadowed {
    Number value;
    std::shared_ptr<Array> array;
  };

  void Execute(const Instruction& instruction);
  void Report(std::string_view severity, std::string_view message);
  Number Pop();
  std::int64_t Setting(NameId name) { return program_[name].value.ToInt64(); }

  void Store(NameId name, const Number& value);
  const std::shared_ptr<Array>& ArrayOf(NameId name);
  Number& Element(NameId name, const Number& index);
  Number Calculate(const Number& left, std::string_view op, const Number& right);
  Number Power(const Number& base, const Number& exponent);
  Number Read();

  void Call(NameId name, std::string_view kinds);
  void SwapLocal(const Local& local, Shadowed& other);
  void Return();
  void LeaveFrame();

  void PrintNumber(Number number);
  void Print(std::string_view text);

  Context& ctx_;
  Program& program_;
  const std::size_t line_length_;
  std::size_t column_ = 0;
  std::vector<Number> stack_;
  std::vector<std::shared_ptr<Array>> passed_arrays_;
  std::vector<Frame> frames_;
  std::vector<Shadowed> shadowed_;
  MemoryCharge charge_;
  bool halted_ = false;
};

}  // namespace shunt::commands::bc

#pragma once

#include <map>
#include <string>
#include <vector>

#include "commands/awk/tree.h"

namespace shunt::commands::awk {

class Parser {
 public:
  explicit Parser(std::vector<Token> tokens);
  Tree Run();

 private:
  using Kind = Node::Kind;
  // How tightly an operator binds.
  enum Level : std::uint8_t {
    kAny,
    kOr,
    kAnd,
    kIn,
    kMatch,
    kCompare,
    kPipe,
    kConcat,
    kSum,
    kProduct,
    kUnary,
    kNoOperator,
  };

  // ---- parser.cc: tokens, names, rules and statements.
  const Token& Peek(std::size_t ahead = 0) const;
  const Token& Take();
  bool At(std::string_view symbol, std::size_t ahead = 0) const;
  bool Accept(std::string_view symbol);
  void Expect(std::string_view symbol);
  void SkipNewlines();
  void SkipTerminators();
  bool AtStatementEnd() const;
  [[noreturn]] void Unexpected() const;

  Node* Make(Kind kind, std::vector<Node*> children = {});
  Node* MakeNumber(double number);
  Node* MakeRecord();
  Node* MakeVariable(const Token& name);
  bool IsGlobal(const std::string& name) const;
  std::uint32_t GlobalIndex(const std::string& name);
  std::uint32_t FunctionIndex(const std::string& name);
  void NoteMayBeArray(const Node& node);

  void ParseItem();
  void ParseFunction();
  void ParseRule();
  Node* ParseBlock();
  Node* ParseStatement();
  Node* ParseBody();
  Node* ParseLoopBody();
  Node* ParseCondition();
  Node* ParseIf();
  Node* ParseDo();
  Node* ParseFor();
  Node* ParseSwitch();
  Node* ParseTerminated();
  Node* ParseNext();
  Node* ParseSimpleStatement();
  Node* ParsePrint();

  // ---- parse_expression.cc
  Node* ParseExpression();
  Node* ParseEnclosed();
  std::vector<Node*> ParseList(std::string_view closer);
  Level OperatorLevel() const;
  Node* ParseBinary(Level least);
  Node* ParseOperator(Level level, Node* left);
  Node* MakeArithmetic(Kind kind, char symbol, Node* left, Node* right);
  Node* ParseUnary();
  Node* ParsePostfix();
  Node* ParsePrimary();
  Node* ParseLiteral(Kind kind);
  Node* ParseField();
  Node* ParseGroup();
  Node* ParseVariable();
  Node* ParseArray();
  Node* ParseCall(Kind kind);
  Node* ParseBuiltin();
  Node* ParseGetline(Redirect redirect, Node* command);

  const std::vector<Token> tokens_;
  std::size_t next_ = 0;
  Tree tree_;
  std::map<std::string, std::uint32_t> globals_;  // Without the special ones.
  std::map<std::string, std::uint32_t> functions_;

  Phase phase_ = kMain;
  bool in_function_ = false;
  std::vector<std::string> parameters_;
  bool in_print_ = false;  // There, > and | redirect.
  int loops_ = 0;
  int switches_ = 0;
};

}  // namespace shunt::commands::awk

#pragma once

#include <map>
#include <set>
#include <vector>

#include "policy/analysis/analysis.h"
#include "policy/analysis/knowledge.h"
#include "toolkit/command.h"

namespace shunt::policy {

// The walk behind Analyze(). analysis.cc follows the tree's structure, and analysis_commands.cc
// handles simple commands.
class Analyzer {
 public:
  Analyzer(const shell::SessionShell& shell, std::string cwd,
           const std::vector<Environment::Variable>* env);

  void Walk(const syntax::Program& program);
  Analysis Finish();

 private:
  void Walk(const syntax::Command* command);
  void WalkStructure(const syntax::Command& command);
  void WalkAndOr(const syntax::AndOr& chain);
  void WalkIf(const syntax::If& choice);
  void WalkCase(const syntax::Case& choice);
  void WalkDefinition(const syntax::Function& function);
  void WalkCondition(const syntax::Condition& condition);
  void WalkMaybe(const syntax::Command* command);
  void WalkInSubshell(const syntax::Command* command);
  template <typename Body>
  void WalkLoop(Body body);

  // These find the commands and assignments that expanding something would bring about.
  void Scan(syntax::Nodes<syntax::Part> parts);
  void Scan(const syntax::Parameter& parameter);
  void Scan(const syntax::Arithmetic* arithmetic);
  void Scan(const syntax::Expression* expression);
  void Scan(const syntax::Assignment& assignment);
  void Scan(syntax::Nodes<syntax::Redirection> redirections);

  void WalkSimple(const syntax::SimpleCommand& command);
  void WalkRedirections(syntax::Nodes<syntax::Redirection> redirections);
  // Lists a command, and returns what its words would do.
  Usage List(std::span<const Field> fields, syntax::Nodes<syntax::Redirection> redirections,
             bool in_shell);
  void AddRedirectionPaths(syntax::Nodes<syntax::Redirection> redirections, Usage& usage,
                           bool& dynamic) const;
  static bool HasText(syntax::Nodes<syntax::Redirection> redirections);
  void NoteInput(syntax::Nodes<syntax::Redirection> redirections, CommandFacts& facts) const;
  // Lists what a command runs, and notes what it changes. `in_shell` is false where functions and
  // aliases do not apply.
  void Follow(std::span<const Field> fields, const Usage& usage, bool in_shell);
  void FollowCall(const syntax::Function& function, std::span<const Field> arguments);
  void FollowWrapped(std::span<const Field> fields, const Usage& usage);
  void FollowScript(const std::string& script);
  void NoteBuiltin(std::span<const Field> fields, const Usage& usage);
  void NoteDeclarations(const syntax::SimpleCommand& command);
  void Assign(const syntax::Assignment& assignment);
  void LoseTrack();

  const syntax::Function* FindFunction(std::string_view name) const;
  bool IsAlias(std::string_view name) const;

  const shell::SessionShell& shell_;
  Knowledge known_;
  Analysis result_;
  std::map<std::string_view, const syntax::Function*> functions_;
  std::set<std::string, std::less<>> aliases_;
  std::vector<const syntax::Function*> calls_;
  std::vector<syntax::Program> scripts_;  // They own some of `functions_`.
  std::size_t steps_ = 0;
  bool inherits_text_ = false;  // A command around this one has a here-document.
  bool rehearsing_ = false;     // Only looking for what a loop changes.
  bool words_follow_ = false;   // A wrapper will complete the commands being listed.
};

}  // namespace shunt::policy

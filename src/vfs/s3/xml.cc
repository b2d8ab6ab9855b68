#include "vfs/s3/xml.h"

#include <expat.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/shared_library.h"

namespace shunt::s3 {
namespace {

// No answer of S3 nests nearly as deep, and a tree is destroyed by recursion.
constexpr std::size_t kDeepest = 16;

#define SHUNT_EXPAT(function) SHUNT_IMPORT(kLibraries, function)

// The elements that are open, below one that receives the root.
using Stack = std::vector<XmlElement>;

void OnStart(void* stack, const char* name, const char** /*attributes*/) {
  static_cast<Stack*>(stack)->push_back({name});
}

void OnEnd(void* data, const char* /*name*/) {
  Stack& stack = *static_cast<Stack*>(data);
  if (stack.size() <= kDeepest) stack[stack.size() - 2].children.push_back(std::move(stack.back()));
  stack.pop_back();
}

void OnText(void* stack, const char* text, int size) {
  static_cast<Stack*>(stack)->back().text.append(text, size);
}

}  // namespace

std::string XmlElement::Text(std::string_view child) const {
  const auto found = std::ranges::find(children, child, &XmlElement::name);
  return found == children.end() ? "" : found->text;
}

Expected<XmlElement> ParseXml(std::string_view document) {
  SHUNT_TRY(kLibraries.Check());
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(
      SHUNT_EXPAT(XML_ParserCreate)(nullptr), SHUNT_EXPAT(XML_ParserFree));
  if (!parser) return Fail(ENOMEM);
  // Amazon sends blanks while it works, to keep the connection alive.
  document.remove_prefix(std::min(document.find('<'), document.size()));
  Stack stack(1);
  SHUNT_EXPAT(XML_SetUserData)(parser.get(), &stack);
  SHUNT_EXPAT(XML_SetElementHandler)(parser.get(), OnStart, OnEnd);
  SHUNT_EXPAT(XML_SetCharacterDataHandler)(parser.get(), OnText);
  const XML_Status status =
      SHUNT_EXPAT(XML_Parse)(parser.get(), document.data(), static_cast<int>(document.size()), 1);
  if (status != XML_STATUS_OK) return Fail(EPROTO, "The server's answer is not that of S3");
  return std::move(stack.front().children.front());
}

std::string EscapeXml(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += c == '<' || c == '>' || c == '&' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return escaped;
}

}  // namespace shunt::s3

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace shunt::s3 {

struct XmlElement {
  // The text of the first child of that name. Empty if there is none.
  std::string Text(std::string_view child) const;

  std::string name;
  std::string text;
  std::vector<XmlElement> children;
};

// The root element. Expat is loaded on first use.
Expected<XmlElement> ParseXml(std::string_view document);

std::string EscapeXml(std::string_view text);

}  // namespace shunt::s3

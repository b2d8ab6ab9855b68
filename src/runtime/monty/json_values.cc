#include "runtime/monty/json_values.h"

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/tasks/budget.h"

namespace shunt::runtime::monty {
namespace {

using Json = nlohmann::json;

// The parser reports members before it closes their container, which is the order of the wire.
class GlobalsBuilder final : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return Add(globals.values.None()); }
  bool boolean(bool value) override { return Add(globals.values.Bool(value)); }
  bool number_integer(std::int64_t value) override { return Add(globals.values.Int(value)); }
  bool number_unsigned(std::uint64_t value) override {
    return value <= INT64_MAX && number_integer(static_cast<std::int64_t>(value));
  }
  bool number_float(double value, const std::string& /*text*/) override {
    return Add(globals.values.Float(value));
  }
  bool string(std::string& value) override { return Add(globals.values.Str(value)); }
  bool binary(Json::binary_t& /*value*/) override { return false; }

  bool start_object(std::size_t /*size*/) override { return Open(); }
  bool key(std::string& name) override {
    if (starts_.size() > 1) return string(name);
    globals.names.emplace_back(name, 0);
    return true;
  }
  bool end_object() override {
    return starts_.size() == 1 || Close(globals.values.Dict(OpenMembers()));
  }
  bool start_array(std::size_t /*size*/) override { return !starts_.empty() && Open(); }
  bool end_array() override { return Close(globals.values.Sequence(kList, OpenMembers())); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

  Globals globals;

 private:
  bool Add(NodeId node) {
    if (starts_.size() == 1) globals.names.back().second = node;
    if (starts_.size() > 1) members_.push_back(node);
    return !starts_.empty();
  }
  bool Open() {
    starts_.push_back(members_.size());
    return true;
  }
  std::span<const NodeId> OpenMembers() const {
    return std::span(members_).subspan(starts_.back());
  }
  bool Close(NodeId container) {
    members_.resize(starts_.back());
    starts_.pop_back();
    return Add(container);
  }

  std::vector<NodeId> members_;      // Of all open containers.
  std::vector<std::size_t> starts_;  // Where each one's begin.
};

class JsonWriter {
 public:
  explicit JsonWriter(const Nodes& nodes) : nodes_(nodes) {}

  bool Write(std::uint64_t id, int depth) {
    constexpr int kDeepest = 100;
    if (depth > kDeepest) return false;
    CheckBudget();
    charge_.Set(text.size());
    const Message::Field node = nodes_[id];
    const auto real = std::bit_cast<double>(node.number);
    switch (node.tag) {
      case kNone: return WriteScalar(nullptr);
      case kBool: return WriteScalar(node.number != 0);
      case kInt: return WriteScalar(IntOf(node));
      case kFloat: return std::isfinite(real) && WriteScalar(real);
      case kStr: return WriteScalar(node.bytes);
      case kList:
      case kTuple: return WriteList(Message(node.bytes), depth + 1);
      case kDict: return WriteDict(Message(node.bytes), depth + 1);
      default: return false;
    }
  }

  std::string text;

 private:
  bool WriteScalar(const Json& value) {
    text += value.dump(-1, ' ', false, Json::error_handler_t::replace);
    return true;
  }

  bool WriteList(const Message& list, int depth) {
    text += '[';
    for (const NodeId item : list.RepeatedNumbers(1)) {
      if (text.back() != '[') text += ',';
      if (!Write(item, depth)) return false;
    }
    text += ']';
    return true;
  }

  bool WriteDict(const Message& dict, int depth) {
    text += '{';
    for (const std::string_view bytes : dict.RepeatedBytes(1)) {
      const Message pair(bytes);
      if (text.back() != '{') text += ',';
      if (nodes_[pair.Number(1)].tag != kStr || !Write(pair.Number(1), depth)) return false;
      text += ':';
      if (!Write(pair.Number(2), depth)) return false;
    }
    text += '}';
    return true;
  }

  const Nodes& nodes_;
  MemoryCharge charge_;
};

}  // namespace

Expected<Globals> GlobalsFromJson(std::string_view json) {
  GlobalsBuilder builder;
  if (!Json::sax_parse(json, &builder)) return Fail("the inputs are not a JSON object");
  return std::move(builder.globals);
}

Expected<std::string> ToJson(const Nodes& nodes, NodeId root) {
  JsonWriter writer(nodes);
  if (!writer.Write(root, 0)) {
    return Fail("the value of the last expression is not one that JSON can hold");
  }
  return std::move(writer.text);
}

}  // namespace shunt::runtime::monty

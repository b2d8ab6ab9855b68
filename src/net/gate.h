#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "net/address.h"

namespace shunt::net {

// The codes of errors that no system call gives for a connection.
inline constexpr int kRefused = EPERM;
inline constexpr int kUnknownHost = ENXIO;
inline constexpr int kUntrusted = EKEYREJECTED;
inline constexpr int kBadHandshake = ENOKEY;

// A command's wish to reach a host.
struct Attempt {
  std::string command;
  std::string cwd;
  Endpoint to;
};

// With no method, it stands for a protocol other than HTTP.
struct RequestLine {
  std::string_view method;
  std::string_view path;  // As it is sent, without the query.
  bool has_body = false;
};

struct Permit {
  bool judges_requests = false;   // Nothing may be looked up or sent until AdmitRequest() agrees.
  bool is_address_given = false;  // A rule gives the address, whatever names it may serve.
};

// Admits the connections of one line. A refusal is noted, and comes back as kRefused with its
// reason. A pending ask ends the line. Thread-safe.
class Gate {
 public:
  // Whether any rule could let a connection out.
  virtual bool is_open() const = 0;
  // False for the session's own loopback.
  virtual bool LeavesSession(const Endpoint& to) const = 0;
  virtual bool MayUseSecret(std::string_view name) const = 0;
  // The names that rules spell out.
  virtual std::vector<std::string> KnownNames() const = 0;

  // For a program that looks a name up: whether any port of it could be admitted.
  virtual Expected<void> AdmitName(const Attempt& attempt) = 0;
  virtual Expected<Permit> AdmitConnection(const Attempt& attempt) = 0;
  // For another name that a connection to a given address mentions. Only a denial counts.
  virtual Expected<void> AdmitMention(const Attempt& attempt) = 0;
  virtual Expected<void> AdmitRequest(const Attempt& attempt, const RequestLine& request) = 0;
  // Those of the name's addresses that may be used, if there are any.
  virtual Expected<std::vector<IpAddress>> AdmitAddresses(const Attempt& attempt,
                                                          std::span<const IpAddress> addresses) = 0;
  // Whether AdmitAddresses() could refuse any.
  virtual bool JudgesAddressesOf(const Endpoint& to) const = 0;

  virtual Error Refuse(const Attempt& attempt, std::string reason) = 0;
  // `peer` is the address that was connected to, which may be a proxy's.
  virtual void NoteConnected(const Attempt& attempt, const IpAddress& peer) = 0;

 protected:
  ~Gate() = default;
};

}  // namespace shunt::net

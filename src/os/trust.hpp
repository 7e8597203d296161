#pragma once

#include <openssl/x509_vfy.h>

#include <memory>

namespace superagent::os {

// The authorities of SSL_CERT_FILE and SSL_CERT_DIR (by default the system's), and CURL_CA_BUNDLE.
// Loading takes tens of milliseconds, so it happens at the first use and connections share it.
class Trust {
 public:
  static constexpr const char* remedy =
      "If a private authority signed it, name that one's certificate in SSL_CERT_FILE.";

  X509_STORE* store();

 private:
  std::shared_ptr<X509_STORE> store_;
};

}  // namespace superagent::os

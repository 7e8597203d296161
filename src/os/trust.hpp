#pragma once

#include <openssl/x509_vfy.h>

#include <memory>

namespace superagent::os {

// The authorities of SSL_CERT_FILE and SSL_CERT_DIR (by default the system's), and CURL_CA_BUNDLE.
// Loading takes tens of milliseconds, so it happens at the first use and connections share it.
class Trust {
 public:
  X509_STORE* store();

 private:
  std::shared_ptr<X509_STORE> store_;
};

}  // namespace superagent::os

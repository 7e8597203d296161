#include "trust.hpp"

#include <openssl/err.h>

#include <cstdlib>

namespace superagent::os {

X509_STORE* Trust::store() {
  if (store_) return store_.get();
  store_.reset(X509_STORE_new(), X509_STORE_free);
  // OpenSSL reads SSL_CERT_FILE and SSL_CERT_DIR itself.
  X509_STORE_set_default_paths(store_.get());
  if (const char* bundle = std::getenv("CURL_CA_BUNDLE"))
    X509_STORE_load_file(store_.get(), bundle);
  // As in curl, an intermediate authority that the operator lists is enough.
  X509_STORE_set_flags(store_.get(), X509_V_FLAG_PARTIAL_CHAIN);
  ERR_clear_error();
  return store_.get();
}

}  // namespace superagent::os

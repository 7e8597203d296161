find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_library(CMARK_GFM cmark-gfm REQUIRED)

superagent_module(github USES ports os git
                  LIBRARIES markup CURL::libcurl OpenSSL::Crypto LibArchive::LibArchive ${CMARK_GFM})

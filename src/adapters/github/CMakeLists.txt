find_package(CURL REQUIRED)
find_library(CMARK_GFM cmark-gfm REQUIRED)
find_library(CMARK_GFM_EXTENSIONS cmark-gfm-extensions REQUIRED)

superagent_module(github USES ports os git
                  LIBRARIES CURL::libcurl OpenSSL::Crypto ${CMARK_GFM_EXTENSIONS} ${CMARK_GFM})

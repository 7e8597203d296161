find_library(CMARK_GFM cmark-gfm REQUIRED)
find_library(CMARK_GFM_EXTENSIONS cmark-gfm-extensions REQUIRED)

superagent_module(markup USES base LIBRARIES ${CMARK_GFM_EXTENSIONS} ${CMARK_GFM})

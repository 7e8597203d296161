find_package(date REQUIRED)
find_library(LIBICAL ical REQUIRED)

superagent_module(calendar USES ports os LIBRARIES ${LIBICAL} date::date-tz)

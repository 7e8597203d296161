#include "superagent/domain/cron.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/property.hpp"

namespace superagent {
namespace {

using ::testing::HasSubstr;

// The next time, or why there is none. 1 January 2027 is a Friday.
std::string next(std::string_view expression, std::string_view after = "2027-01-01T10:20:30Z",
                 std::string_view zone = "UTC") {
  const auto time = next_cron_time(expression, zone, parse_time(after).value());
  return time ? format_time(*time) : time.error().message();
}

TEST(Cron, ReadsListsRangesStepsNamesAndShorthands) {
  const std::pair<const char*, const char*> cases[] = {
      {"* * * * *", "2027-01-01T10:21:00Z"},       {"*/15 * * * *", "2027-01-01T10:30:00Z"},
      {"5/20 * * * *", "2027-01-01T10:25:00Z"},    {"5,10 8-18/4 * * *", "2027-01-01T12:05:00Z"},
      {"0 9 * * MON-Fri", "2027-01-04T09:00:00Z"}, {"0 9 * * fri-sun", "2027-01-02T09:00:00Z"},
      {"0 9 * * Tuesday", "2027-01-05T09:00:00Z"}, {"0 9 * * 0", "2027-01-03T09:00:00Z"},
      {"0 9 * * 7", "2027-01-03T09:00:00Z"},       {"00 00 31 feb-APR *", "2027-03-31T00:00:00Z"},
      {"0 0 29 2 *", "2028-02-29T00:00:00Z"},      {" 0\t9  * * *\r\n", "2027-01-02T09:00:00Z"},
      {"@hourly", "2027-01-01T11:00:00Z"},         {"@Daily", "2027-01-02T00:00:00Z"},
      {"@weekly", "2027-01-03T00:00:00Z"},         {"@monthly", "2027-02-01T00:00:00Z"},
  };
  for (const auto& [expression, time] : cases) EXPECT_EQ(next(expression), time) << expression;
}

TEST(Cron, TakesEitherDayFieldUnlessOneStartsWithAStar) {
  EXPECT_EQ(next("0 0 13 * fri"), "2027-01-08T00:00:00Z");
  EXPECT_EQ(next("0 0 13 * fri", "2027-01-08T00:00:00Z"), "2027-01-13T00:00:00Z");
  EXPECT_EQ(next("0 0 */2 * fri"), "2027-01-15T00:00:00Z");
}

TEST(Cron, KeepsTheZonesWallClock) {
  EXPECT_EQ(next("0 9 * * *", "2027-01-01T00:00:00Z", "Asia/Kolkata"), "2027-01-01T03:30:00Z");
  EXPECT_EQ(next("0 9 * * *", "2027-07-01T00:00:00Z", "europe/berlin"), "2027-07-01T07:00:00Z");
  EXPECT_EQ(next("0 20 * * thu", "2027-01-01T00:00:00Z", "US/Pacific"), "2027-01-01T04:00:00Z");
}

TEST(Cron, FiresSkippedTimesOnceRightAfterTheGap) {
  const auto* zone = "America/New_York";
  EXPECT_EQ(next("10,30 2 * * *", "2027-03-14T05:00:00Z", zone), "2027-03-14T07:00:00Z");
  EXPECT_EQ(next("10,30 2 * * *", "2027-03-14T07:00:00Z", zone), "2027-03-15T06:10:00Z");
}

TEST(Cron, FiresARepeatedTimeOnce) {
  const auto* zone = "America/New_York";
  EXPECT_EQ(next("30 1 * * *", "2027-11-07T04:00:00Z", zone), "2027-11-07T05:30:00Z");
  EXPECT_EQ(next("30 1 * * *", "2027-11-07T05:30:00Z", zone), "2027-11-08T06:30:00Z");
  EXPECT_EQ(next("30 1 * * *", "2027-11-07T06:10:00Z", zone), "2027-11-08T06:30:00Z");
}

TEST(Cron, NamesWhatIsWrong) {
  for (const auto* bad : {"", "* * * *", "* * * * * *", "@reboot"}) {
    EXPECT_THAT(next(bad), HasSubstr("five fields")) << bad;
  }
  for (const auto* bad : {"60", "-1", "1-", "9-3", "*/0", "*/90", "1,,2", "1,", "*-5", "mon"}) {
    EXPECT_THAT(next(fmt::format("{} * * * *", bad)), HasSubstr("not a valid minute")) << bad;
  }
  EXPECT_THAT(next("0 0 0 * *"), HasSubstr("from 1 to 31"));
  EXPECT_THAT(next("0 0 30 2 *"), HasSubstr("never comes"));
  EXPECT_THAT(next("@daily", "2027-01-01T00:00:00Z", "Mars/Olympus"), HasSubstr("no time zone"));
}

PROPERTY(Cron, ADailyTimeComesOnceADayInEveryZone, ()) {
  const auto expression =
      fmt::format("{} {} * * *", *rc::gen::inRange(0, 60), *rc::gen::inRange(0, 4));
  const std::string zone = *rc::gen::element("Europe/Berlin", "Australia/Lord_Howe", "Cuba");
  // Each zone changes its clocks within 40 days of both.
  const auto start = parse_time(*rc::gen::element("2027-03-01T12:00:00Z", "2027-10-01T12:00:00Z"));
  Time time = next_cron_time(expression, zone, *start).value();
  for (int day = 0; day < 40; ++day) {
    const Time later = next_cron_time(expression, zone, time).value();
    RC_ASSERT(later - time >= 23h && later - time <= 25h);
    time = later;
  }
}

}  // namespace
}  // namespace superagent

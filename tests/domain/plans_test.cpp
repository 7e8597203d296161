#include "superagent/domain/plans.hpp"

#include <gtest/gtest.h>

namespace superagent {
namespace {

TEST(Plans, AreAskedForInSoManyWords) {
  for (const char* text : {"@agent plan first", "Rework it. **Plan first**, please.",
                           "PLAN FIRST and then build\r\n", "show me a plan first"})
    EXPECT_TRUE(asks_for_plan(text)) << text;
  for (const char* text : {"no need to plan first", "Don’t plan first.", "> plan first\nfix it",
                           "the plan first appeared in May", "first plan"})
    EXPECT_FALSE(asks_for_plan(text)) << text;
}

TEST(Plans, AreAgreedOnlyWithoutReservation) {
  for (const char* text :
       {"yes", "@my-agent Looks good, go ahead!", "> the plan\n\nLGTM", "Do it."})
    EXPECT_TRUE(is_agreement(text)) << text;
  for (const char* text :
       {"", "@agent", "thanks", "yes, but keep the API", "not ok", "ok?", "> yes", "is that good?"})
    EXPECT_FALSE(is_agreement(text)) << text;
}

}  // namespace
}  // namespace superagent

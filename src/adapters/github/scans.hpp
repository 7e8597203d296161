#pragma once

#include "batch.hpp"

namespace superagent::github {

// These read what the repository's lists do not show, and add it to `batch`.

struct ReviewScan {
  Thread thread;
  bool comments_changed = false;  // Reads the comments even if no review is new.
  std::string etag;
  std::size_t page_size = 0;
};
// Gives the ETag for the next scan.
void scan_reviews(Api& api, const BatchPtr& batch, const ReviewScan& scan, Done<std::string> done);

// For an issue or pull request that was touched: its end, its reviews, and who asked the agent by
// an assignment, a review request or the label. If an earlier scan `has_failed`, it leaves nothing
// out.
void scan_issue(Services& services, const BatchPtr& batch, const Json& issue, bool has_failed,
                Done<> done);

}  // namespace superagent::github

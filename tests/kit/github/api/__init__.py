"""The endpoints, one file for each subject. Importing a file registers its routes."""

from kit.github.api import (accounts, apps, checks, git_data, graphql, history, issues, labels,
                            merges, pulls, repositories, reviews, search, sub_issues, timeline)

__all__ = ["accounts", "apps", "checks", "git_data", "graphql", "history", "issues", "labels",
           "merges", "pulls", "repositories", "reviews", "search", "sub_issues", "timeline"]

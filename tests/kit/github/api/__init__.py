"""The endpoints, one file for each subject. Importing a file registers its routes."""

from kit.github.api import (accounts, apps, checks, graphql, history, issues, labels, pulls,
                            repositories, reviews, search, sub_issues)

__all__ = ["accounts", "apps", "checks", "graphql", "history", "issues", "labels", "pulls",
           "repositories", "reviews", "search", "sub_issues"]

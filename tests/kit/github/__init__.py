"""A fake GitHub, written from GitHub's documents and recordings, over real git repositories."""

from kit.github.people import Person
from kit.github.server import FakeGitHub
from kit.github.state import Comment, Issue, Pull, Repository, Review, ReviewComment

__all__ = ["Comment", "FakeGitHub", "Issue", "Person", "Pull", "Repository", "Review",
           "ReviewComment"]

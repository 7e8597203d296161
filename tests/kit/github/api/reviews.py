"""Reviews and their inline comments."""

import re
from dataclasses import replace
from typing import Iterable, Iterator

from kit.github import shapes
from kit.github.api.issues import react, refuse_if_locked
from kit.github.bare import ChangedFile
from kit.github.routing import Call, Refusal, found, route
from kit.github.state import DiffLine, Pull, Review, ReviewComment
from kit.messages import Json, Response, json_response

STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}


def _unprocessable(reason: str) -> Refusal:
    return Refusal(422, "Unprocessable Entity", errors=[reason])


def _diff_lines(file: ChangedFile) -> Iterator[DiffLine]:
    rows = file.patch.split("\n")
    numbers, start = {}, 0
    for position, row in enumerate(rows):
        if header := re.match(r"@@ -(\d+)\S* \+(\d+)", row):
            numbers, start = {"LEFT": int(header[1]), "RIGHT": int(header[2])}, position
        for side in {" ": ["RIGHT", "LEFT"], "+": ["RIGHT"], "-": ["LEFT"]}.get(row[:1], []):
            hunk = "\n".join(rows[start:position + 1])
            yield DiffLine(file.path, side, numbers[side], position, hunk)
            numbers[side] += 1


def _place(review: Review, wanted: Json) -> DiffLine:
    pull = review.pull
    files = pull.repository.git.changed_files(pull.base_sha, review.commit)
    file = next((each for each in files if each.path == wanted.get("path")), None)
    if not file:
        raise _unprocessable("Path could not be resolved")
    if wanted.get("subject_type") == "file":
        return DiffLine(file.path, "RIGHT", 1, 1, "", is_whole_file=True)
    for place in _diff_lines(file):
        if (place.position == wanted.get("position")
                or (place.line, place.side) == (wanted.get("line"), wanted.get("side", "RIGHT"))):
            return replace(place, start_line=wanted.get("start_line"))
    raise _unprocessable("Line could not be resolved")


def _begin(call: Call, text: str | None = None) -> Review:
    pull = call.pull
    refuse_if_locked(call, pull)
    commit = call.repository.git.resolve(call.body.get("commit_id", pull.head_sha))
    if not commit:
        raise _unprocessable("The commitOID is not part of the pull request")
    return Review(pull=pull, commit=commit, **call.writing(text or ""))


def _state_for(call: Call, event: str) -> str:
    if event not in STATES:
        raise _unprocessable("Variable $event was provided invalid value")
    if event != "COMMENT" and call.pull.user is call.user:
        raise _unprocessable("Can not approve or request changes on your own pull request")
    return STATES[event]


def _submit(call: Call, review: Review, state: str) -> None:
    pull = review.pull
    review.state = state
    pull.updated = review.updated = call.hub.now()
    pull.requested_reviewers = [each for each in pull.requested_reviewers if each is not call.user]
    call.announce("pull_request_review", "submitted", lambda: {
        "review": {**shapes.review(review), "state": state.lower(), "body": review.body or None},
        "pull_request": shapes.listed_pull(pull)})
    for comment in review.comments:
        _comment_changed(call, comment, "created")


def _comment_changed(call: Call, comment: ReviewComment, action: str, **details: object) -> None:
    comment.updated = call.hub.now()
    call.announce("pull_request_review_comment", action, lambda: {
        "comment": shapes.review_comment(comment),
        "pull_request": shapes.listed_pull(comment.review.pull), **details})


def _comment_alone(call: Call, parent: ReviewComment | None) -> Response:
    """GitHub wraps a lone comment or a reply in a review with an empty body."""
    review = _begin(call)
    comment = ReviewComment(review=review, in_reply_to=parent,
                            place=parent.place if parent else _place(review, call.body),
                            **call.writing(call.text("PullRequestReviewComment", required=True)))
    review.pull.reviews.append(review)
    review.pull.review_comments.append(comment)
    _submit(call, review, "COMMENTED")
    return json_response(shapes.review_comment(comment), 201)


def _visible_reviews(call: Call) -> list[Review]:
    return [review for review in call.pull.reviews
            if review.state != "PENDING" or review.user is call.viewer]


def _published(pulls: Iterable[Pull]) -> list[ReviewComment]:
    return [comment for pull in pulls for comment in pull.review_comments
            if comment.review.state != "PENDING"]


@route("GET", "~/pulls/{number}/reviews")
def reviews(call: Call) -> Response:
    return call.page(_visible_reviews(call), shapes.review)


@route("GET", "~/pulls/{number}/reviews/{id}")
def get_review(call: Call) -> Json:
    return shapes.review(call.pick(_visible_reviews(call)))


@route("POST", "~/pulls/{number}/reviews")
def add_review(call: Call) -> Json:
    review = _begin(call, call.text("PullRequestReview"))
    state = _state_for(call, call.body["event"]) if "event" in call.body else None
    comments = [ReviewComment(review=review, place=_place(review, each),
                              **call.writing(each.get("body")))
                for each in call.body.get("comments", [])]
    if state in ("COMMENTED", "CHANGES_REQUESTED") and not (review.body or comments):
        raise _unprocessable("You need to leave a comment indicating the requested changes.")
    review.pull.reviews.append(review)
    review.pull.review_comments += comments
    if state:
        _submit(call, review, state)
    return shapes.review(review)


@route("POST", "~/pulls/{number}/reviews/{id}/events")
def submit_review(call: Call) -> Json:
    review = call.pick(each for each in _visible_reviews(call) if each.state == "PENDING")
    review.body = call.text("PullRequestReview") or review.body
    _submit(call, review, _state_for(call, call.required("event")))
    return shapes.review(review)


@route("GET", "~/pulls/{number}/reviews/{id}/comments")
def comments_of_review(call: Call) -> Response:
    return call.page(call.pick(_visible_reviews(call)).comments, shapes.review_comment_without_line)


@route("GET", "~/pulls/comments")
@route("GET", "~/pulls/{number}/comments")
def comments(call: Call) -> Response:
    chosen = call.since(_published([call.pull] if call.names else call.repository.pulls))
    return call.page(call.ordered(chosen, "asc"), shapes.review_comment)


@route("POST", "~/pulls/{number}/comments")
def add_comment(call: Call) -> Response:
    if "in_reply_to" not in call.body:
        call.required("commit_id")
        return _comment_alone(call, None)
    by_id = {comment.id: comment for comment in _published([call.pull])}
    parent = found(by_id.get(call.body["in_reply_to"]))
    return _comment_alone(call, parent.in_reply_to or parent)


@route("POST", "~/pulls/{number}/comments/{id}/replies")
def reply(call: Call) -> Response:
    parent = call.pick(_published([call.pull]))
    if parent.in_reply_to:
        raise _unprocessable("Replies to replies are not supported")
    return _comment_alone(call, parent)


@route("GET", "~/pulls/comments/{id}")
def get_comment(call: Call) -> Json:
    return shapes.review_comment(call.pick(_published(call.repository.pulls)))


@route("PATCH", "~/pulls/comments/{id}")
def edit_comment(call: Call) -> Json:
    comment = call.pick(_published(call.repository.pulls))
    call.need("write", unless_author_of=comment)
    before, comment.body = comment.body, call.text("PullRequestReviewComment", required=True)
    _comment_changed(call, comment, "edited", changes={"body": {"from": before}})
    return shapes.review_comment(comment)


@route("POST", "~/pulls/comments/{id}/reactions")
def react_to_comment(call: Call) -> Response:
    return react(call, call.pick(_published(call.repository.pulls)))

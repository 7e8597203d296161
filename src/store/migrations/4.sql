-- Format 4.
ALTER TABLE jobs ADD COLUMN shown_bytes INT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN due_instructions TEXT;
ALTER TABLE sessions ADD COLUMN given_instructions TEXT;
CREATE TABLE instructions (
  id INTEGER PRIMARY KEY, ticket INTEGER NOT NULL REFERENCES tickets, path TEXT NOT NULL,
  globs TEXT, text TEXT NOT NULL, UNIQUE (ticket, path)) STRICT;

ALTER TABLE pulls ADD COLUMN reviewable INT NOT NULL DEFAULT 0;
UPDATE pulls SET reviewable = coalesce(green, '') != '';

-- Acting on issues, requests over several repositories, and reviews that go on.
ALTER TABLE sessions ADD COLUMN issues_updated INT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN issues_opened INT NOT NULL DEFAULT 0;
ALTER TABLE tickets ADD COLUMN looks INT NOT NULL DEFAULT 0;
ALTER TABLE tickets ADD COLUMN reviewed_commit TEXT NOT NULL DEFAULT '';
CREATE INDEX tickets_by_origin ON tickets (origin);
ALTER TABLE sessions ADD COLUMN awaits_consent INT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN consented_step INT NOT NULL DEFAULT 0;
ALTER TABLE inputs ADD COLUMN accepted TEXT;

-- Other bases than the default branch, and rewriting.
ALTER TABLE tickets ADD COLUMN start_commit TEXT NOT NULL DEFAULT '';
UPDATE tickets SET start_commit = coalesce(subject ->> 'commit', trusted_commit, '');
ALTER TABLE tickets ADD COLUMN replaced_head TEXT NOT NULL DEFAULT '';
CREATE TABLE own_commits (
  ticket INTEGER NOT NULL REFERENCES tickets, id TEXT NOT NULL, PRIMARY KEY (ticket, id))
  STRICT, WITHOUT ROWID;
ALTER TABLE tickets ADD COLUMN model TEXT NOT NULL DEFAULT '';
ALTER TABLE triggers ADD COLUMN model TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN cached_at INT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN warmings INT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN shortened_before INT NOT NULL DEFAULT 0;
-- Earlier spend has no record of its prices, so its cached tokens count a tenth.
DROP TRIGGER spend_begun;
DROP TRIGGER spend_grown;
ALTER TABLE spend ADD COLUMN weighted_tokens INT NOT NULL DEFAULT 0;
ALTER TABLE daily_spend ADD COLUMN weighted_tokens INT NOT NULL DEFAULT 0;
UPDATE spend SET weighted_tokens = input_tokens - cached_tokens * 9 / 10 + output_tokens;
UPDATE daily_spend SET weighted_tokens = input_tokens - cached_tokens * 9 / 10 + output_tokens;
CREATE TRIGGER spend_begun AFTER INSERT ON spend BEGIN
  INSERT INTO daily_spend VALUES (new.day, new.requests, new.input_tokens, new.cached_tokens,
    new.output_tokens, new.usd, new.model_ms, new.estimated, new.weighted_tokens)
  ON CONFLICT DO UPDATE SET requests = requests + new.requests,
    input_tokens = input_tokens + new.input_tokens, cached_tokens = cached_tokens + new.cached_tokens,
    output_tokens = output_tokens + new.output_tokens, usd = usd + new.usd,
    model_ms = model_ms + new.model_ms, estimated = estimated + new.estimated,
    weighted_tokens = weighted_tokens + new.weighted_tokens;
END;
CREATE TRIGGER spend_grown AFTER UPDATE ON spend BEGIN
  UPDATE daily_spend SET requests = requests + new.requests - old.requests,
    input_tokens = input_tokens + new.input_tokens - old.input_tokens,
    cached_tokens = cached_tokens + new.cached_tokens - old.cached_tokens,
    output_tokens = output_tokens + new.output_tokens - old.output_tokens,
    usd = usd + (new.usd - old.usd), model_ms = model_ms + new.model_ms - old.model_ms,
    estimated = estimated + new.estimated - old.estimated,
    weighted_tokens = weighted_tokens + new.weighted_tokens - old.weighted_tokens
  WHERE day = new.day;
END;

-- The reviewer.
ALTER TABLE tickets ADD COLUMN second_look TEXT;
ALTER TABLE tickets ADD COLUMN reviewer_spend TEXT;
ALTER TABLE sessions ADD COLUMN reviewing TEXT;

-- Getting a pull request reviewed, plans and lessons.
ALTER TABLE pulls ADD COLUMN updated TEXT NOT NULL DEFAULT '';
ALTER TABLE pulls ADD COLUMN to_ask TEXT;
ALTER TABLE pulls ADD COLUMN asked TEXT;
ALTER TABLE pulls ADD COLUMN asked_at INT NOT NULL DEFAULT 0;
ALTER TABLE pulls ADD COLUMN reminded INT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN plan TEXT;
ALTER TABLE memories ADD COLUMN globs TEXT;
ALTER TABLE memories ADD COLUMN url TEXT NOT NULL DEFAULT '';
ALTER TABLE memories ADD COLUMN used_at INT NOT NULL DEFAULT 0;

-- Outcomes. Which model did earlier work is not known.
ALTER TABLE spend ADD COLUMN model TEXT NOT NULL DEFAULT '';
UPDATE spend SET model = coalesce((SELECT agent FROM tickets WHERE id = spend.ticket), '');
ALTER TABLE pulls ADD COLUMN closed_at INT NOT NULL DEFAULT 0;
ALTER TABLE pulls ADD COLUMN review_rounds INT NOT NULL DEFAULT 0;
ALTER TABLE pulls ADD COLUMN touched INT;
ALTER TABLE pulls ADD COLUMN landed TEXT;
ALTER TABLE pulls ADD COLUMN reverted INT NOT NULL DEFAULT 0;
ALTER TABLE pulls ADD COLUMN audited_at INT NOT NULL DEFAULT 0;
UPDATE pulls SET closed_at = coalesce(
    (SELECT max(at) FROM triggers WHERE thread = pulls.thread AND kind = 'closed'),
    (SELECT updated_at FROM tickets WHERE id = pulls.ticket))
  WHERE NOT open AND number > 0;

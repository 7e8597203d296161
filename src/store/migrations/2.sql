ALTER TABLE tickets ADD COLUMN machine TEXT DEFAULT '';
ALTER TABLE tickets ADD COLUMN agent TEXT DEFAULT '';
ALTER TABLE triggers ADD COLUMN edited INT DEFAULT 0;
ALTER TABLE triggers ADD COLUMN repository TEXT DEFAULT '';
ALTER TABLE sessions ADD COLUMN job INT DEFAULT 0;
ALTER TABLE jobs ADD COLUMN session INT DEFAULT 0;
ALTER TABLE jobs ADD COLUMN subagent INT DEFAULT 0;
ALTER TABLE jobs ADD COLUMN machine TEXT DEFAULT '';
ALTER TABLE spend ADD COLUMN model_ms INT DEFAULT 0;
UPDATE jobs SET session = (SELECT session FROM tickets WHERE id = jobs.ticket);
ALTER TABLE facts ADD COLUMN lapses_at INT;
CREATE INDEX lapsing_facts ON facts (lapses_at) WHERE lapses_at IS NOT NULL;
CREATE INDEX triggers_by_ticket ON triggers (ticket) WHERE ticket > 0;
CREATE INDEX decided_triggers ON triggers (fate)
  WHERE fate NOT IN ('pending', 'offered', 'filtered');
CREATE INDEX posts_by_ticket ON posts (ticket) WHERE ticket > 0;
CREATE TABLE notes (id INTEGER PRIMARY KEY, ticket INT, sender TEXT, at INT, text TEXT);
CREATE INDEX notes_by_ticket ON notes (ticket);
CREATE INDEX queues ON tickets (repository, machine, launched, priority = 'speculative',
  priority = 'upkeep', updated_at) WHERE state = 'queued';
-- Merging the index in larger, rarer steps keeps a write almost as cheap in a large store.
INSERT INTO search (search, rank)
  VALUES ('automerge', 32), ('crisismerge', 128), ('hashsize', 4194304);
CREATE INDEX slots ON tickets (machine, state) WHERE state = 'working';
-- The caps are checked at every request, which must not cost more with each ticket of the day.
CREATE TABLE daily_spend (
  day TEXT PRIMARY KEY, requests INT, input_tokens INT, cached_tokens INT, output_tokens INT,
  usd REAL, model_ms INT) WITHOUT ROWID;
INSERT INTO daily_spend SELECT day, sum(requests), sum(input_tokens), sum(cached_tokens),
  sum(output_tokens), sum(usd), 0 FROM spend GROUP BY day;
CREATE TRIGGER spend_begun AFTER INSERT ON spend BEGIN
  INSERT INTO daily_spend VALUES (new.day, new.requests, new.input_tokens, new.cached_tokens,
    new.output_tokens, new.usd, new.model_ms)
  ON CONFLICT DO UPDATE SET requests = requests + new.requests,
    input_tokens = input_tokens + new.input_tokens, cached_tokens = cached_tokens + new.cached_tokens,
    output_tokens = output_tokens + new.output_tokens, usd = usd + new.usd,
    model_ms = model_ms + new.model_ms;
END;
CREATE TRIGGER spend_grown AFTER UPDATE ON spend BEGIN
  UPDATE daily_spend SET requests = requests + new.requests - old.requests,
    input_tokens = input_tokens + new.input_tokens - old.input_tokens,
    cached_tokens = cached_tokens + new.cached_tokens - old.cached_tokens,
    output_tokens = output_tokens + new.output_tokens - old.output_tokens,
    usd = usd + (new.usd - old.usd), model_ms = model_ms + new.model_ms - old.model_ms
  WHERE day = new.day;
END;

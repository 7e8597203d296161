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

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

-- Format 4.
ALTER TABLE jobs ADD COLUMN shown_bytes INT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN due_instructions TEXT;
ALTER TABLE sessions ADD COLUMN given_instructions TEXT;
CREATE TABLE instructions (
  id INTEGER PRIMARY KEY, ticket INTEGER NOT NULL REFERENCES tickets, path TEXT NOT NULL,
  globs TEXT, text TEXT NOT NULL, UNIQUE (ticket, path)) STRICT;

ALTER TABLE pulls ADD COLUMN reviewable INT NOT NULL DEFAULT 0;
UPDATE pulls SET reviewable = coalesce(green, '') != '';

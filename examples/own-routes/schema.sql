CREATE TABLE IF NOT EXISTS accounts (id serial PRIMARY KEY, login text UNIQUE NOT NULL);
CREATE TABLE IF NOT EXISTS threads (
    id serial PRIMARY KEY,
    account integer NOT NULL REFERENCES accounts ON DELETE CASCADE,
    subject text
);
CREATE TABLE IF NOT EXISTS posts (
    id serial PRIMARY KEY,
    thread integer NOT NULL REFERENCES threads ON DELETE CASCADE,
    from_bot boolean NOT NULL,
    body text NOT NULL,
    cost integer NOT NULL,
    posted timestamptz NOT NULL DEFAULT now()
);

-- For SQLite and PostgreSQL alike. Times are seconds since 1970.
-- A new table goes last: PostgreSQL runs this file only while the last one is missing.

-- Webhook events that were acknowledged, and are not loaded yet.
create table if not exists sidecar.inbox (
    id text primary key, -- sorts by arrival
    source text not null,
    source_type text not null,
    received_at double precision not null,
    content text not null, -- JSON
    error text, -- why the body could not be read
    attempts integer not null default 0,
    retry_at double precision not null default 0
);

create table if not exists sidecar.people (
    email text primary key, -- in lower case
    role text not null,
    access text, -- a JSON list of projects, or null for all of them
    password_hash text -- null until they follow their link
);

-- What lets its holder in: a session's cookie, an API token, or a one-time link.
create table if not exists sidecar.passes (
    digest text primary key,
    kind text not null,
    email text, -- null for a session that NETROAS_TOKEN began
    name text not null,
    made_by text, -- the person who was shown it
    made_at double precision not null,
    expires_at double precision not null
);

-- Who did what.
create table if not exists sidecar.acts (
    id text primary key, -- sorts by time
    done_at double precision not null,
    who text,
    via text not null,
    act text not null,
    subject text not null
);

-- Writing a row here is a lock that both engines have.
create table if not exists sidecar.locks (
    name text primary key
);

-- For SQLite and PostgreSQL alike. Times are seconds since 1970.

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

create table if not exists sidecar.sessions (
    digest text primary key,
    expires_at double precision not null
);

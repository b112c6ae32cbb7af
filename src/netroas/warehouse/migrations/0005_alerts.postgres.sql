-- What the latest commits closed is looked up after each webhook.
create index on silver.sales (known_until) where known_until < 2147483647;

-- Webhooks make runs by the hundred thousand.
create index on control.runs (id) where is_undone or superseded_by is not null;
create index on control.runs (source, started_at) where kind = 'webhook' and rows_read > 0;

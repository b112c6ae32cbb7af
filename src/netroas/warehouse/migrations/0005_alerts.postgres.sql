-- What the latest commits wrote and closed is looked up after each webhook.
create index on silver.sales using brin (known_from);
create index on silver.sales (known_until) where known_until < 2147483647;

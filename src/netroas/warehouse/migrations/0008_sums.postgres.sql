create index on silver.sales (known_until) where known_until < 2147483647;

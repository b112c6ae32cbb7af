create index on silver.item_versions using brin (record_id);
create unique index on silver.goods (good_key);

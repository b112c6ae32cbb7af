create index on silver.tracking_fields (tracking_key);
create index on silver.lead_versions using brin (record_id);
create index on silver.sales (day) where parent_key is not null or origin_key is not null;
create index on silver.sale_versions (alias_ref) where alias_ref is not null;

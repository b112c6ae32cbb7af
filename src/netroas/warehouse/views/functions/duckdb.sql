-- sqlfluff:dialect:duckdb
-- Whether filters such as {"channel": ["meta"]} let a value through.
create or replace macro control.allows(filters, field, value) as
(filters -> field) is null or list_contains(cast(filters -> field as text[]), value);

-- A place goes by its key, its id or its name.
create or replace macro control.allows_any(filters, field, own_key, own_id, own_name) as
(filters -> field) is null
or list_has_any(cast(filters -> field as text[]), [own_key, own_id, own_name]);

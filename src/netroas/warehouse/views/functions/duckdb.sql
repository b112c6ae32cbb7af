-- sqlfluff:dialect:duckdb
-- Whether filters such as {"channel": ["meta"]} let a value through.
create or replace macro control.allows(filters, field, value) as
(filters -> field) is null or list_contains(cast(filters -> field as text[]), value);

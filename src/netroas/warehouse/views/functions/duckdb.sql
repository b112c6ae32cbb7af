-- sqlfluff:dialect:duckdb
-- Whether filters such as {"channel": ["meta"]} let a value through.
create or replace macro control.allows(filters, field, value) as
(filters -> field) is null or list_contains(cast(filters -> field as text[]), value);

-- A place goes by its key, its id or its name.
create or replace macro control.allows_any(filters, field, own_key, own_id, own_name) as
(filters -> field) is null
or list_has_any(cast(filters -> field as text[]), [own_key, own_id, own_name]);

create or replace macro control.without(filters, field) as
json_merge_patch(filters, json_object(cast(field as text), null));

-- The stretch of an amount between two shares of it. It is cut at whole cents, so the stretches
-- add up to the amount, printed too. With no shares, all of it.
create or replace macro control.share(amount, share_from, share_to) as
case when share_to < 1 then round(cast(amount as numeric(24, 10)) * share_to, 2) else amount end
- case when share_from > 0 then round(cast(amount as numeric(24, 10)) * share_from, 2) else 0 end;

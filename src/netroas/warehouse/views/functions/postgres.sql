-- Whether filters such as {"channel": ["meta"]} let a value through.
create or replace function control.allows(filters jsonb, field text, value text) returns boolean
language sql immutable parallel safe
return filters -> field is null or filters -> field ? value;

-- A place goes by its key, its id or its name.
create or replace function control.allows_any(
    filters jsonb, field text, own_key text, own_id text, own_name text
) returns boolean
language sql immutable parallel safe
return filters -> field is null or filters -> field ?| array[own_key, own_id, own_name];

create or replace function control.without(filters jsonb, field text) returns jsonb
language sql immutable parallel safe
return filters - field;

-- The stretch of an amount between two shares of it. It is cut at whole cents, so the stretches
-- add up to the amount, printed too. With no shares, all of it.
create or replace function control.share(amount numeric, share_from numeric, share_to numeric)
returns numeric
language sql immutable parallel safe
return case when share_to < 1 then round(amount * share_to, 2) else amount end
- case when share_from > 0 then round(amount * share_from, 2) else 0 end;

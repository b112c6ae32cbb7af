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

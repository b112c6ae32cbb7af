-- Whether filters such as {"channel": ["meta"]} let a value through.
create or replace function control.allows(filters jsonb, field text, value text) returns boolean
language sql immutable parallel safe
return filters -> field is null or filters -> field ? value;

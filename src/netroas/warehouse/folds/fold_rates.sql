-- A row per currency and day: the rate that was imported last, or else the bank's. Reports spread
-- every folded currency over every day, so the bank's count only once their currency is in use.
drop table if exists folded_rates;
create temp table folded_rates as
with versions as (
    select *, run_id in (select id from control.runs where kind = 'sync') as is_banks
    from silver.rate_versions
    where replaced_in is null and run_id in (select id from control.standing_runs)
),

in_use as (
    select unnest(cast($currencies as text[])) as currency
    union
    select currency from versions where not is_banks
    union
    select currency from silver.rates where known_until = 2147483647
)

select distinct on (day, currency, base_currency) day, currency, base_currency, rate
from versions
where currency in (select currency from in_use)
order by day asc, currency asc, base_currency asc, is_banks asc, record_id desc;

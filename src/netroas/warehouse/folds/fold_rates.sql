-- A row per currency and day: the rate that came last.
drop table if exists folded_rates;
create temp table folded_rates as
select distinct on (day, currency, base_currency) day, currency, base_currency, rate
from silver.rate_versions
where replaced_in is null and run_id in (select id from control.standing_runs)
order by day asc, currency asc, base_currency asc, record_id desc;

-- A row per foreign currency and day: the latest rate on or before it.
-- Arrays pair each rate with the next, since a window function would keep PostgreSQL to one core.
-- With `distinct`, it drops a join to this that has_rates() leaves unused.
select distinct on (1, 2) currency, day + cast(age as integer) as day, rate, age > 7 as is_stale
from (
    select *, control.counting_to(coalesce(next_day, current_date + 366) - day) as age
    from (
        select
            currency,
            unnest(array_agg(rate order by day)) as rate,
            unnest(array_agg(day order by day)) as day,
            unnest((array_agg(day order by day))[2:]) as next_day
        from silver.rates
        where
            known_from <= control.as_of() and control.as_of() < known_until
            and base_currency = control.currency() and currency != base_currency
        group by currency
    ) as paired
) as aged
where control.has_rates()

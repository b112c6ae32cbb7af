-- Spend from file rows that cover a range of which a report's row holds only a part.
with parts as (
    select
        sum(spend) as spend,
        count(*) < spread_to - spread_from + 1 as is_cut
    from silver.summed($first_day, $last_day, $filters)
    where not is_sale and spread_from is not null
    group by
        source, line_key, spread_from, spread_to,
        date_trunc(cast($grain as text), cast(day as timestamp))
)

select sum(spend) as spend
from parts
where is_cut and spend != 0;

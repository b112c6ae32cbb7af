-- The first and the last day that have a sale, spend or a sign-up.
select min(first_day) as first_day, max(last_day) as last_day
from (
    select min(day) as first_day, max(day) as last_day from silver.known_sales
    where amount is not null
    union all
    select min(day), max(day) from silver.known_spend
    union all
    select min(day), max(day) from silver.known_leads
) as ends;

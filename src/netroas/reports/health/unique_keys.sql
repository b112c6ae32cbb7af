-- Keys that have more than one current row. The large tables have no constraint to say so.
select source || ' ' || payment_id as key, count(*) as copies
from silver.known_sales
group by source, payment_id
having count(*) > 1

union all

select source || ' ' || cast(day as text), count(*)
from silver.known_spend
group by source, day, line_key
having count(*) > 1

union all

select 'attribution ' || cast(origin_key as text), count(*)
from silver.known_attributions
group by origin_key
having count(*) > 1
order by 1
limit $shown;

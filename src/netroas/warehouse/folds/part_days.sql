-- The days that part the sales from `first_day` on into `parts` of a size, or fewer of `smallest`.
with days as (
    select
        day,
        floor(
            (sum(count(*)) over (order by day) - 1)
            / greatest($smallest, sum(count(*)) over () / $parts)
        ) as part
    from silver.sales
    where day >= $first_day
    group by day
)

select min(day) from days
group by part
order by part;

-- The days on which silver.latest_sums is not what summing the payments gives.
-- Grouping takes DuckDB a sixth of the time that `except all` does.
with both_sides as (
    select *, 1 as side from moved_sums
    union all
    select *, -1 from silver.latest_sums
),

strays as (select day from both_sides group by {columns} having sum(side) != 0)

select distinct day from strays
order by day;

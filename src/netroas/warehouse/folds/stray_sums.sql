-- The days on which silver.latest_sums is not what summing the payments gives.
select distinct day from (
    (select * from moved_sums except all select * from silver.latest_sums)
    union all
    (select * from silver.latest_sums except all select * from moved_sums)
) as strays
order by day;

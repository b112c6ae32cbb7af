-- Adds the rows of `moved_sums` to those that have their key. One that has no payment left goes.
analyze moved_sums;

drop table if exists moved_keys;
create temp table moved_keys as
select distinct day, coalesce(tracking_key, 0) as tracking_key from moved_sums;
analyze moved_keys;

insert into moved_sums
select * from silver.latest_sums
where
    day >= (select min(day) from moved_keys)
    and (day, coalesce(tracking_key, 0)) in (select * from moved_keys);

delete from silver.latest_sums as sums using moved_keys as moved
where
    sums.day >= (select min(day) from moved_keys)
    and sums.day = moved.day and coalesce(sums.tracking_key, 0) = moved.tracking_key;

insert into silver.latest_sums
select {key}, {sums} from moved_sums
group by {key}
having sum(payments) != 0;
